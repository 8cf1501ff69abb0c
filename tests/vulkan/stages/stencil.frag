#version 460
#extension GL_ARB_shader_stencil_export : require
#extension GL_EXT_shader_realtime_clock : require
void main() { gl_FragStencilRefARB = int(clockRealtime2x32EXT().x); }
