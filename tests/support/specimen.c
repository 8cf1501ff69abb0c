#include "tests/support/specimen.h"

#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"
#include "tests/support/fixture.h"

void specimen_init(Specimen *specimen, const char *name, bool bare) {
  *specimen = (Specimen){0};
  Text path = {0};
  Text warnings = {0};
  Error error;
  text_format(&path, BUILTIN_PREFIX "%s", name);
  assert_true(load_seed(&specimen->sequence, path.items, NULL, &error));
  if (bare) specimen->sequence.facts.count = 0;
  assert_true(sequence_start(&specimen->sequence, &specimen->seed, &warnings, &error));
  growth_init(&specimen->growth, &specimen->seed, VALIDATE_NONE);
  ARRAY_FREE(path);
  ARRAY_FREE(warnings);
}

const Variant *specimen_grow(Specimen *specimen, GenerateOptions options, KindCounts *counts) {
  growth_restart(&specimen->growth);
  generate(&specimen->growth, &options, &specimen->sequence.arena, counts);
  return &specimen->growth.variant;
}

void specimen_free(Specimen *specimen) {
  growth_free(&specimen->growth);
  variant_free(&specimen->seed);
  sequence_free(&specimen->sequence);
}
