/* Linked in place of split_block, with --wrap. It adds a load of something that is no pointer; or,
 * as $SPVMORPH_FAULT says, it crashes or deletes the stores of its function. */
#include <string.h>

#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/kinds.h"

bool faulty_split_block(Step *step, SplitBlock *message) __asm__("__wrap_split_block");

bool faulty_split_block(Step *step, SplitBlock *message) {
  const char *fault = getenv("SPVMORPH_FAULT");
  Module *module = step->module;
  Place place;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!fault) {
    Builder builder = builder_at(step, place);
    const Id number = intern_u32(module, 1);
    build(&builder, SpvOpLoad, type_of(module, number), OPERANDS(ID(number)));
    return true;
  }
  if (strcmp(fault, "crash") == 0) abort();
  FOR_EACH_IN_FUNCTION (handle, module, place.function) {
    if (opcode_at(module, handle) == SpvOpStore) module_remove(module, handle);
  }
  return true;
}
