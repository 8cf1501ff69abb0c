/* Passes over single instructions and their operands. They list from the end, so that what an
 * instruction feeds has been decided before it is. */
#include "fuzz/minimize/reduce/passes.h"
#include "fuzz/minimize/reduce/sweep.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/intern.h"
#include "ir/pointers.h"

bool is_removable(const Module *module, Handle handle) {
  const Id label = block_at(module, handle);
  if (!label || opcode_at(module, handle) == SpvOpLabel) return false;
  const Block *block = block_of(module, label);
  return handle != block->merge && handle != block->terminator;
}

/* What has no stand-in, such as a pointer, stays while it is used. Taking its users along would
 * only make the test refuse it for their sake. */
static void delete_instruction(Rewriter *rewriter, Handle handle, uint32_t choice) {
  (void)choice;
  if (has_placeholder(rewriter, type_at(rewriter->module, handle))) {
    erase_instruction(rewriter, handle);
  } else {
    erase_if_unused(rewriter, handle);
  }
}

void list_instructions(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    if (is_removable(module, handle)) add_edit(edits, delete_instruction, handle, 0);
  }
}

/* Stores, calls and the like, which are far fewer than the instructions that feed them. */
void list_statements(const Module *module, Edits *edits) {
  bool *used = find_used(module);
  FOR_EACH_BACKWARDS (handle, module) {
    if (is_removable(module, handle) &&
        (!used[handle] || opcode_at(module, handle) == SpvOpFunctionCall)) {
      add_edit(edits, delete_instruction, handle, 0);
    }
  }
  free(used);
}

static void bypass(Rewriter *rewriter, Handle handle, Id replacement) {
  if (definition_of(rewriter->module, current_id(rewriter, replacement))) {
    replace_instruction(rewriter, handle, replacement);
  }
}

/* What the nearest store before a load, on every path to it, put there; 0 if there is none. */
static Id stored_value(const Module *module, Handle load) {
  for (Handle handle = load; block_at(module, handle);
       handle = instruction_at(module, handle)->previous) {
    if (opcode_at(module, handle) == SpvOpStore &&
        operand_at(module, handle, 0) == operand_at(module, load, 0) &&
        runs_before(module, handle, load)) {
      return operand_at(module, handle, 1);
    }
  }
  return 0;
}

/* The nearest instruction before this one, on every path to it, with its opcode and type. */
static Id earlier_duplicate(const Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  for (Handle other = instruction->previous; block_at(module, other);
       other = instruction_at(module, other)->previous) {
    if (opcode_at(module, other) == instruction->opcode &&
        type_at(module, other) == instruction->type && runs_before(module, other, handle)) {
      return result_at(module, other);
    }
  }
  return 0;
}

/* Takes a link out of a chain that the test needs: the users get what the instruction was given,
 * or what a like one gave. */
void list_bypasses(const Module *module, Edits *edits) {
  bool *used = find_used(module);
  FOR_EACH_BACKWARDS (handle, module) {
    if (!used[handle] || !is_removable(module, handle)) continue;
    const Id stored = opcode_at(module, handle) == SpvOpLoad ? stored_value(module, handle) : 0;
    if (stored) add_edit(edits, bypass, handle, stored);
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; i < operands.count; i++) {
      const Id id = operands.items[i].word;
      if (operands.items[i].is_id && opcode_of(module, id) != SpvOpFunction &&
          opcode_of(module, id) != SpvOpUndef && type_of(module, id) == type_at(module, handle) &&
          is_available(module, id, handle)) {
        add_edit(edits, bypass, handle, id);
      }
    }
    const Id duplicate = earlier_duplicate(module, handle);
    if (duplicate) add_edit(edits, bypass, handle, duplicate);
  }
  free(used);
}

static void fold_to_constant(Rewriter *rewriter, Handle handle, Id constant) {
  if (rewriter->avoids_undef) bypass(rewriter, handle, constant);
}

/* Where a module must stay defined and keep computing the wrong thing, zero often will not do for a
 * value: it may be a divisor, or hide the difference. The module's other constants might. */
void list_foldings(const Module *module, Edits *edits) {
  enum { MAX_ALTERNATIVES = 3 };
  bool *used = find_used(module);
  FOR_EACH_BACKWARDS (handle, module) {
    if (!used[handle] || !is_removable(module, handle)) continue;
    uint32_t alternatives = 0;
    FOR_EACH_IN_SECTION (constant, module, SECTION_GLOBALS) {
      uint64_t bits = 0;
      if (type_at(module, constant) == type_at(module, handle) &&
          constant_bits(module, result_at(module, constant), &bits) && bits &&
          alternatives++ < MAX_ALTERNATIVES) {
        add_edit(edits, fold_to_constant, handle, result_at(module, constant));
      }
    }
  }
  free(used);
}

static void blank_operand(Rewriter *rewriter, Handle handle, uint32_t index) {
  const Id id =
      placeholder(rewriter, type_of(rewriter->module, operand_at(rewriter->module, handle, index)));
  if (id) module_set_operand(rewriter->module, handle, index, id);
}

void list_operands(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; block_at(module, handle) && i < operands.count; i++) {
      const Id id = operands.items[i].word;
      if (operands.items[i].is_id && !is_global(module, id) && is_plain_value(module, id)) {
        add_edit(edits, blank_operand, handle, i);
      }
    }
  }
}

/* Gives the access chains that start from a pointer, directly or not, a new storage class. */
static void retype_chains(Rewriter *rewriter, Id base, SpvStorageClass storage) {
  Module *module = rewriter->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (!is_access_chain(opcode_at(module, handle)) || operand_at(module, handle, 0) != base) {
      continue;
    }
    const Id chain = result_at(module, handle);
    set_type(module, handle, intern_pointer(module, storage, pointee_of(module, chain)));
    retype_chains(rewriter, chain, storage);
  }
}

static void replace_by_variable(Rewriter *rewriter, Handle handle, SpvStorageClass storage) {
  Module *module = rewriter->module;
  const Id pointer = result_at(module, handle);
  const Id type = intern_pointer(module, storage, pointee_of(module, pointer));
  const Id variable = fresh_variable(rewriter, function_at(module, handle), type);
  retype_chains(rewriter, pointer, storage);
  replace_instruction(rewriter, handle, variable);
}

/* A variable of its own needs none of the types and decorations of a buffer or an interface.
 * Atomic instructions cannot do with Private storage, hence Workgroup. */
void list_pointers(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    const Id id = result_at(module, handle);
    if (!is_pointer(module, id)) continue;
    const SpvStorageClass storage = storage_of(module, id);
    if (is_global_variable(module, id)) {
      FOR_EACH_WHILE (other, module, next_of(module, handle), section, SECTION_GLOBALS) {
        if (opcode_at(module, other) != SpvOpVariable ||
            type_at(module, other) != type_of(module, id)) {
          continue;
        }
        add_edit(edits, bypass, other, id);
        break;
      }
    }
    if (!type_info(module, pointee_of(module, id)).plain) continue;
    const bool local = storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
    if (is_access_chain(opcode_at(module, handle)) || (is_global_variable(module, id) && !local)) {
      add_edit(edits, replace_by_variable, handle, local ? storage : SpvStorageClassPrivate);
    }
    if (is_access_chain(opcode_at(module, handle)) && !local) {
      add_edit(edits, replace_by_variable, handle, SpvStorageClassWorkgroup);
    }
  }
}
