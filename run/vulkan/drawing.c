#include "run/vulkan/drawing.h"

#include "ir/grammar.h"
#include "run/stage_inputs.h"
#include "run/vulkan/graphics.h"
#include "run/vulkan/memory.h"
#include "run/vulkan/recorder.h"

/* 0 if the variable itself has no such decoration. */
static Handle find_built_in_decoration(const Module *module, Id variable) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (own_decoration_at(module, handle) == SpvDecorationBuiltIn &&
        operand_at(module, handle, 0) == variable) {
      return handle;
    }
  }
  return 0;
}

bool can_be_drawn(const Shader *shader, Outcome *outcome) {
  const Module *module = shader->module;
  if (shader->model != SpvExecutionModelVertex && shader->model != SpvExecutionModelFragment) {
    return conclude(outcome, VERDICT_UNSUPPORTED, shader->entry_point, "the stage %s on Vulkan",
                    enumerant_name(execution_model_names, shader->model));
  }
  FOR_EACH (const InterfaceScalar, scalar, shader->inputs) {
    const Id variable = scalar->variable;
    if (arrayed_length(shader, variable) ||
        has_qualifier(module, variable, SpvDecorationPerPrimitiveEXT) ||
        (is_built_in(scalar, SpvBuiltInPointCoord) &&
         !find_built_in_decoration(module, variable))) {
      return conclude(outcome, VERDICT_UNSUPPORTED, definition_of(module, variable),
                      "drawing with an input of this kind");
    }
  }
  return true;
}

static bool is_fragment(const Drawing *drawing) {
  return drawing->shader->model == SpvExecutionModelFragment;
}

static void derive_varyings(Drawing *drawing) {
  const InterfaceScalars *inputs = &drawing->shader->inputs;
  Varyings *varyings = &drawing->varyings;
  ARRAY_RESIZE(drawing->corners, inputs->count);
  *varyings = (Varyings){drawing->corners.items, .point_location = location_count(inputs)};
  for (uint32_t number = 0; number < CORNER_COUNT; number++) {
    for (uint32_t i = 0; i < LENGTH(varyings->position); i++) {
      varyings->position[i].bits[number] = (uint32_t)float_to_bits(corner_position(number, i), 32);
    }
    for (uint32_t i = 0; i < inputs->count; i++) {
      if (!is_varying(&inputs->items[i])) continue;
      drawing->corners.items[i].bits[number] =
          value_at_corner(drawing->launch, &inputs->items[i], number);
    }
  }
}

/* Points would make all other varyings constant, and so change a shader that only gains this. */
static void relocate_point_coordinates(Drawing *drawing) {
  const InterfaceScalar *scalar = find_built_in(&drawing->shader->inputs, SpvBuiltInPointCoord);
  if (!scalar) return;
  module_remove(&drawing->module, find_built_in_decoration(&drawing->module, scalar->variable));
  decorate(&drawing->module, scalar->variable, SpvDecorationLocation,
           OPERANDS(LITERAL(drawing->varyings.point_location)));
}

bool drawing_init(Drawing *drawing, const Launch *launch, Shader *shader, Outcome *outcome) {
  *drawing = (Drawing){launch, shader};
  module_copy(&drawing->module, shader->module);
  if (is_fragment(drawing)) {
    derive_varyings(drawing);
    relocate_point_coordinates(drawing);
  }
  if (needs_recorder(shader)) {
    drawing->recorded = (Resource){RESOURCE_STORAGE_BUFFER, add_recorder(&drawing->module, shader),
                                   .element_count = 1};
    ARRAY_RESIZE(drawing->recorded.bytes, records_size(shader));
  }
  return shader_init(&drawing->edited, &drawing->module, shader->entry_point,
                     shader->specialization, outcome);
}

bool plan_drawing(const Driver *driver, Drawing *drawing, const Launch *launch, Shader *shader,
                  Pipeline *pipeline) {
  if (!drawing_init(drawing, launch, shader, &driver->report->outcome) ||
      !plan_pipeline(driver, pipeline, shader, &drawing->edited,
                     is_fragment(drawing) ? &drawing->varyings : NULL)) {
    return false;
  }
  drawing->framebuffer.pass = &pipeline->pass;
  ARRAY_RESIZE(drawing->framebuffer.surfaces, pipeline->pass.attachments.count);
  return true;
}

bool attach_input(const Driver *driver, Drawing *drawing, Pipeline *pipeline,
                  const Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  if (!is_input_attachment(resource)) return true;
  Attachment *attachment = find_attachment(&pipeline->pass, ATTACHMENT_INPUT, resource->attachment);
  Surface *surface =
      &drawing->framebuffer.surfaces.items[attachment - pipeline->pass.attachments.items];
  if (surface->view) return LACKS(driver, "two input attachments with one index");
  attachment->format = descriptor->format;
  attachment->samples = descriptor->samples;
  surface->view = descriptor->view.imageView;
  return true;
}

void fill_vertices(const Launch *launch, const Shader *vertex, uint8_t *contents) {
  const uint32_t stride = location_count(&vertex->inputs) * LOCATION_SIZE;
  FOR_EACH (const InterfaceScalar, scalar, vertex->inputs) {
    const uint32_t size = scalar->leaf.numeric.width / 8;
    const uint32_t offset =
        scalar->site.first * LOCATION_SIZE + scalar->site.offset * MIN(size, 4U);
    for (uint32_t i = 0; scalar->site.space == SPACE_LOCATION && i < VERTEX_COUNT; i++) {
      write_scalar(contents + (size_t)i * stride + offset, size,
                   vertex_attribute(launch, scalar, i));
    }
  }
}

static bool create_vertices(const Driver *driver, Drawing *drawing) {
  const uint32_t stride = location_count(&drawing->shader->inputs) * LOCATION_SIZE;
  uint8_t *contents = NULL;
  if (!create_buffer(driver, VERTEX_COUNT * stride, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT,
                     &drawing->vertices, &contents)) {
    return false;
  }
  fill_vertices(drawing->launch, drawing->shader, contents);
  return true;
}

bool create_drawing(const Driver *driver, Drawing *drawing) {
  const bool is_recorded = drawing->recorded.bytes.count != 0;
  return (is_fragment(drawing) || create_vertices(driver, drawing)) &&
         (!is_recorded || create_descriptor(driver, &drawing->recorded, &drawing->recorder)) &&
         create_framebuffer(driver, &drawing->framebuffer, !is_recorded);
}

/* The viewport holds the tile's whole triangle, so that it is not clipped. */
static void select_tile(const Driver *driver, VkCommandBuffer commands, uint32_t tile,
                        uint32_t size) {
  const Pixel first = pixel_of(tile * TILE_FRAGMENTS);
  const VkRect2D scissor = {{(int32_t)(GRID_LEFT + first.x), (int32_t)(GRID_TOP + first.y)},
                            {size, size}};
  const VkViewport viewport = {
      (float)scissor.offset.x, (float)scissor.offset.y, TRIANGLE_SIZE, TRIANGLE_SIZE, 0, 1};
  driver->vkCmdSetViewport(commands, 0, 1, &viewport);
  driver->vkCmdSetScissor(commands, 0, 1, &scissor);
}

void record_draws(const Driver *driver, VkCommandBuffer commands, const Drawing *drawing) {
  begin_pass(driver, commands, &drawing->framebuffer);
  if (is_fragment(drawing)) {
    for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
      select_tile(driver, commands, tile, TILE_SIZE);
      driver->vkCmdDraw(commands, 3, 1, 3 * tile, 0);
    }
  } else {
    /* Its triangles are of no interest, so the scissor is empty. */
    select_tile(driver, commands, 0, 0);
    driver->vkCmdBindVertexBuffers(commands, 0, 1, &drawing->vertices.buffer,
                                   &drawing->vertices.offset);
    driver->vkCmdDraw(commands, VERTEX_COUNT, 1, 0, 0);
  }
  driver->vkCmdEndRenderPass(commands);
}

void read_records(const Drawing *drawing, uint8_t *records) {
  if (drawing->recorder.resource) {
    read_back(&drawing->recorder, records);
  } else {
    read_fragments(&drawing->framebuffer, drawing->shader, records);
  }
}

void drawing_free(Drawing *drawing) {
  shader_free(&drawing->edited);
  module_free(&drawing->module);
  ARRAY_FREE(drawing->corners);
  ARRAY_FREE(drawing->recorded.bytes);
  ARRAY_FREE(drawing->framebuffer.surfaces);
}
