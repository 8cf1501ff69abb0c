/* The attachments that a fragment shader's interface calls for, and a render pass with them. */
#ifndef SPVMORPH_RUN_VULKAN_RENDER_PASS_H
#define SPVMORPH_RUN_VULKAN_RENDER_PASS_H

#include "run/vulkan/shader.h"

typedef enum { ATTACHMENT_COLOUR, ATTACHMENT_DEPTH, ATTACHMENT_INPUT } AttachmentRole;

typedef struct {
  AttachmentRole role;
  uint32_t index; /* A colour's location, or an input attachment's index. */
  VkFormat format;
  VkSampleCountFlagBits samples;
} Attachment;

static inline bool has_stencil(const Attachment *attachment) {
  return attachment->role == ATTACHMENT_DEPTH && attachment->format != VK_FORMAT_D32_SFLOAT;
}

typedef struct {
  ARRAY(Attachment) attachments; /* All are loaded and stored, in the general layout. */
  uint32_t colour_count;         /* With the locations that are unused. */
  VkSampleCountFlagBits samples;
  bool is_multiview, has_second_source;
  VkRenderPass handle;
} RenderPass;

/* Of 16, 32 or 64 bits, with four components; only one of 64 bits may have fewer. */
VkFormat format_for(Numeric numeric);

/* `fragment` is null in a pipeline without that stage. `only_compiled` lets it have several samples
 * if the shader can tell, so that the driver cannot fold what depends on them. */
bool describe_render_pass(const Driver *driver, const Shader *fragment, bool only_compiled,
                          RenderPass *pass);
bool create_render_pass(const Driver *driver, RenderPass *pass);
void destroy_render_pass(const Driver *driver, RenderPass *pass);
/* Null if there is none. */
Attachment *find_attachment(const RenderPass *pass, AttachmentRole role, uint32_t index);

#endif
