#include "run/values.h"

#include "run/calculation.h"

uint32_t reserve_slots(Values *values, uint32_t count) {
  const uint32_t first = values->slot_count;
  if (count > MAX_LAYOUT_SIZE - first) {
    values->layouts.too_large = true;
    return 0;
  }
  values->slot_count += count;
  return first;
}

uint32_t slot_of(Values *values, Id id) {
  uint32_t *slot = &values->slots.items[definition_of(values->module, id)];
  if (*slot) return *slot;
  const uint32_t cells = cells_of(&values->layouts, type_of(values->module, id));
  return *slot = reserve_slots(values, MAX(cells, 1U));
}

uint64_t constant_value(const Values *values, Id id) {
  const uint32_t slot = values->slots.items[definition_of(values->module, id)];
  return slot && slot < values->globals.count ? values->globals.items[slot].bits : 0;
}

/* `user` is the instruction that has the indices, if any. */
static Member locate(Values *values, Handle user, Id type, const Operand *indices, uint32_t count) {
  Layouts *layouts = &values->layouts;
  Member at = {0, layout_in_cells(layouts, type)};
  for (uint32_t i = 0; i < count; i++) {
    const Layout *layout = layout_at(layouts, at.layout);
    /* An index can be past the end of an array whose length was specialized. */
    if (indices[i].word >= layout->count) {
      if (user && layout->count && !layouts->too_large) values->malformed = user;
      layouts->too_large = true;
      break;
    }
    const Member part = part_of(layouts, layout, indices[i].word);
    at = (Member){at.offset + part.offset, part.layout};
  }
  return at;
}

Member locate_part(Values *values, Id type, const Path *path) {
  Operand indices[MAX_PATH];
  for (uint32_t i = 0; i < path->length; i++) indices[i] = LITERAL(path->index[i]);
  return locate(values, 0, type, indices, path->length);
}

static uint32_t cells_of_value(Values *values, Id id) {
  return cells_of(&values->layouts, type_of(values->module, id));
}

/* False if the parts do not make up the whole, as when an array's length was specialized. */
static bool plan_construction(Values *values, Id result, Operands parts, Moves *moves) {
  const Module *module = values->module;
  if (!member_type(module, type_of(module, result), 0) && parts.count) return false;
  uint64_t total = 0;
  for (uint32_t i = 0; i < parts.count; i++) total += cells_of_value(values, parts.items[i].word);
  if (total != cells_of_value(values, result)) {
    if (is_array_type(module, type_of(module, result)) && !values->layouts.too_large) {
      values->malformed = definition_of(module, result);
    }
    return false;
  }
  for (uint32_t i = 0, to = slot_of(values, result); i < parts.count; i++) {
    const uint32_t cells = cells_of_value(values, parts.items[i].word);
    ARRAY_PUSH(*moves, (Move){to, slot_of(values, parts.items[i].word), cells});
    to += cells;
  }
  return true;
}

static void plan_shuffle(Values *values, uint32_t to, Operands operands, Moves *moves) {
  const uint32_t first_components = cells_of_value(values, operands.items[0].word);
  for (uint32_t i = 2; i < operands.count; i++) {
    const uint32_t component = operands.items[i].word;
    const uint32_t from =
        component == UINT32_MAX ? 0
        : component < first_components
            ? slot_of(values, operands.items[0].word) + component
            : slot_of(values, operands.items[1].word) + component - first_components;
    ARRAY_PUSH(*moves, (Move){to + i - 2, from, 1});
  }
}

static void plan_transpose(Values *values, uint32_t to, Id matrix, Moves *moves) {
  const uint32_t columns = member_count(values->module, type_of(values->module, matrix));
  const uint32_t rows = cells_of_value(values, matrix) / columns;
  for (uint32_t i = 0; i < rows * columns; i++) {
    ARRAY_PUSH(*moves, (Move){to + i % rows * columns + i / rows, slot_of(values, matrix) + i, 1});
  }
}

bool plan_moves(Values *values, Handle handle, Moves *moves) {
  const Module *module = values->module;
  const Id result = result_at(module, handle);
  uint32_t opcode = opcode_at(module, handle);
  Operands operands = operands_at(module, handle);
  if (!type_of(module, result)) return false;
  if (opcode == SpvOpSpecConstantOp) {
    opcode = operands.items++->word;
    operands.count--;
  }
  const Id first = operands.count ? operands.items[0].word : 0;
  const uint32_t to = slot_of(values, result);
  const uint32_t count = cells_of_value(values, result);
  switch (opcode) {
    case SpvOpUndef: ARRAY_PUSH(*moves, (Move){to, 0, count}); return true;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpImage: ARRAY_PUSH(*moves, (Move){to, slot_of(values, first), count}); return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: return plan_construction(values, result, operands, moves);
    case SpvOpCompositeExtract: {
      const Member part =
          locate(values, handle, type_of(module, first), operands.items + 1, operands.count - 1);
      ARRAY_PUSH(*moves, (Move){to, slot_of(values, first) + part.offset, count});
      return true;
    }
    case SpvOpCompositeInsert: {
      const Member part =
          locate(values, handle, type_of(module, result), operands.items + 2, operands.count - 2);
      ARRAY_PUSH(*moves, (Move){to, slot_of(values, operands.items[1].word), count});
      const Move inserted = {to + part.offset, slot_of(values, first),
                             cells_of_value(values, first)};
      ARRAY_PUSH(*moves, inserted);
      return true;
    }
    case SpvOpVectorShuffle: plan_shuffle(values, to, operands, moves); return true;
    case SpvOpTranspose: plan_transpose(values, to, first, moves); return true;
    default: return false;
  }
}

static bool specialize(const Module *module, Handle handle, const Inputs *inputs, Cell *cell,
                       Outcome *outcome) {
  const Numeric numeric = numeric_of(module, result_at(module, handle));
  uint32_t id = 0;
  if (!find_decoration(module, result_at(module, handle), WHOLE, SpvDecorationSpecId, &id)) {
    return true;
  }
  FOR_EACH (const SpecValue, value, inputs->spec_values) {
    if (value->id != id) continue;
    if (value->is_real && numeric.kind != FLOATING) {
      return conclude(outcome, VERDICT_UNSUPPORTED, handle,
                      "the value %g for specialization constant %u, which is no float", value->real,
                      id);
    }
    cell->bits =
        numeric.kind == FLOATING
            ? float_to_bits(value->is_real ? value->real : (double)value->integer, numeric.width)
        : numeric.kind == BOOLEAN ? value->integer != 0
                                  : (uint64_t)value->integer & width_mask(numeric.width);
  }
  return true;
}

static bool calculate_constant(Values *values, Handle handle, Cell *cell, Outcome *outcome) {
  Calculation calculation;
  if (!prepare_calculation(values->module, handle, &calculation)) {
    ARRAY_PUSH(values->unsupported, handle);
    const uint32_t slot = values->slots.items[handle];
    make_undefined(cell, values->globals.count - slot, handle);
    return true;
  }
  const Cell *operands[MAX_CALCULATION_OPERANDS];
  for (uint32_t i = 0; i < calculation.operand_count; i++) {
    if (!values->slots.items[definition_of(values->module, calculation.operands[i])]) {
      return conclude(outcome, VERDICT_UNSUPPORTED, handle,
                      "a constant that refers to a later one");
    }
    operands[i] = values->globals.items + slot_of(values, calculation.operands[i]);
  }
  /* Nothing is executed here, so what would be undefined behaviour is an undefined constant. */
  if (calculation.calculate(&calculation, ROUNDING_ANY, operands, cell)) {
    for (uint32_t i = 0; i < calculation.result.numeric.components; i++) cell[i].undefined = handle;
  }
  return true;
}

static bool work_out_global(Values *values, Handle handle, const Inputs *inputs, Moves *moves,
                            Outcome *outcome) {
  const Module *module = values->module;
  const Instruction *instruction = instruction_at(module, handle);
  const uint32_t slot = slot_of(values, instruction->result);
  moves->count = 0;
  const bool moved = plan_moves(values, handle, moves);
  if (values->layouts.too_large) return true;
  ARRAY_RESIZE(values->globals, values->slot_count);
  Cell *cell = &values->globals.items[slot];
  FOR_EACH (const Move, move, *moves) run_move(values->globals.items, *move, handle);
  switch (instruction->opcode) {
    case SpvOpConstantNull:
    case SpvOpVariable:
    case SpvOpExtInst: return true;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
      cell->bits =
          instruction->opcode == SpvOpConstantTrue || instruction->opcode == SpvOpSpecConstantTrue;
      return specialize(module, handle, inputs, cell, outcome);
    case SpvOpConstant:
    case SpvOpSpecConstant:
      cell->bits = pair_key(operand_at(module, handle, 1), operand_at(module, handle, 0)) &
                   width_mask(operand_of(module, instruction->type, 0));
      return specialize(module, handle, inputs, cell, outcome);
    default: return moved || calculate_constant(values, handle, cell, outcome);
  }
}

bool is_well_formed(const Values *values, Outcome *outcome) {
  if (!values->malformed) return true;
  outcome->malformed = !outcome->verdict;
  return conclude(outcome, VERDICT_UNDEFINED_BEHAVIOUR, values->malformed,
                  "the module is malformed once specialized: Op%s does not fit its array's length",
                  spvOpcodeString(opcode_at(values->module, values->malformed)));
}

bool values_init(Values *values, const Module *module, const Inputs *inputs, Outcome *outcome) {
  *values = (Values){.module = module, .layouts.module = module, .slot_count = 1};
  ARRAY_RESIZE(values->slots, module->instructions.count);
  ARRAY_RESIZE(values->globals, 1);
  Moves moves = {0};
  bool done = true;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) == SpvOpTypeArray) {
      const uint64_t length = constant_value(values, operand_at(module, handle, 1));
      done = length || conclude(outcome, VERDICT_UNSUPPORTED, handle,
                                "an array whose length is 0 or unknown");
      map_put(&values->layouts.lengths, result_at(module, handle),
              (uint32_t)MIN(length, (uint64_t)UINT32_MAX));
    } else if (type_at(module, handle)) {
      done = work_out_global(values, handle, inputs, &moves, outcome);
    }
    done = done && is_well_formed(values, outcome);
    if (values->layouts.too_large) {
      done = conclude(outcome, VERDICT_UNSUPPORTED, handle, "a type this large or deep");
    }
    if (!done) break;
  }
  ARRAY_FREE(moves);
  return done;
}

void values_free(Values *values) {
  layouts_free(&values->layouts);
  ARRAY_FREE(values->slots);
  ARRAY_FREE(values->globals);
  ARRAY_FREE(values->unsupported);
}
