// Copies one value from each sort of input.
#version 450
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const int NUMBER = 5;
layout(constant_id = 1) const bool FLAG = false;
layout(constant_id = 2) const float REAL = 1.0;
layout(constant_id = 4) const uint UNTOUCHED = 44;
layout(push_constant) uniform Push { uint first, second; } push;
layout(set = 0, binding = 5) uniform Parameter { uint value; } parameters[2];
layout(set = 2, binding = 1) buffer Result { uint values[]; } results[2];

void main() {
  atomicAdd(results[0].values[0], 1);
  if (gl_GlobalInvocationID != uvec3(0)) return;
  results[1].values[0] = push.second;
  results[1].values[1] = parameters[push.first].value;
  results[1].values[2] = uint(NUMBER);
  results[1].values[3] = FLAG ? 71 : 70;
  results[1].values[4] = uint(REAL * 100.0);
  results[1].values[5] = UNTOUCHED;
  results[1].values[6] = 1000 + results[1].values.length();
}
