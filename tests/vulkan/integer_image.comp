// An image of integers may not be filtered.
#version 450
layout(binding = 0) buffer Result { ivec4 number; };
layout(binding = 1) uniform isampler2D numbers;

void main() { number = textureLod(numbers, vec2(0.3, 0.7), 1.0); }
