// Shades a triangle from bindless vertices and textures, with a callable light and a shadow ray.
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_nonuniform_qualifier : require

struct Hit { vec3 emission; float range; vec3 normal; float reflectance; };
struct Vertex { vec3 normal; vec2 uv; };
struct LightSample { vec3 position; uint random; vec3 radiance; };

layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) readonly buffer Mesh { Vertex vertices[]; } meshes[];
layout(binding = 2) uniform sampler2D textures[];
layout(shaderRecordEXT) buffer Material { vec3 tint; uint texture_index; float gloss; } material;

layout(location = 0) rayPayloadInEXT Hit hit;
layout(location = 1) rayPayloadEXT bool is_shadowed;
layout(location = 0) callableDataEXT LightSample light;
hitAttributeEXT vec2 barycentrics;

void main() {
  int mesh = gl_InstanceCustomIndexEXT & 3;
  vec3 weights = vec3(1.0 - barycentrics.x - barycentrics.y, barycentrics);
  Vertex point = Vertex(vec3(0.0), vec2(0.0));
  for (int corner = 0; corner < 3; corner++) {
    int index = (gl_PrimitiveID & 0xffff) * 3 + corner;
    if (index >= meshes[nonuniformEXT(mesh)].vertices.length()) break;
    Vertex vertex = meshes[nonuniformEXT(mesh)].vertices[index];
    point.normal += vertex.normal * weights[corner];
    point.uv += vertex.uv * weights[corner];
  }

  vec3 position = gl_WorldRayOriginEXT + gl_WorldRayDirectionEXT * gl_HitTEXT;
  light = LightSample(position, gl_LaunchIDEXT.x, vec3(0.0));
  executeCallableEXT(0u, 0);
  is_shadowed = true;
  traceRayEXT(scene, gl_RayFlagsSkipClosestHitShaderEXT, 0xffu, 0u, 0u, 1u, position, 0.001,
              light.position - position, 1.0, 1);

  vec3 albedo = textureLod(textures[nonuniformEXT(material.texture_index & 3u)], point.uv, 0.0).rgb;
  vec3 normal = gl_ObjectToWorldEXT * vec4(point.normal, 0.0);
  hit = Hit(is_shadowed ? vec3(0.0) : albedo * material.tint * light.radiance, gl_HitTEXT,
            gl_HitKindEXT == gl_HitKindBackFacingTriangleEXT ? -normal : normal, material.gloss);
}
