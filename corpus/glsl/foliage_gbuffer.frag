// Fills a G-buffer for two-sided leaves: a flat normal from derivatives, and a dithered fade-out.
#version 450

layout(binding = 0) uniform sampler2D leaf;

layout(location = 0) in vec3 view_position;
layout(location = 1) centroid in vec2 uv;
layout(location = 2) flat in uint instance;  // Fade level in the low four bits, then the object.
layout(location = 0) out vec4 albedo;
layout(location = 1) out vec2 packed_normal;
layout(location = 2) out uint object;

const uint DITHER[16] = uint[](0u, 8u, 2u, 10u, 12u, 4u, 14u, 6u, 3u, 11u, 1u, 9u, 15u, 7u, 13u, 5u);

vec2 encode_hemisphere(vec3 normal) {
  vec2 projected = normal.xy / (dot(abs(normal), vec3(1.0)) + 0.01);
  return vec2(projected.x + projected.y, projected.x - projected.y) * 0.5 + 0.5;
}

void main() {
  vec4 texel = texture(leaf, uv);
  vec3 normal = cross(dFdx(view_position), dFdy(view_position));
  if (!gl_FrontFacing) normal = -normal;

  ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
  if (DITHER[cell.y * 4 + cell.x] < (instance & 15u) / 2u) discard;

  float translucency = gl_FrontFacing ? 0.0 : 0.4;
  albedo = vec4(texel.rgb * (1.0 - 0.5 * translucency), translucency);
  packed_normal = encode_hemisphere(normal);
  object = instance >> 4;
}
