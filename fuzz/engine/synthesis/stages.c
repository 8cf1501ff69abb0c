/* What each stage has of its own: execution modes, built-ins, inputs and outputs. */
#include "fuzz/engine/synthesis/synthesizer.h"

#define VEC4 with_components(F32, 4)
#define UVEC3 with_components(U32, 3)

/* A program below this size adds its checksum to one word, which takes fewer instructions. */
enum { LEAST_WITH_OWN_OUTPUT = 110 };

static Lvalue emit_built_in_variable(Synthesizer *s, SpvStorageClass storage, SpvBuiltIn built_in,
                                     DataType *type) {
  const Lvalue variable = emit_variable(s, storage, type, 0);
  decorate(s->module, variable.pointer, SpvDecorationBuiltIn, OPERANDS(LITERAL(built_in)));
  return variable;
}

Id emit_built_in(Synthesizer *s, SpvBuiltIn built_in, Numeric numeric) {
  Id variable = map_get(&s->built_ins, built_in + 1);
  if (!variable) {
    variable =
        emit_built_in_variable(s, SpvStorageClassInput, built_in, number_type(s, numeric)).pointer;
    map_put(&s->built_ins, built_in + 1, variable);
  }
  return emit_unary(s, SpvOpLoad, numeric, variable);
}

Id emit_local_index(Synthesizer *s) {
  return emit_built_in(s, SpvBuiltInLocalInvocationIndex, U32);
}

static Id emit_linear_index(Synthesizer *s) {
  const DataType *type = number_type(s, UVEC3);
  const Id place = emit_built_in(s, SpvBuiltInGlobalInvocationId, UVEC3);
  const Id groups = emit_built_in(s, SpvBuiltInNumWorkgroups, UVEC3);
  Id index = emit_extract(s, place, type, 2);
  for (uint32_t axis = 2; axis--;) {
    index = emit_binary(s, SpvOpIMul, U32, index, emit_extract(s, groups, type, axis));
    if (!axis) index = emit_binary(s, SpvOpIMul, U32, index, s->group_size_id);
    index = emit_binary(s, SpvOpIAdd, U32, index, emit_extract(s, place, type, axis));
  }
  return index;
}

/* The entry point works it out at its start, and leaves it in a variable if other functions ask. */
Id emit_own_index(Synthesizer *s) {
  if (s->options.stage != STAGE_COMPUTE) return integer_constant(s, U32, 0);
  const Builder builder = s->frame.builder;
  s->frame.builder.before = s->prologue;
  if (!s->own_index) s->own_index = emit_linear_index(s);
  if (s->frame.depth && !s->own_index_variable) {
    const Lvalue variable = emit_variable(s, SpvStorageClassPrivate, number_type(s, U32), 0);
    emit_store(s, variable, s->own_index);
    s->own_index_variable = variable.pointer;
  }
  s->frame.builder = builder;
  return s->frame.depth ? emit_unary(s, SpvOpLoad, U32, s->own_index_variable) : s->own_index;
}

Rvalue draw_built_in(Synthesizer *s, Numeric numeric, uint32_t depth) {
  static const struct {
    uint32_t stage;
    SpvBuiltIn built_in;
    Numeric numeric;
    SpvCapability capability;
  } inputs[] = {
      {STAGE_COMPUTE, SpvBuiltInLocalInvocationId, {UNSIGNED, 32, 3}},
      {STAGE_COMPUTE, SpvBuiltInWorkgroupId, {UNSIGNED, 32, 3}},
      {STAGE_COMPUTE, SpvBuiltInNumWorkgroups, {UNSIGNED, 32, 3}},
      {STAGE_VERTEX, SpvBuiltInInstanceIndex, {SIGNED, 32, 1}},
      {STAGE_VERTEX, SpvBuiltInBaseVertex, {SIGNED, 32, 1}, SpvCapabilityDrawParameters},
      {STAGE_VERTEX, SpvBuiltInDrawIndex, {UNSIGNED, 32, 1}, SpvCapabilityDrawParameters},
      {STAGE_FRAGMENT, SpvBuiltInFrontFacing, {BOOLEAN, 1, 1}},
  };
  (void)numeric, (void)depth;
  const size_t row = below(s, LENGTH(inputs));
  if (inputs[row].stage != s->options.stage ||
      (inputs[row].capability && !use_capability(s, inputs[row].capability))) {
    return (Rvalue){0};
  }
  return rvalue_of(s, emit_built_in(s, inputs[row].built_in, inputs[row].numeric));
}

/* Inputs and outputs with locations. */

static DataType *draw_interface_leaf(Synthesizer *s) {
  Numeric numeric = draw_numeric(s);
  numeric = (Numeric){numeric.kind == BOOLEAN ? UNSIGNED : numeric.kind, 32, numeric.components};
  return raw_type(s, numeric);
}

/* Only what passes between two shaders may be a struct. */
static DataType *draw_interface_type(Synthesizer *s, SpvStorageClass storage) {
  const bool is_varying = (storage == SpvStorageClassInput) == (s->options.stage == STAGE_FRAGMENT);
  DataType *leaf = draw_interface_leaf(s);
  if (!chance_under(s, AGGREGATES, 70, 25)) return leaf;
  if (is_varying && chance(s, 30)) {
    return struct_type(s, (DataType *[]){leaf, draw_interface_leaf(s)}, 2, UNPACKED);
  }
  const bool is_attachment = storage == SpvStorageClassOutput && !is_varying;
  if (leaf->is_raw && leaf->count && !is_attachment && chance(s, 50)) {
    return matrix_type(s, leaf, 2, UNPACKED);
  }
  return array_type(s, leaf, is_attachment ? 2 : 2 + below(s, 3), UNPACKED);
}

static Lvalue emit_located(Synthesizer *s, SpvStorageClass storage, DataType *type) {
  uint32_t *next = storage == SpvStorageClassInput ? &s->input_locations : &s->output_locations;
  const Lvalue variable = emit_variable(s, storage, type, 0);
  decorate(s->module, variable.pointer, SpvDecorationLocation, OPERANDS(LITERAL(*next)));
  *next += type->numeric.kind ? 1 : type->count;
  return variable;
}

/* Interpolation is not exact. */
static Lvalue emit_exact_input(Synthesizer *s, DataType *type) {
  const Lvalue input = emit_located(s, SpvStorageClassInput, type);
  if (s->options.stage == STAGE_FRAGMENT) emit_decoration(s, input.pointer, SpvDecorationFlat);
  return input;
}

Lvalue draw_stage_input(Synthesizer *s) {
  return emit_exact_input(s, draw_interface_type(s, SpvStorageClassInput));
}

Rvalue draw_varying(Synthesizer *s, Numeric numeric, uint32_t depth) {
  static const SpvDecoration qualifiers[] = {SpvDecorationCentroid, SpvDecorationNoPerspective};
  (void)depth;
  if (s->options.stage != STAGE_FRAGMENT || s->input_locations >= 12) return (Rvalue){0};
  numeric = with_components(F32, numeric.components);
  const Lvalue input = emit_located(s, SpvStorageClassInput, raw_type(s, numeric));
  if (chance(s, 40)) emit_decoration(s, input.pointer, ONE_OF(s, qualifiers));
  if (s->scope.convergence != UNIFORM || !use_capability(s, SpvCapabilityInterpolationFunction)) {
    return emit_vague_use(s, emit_load(s, input));
  }
  const Operation operation = EXTENDED(InterpolateAtCentroid) + below(s, 3);
  Operand operands[2] = {ID(input.pointer)};
  if (operation == EXTENDED(InterpolateAtSample)) operands[1] = ID(integer_constant(s, I32, 0));
  if (operation == EXTENDED(InterpolateAtOffset)) {
    operands[1] = ID(float_constant(s, with_components(F32, 2), 0.125));
  }
  return emit_vague_use(
      s, emit_op(s, operation, input.type->id, (Operands){operands, operands[1].word ? 2 : 1}));
}

/* Any statement may write it from now on. */
static void open_output(Synthesizer *s, Lvalue output) {
  emit_store(s, output, draw_value(s, output.type, 0));
  if (output.is_declaration) {
    ARRAY_PUSH(s->globals, output);
  } else {
    ARRAY_PUSH(s->frame.variables, output);
  }
}

static void draw_located_outputs(Synthesizer *s) {
  for (uint32_t i = 0; i < 2 && s->output_locations < 3 && has_room(s, 60) && chance(s, 60); i++) {
    const Lvalue output =
        emit_located(s, SpvStorageClassOutput, draw_interface_type(s, SpvStorageClassOutput));
    if (s->options.stage == STAGE_VERTEX && chance(s, 10)) {
      emit_decoration(s, output.pointer, SpvDecorationInvariant);
    }
    open_output(s, output);
  }
}

/* Prologues. */

static void draw_workgroup_size(Synthesizer *s) {
  static const uint32_t sizes[] = {1, 4, 4, 8, 8, 16};
  s->group_size = has_policy(s, SUBGROUPS) ? 8U << below(s, 2) : ONE_OF(s, sizes);
  const Id one = integer_constant(s, U32, 1);
  const bool is_specialized = has_room(s, 40) && chance_under(s, SPECIALIZATION, 50, 5);
  s->group_size_id = is_specialized ? emit_spec_constant(s, U32, s->group_size)
                                    : integer_constant(s, U32, s->group_size);
  const Operand ids[] = {ID(s->group_size_id), ID(one), ID(one)};
  if (has_version(s, 6) && (is_specialized || chance(s, 50))) {
    emit_mode(s, SpvExecutionModeLocalSizeId, (Operands){ids, 3});
    return;
  }
  const uint32_t stated = is_specialized ? 1 : s->group_size;
  emit_mode(s, SpvExecutionModeLocalSize, OPERANDS(LITERAL(stated), LITERAL(1), LITERAL(1)));
  if (!is_specialized) return;
  const Id size = declare_global(s->module, SpvOpSpecConstantComposite, number_type(s, UVEC3)->id,
                                 (Operands){ids, 3});
  decorate(s->module, size, SpvDecorationBuiltIn, OPERANDS(LITERAL(SpvBuiltInWorkgroupSize)));
}

static Id draw_compute_prologue(Synthesizer *s) {
  draw_workgroup_size(s);
  const Id index = emit_local_index(s);
  s->prologue = definition_of(s->module, index);
  DataType *word = number_type(s, U32);
  if (s->size < LEAST_WITH_OWN_OUTPUT) {
    const Lvalue buffer = emit_buffer(s, WRITABLE_BUFFER, struct_type(s, &word, 1, STD430), 0);
    s->output = emit_part_of(s, buffer, 0, 0);
    return index;
  }
  s->output = emit_own_buffer(s, word);
  const Id spread = emit_with_bits(s, SpvOpIMul, index, 2654435761);
  return emit_binary(s, SpvOpIAdd, U32, spread, emit_load(s, s->output));
}

/* As glslang has them, in a block; or as DXC has, each by itself. */
static void draw_vertex_built_ins(Synthesizer *s) {
  SpvBuiltIn names[MAX_MEMBERS] = {SpvBuiltInPosition};
  DataType *types[MAX_MEMBERS] = {raw_type(s, VEC4)};
  uint32_t count = 1;
  for (SpvBuiltIn name = SpvBuiltInClipDistance; name <= SpvBuiltInCullDistance; name++) {
    const bool clips = name == SpvBuiltInClipDistance;
    if (!has_room(s, 60) ||
        !use_capability(s, clips ? SpvCapabilityClipDistance : SpvCapabilityCullDistance)) {
      continue;
    }
    DataType *distance = raw_type(s, F32);
    names[count] = name;
    types[count++] = array_type(s, distance, 1 + below(s, 3), UNPACKED);
  }
  const uint32_t free_count = count;
  if (has_room(s, 60) && chance(s, 30)) {
    names[count] = SpvBuiltInPointSize;
    types[count++] = raw_type(s, F32);
  }
  Lvalue block = {0};
  if (has_room(s, 30) && chance(s, 60)) {
    block = emit_variable(s, SpvStorageClassOutput, struct_type(s, types, count, UNPACKED), 0);
    emit_decoration(s, block.type->id, SpvDecorationBlock);
  }
  for (uint32_t i = 0; i < count; i++) {
    if (block.pointer) {
      decorate_member(s->module, block.type->id, i, SpvDecorationBuiltIn, names[i]);
    }
    const Lvalue output =
        block.pointer ? emit_part_of(s, block, i, 0)
                      : emit_built_in_variable(s, SpvStorageClassOutput, names[i], types[i]);
    if (i < free_count) {
      open_output(s, output);
    } else {
      emit_store(s, output, float_constant(s, F32, 1));
    }
  }
  if (has_room(s, 30) && use_capability(s, SpvCapabilityShaderViewportIndexLayerEXT)) {
    const SpvBuiltIn name = chance(s, 60) ? SpvBuiltInLayer : SpvBuiltInViewportIndex;
    const Lvalue output =
        emit_built_in_variable(s, SpvStorageClassOutput, name, number_type(s, s->style.index));
    emit_store(s, output, integer_constant(s, s->style.index, 0));
  }
}

static void draw_fragment_built_ins(Synthesizer *s) {
  emit_mode(s, SpvExecutionModeOriginUpperLeft, NO_OPERANDS);
  if (!has_room(s, 60) || !chance(s, 15)) return;
  emit_mode(s, SpvExecutionModeDepthReplacing, NO_OPERANDS);
  Id depth = emit_with_bits(s, SpvOpBitwiseAnd, draw_word(s), 6);
  depth = emit_unary(s, SpvOpConvertUToF, F32, emit_with_bits(s, SpvOpIAdd, depth, 1));
  depth = emit_with_float(s, SpvOpFMul, depth, 0.125);
  emit_store(
      s, emit_built_in_variable(s, SpvStorageClassOutput, SpvBuiltInFragDepth, raw_type(s, F32)),
      depth);
}

static Id emit_pixel_number(Synthesizer *s) {
  const Id place = emit_built_in(s, SpvBuiltInFragCoord, VEC4);
  const DataType *type = number_type(s, VEC4);
  const Id x = emit_unary(s, SpvOpConvertFToU, U32, emit_extract(s, place, type, 0));
  if (!has_room(s, 30)) return x;
  const Id y = emit_unary(s, SpvOpConvertFToU, U32, emit_extract(s, place, type, 1));
  return emit_binary(s, SpvOpIAdd, U32, x, emit_with_bits(s, SpvOpIMul, y, 4099));
}

Id draw_prologue(Synthesizer *s) {
  if (s->options.stage == STAGE_COMPUTE) return draw_compute_prologue(s);
  const bool is_vertex = s->options.stage == STAGE_VERTEX;
  DataType *type = number_type(s, U32);
  s->output = emit_located(s, SpvStorageClassOutput, type);
  Id word =
      is_vertex ? emit_built_in(s, SpvBuiltInVertexIndex, s->style.index) : emit_pixel_number(s);
  word = emit_conversion(s, rvalue_of(s, word), U32).id;
  if (has_room(s, 30)) {
    word = emit_with_bits(s, SpvOpIMul, word, 2654435761);
    word = emit_binary(s, SpvOpIAdd, U32, word, emit_load(s, emit_exact_input(s, type)));
  }
  /* The outputs' first values are drawn from it. */
  set_checksum(s, word);
  (is_vertex ? draw_vertex_built_ins : draw_fragment_built_ins)(s);
  draw_located_outputs(s);
  word = emit_checksum(s);
  s->frame.registers[0] = 0;
  return word;
}

void emit_output(Synthesizer *s) {
  const Id checksum = emit_checksum(s);
  if (s->output.is_per_invocation || s->output.storage == SpvStorageClassOutput) {
    emit_store(s, s->output, checksum);
    return;
  }
  const bool has_model = s->style.has_vulkan_memory_model;
  const Id scope = integer_constant(s, U32, has_model ? SpvScopeQueueFamily : SpvScopeDevice);
  const Id relaxed = integer_constant(s, U32, 0);
  emit_op(s, SpvOpAtomicIAdd, s->output.type->id,
          OPERANDS(ID(s->output.pointer), ID(scope), ID(relaxed), ID(checksum)));
}
