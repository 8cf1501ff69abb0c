#include "fuzz/formats/runner/inputs_file.h"

#include "base/command_line.h"
#include "ir/grammar.h"
#include "run/stage_inputs.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/limits.h"
#include "run/vulkan/requirements.h"
#include "run/vulkan/texels.h"

#define ORIGIN_KEY "derivedFrom"

enum { FORMAT = 1 };

static json_t *triple_json(const uint32_t numbers[3]) {
  return json_pack("[III]", (json_int_t)numbers[0], (json_int_t)numbers[1], (json_int_t)numbers[2]);
}

static void add_names(json_t *json, const char *key, const Names *names) {
  FOR_EACH (const char *const, name, *names) append_under(json, key, json_string(*name));
}

static json_t *requirements_json(Job *job, Outcome *outcome) {
  Requirements needed = {0};
  LimitNeeds limits = {0};
  Shader *shader = &job->shader;
  json_t *json = NULL;
  if (list_requirements(&shader, 1, &needed, outcome) &&
      list_limits(shader, &job->launch, &limits, outcome)) {
    json = json_pack("{so}", "vulkan", json_sprintf("1.%u", needed.minor_version));
    FOR_EACH (const Feature, each, needed.features) {
      append_under(json, "features", json_string(each->name));
    }
    add_names(json, "extensions", &needed.extensions);
    add_names(json, "floatControls", &needed.float_controls);
    add_names(json, "subgroupOperations", &needed.subgroup_operations);
    FOR_EACH (const LimitNeed, each, limits) {
      append_under(json, "limits",
                   json_pack("{ss sI}", "name", each->name, "least", (json_int_t)each->least));
    }
  }
  requirements_free(&needed);
  ARRAY_FREE(limits);
  return json;
}

static void add_specialization(const Shader *shader, json_t *root) {
  SpecEntries entries = specialization_of(shader);
  FOR_EACH (const SpecEntry, entry, entries) {
    uint8_t bytes[sizeof entry->bits];
    write_scalar(bytes, entry->size, entry->bits);
    append_under(root, "specConstants",
                 json_pack("{sI ss so}", "id", (json_int_t)entry->id, "type",
                           entry->numeric.kind == BOOLEAN ? "bool" : data_key_of(entry->numeric),
                           "u8", bytes_json(bytes, entry->size)));
  }
  ARRAY_FREE(entries);
}

json_t *resource_place_json(const Resource *resource) {
  return json_pack("{sI sI sI}", "set", (json_int_t)resource->binding.set, "binding",
                   (json_int_t)resource->binding.binding, "element", (json_int_t)resource->element);
}

/* Takes `details`. */
static void add_resource(json_t *root, const char *key, const Resource *resource, json_t *details) {
  json_t *json = resource_place_json(resource);
  json_object_update_new(json, details);
  append_under(root, key, json);
}

static json_t *buffer_json(const Job *job, const Resource *buffer) {
  return json_pack("{ss sb so}", "kind",
                   !is_writable(buffer)        ? "uniform"
                   : is_read_only(job, buffer) ? "readOnlyStorage"
                                               : "storage",
                   "unsized", buffer->unsized, "u8",
                   bytes_json(buffer->bytes.items, buffer->bytes.count));
}

static json_t *image_json(const Job *job, const Resource *resource) {
  const Image *image = &resource->image;
  const uint32_t size = level_offset(image, image->levels);
  uint8_t *texels = allocate(size, 1);
  pack_texels(image, texels);
  const char *kind = is_input_attachment(resource) ? "inputAttachment"
                     : !is_writable(resource)      ? "sampled"
                     : is_read_only(job, resource) ? "readOnlyStorage"
                                                   : "storage";
  json_t *json =
      json_pack("{ss ss sb so sI sI sI ss so* so}", "kind", kind, "dim",
                enumerant_name(dim_names, image->dim), "arrayed", image->arrayed, "size",
                triple_json(image->extent), "layers", (json_int_t)image->layers, "levels",
                (json_int_t)image->levels, "samples", (json_int_t)image->samples, "format",
                format_name_of(resource), "attachment",
                is_input_attachment(resource) ? json_integer(resource->attachment) : NULL, "u8",
                bytes_json(texels, size));
  free(texels);
  return json;
}

static void add_resources(const Job *job, json_t *root) {
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (resource->kind == RESOURCE_PUSH_CONSTANTS) {
      json_object_set_new(
          root, "pushConstants",
          json_pack("{so}", "u8", bytes_json(resource->bytes.items, resource->bytes.count)));
    } else if (resource->image.axes) {
      add_resource(root, "images", resource, image_json(job, resource));
    } else if (resource->kind != RESOURCE_SAMPLER) {
      add_resource(root, "buffers", resource, buffer_json(job, resource));
    }
    if (has_sampler(resource)) {
      add_resource(
          root, "samplers", resource,
          json_pack("{ss sb}", "filter", takes_nearest(resource->uses) ? "nearest" : "linear",
                    "compares", (resource->uses & USE_COMPARED) != 0));
    }
  }
}

json_t *interface_place_json(const InterfaceScalar *scalar) {
  const Site *site = &scalar->site;
  json_t *json = site->space == SPACE_BUILT_IN
                     ? json_pack("{ss}", "builtIn", enumerant_name(built_in_names, site->first))
                     : json_pack("{sI so*}", "location", (json_int_t)site->first, "index",
                                 site->second ? json_integer(site->second) : NULL);
  json_object_set_new(json, "component", json_integer(site->offset));
  return json;
}

static json_t *interface_json(const InterfaceScalar *scalar) {
  json_t *json = interface_place_json(scalar);
  json_object_set_new(json, "type", json_string(data_key_of(scalar->leaf.numeric)));
  return json;
}

static void add_vertices(const Job *job, json_t *root) {
  json_object_set_new(root, "vertices", json_integer(VERTEX_COUNT));
  FOR_EACH (const InterfaceScalar, scalar, job->shader.inputs) {
    if (scalar->site.space != SPACE_LOCATION) continue;
    const uint32_t size = scalar->leaf.numeric.width / 8;
    uint8_t bytes[VERTEX_COUNT * sizeof(uint64_t)];
    for (size_t i = 0; i < VERTEX_COUNT; i++) {
      write_scalar(bytes + i * size, size, vertex_attribute(&job->launch, scalar, (uint32_t)i));
    }
    json_t *json = interface_json(scalar);
    json_object_set_new(json, "u8", bytes_json(bytes, (size_t)VERTEX_COUNT * size));
    append_under(root, "attributes", json);
  }
}

static json_t *triangle_json(uint32_t tile) {
  const Pixel first = pixel_of(tile * TILE_FRAGMENTS);
  const int x = GRID_LEFT + (int)first.x;
  const int y = GRID_TOP + (int)first.y;
  json_t *corners = json_array();
  for (uint32_t i = 3 * tile; i < 3 * (tile + 1); i++) {
    json_array_append_new(corners, json_pack("[ffff]", corner_position(i, 0), corner_position(i, 1),
                                             corner_position(i, 2), corner_position(i, 3)));
  }
  return json_pack("{s[iiii] s[iiii] so}", "viewport", x, y, TRIANGLE_SIZE, TRIANGLE_SIZE,
                   "scissor", x, y, TILE_SIZE, TILE_SIZE, "corners", corners);
}

static void add_fragments(const Job *job, json_t *root) {
  json_object_set_new(root, "pixels",
                      json_pack("[iiii]", GRID_LEFT, GRID_TOP, GRID_SIZE, GRID_SIZE));
  for (uint32_t tile = 0; tile < TILE_COUNT; tile++) {
    append_under(root, "triangles", triangle_json(tile));
  }
  FOR_EACH (const InterfaceScalar, scalar, job->shader.inputs) {
    if (!is_varying(scalar)) continue;
    uint8_t bytes[CORNER_COUNT][sizeof(uint32_t)];
    for (uint32_t i = 0; i < CORNER_COUNT; i++) {
      write_scalar(bytes[i], sizeof bytes[i], value_at_corner(&job->launch, scalar, i));
    }
    json_t *json = interface_json(scalar);
    json_object_set_new(json, "flat", json_boolean(scalar->flat));
    json_object_set_new(json, "u8", bytes_json((const uint8_t *)bytes, sizeof bytes));
    append_under(root, "varyings", json);
  }
}

static void add_invocations(const Job *job, json_t *root) {
  const Launch *launch = &job->launch;
  if (job->shader.model == SpvExecutionModelVertex) {
    add_vertices(job, root);
  } else if (job->shader.model == SpvExecutionModelFragment) {
    add_fragments(job, root);
  } else {
    json_object_set_new(root, "dispatch", triple_json(launch->dispatch));
    if (has_first_workgroup(launch->inputs)) {
      json_object_set_new(root, "firstWorkgroup", triple_json(launch->inputs->first_workgroup));
    }
  }
  FOR_EACH (const InterfaceScalar, scalar, job->shader.outputs) {
    if (is_accessed(&job->shader, scalar)) append_under(root, "outputs", interface_json(scalar));
  }
}

static json_t *origin_json(const Shader *shader) {
  Text environment = {0};
  describe_environment(shader->module->environment, &environment);
  json_t *json = json_pack("{ss so}", "environment", text_string(&environment), "inputs",
                           inputs_json(shader->specialization));
  ARRAY_FREE(environment);
  return json;
}

json_t *spell_out_job(Job *job, Outcome *outcome) {
  const Shader *shader = &job->shader;
  Text text = {0};
  string_at(shader->module, shader->entry_point, 2, &text);
  json_t *name = json_string(text_string(&text));
  ARRAY_FREE(text);
  if (!name) conclude(outcome, VERDICT_UNSUPPORTED, 0, "an entry point whose name is not UTF-8");
  json_t *requirements = name ? requirements_json(job, outcome) : NULL;
  if (!requirements) {
    json_decref(name);
    return NULL;
  }
  json_t *root =
      json_pack("{si so ss so}", "format", FORMAT, "entryPoint", name, "stage",
                enumerant_name(execution_model_names, shader->model), "requires", requirements);
  if (is_only_compiled(job)) {
    json_object_set_new(root, "compileOnly", json_true());
  } else {
    add_specialization(shader, root);
    add_invocations(job, root);
    add_resources(job, root);
  }
  json_object_set_new(root, ORIGIN_KEY, origin_json(shader));
  return root;
}

bool is_spelt_out(const json_t *file) { return json_object_get(file, ORIGIN_KEY); }

static bool read_environment(const char *flags, Environment *environment, Error *error) {
  Arena arena = {0};
  Strings words = {0};
  split_at(flags, " ", &arena, &words);
  bool read = words.count > 1 ? environment_set_target(environment, words.items[1], error)
                              : FAIL(error, "it names no target");
  for (uint32_t i = 2; read && i < words.count; i++) {
    read = environment_relax(environment, words.items[i] + strspn(words.items[i], "-"), error);
  }
  ARRAY_FREE(words);
  arena_free(&arena);
  return read || FAIL_IN(error, "environment");
}

bool read_job_origin(json_t *file, JobOrigin *origin, Inputs *inputs, Error *error) {
  *origin = (JobOrigin){file, .only_compiles = json_is_true(json_object_get(file, "compileOnly"))};
  int format = 0;
  const char *flags = NULL;
  json_t *given = NULL;
  json_error_t problem;
  if (json_unpack_ex(file, &problem, 0, "{si ss ss s{ss so}}", "format", &format, "entryPoint",
                     &origin->entry_point, "stage", &origin->stage, ORIGIN_KEY, "environment",
                     &flags, "inputs", &given) != 0) {
    return FAIL(error, "%s", problem.text);
  }
  if (format != FORMAT) return FAIL(error, "format %d needs another version of spvmorph", format);
  return (read_environment(flags, &origin->environment, error) &&
          (inputs_from_json(inputs, given, error) || FAIL_IN(error, "inputs"))) ||
         FAIL_IN(error, ORIGIN_KEY);
}

/* Null if there is none. */
static const char *key_that_differs(json_t *a, const json_t *b) {
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach(a, key, value) {
    if (strcmp(key, ORIGIN_KEY) != 0 && !json_equal(value, json_object_get(b, key))) return key;
  }
  return NULL;
}

bool check_is_same_job(const JobOrigin *origin, Job *job, Error *error) {
  Outcome outcome = {0};
  json_t *own = spell_out_job(job, &outcome);
  const char *key = key_that_differs(origin->file, own);
  if (!key) key = key_that_differs(own, origin->file);
  if (key) {
    error_set(error,
              "\"%s\" is not what \"" ORIGIN_KEY
              "\" gives for this module: the file was edited, or is for another module, or from "
              "another version of spvmorph",
              key);
  }
  json_decref(own);
  return !key;
}
