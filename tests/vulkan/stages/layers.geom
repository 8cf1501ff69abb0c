#version 460
layout(lines_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
struct Pair { vec2 a; ivec2 b; };
layout(location = 1) in Pair pairs[];
layout(location = 2) out Pair pair;
void main() {
  for (int i = 0; i < 4; i++) {
    pair = pairs[i];
    gl_Position = gl_in[i].gl_Position;
    gl_Layer = gl_InvocationID;
    gl_ViewportIndex = gl_PrimitiveIDIn;
    EmitVertex();
  }
}
