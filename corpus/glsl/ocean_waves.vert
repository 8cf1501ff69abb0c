// Displaces a water grid by a sum of Gerstner waves, and derives its normal and foam.
#version 450

struct Wave { float heading; float steepness; float frequency; float speed; };

layout(binding = 0) uniform Ocean { mat4 view_projection; Wave waves[4]; } ocean;
layout(push_constant) uniform Frame { float time; } frame;

layout(location = 0) in vec2 grid_position;
layout(location = 0) out Water { vec3 normal; float foam; } water;
out gl_PerVertex { vec4 gl_Position; };

void add_wave(Wave wave, inout vec3 position, inout vec3 normal) {
  vec2 direction = vec2(cos(0.75 * wave.heading), sin(0.75 * wave.heading));
  float frequency = 0.1 + 0.05 * abs(wave.frequency);
  float steepness = min(abs(wave.steepness), 1.0) * 0.2;
  float phase = frequency * dot(direction, grid_position) + 0.08 * wave.speed * frame.time;
  position.xz += direction * (steepness / frequency * cos(phase));
  position.y += steepness / frequency * sin(phase);
  normal.xz -= direction * (steepness * cos(phase));
  normal.y -= steepness * sin(phase);
}

void main() {
  vec3 position = vec3(grid_position.x, 0.0, grid_position.y);
  vec3 normal = vec3(0.0, 1.0, 0.0);
  for (int i = 0; i < 4; i++) add_wave(ocean.waves[i], position, normal);

  // The four steepnesses add up to at most 0.8, so the normal keeps a positive y.
  water.normal = normalize(normal);
  water.foam = 1.0 - smoothstep(0.3, 0.9, normal.y);
  gl_Position = ocean.view_projection * vec4(position, 1.0);
}
