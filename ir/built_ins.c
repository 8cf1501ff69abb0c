#include "ir/built_ins.h"

#include "base/map.h"
#include "ir/builder.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/grammar.h"
#include "ir/types.h"
#include "ir/unify.h"

/* What a variable holds, apart from up to two levels of arrays: for vertices, and its own. */
static Id element_of(const Module *module, Id variable) {
  Id type = pointee_of(module, variable);
  for (uint32_t i = 0; i < 2 && is_array_type(module, type); i++) {
    type = member_type(module, type, 0);
  }
  return type;
}

BuiltIns list_built_ins(const Module *module) {
  BuiltIns all = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) != SpvOpVariable) continue;
    const Id variable = result_at(module, handle);
    const SpvStorageClass storage = storage_of(module, variable);
    const Id block = element_of(module, variable);
    uint32_t which = 0;
    if (find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &which)) {
      ARRAY_PUSH(all, (BuiltIn){which, storage, variable, WHOLE, pointee_of(module, variable)});
    } else if (opcode_of(module, block) == SpvOpTypeStruct &&
               has_member_decoration(module, block, ANY_MEMBER, SpvDecorationBuiltIn)) {
      for (uint32_t i = 0; i < member_count(module, block); i++) {
        if (!find_decoration(module, block, i, SpvDecorationBuiltIn, &which)) continue;
        ARRAY_PUSH(all, (BuiltIn){which, storage, variable, i, member_type(module, block, i)});
      }
    }
  }
  return all;
}

Handle entry_point_with_both(const Module *module, Id a, Id b) {
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (times_listed(module, entry_point, a) > (a == b) && times_listed(module, entry_point, b)) {
      return entry_point;
    }
  }
  return 0;
}

/* Whether a variable must be Flat if a fragment entry point has it as an input. */
static bool holds_integers(const Module *module, Id variable) {
  return is_integer(type_info(module, element_of(module, variable)).numeric);
}

static uint32_t stages_that_use(const Module *module, Id variable) {
  uint32_t stages = 0;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (is_used_by(module, entry_point, variable)) {
      stages |= stages_of_entry_point(module, entry_point);
    }
  }
  return stages;
}

static bool ends_up_flat(const Module *module, Id a, Id b) {
  const uint32_t stages = stages_that_use(module, a) | stages_that_use(module, b);
  if (!(stages & STAGE_FRAGMENT) || storage_of(module, a) != SpvStorageClassInput) return false;
  return holds_integers(module, a) || has_decoration(module, a, SpvDecorationFlat) ||
         has_decoration(module, b, SpvDecorationFlat);
}

/* Flat matters only to fragment inputs, and only to those that can be interpolated. */
static bool can_agree_on_flat(const Module *module, Id a, Id b, Error *why_not) {
  const bool flat = has_decoration(module, a, SpvDecorationFlat);
  const bool other = has_decoration(module, b, SpvDecorationFlat);
  const ScalarKind kind = type_info(module, element_of(module, a)).numeric.kind;
  const bool input = storage_of(module, a) == SpvStorageClassInput;
  if (flat != other && (!input || kind == FLOATING || kind == NOT_NUMERIC)) {
    return FAIL(why_not, "they differ in the decoration Flat");
  }
  const uint32_t stages = stages_that_use(module, a) | stages_that_use(module, b);
  if (input && (stages & STAGE_VERTEX) && (flat || other || ends_up_flat(module, a, b))) {
    return FAIL(why_not, "the merged input would be Flat, which a vertex entry point forbids");
  }
  return true;
}

bool can_merge_built_ins(const Module *module, Id a, Id b, Error *why_not) {
  if (a == b) return FAIL(why_not, "they are the same variable");
  if (storage_of(module, a) != storage_of(module, b)) {
    return FAIL(why_not, "their storage classes differ (%s and %s)",
                enumerant_name(storage_class_names, storage_of(module, a)),
                enumerant_name(storage_class_names, storage_of(module, b)));
  }
  if (has_decoration(module, a, SpvDecorationBuiltIn) !=
      has_decoration(module, b, SpvDecorationBuiltIn)) {
    return FAIL(why_not, "one is a variable of its own and the other a member of a block");
  }
  if (!are_equal_types(module, type_of(module, a), type_of(module, b), why_not) ||
      !have_same_decorations(module, a, b, SpvDecorationFlat, why_not) ||
      !can_agree_on_flat(module, a, b, why_not)) {
    return false;
  }
  return are_equal_constants(module, operand_of(module, a, 1), operand_of(module, b, 1)) ||
         FAIL(why_not, "their initializers differ");
}

static bool is_accessed_by(const Module *module, Handle entry_point, Id variable) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Id function = function_at(module, handle);
    if (!function || !has_id_operand(module, handle, variable) || is_non_semantic(module, handle)) {
      continue;
    }
    if (words_contain(&callers_of(module, function)->entry_points, entry_point)) return true;
  }
  return false;
}

Handle entry_point_that_mixes_outputs(const Module *module, Id a, Id b) {
  if (storage_of(module, a) != SpvStorageClassOutput) return 0;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (is_accessed_by(module, entry_point, a) && is_accessed_by(module, entry_point, b)) {
      return entry_point;
    }
  }
  return 0;
}

static void drop_repeats(Module *module, Id variable) {
  for (Handle entry_point; (entry_point = entry_point_with_both(module, variable, variable));) {
    const Operands operands = operands_at(module, entry_point);
    uint32_t last = operands.count - 1;
    while (operands.items[last].word != variable) last--;
    OperandList others = {0};
    ARRAY_APPEND(others, operands.items, last);
    ARRAY_APPEND(others, operands.items + last + 1, operands.count - last - 1);
    module_rewrite(module, entry_point, SpvOpEntryPoint, 0, (Operands){others.items, others.count});
    ARRAY_FREE(others);
  }
}

Id merge_built_ins(Module *module, Id a, Id b) {
  const bool flat = ends_up_flat(module, a, b);
  const Id kept = unify(module, a, b);
  drop_repeats(module, kept);
  if (flat && !has_decoration(module, kept, SpvDecorationFlat)) {
    decorate(module, kept, SpvDecorationFlat, NO_OPERANDS);
  }
  return kept;
}

static BuiltInMerge try_merge(Module *module, BuiltIn first, BuiltIn second, Arena *arena) {
  const Id a = first.variable;
  const Id b = second.variable;
  BuiltInMerge merge = {first, second, .listed_by = entry_point_with_both(module, a, b)};
  Error why_not;
  if (!can_merge_built_ins(module, a, b, &why_not)) {
    merge.refusal = arena_string(arena, why_not.message);
    return merge;
  }
  const bool was_flat = has_decoration(module, a, SpvDecorationFlat);
  merge.mixed_by = entry_point_that_mixes_outputs(module, a, b);
  merge_built_ins(module, a, b);
  merge.made_flat = !was_flat && has_decoration(module, a, SpvDecorationFlat);
  return merge;
}

/* Pairs in one interface go first, since another merge might make one of them Flat. Refusals are
 * told only of the variables that remain. */
typedef enum { MERGE_LISTED_TOGETHER, MERGE_OTHERS, TELL_REFUSALS, PASS_COUNT } Pass;

/* Tries each pair of variables once. */
static void try_pairs(Module *module, Pass pass, Arena *arena, BuiltInMerges *merges) {
  BuiltIns all = list_built_ins(module);
  Map tried = {0};
  FOR_EACH (const BuiltIn, second, all) {
    for (const BuiltIn *first = all.items; first < second; first++) {
      const uint64_t pair = pair_key(first->variable, second->variable);
      if (first->which != second->which || !definition_of(module, first->variable) ||
          !definition_of(module, second->variable) || map_find(&tried, pair, NULL)) {
        continue;
      }
      map_put(&tried, pair, 1);
      if (pass == MERGE_LISTED_TOGETHER &&
          !entry_point_with_both(module, first->variable, second->variable)) {
        continue;
      }
      const BuiltInMerge merge = try_merge(module, *first, *second, arena);
      if (pass == TELL_REFUSALS || !merge.refusal) ARRAY_PUSH(*merges, merge);
    }
  }
  map_free(&tried);
  ARRAY_FREE(all);
}

BuiltInMerges merge_all_built_ins(Module *module, Arena *arena) {
  BuiltInMerges merges = {0};
  BuiltIns all = list_built_ins(module);
  FOR_EACH (const BuiltIn, built_in, all) {
    const Handle repeater = entry_point_with_both(module, built_in->variable, built_in->variable);
    if (repeater) ARRAY_PUSH(merges, (BuiltInMerge){*built_in, *built_in, .listed_by = repeater});
    drop_repeats(module, built_in->variable);
  }
  ARRAY_FREE(all);
  for (Pass pass = 0; pass < PASS_COUNT; pass++) try_pairs(module, pass, arena, &merges);
  return merges;
}
