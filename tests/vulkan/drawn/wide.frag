#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(location = 0) flat in dvec3 far;
layout(location = 2) flat in int64_t key;
layout(location = 0) out vec2 near;
void main() { near = vec2(far.z - far.x, key); }
