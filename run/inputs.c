/* Reads an inputs file. An error gains its place from the inside out, as in "buffers[0]: u8[2]". */
#include "run/inputs.h"

#include <math.h>
#include <string.h>

#include "run/image.h"

enum { MAX_ARRAY_LENGTH = 1 << 24, LEAST_IMAGE_SIZE = 32, GREATEST_IMAGE_SIZE = 256 };

const char *const value_sort_keys[SORT_COUNT] = {
    [SORT_PARAMETERS] = "parameters", [SORT_DATA] = "data", [SORT_FLOATS] = "floats"};

static bool read_contents(Inputs *inputs, const char *key, const json_t *json,
                          BufferOverride *override, Error *error) {
  if (!data_type_named(key).kind) {
    return FAIL(error, "unknown key \"%s\"; the keys are %soffset and one of " DATA_KEYS, key,
                override->push_constants ? "" : "set, binding, element, ");
  }
  if (override->bytes) return FAIL(error, "%s is a second data key; give it its own entry", key);
  return read_data(key, json, &inputs->arena, &override->bytes, &override->size, error);
}

static uint32_t *word_of_override(BufferOverride *override, const char *key) {
  if (strcmp(key, "offset") == 0) return &override->offset;
  if (override->push_constants) return NULL;
  if (strcmp(key, "set") == 0) return &override->binding.set;
  if (strcmp(key, "binding") == 0) return &override->binding.binding;
  return strcmp(key, "element") == 0 ? &override->element : NULL;
}

static bool read_override(Inputs *inputs, json_t *json, bool push_constants, Error *error) {
  if (!json_is_object(json)) return fail_as_unexpected("an object", json, error);
  BufferOverride override = {.push_constants = push_constants};
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(json, key, value) {
    uint32_t *word = word_of_override(&override, key);
    if (word && !read_word(value, 0, UINT32_MAX, word, error)) return FAIL_IN(error, "%s", key);
    if (!word && !read_contents(inputs, key, value, &override, error)) return false;
  }
  if (!push_constants && !json_object_get(json, "binding")) {
    return FAIL(error, "\"binding\" is missing");
  }
  if (!override.bytes) return FAIL(error, "there is no data; give one of " DATA_KEYS);
  if (override.size > UINT32_MAX - override.offset) {
    return FAIL(error, "the data ends beyond 4 GiB");
  }
  ARRAY_PUSH(inputs->overrides, override);
  return true;
}

static bool read_overrides(Inputs *inputs, const char *key, json_t *json, bool push_constants,
                           Error *error) {
  if (push_constants && json_is_object(json)) {
    return read_override(inputs, json, true, error) || FAIL_IN(error, "%s", key);
  }
  if (!json_is_array(json)) {
    return fail_as_unexpected("an array", json, error) || FAIL_IN(error, "%s", key);
  }
  for (size_t i = 0; i < json_array_size(json); i++) {
    if (!read_override(inputs, json_array_get(json, i), push_constants, error)) {
      return FAIL_IN(error, "%s[%zu]", key, i);
    }
  }
  return true;
}

static bool read_spec_value(Inputs *inputs, const char *key, const json_t *json, Error *error) {
  uint64_t id = 0;
  if (!parse_unsigned(key, UINT32_MAX, &id)) return FAIL(error, "the key is no SpecId number");
  FOR_EACH (const SpecValue, other, inputs->spec_values) {
    if (other->id == id) return FAIL(error, "this SpecId is given twice");
  }
  SpecValue value = {.id = (uint32_t)id, .integer = json_is_true(json)};
  Integer integer;
  /* 7.0 suits a constant of any type, but only a float can be -0.0. */
  const bool negative_zero = json_real_value(json) == 0 && signbit(json_real_value(json));
  if (!negative_zero && to_integer(json, &integer)) {
    uint64_t bits = 0;
    if (!read_integer(json, INT64_MIN, UINT64_MAX, &bits, error)) return false;
    value.integer = (int64_t)bits;
    /* This tells 2^64 - 1 from -1. */
    value.real = integer.negative ? -(double)integer.magnitude : (double)integer.magnitude;
  } else if (!json_is_boolean(json)) {
    value.is_real = true;
    if (!to_real(json, &value.real)) {
      return fail_as_unexpected("a number, true or false", json, error);
    }
  }
  ARRAY_PUSH(inputs->spec_values, value);
  return true;
}

static bool read_spec_values(Inputs *inputs, json_t *json, Error *error) {
  if (!json_is_object(json)) {
    return fail_as_unexpected("an object", json, error) || FAIL_IN(error, "specConstants");
  }
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(json, key, value) {
    if (!read_spec_value(inputs, key, value, error)) {
      return FAIL_IN(error, "specConstants[\"%s\"]", key);
    }
  }
  return true;
}

static bool read_workgroups(const char *key, const json_t *json, uint32_t least, uint32_t axes[3],
                            Error *error) {
  const size_t count = json_array_size(json);
  if (!count || count > 3) {
    return FAIL(error, "%s: expected an array of one to three numbers of workgroups", key);
  }
  for (size_t i = 0; i < count; i++) {
    if (!read_word(json_array_get(json, i), least, MAX_WORKGROUPS, &axes[i], error)) {
      return FAIL_IN(error, "%s[%zu]", key, i);
    }
  }
  return true;
}

static bool read_image_size(Inputs *inputs, const json_t *json, Error *error) {
  uint32_t *size = &inputs->image_size;
  return read_word(json, LEAST_IMAGE_SIZE, GREATEST_IMAGE_SIZE, size, error) &&
         (!(*size & (*size - 1)) || FAIL(error, "%u is no power of two", *size));
}

static bool read_limit(const json_t *json, ValueSort sort, double *limit, Error *error) {
  if (sort == SORT_FLOATS) {
    *limit = json_number_value(json);
    return json_is_number(json) || fail_as_unexpected("a number", json, error);
  }
  uint64_t bits = 0;
  const bool valid = read_integer(json, INT32_MIN, UINT32_MAX, &bits, error);
  *limit = (double)(int64_t)bits;
  return valid;
}

static bool read_range(const json_t *json, ValueSort sort, ValueRange *range, Error *error) {
  const bool is_pair = json_is_array(json);
  if (is_pair && json_array_size(json) != 2) return FAIL(error, "a range is [least, greatest]");
  return read_limit(is_pair ? json_array_get(json, 0) : json, sort, &range->least, error) &&
         read_limit(is_pair ? json_array_get(json, 1) : json, sort, &range->greatest, error) &&
         (range->least <= range->greatest || FAIL(error, "the range ends before it starts"));
}

static bool read_distribution(Inputs *inputs, ValueSort sort, const json_t *json, Error *error) {
  const char *key = value_sort_keys[sort];
  const size_t count = json_array_size(json);
  if (!count || count > MAX_VALUE_RANGES) {
    return FAIL(error, "%s: expected an array of 1 to %d numbers or ranges", key, MAX_VALUE_RANGES);
  }
  Distribution *distribution = &inputs->derived[sort];
  distribution->count = (uint32_t)count;
  for (size_t i = 0; i < count; i++) {
    if (!read_range(json_array_get(json, i), sort, &distribution->ranges[i], error)) {
      return FAIL_IN(error, "%s[%zu]", key, i);
    }
  }
  return true;
}

static bool read_member(Inputs *inputs, const char *key, json_t *json, Error *error) {
  if (strcmp(key, "dispatch") == 0) return read_workgroups(key, json, 1, inputs->dispatch, error);
  if (strcmp(key, "firstWorkgroup") == 0) {
    return read_workgroups(key, json, 0, inputs->first_workgroup, error);
  }
  if (strcmp(key, "imageSize") == 0) {
    return read_image_size(inputs, json, error) || FAIL_IN(error, "%s", key);
  }
  if (strcmp(key, "mipLevels") == 0) {
    return read_word(json, 1, USUAL_MIP_LEVELS, &inputs->mip_levels, error) ||
           FAIL_IN(error, "%s", key);
  }
  if (strcmp(key, "buffers") == 0) return read_overrides(inputs, key, json, false, error);
  if (strcmp(key, "pushConstants") == 0) return read_overrides(inputs, key, json, true, error);
  if (strcmp(key, "specConstants") == 0) return read_spec_values(inputs, json, error);
  if (strcmp(key, "seed") == 0) {
    return read_integer(json, 0, UINT64_MAX, &inputs->seed, error) || FAIL_IN(error, "seed");
  }
  if (strcmp(key, "arrayLength") == 0) {
    return read_word(json, 1, MAX_ARRAY_LENGTH, &inputs->array_length, error) ||
           FAIL_IN(error, "%s", key);
  }
  for (ValueSort sort = 0; sort < SORT_COUNT; sort++) {
    if (strcmp(key, value_sort_keys[sort]) == 0) {
      return read_distribution(inputs, sort, json, error);
    }
  }
  return FAIL(error,
              "unknown key \"%s\"; the keys are dispatch, seed, buffers, pushConstants, "
              "specConstants, parameters, data, floats, arrayLength, imageSize, mipLevels and "
              "firstWorkgroup",
              key);
}

bool inputs_from_json(Inputs *inputs, json_t *root, Error *error) {
  if (!json_is_object(root)) return fail_as_unexpected("an object", root, error);
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(root, key, value) {
    if (!read_member(inputs, key, value, error)) return false;
  }
  return true;
}

bool inputs_parse(Inputs *inputs, Text *json, Error *error) {
  json_t *root = parse_json_text(json, error);
  const bool parsed = root && inputs_from_json(inputs, root, error);
  json_decref(root);
  return parsed;
}

void inputs_free(Inputs *inputs) {
  arena_free(&inputs->arena);
  ARRAY_FREE(inputs->overrides);
  ARRAY_FREE(inputs->spec_values);
  *inputs = (Inputs){0};
}
