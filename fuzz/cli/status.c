#include "fuzz/cli/status.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/format.h"
#include "fuzz/report/outlook.h"
#include "ir/input_diagnosis.h"

enum { JOBS_SHOWN = 8, FIRST_LOG_SECONDS = 10, LONGEST_LOG_SECONDS = 600 };

static const double redraw_seconds = 0.2;

static bool is_live_terminal(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static void announce(const CampaignConfig *config, bool resumed) {
  Text lines = {0};
  FOR_EACH (const Target, target, config->targets) {
    text_format(&lines, "testing ");
    append_printable(&lines, target->name, false);
    text_format(&lines, "%s", *target->version ? ": " : "");
    append_printable(&lines, target->version, false);
    text_format(&lines, "\n");
  }
  const uint32_t seeds = config->seeds.list.count;
  text_format(&lines, resumed ? "resuming " : "starting ");
  append_printable(&lines, config->folder, false);
  text_format(&lines, " with %u seed%s and %u job%s%s\n", seeds, plural(seeds), config->jobs,
              plural(config->jobs),
              config->seconds > 0 || config->total_seconds > 0 || config->variants
                  ? ""
                  : ", until interrupted");
  say_lines("", lines.items);
  ARRAY_FREE(lines);
}

StatusScreen status_start(const CampaignArgs *args, const CampaignConfig *config,
                          const Campaign *campaign, const Ledger *ledger) {
  const CampaignState *state = campaign_state(campaign);
  StatusScreen status = {config,
                         campaign,
                         ledger,
                         args->common.quiet,
                         !args->common.quiet && is_live_terminal(),
                         .told = ledger->entries.count};
  status.next_seconds = status.is_live ? 0 : FIRST_LOG_SECONDS;
  if (!args->seed.given) say("using --seed %llu", (unsigned long long)state->random_seed);
  if (!status.quiet) announce(config, state->resumed);
  return status;
}

void status_clear(StatusScreen *status) {
  if (status->panel_size) fprintf(stderr, "\r\033[%uA\033[J", status->panel_size);
  status->panel_size = 0;
}

/* With an `ending`, the reason is cut to one line. */
static void say_skipped(const char *path, const char *reason, const char *ending) {
  Text line = {0};
  if (!starts_with(reason, path)) {
    append_printable(&line, path, false);
    text_format(&line, ": ");
  }
  text_format(&line, "%s", reason);
  if (*ending) cut_to_one_line(&line);
  say("warning: skipping %s%s", text_string(&line), ending);
  ARRAY_FREE(line);
}

void say_skipped_seeds(const SeedSet *seeds) {
  const SkippedFile *example = NULL;
  uint32_t count = 0;
  FOR_EACH (const SkippedFile, file, seeds->skipped) {
    if (file->is_named) {
      say_skipped(file->path, file->reason, "");
      continue;
    }
    /* A shader that fails is of more interest than a licence. */
    if (!count++ || (is_no_shader(example->reason) && !is_no_shader(file->reason))) example = file;
  }
  Text ending = {0};
  if (count > 1) {
    text_format(&ending, " (and %s other file%s, which the report lists)",
                format_count(count - 1).text, plural(count - 1));
  }
  if (example) say_skipped(example->path, example->reason, text_string(&ending));
  ARRAY_FREE(ending);
}

static void tell_news(StatusScreen *status) {
  const CampaignState *state = campaign_state(status->campaign);
  if (status->warned < state->warnings.count) {
    status_clear(status);
    say_lines("warning: ", state->warnings.items + status->warned);
    status->warned = state->warnings.count;
  }
  while (status->told < status->ledger->entries.count) {
    const LedgerEntry *entry = &status->ledger->entries.items[status->told++];
    if (entry->category == CATEGORY_UNREADABLE_SEED && !status->told_of_skips) {
      status->told_of_skips = true;
      status_clear(status);
      say_skipped(entry->seed, entry->actual, " (the report lists any others)");
    }
    const bool is_ours = entry->category == CATEGORY_OUR_FAULT;
    if (!is_ours && (status->quiet || entry->category != CATEGORY_FINDING)) continue;
    status_clear(status);
    say("%s: %s: %s%s%s",
        is_ours                           ? "warning: a fault of spvmorph's own"
        : entry->novelty == NOVELTY_KNOWN ? "known finding"
                                          : "new finding",
        entry->type, entry->signature, *entry->folder ? "\n  in " : "", entry->folder);
  }
  if (status->quiet || status->told_of_end || !state->winding_down || !state->minimizing) return;
  status->told_of_end = true;
  status_clear(status);
  say("minimizing the last findings; Ctrl-C leaves that to the next run");
}

static void add_clock(Text *text, double seconds) {
  const unsigned long whole = (unsigned long)seconds;
  text_format(text, "%lu:%02lu:%02lu", whole / 3600, whole / 60 % 60, whole % 60);
}

static void summarize(const StatusScreen *status, Text *text) {
  const CampaignState *state = campaign_state(status->campaign);
  add_clock(text, state->seconds);
  if (status->config->seconds > 0) {
    text_format(text, " of ");
    add_clock(text, status->config->seconds);
  }
  text_format(text, ", variants: %llu (%.1f/s), findings: %u",
              (unsigned long long)status->ledger->variants,
              (double)state->variants / MAX(state->seconds, 1.0),
              count_entries(status->ledger, CATEGORY_FINDING));
  const uint32_t pending = state->minimizing + state->waiting;
  if (pending) text_format(text, " (%u to minimize)", pending);
}

/* A line that wrapped would put the count of lines out, so each is cut and kept to ASCII. */
static void draw_line(StatusScreen *status, Text *line, struct winsize screen) {
  for (uint32_t i = 0; i < line->count; i++) {
    if (line->items[i] < ' ' || line->items[i] > '~') line->items[i] = '?';
  }
  if (!screen.ws_row || status->panel_size + 1 < screen.ws_row) {
    fprintf(stderr, "%.*s\n", screen.ws_col ? screen.ws_col - 1 : 79, text_string(line));
    status->panel_size++;
  }
  text_truncate(line, 0);
}

static void draw_target(const Ledger *ledger, const Counter *counter, Text *line) {
  uint32_t findings = 0;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    findings += entry->category == CATEGORY_FINDING && strcmp(entry->target, counter->name) == 0;
  }
  text_format(line, "  %-28.28s %10llu %9u %9llu", counter->name,
              (unsigned long long)counter->count, findings, (unsigned long long)counter->failures);
}

static void draw_panel(StatusScreen *status) {
  struct winsize screen = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &screen);
  Text line = {0};
  status_clear(status);
  summarize(status, &line);
  draw_line(status, &line, screen);
  if (status->ledger->variants) {
    describe_outlook(outlook_of(status->ledger), &line);
    draw_line(status, &line, screen);
  }
  text_format(&line, "  %-28s %10s %9s %9s", "target", "variants", "findings", "cases");
  draw_line(status, &line, screen);
  FOR_EACH (const Counter, counter, status->ledger->counters) {
    if (counter->topic != TOPIC_TARGET || !target_named(status->config, counter->name)) continue;
    draw_target(status->ledger, counter, &line);
    draw_line(status, &line, screen);
  }
  for (uint32_t job = 0; job < MIN(status->config->jobs, (uint32_t)JOBS_SHOWN); job++) {
    text_format(&line, "  job %u: ", job + 1);
    describe_job(status->campaign, job, &line);
    draw_line(status, &line, screen);
  }
  ARRAY_FREE(line);
}

void status_show(StatusScreen *status) {
  const double seconds = campaign_state(status->campaign)->seconds;
  tell_news(status);
  if (status->quiet) return;
  if (status->is_live && (seconds >= status->next_seconds || !status->panel_size)) {
    status->next_seconds = seconds + redraw_seconds;
    draw_panel(status);
  } else if (!status->is_live && seconds >= status->next_seconds) {
    /* Ever rarer, so that days of running leave a short log. */
    status->next_seconds = seconds + MIN(MAX(seconds / 4, FIRST_LOG_SECONDS), LONGEST_LOG_SECONDS);
    Text line = {0};
    summarize(status, &line);
    if (status->ledger->variants) {
      text_format(&line, "; ");
      describe_outlook(outlook_of(status->ledger), &line);
    }
    say("%s", line.items);
    ARRAY_FREE(line);
  }
}

void status_end(StatusScreen *status) {
  tell_news(status);
  status_clear(status);
}
