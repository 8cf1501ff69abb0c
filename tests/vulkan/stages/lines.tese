#version 460
layout(isolines, fractional_odd_spacing, point_mode) in;
layout(location = 0) in dvec3 far[];
layout(location = 3) patch in Patch { uint flags; vec2 shift; };
layout(location = 0, component = 1) out uvec2 ids;
layout(location = 1) out double distance;
void main() {
  ids = uvec2(flags, gl_PatchVerticesIn);
  distance = far[1].z;
  gl_Position = gl_in[3].gl_Position * gl_TessCoord.x + shift.y * gl_TessLevelOuter[1];
}
