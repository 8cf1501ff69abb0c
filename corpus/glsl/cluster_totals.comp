// One round of k-means on a line: each point joins the totals of its nearest centre. The centres are
// read plainly, from the same structs whose totals are added to atomically.
#version 450
layout(local_size_x = 8) in;

struct Totals {
  uint members;
  int sum;
};

struct Cluster {
  int centre;
  Totals totals;
};

layout(binding = 0) readonly buffer Points { int points[]; };
layout(binding = 1) buffer Clusters {
  uint worst_distance;
  Cluster clusters[];
};

uint distance_to(uint cluster, int point) {
  return uint(abs((clusters[cluster].centre & 0xFF) - point));
}

void join(uint cluster, int point) {
  atomicAdd(clusters[cluster].totals.members, 1u);
  atomicAdd(clusters[cluster].totals.sum, point);
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  uint count = min(uint(clusters.length()), 6u);
  if (index >= uint(points.length()) || count == 0u) return;

  int point = points[index] & 0xFF;
  uint nearest = 0u;
  for (uint cluster = 1u; cluster < count; cluster++) {
    if (distance_to(cluster, point) < distance_to(nearest, point)) nearest = cluster;
  }
  join(nearest, point);
  atomicMax(worst_distance, distance_to(nearest, point));
}
