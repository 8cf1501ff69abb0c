/* What running a vertex or a fragment shader takes beyond its descriptors: the inputs that the
 * interpreter gives it, and a way out for its outputs. */
#ifndef SPVMORPH_RUN_VULKAN_DRAWING_H
#define SPVMORPH_RUN_VULKAN_DRAWING_H

#include "run/launch.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/framebuffer.h"
#include "run/vulkan/pipeline.h"

/* Zeroed, it has nothing to free. */
typedef struct {
  const Launch *launch;
  Shader *shader;
  Module module; /* A copy, with any recorder, and with PointCoord as a varying. */
  Shader edited;
  ARRAY(Corners) corners;
  Varyings varyings;
  Resource recorded; /* The recorder's buffer; it has no bytes if there is none. */
  Descriptor recorder;
  VkDescriptorBufferInfo vertices;
  Framebuffer framebuffer;
} Drawing;

/* Needs no device. On failure the outcome says what is unsupported. */
bool can_be_drawn(const Shader *shader, Outcome *outcome);

/* These two need no device either. The drawing needs freeing even on failure. */
bool drawing_init(Drawing *drawing, const Launch *launch, Shader *shader, Outcome *outcome);
/* Writes a vertex shader's attributes, laid out as in graphics.h. */
void fill_vertices(const Launch *launch, const Shader *vertex, uint8_t *contents);

/* Starts the drawing, and plans the pipeline. */
bool plan_drawing(const Driver *driver, Drawing *drawing, const Launch *launch, Shader *shader,
                  Pipeline *pipeline);
/* Before the pipeline is created, for each descriptor. */
bool attach_input(const Driver *driver, Drawing *drawing, Pipeline *pipeline,
                  const Descriptor *descriptor);
/* After it is created. */
bool create_drawing(const Driver *driver, Drawing *drawing);
/* With the pipeline bound, between record_clearing and record_reading. */
void record_draws(const Driver *driver, VkCommandBuffer commands, const Drawing *drawing);
/* In the form of recorder.h. */
void read_records(const Drawing *drawing, uint8_t *records);
void drawing_free(Drawing *drawing);

#endif
