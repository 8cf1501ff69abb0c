/* Blocks and edges, and the phis that carry registers along them. */
#include "fuzz/engine/synthesis/synthesizer.h"

Scope open_scope(Synthesizer *s) {
  const Scope outer = s->scope;
  s->scope.value_count = s->frame.values.count;
  s->scope.variable_count = s->frame.variables.count;
  return outer;
}

void close_scope(Synthesizer *s, Scope outer) {
  s->frame.values.count = s->scope.value_count;
  s->frame.variables.count = s->scope.variable_count;
  s->scope = outer;
}

/* Invocations are promised to meet again only where flow was uniform. */
void close_construct(Synthesizer *s, Scope outer) {
  close_scope(s, outer);
  if (outer.convergence != UNIFORM) s->scope.convergence = SCATTERED;
}

Join new_join(Synthesizer *s) { return (Join){module_fresh_id(s->module)}; }

Id arrive_at(Synthesizer *s, Join *join) {
  const Handle last = instruction_at(s->module, s->frame.builder.before)->previous;
  Arrival arrival = {block_at(s->module, last)};
  memcpy(arrival.registers, s->frame.registers, sizeof arrival.registers);
  const uint32_t count = join->arrivals.count;
  if (!count || join->arrivals.items[count - 1].from != arrival.from) {
    ARRAY_PUSH(join->arrivals, arrival);
  }
  return join->label;
}

static Id join_register(Synthesizer *s, const Join *join, uint32_t index) {
  const Id first = join->arrivals.items[0].registers[index];
  bool differs = false;
  FOR_EACH (const Arrival, arrival, join->arrivals) differs |= arrival->registers[index] != first;
  const bool is_changeable = first && (s->scope.assignable >> index & 1);
  if (!differs && !(is_changeable && chance(s, s->style.oddities / 4))) return first;
  OperandList list = {0};
  const uint32_t count = join->arrivals.count;
  const uint32_t start = below(s, count);
  for (uint32_t i = 0; i < count; i++) {
    const Arrival *arrival = &join->arrivals.items[(start + i) % count];
    ARRAY_PUSH(list, ID(arrival->registers[index]));
    ARRAY_PUSH(list, ID(arrival->from));
  }
  return emit_op_list(s, SpvOpPhi, s->frame.register_types[index]->id, list);
}

bool enter_join(Synthesizer *s, Join *join) {
  const bool is_reached = join->arrivals.count;
  build_label(&s->frame.builder, join->label);
  s->frame.is_open = true;
  for (uint32_t i = 0; is_reached && i < s->frame.register_count; i++) {
    s->frame.registers[i] = join_register(s, join, i);
  }
  ARRAY_FREE(join->arrivals);
  return is_reached;
}

void emit_terminator(Synthesizer *s, SpvOp opcode, Operands operands) {
  emit_op(s, opcode, 0, operands);
  s->frame.is_open = false;
}

void emit_jump(Synthesizer *s, Join *join) {
  if (s->frame.is_open) emit_terminator(s, SpvOpBranch, OPERANDS(ID(arrive_at(s, join))));
}

void emit_branch(Synthesizer *s, Id condition, Join *if_true, Join *if_false) {
  Operand operands[] = {ID(condition), ID(if_true->label), ID(if_false->label), LITERAL(1),
                        LITERAL(below(s, 100))};
  arrive_at(s, if_true);
  arrive_at(s, if_false);
  const bool has_weights = chance(s, s->style.oddities / 8);
  emit_terminator(s, SpvOpBranchConditional, (Operands){operands, has_weights ? 5 : 3});
}

void emit_if(Synthesizer *s, Id condition, Body *then, Body *otherwise, const void *context) {
  Body *const bodies[] = {then, otherwise};
  Join merge = new_join(s);
  Join arms[2] = {{0}};
  for (size_t i = 0; i < 2; i++) {
    if (bodies[i]) arms[i] = new_join(s);
  }
  const uint32_t control = chance(s, 15) ? 1 + below(s, 2) : SpvSelectionControlMaskNone;
  emit_op(s, SpvOpSelectionMerge, 0, OPERANDS(ID(merge.label), LITERAL(control)));
  emit_branch(s, condition, then ? &arms[0] : &merge, otherwise ? &arms[1] : &merge);
  for (size_t i = 0; i < 2; i++) {
    if (!bodies[i]) continue;
    const Scope outer = open_scope(s);
    s->scope.nesting++;
    s->scope.jumps[TO_SELECTION_MERGE] = &merge;
    s->scope.convergence = MIN(outer.convergence, TOGETHER);
    enter_join(s, &arms[i]);
    bodies[i](s, context);
    emit_jump(s, &merge);
    close_scope(s, outer);
  }
  close_construct(s, open_scope(s));
  if (!enter_join(s, &merge)) emit_terminator(s, SpvOpUnreachable, NO_OPERANDS);
}
