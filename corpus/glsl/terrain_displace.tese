// Lifts a tessellated terrain patch by a height map, and finds its normal by central differences.
#version 450
layout(quads, fractional_odd_spacing, ccw) in;

layout(binding = 0) uniform Terrain { mat4 view_projection; float height_scale; } terrain;
layout(binding = 1) uniform sampler2D height_map;

layout(location = 0) in vec3 control_point[];
layout(location = 1) patch in float mean_level;
layout(location = 0) out vec3 normal;
layout(location = 1) out float snow;
out gl_PerVertex { vec4 gl_Position; };

float height_at(vec2 ground) {
  float level = max(3.0 - log2(max(mean_level, 1.0)), 0.0);
  return terrain.height_scale * textureLod(height_map, ground * 0.125 + 0.5, level).r;
}

void main() {
  vec3 position = mix(mix(control_point[0], control_point[1], gl_TessCoord.x),
                      mix(control_point[3], control_point[2], gl_TessCoord.x), gl_TessCoord.y);
  position.y += height_at(position.xz);

  const vec2 nudge = vec2(0.25, 0.0);
  float east = height_at(position.xz + nudge.xy) - height_at(position.xz - nudge.xy);
  float north = height_at(position.xz + nudge.yx) - height_at(position.xz - nudge.yx);
  vec3 up = normalize(vec3(-east, 2.0 * nudge.x, -north));

  normal = up;
  snow = smoothstep(1.0, 3.0, position.y) * up.y;
  gl_Position = terrain.view_projection * vec4(position, 1.0);
}
