// Generates terrain heights and moisture from layered value noise, with a recipe for each biome.
#version 450
layout(local_size_x = 8) in;

struct Cell { uint biome; uint position; float height; float moisture; };

layout(binding = 0) buffer Cells { Cell cells[]; };
layout(push_constant) uniform Options { uint world_seed; float sea_level; float roughness; };

const uint PLAINS = 0u, MOUNTAINS = 1u, DUNES = 2u, CANYON = 3u, ISLANDS = 4u, GLACIER = 5u;

float lattice(uvec2 corner, uint layer) {
  uint hash = corner.x * 0x2f6b1d35u + corner.y * 0x5c4e9a47u + layer * 0x7a3c58e1u + world_seed;
  hash = (hash ^ (hash >> 15)) * 0x3d94b6a9u;
  return float((hash ^ (hash >> 13)) & 0xffffu) / 32768.0 - 1.0;
}

// Positions have eight fractional bits, which keeps the choice of lattice cell exact.
float noise(uvec2 position, uint layer) {
  uvec2 corner = position >> 8;
  vec2 blend = smoothstep(0.0, 256.0, vec2(position & 0xffu));
  float south = mix(lattice(corner, layer), lattice(corner + uvec2(1, 0), layer), blend.x);
  float north = mix(lattice(corner + uvec2(0, 1), layer), lattice(corner + 1u, layer), blend.x);
  return mix(south, north, blend.y);
}

float three_octaves(uvec2 position, uint layer, float gain) {
  return noise(position, layer) +
         gain * (noise(position * 2u, layer + 1u) + gain * noise(position * 4u, layer + 2u));
}

float hills(uvec2 position, uint layer) {
  float gain = clamp(abs(roughness), 0.25, 0.75);
  return three_octaves(position, layer, gain) +
         gain * gain * gain * three_octaves(position * 8u, layer + 100u, gain);
}

float crest(uvec2 position, uint layer) {
  float coarse = 1.0 - abs(noise(position, layer));
  float fine = 1.0 - abs(noise(position * 3u, layer + 1u));
  return coarse * coarse * (1.0 + 0.5 * fine);
}

float ridges(uvec2 position, uint layer) {
  return crest(position, layer) + 0.125 * crest(position * 9u, layer + 100u);
}

void shape(uint biome, uvec2 position, out float height, inout float moisture) {
  switch (biome) {
    case PLAINS:
      height = 0.2 * hills(position, 10u) + 0.05 * ridges(position * 2u, 14u);
      moisture += 0.3 * noise(position, 17u);
      break;
    case MOUNTAINS:
      height = 2.0 * ridges(position, 20u) + 0.3 * hills(position * 4u, 23u);
      moisture -= 0.2 * height * noise(position, 27u);
      break;
    case DUNES:
      height = 0.4 * ridges(position * uvec2(4, 1), 30u) + 0.1 * hills(position, 33u);
      moisture *= 0.1;
      break;
    case CANYON: {
      float river = smoothstep(0.6, 1.2, ridges(position, 40u));
      height = mix(1.0 + 0.1 * hills(position, 43u), 0.1 * noise(position * 8u, 47u), river);
      moisture = max(moisture, river);
      break;
    }
    case ISLANDS:
      height = max(hills(position, 50u), -0.25) + 0.2 * ridges(position * 2u, 54u);
      moisture = 1.0;
      break;
    case GLACIER:
      height = 1.5 + 0.5 * hills(position / 2u, 60u) - 0.1 * ridges(position * uvec2(1, 8), 64u);
      moisture += 0.5;
      break;
    default:
      height = -1.0 + 0.3 * hills(position, 70u) - 0.6 * ridges(position / 4u, 74u);
      moisture = 1.0;
      break;
  }
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(cells.length())) return;

  uvec2 position = uvec2(cells[index].position & 0xffffu, cells[index].position >> 16);
  float moisture = 0.5 + 0.5 * noise(position / 8u, 0u);
  float height;
  shape(cells[index].biome & 7u, position, height, moisture);
  cells[index].height = height - 0.25 * sea_level;
  cells[index].moisture = clamp(moisture, 0.0, 1.0);
}
