// A material that picks its textures from arrays of descriptors, and samples them with separate
// samplers, which it passes around in a struct.
struct Material { float4 tint; float2 scale; uint albedo; float cutoff; };
struct Layer { Texture2D image; SamplerState state; };
struct Pixel {
  float4 position : SV_Position;
  float2 uv : TEXCOORD0;
  nointerpolation uint material : MATERIAL;
};
struct Targets { float4 color : SV_Target0; uint2 id : SV_Target1; };

Texture2D textures[4] : register(t0);
Texture2D detail : register(t1);
SamplerState samplers[2] : register(s2);
ConstantBuffer<Material> materials[2] : register(b3);
[[vk::push_constant]] cbuffer Draw { uint pass_index; };

float4 sample_layer(Layer layer, float2 uv) { return layer.image.SampleLevel(layer.state, uv, 0); }

Targets main(Pixel pixel) {
  uint chosen = pass_index & 1;
  Layer layer = {detail, samplers[1]};
  float2 uv = pixel.uv * materials[chosen].scale;
  uint slot = (materials[0].albedo + pass_index) & 3;

  float4 color = textures[slot].SampleLevel(samplers[0], uv, 0);
  color *= sample_layer(layer, uv);
  [branch] if (pixel.uv.x > 0.5) color += sample_layer(layer, uv.yx) * materials[1].tint;
  [loop] for (uint i = 0; i < (pass_index & 3); i++) color += textures[i].Load(int3(0, 0, 0)) / 4;
  clip(pixel.uv.y - materials[chosen].cutoff / 4);

  uint width, height;
  detail.GetDimensions(width, height);
  Targets targets = {saturate(color * materials[0].tint), uint2(pixel.material, width + uint(pixel.position.y))};
  return targets;
}
