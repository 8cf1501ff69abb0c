// Advances particles under gravity, drag and point attractors, with a springy floor.
#version 450
layout(local_size_x = 16) in;

struct Particle { vec3 position; float mass; vec3 velocity; uint age; };

layout(binding = 0) uniform World {
  float time_step;
  int substeps;
  uint lifetime;
  float drag;
  vec4 gravity;
  vec4 attractors[3];  // Position in xyz, strength in w.
} world;
layout(binding = 1) buffer Particles { Particle particles[]; };

vec3 attraction(vec3 position, vec4 attractor) {
  vec3 offset = attractor.xyz - position;
  float inverse_distance = inversesqrt(dot(offset, offset) + 0.5);
  return offset * (attractor.w * inverse_distance * inverse_distance * inverse_distance);
}

void integrate(inout Particle particle, float elapsed) {
  vec3 force = -particle.velocity * abs(world.drag);
  for (int i = 0; i < 3; i++) force += attraction(particle.position, world.attractors[i]);
  force.y += 8.0 * max(-particle.position.y, 0.0);
  particle.velocity += (world.gravity.xyz + force / (abs(particle.mass) + 1.0)) * elapsed;
  particle.position += particle.velocity * elapsed;
}

void respawn(uint index, out Particle particle) {
  vec2 spread = vec2(index & 3u, (index >> 2) & 3u) * 0.5 - 0.75;
  particle = Particle(vec3(0.0), 1.0, vec3(spread.x, 2.0, spread.y), 0u);
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(particles.length())) return;

  Particle particle = particles[index];
  if ((particle.age & 0xffu) > (world.lifetime & 0xffu)) respawn(index, particle);

  int substeps = clamp(world.substeps, 1, 3);
  float elapsed = clamp(world.time_step, 0.0, 0.125) / float(substeps);
  for (int i = 0; i < substeps; i++) integrate(particle, elapsed);
  particle.age++;
  particles[index] = particle;
}
