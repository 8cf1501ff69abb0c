/* Equal forms of instructions on composites. Each keeps its result id, and so its facts. */
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#include "ir/effects.h"
#include "ir/intern.h"
#include "transforms/composites/kinds.def"
#include "transforms/shared/operand_rules.h"
#include "transforms/shared/parts.h"

typedef struct {
  Step *step; /* Null until the picks are made. */
  Module *module;
  Builder builder;
  SpvOp opcode;
  Id type;
  Operand operands[MAX_PARTS];
  uint32_t count;
  uint32_t variety;
  const Guard *guard; /* May be null. */
} Rewrite;

static Id operand(const Rewrite *rewrite, uint32_t index) { return rewrite->operands[index].word; }

static uint32_t parts_of(const Rewrite *rewrite, uint32_t index) {
  return member_count(rewrite->module, type_of(rewrite->module, operand(rewrite, index)));
}

static Id part_of(Rewrite *rewrite, uint32_t index, uint32_t part) {
  return build_extract(&rewrite->builder, operand(rewrite, index), path_to(part));
}

static void become(Rewrite *rewrite, SpvOp opcode, Operands operands) {
  module_rewrite(rewrite->module, rewrite->builder.before, opcode, rewrite->type, operands);
}

typedef Id PartMaker(Rewrite *rewrite, Id type, uint32_t index);

static void become_construct(Rewrite *rewrite, PartMaker *make) {
  Operand parts[MAX_PARTS];
  const uint32_t count = member_count(rewrite->module, rewrite->type);
  const Id type = member_type(rewrite->module, rewrite->type, 0);
  for (uint32_t i = 0; i < count; i++) parts[i] = ID(make(rewrite, type, i));
  become(rewrite, SpvOpCompositeConstruct, (Operands){parts, count});
}

/* Combines a term for each part of the first operand. */
static void become_fold(Rewrite *rewrite, SpvOp opcode, PartMaker *make) {
  const uint32_t last = parts_of(rewrite, 0) - 1;
  Id total = make(rewrite, rewrite->type, 0);
  for (uint32_t i = 1; i < last; i++) {
    const Id term = make(rewrite, rewrite->type, i);
    total = build(&rewrite->builder, opcode, rewrite->type, OPERANDS(ID(total), ID(term)));
  }
  const Id term = make(rewrite, rewrite->type, last);
  become(rewrite, opcode, OPERANDS(ID(total), ID(term)));
}

/* Reductions and products. */

static Id component_of_first(Rewrite *rewrite, Id type, uint32_t index) {
  (void)type;
  return part_of(rewrite, 0, index);
}

static void expand_any_or_all(Rewrite *rewrite) {
  become_fold(rewrite, rewrite->opcode == SpvOpAny ? SpvOpLogicalOr : SpvOpLogicalAnd,
              component_of_first);
}

/* A part or a term of a product, which is a smaller product of parts of its operands. */
static Id smaller_product(Rewrite *rewrite, Id type, uint32_t index) {
  static const struct {
    SpvOp opcode;
    bool splits[2];
  } smaller[] = {
      {SpvOpFMul, {true, false}},              /* VectorTimesScalar */
      {SpvOpVectorTimesScalar, {true, false}}, /* MatrixTimesScalar */
      {SpvOpDot, {false, true}},               /* VectorTimesMatrix */
      {SpvOpVectorTimesScalar, {true, true}},  /* MatrixTimesVector */
      {SpvOpMatrixTimesVector, {false, true}}, /* MatrixTimesMatrix */
      {SpvOpVectorTimesScalar, {false, true}}, /* OuterProduct */
      {SpvOpFMul, {true, true}},               /* Dot */
  };
  const uint32_t row = rewrite->opcode - SpvOpVectorTimesScalar;
  Operand factors[2];
  for (uint32_t i = 0; i < 2; i++) {
    factors[i] = ID(smaller[row].splits[i] ? part_of(rewrite, i, index) : operand(rewrite, i));
  }
  return build(&rewrite->builder, smaller[row].opcode, type, (Operands){factors, 2});
}

static void expand_product(Rewrite *rewrite) {
  if (rewrite->opcode == SpvOpDot || rewrite->opcode == SpvOpMatrixTimesVector) {
    become_fold(rewrite, SpvOpFAdd, smaller_product);
  } else {
    become_construct(rewrite, smaller_product);
  }
}

static Id row_of_first(Rewrite *rewrite, Id type, uint32_t row) {
  Operand components[MAX_PARTS];
  const uint32_t count = parts_of(rewrite, 0);
  for (uint32_t i = 0; i < count; i++) {
    components[i] = ID(build_extract(&rewrite->builder, operand(rewrite, 0), (Path){2, {i, row}}));
  }
  return build(&rewrite->builder, SpvOpCompositeConstruct, type, (Operands){components, count});
}

static void expand_transpose(Rewrite *rewrite) { become_construct(rewrite, row_of_first); }

/* Operations that treat each component alone. */

static uint32_t first_value(const Rewrite *rewrite) {
  return rewrite->opcode == SpvOpExtInst ? 2 : 0;
}

/* 0 unless the instruction is such an operation, with as many components in each operand. */
static uint32_t components_of_operation(const Rewrite *rewrite) {
  const uint32_t components = type_info(rewrite->module, rewrite->type).numeric.components;
  if (!has_trait(operation_at(rewrite->module, rewrite->builder.before), TRAIT_COMPONENTWISE)) {
    return 0;
  }
  for (uint32_t i = first_value(rewrite); i < rewrite->count; i++) {
    if (numeric_of(rewrite->module, operand(rewrite, i)).components != components) return 0;
  }
  return components;
}

static bool is_on_scalars(const Rewrite *rewrite) { return components_of_operation(rewrite) == 1; }
static bool is_on_vectors(const Rewrite *rewrite) { return components_of_operation(rewrite) > 1; }

static Id operation_on_component(Rewrite *rewrite, Id type, uint32_t component) {
  Operand operands[MAX_PARTS];
  for (uint32_t i = 0; i < rewrite->count; i++) {
    operands[i] =
        i < first_value(rewrite) ? rewrite->operands[i] : ID(part_of(rewrite, i, component));
  }
  return build(&rewrite->builder, rewrite->opcode, type, (Operands){operands, rewrite->count});
}

static void do_componentwise(Rewrite *rewrite) {
  become_construct(rewrite, operation_on_component);
}

static Id vector_of(Module *module, Id scalar_type, uint32_t components) {
  return intern_type(module, SpvOpTypeVector, OPERANDS(ID(scalar_type), LITERAL(components)));
}

static void do_in_vector(Rewrite *rewrite) {
  Module *module = rewrite->module;
  const uint32_t components = 2 + rewrite->variety % 3;
  const uint32_t component = rewrite->variety / 3 % components;
  /* The other components hold zeros only where those can do no harm. */
  const bool zeros = rewrite->variety / 12 % 2 && rewrite->opcode != SpvOpFDiv &&
                     effect_of(module, rewrite->builder.before) == EFFECT_NONE;
  for (uint32_t i = first_value(rewrite); i < rewrite->count; i++) {
    const Operand scalar = rewrite->operands[i];
    const Id type = vector_of(module, type_of(module, scalar.word), components);
    const Operand copies[] = {scalar, scalar, scalar, scalar};
    rewrite->operands[i].word = zeros ? build_insert(&rewrite->builder, scalar.word,
                                                     intern_null(module, type), path_to(component))
                                      : build(&rewrite->builder, SpvOpCompositeConstruct, type,
                                              (Operands){copies, components});
  }
  const Id vector =
      build(&rewrite->builder, rewrite->opcode, vector_of(module, rewrite->type, components),
            (Operands){rewrite->operands, rewrite->count});
  become(rewrite, SpvOpCompositeExtract, OPERANDS(ID(vector), LITERAL(component)));
}

/* Extracts, inserts, shuffles and constructs. */

static uint32_t composite_operand(const Rewrite *rewrite) {
  return rewrite->opcode == SpvOpCompositeInsert;
}

static bool indexes_vector(const Rewrite *rewrite) {
  const uint32_t whole = composite_operand(rewrite);
  return rewrite->count == whole + 2 && numeric_of(rewrite->module, operand(rewrite, whole)).kind;
}

static void index_dynamically(Rewrite *rewrite) {
  const uint32_t whole = composite_operand(rewrite);
  const uint32_t component = operand(rewrite, whole + 1);
  const Id index = rewrite->guard
                       ? build_run_time_index(rewrite->step, &rewrite->builder, rewrite->guard,
                                              component, parts_of(rewrite, whole))
                       : intern_u32(rewrite->module, component);
  const Operand *old = rewrite->operands;
  become(rewrite, whole ? SpvOpVectorInsertDynamic : SpvOpVectorExtractDynamic,
         whole ? OPERANDS(old[1], old[0], ID(index)) : OPERANDS(old[0], ID(index)));
}

static bool has_long_path(const Rewrite *rewrite) {
  return rewrite->count > composite_operand(rewrite) + 2;
}

static void split_path(Rewrite *rewrite) {
  const uint32_t whole = composite_operand(rewrite);
  const uint32_t length = rewrite->count - whole - 1;
  Path outer = {0};
  Path inner = {0};
  for (uint32_t i = 0; i < length; i++) {
    Path *path = i <= rewrite->variety % (length - 1) ? &outer : &inner;
    path->index[path->length++] = operand(rewrite, whole + 1 + i);
  }
  const Id middle = build_extract(&rewrite->builder, operand(rewrite, whole), outer);
  if (whole) {
    rewrite->operands[0].word = build_insert(&rewrite->builder, operand(rewrite, 0), middle, inner);
    become(rewrite, rewrite->opcode, (Operands){rewrite->operands, 2 + outer.length});
    return;
  }
  rewrite->operands[outer.length] = ID(middle);
  become(rewrite, rewrite->opcode, (Operands){rewrite->operands + outer.length, 1 + inner.length});
}

static bool has_operand_for_each_member(const Rewrite *rewrite) {
  return rewrite->count == member_count(rewrite->module, rewrite->type);
}

static void construct_by_inserts(Rewrite *rewrite) {
  Id whole = rewrite->variety % 2 ? build(&rewrite->builder, SpvOpUndef, rewrite->type, NO_OPERANDS)
                                  : intern_null(rewrite->module, rewrite->type);
  const uint32_t last = rewrite->variety / 2 % rewrite->count;
  for (uint32_t i = 1; i < rewrite->count; i++) {
    const uint32_t member = (last + i) % rewrite->count;
    whole = build_insert(&rewrite->builder, operand(rewrite, member), whole, path_to(member));
  }
  become(rewrite, SpvOpCompositeInsert,
         OPERANDS(rewrite->operands[last], ID(whole), LITERAL(last)));
}

static Id shuffled_component(Rewrite *rewrite, Id type, uint32_t index) {
  const uint32_t component = operand(rewrite, 2 + index);
  const uint32_t in_first = parts_of(rewrite, 0);
  if (component == UINT32_MAX) return build(&rewrite->builder, SpvOpUndef, type, NO_OPERANDS);
  return component < in_first ? part_of(rewrite, 0, component)
                              : part_of(rewrite, 1, component - in_first);
}

static void expand_shuffle(Rewrite *rewrite) { become_construct(rewrite, shuffled_component); }

/* The table. */

typedef struct {
  const char *name;
  SpvOp first, last;
  void (*apply)(Rewrite *rewrite);
  bool (*fits)(const Rewrite *rewrite); /* May be null. */
} Form;

static const Form forms[] = {
    {"expand_any_or_all", SpvOpAny, SpvOpAll, expand_any_or_all},
    {"expand_product", SpvOpVectorTimesScalar, SpvOpDot, expand_product},
    {"expand_transpose", SpvOpTranspose, SpvOpTranspose, expand_transpose},
    {"expand_shuffle", SpvOpVectorShuffle, SpvOpVectorShuffle, expand_shuffle},
    {"lane_by_lane", SpvOpExtInst, SpvOpBitCount, do_componentwise, is_on_vectors},
    {"in_vector", SpvOpExtInst, SpvOpBitCount, do_in_vector, is_on_scalars},
    {"dynamic_index", SpvOpCompositeExtract, SpvOpCompositeInsert, index_dynamically,
     indexes_vector},
    {"split_path", SpvOpCompositeExtract, SpvOpCompositeInsert, split_path, has_long_path},
    {"construct_by_inserts", SpvOpCompositeConstruct, SpvOpCompositeConstruct, construct_by_inserts,
     has_operand_for_each_member},
};

static bool fits(const Step *step, const void *row, const void *context) {
  (void)step;
  const Form *form = row;
  const Rewrite *rewrite = context;
  return is_between(rewrite->opcode, form->first, form->last) &&
         (!form->fits || form->fits(rewrite));
}

/* The new instructions would lack any decoration. Parts of an irrelevant operand may be replaced
 * by anything, which the instruction must bear. */
static bool describe(const Step *step, Place place, Rewrite *rewrite) {
  Module *module = step->module;
  const Id result = result_at(module, place.before);
  const Operands operands = operands_at(module, place.before);
  const bool irrelevant = facts_say(step->facts, result, FACT_IRRELEVANT);
  *rewrite = (Rewrite){.module = module,
                       .builder = builder_at(step, place),
                       .opcode = opcode_at(module, place.before),
                       .type = type_of(module, result),
                       .count = operands.count};
  if (operands.count > MAX_PARTS || !is_plain_value(module, result) ||
      has_decoration(module, result, ANY_DECORATION) || facts_is_reserved(step->facts, result) ||
      (has_trait(rewrite->opcode, TRAIT_APPROXIMATE) &&
       !(step->variant->inexact || place.dead || irrelevant))) {
    return false;
  }
  memcpy(rewrite->operands, operands.items, operands.count * sizeof(Operand));
  for (uint32_t i = first_value(rewrite); i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (!operands.items[i].is_id) continue;
    if (!type_info(module, type_of(module, id)).plain || facts_is_reserved(step->facts, id) ||
        has_decoration(module, id, SpvDecorationRelaxedPrecision) ||
        (facts_say(step->facts, id, FACT_IRRELEVANT) &&
         !(irrelevant && operand_rule(module, place.before, i).total))) {
      return false;
    }
  }
  return true;
}

static bool has_form(const Step *step, Place place, const void *context) {
  (void)context;
  Rewrite rewrite;
  if (!describe(step, place, &rewrite)) return false;
  for (size_t i = 0; i < LENGTH(forms); i++) {
    if (fits(step, &forms[i], &rewrite)) return true;
  }
  return false;
}

static bool is_algebra(SpvOp opcode) {
  return is_between(opcode, SpvOpVectorTimesScalar, SpvOpDot) ||
         is_between(opcode, SpvOpAny, SpvOpAll) || opcode == SpvOpTranspose;
}

static bool moves_parts(SpvOp opcode) {
  return is_between(opcode, SpvOpVectorShuffle, SpvOpCompositeInsert);
}

static bool may_have_form(SpvOp opcode) {
  return is_algebra(opcode) || moves_parts(opcode) || has_trait(opcode, TRAIT_COMPONENTWISE) ||
         opcode == SpvOpExtInst;
}

bool rewrite_composite(Step *step, RewriteComposite *message) {
  Place place;
  Rewrite rewrite;
  Guard guard;
  Reference **field = &message->instruction;
  /* Scalar operations would otherwise crowd out the rest. */
  if (!(by_chance(step, 25) && pick_instruction(step, field, is_algebra, has_form, NULL, &place)) &&
      !(by_chance(step, 40) &&
        pick_instruction(step, field, moves_parts, has_form, NULL, &place)) &&
      !pick_instruction(step, field, may_have_form, has_form, NULL, &place)) {
    return false;
  }
  describe(step, place, &rewrite);
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &rewrite);
  if (!form) return false;
  if (is_generating(step)) message->variety = random_below(step->random, 24);
  if (form->apply == index_dynamically && (message->guard || by_chance(step, 70)) &&
      pick_guard(step, &message->guard, place, &guard)) {
    rewrite.guard = &guard;
  } else if (is_generating(step)) {
    message->guard = NULL;
  }

  rewrite.step = step;
  rewrite.variety = message->variety;
  form->apply(&rewrite);
  return true;
}
