// Draws an outlined glyph from a multi-channel distance field, antialiased with derivatives, and
// discards what lies outside the clip rectangle.
#version 450

layout(binding = 0) uniform sampler2D atlas;
layout(push_constant) uniform Style { vec4 fill; vec4 outline; vec2 clip_size; float width; } style;

layout(location = 0) in vec2 uv;
layout(location = 1) noperspective in vec2 panel_position;
layout(location = 0) out vec4 color;

float median(vec3 v) { return max(min(v.r, v.g), min(max(v.r, v.g), v.b)); }

float coverage(float signed_distance, float softness) {
  return clamp(signed_distance / softness + 0.5, 0.0, 1.0);
}

void main() {
  // Sampling and derivatives come before the discard, while the whole quad is still running.
  float signed_distance = median(texture(atlas, uv).rgb) - 0.5;
  float softness = max(fwidth(signed_distance), 0.05);
  float stretch = length(vec2(dFdx(uv.x), dFdy(uv.y)));

  if (any(greaterThan(abs(panel_position), abs(style.clip_size) + 2.0))) discard;

  float inner = coverage(signed_distance, softness);
  float outer = coverage(signed_distance + 0.1 * abs(style.width), softness);
  color = mix(style.outline, style.fill, inner) * outer / (1.0 + 0.1 * stretch);
}
