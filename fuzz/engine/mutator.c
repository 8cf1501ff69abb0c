#include "fuzz/engine/mutator.h"

#include <string.h>

#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/donors.h"
#include "fuzz/engine/recipe_mutation.h"
#include "fuzz/engine/simplify_step.h"
#include "fuzz/engine/synthesis/synthesize.h"
#include "fuzz/engine/variant_cache.h"
#include "ir/encoding.h"

enum {
  /* Most mutations add a few steps, and some this many times as many. */
  BIG_MOVE = 8,
  BIG_MOVE_PERCENT = 25,
  /* Beyond this a sequence only makes runs slow, so it is regrown rather than lengthened. */
  LONG_SEQUENCE = 300,
  OTHER_SEED_PERCENT = 20,
  BUILTIN_PERCENT = 15, /* Of those. */
  RECIPE_PERCENT = 40,
  TRIES = 8,
};

struct Mutator {
  const Donors *donors;
  Vocabulary vocabulary;
  VariantCache cache;
  Arena arena; /* For the steps of one call. */
  Steps steps; /* The input's. */
  Variant scratch;
  Random random;
  Text last_output; /* What the cache holds, if not empty. */
};

Mutator *mutator_create(const Donors *donors) {
  Mutator *mutator = allocate(1, sizeof *mutator);
  mutator->donors = donors ? donors : &builtin_donors;
  return mutator;
}

void mutator_offer_words(Mutator *mutator, const char *const *words) {
  mutator->vocabulary = (Vocabulary){words};
  while (words && words[mutator->vocabulary.count]) mutator->vocabulary.count++;
}

void mutator_free(Mutator *mutator) {
  if (!mutator) return;
  variant_cache_free(&mutator->cache);
  arena_free(&mutator->arena);
  variant_free(&mutator->scratch);
  ARRAY_FREE(mutator->steps);
  ARRAY_FREE(mutator->last_output);
  free(mutator);
}

static bool open_input(Mutator *mutator, FuzzerInput input, Error *error) {
  mutator->last_output.count = 0;
  arena_free(&mutator->arena);
  return variant_cache_open(&mutator->cache, input, &mutator->arena, &mutator->steps, error);
}

static bool equals(const Text *text, FuzzerInput input) {
  return text->count && text->count == input.size &&
         memcmp(text->items, input.bytes, input.size) == 0;
}

bool mutator_read(Mutator *mutator, FuzzerInput input, VariantView *view, Error *error) {
  if (!equals(&mutator->last_output, input)) {
    if (!open_input(mutator, input, error)) return false;
    variant_cache_rewind(&mutator->cache, &mutator->steps, mutator->steps.count);
  }
  *view = variant_cache_finish(&mutator->cache);
  return true;
}

/* What mutations are made of. */

/* From 1 to 16, each magnitude as likely as another. */
static uint32_t draw_count(Mutator *mutator) {
  const uint32_t limit = 1U << random_below(&mutator->random, 5);
  return limit - random_below(&mutator->random, (limit + 1) / 2);
}

static uint32_t rewind_to(Mutator *mutator, uint32_t position) {
  variant_cache_rewind(&mutator->cache, &mutator->steps, position);
  return position;
}

/* With `spare`, at least one step follows the position. */
static uint32_t rewind_anywhere(Mutator *mutator, bool spare) {
  return rewind_to(mutator, random_below(&mutator->random, mutator->steps.count + !spare));
}

static void resume_from(Mutator *mutator, uint32_t position) {
  while (position < mutator->steps.count) {
    variant_cache_apply(&mutator->cache, mutator->steps.items[position++], false, NULL);
  }
}

static void add_new_steps(Mutator *mutator) {
  const uint32_t factor = random_chance(&mutator->random, BIG_MOVE_PERCENT) ? BIG_MOVE : 1;
  const uint32_t count = factor * draw_count(mutator);
  const GenerateOptions options = {random_bits(&mutator->random), count, .donors = mutator->donors};
  variant_cache_generate(&mutator->cache, &options, &mutator->arena);
}

static bool have_same_bytes(const StepMessage *a, const StepMessage *b) {
  Text bytes[2] = {0};
  message_pack(&a->base, &bytes[0]);
  message_pack(&b->base, &bytes[1]);
  const bool same =
      equals(&bytes[0], (FuzzerInput){(const uint8_t *)bytes[1].items, bytes[1].count});
  ARRAY_FREE(bytes[0]);
  ARRAY_FREE(bytes[1]);
  return same;
}

/* Applies the step with one field changed: the one that is named, or else any but the tag. The new
 * value comes from another step of its kind, which is generated for the variant as it is now. */
static bool apply_changed(Mutator *mutator, const StepMessage *step, const char *field_name) {
  const ProtobufCMessageDescriptor *descriptor = kind_of(step)->descriptor;
  for (int tries = 0; tries < (field_name ? 2 : TRIES); tries++) {
    variant_copy(&mutator->scratch, &mutator->cache.growth.variant);
    const StepMessage *other = generate_step(mutator->donors, &mutator->scratch, kind_of(step),
                                             &mutator->random, &mutator->arena);
    Permutation fields = permutation_start(&mutator->random, descriptor->n_fields - 1);
    for (uint32_t index = 0; other && permutation_next(&fields, &index);) {
      const ProtobufCFieldDescriptor *field = &descriptor->fields[index + 1];
      if (field_name && strcmp(field->name, field_name) != 0) continue;
      StepMessage *changed = message_copy(&step->base, &mutator->arena);
      message_share_field(message_of(changed), message_of(other), field);
      if (!have_same_bytes(changed, step) &&
          variant_cache_apply(&mutator->cache, changed, true, NULL)) {
        return true;
      }
    }
  }
  return false;
}

/* The mutations. Each leaves its result in the cache. */

typedef void Mutation(Mutator *mutator);

static void append_steps(Mutator *mutator) {
  rewind_to(mutator, mutator->steps.count);
  add_new_steps(mutator);
}

static void insert_steps(Mutator *mutator) {
  const uint32_t position = rewind_anywhere(mutator, true);
  add_new_steps(mutator);
  resume_from(mutator, position);
}

static void regrow_tail(Mutator *mutator) {
  rewind_anywhere(mutator, true);
  add_new_steps(mutator);
}

static void delete_steps(Mutator *mutator) {
  const uint32_t position = rewind_anywhere(mutator, true);
  resume_from(mutator, position + draw_count(mutator));
}

static void repick_field(Mutator *mutator) {
  const uint32_t position = rewind_anywhere(mutator, true);
  resume_from(mutator, position + apply_changed(mutator, mutator->steps.items[position], NULL));
}

static Mutation *draw_mutation(Mutator *mutator) {
  static Mutation *const usual[] = {append_steps, append_steps, append_steps, insert_steps,
                                    insert_steps, regrow_tail,  regrow_tail,  repick_field,
                                    repick_field, delete_steps};
  static Mutation *const shortening[] = {regrow_tail, regrow_tail, repick_field, delete_steps};
  if (!mutator->steps.count) return append_steps;
  return mutator->steps.count < LONG_SEQUENCE ? RANDOM_ITEM(&mutator->random, usual)
                                              : RANDOM_ITEM(&mutator->random, shortening);
}

/* Results. */

static size_t encoded_size(const StepMessage *step) {
  SequenceMessage holder;
  spvmorph__sequence__init(&holder);
  StepMessage copy = *step;
  holder.transformation = &(StepMessage *){&copy};
  holder.n_transformation = 1;
  return protobuf_c_message_get_packed_size(&holder.base);
}

static size_t size_without_steps(const VariantCache *cache) {
  SequenceMessage holder;
  spvmorph__sequence__init(&holder);
  holder.recipe = current_recipe(cache)->items;
  holder.n_recipe = current_recipe(cache)->count;
  return cache->current->size + protobuf_c_message_get_packed_size(&holder.base);
}

static void drop_steps_beyond(VariantCache *cache, size_t max_size) {
  Steps kept = {0};
  while (current_recipe(cache)->count && size_without_steps(cache) > max_size) {
    current_recipe(cache)->count--;
  }
  size_t size = size_without_steps(cache);
  FOR_EACH (StepMessage *const, step, cache->growth.steps) {
    size += encoded_size(*step);
    if (size <= max_size) ARRAY_PUSH(kept, *step);
  }
  if (size > max_size && !cache->growth.rejected) variant_cache_rewind(cache, &kept, kept.count);
  ARRAY_FREE(kept);
}

static bool is_unchanged(const Mutator *mutator) {
  const Growth *growth = &mutator->cache.growth;
  bool same = !growth->rejected && growth->steps.count == mutator->steps.count;
  for (uint32_t i = 0; same && i < growth->steps.count; i++) {
    same = growth->steps.items[i] == mutator->steps.items[i];
  }
  return same;
}

static VariantView encode_result(Mutator *mutator, Text *output) {
  const VariantView view = variant_cache_finish(&mutator->cache);
  output->count = 0;
  if (!is_rejected(view)) {
    sequence_encode(&view.prepared->sequence, &view.growth->steps, output, NULL);
  }
  ARRAY_COPY(mutator->last_output, *output);
  return view;
}

static bool has_our_own_seed(const Mutator *mutator) {
  const Sequence *sequence = &mutator->cache.current->prepared->sequence;
  if (sequence->is_synthesized) return true;
  Text module = {0};
  encode_binary(&sequence->seed, &module);
  bool found = false;
  for (const BuiltinSeed *seed = builtin_seeds; seed < builtin_seeds + builtin_seed_count; seed++) {
    found |= equals(&module, (FuzzerInput){seed->module, seed->module_size});
  }
  ARRAY_FREE(module);
  return found;
}

static bool open_if_it_fits(Mutator *mutator, Text *name, size_t max_size) {
  const bool fits = variant_cache_open_named(&mutator->cache, name->items) &&
                    mutator->cache.current->size <= max_size;
  ARRAY_FREE(*name);
  mutator->steps.count = 0;
  return fits;
}

static bool open_any_builtin(Mutator *mutator, size_t max_size) {
  Permutation seeds = permutation_start(&mutator->random, (uint32_t)builtin_seed_count);
  for (uint32_t index = 0; permutation_next(&seeds, &index);) {
    if (builtin_seeds[index].module_size >= max_size) continue;
    Text name = {0};
    text_format(&name, BUILTIN_PREFIX "%s", builtin_seeds[index].name);
    if (open_if_it_fits(mutator, &name, max_size)) return true;
  }
  return false;
}

/* The consumer has been given the input, so the program may have the input's capabilities. */
static bool open_new_program(Mutator *mutator, size_t max_size) {
  const PreparedSeed *input = mutator->cache.current->prepared;
  const Module *module = &input->seed.module;
  SynthesisOptions options = {true, random_bits(&mutator->random) >> 16};
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    permit_capability(&options, enumerant_name(capability_names, operand_at(module, handle, 0)));
  }
  FOR_EACH (char *const, name, input->sequence.allowed_capabilities) {
    permit_capability(&options, *name);
  }
  Text name = {0};
  append_synthetic_name(options, &name);
  return open_if_it_fits(mutator, &name, max_size);
}

/* The recipe stays, since it has proved its worth. */
static bool open_other_seed(Mutator *mutator, size_t max_size) {
  Strings recipe = {0};
  ARRAY_COPY(recipe, *current_recipe(&mutator->cache));
  const bool opened =
      (!random_chance(&mutator->random, BUILTIN_PERCENT) && open_new_program(mutator, max_size)) ||
      open_any_builtin(mutator, max_size);
  if (opened) ARRAY_COPY(*current_recipe(&mutator->cache), recipe);
  ARRAY_FREE(recipe);
  return opened;
}

/* A seed of the user's own stays theirs, and a caller who wants something smaller wants the same
 * seed. */
static bool wants_other_seed(Mutator *mutator, bool must_shrink) {
  return random_chance(&mutator->random, OTHER_SEED_PERCENT) && !must_shrink &&
         has_our_own_seed(mutator);
}

static VariantView keep_steps(Mutator *mutator, size_t max_size, Text *output) {
  rewind_to(mutator, mutator->steps.count);
  drop_steps_beyond(&mutator->cache, max_size);
  return encode_result(mutator, output);
}

VariantView mutate(Mutator *mutator, FuzzerInput input, uint32_t random_seed, size_t max_size,
                   Text *output) {
  const bool must_shrink = input.size > max_size;
  Error ignored;
  mutator->random = (Random){random_seed};
  output->count = 0;
  if (!open_input(mutator, input, &ignored)) {
    if (!open_any_builtin(mutator, max_size)) return (VariantView){0};
  } else if (wants_other_seed(mutator, must_shrink) && !open_other_seed(mutator, max_size)) {
    return (VariantView){0};
  }
  if (mutator->cache.current->size > max_size) return (VariantView){0};
  Strings *recipe = current_recipe(&mutator->cache);
  if (must_shrink ? recipe->count && (!mutator->steps.count || random_chance(&mutator->random, 50))
                  : mutator->vocabulary.count && random_chance(&mutator->random, RECIPE_PERCENT)) {
    mutate_recipe(recipe, must_shrink ? (Vocabulary){0} : mutator->vocabulary, &mutator->random,
                  &mutator->arena);
    return keep_steps(mutator, max_size, output);
  }
  for (int tries = 0; tries < TRIES && (!tries || is_unchanged(mutator)); tries++) {
    (must_shrink ? delete_steps : draw_mutation(mutator))(mutator);
    drop_steps_beyond(&mutator->cache, max_size);
  }
  return encode_result(mutator, output);
}

/* Crossover. */

static void choose_with_dependencies(Mutator *mutator, const Steps *steps, Steps *chosen) {
  bool *wanted = allocate(steps->count, sizeof *wanted);
  for (uint32_t left = draw_count(mutator); left; left--) {
    wanted[random_below(&mutator->random, steps->count)] = true;
  }
  for (uint32_t late = steps->count; late--;) {
    for (uint32_t early = 0; wanted[late] && early < late; early++) {
      wanted[early] = wanted[early] || depends_on(steps->items[late], tag_of(steps->items[early]));
    }
  }
  for (uint32_t i = 0; i < steps->count; i++) {
    if (wanted[i]) ARRAY_PUSH(*chosen, steps->items[i]);
  }
  free(wanted);
}

/* A step from another seed names ids that mean something else here, so the field at fault gets
 * another value. One that the two inputs have in common is passed over. */
static void splice(Mutator *mutator, const Steps *offered) {
  Steps chosen = {0};
  choose_with_dependencies(mutator, offered, &chosen);
  const uint32_t position = rewind_anywhere(mutator, false);
  FOR_EACH (StepMessage *const, step, chosen) {
    const char *refusal = NULL;
    if (!variant_cache_apply(&mutator->cache, *step, true, &refusal) && refusal) {
      apply_changed(mutator, *step, refusal);
    }
  }
  resume_from(mutator, position);
  ARRAY_FREE(chosen);
}

VariantView cross_over(Mutator *mutator, FuzzerInput input, FuzzerInput partner,
                       uint32_t random_seed, size_t max_size, Text *output) {
  Steps offered = {0};
  Strings recipe = {0};
  Error ignored;
  mutator->random = (Random){random_seed};
  const bool crosses = open_input(mutator, input, &ignored) && input.size <= max_size &&
                       mutator->cache.current->size <= max_size &&
                       unpack_input(partner, &mutator->arena, &offered, &recipe);
  const bool takes_recipe =
      crosses && recipe.count && random_chance(&mutator->random, RECIPE_PERCENT);
  const bool splices =
      crosses && !takes_recipe && offered.count && mutator->steps.count < LONG_SEQUENCE;
  if (takes_recipe) ARRAY_COPY(*current_recipe(&mutator->cache), recipe);
  if (splices) {
    splice(mutator, &offered);
    drop_steps_beyond(&mutator->cache, max_size);
  }
  ARRAY_FREE(offered);
  ARRAY_FREE(recipe);
  if (takes_recipe) return keep_steps(mutator, max_size, output);
  return splices && !is_unchanged(mutator) ? encode_result(mutator, output)
                                           : mutate(mutator, input, random_seed, max_size, output);
}
