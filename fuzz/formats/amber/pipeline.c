#include "fuzz/formats/amber/pipeline.h"

#include "fuzz/formats/amber/buffer.h"
#include "run/cell.h"

static bool starts_pipeline(const Statement *statement) {
  return is_word_at(statement, 0, "PIPELINE") || is_word_at(statement, 0, "DERIVE_PIPELINE");
}

static const Statement *find_pipeline(const AmberScript *script, const char *name) {
  const Statement *start = find_statement(script, "PIPELINE", 2, name);
  return start ? start : find_statement(script, "DERIVE_PIPELINE", 1, name);
}

/* What is read of a pipeline can stand nowhere else, so its END need not be sought. */
static void gather(const AmberScript *script, const Statement *start, AmberPipeline *pipeline) {
  const Statement *end = script->statements.items + script->statements.count;
  const Statement *parent =
      is_word_at(start, 2, "FROM") ? find_pipeline(script, word_at(start, 3)) : NULL;
  if (parent && parent < start) gather(script, parent, pipeline);
  for (const Statement *next = start + 1; next < end && !starts_pipeline(next); next++) {
    ARRAY_PUSH(pipeline->statements, next);
  }
}

/* A later ATTACH takes the place of one for the same stage. */
static const Statement *find_attachment(const AmberScript *script, const AmberPipeline *pipeline,
                                        const Statement *shader) {
  const char *name = word_at(shader, 2);
  const Statement *found = NULL;
  FOR_EACH (const Statement *const, each, pipeline->statements) {
    if (is_word_at(*each, 0, "SHADER_GROUP") && index_after(*each, name)) return *each;
    const Statement *other = is_word_at(*each, 0, "ATTACH")
                                 ? find_statement(script, "SHADER", 2, word_at(*each, 1))
                                 : NULL;
    if (other && is_word_at(other, 1, word_at(shader, 1))) found = other == shader ? *each : NULL;
  }
  return found;
}

static uint32_t index_of_pipeline(const Statement *run) {
  return is_word_at(run, 1, "TIMED_EXECUTION") ? 2 : 1;
}

AmberPipeline pipeline_of(const AmberScript *script, const Statement *shader) {
  FOR_EACH (const Statement, run, script->statements) {
    const Statement *start = is_word_at(run, 0, "RUN")
                                 ? find_pipeline(script, word_at(run, index_of_pipeline(run)))
                                 : NULL;
    if (!start) continue;
    AmberPipeline pipeline = {.run = run};
    gather(script, start, &pipeline);
    pipeline.attachment = find_attachment(script, &pipeline, shader);
    if (pipeline.attachment) return pipeline;
    ARRAY_FREE(pipeline.statements);
  }
  return (AmberPipeline){0};
}

static bool read_dispatch(const Statement *run, Inputs *inputs, Error *error) {
  const uint32_t first = index_of_pipeline(run) + 1;
  if (starts_with(word_at(run, first), "DRAW_") || index_after(run, "RAYGEN")) return true;
  for (uint32_t i = 0; i < LENGTH(inputs->dispatch); i++) {
    uint64_t count = 0;
    if (!read_integer_at(run, first + i, &count, error)) return false;
    if (!count || count > MAX_WORKGROUPS) {
      return FAIL_AT(run, error, "%s workgroups are not from 1 to %d", word_at(run, first + i),
                     MAX_WORKGROUPS);
    }
    inputs->dispatch[i] = (uint32_t)count;
  }
  return true;
}

/* "SPECIALIZE ID AS TYPE VALUE". A driver is given the bits, so they are kept as an integer. */
static bool read_specializations(const Statement *attachment, Inputs *inputs, Error *error) {
  for (uint32_t i = 2; i < attachment->words.count; i++) {
    if (!is_word_at(attachment, i, "SPECIALIZE")) continue;
    const Numeric numeric = scalar_named(word_at(attachment, i + 3));
    uint64_t id = 0;
    uint64_t bits = 0;
    if (numeric.width != 32) return FAIL_AT(attachment, error, "SPECIALIZE takes a 32-bit type");
    if (!read_integer_at(attachment, i + 1, &id, error) ||
        !read_value_at(attachment, i + 4, numeric, &bits, error)) {
      return false;
    }
    ARRAY_PUSH(inputs->spec_values, (SpecValue){(uint32_t)id, .integer = (uint32_t)bits});
  }
  return true;
}

static void forget_binding(Inputs *inputs, const BufferOverride *place) {
  uint32_t kept = 0;
  FOR_EACH (const BufferOverride, other, inputs->overrides) {
    if (other->push_constants != place->push_constants ||
        other->binding.set != place->binding.set ||
        other->binding.binding != place->binding.binding) {
      inputs->overrides.items[kept++] = *other;
    }
  }
  inputs->overrides.count = kept;
}

/* Inputs give each texel four channels of 32 bits. Texels of other widths stay derived. */
static void widen_texels(AmberBuffer *buffer) {
  const DataType *type = &buffer->type;
  Text texels = {0};
  const uint32_t size = type->scalars.count * (uint32_t)sizeof(uint32_t);
  const bool is_plain =
      type->scalars.count && type->scalars.count <= 4 && type->scalars.items[0].numeric.width == 32;
  for (uint32_t at = 0; is_plain && at + size <= buffer->bytes.count; at += type->size) {
    char texel[4 * sizeof(uint32_t)] = {0};
    memcpy(texel, buffer->bytes.items + at, size);
    text_append(&texels, texel, sizeof texel);
  }
  ARRAY_FREE(buffer->bytes);
  buffer->bytes = texels;
}

static bool bind_element(const Statement *bind, const AmberBuffer *buffer, BufferOverride place,
                         Inputs *inputs, Error *error) {
  uint32_t dynamic = 0;
  uint32_t fixed = 0;
  uint32_t range = UINT32_MAX;
  if (!read_option(bind, "OFFSET", place.element, &dynamic, error) ||
      !read_option(bind, "DESCRIPTOR_OFFSET", place.element, &fixed, error) ||
      !read_option(bind, "DESCRIPTOR_RANGE", place.element, &range, error)) {
    return false;
  }
  const uint64_t start = (uint64_t)dynamic + fixed;
  if (!buffer->bytes.count) return true;
  if (start >= buffer->bytes.count || !range) {
    return FAIL_AT(bind, error, "the offset and range leave nothing of the buffer");
  }
  place.size = MIN(range, buffer->bytes.count - (uint32_t)start);
  place.bytes = arena_copy(&inputs->arena, buffer->bytes.items + start, place.size);
  ARRAY_PUSH(inputs->overrides, place);
  return true;
}

/* "BIND BUFFER NAME AS KIND ..", or BUFFER_ARRAY with several names. */
static bool read_binding(const AmberScript *script, const Statement *bind, Inputs *inputs,
                         Error *error) {
  const uint32_t after_names = index_after(bind, "AS");
  const char *kind = word_at(bind, after_names);
  BufferOverride place = {.push_constants = strcmp(kind, "push_constant") == 0};
  const bool is_buffer = starts_with(kind, "uniform") ||
                         (starts_with(kind, "storage") && strcmp(kind, "storage_image") != 0);
  if (!place.push_constants && !(is_buffer && index_after(bind, "BINDING"))) return true;
  if (!read_option(bind, "DESCRIPTOR_SET", 0, &place.binding.set, error) ||
      !read_option(bind, "BINDING", 0, &place.binding.binding, error)) {
    return false;
  }
  forget_binding(inputs, &place);
  bool read = true;
  for (uint32_t i = 2; read && i + 1 < after_names; i++, place.element++) {
    AmberBuffer buffer;
    read = read_buffer(script, bind, i, &buffer, error);
    if (read && ends_with(kind, "texel_buffer")) widen_texels(&buffer);
    read = read && bind_element(bind, &buffer, place, inputs, error);
    buffer_free(&buffer);
  }
  return read;
}

bool read_pipeline_inputs(const AmberScript *script, const AmberPipeline *pipeline, Inputs *inputs,
                          Error *error) {
  if (!pipeline->run) return true;
  FOR_EACH (const Statement *const, each, pipeline->statements) {
    if (is_word_at(*each, 0, "BIND") && !read_binding(script, *each, inputs, error)) return false;
  }
  return read_dispatch(pipeline->run, inputs, error) &&
         read_specializations(pipeline->attachment, inputs, error);
}
