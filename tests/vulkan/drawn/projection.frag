#version 460
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out vec4 colours[2];
void main() {
  // The first is magnified only after the division, and the second only before it.
  colours[0] = textureProj(image, vec3(gl_FragCoord.xy, 256));
  colours[1] = textureProj(image, vec3(gl_FragCoord.xy / 512, 1.0 / 64));
}
