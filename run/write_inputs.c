/* Writes an inputs file. */
#include <math.h>

#include "run/inputs.h"

/* JSON readers take no bare integer above 2^63 - 1. */
static json_t *unsigned_json(uint64_t value) {
  return value > INT64_MAX ? json_sprintf("%llu", (unsigned long long)value)
                           : json_integer((json_int_t)value);
}

static json_t *limit_json(double limit, ValueSort sort) {
  return sort == SORT_FLOATS ? json_real(limit) : json_integer((json_int_t)limit);
}

static json_t *range_json(ValueRange range, ValueSort sort) {
  json_t *least = limit_json(range.least, sort);
  return range.least == range.greatest ? least
                                       : json_pack("[oo]", least, limit_json(range.greatest, sort));
}

static json_t *override_json(const BufferOverride *override) {
  json_t *json = override->push_constants
                     ? json_object()
                     : json_pack("{sI sI sI}", "set", (json_int_t) override->binding.set, "binding",
                                 (json_int_t) override->binding.binding, "element",
                                 (json_int_t) override->element);
  json_object_set_new(json, "offset", json_integer(override->offset));
  json_object_set_new(json, "u8", bytes_json(override->bytes, override->size));
  return json;
}

static json_t *spec_value_json(const SpecValue *value) {
  if (!value->is_real) {
    return value->real > 0 ? unsigned_json((uint64_t)value->integer) : json_integer(value->integer);
  }
  if (isfinite(value->real)) return json_real(value->real);
  return json_string(isnan(value->real) ? "nan" : value->real > 0 ? "inf" : "-inf");
}

static void add_spec_values(const Inputs *inputs, json_t *root) {
  if (!inputs->spec_values.count) return;
  json_t *values = json_object();
  Text key = {0};
  FOR_EACH (const SpecValue, value, inputs->spec_values) {
    key.count = 0;
    text_format(&key, "%u", value->id);
    json_object_set_new(values, key.items, spec_value_json(value));
  }
  ARRAY_FREE(key);
  json_object_set_new(root, "specConstants", values);
}

json_t *inputs_json(const Inputs *inputs) {
  json_t *root = json_object();
  for (size_t i = 0; inputs->dispatch[0] && i < LENGTH(inputs->dispatch); i++) {
    append_under(root, "dispatch", json_integer(MAX(inputs->dispatch[i], 1U)));
  }
  for (size_t i = 0; has_first_workgroup(inputs) && i < LENGTH(inputs->first_workgroup); i++) {
    append_under(root, "firstWorkgroup", json_integer(inputs->first_workgroup[i]));
  }
  if (inputs->image_size) json_object_set_new(root, "imageSize", json_integer(inputs->image_size));
  if (inputs->mip_levels) json_object_set_new(root, "mipLevels", json_integer(inputs->mip_levels));
  if (inputs->seed) json_object_set_new(root, "seed", unsigned_json(inputs->seed));
  for (ValueSort sort = 0; sort < SORT_COUNT; sort++) {
    for (uint32_t i = 0; i < inputs->derived[sort].count; i++) {
      append_under(root, value_sort_keys[sort], range_json(inputs->derived[sort].ranges[i], sort));
    }
  }
  if (inputs->array_length) {
    json_object_set_new(root, "arrayLength", json_integer(inputs->array_length));
  }
  FOR_EACH (const BufferOverride, override, inputs->overrides) {
    append_under(root, override->push_constants ? "pushConstants" : "buffers",
                 override_json(override));
  }
  add_spec_values(inputs, root);
  return root;
}

void inputs_write(const Inputs *inputs, Text *json) {
  json_t *root = inputs_json(inputs);
  char *line = json_dumps(root, JSON_COMPACT);
  text_format(json, "%s", line);
  free(line);
  json_decref(root);
}

bool are_derived(const Inputs *inputs) {
  json_t *root = inputs_json(inputs);
  const bool is_empty = !json_object_size(root);
  json_decref(root);
  return is_empty;
}
