#version 460
#extension GL_ARB_sparse_texture2 : require
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 colour;
void main() {
  if (!sparseTexelsResidentARB(sparseTextureARB(image, gl_FragCoord.xy, colour))) discard;
}
