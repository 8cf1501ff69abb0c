/* Linked in place of split_block, with --wrap. It adds a load of something that is no pointer; or,
 * as $SPVMORPH_FAULT says, it crashes, runs out of memory, deletes the stores of its function, or
 * takes out what the step before put in. */
#include <string.h>

#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/kinds.h"

bool faulty_split_block(Step *step, SplitBlock *message) __asm__("__wrap_split_block");

static bool remove_bad_load(Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) != SpvOpLoad ||
        is_pointer(module, operand_at(module, handle, 0))) {
      continue;
    }
    module_remove(module, handle);
    return true;
  }
  return false;
}

bool faulty_split_block(Step *step, SplitBlock *message) {
  const char *fault = getenv("SPVMORPH_FAULT");
  Module *module = step->module;
  Place place;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (fault && strcmp(fault, "mended") == 0 && remove_bad_load(module)) return true;
  if (!fault || strcmp(fault, "mended") == 0) {
    Builder builder = builder_at(step, place);
    const Id number = intern_u32(module, 1);
    build(&builder, SpvOpLoad, type_of(module, number), OPERANDS(ID(number)));
    return true;
  }
  if (strcmp(fault, "crash") == 0) abort();
  if (strcmp(fault, "memory") == 0) out_of_memory();
  FOR_EACH_IN_FUNCTION (handle, module, place.function) {
    if (opcode_at(module, handle) == SpvOpStore) module_remove(module, handle);
  }
  return true;
}
