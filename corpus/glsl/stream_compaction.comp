// Packs the items that pass a filter to the front of each workgroup's segment, keeping their order.
// Uses the Vulkan memory model.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 32) in;

struct Item { int priority; uint tag; };

layout(binding = 0) readonly buffer Source { Item items[]; };
layout(binding = 1) buffer Destination {
  uint total;
  uint segments_used;
  Item kept[];
};
layout(push_constant) uniform Filter { int least_priority; uint forced_bit; };

shared uint survivors;

bool passes(Item item) {
  return item.priority >= least_priority || (item.tag & (1u << (forced_bit % 32u))) != 0u;
}

void main() {
  uint lane = gl_LocalInvocationID.x;
  uint index = gl_GlobalInvocationID.x;
  if (lane == 0u) survivors = 0u;
  barrier();

  Item item = Item(0, 0u);
  bool keep = false;
  if (index < uint(items.length())) {
    item = items[index];
    keep = passes(item);
  }
  if (keep)
    atomicOr(survivors, 1u << lane, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
             gl_SemanticsRelease);
  barrier();

  uint mask = atomicLoad(survivors, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                         gl_SemanticsAcquire);
  uint slot = index - lane + uint(bitCount(mask & ((1u << lane) - 1u)));
  if (keep && slot < uint(kept.length())) kept[slot] = item;

  if (int(lane) == findLSB(mask)) {
    atomicAdd(total, uint(bitCount(mask)), gl_ScopeQueueFamily, gl_StorageSemanticsNone,
              gl_SemanticsRelaxed);
    atomicOr(segments_used, 1u << (gl_WorkGroupID.x & 31u), gl_ScopeQueueFamily,
             gl_StorageSemanticsNone, gl_SemanticsRelaxed);
  }
}
