#include "ir/unify.h"

#include "ir/declarations.h"
#include "ir/grammar.h"
#include "ir/types.h"

/* Enough for a pointer to an array of blocks with arrays in them. It also ends cycles. */
enum { MAX_COMPARED_DEPTH = 4 };

typedef struct {
  uint32_t member;
  Operands words; /* The decoration and its arguments. */
} Decoration;

typedef ARRAY(Decoration) Decorations;

static bool decorates_member(SpvOp opcode) {
  return opcode == SpvOpMemberDecorate || opcode == SpvOpMemberDecorateString;
}

/* How many operands each target takes in an instruction that applies a group; else 0. */
static uint32_t group_stride(SpvOp opcode) {
  return opcode == SpvOpGroupDecorate ? 1 : opcode == SpvOpGroupMemberDecorate ? 2 : 0;
}

static void add_own_decorations(const Module *module, Id id, uint32_t member, Decorations *all) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    if (operand_at(module, handle, 0) != id || group_stride(opcode)) continue;
    const Operands operands = operands_at(module, handle);
    const uint32_t first = decorates_member(opcode) ? 2 : 1;
    ARRAY_PUSH(*all, (Decoration){first == 2 ? operands.items[1].word : member,
                                  {operands.items + first, operands.count - first}});
  }
}

static Decorations decorations_of(const Module *module, Id id) {
  Decorations all = {0};
  add_own_decorations(module, id, WHOLE, &all);
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const uint32_t stride = group_stride(opcode_at(module, handle));
    for (uint32_t i = 1; stride && i < operands_at(module, handle).count; i += stride) {
      if (operand_at(module, handle, i) != id) continue;
      add_own_decorations(module, operand_at(module, handle, 0),
                          stride == 2 ? operand_at(module, handle, i + 1) : WHOLE, &all);
    }
  }
  return all;
}

static bool includes(const Decorations *all, const Decoration *wanted) {
  FOR_EACH (const Decoration, decoration, *all) {
    bool same =
        decoration->member == wanted->member && decoration->words.count == wanted->words.count;
    for (uint32_t i = 0; same && i < wanted->words.count; i++) {
      same = decoration->words.items[i].word == wanted->words.items[i].word;
    }
    if (same) return true;
  }
  return false;
}

static bool includes_all(const Decorations *all, const Decorations *wanted, uint32_t except,
                         Error *difference) {
  FOR_EACH (const Decoration, decoration, *wanted) {
    const uint32_t which = decoration->words.items[0].word;
    /* These two only record what the source code called something. */
    if (which == SpvDecorationUserSemantic || which == SpvDecorationUserTypeGOOGLE) continue;
    if (which == except || includes(all, decoration)) continue;
    const char *name = which == SpvDecorationPerPrimitiveEXT
                           ? "PerPrimitive"
                           : enumerant_name(decoration_names, which);
    if (decoration->member == WHOLE) {
      return FAIL(difference, "they differ in the decoration %s", name);
    }
    return FAIL(difference, "they differ in the decoration %s of member %u", name,
                decoration->member);
  }
  return true;
}

bool have_same_decorations(const Module *module, Id a, Id b, uint32_t except, Error *difference) {
  Decorations of_a = decorations_of(module, a);
  Decorations of_b = decorations_of(module, b);
  const bool alike = includes_all(&of_a, &of_b, except, difference) &&
                     includes_all(&of_b, &of_a, except, difference);
  ARRAY_FREE(of_a);
  ARRAY_FREE(of_b);
  return alike;
}

/* The operands of a type that are types which may be declared twice. */
typedef struct {
  uint32_t first, end;
} PartRange;

static PartRange parts_of(const Module *module, Id type) {
  switch (opcode_of(module, type)) {
    case SpvOpTypePointer: return (PartRange){1, 2};
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: return (PartRange){0, 1};
    case SpvOpTypeStruct: return (PartRange){0, member_count(module, type)};
    default: return (PartRange){0, 0};
  }
}

static bool have_equal_shapes(const Module *module, Id a, Id b, Error *difference) {
  const SpvOp opcode = opcode_of(module, a);
  if (is_same_numeric(type_info(module, a).numeric,
                      with_other_sign(type_info(module, b).numeric))) {
    return FAIL(difference, "their types differ: one is signed and the other unsigned");
  }
  if (opcode != opcode_of(module, b) || !parts_of(module, a).end ||
      (opcode == SpvOpTypePointer && operand_of(module, a, 0) != operand_of(module, b, 0))) {
    return FAIL(difference, "their types differ (%%%u and %%%u)", a, b);
  }
  const uint32_t count = member_count(module, a);
  const uint32_t other = member_count(module, b);
  if (opcode == SpvOpTypeArray && (!count || !other)) {
    return operand_of(module, a, 1) == operand_of(module, b, 1) ||
           FAIL(difference, "their types may differ: an array length depends on specialization");
  }
  return count == other ||
         FAIL(difference, "their types differ in %s (%u and %u)",
              opcode == SpvOpTypeArray ? "array length" : "the number of members", count, other);
}

static bool are_equal_within(const Module *module, Id a, Id b, uint32_t depth, Error *difference) {
  if (a == b) return true;
  if (!depth) return FAIL(difference, "their types are nested too deeply to compare");
  if (!have_equal_shapes(module, a, b, difference)) return false;
  const PartRange parts = parts_of(module, a);
  for (uint32_t i = parts.first; i < parts.end; i++) {
    if (!are_equal_within(module, operand_of(module, a, i), operand_of(module, b, i), depth - 1,
                          difference)) {
      return false;
    }
  }
  return have_same_decorations(module, a, b, ANY_DECORATION, difference);
}

bool are_equal_types(const Module *module, Id a, Id b, Error *difference) {
  return are_equal_within(module, a, b, MAX_COMPARED_DEPTH, difference);
}

bool are_equal_constants(const Module *module, Id a, Id b) {
  if (a == b) return true;
  const SpvOp opcode = opcode_of(module, a);
  if (opcode != opcode_of(module, b)) return false;
  const Operands of_a = operands_at(module, definition_of(module, a));
  if (opcode == SpvOpConstantComposite) {
    for (uint32_t i = 0; i < of_a.count; i++) {
      if (!are_equal_constants(module, of_a.items[i].word, operand_of(module, b, i))) return false;
    }
    return true;
  }
  return is_between(opcode, SpvOpConstantTrue, SpvOpConstantNull) &&
         has_operands(module, definition_of(module, b), of_a);
}

static bool has_such_a_name(const Module *module, Id id, Handle name) {
  const SpvOp opcode = opcode_at(module, name);
  FOR_EACH_IN_SECTION (handle, module, SECTION_DEBUG) {
    if (opcode_at(module, handle) == opcode && operand_at(module, handle, 0) == id &&
        (opcode == SpvOpName || operand_at(module, handle, 1) == operand_at(module, name, 1))) {
      return true;
    }
  }
  return false;
}

static void leave_group(Module *module, Handle use, Id target) {
  const SpvOp opcode = opcode_at(module, use);
  const uint32_t stride = group_stride(opcode);
  const Operands operands = operands_at(module, use);
  OperandList others = {0};
  ARRAY_APPEND(others, operands.items, 1);
  for (uint32_t i = 1; i < operands.count; i += stride) {
    if (operands.items[i].word != target) ARRAY_APPEND(others, operands.items + i, stride);
  }
  if (others.count == 1 && operands.count > 1) {
    module_remove(module, use);
  } else if (others.count < operands.count) {
    module_rewrite(module, use, opcode, 0, (Operands){others.items, others.count});
  }
  ARRAY_FREE(others);
}

/* Whether an instruction says something of `dropped` that `kept` has no use for. */
static bool goes_with(const Module *module, Handle handle, Id dropped, Id kept) {
  const SpvOp opcode = opcode_at(module, handle);
  if (operand_at(module, handle, 0) != dropped) return false;
  if (opcode == SpvOpName || opcode == SpvOpMemberName) {
    return has_such_a_name(module, kept, handle);
  }
  return instruction_at(module, handle)->section == SECTION_ANNOTATIONS;
}

static Id first_declared(const Module *module, Id a, Id b) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (result_at(module, handle) == a) return a;
    if (result_at(module, handle) == b) break;
  }
  return b;
}

static Id keep_first(Module *module, Id a, Id b) {
  const Id kept = first_declared(module, a, b);
  const Id dropped = kept == a ? b : a;
  FOR_EACH_IN_MODULE (handle, module) {
    if (group_stride(opcode_at(module, handle))) {
      leave_group(module, handle, dropped);
    } else if (goes_with(module, handle, dropped, kept)) {
      module_remove(module, handle);
    } else {
      module_replace_id(module, handle, dropped, kept);
    }
  }
  module_remove(module, definition_of(module, dropped));
  return kept;
}

/* Unlike arrays, structs and pointers, a function type may be declared only once. */
static void unify_function_types(Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) != SpvOpTypeFunction) continue;
    FOR_EACH_WHILE (later, module, next_of(module, handle), section, SECTION_GLOBALS) {
      if (opcode_at(module, later) == SpvOpTypeFunction &&
          has_operands(module, later, operands_at(module, handle))) {
        keep_first(module, result_at(module, handle), result_at(module, later));
      }
    }
  }
}

/* OpCopyLogical must change the type. */
static void simplify_logical_copies(Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) != SpvOpCopyLogical) continue;
    const Id source = operand_at(module, handle, 0);
    const Id type = type_at(module, handle);
    if (type != type_of(module, source)) continue;
    module_rewrite(module, handle, SpvOpCopyObject, type, OPERANDS(ID(source)));
  }
}

Id unify(Module *module, Id a, Id b) {
  if (a == b) return a;
  if (type_of(module, a)) {
    unify(module, type_of(module, a), type_of(module, b));
    return keep_first(module, a, b);
  }
  const PartRange parts = parts_of(module, a);
  for (uint32_t i = parts.first; i < parts.end; i++) {
    unify(module, operand_of(module, a, i), operand_of(module, b, i));
  }
  const Id kept = keep_first(module, a, b);
  unify_function_types(module);
  simplify_logical_copies(module);
  return kept;
}
