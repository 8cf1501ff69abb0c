#include "run/vulkan/partners.h"

#include "base/random.h"
#include "ir/intern.h"
#include "run/vulkan/partner.h"

/* Compilers give an array of unstated length the greatest, which leaves little room for outputs. */
enum { UNSTATED_PATCH_SIZE = 32, USUAL_PATCH_SIZE = 16, PAYLOAD_SCALARS = 64 };

#define VEC4 ((Numeric){FLOATING, 32, 4})

uint32_t patch_size(const Shader *shader) {
  uint32_t size = UINT32_MAX;
  if (shader->model == SpvExecutionModelTessellationEvaluation &&
      find_mode(shader, SpvExecutionModeOutputVertices, &size)) {
    return size;
  }
  FOR_EACH (const InterfaceScalar, scalar, shader->inputs) {
    const uint32_t length = arrayed_length(shader, scalar->variable);
    if (length) size = MIN(size, length == UNSTATED_PATCH_SIZE ? USUAL_PATCH_SIZE : length);
  }
  return size == UINT32_MAX ? 3 : size;
}

bool needs_mesh(const Shader *shader) {
  FOR_EACH (const InterfaceScalar, scalar, shader->inputs) {
    if (has_qualifier(shader->module, scalar->variable, SpvDecorationPerPrimitiveEXT)) return true;
  }
  return false;
}

static Id load_built_in(Partner *partner, SpvBuiltIn which, Numeric numeric) {
  Module *module = partner->module;
  return load(&partner->body, declare_built_in(module, which, SpvStorageClassInput,
                                               intern_numeric(module, numeric)));
}

static Id declare_output(Partner *partner, SpvBuiltIn which, Numeric numeric, uint32_t length) {
  Module *module = partner->module;
  const Id type = intern_numeric(module, numeric);
  return declare_built_in(module, which, SpvStorageClassOutput,
                          length ? intern_array(module, type, length) : type);
}

static Id construct(Partner *partner, Id scalar, uint32_t count) {
  Numeric numeric = numeric_of(partner->module, scalar);
  numeric.components = count;
  const Operand parts[] = {ID(scalar), ID(scalar), ID(scalar), ID(scalar)};
  return build(&partner->body, SpvOpCompositeConstruct, intern_numeric(partner->module, numeric),
               (Operands){parts, count});
}

/* Whether it goes from one shader to the next, rather than to or from a fixed function. */
static bool is_passed_on(const InterfaceScalar *scalar) {
  return scalar->site.space == SPACE_LOCATION || scalar->site.first <= SpvBuiltInCullDistance;
}

/* False for a built-in that the tested shader only declares, and may lack the capability for. */
static bool allow_access(Partner *partner, const InterfaceScalar *scalar) {
  if (scalar->site.space == SPACE_LOCATION) return true;
  if (!is_accessed(partner->tested, scalar)) return false;
  if (is_built_in(scalar, SpvBuiltInClipDistance)) {
    declare_in_partner(partner, SpvCapabilityClipDistance);
  }
  if (is_built_in(scalar, SpvBuiltInCullDistance)) {
    declare_in_partner(partner, SpvCapabilityCullDistance);
  }
  if (is_built_in(scalar, SpvBuiltInPointSize) &&
      has_capability(partner->module, SpvCapabilityTessellation)) {
    declare_in_partner(partner, SpvCapabilityTessellationPointSize);
  }
  return true;
}

/* Stages before the tested one. */

typedef struct {
  Partner partner;
  const Varyings *varyings;
  uint32_t length; /* Of its arrayed outputs; 0 in a vertex shader. */
  Id index, tile, is_corner[3];
} Producer;

static void locate_corner(Producer *producer, SpvBuiltIn index) {
  Module *module = producer->partner.module;
  Builder *body = &producer->partner.body;
  producer->index = load_built_in(&producer->partner, index, U32);
  const Id three = intern_u32(module, 3);
  const Id corner = operate(body, SpvOpUMod, producer->index, three);
  const Id triangle = operate(body, SpvOpUDiv, producer->index, three);
  producer->tile = operate(body, SpvOpUMod, triangle, intern_u32(module, TILE_COUNT));
  for (uint32_t i = 1; i < 3; i++) {
    const Id number = intern_u32(module, i);
    producer->is_corner[i] =
        build(body, SpvOpIEqual, intern_numeric(module, BOOL), OPERANDS(ID(corner), ID(number)));
  }
}

static Corners arbitrary_corners(Numeric numeric, uint32_t salt) {
  Corners corners;
  for (uint32_t i = 0; i < CORNER_COUNT; i++) {
    const uint32_t noise = (uint32_t)mix_bits(pair_key(salt, i) + 1);
    corners.bits[i] =
        numeric.kind == FLOATING ? (uint32_t)float_to_bits((int32_t)noise * 0x1p-28, 32) : noise;
  }
  return corners;
}

static Id choose_corner(Producer *producer, Numeric numeric, const Corners *corners) {
  Module *module = producer->partner.module;
  Builder *body = &producer->partner.body;
  const Numeric word = numeric.kind == FLOATING ? F32 : U32;
  const Id type = intern_numeric(module, word);
  const Id row_type = intern_numeric(module, (Numeric){word.kind, 32, TILE_COUNT});
  Id chosen = 0;
  for (uint32_t corner = 0; corner < 3; corner++) {
    Operand tiles[TILE_COUNT];
    for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
      tiles[tile] = ID(declare_global(module, SpvOpConstant, type,
                                      OPERANDS(LITERAL(corners->bits[3 * tile + corner]))));
    }
    const Id row =
        declare_global(module, SpvOpConstantComposite, row_type, (Operands){tiles, TILE_COUNT});
    const Id value =
        build(body, SpvOpVectorExtractDynamic, type, OPERANDS(ID(row), ID(producer->tile)));
    chosen = corner ? build(body, SpvOpSelect, type,
                            OPERANDS(ID(producer->is_corner[corner]), ID(value), ID(chosen)))
                    : value;
  }
  return convert(body, chosen, numeric);
}

static Id own_element(Producer *producer, Id variable, uint32_t length) {
  return length ? point_to_element(&producer->partner.body, variable, producer->index) : variable;
}

static Id declare_produced(Producer *producer, const InterfaceScalar *scalar) {
  Partner *partner = &producer->partner;
  Module *module = partner->module;
  if (is_built_in(scalar, SpvBuiltInPointCoord)) {
    const Id type = copy_type(partner, pointee_of(partner->tested->module, scalar->variable));
    const Id variable = build_variable(module, 0, SpvStorageClassOutput, type, 0);
    decorate(module, variable, SpvDecorationLocation,
             OPERANDS(LITERAL(producer->varyings->point_location)));
    module_add_operands(module, partner->entry_point, OPERANDS(ID(variable)));
    return variable;
  }
  const bool is_patch =
      has_qualifier(partner->tested->module, scalar->variable, SpvDecorationPatch);
  const uint32_t length = is_patch ? 0 : producer->length;
  return own_element(
      producer, mirror_variable(partner, scalar->variable, SpvStorageClassOutput, length), length);
}

static void produce_inputs(Producer *producer) {
  Partner *partner = &producer->partner;
  Shader *tested = partner->tested;
  const Varyings *varyings = producer->varyings;
  Id mirror = 0;
  for (uint32_t i = 0; i < tested->inputs.count; i++) {
    const InterfaceScalar *scalar = &tested->inputs.items[i];
    const Numeric numeric = scalar->leaf.numeric;
    if (!is_passed_on(scalar) && !(varyings && is_built_in(scalar, SpvBuiltInPointCoord))) continue;
    if (!scalar->slot) mirror = declare_produced(producer, scalar);
    if (!allow_access(partner, scalar)) continue;
    const Corners corners = varyings ? varyings->inputs[i] : arbitrary_corners(numeric, i);
    const Id pointer = point_to_scalar(&partner->body, tested, mirror,
                                       type_of_element(tested, scalar->variable), scalar->slot);
    store(&partner->body, pointer, choose_corner(producer, numeric, &corners));
  }
}

static void produce_position(Producer *producer) {
  Partner *partner = &producer->partner;
  Operand axes[4];
  for (uint32_t i = 0; i < 4; i++) {
    const Corners corners =
        producer->varyings ? producer->varyings->position[i] : arbitrary_corners(F32, ~i);
    axes[i] = ID(choose_corner(producer, F32, &corners));
  }
  const Id position = build(&partner->body, SpvOpCompositeConstruct,
                            intern_numeric(partner->module, VEC4), (Operands){axes, 4});
  const Id variable = declare_output(partner, SpvBuiltInPosition, VEC4, producer->length);
  store(&partner->body, own_element(producer, variable, producer->length), position);
}

static void make_vertex_producer(Module *module, Shader *tested, const Varyings *varyings) {
  Producer producer = {.varyings = varyings};
  Partner *partner = &producer.partner;
  begin_partner(partner, module, tested, SpvExecutionModelVertex);
  locate_corner(&producer, SpvBuiltInVertexIndex);
  if (tested->model != SpvExecutionModelTessellationEvaluation) produce_inputs(&producer);
  if (tested->model == SpvExecutionModelFragment) produce_position(&producer);
  if (!varyings && find_built_in(&tested->inputs, SpvBuiltInPointCoord)) {
    const Id size = convert(&partner->body, producer.index, F32);
    store(&partner->body, declare_output(partner, SpvBuiltInPointSize, F32, 0), size);
  }
  end_partner(partner);
}

/* Each mode may be in either stage of tessellation. */
static void complete_tessellation_modes(Partner *partner, uint32_t vertices) {
  static const SpvExecutionMode choices[][3] = {
      {SpvExecutionModeTriangles, SpvExecutionModeQuads, SpvExecutionModeIsolines},
      {SpvExecutionModeSpacingEqual, SpvExecutionModeSpacingFractionalEven,
       SpvExecutionModeSpacingFractionalOdd},
      {SpvExecutionModeVertexOrderCw, SpvExecutionModeVertexOrderCcw,
       SpvExecutionModeVertexOrderCcw}};
  declare_in_partner(partner, SpvCapabilityTessellation);
  for (size_t i = 0; i < LENGTH(choices); i++) {
    SpvExecutionMode mode = choices[i][0];
    for (size_t j = 1; j < 3; j++) {
      if (has_mode(partner->tested, choices[i][j])) mode = choices[i][j];
    }
    add_mode(partner, mode, NO_OPERANDS);
  }
  add_mode(partner, SpvExecutionModeOutputVertices, OPERANDS(LITERAL(vertices)));
}

static void produce_levels(Partner *partner, SpvBuiltIn which, uint32_t count, Id level) {
  const Id levels = declare_output(partner, which, F32, count);
  decorate(partner->module, levels, SpvDecorationPatch, NO_OPERANDS);
  for (uint32_t i = 0; i < count; i++) {
    const Id index = intern_u32(partner->module, i);
    store(&partner->body, point_to_element(&partner->body, levels, index), level);
  }
}

static void make_control_producer(Module *module, Shader *tested) {
  Producer producer = {.length = patch_size(tested)};
  Partner *partner = &producer.partner;
  begin_partner(partner, module, tested, SpvExecutionModelTessellationControl);
  complete_tessellation_modes(partner, producer.length);
  locate_corner(&producer, SpvBuiltInInvocationId);
  produce_inputs(&producer);
  const Id level = convert(&partner->body, load_built_in(partner, SpvBuiltInPrimitiveId, U32), F32);
  produce_levels(partner, SpvBuiltInTessLevelOuter, 4, level);
  produce_levels(partner, SpvBuiltInTessLevelInner, 2, level);
  end_partner(partner);
}

/* It has three invocations, and each makes a vertex and a triangle. */
static void begin_mesh(Producer *producer, Module *module, Shader *tested) {
  Partner *partner = &producer->partner;
  *producer = (Producer){.length = 3};
  begin_partner(partner, module, tested, SpvExecutionModelMeshEXT);
  add_extension(partner, SpvCapabilityMeshShadingEXT, "SPV_EXT_mesh_shader");
  add_mode(partner, SpvExecutionModeLocalSize, OPERANDS(LITERAL(3), LITERAL(1), LITERAL(1)));
  add_mode(partner, SpvExecutionModeOutputVertices, OPERANDS(LITERAL(3)));
  add_mode(partner, SpvExecutionModeOutputPrimitivesEXT, OPERANDS(LITERAL(3)));
  add_mode(partner, SpvExecutionModeOutputTrianglesEXT, NO_OPERANDS);
  const Id three = intern_u32(module, 3);
  build(&partner->body, SpvOpSetMeshOutputsEXT, 0, OPERANDS(ID(three), ID(three)));
  locate_corner(producer, SpvBuiltInLocalInvocationIndex);
  const Numeric triple = {UNSIGNED, 32, 3};
  const Id indices = declare_output(partner, SpvBuiltInPrimitiveTriangleIndicesEXT, triple, 3);
  const Id zero = intern_u32(module, 0);
  const Id one = intern_u32(module, 1);
  const Id triangle = build(&partner->body, SpvOpCompositeConstruct, intern_numeric(module, triple),
                            OPERANDS(ID(zero), ID(one), ID(producer->index)));
  store(&partner->body, own_element(producer, indices, 3), triangle);
}

static void make_mesh_producer(Module *module, Shader *tested) {
  Producer producer;
  begin_mesh(&producer, module, tested);
  produce_inputs(&producer);
  produce_position(&producer);
  end_partner(&producer.partner);
}

/* Stages after the tested one. They add up what they are given. */

static Id add_scalar(Partner *partner, Id sum, Id pointer) {
  const Id value = convert(&partner->body, load(&partner->body, pointer), F32);
  return sum ? operate(&partner->body, SpvOpFAdd, sum, value) : value;
}

static bool needs_flat(const Shader *tested, Id variable) {
  FOR_EACH (const InterfaceScalar, scalar, tested->outputs) {
    if (scalar->variable == variable && (scalar->flat || scalar->leaf.numeric.width == 64)) {
      return true;
    }
  }
  return false;
}

/* `vertex` chooses an element of each arrayed input. It is 0 in a fragment shader. */
static Id consume_outputs(Partner *partner, Id vertex) {
  Shader *tested = partner->tested;
  Id sum = intern_constant(partner->module, F32, 0);
  Id mirror = 0;
  FOR_EACH (const InterfaceScalar, scalar, tested->outputs) {
    if (vertex ? !is_passed_on(scalar) : scalar->site.space != SPACE_LOCATION) continue;
    if (!scalar->slot) {
      const uint32_t length = vertex ? arrayed_length(tested, scalar->variable) : 0;
      mirror = mirror_variable(partner, scalar->variable, SpvStorageClassInput, length);
      if (!vertex && needs_flat(tested, scalar->variable)) {
        decorate(partner->module, mirror, SpvDecorationFlat, NO_OPERANDS);
      }
      if (length) mirror = point_to_element(&partner->body, mirror, vertex);
    }
    if (!allow_access(partner, scalar)) continue;
    sum = add_scalar(partner, sum,
                     point_to_scalar(&partner->body, tested, mirror,
                                     type_of_element(tested, scalar->variable), scalar->slot));
  }
  return sum;
}

static void make_fragment_consumer(Module *module, Shader *tested) {
  Partner partner;
  begin_partner(&partner, module, tested, SpvExecutionModelFragment);
  add_mode(&partner, SpvExecutionModeOriginUpperLeft, NO_OPERANDS);
  const Id sum = consume_outputs(&partner, 0);
  const Id colour =
      build_variable(module, 0, SpvStorageClassOutput, intern_numeric(module, VEC4), 0);
  decorate(module, colour, SpvDecorationLocation, OPERANDS(LITERAL(0)));
  store(&partner.body, colour, construct(&partner, sum, 4));
  end_partner(&partner);
}

static void make_evaluation_consumer(Module *module, Shader *tested) {
  Partner partner;
  uint32_t vertices = 0;
  FOR_EACH (const InterfaceScalar, scalar, tested->outputs) {
    vertices = MAX(vertices, arrayed_length(tested, scalar->variable));
  }
  find_mode(tested, SpvExecutionModeOutputVertices, &vertices);
  begin_partner(&partner, module, tested, SpvExecutionModelTessellationEvaluation);
  complete_tessellation_modes(&partner, MAX(vertices, 1U));
  const Id patch = load_built_in(&partner, SpvBuiltInPrimitiveId, U32);
  const Id vertex = operate(&partner.body, SpvOpUMod, patch, intern_u32(module, MAX(vertices, 1U)));
  const Id position = construct(&partner, consume_outputs(&partner, vertex), 4);
  store(&partner.body, declare_output(&partner, SpvBuiltInPosition, VEC4, 0), position);
  end_partner(&partner);
}

/* Payloads, of tasks and of rays. */

typedef struct {
  Partner *partner;
  Id variable, type; /* The partner's, and the tested shader's type for it. */
  Id value;          /* A float to store, or the sum of what was loaded. */
  bool stores;
  uint32_t count;
} Payload;

static Payload mirror_payload(Partner *partner, Id variable, SpvStorageClass storage) {
  Module *module = partner->module;
  const Id type = variable ? pointee_of(partner->tested->module, variable) : 0;
  const Id copy = type ? copy_type(partner, type) : intern_numeric(module, F32);
  return (Payload){partner, build_variable(module, 0, storage, copy, 0), type};
}

static bool access_leaf(void *context, const Layout *leaf, uint32_t slot) {
  Payload *payload = context;
  Partner *partner = payload->partner;
  if (leaf->kind != LAYOUT_SCALAR || leaf->numeric.kind == BOOLEAN) return true;
  const Id pointer =
      point_to_scalar(&partner->body, partner->tested, payload->variable, payload->type, slot);
  if (payload->stores) {
    payload->value = operate(&partner->body, SpvOpFMul, payload->value, payload->value);
    store(&partner->body, pointer, convert(&partner->body, payload->value, leaf->numeric));
  } else {
    payload->value = add_scalar(partner, payload->value, pointer);
  }
  return ++payload->count < PAYLOAD_SCALARS;
}

static Id access_payload(Payload payload, Id value, bool stores) {
  Layouts *layouts = &payload.partner->tested->values.layouts;
  if (!payload.type) return value;
  payload.value = value;
  payload.stores = stores;
  const Member whole = {0, layout_in_cells(layouts, payload.type)};
  if (!layouts->too_large) visit_leaves(layouts, whole, 0, access_leaf, &payload);
  return payload.value;
}

static Payload mirror_task_payload(Partner *partner) {
  const SpvStorageClass storage = SpvStorageClassTaskPayloadWorkgroupEXT;
  const Id variable = variable_in(partner->tested, storage);
  return variable ? mirror_payload(partner, variable, storage) : (Payload){partner};
}

static Id load_first_axis(Partner *partner, SpvBuiltIn which) {
  const Id axes = load_built_in(partner, which, (Numeric){UNSIGNED, 32, 3});
  return build(&partner->body, SpvOpCompositeExtract, intern_numeric(partner->module, U32),
               OPERANDS(ID(axes), LITERAL(0)));
}

static void make_task_producer(Module *module, Shader *tested) {
  Partner partner;
  begin_partner(&partner, module, tested, SpvExecutionModelTaskEXT);
  add_extension(&partner, SpvCapabilityMeshShadingEXT, "SPV_EXT_mesh_shader");
  add_mode(&partner, SpvExecutionModeLocalSize, OPERANDS(LITERAL(1), LITERAL(1), LITERAL(1)));
  const Payload payload = mirror_task_payload(&partner);
  const Id group = load_first_axis(&partner, SpvBuiltInWorkgroupId);
  access_payload(payload, convert(&partner.body, group, F32), true);
  build(&partner.body, SpvOpEmitMeshTasksEXT, 0,
        OPERANDS(ID(group), ID(group), ID(group), ID(payload.variable)));
  module_remove(module, partner.body.before);
  end_partner(&partner);
}

static void make_mesh_consumer(Module *module, Shader *tested) {
  Producer mesh;
  Partner *partner = &mesh.partner;
  begin_mesh(&mesh, module, tested);
  const Id start = convert(&partner->body, mesh.index, F32);
  const Id position =
      construct(partner, access_payload(mirror_task_payload(partner), start, false), 4);
  const Id variable = declare_output(partner, SpvBuiltInPosition, VEC4, mesh.length);
  store(&partner->body, own_element(&mesh, variable, mesh.length), position);
  end_partner(partner);
}

static void trace_ray(Partner *partner, Id address, Id word, Id payload) {
  Builder *body = &partner->body;
  const Id type = intern_type(partner->module, SpvOpTypeAccelerationStructureKHR, NO_OPERANDS);
  const Id scene =
      build(body, SpvOpConvertUToAccelerationStructureKHR, type, OPERANDS(ID(address)));
  const Id length = convert(body, word, F32);
  const Id vector = construct(partner, length, 3);
  const Id start = intern_constant(partner->module, F32, 0);
  build(body, SpvOpTraceRayKHR, 0,
        OPERANDS(ID(scene), ID(word), ID(word), ID(word), ID(word), ID(word), ID(vector), ID(start),
                 ID(vector), ID(length), ID(payload)));
}

/* It never runs, so addresses serve it in place of descriptors. */
static void make_ray_generator(Module *module, Shader *tested) {
  const bool calls = tested->model == SpvExecutionModelCallableKHR;
  Partner partner;
  Builder *body = &partner.body;
  begin_partner(&partner, module, tested, SpvExecutionModelRayGenerationKHR);
  add_extension(&partner, SpvCapabilityRayTracingKHR, "SPV_KHR_ray_tracing");
  add_extension(&partner, SpvCapabilityPhysicalStorageBufferAddresses,
                "SPV_KHR_physical_storage_buffer");
  module_set_operand(module, section_start(module, SECTION_MEMORY_MODEL), 0,
                     SpvAddressingModelPhysicalStorageBuffer64);
  const Id incoming = variable_in(tested, calls ? SpvStorageClassIncomingCallableDataKHR
                                                : SpvStorageClassIncomingRayPayloadKHR);
  const Payload payload = mirror_payload(
      &partner, incoming, calls ? SpvStorageClassCallableDataKHR : SpvStorageClassRayPayloadKHR);
  const Id word = load_first_axis(&partner, SpvBuiltInLaunchIdKHR);
  const Id address = construct(&partner, word, 2);
  const Id start = convert(body, word, F32);
  access_payload(payload, start, true);
  if (calls) build(body, SpvOpExecuteCallableKHR, 0, OPERANDS(ID(word), ID(payload.variable)));
  if (!calls) trace_ray(&partner, address, word, payload.variable);
  const Id sum = access_payload(payload, start, false);
  const Id type =
      intern_pointer(module, SpvStorageClassPhysicalStorageBuffer, intern_numeric(module, F32));
  const Id sink = build(body, SpvOpBitcast, type, OPERANDS(ID(address)));
  build(body, SpvOpStore, 0,
        OPERANDS(ID(sink), ID(sum), LITERAL(SpvMemoryAccessAlignedMask), LITERAL(4)));
  end_partner(&partner);
}

uint32_t make_partners(Shader *tested, const Varyings *varyings, Module partners[MAX_PARTNERS]) {
  Module *next = partners;
  switch (tested->model) {
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelRayGenerationKHR: break;
    case SpvExecutionModelVertex: make_fragment_consumer(next++, tested); break;
    case SpvExecutionModelTessellationControl:
      make_vertex_producer(next++, tested, NULL);
      make_evaluation_consumer(next++, tested);
      break;
    case SpvExecutionModelTessellationEvaluation:
      make_vertex_producer(next++, tested, NULL);
      make_control_producer(next++, tested);
      make_fragment_consumer(next++, tested);
      break;
    case SpvExecutionModelGeometry:
      make_vertex_producer(next++, tested, NULL);
      make_fragment_consumer(next++, tested);
      break;
    case SpvExecutionModelFragment:
      if (needs_mesh(tested)) {
        make_mesh_producer(next++, tested);
      } else {
        make_vertex_producer(next++, tested, varyings);
      }
      break;
    case SpvExecutionModelTaskEXT: make_mesh_consumer(next++, tested); break;
    case SpvExecutionModelMeshEXT:
      if (variable_in(tested, SpvStorageClassTaskPayloadWorkgroupEXT)) {
        make_task_producer(next++, tested);
      }
      make_fragment_consumer(next++, tested);
      break;
    default: make_ray_generator(next++, tested); break;
  }
  return (uint32_t)(next - partners);
}
