#version 460
layout(input_attachment_index = 0, binding = 0) uniform subpassInput albedo;
layout(input_attachment_index = 2, binding = 1) uniform usubpassInput ids;
layout(input_attachment_index = 3, binding = 2) uniform subpassInputMS samples;
layout(location = 0) out vec4 colour;
layout(location = 1) out uvec4 numbers;
void main() {
  colour = subpassLoad(albedo) - subpassLoad(samples, 1);
  numbers = subpassLoad(ids);
}
