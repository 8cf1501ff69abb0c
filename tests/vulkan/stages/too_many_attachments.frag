#version 460
layout(location = 9) out vec4 colour;
void main() { colour = vec4(1); }
