#include "ir/analyses.h"

FunctionAnalyses *analyses_of_function(const Module *module, Id function) {
  Analyses *analyses = module->analyses;
  if (analyses->positions.count < module->instructions.count) {
    ARRAY_RESIZE(analyses->positions, module->instructions.count);
  }
  Position *position = &analyses->positions.items[definition_of(module, function)];
  if (!position->function) position->function = allocate(1, sizeof *position->function);
  return position->function;
}

static bool changes_static_uses(const Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  if (instruction->opcode == SpvOpFunction || instruction->opcode == SpvOpFunctionCall) return true;
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (operands.items[i].is_id && is_global_variable(module, id) &&
        (instruction->removed || !is_used_by_every_caller(module, instruction->function, id))) {
      return true;
    }
  }
  return false;
}

void analyses_note_edit(Module *module, Handle handle) {
  Analyses *analyses = module->analyses;
  const Instruction *instruction = instruction_at(module, handle);
  if (instruction->function) {
    analyses_of_function(module, instruction->function)->flow_is_fresh = false;
    if (analyses->calls_are_fresh && changes_static_uses(module, handle)) {
      analyses->calls_are_fresh = false;
    }
  } else if (instruction->section != SECTION_GLOBALS) {
    analyses->calls_are_fresh = false;
    if (instruction->section != SECTION_ENTRY_POINTS) {
      analyses->declarations_are_fresh = false;
      analyses->types.count = 0;
    }
  } else if (handle < analyses->types.count) {
    analyses->types.count = 0;
  }
}

void analyses_free(Analyses *analyses) {
  if (!analyses) return;
  FOR_EACH (const Position, position, analyses->positions) {
    FunctionAnalyses *function = position->function;
    if (!function) continue;
    ARRAY_FREE(function->flow.blocks);
    ARRAY_FREE(function->flow.edges);
    ARRAY_FREE(function->flow.instructions);
    ARRAY_FREE(function->callers.entry_points);
    ARRAY_FREE(function->callers.calls);
    free(function);
  }
  map_free(&analyses->capabilities);
  map_free(&analyses->decorations);
  map_free(&analyses->static_uses);
  ARRAY_FREE(analyses->types);
  ARRAY_FREE(analyses->positions);
  free(analyses);
}
