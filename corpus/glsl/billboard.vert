// Expands each instance into a rotated quad that faces the camera and shows one frame of an atlas.
#version 450

struct Sprite { vec3 center; float angle; vec2 size; uint color; uint frame; };

layout(binding = 0) uniform Camera { layout(row_major) mat4 view; mat4 projection; } camera;
layout(binding = 1) readonly buffer Sprites { Sprite sprites[]; };

layout(location = 0) out vec2 uv;
layout(location = 1) flat out vec4 tint;
out gl_PerVertex { vec4 gl_Position; };

const vec2 CORNERS[6] =
    vec2[](vec2(0, 0), vec2(1, 0), vec2(0, 1), vec2(0, 1), vec2(1, 0), vec2(1, 1));

mat2 rotation(float angle) {
  float sine = sin(angle), cosine = cos(angle);
  return mat2(cosine, sine, -sine, cosine);
}

void main() {
  Sprite sprite = Sprite(vec3(0.0), 0.0, vec2(0.0), 0u, 0u);
  uint count = uint(sprites.length());
  if (count > 0u) sprite = sprites[uint(gl_InstanceIndex) % count];

  vec2 corner = CORNERS[uint(gl_VertexIndex) % 6u];
  vec4 position = camera.view * vec4(sprite.center, 1.0);
  position.xy += rotation(clamp(sprite.angle, -3.14, 3.14)) * ((corner - 0.5) * sprite.size);

  uv = (corner + vec2(sprite.frame % 8u, sprite.frame / 8u % 8u)) / 8.0;
  tint = unpackUnorm4x8(sprite.color);
  gl_Position = camera.projection * position;
}
