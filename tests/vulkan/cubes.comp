// Samples and gathers cubes on every face and level. Half of the directions are close to an edge.
#version 450
layout(local_size_x = 96) in;
struct Record { vec4 given, sampled, layered, gathered, by_gradients; uvec4 nearest; };
layout(binding = 0) buffer Result { Record records[]; };
layout(binding = 1) uniform samplerCube sky;
layout(binding = 2) uniform samplerCubeArray skies;
layout(binding = 3) uniform usamplerCube numbers;
layout(constant_id = 0) const float spread = 1;

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 given = records[i].given;
  vec3 direction = vec3(given.xy * 2 - 1.0625, i % 2 == 0 ? 1 : -1);
  if (i >= 48) direction.x = (i & 8) == 0 ? 0.984375 : -0.984375;
  if (i >= 72) direction.xy = direction.yx;
  direction.xy *= spread;
  direction = 2 * (i % 3 == 0 ? direction : i % 3 == 1 ? direction.yzx : direction.zxy);
  records[i].sampled = textureLod(sky, direction, float(i / 6 % 4) * 0.75);
  records[i].layered = textureLod(skies, vec4(direction, i / 6 % 5), float(i / 12 % 2));
  records[i].gathered = textureGather(sky, direction, 2);
  records[i].by_gradients = textureGrad(sky, direction, vec3(0.02, 0, 0), vec3(0, 0, 0.02));
  records[i].nearest = textureLod(numbers, direction, float(i / 6 % 3));
}
