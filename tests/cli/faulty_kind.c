/* Linked in place of split_block, with --wrap: it adds a load of something that is no pointer. */
#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/kinds.h"

bool faulty_split_block(Step *step, SplitBlock *message) __asm__("__wrap_split_block");

bool faulty_split_block(Step *step, SplitBlock *message) {
  Place place;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  Builder builder = builder_at(step, place);
  const Id number = intern_u32(step->module, 1);
  build(&builder, SpvOpLoad, type_of(step->module, number), OPERANDS(ID(number)));
  return true;
}
