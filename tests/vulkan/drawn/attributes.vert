#version 460
layout(location = 0) in vec3 position;
layout(location = 0, component = 3) in float weight;
layout(location = 2) in ivec2 bones;
layout(location = 3) in mat2 frame;
layout(binding = 0) uniform sampler2D heights;
layout(push_constant) uniform Push { mat4 transform; };
layout(location = 0) out Block { vec2 uv; flat ivec2 ids; };
layout(location = 3) out float sometimes;
void main() {
  gl_Position = transform * vec4(position, -weight);
  gl_PointSize = textureLod(heights, position.xy, 0).x;
  gl_ClipDistance[1] = weight - 0.5;
  uv = frame * position.xy;
  ids = bones * gl_VertexIndex + gl_InstanceIndex;
  if (weight < 0.45) sometimes = weight;
}
