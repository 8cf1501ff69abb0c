// Removes fireflies from a light probe with AMD's extensions, and marks slow pixels. No tool here
// runs them, so its results may depend on the subgroup and the clock.
#version 450
#extension GL_AMD_gcn_shader : require
#extension GL_AMD_shader_ballot : require
#extension GL_AMD_shader_trinary_minmax : require
#extension GL_ARB_gpu_shader_int64 : require

layout(binding = 0) uniform sampler2DArray faces;

layout(location = 0) in vec3 direction;
layout(location = 1) flat in ivec3 levels;
layout(location = 0) out vec4 color;
layout(location = 1) out uvec4 statistics;

void main() {
  uint64_t start = timeAMD();
  vec3 ray = direction + vec3(0.0, 0.0, 5.0);
  vec3 at = vec3(cubeFaceCoordAMD(ray), cubeFaceIndexAMD(ray));
  int level = mid3(min3(levels.x, levels.y, 4), max3(levels.y, levels.z, 0), 2);
  vec3 own = textureLod(faces, at, float(level)).rgb;

  vec3 beside = swizzleInvocationsAMD(own, uvec4(1u, 0u, 3u, 2u));
  vec3 below = swizzleInvocationsMaskedAMD(own, uvec3(31u, 0u, 2u));
  float spread = max3(own.g, beside.g, below.g) - min3(own.g, beside.g, below.g);
  color = vec4(mid3(own, beside, below), writeInvocationAMD(spread, 0.0, 0u));

  uvec3 bytes = uvec3(clamp(own, 0.0, 1.0) * 255.0);
  uint range = max3(bytes.r, bytes.g, bytes.b) - min3(bytes.r, bytes.g, bytes.b);
  statistics = uvec4(range, mid3(bytes.r, bytes.g, bytes.b), mbcntAMD(0x5555555555555555ul),
                     uint(timeAMD() - start > 1000ul));
}
