#include "fuzz/engine/sequence.h"

#include <string.h>
#include <xxhash.h>

#include "fuzz/engine/migrate.h"
#include "fuzz/engine/parse_sequence.h"
#include "ir/encoding.h"
#include "proto/json.h"
#include "transforms/shared/scratch.h"

void sequence_free(Sequence *sequence) {
  arena_free(&sequence->arena);
  ARRAY_FREE(sequence->seed);
  ARRAY_FREE(sequence->facts);
  ARRAY_FREE(sequence->allowed_capabilities);
  ARRAY_FREE(sequence->steps);
  ARRAY_FREE(sequence->recipe);
  *sequence = (Sequence){0};
}

/* Appends the lines of `lines` to `warnings`, each after its source, and empties `lines`. */
static void attribute(Text *lines, const char *source, Text *warnings) {
  for (const char *line = text_string(lines); *line; line += strcspn(line, "\n") + 1) {
    text_format(warnings, "%s: %.*s\n", source, (int)strcspn(line, "\n"), line);
  }
  ARRAY_FREE(*lines);
}

bool sequence_start(const Sequence *sequence, Variant *variant, Text *warnings, Error *error) {
  const char *source = sequence->facts.count ? sequence->facts_source : sequence->seed_source;
  Text lines = {0};
  const StatedFacts facts = {sequence->facts.items, sequence->facts.count,
                             sequence->inputs_supplied, sequence->misfits};
  bool started =
      variant_init(variant, &sequence->seed, sequence->environment, facts, &lines, error);
  attribute(&lines, source, warnings);
  variant->inexact = sequence->inexact;
  if (started && sequence->has_scratch_buffer) {
    source = sequence->seed_source;
    started = scratch_allow(variant, sequence->scratch_buffer, &lines, error);
    attribute(&lines, source, warnings);
  }
  for (uint32_t i = 0; started && i < sequence->allowed_capabilities.count; i++) {
    allow_capability(variant, sequence->allowed_capabilities.items[i], &lines);
    attribute(&lines, sequence->seed_source, warnings);
  }
  return started || FAIL_IN(error, "%s", source);
}

uint64_t hash_module(const Words *module) {
  Text bytes = {0};
  encode_binary(module, &bytes);
  const uint64_t hash = XXH64(bytes.items, bytes.count, 0);
  ARRAY_FREE(bytes);
  return hash;
}

static OptionsMessage *encode_options(const Sequence *sequence, Arena *arena) {
  OptionsMessage *options = NEW_MESSAGE(options, arena);
  options->validator_flag = arena_allocate(arena, 32 * sizeof(char *));
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (sequence->environment.relaxed >> i & 1) {
      options->validator_flag[options->n_validator_flag++] =
          arena_string(arena, relaxations[i].flag);
    }
  }
  if (sequence->has_scratch_buffer) {
    options->scratch_buffer = NEW_MESSAGE(binding, arena);
    options->scratch_buffer->descriptor_set = sequence->scratch_buffer.set;
    options->scratch_buffer->binding = sequence->scratch_buffer.binding;
  }
  options->allowed_capability = sequence->allowed_capabilities.items;
  options->n_allowed_capability = sequence->allowed_capabilities.count;
  options->random_seed = sequence->random_seed;
  options->inexact = sequence->inexact;
  options->inputs_supplied = sequence->inputs_supplied;
  options->synthesized = sequence->is_synthesized;
  return options;
}

void sequence_encode(const Sequence *sequence, const Steps *steps, Text *binary, Text *json) {
  Arena arena = {0};
  Text seed = {0};
  encode_binary(&sequence->seed, &seed);
  SequenceMessage *message = NEW_MESSAGE(sequence, &arena);
  message->format_version = FORMAT_VERSION;
  message->target_env = arena_string(&arena, sequence->environment.target->name);
  message->options = encode_options(sequence, &arena);
  message->fact = sequence->facts.items;
  message->n_fact = sequence->facts.count;
  message->transformation = steps->items;
  message->n_transformation = steps->count;
  message->recipe = sequence->recipe.items;
  message->n_recipe = sequence->recipe.count;
  message->seed_hash = hash_module(&sequence->seed);
  message->seed_module = (ProtobufCBinaryData){seed.count, (uint8_t *)seed.items};
  if (binary) message_pack(&message->base, binary);
  if (json) message_to_json(&message->base, json);
  ARRAY_FREE(seed);
  arena_free(&arena);
}

static bool check_is_known(const SequenceMessage *message, Error *error) {
  if (!check_format_version(message->format_version, error)) return false;
  const ProtobufCMessage *unknown = message_find_unknown_field(&message->base);
  return !unknown ||
         FAIL(error, "damaged, or written by a newer spvmorph: a %s has the unknown field %u",
              unknown->descriptor->short_name, unknown->unknown_fields[0].tag);
}

static bool check_steps(const SequenceMessage *message, Error *error) {
  const Steps *steps = &(Steps){message->transformation, (uint32_t)message->n_transformation};
  Map tags = {0};
  bool sound = true;
  for (uint32_t i = 0; sound && i < steps->count; i++) {
    sound = kind_of(steps->items[i]) || FAIL(error, "transformation[%u]: the step has no kind", i);
    const uint32_t tag = sound ? tag_of(steps->items[i]) : 0;
    uint32_t earlier = 0;
    if (!tag) continue;
    sound =
        !map_find(&tags, tag, &earlier) ||
        FAIL(error,
             "transformation[%u]: transformation[%u] has the tag %u too; give one of them another",
             i, earlier, tag);
    map_put(&tags, tag, i);
  }
  map_free(&tags);
  return sound;
}

bool sequence_accept(SequenceMessage *message, Arena *arena, Error *error) {
  migrate_sequence(message, arena);
  return check_is_known(message, error) && check_steps(message, error);
}

static bool decode_options(Sequence *sequence, const OptionsMessage *options, Error *error) {
  for (size_t i = 0; i < options->n_validator_flag; i++) {
    if (!environment_relax(&sequence->environment, options->validator_flag[i], error)) {
      return FAIL_IN(error, "options.validatorFlag[%zu]", i);
    }
  }
  const BindingMessage *scratch = options->scratch_buffer;
  sequence->has_scratch_buffer = scratch != NULL;
  if (scratch) sequence->scratch_buffer = (Binding){scratch->descriptor_set, scratch->binding};
  ARRAY_APPEND(sequence->allowed_capabilities, options->allowed_capability,
               options->n_allowed_capability);
  sequence->random_seed = options->random_seed;
  sequence->inexact = options->inexact;
  sequence->inputs_supplied = options->inputs_supplied;
  sequence->is_synthesized = options->synthesized;
  return true;
}

bool sequence_decode(Sequence *sequence, const Text *contents, uint64_t *seed_hash, Error *error) {
  if (!contents->count) return FAIL(error, "the file is empty");
  if (is_spirv_binary(contents->items, contents->count)) {
    return FAIL(error, "this is a module, not a sequence");
  }
  SequenceMessage *message = parse_sequence(contents, &sequence->arena, error);
  if (!message || !sequence_accept(message, &sequence->arena, error)) return false;
  if (message->options && !decode_options(sequence, message->options, error)) return false;
  if (!sequence->environment.target && *message->target_env &&
      !environment_set_target(&sequence->environment, message->target_env, error)) {
    return FAIL_IN(error, "targetEnv");
  }
  ARRAY_APPEND(sequence->facts, message->fact, message->n_fact);
  ARRAY_APPEND(sequence->steps, message->transformation, message->n_transformation);
  ARRAY_APPEND(sequence->recipe, message->recipe, message->n_recipe);

  *seed_hash = message->seed_hash;
  const ProtobufCBinaryData seed = message->seed_module;
  if (!seed.len) return true;
  if (!decode_module(seed.data, seed.len, &sequence->environment, &sequence->seed, error)) {
    return FAIL_IN(error, "seedModule");
  }
  return !*seed_hash || *seed_hash == hash_module(&sequence->seed) ||
         FAIL(error,
              "seedModule is not the module that the steps were made for: it does not match "
              "seedHash");
}
