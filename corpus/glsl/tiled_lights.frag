// Deferred diffuse lighting from the lights whose bits are set in the mask of the fragment's tile.
#version 450
layout(early_fragment_tests) in;

struct Light { vec3 position; float radius; vec3 color; uint flags; };

layout(binding = 0) uniform sampler2D positions;
layout(binding = 1) uniform sampler2D normals;
layout(binding = 2) readonly buffer Lights { Light lights[]; };
layout(binding = 3) readonly buffer Tiles { uint tiles_per_row; uint masks[]; };

layout(location = 0) out vec4 color;

const uint WRAPS_AROUND = 1u;

vec3 fetch(sampler2D image, ivec2 pixel) {
  return texelFetch(image, clamp(pixel, ivec2(0), textureSize(image, 0) - 1), 0).xyz;
}

vec3 shine(Light light, vec3 position, vec3 normal) {
  vec3 offset = light.position - position;
  float range = length(offset) + 0.1;
  float cosine = dot(normal, offset) / range;
  if ((light.flags & WRAPS_AROUND) != 0u) cosine = 0.5 * cosine + 0.5;
  float falloff = max(1.0 - range / (4.0 + abs(light.radius)), 0.0);
  return abs(light.color) * max(cosine, 0.0) * falloff * falloff;
}

void main() {
  ivec2 pixel = ivec2(abs(gl_FragCoord.xy));
  vec3 position = fetch(positions, pixel);
  vec3 normal = fetch(normals, pixel);

  uint tile = uint(pixel.y / 2) * tiles_per_row + uint(pixel.x / 2);
  uint mask = masks.length() > 0 ? masks[tile % uint(masks.length())] & 0xffu : 0u;
  vec3 sum = vec3(0.02);
  for (; mask != 0u; mask &= mask - 1u) {
    int index = findLSB(mask);
    if (index >= lights.length()) break;
    sum += shine(lights[index], position, normal);
  }
  color = vec4(sum, 1.0);
}
