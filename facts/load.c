#include "facts/load.h"

#include <string.h>

#include "facts/definedness.h"
#include "facts/dependences.h"
#include "facts/divergence.h"
#include "facts/inputs.h"
#include "facts/marks.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/grammar.h"
#include "proto/json.h"

#define CASE(name) SPVMORPH__FACT__FACT_##name

FactListMessage *facts_parse(Text *json, Arena *arena, Error *error) {
  text_normalize_encoding(json);
  if (strspn(text_string(json), " \t\r\n") == json->count) return NEW_MESSAGE(fact_list, arena);
  return message_from_json(&spvmorph__fact_list__descriptor, json->items, json->count, arena,
                           error);
}

static bool expect(const Module *module, Id id, bool is_right, const char *wanted, Error *error) {
  if (!definition_of(module, id)) return FAIL(error, "the module has no id %%%u", id);
  return is_right || FAIL(error, "%%%u is not %s: it is made by %s", id, wanted,
                          enumerant_name(opcode_names, opcode_of(module, id)));
}

static bool is_value(const Module *module, Id id) {
  const Id type = type_of(module, id);
  return type && opcode_of(module, id) != SpvOpFunction && opcode_of(module, type) != SpvOpTypeVoid;
}

static bool read_path(const uint32_t *indices, size_t count, Path *path, Error *error) {
  if (count > MAX_PATH) {
    return FAIL(error, "%zu indices are more than the limit of %d", count, MAX_PATH);
  }
  for (path->length = 0; path->length < count; path->length++) {
    path->index[path->length] = indices[path->length];
  }
  return true;
}

static bool load_dead_block(Facts *facts, Id label, Error *error) {
  const Module *module = facts->module;
  if (!expect(module, label, opcode_of(module, label) == SpvOpLabel, "a block", error)) {
    return false;
  }
  const Id function = function_at(module, definition_of(module, label));
  const Cfg *cfg = cfg_of(module, function);
  facts_mark_dead(facts, label);
  FOR_EACH (const Block, block, cfg->blocks) {
    if (dominates(block_of(module, label), block, ORDINARY)) facts_mark_dead(facts, block->label);
  }
  return true;
}

static bool has_live_successor(const Facts *facts, const Cfg *cfg, const Block *block) {
  for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
    if (!facts_say(facts, successor_of(cfg, block, i)->label, FACT_DEAD)) return true;
  }
  return false;
}

/* Follows the blocks that an entry point cannot avoid. One that calls may never return. */
static bool check_can_be_dead(const Facts *facts, Id label, Error *error) {
  const Module *module = facts->module;
  const Id function = function_at(module, definition_of(module, label));
  if (!is_entry_point(module, function)) return true;
  const Cfg *cfg = cfg_of(module, function);
  const Block *block = cfg->blocks.items;
  for (uint32_t i = 0; i < cfg->blocks.count; i++, block = successor_of(cfg, block, 0)) {
    const uint32_t successors = block->successor_count[ORDINARY];
    if (block->label == label) return FAIL(error, "block %%%u always runs", label);
    FOR_EACH_IN_BLOCK (handle, module, block->label) {
      if (opcode_at(module, handle) == SpvOpFunctionCall) return true;
    }
    if (successors > 1 && !has_live_successor(facts, cfg, block)) {
      return FAIL(error, "block %%%u always runs, so not all its successors are dead",
                  block->label);
    }
    if (successors != 1) break;
  }
  return true;
}

/* An optimizer may remove a buffer or its members after the facts were written. */
static bool locate_uniform(const Module *module, const Spvmorph__ConstantUniformFact *fact,
                           KnownUniform *uniform, Error *error) {
  const Spvmorph__UniformElement *element = fact->uniform_buffer_element_descriptor;
  const Binding binding = {element->descriptor_set, element->binding};
  const Id variable = uniform->part.object = variable_at_binding(module, binding, 0);
  if (!variable || storage_of(module, variable) != SpvStorageClassUniform ||
      is_storage_buffer(module, variable)) {
    return FAIL(error, "the module has no uniform buffer at set %u, binding %u", binding.set,
                binding.binding);
  }
  if (variable_at_binding(module, binding, variable)) {
    return FAIL(error, "several variables have set %u, binding %u", binding.set, binding.binding);
  }
  if (!read_path(element->index, element->n_index, &uniform->part.path, error)) return false;
  const Numeric numeric =
      type_info(module, type_of_part(module, pointee_of(module, variable), &uniform->part.path))
          .numeric;
  if (numeric.components != 1) {
    return FAIL(error, "the indices lead to no scalar in %%%u", variable);
  }
  const size_t words = numeric.width > 32 ? 2 : 1;
  if (fact->n_constant_word != words) {
    return FAIL(error, "a %u-bit scalar takes %zu constantWord, not %zu", numeric.width, words,
                fact->n_constant_word);
  }
  uniform->bits = pair_key(words == 2 ? fact->constant_word[1] : 0, fact->constant_word[0]) &
                  width_mask(numeric.width);
  return true;
}

static bool is_ignored(StatedFacts stated, size_t index) {
  return stated.misfits && stated.misfits[index];
}

static bool is_uniform_fact(StatedFacts stated, size_t index) {
  return !is_ignored(stated, index) &&
         stated.items[index]->fact_case == CASE(CONSTANT_UNIFORM_FACT);
}

/* Loads the facts about uniforms. If one does not fit its buffer, members may have been renumbered,
 * and the others about that buffer would describe the wrong ones. On failure, `*index` is that of
 * the fact to blame. */
static bool load_uniforms(Facts *facts, StatedFacts stated, Text *warnings, size_t *index,
                          Error *error) {
  Map changed = {0};
  KnownUniform uniform = {0};
  Error misfit;
  for (size_t i = 0; i < stated.count; i++) {
    if (is_uniform_fact(stated, i) &&
        !locate_uniform(facts->module, stated.items[i]->constant_uniform_fact, &uniform, &misfit)) {
      text_format(warnings, "fact[%zu]: constantUniformFact is ignored: %s\n", i, misfit.message);
      if (uniform.part.object) map_put(&changed, uniform.part.object, 1);
    }
  }
  for (*index = 0; *index < stated.count; ++*index) {
    const FactMessage *fact = stated.items[*index];
    if (!is_uniform_fact(stated, *index) ||
        !locate_uniform(facts->module, fact->constant_uniform_fact, &uniform, &misfit)) {
      continue;
    }
    if (map_get(&changed, uniform.part.object)) {
      text_format(warnings,
                  "fact[%zu]: constantUniformFact is ignored: another fact does not fit %%%u, so "
                  "its members may have been renumbered\n",
                  *index, uniform.part.object);
      continue;
    }
    const Bits earlier = facts_uniform_bits(facts, &uniform.part);
    if (earlier.known && earlier.bits != uniform.bits) break;
    ARRAY_PUSH(facts->uniforms, uniform);
  }
  map_free(&changed);
  return *index == stated.count || FAIL(error, "an earlier fact gives this uniform another value");
}

static bool read_part(const Facts *facts, const Spvmorph__DataDescriptor *data, Part *part,
                      Error *error) {
  const Module *module = facts->module;
  if (!data) return FAIL(error, "it needs both data1 and data2");
  const Id id = part->object = data->object;
  if (!expect(module, id, is_value(module, id) && opcode_of(module, id) != SpvOpUndef,
              "a defined value", error) ||
      !read_path(data->index, data->n_index, &part->path, error)) {
    return false;
  }
  if (!type_of_part(module, type_of(module, id), &part->path)) {
    return FAIL(error, "the indices lead to no part of %%%u", id);
  }
  return !facts_say(facts, id, FACT_IRRELEVANT) ||
         FAIL(error, "%%%u is irrelevant, so it may change and can have no synonym", id);
}

/* Also looks inside composite constants. */
static Bits bits_of(const Facts *facts, const Part *part) {
  Bits bits = facts_bits_of_part(facts, part);
  Id id = part->object;
  for (uint32_t i = 0; i < part->path.length; i++) {
    if (opcode_of(facts->module, id) != SpvOpConstantComposite) return bits;
    id = operand_of(facts->module, id, part->path.index[i]);
  }
  bits.known = bits.known || constant_bits(facts->module, id, &bits.bits);
  return bits;
}

static bool load_synonyms(Facts *facts, const Spvmorph__DataSynonymFact *fact, Error *error) {
  const Module *module = facts->module;
  Part a;
  Part b;
  if (!read_part(facts, fact->data1, &a, error) || !read_part(facts, fact->data2, &b, error)) {
    return false;
  }
  if (!synonymy_of_types(module, type_of_part(module, type_of(module, a.object), &a.path),
                         type_of_part(module, type_of(module, b.object), &b.path))) {
    return FAIL(error, "the types in %%%u and %%%u differ in more than signedness", a.object,
                b.object);
  }
  if (has_decoration(module, a.object, SpvDecorationRelaxedPrecision) !=
      has_decoration(module, b.object, SpvDecorationRelaxedPrecision)) {
    return FAIL(error, "only one of %%%u and %%%u has RelaxedPrecision", a.object, b.object);
  }
  const Bits bits_a = bits_of(facts, &a);
  const Bits bits_b = bits_of(facts, &b);
  if (bits_a.known && bits_b.known && bits_a.bits != bits_b.bits) {
    return FAIL(error, "%%%u and %%%u equal different constants", a.object, b.object);
  }
  facts_mark_synonyms(facts, &a, &b);
  return true;
}

/* The facts that stand alone. */
static bool load_fact(Facts *facts, const FactMessage *fact, Error *error) {
  const Module *module = facts->module;
  Id id = 0;
  switch (fact->fact_case) {
    case CASE(BLOCK_IS_DEAD_FACT):
      return load_dead_block(facts, fact->block_is_dead_fact->block_id, error);
    case CASE(CONSTANT_UNIFORM_FACT):
      return fact->constant_uniform_fact->uniform_buffer_element_descriptor ||
             FAIL(error, "uniformBufferElementDescriptor is missing");
    case CASE(FUNCTION_IS_LIVESAFE_FACT):
      id = fact->function_is_livesafe_fact->function_id;
      if (!expect(module, id, opcode_of(module, id) == SpvOpFunction, "a function", error)) {
        return false;
      }
      facts_mark_live_safe(facts, id);
      return true;
    case CASE(POINTEE_VALUE_IS_IRRELEVANT_FACT):
      id = fact->pointee_value_is_irrelevant_fact->pointer_id;
      if (!expect(module, id, is_pointer(module, id), "a pointer", error)) return false;
      facts_mark_pointee_irrelevant(facts, id);
      return true;
    case CASE(ID_IS_IRRELEVANT):
      id = fact->id_is_irrelevant->result_id;
      if (!expect(module, id, is_value(module, id) && !is_pointer(module, id),
                  "a value other than a pointer", error)) {
        return false;
      }
      facts_mark_irrelevant(facts, id);
      return true;
    case CASE(DATA_SYNONYM_FACT):
    case CASE(ID_EQUATION_FACT): return true;
    default: return FAIL(error, "it states nothing");
  }
}

static bool check_arguments_are_irrelevant(const Facts *facts, Id pointer, Error *error) {
  const Module *module = facts->module;
  Part part;
  facts_trace(facts, pointer, &part);
  if (opcode_of(module, part.object) != SpvOpFunctionParameter) return true;
  const Handle parameter = definition_of(module, part.object);
  const Words calls = callers_of(module, function_at(module, parameter))->calls;
  FOR_EACH (const Handle, call, calls) {
    const Id argument = operand_at(module, *call, argument_index(module, parameter));
    if (!facts_say(facts, block_at(module, *call), FACT_DEAD) &&
        !facts_pointee_is_irrelevant(facts, argument, part.path)) {
      return FAIL(error, "call %%%u passes %%%u for %%%u, and no fact makes its pointee irrelevant",
                  result_at(module, *call), argument, part.object);
    }
  }
  return true;
}

static bool has_plain_shared_access(const Facts *facts, Id pointer) {
  const Module *module = facts->module;
  Part part;
  facts_trace(facts, pointer, &part);
  if (storage_of(module, pointer) != SpvStorageClassWorkgroup &&
      !is_storage_buffer(module, part.object)) {
    return false;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    const uint32_t pointers =
        opcode == SpvOpCopyMemory ? 2 : opcode == SpvOpLoad || opcode == SpvOpStore;
    for (uint32_t i = 0; i < pointers; i++) {
      Part accessed;
      facts_trace(facts, operand_at(module, handle, i), &accessed);
      if (accessed.object == part.object && paths_may_overlap(&accessed.path, &part.path)) {
        return true;
      }
    }
  }
  return false;
}

/* The facts and checks that depend on the others. */
static bool relate_fact(Facts *facts, const FactMessage *fact, size_t index, Text *warnings,
                        Error *error) {
  Id pointer = 0;
  switch (fact->fact_case) {
    case CASE(DATA_SYNONYM_FACT): return load_synonyms(facts, fact->data_synonym_fact, error);
    case CASE(BLOCK_IS_DEAD_FACT):
      return check_can_be_dead(facts, fact->block_is_dead_fact->block_id, error);
    case CASE(ID_EQUATION_FACT):
      text_format(warnings, "fact[%zu]: idEquationFact is ignored\n", index);
      return true;
    case CASE(POINTEE_VALUE_IS_IRRELEVANT_FACT):
      pointer = fact->pointee_value_is_irrelevant_fact->pointer_id;
      if (has_plain_shared_access(facts, pointer)) {
        text_format(
            warnings,
            "fact[%zu]: the seed has plain accesses to the shared memory at %%%u, which added "
            "atomics may race with; the fact is taken to mean that this is harmless\n",
            index, pointer);
      }
      return check_arguments_are_irrelevant(facts, pointer, error);
    default: return true;
  }
}

static void blame(const FactMessage *fact, size_t index, Error *error) {
  Text json = {0};
  message_to_json_line(&fact->base, &json);
  error_add_context(error, "fact[%zu] %.200s", index, text_string(&json));
  ARRAY_FREE(json);
}

/* On failure, `*index` is that of the fact to blame. */
static bool load_stated(Facts *facts, StatedFacts stated, Text *warnings, size_t *index,
                        Error *error) {
  for (*index = 0; *index < stated.count; ++*index) {
    if (!is_ignored(stated, *index) && !load_fact(facts, stated.items[*index], error)) return false;
  }
  if (!load_uniforms(facts, stated, warnings, index, error)) return false;
  for (*index = 0; *index < stated.count; ++*index) {
    if (!is_ignored(stated, *index) &&
        !relate_fact(facts, stated.items[*index], *index, warnings, error)) {
      return false;
    }
  }
  return true;
}

static const Spvmorph__UniformElement *element_of(StatedFacts stated, size_t index) {
  return is_uniform_fact(stated, index)
             ? stated.items[index]->constant_uniform_fact->uniform_buffer_element_descriptor
             : NULL;
}

/* Of two values for one uniform, nothing tells which is right, so its buffer's facts all go. */
static void ignore_misfit(StatedFacts stated, size_t index, const Error *cause, Text *warnings) {
  const Spvmorph__UniformElement *element = element_of(stated, index);
  stated.misfits[index] = true;
  text_format(warnings, "%s; the fact is ignored%s\n", cause->message,
              element ? ", like the others about its buffer" : "");
  for (size_t i = 0; element && i < stated.count; i++) {
    const Spvmorph__UniformElement *other = element_of(stated, i);
    stated.misfits[i] |= other && other->descriptor_set == element->descriptor_set &&
                         other->binding == element->binding;
  }
}

bool facts_load(Facts *facts, Module *module, StatedFacts stated, Text *warnings, Error *error) {
  const Facts none = {.module = module, .inputs_supplied = stated.inputs_supplied};
  size_t index = 0;
  uint32_t said = warnings ? warnings->count : 0;
  /* What was derived from a misfit must go with it, so loading starts again. */
  for (*facts = none; !load_stated(facts, stated, warnings, &index, error); *facts = none) {
    blame(stated.items[index], index, error);
    if (!stated.misfits || !warnings) return false;
    text_truncate(warnings, said);
    ignore_misfit(stated, index, error, warnings);
    said = warnings->count;
    facts_free(facts);
  }
  facts_find_supplied(facts);
  facts_find_dependency_hints(facts);
  facts_find_uniformity_claims(facts);
  facts_analyze_seed(facts);
  return true;
}
