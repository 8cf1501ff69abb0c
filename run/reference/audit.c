/* Checks the claims about a module while it runs, and scrambles what they call irrelevant. */
#include "ir/cfg.h"
#include "run/reference/machine.h"

typedef enum {
  DEAD = 1,
  IRRELEVANT = 2,
  DEFINED = 4,
  HAS_SYNONYM = 8,
  HAS_IRRELEVANT_POINTEE = 16
} Claim;

static void claim(Program *program, Id id, Claim what) {
  map_put(&program->claimed, id, map_get(&program->claimed, id) | what);
}

void index_claims(Program *program) {
  const Claims *claims = program->claims;
  if (!claims) return;
  FOR_EACH (const Id, id, claims->dead_blocks) claim(program, *id, DEAD);
  FOR_EACH (const Id, id, claims->irrelevant_values) claim(program, *id, IRRELEVANT);
  FOR_EACH (const Id, id, claims->defined_values) claim(program, *id, DEFINED);
  FOR_EACH (const Part, part, claims->irrelevant_pointees)
    claim(program, part->object, HAS_IRRELEVANT_POINTEE);
  FOR_EACH (const SynonymClaim, synonym, claims->synonyms)
    claim(program, synonym->part.object, HAS_SYNONYM);
}

#define FALSE_FACT(machine, action, ...) \
  conclude((machine)->outcome, VERDICT_FALSE_FACT, (action)->at, __VA_ARGS__)

static bool check_defined(Machine *machine, Invocation *invocation, const Action *action) {
  const Handle cause = first_undefined(result_of(invocation, action), action->count);
  return !cause ||
         FALSE_FACT(machine, action, "%%%u was taken to be defined, but %s makes it undefined",
                    result_at(machine->module, action->at), name_of(machine->module, cause).text);
}

/* The first argument is the other synonym's cells, and the second its id; or else 0, for the
 * constant of the claim numbered `detail`. */
static bool check_synonym(Machine *machine, Invocation *invocation, const Action *action) {
  const Id id = result_at(machine->module, action->at);
  const Cell constant = {machine->program->claims->synonyms.items[action->detail].bits};
  for (uint32_t i = 0; i < action->count; i++) {
    const Cell a = result_of(invocation, action)[i];
    const Cell b = action->arguments[0] ? argument(invocation, action, 0)[i] : constant;
    if ((a.undefined && b.undefined) ||
        (!a.undefined && !b.undefined && a.bits == b.bits && a.object == b.object)) {
      continue;
    }
    if (a.undefined || b.undefined) {
      return FALSE_FACT(machine, action, "only one of %%%u and its synonym is defined", id);
    }
    if (!action->arguments[0]) {
      return FALSE_FACT(machine, action,
                        "%%%u holds 0x%llx, though a fact says that it equals the constant 0x%llx",
                        id, (unsigned long long)a.bits, (unsigned long long)b.bits);
    }
    return FALSE_FACT(
        machine, action,
        "%%%u holds 0x%llx and %%%u holds 0x%llx, though a fact says that they are synonyms", id,
        (unsigned long long)a.bits, action->arguments[1], (unsigned long long)b.bits);
  }
  return true;
}

static Move cells_of_part(Values *values, const Part *part) {
  const Member at = locate_part(values, type_of(values->module, part->object), &part->path);
  return (Move){.from = slot_of(values, part->object) + at.offset,
                .count = layout_at(&values->layouts, at.layout)->cells};
}

static bool has_value_at(const Module *module, Id id, Handle at) {
  const Handle definition = definition_of(module, id);
  if (is_global(module, id)) return !is_global(module, result_at(module, at)) || definition <= at;
  if (opcode_at(module, at) == SpvOpFunctionParameter) {
    return opcode_of(module, id) == SpvOpFunctionParameter &&
           function_at(module, definition) == function_at(module, at);
  }
  return definition == at || runs_before(module, definition, at);
}

/* Those that have their values here were checked against each other, so one of them will do. */
static void add_synonym_check(Program *program, uint32_t number) {
  const SynonymClaim *all = program->claims->synonyms.items;
  const SynonymClaim *synonym = &all[number];
  const Handle at = definition_of(program->module, synonym->part.object);
  const Move cells = cells_of_part(program->values, &synonym->part);
  Action check = {check_synonym, NULL, at, cells.from, cells.count, .detail = number};
  for (uint32_t i = 0;
       !synonym->has_bits && !check.arguments[0] && i < program->claims->synonyms.count; i++) {
    if (i == number || all[i].group != synonym->group ||
        !has_value_at(program->module, all[i].part.object, at)) {
      continue;
    }
    check.arguments[0] = cells_of_part(program->values, &all[i].part).from;
    check.arguments[1] = all[i].part.object;
  }
  if (synonym->has_bits || check.arguments[0]) ARRAY_PUSH(program->actions, check);
}

static uint64_t scrambled(Machine *machine, Numeric numeric) {
  const uint64_t noise = random_bits(&machine->random);
  if (numeric.kind == FLOATING) {
    return float_to_bits((double)(noise % 2048) / 256 - 4, numeric.width);
  }
  return (noise >> 63 ? noise : noise % 8) & width_mask(numeric.width);
}

typedef struct {
  Machine *machine;
  Cell *cells;
  Object *object;
} Visit;

static bool scramble_cell(void *context, const Layout *leaf, uint32_t slot) {
  const Visit *visit = context;
  if (leaf->kind == LAYOUT_SCALAR) {
    visit->cells[slot].bits = scrambled(visit->machine, leaf->numeric);
  }
  return true;
}

static bool scramble(Machine *machine, Invocation *invocation, const Action *action) {
  Visit visit = {machine, invocation->cells};
  return !machine->mode.scrambling ||
         visit_leaves(machine->layouts, (Member){action->result, action->detail}, 0, scramble_cell,
                      &visit);
}

static bool mark_byte(void *context, const Layout *leaf, uint32_t offset) {
  const Visit *visit = context;
  Object *object = visit->object;
  if (offset > object->size || leaf->size > object->size - offset) return false;
  if (visit->machine->mode.scrambling && leaf->kind == LAYOUT_SCALAR && !object->flags[offset]) {
    write_scalar(object->bytes + offset, leaf->size, scrambled(visit->machine, leaf->numeric));
  }
  for (uint32_t i = 0; i < leaf->size; i++) object->flags[offset + i] |= BYTE_IRRELEVANT;
  return true;
}

static void mark_pointee(Machine *machine, Cell pointer) {
  const Member target = target_of(pointer);
  const Layout *layout = layout_at(machine->layouts, target.layout);
  Visit visit = {machine, .object = &machine->objects.items[pointer.object]};
  if (layout->kind == LAYOUT_DESCRIPTORS) {
    for (uint32_t i = 0; i < layout->count; i++) {
      mark_pointee(machine, pointer_to(pointer.object + i, (Member){0, layout->element}));
    }
  } else if (pointer.object == OWN_OBJECT) {
    for (uint32_t i = 0; i < layout->cells; i++) {
      machine->irrelevant_cells[target.offset + i] = true;
    }
  } else if (visit.object->flags && layout->in_bytes) {
    visit_leaves(machine->layouts, target, visit.object->size, mark_byte, &visit);
  } else if (visit.object->flags) {
    for (uint32_t i = 0; i < visit.object->size; i++) visit.object->flags[i] |= BYTE_IRRELEVANT;
  }
}

static bool mark_irrelevant(Machine *machine, Invocation *invocation, const Action *action) {
  const Part *part = &machine->program->claims->irrelevant_pointees.items[action->detail];
  Cell pointer = *result_of(invocation, action);
  /* A global is the same for every invocation, so the first to run can speak for all. */
  if (pointer.undefined || pointer.object == NULL_OBJECT ||
      (is_global(machine->module, part->object) && machine->started > 1)) {
    return true;
  }
  for (uint32_t i = 0; i < part->path.length; i++) {
    if (!step_into(machine, &pointer, part->path.index[i])) return true;
  }
  mark_pointee(machine, pointer);
  return true;
}

void add_audit(Program *program, Id id) {
  const uint32_t claimed = id ? map_get(&program->claimed, id) : 0;
  if (!claimed) return;
  const Claims *claims = program->claims;
  const Handle at = definition_of(program->module, id);
  if (claimed & DEAD) add_trap(program, VERDICT_FALSE_FACT, at);
  if (claimed & DEFINED) add_action(program, check_defined, at);
  for (uint32_t i = 0; (claimed & HAS_SYNONYM) && i < claims->synonyms.count; i++) {
    if (claims->synonyms.items[i].part.object == id) add_synonym_check(program, i);
  }
  for (uint32_t i = 0; (claimed & HAS_IRRELEVANT_POINTEE) && i < claims->irrelevant_pointees.count;
       i++) {
    if (claims->irrelevant_pointees.items[i].object == id) {
      add_action(program, mark_irrelevant, at)->detail = i;
    }
  }
  if (claimed & IRRELEVANT) {
    add_action(program, scramble, at)->detail =
        layout_in_cells(&program->values->layouts, type_of(program->module, id));
  }
}
