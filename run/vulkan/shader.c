#include "run/vulkan/shader.h"

#include "ir/calls.h"
#include "ir/grammar.h"
#include "ir/intern.h"
#include "run/launch.h"

static const struct {
  SpvExecutionModel model;
  VkShaderStageFlagBits stage;
} stages[] = {
    {SpvExecutionModelVertex, VK_SHADER_STAGE_VERTEX_BIT},
    {SpvExecutionModelTessellationControl, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
    {SpvExecutionModelTessellationEvaluation, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
    {SpvExecutionModelGeometry, VK_SHADER_STAGE_GEOMETRY_BIT},
    {SpvExecutionModelFragment, VK_SHADER_STAGE_FRAGMENT_BIT},
    {SpvExecutionModelGLCompute, VK_SHADER_STAGE_COMPUTE_BIT},
    {SpvExecutionModelTaskEXT, VK_SHADER_STAGE_TASK_BIT_EXT},
    {SpvExecutionModelMeshEXT, VK_SHADER_STAGE_MESH_BIT_EXT},
    {SpvExecutionModelRayGenerationKHR, VK_SHADER_STAGE_RAYGEN_BIT_KHR},
    {SpvExecutionModelIntersectionKHR, VK_SHADER_STAGE_INTERSECTION_BIT_KHR},
    {SpvExecutionModelAnyHitKHR, VK_SHADER_STAGE_ANY_HIT_BIT_KHR},
    {SpvExecutionModelClosestHitKHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR},
    {SpvExecutionModelMissKHR, VK_SHADER_STAGE_MISS_BIT_KHR},
    {SpvExecutionModelCallableKHR, VK_SHADER_STAGE_CALLABLE_BIT_KHR},
};

Id next_variable(const Shader *shader, Id variable) {
  const Module *module = shader->module;
  const Handle start = variable ? next_of(module, definition_of(module, variable))
                                : section_start(module, SECTION_GLOBALS);
  FOR_EACH_WHILE (handle, module, start, section, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    if (opcode_at(module, handle) == SpvOpVariable && is_used_by(module, shader->entry_point, id)) {
      return id;
    }
  }
  return 0;
}

Id variable_in(const Shader *shader, SpvStorageClass storage) {
  FOR_EACH_VARIABLE (variable, shader) {
    if (storage_of(shader->module, variable) == storage) return variable;
  }
  return 0;
}

bool find_mode(const Shader *shader, SpvExecutionMode mode, uint32_t *value) {
  const Module *module = shader->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, handle, 0) != operand_at(module, shader->entry_point, 1) ||
        operand_at(module, handle, 1) != mode) {
      continue;
    }
    if (value) *value = operand_at(module, handle, 2);
    return true;
  }
  return false;
}

bool has_qualifier(const Module *module, Id variable, SpvDecoration decoration) {
  Id type = pointee_of(module, variable);
  while (is_array_type(module, type)) type = member_type(module, type, 0);
  return has_decoration(module, variable, decoration) ||
         has_member_decoration(module, type, ANY_MEMBER, decoration);
}

static bool is_per_vertex(const Module *module, Id variable) {
  uint32_t which = 0;
  if (!find_decoration(module, variable, WHOLE, SpvDecorationBuiltIn, &which)) {
    return !has_qualifier(module, variable, SpvDecorationPatch);
  }
  return which <= SpvBuiltInCullDistance;
}

static bool is_arrayed(const Shader *shader, Id variable) {
  const Module *module = shader->module;
  const SpvStorageClass storage = storage_of(module, variable);
  const bool is_input = storage == SpvStorageClassInput;
  if (!is_input && storage != SpvStorageClassOutput) return false;
  switch (shader->model) {
    case SpvExecutionModelTessellationControl: return is_per_vertex(module, variable);
    case SpvExecutionModelTessellationEvaluation:
    case SpvExecutionModelGeometry: return is_input && is_per_vertex(module, variable);
    case SpvExecutionModelMeshEXT: return !is_input;
    default: return is_input && has_qualifier(module, variable, SpvDecorationPerVertexKHR);
  }
}

uint32_t arrayed_length(const Shader *shader, Id variable) {
  if (!is_arrayed(shader, variable)) return 0;
  return map_get(&shader->values.layouts.lengths, pointee_of(shader->module, variable));
}

Id type_of_element(const Shader *shader, Id variable) {
  const Id type = pointee_of(shader->module, variable);
  return arrayed_length(shader, variable) ? member_type(shader->module, type, 0) : type;
}

static void note_access(Shader *shader, Handle user, Id variable) {
  const Module *module = shader->module;
  uint64_t member = WHOLE;
  if (is_access_chain(opcode_at(module, user)) &&
      opcode_of(module, type_of_element(shader, variable)) == SpvOpTypeStruct) {
    const Id index = operand_at(module, user, arrayed_length(shader, variable) ? 2 : 1);
    if (!index || !constant_bits(module, index, &member)) member = WHOLE;
  }
  map_put(&shader->accessed, pair_key(variable, (uint32_t)member), true);
}

static void note_accesses(Shader *shader) {
  const Module *module = shader->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    FOR_EACH_ID_OPERAND (id, module, handle) {
      if (is_global_variable(module, id) &&
          words_contain(&callers_of(module, function_at(module, handle))->entry_points,
                        shader->entry_point)) {
        note_access(shader, handle, id);
      }
    }
  }
}

bool is_accessed(const Shader *shader, const InterfaceScalar *scalar) {
  const Id initializer = operand_of(shader->module, scalar->variable, 1);
  return initializer || map_get(&shader->accessed, pair_key(scalar->variable, WHOLE)) ||
         map_get(&shader->accessed, pair_key(scalar->variable, scalar->member));
}

const InterfaceScalar *find_built_in(const InterfaceScalars *scalars, SpvBuiltIn which) {
  FOR_EACH (const InterfaceScalar, scalar, *scalars) {
    if (is_built_in(scalar, which)) return scalar;
  }
  return NULL;
}

static bool list_scalars(Shader *shader, Id variable, InterfaceScalars *scalars, Outcome *outcome) {
  Layouts *layouts = &shader->values.layouts;
  const uint32_t layout = layout_in_cells(layouts, type_of_element(shader, variable));
  const uint32_t cells = layout_at(layouts, layout)->cells;
  const uint32_t first = scalars->count;
  if (!layouts->too_large && cells <= MAX_INTERFACE_SCALARS) {
    add_interface_scalars(layouts, variable, (Member){0, layout}, scalars);
    const bool lacks_array = is_arrayed(shader, variable) && !arrayed_length(shader, variable);
    if (scalars->count - first == cells && !lacks_array) return true;
  }
  return conclude(outcome, VERDICT_UNSUPPORTED, definition_of(shader->module, variable),
                  "an Input or Output variable of this type on Vulkan");
}

bool shader_init(Shader *shader, const Module *module, Handle entry_point,
                 const Inputs *specialization, Outcome *outcome) {
  *shader = (Shader){module, entry_point, specialization, .local_size = {1, 1, 1},
                     .model = (SpvExecutionModel)operand_at(module, entry_point, 0)};
  for (size_t i = 0; i < LENGTH(stages); i++) {
    if (stages[i].model == shader->model) shader->stage = stages[i].stage;
  }
  if (!shader->stage) {
    return conclude(outcome, VERDICT_UNSUPPORTED, entry_point, "the stage %s on Vulkan",
                    enumerant_name(execution_model_names, shader->model));
  }
  if (!values_init(&shader->values, module, specialization, outcome)) return false;
  if (stages_of_entry_point(module, entry_point) & STAGES_WITH_WORKGROUPS) {
    read_local_size(&shader->values, entry_point, shader->local_size);
  }
  note_accesses(shader);
  FOR_EACH_VARIABLE (variable, shader) {
    const SpvStorageClass storage = storage_of(module, variable);
    InterfaceScalars *scalars = storage == SpvStorageClassInput    ? &shader->inputs
                                : storage == SpvStorageClassOutput ? &shader->outputs
                                                                   : NULL;
    if (scalars && !list_scalars(shader, variable, scalars, outcome)) return false;
  }
  return true;
}

void shader_free(Shader *shader) {
  values_free(&shader->values);
  ARRAY_FREE(shader->inputs);
  ARRAY_FREE(shader->outputs);
  map_free(&shader->accessed);
}

/* Of the part that holds a cell. */
static uint32_t index_holding(const Layouts *layouts, const Layout *layout, uint32_t slot) {
  if (layout->kind != LAYOUT_STRUCT) return slot / layout->stride;
  uint32_t index = layout->count - 1;
  while (part_of(layouts, layout, index).offset > slot) index--;
  return index;
}

Id point_to_scalar(Builder *builder, Shader *shader, Id pointer, Id type, uint32_t slot) {
  Module *module = builder->module;
  Layouts *layouts = &shader->values.layouts;
  const uint32_t whole = layout_in_cells(layouts, type);
  const Layout *layout = layout_at(layouts, whole);
  if (layout->kind < LAYOUT_ARRAY) return pointer;
  OperandList chain = {0};
  ARRAY_PUSH(chain, ID(pointer));
  while (layout->kind >= LAYOUT_ARRAY) {
    const uint32_t index = index_holding(layouts, layout, slot);
    const Member part = part_of(layouts, layout, index);
    ARRAY_PUSH(chain, ID(intern_u32(module, index)));
    slot -= part.offset;
    layout = layout_at(layouts, part.layout);
  }
  const Id result_type =
      intern_pointer(module, storage_of(module, pointer), intern_numeric(module, layout->numeric));
  const Id result =
      build(builder, SpvOpAccessChain, result_type, (Operands){chain.items, chain.count});
  ARRAY_FREE(chain);
  return result;
}

SpecEntries specialization_of(const Shader *shader) {
  const Module *module = shader->module;
  SpecEntries entries = {0};
  Map pending = {0};
  FOR_EACH (const SpecValue, value, shader->specialization->spec_values) {
    map_put(&pending, pair_key(1, value->id), true);
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id constant = result_at(module, handle);
    uint32_t id = 0;
    if (!type_at(module, handle) ||
        !find_decoration(module, constant, WHOLE, SpvDecorationSpecId, &id) ||
        !map_get(&pending, pair_key(1, id))) {
      continue;
    }
    /* Constants may share a number, but entries may not. */
    map_put(&pending, pair_key(1, id), false);
    const Numeric numeric = numeric_of(module, constant);
    ARRAY_PUSH(entries,
               (SpecEntry){id, numeric.kind == BOOLEAN ? sizeof(VkBool32) : numeric.width / 8,
                           numeric, constant_value(&shader->values, constant)});
  }
  map_free(&pending);
  return entries;
}
