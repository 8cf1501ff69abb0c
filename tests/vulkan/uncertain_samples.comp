// Samples where a driver has a choice: of level by gradients, and of texel or level at a boundary.
#version 450
layout(local_size_x = 256) in;
struct Record { vec4 given, by_gradients, nearest, gathered; };
layout(binding = 0) buffer Result { Record records[]; };
layout(binding = 1) uniform sampler2D floats;
layout(binding = 2) uniform usampler2D integers;

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec4 given = records[i].given;
  vec2 place = given.xy - 1.0 / 65536;
  records[i].by_gradients = textureGrad(floats, given.xy, given.zw * 0.1, given.wx * 0.07);
  records[i].nearest = vec4(textureLod(integers, place, floor(given.z * 8) / 2));
  records[i].gathered = textureGather(floats, place);
}
