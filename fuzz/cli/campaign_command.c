#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/verdict.h"
#include "fuzz/cli/status.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/report/junit.h"
#include "fuzz/report/report.h"
#include "fuzz/targets/execution.h"

enum {
  USUAL_STEPS = 50,
  STEPS_NOT_GIVEN = MAX_SEQUENCE_STEPS + 1,
  DEFAULT_MAX_GROWTH = 5000,
  DEFAULT_MINIMIZE_SECONDS = 30,
  SECONDS_BETWEEN_PAGES = 60,
  DONOR_BYTES_KEPT = 4 << 20,
};

static const char *const default_corpus[] = {BUILTIN_PREFIX, SYNTHETIC_PREFIX};

static bool check_is_new(const CampaignConfig *config, const Target *target, Error *error) {
  FOR_EACH (const Target, other, config->targets) {
    if (target->is_labelled != other->is_labelled) continue;
    if (target->is_labelled && strcmp(target->name, other->name) == 0) {
      return FAIL(error, "--target: the label %s is given twice", target->name);
    }
    if (!target->is_labelled && strcmp(target->definition, other->definition) == 0) {
      return FAIL(error,
                  "--target: %s is given twice; list its recipes in one, as in spirv-opt:-O,-Os, "
                  "or give each a label",
                  target->definition);
    }
  }
  return true;
}

/* Default labels give way to the user's own, and then to earlier ones. */
static void settle_labels(CampaignConfig *config) {
  Strings taken = {0};
  FOR_EACH (Target, target, config->targets) {
    if (target->is_labelled) claim_label(target->name, &taken, &target->arena);
  }
  FOR_EACH (Target, target, config->targets) {
    if (!target->is_labelled) target->name = claim_label(target->name, &taken, &target->arena);
  }
  ARRAY_FREE(taken);
}

static bool add_target(CampaignConfig *config, const char *text, Error *error) {
  Target target = {0};
  const bool added = (target_open(&target, text, error) || FAIL_IN(error, "--target")) &&
                     (config->targets.count < MAX_TARGETS ||
                      FAIL(error, "there may be at most %d targets", MAX_TARGETS)) &&
                     check_is_new(config, &target, error);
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
  settle_labels(config);
  for (uint32_t i = 0; i < config->targets.count; i++) {
    config->targets.items[i].patterns = args->targets.patterns;
    config->fingerprints[i] = target_fingerprint(&config->targets.items[i]);
  }
  ARRAY_FREE(missing);
  return config->targets.count ||
         FAIL(error, "no built-in target is installed; name one with --target");
}

static bool choose_seeds(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  SeedSet *seeds = &config->seeds;
  /* An environment that has no synthesized programs gets the rest. */
  for (size_t i = 0; !args->corpora.count && i < LENGTH(default_corpus); i++) {
    seeds_add(seeds, default_corpus[i], NULL, error);
  }
  FOR_EACH (const char *const, path, args->corpora) {
    if (!seeds_add(seeds, *path, config->folder, error)) return FAIL_IN(error, "--corpus");
  }
  say_skipped_seeds(seeds);
  say_lines("warning: ", text_string(&seeds->warnings));
  return seeds->list.count || FAIL(error, "the corpus holds no module that can be used");
}

/* Without --donors the corpus serves, whose unreadable files are named as seeds. */
static bool choose_donors(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  donor_set_check(&config->donors, DONOR_BYTES_KEPT);
  say_skipped_donors(&config->donors);
  const char *const *corpus = args->corpora.count ? args->corpora.items : default_corpus;
  const size_t count = args->corpora.count ? args->corpora.count : LENGTH(default_corpus);
  for (size_t i = 0; !args->generation.donors.count && i < count; i++) {
    if (!donor_set_add_corpus(&config->donors, corpus[i], config->folder, error)) return false;
  }
  FOR_EACH (const Seed, seed, config->seeds.list) {
    if (args->generation.donors.count || !seed->loaded || !needs_translation(seed->path)) continue;
    const Words *module = &seed->loaded->seed;
    donor_set_add_module(&config->donors, module->items, module->count * sizeof(uint32_t), error);
  }
  config->generation.donors = donors_of(&config->donors);
  return true;
}

static bool load_known(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  FOR_EACH (const char *const, path, args->known) {
    if (!known_add(&config->known, *path, &config->targets, error)) {
      return FAIL_IN(error, "--known");
    }
  }
  return true;
}

static bool make_config(const CampaignArgs *args, CampaignConfig *config, Error *error) {
  const uint32_t steps = args->steps == STEPS_NOT_GIVEN ? USUAL_STEPS : args->steps;
  *config = (CampaignConfig){
      .folder = args->common.inputs[0],
      .version = SPVMORPH_VERSION,
      .seeds.environment = args->environment,
      .limits = target_limits(&args->targets, args->timeout),
      .generation = {choose_random_seed(args->seed), steps, .max_growth = args->max_growth},
      .prefers_stored_random_seed = !args->seed.given,
      .shard = args->shard.index,
      .shard_count = args->shard.count,
      .stage = args->stage,
      .has_fixed_length = args->steps != STEPS_NOT_GIVEN,
      .learns = !args->no_learning,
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
         choose_targets(args, config, error) && load_known(args, config, error) &&
         choose_seeds(args, config, error) && choose_donors(args, config, error);
}

static void free_config(CampaignConfig *config) {
  FOR_EACH (Target, target, config->targets) target_close(target);
  ARRAY_FREE(config->targets);
  ARRAY_FREE(config->allowed_capabilities);
  seeds_free(&config->seeds);
  known_free(&config->known);
  donor_set_free(&config->donors);
}

/* The page is only a view of the database, so failing to write it stops nothing. */
static bool write_page(const Ledger *ledger, const char *page) {
  Error error;
  const bool written = write_report_page(ledger, page, &error);
  if (!written) say("warning: %s", error.message);
  return written;
}

/* In a child, since an allocator would keep the page's megabytes, and each job would inherit them.
 */
static void write_interim_page(const Ledger *ledger, const char *page) {
  const pid_t child = fork_child();
  if (child == 0) {
    signal(SIGXFSZ, SIG_IGN);
    _exit(write_page(ledger, page) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
}

/* Returns the worst verdict. */
static TargetVerdict say_what_is_untested(const CampaignConfig *config, const CampaignState *state,
                                          const Ledger *ledger) {
  TargetVerdict worst = TARGET_TESTED;
  Text causes = {0};
  FOR_EACH (const Target, target, config->targets) {
    text_truncate(&causes, 0);
    const TargetVerdict verdict = verdict_on(ledger, target, &causes);
    worst = MAX(worst, verdict);
    if (verdict == TARGET_TESTED) continue;
    if (!state->rounds && state->resumed && !state->signal) {
      text_truncate(&causes, 0);
      text_format(&causes,
                  "  it is new to this folder, or it or the corpus has changed, and this run had "
                  "no work left to do; raise --variants, --total-time or --time\n");
    }
    text_truncate(&causes, causes.count - (causes.count != 0));
    say("error: %s was not tested on any variant:\n%s", target->name, text_string(&causes));
  }
  ARRAY_FREE(causes);
  if (!state->fruitless) return worst;
  say("stopped early, since no seed gives a variant that any target can be tested on");
  return worst == TARGET_TESTED ? TARGET_UNTESTED : worst;
}

static ExitStatus conclude_campaign(const CampaignArgs *args, const CampaignConfig *config,
                                    const CampaignState *state, const Ledger *ledger,
                                    const char *page) {
  if (!state->failed || state->target_broke) {
    print_report(&args->common, ledger, write_page(ledger, page) ? page : NULL);
    fflush(stdout);
  }
  if (state->failed) {
    say("error: %s\nWhat was recorded in %s is safe, and the same command resumes.",
        state->error.message, config->folder);
    return EXIT_BAD_INPUT;
  }
  const TargetVerdict verdict = say_what_is_untested(config, state, ledger);
  if (state->signal) {
    say("interrupted; the same command resumes");
    return (ExitStatus)(EXIT_ON_SIGNAL + state->signal);
  }
  const bool fails = args->fail_on_finding && count_new_findings(ledger);
  if (verdict == TARGET_UNTESTED || (verdict != TARGET_TESTED && !fails)) return EXIT_BAD_INPUT;
  return fails ? EXIT_NO : EXIT_DONE;
}

/* The file is as red as the exit status. */
static ExitStatus write_junit(const char *path, const CampaignState *state, const Ledger *ledger,
                              ExitStatus status) {
  TestSuite suite = {0};
  const char *trouble = state->failed   ? state->error.message
                        : state->signal ? "it was interrupted"
                        : state->fruitless
                            ? "no seed gives a variant that a target can be tested on"
                            : "";
  add_test_case(&suite, "spvmorph", "runs to its end", *trouble ? CASE_ERROR : CASE_PASSED, trouble,
                trouble);
  add_campaign_cases(&suite, ledger);
  Error error;
  return write_test_suite(&suite, path, &error) ? status : complain(&error);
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
    write_interim_page(ledger, page.items);
  }
  status_end(&status);
  const ExitStatus exit_status = conclude_campaign(args, config, state, ledger, page.items);
  ARRAY_FREE(page);
  return args->junit ? write_junit(args->junit, state, ledger, exit_status) : exit_status;
}

static ExitStatus run_campaign(const void *parsed) {
  const CampaignArgs *args = parsed;
  CampaignConfig config;
  Ledger ledger = {0};
  Error error;
  /* A job may be cancelled while it starts, and an earlier run's file may be green. */
  if (args->junit && is_plain_file(args->junit) && !start_junit(args->junit, &error)) {
    return complain(&error);
  }
  Campaign *campaign =
      make_config(args, &config, &error) ? campaign_open(&config, &ledger, &error) : NULL;
  /* The file may lie in the campaign's folder, which is there only now. */
  const ExitStatus status = campaign && start_junit(args->junit, &error)
                                ? conduct(args, &config, campaign, &ledger)
                                : give_up(args->junit, &error);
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
    .defaults = &(const CampaignArgs){.steps = STEPS_NOT_GIVEN,
                                      .max_growth = DEFAULT_MAX_GROWTH,
                                      .minimize_seconds = DEFAULT_MINIMIZE_SECONDS,
                                      .shard.count = 1},
    .groups = {{GROUP_CAMPAIGN},
               TAKES(GROUP_TARGET, CampaignArgs, targets),
               TAKES(GROUP_JUNIT, CampaignArgs, junit),
               TAKES(GROUP_SEED, CampaignArgs, seed),
               TAKES(GROUP_GENERATION, CampaignArgs, generation),
               TAKES(GROUP_VALIDATION, CampaignArgs, validation),
               TAKES(GROUP_ENVIRONMENT, CampaignArgs, environment)},
    .input_count = 1,
    .run = run_campaign,
};
