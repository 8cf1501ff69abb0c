#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
// Halves, doubles, relaxed precision, and sums across a subgroup.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { vec4 xs[8]; };
layout(binding = 1) writeonly buffer Out { dvec2 wide[8]; vec4 narrow[8]; vec2 sums[8]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  vec4 x = xs[i];
  dvec4 d = dvec4(x);
  wide[i] = dvec2((d.x * 0.1lf + 1e9lf) - 1e9lf, sqrt(d.y) / d.z + d.w * d.w);
  f16vec4 h = f16vec4(x);
  mediump vec2 m = x.xy;
  mediump float relaxed = m.x * m.y + m.x;
  narrow[i] = vec4(dot(h, h), h.x * 100.0hf - h.y / 3.0hf, relaxed, float(d.x / 3.0lf));
  sums[i] = vec2(subgroupAdd(x.x * 0.3), subgroupInclusiveMax(x.y / 3.0));
}
