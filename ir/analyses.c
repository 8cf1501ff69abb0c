#include "ir/analyses.h"

#include "ir/declarations.h"

enum { POSITIONS_AHEAD = 64 };

FunctionAnalyses *analyses_add_function(const Module *module, Id function) {
  Analyses *analyses = module->analyses;
  if (analyses->positions.count < module->instructions.count) {
    ARRAY_RESIZE(analyses->positions, module->instructions.count + POSITIONS_AHEAD);
  }
  Position *position = &analyses->positions.items[definition_of(module, function)];
  if (!position->function) position->function = allocate(1, sizeof *position->function);
  return position->function;
}

static void forget_calls(Analyses *analyses) {
  analyses->calls_are_fresh = analyses->uses_are_fresh = false;
}

/* New uses of globals are recorded at once, since steps add many and then ask who uses them. */
static void note_uses(Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  FOR_EACH_ID_OPERAND (id, module, handle) {
    if (!module->analyses->uses_are_fresh) return;
    if (!is_global_variable(module, id)) continue;
    module->analyses->uses_are_fresh = !instruction->removed && !is_non_semantic(module, handle);
    FOR_EACH (const Handle, entry_point, callers_of(module, instruction->function)->entry_points) {
      map_put(&module->analyses->static_uses, pair_key(*entry_point, id), 1);
    }
  }
}

static void forget_block_of(Module *module, FunctionAnalyses *function, Handle handle) {
  const Handle label = definition_of(module, block_at(module, handle));
  BlockSummary *summary = &module->analyses->positions.items[label].summary;
  if (summary->last && function->graph_is_fresh) ARRAY_PUSH(function->edited, label);
  summary->last = 0;
}

void analyses_note_position(Module *module, Handle handle) {
  if (!module->analyses->positions.count) return;
  const Instruction *instruction = instruction_at(module, handle);
  FunctionAnalyses *function = analyses_of_function(module, instruction->function);
  function->instructions_are_fresh = false;
  if (!instruction->type && instruction->opcode != SpvOpStore) function->graph_is_fresh = false;
  forget_block_of(module, function, handle);
  if (instruction->opcode == SpvOpLabel) forget_block_of(module, function, instruction->previous);
}

static bool is_plain_decoration(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  return opcode == SpvOpMemberDecorate ||
         (opcode == SpvOpDecorate &&
          operand_at(module, handle, 1) != SpvDecorationLinkageAttributes);
}

void analyses_note_edit(Module *module, Handle handle) {
  Analyses *analyses = module->analyses;
  const Instruction *instruction = instruction_at(module, handle);
  if (instruction->function) {
    analyses_note_position(module, handle);
    if (instruction->opcode == SpvOpFunction || instruction->opcode == SpvOpFunctionCall) {
      forget_calls(analyses);
    }
    note_uses(module, handle);
  } else if (instruction->section == SECTION_GLOBALS) {
    if (handle < analyses->types.count) analyses->types.count = 0;
  } else if (instruction->section != SECTION_DEBUG) {
    if (!is_plain_decoration(module, handle)) forget_calls(analyses);
    if (instruction->section != SECTION_ENTRY_POINTS) {
      analyses->declarations_are_fresh = false;
      analyses->types.count = 0;
    }
  }
}

void analyses_note_operands(Module *module, Handle handle, Operands added) {
  if (opcode_at(module, handle) != SpvOpEntryPoint || added.count != 1) {
    analyses_note_edit(module, handle);
  } else {
    map_put(&module->analyses->static_uses, pair_key(handle, added.items[0].word), 1);
  }
}

void analyses_free(Analyses *analyses) {
  if (!analyses) return;
  FOR_EACH (const Position, position, analyses->positions) {
    FunctionAnalyses *function = position->function;
    if (!function) continue;
    ARRAY_FREE(function->cfg.blocks);
    ARRAY_FREE(function->cfg.edges);
    ARRAY_FREE(function->instructions);
    ARRAY_FREE(function->edited);
    ARRAY_FREE(function->callees);
    ARRAY_FREE(function->callers.entry_points);
    ARRAY_FREE(function->callers.calls);
    free(function);
  }
  map_free(&analyses->capabilities);
  map_free(&analyses->decorations);
  map_free(&analyses->static_uses);
  ARRAY_FREE(analyses->functions);
  ARRAY_FREE(analyses->types);
  ARRAY_FREE(analyses->positions);
  free(analyses);
}
