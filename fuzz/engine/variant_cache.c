#include "fuzz/engine/variant_cache.h"

#include <xxhash.h>

#include "fuzz/engine/sequence_files.h"
#include "ir/encoding.h"

enum { STEPS_BETWEEN_SNAPSHOTS = 32 };

static void empty_slot(SeedSlot *slot) {
  if (slot->prepared) prepared_seed_free(slot->prepared);
  free(slot->prepared);
  *slot = (SeedSlot){0};
}

void variant_cache_free(VariantCache *cache) {
  if (cache->growth.seed) growth_free(&cache->growth);
  for (size_t i = 0; i < SEEDS_KEPT; i++) empty_slot(&cache->seeds[i]);
  for (size_t i = 0; i < SNAPSHOTS_KEPT; i++) variant_free(&cache->snapshots[i].variant);
}

/* Seeds. */

typedef bool Loader(Sequence *sequence, const Text *source, Error *error);

static bool load_binary_module(Sequence *sequence, const Text *source, Error *error) {
  return decode_module(source->items, source->count, &sequence->environment, &sequence->seed,
                       error);
}

static bool load_named(Sequence *sequence, const Text *source, Error *error) {
  return load_seed(sequence, source->items, NULL, error);
}

static const SeedSlot *find_seed(VariantCache *cache, const Text *source, Loader *load,
                                 Error *error) {
  const uint64_t key = XXH3_64bits(source->items, source->count) | 1;
  for (const SeedSlot *slot = cache->seeds; slot < cache->seeds + SEEDS_KEPT; slot++) {
    if (slot->key == key) return slot;
  }
  SeedSlot fresh = {key, allocate(1, sizeof(PreparedSeed))};
  Sequence *sequence = &fresh.prepared->sequence;
  sequence->seed_source = "its seed";
  sequence->facts_source = "its facts";
  if (!load(sequence, source, error) || !prepared_seed_start(fresh.prepared, error)) {
    empty_slot(&fresh);
    return NULL;
  }
  Text encoding = {0};
  sequence_encode(sequence, &(Steps){0}, &encoding, NULL);
  fresh.seed_hash = XXH3_64bits(encoding.items, encoding.count) | 1;
  fresh.size = encoding.count;
  ARRAY_FREE(encoding);
  SeedSlot *slot = &cache->seeds[cache->next_seed++ % SEEDS_KEPT];
  empty_slot(slot);
  *slot = fresh;
  return slot;
}

/* Frees the source. */
static bool open_seed(VariantCache *cache, Text *source, Loader *load, Error *error) {
  if (cache->growth.seed) growth_free(&cache->growth);
  cache->growth = (Growth){0};
  cache->current = find_seed(cache, source, load, error);
  ARRAY_FREE(*source);
  if (cache->current) {
    growth_init(&cache->growth, &cache->current->prepared->seed, VALIDATE_NONE);
    current_recipe(cache)->count = 0;
  }
  return cache->current != NULL;
}

static SequenceMessage *unpack(FuzzerInput input, Arena *arena, Steps *steps, Error *error) {
  SequenceMessage *message =
      message_unpack(&spvmorph__sequence__descriptor, input.bytes, input.size, arena);
  steps->count = 0;
  if (!message || !message->format_version) {
    error_set(error, "neither a binary module nor a whole " BINARY_SEQUENCE_EXTENSION " file");
    return NULL;
  }
  if (!sequence_accept(message, arena, error)) return NULL;
  ARRAY_APPEND(*steps, message->transformation, message->n_transformation);
  return message;
}

bool unpack_input(FuzzerInput input, Arena *arena, Steps *steps, Strings *recipe) {
  Error ignored;
  const SequenceMessage *message = unpack(input, arena, steps, &ignored);
  if (message) ARRAY_APPEND(*recipe, message->recipe, message->n_recipe);
  return message;
}

bool variant_cache_open(VariantCache *cache, FuzzerInput input, Arena *arena, Steps *steps,
                        Error *error) {
  Text source = {0};
  steps->count = 0;
  if (is_spirv_binary(input.bytes, input.size)) {
    text_append(&source, input.bytes, input.size);
    return open_seed(cache, &source, load_binary_module, error);
  }
  SequenceMessage *message = unpack(input, arena, steps, error);
  if (!message) return false;
  SequenceMessage bare = *message;
  bare.n_transformation = bare.n_recipe = 0;
  message_pack(&bare.base, &source);
  if (!open_seed(cache, &source, decode_sequence_with_seed, error)) return false;
  ARRAY_APPEND(*current_recipe(cache), message->recipe, message->n_recipe);
  return true;
}

bool variant_cache_open_named(VariantCache *cache, const char *name) {
  Text path = {0};
  Error ignored;
  text_format(&path, "%s", name);
  return open_seed(cache, &path, load_named, &ignored);
}

/* Steps. */

static uint64_t extend_prefix_hash(uint64_t prefix_hash, const StepMessage *step) {
  Text bytes = {0};
  message_pack(&step->base, &bytes);
  prefix_hash = XXH3_64bits_withSeed(bytes.items, bytes.count, prefix_hash) | 1;
  ARRAY_FREE(bytes);
  return prefix_hash;
}

static Snapshot *slot_for(VariantCache *cache, uint64_t prefix_hash) {
  return &cache->snapshots[(prefix_hash >> 1) % SNAPSHOTS_KEPT];
}

static void take_snapshot(VariantCache *cache) {
  Snapshot *snapshot = slot_for(cache, cache->prefix_hash);
  if (cache->growth.rejected) return;
  if (snapshot->prefix_hash != cache->prefix_hash) {
    *snapshot = (Snapshot){cache->prefix_hash, false, snapshot->variant};
    variant_copy(&snapshot->variant, &cache->growth.variant);
  }
  snapshot->is_validated |= cache->is_validated;
}

void variant_cache_rewind(VariantCache *cache, const Steps *steps, uint32_t count) {
  Growth *growth = &cache->growth;
  const Snapshot *latest = NULL;
  uint32_t done = 0;
  uint64_t prefix_hash = cache->current->seed_hash;
  for (uint32_t i = 0; i < count; i++) {
    prefix_hash = extend_prefix_hash(prefix_hash, steps->items[i]);
    if (slot_for(cache, prefix_hash)->prefix_hash != prefix_hash) continue;
    latest = slot_for(cache, prefix_hash);
    done = i + 1;
  }
  growth_restart(growth);
  if (latest) variant_copy(&growth->variant, &latest->variant);
  ARRAY_APPEND(growth->steps, steps->items, done);
  cache->prefix_hash = latest ? latest->prefix_hash : cache->current->seed_hash;
  cache->is_validated = !latest || latest->is_validated;
  while (done < count) variant_cache_apply(cache, steps->items[done++], false, NULL);
}

bool variant_cache_apply(VariantCache *cache, StepMessage *step, bool is_new,
                         const char **refusal) {
  Growth *growth = &cache->growth;
  const uint32_t tag = tag_of(step);
  if (growth->rejected || (tag && is_tag_taken(&growth->variant, tag)) ||
      !apply_step(&growth->variant, step, refusal)) {
    return false;
  }
  growth->validation = is_new ? VALIDATE_STEP : VALIDATE_NONE;
  growth_record(growth, step);
  cache->prefix_hash = extend_prefix_hash(cache->prefix_hash, step);
  cache->is_validated = is_new;
  if (growth->steps.count % STEPS_BETWEEN_SNAPSHOTS == 0) take_snapshot(cache);
  return true;
}

void variant_cache_generate(VariantCache *cache, const GenerateOptions *options, Arena *arena) {
  Growth *growth = &cache->growth;
  if (growth->rejected) return;
  const uint32_t first = growth->steps.count;
  growth->validation = VALIDATE_STEP;
  generate(growth, options, arena, NULL);
  for (uint32_t i = first; i < growth->steps.count; i++) {
    cache->prefix_hash = extend_prefix_hash(cache->prefix_hash, growth->steps.items[i]);
    cache->is_validated = true;
  }
}

VariantView variant_cache_finish(VariantCache *cache) {
  Growth *growth = &cache->growth;
  growth->validation = cache->is_validated ? VALIDATE_NONE : VALIDATE_FINAL;
  cache->is_validated = growth_finish(growth);
  if (growth->steps.count) take_snapshot(cache);
  return (VariantView){cache->current->prepared, growth};
}
