/* Passes over calls, parameters and return values. */
#include "fuzz/minimize/reduce/passes.h"
#include "ir/builder.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/intern.h"

static bool is_return(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpReturn || opcode_at(module, handle) == SpvOpReturnValue;
}

static bool is_call_to(const Module *module, Handle handle, Id function) {
  return opcode_at(module, handle) == SpvOpFunctionCall &&
         operand_at(module, handle, 0) == function;
}

/* Moves an instruction to another function, where it gets a new handle. */
static Handle move_instruction(Module *module, Handle handle, Handle before) {
  const Instruction instruction = *instruction_at(module, handle);
  OperandList operands = copy_operands(module, handle);
  module_remove(module, handle);
  const Handle moved =
      module_insert(module, before, instruction.opcode, instruction.type, instruction.result,
                    (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
  return moved;
}

/* Only the last return comes back to the caller: a branch out of a nested construct would not be
 * structured, so the others end the caller too. Returns the value that comes back, or 0. */
static Id move_body(Rewriter *rewriter, Id callee, Handle before, Id tail) {
  Module *module = rewriter->module;
  const Id caller = function_at(module, before);
  Words body = {0};
  Handle last_return = 0;
  FOR_EACH_IN_FUNCTION (handle, module, callee) {
    if (block_at(module, handle)) ARRAY_PUSH(body, handle);
    if (is_return(module, handle)) last_return = handle;
  }
  const Id value = operand_at(module, last_return, 0);
  FOR_EACH (const Handle, handle, body) {
    const bool variable = opcode_at(module, *handle) == SpvOpVariable;
    const Handle moved =
        move_instruction(module, *handle, variable ? after_first_label(module, caller) : before);
    if (*handle == last_return) {
      module_rewrite(module, moved, SpvOpBranch, 0, OPERANDS(ID(tail)));
    } else if (is_return(module, moved)) {
      make_return(rewriter, moved);
    }
  }
  ARRAY_FREE(body);
  return value;
}

/* The callee has no other call, so its body moves and needs no new ids. */
static void inline_call(Rewriter *rewriter, Handle function, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  const Id callee = result_at(module, function);
  Handle call = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (is_call_to(module, handle, callee)) call = handle;
  }
  if (!call || function_at(module, call) == callee || !can_split_before(module, call)) return;
  const Id entry = block_at(module, after_first_label(module, callee));
  const Id tail = module_fresh_id(module);
  Builder builder = {module, call};
  build_split(&builder, tail);
  build(&builder, SpvOpBranch, 0, OPERANDS(ID(entry)));
  const Id value = move_body(rewriter, callee, definition_of(module, tail), tail);
  for (uint32_t i = 1; opcode_at(module, next_of(module, function)) == SpvOpFunctionParameter;
       i++) {
    replace_instruction(rewriter, next_of(module, function), operand_at(module, call, i));
  }
  replace_instruction(rewriter, call, value);
  erase_if_unused(rewriter, function);
}

void list_calls_to_inline(const Module *module, Edits *edits) {
  uint32_t *calls = allocate(module->bound, sizeof *calls);
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) == SpvOpFunctionCall) calls[operand_at(module, handle, 0)]++;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Id id = result_at(module, handle);
    if (calls[id] == 1 && after_first_label(module, id)) add_edit(edits, inline_call, handle, 0);
  }
  free(calls);
}

/* Gives a function the type that fits its parameters and a return type. */
static void retype_function(Module *module, Id function, Id return_type) {
  OperandList signature = {0};
  ARRAY_PUSH(signature, ID(return_type));
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (opcode_at(module, handle) == SpvOpFunctionParameter) {
      ARRAY_PUSH(signature, ID(type_at(module, handle)));
    }
  }
  const Id type =
      intern_type(module, SpvOpTypeFunction, (Operands){signature.items, signature.count});
  const uint32_t control = operand_of(module, function, 0);
  module_rewrite(module, definition_of(module, function), SpvOpFunction, return_type,
                 OPERANDS(LITERAL(control), ID(type)));
  ARRAY_FREE(signature);
}

static void drop_parameter(Rewriter *rewriter, Handle parameter, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  const Id function = function_at(module, parameter);
  const Id id = result_at(module, parameter);
  const uint32_t position = argument_index(module, parameter);
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (is_call_to(module, handle, function)) erase_operands(module, handle, position, 1);
  }
  const bool local = is_pointer(module, id) && storage_of(module, id) == SpvStorageClassFunction;
  replace_instruction(rewriter, parameter,
                      local ? fresh_variable(rewriter, function, type_of(module, id)) : 0);
  retype_function(module, function, type_of(module, function));
}

static void drop_return_value(Rewriter *rewriter, Handle start, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  const Id function = result_at(module, start);
  if (is_void_type(module, type_of(module, function))) return;
  const Id void_type = intern_type(module, SpvOpTypeVoid, NO_OPERANDS);
  retype_function(module, function, void_type);
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (function_at(module, handle) == function && is_return(module, handle)) {
      module_rewrite(module, handle, SpvOpReturn, 0, NO_OPERANDS);
    }
    if (!is_call_to(module, handle, function)) continue;
    OperandList operands = copy_operands(module, handle);
    module_insert(module, handle, SpvOpFunctionCall, void_type, module_fresh_id(module),
                  (Operands){operands.items, operands.count});
    ARRAY_FREE(operands);
    erase_instruction(rewriter, handle);
  }
}

void list_signatures(const Module *module, Edits *edits) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) == SpvOpFunctionParameter) {
      add_edit(edits, drop_parameter, handle, 0);
    }
    if (opcode_at(module, handle) == SpvOpFunction &&
        !is_void_type(module, type_at(module, handle))) {
      add_edit(edits, drop_return_value, handle, 0);
    }
  }
}

/* Makes a function the first entry point's own. */
static void promote(Rewriter *rewriter, Handle start, uint32_t choice) {
  Module *module = rewriter->module;
  const Handle entry_point = section_start(module, SECTION_ENTRY_POINTS);
  const Id demoted = operand_at(module, entry_point, 1);
  if (demoted != operand_at(rewriter->original, entry_point, 1)) return;
  while (opcode_at(module, next_of(module, start)) == SpvOpFunctionParameter) {
    drop_parameter(rewriter, next_of(module, start), choice);
  }
  drop_return_value(rewriter, start, choice);
  module_set_operand(module, entry_point, 1, result_at(module, start));
  FOR_EACH_IN_SECTION (mode, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, mode, 0) == demoted) {
      module_set_operand(module, mode, 0, result_at(module, start));
    }
  }
}

void list_promotions(const Module *module, Edits *edits) {
  const Handle entry_point = section_start(module, SECTION_ENTRY_POINTS);
  if (opcode_at(module, entry_point) != SpvOpEntryPoint) return;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) == SpvOpFunction &&
        result_at(module, handle) != operand_at(module, entry_point, 1)) {
      add_edit(edits, promote, handle, 0);
    }
  }
}
