#include <stdio.h>
#include <string.h>

#include "base/format.h"
#include "fuzz/cli/status.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/report/report.h"
#include "fuzz/targets/execution.h"

/* docs/testing.md has the measurements behind this length, and behind having no stages. */
enum {
  DEFAULT_STEPS = 50,
  DEFAULT_MAX_GROWTH = 5000,
  DEFAULT_MINIMIZE_SECONDS = 30,
  SECONDS_BETWEEN_PAGES = 60,
};

static bool add_target(CampaignConfig *config, const char *text, Error *error) {
  Target target = {0};
  const bool added =
      (target_open(&target, text, error) || FAIL_IN(error, "--target")) &&
      (config->targets.count < MAX_TARGETS ||
       FAIL(error, "there may be at most %d targets", MAX_TARGETS)) &&
      (!target_named(config, target.name) ||
       FAIL(error, "--target: %s is given twice; list its recipes in one, as in spirv-opt:-O,-Os",
            target.name));
  if (added) {
    ARRAY_PUSH(config->targets, target);
  } else {
    target_close(&target);
  }
  return added;
}

static bool choose_targets(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  FOR_EACH (const char *const, text, args->targets.names) {
    if (!add_target(config, *text, error)) return false;
  }
  Text missing = {0};
  if (!config->targets.count) add_installed_targets(&config->targets, &missing);
  if (!args->common.quiet || !config->targets.count) {
    say_lines("not testing ", text_string(&missing));
  }
  FOR_EACH (Target, target, config->targets) target->patterns = args->targets.patterns;
  ARRAY_FREE(missing);
  return config->targets.count ||
         FAIL(error, "no built-in target is installed; name one with --target");
}

static void say_skipped(const SkippedFile *file) {
  Text line = {0};
  if (!starts_with(file->reason, file->path)) {
    append_printable(&line, file->path, false);
    text_format(&line, ": ");
  }
  text_format(&line, "%s", file->reason);
  say("warning: skipping %s", text_string(&line));
  ARRAY_FREE(line);
}

static bool choose_seeds(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  SeedSet *seeds = &config->seeds;
  if (!args->corpora.count) seeds_add(seeds, BUILTIN_PREFIX, NULL, error);
  FOR_EACH (const char *const, path, args->corpora) {
    if (!seeds_add(seeds, *path, config->folder, error)) return FAIL_IN(error, "--corpus");
  }
  FOR_EACH (const SkippedFile, file, seeds->skipped) say_skipped(file);
  say_lines("warning: ", text_string(&seeds->warnings));
  return seeds->sequences.count || FAIL(error, "the corpus holds no module that can be used");
}

/* Without --donors the corpus serves, whose unreadable files are named as seeds. */
static bool choose_donors(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  donor_set_check(&config->donors, SIZE_MAX);
  say_skipped_donors(&config->donors);
  for (uint32_t i = 0; !args->generation.donors.count && i < args->corpora.count; i++) {
    if (!donor_set_add(&config->donors, args->corpora.items[i], config->folder, error)) {
      return false;
    }
  }
  config->generation.donors = donors_of(&config->donors);
  return true;
}

static bool make_config(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  const uint32_t steps = args->steps;
  *config = (CampaignConfig){
      .folder = args->common.inputs[0],
      .version = SPVMORPH_VERSION,
      .seeds.environment = args->environment,
      .limits = target_limits(&args->targets, args->timeout),
      .generation = {choose_random_seed(args->seed), steps, .max_growth = args->max_growth},
      .prefers_stored_random_seed = !args->seed.given,
      .shard = args->shard.index,
      .shard_count = args->shard.count,
      .stage = args->stage ? args->stage : steps,
      .validation = args->validation,
      .scratch_buffer =
          args->generation.scratch_buffer.given ? &args->generation.scratch_buffer.value : NULL,
      .inexact = args->generation.inexact,
      .inputs_supplied = args->generation.inputs_supplied,
      .jobs = job_count(args->jobs),
      .minimize_seconds = args->minimize_seconds,
      .minimizes = !args->no_minimize,
      .seconds = args->seconds,
      .total_seconds = args->total_seconds,
      .variants = args->variants,
  };
  FOR_EACH (const char *const, name, args->generation.capabilities) {
    ARRAY_PUSH(config->allowed_capabilities, arena_string(&config->seeds.arena, *name));
  }
  return (steps || FAIL(error, "--steps: a campaign needs at least one")) &&
         choose_generation(&args->generation, config->folder, &config->generation, &config->donors,
                           error) &&
         choose_targets(args, config, error) && choose_seeds(args, config, error) &&
         choose_donors(args, config, error);
}

static void free_config(CampaignConfig *config) {
  FOR_EACH (Target, target, config->targets) target_close(target);
  ARRAY_FREE(config->targets);
  ARRAY_FREE(config->allowed_capabilities);
  seeds_free(&config->seeds);
  donor_set_free(&config->donors);
}

/* The page is only a view of the database, so failing to write it stops nothing. */
static bool write_page(const Ledger *ledger, const char *page) {
  Error error;
  const bool written = write_report_page(ledger, page, &error);
  if (!written) say("warning: %s", error.message);
  return written;
}

static bool was_given_a_variant(const Ledger *ledger, const Target *target) {
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic == TOPIC_TARGET && strcmp(counter->name, target->name) == 0) {
      return counter->count;
    }
  }
  return false;
}

/* The cause is most often a mistake in the target's command line, which any seed shows. */
static void say_why_untested(const Ledger *ledger, const Target *target) {
  const LedgerEntry *last = NULL;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    const bool explains =
        entry->category == CATEGORY_SEED_FAILURE || entry->category == CATEGORY_UNSUPPORTED;
    if (explains && strcmp(entry->target, target->name) == 0) last = entry;
  }
  if (!last) return;
  const bool blames_output = strcmp(last->type, result_name(RESULT_INVALID_OUTPUT)) == 0;
  say("warning: %s is not being tested; it turns away seeds such as\n"
      "  %s: %s: %s%s",
      target->name, last->seed, last->type, last->signature,
      blames_output && strstr(target->name, "{out}")
          ? "\n  {out} is only for a tool that writes SPIR-V there"
          : "");
}

static ExitStatus conclude_campaign(const CampaignArgs *args, const CampaignConfig *config,
                                    const CampaignState *state, const Ledger *ledger,
                                    const char *page) {
  if (state->failed) {
    say("error: %s\nWhat was recorded in %s is safe, and the same command resumes.",
        state->error.message, config->folder);
    return EXIT_BAD_INPUT;
  }
  print_report(&args->common, ledger, write_page(ledger, page) ? page : NULL);
  FOR_EACH (const Target, target, config->targets) {
    if (state->fruitless || !was_given_a_variant(ledger, target)) say_why_untested(ledger, target);
  }
  if (state->fruitless) {
    say("warning: stopped early, since no seed gives a variant that any target can be tested on");
  }
  if (state->signal) {
    say("interrupted; the same command resumes");
    return (ExitStatus)(EXIT_ON_SIGNAL + state->signal);
  }
  return args->fail_on_finding && count_entries(ledger, CATEGORY_FINDING) ? EXIT_NO : EXIT_DONE;
}

static ExitStatus conduct(const CampaignArgs *args, const CampaignConfig *config,
                          Campaign *campaign, const Ledger *ledger) {
  const CampaignState *state = campaign_state(campaign);
  Text page = {0};
  append_path(&page, config->folder, REPORT_NAME);
  StatusScreen status = status_start(args, config, campaign, ledger);
  for (double next_page = 0; campaign_advance(campaign); status_show(&status)) {
    if (state->seconds < next_page) continue;
    next_page = state->seconds + SECONDS_BETWEEN_PAGES;
    status_clear(&status);
    write_page(ledger, page.items);
  }
  status_end(&status);
  const ExitStatus exit_status = conclude_campaign(args, config, state, ledger, page.items);
  ARRAY_FREE(page);
  return exit_status;
}

static ExitStatus run_campaign(const void *parsed) {
  const CampaignArgs *args = parsed;
  CampaignConfig config;
  Ledger ledger = {0};
  Error error;
  Campaign *campaign =
      make_config(args, &config, &error) ? campaign_open(&config, &ledger, &error) : NULL;
  const ExitStatus status = campaign ? conduct(args, &config, campaign, &ledger) : complain(&error);
  if (campaign) campaign_close(campaign);
  ledger_free(&ledger);
  free_config(&config);
  return status;
}

const Command campaign_command = {
    .name = "campaign",
    .usage = "campaign DIR [--corpus PATH].. [--target TARGET].. [options]",
    .summary = "Test targets on variants of many seeds, and keep each distinct bug, minimized",
    .example = "spvmorph campaign out --time 10m --target spirv-opt --target './my-compiler {in}'",
    .args_size = sizeof(CampaignArgs),
    .defaults = &(const CampaignArgs){.steps = DEFAULT_STEPS,
                                      .max_growth = DEFAULT_MAX_GROWTH,
                                      .minimize_seconds = DEFAULT_MINIMIZE_SECONDS,
                                      .shard.count = 1},
    .groups = {{GROUP_CAMPAIGN},
               TAKES(GROUP_TARGET, CampaignArgs, targets),
               TAKES(GROUP_SEED, CampaignArgs, seed),
               TAKES(GROUP_GENERATION, CampaignArgs, generation),
               TAKES(GROUP_VALIDATION, CampaignArgs, validation),
               TAKES(GROUP_ENVIRONMENT, CampaignArgs, environment)},
    .input_count = 1,
    .run = run_campaign,
};
