/* Passes over constants, types and the members of structs. */
#include "fuzz/minimize/reduce/passes.h"
#include "ir/intern.h"

/* Each more would be a test call for every constant that the test needs as it is. */
enum { MAX_ALTERNATIVES = 2 };

static bool is_constant(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  return opcode == SpvOpUndef || (opcode >= SpvOpConstantTrue && opcode <= SpvOpSpecConstantOp);
}

static void replace_global(Rewriter *rewriter, Handle handle, Id replacement) {
  if (!definition_of(rewriter->module, replacement)) return;
  replace_instruction(rewriter, handle, replacement);
  rewriter->merges_duplicates = true;
}

static void make_null(Rewriter *rewriter, Handle handle, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  FOR_EACH_IN_SECTION (decoration, module, SECTION_ANNOTATIONS) {
    if (operand_at(module, decoration, 0) == result_at(module, handle)) {
      erase_instruction(rewriter, decoration);
    }
  }
  module_rewrite(module, handle, SpvOpConstantNull, type_at(module, handle), NO_OPERANDS);
}

static bool have_same_bits(const Module *module, Handle a, Handle b) {
  uint64_t bits[2];
  return constant_bits(module, result_at(module, a), &bits[0]) &&
         constant_bits(module, result_at(module, b), &bits[1]) && bits[0] == bits[1];
}

void list_constants(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    if (function_at(module, handle) || !is_constant(module, handle)) continue;
    const Operands operands = operands_at(module, handle);
    if (operands.count && operands.items[operands.count - 1].is_id) {
      add_edit(edits, make_null, handle, 0);
    }
    uint32_t alternatives = 0;
    FOR_EACH_IN_SECTION (other, module, SECTION_GLOBALS) {
      if (other != handle && is_constant(module, other) &&
          type_at(module, other) == type_at(module, handle) &&
          (have_same_bits(module, handle, other) || alternatives++ < MAX_ALTERNATIVES)) {
        add_edit(edits, replace_global, handle, result_at(module, other));
      }
    }
  }
}

/* As an index: the whole level goes, for the composite type gives way to its first part. */
#define LEVEL UINT32_MAX

typedef struct {
  Id type;
  uint32_t index;
} StructMember;

/* Repairs the indices from operand `first` on, which lead into `type`. */
static void renumber_path(Rewriter *rewriter, Handle handle, uint32_t first, Id type,
                          StructMember member) {
  Module *module = rewriter->module;
  for (uint32_t i = first; type && i < operands_at(module, handle).count; i++) {
    type = current_id(rewriter, type);
    if (type == member.type && member.index == LEVEL) {
      erase_operands(module, handle, i, 1);
      return;
    }
    const Operand operand = operands_at(module, handle).items[i];
    uint64_t index = operand.word;
    if (operand.is_id && (numeric_of(module, operand.word).components != 1 ||
                          !constant_bits(module, operand.word, &index))) {
      index = 0;
    }
    if (type == member.type && index == member.index) {
      erase_instruction(rewriter, handle);
      return;
    }
    if (type == member.type && index > member.index) {
      module_set_operand(module, handle, i,
                         operand.is_id
                             ? intern_constant(module, numeric_of(module, operand.word), index - 1)
                             : (uint32_t)index - 1);
    }
    type = member_type(module, type, (uint32_t)index);
  }
}

static void repair_use_of_member(Rewriter *rewriter, Handle handle, StructMember member) {
  Module *module = rewriter->module;
  const Id first = operand_at(module, handle, 0);
  const uint32_t second = operand_at(module, handle, 1);
  switch (opcode_at(module, handle)) {
    case SpvOpMemberName:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
      if (first != member.type) break;
      if (second > member.index) module_set_operand(module, handle, 1, second - 1);
      if (second == member.index) erase_instruction(rewriter, handle);
      break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
      if (current_id(rewriter, type_at(module, handle)) != member.type) break;
      if (member.index == LEVEL) {
        replace_instruction(rewriter, handle, first);
      } else {
        erase_operands(module, handle, member.index, 1);
      }
      break;
    case SpvOpArrayLength:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
      renumber_path(rewriter, handle, 1, pointee_of(module, first), member);
      break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
      renumber_path(rewriter, handle, 2, pointee_of(module, first), member);
      break;
    case SpvOpCompositeExtract:
      renumber_path(rewriter, handle, 1, type_of(rewriter->original, first), member);
      if (operands_at(module, handle).count == 1) replace_instruction(rewriter, handle, first);
      break;
    case SpvOpCompositeInsert:
      renumber_path(rewriter, handle, 2, type_at(module, handle), member);
      if (operands_at(module, handle).count == 2) replace_instruction(rewriter, handle, first);
      break;
    default: break;
  }
}

static void drop_member(Rewriter *rewriter, Handle type, uint32_t index) {
  Module *module = rewriter->module;
  const StructMember member = {result_at(module, type), index};
  if (index >= member_count(module, member.type)) return;
  FOR_EACH_IN_MODULE (handle, module) repair_use_of_member(rewriter, handle, member);
  erase_operands(module, type, index, 1);
}

/* From the last member on, so that dropping one does not move those that are still to come. */
void list_members(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    if (opcode_at(module, handle) != SpvOpTypeStruct) continue;
    for (uint32_t i = operands_at(module, handle).count; i > 0;) {
      add_edit(edits, drop_member, handle, --i);
    }
  }
}

static void unwrap_type(Rewriter *rewriter, Handle type, uint32_t choice) {
  (void)choice;
  const Module *module = rewriter->module;
  const StructMember level = {result_at(module, type), LEVEL};
  FOR_EACH_IN_MODULE (handle, module) repair_use_of_member(rewriter, handle, level);
  replace_global(rewriter, type, current_id(rewriter, member_type(module, level.type, 0)));
}

/* A comparison or a conversion ties two vector types together, so that neither can go alone. */
static void unwrap_vectors(Rewriter *rewriter, Handle first, uint32_t choice) {
  FOR_EACH_WHILE (handle, rewriter->module, first, section, SECTION_GLOBALS) {
    if (opcode_at(rewriter->module, handle) == SpvOpTypeVector) {
      unwrap_type(rewriter, handle, choice);
    }
  }
}

/* The constants of one type need not fit another, unless only the sign differs. */
static void replace_type(Rewriter *rewriter, Handle handle, Id replacement) {
  const Module *module = rewriter->module;
  const Id type = result_at(module, handle);
  if (!definition_of(module, replacement)) return;
  const bool same_layout = opcode_of(module, type) == SpvOpTypeInt &&
                           operand_of(module, type, 0) == operand_of(module, replacement, 0);
  FOR_EACH_IN_SECTION (constant, module, SECTION_GLOBALS) {
    if (!same_layout && type_at(module, constant) == type &&
        opcode_at(module, constant) != SpvOpUndef) {
      make_null(rewriter, constant, 0);
    }
  }
  replace_global(rewriter, handle, replacement);
}

/* A type gives way to its first part, or to an earlier one of its sort. Mostly the validator
 * objects, which costs no test. */
void list_types(const Module *module, Edits *edits) {
  Handle first_vector = 0;
  FOR_EACH_BACKWARDS (handle, module) {
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode < SpvOpTypeInt || opcode > SpvOpTypeStruct) continue;
    if (opcode == SpvOpTypeVector) first_vector = handle;
    if (member_type(module, result_at(module, handle), 0)) add_edit(edits, unwrap_type, handle, 0);
    uint32_t alternatives = 0;
    for (Handle other = section_start(module, SECTION_GLOBALS); other != handle;
         other = next_of(module, other)) {
      if (opcode_at(module, other) == opcode && alternatives++ < MAX_ALTERNATIVES) {
        add_edit(edits, replace_type, handle, result_at(module, other));
      }
    }
  }
  /* Its choice tells it from unwrapping that type alone, among the refused edits. */
  if (first_vector) add_edit(edits, unwrap_vectors, first_vector, 1);
}
