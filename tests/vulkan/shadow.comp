// The runner has no depth images.
#version 450
layout(binding = 0) buffer Result { float lit; };
layout(binding = 1) uniform sampler2DShadow depths;

void main() { lit = textureLod(depths, vec3(0.5), 0.0); }
