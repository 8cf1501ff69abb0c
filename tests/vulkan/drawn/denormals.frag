#version 460
layout(location = 0) flat in uint bits;
layout(location = 0) out float colour;
void main() { gl_FragDepth = colour = uintBitsToFloat(bits); }
