/* Routes an operand through two struct types of one shape, which a consumer may take for one. */
#include "ir/cfg.h"
#include "ir/intern.h"
#include "transforms/composites/kinds.def"
#include "transforms/shared/guard.h"
#include "transforms/shared/round_trip.h"
#include "transforms/shared/split.h"

enum { MAX_PADDING = 2, MAX_DEEP_SIZE = 96 };

static bool is_aggregate(const Module *module, Id type) {
  return opcode_of(module, type) == SpvOpTypeStruct || opcode_of(module, type) == SpvOpTypeArray;
}

/* The twin has no decorations, and so no layout. */
static Id declare_twin(Module *module, Id type) {
  if (!is_aggregate(module, type)) return type;
  Operand operands[MAX_PARTS];
  const uint32_t count = operands_at(module, definition_of(module, type)).count;
  for (uint32_t i = 0; i < count; i++) {
    operands[i] = ID(declare_twin(module, operand_of(module, type, i)));
  }
  return declare_global(module, opcode_of(module, type), 0, (Operands){operands, count});
}

static Id convert(Builder *builder, Id value, Id type, bool by_members) {
  const Module *module = builder->module;
  if (type_of(module, value) == type) return value;
  if (!by_members) return build(builder, SpvOpCopyLogical, type, OPERANDS(ID(value)));
  Operand members[MAX_PARTS];
  const uint32_t count = member_count(module, type);
  for (uint32_t i = 0; i < count; i++) {
    const Id member = build_extract(builder, value, path_to(i));
    members[i] = ID(convert(builder, member, member_type(module, type, i), true));
  }
  return build(builder, SpvOpCompositeConstruct, type, (Operands){members, count});
}

static Id through_phi(Step *step, Place *place, const Guard *guard, Id value, bool or_null) {
  Module *module = step->module;
  const Id type = type_of(module, value);
  const Id header = place->block;
  const Id dead = insert_dead_block(step, *place, guard);
  const Path last = or_null ? (Path){0} : path_to(member_count(module, type) - 1);
  Builder in_dead_block = {module, block_of(module, dead)->terminator};
  const Id other = build_insert(
      &in_dead_block, intern_null(module, type_of_part(module, type, &last)), value, last);
  locate_place(step, place->before, place);
  Builder builder = builder_at(step, *place);
  return build(&builder, SpvOpPhi, type, OPERANDS(ID(value), ID(header), ID(other), ID(dead)));
}

static Id through_variable(Builder *builder, Id function, Id value) {
  const Id type = type_of(builder->module, value);
  /* A variable may have no layout. */
  if (type_info(builder->module, type).decorated) return value;
  const Id variable = build_variable(builder->module, function, SpvStorageClassFunction, type, 0);
  build(builder, SpvOpStore, 0, OPERANDS(ID(variable), ID(value)));
  return build(builder, SpvOpLoad, type, OPERANDS(ID(variable)));
}

static Id through_call(Builder *builder, Id value) {
  Module *module = builder->module;
  Id type = type_of(module, value);
  Builder body;
  const Id function = build_function(module, type, &(Words){.items = &type, .count = 1}, &body);
  build_return(&body, parameter_of(module, function, 0));
  return build_call(builder, function, &(Words){.items = &value, .count = 1});
}

static Id declare_struct(Module *module, uint32_t padding, Id last, bool named) {
  Operand members[MAX_PADDING + 1];
  for (uint32_t i = 0; i < padding; i++) members[i] = ID(intern_numeric(module, U32));
  members[padding] = ID(last);
  const Id type = declare_global(module, SpvOpTypeStruct, 0, (Operands){members, padding + 1});
  /* No name may follow an OpModuleProcessed. */
  if (named && opcode_at(module, module->section_end[SECTION_DEBUG]) != SpvOpModuleProcessed) {
    const uint32_t name = 'T' | 'w' << 8 | 'i' << 16 | 'n' << 24;
    module_append(module, SECTION_DEBUG, SpvOpName, 0, 0,
                  OPERANDS(ID(type), LITERAL(name), LITERAL(0)));
  }
  return type;
}

static uint32_t random_padding(Random *random) { return random_below(random, MAX_PADDING + 1); }

static bool is_padding_count(const Step *step, uint32_t padding, const void *context) {
  (void)step;
  (void)context;
  return padding <= MAX_PADDING;
}

static bool can_round_trip_and_branch(const Step *step, Use use) {
  return can_round_trip(step, use) && can_nest(step, use.place, NULL);
}

bool add_twin_struct(Step *step, AddTwinStruct *message) {
  Module *module = step->module;
  Use use;
  Guard guard;
  uint32_t padding = 0;
  const bool has_phis = is_generating(step) ? by_chance(step, 80) : message->guard != NULL;
  if (!pick_round_trip(step, &message->use, has_phis ? can_round_trip_and_branch : can_round_trip,
                       &use) ||
      !pick_number(step, &message->padding, random_padding, is_padding_count, NULL, &padding) ||
      (has_phis && !pick_guard(step, &message->guard, use.place, &guard))) {
    return false;
  }
  const Id type = type_of(module, use.id);
  const bool deep =
      pick_flag(step, &message->deep, 70) && type_info(module, type).size <= MAX_DEEP_SIZE;
  const bool named = pick_flag(step, &message->named, 50);
  const bool has_variables = pick_flag(step, &message->through_variables, 80);
  const bool has_calls = pick_flag(step, &message->through_calls, 70);
  const bool or_null = pick_flag(step, &message->null_in_phis, 5);
  const bool by_members =
      pick_flag(step, &message->by_members, 20) || module->version < SPIRV_VERSION(1, 4);

  Id twins[2];
  twins[0] = declare_struct(module, padding, type, named);
  twins[1] = declare_struct(module, padding, deep ? declare_twin(module, type) : type, named);
  Place place = has_phis ? leave_loop_header(step, use.place) : use.place;
  Builder builder = builder_at(step, place);
  Operand members[MAX_PADDING + 1];
  for (uint32_t i = 0; i < padding; i++) members[i] = ID(intern_u32(module, i));
  members[padding] = ID(use.id);
  Id value = build(&builder, SpvOpCompositeConstruct, twins[0], (Operands){members, padding + 1});
  for (size_t i = 0; i < LENGTH(twins); i++) {
    value = convert(&builder, value, twins[i], by_members);
    if (has_phis) value = through_phi(step, &place, &guard, value, or_null);
    if (has_variables) value = through_variable(&builder, place.function, value);
    if (has_calls) value = through_call(&builder, value);
  }
  value = convert(&builder, build_extract(&builder, value, path_to(padding)), type, by_members);
  mark_as_copy(step, use, value);
  replace_operand(module, use.user, use.index, value);
  return true;
}
