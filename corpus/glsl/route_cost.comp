// The cheapest way through a row of toll gates. It is built with its source and debug information.
// No function has parameters, since glslang 12 puts those on line 0, which is invalid.
#version 450
layout(local_size_x = 8) in;

struct Route { uint cost; uvec2 lanes; };

layout(binding = 0) readonly buffer Gates { uvec4 tolls[4]; } gates;
layout(binding = 1) buffer Trips { uint trips[16]; } log;

uint gate, lane;

uint toll() { return gates.tolls[gate & 3u][lane & 3u] & 0xffu; }

uint cheaper_toll() {
  uint stay = toll();
  lane++;
  uint change = toll() + 2u;
  if (change < stay) return change;
  lane--;
  return stay;
}

void main() {
  uint trip = gl_GlobalInvocationID.x;
  if (trip >= 16u) return;
  lane = log.trips[trip];
  Route route = Route(0u, uvec2(lane));
  uint halfway[2] = uint[](0u, 0u);
  for (uint i = 0u; i < 4u; i++) {
    gate = i;
    route.cost += cheaper_toll();
    route.lanes = uvec2(lane, route.lanes.x);
    halfway[i >> 1] = route.cost;
  }
  log.trips[trip] = halfway[0] << 20 | halfway[1] << 8 | route.lanes.y & 0xffu;
}
