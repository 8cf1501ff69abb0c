#include "run/image.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

enum { WIDTH = 32, DEPTH = 4, LAYERS = 4, SAMPLES = 4, BUFFER_TEXELS = 256 };

#define FORMATS(suffix, kind, bits)                                                              \
  [SpvImageFormatR##suffix] = {kind, {bits}}, [SpvImageFormatRg##suffix] = {kind, {bits, bits}}, \
  [SpvImageFormatRgba##suffix] = {kind, {bits, bits, bits, bits}}

static const TexelFormat formats[] = {
    FORMATS(32f, CHANNEL_FLOAT, 32),
    FORMATS(16f, CHANNEL_FLOAT, 16),
    FORMATS(16, CHANNEL_UNORM, 16),
    FORMATS(8, CHANNEL_UNORM, 8),
    FORMATS(16Snorm, CHANNEL_SNORM, 16),
    FORMATS(8Snorm, CHANNEL_SNORM, 8),
    FORMATS(32i, CHANNEL_INTEGER, 32),
    FORMATS(16i, CHANNEL_INTEGER, 16),
    FORMATS(8i, CHANNEL_INTEGER, 8),
    FORMATS(32ui, CHANNEL_INTEGER, 32),
    FORMATS(16ui, CHANNEL_INTEGER, 16),
    FORMATS(8ui, CHANNEL_INTEGER, 8),
    [SpvImageFormatR11fG11fB10f] = {CHANNEL_UFLOAT, {11, 11, 10}},
    [SpvImageFormatRgb10A2] = {CHANNEL_UNORM, {10, 10, 10, 2}},
    [SpvImageFormatRgb10a2ui] = {CHANNEL_INTEGER, {10, 10, 10, 2}},
    [SpvImageFormatR64ui] = {CHANNEL_INTEGER, {64}},
    [SpvImageFormatR64i] = {CHANNEL_INTEGER, {64}},
};

bool set_format(Image *image, SpvImageFormat name) {
  const uint32_t width = image->channel.width;
  if ((size_t)name >= LENGTH(formats)) return false;
  image->format_name = name;
  image->format =
      name != SpvImageFormatUnknown
          ? formats[name]
          : (TexelFormat){image->channel.kind == FLOATING ? CHANNEL_FLOAT : CHANNEL_INTEGER,
                          {width, width, width, width}};
  return image->format.bits[0] != 0;
}

#define OF_KIND(kind, prefix)                       \
  ((kind) == FLOATING ? SpvImageFormat##prefix##32f \
   : (kind) == SIGNED ? SpvImageFormat##prefix##32i \
                      : SpvImageFormat##prefix##32ui)

SpvImageFormat named_format(const Image *image) {
  return image->format_name != SpvImageFormatUnknown ? image->format_name
                                                     : OF_KIND(image->channel.kind, Rgba);
}

static SpvImageFormat choose_format(SpvImageFormat declared, Numeric channel, uint32_t uses) {
  if (declared != SpvImageFormatUnknown || channel.width != 32) return declared;
  if (uses & (USE_COMPARED | USE_WRITES_ONE_CHANNEL)) return OF_KIND(channel.kind, R);
  return uses & USE_WRITES_FEW_CHANNELS ? OF_KIND(channel.kind, Rg) : declared;
}

bool describe_image(const Module *module, Id type, bool storage, uint32_t uses, uint64_t seed,
                    Image *image) {
  const Numeric channel = type_info(module, operand_of(module, type, 0)).numeric;
  const SpvDim dim = (SpvDim)operand_of(module, type, 1);
  *image = (Image){.dim = dim,
                   .arrayed = operand_of(module, type, 3) != 0,
                   .multisampled = operand_of(module, type, 4) != 0,
                   .channel = channel,
                   .axes = dim == SpvDim3D                          ? 3
                           : dim == SpvDim1D || dim == SpvDimBuffer ? 1
                                                                    : 2,
                   .seed = seed};
  image->extent[0] = dim == SpvDimBuffer ? BUFFER_TEXELS : WIDTH;
  image->extent[1] = image->axes > 1 ? WIDTH : 1;
  image->extent[2] = image->axes > 2 ? DEPTH : 1;
  image->layers = (image->arrayed ? LAYERS : 1U) * (dim == SpvDimCube ? CUBE_FACES : 1U);
  image->samples = image->multisampled ? SAMPLES : 1;
  image->levels = storage || image->multisampled || dim > SpvDimCube ? 1 : USUAL_MIP_LEVELS;
  const SpvImageFormat declared = (SpvImageFormat)operand_of(module, type, 6);
  return dim <= SpvDimSubpassData && channel.kind &&
         set_format(image, choose_format(declared, channel, uses));
}

bool is_same_image(const Image *a, const Image *b) {
  return a->dim == b->dim && a->arrayed == b->arrayed && a->multisampled == b->multisampled &&
         is_same_numeric(a->channel, b->channel) && a->format.kind == b->format.kind &&
         memcmp(a->format.bits, b->format.bits, sizeof a->format.bits) == 0;
}

uint32_t texel_count(const Image *image, uint32_t level) {
  return image->samples * extent_at(image, 0, level) * extent_at(image, 1, level) *
         extent_at(image, 2, level) * image->layers;
}

uint32_t number_texel(const Image *image, uint32_t level, const int64_t position[3], int64_t layer,
                      int64_t sample) {
  int64_t texel = layer;
  for (uint32_t axis = 3; axis-- > 0;) {
    texel = texel * extent_at(image, axis, level) + position[axis];
  }
  return (uint32_t)(texel * image->samples + sample);
}

void initial_texel(const Image *image, uint32_t level, uint32_t texel, uint64_t channels[4]) {
  const uint64_t noise = mix_bits(image->seed + ((uint64_t)level << 32 | texel));
  for (uint32_t i = 0; i < 4; i++) {
    const uint32_t byte = noise >> 8 * i & 0xFF;
    const uint32_t size = image->channel.width / 8;
    const uint64_t bits =
        image->given ? read_scalar(image->given + ((size_t)texel * 4 + i) * size, size)
        : image->channel.kind == FLOATING ? float_to_bits((byte + 1) / 256.0, image->channel.width)
                                          : 1 + byte % 15;
    channels[i] = quantize_channel(image, i, bits);
  }
}

bool fits_channel(const Image *image, uint32_t channel, uint64_t bits) {
  return image->channel.kind == FLOATING || quantize_channel(image, channel, bits) == bits;
}

static double steps_of(const Image *image, uint32_t channel) {
  return (double)width_mask(image->format.bits[channel] - (image->format.kind == CHANNEL_SNORM));
}

/* For a normalized format. */
static double in_steps(const Image *image, uint32_t channel, double value) {
  const double least = image->format.kind == CHANNEL_SNORM ? -1 : 0;
  return fmin(fmax(isnan(value) ? 0 : value, least), 1) * steps_of(image, channel);
}

/* An unsigned float is a 16-bit one without the sign and the last bits of the fraction. */
static double truncate_to_unsigned(double value, uint32_t stored) {
  if (isnan(value)) return NAN;
  if (value <= 0) return 0;
  const uint64_t half = float_to_bits(isinf(value) ? value : fmin(value, 65504), 16);
  return float_from_bits(half & ~width_mask(15 - stored), 16);
}

uint64_t quantize_channel(const Image *image, uint32_t channel, uint64_t bits) {
  const uint32_t stored = image->format.bits[channel];
  const uint32_t width = image->channel.width;
  const bool real = image->channel.kind == FLOATING;
  if (!stored) return real ? float_to_bits(channel == 3, width) : channel == 3;
  if (stored == width && (image->format.kind == CHANNEL_FLOAT || !real)) return bits;
  if (!real) {
    return (image->channel.kind == SIGNED ? (uint64_t)sign_extend(bits, stored)
                                          : bits & width_mask(stored)) &
           width_mask(width);
  }
  const double value = float_from_bits(bits, width);
  if (image->format.kind == CHANNEL_UFLOAT) {
    return float_to_bits(truncate_to_unsigned(value, stored), width);
  }
  if (image->format.kind == CHANNEL_FLOAT) {
    return float_to_bits(float_from_bits(float_to_bits(isnan(value) ? NAN : value, stored), stored),
                         width);
  }
  return float_to_bits(nearbyint(in_steps(image, channel, value)) / steps_of(image, channel),
                       width);
}

static bool is_normalized(const Image *image) {
  return image->format.kind == CHANNEL_UNORM || image->format.kind == CHANNEL_SNORM;
}

double filtering_error(const Image *image, uint32_t channel) {
  const uint32_t stored = image->format.bits[channel];
  if (!stored || stored >= 32) return 0;
  const double step =
      is_normalized(image) ? 1 / steps_of(image, channel) : ldexp(1, 5 - (int)stored);
  /* One rounding along each axis, and one between levels. */
  return step * (image->axes + 1);
}

Bound bound_written(const Image *image, uint32_t channel, const Cell *cell) {
  const uint32_t width = image->channel.width;
  const uint32_t stored = image->format.bits[channel];
  if (image->channel.kind != FLOATING) return is_inexact(cell) ? UNBOUNDED : (Bound){0};
  const Precision precision = {ROUNDING_ANY, (uint8_t)width};
  const Estimate value = estimate_of(precision, cell, width);
  if (image->format.kind == CHANNEL_FLOAT) {
    return bound_of(precision, stored == width
                                   ? value
                                   : rounded((Precision){ROUNDING_ANY, (uint8_t)stored}, value));
  }
  if (isinf(value.error)) return UNBOUNDED;
  /* Vulkan allows either neighbour. */
  if (image->format.kind == CHANNEL_UFLOAT) {
    const double greatest = fmax(value.value + value.error, 0);
    if (!(value.value + value.error < 0x1p15)) return UNBOUNDED;
    return bound_of(precision, within(0, value.error + ldexp(greatest, 5 - (int)stored) + 0x1p-14));
  }
  const double low = floor(in_steps(image, channel, value.value - value.error));
  const double high = ceil(in_steps(image, channel, value.value + value.error));
  return bound_of(precision, within(0, (high - low) / steps_of(image, channel) * (1 + 0x1p-6)));
}

Bound bound_read(const Image *image, uint32_t channel, const Cell *cell) {
  const uint32_t width = image->channel.width;
  if (image->channel.kind != FLOATING || !is_normalized(image) || !image->format.bits[channel]) {
    return cell->bound;
  }
  /* A normalized integer is divided as it is read. */
  const Precision precision = {ROUNDING_ANY, (uint8_t)width};
  return bound_of(precision, approximate(precision, estimate_of(precision, cell, width), 2.5, 0));
}
