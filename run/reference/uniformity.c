/* The values that must be dynamically uniform: the same in all invocations of some group that
 * execute the same dynamic instance of an instruction. Nobody waits for this check. The first to
 * get there leaves a hash of its value, and the others compare theirs. */
#include "run/reference/machine.h"

enum { QUAD = 4, MAX_INSTANCES = 1 << 24 };

typedef enum { DESCRIPTOR, PUSH_CONSTANT_INDEX, LANE, QUAD_LANE, BALLOT, DECORATED } UniformityRule;

static const char *const complaints[] = {
    [DESCRIPTOR] = "the operand is not decorated NonUniform, yet its descriptor",
    [PUSH_CONSTANT_INDEX] = "an index into an array of push constants",
    [LANE] = "the lane to broadcast",
    [QUAD_LANE] = "the lane to broadcast",
    [BALLOT] = "the ballot to invert",
    [DECORATED] = "the result is decorated Uniform or UniformId, yet it",
};

/* A check's `result` and `count` are the cells to compare, and these are its arguments. */
enum { RULE, SCOPE };

static bool check_hash(Machine *machine, Invocation *invocation, const Action *action,
                       uint64_t hash, const char *complaint) {
  const Scope scope = (Scope)action->arguments[SCOPE];
  const uint32_t group = action->arguments[RULE] == QUAD_LANE ? invocation->local / QUAD
                         : scope == SCOPE_SUBGROUP            ? invocation->local / SUBGROUP_SIZE
                                                              : 0;
  Map *instances = scope == SCOPE_DEVICE ? &machine->device_uniforms : &machine->group_uniforms;
  const uint64_t key = mix_bits(hash_position(machine, invocation) + group) | 1;
  uint32_t first = 0;
  if (map_find(instances, key, &first)) {
    return first == (uint32_t)hash ||
           UNDEFINED_BEHAVIOUR(machine, action,
                               "%s is not dynamically uniform: invocation %u has another",
                               complaint, invocation->number);
  }
  map_put(instances, key, (uint32_t)hash);
  return instances->count < MAX_INSTANCES ||
         UNSUPPORTED(machine, action, "this many values that must be uniform");
}

static bool check_value(Machine *machine, Invocation *invocation, const Action *action) {
  const Cell *cells = result_of(invocation, action);
  if (machine->invocation_count == 1 || first_undefined(cells, action->count)) return true;
  uint64_t hash = 0;
  for (uint32_t i = 0; i < action->count; i++) {
    hash = mix_bits(mix_bits(hash + cells[i].bits) + cells[i].object);
  }
  return check_hash(machine, invocation, action, hash, complaints[action->arguments[RULE]]);
}

static bool may_diverge(const Program *program, uint32_t object) {
  return !map_find(&program->uniform_only, object, NULL);
}

/* The detail says whether the operand is decorated NonUniform. */
static bool check_descriptor(Machine *machine, Invocation *invocation, const Action *action) {
  const Cell operand = *result_of(invocation, action);
  if (machine->invocation_count == 1 || operand.undefined || operand.object < FIRST_RESOURCE ||
      operand.object - FIRST_RESOURCE >= machine->program->launch.resources.count) {
    return true;
  }
  const Id type = type_of(machine->module, operand_at(machine->module, action->at, 0));
  uint32_t image = operand.object;
  uint32_t sampler =
      opcode_of(machine->module, type) == SpvOpTypeSampledImage ? sampler_of(operand) : NULL_OBJECT;
  if (!action->detail) {
    return check_hash(machine, invocation, action, mix_bits(pair_key(sampler, image)),
                      complaints[DESCRIPTOR]);
  }
  if (may_diverge(machine->program, image)) image = NULL_OBJECT;
  if (sampler && may_diverge(machine->program, sampler)) sampler = NULL_OBJECT;
  return (!image && !sampler) ||
         check_hash(machine, invocation, action, mix_bits(pair_key(sampler, image)),
                    "the module lacks the capability for non-uniform indexing, yet the descriptor");
}

static Action *add_check(Program *program, Handle at, Id value, UniformityRule rule, Scope scope) {
  Action *action = add_action(program, rule == DESCRIPTOR ? check_descriptor : check_value, at);
  action->result = slot_of(program->values, value);
  action->count = cells_of(&program->values->layouts, type_of(program->module, value));
  action->arguments[RULE] = rule;
  action->arguments[SCOPE] = scope;
  return action;
}

/* Whether a pointer, an image or a sampler plainly comes from one descriptor. */
static bool has_fixed_descriptor(const Module *module, Id id) {
  while (!is_global(module, id)) {
    const SpvOp opcode = opcode_of(module, id);
    const Id source = operand_of(module, id, 0);
    const Id second = operand_of(module, id, 1);
    if (is_access_chain(opcode)) {
      if (second && !is_global(module, second) && descriptor_indexing(module, source) != NULL) {
        return false;
      }
    } else if (opcode == SpvOpSampledImage) {
      if (!has_fixed_descriptor(module, second)) return false;
    } else if (opcode != SpvOpCopyObject && opcode != SpvOpImage &&
               opcode != SpvOpImageTexelPointer &&
               (opcode != SpvOpLoad ||
                storage_of(module, source) != SpvStorageClassUniformConstant)) {
      return false;
    }
    id = source;
  }
  return true;
}

static void add_descriptor_check(Program *program, Handle at, uint32_t index) {
  const Module *module = program->module;
  const Id operand = operand_at(module, at, index);
  if (is_pointer(module, operand)) {
    const SpvStorageClass storage = storage_of(module, operand);
    if (storage != SpvStorageClassUniform && storage != SpvStorageClassStorageBuffer &&
        storage != SpvStorageClassImage) {
      return;
    }
  }
  if (has_fixed_descriptor(module, operand)) return;
  /* It is enough to agree within a subgroup, but a shader that does not ask where its subgroup
   * ends can be sure of that only by agreeing with the whole workgroup. */
  const Scope scope = uses_subgroups(module) ? SCOPE_SUBGROUP : SCOPE_WORKGROUP;
  add_check(program, at, operand, DESCRIPTOR, scope)->detail =
      has_decoration(module, operand, SpvDecorationNonUniform);
}

static void add_index_checks(Program *program, Handle at) {
  const Module *module = program->module;
  Id type = pointee_of(module, operand_at(module, at, 0));
  for (uint32_t i = 1; i < operands_at(module, at).count; i++) {
    const Id index = operand_at(module, at, i);
    uint64_t member = 0;
    if (!constant_bits(module, index, &member) && is_array_type(module, type)) {
      add_check(program, at, index, PUSH_CONSTANT_INDEX, SCOPE_WORKGROUP);
    }
    type = member_type(module, type, (uint32_t)member);
  }
}

void add_operand_uniformity_checks(Program *program, Handle at) {
  const Module *module = program->module;
  const SpvOp opcode = opcode_at(module, at);
  if (is_access(opcode) || opcode == SpvOpImageQueryLod ||
      is_between(opcode, SpvOpImageSampleImplicitLod, SpvOpImageWrite)) {
    add_descriptor_check(program, at, 0);
  } else if (opcode == SpvOpCopyMemory) {
    add_descriptor_check(program, at, 0);
    add_descriptor_check(program, at, 1);
  } else if (opcode == SpvOpGroupNonUniformBroadcast) {
    add_check(program, at, operand_at(module, at, 2), LANE, SCOPE_SUBGROUP);
  } else if (opcode == SpvOpGroupNonUniformQuadBroadcast) {
    add_check(program, at, operand_at(module, at, 2), QUAD_LANE, SCOPE_SUBGROUP);
  } else if (opcode == SpvOpGroupNonUniformInverseBallot) {
    add_check(program, at, operand_at(module, at, 1), BALLOT, SCOPE_SUBGROUP);
  } else if (is_access_chain(opcode) &&
             storage_of(module, result_at(module, at)) == SpvStorageClassPushConstant) {
    add_index_checks(program, at);
  }
}

void add_result_uniformity_check(Program *program, Handle at) {
  const Module *module = program->module;
  const Id result = result_at(module, at);
  Scope scope =
      has_decoration(module, result, SpvDecorationUniform) ? SCOPE_SUBGROUP : SCOPE_INVOCATION;
  Id named = 0;
  if (find_decoration(module, result, WHOLE, SpvDecorationUniformId, &named)) {
    scope = MAX(scope, scope_named_by(program->values, named));
  }
  if (scope != SCOPE_INVOCATION && type_of(module, result)) {
    add_check(program, at, result, DECORATED, scope);
  }
}

void note_indexing(Program *program, Id variable, uint32_t first_object) {
  const Indexing *indexing = descriptor_indexing(program->module, variable);
  if (!indexing || has_capability(program->module, indexing->non_uniform)) return;
  for (uint32_t i = 0; i < descriptor_count(program->values, variable); i++) {
    map_put(&program->uniform_only, first_object + i, true);
  }
}
