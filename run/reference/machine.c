/* The scheduler. Workgroups run one after another. Within one, each invocation runs until it ends
 * or must wait for others; then, in each subgroup, those that wait at the earliest point of the
 * program go on together. */
#include "run/reference/machine.h"

#include <stdio.h>
#include <string.h>

#include "ir/calls.h"

enum { GRAPHICS_INVOCATIONS = 4, MAX_LIVE_CELLS = 1 << 26, CELLS_PER_INSTRUCTION = 32 };

Name name_of(const Module *module, Handle handle) {
  Name name;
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

static bool is_left_undefined_by_us(const Machine *machine, Handle cause) {
  FOR_EACH (const Handle, global, machine->program->values->unsupported) {
    if (*global == cause) return true;
  }
  return opcode_at(machine->module, cause) == SpvOpVariable &&
         operand_at(machine->module, cause, 0) == SpvStorageClassInput;
}

bool undefined_value_reaches(Machine *machine, Handle at, Handle cause, const char *what) {
  const Name name = name_of(machine->module, cause);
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
bool wait_for_others(Machine *machine, Invocation *invocation, const Action *action) {
  (void)action;
  invocation->state = WAITING;
  invocation->position.count = 0;
  for (uint32_t i = 0; i <= invocation->returns.count; i++) {
    const uint32_t number =
        i < invocation->returns.count ? invocation->returns.items[i] : invocation->next - 1;
    add_position(machine->program, invocation, machine->program->actions.items[number].loop);
    ARRAY_PUSH(invocation->position, number);
  }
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

static void advance(Machine *machine, Invocation *invocation) {
  const Action *actions = machine->program->actions.items;
  if (!invocation->cells) start(machine, invocation);
  uint64_t left = machine->mode.budget - machine->outcome->executed;
  const Action *action = NULL;
  do {
    action = &actions[invocation->next++];
    left -= MIN(left, 1 + action->count / CELLS_PER_INSTRUCTION);
  } while (left && action->perform(machine, invocation, action));
  machine->outcome->executed = machine->mode.budget - left;
  if (!left) {
    conclude(machine->outcome, VERDICT_OUT_OF_BUDGET, action->at,
             "it has not ended after %llu instructions", (unsigned long long)machine->mode.budget);
  }
  if (invocation->state == FINISHED) retire(machine, invocation);
}

/* Gives each invocation that can run a turn. False if there was none. */
static bool take_turns(Machine *machine) {
  const uint32_t size = machine->group_size;
  const Schedule schedule = machine->mode.schedule;
  const uint32_t first = schedule == INTERLEAVED ? random_below(&machine->random, size) : 0;
  bool any = false;
  for (uint32_t i = 0; i < size && !machine->outcome->verdict; i++) {
    Invocation *invocation =
        &machine->invocations[schedule == REVERSED ? size - 1 - i : (first + i) % size];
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
  synchronize_barrier(machine, &machine->workgroup, constant_operand(machine, action, 2));
  for (uint32_t i = 0; i < machine->group_size; i++) machine->invocations[i].state = RUNNING;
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
  return true;
}

/* False once all have ended. */
static bool run_round(Machine *machine) {
  const uint32_t size = machine->group_size;
  bool moved = take_turns(machine);
  for (uint32_t i = 0; i < size && !machine->outcome->verdict; i += SUBGROUP_SIZE) {
    moved |=
        release_subgroup(machine, machine->invocations + i, MIN(size - i, (uint32_t)SUBGROUP_SIZE));
  }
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
  machine->workgroup = (Ordering){0};
  machine->group_clock.count = 0;
  memset(machine->subgroups, 0, (size / SUBGROUP_SIZE + 1) * sizeof(Ordering));
  reset_shared_variables(machine);
  charge(machine, machine->program->shared_cells);
  for (uint32_t i = 0; i < size; i++) {
    machine->invocations[i] = (Invocation){.number = number * size + i, .local = i};
  }
  while (!machine->outcome->verdict && run_round(machine)) continue;
  for (uint32_t i = 0; i < size; i++) {
    Invocation *invocation = &machine->invocations[i];
    retire(machine, invocation);
    ARRAY_FREE(invocation->returns);
    ARRAY_FREE(invocation->position);
    ARRAY_FREE(invocation->clock);
    ARRAY_FREE(invocation->after_fence);
  }
}

static void free_machine(Machine *machine) {
  free_objects(machine);
  FOR_EACH (Cell *, cells, machine->spare_cells) free(*cells);
  FOR_EACH (Clock, clock, machine->location_clocks) ARRAY_FREE(*clock);
  ARRAY_FREE(machine->spare_cells);
  ARRAY_FREE(machine->location_clocks);
  ARRAY_FREE(machine->group_clock);
  map_free(&machine->clock_of_location);
  free(machine->irrelevant_cells);
  free(machine->invocations);
  free(machine->subgroups);
}

bool run_program(Program *program, Mode mode, Outcome *outcome) {
  const Launch *launch = &program->launch;
  const bool compute = stages_of_entry_point(program->module, launch->entry_point) == STAGE_COMPUTE;
  const uint32_t size = compute
                            ? launch->local_size[0] * launch->local_size[1] * launch->local_size[2]
                            : GRAPHICS_INVOCATIONS;
  const uint32_t groups = launch->dispatch[0] * launch->dispatch[1] * launch->dispatch[2];
  if ((uint64_t)size * program->values->slot_count > MAX_LIVE_CELLS) {
    return conclude(outcome, VERDICT_UNSUPPORTED, 0, "this much private memory in one workgroup");
  }
  Machine machine = {.program = program,
                     .module = program->module,
                     .layouts = &program->values->layouts,
                     .mode = mode,
                     .outcome = outcome,
                     .irrelevant_cells = allocate(program->values->slot_count, 1),
                     .group_size = size,
                     .invocation_count = size * groups,
                     .invocations = allocate(size, sizeof(Invocation)),
                     .subgroups = allocate(size / SUBGROUP_SIZE + 1, sizeof(Ordering))};
  create_objects(&machine);
  for (uint32_t i = 0; i < groups && !outcome->verdict; i++) {
    run_workgroup(&machine, mode.schedule == REVERSED ? groups - 1 - i : i);
  }
  if (!outcome->verdict) collect_objects(&machine);
  outcome_sort(outcome);
  free_machine(&machine);
  /* Without atomics and without races, every order gives the same. */
  return machine.ran_atomics && machine.invocation_count > 1;
}
