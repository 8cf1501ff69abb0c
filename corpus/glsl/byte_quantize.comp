// One output of a quantized neural layer: 8-bit weights and activations, 16-bit biases, and a result
// that is rescaled, saturated and stored at each width.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 8) in;

struct Neuron { i8vec4 weights[2]; int16_t bias; uint8_t shift; int8_t zero_point; };
struct Result { u8vec2 halves; int8_t level; uint8_t sign_bits; i16vec2 extremes; uint word; };

layout(binding = 0) readonly buffer Layer { Neuron neurons[]; };
layout(binding = 1) writeonly buffer Results { Result results[]; };
layout(binding = 2) uniform Activations { u16vec4 packed_bytes; };
layout(push_constant) uniform Scale { int16_t multiplier; uint8_t mask; };

const int16_t LOWEST = int16_t(-32767 - 1);

int8_t saturate(int16_t wide) { return int8_t(clamp(wide, -128s, 127s)); }

void main() {
  uint index = gl_GlobalInvocationID.x;
  if (index >= uint(min(neurons.length(), results.length()))) return;

  int16_t sum = neurons[index].bias;
  i16vec2 extremes = i16vec2(32767s, LOWEST);
  uint8_t sign_bits = uint8_t(0);
  for (int group = 0; group < 2; group++) {
    uint word = pack32(group == 0 ? packed_bytes.xy : packed_bytes.zw) * 0x01f3a5c7u;
    i8vec4 centred = i8vec4(unpack8(word)) - neurons[index].zero_point;
    i16vec4 products = i16vec4(centred) * i16vec4(neurons[index].weights[group]);
    for (int lane = 0; lane < 4; lane++) {
      sum += products[lane];
      extremes = i16vec2(min(extremes.x, products[lane]), max(extremes.y, products[lane]));
      sign_bits = sign_bits << 1 | uint8_t(products[lane] < 0s);
    }
  }

  // Offset binary sorts as unsigned. The locals become constants only in an optimizer.
  int16_t origin = LOWEST;
  int8_t rounding = int8_t(-3);
  uint16_t biased = uint16_t(sum) ^ uint16_t(origin);
  int16_t scaled = (sum * multiplier) >> (neurons[index].shift & uint8_t(7));
  results[index].halves = unpack8(biased / 3us);
  results[index].level = saturate(scaled / 5s - int16_t(rounding));
  results[index].sign_bits = (sign_bits + uint8_t(rounding)) & ~mask;
  results[index].extremes = -extremes;
  results[index].word = uint(pack32(extremes)) + uint(biased % 251us);
}
