#version 460
#extension GL_EXT_multiview : require
layout(input_attachment_index = 1, binding = 0) uniform subpassInputMS earlier;
layout(location = 0) sample in vec2 uv;
layout(location = 0) out vec4 colour;
void main() { colour = subpassLoad(earlier, gl_SampleID) + uv.x * gl_PointCoord.y + gl_ViewIndex; }
