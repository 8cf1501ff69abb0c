// 3x3 binomial blur of a storage image with clamped edges, mixed with the original.
#version 450
layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = 0, rgba32f) readonly uniform image2D source;
layout(binding = 1, rgba32f) writeonly uniform image2D destination;
layout(push_constant) uniform Options { float strength; };

const float WEIGHTS[3] = float[](0.25, 0.5, 0.25);

vec4 load_clamped(ivec2 pixel) {
  return imageLoad(source, clamp(pixel, ivec2(0), imageSize(source) - 1));
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(destination)))) return;

  vec4 blurred = vec4(0.0);
  for (int y = -1; y <= 1; y++)
    for (int x = -1; x <= 1; x++)
      blurred += WEIGHTS[x + 1] * WEIGHTS[y + 1] * load_clamped(pixel + ivec2(x, y));

  imageStore(destination, pixel, mix(load_clamped(pixel), blurred, clamp(strength, 0.0, 1.0)));
}
