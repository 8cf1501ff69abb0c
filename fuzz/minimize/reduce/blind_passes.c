/* Passes for an invalid module. They go by the order of the instructions alone, so they need no
 * analysis, and they repair nothing, for the fault may be just what the test is after. */
#include "fuzz/minimize/reduce/passes.h"

/* With what follows, up to the function's end or the next of its own sort. */
static void drop_span(Rewriter *rewriter, Handle first, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  const bool is_block = opcode_at(module, first) == SpvOpLabel;
  for (Handle handle = next_of(module, first); handle; handle = next_of(module, handle)) {
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode == SpvOpFunction) break;
    if (is_block && (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)) break;
    module_remove(module, handle);
    if (opcode == SpvOpFunctionEnd) break;
  }
  module_remove(module, first);
}

void list_blind_spans(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    if (opcode_at(module, handle) == SpvOpFunction) add_edit(edits, drop_span, handle, 0);
  }
  FOR_EACH_BACKWARDS (handle, module) {
    if (opcode_at(module, handle) == SpvOpLabel) add_edit(edits, drop_span, handle, 0);
  }
}

static void drop_instruction(Rewriter *rewriter, Handle handle, uint32_t choice) {
  (void)choice;
  module_remove(rewriter->module, handle);
}

void list_blind_instructions(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) add_edit(edits, drop_instruction, handle, 0);
}

/* The choices for one instruction must differ, to tell the refused edits apart. */
enum { TO_UNDEF, TO_EXIT, JOIN, TAKE_ARM, DROP_OPERAND, FORM_COUNT };

static void make_undef(Rewriter *rewriter, Handle handle, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  module_rewrite(module, handle, SpvOpUndef, type_at(module, handle), NO_OPERANDS);
}

static void rewrite_terminator(Module *module, Handle handle, SpvOp opcode, Operands operands) {
  const Handle merge = instruction_at(module, handle)->previous;
  if (is_between(opcode_at(module, merge), SpvOpLoopMerge, SpvOpSelectionMerge)) {
    module_remove(module, merge);
  }
  module_rewrite(module, handle, opcode, 0, operands);
}

static void make_exit(Rewriter *rewriter, Handle terminator, uint32_t choice) {
  (void)choice;
  rewrite_terminator(rewriter->module, terminator, SpvOpUnreachable, NO_OPERANDS);
}

static void make_branch(Rewriter *rewriter, Handle terminator, uint32_t choice) {
  const Id target = operand_at(rewriter->module, terminator, choice / FORM_COUNT);
  if (target) rewrite_terminator(rewriter->module, terminator, SpvOpBranch, OPERANDS(ID(target)));
}

/* Runs a block on into the one that follows it. */
static void join_blocks(Rewriter *rewriter, Handle terminator, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  const Handle label = next_of(module, terminator);
  const Id own = block_at(module, terminator);
  if (opcode_at(module, label) != SpvOpLabel || !own) return;
  FOR_EACH_IN_MODULE (user, module) {
    if (function_at(module, user)) module_replace_id(module, user, result_at(module, label), own);
  }
  module_remove(module, terminator);
  module_remove(module, label);
}

/* A phi's block goes with its value, and a case's with its literal. */
static void drop_operand(Rewriter *rewriter, Handle handle, uint32_t choice) {
  const uint32_t index = choice / FORM_COUNT;
  const SpvOp opcode = opcode_at(rewriter->module, handle);
  const uint32_t before = opcode == SpvOpPhi || opcode == SpvOpSwitch;
  erase_operands(rewriter->module, handle, index - before, before + 1);
}

/* The operand from which on an instruction has any number of them; else past its last. */
static uint32_t start_of_list(const Module *module, Handle handle) {
  switch (opcode_at(module, handle)) {
    case SpvOpTypeStruct:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: return 0;
    case SpvOpPhi:
    case SpvOpTypeFunction:
    case SpvOpFunctionCall:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpVariable: return 1;
    case SpvOpExtInst:
    case SpvOpEntryPoint: return 2;
    case SpvOpSwitch: return 3;
    default: return UINT32_MAX;
  }
}

static void list_forms(const Module *module, Handle handle, Edits *edits) {
  const SpvOp opcode = opcode_at(module, handle);
  const Operands operands = operands_at(module, handle);
  const bool branches = is_between(opcode, SpvOpBranch, SpvOpSwitch);
  if (type_at(module, handle) && operands.count && opcode != SpvOpFunction) {
    add_edit(edits, make_undef, handle, TO_UNDEF);
  }
  if (branches || opcode == SpvOpReturnValue) add_edit(edits, make_exit, handle, TO_EXIT);
  if (opcode == SpvOpBranch) add_edit(edits, join_blocks, handle, JOIN);
  for (uint32_t i = 1; branches && i < operands.count; i++) {
    if (operands.items[i].is_id) add_edit(edits, make_branch, handle, i * FORM_COUNT + TAKE_ARM);
  }
  for (uint32_t i = operands.count; i-- > start_of_list(module, handle);) {
    if (operands.items[i].is_id && (opcode != SpvOpPhi || i % 2)) {
      add_edit(edits, drop_operand, handle, i * FORM_COUNT + DROP_OPERAND);
    }
  }
}

void list_blind_forms(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) list_forms(module, handle, edits);
}
