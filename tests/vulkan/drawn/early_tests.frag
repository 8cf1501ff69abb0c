#version 460
layout(early_fragment_tests) in;
layout(location = 0) in float fade;
layout(location = 0) out vec4 colour;
void main() {
  if (fade < 0.45) discard;
  if (fade < 0.7) colour = vec4(fade);
}
