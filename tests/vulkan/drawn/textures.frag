#version 460
layout(location = 0) in vec3 uv;
layout(binding = 0) uniform sampler1D ramp;
layout(binding = 1) uniform sampler2DArray layers;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube sky;
layout(binding = 4) uniform sampler2DShadow shadow;
layout(binding = 5) uniform sampler2DMS samples;
layout(binding = 6) uniform texture2D image;
layout(binding = 6) uniform sampler same_binding;
layout(location = 0) out vec4 colours[8];
void main() {
  colours[0] = texture(ramp, uv.x);
  colours[1] = texture(layers, vec3(uv.xy, 2));
  colours[2] = texture(volume, uv);
  colours[3] = texture(sky, uv - vec3(0.5, 0.5, 2));
  colours[4] = vec4(texture(shadow, uv));
  colours[5] = texelFetch(samples, ivec2(gl_FragCoord.xy), 2);
  colours[6] = texture(sampler2D(image, same_binding), uv.xy * uv.z);
  colours[7] = texture(sky, uv);
}
