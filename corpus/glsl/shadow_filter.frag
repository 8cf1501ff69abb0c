// Picks a shadow cascade by view depth and filters it with 3x3 percentage-closer taps.
#version 450

layout(binding = 0) uniform Cascades { mat4 to_light[3]; vec4 far_planes; float bias; } cascades;
layout(binding = 1) uniform sampler2DArrayShadow shadow_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in float view_depth;
layout(location = 0) out float lit;

int choose_cascade() {
  for (int i = 0; i < 2; i++)
    if (view_depth < cascades.far_planes[i]) return i;
  return 2;
}

void main() {
  int cascade = choose_cascade();
  vec4 projected = cascades.to_light[cascade] * vec4(world_position, 1.0);
  vec3 coordinate = projected.xyz / max(abs(projected.w), 0.5) * 0.5 + 0.5;
  float depth = clamp(coordinate.z - 0.01 * cascades.bias, 0.0, 1.0);

  float sum = 0.0;
  for (int y = -1; y <= 1; y++) {
    for (int x = -1; x <= 1; x++) {
      // Outside the loop, spirv-opt would reuse this load of the image in another block.
      vec2 texel = 1.0 / vec2(max(textureSize(shadow_map, 0).xy, 1));
      vec2 tap = coordinate.xy + vec2(x, y) * texel;
      float weight = float((2 - abs(x)) * (2 - abs(y)));
      sum += weight * texture(shadow_map, vec4(tap, float(cascade), depth));
    }
  }
  lit = mix(sum / 16.0, 1.0, smoothstep(3.0, 4.0, view_depth));
}
