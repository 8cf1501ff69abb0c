// A vertex shader writes the Layer built-in.
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
layout(location = 0) in vec4 corner;
void main() { gl_Position = corner; gl_Layer = gl_InstanceIndex & 1; }
