#version 460
#extension GL_EXT_mesh_shader : require
layout(location = 0) in vec2 uv;
layout(location = 1) perprimitiveEXT flat in uint material;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv, material, 1); }
