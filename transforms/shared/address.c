#include "transforms/shared/address.h"

#include "facts/definedness.h"
#include "facts/inputs.h"
#include "ir/calls.h"
#include "transforms/shared/scratch.h"

enum {
  MAX_ACCESS_SIZE = 1024,
  /* Indices that dead code uses for an array whose length is known only at run time. */
  DEAD_RUNTIME_LENGTH = 8,
  /* Elsewhere other invocations see an output. */
  PRIVATE_OUTPUT_STAGES =
      STAGE_VERTEX | STAGE_TESSELLATION_EVALUATION | STAGE_GEOMETRY | STAGE_FRAGMENT,
};

static bool is_made(const Module *module, Id id) {
  return !is_from_seed(module, definition_of(module, id));
}

/* A function must not also name what a step passes to it, since neither is marked Aliased. */
static bool may_be_parameter(const Step *step, Id function, Id variable) {
  return is_made(step->module, function) && facts_say(step->facts, variable, FACT_ALIASED);
}

/* Mentioning a resource, even in dead code, obliges the pipeline to supply it. */
static bool may_mention(const Step *step, Id function, Id variable) {
  const Module *module = step->module;
  const SpvStorageClass storage = storage_of(module, variable);
  if (!is_global(module, variable)) return true;
  if (may_be_parameter(step, function, variable)) return false;
  if (storage == SpvStorageClassPrivate || is_already_used_in(module, function, variable)) {
    return true;
  }
  if (!facts_say(step->facts, variable, FACT_IRRELEVANT_PART)) return false;
  if (storage == SpvStorageClassWorkgroup) {
    /* Outside Vulkan no rule ties this storage to a stage, so a seed's own variable is free. */
    return runs_only_in(module, function, STAGES_WITH_WORKGROUPS) ||
           (!is_made(module, variable) && module->environment.target->client == CLIENT_UNIVERSAL);
  }
  /* A buffer that nothing uses is there for us. One that another entry point uses is that one's. */
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (is_used_by(module, entry_point, variable)) return false;
  }
  return is_storage_buffer(module, variable);
}

static bool apply_storage_rules(const Step *step, Place place, Address *address) {
  const Module *module = step->module;
  const Id root = address->part.object;
  const bool variable = opcode_of(module, root) == SpvOpVariable;
  switch (address->storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup: return true;
    case SpvStorageClassStorageBuffer:
      /* A pointer of unknown origin may lead to any buffer. */
      address->writable = variable || !has_decoration(module, ANY_ID, SpvDecorationNonWritable);
      address->readable = variable || !has_decoration(module, ANY_ID, SpvDecorationNonReadable);
      return true;
    case SpvStorageClassUniform: address->writable = address->is_buffer; return variable;
    case SpvStorageClassPushConstant:
    case SpvStorageClassInput:
      address->writable = false;
      return is_constant_input(module, root) &&
             runs_only_in(module, place.function, stages_that_may_read(module, root));
    case SpvStorageClassOutput:
      address->readable = false;
      return variable && !has_decoration(module, root, SpvDecorationBuiltIn) &&
             !type_info(module, pointee_of(module, root)).has_special_member &&
             runs_only_in(module, place.function, PRIVATE_OUTPUT_STAGES);
    default: return false;
  }
}

static void apply_decorations(const Module *module, Id id, uint32_t member, Address *address) {
  if (!find_decoration(module, id, member == WHOLE ? WHOLE : ANY_MEMBER, ANY_DECORATION, NULL)) {
    return;
  }
  address->writable &= !has_member_decoration(module, id, member, SpvDecorationNonWritable);
  address->readable &= !has_member_decoration(module, id, member, SpvDecorationNonReadable);
  address->volatile_or_aliased |= has_member_decoration(module, id, member, SpvDecorationVolatile);
}

static void enter_part(const Module *module, Address *address, uint32_t index) {
  if (opcode_of(module, address->pointee) == SpvOpTypeStruct) {
    apply_decorations(module, address->pointee, index, address);
  }
  address->pointee = member_type(module, address->pointee, index);
  address->numeric = type_info(module, address->pointee).numeric;
}

bool address_of_pointer(const Step *step, Place place, Id pointer, Address *address) {
  const Module *module = step->module;
  if (!is_pointer(module, pointer) || !facts_trace(step->facts, pointer, &address->part)) {
    return false;
  }
  const Id root = address->part.object;
  if (!is_pointer(module, root)) return false;
  /* With physical addresses, a seed may form a pointer out of bounds if it never uses it. */
  if (pointer != root && !place.dead && !is_made(module, root) &&
      has_capability(module, SpvCapabilityAddresses)) {
    return false;
  }
  address->base = pointer;
  address->index_count = 0;
  address->storage = storage_of(module, pointer);
  address->pointee = pointee_of(module, root);
  address->numeric = type_info(module, address->pointee).numeric;
  address->is_buffer = is_storage_buffer(module, root);
  address->readable = address->writable = true;
  address->irrelevant = facts_pointee_is_irrelevant(step->facts, pointer, (Path){0});
  const bool own_variable = opcode_of(module, root) == SpvOpVariable && !is_global(module, root);
  address->volatile_or_aliased = !own_variable && (opcode_of(module, root) != SpvOpVariable ||
                                                   facts_say(step->facts, root, FACT_ALIASED));
  if (!own_variable && callers_of(module, place.function)->pure) return false;
  if (pointer == root && is_variable(module, root) && !may_mention(step, place.function, root)) {
    return false;
  }
  if (!apply_storage_rules(step, place, address)) return false;
  apply_decorations(module, root, WHOLE, address);
  for (uint32_t i = 0; i < address->part.path.length; i++) {
    enter_part(module, address, address->part.path.index[i]);
  }
  return address->pointee == pointee_of(module, pointer);
}

bool address_of_scratch(const Step *step, Place place, Address *address) {
  if (!scratch_is_usable_in(step->variant, place.function) ||
      may_be_parameter(step, place.function, step->variant->scratch.variable)) {
    return false;
  }
  *address = (Address){.storage = scratch_storage(step->module),
                       .is_buffer = true,
                       .readable = true,
                       .writable = true,
                       .irrelevant = true};
  return true;
}

static bool is_at_descriptor_array(const Module *module, const Address *address) {
  return !address->part.path.length && is_descriptor_array(module, address->part.object);
}

uint32_t address_part_count(const Step *step, Place place, const Address *address) {
  static const uint32_t scratch_counts[] = {SCRATCH_MEMBERS, SCRATCH_LENGTH, 0};
  if (!address->base) return scratch_counts[address->index_count];
  if (address->part.path.length == MAX_PATH) return 0;
  const SpvOp shape = opcode_of(step->module, address->pointee);
  /* A runtime array may be empty. Any other has an element 0, whatever it is specialized to. */
  if (shape == SpvOpTypeRuntimeArray) return place.dead ? DEAD_RUNTIME_LENGTH : 0;
  const uint32_t count = member_count(step->module, address->pointee);
  return shape == SpvOpTypeArray ? MAX(count, 1U) : count;
}

static bool may_index_dynamically(const Step *step, Place place, const Address *address,
                                  Value index) {
  const Module *module = step->module;
  const bool at_struct = address->base ? opcode_of(module, address->pointee) == SpvOpTypeStruct
                                       : address->index_count == 0;
  if (at_struct || is_at_descriptor_array(module, address)) return false;
  if (place.dead) return true;
  /* Indices into push constants must be dynamically uniform. */
  return address->storage != SpvStorageClassPushConstant && is_defined(step, index) &&
         (address->irrelevant || !is_irrelevant(step, index));
}

bool address_descend(const Step *step, Place place, Address *address, Value index) {
  const uint32_t count = address_part_count(step, place, address);
  const Bits constant = constant_of(step, index);
  if (!count || !is_integer(index.numeric) || index.numeric.width != 32 ||
      index.numeric.components != 1) {
    return false;
  }
  if (constant.known ? constant.bits >= count
                     : !may_index_dynamically(step, place, address, index)) {
    return false;
  }

  const uint32_t position = constant.known ? (uint32_t)constant.bits : UNKNOWN_INDEX;
  Path *path = &address->part.path;
  path->index[path->length++] = position;
  address->indices[address->index_count] = index;
  address->bounds[address->index_count++] = constant.known ? 0 : count;
  if (!address->base) {
    if (address->index_count == 2) address->numeric = scratch_element(path->index[0]);
    return true;
  }
  enter_part(step->module, address, position);
  Path within = {address->index_count};
  for (uint32_t i = 0; i < within.length; i++) {
    within.index[i] = path->index[path->length - within.length + i];
  }
  address->irrelevant =
      address->irrelevant || facts_pointee_is_irrelevant(step->facts, address->base, within);
  return true;
}

/* What live code needs of any access. A user's fact vouches for the memory, but not for an index
 * into descriptors, which may need to be marked NonUniform. Without a fact, an element of such an
 * array may be unbound, and an element of an arrayed input absent. */
static bool is_safe_to_run(const Step *step, const Address *address) {
  const Module *module = step->module;
  const Id root = address->part.object;
  if (is_descriptor_array(module, root)) {
    return address->irrelevant && address->part.path.length &&
           address->part.path.index[0] != UNKNOWN_INDEX;
  }
  if (address->irrelevant) return true;
  if (address->storage == SpvStorageClassInput && is_array_type(module, pointee_of(module, root))) {
    return false;
  }
  return !address->volatile_or_aliased;
}

static bool is_private(const Address *address) {
  return is_own_memory(address) || address->storage == SpvStorageClassOutput;
}

bool suits_copy_memory(const Module *module, const Address *address) {
  Id element = address->pointee;
  while (is_array_type(module, element)) element = member_type(module, element, 0);
  return element && (is_private(address) || opcode_of(module, element) != SpvOpTypeMatrix);
}

static bool nobody_writes(const Step *step, Place place, const Address *address) {
  const Id root = address->part.object;
  if (!address->is_buffer) return is_constant_input(step->module, root);
  if (!root || facts_say(step->facts, root, FACT_WRITTEN | FACT_IRRELEVANT_PART)) return false;
  /* Another stage of the pipeline may write what this one only reads. */
  return runs_only_in(step->module, place.function, STAGE_COMPUTE);
}

static bool holds_plain_data(const Step *step, const Address *address) {
  if (!address->base) return address->numeric.kind != NOT_NUMERIC;
  const TypeInfo info = type_info(step->module, address->pointee);
  return info.plain && !info.has_special_member && info.size <= MAX_ACCESS_SIZE;
}

bool is_supplied(const Step *step, Place place, const Address *address) {
  /* A push constant must be pushed even if only dead code names it. */
  return address->irrelevant || (place.dead && address->storage != SpvStorageClassPushConstant) ||
         facts_is_supplied(step->facts, place.function, &address->part);
}

bool may_load(const Step *step, Place place, const Address *address) {
  return address->readable && holds_plain_data(step, address) &&
         is_supplied(step, place, address) &&
         (place.dead || (is_safe_to_run(step, address) &&
                         (is_private(address) || nobody_writes(step, place, address))));
}

bool may_store(const Step *step, Place place, const Address *address) {
  return address->writable && holds_plain_data(step, address) &&
         (place.dead || (address->irrelevant && is_private(address)));
}

/* Other widths, and floats, need device features. */
static bool allows_atomics(const Address *address) {
  return (address->is_buffer || address->storage == SpvStorageClassWorkgroup) &&
         address->readable && address->writable && is_integer(address->numeric) &&
         address->numeric.width == 32 && address->numeric.components == 1;
}

bool may_modify_atomically(const Step *step, Place place, const Address *address) {
  return allows_atomics(address) &&
         (place.dead || (address->irrelevant && is_safe_to_run(step, address)));
}

bool may_load_atomically(const Step *step, Place place, const Address *address) {
  return may_modify_atomically(step, place, address) ||
         (allows_atomics(address) && may_load(step, place, address));
}
