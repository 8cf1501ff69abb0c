/* The images that a shader is given: their sizes, formats and derived texels. */
#ifndef SPVMORPH_RUN_IMAGE_H
#define SPVMORPH_RUN_IMAGE_H

#include "run/estimate.h"
#include "run/image_use.h"

enum { CUBE_FACES = 6, USUAL_MIP_LEVELS = 6 };

typedef enum {
  CHANNEL_FLOAT,
  CHANNEL_UFLOAT,
  CHANNEL_UNORM,
  CHANNEL_SNORM,
  CHANNEL_INTEGER
} ChannelKind;

typedef struct {
  ChannelKind kind;
  uint32_t bits[4]; /* 0 for a channel that the format lacks. */
} TexelFormat;

typedef struct {
  SpvDim dim;
  bool arrayed, multisampled;
  SpvImageFormat format_name; /* Unknown for four channels of the sampled type. */
  TexelFormat format;
  Numeric channel; /* The sampled type. */
  uint32_t axes;   /* Coordinates, less the layer. A cube has 2, and its faces count as layers. */
  uint32_t extent[3], layers, levels, samples;
  uint64_t seed;
  const uint8_t *given; /* Null, or its texels, in the form of Resource.bytes. */
} Image;

/* False for a format or a dimension that is not modelled. Only sampled images have
 * several levels. Where the type leaves the format open, the uses (see ImageUse) choose it: a depth
 * image has one channel, and no image has more than are written to it. */
bool describe_image(const Module *module, Id type, bool storage, uint32_t uses, uint64_t seed,
                    Image *image);
/* False if it is not modelled. */
bool set_format(Image *image, SpvImageFormat name);
/* Never Unknown. */
SpvImageFormat named_format(const Image *image);

/* Whether the two have the same texels in the same format. */
bool is_same_image(const Image *a, const Image *b);

static inline uint32_t extent_at(const Image *image, uint32_t axis, uint32_t level) {
  return MAX(image->extent[axis] >> level, 1U);
}

/* Texels are numbered by sample, then x, y, z and layer, the first of these changing fastest. */
uint32_t texel_count(const Image *image, uint32_t level);
uint32_t number_texel(const Image *image, uint32_t level, const int64_t position[3], int64_t layer,
                      int64_t sample);
/* An initial texel's four channels as a shader reads them, as bits of the sampled type. */
void initial_texel(const Image *image, uint32_t level, uint32_t texel, uint64_t channels[4]);
/* False for an integer that the format cannot hold. Vulkan leaves undefined what it becomes. */
bool fits_channel(const Image *image, uint32_t channel, uint64_t bits);
/* What a channel reads as after these bits were written to it. */
uint64_t quantize_channel(const Image *image, uint32_t channel, uint64_t bits);
/* The greatest error that filtering in the format's own precision brings, for texels up to 1. */
double filtering_error(const Image *image, uint32_t channel);
/* The bound of what a channel holds after this cell was written to it. */
Bound bound_written(const Image *image, uint32_t channel, const Cell *cell);
/* The bound of what is read from a channel that holds this cell. */
Bound bound_read(const Image *image, uint32_t channel, const Cell *cell);

#endif
