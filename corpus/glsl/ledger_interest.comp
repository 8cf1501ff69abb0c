// Adds interest to balances in doubles, keeps a half-precision trend of each, and a 64-bit sort key.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 8) in;

struct Account {
  dvec2 balances;
  int64_t cents;
  uint64_t key;
  f16vec4 trend;
  uvec2 words;
  u16vec4 digits;
  uint packed_trend;
  float16_t weight;
};

layout(binding = 0) buffer Ledger { Account accounts[]; };
layout(binding = 1) uniform Terms { dmat2 transfer; double rate; f16vec2 decay; };

// Flips a double's bits so that the keys sort as the numbers do.
uint64_t sort_key(double value) {
  int64_t bits = doubleBitsToInt64(value);
  return uint64_t(bits ^ (bits >> 63 | int64_t(0x8000000000000000ul)));
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(accounts.length())) return;

  dvec2 before = accounts[index].balances;
  dvec2 after = fma(transfer * before, dvec2(rate * 0.25lf), before) - 0.125lf;
  accounts[index].balances = max(after, -before / 2.0lf);
  accounts[index].key = sort_key(before.x) + packUint2x32(accounts[index].words);
  accounts[index].words = unpackDouble2x32(before.y);

  int64_t fee = -5000000000l;
  int64_t cents = (accounts[index].cents & 0xffffffffffl) * 1000003l + fee;
  accounts[index].cents = cents / 7l + int64_t(floor(before.y * 64.0lf));
  accounts[index].digits = unpack16(uint64_t(cents) % 0x1000000000001ul ^ uint64_t(fee));

  f16vec4 trend = accounts[index].trend;
  float16_t half_step = -0.5hf;
  accounts[index].packed_trend = packFloat2x16(trend.wx) ^ uint(float16BitsToUint16(half_step));
  accounts[index].trend = f16vec4(trend.yzw * decay.x, float16_t(float(before.x)) * half_step);
  accounts[index].weight = trend.x < decay.y ? abs(trend.y) + 1.0hf : dot(trend.zw, decay);
}
