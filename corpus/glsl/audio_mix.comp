// Filters a track of 16-bit stereo samples and mixes it into another with saturation.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
layout(local_size_x = 16) in;

layout(binding = 0) readonly buffer Track { int frames[]; };
layout(binding = 1) buffer Mix { uint peak; int mixed[]; };
layout(push_constant) uniform Options { int gain; };

const int16_t TAPS[5] = int16_t[](-2s, 9s, 18s, 9s, -2s);

i16vec2 saturate(ivec2 wide) {
  return i16vec2(clamp(wide, ivec2(-32767), ivec2(32767)));
}

i16vec2 frame_at(int index) {
  if (index < 0 || index >= frames.length()) return i16vec2(0s);
  return unpackInt2x16(frames[index]);
}

void main() {
  int index = int(gl_GlobalInvocationID.x);
  if (index >= mixed.length()) return;

  ivec2 sum = ivec2(0);
  for (int tap = 0; tap < 5; tap++) sum += ivec2(frame_at(index + tap - 2)) * int(TAPS[tap]);
  i16vec2 filtered = saturate(sum >> 5);

  int16_t volume = int16_t(gain) & 0xffs;
  i16vec2 headroom = unpackInt2x16(mixed[index]) >> 1s;
  i16vec2 result = saturate(ivec2(headroom) + ((ivec2(filtered) * int(volume)) >> 8));
  mixed[index] = packInt2x16(result);

  u16vec2 level = u16vec2(abs(result));
  atomicMax(peak, uint(level.x > level.y ? level.x : level.y));
}
