#version 460
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 colour;
void main() { colour = textureGatherOffset(image, gl_FragCoord.xy, ivec2(0, 100)); }
