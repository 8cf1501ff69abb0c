#version 310 es
// Tints a sprite and blends it over a backdrop in one of four modes, at medium precision.
precision mediump float;
precision mediump int;

layout(binding = 0) uniform mediump sampler2D sprite;
layout(binding = 1) uniform mediump sampler2D backdrop;

layout(location = 0) in highp vec4 coordinates;
layout(location = 1) in vec4 tint;
layout(location = 2) flat in highp int flags;
layout(location = 0) out vec4 color;

float overlay(float below, float above) {
  if (below < 0.5) return 2.0 * below * above;
  return 1.0 - 2.0 * (1.0 - below) * (1.0 - above);
}

vec3 blend(int mode, vec3 below, vec3 above) {
  if (mode == 1) return below * above;
  if (mode == 2) return below + above - below * above;
  if (mode == 3) {
    for (int channel = 0; channel < 3; channel++)
      above[channel] = overlay(below[channel], above[channel]);
  }
  return above;
}

void main() {
  vec4 above = clamp(texture(sprite, coordinates.xy) * tint, 0.0, 1.0);
  vec4 below = clamp(texture(backdrop, coordinates.zw), 0.0, 1.0);
  int mode = flags & 3;
  color = vec4(mix(below.rgb, blend(mode, below.rgb, above.rgb), above.a), max(above.a, below.a));
}
