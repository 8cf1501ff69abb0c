/* Makes unbounded the memory that some code could write, without running it. Each address is worked
 * out as far as it follows from exact values, so that `if (close_call) out[i] = 1` leaves all but
 * out[i] exact. */
#include <string.h>

#include "run/reference/image_request.h"
#include "run/reference/uncertain_branch.h"

enum { MAX_EFFORT = 1 << 27, MAX_DEPTH = 64 };

typedef struct {
  Machine *machine;
  Invocation *invocation;
  const Dependents *dependents; /* Null if every value is the current one. */
  Invocation scratch;
  Map evaluated; /* By id: whether its scratch cells hold its exact value. */
  uint32_t depth;
  bool changed;
} Probe;

/* How much of a pointer is known. */
typedef enum { UNKNOWN, WITHIN, EXACT } PointerPrecision;

static PointerPrecision locate(Probe *probe, Id id, Cell *pointer);
static bool evaluate(Probe *probe, Id id);

static bool is_current(const Probe *probe, Id id) {
  return !probe->dependents || !is_dependent(probe->machine->module, probe->dependents, id);
}

static Cell *cells_in(const Probe *probe, const Invocation *invocation, Id id) {
  return invocation->cells + slot_of(probe->machine->program->values, id);
}

static bool evaluate_load(Probe *probe, Handle at) {
  Machine *machine = probe->machine;
  Cell pointer;
  if (locate(probe, operand_at(machine->module, at, 0), &pointer) != EXACT) return false;
  const Object *object = &machine->objects.items[pointer.object];
  /* Short of a race, others can change memory only where the code synchronizes with them. */
  return !((object->flags || object->cells) && probe->dependents->synchronizes) &&
         transfer(machine, probe->invocation, &(Action){.at = at}, pointer,
                  cells_in(probe, &probe->scratch, result_at(machine->module, at)), (Access){0});
}

static bool evaluate_instruction(Probe *probe, Handle at) {
  const Module *module = probe->machine->module;
  if (opcode_at(module, at) == SpvOpLoad) return evaluate_load(probe, at);
  Calculation calculation;
  Moves moves = {0};
  const bool calculates = prepare_calculation(module, at, &calculation) &&
                          !is_pointer(module, operand_at(module, at, 3));
  bool known = calculates || plan_moves(probe->machine->program->values, at, &moves);
  FOR_EACH_ID_OPERAND (id, module, at) {
    known = known && (!type_of(module, id) || evaluate(probe, id));
  }
  for (uint32_t i = 0; known && i < moves.count; i++) {
    run_move(probe->scratch.cells, moves.items[i], at);
  }
  ARRAY_FREE(moves);
  if (!known || !calculates) return known;
  const Cell *cells[MAX_CALCULATION_OPERANDS] = {0};
  for (uint32_t i = 0; i < calculation.operand_count; i++) {
    cells[i] = cells_in(probe, &probe->scratch, calculation.operands[i]);
  }
  return !calculation.calculate(&calculation, ROUNDING_ANY, cells,
                                cells_in(probe, &probe->scratch, result_at(module, at)));
}

/* Leaves the value in the scratch cells. False unless it is exact. */
static bool evaluate(Probe *probe, Id id) {
  Machine *machine = probe->machine;
  uint32_t known = false;
  if (map_find(&probe->evaluated, id, &known) || probe->depth == MAX_DEPTH) return known;
  const uint32_t count = cells_of(machine->layouts, type_of(machine->module, id));
  Cell *cells = cells_in(probe, &probe->scratch, id);
  known = is_current(probe, id);
  if (known) memcpy(cells, cells_in(probe, probe->invocation, id), count * sizeof(Cell));
  probe->depth++;
  known = (known || evaluate_instruction(probe, definition_of(machine->module, id))) &&
          !first_undefined(cells, count) && !is_any_inexact(cells, count);
  probe->depth--;
  machine->branches.effort += 1 + count;
  map_put(&probe->evaluated, id, known);
  return known;
}

static PointerPrecision follow_chain(Probe *probe, Handle chain, Cell *pointer) {
  const Module *module = probe->machine->module;
  const PointerPrecision base = locate(probe, operand_at(module, chain, 0), pointer);
  for (uint32_t i = 1; base == EXACT && i < operands_at(module, chain).count; i++) {
    const Id index = operand_at(module, chain, i);
    if (!evaluate(probe, index) ||
        !step_into(probe->machine, pointer, cells_in(probe, &probe->scratch, index)->bits)) {
      return WITHIN;
    }
  }
  return base;
}

/* An image counts as a pointer to its texels. */
static PointerPrecision locate(Probe *probe, Id id, Cell *pointer) {
  const Module *module = probe->machine->module;
  const Handle at = definition_of(module, id);
  const SpvOp opcode = opcode_at(module, at);
  const Id source = operand_at(module, at, 0);
  const bool is_image = !is_pointer(module, id);
  if ((is_current(probe, id) || opcode == SpvOpLoad) && evaluate(probe, id)) {
    *pointer = *cells_in(probe, &probe->scratch, id);
    return pointer->object == NULL_OBJECT ? UNKNOWN : EXACT;
  }
  if (is_access_chain(opcode)) return follow_chain(probe, at, pointer);
  if (opcode == SpvOpCopyObject) return locate(probe, source, pointer);
  const bool is_of_image = opcode == SpvOpImageTexelPointer ||
                           (is_image && opcode == SpvOpLoad &&
                            storage_of(module, source) == SpvStorageClassUniformConstant);
  return is_of_image && locate(probe, source, pointer) ? WITHIN : UNKNOWN;
}

bool havoc_pointee(Machine *machine, Invocation *invocation, Cell pointer) {
  bool changed = false;
  const Member target = target_of(pointer);
  const Layout *layout = layout_at(machine->layouts, target.layout);
  Object *object = &machine->objects.items[pointer.object];
  if (pointer.object == OWN_OBJECT || object->cells) {
    Cell *cells = (object->cells ? object->cells : invocation->cells) + target.offset;
    for (uint32_t i = 0; i < layout->cells; i++) changed |= !isinf(cells[i].bound.error);
    make_unbounded(cells, layout->cells);
    machine->branches.effort += layout->cells;
  } else if (layout->kind == LAYOUT_DESCRIPTORS) {
    for (uint32_t i = 0; i < layout->count; i++) {
      changed |= havoc_pointee(machine, invocation,
                               pointer_to(pointer.object + i, (Member){0, layout->element}));
    }
  } else {
    /* A region has scalars to list only where it was touched. */
    machine->mode.bounds->unbounded |= object->region != NULL;
    const bool is_bounded = layout->in_bytes && !layout->unsized;
    const uint32_t start = layout->in_bytes ? target.offset : 0;
    const uint32_t size = is_bounded ? layout->size : object->size - start;
    changed = havoc_bytes(object, start, size);
    machine->branches.effort += size;
  }
  return changed;
}

/* A callee's own variables end with the call, and its parameters count as the call's arguments. */
static bool belongs_to_callee(const Probe *probe, Id id) {
  const Module *module = probe->machine->module;
  Id root = pointer_root(module, id);
  while (opcode_of(module, root) == SpvOpImageTexelPointer ||
         (opcode_of(module, root) == SpvOpLoad && !is_pointer(module, root))) {
    root = pointer_root(module, operand_of(module, root, 0));
  }
  const SpvOp opcode = opcode_of(module, root);
  return !is_current(probe, root) && (opcode == SpvOpFunctionParameter ||
                                      (opcode == SpvOpVariable && !is_global(module, root)));
}

static void havoc_target(Probe *probe, Id id) {
  const Module *module = probe->machine->module;
  if (belongs_to_callee(probe, id)) return;
  Cell pointer;
  const PointerPrecision knowledge = locate(probe, id, &pointer);
  if (knowledge == UNKNOWN) {
    probe->machine->mode.bounds->unbounded = true;
  } else if (is_pointer(module, id) || knowledge == WITHIN) {
    probe->changed |= havoc_pointee(probe->machine, probe->invocation, pointer);
  } else {
    Object *image = &probe->machine->objects.items[pointer.object];
    probe->changed |= havoc_bytes(image, 0, image->size);
  }
}

static void havoc_texel(Probe *probe, Handle write) {
  Machine *machine = probe->machine;
  const Id image = operand_at(machine->module, write, 0);
  const Action action = {.at = write, .arguments = {slot_of(machine->program->values, image)}};
  ImageRequest request;
  uint32_t level = 0;
  uint32_t texel = 0;
  /* A sample's number would come after the texel's value. */
  if ((operand_at(machine->module, write, 3) & width_mask(8)) || !evaluate(probe, image) ||
      !evaluate(probe, operand_at(machine->module, write, 1)) ||
      !decode_request(machine, &probe->scratch, &action, &request)) {
    havoc_target(probe, image);
  } else if (locate_texel(probe->invocation, &request, &level, &texel)) {
    const uint32_t size = request.image->channel.width / 2;
    probe->changed |= havoc_bytes(&machine->objects.items[request.object], texel * size, size);
  }
}

static void havoc_instruction(Probe *probe, Handle at) {
  const Module *module = probe->machine->module;
  const SpvOp opcode = opcode_at(module, at);
  if (opcode == SpvOpStore || opcode == SpvOpCopyMemory ||
      (is_atomic(opcode) && opcode != SpvOpAtomicLoad)) {
    havoc_target(probe, operand_at(module, at, 0));
  } else if (opcode == SpvOpImageWrite) {
    havoc_texel(probe, at);
  } else if (opcode == SpvOpExtInst && is_extended(module, at, "GLSL.std.450")) {
    /* Modf and Frexp. */
    if (is_pointer(module, operand_at(module, at, 3))) {
      havoc_target(probe, operand_at(module, at, 3));
    }
  } else if (opcode == SpvOpFunctionCall) {
    for (uint32_t i = 1; i < operands_at(module, at).count; i++) {
      const Id id = operand_at(module, at, i);
      if (is_pointer(module, id) || opcode_of(module, type_of(module, id)) == SpvOpTypeImage) {
        havoc_target(probe, id);
      }
    }
  }
}

static void havoc_all(Probe probe, const Handle *instructions, uint32_t count) {
  Machine *machine = probe.machine;
  UncertainBranches *branches = &machine->branches;
  Bounds *bounds = machine->mode.bounds;
  if (!branches->scratch) {
    branches->scratch = allocate(machine->program->values->slot_count, sizeof(Cell));
  }
  probe.scratch.cells = branches->scratch;
  /* What goes wrong on a way that is not taken only leaves a value unknown. */
  Outcome *outcome = machine->outcome;
  Outcome ignored = {0};
  machine->outcome = &ignored;
  /* An index may be loaded from what another of the instructions writes. */
  do {
    probe.changed = false;
    map_clear(&probe.evaluated);
    for (uint32_t i = 0; i < count && !bounds->unbounded; i++) {
      havoc_instruction(&probe, instructions[i]);
      bounds->unbounded |= ++branches->effort > MAX_EFFORT;
    }
  } while (probe.changed && probe.dependents);
  machine->outcome = outcome;
  map_free(&probe.evaluated);
}

void havoc_footprint(Machine *machine, Invocation *invocation, const Dependents *dependents) {
  havoc_all((Probe){machine, invocation, dependents}, dependents->instructions.items,
            dependents->instructions.count);
}

void havoc_write(Machine *machine, Invocation *invocation, Handle write) {
  havoc_all((Probe){machine, invocation}, &write, 1);
}
