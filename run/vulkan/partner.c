#include "run/vulkan/partner.h"

#include "ir/intern.h"

/* What the copies of types may need. */
static const SpvCapability type_capabilities[] = {
    SpvCapabilityFloat64, SpvCapabilityInt64, SpvCapabilityFloat16,
    SpvCapabilityInt16,   SpvCapabilityInt8,  SpvCapabilityStorageInputOutput16};

/* Those by which interfaces match, with the number of their arguments. */
static const struct {
  SpvDecoration decoration;
  uint32_t arguments;
} matched[] = {{SpvDecorationBlock},           {SpvDecorationPatch},
               {SpvDecorationPerPrimitiveEXT}, {SpvDecorationLocation, 1},
               {SpvDecorationComponent, 1},    {SpvDecorationBuiltIn, 1}};

void declare_in_partner(Partner *partner, SpvCapability capability) {
  if (has_capability(partner->module, capability)) return;
  module_append(partner->module, SECTION_CAPABILITIES, SpvOpCapability, 0, 0,
                OPERANDS(LITERAL(capability)));
}

void add_extension(Partner *partner, SpvCapability capability, const char *name) {
  Module *module = partner->module;
  declare_in_partner(partner, capability);
  if (has_extension(module, name)) return;
  module_add_string(
      module, module_append(module, SECTION_EXTENSIONS, SpvOpExtension, 0, 0, NO_OPERANDS), name);
  module->version = SPIRV_VERSION(1, 4);
}

void add_mode(Partner *partner, SpvExecutionMode mode, Operands arguments) {
  Module *module = partner->module;
  const Id function = operand_at(module, partner->entry_point, 1);
  const Handle handle = module_append(module, SECTION_EXECUTION_MODES, SpvOpExecutionMode, 0, 0,
                                      OPERANDS(ID(function), LITERAL(mode)));
  module_add_operands(module, handle, arguments);
}

void begin_partner(Partner *partner, Module *module, Shader *tested, SpvExecutionModel model) {
  uint32_t header[] = {SpvMagicNumber, SPIRV_VERSION(1, 3), 0, 1, 0};
  Error ignored;
  module_read(module, &(Words){header, LENGTH(header)}, tested->module->environment, &ignored);
  *partner = (Partner){tested, module};
  declare_in_partner(partner, SpvCapabilityShader);
  for (size_t i = 0; i < LENGTH(type_capabilities); i++) {
    if (has_capability(tested->module, type_capabilities[i])) {
      declare_in_partner(partner, type_capabilities[i]);
    }
  }
  module_append(module, SECTION_MEMORY_MODEL, SpvOpMemoryModel, 0, 0,
                OPERANDS(LITERAL(SpvAddressingModelLogical), LITERAL(SpvMemoryModelGLSL450)));
  const Id function = build_function(module, 0, &(Words){0}, &partner->body);
  partner->body.before =
      module_insert(module, partner->body.before, SpvOpReturn, 0, 0, NO_OPERANDS);
  partner->entry_point = module_append(module, SECTION_ENTRY_POINTS, SpvOpEntryPoint, 0, 0,
                                       OPERANDS(LITERAL(model), ID(function)));
  module_add_string(module, partner->entry_point, "partner");
}

void end_partner(Partner *partner) { map_free(&partner->copies); }

static void copy_decorations(Partner *partner, Id from, Id to, uint32_t member) {
  Module *module = partner->module;
  for (size_t i = 0; i < LENGTH(matched); i++) {
    const SpvDecoration decoration = matched[i].decoration;
    uint32_t value = 0;
    if (!find_decoration(partner->tested->module, from, member, decoration, &value)) continue;
    if (decoration == SpvDecorationPerPrimitiveEXT) {
      add_extension(partner, SpvCapabilityMeshShadingEXT, "SPV_EXT_mesh_shader");
    }
    const Handle handle =
        member == WHOLE
            ? module_append(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0, OPERANDS(ID(to)))
            : module_append(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
                            OPERANDS(ID(to), LITERAL(member)));
    const Operand operands[] = {LITERAL(decoration), LITERAL(value)};
    module_add_operands(module, handle, (Operands){operands, 1 + matched[i].arguments});
  }
}

static Id copy_struct(Partner *partner, Id type) {
  const Module *tested = partner->tested->module;
  OperandList members = {0};
  for (uint32_t i = 0; i < member_count(tested, type); i++) {
    ARRAY_PUSH(members, ID(copy_type(partner, member_type(tested, type, i))));
  }
  const Id copy =
      declare_global(partner->module, SpvOpTypeStruct, 0, (Operands){members.items, members.count});
  copy_decorations(partner, type, copy, WHOLE);
  for (uint32_t i = 0; i < members.count; i++) copy_decorations(partner, type, copy, i);
  ARRAY_FREE(members);
  return copy;
}

static Id copy_new_type(Partner *partner, Id type) {
  const Module *tested = partner->tested->module;
  Module *module = partner->module;
  const Numeric numeric = type_info(tested, type).numeric;
  if (numeric.kind) return intern_numeric(module, numeric);
  const SpvOp shape = opcode_of(tested, type);
  if (shape == SpvOpTypeStruct) return copy_struct(partner, type);
  /* What else a payload may hold is an address. */
  if (shape != SpvOpTypeArray && shape != SpvOpTypeMatrix) {
    return intern_numeric(module, (Numeric){UNSIGNED, 32, 2});
  }
  const Id element = copy_type(partner, member_type(tested, type, 0));
  return shape == SpvOpTypeArray
             ? intern_array(module, element,
                            map_get(&partner->tested->values.layouts.lengths, type))
             : intern_type(module, shape,
                           OPERANDS(ID(element), LITERAL(member_count(tested, type))));
}

Id copy_type(Partner *partner, Id type) {
  if (!map_get(&partner->copies, type)) {
    map_put(&partner->copies, type, copy_new_type(partner, type));
  }
  return map_get(&partner->copies, type);
}

Id mirror_variable(Partner *partner, Id variable, SpvStorageClass storage, uint32_t length) {
  Module *module = partner->module;
  const Id element = copy_type(partner, type_of_element(partner->tested, variable));
  const Id mirror = build_variable(module, 0, storage,
                                   length ? intern_array(module, element, length) : element, 0);
  copy_decorations(partner, variable, mirror, WHOLE);
  module_add_operands(module, partner->entry_point, OPERANDS(ID(mirror)));
  return mirror;
}

Id declare_built_in(Module *module, SpvBuiltIn which, SpvStorageClass storage, Id type) {
  const Id variable = build_variable(module, 0, storage, type, 0);
  decorate(module, variable, SpvDecorationBuiltIn, OPERANDS(LITERAL(which)));
  return variable;
}

Id point_to_element(Builder *builder, Id pointer, Id index) {
  Module *module = builder->module;
  const Id type = intern_pointer(module, storage_of(module, pointer),
                                 member_type(module, pointee_of(module, pointer), 0));
  return build(builder, SpvOpAccessChain, type, OPERANDS(ID(pointer), ID(index)));
}

Id load(Builder *builder, Id pointer) {
  return build(builder, SpvOpLoad, pointee_of(builder->module, pointer), OPERANDS(ID(pointer)));
}

void store(Builder *builder, Id pointer, Id value) {
  build(builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(value)));
}

Id operate(Builder *builder, SpvOp opcode, Id a, Id b) {
  return build(builder, opcode, type_of(builder->module, a), OPERANDS(ID(a), ID(b)));
}

static SpvOp conversion(Numeric from, Numeric to) {
  if (from.kind == FLOATING) return to.kind == FLOATING ? SpvOpFConvert : SpvOpConvertFToU;
  if (to.kind == FLOATING) return SpvOpConvertUToF;
  return from.width == to.width ? SpvOpBitcast : SpvOpSConvert;
}

Id convert(Builder *builder, Id value, Numeric to) {
  const Numeric from = numeric_of(builder->module, value);
  if (is_same_numeric(from, to)) return value;
  if ((from.kind == FLOATING) != (to.kind == FLOATING) && (from.width != 32 || to.width != 32)) {
    const Id widened = convert(builder, value, (Numeric){from.kind, 32, 1});
    return convert(builder, convert(builder, widened, (Numeric){to.kind, 32, 1}), to);
  }
  const SpvOp opcode = conversion(from, to);
  return build(builder, opcode, intern_numeric(builder->module, to), OPERANDS(ID(value)));
}
