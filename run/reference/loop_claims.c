/* Checks what an OpLoopMerge asserts about its loop's iterations and dependencies. */
#include "run/reference/machine.h"

enum { MAX_USES = 1 << 23 };

void read_loop_claims(Program *program, Handle merge, Loop *loop) {
  const uint32_t control = operand_at(program->module, merge, 2);
  uint32_t *const parameters[] = {&loop->independent, &loop->least, &loop->most, &loop->multiple};
  loop->most = UINT32_MAX;
  for (uint32_t i = 0, next = 3; i < LENGTH(parameters); i++) {
    if (control & (uint32_t)SpvLoopControlDependencyLengthMask << i) {
      *parameters[i] = operand_at(program->module, merge, next++);
    }
  }
  if (control & SpvLoopControlDependencyInfiniteMask) loop->independent = UINT32_MAX;
  program->has_dependency_claims |= loop->independent > 1;
}

/* SPIR-V does not say whether the last pass, which may only test the condition, is an iteration. So
 * a claim holds if it does by either count. */
static bool check_iterations(Machine *machine, Invocation *invocation, const Action *action) {
  const Loop *loop = &machine->program->loops.items[action->detail];
  const uint64_t passes = invocation->cells[loop->counter].bits;
  const char *claim = passes < loop->least      ? "MinIterations"
                      : passes - 1 > loop->most ? "MaxIterations"
                      : loop->multiple && passes % loop->multiple && (passes - 1) % loop->multiple
                          ? "IterationMultiple"
                          : NULL;
  return !claim || UNDEFINED_BEHAVIOUR(machine, action, "%s is false: the loop repeats %llu times",
                                       claim, (unsigned long long)passes - 1);
}

void add_iteration_check(Program *program, uint32_t number) {
  const Loop *loop = &program->loops.items[number];
  if (!loop->least && loop->most == UINT32_MAX && !loop->multiple) return;
  add_action(program, check_iterations, program->actions.items[loop->start].at)->detail = number;
}

typedef struct {
  Machine *machine;
  const Invocation *invocation;
  const Action *action;
  bool write;
  uint64_t hash; /* Of the place, the invocation, and the calls and iterations so far. */
} LoopAccess;

static bool check_loop(const LoopAccess *use, const Loop *loop, uint32_t iteration) {
  Map *uses = &use->machine->loop_uses;
  /* For each place it holds the last iteration that read it, and the last that wrote it. */
  for (uint32_t wrote = !use->write; wrote < 2; wrote++) {
    const uint32_t last = map_get(uses, mix_bits(use->hash + wrote) | 1);
    if (!last || last == iteration || iteration - last >= loop->independent) continue;
    return UNDEFINED_BEHAVIOUR(
        use->machine, use->action, "%s is false: iterations %u and %u depend on each other",
        loop->independent == UINT32_MAX ? "DependencyInfinite" : "DependencyLength", last - 1,
        iteration - 1);
  }
  map_put(uses, mix_bits(use->hash + use->write) | 1, iteration);
  return uses->count < MAX_USES ||
         UNSUPPORTED(use->machine, use->action, "this many accesses in independent iterations");
}

static bool check_loops_around(LoopAccess *use, uint32_t number) {
  if (!number) return true;
  const Loop *loop = &use->machine->program->loops.items[number];
  if (!check_loops_around(use, loop->outer)) return false;
  const uint32_t iteration = (uint32_t)use->invocation->cells[loop->counter].bits;
  use->hash = mix_bits(use->hash + number);
  if (loop->independent > 1 && !check_loop(use, loop, iteration)) return false;
  use->hash = mix_bits(use->hash ^ pair_key(iteration, 0));
  return true;
}

/* An invocation's own variables do not count: unoptimized code keeps its loop counters in them. */
bool check_dependencies(Machine *machine, const Invocation *invocation, const Action *action,
                        uint64_t place, bool write) {
  LoopAccess use = {machine, invocation, action, write,
                    mix_bits(mix_bits(place) + invocation->number)};
  FOR_EACH (const uint32_t, call, invocation->returns) {
    if (!check_loops_around(&use, machine->program->actions.items[*call].loop)) return false;
    use.hash = mix_bits(use.hash + *call);
  }
  return check_loops_around(&use, action->loop);
}
