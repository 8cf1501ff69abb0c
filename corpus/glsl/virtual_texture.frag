// Samples a sparse texture, falls back to coarser levels where it is not resident, and asks for
// the missing page.
#version 450
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require

layout(binding = 0) uniform texture2D pages;
layout(binding = 1) uniform sampler filters[2];
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3, r32ui) uniform coherent uimage2D requests;
layout(binding = 4, rgba8) uniform volatile readonly image2DArray overlay;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
  vec4 texel, corners, mark;
  float lit;
  float wanted = textureQueryLod(sampler2D(pages, filters[0]), uv).x;
  int code = sparseTextureClampARB(sampler2D(pages, filters[0]), uv, 1.0, texel);
  if (!sparseTexelsResidentARB(sparseTextureARB(shadow, vec3(uv, 0.5), lit))) lit = 1.0;

  if (!sparseTexelsResidentARB(code)) {
    imageAtomicOr(requests, ivec2(fract(uv) * 0.5 * vec2(imageSize(requests))), 1u << (int(wanted) & 7));
    for (int level = 2; level < 5 && !sparseTexelsResidentARB(code); level++)
      code = sparseTextureLodARB(sampler2D(pages, filters[1]), uv, float(level), texel);
  }
  if (!sparseTexelsResidentARB(code)) texel = texelFetch(sampler2D(pages, filters[1]), ivec2(0), 0);
  if (sparseTexelsResidentARB(sparseTextureGatherARB(sampler2D(pages, filters[1]), uv, corners, 3)))
    texel.a = dot(corners, vec4(0.25));
  if (sparseTexelsResidentARB(sparseImageLoadARB(overlay, ivec3(0), mark))) texel += mark;
  color = texel * lit;
}
