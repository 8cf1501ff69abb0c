#version 450
// Loops that feed their errors back.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { vec4 starts[8]; };
layout(binding = 1) writeonly buffer Out { vec4 results[8]; uint escapes[8]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 s = starts[i];
  float reciprocal = 1.0, logistic = s.y, horner = 0.0;
  vec2 spring = s.zw;
  for (int k = 0; k < 6; k++) {
    reciprocal *= 2.0 - s.x * reciprocal;
    logistic = 3.7 * logistic * (1.0 - logistic);
    horner = horner * s.z + 1.0 / float(k + 1);
    spring.y -= 0.1 * spring.x;
    spring.x += 0.1 * spring.y;
  }
  vec2 z = vec2(0.0), c = s.xy - 0.4;
  uint count = 0u;
  for (; count < 12u && dot(z, z) < 4.0; count++) z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  results[i] = vec4(reciprocal, logistic, horner, length(spring));
  escapes[i] = count;
}
