// Its workgroup memory is as large as the inputs say.
#version 450
layout(constant_id = 0) const uint COUNT = 4;
layout(binding = 0) buffer Result { uint value; };
shared uvec3 cells[COUNT];

void main() {
  cells[value % COUNT] = uvec3(100);
  value = cells[value % COUNT].y;
}
