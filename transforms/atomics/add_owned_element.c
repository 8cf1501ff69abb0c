/* A Workgroup array with an element for each invocation. Nobody else touches that element, so its
 * owner can mix plain and atomic access to it. */
#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/atomic.h"
#include "transforms/atomics/kinds.def"
#include "transforms/core/type_literal.h"
#include "transforms/shared/workgroup.h"

enum { ROOM_FOR_COUNTER = 64 };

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

typedef struct {
  Workgroups workgroups;
  Address index; /* Of an input that numbers their invocations from 0. */
  bool by_x;     /* It is the first component of LocalInvocationId. */
} Owners;

static bool find_owners(const Step *step, Place place, const BuiltIns *built_ins, Owners *owners) {
  *owners = (Owners){0};
  if (!runs_only_in(step->module, place.function, STAGE_COMPUTE | STAGE_TASK | STAGE_MESH) ||
      !find_workgroups(step->module, place.function, &owners->workgroups)) {
    return false;
  }
  FOR_EACH (const BuiltIn, built_in, *built_ins) {
    Address *index = &owners->index;
    owners->by_x = owners->workgroups.one_row && built_in->which == SpvBuiltInLocalInvocationId;
    if ((owners->by_x || built_in->which == SpvBuiltInLocalInvocationIndex) &&
        address_of_pointer(step, place, built_in->variable, index) &&
        (!owners->by_x || address_descend(step, place, index, literal_value(U32, 0))) &&
        is_integer(index->numeric) && index->numeric.components == 1 &&
        may_load(step, place, index) && !index->irrelevant &&
        facts_say(step->facts, built_in->variable, FACT_STORES_DEFINED)) {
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
             step->variant,
             ((const Owners *)owners)->workgroups.invocations * type.size + ROOM_FOR_COUNTER);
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
static Id build_array(Step *step, Builder *builder, const Owners *owners, Id element,
                      bool with_counter) {
  Module *module = step->module;
  const Id array = intern_array(module, element, owners->workgroups.invocations);
  const Id u32 = intern_numeric(module, U32);
  const Id type =
      with_counter ? intern_type(module, SpvOpTypeStruct, OPERANDS(ID(u32), ID(array))) : array;
  const Id variable = build_variable(module, 0, SpvStorageClassWorkgroup, type, 0);
  facts_mark_holds_defined(step->facts, variable);
  facts_mark_owned(step->facts, variable, owners->by_x);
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
  const Id array = build_array(step, &builder, &owners, type, with_counter);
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
