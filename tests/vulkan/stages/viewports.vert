#version 460
#extension GL_ARB_shader_viewport_layer_array : require
void main() {
  gl_Position = vec4(gl_VertexIndex);
  gl_PointSize = gl_DrawID;
  gl_Layer = gl_ViewportIndex = gl_InstanceIndex;
}
