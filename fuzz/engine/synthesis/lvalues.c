/* Memory: finding a part of what is in scope, addressing it, loading it and storing it. */
#include "fuzz/engine/synthesis/synthesizer.h"

bool is_the_type(const DataType *type, const void *context) { return type == context; }

bool is_number_type(const DataType *type, const void *context) {
  (void)context;
  return type->numeric.kind != NOT_NUMERIC;
}

/* It can be loaded and stored as a whole, and leads to a number. */
bool is_movable_type(const DataType *type, const void *context) {
  (void)context;
  return (type->scalars || type->has_pointer) && type->scalars <= 24 && !type->is_block &&
         type->opcode != SpvOpTypeRuntimeArray;
}

static uint32_t distinct_parts(const DataType *type) {
  if (type->opcode == SpvOpTypeStruct) return type->count;
  return type->count || type->opcode == SpvOpTypeRuntimeArray;
}

static bool holds(const DataType *type, const LvalueWish *wish) {
  bool is_found = wish->test(type, wish->context);
  for (uint32_t i = 0; i < distinct_parts(type) && !is_found; i++) {
    is_found = holds(type->parts[i], wish);
  }
  return is_found;
}

static Id draw_remainder(Synthesizer *s, Id length, uint32_t depth) {
  const Id word = depth ? draw_number(s, U32, depth - 1).id : draw_word(s);
  return emit_binary(s, SpvOpUMod, U32, word, emit_conversion(s, rvalue_of(s, length), U32).id);
}

Id draw_index(Synthesizer *s, uint32_t count, uint32_t depth) {
  const Id subscript = chance(s, 60) ? draw_subscript(s, count) : 0;
  if (subscript) return subscript;
  const Numeric numeric = chance(s, 90) ? s->style.index : draw_numeric_of(s, SIGNED, 1);
  if (!depth || chance(s, 50)) return integer_constant(s, numeric, below(s, count));
  if (count & (count - 1) && chance(s, 60)) {
    return draw_remainder(s, intern_u32(s->module, count), depth - 1);
  }
  return clamp_index(&s->frame.builder, draw_number(s, numeric, depth - 1).id, count);
}

/* An access chain that is not written yet. The lvalue has its base, and the type of its result. */
typedef struct {
  Lvalue lvalue;
  OperandList indices;
} Chain;

static Lvalue emit_chain(Synthesizer *s, Chain *chain) {
  Lvalue *lvalue = &chain->lvalue;
  if (!chain->indices.count) return *lvalue;
  const SpvOp opcode =
      chance(s, s->style.oddities / 2) ? SpvOpInBoundsAccessChain : SpvOpAccessChain;
  const Id type = intern_pointer(s->module, lvalue->storage, lvalue->type->id);
  const Id id = emit_op(s, opcode, type, OPERANDS(ID(lvalue->pointer)));
  module_add_operands(s->module, definition_of(s->module, id),
                      (Operands){chain->indices.items, chain->indices.count});
  ARRAY_FREE(chain->indices);
  if (lvalue->is_non_uniform) emit_decoration(s, id, SpvDecorationNonUniform);
  *lvalue = (Lvalue){id, lvalue->type, lvalue->storage, lvalue->is_writable,
                     .is_non_uniform = lvalue->is_non_uniform};
  return *lvalue;
}

static void extend_chain(Synthesizer *s, Chain *chain, uint32_t member, Id index) {
  if (!index) index = integer_constant(s, s->style.index, member);
  ARRAY_PUSH(chain->indices, ID(index));
  chain->lvalue.type = part_type(chain->lvalue.type, member);
}

static Chain start_chain(Synthesizer *s, Lvalue root) {
  Chain chain = {root};
  if (root.descriptors) {
    const bool is_storage = root.type->packing == STD430;
    const Id index = draw_descriptor_index(
        s, root.descriptors,
        is_storage ? SpvCapabilityStorageBufferArrayDynamicIndexing
                   : SpvCapabilityUniformBufferArrayDynamicIndexing,
        is_storage ? SpvCapabilityStorageBufferArrayNonUniformIndexing : SpvCapabilityMax,
        &chain.lvalue.is_non_uniform);
    ARRAY_PUSH(chain.indices, ID(index));
  } else if (root.is_per_invocation) {
    const bool is_buffer = root.storage != SpvStorageClassWorkgroup;
    const Id member = is_buffer ? integer_constant(s, s->style.index, 0) : 0;
    const Id index = is_buffer ? emit_own_index(s) : emit_local_index(s);
    if (is_buffer) ARRAY_PUSH(chain.indices, ID(member));
    ARRAY_PUSH(chain.indices, ID(index));
  }
  return chain;
}

Lvalue emit_part_of(Synthesizer *s, Lvalue whole, uint32_t member, Id index) {
  Chain chain = start_chain(s, whole);
  extend_chain(s, &chain, member, index);
  return emit_chain(s, &chain);
}

/* An index into push constants would have to be uniform. */
static Id draw_element(Synthesizer *s, const Chain *chain, uint32_t depth) {
  const DataType *type = chain->lvalue.type;
  if (type->opcode == SpvOpTypeRuntimeArray) {
    const Id block = chain->lvalue.pointer;
    const uint32_t last = member_count(s->module, pointee_of(s->module, block)) - 1;
    const Id length =
        emit_op(s, SpvOpArrayLength, number_type(s, U32)->id, OPERANDS(ID(block), LITERAL(last)));
    return draw_remainder(s, length, depth);
  }
  if (type->length && chance(s, 50)) return draw_remainder(s, type->length, depth);
  const bool is_fixed =
      chain->lvalue.storage == SpvStorageClassPushConstant || (type->numeric.kind && chance(s, 80));
  return is_fixed ? integer_constant(s, s->style.index, below(s, type->count))
                  : draw_index(s, type->count, depth);
}

Lvalue draw_part_of(Synthesizer *s, Lvalue root, LvalueWish wish, uint32_t depth) {
  Chain chain = start_chain(s, root);
  for (;;) {
    const DataType *type = chain.lvalue.type;
    uint32_t member = 0;
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < distinct_parts(type); i++) {
      if (holds(type->parts[i], &wish) && !below(s, ++candidates)) member = i;
    }
    const uint32_t stops = type->numeric.kind ? 70 : 35;
    if (wish.test(type, wish.context) && (!candidates || chance(s, stops))) break;
    if (type->opcode != SpvOpTypeRuntimeArray && chance(s, s->style.split_chains)) {
      emit_chain(s, &chain);
    }
    const Id index = type->opcode == SpvOpTypeStruct ? 0 : draw_element(s, &chain, depth);
    extend_chain(s, &chain, member, index);
  }
  return emit_chain(s, &chain);
}

static bool suits(const Lvalue *root, const LvalueWish *wish) {
  const SpvStorageClass storage = root->storage;
  const bool is_shared = storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
                         storage != SpvStorageClassOutput;
  return (root->is_writable || !wish->for_writing) && (is_shared || !wish->is_for_atomics) &&
         holds(root->type, wish);
}

bool draw_lvalue(Synthesizer *s, LvalueWish wish, uint32_t depth, Lvalue *lvalue) {
  uint32_t total = 0;
  FOR_EACH (const Lvalue, root, s->globals) {
    if (suits(root, &wish) && !below(s, ++total)) *lvalue = *root;
  }
  /* The later a variable was declared, the likelier it is. */
  uint32_t weight = 0;
  FOR_EACH (const Lvalue, root, s->frame.variables) {
    if (!suits(root, &wish)) continue;
    weight = MIN(weight + 1, 4U);
    total += weight;
    if (below(s, total) < weight) *lvalue = *root;
  }
  if (total) *lvalue = draw_part_of(s, *lvalue, wish, depth);
  return total;
}

Lvalue lvalue_behind(Id pointer, const DataType *type) {
  return (Lvalue){pointer, type->parts[0], type->storage, type->is_writable};
}

/* Returns how many it has filled in. */
static uint32_t draw_memory_operands(Synthesizer *s, Lvalue lvalue, Operand operands[2]) {
  if (lvalue.storage == SpvStorageClassPhysicalStorageBuffer) {
    operands[0] = LITERAL(SpvMemoryAccessAlignedMask);
    operands[1] = LITERAL(lvalue.type->alignment);
    return 2;
  }
  if (!chance(s, s->style.oddities / 8)) return 0;
  operands[0] = LITERAL(chance(s, 50) ? SpvMemoryAccessVolatileMask : SpvMemoryAccessMaskNone);
  return 1;
}

Id emit_load(Synthesizer *s, Lvalue lvalue) {
  Chain chain = start_chain(s, lvalue);
  Operand operands[3] = {ID(emit_chain(s, &chain).pointer)};
  const uint32_t count = 1 + draw_memory_operands(s, lvalue, operands + 1);
  return emit_op(s, SpvOpLoad, lvalue.type->id, (Operands){operands, count});
}

void emit_store(Synthesizer *s, Lvalue lvalue, Id value) {
  Chain chain = start_chain(s, lvalue);
  Operand operands[4] = {ID(emit_chain(s, &chain).pointer), ID(value)};
  const uint32_t count = 2 + draw_memory_operands(s, lvalue, operands + 2);
  emit_op(s, SpvOpStore, 0, (Operands){operands, count});
}

Lvalue emit_variable(Synthesizer *s, SpvStorageClass storage, DataType *type, Id initializer) {
  Lvalue variable = {0, type, storage, storage != SpvStorageClassInput, true};
  if (storage == SpvStorageClassFunction) {
    const Operand operands[] = {LITERAL(storage), ID(initializer)};
    Builder entry = {s->module, next_of(s->module, s->frame.entry)};
    variable.pointer = build(&entry, SpvOpVariable, intern_pointer(s->module, storage, type->id),
                             (Operands){operands, initializer ? 2 : 1});
  } else {
    variable.pointer = build_variable(s->module, 0, storage, type->id, initializer);
  }
  if (type->storage == SpvStorageClassPhysicalStorageBuffer) {
    emit_decoration(s, variable.pointer, SpvDecorationAliasedPointer);
  }
  return variable;
}

static void draw_contents(Synthesizer *s, Lvalue lvalue) {
  const DataType *type = lvalue.type;
  if (!type->count || type->length || type->count > MAX_MEMBERS || !chance(s, 25)) {
    emit_store(s, lvalue, draw_value(s, lvalue.type, SHALLOW));
    return;
  }
  for (uint32_t i = 0; i < type->count; i++) draw_contents(s, emit_part_of(s, lvalue, i, 0));
}

Lvalue draw_local(Synthesizer *s, DataType *type) {
  const Id initializer = !type->has_pointer && chance(s, 15) ? draw_constant(s, type).id : 0;
  const Lvalue variable = emit_variable(s, SpvStorageClassFunction, type, initializer);
  if (!initializer) draw_contents(s, variable);
  return variable;
}
