/* Reaches an array's element by arithmetic on a pointer to another. The chain keeps its id. */
#include <string.h>

#include "facts/inputs.h"
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/varying_pointer.h"

typedef struct {
  Module *module;
  Builder builder;
  Operand operands[1 + MAX_PATH];
  uint32_t count;
  uint32_t position; /* Of the index among the operands. */
  Id index;
  Id element; /* The type of a pointer to an element, with the stride if it needs one. */
  uint32_t stride;
} Chain;

/* Where the rest of the chain starts: `offset` elements after `base`, or at `base` if that is 0. */
typedef struct {
  Id base, offset;
} Start;

static Id point_to_element(Chain *chain, Id index) {
  chain->operands[chain->position] = ID(index);
  return build(&chain->builder, SpvOpAccessChain, chain->element,
               (Operands){chain->operands, chain->position + 1});
}

static Id zero_of(Chain *chain) {
  return intern_constant(chain->module, numeric_of(chain->module, chain->index), 0);
}

static Start from_first(Chain *chain) {
  return (Start){point_to_element(chain, zero_of(chain)), chain->index};
}

static Start by_zero(Chain *chain) {
  const Id zero = zero_of(chain);
  return (Start){point_to_element(chain, chain->index), zero};
}

static Start back_and_forth(Chain *chain) {
  const Id element = point_to_element(chain, chain->index);
  const Id back = build(&chain->builder, SpvOpSNegate, type_of(chain->module, chain->index),
                        OPERANDS(ID(chain->index)));
  return (Start){
      build(&chain->builder, SpvOpPtrAccessChain, chain->element, OPERANDS(ID(element), ID(back))),
      chain->index};
}

static Start by_difference(Chain *chain) {
  const Id first = point_to_element(chain, zero_of(chain));
  const Id element = point_to_element(chain, chain->index);
  return (Start){first, build(&chain->builder, SpvOpPtrDiff, type_of(chain->module, chain->index),
                              OPERANDS(ID(element), ID(first)))};
}

static Start by_address(Chain *chain) {
  Builder *builder = &chain->builder;
  const Id first = build_address_of(builder, point_to_element(chain, zero_of(chain)), WIDE_ADDRESS);
  const Id type = type_of(chain->module, first);
  const Id stride = intern_constant(chain->module, WIDE_ADDRESS, chain->stride);
  const Id index = build(builder, SpvOpSConvert, type, OPERANDS(ID(chain->index)));
  const Id bytes = build(builder, SpvOpIMul, type, OPERANDS(ID(index), ID(stride)));
  return (Start){build_pointer_at(builder, chain->element,
                                  build(builder, SpvOpIAdd, type, OPERANDS(ID(first), ID(bytes))))};
}

typedef struct {
  const char *name;
  Start (*build)(Chain *chain);
} Form;

static const Form forms[] = {{"from_first", from_first},
                             {"by_zero", by_zero},
                             {"back_and_forth", back_and_forth},
                             {"by_difference", by_difference},
                             {"by_address", by_address}};

/* With robust access an index may be far out of range, and then no distance is promised. */
static bool fits(const Step *step, const void *row, const void *context) {
  const Module *module = step->module;
  const Form *form = row;
  const Place *place = context;
  const Id result = result_at(module, place->before);
  if (form->build == by_address) {
    return is_physical(module, result) && is_usable(module, WIDE_ADDRESS);
  }
  if (form->build == by_difference &&
      (is_physical(module, result) || module->version < SPIRV_VERSION(1, 4))) {
    return false;
  }
  return form->build == from_first || form->build == by_zero || place->dead ||
         !facts_may_be_out_of_range(step->facts, result);
}

/* The type that an operand of a chain indexes. */
static Id indexed_by(const Module *module, Handle chain, uint32_t position) {
  Id type = pointee_of(module, operand_at(module, chain, 0));
  for (uint32_t i = 1; i < position; i++) {
    uint64_t member = 0;
    constant_bits(module, operand_at(module, chain, i), &member);
    type = member_type(module, type, (uint32_t)member);
  }
  return type;
}

static bool indexes_array(const Step *step, uint32_t position, const void *context) {
  const Module *module = step->module;
  const Handle chain = ((const Place *)context)->before;
  if (!position || position >= operands_at(module, chain).count) return false;
  const Id array = indexed_by(module, chain, position);
  return is_array_type(module, array) && !holds_matrix(module, array) &&
         numeric_of(module, operand_at(module, chain, position)).width == 32 &&
         (storage_of(module, result_at(module, chain)) == SpvStorageClassWorkgroup ||
          has_decoration(module, array, SpvDecorationArrayStride));
}

static bool can_step(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Operands operands = operands_at(module, place.before);
  bool has_array = false;
  for (uint32_t i = 1; i < operands.count; i++) {
    /* An index may be used twice. */
    const Id index = operands.items[i].word;
    if (i > MAX_PATH || facts_say(step->facts, index, FACT_IRRELEVANT | FACTS_THAT_RESERVE) ||
        has_decoration(module, index, SpvDecorationRelaxedPrecision)) {
      return false;
    }
    has_array = has_array || indexes_array(step, i, &place);
  }
  return has_array && may_vary(step, place.function, result_at(module, place.before));
}

static uint32_t random_position(Random *random) {
  return 1 + random_below(random, random_chance(random, 50) ? 4 : MAX_PATH);
}

bool step_pointer(Step *step, StepPointer *message) {
  Module *module = step->module;
  Place place;
  Chain chain = {module};
  if (!may_have_varying_pointers(module)) return refuse(step, &message->chain);
  if (!pick_instruction(step, &message->chain, is_access_chain, can_step, NULL, &place) ||
      !pick_number(step, &message->operand, random_position, indexes_array, &place,
                   &chain.position)) {
    return false;
  }
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &place);
  if (!form) return false;

  const Id result = result_at(module, place.before);
  const SpvStorageClass storage = storage_of(module, result);
  const Id array = indexed_by(module, place.before, chain.position);
  mark_as_varying(step, result);
  chain.builder = builder_at(step, place);
  chain.count = operands_at(module, place.before).count;
  memcpy(chain.operands, operands_at(module, place.before).items, chain.count * sizeof(Operand));
  chain.index = chain.operands[chain.position].word;
  if (storage != SpvStorageClassWorkgroup) {
    find_decoration(module, array, WHOLE, SpvDecorationArrayStride, &chain.stride);
  }
  chain.element =
      intern_strided_pointer(module, storage, member_type(module, array, 0), chain.stride);
  const Start start = form->build(&chain);
  const uint32_t first = chain.position - (start.offset != 0);
  chain.operands[chain.position] = ID(start.offset);
  chain.operands[first] = ID(start.base);
  module_rewrite(module, place.before, start.offset ? SpvOpPtrAccessChain : SpvOpAccessChain,
                 type_of(module, result), (Operands){chain.operands + first, chain.count - first});
  return true;
}
