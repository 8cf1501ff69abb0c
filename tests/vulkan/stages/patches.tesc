#version 460
layout(vertices = 4) out;
layout(location = 0) in Vertex { vec3 normal; int material; } vertices[];
layout(location = 0) out Point { vec3 normal; mat2 frame; } points[];
layout(location = 4) patch out vec2 centre[2];
void main() {
  points[gl_InvocationID].normal = vertices[gl_InvocationID].normal;
  points[gl_InvocationID].frame = mat2(vertices[0].material);
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  gl_out[gl_InvocationID].gl_PointSize = gl_in[0].gl_PointSize;
  centre[gl_InvocationID & 1] = gl_in[1].gl_Position.xy;
  gl_TessLevelOuter[gl_InvocationID] = gl_in[2].gl_ClipDistance[1];
}
