// Sends each instance to one cascade of a shadow map, by layer and viewport. Its 16-bit types are
// only stored, and it reads the first of its attributes' columns and elements alone.
#version 450
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_shader_16bit_storage : require

struct Cascade { mat4 projection; f16vec2 bias; uint16_t viewport; };

layout(binding = 0) uniform Cascades { layout(row_major) Cascade cascades[4]; vec4 near_plane; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv_sets[4];
layout(location = 5) in mat3 basis;
layout(location = 0) out Surface { vec2 uv[2]; flat uint cascade; } surface;
layout(location = 3, component = 2) out vec2 depth_bias;
out gl_PerVertex { invariant vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[1]; };

void main() {
  int cascade = (gl_InstanceIndex + gl_VertexIndex / 3) & 3;
  vec2 bias = vec2(cascades[cascade].bias);
  vec4 world = vec4(position - basis[0] * bias.x, 1.0);

  gl_Position = cascades[cascade].projection * world;
  gl_ClipDistance[0] = dot(world, near_plane);
  gl_PointSize = 1.0;
  gl_Layer = cascade;
  gl_ViewportIndex = int(uint(cascades[cascade].viewport) & 1u);
  surface.uv = vec2[](uv_sets[0], uv_sets[1] * 2.0);
  surface.cascade = uint(cascade);
  depth_bias = bias;
}
