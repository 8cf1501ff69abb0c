#include "fuzz/campaign/wrong_result.h"

#include <stdio.h>

#include "fuzz/campaign/isolate.h"
#include "ir/opcodes.h"
#include "ir/validator.h"

#define NEEDS_WORD " on "

enum { SIBLINGS_TRIED = 6 };

/* How much it says about a failure that a reduced case has the operation. */
typedef enum {
  IN_ANY_SHADER,
  MOVES_VALUES,
  MAY_BE_SCAFFOLDING, /* It may only keep the case defined, or steer it to the fault. */
  DISTINCTIVE,
} Significance;

static Significance significance_of(Operation operation) {
  switch (operation) {
    case SpvOpFunction:
    case SpvOpFunctionEnd:
    case SpvOpFunctionParameter:
    case SpvOpLabel:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
    case SpvOpVariable:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpLine:
    case SpvOpNoLine: return IN_ANY_SHADER;
    case SpvOpUndef:
    case SpvOpCopyObject:
    case SpvOpCompositeExtract:
    case SpvOpCompositeConstruct:
    case SpvOpBitcast:
    case SpvOpImageWrite:
    case SpvOpImageTexelPointer:
    case SpvOpSelectionMerge: return MOVES_VALUES;
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul: return MAY_BE_SCAFFOLDING;
    default:
      return opcode_info(operation)->kinds == 1U << BOOLEAN ? MAY_BE_SCAFFOLDING : DISTINCTIVE;
  }
}

static Words operations_in(const Module *module) {
  Words operations = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Operation operation = operation_at(module, handle);
    if (!words_contain(&operations, operation)) ARRAY_PUSH(operations, operation);
  }
  return operations;
}

/* Whether one can stand in the other's place, as far as the table knows. */
static bool are_siblings(const OpcodeInfo *first, const OpcodeInfo *second) {
  bool same = first->operation != second->operation && listed_operand_count(first) &&
              first->shape == second->shape && (first->kinds & second->kinds) &&
              first_row_operand(first->operation) == first_row_operand(second->operation);
  for (size_t i = 0; i < MAX_ROW_OPERANDS; i++) {
    same = same && first->operands[i].type == second->operands[i].type;
  }
  return same && significance_of(second->operation) > MOVES_VALUES;
}

static void replace_operation(Module *module, Operation from, Operation to) {
  OperandList operands = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (operation_at(module, handle) != from) continue;
    if (to >= FIRST_EXTENDED) {
      module_set_operand(module, handle, 1, to - FIRST_EXTENDED);
      continue;
    }
    ARRAY_COPY(operands, operands_at(module, handle));
    module_rewrite(module, handle, (SpvOp)to, type_at(module, handle),
                   (Operands){operands.items, operands.count});
  }
  ARRAY_FREE(operands);
}

/* An operation is only there to carry the wrong value to an output, if others do as well. It takes
 * two of those, since a bug often spans a pair, such as OpSDiv and OpUDiv. One that has no
 * sibling cannot be shown to matter. */
static Significance weigh(Reproduction *alone, const Module *module, Operation operation) {
  const Significance most = significance_of(operation);
  if (most <= MOVES_VALUES) return most;
  Module changed = {0};
  Words words = {0};
  Error error;
  uint32_t tried = 0;
  uint32_t failing = 0;
  for (uint32_t i = 0; i < opcode_row_count && tried < SIBLINGS_TRIED && failing < 2; i++) {
    if (!are_siblings(opcode_info(operation), &opcode_rows[i])) continue;
    module_copy(&changed, module);
    replace_operation(&changed, operation, opcode_rows[i].operation);
    module_write(&changed, &words);
    if (!is_valid_in(module->environment, &words, &error)) continue;
    tried++;
    failing += reproduces(alone, &words, &error) == ANSWER_YES;
  }
  module_free(&changed);
  ARRAY_FREE(words);
  if (!tried) return MAY_BE_SCAFFOLDING;
  return failing == MIN(tried, 2U) ? IN_ANY_SHADER : most;
}

static bool fails_isolated(const Reproduction *alone, const Module *module, Handle instruction,
                           Isolation isolation) {
  /* Neither the seed's inputs nor its ignored outputs have a meaning here. */
  Expectation unrelated = {alone->setup.expectation->seed};
  Reproduction isolated = *alone;
  isolated.setup.expectation = &unrelated;
  isolated.symptom = (Signature){0};
  Words shader = {0};
  Error error;
  const bool fails = isolate_operation(module, instruction, isolation, &shader) &&
                     reproduces(&isolated, &shader, &error) == ANSWER_YES;
  ARRAY_FREE(shader);
  return fails;
}

/* One that the target gets wrong all by itself; else 0. */
static Handle find_faulty_instruction(const Reproduction *alone, const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (significance_of(operation_at(module, handle)) > MOVES_VALUES &&
        (fails_isolated(alone, module, handle, ISOLATE_ON_INPUTS) ||
         fails_isolated(alone, module, handle, ISOLATE_WITH_CONSTANTS)) &&
        !fails_isolated(alone, module, handle, ISOLATE_NOTHING)) {
      return handle;
    }
  }
  return 0;
}

static int compare_names(const void *first, const void *second) {
  return strcmp(operation_name(*(const Operation *)first),
                operation_name(*(const Operation *)second));
}

static void describe_needs(Reproduction *alone, const Module *module, Text *text) {
  const Handle faulty = find_faulty_instruction(alone, module);
  if (faulty) {
    text_format(text, NEEDS_WORD "%s", operation_name(operation_at(module, faulty)));
    return;
  }
  Words operations = operations_in(module);
  if (operations.count) qsort(operations.items, operations.count, sizeof(Operation), compare_names);
  Words weights = {0};
  uint32_t highest = MOVES_VALUES;
  FOR_EACH (const Operation, operation, operations) {
    ARRAY_PUSH(weights, weigh(alone, module, *operation));
    highest = MAX(highest, weights.items[weights.count - 1]);
  }
  uint32_t named = 0;
  for (uint32_t i = 0; i < weights.count; i++) {
    if (weights.items[i] != highest) continue;
    text_format(text, "%s%s", named++ ? ", " : NEEDS_WORD, operation_name(operations.items[i]));
  }
  if (!named) text_format(text, NEEDS_WORD "loads and stores");
  ARRAY_FREE(weights);
  ARRAY_FREE(operations);
}

/* The last word that the reduced case needs of the recipe. Those before it only prepare. */
static void describe_culprit(const FailingVariant *failing, Text *text) {
  Reproduction alone = standalone_of(failing);
  alone.recipe = (Text){0};
  text_format(&alone.recipe, "%s", text_string(&failing->reproduction.recipe));
  Error error;
  if (!shrink_recipe(&alone, &failing->reduced, NULL, 0, &error)) task_fail(failing->task, &error);
  const char *blank = strrchr(alone.recipe.items, ' ');
  if (alone.recipe.count) text_format(text, " from %s", blank ? blank + 1 : alone.recipe.items);
  ARRAY_FREE(alone.recipe);
}

void name_wrong_result(FailingVariant *failing) {
  Text name = {0};
  Module module = {0};
  Error error;
  text_format(&name, WRONG_RESULT_SIGNATURE);
  if (failing->is_reduced_in_full &&
      module_read(&module, &failing->reduced, failing->sequence->environment, &error)) {
    Reproduction alone = standalone_of(failing);
    describe_culprit(failing, &name);
    describe_needs(&alone, &module, &name);
  } else {
    const char *slash = strrchr(failing->seed_name, '/');
    text_format(&name, ", not reduced, of %s", slash ? slash + 1 : failing->seed_name);
  }
  snprintf(failing->signature.text, sizeof failing->signature.text, "%s", name.items);
  module_free(&module);
  ARRAY_FREE(name);
}

bool may_be_case_of(const Module *module, const char *signature) {
  const char *needs = strstr(signature, NEEDS_WORD);
  Words present = operations_in(module);
  Arena arena = {0};
  Strings names = {0};
  split_at(needs ? needs : "", ", ", &arena, &names);
  bool has_all = true;
  FOR_EACH (char *const, name, names) {
    Operation operation = 0;
    has_all &= !operation_named(*name, &operation) || words_contain(&present, operation);
  }
  ARRAY_FREE(names);
  arena_free(&arena);
  ARRAY_FREE(present);
  return has_all;
}
