#include "fuzz/formats/runner/results_file.h"

#include <stdio.h>

#include "base/file.h"
#include "fuzz/formats/runner/inputs_file.h"
#include "proto/json.h"
#include "run/raster.h"
#include "run/vulkan/recorder.h"
#include "run/vulkan/texels.h"

static const struct {
  const char *key;
  Verdict verdict;
} endings[] = {{"unsupported", VERDICT_UNSUPPORTED},
               {"crash", VERDICT_CRASH},
               {"hang", VERDICT_HANG},
               {"rejected", VERDICT_REJECTED}};

static const char *list_for(const Resource *resource) {
  return resource->image.axes ? "images" : "buffers";
}

static bool is_given_back(const Job *job, const Resource *resource) {
  return is_writable(resource) && !is_read_only(job, resource);
}

static uint32_t size_given_back(const Resource *resource) {
  return resource->image.axes ? level_offset(&resource->image, 1) : resource->bytes.count;
}

/* The files have fragments row by row. */
static uint32_t place_of_invocation(const Shader *shader, uint32_t invocation) {
  const Pixel pixel = pixel_of(invocation);
  return shader->model == SpvExecutionModelFragment ? pixel.y * GRID_SIZE + pixel.x : invocation;
}

/* Reading. */

typedef struct {
  const Job *job;
  const json_t *root;
  Outcome *outcome;
  Arena arena;
  Error *error;
} Reader;

/* A number that an entry leaves out is 0. */
static bool is_at(const json_t *entry, json_t *place) {
  const char *key = NULL;
  const json_t *wanted = NULL;
  json_object_foreach(place, key, wanted) {
    const json_t *own = json_object_get(entry, key);
    const bool is_same = json_is_string(wanted)
                             ? json_equal(own, wanted)
                             : (own ? json_is_number(own) : strcmp(key, "location") != 0) &&
                                   json_number_value(own) == json_number_value(wanted);
    if (!is_same) return false;
  }
  return json_object_get(place, "index") || json_number_value(json_object_get(entry, "index")) == 0;
}

static const uint8_t *read_contents(Reader *reader, json_t *entry, uint32_t wanted) {
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(entry, key, value) {
    const uint8_t *bytes = NULL;
    uint32_t size = 0;
    if (!data_type_named(key).kind) continue;
    if (!read_data(key, value, &reader->arena, &bytes, &size, reader->error)) return NULL;
    if (size == wanted) return bytes;
    error_set(reader->error, "it has too %s bytes: %u, for %u", size < wanted ? "few" : "many",
              size, wanted);
    return NULL;
  }
  error_set(reader->error, "there is no data; give one of " DATA_KEYS);
  return NULL;
}

/* Takes the place. Null on failure. */
static const uint8_t *read_entry(Reader *reader, const char *list, json_t *place, uint32_t size) {
  const json_t *entries = json_object_get(reader->root, list);
  json_t *found = NULL;
  uint32_t count = 0;
  for (size_t i = 0; i < json_array_size(entries); i++) {
    json_t *entry = json_array_get(entries, i);
    if (!json_is_object(entry) || !is_at(entry, place)) continue;
    found = entry;
    count++;
  }
  const uint8_t *bytes = count == 1 ? read_contents(reader, found, size) : NULL;
  if (count != 1) {
    error_set(reader->error, count ? "an entry is given twice" : "an entry is missing");
  }
  if (!bytes) {
    char *where = json_dumps(place, 0);
    const Error cause = *reader->error;
    error_set(reader->error, "%s: %.1000s\nIt is the one for %s.", list, cause.message, where);
    free(where);
  }
  json_decref(place);
  return bytes;
}

static bool read_resources(Reader *reader) {
  FOR_EACH (const Resource, resource, reader->job->launch.resources) {
    if (!is_given_back(reader->job, resource) || !resource->bytes.count) continue;
    const uint8_t *bytes = read_entry(reader, list_for(resource), resource_place_json(resource),
                                      size_given_back(resource));
    if (!bytes) return false;
    if (resource->image.axes) {
      uint8_t *texels = arena_allocate(&reader->arena, resource->bytes.count);
      unpack_texels(&resource->image, bytes, texels);
      bytes = texels;
    }
    collect_outputs(resource, bytes, NULL, reader->outcome);
  }
  return true;
}

static bool read_discards(const Reader *reader, bool is_discarded[FRAGMENT_COUNT]) {
  const json_t *list = json_object_get(reader->root, "discarded");
  if (reader->job->shader.model != SpvExecutionModelFragment) return true;
  if (!json_is_array(list)) return FAIL(reader->error, "the array \"discarded\" is missing");
  for (size_t i = 0; i < json_array_size(list); i++) {
    uint32_t pixel = 0;
    if (!read_word(json_array_get(list, i), 0, FRAGMENT_COUNT - 1, &pixel, reader->error)) {
      return FAIL_IN(reader->error, "discarded[%zu]", i);
    }
    is_discarded[pixel] = true;
  }
  return true;
}

static bool read_stage_outputs(Reader *reader) {
  const Shader *shader = &reader->job->shader;
  const uint32_t count = count_invocations(shader);
  bool is_discarded[FRAGMENT_COUNT] = {0};
  if (!read_discards(reader, is_discarded)) return false;
  for (uint32_t i = 0; i < count; i++) {
    if (is_discarded[place_of_invocation(shader, i)]) {
      ARRAY_PUSH(reader->outcome->outputs, discard_output(i));
    }
  }
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    if (!is_accessed(shader, scalar)) continue;
    const uint32_t size = scalar->leaf.numeric.width / 8;
    const uint8_t *bytes =
        read_entry(reader, "outputs", interface_place_json(scalar), count * size);
    if (!bytes) return false;
    for (uint32_t i = 0; i < count; i++) {
      const size_t place = place_of_invocation(shader, i);
      Output output = {scalar->site, scalar->leaf.numeric, read_scalar(bytes + place * size, size)};
      output.site.element = i;
      if (!is_discarded[place]) ARRAY_PUSH(reader->outcome->outputs, output);
    }
  }
  return true;
}

static bool read_limit(const json_t *device, const char *key, uint32_t most, uint32_t *limit,
                       Error *error) {
  const json_t *json = json_object_get(device, key);
  return !json || read_word(json, 1, most, limit, error) || FAIL_IN(error, "device: %s", key);
}

static bool read_device(const json_t *device, DeviceLimits *limits, RunnerNotes *notes,
                        Error *error) {
  const char *name = json_string_value(json_object_get(device, "name"));
  const json_t *bias = json_object_get(device, "maxSamplerLodBias");
  snprintf(notes->device.text, sizeof notes->device.text, "%s", name ? name : "");
  *limits = LEAST_DEVICE_LIMITS;
  limits->greatest_bias = fmaxf(limits->greatest_bias, (float)fmin(json_number_value(bias), 1024));
  return read_limit(device, "subTexelPrecisionBits", 32, &limits->sub_texel_bits, error) &&
         read_limit(device, "mipmapPrecisionBits", 32, &limits->mipmap_bits, error) &&
         read_limit(device, "minSubgroupSize", 128, &limits->least_subgroup, error) &&
         read_limit(device, "maxSubgroupSize", 128, &limits->greatest_subgroup, error);
}

static bool read_root(Reader *reader, RunnerNotes *notes) {
  const json_t *root = reader->root;
  Outcome *outcome = reader->outcome;
  if (!json_is_object(root)) return fail_as_unexpected("an object", root, reader->error);
  if (!read_device(json_object_get(root, "device"), &outcome->device, notes, reader->error)) {
    return false;
  }
  const char *signature = json_string_value(json_object_get(root, "signature"));
  snprintf(notes->signature, sizeof notes->signature, "%s", signature ? signature : "");
  for (size_t i = 0; i < LENGTH(endings); i++) {
    const json_t *reason = json_object_get(root, endings[i].key);
    if (!reason || json_is_null(reason)) continue;
    if (!json_string_length(reason)) {
      return fail_as_unexpected("a reason in quotes", reason, reader->error) ||
             FAIL_IN(reader->error, "%s", endings[i].key);
    }
    conclude(outcome, endings[i].verdict, 0, "%s", json_string_value(reason));
    return true;
  }
  return is_only_compiled(reader->job) || (read_resources(reader) && read_stage_outputs(reader));
}

bool read_results(const char *path, const Job *job, Outcome *outcome, RunnerNotes *notes,
                  Error *error) {
  *notes = (RunnerNotes){0};
  if (!is_plain_file(path)) return FAIL(error, "no file was written");
  Text text = {0};
  json_t *root = NULL;
  if (file_read(path, &text, error) && (text.count || FAIL(error, "the file is empty"))) {
    root = parse_json_text(&text, error);
    if (!root) error_add_context(error, "it is not JSON");
  }
  Reader reader = {job, root, outcome, .error = error};
  const bool read = root && read_root(&reader, notes);
  outcome_sort(outcome);
  arena_free(&reader.arena);
  json_decref(root);
  ARRAY_FREE(text);
  return read;
}

/* Writing. */

static json_t *final_contents(const Resource *resource, const Outcome *outcome) {
  Bytes bytes = final_bytes(resource, outcome);
  const uint32_t size = size_given_back(resource);
  uint8_t *packed = NULL;
  if (resource->image.axes) {
    Image image = resource->image;
    image.given = bytes.items;
    packed = allocate(size, 1);
    pack_texels(&image, packed);
  }
  json_t *json = bytes_json(packed ? packed : bytes.items, size);
  free(packed);
  ARRAY_FREE(bytes);
  return json;
}

static void add_stage_outputs(const Shader *shader, const Outcome *outcome, json_t *root) {
  const uint32_t count = count_invocations(shader);
  if (shader->model == SpvExecutionModelFragment) {
    json_object_set_new(root, "discarded", json_array());
  }
  for (uint32_t i = 0; i < count; i++) {
    const Output discard = discard_output(i);
    if (find_output(outcome, &discard.site)) {
      append_under(root, "discarded", json_integer(place_of_invocation(shader, i)));
    }
  }
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    if (!is_accessed(shader, scalar)) continue;
    const uint32_t size = scalar->leaf.numeric.width / 8;
    uint8_t bytes[FRAGMENT_COUNT * sizeof(uint64_t)] = {0};
    for (Site site = scalar->site; site.element < count; site.element++) {
      const Output *output = find_output(outcome, &site);
      const size_t place = place_of_invocation(shader, site.element);
      if (output) write_scalar(bytes + place * size, size, output->bits);
    }
    json_t *json = interface_place_json(scalar);
    json_object_set_new(json, "u8", bytes_json(bytes, (size_t)count * size));
    append_under(root, "outputs", json);
  }
}

static json_t *limit_json(uint32_t limit) { return limit ? json_integer(limit) : NULL; }

static json_t *device_json(const DeviceLimits *limits, const char *name) {
  return json_pack("{so* so* so* so* so* so*}", "name", *name ? json_string(name) : NULL,
                   "minSubgroupSize", limit_json(limits->least_subgroup), "maxSubgroupSize",
                   limit_json(limits->greatest_subgroup), "subTexelPrecisionBits",
                   limit_json(limits->sub_texel_bits), "mipmapPrecisionBits",
                   limit_json(limits->mipmap_bits), "maxSamplerLodBias",
                   limits->greatest_bias > 0 ? json_real(limits->greatest_bias) : NULL);
}

json_t *results_json(const Job *job, const Outcome *outcome, const RunnerNotes *notes) {
  json_t *root = json_pack("{so}", "device", device_json(&outcome->device, notes->device.text));
  if (outcome->verdict) {
    size_t ending = LENGTH(endings) - 1;
    while (ending && endings[ending].verdict != outcome->verdict) ending--;
    json_object_set_new(root, endings[ending].key, json_text(outcome->reason.message));
    if (*notes->signature) json_object_set_new(root, "signature", json_text(notes->signature));
    return root;
  }
  if (is_only_compiled(job)) return root;
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (!is_given_back(job, resource)) continue;
    json_t *json = resource_place_json(resource);
    json_object_set_new(json, "u8", final_contents(resource, outcome));
    append_under(root, list_for(resource), json);
  }
  add_stage_outputs(&job->shader, outcome, root);
  return root;
}
