#version 320 es
// Blends decals over a multisampled scene at medium precision, as a shader for phones does.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_nonuniform_qualifier : require
precision mediump float;
precision mediump int;

layout(binding = 0) uniform mediump sampler2D decals[3];
layout(binding = 1) uniform mediump sampler2DMS scene;
layout(binding = 2) uniform mediump sampler2DShadow shadow;
layout(binding = 3) uniform Look { mat3 grade; lowp vec4 tint; highp float cutoff; int taps; } look;
layout(binding = 4) uniform mediump texture2D stencils[2];
layout(binding = 5) uniform mediump sampler stencil_filter;

layout(location = 0) in highp vec2 uv;
layout(location = 1) in vec3 shades[2];
layout(location = 3) flat in int style;
layout(location = 0) out vec4 color;

vec4 layer(mediump sampler2D decal, vec2 at) {
  vec4 texel = texture(decal, at);
  return vec4(texel.rgb * texel.a, texel.a);
}

void main() {
  vec4 front = layer(decals[0], interpolateAtCentroid(uv));
  vec4 back = layer(decals[2], interpolateAtOffset(uv, vec2(0.125, -0.25)));
  if (uv.x < look.cutoff * 0.25) demote;
  float edge = min(fwidth(uv.y), 0.5);
  int stencil = (style + int(gl_FragCoord.x)) & 1;
  front *= textureLod(nonuniformEXT(sampler2D(stencils[nonuniformEXT(stencil)], stencil_filter)), uv, 0.0).r;

  highp ivec2 pixel = min(ivec2(gl_FragCoord.xy), textureSize(scene) - 1);
  vec3 below = vec3(0.0);
  for (int tap = 0; tap <= (look.taps & 3); tap++) below += texelFetch(scene, pixel, tap).rgb * 0.25;

  mat3 grade = look.grade * 0.5;
  vec3 shade = (style & 1) == 0 ? interpolateAtSample(shades[1], 0) : transpose(grade) * shades[0];
  float lit = textureLod(shadow, vec3(0.3, 0.7, look.tint.a), 0.0);
  vec3 blended = mix(grade * below, front.rgb + back.rgb * (1.0 - front.a), 0.75);
  color = vec4(blended * look.tint.rgb + shade * lit, helperInvocationEXT() ? 0.0 : 1.0 - edge);
}
