#include "transforms/shared/debug_info.h"

#include "ir/calls.h"
#include "ir/capability_table.h"
#include "ir/intern.h"
#include "transforms/core/clone.h"
#include "transforms/shared/branches.h"

/* The operands of an extended instruction follow its set and its number. */
enum { FIRST = 2 };

static const char set_prefix[] = "NonSemantic.Shader.DebugInfo.";

uint32_t debug_op_at(const Module *module, Handle handle) {
  return is_extended(module, handle, set_prefix) ? operand_at(module, handle, 1) : NO_DEBUG_OP;
}

Id find_debug_set(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_IMPORTS) {
    if (string_starts_with(module, handle, 0, set_prefix)) return result_at(module, handle);
  }
  return 0;
}

void import_debug_set(Module *module) {
  if (find_debug_set(module)) return;
  if (module->version < SPIRV_VERSION(1, 6) && !has_extension(module, NON_SEMANTIC_EXTENSION)) {
    declare_extension(module, NON_SEMANTIC_EXTENSION);
  }
  const Id set = module_fresh_id(module);
  const Handle import =
      module_append(module, SECTION_IMPORTS, SpvOpExtInstImport, 0, set, NO_OPERANDS);
  module_add_string(module, import, "NonSemantic.Shader.DebugInfo.100");
}

Id declare_string(Module *module, const char *text) {
  const Id id = module_fresh_id(module);
  const Handle string = module_append(module, SECTION_DEBUG, SpvOpString, 0, id, NO_OPERANDS);
  module_add_string(module, string, text);
  const Handle first = section_start(module, SECTION_DEBUG);
  if (first != string) module_move(module, string, first);
  return id;
}

Id build_debug(Module *module, Handle before, uint32_t op, Operands operands) {
  OperandList list = {0};
  ARRAY_PUSH(list, ID(find_debug_set(module)));
  ARRAY_PUSH(list, LITERAL(op));
  FOR_EACH (const Operand, operand, operands) {
    const Id id = operand->is_id ? operand->word : intern_u32(module, operand->word);
    ARRAY_PUSH(list, ID(id));
  }
  const Id type = intern_type(module, SpvOpTypeVoid, NO_OPERANDS);
  const Operands all = {list.items, list.count};
  const Id result = before ? build(&(Builder){module, before}, SpvOpExtInst, type, all)
                           : declare_global(module, SpvOpExtInst, type, all);
  ARRAY_FREE(list);
  return result;
}

/* Positions. */

static bool sets_scope(uint32_t op) { return op == DEBUG_OP(Scope) || op == DEBUG_OP(NoScope); }

static bool sets_line(uint32_t op) { return op == DEBUG_OP(Line) || op == DEBUG_OP(NoLine); }

/* Both end with their block, but one that was made from `first` on continues the one before it. */
static DebugPosition find_position(const Module *module, Handle at, Handle first) {
  DebugPosition position = {0};
  do {
    at = instruction_at(module, at)->previous;
    const uint32_t op = debug_op_at(module, at);
    if (!position.scope && sets_scope(op)) position.scope = at;
    if (!position.line && sets_line(op)) position.line = at;
  } while (!(position.scope && position.line) && block_at(module, at) &&
           (opcode_at(module, at) != SpvOpLabel || at >= first));
  if (debug_op_at(module, position.scope) != DEBUG_OP(Scope)) position.scope = 0;
  if (debug_op_at(module, position.line) != DEBUG_OP(Line)) position.line = 0;
  return position;
}

DebugPosition debug_position_at(const Step *step, Handle before) {
  return step->variant->keeps_debug_info ? find_position(step->module, before, UINT32_MAX)
                                         : (DebugPosition){0};
}

static void repeat(Module *module, Handle original, Handle before) {
  OperandList list = {0};
  ARRAY_COPY(list, operands_at(module, original));
  build(&(Builder){module, before}, SpvOpExtInst, type_at(module, original),
        (Operands){list.items, list.count});
  ARRAY_FREE(list);
}

void resume_debug_position(Module *module, Id label, DebugPosition position) {
  if (!position.scope && !position.line) return;
  const Handle start = block_of(module, label)->body;
  const uint32_t own = debug_op_at(module, start);
  if (sets_scope(own)) return;
  if (position.scope) repeat(module, position.scope, start);
  if (position.line && !sets_line(own)) repeat(module, position.line, start);
}

void continue_scopes(Step *step, Handle first) {
  Module *module = step->module;
  const Handle end = step->variant->keeps_debug_info ? module->instructions.count : first;
  for (Handle handle = first; handle < end; handle++) {
    Place place;
    if (opcode_at(module, handle) != SpvOpLabel || !locate_place(step, handle, &place)) continue;
    resume_debug_position(module, place.block, find_position(module, handle, first));
  }
}

/* Functions. */

static bool is_within_scope(const Module *module, Handle handle, const Map *scopes) {
  const uint32_t op = debug_op_at(module, handle);
  if (op != DEBUG_OP(LexicalBlock) && op != DEBUG_OP(LexicalBlockDiscriminator) &&
      op != DEBUG_OP(LocalVariable) && op != DEBUG_OP(InlinedAt)) {
    return false;
  }
  FOR_EACH_ID_OPERAND (id, module, handle) {
    if (map_get(scopes, id)) return true;
  }
  return false;
}

void copy_scopes(Module *module, Id function, Map *ids) {
  Id described = 0;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (debug_op_at(module, handle) != DEBUG_OP(FunctionDefinition)) continue;
    described = operand_at(module, handle, FIRST);
  }
  if (!described) return;
  Words originals = {0};
  Map scopes = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (result_at(module, handle) != described && !is_within_scope(module, handle, &scopes)) {
      continue;
    }
    map_put(&scopes, result_at(module, handle), 1);
    ARRAY_PUSH(originals, handle);
  }
  copy_instructions(module, &originals, 0, ids);
  ARRAY_FREE(originals);
  map_free(&scopes);
}

void drop_scopes(Step *step, Id function) {
  FOR_EACH_IN_FUNCTION (handle, step->module, function) {
    const uint32_t op = debug_op_at(step->module, handle);
    if (op != NO_DEBUG_OP && !sets_line(op)) remove_with_names(step, handle);
  }
}

/* `outer` is 0 for a scope that is not inlined itself. */
static Id declare_inlined_at(Module *module, Operand line, Id scope, Id outer) {
  const Operand operands[] = {line, ID(scope), ID(outer)};
  return build_debug(module, 0, DEBUG_OP(InlinedAt), (Operands){operands, outer ? 3 : 2});
}

/* Code that was inlined before gets a copy of its chain of calls, which goes on to `site`. */
static Id extend_chain(Module *module, Id chain, Id site, Map *extended) {
  if (!chain) return site;
  if (!map_get(extended, chain)) {
    const Id outer = extend_chain(module, operand_of(module, chain, FIRST + 2), site, extended);
    map_put(extended, chain,
            declare_inlined_at(module, ID(operand_of(module, chain, FIRST)),
                               operand_of(module, chain, FIRST + 1), outer));
  }
  return map_get(extended, chain);
}

/* Only a variable or a parameter can be declared, and a parameter gives way to its argument. */
static bool loses_its_variable(const Module *module, Handle declare, Handle call) {
  const Handle declared = definition_of(module, operand_at(module, declare, FIRST + 1));
  if (opcode_at(module, declared) != SpvOpFunctionParameter) return false;
  const Id argument = operand_at(module, call, argument_index(module, declared));
  const SpvOp opcode = opcode_of(module, argument);
  return !is_pointer(module, argument) ||
         (opcode != SpvOpVariable && opcode != SpvOpFunctionParameter);
}

void mark_as_inlined(Step *step, Id function, Handle call, DebugPosition position) {
  Module *module = step->module;
  if (!position.scope) {
    drop_scopes(step, function);
    return;
  }
  const Operand line =
      position.line ? ID(operand_at(module, position.line, FIRST + 1)) : LITERAL(0);
  const Id site = declare_inlined_at(module, line, operand_at(module, position.scope, FIRST),
                                     operand_at(module, position.scope, FIRST + 1));
  Map extended = {0};
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    const uint32_t op = debug_op_at(module, handle);
    if (op == DEBUG_OP(FunctionDefinition) ||
        (op == DEBUG_OP(Declare) && loses_its_variable(module, handle, call))) {
      remove_with_names(step, handle);
    } else if (op == DEBUG_OP(Scope)) {
      const Id chain = extend_chain(module, operand_at(module, handle, FIRST + 1), site, &extended);
      module_rewrite(module, handle, SpvOpExtInst, type_at(module, handle),
                     OPERANDS(ID(operand_at(module, handle, 0)), LITERAL(op),
                              ID(operand_at(module, handle, FIRST)), ID(chain)));
    }
  }
  map_free(&extended);
}
