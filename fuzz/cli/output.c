/* What the commands print in common. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/cli/cli.h"

enum { SKIPS_SHOWN = 10 };

void say(const char *format, ...) {
  Text line = {0};
  Text shown = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&line, format, arguments);
  va_end(arguments);
  append_printable(&shown, text_string(&line), true);
  fprintf(stderr, "spvmorph: %s\n", text_string(&shown));
  ARRAY_FREE(line);
  ARRAY_FREE(shown);
}

void say_lines(const char *prefix, const char *text) {
  for (const char *line = text; *line; line += *line == '\n') {
    const size_t length = strcspn(line, "\n");
    say("%s%.*s", prefix, (int)length, line);
    line += length;
  }
}

ExitStatus complain(const Error *error) {
  say("error: %s", error->message);
  return EXIT_BAD_INPUT;
}

void print_version(void) {
  printf("spvmorph %s (SPIRV-Tools %s)\n", SPVMORPH_VERSION, spvSoftwareVersionString());
}

json_t *json_seed(uint64_t seed) {
  return seed <= INT64_MAX ? json_integer((json_int_t)seed)
                           : json_sprintf("%llu", (unsigned long long)seed);
}

void print_json(json_t *json) {
  json_dumpf(json, stdout, JSON_INDENT(2));
  printf("\n");
  json_decref(json);
}

void cut_to_one_line(Text *message) {
  char *end = message->count ? strchr(message->items, '\n') : NULL;
  /* A compiler's first words follow a colon. */
  if (end && end > message->items && end[-1] == ':') *end = ' ';
  text_truncate(message, strcspn(text_string(message), "\n"));
}

void say_skipped_donors(const DonorSet *donors) {
  enum { DONORS_SHOWN = 3 };
  uint32_t count = 0;
  FOR_EACH (const DonorFile, file, donors->files) count += file->skip_reason != NULL;
  FOR_EACH (const DonorFile, file, donors->files) {
    if (!file->skip_reason) continue;
    Text line = {0};
    append_printable(&line, file->skip_reason, true);
    if (count > DONORS_SHOWN) {
      cut_to_one_line(&line);
      text_format(&line, " (and %s other files)", format_count(count - 1).text);
    }
    say("warning: skipping the donor %s", text_string(&line));
    ARRAY_FREE(line);
    if (count > DONORS_SHOWN) return;
  }
}

bool start_variant(const Sequence *sequence, Variant *variant, Error *error) {
  Text warnings = {0};
  const bool started = sequence_start(sequence, variant, &warnings, error);
  say_lines("warning: ", text_string(&warnings));
  ARRAY_FREE(warnings);
  return started;
}

bool start_variant_for(const CommonArgs *args, Sequence *sequence, Variant *variant, Error *error) {
  if (!args->as_spirv_fuzz) return start_variant(sequence, variant, error);
  bool *misfits = sequence->misfits = allocate(sequence->facts.count, sizeof(bool));
  const bool started = start_variant(sequence, variant, error);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < sequence->facts.count; i++) {
    if (!misfits[i]) sequence->facts.items[kept++] = sequence->facts.items[i];
  }
  sequence->facts.count = kept;
  sequence->misfits = NULL;
  free(misfits);
  return started;
}

char *output_stem(const CommonArgs *args, const char *output) {
  return args->as_spirv_fuzz ? path_with_extension(output, "") : variant_stem(output);
}

VariantPaths output_paths(const CommonArgs *args, const char *output) {
  char *stem = output_stem(args, output);
  const VariantPaths paths = variant_paths(output, stem);
  free(stem);
  return paths;
}

void say_skips(const Growth *growth, const Sequence *sequence, const char *severity) {
  for (uint32_t i = 0; i < MIN(growth->skipped.count, (uint32_t)SKIPS_SHOWN); i++) {
    const SkippedStep skip = growth->skipped.items[i];
    say("%s: %s: step %u (%s) is skipped: its precondition fails on `%s`", severity,
        sequence->seed_source, skip.index + 1, kind_of(sequence->steps.items[skip.index])->name,
        skip.field);
  }
  if (growth->skipped.count > SKIPS_SHOWN) {
    say("%s: %u more steps are skipped", severity, growth->skipped.count - SKIPS_SHOWN);
  }
}

void say_rejection(const Growth *growth) {
  const StepMessage *rejected = growth->steps.items[growth->steps.count - 1];
  Text json = {0};
  message_to_json_line(&rejected->base, &json);
  say("error: the validator rejected step %u (%s), which is a bug in spvmorph or in spirv-val\n"
      "  step: %s\n  spirv-val: %s",
      growth->steps.count + growth->skipped.count, kind_of(rejected)->name, text_string(&json),
      growth->rejection.message);
  ARRAY_FREE(json);
}

static ExitStatus report_rejection(const Growth *growth, const Sequence *sequence,
                                   const VariantPaths *paths) {
  say_rejection(growth);
  Error error;
  if (!paths->binary) {
    say("with a plain file for -o, the sequence that ends in this step is saved beside it");
  } else if (save_variant(paths, NULL, sequence, &growth->steps, &error)) {
    say("the sequence that ends in this step is saved as %s and %s", paths->binary, paths->json);
  } else {
    complain(&error);
  }
  return EXIT_OUR_FAULT;
}

ExitStatus finish_variant(const Growth *growth, const Sequence *sequence,
                          const VariantPaths *paths) {
  if (growth->rejected) return report_rejection(growth, sequence, paths);
  Error error;
  return save_variant(paths, &growth->words, sequence, &growth->steps, &error) ? EXIT_DONE
                                                                               : complain(&error);
}

static json_t *path_json(const char *path) { return path ? json_text(path) : json_null(); }

json_t *variant_json(const Growth *growth, const VariantPaths *paths) {
  const Module *module = &growth->variant.module;
  return json_pack("{so so so ss sI sI sI}", "output", json_text(paths->module), "transformations",
                   path_json(paths->binary), "transformationsJson", path_json(paths->json),
                   "targetEnv", module->environment.target->name, "steps",
                   (json_int_t)growth->steps.count, "seedInstructions",
                   (json_int_t)module->seed_count, "instructions",
                   (json_int_t)instruction_count(module));
}

void print_variant(const Growth *growth, const VariantPaths *paths) {
  const Module *module = &growth->variant.module;
  printf("%s: %u step%s, %u instructions from %u, for %s\n", paths->module, growth->steps.count,
         growth->steps.count == 1 ? "" : "s", instruction_count(module), module->seed_count,
         module->environment.target->name);
}
