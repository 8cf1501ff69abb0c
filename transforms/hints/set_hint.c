/* Controls of functions, loops and selections, and branch weights. None claims anything false. */
#include "transforms/core/pick_any.h"
#include "transforms/hints/kinds.def"

enum {
  INLINING = SpvFunctionControlInlineMask | SpvFunctionControlDontInlineMask,
  FLATTENING = SpvSelectionControlFlattenMask | SpvSelectionControlDontFlattenMask,
  UNROLLING = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask,
  COUNTS = SpvLoopControlPeelCountMask | SpvLoopControlPartialCountMask,
  /* Each loop control from the first to the last of these has one operand. */
  FIRST_WITH_OPERAND = SpvLoopControlDependencyLengthMask,
  LAST_WITH_OPERAND = SpvLoopControlPartialCountMask,
  MAX_COUNT = 8,
};

typedef struct {
  const char *name;
  SpvOp opcode;
  uint32_t sets, clears;
  uint32_t least, most; /* Of its operand. */
} Hint;

#define LOOP(name) #name, SpvOpLoopMerge, SpvLoopControl##name##Mask

/* A repeated row is picked more often. Only Unroll makes spirv-opt's unroller run. */
static const Hint hints[] = {
    {"Inline", SpvOpFunction, SpvFunctionControlInlineMask, INLINING},
    {"DontInline", SpvOpFunction, SpvFunctionControlDontInlineMask, INLINING},
    {"Flatten", SpvOpSelectionMerge, SpvSelectionControlFlattenMask, FLATTENING},
    {"DontFlatten", SpvOpSelectionMerge, SpvSelectionControlDontFlattenMask, FLATTENING},
    {"Weights", SpvOpBranchConditional},
    {LOOP(Unroll), UNROLLING},
    {LOOP(Unroll), UNROLLING},
    {LOOP(Unroll), UNROLLING},
    {LOOP(Unroll), UNROLLING},
    {LOOP(DontUnroll), UNROLLING | COUNTS},
    {LOOP(PeelCount), SpvLoopControlDontUnrollMask, 0, MAX_COUNT},
    {LOOP(PartialCount), SpvLoopControlDontUnrollMask, 0, MAX_COUNT},
    /* These hold of every loop. */
    {LOOP(MinIterations), 0, 0, 0},
    {LOOP(IterationMultiple), 0, 1, 1},
};

static bool is_in_version(const Step *step, const void *row, const void *context) {
  (void)context;
  const Hint *hint = row;
  return hint->sets < FIRST_WITH_OPERAND || step->module->version >= SPIRV_VERSION(1, 4);
}

static uint32_t mask_index(SpvOp opcode) {
  return opcode == SpvOpFunction ? 0 : opcode == SpvOpSelectionMerge ? 1 : 2;
}

/* The loop controls of vendors have operands and rules of their own. */
static bool lacks_hint(const Step *step, Handle handle, const void *context) {
  const Hint *hint = context;
  if (opcode_at(step->module, handle) != hint->opcode) return false;
  if (hint->opcode == SpvOpBranchConditional) return true;
  const uint32_t mask = operand_at(step->module, handle, mask_index(hint->opcode));
  return !(mask & hint->sets) && mask < 2 * LAST_WITH_OPERAND;
}

static void set_loop_control(Module *module, Handle merge, const Hint *hint, uint32_t amount) {
  const Operands old = operands_at(module, merge);
  const uint32_t old_mask = old.items[2].word;
  const uint32_t mask = (old_mask & ~hint->clears) | hint->sets;
  Operand operands[9] = {old.items[0], old.items[1], LITERAL(mask)};
  uint32_t count = 3;
  uint32_t read = 3;
  for (uint32_t bit = FIRST_WITH_OPERAND; bit <= LAST_WITH_OPERAND; bit *= 2) {
    const uint32_t word = old_mask & bit ? operand_at(module, merge, read++) : amount;
    if (mask & bit) operands[count++] = LITERAL(word);
  }
  module_rewrite(module, merge, SpvOpLoopMerge, 0, (Operands){operands, count});
}

static bool set_weights(Step *step, SetHint *message, Handle branch) {
  if (is_generating(step)) {
    static const uint32_t weights[] = {0, 1, 1, 3, 1000, INT32_MAX};
    message->first = RANDOM_ITEM(step->random, weights);
    message->second = RANDOM_ITEM(step->random, weights);
  }
  const uint64_t sum = (uint64_t)message->first + message->second;
  if (!sum || sum > UINT32_MAX) return refuse(step, &message->second);

  const Operand *old = operands_at(step->module, branch).items;
  module_rewrite(
      step->module, branch, SpvOpBranchConditional, 0,
      OPERANDS(old[0], old[1], old[2], LITERAL(message->first), LITERAL(message->second)));
  return true;
}

bool set_hint(Step *step, SetHint *message) {
  Module *module = step->module;
  const Hint *hint = pick_row(step, &message->hint, TABLE(hints), is_in_version, NULL);
  Handle handle = 0;
  if (!hint ||
      !pick_any(step, &message->instruction, (InstructionRule){lacks_hint, NULL, hint}, &handle)) {
    return false;
  }
  if (hint->opcode == SpvOpBranchConditional) return set_weights(step, message, handle);
  if (is_generating(step)) {
    message->first = hint->least + random_below(step->random, hint->most - hint->least + 1);
  }
  if (message->first < hint->least || message->first > hint->most) {
    return refuse(step, &message->first);
  }

  if (hint->opcode == SpvOpLoopMerge) {
    set_loop_control(module, handle, hint, message->first);
  } else {
    const uint32_t index = mask_index(hint->opcode);
    module_set_operand(module, handle, index,
                       (operand_at(module, handle, index) & ~hint->clears) | hint->sets);
  }
  return true;
}
