#version 460
#extension GL_EXT_ray_tracing : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) rayPayloadInEXT Hit { vec3 colour; uint depth; } hit;
layout(location = 1) rayPayloadEXT bool is_shadowed;
layout(shaderRecordEXT) buffer Record { vec3 tint; };
hitAttributeEXT vec2 weights;
void main() {
  traceRayEXT(scene, 0, 255, 0, 0, 1, gl_WorldRayOriginEXT, 0, tint, gl_HitTEXT, 1);
  hit.colour = is_shadowed ? tint : weights.xyy;
}
