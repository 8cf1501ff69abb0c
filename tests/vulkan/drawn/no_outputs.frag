#version 460
layout(location = 0) in float fade;
void main() {
  if (fade < 0.45) discard;
}
