// Looks each query up in a tree of buffer references, and counts the leaves that are reached.
// Returns, passes, selects, converts and steps physical pointers.
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 8) in;

struct Range { int low, high; };

layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node {
  Node children[2];
  Range range;
  uint weights[4];
};
layout(buffer_reference, buffer_reference_align = 4) buffer Counter { uint count; };
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Palette { uvec4 entries[]; };

struct Cursor { Node node; uint total; };

layout(push_constant) uniform Scene {
  Node root;
  Counter counters;
  Palette palette;
};
layout(binding = 0) buffer Queries { uvec2 queries[]; };

Node child_for(Node node, int key) {
  Range range = node.range;
  if (key < range.low) return node.children[0];
  return key > range.high ? node.children[1] : node.children[key & 1];
}

void descend(inout Cursor cursor, int key) {
  Node next = child_for(cursor.node, key);
  if (uint64_t(next) == 0) return;
  cursor.total = cursor.total * 5 + next.weights[key & 3];
  cursor.node = next;
}

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= queries.length()) return;
  int key = int(queries[index].x & 7) - 1;
  Cursor cursor = Cursor(root, 0);
  for (int level = 0; level < 2; level++) descend(cursor, key + level);

  uint slot = (cursor.total + child_for(cursor.node, key).weights[0]) & 7;
  atomicAdd((counters + slot).count, 1);
  Palette second_half = Palette(uint64_t(palette) + 128);
  uvec4 entry = (key > 2 ? second_half : palette).entries[slot];
  queries[index].y = cursor.total + entry.x * entry.w;
}
