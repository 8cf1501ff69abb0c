#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/core/type_literal.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/atomic_types.h"
#include "transforms/shared/workgroup.h"

enum { MAX_VARIABLE_SIZE = 4096 };

typedef struct {
  const char *name;
  SpvStorageClass storage;
} StorageRow;

static const StorageRow storage_rows[] = {
    {"Function", SpvStorageClassFunction},
    {"Private", SpvStorageClassPrivate},
    {"Workgroup", SpvStorageClassWorkgroup},
};

static bool has_workgroups(const Module *module) {
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (runs_only_in(module, operand_at(module, entry_point, 1), STAGES_WITH_WORKGROUPS)) {
      return true;
    }
  }
  return false;
}

static bool allows_storage(const Step *step, const void *row, const void *context) {
  (void)context;
  const Module *module = step->module;
  const SpvStorageClass storage = ((const StorageRow *)row)->storage;
  if (storage == SpvStorageClassFunction) return true;
  if (!has_room_for_global(step->variant)) return false;
  if (storage == SpvStorageClassPrivate) return has_capability(module, SpvCapabilityShader);
  return has_workgroups(module) && can_add_workgroup_variable(step->variant);
}

static void write_random_leaf(Step *step, bool for_atomics, Text *text) {
  const Module *module = step->module;
  Random *random = step->random;
  static const ScalarKind kinds_of_scalar[] = {UNSIGNED, UNSIGNED, SIGNED, SIGNED,
                                               FLOATING, FLOATING, BOOLEAN};
  static const uint32_t widths[] = {32, 32, 32, 8, 16, 64};
  const Id seed_id = result_at(module, 1 + random_below(random, module->seed_count));
  const Id seed_type =
      is_pointer(module, seed_id) ? pointee_of(module, seed_id) : type_of(module, seed_id);
  const TypeInfo info = type_info(module, seed_type);
  if (!for_atomics && info.plain && !info.decorated && !info.numeric.kind) {
    text_format(text, "%%%u", seed_type);
    return;
  }
  Numeric numeric = random_chance(random, 50) ? I32 : U32;
  if (for_atomics && declares_wide_or_float_atomics(module)) {
    static const Numeric others[] = {{UNSIGNED, 64, 1}, {SIGNED, 64, 1},   {FLOATING, 32, 1},
                                     {FLOATING, 32, 1}, {FLOATING, 16, 1}, {FLOATING, 64, 1}};
    for (unsigned i = 0; i < 3; i++) {
      const Numeric other = RANDOM_ITEM(random, others);
      if (has_any_atomic(step->variant, other, SpvStorageClassWorkgroup)) numeric = other;
    }
  } else if (!for_atomics) {
    numeric.width = RANDOM_ITEM(random, widths);
    numeric.components = random_chance(random, 70) ? 1 : 2 + random_below(random, 3);
    numeric = with_kind(numeric, RANDOM_ITEM(random, kinds_of_scalar));
    if (numeric.kind != BOOLEAN && !is_usable(module, numeric)) numeric.width = 32;
  }
  text_format(text, "%s", numeric_name(is_usable(module, numeric) ? numeric : U32, step->arena));
}

static void write_random_type(Step *step, bool for_atomics, uint32_t depth, Text *text) {
  if (depth && by_chance(step, 25)) {
    const uint32_t count = 1 + random_below(step->random, 3);
    for (uint32_t i = 0; i < count; i++) {
      text_format(text, i ? "," : "{");
      write_random_type(step, for_atomics, depth - 1, text);
    }
    text_format(text, "}");
  } else {
    write_random_leaf(step, for_atomics && by_chance(step, 85), text);
  }
  if (by_chance(step, 30)) text_format(text, "[%u]", 1 + random_below(step->random, 8));
}

static bool pick_type(Step *step, char **field, SpvStorageClass storage, LiteralType *type) {
  const bool shared = storage == SpvStorageClassWorkgroup;
  if (is_generating(step)) {
    Text text = {0};
    write_random_type(step, shared, 2, &text);
    *field = arena_string(step->arena, text.items);
    ARRAY_FREE(text);
  }
  if (!check_type_literal(step->module, *field, type) || type->size > MAX_VARIABLE_SIZE) {
    return refuse(step, field);
  }
  return !shared || has_room_in_workgroup(step->variant, type->size) || refuse(step, field);
}

bool add_variable(Step *step, AddVariable *message) {
  Module *module = step->module;
  const StorageRow *row =
      pick_row(step, &message->storage_class, TABLE(storage_rows), allows_storage, NULL);
  if (!row) return false;
  Place place = {0};
  LiteralType type;
  if (row->storage == SpvStorageClassFunction &&
      !pick_place(step, &message->function_of, NULL, NULL, &place)) {
    return false;
  }
  if (!pick_type(step, &message->type, row->storage, &type)) return false;
  /* Initializing Workgroup memory needs a device feature. */
  const bool initialized = row->storage != SpvStorageClassWorkgroup;
  if (initialized && type.numeric.kind) {
    if (is_generating(step)) {
      message->initial_bits = random_literal(step->random, type.numeric).bits;
    }
    if (!is_finite(type.numeric, message->initial_bits)) {
      return refuse(step, &message->initial_bits);
    }
  }

  const Id pointee = intern_type_literal(module, message->type);
  Id initializer = 0;
  if (initialized) {
    initializer = type.numeric.kind ? intern_constant(module, type.numeric, message->initial_bits)
                                    : intern_null(module, pointee);
  }
  const Id variable = build_variable(module, place.function, row->storage, pointee, initializer);
  facts_mark_pointee_irrelevant(step->facts, variable);
  /* Workgroup memory counts as initialized because every read of it follows a store. */
  facts_mark_holds_defined(step->facts, variable);
  return true;
}
