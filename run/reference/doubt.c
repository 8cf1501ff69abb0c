#include "run/reference/doubt.h"

#include "ir/cfg.h"
#include "run/reference/machine.h"

static const Dependents *dependents_of(Machine *machine, Handle at, Extent extent) {
  Doubts *doubts = &machine->doubts;
  const Id label = instruction_at(machine->module, at)->block;
  if (!map_find(&doubts->known, pair_key(label, extent), NULL)) {
    Dependents *dependents = allocate(1, sizeof *dependents);
    find_dependents(machine->module, label, extent, dependents);
    ARRAY_PUSH(doubts->all, dependents);
    map_put(&doubts->known, pair_key(label, extent), doubts->all.count);
  }
  return doubts->all.items[map_get(&doubts->known, pair_key(label, extent)) - 1];
}

static uint64_t collective_key(const Invocation *lane, Handle at) {
  return pair_key(lane->number - lane->local % SUBGROUP_SIZE, at);
}

bool is_doubted_collective(const Machine *machine, const Invocation *lane, Handle at) {
  return map_find(&machine->doubts.collectives, collective_key(lane, at), NULL);
}

static void cast_doubt_on(Machine *machine, Invocation *invocation, const Dependents *dependents) {
  blur_footprint(machine, invocation, dependents);
  FOR_EACH (const Handle, at, dependents->instructions) {
    if (!map_find(&machine->program->collectives, *at, NULL)) continue;
    map_put(&machine->doubts.collectives, collective_key(invocation, *at), true);
  }
}

void raise_doubt(Machine *machine, Invocation *invocation, Handle branch) {
  machine->mode.bounds->may_fault = true;
  /* What an inner branch decides, the outer one decides too. */
  if (is_in_doubt(&invocation->doubt) || machine->mode.bounds->unbounded) return;
  const Dependents *dependents = dependents_of(machine, branch, UP_TO_THE_JOIN);
  if (!dependents->may_discard) {
    invocation->doubt = (Doubt){dependents, instruction_at(machine->module, branch)->block,
                                invocation->returns.count};
    cast_doubt_on(machine, invocation, dependents);
    return;
  }
  invocation->doubt.for_good = true;
  cast_doubt_on(machine, invocation, dependents_of(machine, branch, UP_TO_THE_END));
  for (uint32_t i = invocation->returns.count; i-- > 0;) {
    const Handle call = machine->program->actions.items[invocation->returns.items[i]].at;
    cast_doubt_on(machine, invocation, dependents_of(machine, call, FROM_THE_TOP));
  }
}

/* Whether the phi has one value on all the ways, which none of them computes. */
static bool is_unaffected(const Module *module, const Doubt *doubt, Handle phi) {
  Id value = 0;
  for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
    const Id parent = operand_at(module, phi, i + 1);
    if (parent != doubt->branch && !is_dependent(module, doubt->dependents, parent)) continue;
    if (value && value != operand_at(module, phi, i)) return false;
    value = operand_at(module, phi, i);
  }
  return !is_dependent(module, doubt->dependents, value);
}

bool settle_doubt(Machine *machine, Invocation *invocation, Id label) {
  const Module *module = machine->module;
  const Program *program = machine->program;
  const Doubt doubt = invocation->doubt;
  if (!doubt.dependents || doubt.depth != invocation->returns.count ||
      (label && label != doubt.dependents->join)) {
    return false;
  }
  invocation->doubt = (Doubt){0};
  if (!label) return true;
  /* What a loop computes may be used after it. */
  FOR_EACH (const Handle, at, doubt.dependents->instructions) {
    const Instruction *instruction = instruction_at(module, *at);
    const uint32_t slot = program->values->slots.items[*at];
    if (!slot || instruction->function != doubt.dependents->function) continue;
    make_unbounded(invocation->cells + slot, cells_of(machine->layouts, instruction->type));
  }
  FOR_EACH_IN_BLOCK (at, module, label) {
    if (opcode_at(module, at) != SpvOpPhi || is_unaffected(module, &doubt, at)) continue;
    make_unbounded(invocation->cells + map_get(&program->incoming, result_at(module, at)),
                   cells_of(machine->layouts, instruction_at(module, at)->type));
  }
  return true;
}

void doubts_free(Doubts *doubts) {
  FOR_EACH (Dependents *, dependents, doubts->all) {
    dependents_free(*dependents);
    free(*dependents);
  }
  ARRAY_FREE(doubts->all);
  map_free(&doubts->known);
  map_free(&doubts->collectives);
  free(doubts->scratch);
}
