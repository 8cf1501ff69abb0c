#version 450
// Samples at computed places, and stores to formats that round.
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D colours;
layout(binding = 1, rgba8) uniform image2D bytes;
layout(binding = 2, rgba16f) uniform writeonly image2D halves;
layout(binding = 3) buffer Data { vec4 places[16]; vec4 results[16][3]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 pixel = ivec2(gl_LocalInvocationID.xy);
  vec4 p = places[i];
  vec2 uv = p.xy / 3.0 + vec2(pixel) * 0.1;
  vec4 sharp = textureLod(colours, uv, 0.0), soft = textureLod(colours, uv, p.z * 3.0);
  results[i][0] = sharp - soft;
  results[i][1] = textureGather(colours, vec2(pixel) / 32.0 + p.w * 0.05);
  results[i][2] = imageLoad(bytes, pixel) * 255.0;
  imageStore(bytes, pixel, sharp * p);
  if (soft.x > 0.5) imageStore(halves, pixel, texelFetch(colours, pixel, 1) / 3.0);
}
