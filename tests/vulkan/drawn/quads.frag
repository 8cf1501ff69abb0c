#version 460
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(location = 0) in float fade;
layout(location = 0) out vec4 colour;
void main() {
  colour = vec4(subgroupQuadSwapVertical(fade), subgroupQuadBroadcast(fade, 1),
                subgroupQuadSwapDiagonal(fade), subgroupAdd(fade));
}
