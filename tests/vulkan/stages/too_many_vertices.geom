#version 460
layout(points) in;
layout(points, max_vertices = 256) out;
layout(location = 0) out vec4 outputs[20];
void main() {
  outputs[gl_PrimitiveIDIn] = vec4(1);
  EmitVertex();
}
