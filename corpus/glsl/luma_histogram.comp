// Histogram of the luma of packed RGBA pixels: counted per workgroup, then merged with atomics.
#version 450
layout(local_size_x = 16) in;

const uint BINS = 16u;
const uint PIXELS_PER_LANE = 4u;

layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) buffer Histogram {
  uint brightest;
  int exposure_error;
  uint bins[BINS];
} histogram;

shared uint local_bins[BINS];

uint luma_of(uint pixel) {
  uint red = bitfieldExtract(pixel, 0, 8);
  uint green = bitfieldExtract(pixel, 8, 8);
  uint blue = bitfieldExtract(pixel, 16, 8);
  return (54u * red + 183u * green + 19u * blue) >> 8;
}

void main() {
  uint lane = gl_LocalInvocationIndex;
  local_bins[lane] = 0u;
  memoryBarrierShared();
  barrier();

  uint brightest = 0u;
  int error = 0;
  for (uint i = 0u; i < PIXELS_PER_LANE; i++) {
    uint index = gl_GlobalInvocationID.x * PIXELS_PER_LANE + i;
    if (index >= uint(pixels.length())) break;
    uint luma = luma_of(pixels[index]);
    atomicAdd(local_bins[luma / BINS], 1u);
    brightest = max(brightest, luma);
    error += int(luma) - 118;
  }
  memoryBarrierShared();
  barrier();

  if (local_bins[lane] != 0u) atomicAdd(histogram.bins[lane], local_bins[lane]);
  atomicMax(histogram.brightest, brightest);
  atomicAdd(histogram.exposure_error, error);
}
