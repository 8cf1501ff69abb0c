/* What invocations compute together: subgroup operations and derivatives. They occur only where it
 * is certain who takes part, and read other lanes only within a quad. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { QUAD = 4, LARGEST_GROUP_BITS = 4 };

static Id emit_in_subgroup(Synthesizer *s, SpvOp opcode, Numeric result, Operands operands) {
  const Id scope = integer_constant(s, U32, SpvScopeSubgroup);
  const Id id = emit_op(s, opcode, number_type(s, result)->id, OPERANDS(ID(scope)));
  module_add_operands(s->module, definition_of(s->module, id), operands);
  return id;
}

/* Its code has no branch, after which it would be open who runs the operation together. */
static Rvalue draw_operand(Synthesizer *s, Numeric numeric) {
  const Rvalue word = rvalue_of(s, draw_word(s));
  return chance(s, 60) ? emit_conversion(s, word, numeric) : draw_number(s, numeric, 0);
}

static Rvalue draw_vote(Synthesizer *s, Numeric numeric) {
  const SpvOp opcode = SpvOpGroupNonUniformAll + below(s, 3);
  const Id value = draw_operand(s, opcode == SpvOpGroupNonUniformAllEqual ? numeric : BOOL).id;
  return rvalue_of(s, emit_in_subgroup(s, opcode, BOOL, OPERANDS(ID(value))));
}

static Rvalue draw_election(Synthesizer *s, Numeric numeric) {
  (void)numeric;
  return rvalue_of(s, emit_in_subgroup(s, SpvOpGroupNonUniformElect, BOOL, NO_OPERANDS));
}

/* A ballot is never empty, since the elected invocation votes. */
static Rvalue draw_ballot_query(Synthesizer *s, Numeric numeric) {
  const SpvOp opcode = SpvOpGroupNonUniformInverseBallot + below(s, 5);
  const Id wish = draw_operand(s, BOOL).id;
  const Id vote = emit_binary(s, SpvOpLogicalOr, BOOL, wish, draw_election(s, numeric).id);
  const Id ballot =
      emit_in_subgroup(s, SpvOpGroupNonUniformBallot, with_components(U32, 4), OPERANDS(ID(vote)));
  Operand operands[2] = {ID(ballot)};
  if (opcode == SpvOpGroupNonUniformBallotBitExtract) {
    operands[1] = ID(integer_constant(s, U32, below(s, QUAD)));
  } else if (opcode == SpvOpGroupNonUniformBallotBitCount) {
    operands[0] = LITERAL(below(s, 3));
    operands[1] = ID(ballot);
  }
  const Numeric result = opcode <= SpvOpGroupNonUniformBallotBitExtract ? BOOL : U32;
  return rvalue_of(
      s, emit_in_subgroup(s, opcode, result, (Operands){operands, operands[1].word ? 2 : 1}));
}

static Rvalue draw_first(Synthesizer *s, Numeric numeric) {
  Rvalue value = draw_operand(s, numeric);
  value.id =
      emit_in_subgroup(s, SpvOpGroupNonUniformBroadcastFirst, numeric, OPERANDS(ID(value.id)));
  return value;
}

static Rvalue draw_combination(Synthesizer *s, Numeric numeric, SpvGroupOperation operation) {
  SpvOp opcode = SpvOpNop;
  do {
    opcode = SpvOpGroupNonUniformIAdd +
             below(s, SpvOpGroupNonUniformLogicalXor - SpvOpGroupNonUniformIAdd + 1);
  } while (!(opcode_info(opcode)->kinds >> numeric.kind & 1));
  if (opcode == SpvOpGroupNonUniformUMin || opcode == SpvOpGroupNonUniformUMax) {
    numeric.kind = UNSIGNED;
  }
  Rvalue value = draw_operand(s, numeric);
  if (numeric.kind == FLOATING) {
    value = emit_narrowing(s, value, tame_range(s, 16));
    value.range = range_union(value.range, (FloatRange){0});
    if (opcode == SpvOpGroupNonUniformFMul) {
      value.id = emit_unary(s, EXTENDED(FSign), numeric, value.id);
    }
    if (opcode == SpvOpGroupNonUniformFAdd) value.range.top += LARGEST_GROUP_BITS;
    /* The identity of a minimum or a maximum is an infinity. */
    if (opcode > SpvOpGroupNonUniformFMul && operation == SpvGroupOperationExclusiveScan) {
      operation = SpvGroupOperationInclusiveScan;
    }
  }
  const bool is_clustered = operation == SpvGroupOperationClusteredReduce;
  const Id cluster = is_clustered ? integer_constant(s, U32, 1U << below(s, 3)) : 0;
  const Operand operands[] = {LITERAL(operation), ID(value.id), ID(cluster)};
  value.id = emit_in_subgroup(s, opcode, numeric, (Operands){operands, is_clustered ? 3 : 2});
  return value;
}

static Rvalue draw_scan(Synthesizer *s, Numeric numeric) {
  return draw_combination(s, numeric, (SpvGroupOperation)below(s, 3));
}

static Rvalue draw_clustered(Synthesizer *s, Numeric numeric) {
  return draw_combination(s, numeric, SpvGroupOperationClusteredReduce);
}

static Rvalue emit_move(Synthesizer *s, SpvOp opcode, Numeric numeric, Id lane) {
  Rvalue value = draw_operand(s, numeric);
  value.id = emit_in_subgroup(s, opcode, numeric, OPERANDS(ID(value.id), ID(lane)));
  return value;
}

static Rvalue draw_broadcast(Synthesizer *s, Numeric numeric) {
  return emit_move(s, SpvOpGroupNonUniformBroadcast, numeric,
                   integer_constant(s, U32, below(s, QUAD)));
}

static Rvalue draw_lane_shuffle(Synthesizer *s, Numeric numeric) {
  if (chance(s, 50)) {
    const Id mask = integer_constant(s, U32, below(s, QUAD));
    return emit_move(s, SpvOpGroupNonUniformShuffleXor, numeric, mask);
  }
  const Id lane = emit_with_bits(s, SpvOpBitwiseAnd, draw_word(s), QUAD - 1);
  return emit_move(s, SpvOpGroupNonUniformShuffle, numeric, lane);
}

/* A lane that has no such neighbour in its quad takes a constant. */
static Rvalue draw_relative_shuffle(Synthesizer *s, Numeric numeric) {
  const bool is_up = chance(s, 50);
  numeric.components = 1;
  const SpvOp opcode = is_up ? SpvOpGroupNonUniformShuffleUp : SpvOpGroupNonUniformShuffleDown;
  Rvalue value = emit_move(s, opcode, numeric, integer_constant(s, U32, 1));
  const Id lane = emit_built_in(s, SpvBuiltInSubgroupLocalInvocationId, U32);
  const Id place = emit_with_bits(s, SpvOpBitwiseAnd, lane, QUAD - 1);
  const Id is_inner = emit_with_bits(s, SpvOpINotEqual, place, is_up ? 0 : QUAD - 1);
  const Id zero = integer_constant(s, numeric, 0);
  value.id =
      emit_op(s, SpvOpSelect, value.type->id, OPERANDS(ID(is_inner), ID(value.id), ID(zero)));
  return value;
}

static Rvalue draw_quad_operation(Synthesizer *s, Numeric numeric) {
  const bool swaps = chance(s, 50);
  const Id lane = integer_constant(s, U32, below(s, swaps ? 3 : QUAD));
  return emit_move(s, swaps ? SpvOpGroupNonUniformQuadSwap : SpvOpGroupNonUniformQuadBroadcast,
                   numeric, lane);
}

static const struct {
  Odds odds;
  SpvCapability capability;
  Convergence needs;
  Rvalue (*draw)(Synthesizer *s, Numeric numeric);
} collectives[] = {
    {{1, SUBGROUPS}, SpvCapabilityGroupNonUniform, TOGETHER, draw_election},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformVote, TOGETHER, draw_vote},
    {{3, SUBGROUPS}, SpvCapabilityGroupNonUniformBallot, TOGETHER, draw_ballot_query},
    {{1, SUBGROUPS}, SpvCapabilityGroupNonUniformBallot, TOGETHER, draw_first},
    {{8, SUBGROUPS}, SpvCapabilityGroupNonUniformArithmetic, TOGETHER, draw_scan},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformClustered, UNIFORM, draw_clustered},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformBallot, UNIFORM, draw_broadcast},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformShuffle, UNIFORM, draw_lane_shuffle},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformShuffleRelative, UNIFORM, draw_relative_shuffle},
    {{2, SUBGROUPS}, SpvCapabilityGroupNonUniformQuad, UNIFORM, draw_quad_operation},
};

Rvalue draw_subgroup_operation(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)depth;
  const size_t row = (size_t)(DRAW_ROW(s, collectives) - collectives);
  /* Among fragments, only a quad is sure to be in one subgroup. */
  const bool is_known = s->options.stage == STAGE_COMPUTE
                            ? s->group_size >= 2 * QUAD
                            : collectives[row].draw == draw_quad_operation;
  if (!is_known || s->scope.convergence < collectives[row].needs ||
      !use_capability(s, collectives[row].capability)) {
    return (Rvalue){0};
  }
  return collectives[row].draw(s, numeric);
}

/* Only a fine derivative says which row or column it takes. The others get a plane. */
Rvalue draw_derivative(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (s->options.stage != STAGE_FRAGMENT || s->scope.convergence != UNIFORM) return (Rvalue){0};
  SpvOp opcode = SpvOpDPdx + below(s, 9);
  if (opcode > SpvOpFwidth && !use_capability(s, SpvCapabilityDerivativeControl)) {
    opcode = SpvOpDPdx + below(s, 3);
  }
  numeric = with_components(F32, numeric.components);
  Rvalue value;
  if (is_between(opcode, SpvOpDPdxFine, SpvOpFwidthFine)) {
    value = rvalue_of(s, draw_value(s, number_type(s, numeric), depth - 1));
    value.range.top += 2;
  } else {
    const Id place = emit_built_in(s, SpvBuiltInFragCoord, with_components(F32, 4));
    const Id type = number_type(s, with_components(F32, 2))->id;
    Id id = emit_op(s, SpvOpVectorShuffle, type,
                    OPERANDS(ID(place), ID(place), LITERAL(0), LITERAL(1)));
    id = emit_unary(s, EXTENDED(Floor), with_components(F32, 2), id);
    value = rvalue_of(s, emit_with_float(s, SpvOpFMul, id, 1 + below(s, 4)));
  }
  value.id = emit_unary(s, opcode, value.type->numeric, value.id);
  return value;
}
