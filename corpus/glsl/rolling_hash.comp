// 64-bit polynomial fingerprint of each window of eight words, and the shard that it belongs to.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 16) in;

struct Fingerprint { uint64_t hash; int64_t balance; uint shard; };

layout(binding = 0) readonly buffer Text { uint words[]; };
layout(binding = 1) writeonly buffer Fingerprints { Fingerprint fingerprints[]; };
layout(push_constant) uniform Options { uvec2 salt; uint shard_count; };

const uint WINDOW = 8u;
const uint64_t MULTIPLIER = 0x9e3779b97f4a7c15ul;

uint64_t avalanche(uint64_t value) {
  value = (value ^ (value >> 31)) * MULTIPLIER;
  value = (value ^ (value >> 27)) * MULTIPLIER;
  return value ^ (value >> 33);
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(fingerprints.length())) return;

  uint64_t hash = packUint2x32(salt);
  int64_t balance = 0l;
  uint end = min(index + WINDOW, uint(words.length()));
  for (uint i = index; i < end; i++) {
    hash = hash * MULTIPLIER + uint64_t(words[i]);
    balance += int64_t(int(words[i])) * int64_t(i - index + 1u);
  }
  hash = avalanche(hash);
  uint shard = uint(hash % uint64_t(max(shard_count, 1u)));
  fingerprints[index] = Fingerprint(hash, balance < 0l ? -(-balance >> 3) : balance >> 3, shard);
}
