#version 450
// The functions of GLSL.std.450, chained as a renderer would chain them.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { vec4 a[16]; vec4 b[16]; mat3 basis; mat4 view; };
layout(binding = 1) writeonly buffer Out { vec4 results[16][7]; uvec4 packed_bits[16]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 x = a[i], y = b[i];
  vec3 n = normalize(x.xyz - 0.5), l = normalize(y.xyz);
  float cosine = clamp(dot(n, l), -1.0, 1.0);
  results[i][0] = vec4(reflect(l, n), acos(cosine));
  results[i][1] = vec4(refract(-l, faceforward(n, -l, n), 1.0 / 1.33), distance(x, y));
  results[i][2] = vec4(sin(x.x * 6.0 - 3.0), tan(x.y), atan(x.z - 0.5, y.z - 0.5), tanh(y.x * 2.0));
  results[i][3] = vec4(pow(max(cosine, 0.0), 8.0), exp(-x.w * 4.0), log2(y.w), inversesqrt(x.x));
  results[i][4] = vec4(inverse(basis + mat3(2.0)) * x.xyz, determinant(view));
  results[i][5] = view * vec4(cross(n, l), 1.0);
  results[i][6] = mix(smoothstep(0.2, 0.8, x), fma(x, y, vec4(0.1)), y.w);
  int exponent;
  float whole, part = modf(frexp(x.x * 37.3, exponent) * 10.0, whole);
  packed_bits[i] = uvec4(packUnorm4x8(x * y), packHalf2x16(vec2(part, whole)), packSnorm2x16(n.xy),
                         floatBitsToUint(ldexp(x.y, exponent)));
}
