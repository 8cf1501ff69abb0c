#version 460
layout(location = 0) out vec4 outputs[40];
void main() { outputs[gl_VertexIndex] = vec4(1); }
