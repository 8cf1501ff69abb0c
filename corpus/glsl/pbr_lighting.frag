// Metallic-roughness shading with a GGX specular lobe, a normal map and up to three point lights.
#version 450

struct Light { vec4 position; vec4 color; };

layout(binding = 0) uniform Scene { vec4 eye; Light lights[3]; int light_count; } scene;
layout(set = 1, binding = 0) uniform sampler2D albedo_map;
layout(set = 1, binding = 1) uniform sampler2D normal_map;
layout(push_constant) uniform Material { float metallic; float roughness; } material;

layout(location = 0) in vec3 world_position;
layout(location = 1) in mat3 tangent_frame;
layout(location = 4) in vec2 uv;
layout(location = 0) out vec4 color;

const float PI = 3.14159265;

vec3 direction_of(vec3 v) { return v * inversesqrt(dot(v, v) + 1e-3); }
float facing(vec3 a, vec3 b) { return clamp(dot(a, b), 0.0, 1.0); }

float distribution(float n_dot_h, float alpha) {
  float denominator = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
  return alpha * alpha / (PI * denominator * denominator);
}

float visibility(float n_dot_v, float n_dot_l, float alpha) {
  float k = 0.5 * alpha;
  return 0.25 / (mix(n_dot_v, 1.0, k) * mix(n_dot_l, 1.0, k));
}

vec3 fresnel(vec3 head_on, float v_dot_h) {
  return head_on + (1.0 - head_on) * pow(max(1.0 - v_dot_h, 1e-3), 5.0);
}

void main() {
  vec4 albedo = clamp(texture(albedo_map, uv), 0.0, 1.0);
  vec3 normal = direction_of(tangent_frame * (texture(normal_map, uv).xyz * 2.0 - 1.0));
  vec3 view = direction_of(scene.eye.xyz - world_position);
  float metallic = clamp(material.metallic, 0.0, 1.0);
  float alpha = clamp(material.roughness * material.roughness, 0.2, 1.0);
  vec3 head_on = mix(vec3(0.04), albedo.rgb, metallic);

  vec3 radiance = 0.03 * albedo.rgb;
  for (int i = 0; i < clamp(scene.light_count, 1, 3); i++) {
    vec3 offset = scene.lights[i].position.xyz - world_position;
    vec3 light = direction_of(offset);
    float n_dot_l = facing(normal, light);
    if (n_dot_l <= 0.0) continue;
    vec3 halfway = direction_of(view + light);
    vec3 reflected = fresnel(head_on, facing(view, halfway));
    vec3 specular = reflected * distribution(facing(normal, halfway), alpha) *
                    visibility(facing(normal, view), n_dot_l, alpha);
    vec3 diffuse = (1.0 - reflected) * (1.0 - metallic) * albedo.rgb / PI;
    radiance += (diffuse + specular) * abs(scene.lights[i].color.rgb) * n_dot_l /
                (1.0 + dot(offset, offset));
  }
  color = vec4(radiance, albedo.a);
}
