#include "ir/atomic_globals.h"

#include <string.h>

#include "ir/pointer_targets.h"

static void insert_in_order(AtomicGlobals *globals, const Part *part) {
  uint32_t position = 0;
  FOR_EACH (const Part, other, globals->parts) {
    const int order = compare_parts(other, part);
    if (!order) return;
    position += order < 0;
  }
  ARRAY_PUSH(globals->parts, *part);
  Part *slot = globals->parts.items + position;
  memmove(slot + 1, slot, (globals->parts.count - 1 - position) * sizeof *slot);
  *slot = *part;
}

AtomicGlobals find_atomic_globals(const Module *module) {
  AtomicGlobals globals = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (!is_atomic(opcode_at(module, handle))) continue;
    PointerTargets targets = find_pointer_targets(module, operand_at(module, handle, 0));
    if (!targets.complete) ARRAY_PUSH(globals.untraced, handle);
    FOR_EACH (const Part, part, targets.parts) {
      if (is_global(module, part->object)) insert_in_order(&globals, part);
    }
    pointer_targets_free(&targets);
  }
  return globals;
}

void atomic_globals_free(AtomicGlobals *globals) {
  ARRAY_FREE(globals->parts);
  ARRAY_FREE(globals->untraced);
}
