#version 460
layout(location = 0) in float fade;
layout(location = 0) out vec4 colour;
layout(depth_less) out float gl_FragDepth;
void main() {
  gl_SampleMask[0] = fade < 0.45 ? 6 : 1;
  gl_FragDepth = gl_FragCoord.z * fade;
  colour = vec4(fade, gl_SamplePosition, gl_SampleID);
}
