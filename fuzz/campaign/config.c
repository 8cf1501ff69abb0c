#include "fuzz/campaign/config.h"

#include <string.h>

/* A user's command may run the module with a fixed set of bindings, and with no more input than the
 * seed needs. So unasked it gets no new binding, and no read of another input. */
static bool has_only_built_in_targets(const CampaignConfig *config) {
  FOR_EACH (const Target, target, config->targets) {
    if (!target->is_built_in) return false;
  }
  return true;
}

static void choose_scratch_buffer(const CampaignConfig *config, Sequence *sequence, bool wanted) {
  if (!config->scratch_buffer && !(wanted && has_only_built_in_targets(config))) return;
  Module module;
  Error error;
  if (module_read(&module, &sequence->seed, sequence->environment, &error)) {
    Binding binding = config->scratch_buffer ? *config->scratch_buffer : (Binding){0};
    while (!config->scratch_buffer && variable_at_binding(&module, binding, 0)) binding.binding++;
    sequence->has_scratch_buffer = !variable_at_binding(&module, binding, 0);
    sequence->scratch_buffer = binding;
  }
  module_free(&module);
}

Round plan_round(const CampaignConfig *config, const Progress *progress, uint64_t number) {
  /* Shards interleave their rounds' numbers, and start at different seeds. Each visits them all. */
  const uint64_t seed_count = config->seeds.sequences.count;
  const uint64_t first = progress->shard * seed_count / progress->shard_count;
  const uint64_t overall = number * progress->shard_count + progress->shard;
  Round round = {(uint32_t)((first + number) % seed_count), .generation = config->generation,
                 .random = {mix_bits(mix_bits(progress->random_seed) + overall)}};
  round.sequence = config->seeds.sequences.items[round.seed_index];
  round.sequence.allowed_capabilities = config->allowed_capabilities;
  round.sequence.inexact = config->inexact;
  round.sequence.inputs_supplied = config->inputs_supplied || has_only_built_in_targets(config);
  round.sequence.random_seed = round.generation.random_seed = random_bits(&round.random);
  choose_scratch_buffer(config, &round.sequence, random_chance(&round.random, 50));
  return round;
}

const Target *target_named(const CampaignConfig *config, const char *name) {
  FOR_EACH (const Target, target, config->targets) {
    if (strcmp(target->name, name) == 0) return target;
  }
  return NULL;
}
