#version 450
// Branches, loops and indices that hang on floats, many of them at exact ties.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { vec4 points[16]; uint table[16]; };
layout(binding = 1) buffer Out { uint bins[8]; uvec4 found[16]; vec4 values[16]; uint exact[16]; };

uint steps_to(float limit, float stride) {
  uint steps = 0u;
  for (float at = 0.0; at < limit; at += stride) {
    if (++steps == 40u) return 99u;
  }
  return steps;
}

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 p = points[i];
  float tenths = float(i) * 0.1;
  exact[i] = table[i] * 3u + uint(p.x * 1024.0);
  atomicAdd(bins[uint(p.y / 3.0 * 20.0) % 8u], 1u);
  found[i].x = steps_to(tenths, 0.1);
  found[i].y = table[uint(tenths * 10.0) % 16u];
  if (tenths / 0.1 >= float(i)) found[i].z = 7u;
  switch (int(floor(p.z * 0.7 + tenths))) {
    case 0: found[i].w = 1u; break;
    case 1: found[i].w = 2u; break;
    default: found[i].w = table[3];
  }
  values[i] = vec4(fract(tenths * 10.0), mod(float(i), 3.0), step(0.3, tenths), round(p.w * 8.0));
}
