// One sampler for integers and floats, and an image and a sampler that share a binding.
#version 450
layout(local_size_x = 32) in;
struct Record { vec4 given, nearest, halves, whole; uvec4 number; ivec4 gathered; };
layout(binding = 0) buffer Result { Record records[]; };
layout(binding = 1) uniform utexture2D numbers;
layout(binding = 2) uniform itexture2DArray layers;
layout(binding = 3) uniform texture2D colours;
layout(binding = 4) uniform sampler point;
layout(binding = 5) uniform texture2D images[2];
layout(binding = 5) uniform sampler samplers[2];
layout(binding = 5) uniform sampler2D combined[2];
layout(binding = 6, r11f_g11f_b10f) uniform image2D packed_floats;

void main() {
  uint i = gl_GlobalInvocationID.x;
  vec2 at = (floor(records[i].given.xy * 32) + 0.25) / 32;
  records[i].number = textureLod(usampler2D(numbers, point), at, float(i % 3));
  records[i].gathered = textureGather(isampler2DArray(layers, point), vec3(at, i % 4), 1);
  records[i].nearest = textureLod(sampler2D(colours, point), at, 1.25);
  records[i].halves = textureLod(sampler2D(images[1], samplers[0]), at, 0.0);
  records[i].whole = textureLod(combined[0], at, 0.0);
  imageStore(packed_floats, ivec2(i, 1), imageLoad(packed_floats, ivec2(i, 0)).gbra * 3 - 1);
}
