/* A Workgroup array with an element for each invocation. Nobody else touches that element, so its
 * owner can mix plain and atomic access to it. */
#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/atomic.h"
#include "transforms/core/type_literal.h"
#include "transforms/kinds.h"
#include "transforms/memory/workgroup.h"

enum { MAX_INVOCATIONS = 1024, ROOM_FOR_COUNTER = 64 };

typedef struct {
  const char *type;
  ScalarKind kind; /* Of the part that the atomic goes to. */
  Path atomic, loaded;
} Element;

static const Element elements[] = {
    {"u32", UNSIGNED},
    {"i32", SIGNED},
    {"u32[2]", UNSIGNED, {1, {1}}},
    {"{u32,i32}", SIGNED, {1, {1}}, {1, {0}}},
    {"{i32[2],u32}", SIGNED, {2, {0, 1}}, {1, {0}}},
    {"{i32,{u32,i32}}", UNSIGNED, {2, {1, 0}}},
};

/* False if the size can be specialized. */
static bool find_workgroup_size(const Module *module, Handle entry_point, uint64_t size[3]) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    uint32_t built_in = 0;
    if (find_decoration(module, id, WHOLE, SpvDecorationBuiltIn, &built_in) &&
        built_in == SpvBuiltInWorkgroupSize) {
      return opcode_at(module, handle) == SpvOpConstantComposite &&
             constant_bits(module, operand_at(module, handle, 0), &size[0]) &&
             constant_bits(module, operand_at(module, handle, 1), &size[1]) &&
             constant_bits(module, operand_at(module, handle, 2), &size[2]);
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    const uint32_t mode = operand_at(module, handle, 1);
    if (operand_at(module, handle, 0) != operand_at(module, entry_point, 1) ||
        (mode != SpvExecutionModeLocalSize && mode != SpvExecutionModeLocalSizeId)) {
      continue;
    }
    for (uint32_t i = 0; i < 3; i++) {
      size[i] = operand_at(module, handle, 2 + i);
      if (mode == SpvExecutionModeLocalSizeId && !constant_bits(module, (Id)size[i], &size[i])) {
        return false;
      }
    }
    return true;
  }
  return false;
}

static bool is_in_live_safe_code(const Step *step, Place place) {
  FOR_EACH_IN_SECTION (handle, step->module, SECTION_FUNCTIONS) {
    const Id function = result_at(step->module, handle);
    if (facts_say(step->facts, function, FACT_LIVE_SAFE) &&
        reaches_function(step->module, function, place.function)) {
      return !place.dead;
    }
  }
  return false;
}

/* Later steps may call live-safe code from any entry point of a stage that it has. */
static bool may_come_to_run(const Step *step, Handle entry_point, Place place) {
  const Module *module = step->module;
  return reaches_function(module, operand_at(module, entry_point, 1), place.function) ||
         ((stages_of_entry_point(module, entry_point) &
           callers_of(module, place.function)->stages) &&
          is_in_live_safe_code(step, place));
}

typedef struct {
  uint32_t invocations; /* In the largest workgroup that may run the place. */
  Address index;        /* Of an input that numbers them from 0. */
} Owners;

static bool count_owners(const Step *step, Place place, Owners *owners, bool *in_one_row) {
  *in_one_row = true;
  FOR_EACH_IN_SECTION (entry_point, step->module, SECTION_ENTRY_POINTS) {
    if (!may_come_to_run(step, entry_point, place)) continue;
    uint64_t size[3];
    if (!find_workgroup_size(step->module, entry_point, size) ||
        MAX(size[0], MAX(size[1], size[2])) > MAX_INVOCATIONS) {
      return false;
    }
    owners->invocations = MAX(owners->invocations, (uint32_t)(size[0] * size[1] * size[2]));
    *in_one_row &= size[1] * size[2] == 1;
  }
  return owners->invocations && owners->invocations <= MAX_INVOCATIONS;
}

static bool find_owners(const Step *step, Place place, const BuiltIns *built_ins, Owners *owners) {
  bool in_one_row = false;
  *owners = (Owners){0};
  if (!runs_only_in(step->module, place.function, STAGE_COMPUTE | STAGE_TASK | STAGE_MESH) ||
      !count_owners(step, place, owners, &in_one_row)) {
    return false;
  }
  FOR_EACH (const BuiltIn, built_in, *built_ins) {
    Address *index = &owners->index;
    const bool by_id = in_one_row && built_in->which == SpvBuiltInLocalInvocationId;
    if ((by_id || built_in->which == SpvBuiltInLocalInvocationIndex) &&
        address_of_pointer(step, place, built_in->variable, index) &&
        (!by_id || address_descend(step, place, index, literal_value(U32, 0))) &&
        is_integer(index->numeric) && index->numeric.lanes == 1 && may_load(step, place, index) &&
        !index->irrelevant && facts_say(step->facts, built_in->variable, FACT_CLEAN)) {
      return true;
    }
  }
  return false;
}

static bool has_owners(const Step *step, Place place, const void *built_ins) {
  Owners owners;
  return find_owners(step, place, built_ins, &owners);
}

static bool pick_owners(Step *step, Reference **field, Place *place, Owners *owners) {
  BuiltIns built_ins = list_built_ins(step->module);
  bool numbered = false;
  FOR_EACH (const BuiltIn, built_in, built_ins) {
    numbered |= built_in->which == SpvBuiltInLocalInvocationId ||
                built_in->which == SpvBuiltInLocalInvocationIndex;
  }
  const bool found = numbered && pick_place(step, field, has_owners, &built_ins, place) &&
                     find_owners(step, *place, &built_ins, owners);
  ARRAY_FREE(built_ins);
  return found || refuse(step, field);
}

static bool fits(const Step *step, const void *row, const void *owners) {
  LiteralType type;
  return check_type_literal(step->module, ((const Element *)row)->type, &type) &&
         has_room_in_workgroup(
             step->variant, ((const Owners *)owners)->invocations * type.size + ROOM_FOR_COUNTER);
}

static Id build_part(Builder *builder, Id pointer, const Path *path) {
  Module *module = builder->module;
  if (!path->length) return pointer;
  Operand operands[MAX_PATH + 1] = {ID(pointer)};
  for (uint32_t i = 0; i < path->length; i++) {
    operands[i + 1] = ID(intern_u32(module, path->index[i]));
  }
  const Id pointee = type_of_part(module, pointee_of(module, pointer), path);
  const Id type = intern_pointer(module, SpvStorageClassWorkgroup, pointee);
  return build(builder, SpvOpAccessChain, type, (Operands){operands, path->length + 1});
}

/* Returns the pointer to the array. The counter is like any added Workgroup memory. */
static Id build_array(Step *step, Builder *builder, Id array, bool with_counter) {
  Module *module = step->module;
  const Id u32 = intern_numeric(module, U32);
  const Id type =
      with_counter ? intern_type(module, SpvOpTypeStruct, OPERANDS(ID(u32), ID(array))) : array;
  const Id variable = build_variable(module, 0, SpvStorageClassWorkgroup, type, 0);
  facts_edit(step->facts, variable)->facts |= FACT_CLEAN | FACT_INITIALIZED;
  if (!with_counter) return variable;
  const Id counter = build_part(builder, variable, &(Path){1, {0}});
  build_atomic_reset(step, builder, counter, SpvScopeWorkgroup);
  facts_mark_pointee_irrelevant(step->facts, counter);
  return build_part(builder, variable, &(Path){1, {1}});
}

bool add_owned_element(Step *step, AddOwnedElement *message) {
  Module *module = step->module;
  Atomic atomic = {.address.storage = SpvStorageClassWorkgroup};
  Owners owners;
  if (!pick_owners(step, &message->before, &atomic.place, &owners)) return false;
  const Element *element = pick_row(step, &message->element, TABLE(elements), fits, &owners);
  if (!element) return false;
  const bool with_counter = pick_flag(step, &message->with_counter, 50);
  atomic.address.numeric = with_kind(U32, element->kind);
  if (!pick_operation(step, &message->operation, NULL, &atomic)) return false;

  Builder builder = builder_at(step, atomic.place);
  const Id type = intern_type_literal(module, element->type);
  const Id array =
      build_array(step, &builder, intern_array(module, type, owners.invocations), with_counter);
  const Id index = build_load(step, &builder, &owners.index);
  const Id pointer = intern_pointer(module, SpvStorageClassWorkgroup, type);
  const Id own = build(&builder, SpvOpAccessChain, pointer, OPERANDS(ID(array), ID(index)));
  /* The fact is held on this pointer, so other steps stay within the element too. */
  facts_mark_pointee_irrelevant(step->facts, own);
  const Id zeros = intern_null(module, type);
  build(&builder, SpvOpStore, 0, OPERANDS(ID(own), ID(zeros)));
  const Id old =
      build_atomic_on(step, &builder, build_part(&builder, own, &element->atomic), &atomic);
  if (old) facts_mark_irrelevant(step->facts, old);
  const Id part = build_part(&builder, own, &element->loaded);
  facts_mark_irrelevant(step->facts,
                        build(&builder, SpvOpLoad, pointee_of(module, part), OPERANDS(ID(part))));
  return true;
}
