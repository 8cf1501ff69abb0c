#version 460
layout(binding = 0) uniform sampler2D image;
layout(location = 0) flat in vec2 uv;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 levels;
void main() {
  colour = texture(image, uv, 100);
  levels = textureQueryLod(image, uv);
}
