// Unpacks a voxel vertex from two words: position, face, ambient occlusion, light and texture layer.
#version 450

layout(push_constant) uniform Chunk { mat4 view_projection; ivec3 origin; float daylight; } chunk;

layout(location = 0) in uvec2 words;
layout(location = 0) out vec3 texture_coordinate;
layout(location = 1) out float brightness;
layout(location = 2) flat out ivec3 normal;
out gl_PerVertex { vec4 gl_Position; };

uint take_bits(inout uint word, int count) {
  uint field = bitfieldExtract(word, 0, count);
  word >>= count;
  return field;
}

void describe_face(uint face, vec3 position, out ivec3 outward, out vec2 uv) {
  int side = (face & 1u) == 0u ? 1 : -1;
  switch (face >> 1) {
    case 0u: outward = ivec3(side, 0, 0); uv = position.zy; break;
    case 1u: outward = ivec3(0, 0, side); uv = position.xy; break;
    default: outward = ivec3(0, side, 0); uv = position.xz; break;
  }
}

void main() {
  uint geometry = words.x;
  ivec3 cell = ivec3(0);
  for (int axis = 0; axis < 3; axis++) cell[axis] = int(take_bits(geometry, 5));
  uint face = take_bits(geometry, 3);
  float occlusion = float(take_bits(geometry, 2)) / 3.0;

  uint appearance = words.y;
  float sun = float(take_bits(appearance, 4)) * clamp(chunk.daylight, 0.0, 1.0);
  float lamp = float(take_bits(appearance, 4));

  vec2 uv;
  describe_face(face, vec3(cell), normal, uv);
  texture_coordinate = vec3(uv, take_bits(appearance, 8));
  brightness = pow(0.85, 15.0 - max(sun, lamp)) * (1.0 - 0.6 * occlusion);
  vec3 position = vec3(cell) / 32.0 + vec3(bitfieldExtract(chunk.origin, 0, 4));
  gl_Position = chunk.view_projection * vec4(position, 1.0);
}
