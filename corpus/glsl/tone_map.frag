// Exposes a high-range image, applies one of four tone curves and a vignette, and encodes as sRGB.
#version 450

layout(binding = 0) uniform Grading {
  float exposure;
  float saturation;
  uint curve;
  vec2 vignette;  // Strength, and the radius at which it starts.
} grading;
layout(binding = 1) uniform texture2D scene;
layout(binding = 2) uniform sampler scene_sampler;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

float luminance(vec3 rgb) { return dot(rgb, vec3(0.2126, 0.7152, 0.0722)); }

vec3 apply_curve(vec3 rgb) {
  switch (grading.curve & 3u) {
    case 0u: return rgb / (1.0 + rgb);
    case 1u: return rgb / (1.0 + luminance(rgb));
    case 2u: return 1.0 - exp(-min(rgb, 16.0));
    default: return log2(1.0 + rgb) * 0.25;
  }
}

vec3 encode_srgb(vec3 linear) {
  vec3 curved = 1.055 * pow(max(linear, 1e-4), vec3(1.0 / 2.4)) - 0.055;
  return mix(curved, 12.92 * linear, lessThan(linear, vec3(0.0031308)));
}

void main() {
  vec3 rgb = max(texture(sampler2D(scene, scene_sampler), uv).rgb, 0.0);
  rgb = apply_curve(rgb * exp2(clamp(grading.exposure, -4.0, 4.0)));
  rgb = mix(vec3(luminance(rgb)), rgb, clamp(grading.saturation, 0.0, 2.0));
  float edge = max(distance(uv, vec2(0.5)) - grading.vignette.y, 0.0);
  rgb /= 1.0 + abs(grading.vignette.x) * edge * edge;
  color = vec4(encode_srgb(clamp(rgb, 0.0, 1.0)), 1.0);
}
