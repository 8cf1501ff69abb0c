/* Functions and calls. A function is written when it is first called, and can be called only once
 * it is complete, so there is no recursion. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { MAX_CALL_DEPTH = 3, LONGEST_FUNCTION = 250 };

void start_frame(Synthesizer *s, DataType *result, const Words *parameter_types) {
  s->frame = (Frame){.result = result, .is_open = true, .register_count = 1};
  s->frame.function =
      build_function(s->module, result ? result->id : 0, parameter_types, &s->frame.builder);
  s->frame.entry = instruction_at(s->module, s->frame.builder.before)->previous;
  s->frame.register_types[0] = number_type(s, U32);
  s->scope = (Scope){.repeats = 1, .assignable = ~0U, .may_return = true};
}

static bool returns_checksum(const DataType *result) {
  return result && is_integer(result->numeric) && result->numeric.width >= 32;
}

void emit_return(Synthesizer *s) {
  DataType *type = s->frame.result;
  if (!s->frame.depth) emit_output(s);
  Id value = type ? draw_value(s, type, SHALLOW) : 0;
  if (returns_checksum(type)) {
    const Id sum = emit_conversion(s, rvalue_of(s, emit_checksum(s)), type->numeric).id;
    value = emit_binary(s, SpvOpIAdd, type->numeric, value, sum);
  }
  const Operand operand = ID(value);
  emit_terminator(s, value ? SpvOpReturnValue : SpvOpReturn, (Operands){&operand, value != 0});
}

static void choose_checksum(Synthesizer *s, Id word) {
  DataType *type = number_type(s, U32);
  const bool is_own = s->frame.depth ? returns_checksum(s->frame.result) : chance(s, 90);
  if (!is_own && !s->trace.pointer) {
    s->trace = emit_variable(s, SpvStorageClassPrivate, type, integer_constant(s, U32, 1));
  }
  if (!is_own) {
    s->frame.checksum = s->trace;
  } else if (chance(s, s->style.in_memory)) {
    s->frame.checksum = emit_variable(s, SpvStorageClassFunction, type, 0);
  }
  if (is_own || !s->frame.depth) set_checksum(s, word);
}

static void receive_parameters(Synthesizer *s, const Callee *callee) {
  for (uint32_t i = 0; i < callee->parameter_count; i++) {
    const Id id = parameter_of(s->module, s->frame.function, i);
    DataType *type = callee->parameters[i];
    const bool is_physical = type->storage == SpvStorageClassPhysicalStorageBuffer;
    if (callee->by_reference[i]) {
      if (is_physical) emit_decoration(s, id, SpvDecorationAliasedPointer);
      ARRAY_PUSH(s->frame.variables, (Lvalue){id, type, SpvStorageClassFunction, true, true});
      continue;
    }
    const Rvalue value = type->numeric.kind ? rvalue_of(s, id) : (Rvalue){id, type};
    ARRAY_PUSH(s->frame.values, value);
    observe_number(s, draw_number_in(s, id, type));
    if (type->opcode != SpvOpTypePointer) continue;
    emit_decoration(s, id, SpvDecorationAliased);
    ARRAY_PUSH(s->frame.variables, lvalue_behind(id, type));
  }
}

static void draw_registers(Synthesizer *s) {
  const uint32_t room = s->scope.end - MIN(s->scope.end, module_size(s));
  for (uint32_t i = MIN(room / 70, 3U); i > 0; i--) {
    if (chance(s, s->style.in_memory)) continue;
    DataType *type = draw_type(s);
    const Id value = draw_value(s, type, SHALLOW);
    s->frame.register_types[s->frame.register_count] = type;
    s->frame.registers[s->frame.register_count++] = value;
  }
}

/* Buffers and stage outputs are seen as they are. */
static void observe_globals(Synthesizer *s) {
  for (uint32_t i = 0; i < s->globals.count; i++) {
    const Lvalue global = s->globals.items[i];
    if (global.storage == SpvStorageClassPrivate || global.storage == SpvStorageClassWorkgroup) {
      observe_lvalue(s, global);
    }
  }
  if (s->trace.pointer && s->trace.pointer != s->frame.checksum.pointer) {
    observe_lvalue(s, s->trace);
  }
}

void draw_function_body(Synthesizer *s, Id word, const Callee *callee) {
  choose_checksum(s, word);
  if (callee) {
    receive_parameters(s, callee);
  } else {
    draw_pointer_types(s);
  }
  const uint32_t first_local = s->frame.variables.count;
  draw_registers(s);
  draw_statements(s);
  for (uint32_t i = 1; i < s->frame.register_count; i++) {
    observe_value(s, s->frame.registers[i], s->frame.register_types[i]);
  }
  observe_locals(s, first_local);
  if (!callee) observe_globals(s);
  draw_returns(s);
  ARRAY_FREE(s->frame.values);
  ARRAY_FREE(s->frame.variables);
}

/* The caller frees. */
static Words draw_signature(Synthesizer *s, Callee *callee) {
  Words types = {0};
  callee->parameter_count = below(s, MAX_PARAMETERS + 1);
  for (uint32_t i = 0; i < callee->parameter_count; i++) {
    Id type = (callee->parameters[i] = draw_type(s))->id;
    callee->by_reference[i] =
        chance(s, 20 + s->style.in_memory / 2) && may_be_in_variable(s, callee->parameters[i]);
    if (callee->by_reference[i]) type = intern_pointer(s->module, SpvStorageClassFunction, type);
    ARRAY_PUSH(types, type);
  }
  Texture *texture = chance_under(s, IMAGES, 60, 0) ? draw_texture(s) : NULL;
  if (texture && !texture->descriptors) {
    callee->texture = texture;
    ARRAY_PUSH(types, type_of(s->module, texture->variable));
  }
  return types;
}

static Callee draw_function(Synthesizer *s, DataType *result) {
  Callee callee = {.result = result};
  Words types = draw_signature(s, &callee);
  const Frame caller = s->frame;
  const Scope site = s->scope;
  start_frame(s, result, &types);
  ARRAY_FREE(types);
  callee.function = s->frame.function;
  s->frame.depth = caller.depth + 1;
  s->frame.cost = caller.cost;
  const uint32_t room = s->size - MIN(s->size, module_size(s));
  s->scope.end = module_size(s) + below(s, MIN(room * 2 / 3, (uint32_t)LONGEST_FUNCTION));
  /* That keeps its loops short if its first caller has some. */
  s->scope.repeats = site.repeats;
  if (chance(s, 20)) {
    module_set_operand(s->module, definition_of(s->module, callee.function), 0, 1 + below(s, 2));
  }
  Texture passed = {0};
  if (callee.texture) {
    passed = *callee.texture;
    passed.variable = parameter_of(s->module, callee.function, callee.parameter_count);
    s->frame.texture = &passed;
  }
  draw_function_body(s, integer_constant(s, U32, callee.function), &callee);
  callee.cost = (s->frame.cost - caller.cost) / site.repeats;
  s->frame = caller;
  s->scope = site;
  ARRAY_PUSH(s->callees, callee);
  return callee;
}

/* A variable that is not passed already, since arguments must not alias. */
static Lvalue draw_reference(Synthesizer *s, DataType *type, const Words *arguments, bool *is_new) {
  FOR_EACH (const Lvalue, variable, s->frame.variables) {
    if (variable->type == type && variable->is_declaration && variable->is_writable &&
        variable->storage == SpvStorageClassFunction &&
        !words_contain(arguments, variable->pointer) && chance(s, 80)) {
      return *variable;
    }
  }
  *is_new = true;
  return draw_local(s, type);
}

static Id emit_call(Synthesizer *s, const Callee *callee, uint32_t depth) {
  Words arguments = {0};
  Lvalue references[MAX_PARAMETERS] = {{0}};
  bool is_temporary[MAX_PARAMETERS] = {0};
  for (uint32_t i = 0; i < callee->parameter_count; i++) {
    DataType *type = callee->parameters[i];
    if (callee->by_reference[i]) {
      references[i] = draw_reference(s, type, &arguments, &is_temporary[i]);
    }
    const Id argument =
        callee->by_reference[i] ? references[i].pointer : draw_value(s, type, depth);
    ARRAY_PUSH(arguments, argument);
  }
  if (callee->texture) ARRAY_PUSH(arguments, callee->texture->variable);
  const Id result = build_call(&s->frame.builder, callee->function, &arguments);
  ARRAY_FREE(arguments);
  s->frame.cost += s->scope.repeats * callee->cost;
  for (uint32_t i = 0; i < callee->parameter_count; i++) {
    if (is_temporary[i]) observe_lvalue(s, references[i]);
  }
  return result;
}

/* `wanted` is null if any result will do. */
static bool draw_callee(Synthesizer *s, DataType *wanted, Callee *chosen) {
  /* The callee may change the checksum, so it must be free to. */
  if (!(s->scope.assignable & 1) || !has_room(s, 10)) return false;
  uint32_t count = 0;
  FOR_EACH (const Callee, callee, s->callees) {
    const bool is_cheap = has_time(s, s->scope.repeats * callee->cost);
    if ((!wanted || callee->result == wanted) && is_cheap && !below(s, ++count)) *chosen = *callee;
  }
  if (count && chance(s, 60)) return true;
  if (s->frame.depth >= MAX_CALL_DEPTH || !has_room(s, 50)) return count;
  if (!wanted && chance(s, 65)) wanted = chance(s, 40) ? number_type(s, U32) : draw_type(s);
  *chosen = draw_function(s, wanted);
  return true;
}

Id draw_call_giving(Synthesizer *s, DataType *type, uint32_t depth) {
  Callee callee = {0};
  return draw_callee(s, type, &callee) ? emit_call(s, &callee, depth) : 0;
}

bool draw_call(Synthesizer *s) {
  Callee callee = {0};
  if (!draw_callee(s, NULL, &callee)) return false;
  const Id result = emit_call(s, &callee, SHALLOW);
  if (callee.result) observe_value(s, result, callee.result);
  return true;
}
