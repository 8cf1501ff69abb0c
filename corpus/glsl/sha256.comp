// SHA-256 of one 32-byte message per invocation, with all 64 rounds unrolled.
#version 450
layout(local_size_x = 4) in;

layout(binding = 0) readonly buffer Messages { uint messages[]; };
layout(binding = 1) writeonly buffer Digests { uint digests[]; };

const uint INITIAL[8] = uint[](
    0x6a09e667u, 0xbb67ae85u, 0x3c6ef372u, 0xa54ff53au,
    0x510e527fu, 0x9b05688cu, 0x1f83d9abu, 0x5be0cd19u);
const uint K[64] = uint[](
    0x428a2f98u, 0x71374491u, 0xb5c0fbcfu, 0xe9b5dba5u,
    0x3956c25bu, 0x59f111f1u, 0x923f82a4u, 0xab1c5ed5u,
    0xd807aa98u, 0x12835b01u, 0x243185beu, 0x550c7dc3u,
    0x72be5d74u, 0x80deb1feu, 0x9bdc06a7u, 0xc19bf174u,
    0xe49b69c1u, 0xefbe4786u, 0x0fc19dc6u, 0x240ca1ccu,
    0x2de92c6fu, 0x4a7484aau, 0x5cb0a9dcu, 0x76f988dau,
    0x983e5152u, 0xa831c66du, 0xb00327c8u, 0xbf597fc7u,
    0xc6e00bf3u, 0xd5a79147u, 0x06ca6351u, 0x14292967u,
    0x27b70a85u, 0x2e1b2138u, 0x4d2c6dfcu, 0x53380d13u,
    0x650a7354u, 0x766a0abbu, 0x81c2c92eu, 0x92722c85u,
    0xa2bfe8a1u, 0xa81a664bu, 0xc24b8b70u, 0xc76c51a3u,
    0xd192e819u, 0xd6990624u, 0xf40e3585u, 0x106aa070u,
    0x19a4c116u, 0x1e376c08u, 0x2748774cu, 0x34b0bcb5u,
    0x391c0cb3u, 0x4ed8aa4au, 0x5b9cca4fu, 0x682e6ff3u,
    0x748f82eeu, 0x78a5636fu, 0x84c87814u, 0x8cc70208u,
    0x90befffau, 0xa4506cebu, 0xbef9a3f7u, 0xc67178f2u);

#define ROTATE(x, n) (((x) >> (n)) | ((x) << (32 - (n))))
#define W(i) w[(i) & 15]

#define EXPAND(i)                                                            \
  early = W(i + 1);                                                          \
  late = W(i + 14);                                                          \
  W(i) += (ROTATE(early, 7) ^ ROTATE(early, 18) ^ (early >> 3)) + W(i + 9) + \
          (ROTATE(late, 17) ^ ROTATE(late, 19) ^ (late >> 10));
#define KEEP(i)

#define ROUND(PREPARE, a, b, c, d, e, f, g, h, i)                                           \
  PREPARE(i)                                                                                \
  h += (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + ((e & f) ^ (~e & g)) + K[i] + W(i); \
  d += h;                                                                                   \
  h += (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + ((a & b) | (c & (a | b)));

#define EIGHT_ROUNDS(PREPARE, i)                \
  ROUND(PREPARE, a, b, c, d, e, f, g, h, i)     \
  ROUND(PREPARE, h, a, b, c, d, e, f, g, i + 1) \
  ROUND(PREPARE, g, h, a, b, c, d, e, f, i + 2) \
  ROUND(PREPARE, f, g, h, a, b, c, d, e, i + 3) \
  ROUND(PREPARE, e, f, g, h, a, b, c, d, i + 4) \
  ROUND(PREPARE, d, e, f, g, h, a, b, c, i + 5) \
  ROUND(PREPARE, c, d, e, f, g, h, a, b, i + 6) \
  ROUND(PREPARE, b, c, d, e, f, g, h, a, i + 7)

void compress(inout uint state[8], uint w[16]) {
  uint a = state[0], b = state[1], c = state[2], d = state[3];
  uint e = state[4], f = state[5], g = state[6], h = state[7];
  uint early, late;
  EIGHT_ROUNDS(KEEP, 0)
  EIGHT_ROUNDS(KEEP, 8)
  EIGHT_ROUNDS(EXPAND, 16)
  EIGHT_ROUNDS(EXPAND, 24)
  EIGHT_ROUNDS(EXPAND, 32)
  EIGHT_ROUNDS(EXPAND, 40)
  EIGHT_ROUNDS(EXPAND, 48)
  EIGHT_ROUNDS(EXPAND, 56)
  state = uint[](state[0] + a, state[1] + b, state[2] + c, state[3] + d,
                 state[4] + e, state[5] + f, state[6] + g, state[7] + h);
}

void main() {
  int base = int(gl_GlobalInvocationID.x) * 8;
  if (base + 8 > min(messages.length(), digests.length())) return;

  uint block[16];
  for (int i = 0; i < 8; i++) {
    block[i] = messages[base + i];
    block[i + 8] = 0u;
  }
  block[8] = 0x80000000u;
  block[15] = 256u;

  uint state[8] = INITIAL;
  compress(state, block);
  for (int i = 0; i < 8; i++) digests[base + i] = state[i];
}
