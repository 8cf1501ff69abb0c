#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
layout(location = 1) out vec2 sometimes;
void main() {
  if (uv.x < 0.45) discard;
  colour = uv.xyxy;
  if (uv.y < 0.55) sometimes.y = uv.x;
  gl_FragDepth = 3 * uv.y - 1;
}
