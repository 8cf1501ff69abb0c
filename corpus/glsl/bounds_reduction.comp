// Bounding box and layer mask of a cloud of integer points, by tree reduction under the Vulkan
// memory model.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 16) in;

struct Point { ivec2 position; uint layer; uint id; };
struct Bounds { ivec2 low; ivec2 high; uint layers; };

layout(binding = 0) readonly buffer Points { Point points[]; };
layout(binding = 1) buffer Result { int low_x, low_y, high_x, high_y; uint layers; } result;

shared Bounds partial[16];

Bounds merge(Bounds a, Bounds b) {
  return Bounds(min(a.low, b.low), max(a.high, b.high), a.layers | b.layers);
}

void synchronize() {
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                 gl_SemanticsAcquireRelease);
}

#define RELAXED gl_ScopeQueueFamily, gl_StorageSemanticsNone, gl_SemanticsRelaxed

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint index = gl_GlobalInvocationID.x;
  Bounds own = Bounds(ivec2(0x7fffffff), ivec2(~0x7fffffff), 0u);
  if (index < uint(points.length())) {
    ivec2 position = points[index].position;
    own = Bounds(position, position, 1u << (points[index].layer & 31u));
  }
  partial[lane] = own;

  for (uint width = 8u; width > 0u; width >>= 1) {
    synchronize();
    if (lane < width) partial[lane] = merge(partial[lane], partial[lane + width]);
  }

  if (lane == 0u) {
    Bounds total = partial[0];
    atomicMin(result.low_x, total.low.x, RELAXED);
    atomicMin(result.low_y, total.low.y, RELAXED);
    atomicMax(result.high_x, total.high.x, RELAXED);
    atomicMax(result.high_y, total.high.y, RELAXED);
    atomicOr(result.layers, total.layers, RELAXED);
  }
}
