/* Making duplicates of built-in variables where they are legal, and merging them. */
#include "ir/intern.h"
#include "transforms/built_ins/built_in.h"
#include "transforms/built_ins/kinds.def"

typedef struct {
  BuiltIns all;
  const BuiltIn *first; /* Once it is picked. */
} Search;

typedef bool BuiltInTest(const Step *step, const BuiltIn *built_in, const Search *search);

/* The facts that name a variable would not follow its uses to another. */
static bool is_named_by_facts(const Step *step, Id variable) {
  return facts_say(step->facts, variable, FACT_IRRELEVANT | FACT_IRRELEVANT_PART) ||
         facts_about(step->facts, variable).number;
}

/* `accepts` may be null. */
static const BuiltIn *pick_built_in(Step *step, Reference **field, BuiltInTest *accepts,
                                    const Search *search) {
  const uint32_t count = search->all.count;
  const uint32_t start = is_generating(step) ? random_below(step->random, count) : 0;
  const Handle named = *field ? resolve_instruction(step, *field, 0) : 0;
  for (uint32_t i = 0; i < count; i++) {
    const BuiltIn *built_in = &search->all.items[(start + i) % count];
    const Handle handle = definition_of(step->module, built_in->variable);
    if (is_generating(step) ? !can_refer_to(step, handle) : handle != named) continue;
    if (is_named_by_facts(step, built_in->variable)) continue;
    if (accepts && !accepts(step, built_in, search)) continue;
    if (is_generating(step)) refer_to_instruction(step, field, handle);
    return built_in;
  }
  refuse(step, field);
  return NULL;
}

bool is_bare_input(const Module *module, const BuiltIn *built_in) {
  if (built_in->storage != SpvStorageClassInput || built_in->member != WHOLE) return false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const uint32_t decoration = own_decoration_at(module, handle);
    if (decoration != SpvDecorationBuiltIn && decoration != SpvDecorationFlat &&
        has_id_operand(module, handle, built_in->variable)) {
      return false;
    }
  }
  return true;
}

static bool can_duplicate(const Step *step, const BuiltIn *built_in, const Search *search) {
  (void)search;
  return is_bare_input(step->module, built_in);
}

/* More duplicates would test nothing new. */
static bool has_few_duplicates(const Step *step, const BuiltIn *built_in, const Search *search) {
  uint32_t count = 0;
  FOR_EACH (const BuiltIn, other, search->all) count += are_duplicates(built_in, other);
  return count < 2 && can_duplicate(step, built_in, search);
}

static void build_duplicate(Step *step, const BuiltIn *original, bool takes_over) {
  Module *module = step->module;
  const Id id = original->variable;
  const Id duplicate = declare_global(module, SpvOpVariable, type_of(module, id),
                                      OPERANDS(LITERAL(SpvStorageClassInput)));
  decorate(module, duplicate, SpvDecorationBuiltIn, OPERANDS(LITERAL(original->which)));
  if (has_decoration(module, id, SpvDecorationFlat)) {
    decorate(module, duplicate, SpvDecorationFlat, NO_OPERANDS);
  }
  facts_inherit(step->facts, duplicate, id, UINT32_MAX);
  if (!takes_over) return;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    module_replace_id(module, handle, id, duplicate);
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    module_replace_id(module, handle, id, duplicate);
  }
}

/* Debug information keeps naming the original, so whatever uses that would still use it. */
static bool can_take_over(const Module *module, Id variable) {
  FOR_EACH_IN_SECTION (global, module, SECTION_GLOBALS) {
    if (!has_id_operand(module, global, variable)) continue;
    FOR_EACH_IN_MODULE (handle, module) {
      if (has_id_operand(module, handle, result_at(module, global))) return false;
    }
  }
  return true;
}

bool duplicate_builtin_input(Step *step, DuplicateBuiltinInput *message) {
  Search search = {list_built_ins(step->module)};
  const BuiltIn *original = pick_built_in(
      step, &message->variable, is_generating(step) ? has_few_duplicates : can_duplicate, &search);
  const bool may_take_over = original && can_take_over(step->module, original->variable);
  const bool takes_over = pick_flag(step, &message->takes_over, may_take_over ? 50 : 0);
  const bool applies =
      original && (may_take_over || !takes_over || refuse(step, &message->takes_over));
  if (applies) build_duplicate(step, original, takes_over);
  ARRAY_FREE(search.all);
  return applies;
}

/* Two outputs hold two values, and one would hold only one. */
static bool merging_may_show(const Module *module, Id a, Id b) {
  if (storage_of(module, a) != SpvStorageClassOutput) return false;
  const bool initialized = operand_of(module, a, 1) != 0;
  return has_capability(module, SpvCapabilityLinkage) ||
         (initialized && entry_point_with_both(module, a, b)) ||
         entry_point_that_mixes_outputs(module, a, b);
}

static bool can_merge(const Step *step, const BuiltIn *a, const BuiltIn *b) {
  Error why_not;
  return are_duplicates(a, b) &&
         can_merge_built_ins(step->module, a->variable, b->variable, &why_not) &&
         !merging_may_show(step->module, a->variable, b->variable);
}

static bool has_partner(const Step *step, const BuiltIn *built_in, const Search *search) {
  FOR_EACH (const BuiltIn, other, search->all) {
    if (can_merge(step, built_in, other)) return true;
  }
  return false;
}

static bool is_partner(const Step *step, const BuiltIn *built_in, const Search *search) {
  return can_merge(step, search->first, built_in);
}

bool merge_builtin_variables(Step *step, MergeBuiltinVariables *message) {
  Search search = {list_built_ins(step->module)};
  search.first =
      pick_built_in(step, &message->first, is_generating(step) ? has_partner : NULL, &search);
  const BuiltIn *second =
      search.first ? pick_built_in(step, &message->second, is_partner, &search) : NULL;
  if (second) {
    facts_merge_variables(step->facts, search.first->variable, second->variable);
    merge_built_ins(step->module, search.first->variable, second->variable);
  }
  ARRAY_FREE(search.all);
  return second != NULL;
}
