#include "fuzz/campaign/diagnosis/needs.h"

#include "fuzz/campaign/diagnosis/isolate.h"
#include "ir/encoding.h"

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

Words operations_in(const Module *module) {
  Words operations = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Operation operation = operation_at(module, handle);
    if (!words_contain(&operations, operation)) ARRAY_PUSH(operations, operation);
  }
  return operations;
}

/* Operations that compilers handle in one place; null for one that has no such family. */
static const char *family_of(Operation operation) {
  static const struct {
    Operation first, last;
    const char *name;
  } families[] = {
      {EXTENDED(PackSnorm4x8), EXTENDED(PackDouble2x32), "packing"},
      {EXTENDED(UnpackSnorm2x16), EXTENDED(UnpackDouble2x32), "unpacking"},
      {EXTENDED(Length), EXTENDED(Refract), "geometric functions"},
  };
  for (size_t i = 0; i < LENGTH(families); i++) {
    if (operation >= families[i].first && operation <= families[i].last) return families[i].name;
  }
  return NULL;
}

/* Whether one can stand in the other's place, as far as the table knows. */
static bool are_siblings(const OpcodeInfo *first, const OpcodeInfo *second) {
  bool same = first->operation != second->operation && listed_operand_count(first) &&
              first->shape == second->shape && (first->kinds & second->kinds) &&
              first_row_operand(first->operation) == first_row_operand(second->operation);
  for (size_t i = 0; i < MAX_ROW_OPERANDS; i++) {
    same = same && first->operands[i].type == second->operands[i].type;
  }
  const char *family = family_of(first->operation);
  return same && significance_of(second->operation) > MOVES_VALUES &&
         (!family || family != family_of(second->operation));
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
static Significance weigh(const Reproduction *alone, const Module *module, Operation operation) {
  const Significance most = significance_of(operation);
  if (most <= MOVES_VALUES) return most;
  Module changed = {0};
  uint32_t tried = 0;
  uint32_t failing = 0;
  for (uint32_t i = 0; i < opcode_row_count && tried < SIBLINGS_TRIED && failing < 2; i++) {
    if (!are_siblings(opcode_info(operation), &opcode_rows[i])) continue;
    module_copy(&changed, module);
    replace_operation(&changed, operation, opcode_rows[i].operation);
    bool is_valid = false;
    failing += fails_likewise(alone, &changed, &is_valid);
    tried += is_valid;
  }
  module_free(&changed);
  if (!tried) return family_of(operation) ? most : MAY_BE_SCAFFOLDING;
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

static bool was_moved(const Module *input, const Module *output, Id id) {
  const Handle after = definition_of(output, id);
  return after && block_at(output, after) != block_at(input, definition_of(input, id));
}

/* Passes keep the ids of what they leave alone. What moves only behind its operand is innocent. */
static void add_if_touched(const Module *input, const Module *output, Handle handle,
                           Words *touched) {
  const Id id = result_at(input, handle);
  const Operation operation = operation_at(input, handle);
  const bool was_rewritten = id && operation_at(output, definition_of(output, id)) != operation;
  bool is_suspect = !id || was_rewritten || was_moved(input, output, id);
  FOR_EACH_ID_OPERAND (operand, input, handle) {
    if (was_rewritten) ARRAY_PUSH(*touched, operation_at(input, definition_of(input, operand)));
    if (id && !was_rewritten && was_moved(input, output, operand)) is_suspect = false;
  }
  if (is_suspect) ARRAY_PUSH(*touched, operation);
}

/* Those of the module's operations that the pass has rewritten, removed or moved, and those that
 * have no result to tell by. */
static Words touched_operations(const Module *input, const Module *output) {
  Words touched = {0};
  FOR_EACH_IN_SECTION (handle, input, SECTION_FUNCTIONS)
    add_if_touched(input, output, handle, &touched);
  return touched;
}

/* What the guilty pass makes of the module, valid or not. False if there is no such thing. */
static bool read_output(const Reproducer *reproducer, Environment environment, Module *output) {
  Reproduction keeping = reproducer->failure;
  keeping.setup.keeps_output = true;
  Result result = {0};
  Words words = {0};
  Error ignored;
  const bool ran = *reproducer->pass.text && keeping.type >= RESULT_INVALID_OUTPUT &&
                   reproduce(&keeping, &reproducer->module, &result, &ignored) &&
                   is_spirv_binary(result.output.items, result.output.count);
  if (ran) {
    ARRAY_APPEND(words, (const uint32_t *)(void *)result.output.items,
                 result.output.count / sizeof(uint32_t));
  }
  const bool read = ran && module_read(output, &words, environment, &ignored);
  ARRAY_FREE(words);
  result_free(&result);
  return read;
}

static void keep_if_telling(NeededOperations *needed, Significance *highest, Operation operation,
                            Significance weight) {
  if (weight > *highest) needed->count = 0;
  *highest = MAX(*highest, weight);
  if (weight == *highest && needed->count < MAX_NEEDED_OPERATIONS) {
    needed->items[needed->count++] = operation;
  }
}

/* `output` may be null. */
static void find_operations(const Reproduction *failure, const Module *module, const Module *output,
                            Needs *needs) {
  const Handle faulty =
      failure->type == RESULT_WRONG_RESULT ? find_faulty_instruction(failure, module) : 0;
  if (faulty) {
    needs->operations = needs->suspects = (NeededOperations){{operation_at(module, faulty)}, 1};
    return;
  }
  Words operations = operations_in(module);
  Words touched = output && failure->type == RESULT_WRONG_RESULT
                      ? touched_operations(module, output)
                      : operations_in(module);
  if (operations.count) qsort(operations.items, operations.count, sizeof(Operation), compare_names);
  Significance of_all = MOVES_VALUES;
  Significance of_suspects = MOVES_VALUES;
  FOR_EACH (const Operation, operation, operations) {
    const Significance weight = weigh(failure, module, *operation);
    keep_if_telling(&needs->operations, &of_all, *operation, weight);
    if (words_contain(&touched, *operation)) {
      keep_if_telling(&needs->suspects, &of_suspects, *operation, weight);
    }
  }
  ARRAY_FREE(operations);
  ARRAY_FREE(touched);
}

static Operation first_twin_maker(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) != SpvOpCompositeExtract && block_at(module, handle) &&
        is_twin_struct(module, type_at(module, handle))) {
      return operation_at(module, handle);
    }
  }
  return 0;
}

/* A rule that makes a new operation is another than one that forwards an operand. */
static Operation first_new_operation(const Module *input, const Module *output) {
  FOR_EACH_IN_SECTION (handle, output, SECTION_FUNCTIONS) {
    const Handle before = definition_of(input, result_at(output, handle));
    const Operation operation = operation_at(output, handle);
    if (before && operation != operation_at(input, before) &&
        significance_of(operation) > MOVES_VALUES) {
      return operation;
    }
  }
  return 0;
}

Needs find_needs(const Reproducer *reproducer) {
  const Reproduction *failure = &reproducer->failure;
  const Environment environment = failure->setup.expectation->seed->module.environment;
  Needs needs = {0};
  Module module = {0};
  Module output = {0};
  Error ignored;
  if (module_read(&module, &reproducer->module, environment, &ignored)) {
    const bool has_output = read_output(reproducer, environment, &output);
    find_operations(failure, &module, has_output ? &output : NULL, &needs);
    needs.peculiarities = find_peculiarities(failure, &module);
    needs.makers[HAS_TWIN_STRUCTS] = first_twin_maker(&module);
    if (has_output) needs.makers[HAS_MIXED_SIGNS] = first_new_operation(&module, &output);
  }
  module_free(&module);
  module_free(&output);
  return needs;
}

void describe_operations(const Needs *needs, Text *text) {
  for (uint32_t i = 0; i < needs->operations.count; i++) {
    text_format(text, "%s%s", i ? ", " : "", operation_name(needs->operations.items[i]));
  }
}

static void add_need(Text *text, size_t start, const char *need) {
  if (!ends_with(text_string(text) + start, need)) {
    text_format(text, "%s%s", text->count > start ? ", " : "", need);
  }
}

/* A loop comes with a counter, a test and uses for its values, in whatever form the seed had. */
static bool is_part_of_loop(const Needs *needs, Operation operation) {
  bool has_loop = false;
  for (uint32_t i = 0; i < needs->suspects.count; i++) {
    has_loop |= needs->suspects.items[i] == SpvOpLoopMerge;
  }
  return has_loop && operation != SpvOpLoopMerge && operation != SpvOpSwitch &&
         !is_between((SpvOp)operation, SpvOpControlBarrier, SpvOpMemoryBarrier);
}

void describe_needs(const Needs *needs, Text *text) {
  const size_t start = text->count;
  for (Peculiarity each = 0; each < FIRST_REFINEMENT; each++) {
    if (!(needs->peculiarities >> each & 1)) continue;
    add_need(text, start, peculiarity_name(each));
    if (needs->makers[each]) add_need(text, start, operation_name(needs->makers[each]));
    return;
  }
  for (uint32_t i = 0; i < needs->suspects.count; i++) {
    const Operation operation = needs->suspects.items[i];
    const char *family = family_of(operation);
    if (!is_part_of_loop(needs, operation)) {
      add_need(text, start, family ? family : operation_name(operation));
    }
  }
  for (Peculiarity each = FIRST_REFINEMENT; each < PECULIARITY_COUNT; each++) {
    if (needs->peculiarities >> each & 1) add_need(text, start, peculiarity_name(each));
  }
}
