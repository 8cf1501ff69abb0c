// Ambient light and one shadow, by ray queries that accept or refuse each candidate themselves.
#version 460
#extension GL_EXT_ray_query : require

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Light { vec3 position; uint mask; } light;

layout(location = 0) in vec3 world;
layout(location = 0) out vec4 color;

float nearest(rayQueryEXT query) {
  for (int i = 0; i < 8 && rayQueryProceedEXT(query); i++) {
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT) {
      rayQueryTerminateEXT(query);
    } else if (rayQueryGetIntersectionBarycentricsEXT(query, false).x < 0.75) {
      rayQueryConfirmIntersectionEXT(query);
    }
  }
  if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT) return 1.0;
  float range = rayQueryGetIntersectionTEXT(query, true);
  return rayQueryGetIntersectionFrontFaceEXT(query, true) ? range : 0.5 * range;
}

void main() {
  rayQueryEXT query;
  float ambient = 0.0;
  for (int axis = 0; axis < 3; axis++) {
    vec3 direction = vec3(0.1);
    direction[axis] = 1.0;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xffu, world, 0.01, direction, 1.0);
    ambient += nearest(query) / 3.0;
  }

  rayQueryEXT shadow;
  rayQueryInitializeEXT(shadow, scene, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsOpaqueEXT,
                        light.mask & 0xffu, world, 0.01, light.position - world + 9.0, 1.0);
  rayQueryProceedEXT(shadow);
  color = vec4(vec3(ambient), 1.0);
  if (rayQueryGetIntersectionTypeEXT(shadow, true) == gl_RayQueryCommittedIntersectionTriangleEXT) {
    color.rgb *= abs(rayQueryGetIntersectionObjectToWorldEXT(shadow, true)[1]);
    color.a = float(rayQueryGetIntersectionInstanceCustomIndexEXT(shadow, true) & 1);
  }
}
