#include "facts/invariants.h"

#include "facts/inputs.h"
#include "ir/declarations.h"
#include "ir/grammar.h"

enum {
  OF_BLOCKS = FACT_DEAD | FACT_FROZEN,
  OF_MEMORY = FACT_IRRELEVANT_PART | FACT_STORES_DEFINED | FACT_INITIALIZED | FACT_WRITTEN |
              FACT_ALIASED | FACT_OWNED | FACT_OWNED_BY_X,
  OF_VALUES = FACT_DEFINED | FACTS_THAT_RESERVE,
};

/* An instruction, as the invariants see it. */
typedef struct {
  const Facts *facts;
  const Module *module;
  Handle handle;
  SpvOp opcode;
  Id id;
  IdFacts known;
  bool live, made;
} Subject;

static bool has(const Subject *subject, uint32_t fact) { return subject->known.facts & fact; }

static bool operand_has(const Subject *subject, uint32_t index, Fact fact) {
  const Operands operands = operands_at(subject->module, subject->handle);
  return index < operands.count && operands.items[index].is_id &&
         facts_say(subject->facts, operands.items[index].word, fact);
}

static bool has_facts_of_its_sort(const Subject *subject) {
  const bool pointer = is_pointer(subject->module, subject->id);
  return (!has(subject, OF_BLOCKS) || subject->opcode == SpvOpLabel) &&
         (!has(subject, FACT_LIVE_SAFE) || subject->opcode == SpvOpFunction) &&
         (!has(subject, OF_MEMORY) || pointer) &&
         (!has(subject, OF_VALUES) || (type_of(subject->module, subject->id) && !pointer));
}

static bool is_not_irrelevant_synonym(const Subject *subject) {
  return !has(subject, FACT_IRRELEVANT) || !subject->known.number;
}

static bool is_not_relaxed_if_defined(const Subject *subject) {
  return !has(subject, FACT_DEFINED) ||
         !has_decoration(subject->module, subject->id, SpvDecorationRelaxedPrecision);
}

static bool has_its_first_store(const Subject *subject) {
  const Module *module = subject->module;
  const Handle store = subject->known.first_store;
  return !store || (!instruction_at(module, store)->removed && block_at(module, store));
}

/* A step may give an irrelevant value's use any other. What the seed does with one is the user's
 * business, and so is what a copy of the seed's code does. */
static bool is_new_live_code(const Subject *subject) {
  return subject->live && subject->made && !has(subject, FACT_NO_INFERENCE);
}

static bool clamps_irrelevant_indices(const Subject *subject) {
  if (!is_access_chain(subject->opcode) || !is_new_live_code(subject)) return true;
  for (uint32_t i = 1; i < operands_at(subject->module, subject->handle).count; i++) {
    if (operand_has(subject, i, FACT_IRRELEVANT) && !operand_has(subject, i, FACT_CLAMP)) {
      return false;
    }
  }
  return true;
}

static bool branches_on_nothing_irrelevant(const Subject *subject) {
  return (subject->opcode != SpvOpBranchConditional && subject->opcode != SpvOpSwitch) ||
         !is_new_live_code(subject) || !operand_has(subject, 0, FACT_IRRELEVANT) ||
         operand_has(subject, 0, FACT_NO_INFERENCE);
}

/* It may only be handed on, to a stand-in or a callee. */
static bool uses_clamps_as_indices(const Subject *subject) {
  if (is_access_chain(subject->opcode) || has(subject, FACT_CLAMP | FACT_INTERNAL) ||
      subject->opcode == SpvOpFunctionCall || subject->opcode == SpvOpReturnValue ||
      !block_at(subject->module, subject->handle)) {
    return true;
  }
  for (uint32_t i = 0; i < operands_at(subject->module, subject->handle).count; i++) {
    if (operand_has(subject, i, FACT_CLAMP)) return false;
  }
  return true;
}

/* Else later steps would take shared memory for read-only. */
static bool writes_only_what_is_known_written(const Subject *subject) {
  const Module *module = subject->module;
  const bool writes = subject->opcode == SpvOpStore || subject->opcode == SpvOpCopyMemory ||
                      (is_atomic(subject->opcode) && subject->opcode != SpvOpAtomicLoad);
  if (!subject->live || !writes) return true;
  const Id root = pointer_root(module, operand_at(module, subject->handle, 0));
  return opcode_of(module, root) != SpvOpVariable || !is_storage_buffer(module, root) ||
         facts_say(subject->facts, root, FACT_WRITTEN | FACT_IRRELEVANT_PART);
}

static bool has_defined_synonym(const Subject *subject) {
  FOR_EACH (const Synonym, synonym, subject->facts->synonyms) {
    if (synonym->number == subject->known.number &&
        facts_say(subject->facts, synonym->part.object, FACT_DEFINED)) {
      return true;
    }
  }
  return false;
}

/* Behind a variable pointer, the facts no longer tell that the memory is in range. */
static bool counts_on_no_atomic_out_of_range(const Subject *subject) {
  if (!is_atomic(subject->opcode) || subject->opcode == SpvOpAtomicLoad ||
      !is_new_live_code(subject)) {
    return true;
  }
  const Id pointer = operand_at(subject->module, subject->handle, 0);
  return opcode_of(subject->module, pointer_root(subject->module, pointer)) != SpvOpVariable ||
         !facts_may_be_out_of_range(subject->facts, pointer) ||
         !(has(subject, FACT_DEFINED) || has_defined_synonym(subject));
}

static const struct {
  bool (*holds)(const Subject *subject);
  const char *text;
} invariants[] = {
    {has_facts_of_its_sort, "each fact is about its own sort of id"},
    {is_not_irrelevant_synonym, "an irrelevant value has no synonyms"},
    {is_not_relaxed_if_defined, "a defined value has full precision"},
    {has_its_first_store, "a variable's first store is in the module"},
    {branches_on_nothing_irrelevant, "a new live branch depends on nothing irrelevant"},
    {clamps_irrelevant_indices, "a live index is irrelevant only if it is clamped"},
    {uses_clamps_as_indices, "a clamp serves only as an index"},
    {writes_only_what_is_known_written, "a buffer that live code writes is known to be written"},
    {counts_on_no_atomic_out_of_range, "nothing rests on an atomic that may be out of range"},
};

static bool check_instruction(const Facts *facts, Handle handle, Error *error) {
  const Module *module = facts->module;
  const Instruction *instruction = instruction_at(module, handle);
  const Subject subject = {facts,
                           module,
                           handle,
                           instruction->opcode,
                           instruction->result,
                           facts_about(facts, instruction->result),
                           instruction->block && !facts_say(facts, instruction->block, FACT_DEAD),
                           !is_from_seed(module, handle)};
  for (size_t i = 0; i < LENGTH(invariants); i++) {
    if (invariants[i].holds(&subject)) continue;
    return FAIL(error, "%s %%%u in block %%%u breaks the invariant that %s",
                enumerant_name(opcode_names, subject.opcode), subject.id, instruction->block,
                invariants[i].text);
  }
  return true;
}

/* The lists and the bits by handle say the same, and name nothing that is gone. */

static bool check_dead_blocks(const Facts *facts, uint32_t marked, Error *error) {
  FOR_EACH (const Id, label, facts->dead_blocks) {
    if (!facts_say(facts, *label, FACT_DEAD)) {
      return FAIL(error, "%%%u is listed as a dead block, but is none", *label);
    }
  }
  return marked == facts->dead_blocks.count || FAIL(error, "a dead block is not listed once");
}

static bool check_irrelevant_pointees(const Facts *facts, Error *error) {
  FOR_EACH (const Part, part, facts->irrelevant_pointees) {
    if (!facts_say(facts, pointer_root(facts->module, part->object), FACT_IRRELEVANT_PART)) {
      return FAIL(error, "the pointee of %%%u is irrelevant, but its root does not say so",
                  part->object);
    }
  }
  return true;
}

static bool check_synonyms(const Facts *facts, Error *error) {
  const Module *module = facts->module;
  Words types = {0}; /* By value number. */
  ARRAY_RESIZE(types, facts->numbers.count);
  bool hold = true;
  FOR_EACH (const Synonym, synonym, facts->synonyms) {
    const Part *part = &synonym->part;
    if (!hold || !definition_of(module, part->object)) continue;
    const Id type = type_of_part(module, type_of(module, part->object), &part->path);
    if (!types.items[synonym->number]) types.items[synonym->number] = type;
    hold = (synonymy_of_types(module, type, types.items[synonym->number]) &&
            (part->path.length || facts_about(facts, part->object).number == synonym->number)) ||
           FAIL(error, "%%%u differs from its synonyms in type or value number", part->object);
  }
  ARRAY_FREE(types);
  return hold;
}

bool facts_check_invariants(const Facts *facts, Error *error) {
  uint32_t dead_blocks = 0;
  FOR_EACH_IN_MODULE (handle, facts->module) {
    if (!check_instruction(facts, handle, error)) return false;
    dead_blocks += facts_say(facts, result_at(facts->module, handle), FACT_DEAD);
  }
  return check_dead_blocks(facts, dead_blocks, error) && check_irrelevant_pointees(facts, error) &&
         check_synonyms(facts, error);
}
