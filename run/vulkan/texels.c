#include "run/vulkan/texels.h"

#include <math.h>

typedef struct {
  VkFormat format;
  const char *name;
  ScalarKind read_as;
} FormatRow;

/* clang-format off */
#define ROW(name, kind) {VK_FORMAT_##name, #name, kind}
#define FORMATS(suffix, bits, numeric, kind)                                     \
  [SpvImageFormatR##suffix] = ROW(R##bits##_##numeric, kind),                    \
  [SpvImageFormatRg##suffix] = ROW(R##bits##G##bits##_##numeric, kind),          \
  [SpvImageFormatRgba##suffix] = ROW(R##bits##G##bits##B##bits##A##bits##_##numeric, kind)
/* clang-format on */

static const FormatRow formats[] = {
    FORMATS(32f, 32, SFLOAT, FLOATING),
    FORMATS(16f, 16, SFLOAT, FLOATING),
    FORMATS(16, 16, UNORM, FLOATING),
    FORMATS(8, 8, UNORM, FLOATING),
    FORMATS(16Snorm, 16, SNORM, FLOATING),
    FORMATS(8Snorm, 8, SNORM, FLOATING),
    FORMATS(32i, 32, SINT, SIGNED),
    FORMATS(16i, 16, SINT, SIGNED),
    FORMATS(8i, 8, SINT, SIGNED),
    FORMATS(32ui, 32, UINT, UNSIGNED),
    FORMATS(16ui, 16, UINT, UNSIGNED),
    FORMATS(8ui, 8, UINT, UNSIGNED),
    [SpvImageFormatR11fG11fB10f] = ROW(B10G11R11_UFLOAT_PACK32, FLOATING),
    [SpvImageFormatRgb10A2] = ROW(A2B10G10R10_UNORM_PACK32, FLOATING),
    [SpvImageFormatRgb10a2ui] = ROW(A2B10G10R10_UINT_PACK32, UNSIGNED),
    [SpvImageFormatR64ui] = ROW(R64_UINT, UNSIGNED),
    [SpvImageFormatR64i] = ROW(R64_SINT, SIGNED),
};

VkFormat vulkan_format(const Image *image) {
  const ScalarKind kind = image->channel.kind;
  const SpvImageFormat format = named_format(image);
  const uint32_t width = format == SpvImageFormatR64ui || format == SpvImageFormatR64i ? 64 : 32;
  const bool suits = (size_t)format < LENGTH(formats) && formats[format].read_as == kind &&
                     image->channel.width == width;
  return suits ? formats[format].format : VK_FORMAT_UNDEFINED;
}

const char *format_name_of(const Resource *resource) {
  return resource->uses & USE_COMPARED ? "D32_SFLOAT"
                                       : formats[named_format(&resource->image)].name;
}

static uint32_t packed_bits(const Image *image, uint32_t channel) {
  return image->multisampled ? image->channel.width : image->format.bits[channel];
}

uint32_t level_offset(const Image *image, uint32_t level) {
  uint32_t bits = 0;
  for (uint32_t i = 0; i < 4; i++) bits += packed_bits(image, i);
  uint32_t texels = 0;
  for (uint32_t i = 0; i < level; i++) texels += texel_count(image, i);
  return texels * bits / 8;
}

/* The stored number that stands for 1 in a normalized channel. */
static double full_scale(const Image *image, uint32_t stored) {
  return (double)width_mask(stored - (image->format.kind == CHANNEL_SNORM));
}

static uint64_t encode_channel(const Image *image, uint32_t stored, uint64_t bits) {
  if (image->format.kind == CHANNEL_INTEGER || stored == image->channel.width) return bits;
  const double value = float_from_bits(bits, image->channel.width);
  if (image->format.kind == CHANNEL_UFLOAT) return float_to_bits(value, 16) >> (15 - stored);
  return image->format.kind == CHANNEL_FLOAT ? float_to_bits(value, stored)
                                             : (uint64_t)llround(value * full_scale(image, stored));
}

static uint64_t decode_channel(const Image *image, uint32_t stored, uint64_t bits) {
  const uint32_t width = image->channel.width;
  if (stored == width) return bits;
  switch (image->format.kind) {
    case CHANNEL_FLOAT: return float_to_bits(float_from_bits(bits, stored), width);
    case CHANNEL_UFLOAT: return float_to_bits(float_from_bits(bits << (15 - stored), 16), width);
    case CHANNEL_UNORM: return float_to_bits((double)bits / full_scale(image, stored), width);
    case CHANNEL_SNORM:
      return float_to_bits(fmax((double)sign_extend(bits, stored) / full_scale(image, stored), -1),
                           width);
    default: return image->channel.kind == SIGNED ? (uint64_t)sign_extend(bits, stored) : bits;
  }
}

/* Channels follow one another from the lowest bit up, also in the formats that are one word. One
 * that starts within a byte is narrow, so none spans more than 8 bytes. */
static uint32_t bytes_spanned(size_t at, uint32_t bits) {
  return (uint32_t)(at % 8 + bits + 7) / 8;
}

void pack_texels(const Image *image, uint8_t *packed) {
  size_t at = 0;
  for (uint32_t level = 0; level < image->levels; level++) {
    for (uint32_t texel = 0; texel < texel_count(image, level); texel++) {
      uint64_t channels[4];
      initial_texel(image, level, texel, channels);
      for (uint32_t i = 0; i < 4 && packed_bits(image, i); i++) {
        const uint32_t stored = packed_bits(image, i);
        const uint64_t bits = encode_channel(image, stored, channels[i]) & width_mask(stored);
        write_scalar(packed + at / 8, bytes_spanned(at, stored), packed[at / 8] | bits << at % 8);
        at += stored;
      }
    }
  }
}

void unpack_texels(const Image *image, const uint8_t *packed, uint8_t *bytes) {
  const uint32_t size = image->channel.width / 8;
  size_t at = 0;
  for (uint32_t texel = 0; texel < texel_count(image, 0); texel++) {
    for (uint32_t i = 0; i < 4 && packed_bits(image, i); i++) {
      const uint32_t stored = packed_bits(image, i);
      uint64_t bits = read_scalar(packed + at / 8, bytes_spanned(at, stored)) >> at % 8;
      bits = decode_channel(image, stored, bits & width_mask(stored));
      /* The shader that read a sample has rounded it in its own way. */
      if (image->multisampled) bits = quantize_channel(image, i, bits);
      write_scalar(bytes + (texel * 4 + i) * size, size, bits);
      at += stored;
    }
  }
}
