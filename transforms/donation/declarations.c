/* A donor's types, constants and global variables, and the values that replace what is lost. */
#include "transforms/donation/import.h"
#include "transforms/shared/domains.h"
#include "transforms/shared/physical.h"
#include "transforms/shared/workgroup.h"

enum {
  MAX_LENGTH = 16,
  UNKNOWN_LENGTH = 8,
  MAX_TYPE_SIZE = 4096,
  /* Once a step has made this many instructions, made-up composites are zeros. */
  LAVISH_INSTRUCTIONS = 700
};

static Id remember(Import *import, Id id, Id imported) {
  map_put(&import->ids, id, imported);
  return imported;
}

void name_parts(Import *import, Handle first, uint64_t name) {
  Variant *variant = import->step->variant;
  for (Handle handle = first; handle < import->module->instructions.count; handle++) {
    if (!origin_of(variant, handle).part) variant_name_part(variant, handle, name);
  }
}

/* Types. They lose their layouts, and arrays are cut short. */

/* No instruction makes a composite of logical pointers. */
static Id import_member(Import *import, Id type, uint32_t index) {
  const Module *donor = import->donor;
  const Id member = member_type(donor, type, index);
  return opcode_of(donor, member) == SpvOpTypePointer && !is_physical_type(donor, member)
             ? 0
             : import_type(import, member);
}

/* A word holds the place of a member that is left out. */
static Id import_struct(Import *import, Id type) {
  OperandList members = {0};
  for (uint32_t i = 0; i < member_count(import->donor, type); i++) {
    const Id member = import_member(import, type, i);
    const Id kept = member ? member : intern_numeric(import->module, U32);
    ARRAY_PUSH(members, ID(kept));
  }
  const Operands operands = {members.items, members.count};
  const Id imported = members.count || import->keeps_types
                          ? intern_type(import->module, SpvOpTypeStruct, operands)
                          : 0;
  ARRAY_FREE(members);
  return imported;
}

static Id translate_type(Import *import, Id type) {
  Module *module = import->module;
  const SpvOp opcode = opcode_of(import->donor, type);
  const Numeric numeric = type_info(import->donor, type).numeric;
  if (numeric.kind) {
    /* The bound on live floats is too wide for halves. */
    const bool is_narrow = numeric.kind != BOOLEAN && numeric.width < 32 &&
                           !(import->keeps_types && is_integer(numeric));
    return is_usable(module, numeric) && !(import->live && is_narrow)
               ? intern_numeric(module, numeric)
               : 0;
  }
  if (opcode == SpvOpTypeStruct) return import_struct(import, type);
  if (opcode == SpvOpTypePointer) return import_pointer_type(import, type);
  const uint32_t count = member_count(import->donor, type);
  const Id member = import_member(import, type, 0);
  if (!member || opcode == SpvOpTypeVector) return 0;
  if (opcode == SpvOpTypeMatrix) {
    return intern_type(module, opcode, OPERANDS(ID(member), LITERAL(count)));
  }
  return intern_array(module, member, count ? MIN(count, (uint32_t)MAX_LENGTH) : UNKNOWN_LENGTH);
}

Id import_type(Import *import, Id type) {
  Id imported = 0;
  if (!type || map_find(&import->ids, type, &imported)) return imported;
  imported = translate_type(import, type);
  const uint32_t size = import->keeps_types ? extent_of(import->module, imported).size
                                            : type_info(import->module, imported).size;
  return remember(import, type, size <= MAX_TYPE_SIZE ? imported : 0);
}

Id import_parameter_type(Import *import, Id type) {
  const Module *donor = import->donor;
  if (opcode_of(donor, type) != SpvOpTypePointer ||
      operand_of(donor, type, 0) != SpvStorageClassFunction) {
    const Id imported = import_type(import, type);
    /* Validators disagree on how an array of physical pointers is decorated. */
    return is_array_type(donor, type) && holds_pointer(import->module, imported) ? 0 : imported;
  }
  const Id pointee = import_type(import, operand_of(donor, type, 1));
  return pointee ? intern_pointer(import->module, SpvStorageClassFunction, pointee) : 0;
}

/* Constants. Undefined values are zeros. Specialization constants take their defaults, or else lose
 * their SpecIds, so that no application changes them. */

static Id import_scalar(Import *import, Id constant, Numeric numeric) {
  const Module *donor = import->donor;
  const uint64_t bits = pair_key(operand_of(donor, constant, 1), operand_of(donor, constant, 0));
  const uint64_t magnitude = bits & width_mask(numeric.width - 1);
  if (import->live && numeric.kind == FLOATING &&
      magnitude > power_bits(numeric.width, LARGEST_EXPONENT)) {
    return power_of_two(import->module, numeric, LARGEST_EXPONENT, magnitude != bits);
  }
  return intern_constant(import->module, numeric, bits);
}

OperandList import_constituents(Import *import, Handle handle, Id type) {
  Module *module = import->module;
  const bool is_vector = opcode_of(module, type) == SpvOpTypeVector;
  const uint32_t count =
      is_vector ? operands_at(import->donor, handle).count : member_count(module, type);
  OperandList list = {0};
  for (uint32_t i = 0; i < count; i++) {
    Id member = import_id(import, operand_at(import->donor, handle, i));
    /* Older validators let a constant vector have components of the other signedness. */
    const bool is_part_of_vector = is_vector && numeric_of(module, member).components > 1;
    if (!is_part_of_vector && type_of(module, member) != member_type(module, type, i)) {
      member = zeros_of(import, member_type(module, type, i));
    }
    ARRAY_PUSH(list, ID(member));
  }
  return list;
}

static Id declare_list(Module *module, SpvOp opcode, Id type, OperandList list) {
  const Id id = declare_global(module, opcode, type, (Operands){list.items, list.count});
  ARRAY_FREE(list);
  return id;
}

static Id import_specialized_scalar(Import *import, Id constant, Numeric numeric) {
  Module *module = import->module;
  const Handle value = definition_of(module, import_scalar(import, constant, numeric));
  const Operands words = operands_at(module, value);
  OperandList list = {0};
  ARRAY_COPY(list, words);
  return declare_list(module, SpvOpSpecConstant, type_at(module, value), list);
}

/* Only an operation that is defined for all operands, since it is worked out even in dead code. */
static Id import_specialized_operation(Import *import, Id constant, Id type) {
  Module *module = import->module;
  const Operands operands = operands_at(import->donor, definition_of(import->donor, constant));
  const OpcodeInfo *info = opcode_info(operands.items[0].word);
  bool possible = (info->traits & TRAIT_SPECIALIZABLE) && (info->traits & TRAIT_COMPONENTWISE);
  OperandList list = {0};
  ARRAY_COPY(list, operands);
  for (uint32_t i = 1; possible && i < list.count; i++) {
    const Id operand = list.items[i].word = import_id(import, list.items[i].word);
    possible = operand_info(info, i - 1).domain == DOMAIN_ANY && operand &&
               numeric_of(module, operand).components == type_info(module, type).numeric.components;
  }
  if (possible) return declare_list(module, SpvOpSpecConstantOp, type, list);
  ARRAY_FREE(list);
  return zeros_of(import, type);
}

static Id import_composite(Import *import, Id constant, Id type) {
  const OperandList members =
      import_constituents(import, definition_of(import->donor, constant), type);
  SpvOp opcode = SpvOpConstantComposite;
  FOR_EACH (const Operand, member, members) {
    if (is_between(opcode_of(import->module, member->word), SpvOpSpecConstantTrue,
                   SpvOpSpecConstantOp)) {
      opcode = SpvOpSpecConstantComposite;
    }
  }
  return declare_list(import->module, opcode, type, members);
}

static Id import_constant(Import *import, Id constant) {
  Module *module = import->module;
  const Id type = import_type(import, type_of(import->donor, constant));
  const Numeric numeric = type_info(module, type).numeric;
  if (!type) return 0;
  const SpvOp opcode = opcode_of(import->donor, constant);
  if (import->keeps_types) {
    if (opcode == SpvOpSpecConstant) return import_specialized_scalar(import, constant, numeric);
    if (opcode == SpvOpSpecConstantOp) return import_specialized_operation(import, constant, type);
    if (opcode == SpvOpSpecConstantTrue || opcode == SpvOpSpecConstantFalse) {
      return declare_global(module, opcode, type, NO_OPERANDS);
    }
  }
  switch (opcode) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue: return intern_constant(module, numeric, true);
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse: return intern_constant(module, numeric, false);
    case SpvOpConstant:
    case SpvOpSpecConstant: return import_scalar(import, constant, numeric);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite: return import_composite(import, constant, type);
    default: return zeros_of(import, type);
  }
}

/* Variables. */

/* Plain accesses to shared memory would race, so only dead code keeps any. */
static Id import_global_variable(Import *import, Id variable) {
  Module *module = import->module;
  const Module *donor = import->donor;
  const Id pointee = import_type(import, pointee_of(donor, variable));
  if (!pointee) return 0;
  ARRAY_PUSH(import->variables, variable);
  if (holds_pointer(module, pointee)) {
    return build_variable(module, 0, SpvStorageClassPrivate, pointee, 0);
  }
  const SpvStorageClass storage = storage_of(donor, variable);
  const bool was_shared =
      storage == SpvStorageClassWorkgroup ||
      (storage == SpvStorageClassStorageBuffer && import->keeps_variable_pointers) ||
      (map_get(&import->uses, variable) & USE_ATOMIC);
  if (was_shared && !import->live && import->has_workgroup &&
      has_room_in_workgroup(import->step->variant, type_info(module, pointee).size)) {
    return build_variable(module, 0, SpvStorageClassWorkgroup, pointee, 0);
  }
  const Id initializer = import_id(import, operand_of(donor, variable, 1));
  return build_variable(module, 0, SpvStorageClassPrivate, pointee,
                        initializer ? initializer : intern_null(module, pointee));
}

Id import_id(Import *import, Id id) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_of(donor, id);
  const Handle first = import->module->instructions.count;
  Id imported = 0;
  if (!id || map_find(&import->ids, id, &imported)) return imported;
  if (opcode == SpvOpLabel) return remember(import, id, module_fresh_id(import->module));
  if (opcode != SpvOpUndef && !is_global(donor, id)) return 0;
  imported =
      opcode == SpvOpVariable ? import_global_variable(import, id) : import_constant(import, id);
  name_parts(import, first, id);
  return remember(import, id, imported);
}

Id import_as(Import *import, Id id, Id type) {
  const Id imported = import_id(import, id);
  return type_of(import->module, imported) == type ? imported : zeros_of(import, type);
}

Id own_word(Import *import, Id *variable, SpvStorageClass storage, Numeric numeric) {
  Module *module = import->module;
  if (*variable) return *variable;
  const Id zero = storage == SpvStorageClassPrivate ? intern_constant(module, numeric, 0) : 0;
  *variable = build_variable(module, 0, storage, intern_numeric(module, numeric), zero);
  name_parts(import, definition_of(module, *variable), pair_key(storage, numeric.kind));
  return *variable;
}

/* Made-up values. Each takes other bits of the word, few enough for a small float. */

static Id make_up_scalar(Import *import, Id type, Id word) {
  Module *module = import->module;
  const Numeric numeric = type_info(module, type).numeric;
  const Id mask =
      intern_u32(module, (uint32_t)(mix_bits(++import->salt) & width_mask(LARGEST_EXPONENT)) | 1);
  const Operands both = OPERANDS(ID(word), ID(mask));
  if (numeric.kind == BOOLEAN) return emit(import, SpvOpULessThan, type, both);
  if (is_integer(numeric) && numeric.width == 32) return emit(import, SpvOpBitwiseAnd, type, both);
  const Id bits = emit(import, SpvOpBitwiseAnd, type_of(module, word), both);
  const SpvOp resize = numeric.kind == SIGNED ? SpvOpSConvert : SpvOpUConvert;
  return emit(import, numeric.kind == FLOATING ? SpvOpConvertUToF : resize, type,
              OPERANDS(ID(bits)));
}

Id value_from_word(Import *import, Id type, Id word) {
  Module *module = import->module;
  const uint32_t count = member_count(module, type);
  if (opcode_of(module, type) == SpvOpTypePointer) return make_up_pointer(import, type, word);
  if (!count && opcode_of(module, type) != SpvOpTypeStruct) {
    return make_up_scalar(import, type, word);
  }
  if (!count || module->instructions.count - import->first > LAVISH_INSTRUCTIONS) {
    return zeros_of(import, type);
  }
  /* Two values take turns, unless the members differ in type. */
  const uint32_t distinct = opcode_of(module, type) == SpvOpTypeStruct ? count : 2;
  OperandList members = {0};
  for (uint32_t i = 0; i < count; i++) {
    const Id member = i < distinct ? value_from_word(import, member_type(module, type, i), word)
                                   : members.items[i - distinct].word;
    ARRAY_PUSH(members, ID(member));
  }
  return emit_list(import, SpvOpCompositeConstruct, type, members);
}
