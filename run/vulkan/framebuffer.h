/* The images that a draw goes to, and reading the fragments' outputs back from them. */
#ifndef SPVMORPH_RUN_VULKAN_FRAMEBUFFER_H
#define SPVMORPH_RUN_VULKAN_FRAMEBUFFER_H

#include "run/vulkan/render_pass.h"

typedef struct {
  VkImageView view;
  /* The rest is null for an input attachment, which belongs to its descriptor. */
  VkImage image;
  VkDescriptorBufferInfo buffer; /* For the grid's pixels. Null too if they are not read. */
  uint8_t *pixels;
} Surface;

typedef struct {
  const RenderPass *pass;
  ARRAY(Surface) surfaces; /* For each attachment of the pass. */
  VkFramebuffer handle;
} Framebuffer;

/* Makes the surfaces that have no view yet. If `is_read`, they have 32-bit channels and no
 * stencil. */
bool create_framebuffer(const Driver *driver, Framebuffer *framebuffer, bool is_read);

/* These go before the pass, at its start, and after it. */
void record_clearing(const Driver *driver, VkCommandBuffer commands,
                     const Framebuffer *framebuffer);
void begin_pass(const Driver *driver, VkCommandBuffer commands, const Framebuffer *framebuffer);
void record_reading(const Driver *driver, VkCommandBuffer commands, const Framebuffer *framebuffer);

/* Fills records like the recorder's. A fragment was discarded if it changed no attachment. */
void read_fragments(const Framebuffer *framebuffer, const Shader *shader, uint8_t *records);

#endif
