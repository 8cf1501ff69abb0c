// Shades a surface with one of eight materials, each a mixture of lobes under twelve lights.
#version 450

struct Light { vec4 position; vec4 color; };
struct Surface { vec3 normal; vec3 view; vec3 albedo; float roughness; };

layout(binding = 0) uniform Scene { vec4 eye; vec4 fog; Light lights[12]; } scene;
layout(binding = 1) uniform sampler2D albedo_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec3 world_tangent;
layout(location = 3) in vec2 uv;
layout(location = 4) flat in uint material;
layout(location = 0) out vec4 color;

const uint PLASTIC = 0u, METAL = 1u, CLOTH = 2u, SKIN = 3u, HAIR = 4u, CAR_PAINT = 5u, TOON = 6u;
const float PI = 3.14159265;

vec3 direction_of(vec3 v) { return v * inversesqrt(dot(v, v) + 1e-3); }
float facing(vec3 a, vec3 b) { return clamp(dot(a, b), 0.0, 1.0); }

float grazing(float cosine) {
  float squared = (1.0 - cosine) * (1.0 - cosine);
  return squared * squared * (1.0 - cosine);
}

vec3 incoming(Light light, out vec3 direction) {
  vec3 offset = light.position.xyz - world_position;
  direction = direction_of(offset);
  vec3 energy = abs(light.color.rgb) / (1.0 + 0.1 * dot(offset, offset));
  bool points_down = light.position.w > 0.0;
  if (points_down) energy *= smoothstep(-0.2, 0.6, direction.y);
  return energy;
}

vec3 matte(Surface surface, vec3 light) {
  return surface.albedo * facing(surface.normal, light) / PI;
}

vec3 gloss(Surface surface, vec3 light, vec3 head_on, float alpha) {
  vec3 halfway = direction_of(surface.view + light);
  float n_dot_h = facing(surface.normal, halfway);
  float n_dot_l = facing(surface.normal, light);
  float spread = n_dot_h * n_dot_h * (alpha * alpha - 1.0) + 1.0;
  float masking = mix(n_dot_l, 1.0, 0.5 * alpha) *
                  mix(facing(surface.normal, surface.view), 1.0, 0.5 * alpha);
  vec3 fresnel = mix(head_on, vec3(1.0), grazing(facing(surface.view, halfway)));
  return fresnel * (alpha * alpha * n_dot_l / (4.0 * PI * spread * spread * masking));
}

vec3 plastic(Surface surface, vec3 light) {
  return matte(surface, light) + gloss(surface, light, vec3(0.04), surface.roughness);
}

vec3 metal(Surface surface, vec3 light) {
  return gloss(surface, light, surface.albedo, surface.roughness) +
         0.2 * gloss(surface, light, surface.albedo, 0.9);
}

vec3 cloth(Surface surface, vec3 light) {
  float sheen = grazing(facing(surface.normal, direction_of(surface.view + light)));
  return matte(surface, light) + sqrt(surface.albedo + 0.01) * sheen * facing(surface.normal, light);
}

vec3 skin(Surface surface, vec3 light) {
  const vec3 scatter = vec3(0.5, 0.2, 0.1);
  vec3 wrapped = max((dot(surface.normal, light) + scatter) / (1.0 + scatter), 0.0);
  return surface.albedo * wrapped / PI + gloss(surface, light, vec3(0.03), 0.45);
}

float strand(Surface surface, vec3 light, float shift, float sharpness) {
  vec3 tangent = direction_of(world_tangent + shift * surface.normal);
  float cosine = dot(tangent, direction_of(surface.view + light));
  return pow(max(1.0 - cosine * cosine, 0.01), sharpness);
}

vec3 hair(Surface surface, vec3 light) {
  return matte(surface, light) + 0.3 * strand(surface, light, -0.1, 12.0) +
         surface.albedo * strand(surface, light, 0.2, 4.0);
}

vec3 car_paint(Surface surface, vec3 light) {
  float coat = 0.04 + 0.96 * grazing(facing(surface.normal, surface.view));
  return (1.0 - coat) * (matte(surface, light) + gloss(surface, light, surface.albedo, 0.6)) +
         gloss(surface, light, vec3(0.04), 0.25);
}

vec3 toon(Surface surface, vec3 light) {
  float cosine = dot(surface.normal, light);
  float bands = smoothstep(-0.1, 0.1, cosine) + smoothstep(0.5, 0.7, cosine);
  float highlight = smoothstep(0.8, 0.95, dot(reflect(-light, surface.normal), surface.view));
  return 0.4 * surface.albedo * bands + highlight;
}

vec3 leaf(Surface surface, vec3 light) {
  vec3 through = surface.albedo * facing(-surface.normal, light) * facing(-surface.view, light);
  return plastic(surface, light) + 0.5 * through;
}

#define ADD_LIGHT(MODEL, index)                      \
  energy = incoming(scene.lights[index], direction); \
  radiance += energy * MODEL(surface, direction);
#define ADD_BANK(MODEL, first) \
  ADD_LIGHT(MODEL, first) ADD_LIGHT(MODEL, first + 1) ADD_LIGHT(MODEL, first + 2)
#define ADD_RIG(MODEL) ADD_BANK(MODEL, 0) ADD_BANK(MODEL, 3) ADD_BANK(MODEL, 6) ADD_BANK(MODEL, 9)

void main() {
  vec4 texel = clamp(texture(albedo_map, uv), 0.0, 1.0);
  vec3 to_eye = scene.eye.xyz - world_position;
  Surface surface =
      Surface(direction_of(world_normal), direction_of(to_eye), texel.rgb, mix(0.3, 1.0, texel.a));

  vec3 radiance = 0.05 * surface.albedo;
  vec3 energy, direction;
  switch (material & 7u) {
    case PLASTIC: ADD_RIG(plastic) break;
    case METAL: ADD_RIG(metal) break;
    case CLOTH: ADD_RIG(cloth) break;
    case SKIN: ADD_RIG(skin) break;
    case HAIR: ADD_RIG(hair) break;
    case CAR_PAINT: ADD_RIG(car_paint) break;
    case TOON: ADD_RIG(toon) break;
    default: ADD_RIG(leaf) break;
  }

  float clarity = exp(-0.05 * abs(scene.fog.w) * length(to_eye));
  color = vec4(mix(scene.fog.rgb, radiance, clarity), 1.0);
}
