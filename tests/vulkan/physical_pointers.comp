// Follows pointers from push constants, buffers and other regions, and stores some.
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint values[8]; };
layout(push_constant) uniform Start { Node first; };
layout(binding = 0) buffer Result { Node spare, last; uvec2 kept; uint sums[8]; uint bits; };
layout(binding = 1) uniform Given { uvec2 address; };
layout(constant_id = 0) const int mode = 0;

void main() {
  uint i = gl_GlobalInvocationID.x;
  Node node = first.next.next;
  uint sum = first.values[i] * 16 + first.next.values[i] * 4 + node.values[i];
  sums[i] = sum;
  spare.values[i] = sum + 1000;
  if (i != 0) return;
  last = node.next;
  kept = uvec2(first) + uvec2(256, 0);
  Node further = Node(uvec2(first) + uvec2(512, 0));
  further.next = spare;
  if (mode == 1) bits = uvec2(first).x >> 12;
  uvec2 fixed_address = uvec2(0, 77 + i);
  if (mode < 2) return;
  Node other = Node(mode == 2 ? address : fixed_address);
  bits = other.values[3] + 100;
}
