/* Default variants of the built-in seeds hold, in live code, the shapes that are hard for a
 * consumer that gives atomics types of their own. */
#include "fuzz/engine/builtin_seeds.h"
#include "ir/pointer_targets.h"
#include "tests/support/fixture.h"
#include "tests/support/specimen.h"

enum { STEPS = 200, MAX_ROUNDS = 30 };

/* Each has an atomic that a step made. Those up to PLAIN_THROUGH_PARAMETER also have a plain access
 * to its variable. */
/* clang-format off */
#define SHAPES(SHAPE) \
  SHAPE(SCALAR) \
  SHAPE(ARRAY_ELEMENT) \
  SHAPE(RUNTIME_ARRAY_ELEMENT) \
  SHAPE(NESTED_MEMBER) \
  SHAPE(ENCLOSING_COMPOSITE) \
  SHAPE(OTHER_MEMBER) \
  SHAPE(STORE_THAT_ONLY_ATOMICS_READ) \
  SHAPE(ATOMIC_LOAD_BESIDE_LOAD) \
  SHAPE(PLAIN_THROUGH_PARAMETER) \
  SHAPE(ATOMIC_THROUGH_PARAMETER) \
  SHAPE(ATOMIC_TWO_CALLS_DEEP) \
  SHAPE(ATOMIC_IN_CALLEE) \
  SHAPE(ATOMIC_THROUGH_SELECT) \
  SHAPE(ATOMIC_THROUGH_PHI)
/* clang-format on */

#define AS_ENUMERATOR(name) name,
#define AS_TEXT(name) #name,
typedef enum { SHAPES(AS_ENUMERATOR) SHAPE_COUNT } Shape;
static const char *const shape_names[] = {SHAPES(AS_TEXT)};

typedef struct {
  Handle handle;
  Part part;
  uint32_t parameters; /* That its pointer comes through. */
} Access;

typedef ARRAY(Access) Accesses;

static Accesses live_accesses(const Variant *variant) {
  const Module *module = &variant->module;
  Accesses accesses = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    if (!is_access(opcode) ||
        facts_say(&variant->facts, instruction_at(module, handle)->block, FACT_DEAD)) {
      continue;
    }
    PointerTargets targets = find_pointer_targets(module, operand_at(module, handle, 0));
    uint32_t parameters = 0;
    FOR_EACH (const Id, pointer, targets.intermediate) {
      parameters += opcode_of(module, *pointer) == SpvOpFunctionParameter;
    }
    if (targets.parts.count) {
      ARRAY_PUSH(accesses, (Access){handle, targets.parts.items[0], parameters});
    }
    pointer_targets_free(&targets);
  }
  return accesses;
}

static void note_path(const Module *module, const Part *part, bool *found) {
  Id type = pointee_of(module, part->object);
  uint32_t structs = 0;
  for (uint32_t i = 0; i < part->path.length; i++) {
    found[ARRAY_ELEMENT] |= opcode_of(module, type) == SpvOpTypeArray;
    found[RUNTIME_ARRAY_ELEMENT] |= opcode_of(module, type) == SpvOpTypeRuntimeArray;
    structs += opcode_of(module, type) == SpvOpTypeStruct;
    type = member_type(module, type, part->path.index[i]);
  }
  found[SCALAR] |= !part->path.length;
  found[NESTED_MEMBER] |= structs > 1;
}

static void note_atomic(const Module *module, const Access *atomic, const Accesses *all,
                        bool *found) {
  const SpvOp opcode = opcode_at(module, atomic->handle);
  bool stored = false;
  bool loaded = false;
  FOR_EACH (const Access, plain, *all) {
    if (plain->part.object != atomic->part.object || is_atomic(opcode_at(module, plain->handle))) {
      continue;
    }
    if (!paths_may_overlap(&plain->part.path, &atomic->part.path)) {
      found[OTHER_MEMBER] = true;
      continue;
    }
    note_path(module, &atomic->part, found);
    found[ENCLOSING_COMPOSITE] |= plain->part.path.length < atomic->part.path.length;
    found[PLAIN_THROUGH_PARAMETER] |= plain->parameters != 0;
    *(opcode_at(module, plain->handle) == SpvOpStore ? &stored : &loaded) = true;
  }
  found[STORE_THAT_ONLY_ATOMICS_READ] |= stored && !loaded && opcode != SpvOpAtomicStore;
  found[ATOMIC_LOAD_BESIDE_LOAD] |= loaded && opcode == SpvOpAtomicLoad;
  const Id pointer = operand_at(module, atomic->handle, 0);
  const Handle function = definition_of(module, instruction_at(module, atomic->handle)->function);
  found[ATOMIC_THROUGH_PARAMETER] |= atomic->parameters != 0;
  found[ATOMIC_TWO_CALLS_DEEP] |= atomic->parameters > 1;
  found[ATOMIC_IN_CALLEE] |= !atomic->parameters && !is_from_seed(module, function);
  found[ATOMIC_THROUGH_SELECT] |= opcode_of(module, pointer) == SpvOpSelect;
  found[ATOMIC_THROUGH_PHI] |= opcode_of(module, pointer) == SpvOpPhi;
}

static void note_variant(const char *name, uint64_t random_seed, bool *found) {
  Specimen specimen;
  specimen_init(&specimen, name, false);
  const Variant *variant = specimen_grow(&specimen, (GenerateOptions){random_seed, STEPS}, NULL);
  const Module *module = &variant->module;
  Accesses accesses = live_accesses(variant);
  FOR_EACH (const Access, access, accesses) {
    if (is_atomic(opcode_at(module, access->handle)) && !is_from_seed(module, access->handle)) {
      note_atomic(module, access, &accesses, found);
    }
  }
  ARRAY_FREE(accesses);
  specimen_free(&specimen);
}

static Shape first_missing(const bool *found) {
  Shape shape = 0;
  while (shape < SHAPE_COUNT && found[shape]) shape++;
  return shape;
}

static void test_every_shape_occurs(void **state) {
  (void)state;
  bool found[SHAPE_COUNT] = {false};
  for (size_t i = 0; i < MAX_ROUNDS * builtin_seed_count; i++) {
    note_variant(builtin_seeds[i % builtin_seed_count].name, i, found);
    /* The one seed with variable pointers. */
    if (!found[ATOMIC_THROUGH_SELECT] || !found[ATOMIC_THROUGH_PHI]) {
      note_variant("ping_pong_crc", i, found);
    }
    if (first_missing(found) == SHAPE_COUNT) return;
  }
  fail_msg("no variant has %s", shape_names[first_missing(found)]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_shape_occurs)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
