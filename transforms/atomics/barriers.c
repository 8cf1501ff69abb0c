/* Barriers. One on memory only adds order, so it may run anywhere. One on control waits for other
 * invocations, so it must never run. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/kinds.def"
#include "transforms/atomics/memory_model.h"
#include "transforms/core/pick.h"

typedef struct {
  SpvOp opcode;
  Place place;
  uint32_t scope, semantics;
} Barrier;

static bool suits_barrier(const Step *step, Place place, const void *context) {
  const Barrier *barrier = context;
  return (barrier->opcode == SpvOpMemoryBarrier ||
          (place.dead && allows_control_barriers(step->module, place.function))) &&
         !callers_of(step->module, place.function)->pure;
}

static bool is_execution_scope(const Step *step, uint32_t scope, const void *context) {
  return is_portable_execution_scope(step->module, ((const Barrier *)context)->place.function,
                                     scope);
}

static bool is_memory_scope(const Step *step, uint32_t scope, const void *context) {
  return is_portable_scope(step->module, ((const Barrier *)context)->place.function, scope);
}

static bool suits_scope(const Step *step, uint32_t semantics, const void *context) {
  const Barrier *barrier = context;
  return is_legal_barrier_semantics(step->module, barrier->opcode, barrier->scope, semantics);
}

static bool pick_barrier(Step *step, Reference **before, Spvmorph__Scope *scope,
                         uint32_t *semantics, Barrier *barrier) {
  return pick_place(step, before, suits_barrier, barrier, &barrier->place) &&
         pick_number(step, scope, random_scope, is_memory_scope, barrier, &barrier->scope) &&
         pick_number(step, semantics, random_semantics, suits_scope, barrier, &barrier->semantics);
}

bool add_memory_barrier(Step *step, AddMemoryBarrier *message) {
  Barrier barrier = {SpvOpMemoryBarrier};
  if (!pick_barrier(step, &message->before, &message->scope, &message->semantics, &barrier)) {
    return false;
  }

  Builder builder = builder_at(step, barrier.place);
  const Id scope = intern_u32(step->module, barrier.scope);
  const Id semantics = intern_u32(step->module, barrier.semantics);
  build(&builder, SpvOpMemoryBarrier, 0, OPERANDS(ID(scope), ID(semantics)));
  return true;
}

bool add_control_barrier(Step *step, AddControlBarrier *message) {
  Barrier barrier = {SpvOpControlBarrier};
  uint32_t waits_for = 0;
  if (!step->facts->dead_blocks.count) return refuse(step, &message->before);
  if (!pick_barrier(step, &message->before, &message->scope, &message->semantics, &barrier) ||
      !pick_number(step, &message->execution_scope, random_scope, is_execution_scope, &barrier,
                   &waits_for)) {
    return false;
  }

  Builder builder = builder_at(step, barrier.place);
  const Id execution = intern_u32(step->module, waits_for);
  const Id scope = intern_u32(step->module, barrier.scope);
  const Id semantics = intern_u32(step->module, barrier.semantics);
  build(&builder, SpvOpControlBarrier, 0, OPERANDS(ID(execution), ID(scope), ID(semantics)));
  return true;
}
