// Samples and fetches from images of each dimension, also past their edges and between levels.
#version 450
layout(binding = 0) buffer Result { vec4 colours[9]; uvec4 numbers[3]; };
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler2D planes[2];
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform sampler2DArray layers;
layout(binding = 5) uniform texture2D separate;
layout(binding = 6) uniform sampler filtering;
layout(binding = 7) uniform samplerBuffer texels;
layout(binding = 8) uniform usamplerBuffer integer_texels;

void main() {
  colours[0] = textureLod(line, 0.3, 0.0);
  colours[1] = textureLod(planes[0], vec2(1.3, -0.4), 0.0);
  colours[2] = textureLod(planes[1], vec2(0.0, 0.7), 1.5);
  colours[3] = textureLod(volume, vec3(0.1, 0.2, 0.3), 1.0);
  colours[4] = textureLod(layers, vec3(0.6, 0.2, 2.0), 2.0);
  colours[5] = textureLod(sampler2D(separate, filtering), vec2(0.6, 0.9), 0.0);
  colours[6] = texelFetch(planes[1], ivec2(3, 1), 3);
  colours[7] = texelFetch(texels, 77);
  colours[8] = textureGather(planes[0], vec2(0.4, 0.1), 1);
  numbers[0] = texelFetch(integer_texels, 5);
  numbers[1] = uvec4(textureSize(layers, 1), textureQueryLevels(volume));
}
