#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in f16vec3 normal;
layout(location = 1) in i16vec2 bones;
layout(location = 0) out f16vec3 turned;
layout(location = 1) out i16vec2 ids;
void main() {
  turned = normal.zxy;
  ids = -bones;
}
