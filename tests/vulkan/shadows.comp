// Compares with depths in each dimension, through combined and separate samplers.
#version 450
layout(local_size_x = 64) in;
struct Record { vec4 given, sampled, others, gathered, gathered_layer, gathered_face, depths; };
layout(binding = 0) buffer Result { Record records[]; };
layout(binding = 1) uniform sampler2DShadow plane;
layout(binding = 2) uniform sampler2DArrayShadow layers;
layout(binding = 3) uniform samplerCubeShadow cube;
layout(binding = 4) uniform sampler1DShadow line;
layout(binding = 5) uniform texture2D both_ways;
layout(binding = 6) uniform texture2D colours;
layout(binding = 7) uniform samplerShadow comparing;
layout(binding = 8) uniform sampler filtering;

float lit(texture2D map, samplerShadow how, vec3 at) {
  return textureLod(sampler2DShadow(map, how), at, 1.0);
}

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 given = records[i].given;
  vec3 direction = vec3(given.xy - 0.5, i % 2 == 0 ? 1 : -1);
  direction = i % 3 == 0 ? direction : i % 3 == 1 ? direction.yzx : direction.zxy;
  records[i].sampled.x = textureLod(plane, given.xyz, float(i % 3));
  records[i].sampled.y = textureGrad(layers, vec4(given.xy, i % 4, given.z), vec2(0), vec2(0));
  records[i].sampled.z = textureGrad(cube, vec4(direction, given.z), vec3(0), vec3(0));
  records[i].sampled.w = textureLod(line, given.xyz, 0.0);
  records[i].others.x = lit(both_ways, comparing, given.xyz);
  records[i].others.y = textureProjLod(plane, vec4(given.xy, given.z + 0.001, 2), 0.0);
  records[i].others.z = textureLodOffset(plane, given.xyz, 0.0, ivec2(2, -3));
  records[i].others.w = textureLod(sampler2D(colours, filtering), given.xy, 0.0).g;
  records[i].gathered = textureGather(plane, given.xy, given.z);
  records[i].gathered_layer = textureGather(layers, vec3(given.xy, i % 4), given.z);
  records[i].gathered_face = textureGather(cube, direction, given.z);
  records[i].depths = textureLod(sampler2D(both_ways, filtering), given.xy, 0.0);
}
