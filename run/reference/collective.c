/* What invocations do together: derivatives, subgroup operations and subgroup barriers. */
#include <math.h>

#include "run/reference/combination.h"
#include "run/reference/machine.h"

#define FOR_EACH_LANE(lane, lanes)                      \
  for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++) \
    if ((lanes)[lane])

static bool is_whole_quad(Invocation *const *lanes, uint32_t lane) {
  const uint32_t quad = lane & ~3U;
  return lanes[quad] && lanes[quad + 1] && lanes[quad + 2] && lanes[quad + 3];
}

Handle derivative(const Machine *machine, Invocation *const *lanes, uint32_t lane,
                  const Action *action, uint32_t slot, uint32_t width, uint32_t axis, bool coarse,
                  Estimate *result) {
  /* All four must be here, whichever two are read. */
  if (!is_whole_quad(lanes, lane)) return action->at;
  const Precision precision = precision_for(machine, width);
  const uint32_t first = coarse ? lane & ~3U : lane & ~(1U << axis);
  const Cell *from = &lanes[first]->cells[slot];
  const Cell *to = &lanes[first + (1U << axis)]->cells[slot];
  *result =
      subtract(precision, estimate_of(precision, to, width), estimate_of(precision, from, width));
  return from->undefined ? from->undefined : to->undefined;
}

void allow_either_row(const Machine *machine, Invocation *const *lanes, uint32_t lane,
                      const Action *action, uint32_t slot, uint32_t width, uint32_t axis,
                      Estimate *result) {
  for (uint32_t other = 0; machine->mode.rounding && other < 4; other += 3) {
    Estimate slope = {0};
    derivative(machine, lanes, (lane & ~3U) + other, action, slot, width, axis, false, &slope);
    if (slope.value != result->value || slope.error > result->error) {
      *result = either(*result, slope);
    }
  }
}

static bool perform_derivative(Machine *machine, Invocation *const *lanes, const Action *action) {
  /* The opcodes come as x, y and width: first unqualified, then fine, then coarse. */
  const uint32_t variety = opcode_at(machine->module, action->at) - SpvOpDPdx;
  const uint32_t width = operand_numeric(machine, action, 0).width;
  const Precision precision = precision_for(machine, width);
  FOR_EACH_LANE (lane, lanes) {
    if (!is_whole_quad(lanes, lane)) {
      return UNDEFINED_BEHAVIOUR(machine, action, "a derivative in non-uniform control flow");
    }
    for (uint32_t i = 0; i < action->count; i++) {
      const uint32_t slot = action->arguments[0] + i;
      Estimate slopes[2] = {{0}};
      Handle undefined = 0;
      for (uint32_t axis = 0; axis < 2 && !undefined; axis++) {
        if (variety % 3 == !axis) continue;
        undefined = derivative(machine, lanes, lane, action, slot, width, axis, variety >= 6,
                               &slopes[axis]);
        if (variety / 3 != 1) {
          allow_either_row(machine, lanes, lane, action, slot, width, axis, &slopes[axis]);
        }
        if (variety % 3 == 2) slopes[axis].value = fabs(slopes[axis].value);
      }
      Cell *cell = &result_of(lanes[lane], action)[i];
      *cell = cell_of(precision,
                      variety % 3 == 2 ? add(precision, slopes[0], slopes[1]) : slopes[variety % 3],
                      width);
      cell->undefined = undefined;
    }
  }
  return true;
}

static uint32_t first_lane(Invocation *const *lanes) {
  uint32_t lane = 0;
  while (lane + 1 < SUBGROUP_SIZE && !lanes[lane]) lane++;
  return lane;
}

static Cell are_all_equal(const Machine *machine, Invocation *const *lanes, const Action *action) {
  const Numeric numeric = operand_numeric(machine, action, 1);
  const Cell *first = argument(lanes[first_lane(lanes)], action, 1);
  Cell result = {1};
  FOR_EACH_LANE (lane, lanes) {
    for (uint32_t i = 0; i < numeric.components; i++) {
      const Cell cell = argument(lanes[lane], action, 1)[i];
      if (cell.undefined) result.undefined = cell.undefined;
      if (is_inexact(&cell) || !is_finite(numeric, cell.bits)) result.bound = UNBOUNDED;
      result.bits &= numeric.kind == FLOATING ? float_from_bits(cell.bits, numeric.width) ==
                                                    float_from_bits(first[i].bits, numeric.width)
                                              : cell.bits == first[i].bits;
    }
  }
  return result;
}

static bool perform_vote(Machine *machine, Invocation *const *lanes, const Action *action) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  Cell result = {0};
  uint64_t active = 0;
  FOR_EACH_LANE (lane, lanes) {
    const Cell vote = *argument(lanes[lane], action, 1);
    active |= 1U << lane;
    result.bits |= (vote.bits & 1) << lane;
    if (vote.undefined) result.undefined = vote.undefined;
    if (is_inexact(&vote)) result.bound = UNBOUNDED;
  }
  if (opcode == SpvOpGroupNonUniformAll) result.bits = result.bits == active;
  if (opcode == SpvOpGroupNonUniformAny) result.bits = result.bits != 0;
  if (opcode == SpvOpGroupNonUniformAllEqual) result = are_all_equal(machine, lanes, action);
  FOR_EACH_LANE (lane, lanes) {
    Cell *cells = result_of(lanes[lane], action);
    make_undefined(cells, action->count, 0);
    cells[0] = opcode == SpvOpGroupNonUniformElect ? (Cell){lane == first_lane(lanes)} : result;
  }
  return true;
}

static bool perform_ballot_query(Machine *machine, Invocation *invocation, const Action *action) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const uint32_t lane = invocation->local % SUBGROUP_SIZE;
  const Cell ballot =
      *argument(invocation, action, opcode == SpvOpGroupNonUniformBallotBitCount ? 2 : 1);
  const uint32_t bits = (uint32_t)(ballot.bits & width_mask(SUBGROUP_SIZE));
  Cell result = {.undefined = ballot.undefined};
  if (is_inexact(&ballot) || subgroup_size_may_differ(machine)) result.bound = UNBOUNDED;
  if (opcode == SpvOpGroupNonUniformInverseBallot) {
    result.bits = bits >> lane & 1;
  } else if (opcode == SpvOpGroupNonUniformBallotBitExtract) {
    const Cell index = *argument(invocation, action, 2);
    result.bits = bits >> index.bits % SUBGROUP_SIZE & 1;
    if (is_inexact(&index)) result.bound = UNBOUNDED;
    if (index.undefined || index.bits >= SUBGROUP_SIZE) result.undefined = action->at;
  } else if (opcode == SpvOpGroupNonUniformBallotBitCount) {
    const uint32_t operation = operand_at(machine->module, action->at, 1);
    const uint32_t counted = operation == SpvGroupOperationReduce
                                 ? SUBGROUP_SIZE
                                 : lane + (operation == SpvGroupOperationInclusiveScan);
    result.bits = (uint64_t)__builtin_popcountll(bits & width_mask(counted));
  } else if (bits) {
    result.bits =
        (uint64_t)(opcode == SpvOpGroupNonUniformBallotFindLSB ? __builtin_ctz(bits)
                                                               : 31 - __builtin_clz(bits));
  } else {
    result.undefined = action->at;
  }
  *result_of(invocation, action) = result;
  return true;
}

static uint64_t source_lane(SpvOp opcode, Invocation *const *lanes, uint32_t lane,
                            uint64_t operand) {
  switch (opcode) {
    case SpvOpGroupNonUniformBroadcastFirst: return first_lane(lanes);
    case SpvOpGroupNonUniformShuffleXor: return lane ^ operand;
    case SpvOpGroupNonUniformShuffleUp: return lane - operand;
    case SpvOpGroupNonUniformShuffleDown: return lane + operand;
    case SpvOpGroupNonUniformQuadBroadcast:
      return operand < 4 ? (lane & ~3U) + operand : SUBGROUP_SIZE;
    case SpvOpGroupNonUniformQuadSwap: return lane ^ (operand + 1);
    default: return operand;
  }
}

static bool perform_shuffle(Machine *machine, Invocation *const *lanes, const Action *action) {
  FOR_EACH_LANE (lane, lanes) {
    const Cell operand = *argument(lanes[lane], action, 2);
    const uint64_t source =
        source_lane(opcode_at(machine->module, action->at), lanes, lane, operand.bits);
    const bool found = !operand.undefined && source < SUBGROUP_SIZE && lanes[source];
    for (uint32_t i = 0; i < action->count; i++) {
      result_of(lanes[lane], action)[i] =
          found ? argument(lanes[source], action, 1)[i] : (Cell){.undefined = action->at};
    }
    if (is_inexact(&operand)) make_unbounded(result_of(lanes[lane], action), action->count);
  }
  return true;
}

static bool perform_reduction(Machine *machine, Invocation *const *lanes, const Action *action) {
  /* In the order of the opcodes, from OpGroupNonUniformIAdd. */
  static const struct {
    Combination combination;
    ScalarKind kind;
  } rows[] = {{COMBINE_ADD, UNSIGNED},      {COMBINE_ADD, FLOATING}, {COMBINE_MULTIPLY, UNSIGNED},
              {COMBINE_MULTIPLY, FLOATING}, {COMBINE_MIN, SIGNED},   {COMBINE_MIN, UNSIGNED},
              {COMBINE_MIN, FLOATING},      {COMBINE_MAX, SIGNED},   {COMBINE_MAX, UNSIGNED},
              {COMBINE_MAX, FLOATING},      {COMBINE_AND, UNSIGNED}, {COMBINE_OR, UNSIGNED},
              {COMBINE_XOR, UNSIGNED},      {COMBINE_AND, BOOLEAN},  {COMBINE_OR, BOOLEAN},
              {COMBINE_XOR, BOOLEAN}};
  const uint32_t row = opcode_at(machine->module, action->at) - SpvOpGroupNonUniformIAdd;
  const Numeric numeric = with_kind(operand_numeric(machine, action, 2), rows[row].kind);
  const uint32_t operation = operand_at(machine->module, action->at, 1);
  const uint32_t cluster = operation == SpvGroupOperationClusteredReduce
                               ? constant_operand(machine, action, 3)
                               : SUBGROUP_SIZE;
  if (operation > SpvGroupOperationClusteredReduce || !cluster || cluster > SUBGROUP_SIZE) {
    return UNSUPPORTED(machine, action, "partitions, or clusters of more than %d", SUBGROUP_SIZE);
  }
  FOR_EACH_LANE (lane, lanes) {
    const uint32_t end = operation == SpvGroupOperationInclusiveScan   ? lane + 1
                         : operation == SpvGroupOperationExclusiveScan ? lane
                                                                       : SUBGROUP_SIZE;
    for (uint32_t i = 0; i < action->count; i++) {
      Cell total = identity_of(rows[row].combination, numeric);
      bool is_first = true;
      FOR_EACH_LANE (other, lanes) {
        if (other >= end || other / cluster != lane / cluster) continue;
        const Cell cell = argument(lanes[other], action, 2)[i];
        /* The identity of a minimum is an infinity, which would leave the result unbounded. */
        total = is_first ? cell
                         : combine(rows[row].combination, numeric, total, cell,
                                   precision_for(machine, numeric.width));
        is_first = false;
      }
      result_of(lanes[lane], action)[i] = total;
    }
  }
  return true;
}

static bool perform_subgroup_barrier(Machine *machine, Invocation *const *lanes,
                                     const Action *action) {
  synchronize_barrier(machine, lanes, SUBGROUP_SIZE, action);
  /* In smaller subgroups, what it orders here could race. */
  if (subgroup_size_may_differ(machine) &&
      machine->program->device.least_subgroup < SUBGROUP_SIZE) {
    machine->mode.bounds->unbounded = true;
  }
  return true;
}

static PerformTogether *find_subgroup_action(SpvOp opcode) {
  if (opcode == SpvOpControlBarrier) return perform_subgroup_barrier;
  if (is_between(opcode, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformAllEqual) ||
      opcode == SpvOpGroupNonUniformBallot) {
    return perform_vote;
  }
  if (is_between(opcode, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor)) {
    return perform_reduction;
  }
  return is_between(opcode, SpvOpGroupNonUniformBroadcast, SpvOpGroupNonUniformQuadSwap)
             ? perform_shuffle
             : NULL;
}

bool translate_collective(Program *program, Handle at) {
  const Module *module = program->module;
  const SpvOp opcode = opcode_at(module, at);
  PerformTogether *together = find_subgroup_action(opcode);
  if (is_between(opcode, SpvOpDPdx, SpvOpFwidthCoarse)) {
    if (program->stage != STAGE_FRAGMENT) return false;
    together = perform_derivative;
  } else if (!together) {
    return false;
  } else if (constant_value(program->values, operand_at(module, at, 0)) != SpvScopeSubgroup) {
    /* The scheduler itself sees to a barrier of the whole workgroup. */
    if (opcode != SpvOpControlBarrier ||
        constant_value(program->values, operand_at(module, at, 0)) == SpvScopeInvocation) {
      return false;
    }
    together = NULL;
  } else if (is_between(opcode, SpvOpGroupNonUniformInverseBallot,
                        SpvOpGroupNonUniformBallotFindMSB)) {
    add_action(program, perform_ballot_query, at);
    return true;
  }
  add_collective(program, together, at);
  return true;
}
