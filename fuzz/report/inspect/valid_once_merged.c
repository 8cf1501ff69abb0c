#include "fuzz/report/inspect/valid_once_merged.h"

#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/validator.h"

static bool is_module_valid(const Module *module, Environment environment, Error *error) {
  Words words = {0};
  module_write(module, &words);
  const bool valid = is_valid_in(environment, &words, error);
  ARRAY_FREE(words);
  return valid;
}

static void drop_repeated_interface_ids(Module *module, Handle entry_point) {
  const Operands operands = operands_at(module, entry_point);
  const uint32_t start = interface_start(module, entry_point);
  OperandList kept = {0};
  for (uint32_t i = 0; i < operands.count; i++) {
    bool repeated = false;
    for (uint32_t j = start; j < i; j++) {
      repeated |= operands.items[j].word == operands.items[i].word;
    }
    if (!repeated) ARRAY_PUSH(kept, operands.items[i]);
  }
  module_rewrite(module, entry_point, SpvOpEntryPoint, 0, (Operands){kept.items, kept.count});
  ARRAY_FREE(kept);
}

static void drop_built_ins_of_members(Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const bool of_member = opcode_at(module, handle) == SpvOpMemberDecorate &&
                           operand_at(module, handle, 2) == SpvDecorationBuiltIn;
    const bool of_group = own_decoration_at(module, handle) == SpvDecorationBuiltIn &&
                          opcode_of(module, operand_at(module, handle, 0)) == SpvOpDecorationGroup;
    if (of_member || of_group) module_remove(module, handle);
  }
}

/* Merging relies on the rules of SPIR-V itself. Those about duplicates are Vulkan's, but for the
 * ones against listing a variable twice, or two blocks of built-ins. */
static bool is_well_formed(const Module *module, Error *error) {
  Environment lenient = module->environment;
  Module copy = {0};
  module_copy(&copy, module);
  FOR_EACH_IN_SECTION (handle, &copy, SECTION_ENTRY_POINTS)
    drop_repeated_interface_ids(&copy, handle);
  drop_built_ins_of_members(&copy);
  const bool valid = environment_set_target(&lenient, "spv1.6", error) &&
                     environment_relax(&lenient, "skip-block-layout", error) &&
                     environment_relax(&lenient, "allow-localsizeid", error) &&
                     is_module_valid(&copy, lenient, error);
  module_free(&copy);
  return valid;
}

bool is_valid_once_merged(Environment environment, const Words *words, Error *error) {
  if (is_valid_in(environment, words, error)) return true;
  Module module;
  Arena arena = {0};
  Error other;
  bool valid = module_read(&module, words, environment, &other) && is_well_formed(&module, &other);
  if (valid) {
    BuiltInMerges merges = merge_all_built_ins(&module, &arena);
    valid = is_module_valid(&module, environment, error);
    FOR_EACH (const BuiltInMerge, merge, merges) {
      if (valid || !merge->refusal || !merge->listed_by) continue;
      error_add_context(error, "%%%u and %%%u cannot be merged, since %s", merge->first.variable,
                        merge->second.variable, merge->refusal);
    }
    ARRAY_FREE(merges);
  }
  arena_free(&arena);
  module_free(&module);
  return valid;
}
