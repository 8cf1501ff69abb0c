#include "transforms/core/variant.h"

#include "base/random.h"
#include "facts/definedness.h"
#include "facts/load.h"
#include "ir/capability_table.h"
#include "ir/grammar.h"

enum { NEXT_OF_OPCODE = 1 << 16, NAMED_PART = 1 << 15 };

bool variant_init(Variant *variant, const Words *seed, Environment environment, StatedFacts facts,
                  Text *warnings, Error *error) {
  *variant = (Variant){0};
  Module *module = &variant->module;
  if (!module_read(module, seed, environment, error)) return false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (type_at(module, handle)) ARRAY_PUSH(variant->globals, handle);
  }
  return facts_load(&variant->facts, module, facts, warnings, error);
}

void variant_copy(Variant *copy, const Variant *variant) {
  module_copy(&copy->module, &variant->module);
  facts_copy(&copy->facts, &variant->facts, &copy->module);
  ARRAY_COPY(copy->origins, variant->origins);
  map_copy(&copy->made, &variant->made);
  ARRAY_COPY(copy->globals, variant->globals);
  copy->scratch = variant->scratch;
  copy->inexact = variant->inexact;
  copy->may_add_non_semantic = variant->may_add_non_semantic;
  copy->keeps_debug_info = variant->keeps_debug_info;
  ARRAY_COPY(copy->allowed_capabilities, variant->allowed_capabilities);
}

void variant_free(Variant *variant) {
  module_free(&variant->module);
  facts_free(&variant->facts);
  ARRAY_FREE(variant->origins);
  map_free(&variant->made);
  map_free(&variant->valid_donors);
  ARRAY_FREE(variant->globals);
  ARRAY_FREE(variant->allowed_capabilities);
}

void variant_name_part(Variant *variant, Handle made, uint64_t name) {
  ARRAY_RESIZE(variant->origins, variant->module.instructions.count);
  variant->origins.items[made].part = ((uint32_t)mix_bits(name) | NAMED_PART) * NEXT_OF_OPCODE;
}

uint64_t name_of_copy(const Variant *variant, Handle source) {
  const Origin origin = origin_of(variant, source);
  return is_from_seed(&variant->module, source) ? source : pair_key(origin.tag, origin.part);
}

void variant_record_step(Variant *variant, uint32_t tag, Handle first) {
  const Module *module = &variant->module;
  facts_analyze_made(&variant->facts, first);
  if (!tag) return;
  map_put(&variant->made, pair_key(tag, 0), 0);
  ARRAY_RESIZE(variant->origins, module->instructions.count);
  for (Handle handle = first; handle < module->instructions.count; handle++) {
    const Instruction *instruction = instruction_at(module, handle);
    if (!instruction->function) {
      if (instruction->opcode != SpvOpVariable ||
          instruction->result == variant->scratch.variable) {
        continue;
      }
      ARRAY_PUSH(variant->globals, handle);
    }
    uint32_t part = variant->origins.items[handle].part + instruction->opcode;
    while (map_find(&variant->made, pair_key(tag, part), NULL)) part += NEXT_OF_OPCODE;
    map_put(&variant->made, pair_key(tag, part), handle);
    variant->origins.items[handle] = (Origin){tag, part};
  }
}

bool is_capability_name(const char *name) {
  uint32_t capability = 0;
  return enumerant_value(capability_names, name, &capability) ||
         strcmp(name, NON_SEMANTIC_EXTENSION) == 0;
}

void allow_capability(Variant *variant, const char *name, Text *warnings) {
  if (strcmp(name, NON_SEMANTIC_EXTENSION) == 0) {
    variant->may_add_non_semantic = true;
    return;
  }
  uint32_t capability = 0;
  const bool known = enumerant_value(capability_names, name, &capability);
  const char *obstacle =
      known ? why_not_declarable(&variant->module, capability) : "there is no such capability";
  if (!obstacle) {
    ARRAY_PUSH(variant->allowed_capabilities, capability);
  } else if (!known || !has_capability(&variant->module, capability)) {
    text_format(warnings, "%s is allowed, but will not be added: %s\n", name, obstacle);
  }
}

bool may_gain_capability(const Variant *variant, uint32_t capability) {
  FOR_EACH (const uint32_t, allowed, variant->allowed_capabilities) {
    if (capability_implies(*allowed, capability)) return true;
  }
  return false;
}
