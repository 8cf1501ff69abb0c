#version 450
// Sums and products that lose most of their digits, through calls, variables and shared memory.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { vec4 samples[16]; uint counts[16]; };
layout(binding = 1) writeonly buffer Out { vec4 moments[16]; vec4 residues[16]; ivec4 signs[16]; };
shared float shifted[16];

float centre(float x) { return x - 1023.0; }

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 s = samples[i];
  float far = float(counts[i] + 1000u);
  shifted[i] = s.x + 4096.0;
  barrier();
  float sum = 0.0, squares = 0.0;
  for (uint k = 0u; k < 8u; k++) {
    float x = samples[(i + k) % 16u].y * 0.1 + 30.0;
    sum += x;
    squares += x * x;
  }
  moments[i] = vec4(sum / 8.0, squares / 8.0 - sum * sum / 64.0, (centre(far) + 0.001) * 100.0,
                    shifted[15u - i] - 4096.3);
  float product = s.x * 0.3, twin = counts[i] > 0u ? s.x : s.y;
  residues[i] = vec4(product - twin * 0.3, (s.z + 1e8) - 1e8, s.w * 7.0 / 7.0 - s.w,
                     (s.x + s.y) * (s.x - s.y) - (s.x * s.x - s.y * s.y));
  signs[i] = ivec4(product - twin * 0.3 == 0.0, sign(s.z / s.z - 1.0), s.x * 0.1 + s.y * 0.1 < 0.1,
                   int(s.x * 10.0 * 0.1 * 1024.0));
}
