// Gives each corner of a triangle its distance to the opposite edge, for drawing wireframes.
#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

layout(push_constant) uniform Viewport { vec2 size; } viewport;

in gl_PerVertex { vec4 gl_Position; } gl_in[];
layout(location = 0) in vec3 corner_color[];
out gl_PerVertex { vec4 gl_Position; };
layout(location = 0) out vec3 color;
layout(location = 1) noperspective out vec3 edge_distance;

vec2 to_screen(vec4 clip) { return 0.5 * viewport.size * clip.xy / max(abs(clip.w), 0.25); }

void main() {
  vec2 corners[3];
  for (int i = 0; i < 3; i++) corners[i] = to_screen(gl_in[i].gl_Position);
  float doubled_area = abs(determinant(mat2(corners[1] - corners[0], corners[2] - corners[0])));

  for (int i = 0; i < 3; i++) {
    float opposite = distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
    vec3 heights = vec3(0.0);
    heights[i] = doubled_area / max(opposite, 0.1);
    edge_distance = heights;
    color = corner_color[i];
    gl_Position = gl_in[i].gl_Position;
    EmitVertex();
  }
  EndPrimitive();
}
