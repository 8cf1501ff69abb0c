/* The draws that spvmorph makes on a driver, in Amber's terms. */
#include "run/vulkan/graphics.h"
#include "fuzz/export/buffer.h"
#include "run/stage_inputs.h"
#include "run/vulkan/recorder.h"

enum { CHANNEL_SIZE = 4, MAX_LOCATIONS = 64 };

/* CLEAR_COLOR takes 255ths. Every channel gets the bits of that float. */
enum { CLEARED_BYTE = 186 };
static const float cleared = CLEARED_BYTE / 255.0F;

static bool is_fragment(const Writer *writer) {
  return writer->job.shader.model == SpvExecutionModelFragment;
}

static void swap_corners(Corners *corners) {
  for (uint32_t first = 0; first < CORNER_COUNT; first += 3) {
    const uint32_t second = corners->bits[first + 1];
    corners->bits[first + 1] = corners->bits[first + 2];
    corners->bits[first + 2] = second;
  }
}

/* Amber has no scissor, so the viewport is the tile, and the triangle reaches beyond it. Its front
 * faces go counterclockwise. */
static void adapt_varyings(Drawing *drawing) {
  FOR_EACH (Corners, corners, drawing->corners) swap_corners(corners);
  for (uint32_t axis = 0; axis < 2; axis++) {
    Corners *position = &drawing->varyings.position[axis];
    for (uint32_t i = 0; i < CORNER_COUNT; i++) {
      const double place = (corner_position(i, axis) + 1) * TRIANGLE_SIZE / TILE_SIZE - 1;
      position->bits[i] = (uint32_t)float_to_bits(place, 32);
    }
    swap_corners(position);
  }
}

bool plan_stages(Writer *writer) {
  static const Inputs no_inputs;
  Shader *tested = writer->stages[0] = &writer->job.shader;
  Drawing *drawing = &writer->drawing;
  const bool is_drawn =
      !is_only_compiled(&writer->job) && tested->stage != VK_SHADER_STAGE_COMPUTE_BIT;
  Outcome outcome = {0};
  if (!(tested->stage & (VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT)) ||
      needs_mesh(tested)) {
    return CANNOT_EXPRESS(writer, "a pipeline for meshes, or one that traces no rays");
  }
  bool planned = !is_drawn || drawing_init(drawing, &writer->job.launch, tested, &outcome);
  if (is_drawn) writer->stages[0] = &drawing->edited;
  if (is_drawn && is_fragment(writer)) adapt_varyings(drawing);
  writer->stage_count =
      1 + make_partners(tested, is_drawn && is_fragment(writer) ? &drawing->varyings : NULL,
                        writer->partner_modules);
  for (uint32_t i = 0; planned && i + 1 < writer->stage_count; i++) {
    const Module *module = &writer->partner_modules[i];
    writer->stages[i + 1] = &writer->partners[i];
    planned = shader_init(&writer->partners[i], module, section_start(module, SECTION_ENTRY_POINTS),
                          &no_inputs, &outcome);
  }
  return planned || CANNOT_EXPRESS(writer, "%s", outcome.reason.message);
}

static Name format_of(Numeric numeric) {
  Text channels = {0};
  for (uint32_t i = 0; i < numeric.components; i++) {
    text_format(&channels, "%c%u", "RGBA"[i], numeric.width);
  }
  const Name name = make_name("%s_%s", text_string(&channels),
                              numeric.kind == FLOATING ? "SFLOAT"
                              : numeric.kind == SIGNED ? "SINT"
                                                       : "UINT");
  ARRAY_FREE(channels);
  return name;
}

/* Amber draws only with a vertex buffer. */
static void write_vertices(Writer *writer) {
  const Shader *shader = &writer->job.shader;
  const bool is_vertex = shader->model == SpvExecutionModelVertex;
  const uint32_t locations = is_vertex ? location_count(&shader->inputs) : 0;
  const uint32_t stride = MAX(locations, 1U) * LOCATION_SIZE;
  ScriptBuffer buffer = {make_name("vertices"), .element = {FLOATING, 32, 1}};
  ARRAY_RESIZE(buffer.bytes, (size_t)VERTEX_COUNT * stride);
  if (locations && !is_only_compiled(&writer->job)) {
    fill_vertices(&writer->job.launch, shader, buffer.bytes.items);
  }
  for (uint32_t location = 0; location < MAX(locations, 1U); location++) {
    Numeric numeric = locations ? attribute_at(shader, location) : buffer.element;
    if (!numeric.kind) continue;
    if (numeric.kind != FLOATING || numeric.width != 32) buffer.element = U32;
    if (numeric.width != 64) numeric.components = 4;
    text_format(&writer->pipeline,
                "  VERTEX_DATA vertices LOCATION %u FORMAT %s OFFSET %u STRIDE %u\n", location,
                format_of(numeric).text, location * LOCATION_SIZE, stride);
  }
  write_buffer(writer, &buffer);
}

static Output output_at(const InterfaceScalar *scalar, uint32_t invocation) {
  Output output = {scalar->site, scalar->leaf.numeric};
  output.site.element = invocation;
  return output;
}

typedef enum { FRAGMENT_DRAWN, FRAGMENT_DISCARDED, FRAGMENT_UNCERTAIN } FragmentFate;

static FragmentFate fate_of(const Writer *writer, uint32_t invocation) {
  Output discard = discard_output(invocation);
  if (!predict_output(&writer->prediction, &discard) || discard.error > 0) {
    return FRAGMENT_UNCERTAIN;
  }
  return discard.bits ? FRAGMENT_DISCARDED : FRAGMENT_DRAWN;
}

static void check_fate(ScriptBuffer *buffer, uint32_t offset, uint32_t invocation, Numeric numeric,
                       uint64_t bits) {
  ARRAY_PUSH(buffer->checks,
             (ScalarCheck){offset, {discard_output(invocation).site, numeric, bits}});
}

static void write_records(Writer *writer) {
  const Shader *shader = &writer->job.shader;
  const Resource *recorded = &writer->drawing.recorded;
  ScriptBuffer buffer = {make_name("outputs"), .names_sites = true};
  ARRAY_COPY(buffer.bytes, recorded->bytes);
  for (uint32_t number = 0; number < count_invocations(shader); number++) {
    uint32_t offset = number * record_length(shader) * (uint32_t)sizeof(RecordField);
    const FragmentFate fate = fate_of(writer, number);
    if (is_fragment(writer) && fate != FRAGMENT_UNCERTAIN) {
      check_fate(&buffer, offset, number, U32, fate == FRAGMENT_DRAWN);
    }
    FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
      offset += sizeof(RecordField);
      ScalarCheck *check = fate == FRAGMENT_DRAWN && is_accessed(shader, scalar)
                               ? check_output_at(writer, &buffer, offset, output_at(scalar, number))
                               : NULL;
      if (check) check->expected = as_recorded(check->expected);
    }
  }
  write_buffer(writer, &buffer);
  text_format(&writer->pipeline, "  BIND BUFFER outputs AS storage DESCRIPTOR_SET %u BINDING %u\n",
              recorded->binding.set, recorded->binding.binding);
}

static uint32_t invocation_at(uint32_t x, uint32_t y) {
  uint32_t invocation = 0;
  while (pixel_of(invocation).x != x || pixel_of(invocation).y != y) invocation++;
  return invocation;
}

/* `place` is a colour's location, or FragDepth. Null if the shader has no such output. */
static const InterfaceScalar *scalar_at(const Shader *shader, Site place) {
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    if (compare_sites(&scalar->site, &place) == 0 && is_accessed(shader, scalar)) return scalar;
  }
  return NULL;
}

/* Where no colour shows that a fragment was drawn, its depth does. */
static void check_pixel(Writer *writer, ScriptBuffer *buffer, Site place, uint32_t x, uint32_t y) {
  const Shader *shader = &writer->job.shader;
  const Numeric channel = {buffer->element.kind, 32, 1};
  const uint32_t invocation = invocation_at(x, y);
  const uint32_t pixel = (GRID_TOP + y) * FRAMEBUFFER_WIDTH + GRID_LEFT + x;
  const FragmentFate fate = fate_of(writer, invocation);
  for (; place.offset < buffer->element.components; place.offset++) {
    const uint32_t offset = (pixel * buffer->element.components + place.offset) * CHANNEL_SIZE;
    const InterfaceScalar *scalar = scalar_at(shader, place);
    if (fate == FRAGMENT_DISCARDED) {
      check_fate(buffer, offset, invocation, channel, float_to_bits(cleared, 32));
    } else if (fate == FRAGMENT_DRAWN && scalar) {
      check_output_at(writer, buffer, offset, output_at(scalar, invocation));
    } else if (fate == FRAGMENT_DRAWN && place.space == SPACE_BUILT_IN &&
               !location_count(&shader->outputs)) {
      check_fate(buffer, offset, invocation, channel,
                 float_to_bits(depth_of_tile(invocation / TILE_FRAGMENTS), 32));
      buffer->checks.items[buffer->checks.count - 1].expected.error = 0x1p-16F;
    }
  }
}

/* None is called "framebuffer", which Amber resizes for each pipeline that has no attachment. */
static void write_attachment(Writer *writer, Site place, Numeric texel, bool is_checked) {
  const bool is_depth = place.space == SPACE_BUILT_IN;
  ScriptBuffer buffer = {is_depth ? make_name("depth") : make_name("color_%u", place.first),
                         make_name("FORMAT %.32s", is_depth ? "D32_SFLOAT" : format_of(texel).text),
                         .is_attachment = true, .element = texel, .names_sites = true};
  ARRAY_RESIZE(buffer.bytes,
               (size_t)FRAMEBUFFER_WIDTH * FRAMEBUFFER_HEIGHT * texel.components * CHANNEL_SIZE);
  for (uint32_t i = 0; is_checked && i < FRAGMENT_COUNT; i++) {
    check_pixel(writer, &buffer, place, i % GRID_SIZE, i / GRID_SIZE);
  }
  write_buffer(writer, &buffer);
  text_format(&writer->pipeline, "  BIND BUFFER %s AS %s\n", buffer.name.text,
              is_depth ? "depth_stencil" : make_name("color LOCATION %u", place.first).text);
}

/* Amber wants a colour attachment at every location up to the last, and at least one. */
static void write_attachments(Writer *writer, bool are_checked) {
  const InterfaceScalars *outputs =
      is_fragment(writer) ? &writer->job.shader.outputs : &(InterfaceScalars){0};
  text_format(&writer->pipeline, "  FRAMEBUFFER_SIZE %d %d\n", FRAMEBUFFER_WIDTH,
              FRAMEBUFFER_HEIGHT);
  for (uint32_t location = 0; location < MAX(location_count(outputs), 1U); location++) {
    Numeric texel = {FLOATING, 32, 4};
    bool is_output = false;
    FOR_EACH (const InterfaceScalar, scalar, *outputs) {
      if (scalar->site.space != SPACE_LOCATION || scalar->site.first != location) continue;
      texel.kind = scalar->leaf.numeric.kind;
      is_output = true;
    }
    write_attachment(writer, (Site){SPACE_LOCATION, location}, texel, are_checked && is_output);
  }
  write_attachment(writer, (Site){SPACE_BUILT_IN, SpvBuiltInFragDepth}, (Numeric){FLOATING, 32, 1},
                   are_checked);
  text_format(&writer->pipeline,
              "  DEPTH\n    TEST on\n    WRITE on\n    COMPARE_OP always\n  END\n");
}

static void draw_tiles(Writer *writer) {
  text_format(&writer->commands,
              "CLEAR_COLOR pipeline %d %d %d %d\nCLEAR_DEPTH pipeline %.9g\nCLEAR pipeline\n",
              CLEARED_BYTE, CLEARED_BYTE, CLEARED_BYTE, CLEARED_BYTE, (double)cleared);
  for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
    const Pixel first = pixel_of(tile * TILE_FRAGMENTS);
    text_format(
        &writer->commands,
        "\nDERIVE_PIPELINE tile_%u FROM pipeline\n%s  VIEWPORT %u.0 %u.0 SIZE %d.0 %d.0\nEND\n"
        "RUN tile_%u DRAW_ARRAY AS TRIANGLE_LIST START_IDX %u COUNT 3\n",
        tile, text_string(&writer->uninherited), GRID_LEFT + first.x, GRID_TOP + first.y, TILE_SIZE,
        TILE_SIZE, tile, 3 * tile);
  }
}

static const char *topology_for(Writer *writer) {
  const Shader *shader = &writer->job.shader;
  if (shader->stage &
      (VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT)) {
    text_format(&writer->pipeline, "  PATCH_CONTROL_POINTS %u\n", patch_size(shader));
    return "PATCH_LIST";
  }
  return has_mode(shader, SpvExecutionModeInputPoints)           ? "POINT_LIST"
         : has_mode(shader, SpvExecutionModeInputLines)          ? "LINE_LIST"
         : has_mode(shader, SpvExecutionModeInputLinesAdjacency) ? "LINE_LIST_WITH_ADJACENCY"
         : has_mode(shader, SpvExecutionModeInputTrianglesAdjacency)
             ? "TRIANGLE_LIST_WITH_ADJACENCY"
             : "TRIANGLE_LIST";
}

bool write_draws(Writer *writer) {
  const bool runs = !is_only_compiled(&writer->job);
  const bool is_recorded = writer->drawing.recorded.bytes.count;
  const Shader *shader = &writer->job.shader;
  if (is_fragment(writer) && location_count(&shader->outputs) > MAX_LOCATIONS) {
    return CANNOT_EXPRESS(writer, "an output at a location this high");
  }
  if (shader->model == SpvExecutionModelVertex && location_count(&shader->inputs) > MAX_LOCATIONS) {
    return CANNOT_EXPRESS(writer, "an attribute at a location this high");
  }
  write_vertices(writer);
  write_attachments(writer, runs && !is_recorded);
  if (is_recorded) write_records(writer);
  if (runs && is_fragment(writer)) {
    draw_tiles(writer);
  } else {
    /* Amber makes a pipeline only to draw, and one vertex is the least that it will. */
    const char *topology = topology_for(writer);
    text_format(&writer->commands, "RUN pipeline DRAW_ARRAY AS %s START_IDX 0 COUNT %d\n", topology,
                runs ? VERTEX_COUNT : 1);
  }
  return true;
}
