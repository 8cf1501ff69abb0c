/* Buffers and other global memory. An invocation writes only what it owns, and what all share is
 * only read. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { BLOCK_SCALARS = 8, PUSHED_MEMBERS = 2 };

void emit_binding(Synthesizer *s, Id variable, uint32_t descriptors) {
  decorate(s->module, variable, SpvDecorationDescriptorSet, OPERANDS(LITERAL(0)));
  decorate(s->module, variable, SpvDecorationBinding, OPERANDS(LITERAL(s->next_binding)));
  /* The gap leaves room for a pass that splits the array. */
  s->next_binding += MAX(descriptors, 1U);
  s->bindings++;
}

Lvalue emit_buffer(Synthesizer *s, BufferSort sort, DataType *block, uint32_t descriptors) {
  static const SpvDecoration qualifiers[] = {SpvDecorationCoherent, SpvDecorationCoherent,
                                             SpvDecorationVolatile};
  const bool is_storage = sort >= READ_ONLY_BUFFER;
  const SpvStorageClass storage = sort == PUSH_CONSTANTS            ? SpvStorageClassPushConstant
                                  : is_storage && has_version(s, 3) ? SpvStorageClassStorageBuffer
                                                                    : SpvStorageClassUniform;
  block->is_block = true;
  emit_decoration(s, block->id,
                  is_storage && !has_version(s, 3) ? SpvDecorationBufferBlock : SpvDecorationBlock);
  const Id type = descriptors ? intern_array(s->module, block->id, descriptors) : block->id;
  const Id variable = build_variable(s->module, 0, storage, type, 0);
  s->has_push_constants |= sort == PUSH_CONSTANTS;
  if (sort != PUSH_CONSTANTS) emit_binding(s, variable, descriptors);
  for (uint32_t i = 0; sort == READ_ONLY_BUFFER && i < block->count; i++) {
    emit_member_decoration(s, block->id, i, SpvDecorationNonWritable);
  }
  if (sort == WRITABLE_BUFFER && !s->style.has_vulkan_memory_model &&
      chance_under(s, ATOMICS, 50, 15)) {
    const SpvDecoration qualifier = ONE_OF(s, qualifiers);
    if (chance(s, 50)) {
      emit_decoration(s, variable, qualifier);
    } else {
      emit_member_decoration(s, block->id, 0, qualifier);
    }
  }
  return (Lvalue){variable, block, storage, sort == WRITABLE_BUFFER, .descriptors = descriptors};
}

Lvalue emit_own_buffer(Synthesizer *s, DataType *type) {
  DataType *array = array_type(s, type, 0, STD430);
  const BufferSort sort = s->options.stage == STAGE_COMPUTE ? WRITABLE_BUFFER : READ_ONLY_BUFFER;
  Lvalue buffer = emit_buffer(s, sort, struct_type(s, &array, 1, STD430), 0);
  buffer.type = type;
  buffer.is_per_invocation = true;
  return buffer;
}

Lvalue emit_own_workgroup_memory(Synthesizer *s, DataType *type) {
  const Id array =
      intern_type(s->module, SpvOpTypeArray, OPERANDS(ID(type->id), ID(s->group_size_id)));
  const Id variable = build_variable(s->module, 0, SpvStorageClassWorkgroup, array, 0);
  return (Lvalue){variable, type, SpvStorageClassWorkgroup, true, .is_per_invocation = true};
}

/* It starts with an integer. Some of its members may never be read. */
static Lvalue draw_shared_buffer(Synthesizer *s, BufferSort sort, bool may_be_array) {
  const Packing packing = sort == UNIFORM_BUFFER ? STD140 : STD430;
  const uint32_t count = 1 + below(s, !has_room(s, 100)        ? 2
                                      : sort == PUSH_CONSTANTS ? PUSHED_MEMBERS + 1
                                                               : MAX_MEMBERS);
  DataType *members[MAX_MEMBERS] = {number_type(s, U32)};
  for (uint32_t i = 1; i < count; i++) {
    members[i] = sort == PUSH_CONSTANTS ? draw_leaf_type(s, STD140)
                                        : draw_nested_type(s, packing, BLOCK_SCALARS);
  }
  const uint32_t descriptors =
      may_be_array && chance_under(s, IMAGES, 50, 15) ? 2 + below(s, 2) : 0;
  if (sort == READ_ONLY_BUFFER && count > 1 && !descriptors && chance(s, 50)) {
    members[count - 1] = array_type(s, members[count - 1], 0, packing);
  }
  return emit_buffer(s, sort, struct_type(s, members, count, packing), descriptors);
}

static Lvalue draw_private_variable(Synthesizer *s) {
  DataType *type = NULL;
  do {
    type = draw_type(s);
  } while (type->has_pointer);
  /* It outlives the code that declares it, which may be dead. */
  const bool was_dead = s->scope.is_dead;
  s->scope.is_dead = false;
  const Id initializer = draw_constant(s, type).id;
  s->scope.is_dead = was_dead;
  return emit_variable(s, SpvStorageClassPrivate, type, initializer);
}

void draw_global(Synthesizer *s) {
  const bool is_compute = s->options.stage == STAGE_COMPUTE;
  const uint32_t choice = s->bindings > 6 ? 0 : below(s, 10);
  Lvalue global;
  if (choice < 3) {
    global = draw_private_variable(s);
  } else if (choice < 6 && is_compute) {
    global = emit_own_buffer(s, draw_nested_type(s, STD430, BLOCK_SCALARS));
  } else if (choice < 6 && s->input_locations < 8) {
    global = draw_stage_input(s);
  } else if (choice == 6 && !s->has_push_constants) {
    global = draw_shared_buffer(s, PUSH_CONSTANTS, false);
  } else {
    global = draw_shared_buffer(s, chance(s, 60) ? UNIFORM_BUFFER : READ_ONLY_BUFFER, true);
  }
  ARRAY_PUSH(s->globals, global);
}

Id draw_uniform_word(Synthesizer *s) {
  if (!s->uniforms.pointer) {
    s->uniforms = draw_shared_buffer(s, UNIFORM_BUFFER, false);
    ARRAY_PUSH(s->globals, s->uniforms);
  }
  return emit_load(s, emit_part_of(s, s->uniforms, 0, 0));
}

Id draw_descriptor_index(Synthesizer *s, uint32_t count, SpvCapability dynamic,
                         SpvCapability non_uniform, bool *is_non_uniform) {
  *is_non_uniform = chance(s, 50) && use_capability(s, non_uniform);
  if (!*is_non_uniform && !(chance(s, 60) && use_capability(s, dynamic))) {
    return integer_constant(s, s->style.index, below(s, count));
  }
  const Id word = *is_non_uniform ? draw_word(s) : draw_uniform_word(s);
  const Id index = emit_with_bits(s, SpvOpUMod, word, count);
  if (*is_non_uniform) emit_decoration(s, index, SpvDecorationNonUniform);
  return index;
}
