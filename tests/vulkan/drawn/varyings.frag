#version 460
layout(location = 0) in vec2 uv;
layout(location = 0, component = 2) in float fade;
layout(location = 1) flat in ivec2 ids;
layout(location = 2) in Block { noperspective mat2 frame; flat float scale; centroid float edge; };
layout(location = 0) out vec4 colour;
layout(location = 1) out ivec2 numbers;
layout(location = 3) out uint facing;
layout(location = 4) out vec4 places[2];
void main() {
  colour = vec4(frame * uv, fade * scale, edge);
  numbers = ids * (uv.x < 0.45 ? -1 : 7);
  facing = uint(gl_FrontFacing) + 2 * uint(gl_HelperInvocation) + 4 * uint(gl_SampleMaskIn[0]);
  places[0] = gl_FragCoord;
  places[1] = vec4(gl_PointCoord, gl_ClipDistance[1], gl_ClipDistance[0]);
}
