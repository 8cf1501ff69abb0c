#include "run/vulkan/graphics.h"

typedef ARRAY(VkVertexInputAttributeDescription) Attributes;
typedef ARRAY(VkPipelineColorBlendAttachmentState) Blends;

uint32_t location_count(const InterfaceScalars *scalars) {
  uint32_t count = 0;
  FOR_EACH (const InterfaceScalar, scalar, *scalars) {
    if (scalar->site.space != SPACE_LOCATION) continue;
    count = MAX(count, MIN(scalar->site.first, UINT32_MAX - 1) + 1);
  }
  return count;
}

Numeric attribute_at(const Shader *vertex, uint32_t location) {
  Numeric numeric = {0};
  FOR_EACH (const InterfaceScalar, scalar, vertex->inputs) {
    if (scalar->site.space != SPACE_LOCATION || scalar->site.first - scalar->spills != location) {
      continue;
    }
    const uint32_t pairs = scalar->site.offset / 2 + (scalar->spills ? 3 : 1);
    numeric = (Numeric){scalar->leaf.numeric.kind, scalar->leaf.numeric.width,
                        MAX(numeric.components, pairs)};
  }
  return numeric;
}

static bool list_attributes(const Driver *driver, const Shader *vertex, Attributes *attributes) {
  for (uint32_t location = location_count(&vertex->inputs); location-- > 0;) {
    const Numeric numeric = attribute_at(vertex, location);
    if (!numeric.kind) continue;
    const VkFormat format = format_for(numeric);
    VkFormatProperties properties;
    driver->vkGetPhysicalDeviceFormatProperties(driver->physical_device, format, &properties);
    if (!(properties.bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT)) {
      return LACKS(driver, "%u-bit vertex attributes, which the device lacks", numeric.width);
    }
    ARRAY_PUSH(*attributes,
               (VkVertexInputAttributeDescription){location, 0, format, location * LOCATION_SIZE});
  }
  return true;
}

static VkPrimitiveTopology topology_of(const Pipeline *pipeline) {
  const Shader *tested = pipeline->stages[0];
  if (find_stage(pipeline, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)) {
    return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
  }
  if (has_mode(tested, SpvExecutionModeInputLines)) return VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
  if (has_mode(tested, SpvExecutionModeInputLinesAdjacency)) {
    return VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
  }
  if (has_mode(tested, SpvExecutionModeInputTrianglesAdjacency)) {
    return VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY;
  }
  const InterfaceScalar *size = find_built_in(&tested->outputs, SpvBuiltInPointSize);
  const bool has_points = has_mode(tested, SpvExecutionModeInputPoints) ||
                          find_built_in(&tested->inputs, SpvBuiltInPointCoord) ||
                          (tested->model == SpvExecutionModelVertex && pipeline->only_compiled &&
                           size && is_accessed(tested, size));
  return has_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

/* Without several views a driver folds ViewIndex. Other stages would need more features. */
static bool wants_views(const Pipeline *pipeline) {
  const Shader *tested = pipeline->stages[0];
  return pipeline->only_compiled && find_built_in(&tested->inputs, SpvBuiltInViewIndex) &&
         !find_built_in(&tested->inputs, SpvBuiltInLayer) &&
         !find_built_in(&tested->outputs, SpvBuiltInLayer) &&
         !find_stage(pipeline, ~(VkShaderStageFlags)(VK_SHADER_STAGE_VERTEX_BIT |
                                                     VK_SHADER_STAGE_FRAGMENT_BIT));
}

bool plan_graphics(const Driver *driver, Pipeline *pipeline) {
  if (!driver->can_draw) return LACKS(driver, "a device with no graphics queue");
  pipeline->pass.is_multiview = wants_views(pipeline);
  return describe_render_pass(driver, find_stage(pipeline, VK_SHADER_STAGE_FRAGMENT_BIT),
                              pipeline->only_compiled, &pipeline->pass);
}

static Blends list_blends(const RenderPass *pass) {
  const VkPipelineColorBlendAttachmentState blend = {
      .blendEnable = pass->has_second_source,
      .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstColorBlendFactor =
          pass->has_second_source ? VK_BLEND_FACTOR_SRC1_COLOR : VK_BLEND_FACTOR_ZERO,
      .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
      .dstAlphaBlendFactor =
          pass->has_second_source ? VK_BLEND_FACTOR_SRC1_ALPHA : VK_BLEND_FACTOR_ZERO,
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  Blends blends = {0};
  while (blends.count < pass->colour_count) ARRAY_PUSH(blends, blend);
  return blends;
}

static VkPipelineDepthStencilStateCreateInfo depth_state(const RenderPass *pass) {
  const VkStencilOpState replace = {
      .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = UINT8_MAX};
  return (VkPipelineDepthStencilStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      .depthTestEnable = VK_TRUE,
      .depthWriteEnable = VK_TRUE,
      .depthCompareOp = VK_COMPARE_OP_ALWAYS,
      .stencilTestEnable = has_stencil(find_attachment(pass, ATTACHMENT_DEPTH, 0)),
      .front = replace,
      .back = replace};
}

/* Completes `wanted` with the state from rasterization on. */
static bool create_with_raster_state(const Driver *driver, Pipeline *pipeline,
                                     VkGraphicsPipelineCreateInfo wanted) {
  static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
  const VkPipelineDepthStencilStateCreateInfo depth = depth_state(&pipeline->pass);
  Blends blends = list_blends(&pipeline->pass);
  wanted.pViewportState = &(VkPipelineViewportStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
  wanted.pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .frontFace = VK_FRONT_FACE_CLOCKWISE, .lineWidth = 1};
  wanted.pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = pipeline->pass.samples};
  wanted.pDepthStencilState = &depth;
  wanted.pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = blends.count,
      .pAttachments = blends.items};
  wanted.pDynamicState = &(VkPipelineDynamicStateCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, .dynamicStateCount = LENGTH(dynamic),
      .pDynamicStates = dynamic};
  const bool created = COMPILE(driver, vkCreateGraphicsPipelines, driver->device, VK_NULL_HANDLE, 1,
                               &wanted, NULL, &pipeline->handle);
  ARRAY_FREE(blends);
  return created;
}

bool create_graphics_pipeline(const Driver *driver, Pipeline *pipeline,
                              const VkPipelineShaderStageCreateInfo *stages) {
  const Shader *vertex = find_stage(pipeline, VK_SHADER_STAGE_VERTEX_BIT);
  const Shader *control = find_stage(pipeline, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT);
  Attributes attributes = {0};
  const bool has_formats = !vertex || list_attributes(driver, vertex, &attributes);
  const VkVertexInputBindingDescription buffer = {
      .stride = vertex ? location_count(&vertex->inputs) * LOCATION_SIZE : 0};
  const VkPipelineVertexInputStateCreateInfo input = {
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = attributes.count != 0, .pVertexBindingDescriptions = &buffer,
      .vertexAttributeDescriptionCount = attributes.count,
      .pVertexAttributeDescriptions = attributes.items};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = topology_of(pipeline)};
  const VkPipelineTessellationStateCreateInfo patches = {
      VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = control ? patch_size(control) : 0};
  const VkGraphicsPipelineCreateInfo wanted = {VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                               .stageCount = pipeline->stage_count,
                                               .pStages = stages,
                                               .pVertexInputState = vertex ? &input : NULL,
                                               .pInputAssemblyState = vertex ? &assembly : NULL,
                                               .pTessellationState = control ? &patches : NULL,
                                               .layout = pipeline->layout.handle,
                                               .renderPass = pipeline->pass.handle};
  const bool created = has_formats && create_with_raster_state(driver, pipeline, wanted);
  ARRAY_FREE(attributes);
  return created;
}
