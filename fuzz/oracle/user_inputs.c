#include "fuzz/oracle/user_inputs.h"

#include <math.h>

#include "base/file.h"
#include "fuzz/formats/amber/seeds.h"
#include "fuzz/oracle/entry_run.h"
#include "fuzz/oracle/ignored_regions.h"
#include "run/launch.h"

static bool check_spec_value(const SpecValue *value, Numeric numeric, Error *error) {
  if (numeric.kind == FLOATING) {
    if (!value->is_real && value->integer < 0 && value->real > 0) {
      return FAIL(error, "the constant is a float; give it a number without quotes");
    }
    return !isfinite(value->real) ||
           is_finite(numeric, float_to_bits(value->real, numeric.width)) ||
           FAIL(error, "%g is too large for a %u-bit float", value->real, numeric.width);
  }
  const uint64_t mask = width_mask(numeric.width);
  const uint64_t greatest = numeric.kind == SIGNED ? mask / 2 : mask;
  const int64_t least = numeric.kind == SIGNED ? -(int64_t)greatest - 1 : 0;
  if (!value->is_real &&
      (value->real < 0 ? value->integer >= least : (uint64_t)value->integer <= greatest)) {
    return true;
  }
  if (numeric.kind == BOOLEAN) return FAIL(error, "the constant takes true or false");
  return FAIL(error, "the constant takes a whole number from %lld to %llu", (long long)least,
              (unsigned long long)greatest);
}

/* The first after `constant` that has the SpecId; 0 if there is none. */
static Id next_with_spec_id(const Module *module, uint32_t id, Id constant) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id own = result_at(module, handle);
    uint32_t own_id = 0;
    if (!constant && find_decoration(module, own, WHOLE, SpvDecorationSpecId, &own_id) &&
        own_id == id) {
      return own;
    }
    if (own == constant) constant = 0;
  }
  return 0;
}

bool has_spec_id(const Module *module, uint32_t id) { return next_with_spec_id(module, id, 0); }

static bool check_spec_id(const SpecValue *value, const Module *const *modules, size_t count,
                          Error *error) {
  bool found = false;
  for (size_t i = 0; i < count; i++) {
    for (Id constant = 0; (constant = next_with_spec_id(modules[i], value->id, constant));) {
      if (!check_spec_value(value, numeric_of(modules[i], constant), error)) return false;
      found = true;
    }
  }
  return found || FAIL(error, "no constant has this SpecId");
}

static bool is_target_of(const Module *module, Id variable, const BufferOverride *patch) {
  if (opcode_of(module, variable) != SpvOpVariable) return false;
  const SpvStorageClass storage = storage_of(module, variable);
  if (patch->push_constants) return storage == SpvStorageClassPushConstant;
  Binding binding;
  return (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
          is_texel_buffer(module, variable)) &&
         binding_of(module, variable, &binding) && binding.set == patch->binding.set &&
         binding.binding == patch->binding.binding;
}

/* The most that any variable offers an override. */
typedef struct {
  uint32_t descriptors;
  uint64_t size;
} Room;

static void add_room(const Module *module, const Inputs *inputs, const BufferOverride *patch,
                     Room *room) {
  Values values;
  Outcome outcome = {0};
  /* If this fails, so will the run, and it gives the reason. */
  const bool known = values_init(&values, module, inputs, &outcome);
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id variable = result_at(module, handle);
    if (!is_target_of(module, variable, patch)) continue;
    const uint32_t descriptors = known ? descriptor_count(&values, variable) : UINT32_MAX;
    const uint64_t size = known && !is_texel_buffer(module, variable)
                              ? region_of(&values, &(Part){variable}).end
                              : NO_END;
    *room = (Room){MAX(room->descriptors, descriptors), MAX(room->size, size)};
  }
  values_free(&values);
}

static bool check_patch(const Inputs *inputs, const BufferOverride *patch,
                        const Module *const *modules, size_t count, Error *error) {
  Room room = {0};
  for (size_t i = 0; i < count; i++) add_room(modules[i], inputs, patch, &room);
  if (!room.descriptors) {
    return patch->push_constants ? FAIL(error, "there are no push constants to give this to")
                                 : FAIL(error, "there is no buffer at set %u, binding %u",
                                        patch->binding.set, patch->binding.binding);
  }
  if (patch->element >= room.descriptors) {
    return FAIL(error, "there is no element %u: the last is %u", patch->element,
                room.descriptors - 1);
  }
  const uint64_t end = (uint64_t)patch->offset + patch->size;
  return end <= room.size ||
         FAIL(error, "the data goes past the end: it needs %llu bytes, and there are %llu",
              (unsigned long long)end, (unsigned long long)room.size);
}

static bool check_inputs_fit(const Inputs *inputs, const Module *const *modules, size_t count,
                             Error *error) {
  FOR_EACH (const SpecValue, value, inputs->spec_values) {
    if (!check_spec_id(value, modules, count, error)) {
      return FAIL_IN(error, "specConstants[\"%u\"]", value->id);
    }
  }
  uint32_t seen[2] = {0};
  FOR_EACH (const BufferOverride, patch, inputs->overrides) {
    const uint32_t index = seen[patch->push_constants]++;
    if (!check_patch(inputs, patch, modules, count, error)) {
      return FAIL_IN(error, "%s[%u]", patch->push_constants ? "pushConstants" : "buffers", index);
    }
  }
  return true;
}

/* Drops what the module has no place for. */
static void cut_to_fit(Inputs *inputs, const Module *module) {
  Error ignored;
  uint32_t kept = 0;
  FOR_EACH (const SpecValue, value, inputs->spec_values) {
    if (check_spec_id(value, &module, 1, &ignored)) inputs->spec_values.items[kept++] = *value;
  }
  inputs->spec_values.count = kept;
  kept = 0;
  FOR_EACH (BufferOverride, patch, inputs->overrides) {
    Room room = {0};
    add_room(module, inputs, patch, &room);
    if (patch->element >= room.descriptors || patch->offset >= room.size) continue;
    patch->size = (uint32_t)MIN((uint64_t)patch->size, room.size - patch->offset);
    inputs->overrides.items[kept++] = *patch;
  }
  inputs->overrides.count = kept;
}

/* A script's values are 32 bits, which mean what the constant's type makes of them. */
static bool load_script_inputs(const char *name, Inputs *inputs, const Module *module,
                               Error *error) {
  if (!read_amber_inputs(name, inputs, error)) return false;
  FOR_EACH (SpecValue, value, inputs->spec_values) {
    const Numeric numeric = numeric_of(module, next_with_spec_id(module, value->id, 0));
    const uint64_t bits = (uint64_t)value->integer;
    value->is_real = numeric.kind == FLOATING;
    if (numeric.kind == SIGNED) value->integer = sign_extend(bits, 32);
    if (numeric.kind == BOOLEAN) value->integer = bits != 0;
    value->real = value->is_real ? float_from_bits(bits, 32) : (double)value->integer;
  }
  cut_to_fit(inputs, module);
  return true;
}

bool load_inputs(const char *path, Inputs *inputs, const Module *const *modules, size_t count,
                 Error *error) {
  if (script_path_length(path)) return load_script_inputs(path, inputs, modules[0], error);
  Text json = {0};
  const bool loaded =
      file_read_input(path, &json, error) &&
      ((inputs_parse(inputs, &json, error) && check_inputs_fit(inputs, modules, count, error)) ||
       FAIL_IN(error, "%s", path));
  ARRAY_FREE(json);
  return loaded;
}

char *inputs_source_of(const char *seed) {
  char *beside = file_beside(seed, INPUTS_EXTENSION);
  return !beside && script_path_length(seed) ? copy_string(seed) : beside;
}

bool load_found_inputs(const char *path, Inputs *inputs, const Module *const *modules, size_t count,
                       Error *error) {
  if (file_exists(path) && !is_plain_file(path)) {
    return FAIL(error, "%s: it is not a plain file", path);
  }
  return load_inputs(path, inputs, modules, count, error);
}

static bool check_facts_agree(const SeedInputs *loaded, const Variant *seed, Error *error) {
  Inputs pinned = borrow_inputs(&loaded->inputs);
  RunnableVariant runnable;
  const bool agree =
      runnable_variant_init(&runnable, seed, &pinned, error) || FAIL_IN(error, "%s", loaded->path);
  runnable_variant_free(&runnable);
  inputs_free(&pinned);
  return agree;
}

bool load_seed_inputs(SeedInputs *loaded, const char *named, const char *seed_path,
                      const Variant *seed, Error *error) {
  const Module *const module = &seed->module;
  *loaded = (SeedInputs){named ? copy_string(named) : inputs_source_of(seed_path)};
  return !loaded->path || ((named ? load_inputs : load_found_inputs)(loaded->path, &loaded->inputs,
                                                                     &module, 1, error) &&
                           check_facts_agree(loaded, seed, error));
}

void seed_inputs_free(SeedInputs *loaded) {
  free(loaded->path);
  inputs_free(&loaded->inputs);
  loaded->path = NULL;
}

static void describe_inputs(const Inputs *inputs, const Module *module, Text *json) {
  Inputs fitting = borrow_inputs(inputs);
  cut_to_fit(&fitting, module);
  if (!are_derived(&fitting)) inputs_write(&fitting, json);
  inputs_free(&fitting);
}

void describe_inputs_of(const Inputs *inputs, const Words *module, Environment environment,
                        Text *json) {
  Module read = {0};
  Error ignored;
  if (module_read(&read, module, environment, &ignored)) describe_inputs(inputs, &read, json);
  module_free(&read);
}
