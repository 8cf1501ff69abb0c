/* Reading a built-in input, which no optimizer can know the value of. */
#include "facts/definedness.h"
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/built_ins/built_in.h"
#include "transforms/built_ins/kinds.def"

enum {
  WORKGROUPS = STAGE_COMPUTE | STAGE_TASK | STAGE_MESH,
  TESSELLATION = STAGE_TESSELLATION_CONTROL | STAGE_TESSELLATION_EVALUATION,
  CLASSIC_GRAPHICS = STAGE_VERTEX | TESSELLATION | STAGE_GEOMETRY | STAGE_FRAGMENT,
};

typedef enum {
  UNSURE = 1 << 0, /* Its value may be undefined, or change while an invocation runs. */
  IN_ARRAY = 1 << 1,
} InputFlag;

typedef struct {
  const char *name;
  SpvBuiltIn which;
  Numeric numeric;
  uint32_t stages;
  SpvCapability capability;
  uint32_t flags;
} Input;

#define INPUT(name, kind, components, stages, capability, flags)                                  \
  {                                                                                               \
#name, SpvBuiltIn##name,                                                                      \
        {kind, (kind) == BOOLEAN ? 1 : 32, components }, stages, SpvCapability##capability, flags \
  }

/* Left out: SampleId and SamplePosition, which turn on per-sample shading; what an earlier stage
 * would have to write; and subgroups in stages where a device need not have them. */
static const Input inputs[] = {
    INPUT(NumWorkgroups, UNSIGNED, 3, WORKGROUPS, Shader, 0),
    INPUT(WorkgroupId, UNSIGNED, 3, WORKGROUPS, Shader, 0),
    INPUT(LocalInvocationId, UNSIGNED, 3, WORKGROUPS, Shader, 0),
    INPUT(GlobalInvocationId, UNSIGNED, 3, WORKGROUPS, Shader, 0),
    INPUT(LocalInvocationIndex, UNSIGNED, 1, WORKGROUPS, Shader, 0),
    INPUT(NumSubgroups, UNSIGNED, 1, STAGE_COMPUTE, GroupNonUniform, 0),
    INPUT(SubgroupId, UNSIGNED, 1, STAGE_COMPUTE, GroupNonUniform, 0),
    INPUT(SubgroupSize, UNSIGNED, 1, STAGE_COMPUTE, GroupNonUniform, 0),
    INPUT(SubgroupLocalInvocationId, UNSIGNED, 1, STAGE_COMPUTE, GroupNonUniform, 0),
    INPUT(VertexIndex, UNSIGNED, 1, STAGE_VERTEX, Shader, 0),
    INPUT(InstanceIndex, UNSIGNED, 1, STAGE_VERTEX, Shader, 0),
    INPUT(BaseVertex, UNSIGNED, 1, STAGE_VERTEX, DrawParameters, 0),
    INPUT(BaseInstance, UNSIGNED, 1, STAGE_VERTEX, DrawParameters, 0),
    INPUT(DrawIndex, UNSIGNED, 1, STAGE_VERTEX, DrawParameters, 0),
    INPUT(PatchVertices, UNSIGNED, 1, TESSELLATION, Tessellation, 0),
    INPUT(TessCoord, FLOATING, 3, STAGE_TESSELLATION_EVALUATION, Tessellation, 0),
    INPUT(InvocationId, UNSIGNED, 1, STAGE_TESSELLATION_CONTROL | STAGE_GEOMETRY, Shader, 0),
    INPUT(PrimitiveId, UNSIGNED, 1, TESSELLATION | STAGE_GEOMETRY, Shader, 0),
    INPUT(FragCoord, FLOATING, 4, STAGE_FRAGMENT, Shader, 0),
    INPUT(FrontFacing, BOOLEAN, 1, STAGE_FRAGMENT, Shader, 0),
    INPUT(PointCoord, FLOATING, 2, STAGE_FRAGMENT, Shader, UNSURE),
    INPUT(HelperInvocation, BOOLEAN, 1, STAGE_FRAGMENT, Shader, UNSURE),
    INPUT(SampleMask, UNSIGNED, 1, STAGE_FRAGMENT, Shader, UNSURE | IN_ARRAY),
    INPUT(ViewIndex, UNSIGNED, 1, CLASSIC_GRAPHICS, MultiView, 0),
    INPUT(DeviceIndex, UNSIGNED, 1, CLASSIC_GRAPHICS | WORKGROUPS, DeviceGroup, 0),
    INPUT(LaunchIdKHR, UNSIGNED, 3, STAGE_RAY_TRACING, RayTracingKHR, 0),
    INPUT(LaunchSizeKHR, UNSIGNED, 3, STAGE_RAY_TRACING, RayTracingKHR, 0),
};

static bool is_legal_in(const Module *module, const Input *input, Id function) {
  if (!runs_only_in(module, function, input->stages) ||
      !has_capability(module, input->capability)) {
    return false;
  }
  switch (input->which) {
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex: return module->environment.target->client != CLIENT_OPENGL;
    case SpvBuiltInNumWorkgroups: return !has_capability(module, SpvCapabilityMeshShadingNV);
    /* From then on a load of it should be volatile. */
    case SpvBuiltInHelperInvocation: return module->version < SPIRV_VERSION(1, 6);
    /* A device may answer it by shading every pixel. */
    case SpvBuiltInSampleMask: return !has_capability(module, SpvCapabilityFragmentShadingRateKHR);
    default: return true;
  }
}

static bool needs_flat(const Module *module, const Input *input, Id function) {
  return is_integer(input->numeric) && (callers_of(module, function)->stages & STAGE_FRAGMENT);
}

static bool forbids_flat(const Module *module, Id function) {
  return (callers_of(module, function)->stages & STAGE_VERTEX) != 0;
}

/* Outside Vulkan a built-in may have any type. */
static bool has_usual_type(const Module *module, const Input *input, const BuiltIn *built_in) {
  const bool arrayed = opcode_of(module, built_in->type) == SpvOpTypeArray;
  const Numeric numeric =
      type_info(module, arrayed ? member_type(module, built_in->type, 0) : built_in->type).numeric;
  if (built_in->member != WHOLE && is_array_type(module, pointee_of(module, built_in->variable))) {
    return false;
  }
  return arrayed == ((input->flags & IN_ARRAY) != 0) &&
         (is_same_numeric(numeric, input->numeric) ||
          is_same_numeric(with_other_sign(numeric), input->numeric));
}

static bool is_used_by_some_caller(const Module *module, Id function, Id variable) {
  FOR_EACH (const Handle, entry_point, callers_of(module, function)->entry_points) {
    if (is_used_by(module, *entry_point, variable)) return true;
  }
  return false;
}

typedef struct {
  BuiltIns all;
  Id function;
} Search;

/* Finds where the function can read an input, or leaves `source` zeroed if it must be declared.
 * False if neither can be done without a duplicate in some interface, or against a rule on Flat. */
static bool find_source(const Module *module, const Input *input, const Search *search,
                        BuiltIn *source) {
  const Id function = search->function;
  const bool flat = needs_flat(module, input, function);
  uint32_t in_use = 0;
  *source = (BuiltIn){0};
  FOR_EACH (const BuiltIn, built_in, search->all) {
    if (built_in->which != input->which || built_in->storage != SpvStorageClassInput) continue;
    const bool usual = has_usual_type(module, input, built_in);
    if (usual && is_used_by_every_caller(module, function, built_in->variable)) {
      *source = *built_in;
      return true;
    }
    const bool used = is_used_by_some_caller(module, function, built_in->variable);
    const bool shareable = usual && is_bare_input(module, built_in) &&
                           (has_decoration(module, built_in->variable, SpvDecorationFlat)
                                ? !forbids_flat(module, function)
                                : !flat);
    in_use += used;
    if (used || (!in_use && !source->variable)) *source = shareable ? *built_in : (BuiltIn){0};
  }
  if (flat && forbids_flat(module, function)) return false;
  return in_use == 0 || (in_use == 1 && source->variable);
}

static bool can_read(const Step *step, const void *row, const void *context) {
  const Search *search = context;
  BuiltIn source;
  return is_legal_in(step->module, row, search->function) &&
         find_source(step->module, row, search, &source);
}

static BuiltIn declare_input(Step *step, const Input *input, Id function, bool is_signed) {
  Module *module = step->module;
  const bool flat = needs_flat(module, input, function);
  const Numeric other = with_other_sign(input->numeric);
  Id type = intern_numeric(module, is_signed && is_usable(module, other) ? other : input->numeric);
  if (input->flags & IN_ARRAY) type = intern_array(module, type, 1);
  const Id variable = build_variable(module, 0, SpvStorageClassInput, type, 0);
  decorate(module, variable, SpvDecorationBuiltIn, OPERANDS(LITERAL(input->which)));
  if (flat) decorate(module, variable, SpvDecorationFlat, NO_OPERANDS);
  if (is_constant_input(module, variable)) {
    facts_mark_holds_defined(step->facts, variable);
    facts_mark_run_time(step->facts, variable);
  }
  return (BuiltIn){input->which, SpvStorageClassInput, variable, WHOLE, type};
}

static bool gives_steady_value(const Step *step, const Input *input, const BuiltIn *source) {
  const Module *module = step->module;
  const Id block = pointee_of(module, source->variable);
  static const SpvDecoration weakening[] = {SpvDecorationRelaxedPrecision, SpvDecorationVolatile};
  for (size_t i = 0; i < LENGTH(weakening); i++) {
    if (has_decoration(module, source->variable, weakening[i]) ||
        has_member_decoration(module, block, source->member, weakening[i])) {
      return false;
    }
  }
  return !(input->flags & UNSURE) &&
         !facts_say(step->facts, source->variable, FACT_IRRELEVANT_PART);
}

/* Ends with a scalar, which is what guards take. */
static void build_read(Step *step, Place place, const Input *input, const BuiltIn *source,
                       const AddBuiltinInput *message) {
  Module *module = step->module;
  const bool vector = input->numeric.components > 1;
  const bool extracts = vector && message->whole_load;
  Operand chain[3] = {ID(source->variable)};
  uint32_t length = 1;
  Id type = source->type;
  if (source->member != WHOLE) chain[length++] = ID(intern_u32(module, source->member));
  if ((vector && !extracts) || (input->flags & IN_ARRAY)) {
    chain[length++] = ID(intern_u32(module, message->component));
    type = member_type(module, type, 0);
  }
  Builder builder = builder_at(step, place);
  const Id pointer = length == 1 ? source->variable
                                 : build(&builder, SpvOpAccessChain,
                                         intern_pointer(module, SpvStorageClassInput, type),
                                         (Operands){chain, length});
  const Id value = build(&builder, SpvOpLoad, type, OPERANDS(ID(pointer)));
  if (extracts) {
    build(&builder, SpvOpCompositeExtract, member_type(module, type, 0),
          OPERANDS(ID(value), LITERAL(message->component)));
  }
  if (gives_steady_value(step, input, source)) {
    facts_mark_defined(step->facts, value);
    facts_mark_run_time(step->facts, value);
  } else {
    facts_mark_irrelevant(step->facts, value);
  }
}

static bool may_read_globals(const Step *step, Place place, const void *context) {
  (void)context;
  return !callers_of(step->module, place.function)->pure;
}

static uint32_t draw_component(Random *random) { return random_below(random, 4); }

static bool is_component(const Step *step, uint32_t number, const void *context) {
  (void)step;
  const Input *input = context;
  return number < input->numeric.components;
}

/* Returns the input, or null. */
static const Input *pick_input(Step *step, char **field, Id function, BuiltIn *source) {
  Search search = {list_built_ins(step->module), function};
  const Input *input = pick_row(step, field, TABLE(inputs), can_read, &search);
  if (input) find_source(step->module, input, &search, source);
  ARRAY_FREE(search.all);
  return input;
}

bool add_builtin_input(Step *step, AddBuiltinInput *message) {
  Place place;
  BuiltIn source;
  uint32_t component = 0;
  if (!pick_place(step, &message->before, may_read_globals, NULL, &place)) return false;
  const Input *input = pick_input(step, &message->built_in, place.function, &source);
  if (!input) return false;
  const bool listed =
      source.variable && is_used_by_every_caller(step->module, place.function, source.variable);
  const bool is_signed = pick_flag(step, &message->is_signed, is_integer(input->numeric) ? 40 : 0);
  const bool unused = pick_flag(step, &message->unused, listed ? 0 : 25);
  if (unused && listed) return refuse(step, &message->unused);
  if (!pick_number(step, &message->component, draw_component, is_component, input, &component)) {
    return false;
  }
  pick_flag(step, &message->whole_load, input->numeric.components > 1 ? 50 : 0);

  if (!source.variable) source = declare_input(step, input, place.function, is_signed);
  add_to_interfaces(step->module, place.function, source.variable);
  if (!unused) build_read(step, place, input, &source, message);
  return true;
}
