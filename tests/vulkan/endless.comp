// Lavapipe cuts loops short, so this takes many workgroups to outlast a timeout.
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Result { uint counter; };

void main() {
  while (atomicOr(counter, 1) != 0) atomicAdd(counter, 2);
}
