#include "run/reference/program.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/grammar.h"
#include "run/reference/machine.h"

Action *add_action(Program *program, Perform *perform, Handle at) {
  const Module *module = program->module;
  const Operands operands = operands_at(module, at);
  Action action = {.perform = perform, .at = at, .loop = program->current_loop};
  if (type_at(module, at)) {
    action.result = slot_of(program->values, result_at(module, at));
    action.count = cells_of(&program->values->layouts, type_at(module, at));
  }
  for (uint32_t i = 0; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (!operands.items[i].is_id || !type_of(module, id) ||
        opcode_of(module, id) == SpvOpFunction) {
      continue;
    }
    const uint32_t slot = slot_of(program->values, id);
    if (i < LENGTH(action.arguments)) action.arguments[i] = slot;
  }
  ARRAY_PUSH(program->actions, action);
  return &program->actions.items[program->actions.count - 1];
}

void add_collective(Program *program, PerformTogether *together, Handle at) {
  add_action(program, wait_for_others, at)->together = together;
  map_put(&program->collectives, at, true);
}

static bool perform_move(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  run_move(invocation->cells, (Move){action->result, action->arguments[0], action->count},
           action->at);
  return true;
}

void add_move(Program *program, Move move, Handle at) {
  ARRAY_PUSH(program->actions, (Action){perform_move, NULL, at, move.to, move.count, {move.from}});
}

static bool perform_trap(Machine *machine, Invocation *invocation, const Action *action) {
  (void)invocation;
  const Module *module = machine->module;
  const Handle at = action->at;
  if (action->detail == VERDICT_UNDEFINED_BEHAVIOUR) {
    return UNDEFINED_BEHAVIOUR(machine, action, "OpUnreachable is executed");
  }
  if (action->detail == VERDICT_FALSE_FACT) {
    return conclude(machine->outcome, VERDICT_FALSE_FACT, at,
                    "block %%%u runs, though a fact says that it is dead", result_at(module, at));
  }
  if (opcode_at(module, at) != SpvOpExtInst) {
    return UNSUPPORTED(machine, action, "Op%s", spvOpcodeString(opcode_at(module, at)));
  }
  if (is_extended(module, at, "GLSL.std.450")) {
    return UNSUPPORTED(machine, action, "GLSL.std.450 %s",
                       enumerant_name(glsl_names, operand_at(module, at, 1)));
  }
  Text set = {0};
  string_at(module, definition_of(module, operand_at(module, at, 0)), 0, &set);
  conclude(machine->outcome, VERDICT_UNSUPPORTED, at, "the instruction set %s", text_string(&set));
  ARRAY_FREE(set);
  return false;
}

void add_trap(Program *program, Verdict verdict, Handle at) {
  add_action(program, perform_trap, at)->detail = verdict;
}

/* Postorder, with a header's merge block and continue target visited first. */
static Words structured_postorder(const Cfg *cfg) {
  Words order = {0};
  Words path = {0};
  uint32_t *visited = allocate(cfg->blocks.count, sizeof *visited); /* Successors, plus 1. */
  ARRAY_PUSH(path, 0);
  visited[0] = 1;
  while (path.count) {
    const uint32_t index = path.items[path.count - 1];
    const Block *block = &cfg->blocks.items[index];
    const uint32_t count = block->successor_count[STRUCTURAL];
    if (visited[index] > count) {
      ARRAY_PUSH(order, index);
      path.count--;
      continue;
    }
    const uint32_t edge = (block->successor_count[ORDINARY] + visited[index]++ - 1) % count;
    const uint32_t next = cfg->edges.items[block->first_successor + edge];
    if (visited[next]) continue;
    visited[next] = 1;
    ARRAY_PUSH(path, next);
  }
  free(visited);
  ARRAY_FREE(path);
  return order;
}

static uint32_t incoming_slot(Program *program, Id id, uint32_t cells) {
  if (!map_find(&program->incoming, id, NULL)) {
    map_put(&program->incoming, id, reserve_slots(program->values, cells));
  }
  return map_get(&program->incoming, id);
}

/* Prepares every successor, since that does no harm to those not taken. */
static void translate_edges(Program *program, const Cfg *cfg, const Block *block) {
  const Module *module = program->module;
  for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
    const Block *successor = successor_of(cfg, block, i);
    if (opcode_at(module, successor->merge) == SpvOpLoopMerge &&
        !dominates(successor, block, STRUCTURAL)) {
      add_move(program, (Move){incoming_slot(program, successor->label, 1), 0, 1}, 0);
    }
    for (Handle phi = definition_of(module, successor->label); phi != successor->body;
         phi = next_of(module, phi)) {
      for (uint32_t j = 0; opcode_at(module, phi) == SpvOpPhi && j < operands_at(module, phi).count;
           j += 2) {
        if (operand_at(module, phi, j + 1) != block->label) continue;
        const uint32_t cells = cells_of(&program->values->layouts, type_at(module, phi));
        const uint32_t to = incoming_slot(program, result_at(module, phi), cells);
        add_move(program, (Move){to, slot_of(program->values, operand_at(module, phi, j)), cells},
                 phi);
      }
    }
  }
}

/* An invocation that spins may be waiting for another, so it gives way now and then. */
static bool count_iteration(Machine *machine, Invocation *invocation, const Action *action) {
  enum { TURN = 256 };
  const bool gives_way = ++result_of(invocation, action)->bits % TURN == 0 &&
                         machine->contention.polls && machine->mode.schedule <= INTERLEAVED;
  machine->contention.yielded |= gives_way;
  return !gives_way;
}

static void track_loops(Program *program, const Block *block) {
  if (program->loops.items[program->current_loop].merge == block->label) {
    add_iteration_check(program, program->current_loop);
    program->current_loop = program->loops.items[program->current_loop].outer;
  }
  if (opcode_at(program->module, block->merge) != SpvOpLoopMerge) return;
  const uint32_t counter = incoming_slot(program, block->label, 1);
  ARRAY_PUSH(program->loops, (Loop){program->actions.count, counter, program->current_loop,
                                    operand_at(program->module, block->merge, 0)});
  program->current_loop = program->loops.count - 1;
  read_loop_claims(program, block->merge, &program->loops.items[program->current_loop]);
  add_action(program, count_iteration, block->merge)->result = counter;
}

static bool make_coherent(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  result_of(invocation, action)->coherent = true;
  return true;
}

/* What decorations and claims say of a result applies once it has its value. */
static void finish_result(Program *program, Handle at) {
  const Id result = result_at(program->module, at);
  if (reaches_decoration(program->module, result, SpvDecorationCoherent)) {
    add_action(program, make_coherent, at);
  }
  add_relaxed_precision(program, at);
  add_result_uniformity_check(program, at);
  add_audit(program, result);
}

static bool note_block(Machine *machine, Invocation *invocation, const Action *action) {
  if (!invocation->helper) machine->program->profile->has_run[action->detail] = true;
  return true;
}

static void translate_block(Program *program, const Cfg *cfg, const Block *block) {
  const Module *module = program->module;
  program->starts.items[definition_of(module, block->label)] = program->actions.count;
  track_loops(program, block);
  if (program->profile) {
    add_action(program, note_block, 0)->detail = definition_of(module, block->label);
  }
  FOR_EACH_IN_BLOCK (at, module, block->label) {
    const Id result = result_at(module, at);
    if (at == block->terminator) translate_edges(program, cfg, block);
    add_operand_uniformity_checks(program, at);
    if (opcode_at(module, at) == SpvOpPhi) {
      const uint32_t cells = cells_of(&program->values->layouts, type_of(module, result));
      const uint32_t from = incoming_slot(program, result, cells);
      add_move(program, (Move){slot_of(program->values, result), from, cells}, at);
    } else if (!translate_access(program, at) && !translate_control(program, at) &&
               !translate_pointer(program, at) && !translate_value(program, at) &&
               !translate_atomic(program, at) && !translate_texel_access(program, at) &&
               !translate_sampling(program, at) && !translate_collective(program, at) &&
               !is_non_semantic(module, at)) {
      add_trap(program, VERDICT_UNSUPPORTED, at);
    }
    finish_result(program, at);
  }
}

static void translate_function(Program *program, Id function) {
  const Module *module = program->module;
  const Cfg *cfg = cfg_of(module, function);
  program->starts.items[definition_of(module, function)] = program->actions.count;
  if (!cfg->blocks.count) {
    add_trap(program, VERDICT_UNSUPPORTED, definition_of(module, function));
    return;
  }
  program->current_loop = 0;
  FOR_EACH_PARAMETER (at, module, function) finish_result(program, at);
  Words order = structured_postorder(cfg);
  while (order.count) {
    translate_block(program, cfg, &cfg->blocks.items[order.items[--order.count]]);
  }
  ARRAY_FREE(order);
}

static void translate_functions(Program *program) {
  const Module *module = program->module;
  const Id main_function = operand_at(module, program->launch.entry_point, 1);
  FOR_EACH_IN_SECTION (at, module, SECTION_GLOBALS) add_audit(program, result_at(module, at));
  translate_function(program, main_function);
  FOR_EACH_IN_SECTION (at, module, SECTION_FUNCTIONS) {
    const Id function = result_at(module, at);
    if (opcode_at(module, at) != SpvOpFunction || function == main_function) continue;
    if (is_reached(&program->launch, function)) translate_function(program, function);
  }
}

static Cell place_own_variable(Program *program, Handle at) {
  const Module *module = program->module;
  Values *values = program->values;
  const Id variable = result_at(module, at);
  const Id initializer = operand_at(module, at, 1);
  const SpvStorageClass memory = storage_of(module, variable);
  const bool is_interface = memory == SpvStorageClassInput || memory == SpvStorageClassOutput;
  const uint32_t layout = layout_in_cells(&values->layouts, pointee_of(module, variable));
  const uint32_t cells = layout_at(&values->layouts, layout)->cells;
  const Member storage = {reserve_slots(values, cells), layout};
  values->layouts.too_large |= is_interface && cells > MAX_INTERFACE_SCALARS;
  if (values->layouts.too_large) return (Cell){0};
  ARRAY_RESIZE(values->globals, values->slot_count);
  /* An OpenGL uniform that has no initializer starts as zero. */
  if (initializer || memory != SpvStorageClassUniformConstant) {
    run_move(values->globals.items,
             (Move){storage.offset, initializer ? slot_of(values, initializer) : 0, cells}, at);
  }
  if (is_interface) {
    add_interface_scalars(&values->layouts, variable, storage,
                          memory == SpvStorageClassInput ? &program->inputs : &program->outputs);
  }
  return pointer_to(OWN_OBJECT, storage);
}

/* An undefined pointer, for memory that is not modelled, is reported as such if it is used. */
static Cell place_variable(Program *program, Handle at) {
  const Module *module = program->module;
  const Launch *launch = &program->launch;
  const Id variable = result_at(module, at);
  const SpvStorageClass storage = storage_of(module, variable);
  const bool is_plain_uniform = storage == SpvStorageClassUniformConstant &&
                                !type_info(module, pointee_of(module, variable)).has_image;
  if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
      storage == SpvStorageClassPrivate || is_plain_uniform) {
    return place_own_variable(program, at);
  }
  uint32_t resource = 0;
  if (map_find(&launch->resource_of_variable, variable, &resource)) {
    note_indexing(program, variable, FIRST_RESOURCE + resource);
    return pointer_to(FIRST_RESOURCE + resource,
                      (Member){0, map_get(&launch->layout_of_variable, variable)});
  }
  if (storage != SpvStorageClassWorkgroup ||
      has_decoration(module, pointee_of(module, variable), SpvDecorationBlock)) {
    ARRAY_PUSH(program->values->unsupported, at);
    return (Cell){.undefined = at};
  }
  const uint32_t layout = layout_in_cells(&program->values->layouts, pointee_of(module, variable));
  const uint32_t cells = layout_at(&program->values->layouts, layout)->cells;
  ARRAY_PUSH(program->shared, (SharedVariable){variable, cells});
  program->shared_cells += cells;
  program->values->layouts.too_large |= program->shared_cells > MAX_LAYOUT_SIZE;
  return pointer_to(FIRST_RESOURCE + launch->resources.count + program->shared.count - 1,
                    (Member){0, layout});
}

static bool check_execution_modes(const RunRequest *request, Outcome *outcome) {
  const Module *module = request->module;
  const uint32_t model = operand_at(module, request->entry_point, 0);
  if (model != SpvExecutionModelGLCompute && model != SpvExecutionModelVertex &&
      model != SpvExecutionModelFragment) {
    return conclude(outcome, VERDICT_UNSUPPORTED, 0, "the %s stage",
                    enumerant_name(execution_model_names, model));
  }
  FOR_EACH_IN_SECTION (at, module, SECTION_EXECUTION_MODES) {
    const uint32_t mode = operand_at(module, at, 1);
    if (operand_at(module, at, 0) == operand_at(module, request->entry_point, 1) &&
        (mode == SpvExecutionModeRoundingModeRTZ || mode == SpvExecutionModeDenormFlushToZero)) {
      return conclude(outcome, VERDICT_UNSUPPORTED, at, "the execution mode %s",
                      enumerant_name(execution_mode_names, mode));
    }
  }
  return true;
}

bool program_init(Program *program, const RunRequest *request, Outcome *outcome) {
  const Module *module = request->module;
  *program = (Program){module,
                       .stage = (Stage)stages_of_entry_point(module, request->entry_point),
                       .values = &program->launch.values,
                       .claims = request->claims,
                       .controls = float_controls_of(module, request->entry_point),
                       .device = request->device,
                       .profile = request->profile};
  if (!check_execution_modes(request, outcome) ||
      !launch_init(&program->launch, module, request->entry_point, request->inputs, outcome)) {
    return false;
  }
  Values *values = program->values;
  FOR_EACH_IN_SECTION (at, module, SECTION_GLOBALS) {
    if (opcode_at(module, at) != SpvOpVariable ||
        !is_used_by(module, request->entry_point, result_at(module, at))) {
      continue;
    }
    Cell pointer = place_variable(program, at);
    pointer.coherent = has_decoration(module, result_at(module, at), SpvDecorationCoherent);
    values->globals.items[values->slots.items[at]] = pointer;
  }
  ARRAY_RESIZE(program->starts, module->instructions.count);
  ARRAY_RESIZE(program->loops, 1);
  program->has_vulkan_memory_model = uses_vulkan_memory_model(module);
  index_claims(program);
  translate_functions(program);
  if (!is_well_formed(values, outcome)) return false;
  return !values->layouts.too_large ||
         conclude(outcome, VERDICT_UNSUPPORTED, 0, "types or variables this large or deep");
}

void program_free(Program *program) {
  launch_free(&program->launch);
  ARRAY_FREE(program->actions);
  ARRAY_FREE(program->calculations);
  ARRAY_FREE(program->loops);
  ARRAY_FREE(program->starts);
  ARRAY_FREE(program->lists);
  ARRAY_FREE(program->inputs);
  ARRAY_FREE(program->outputs);
  ARRAY_FREE(program->shared);
  map_free(&program->claimed);
  map_free(&program->incoming);
  map_free(&program->collectives);
  map_free(&program->uniform_only);
}
