#version 460
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fine;
layout(location = 1) out vec4 coarse;
layout(location = 2) out vec4 moved;
void main() {
  float curved = uv.x * uv.y * 64;
  fine = vec4(dFdxFine(curved), dFdyFine(curved), fwidthFine(curved), dFdy(uv.x));
  coarse = vec4(dFdxCoarse(curved), dFdyCoarse(curved), fwidth(curved), dFdx(curved));
  moved = vec4(interpolateAtOffset(uv, vec2(0.25, -0.375)), interpolateAtCentroid(uv));
}
