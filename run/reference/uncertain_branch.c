#include "run/reference/uncertain_branch.h"

#include "ir/cfg.h"
#include "run/reference/machine.h"

static const Dependents *dependents_of(Machine *machine, Handle at, DependenceRange range) {
  UncertainBranches *branches = &machine->branches;
  const Id label = block_at(machine->module, at);
  if (!map_find(&branches->known, pair_key(label, range), NULL)) {
    Dependents *dependents = allocate(1, sizeof *dependents);
    find_dependents(machine->module, label, range, dependents);
    ARRAY_PUSH(branches->all, dependents);
    map_put(&branches->known, pair_key(label, range), branches->all.count);
  }
  return branches->all.items[map_get(&branches->known, pair_key(label, range)) - 1];
}

static uint64_t collective_key(const Invocation *lane, Handle at) {
  return pair_key(lane->number - lane->local % SUBGROUP_SIZE, at);
}

bool is_uncertain_collective(const Machine *machine, const Invocation *lane, Handle at) {
  return map_find(&machine->branches.collectives, collective_key(lane, at), NULL);
}

static void make_uncertain(Machine *machine, Invocation *invocation, const Dependents *dependents) {
  havoc_footprint(machine, invocation, dependents);
  FOR_EACH (const Handle, at, dependents->instructions) {
    if (!map_find(&machine->program->collectives, *at, NULL)) continue;
    map_put(&machine->branches.collectives, collective_key(invocation, *at), true);
  }
}

void enter_uncertain_branch(Machine *machine, Invocation *invocation, Handle branch) {
  machine->mode.bounds->may_fault = true;
  /* What an inner branch decides, the outer one decides too. */
  if (is_control_uncertain(&invocation->uncertain) || machine->mode.bounds->unbounded) return;
  const Dependents *dependents = dependents_of(machine, branch, UP_TO_THE_JOIN);
  if (!dependents->may_discard) {
    invocation->uncertain =
        (UncertainBranch){dependents, block_at(machine->module, branch), invocation->returns.count};
    make_uncertain(machine, invocation, dependents);
    return;
  }
  invocation->uncertain.may_be_discarded = true;
  make_uncertain(machine, invocation, dependents_of(machine, branch, UP_TO_THE_END));
  for (uint32_t i = invocation->returns.count; i-- > 0;) {
    const Handle call = machine->program->actions.items[invocation->returns.items[i]].at;
    make_uncertain(machine, invocation, dependents_of(machine, call, FROM_THE_TOP));
  }
}

/* Whether the phi has one value on all the ways, which none of them computes. */
static bool is_unaffected(const Module *module, const UncertainBranch *uncertain, Handle phi) {
  Id value = 0;
  for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
    const Id parent = operand_at(module, phi, i + 1);
    if (parent != uncertain->branch && !is_dependent(module, uncertain->dependents, parent)) {
      continue;
    }
    if (value && value != operand_at(module, phi, i)) return false;
    value = operand_at(module, phi, i);
  }
  return !is_dependent(module, uncertain->dependents, value);
}

bool leave_uncertain_branch(Machine *machine, Invocation *invocation, Id label) {
  const Module *module = machine->module;
  const Program *program = machine->program;
  const UncertainBranch uncertain = invocation->uncertain;
  if (!uncertain.dependents || uncertain.depth != invocation->returns.count ||
      (label && label != uncertain.dependents->join)) {
    return false;
  }
  invocation->uncertain = (UncertainBranch){0};
  if (!label) return true;
  /* What a loop computes may be used after it. */
  FOR_EACH (const Handle, at, uncertain.dependents->instructions) {
    const Instruction *instruction = instruction_at(module, *at);
    const uint32_t slot = program->values->slots.items[*at];
    if (!slot || instruction->function != uncertain.dependents->function) continue;
    make_unbounded(invocation->cells + slot, cells_of(machine->layouts, instruction->type));
  }
  FOR_EACH_IN_BLOCK (at, module, label) {
    if (opcode_at(module, at) != SpvOpPhi || is_unaffected(module, &uncertain, at)) continue;
    make_unbounded(invocation->cells + map_get(&program->incoming, result_at(module, at)),
                   cells_of(machine->layouts, type_at(module, at)));
  }
  return true;
}

void uncertain_branches_free(UncertainBranches *branches) {
  FOR_EACH (Dependents *, dependents, branches->all) {
    dependents_free(*dependents);
    free(*dependents);
  }
  ARRAY_FREE(branches->all);
  map_free(&branches->known);
  map_free(&branches->collectives);
  free(branches->scratch);
}
