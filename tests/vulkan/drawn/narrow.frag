#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in f16vec2 uv;
layout(location = 1) flat in i16vec2 ids;
layout(location = 0) out f16vec2 colour;
layout(location = 1) out i16vec2 numbers;
void main() {
  colour = uv.yx;
  numbers = -ids;
}
