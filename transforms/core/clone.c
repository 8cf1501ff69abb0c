#include "transforms/core/clone.h"

#include "ir/builder.h"
#include "ir/ssa.h"

static Operands renamed_operands(const Module *module, Handle handle, const Map *ids,
                                 OperandList *list) {
  const Operands operands = operands_at(module, handle);
  ARRAY_COPY(*list, operands);
  FOR_EACH (Operand, operand, *list) {
    if (operand->is_id) operand->word = mapped_id(ids, operand->word);
  }
  return (Operands){list->items, list->count};
}

/* Gives `target` what an annotation says of `from`, which may be a group. */
static void copy_decoration(Module *module, Handle annotation, Id from, Id target, const Map *ids) {
  const SpvOp opcode = opcode_at(module, annotation);
  if ((opcode != SpvOpDecorate && opcode != SpvOpDecorateId && opcode != SpvOpDecorateString) ||
      operand_at(module, annotation, 0) != from) {
    return;
  }
  OperandList list = {0};
  const Handle copy = module_append(module, SECTION_ANNOTATIONS, opcode, 0, 0,
                                    renamed_operands(module, annotation, ids, &list));
  module_set_operand(module, copy, 0, target);
  ARRAY_FREE(list);
}

static void copy_decorations(Module *module, const Map *results, const Map *ids) {
  FOR_EACH_IN_SECTION (annotation, module, SECTION_ANNOTATIONS) {
    const Id from = operand_at(module, annotation, 0);
    if (from && map_get(results, from)) {
      copy_decoration(module, annotation, from, map_get(results, from), ids);
    }
    if (opcode_at(module, annotation) != SpvOpGroupDecorate) continue;
    for (uint32_t i = 1; i < operands_at(module, annotation).count; i++) {
      const Id target = map_get(results, operand_at(module, annotation, i));
      if (!target) continue;
      FOR_EACH_IN_SECTION (member, module, SECTION_ANNOTATIONS) {
        copy_decoration(module, member, from, target, ids);
      }
    }
  }
}

Handle copy_instructions(Module *module, const Words *originals, Handle before, Map *ids) {
  const Handle first = module->instructions.count;
  Map results = {0};
  OperandList list = {0};
  FOR_EACH (const Handle, original, *originals) {
    const Id result = result_at(module, *original);
    if (!result) continue;
    if (!map_get(ids, result)) map_put(ids, result, module_fresh_id(module));
    map_put(&results, result, map_get(ids, result));
  }
  FOR_EACH (const Handle, handle, *originals) {
    const Instruction original = *instruction_at(module, *handle);
    const Operands operands = renamed_operands(module, *handle, ids, &list);
    const Id type = mapped_id(ids, original.type);
    const Id result = mapped_id(ids, original.result);
    if (before) {
      module_insert(module, before, original.opcode, type, result, operands);
    } else {
      module_append(module, original.section, original.opcode, type, result, operands);
    }
  }
  copy_decorations(module, &results, ids);
  ARRAY_FREE(list);
  map_free(&results);
  return first;
}

Handle clone_instructions(Step *step, const Words *originals, Handle before, Map *ids) {
  Module *module = step->module;
  const Handle first = copy_instructions(module, originals, before, ids);
  Map copies = {0};
  for (uint32_t i = 0; i < originals->count; i++) map_put(&copies, originals->items[i], first + i);
  for (uint32_t i = 0; i < originals->count; i++) {
    const Id original = result_at(module, originals->items[i]);
    const Id copy = result_at(module, first + i);
    variant_name_part(step->variant, first + i, name_of_copy(step->variant, originals->items[i]));
    if (!original) continue;
    facts_mark_stand_in(step->facts, copy, original);
    facts_copy_first_store(step->facts, copy, original, &copies);
  }
  map_free(&copies);
  return first;
}

void stand_in_for(Step *step, Id stand_in, Id value) {
  static const SpvDecoration kept[] = {SpvDecorationRelaxedPrecision, SpvDecorationNonUniform};
  for (size_t i = 0; i < LENGTH(kept); i++) {
    if (has_decoration(step->module, value, kept[i])) {
      decorate(step->module, stand_in, kept[i], NO_OPERANDS);
    }
  }
  facts_mark_stand_in(step->facts, stand_in, value);
  variant_name_part(step->variant, definition_of(step->module, stand_in),
                    name_of_copy(step->variant, definition_of(step->module, value)));
}

void repair_with_facts(Step *step, Id top, const Map *copies) {
  RepairPhis phis = repair_ssa(step->module, top, copies);
  FOR_EACH (const RepairPhi, each, phis) stand_in_for(step, each->phi, each->value);
  ARRAY_FREE(phis);
}
