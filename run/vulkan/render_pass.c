#include "run/vulkan/render_pass.h"

#include "run/launch.h"
#include "run/vulkan/bindings.h"

VkFormat format_for(Numeric numeric) {
  /* The formats of one size come in this order. */
  const uint32_t kind = numeric.kind == UNSIGNED ? 0 : numeric.kind == SIGNED ? 1 : 2;
  const uint32_t first = numeric.width == 16   ? VK_FORMAT_R16G16B16A16_UINT
                         : numeric.width == 32 ? VK_FORMAT_R32G32B32A32_UINT
                                               : VK_FORMAT_R64_UINT + 3 * (numeric.components - 1);
  return (VkFormat)(first + kind);
}

Attachment *find_attachment(const RenderPass *pass, AttachmentRole role, uint32_t index) {
  FOR_EACH (Attachment, attachment, pass->attachments) {
    if (attachment->role == role && attachment->index == index) return attachment;
  }
  return NULL;
}

static void add_attachment(RenderPass *pass, Attachment attachment) {
  if (find_attachment(pass, attachment.role, attachment.index)) return;
  ARRAY_PUSH(pass->attachments, attachment);
}

/* 0 if the device cannot draw to the format. */
static VkSampleCountFlags sample_counts(const Driver *driver, const Attachment *attachment) {
  const VkImageUsageFlags usage = attachment->role == ATTACHMENT_DEPTH
                                      ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  VkImageFormatProperties properties;
  const VkResult result = driver->vkGetPhysicalDeviceImageFormatProperties(
      driver->physical_device, attachment->format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL, usage,
      0, &properties);
  return result == VK_SUCCESS ? properties.sampleCounts : 0;
}

static void add_depth(const Driver *driver, const Shader *fragment, RenderPass *pass) {
  Attachment depth = {ATTACHMENT_DEPTH, .format = VK_FORMAT_D32_SFLOAT};
  if (fragment && find_built_in(&fragment->outputs, SpvBuiltInFragStencilRefEXT)) {
    /* A device has one of the two. */
    depth.format = VK_FORMAT_D32_SFLOAT_S8_UINT;
    if (!sample_counts(driver, &depth)) depth.format = VK_FORMAT_D24_UNORM_S8_UINT;
  }
  add_attachment(pass, depth);
}

static bool add_colours(const Driver *driver, const Shader *fragment, RenderPass *pass) {
  FOR_EACH (const InterfaceScalar, scalar, fragment->outputs) {
    pass->has_second_source |= scalar->site.second != 0;
  }
  FOR_EACH (const InterfaceScalar, scalar, fragment->outputs) {
    Numeric numeric = scalar->leaf.numeric;
    if (scalar->site.space != SPACE_LOCATION) continue;
    if (numeric.width == 64 || (pass->has_second_source && numeric.kind != FLOATING)) {
      return LACKS(driver, "a fragment shader's output of this type on Vulkan");
    }
    /* Only these are sure to be blended. */
    if (pass->has_second_source) numeric.width = 16;
    add_attachment(pass, (Attachment){ATTACHMENT_COLOUR, scalar->site.first, format_for(numeric)});
    pass->colour_count = MAX(pass->colour_count, scalar->site.first + 1);
  }
  return true;
}

static bool add_inputs(const Driver *driver, const Shader *fragment, RenderPass *pass) {
  const Module *module = fragment->module;
  FOR_EACH_VARIABLE (variable, fragment) {
    if (type_of_binding(module, variable) != VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) continue;
    const Id image = type_of_descriptor(module, variable);
    const ScalarKind kind = type_info(module, operand_of(module, image, 0)).numeric.kind;
    Attachment input = {
        ATTACHMENT_INPUT, .format = format_for((Numeric){kind, 16, 4}),
        .samples = operand_of(module, image, 4) ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT};
    find_decoration(module, variable, WHOLE, SpvDecorationInputAttachmentIndex, &input.index);
    const uint32_t count = descriptor_count(&fragment->values, variable);
    if (!WITHIN(driver, (uint64_t)input.index + count, maxPerStageDescriptorInputAttachments)) {
      return false;
    }
    for (uint32_t i = 0; i < count; i++, input.index++) add_attachment(pass, input);
  }
  return true;
}

static bool knows_of_samples(const Shader *fragment) {
  return has_capability(fragment->module, SpvCapabilitySampleRateShading) ||
         has_capability(fragment->module, SpvCapabilityInterpolationFunction) ||
         find_built_in(&fragment->inputs, SpvBuiltInSampleMask) ||
         find_built_in(&fragment->outputs, SpvBuiltInSampleMask) ||
         find_decoration(fragment->module, ANY_ID, WHOLE, SpvDecorationCentroid, NULL);
}

bool describe_render_pass(const Driver *driver, const Shader *fragment, bool only_compiled,
                          RenderPass *pass) {
  add_depth(driver, fragment, pass);
  if (fragment && !add_colours(driver, fragment, pass)) return false;
  VkSampleCountFlags counts = driver->properties.limits.framebufferColorSampleCounts;
  FOR_EACH (const Attachment, attachment, pass->attachments) {
    counts &= sample_counts(driver, attachment);
  }
  if (!counts) return LACKS(driver, "the format of an attachment, which the device lacks");
  const bool is_multisampled =
      only_compiled && fragment && knows_of_samples(fragment) && (counts & VK_SAMPLE_COUNT_4_BIT);
  pass->samples = is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT;
  FOR_EACH (Attachment, attachment, pass->attachments) attachment->samples = pass->samples;
  return !fragment || add_inputs(driver, fragment, pass);
}

typedef ARRAY(VkAttachmentReference) References;

static void refer_to(References *references, uint32_t index, uint32_t attachment) {
  while (references->count <= index) {
    ARRAY_PUSH(*references, (VkAttachmentReference){VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_GENERAL});
  }
  references->items[index].attachment = attachment;
}

bool create_render_pass(const Driver *driver, RenderPass *pass) {
  ARRAY(VkAttachmentDescription) descriptions = {0};
  References roles[ATTACHMENT_INPUT + 1] = {{0}};
  FOR_EACH (const Attachment, attachment, pass->attachments) {
    refer_to(&roles[attachment->role], attachment->index, descriptions.count);
    /* Zero is to load and to store. */
    ARRAY_PUSH(descriptions, (VkAttachmentDescription){.format = attachment->format,
                                                       .samples = attachment->samples,
                                                       .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                                                       .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
  }
  const VkSubpassDescription subpass = {.inputAttachmentCount = roles[ATTACHMENT_INPUT].count,
                                        .pInputAttachments = roles[ATTACHMENT_INPUT].items,
                                        .colorAttachmentCount = roles[ATTACHMENT_COLOUR].count,
                                        .pColorAttachments = roles[ATTACHMENT_COLOUR].items,
                                        .pDepthStencilAttachment = roles[ATTACHMENT_DEPTH].items};
  const uint32_t two_views = 3;
  const VkRenderPassMultiviewCreateInfo views = {
      VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO, .subpassCount = 1,
      .pViewMasks = &two_views};
  const VkRenderPassCreateInfo wanted = {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                         .pNext = pass->is_multiview ? &views : NULL,
                                         .attachmentCount = descriptions.count,
                                         .pAttachments = descriptions.items,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass};
  const bool created =
      CALL(driver, vkCreateRenderPass, driver->device, &wanted, NULL, &pass->handle);
  for (size_t i = 0; i < LENGTH(roles); i++) ARRAY_FREE(roles[i]);
  ARRAY_FREE(descriptions);
  return created;
}

void destroy_render_pass(const Driver *driver, RenderPass *pass) {
  if (pass->handle) driver->vkDestroyRenderPass(driver->device, pass->handle, NULL);
  ARRAY_FREE(pass->attachments);
}
