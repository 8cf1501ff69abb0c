#include "facts/demand.h"

#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/effects.h"

enum { MAX_BYTES = 1024 }; /* Of a composite whose scalars are followed one by one. */
#define SEVERAL_WRITERS UINT32_MAX

typedef struct {
  const Facts *facts;
  const Module *module;
  Map writers; /* From a root pointer to the only instruction that may write there. */
  Map ending;  /* The functions in which the invocation may end, or in whose callees it may. */
  Demands demands;
  /* Of the entry point at hand. */
  Handle entry_point;
  Map seen; /* Hashes of what has been demanded, and the functions that surely run. */
  ARRAY(Part) pending;
  Words functions; /* Those that surely run, and are still to be looked at. */
} Analysis;

/* Demands. A part is a scalar of a value, or of what a variable holds. */

static void demand_scalar(Analysis *analysis, Part scalar) {
  if (map_find(&analysis->seen, hash_part(&scalar, 0), NULL)) return;
  map_put(&analysis->seen, hash_part(&scalar, 0), 1);
  ARRAY_PUSH(analysis->pending, scalar);
}

static void demand_scalars(Analysis *analysis, Part part, Id type) {
  const Module *module = analysis->module;
  const TypeInfo info = type_info(module, type);
  if (info.numeric.components == 1) demand_scalar(analysis, part);
  if (!info.size || info.size > MAX_BYTES || part.path.length++ == MAX_PATH) return;
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    part.path.index[part.path.length - 1] = i;
    demand_scalars(analysis, part, member_type(module, type, i));
  }
}

static void demand_value(Analysis *analysis, Id value) {
  demand_scalars(analysis, (Part){.object = value}, type_of(analysis->module, value));
}

static void demand_component(Analysis *analysis, Id value, uint32_t component) {
  const bool is_vector = numeric_of(analysis->module, value).components > 1;
  demand_scalar(analysis, (Part){value, {is_vector, {component}}});
}

/* Demands the scalar that `path`, without its first `skipped` indices, leads to from `part`. */
static void demand_within(Analysis *analysis, Part part, const Path *path, uint32_t skipped) {
  for (uint32_t i = skipped; i < path->length; i++) {
    if (part.path.length == MAX_PATH) return;
    part.path.index[part.path.length++] = path->index[i];
  }
  demand_scalar(analysis, part);
}

/* From a result to its operands. */

/* False if they are too many. */
static bool literal_path(const Module *module, Handle handle, uint32_t first, Path *path) {
  *path = (Path){0};
  for (uint32_t i = first; i < operands_at(module, handle).count; i++) {
    if (path->length == MAX_PATH) return false;
    path->index[path->length++] = operand_at(module, handle, i);
  }
  return true;
}

/* The operands from the first on are vectors or scalars, whose components are counted in a row. */
static void demand_nth_component(Analysis *analysis, Handle handle, uint32_t count,
                                 uint32_t component) {
  for (uint32_t i = 0; i < count; i++) {
    const Id operand = operand_at(analysis->module, handle, i);
    const uint32_t components = numeric_of(analysis->module, operand).components;
    if (component < components) {
      demand_component(analysis, operand, component);
      return;
    }
    component -= components;
  }
}

/* Whether some operand that is shaped like the result, or is a scalar, may leave a component alone.
 */
static bool may_ignore_operand(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const uint32_t number = operand_at(module, handle, 1);
  if (opcode == SpvOpExtInst) {
    return number == GLSLstd450Cross || number == GLSLstd450FaceForward ||
           number == GLSLstd450Refract || number == GLSLstd450FMix;
  }
  return opcode == SpvOpLogicalAnd || opcode == SpvOpLogicalOr || opcode == SpvOpBitFieldInsert ||
         opcode == SpvOpVectorInsertDynamic;
}

static void follow_arithmetic(Analysis *analysis, Handle handle, uint32_t component) {
  const Module *module = analysis->module;
  const SpvOp opcode = opcode_at(module, handle);
  const uint32_t components = numeric_of(module, result_at(module, handle)).components;
  const bool sums_components =
      opcode == SpvOpDot || opcode == SpvOpMatrixTimesVector || opcode == SpvOpVectorTimesMatrix;
  if (!components || effect_of(module, handle) > EFFECT_PARTIAL ||
      may_ignore_operand(module, handle)) {
    return;
  }
  const Operands operands = operands_at(module, handle);
  /* A selection needs only its condition. */
  for (uint32_t i = 0; i < (opcode == SpvOpSelect ? 1 : operands.count); i++) {
    const Id id = operands.items[i].word;
    const uint32_t own = operands.items[i].is_id ? numeric_of(module, id).components : 0;
    if (own && sums_components) {
      demand_value(analysis, id);
    } else if (own == 1 || own == components) {
      demand_component(analysis, id, component);
    }
  }
}

/* A coordinate may have more components than the image has axes. */
static void follow_sample(Analysis *analysis, Handle handle) {
  const Module *module = analysis->module;
  const Id image = operand_of(module, type_of(module, operand_at(module, handle, 0)), 0);
  demand_component(analysis, operand_at(module, handle, 1), 0);
  if (operand_of(module, image, 1) != SpvDim1D) {
    demand_component(analysis, operand_at(module, handle, 1), 1);
  }
}

/* The value that all returns of the function give; else 0. */
static Id sole_result(const Module *module, Id function) {
  Id result = 0;
  FOR_EACH (const Block, block, cfg_of(module, function)->blocks) {
    if (opcode_at(module, block->terminator) != SpvOpReturnValue) continue;
    if (result) return 0;
    result = operand_at(module, block->terminator, 0);
  }
  return result;
}

static Id sole_argument(const Module *module, Handle parameter) {
  const Words calls = callers_of(module, function_at(module, parameter))->calls;
  return calls.count == 1 ? operand_at(module, calls.items[0], argument_index(module, parameter))
                          : 0;
}

/* What is read from a variable with one store and no initializer can only come from that store. */
static void follow_variable(Analysis *analysis, const Part *scalar) {
  const Module *module = analysis->module;
  const SpvStorageClass storage = storage_of(module, scalar->object);
  if (is_application_input(module, scalar->object)) {
    ARRAY_PUSH(analysis->demands, (Demand){analysis->entry_point, *scalar});
  }
  const Handle store = map_get(&analysis->writers, scalar->object);
  Part stored;
  if ((storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
      !operand_of(module, scalar->object, 1) && store != SEVERAL_WRITERS &&
      opcode_at(module, store) == SpvOpStore &&
      facts_trace(analysis->facts, operand_at(module, store, 0), &stored) &&
      path_starts_with(&scalar->path, &stored.path)) {
    demand_within(analysis, (Part){operand_at(module, store, 1)}, &scalar->path,
                  stored.path.length);
  }
}

/* False unless constant indices lead from a variable to the pointer. */
static bool trace_exactly(const Analysis *analysis, Id pointer, Part *part) {
  return facts_trace(analysis->facts, pointer, part) && is_exact_path(&part->path) &&
         opcode_of(analysis->module, part->object) == SpvOpVariable;
}

static void follow(Analysis *analysis, const Part *scalar) {
  const Module *module = analysis->module;
  const Handle handle = definition_of(module, scalar->object);
  const Path *path = &scalar->path;
  const uint32_t outermost = path->index[0];
  Part source = {operand_at(module, handle, 0)};
  uint32_t skipped = 0;
  switch (opcode_at(module, handle)) {
    case SpvOpVariable: follow_variable(analysis, scalar); return;
    case SpvOpLoad:
      if (!trace_exactly(analysis, source.object, &source)) return;
      break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical: break;
    case SpvOpFunctionCall: source.object = sole_result(module, source.object); break;
    case SpvOpFunctionParameter: source.object = sole_argument(module, handle); break;
    case SpvOpCompositeExtract:
      if (!literal_path(module, handle, 1, &source.path)) return;
      break;
    case SpvOpCompositeInsert: {
      Path inserted;
      if (!literal_path(module, handle, 2, &inserted)) return;
      skipped = path_starts_with(path, &inserted) ? inserted.length : 0;
      if (!skipped) source.object = operand_at(module, handle, 1);
      break;
    }
    case SpvOpCompositeConstruct:
      if (numeric_of(module, scalar->object).kind) {
        demand_nth_component(analysis, handle, operands_at(module, handle).count, outermost);
        return;
      }
      source.object = operand_at(module, handle, outermost);
      skipped = 1;
      break;
    case SpvOpVectorShuffle:
      demand_nth_component(analysis, handle, 2, operand_at(module, handle, 2 + outermost));
      return;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod: follow_sample(analysis, handle); return;
    default:
      if (block_at(module, handle)) follow_arithmetic(analysis, handle, outermost);
      return;
  }
  if (source.object) demand_within(analysis, source, path, skipped);
}

/* The instructions that every run executes. */

static void find_ending_functions(Analysis *analysis) {
  const Module *module = analysis->module;
  Words pending = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Instruction *instruction = instruction_at(module, handle);
    if (has_trait(instruction->opcode, TRAIT_ENDS_INVOCATION) ||
        (instruction->opcode == SpvOpFunction &&
         !cfg_of(module, instruction->result)->blocks.count)) {
      ARRAY_PUSH(pending, instruction->function);
    }
  }
  while (pending.count) {
    const Id function = pending.items[--pending.count];
    if (map_find(&analysis->ending, function, NULL)) continue;
    map_put(&analysis->ending, function, 1);
    FOR_EACH (const Handle, call, callers_of(module, function)->calls) {
      ARRAY_PUSH(pending, function_at(module, *call));
    }
  }
  ARRAY_FREE(pending);
}

static bool is_exit(const Analysis *analysis, Handle handle) {
  const SpvOp opcode = opcode_at(analysis->module, handle);
  return opcode == SpvOpFunctionCall
             ? map_get(&analysis->ending, operand_at(analysis->module, handle, 0))
             : opcode == SpvOpReturn || opcode == SpvOpReturnValue ||
                   has_trait(opcode, TRAIT_ENDS_INVOCATION);
}

/* The last block that dominates every exit; null if there is no exit. */
static const Block *last_sure_block(const Analysis *analysis, const Cfg *cfg) {
  const Module *module = analysis->module;
  const Block *last = NULL;
  FOR_EACH (const Block, block, cfg->blocks) {
    bool has_exit = false;
    FOR_EACH_IN_BLOCK (handle, module, block->label) has_exit |= is_exit(analysis, handle);
    if (!has_exit || !is_reachable(block)) continue;
    if (!last) last = block;
    while (!dominates(last, block, ORDINARY)) last = dominator_of(cfg, last, ORDINARY);
  }
  return last;
}

/* An undefined value may be hidden by a later store, by a discard, by a vertex that is not emitted,
 * or in memory that the user calls irrelevant. */
static bool gives_output(const Analysis *analysis, Handle store) {
  const Module *module = analysis->module;
  const bool outputs_count =
      !(stages_of_entry_point(module, analysis->entry_point) &
        ~(uint32_t)(STAGE_VERTEX | STAGE_TESSELLATION_EVALUATION | STAGE_FRAGMENT)) &&
      !map_get(&analysis->ending, operand_at(module, analysis->entry_point, 1));
  const Id pointer = operand_at(module, store, 0);
  const Id root = pointer_root(module, pointer);
  return ((storage_of(module, root) == SpvStorageClassOutput && outputs_count) ||
          is_storage_buffer(module, root)) &&
         map_get(&analysis->writers, root) == store &&
         !facts_say(analysis->facts, root, FACT_IRRELEVANT_PART);
}

static void note_sure_instruction(Analysis *analysis, Handle handle) {
  const Module *module = analysis->module;
  const SpvOp opcode = opcode_at(module, handle);
  const Id first = operand_at(module, handle, 0);
  Part part;
  if (opcode == SpvOpBranchConditional || opcode == SpvOpSwitch) {
    demand_value(analysis, first);
  } else if (is_access_chain(opcode)) {
    for (uint32_t i = 1; i < operands_at(module, handle).count; i++) {
      demand_value(analysis, operand_at(module, handle, i));
    }
  } else if (opcode == SpvOpStore && gives_output(analysis, handle)) {
    demand_value(analysis, operand_at(module, handle, 1));
  } else if (opcode == SpvOpLoad && trace_exactly(analysis, first, &part) &&
             is_application_input(module, part.object) && !may_be_unwritten(module, part.object)) {
    demand_scalars(analysis, part, pointee_of(module, first));
  } else if (opcode == SpvOpFunctionCall) {
    ARRAY_PUSH(analysis->functions, first);
  }
}

static void enter(Analysis *analysis, Id function) {
  const Module *module = analysis->module;
  if (map_find(&analysis->seen, function, NULL)) return;
  map_put(&analysis->seen, function, 1);
  const Cfg *cfg = cfg_of(module, function);
  for (const Block *block = last_sure_block(analysis, cfg); block;
       block = dominator_of(cfg, block, ORDINARY)) {
    FOR_EACH_IN_BLOCK (handle, module, block->label) {
      note_sure_instruction(analysis, handle);
      if (is_exit(analysis, handle)) break;
    }
  }
}

static void find_writers(Analysis *analysis) {
  const Module *module = analysis->module;
  FOR_EACH_IN_SECTION (user, module, SECTION_FUNCTIONS) {
    const Operands operands = operands_at(module, user);
    for (uint32_t i = 0; i < operands.count; i++) {
      const Id id = operands.items[i].word;
      if (!operands.items[i].is_id || !is_pointer(module, id) || only_reads(module, user, i)) {
        continue;
      }
      const Id root = pointer_root(module, id);
      map_put(&analysis->writers, root, map_get(&analysis->writers, root) ? SEVERAL_WRITERS : user);
    }
  }
}

Demands find_demanded_inputs(const Facts *facts) {
  Analysis analysis = {facts, facts->module};
  find_writers(&analysis);
  find_ending_functions(&analysis);
  FOR_EACH_IN_SECTION (entry_point, facts->module, SECTION_ENTRY_POINTS) {
    analysis.entry_point = entry_point;
    ARRAY_PUSH(analysis.functions, operand_at(facts->module, entry_point, 1));
    while (analysis.functions.count) {
      enter(&analysis, analysis.functions.items[--analysis.functions.count]);
    }
    while (analysis.pending.count) {
      const Part scalar = analysis.pending.items[--analysis.pending.count];
      follow(&analysis, &scalar);
    }
    map_free(&analysis.seen);
  }
  map_free(&analysis.writers);
  map_free(&analysis.ending);
  ARRAY_FREE(analysis.pending);
  ARRAY_FREE(analysis.functions);
  return analysis.demands;
}
