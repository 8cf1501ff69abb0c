/* Choosing among the rows of a table, declaring what is used, and writing instructions. */
#include "fuzz/engine/synthesis/synthesizer.h"

#include "ir/capability_table.h"
#include "ir/declarations.h"

enum { FAVOUR = 8, FOR_LIKINGS = 1 << 21 };

static uint32_t weight_of(const Synthesizer *s, const Odds *odds, size_t row, size_t count) {
  static const uint32_t likings[] = {0, 1, 1, 1, 2};
  if (has_policy(s, odds->policies)) return odds->weight * FAVOUR;
  Random random = random_for(s->options, FOR_LIKINGS + (count << 8) + row);
  return odds->weight * RANDOM_ITEM(&random, likings);
}

size_t draw_row(Synthesizer *s, const Odds *first, size_t count, size_t row_size) {
  size_t chosen = 0;
  uint32_t total = 0;
  for (size_t i = 0; i < count; i++) {
    const uint32_t weight =
        weight_of(s, (const Odds *)((const char *)first + i * row_size), i, count);
    total += weight;
    if (below(s, total) < weight) chosen = i;
  }
  return chosen;
}

bool may_use(const Synthesizer *s, SpvCapability capability) {
  const OptionalCapability *row = permitted_capability(s->options, capability);
  return row && has_version(s, row->minor_version);
}

bool use_capability(Synthesizer *s, SpvCapability capability) {
  if (!may_use(s, capability)) return false;
  if (has_capability(s->module, capability)) return true;
  declare_capability(s->module, capability);
  const char *extension = permitted_capability(s->options, capability)->extension;
  if (extension && grammar_item(GRAMMAR_CAPABILITY, capability)->version > s->module->version) {
    declare_extension(s->module, extension);
  }
  return true;
}

void emit_decoration(Synthesizer *s, Id target, SpvDecoration decoration) {
  decorate(s->module, target, decoration, NO_OPERANDS);
}

void emit_member_decoration(Synthesizer *s, Id target, uint32_t member, SpvDecoration decoration) {
  module_append(s->module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
                OPERANDS(ID(target), LITERAL(member), LITERAL(decoration)));
}

void emit_mode(Synthesizer *s, SpvExecutionMode mode, Operands arguments) {
  const bool takes_ids = arguments.count && arguments.items[0].is_id;
  const Handle at = module_append(s->module, SECTION_EXECUTION_MODES,
                                  takes_ids ? SpvOpExecutionModeId : SpvOpExecutionMode, 0, 0,
                                  OPERANDS(ID(s->main), LITERAL(mode)));
  module_add_operands(s->module, at, arguments);
}

Id emit_op(Synthesizer *s, Operation operation, Id type, Operands operands) {
  s->frame.cost += s->scope.repeats;
  return build_operation(&s->frame.builder, operation, type, operands);
}

Id emit_op_list(Synthesizer *s, Operation operation, Id type, OperandList list) {
  const Id result = emit_op(s, operation, type, (Operands){list.items, list.count});
  ARRAY_FREE(list);
  return result;
}

Id emit_unary(Synthesizer *s, Operation operation, Numeric result, Id x) {
  return emit_op(s, operation, number_type(s, result)->id, OPERANDS(ID(x)));
}

Id emit_binary(Synthesizer *s, Operation operation, Numeric result, Id x, Id y) {
  return emit_op(s, operation, number_type(s, result)->id, OPERANDS(ID(x), ID(y)));
}

static Id emit_with(Synthesizer *s, Operation operation, Id x, Id y) {
  const Numeric numeric = numeric_of(s->module, x);
  const bool compares = opcode_info(operation)->kinds == 1 << BOOLEAN;
  return emit_binary(s, operation, compares ? with_kind(numeric, BOOLEAN) : numeric, x, y);
}

Id emit_with_bits(Synthesizer *s, Operation operation, Id x, uint64_t bits) {
  return emit_with(s, operation, x, integer_constant(s, numeric_of(s->module, x), bits));
}

Id emit_with_float(Synthesizer *s, Operation operation, Id x, double y) {
  return emit_with(s, operation, x, float_constant(s, numeric_of(s->module, x), y));
}

Id emit_extract(Synthesizer *s, Id composite, const DataType *type, uint32_t index) {
  return emit_op(s, SpvOpCompositeExtract, part_type(type, index)->id,
                 OPERANDS(ID(composite), LITERAL(index)));
}
