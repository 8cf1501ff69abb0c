#version 450
// Arithmetic that works only because of NoContraction.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { float terms[64]; };
layout(binding = 1) writeonly buffer Out { vec4 results[8]; uint wholes[8]; };

vec2 two_sum(float a, float b) {
  precise float sum = a + b;
  precise float part = sum - a;
  precise float lost = (a - (sum - part)) + (b - part);
  return vec2(sum, lost);
}

void main() {
  uint i = gl_LocalInvocationIndex;
  precise float sum = 0.0, carry = 0.0;
  for (uint k = 0u; k < 8u; k++) {
    precise float term = terms[8u * i + k] * 0.37 - carry;
    precise float next = sum + term;
    carry = (next - sum) - term;
    sum = next;
  }
  precise float whole = (terms[i] * 100.0 + 12582912.0) - 12582912.0;
  wholes[i] = uint(whole);
  results[i] = vec4(sum, carry, two_sum(terms[i + 8u] * 1024.0, 1e-3));
}
