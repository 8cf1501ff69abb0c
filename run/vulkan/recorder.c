#include "run/vulkan/recorder.h"

#include "ir/intern.h"
#include "run/raster.h"
#include "run/vulkan/partner.h"

bool needs_recorder(const Shader *shader) {
  /* With these, the depth attachment need not show a discard, or what was written. */
  static const SpvExecutionMode modes[] = {SpvExecutionModeEarlyFragmentTests,
                                           SpvExecutionModeDepthGreater, SpvExecutionModeDepthLess,
                                           SpvExecutionModeDepthUnchanged};
  for (size_t i = 0; i < LENGTH(modes); i++) {
    if (has_mode(shader, modes[i])) return true;
  }
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    const bool is_colour = scalar->site.space == SPACE_LOCATION && !scalar->site.second &&
                           scalar->leaf.numeric.width == 32;
    if (!is_colour && !is_built_in(scalar, SpvBuiltInFragDepth)) return true;
  }
  return shader->model == SpvExecutionModelVertex;
}

typedef struct {
  Shader *shader;
  Builder body;
  Id buffer;
  Id first_word; /* Of the invocation's record. */
} Recorder;

static void wrap_entry_point(Module *module, Handle entry_point, Builder *body) {
  const Id original = operand_at(module, entry_point, 1);
  const Id wrapper = build_function(module, 0, &(Words){0}, body);
  module_set_operand(module, entry_point, 1, wrapper);
  /* An entry point cannot be called. */
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    if (operand_at(module, handle, 1) == original) module_remove(module, handle);
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, handle, 0) == original) module_set_operand(module, handle, 0, wrapper);
  }
  body->before = module_insert(module, body->before, SpvOpReturn, 0, 0, NO_OPERANDS);
  build_call(body, original, &(Words){0});
}

static Id declare_buffer(Module *module, Binding binding) {
  const bool is_old = module->version < SPIRV_VERSION(1, 3);
  const Id word = intern_numeric(module, U32);
  const Id words = declare_global(module, SpvOpTypeRuntimeArray, 0, OPERANDS(ID(word)));
  const Id block = declare_global(module, SpvOpTypeStruct, 0, OPERANDS(ID(words)));
  decorate(module, words, SpvDecorationArrayStride, OPERANDS(LITERAL(sizeof(uint32_t))));
  decorate(module, block, is_old ? SpvDecorationBufferBlock : SpvDecorationBlock, NO_OPERANDS);
  decorate_member(module, block, 0, SpvDecorationOffset, 0);
  const Id buffer = build_variable(
      module, 0, is_old ? SpvStorageClassUniform : SpvStorageClassStorageBuffer, block, 0);
  decorate(module, buffer, SpvDecorationDescriptorSet, OPERANDS(LITERAL(binding.set)));
  decorate(module, buffer, SpvDecorationBinding, OPERANDS(LITERAL(binding.binding)));
  return buffer;
}

static Id load_scalar(Recorder *recorder, const InterfaceScalar *scalar) {
  const Id type = pointee_of(recorder->shader->module, scalar->variable);
  return load(&recorder->body, point_to_scalar(&recorder->body, recorder->shader, scalar->variable,
                                               type, scalar->slot));
}

/* An entry point may have only one variable for it. */
static Id load_built_in(Recorder *recorder, SpvBuiltIn which, Numeric numeric) {
  Module *module = recorder->body.module;
  const InterfaceScalar *scalar = find_built_in(&recorder->shader->inputs, which);
  Id pointer = scalar ? scalar->variable
                      : declare_built_in(module, which, SpvStorageClassInput,
                                         intern_numeric(module, numeric));
  if (scalar && scalar->member != WHOLE) {
    const Id type =
        intern_pointer(module, SpvStorageClassInput,
                       member_type(module, pointee_of(module, pointer), scalar->member));
    const Id member = intern_u32(module, scalar->member);
    pointer = build(&recorder->body, SpvOpAccessChain, type, OPERANDS(ID(pointer), ID(member)));
  }
  return load(&recorder->body, pointer);
}

static Id extract(Builder *body, Id vector, uint32_t index) {
  const Id type = member_type(body->module, type_of(body->module, vector), 0);
  return build(body, SpvOpCompositeExtract, type, OPERANDS(ID(vector), LITERAL(index)));
}

static Id with_constant(Builder *body, SpvOp opcode, Id value, uint32_t constant) {
  return operate(body, opcode, value, intern_u32(body->module, constant));
}

/* The inverse of pixel_of. */
static Id number_fragment(Recorder *recorder) {
  Builder *body = &recorder->body;
  const Id coordinates = load_built_in(recorder, SpvBuiltInFragCoord, (Numeric){FLOATING, 32, 4});
  Id number = intern_u32(body->module, 0);
  for (uint32_t axis = 0; axis < 2; axis++) {
    const Id whole = convert(body, extract(body, coordinates, axis), U32);
    const Id place = with_constant(body, SpvOpISub, whole, axis ? GRID_TOP : GRID_LEFT);
    for (uint32_t bit = 0; 1U << bit < GRID_SIZE; bit++) {
      const Id part = with_constant(body, SpvOpBitwiseAnd, place, 1U << bit);
      number = operate(body, SpvOpBitwiseOr, number,
                       with_constant(body, SpvOpShiftLeftLogical, part, bit + axis));
    }
  }
  return number;
}

static void store_word(Recorder *recorder, uint32_t offset, Id word) {
  Builder *body = &recorder->body;
  Module *module = body->module;
  const Id index = with_constant(body, SpvOpIAdd, recorder->first_word, offset);
  const Id zero = intern_u32(module, 0);
  const Id type =
      intern_pointer(module, storage_of(module, recorder->buffer), type_of(module, word));
  store(body,
        build(body, SpvOpAccessChain, type, OPERANDS(ID(recorder->buffer), ID(zero), ID(index))),
        word);
}

static void store_field(Recorder *recorder, uint32_t field, Id value) {
  Builder *body = &recorder->body;
  const Numeric numeric = numeric_of(body->module, value);
  const Numeric words = {UNSIGNED, 32, numeric.width == 64 ? 2 : 1};
  if (numeric.width < 32) value = convert(body, value, (Numeric){numeric.kind, 32, 1});
  if (!is_same_numeric(numeric_of(body->module, value), words)) {
    value = build(body, SpvOpBitcast, intern_numeric(body->module, words), OPERANDS(ID(value)));
  }
  for (uint32_t i = 0; i < words.components; i++) {
    store_word(recorder, 2 * field + i, words.components > 1 ? extract(body, value, i) : value);
  }
}

Binding add_recorder(Module *copy, Shader *shader) {
  Binding binding = {0};
  while (variable_at_binding(copy, binding, 0)) binding.binding++;
  Recorder recorder = {shader, .buffer = declare_buffer(copy, binding)};
  Builder *body = &recorder.body;
  wrap_entry_point(copy, shader->entry_point, body);
  const Id number = shader->model == SpvExecutionModelVertex
                        ? convert(body, load_built_in(&recorder, SpvBuiltInVertexIndex, U32), U32)
                        : number_fragment(&recorder);
  recorder.first_word = with_constant(body, SpvOpIMul, number, 2 * record_length(shader));
  store_field(&recorder, 0, intern_u32(copy, 1));
  for (uint32_t i = 0; i < shader->outputs.count; i++) {
    const InterfaceScalar *scalar = &shader->outputs.items[i];
    if (is_accessed(shader, scalar)) store_field(&recorder, 1 + i, load_scalar(&recorder, scalar));
  }
  return binding;
}

uint32_t count_invocations(const Shader *shader) {
  if (shader->model == SpvExecutionModelVertex) return VERTEX_COUNT;
  return shader->model == SpvExecutionModelFragment ? FRAGMENT_COUNT : 0;
}

size_t records_size(const Shader *shader) {
  return sizeof(RecordField) * record_length(shader) * count_invocations(shader);
}

static Output output_from(const InterfaceScalar *scalar, uint32_t invocation, RecordField field) {
  const Numeric numeric = scalar->leaf.numeric;
  Output output = {scalar->site, numeric, field & width_mask(numeric.width)};
  output.site.element = invocation;
  if (numeric.kind == FLOATING && numeric.width == 16) {
    output.bits = float_to_bits(float_from_bits(field, 32), 16);
  }
  return output;
}

Output as_recorded(Output output) {
  const Numeric numeric = output.numeric;
  if (numeric.kind != FLOATING || numeric.width != 16) return output;
  output.numeric.width = 32;
  output.bits = float_to_bits(float_from_bits(output.bits, 16), 32);
  return output;
}

void collect_records(const Shader *shader, const uint8_t *records, Outcome *outcome) {
  const uint32_t size = sizeof(RecordField);
  for (uint32_t number = 0; number < count_invocations(shader); number++) {
    const uint8_t *field = records + (size_t)number * record_length(shader) * size;
    if (!read_scalar(field, size)) {
      ARRAY_PUSH(outcome->outputs, discard_output(number));
      continue;
    }
    FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
      field += size;
      if (!is_accessed(shader, scalar)) continue;
      ARRAY_PUSH(outcome->outputs, output_from(scalar, number, read_scalar(field, size)));
    }
  }
}
