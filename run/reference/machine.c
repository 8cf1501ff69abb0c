/* The scheduler. Workgroups run one after another. Within one, each invocation runs until it ends
 * or must wait for others; then, in each subgroup, those that wait at the earliest point of the
 * program go on together. */
#include "run/reference/machine.h"

#include <stdio.h>
#include <string.h>

enum { MAX_LIVE_CELLS = 1 << 25, CELLS_PER_INSTRUCTION = 32 };

InstructionName name_of(const Module *module, Handle handle) {
  InstructionName name;
  const char *opcode = spvOpcodeString(opcode_at(module, handle));
  if (result_at(module, handle)) {
    snprintf(name.text, sizeof name.text, "%%%u (Op%s)", result_at(module, handle), opcode);
  } else {
    uint32_t ordinal = 0;
    for (Handle at = next_of(module, 0); at && at != handle; at = next_of(module, at)) ordinal++;
    snprintf(name.text, sizeof name.text, "instruction %u (Op%s)", ordinal, opcode);
  }
  return name;
}

bool is_left_undefined_by_us(const Machine *machine, Handle cause) {
  if (words_contain(&machine->program->values->unsupported, cause)) return true;
  return opcode_at(machine->module, cause) == SpvOpVariable &&
         operand_at(machine->module, cause, 0) == SpvStorageClassInput;
}

bool undefined_value_reaches(Machine *machine, Handle at, Handle cause, const char *what) {
  const InstructionName name = name_of(machine->module, cause);
  if (is_left_undefined_by_us(machine, cause)) {
    return conclude(machine->outcome, VERDICT_UNSUPPORTED, cause,
                    "the built-in, constant or storage of %s", name.text);
  }
  return conclude(machine->outcome, VERDICT_UNDEFINED_BEHAVIOUR, at,
                  "an undefined value from %s reaches %s", name.text, what);
}

static void add_position(const Program *program, Invocation *invocation, uint32_t loop) {
  if (!loop) return;
  const Loop *around = &program->loops.items[loop];
  add_position(program, invocation, around->outer);
  ARRAY_PUSH(invocation->position, around->start);
  ARRAY_PUSH(invocation->position, (uint32_t)invocation->cells[around->counter].bits);
}

/* A position lists, for each call and then for the action, the loops around it with their
 * iterations, and its number. Positions compare as words do in a dictionary. */
static void find_position(const Machine *machine, Invocation *invocation) {
  invocation->position.count = 0;
  for (uint32_t i = 0; i <= invocation->returns.count; i++) {
    const uint32_t number =
        i < invocation->returns.count ? invocation->returns.items[i] : invocation->next - 1;
    add_position(machine->program, invocation, machine->program->actions.items[number].loop);
    ARRAY_PUSH(invocation->position, number);
  }
}

uint64_t hash_position(const Machine *machine, Invocation *invocation) {
  uint64_t hash = 0;
  find_position(machine, invocation);
  FOR_EACH (const uint32_t, word, invocation->position) hash = mix_bits(hash + *word + 1);
  return hash;
}

bool wait_for_others(Machine *machine, Invocation *invocation, const Action *action) {
  machine->contention.yielded |= action->together != NULL;
  invocation->state = WAITING;
  find_position(machine, invocation);
  return false;
}

static bool is_in_loop(const Program *program, const Invocation *invocation, const Action *action) {
  FOR_EACH (const uint32_t, call, invocation->returns) {
    if (program->actions.items[*call].loop) return true;
  }
  return action->loop != 0;
}

static void note_signal(Contention *contention, Handle atomic) {
  for (uint32_t i = 0; i < contention->signal_count; i++) {
    if (contention->signals[i] == atomic) return;
  }
  if (contention->signal_count < LENGTH(contention->signals)) {
    contention->signals[contention->signal_count++] = atomic;
  }
}

bool continues_after_atomic(Machine *machine, const Invocation *invocation, const Action *action,
                            const Object *changed) {
  Contention *contention = &machine->contention;
  if (machine->invocation_count == 1) return true;
  contention->ran_atomics = true;
  if (action->count && is_in_loop(machine->program, invocation, action)) {
    contention->polls++;
    contention->last_poll = action->at;
  }
  if (changed && changed->resource && machine->invocation_count > machine->group_size) {
    note_signal(contention, action->at);
  }
  if (changed && action->at == machine->mode.stall) {
    machine->mode.stall = 0;
    machine->stalled = true;
    return false;
  }
  if (machine->mode.schedule != PREEMPTED) return machine->mode.schedule != INTERLEAVED;
  const uint64_t key = pair_key(invocation->local, action->at);
  if (!changed || map_find(&machine->preempted, key, NULL)) return true;
  map_put(&machine->preempted, key, true);
  return false;
}

static int compare_positions(const Words *a, const Words *b) {
  for (uint32_t i = 0; i < MIN(a->count, b->count); i++) {
    if (a->items[i] != b->items[i]) return a->items[i] < b->items[i] ? -1 : 1;
  }
  return 0;
}

/* Setting up variables costs as much as moving them. */
static void charge(Machine *machine, uint64_t cells) {
  uint64_t *executed = &machine->outcome->executed;
  *executed += MIN(cells / CELLS_PER_INSTRUCTION, machine->mode.budget - *executed);
}

static void start(Machine *machine, Invocation *invocation) {
  const Values *values = machine->program->values;
  invocation->cells = machine->spare_cells.count
                          ? machine->spare_cells.items[--machine->spare_cells.count]
                          : reallocate(NULL, values->slot_count, sizeof(Cell));
  memcpy(invocation->cells, values->globals.items, values->globals.count * sizeof(Cell));
  set_inputs(machine, invocation);
  charge(machine, values->globals.count);
  machine->started++;
}

static void retire(Machine *machine, Invocation *invocation) {
  if (!invocation->cells) return;
  if (!machine->outcome->verdict) collect_stage_outputs(machine, invocation);
  ARRAY_PUSH(machine->spare_cells, invocation->cells);
  invocation->cells = NULL;
}

/* Takes back undefined behaviour in an action that only gives a value. */
static bool forgive(Machine *machine, Invocation *invocation, const Action *action) {
  const Module *module = machine->module;
  Outcome *outcome = machine->outcome;
  if (outcome->verdict != VERDICT_UNDEFINED_BEHAVIOUR || !only_gives_value(module, action->at) ||
      action->result != machine->program->values->slots.items[action->at]) {
    return false;
  }
  outcome->verdict = VERDICT_DEFINED;
  make_undefined(result_of(invocation, action),
                 cells_of(machine->layouts, type_at(module, action->at)), action->at);
  return true;
}

static void advance(Machine *machine, Invocation *invocation) {
  const Action *actions = machine->program->actions.items;
  if (!invocation->cells) start(machine, invocation);
  uint64_t left = machine->mode.budget - machine->outcome->executed;
  const Action *action = NULL;
  do {
    action = &actions[invocation->next++];
    left -= MIN(left, 1 + action->count / CELLS_PER_INSTRUCTION);
  } while (left && (action->perform(machine, invocation, action) ||
                    (machine->mode.lenient && forgive(machine, invocation, action))));
  machine->outcome->executed = machine->mode.budget - left;
  if (!left) {
    conclude(machine->outcome, VERDICT_OUT_OF_BUDGET, action->at,
             "it has not ended after %llu instructions", (unsigned long long)machine->mode.budget);
  }
  if (invocation->state == FINISHED) retire(machine, invocation);
}

static bool goes_on(const Machine *machine) {
  return !machine->outcome->verdict && !machine->stalled;
}

/* Gives each of these invocations that can run a turn. False if there was none. */
static bool take_turns(Machine *machine, Invocation *members, uint32_t count) {
  const Schedule schedule = machine->mode.schedule;
  const bool backwards = schedule == BACKWARDS || (schedule == PREEMPTED && machine->rounds % 2);
  const uint32_t first = schedule == INTERLEAVED ? random_below(&machine->random, count) : 0;
  bool any = false;
  for (uint32_t i = 0; i < count && goes_on(machine); i++) {
    Invocation *invocation = &members[backwards ? count - 1 - i : (first + i) % count];
    if (invocation->state != RUNNING) continue;
    any = true;
    if (schedule != INTERLEAVED || random_chance(&machine->random, 70)) {
      advance(machine, invocation);
    }
  }
  return any;
}

static bool waits_with(const Invocation *invocation, const Invocation *leader) {
  return invocation->state == WAITING &&
         compare_positions(&invocation->position, &leader->position) == 0;
}

static void pass_barrier(Machine *machine, const Invocation *leader, const Action *action) {
  for (uint32_t i = 0; i < machine->group_size; i++) {
    const Invocation *other = &machine->invocations[i];
    if (waits_with(other, leader)) continue;
    conclude(machine->outcome, VERDICT_UNDEFINED_BEHAVIOUR, action->at,
             "divergent barrier: invocation %u waits here, and invocation %u %s", leader->number,
             other->number, other->state == FINISHED ? "has ended" : "has gone past");
    return;
  }
  Invocation **members = allocate(machine->group_size, sizeof(Invocation *));
  for (uint32_t i = 0; i < machine->group_size; i++) {
    members[i] = &machine->invocations[i];
    members[i]->state = RUNNING;
  }
  synchronize_barrier(machine, members, machine->group_size, action);
  free(members);
}

/* Null if nobody waits, or somebody still runs. */
static const Invocation *earliest_of(const Invocation *invocations, uint32_t count) {
  const Invocation *leader = NULL;
  for (const Invocation *invocation = invocations; invocation < invocations + count; invocation++) {
    if (invocation->state == RUNNING) return NULL;
    if (invocation->state == WAITING &&
        (!leader || compare_positions(&invocation->position, &leader->position) < 0)) {
      leader = invocation;
    }
  }
  return leader;
}

static const Action *awaited_by(const Machine *machine, const Invocation *invocation) {
  return &machine->program->actions.items[invocation->next - 1];
}

static bool could_have_other_lanes(const Machine *machine, const Invocation *lane,
                                   const Action *action) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  /* A quad of fragments is the same in a subgroup of any size. */
  const SpvOp last = machine->program->stage == STAGE_FRAGMENT ? SpvOpGroupNonUniformLogicalXor
                                                               : SpvOpGroupNonUniformQuadSwap;
  return is_uncertain_collective(machine, lane, action->at) ||
         (subgroup_size_may_differ(machine) && is_between(opcode, SpvOpGroupNonUniformElect, last));
}

/* A subgroup does not wait for the others, which may be spinning until it has gone on. */
static bool release_subgroup(Machine *machine, Invocation *members, uint32_t count) {
  const Invocation *leader = earliest_of(members, count);
  const Action *action = leader ? awaited_by(machine, leader) : NULL;
  if (!action || !action->together) return false;
  Invocation *lanes[SUBGROUP_SIZE] = {0};
  for (uint32_t lane = 0; lane < count; lane++) {
    if (!waits_with(&members[lane], leader)) continue;
    lanes[lane] = &members[lane];
    lanes[lane]->state = RUNNING;
  }
  action->together(machine, lanes, action);
  if (machine->mode.rounding && could_have_other_lanes(machine, leader, action)) {
    for (uint32_t lane = 0; lane < count; lane++) {
      if (lanes[lane]) make_unbounded(result_of(lanes[lane], action), action->count);
    }
  }
  return true;
}

/* False once all have ended. */
static bool run_round(Machine *machine) {
  const uint32_t size = machine->group_size;
  const Schedule schedule = machine->mode.schedule;
  const bool alone = schedule == FORWARDS || schedule == BACKWARDS;
  const uint32_t subgroups = (size + SUBGROUP_SIZE - 1) / SUBGROUP_SIZE;
  bool moved = !alone && take_turns(machine, machine->invocations, size);
  for (uint32_t i = 0; i < subgroups; i++) {
    const uint32_t first = (schedule == BACKWARDS ? subgroups - 1 - i : i) * SUBGROUP_SIZE;
    Invocation *members = machine->invocations + first;
    const uint32_t count = MIN(size - first, (uint32_t)SUBGROUP_SIZE);
    bool released = false;
    do {
      moved |= alone && take_turns(machine, members, count);
      released = goes_on(machine) && release_subgroup(machine, members, count);
      moved |= released;
    } while (alone && released);
  }
  machine->rounds++;
  const Invocation *leader = moved ? NULL : earliest_of(machine->invocations, size);
  if (leader) pass_barrier(machine, leader, awaited_by(machine, leader));
  return moved || leader;
}

static void run_workgroup(Machine *machine, uint32_t number) {
  const uint32_t *dispatch = machine->program->launch.dispatch;
  const uint32_t size = machine->group_size;
  machine->group[0] = number % dispatch[0];
  machine->group[1] = number / dispatch[0] % dispatch[1];
  machine->group[2] = number / dispatch[0] / dispatch[1];
  for (size_t i = 0; i < LENGTH(machine->group); i++) {
    machine->group[i] += machine->program->launch.inputs->first_workgroup[i];
  }
  machine->stalled = false;
  map_clear(&machine->preempted);
  map_clear(&machine->group_uniforms);
  map_clear(&machine->loop_uses);
  reset_shared_variables(machine);
  charge(machine, machine->program->shared_cells);
  for (uint32_t i = 0; i < size; i++) {
    machine->invocations[i] = (Invocation){.number = number * size + i, .local = i};
  }
  while (goes_on(machine) && run_round(machine)) continue;
  for (uint32_t i = 0; i < size; i++) {
    Invocation *invocation = &machine->invocations[i];
    retire(machine, invocation);
    ARRAY_FREE(invocation->returns);
    ARRAY_FREE(invocation->position);
    view_free(invocation->view);
  }
}

static void free_machine(Machine *machine) {
  free_objects(machine);
  FOR_EACH (Cell *, cells, machine->spare_cells) free(*cells);
  ARRAY_FREE(machine->spare_cells);
  ARRAY_FREE(machine->records);
  uncertain_branches_free(&machine->branches);
  ordering_free(&machine->ordering);
  map_free(&machine->preempted);
  map_free(&machine->group_uniforms);
  map_free(&machine->device_uniforms);
  map_free(&machine->loop_uses);
  free(machine->irrelevant_cells);
  free(machine->invocations);
}

static uint32_t size_of_workgroup(const Program *program) {
  const uint32_t *size = program->launch.local_size;
  if (program->stage == STAGE_COMPUTE) return size[0] * size[1] * size[2];
  return program->stage == STAGE_VERTEX ? VERTEX_COUNT : TILE_FRAGMENTS;
}

static uint32_t count_workgroups(const Program *program) {
  const uint32_t *dispatch = program->launch.dispatch;
  if (program->stage == STAGE_COMPUTE) return dispatch[0] * dispatch[1] * dispatch[2];
  return program->stage == STAGE_VERTEX ? 1 : TILE_COUNT;
}

Contention run_program(Program *program, RunMode mode, Outcome *outcome) {
  const Launch *launch = &program->launch;
  const uint32_t size = size_of_workgroup(program);
  const uint32_t groups = count_workgroups(program);
  if ((uint64_t)size * program->values->slot_count > MAX_LIVE_CELLS) {
    conclude(outcome, VERDICT_UNSUPPORTED, 0, "this much private memory in one workgroup");
    return (Contention){0};
  }
  Machine machine = {.program = program,
                     .module = program->module,
                     .layouts = &program->values->layouts,
                     .mode = mode,
                     .outcome = outcome,
                     .irrelevant_cells = allocate(program->values->slot_count, 1),
                     .group_size = size,
                     .invocation_count = size * groups,
                     .invocations = allocate(size, sizeof(Invocation))};
  create_objects(&machine);
  for (uint32_t i = 0; i < groups << mode.repeats && !outcome->verdict; i++) {
    const bool is_last = machine.stalled;
    if (i == groups) outcome->outputs.count = 0;
    run_workgroup(&machine, mode.schedule == BACKWARDS ? groups - 1 - i % groups : i % groups);
    if (is_last) break;
  }
  if (!outcome->verdict && !mode.stall) collect_objects(&machine);
  if (outcome->verdict) outcome->outputs.count = 0;
  outcome_sort(outcome);
  if (program->profile) program->profile->work += outcome->executed + launch->total_bytes;
  free_machine(&machine);
  return machine.contention;
}
