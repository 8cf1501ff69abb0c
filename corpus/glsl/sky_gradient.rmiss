// Gives a ray that hit nothing the colour of the sky, and counts such rays once for each subgroup.
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_ballot : require

struct Hit { vec3 emission; float range; vec3 normal; float reflectance; };

layout(binding = 0) uniform samplerCube clouds;
layout(binding = 1) uniform Sky { vec4 bands[3]; vec3 sun; bool is_overcast; } sky;
layout(binding = 2) buffer Statistics { uint misses; };

layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
  vec3 direction = gl_WorldRayDirectionEXT;
  float height = clamp(direction.y + 1.0, 0.0, 1.999);
  vec3 color = mix(sky.bands[int(height)], sky.bands[int(height) + 1], fract(height)).rgb;
  if (sky.is_overcast) {
    color *= textureLod(clouds, direction, 0.0).rgb;
  } else if (dot(direction, sky.sun) > 0.99) {
    color += 4.0;
  }
  hit.emission = color;
  hit.range = -1.0;

  uvec4 present = subgroupBallot(true);
  if (subgroupBallotFindLSB(present) == gl_SubgroupInvocationID)
    atomicAdd(misses, subgroupBallotBitCount(present & gl_SubgroupGeMask));
}
