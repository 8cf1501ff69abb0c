#include "fuzz/engine/variant_cache.h"

#include <xxhash.h>

#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"
#include "ir/encoding.h"

enum { STEPS_BETWEEN_SNAPSHOTS = 32 };

static void empty_slot(StockSlot *slot) {
  if (slot->stock) stock_free(slot->stock);
  free(slot->stock);
  *slot = (StockSlot){0};
}

void nursery_free(Nursery *nursery) {
  if (nursery->growth.seed) growth_free(&nursery->growth);
  for (size_t i = 0; i < STOCKS_KEPT; i++) empty_slot(&nursery->stocks[i]);
  for (size_t i = 0; i < SNAPSHOTS_KEPT; i++) variant_free(&nursery->snapshots[i].variant);
}

/* Seeds. */

typedef bool Loader(Sequence *sequence, const Text *source, Error *error);

static bool load_binary_module(Sequence *sequence, const Text *source, Error *error) {
  return decode_module(source->items, source->count, &sequence->environment, &sequence->seed,
                       error);
}

static bool load_builtin(Sequence *sequence, const Text *source, Error *error) {
  return load_seed(sequence, source->items, NULL, error);
}

static const StockSlot *find_stock(Nursery *nursery, const Text *source, Loader *load,
                                   Error *error) {
  const uint64_t key = XXH3_64bits(source->items, source->count) | 1;
  for (const StockSlot *slot = nursery->stocks; slot < nursery->stocks + STOCKS_KEPT; slot++) {
    if (slot->key == key) return slot;
  }
  StockSlot fresh = {key, allocate(1, sizeof(Stock))};
  Sequence *sequence = &fresh.stock->sequence;
  sequence->seed_source = "its seed";
  sequence->facts_source = "its facts";
  if (!load(sequence, source, error) || !stock_start(fresh.stock, error)) {
    empty_slot(&fresh);
    return NULL;
  }
  Text encoding = {0};
  sequence_encode(sequence, &(Steps){0}, &encoding, NULL);
  fresh.identity = XXH3_64bits(encoding.items, encoding.count) | 1;
  fresh.size = encoding.count;
  ARRAY_FREE(encoding);
  StockSlot *slot = &nursery->stocks[nursery->next_stock++ % STOCKS_KEPT];
  empty_slot(slot);
  *slot = fresh;
  return slot;
}

/* Frees the source. */
static bool open_stock(Nursery *nursery, Text *source, Loader *load, Error *error) {
  if (nursery->growth.seed) growth_free(&nursery->growth);
  nursery->growth = (Growth){0};
  nursery->current = find_stock(nursery, source, load, error);
  ARRAY_FREE(*source);
  if (nursery->current) {
    growth_init(&nursery->growth, &nursery->current->stock->seed, VALIDATE_NONE);
  }
  return nursery->current != NULL;
}

static SequenceMessage *unpack(Input input, Arena *arena, Steps *steps, Error *error) {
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

bool unpack_steps(Input input, Arena *arena, Steps *steps) {
  Error ignored;
  return unpack(input, arena, steps, &ignored);
}

bool nursery_open(Nursery *nursery, Input input, Arena *arena, Steps *steps, Error *error) {
  Text source = {0};
  steps->count = 0;
  if (is_spirv_binary(input.bytes, input.size)) {
    text_append(&source, input.bytes, input.size);
    return open_stock(nursery, &source, load_binary_module, error);
  }
  SequenceMessage *message = unpack(input, arena, steps, error);
  if (!message) return false;
  message->n_transformation = 0;
  message_pack(&message->base, &source);
  return open_stock(nursery, &source, decode_whole_sequence, error);
}

bool nursery_open_builtin(Nursery *nursery, size_t index) {
  Text path = {0};
  Error ignored;
  text_format(&path, BUILTIN_PREFIX "%s", builtin_seeds[index].name);
  return open_stock(nursery, &path, load_builtin, &ignored);
}

/* Steps. */

static uint64_t extend_history(uint64_t history, const StepMessage *step) {
  Text bytes = {0};
  message_pack(&step->base, &bytes);
  history = XXH3_64bits_withSeed(bytes.items, bytes.count, history) | 1;
  ARRAY_FREE(bytes);
  return history;
}

static Snapshot *slot_for(Nursery *nursery, uint64_t history) {
  return &nursery->snapshots[(history >> 1) % SNAPSHOTS_KEPT];
}

static void take_snapshot(Nursery *nursery) {
  Snapshot *snapshot = slot_for(nursery, nursery->history);
  if (nursery->growth.rejected) return;
  if (snapshot->history != nursery->history) {
    *snapshot = (Snapshot){nursery->history, false, snapshot->variant};
    variant_copy(&snapshot->variant, &nursery->growth.variant);
  }
  snapshot->is_validated |= nursery->is_validated;
}

void nursery_rewind(Nursery *nursery, const Steps *steps, uint32_t count) {
  Growth *growth = &nursery->growth;
  const Snapshot *latest = NULL;
  uint32_t done = 0;
  uint64_t history = nursery->current->identity;
  for (uint32_t i = 0; i < count; i++) {
    history = extend_history(history, steps->items[i]);
    if (slot_for(nursery, history)->history != history) continue;
    latest = slot_for(nursery, history);
    done = i + 1;
  }
  growth_restart(growth);
  if (latest) variant_copy(&growth->variant, &latest->variant);
  ARRAY_APPEND(growth->steps, steps->items, done);
  nursery->history = latest ? latest->history : nursery->current->identity;
  nursery->is_validated = !latest || latest->is_validated;
  while (done < count) nursery_offer(nursery, steps->items[done++], false, NULL);
}

bool nursery_offer(Nursery *nursery, StepMessage *step, bool is_new, const char **refusal) {
  Growth *growth = &nursery->growth;
  const uint32_t tag = tag_of(step);
  if (growth->rejected || (tag && is_tag_taken(&growth->variant, tag)) ||
      !apply_step(&growth->variant, step, refusal)) {
    return false;
  }
  growth->validation = is_new ? VALIDATE_STEP : VALIDATE_NONE;
  growth_record(growth, step);
  nursery->history = extend_history(nursery->history, step);
  nursery->is_validated = is_new;
  if (growth->steps.count % STEPS_BETWEEN_SNAPSHOTS == 0) take_snapshot(nursery);
  return true;
}

void nursery_generate(Nursery *nursery, const GenerateOptions *options, Arena *arena) {
  Growth *growth = &nursery->growth;
  if (growth->rejected) return;
  const uint32_t first = growth->steps.count;
  growth->validation = VALIDATE_STEP;
  generate(growth, options, arena, NULL);
  for (uint32_t i = first; i < growth->steps.count; i++) {
    nursery->history = extend_history(nursery->history, growth->steps.items[i]);
    nursery->is_validated = true;
  }
}

Sample nursery_finish(Nursery *nursery) {
  Growth *growth = &nursery->growth;
  growth->validation = nursery->is_validated ? VALIDATE_NONE : VALIDATE_FINAL;
  nursery->is_validated = growth_finish(growth);
  if (growth->steps.count) take_snapshot(nursery);
  return (Sample){nursery->current->stock, growth};
}
