#include "run/vulkan/framebuffer.h"

#include "run/raster.h"
#include "run/vulkan/memory.h"
#include "run/vulkan/recorder.h"

enum { CHANNEL_SIZE = 4 };
/* What every channel starts as: a float between 0 and 1 that no shader is likely to give. */
enum { CLEARED = 0x3F3B26A9 };

static uint32_t channels_of(const Attachment *attachment) {
  return attachment->role == ATTACHMENT_DEPTH ? 1 : 4;
}

static VkImageSubresourceRange whole_of(const Attachment *attachment) {
  VkImageAspectFlags aspects = VK_IMAGE_ASPECT_COLOR_BIT;
  if (attachment->role == ATTACHMENT_DEPTH) aspects = VK_IMAGE_ASPECT_DEPTH_BIT;
  if (has_stencil(attachment)) aspects |= VK_IMAGE_ASPECT_STENCIL_BIT;
  return (VkImageSubresourceRange){aspects, 0, 1, 0, 1};
}

static bool create_surface(const Driver *driver, const Attachment *attachment, bool is_read,
                           Surface *surface) {
  const VkImageUsageFlags usage = attachment->role == ATTACHMENT_DEPTH
                                      ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
  const VkImageCreateInfo image = {
      VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = attachment->format,
      .extent = {FRAMEBUFFER_WIDTH, FRAMEBUFFER_HEIGHT, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  if (!create_image(driver, &image, &surface->image)) return false;
  const VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = surface->image, .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                      .format = image.format,
                                      .subresourceRange = whole_of(attachment)};
  return CALL(driver, vkCreateImageView, driver->device, &view, NULL, &surface->view) &&
         (!is_read ||
          create_buffer(driver, FRAGMENT_COUNT * channels_of(attachment) * CHANNEL_SIZE,
                        VK_BUFFER_USAGE_TRANSFER_DST_BIT, &surface->buffer, &surface->pixels));
}

bool create_framebuffer(const Driver *driver, Framebuffer *framebuffer, bool is_read) {
  const RenderPass *pass = framebuffer->pass;
  ARRAY(VkImageView) views = {0};
  bool created = true;
  for (uint32_t i = 0; created && i < pass->attachments.count; i++) {
    Surface *surface = &framebuffer->surfaces.items[i];
    created =
        surface->view || create_surface(driver, &pass->attachments.items[i], is_read, surface);
    ARRAY_PUSH(views, surface->view);
  }
  const VkFramebufferCreateInfo wanted = {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                          .renderPass = pass->handle,
                                          .attachmentCount = views.count,
                                          .pAttachments = views.items,
                                          .width = FRAMEBUFFER_WIDTH,
                                          .height = FRAMEBUFFER_HEIGHT,
                                          .layers = 1};
  created = created &&
            CALL(driver, vkCreateFramebuffer, driver->device, &wanted, NULL, &framebuffer->handle);
  ARRAY_FREE(views);
  return created;
}

static void clear(const Driver *driver, VkCommandBuffer commands, const Attachment *attachment,
                  VkImage image) {
  const VkImageSubresourceRange whole = whole_of(attachment);
  const VkImageMemoryBarrier transition = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                           .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = image,
                                           .subresourceRange = whole};
  driver->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                               VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
  if (attachment->role == ATTACHMENT_DEPTH) {
    const VkClearDepthStencilValue depth = {(float)float_from_bits(CLEARED, 32)};
    driver->vkCmdClearDepthStencilImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &depth, 1,
                                        &whole);
  } else {
    const VkClearColorValue colour = {.uint32 = {CLEARED, CLEARED, CLEARED, CLEARED}};
    driver->vkCmdClearColorImage(commands, image, VK_IMAGE_LAYOUT_GENERAL, &colour, 1, &whole);
  }
}

void record_clearing(const Driver *driver, VkCommandBuffer commands,
                     const Framebuffer *framebuffer) {
  for (uint32_t i = 0; i < framebuffer->surfaces.count; i++) {
    VkImage image = framebuffer->surfaces.items[i].image;
    if (image) clear(driver, commands, &framebuffer->pass->attachments.items[i], image);
  }
}

void begin_pass(const Driver *driver, VkCommandBuffer commands, const Framebuffer *framebuffer) {
  const VkRenderPassBeginInfo begin = {
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = framebuffer->pass->handle,
      .framebuffer = framebuffer->handle,
      .renderArea.extent = {FRAMEBUFFER_WIDTH, FRAMEBUFFER_HEIGHT}};
  driver->vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void record_reading(const Driver *driver, VkCommandBuffer commands,
                    const Framebuffer *framebuffer) {
  for (uint32_t i = 0; i < framebuffer->surfaces.count; i++) {
    const Surface *surface = &framebuffer->surfaces.items[i];
    if (!surface->pixels) continue;
    const VkBufferImageCopy copy = {
        .imageSubresource = {whole_of(&framebuffer->pass->attachments.items[i]).aspectMask, 0, 0,
                             1},
        .imageOffset = {GRID_LEFT, GRID_TOP},
        .imageExtent = {GRID_SIZE, GRID_SIZE, 1}};
    driver->vkCmdCopyImageToBuffer(commands, surface->image, VK_IMAGE_LAYOUT_GENERAL,
                                   surface->buffer.buffer, 1, &copy);
  }
}

static uint64_t read_channel(const Framebuffer *framebuffer, const Attachment *attachment,
                             Pixel pixel, uint32_t channel) {
  const Surface *surface =
      &framebuffer->surfaces.items[attachment - framebuffer->pass->attachments.items];
  const size_t index = (pixel.y * GRID_SIZE + pixel.x) * channels_of(attachment) + channel;
  return read_scalar(surface->pixels + index * CHANNEL_SIZE, CHANNEL_SIZE);
}

static bool is_drawn(const Framebuffer *framebuffer, Pixel pixel) {
  FOR_EACH (const Attachment, attachment, framebuffer->pass->attachments) {
    for (uint32_t i = 0; attachment->role != ATTACHMENT_INPUT && i < channels_of(attachment); i++) {
      if (read_channel(framebuffer, attachment, pixel, i) != CLEARED) return true;
    }
  }
  return false;
}

void read_fragments(const Framebuffer *framebuffer, const Shader *shader, uint8_t *records) {
  const uint32_t size = sizeof(RecordField);
  for (uint32_t number = 0; number < FRAGMENT_COUNT; number++) {
    const Pixel pixel = pixel_of(number);
    uint8_t *field = records + (size_t)number * record_length(shader) * size;
    write_scalar(field, size, is_drawn(framebuffer, pixel));
    FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
      const Site *site = &scalar->site;
      const Attachment *attachment =
          site->space == SPACE_LOCATION
              ? find_attachment(framebuffer->pass, ATTACHMENT_COLOUR, site->first)
              : find_attachment(framebuffer->pass, ATTACHMENT_DEPTH, 0);
      field += size;
      write_scalar(field, size, read_channel(framebuffer, attachment, pixel, site->offset));
    }
  }
}
