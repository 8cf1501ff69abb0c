#include "transforms/donation/donor.h"

#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/encoding.h"
#include "ir/validator.h"
#include "transforms/donation/kinds.def"

enum {
  MAX_BYTES = 16384,
  MAX_SIZE = 360, /* Instructions, once all calls are inlined. */
  DRAWS = 4
};

/* What can be donated. */

/* A loop is bounded by a return after its header, and no continue construct may hold one. */
static bool can_bound_loop(const Module *donor, Id header) {
  for (Id block = header; block;) {
    const Constructs around = constructs_around(donor, block);
    if (around.in_continue) return false;
    block = block_at(donor, around.loop);
  }
  return can_split_before(donor, block_of(donor, header)->terminator);
}

static bool keeps_its_flow(const Step *step, const Module *donor, Handle handle, bool live) {
  switch (opcode_at(donor, handle)) {
    case SpvOpLoopMerge: return !live || can_bound_loop(donor, block_at(donor, handle));
    case SpvOpSwitch: return numeric_of(donor, operand_at(donor, handle, 0)).width == 32;
    case SpvOpBranchConditional:
      return step->module->version < SPIRV_VERSION(1, 6) ||
             operand_at(donor, handle, 1) != operand_at(donor, handle, 2);
    default: return true;
  }
}

/* Adds the function's inlined size to `size`. Recursion makes that too large. */
static bool fits(const Step *step, const Module *donor, Id function, bool live, uint32_t *size) {
  if (opcode_of(donor, function) != SpvOpFunction) return false;
  uint32_t blocks = 0;
  FOR_EACH_IN_FUNCTION (handle, donor, function) {
    const SpvOp opcode = opcode_at(donor, handle);
    blocks += opcode == SpvOpLabel;
    *size += !is_non_semantic(donor, handle);
    if (*size > MAX_SIZE || !keeps_its_flow(step, donor, handle, live) ||
        (opcode == SpvOpFunctionCall &&
         !fits(step, donor, operand_at(donor, handle, 0), live, size))) {
      return false;
    }
  }
  /* Only a shader's control flow is sure to be structured. */
  return blocks == 1 || (blocks && has_capability(donor, SpvCapabilityShader));
}

/* Each function that fits has a chance in proportion to its size. 0 if there is none. */
static Id choose_function(const Step *step, const Module *donor, bool live) {
  Id chosen = 0;
  uint32_t total = 0;
  FOR_EACH_IN_SECTION (handle, donor, SECTION_FUNCTIONS) {
    uint32_t size = 0;
    if (!fits(step, donor, result_at(donor, handle), live, &size)) continue;
    total += size;
    if (random_below(step->random, total) < size) chosen = result_at(donor, handle);
  }
  return chosen;
}

/* Cutting a function out. */

static void need(Handle handle, bool *needed, Words *pending) {
  if (handle && !needed[handle]) ARRAY_PUSH(*pending, handle);
  needed[handle] = true;
}

/* By handle. The caller frees. */
static bool *find_needs(const Module *donor, Id function) {
  bool *needed = allocate(donor->instructions.count, sizeof *needed);
  Words pending = {0};
  need(definition_of(donor, function), needed, &pending);
  while (pending.count) {
    const Handle handle = pending.items[--pending.count];
    need(definition_of(donor, type_at(donor, handle)), needed, &pending);
    FOR_EACH_ID_OPERAND (id, donor, handle) need(definition_of(donor, id), needed, &pending);
    if (opcode_at(donor, handle) != SpvOpFunction) continue;
    FOR_EACH_IN_FUNCTION (part, donor, result_at(donor, handle)) {
      if (!is_non_semantic(donor, part)) need(part, needed, &pending);
    }
  }
  ARRAY_FREE(pending);
  return needed;
}

/* Whether it says something about its first operand that is imported, or that validity needs. */
static bool describes_target(const Module *donor, Handle handle) {
  switch (own_decoration_at(donor, handle)) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationNoContraction:
    case SpvDecorationBuiltIn:
    case SpvDecorationArrayStride:
    case SpvDecorationAliased:
    case SpvDecorationRestrict:
    case SpvDecorationAliasedPointer:
    case SpvDecorationRestrictPointer: return true;
    default: return opcode_at(donor, handle) == SpvOpTypeForwardPointer;
  }
}

/* Leaves a library, so that no entry point's rules apply. */
static void cut_out(Module *donor, Id function) {
  bool *needed = find_needs(donor, function);
  /* Backwards, so that a label has nothing left to hand to the block before it. */
  for (Handle handle = instruction_at(donor, 0)->previous; handle;
       handle = instruction_at(donor, handle)->previous) {
    const Section section = instruction_at(donor, handle)->section;
    const Handle subject = describes_target(donor, handle)
                               ? definition_of(donor, operand_at(donor, handle, 0))
                               : handle;
    if (section == SECTION_IMPORTS || section > SECTION_MEMORY_MODEL) {
      if (!subject || !needed[subject]) module_remove(donor, handle);
    }
  }
  free(needed);
  if (has_capability(donor, SpvCapabilityLinkage)) return;
  module_append(donor, SECTION_CAPABILITIES, SpvOpCapability, 0, 0,
                OPERANDS(LITERAL(SpvCapabilityLinkage)));
}

/* Storing and reading. */

static Environment any_version(void) {
  Environment environment = {0};
  Error error;
  environment_set_target(&environment, "spv1.6", &error);
  return environment;
}

void store_donor(DonateFunction *message, const Words *donor, Arena *arena) {
  Text bytes = {0};
  encode_binary(donor, &bytes);
  message->donor = (ProtobufCBinaryData){bytes.count, arena_copy(arena, bytes.items, bytes.count)};
  ARRAY_FREE(bytes);
}

bool read_donor(Variant *variant, const DonateFunction *message, Module *donor) {
  const ProtobufCBinaryData bytes = message->donor;
  if (bytes.len > MAX_BYTES || bytes.len % sizeof(uint32_t)) return false;
  Words words = {0};
  uint64_t hash = bytes.len;
  ARRAY_RESIZE(words, bytes.len / sizeof(uint32_t));
  for (size_t i = 0; i < bytes.len; i++) words.items[i / 4] |= (uint32_t)bytes.data[i] << i % 4 * 8;
  FOR_EACH (const uint32_t, word, words) hash = mix_bits(hash + *word);
  Error error;
  *donor = (Module){0};
  const bool valid = is_spirv_binary(bytes.data, bytes.len) && words.items[0] == SpvMagicNumber &&
                     (map_find(&variant->valid_donors, hash | 1, NULL) ||
                      is_valid_in(any_version(), &words, &error)) &&
                     module_read(donor, &words, any_version(), &error);
  if (valid) map_put(&variant->valid_donors, hash | 1, true);
  if (!valid) module_free(donor);
  ARRAY_FREE(words);
  return valid;
}

static void draw_donor(Step *step, DonateFunction *message) {
  Words words = {0};
  for (unsigned i = 0; i < DRAWS && step->donors && !message->function; i++) {
    if (!step->donors->draw(step->donors->context, random_bits(step->random), &words)) break;
    Module donor;
    Error error;
    if (module_read(&donor, &words, any_version(), &error)) {
      message->function = choose_function(step, &donor, message->live_safe);
    }
    if (message->function) {
      cut_out(&donor, message->function);
      module_write(&donor, &words);
      store_donor(message, &words, step->arena);
    }
    module_free(&donor);
  }
  ARRAY_FREE(words);
}

bool pick_donor(Step *step, DonateFunction *message, Module *donor) {
  if (is_generating(step)) draw_donor(step, message);
  if (!read_donor(step->variant, message, donor)) return refuse(step, &message->donor);
  uint32_t size = 0;
  if (fits(step, donor, message->function, message->live_safe, &size)) return true;
  module_free(donor);
  return refuse(step, &message->function);
}
