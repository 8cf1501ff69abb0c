#include "run/vulkan/multisample.h"

#include "ir/encoding.h"

/* Each workgroup copies one sample. The caller declares what depends on the image. */
static const char preamble[] =
    "OpCapability Shader OpCapability StorageImageMultisample OpCapability ImageMSArray\n"
    "OpCapability StorageImageExtendedFormats OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\" %group OpExecutionMode %main LocalSize 1 1 1\n"
    "OpDecorate %group BuiltIn WorkgroupId OpDecorate %Texels ArrayStride 16\n"
    "OpDecorate %image DescriptorSet 0 OpDecorate %image Binding 0\n"
    "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 1\n"
    "OpDecorate %Buffer BufferBlock OpMemberDecorate %Buffer 0 Offset 0\n"
    "OpDecorate %Direction Block OpMemberDecorate %Direction 0 Offset 0\n"
    "%uint = OpTypeInt 32 0 %int = OpTypeInt 32 1 %float = OpTypeFloat 32\n";

static const char body[] =
    "%void = OpTypeVoid %bool = OpTypeBool %Main = OpTypeFunction %void\n"
    "%uvec3 = OpTypeVector %uint 3 %zero = OpConstant %uint 0\n"
    "%Texels = OpTypeRuntimeArray %Texel %Buffer = OpTypeStruct %Texels\n"
    "%Direction = OpTypeStruct %uint %to_Texel = OpTypePointer Uniform %Texel\n"
    "%to_uint = OpTypePointer PushConstant %uint\n"
    "%to_group = OpTypePointer Input %uvec3 %group = OpVariable %to_group Input\n"
    "%to_Buffer = OpTypePointer Uniform %Buffer %buffer = OpVariable %to_Buffer Uniform\n"
    "%to_Image = OpTypePointer UniformConstant %Image\n"
    "%image = OpVariable %to_Image UniformConstant\n"
    "%to_Direction = OpTypePointer PushConstant %Direction\n"
    "%direction = OpVariable %to_Direction PushConstant\n"
    "%main = OpFunction %void None %Main %start = OpLabel\n"
    "%ids = OpLoad %uvec3 %group %number = OpCompositeExtract %uint %ids 0\n"
    "%sample = OpUMod %uint %number %samples %pixel = OpUDiv %uint %number %samples\n"
    "%x = OpUMod %uint %pixel %width %row = OpUDiv %uint %pixel %width\n"
    "%y = OpUMod %uint %row %height %layer = OpUDiv %uint %row %height\n"
    "%place = OpCompositeConstruct %uvec3 %x %y %layer %view = OpLoad %Image %image\n"
    "%slot = OpAccessChain %to_Texel %buffer %zero %number\n"
    "%pushed = OpAccessChain %to_uint %direction %zero %way = OpLoad %uint %pushed\n"
    "%to_buffer = OpIEqual %bool %way %zero\n"
    "OpSelectionMerge %end None OpBranchConditional %to_buffer %download %upload\n"
    "%download = OpLabel %read = OpImageRead %Texel %view %place Sample %sample\n"
    "OpStore %slot %read OpBranch %end\n"
    "%upload = OpLabel %given = OpLoad %Texel %slot\n"
    "OpImageWrite %view %place %given Sample %sample OpBranch %end\n"
    "%end = OpLabel OpReturn OpFunctionEnd\n";

static bool create_shader(const Driver *driver, const Image *image, VkShaderModule *shader) {
  const ScalarKind kind = image->channel.kind;
  const char *channel = kind == FLOATING ? "float" : kind == SIGNED ? "int" : "uint";
  Text text = {0};
  text_format(&text,
              "%s%%Texel = OpTypeVector %%%s 4 %%Image = OpTypeImage %%%s 2D 0 %d 1 2 !%u\n"
              "%%samples = OpConstant %%uint %u %%width = OpConstant %%uint %u\n"
              "%%height = OpConstant %%uint %u\n%s",
              preamble, channel, channel, image->arrayed, (uint32_t)named_format(image),
              image->samples, image->extent[0], image->extent[1], body);
  Environment environment = {0};
  Words words = {0};
  Error error;
  if (!environment_set_target(&environment, "vulkan1.0", &error) ||
      !decode_module(text.items, text.count, &environment, &words, &error)) {
    return LACKS(driver, "a multisampled image that no shader can fill: %s", error.message);
  }
  const VkShaderModuleCreateInfo wanted = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = words.count * sizeof(uint32_t),
                                           .pCode = words.items};
  return CALL(driver, vkCreateShaderModule, driver->device, &wanted, NULL, shader);
}

static bool create_set(const Driver *driver, VkDescriptorSetLayout *set_layout,
                       VkDescriptorSet *set) {
  static const VkDescriptorSetLayoutBinding bindings[] = {
      {0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT},
      {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT}};
  static const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1},
                                               {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
  const VkDescriptorSetLayoutCreateInfo layout = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = LENGTH(bindings),
      .pBindings = bindings};
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = 1, .poolSizeCount = LENGTH(sizes),
                                           .pPoolSizes = sizes};
  VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = 1, .pSetLayouts = set_layout};
  return CALL(driver, vkCreateDescriptorSetLayout, driver->device, &layout, NULL, set_layout) &&
         CALL(driver, vkCreateDescriptorPool, driver->device, &pool, NULL,
              &allocation.descriptorPool) &&
         CALL(driver, vkAllocateDescriptorSets, driver->device, &allocation, set);
}

bool create_sample_copier(const Driver *driver, const Image *image,
                          const VkDescriptorImageInfo *view, const VkDescriptorBufferInfo *buffer,
                          SampleCopier *copier) {
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
  const VkPipelineLayoutCreateInfo layout = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
      .pSetLayouts = &set_layout, .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
  VkComputePipelineCreateInfo pipeline = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
  if (!create_set(driver, &set_layout, &copier->set) ||
      !CALL(driver, vkCreatePipelineLayout, driver->device, &layout, NULL, &pipeline.layout) ||
      !create_shader(driver, image, &pipeline.stage.module)) {
    return false;
  }
  const VkWriteDescriptorSet writes[] = {
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = copier->set, .descriptorCount = 1,
       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, .pImageInfo = view},
      {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = copier->set, .dstBinding = 1,
       .descriptorCount = 1, .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
       .pBufferInfo = buffer}};
  driver->vkUpdateDescriptorSets(driver->device, LENGTH(writes), writes, 0, NULL);
  copier->layout = pipeline.layout;
  copier->texels = texel_count(image, 0);
  return CALL(driver, vkCreateComputePipelines, driver->device, VK_NULL_HANDLE, 1, &pipeline, NULL,
              &copier->pipeline);
}

void record_sample_copy(const Driver *driver, VkCommandBuffer commands, const SampleCopier *copier,
                        CopyDirection direction) {
  const uint32_t pushed = direction;
  driver->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->pipeline);
  driver->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, copier->layout, 0, 1,
                                  &copier->set, 0, NULL);
  driver->vkCmdPushConstants(commands, copier->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             sizeof pushed, &pushed);
  driver->vkCmdDispatch(commands, copier->texels, 1, 1);
}
