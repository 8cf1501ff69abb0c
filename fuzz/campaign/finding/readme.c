#include "fuzz/campaign/finding/readme.h"

#include <ctype.h>
#include <string.h>

#include "base/format.h"
#include "fuzz/campaign/finding/excerpt.h"
#include "fuzz/campaign/finding/local_paths.h"
#include "fuzz/campaign/finding/name.h"
#include "fuzz/campaign/finding/picture_file.h"

/* With these, a page is at most two screens long. */
enum { LONGEST_MODULE = 52, LONGEST_MESSAGE = 14 };

static void add_fence(Text *page, const char *contents, size_t shortest) {
  for (const char *at = contents; (at = strchr(at, '`')); at += strspn(at, "`")) {
    shortest = MAX(shortest, strspn(at, "`") + 1);
  }
  while (shortest--) text_append(page, "`", 1);
}

static void add_span(Text *page, const char *before, const char *text, const char *after) {
  const char *padding = !*text || strchr(text, '`') ? " " : "";
  text_format(page, "%s", before);
  add_fence(page, text, 1);
  text_format(page, "%s", padding);
  append_printable(page, text, false);
  text_format(page, "%s", padding);
  add_fence(page, text, 1);
  text_format(page, "%s", after);
}

static void add_block(Text *page, const char *language, const char *text) {
  add_fence(page, text, 3);
  text_format(page, "%s\n", language);
  append_printable(page, text, true);
  if (!ends_with(text, "\n")) text_format(page, "\n");
  add_fence(page, text, 3);
  text_format(page, "\n\n");
}

/* What Markdown would take for markup keeps its looks. */
static void add_plain(Text *page, const char *text) {
  Text printable = {0};
  append_printable(&printable, text, false);
  for (const char *at = text_string(&printable); *at; at++) {
    const bool is_within_word = *at == '_' && at > printable.items &&
                                isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
    text_format(page, "%s%c", strchr("\\`*_[]<>&~$#@", *at) && !is_within_word ? "\\" : "", *at);
  }
  ARRAY_FREE(printable);
}

static const char *const expectations[] = {
    [RESULT_FLOAT_ONLY] = "The same results, or ones that differ in this way.",
    [RESULT_NOT_COMPARED] = "An output that the reference interpreter can judge.",
    [RESULT_UNSUPPORTED] = "It accepts the module, if it has the feature.",
    [RESULT_CRASH] = "No crash.",
    [RESULT_HANG] = "It finishes, as it does on similar modules.",
    [RESULT_REJECTED] = "It accepts the module.",
    [RESULT_INVALID_OUTPUT] = "Valid output.",
    [RESULT_WRONG_RESULT] = ("The results that the module has on spvmorph's reference interpreter, "
                             "where it runs without undefined behaviour."),
};

typedef struct {
  const FailingVariant *failing;
  const LedgerEntry *entry;
  Text *page;
  Arena arena;
  bool has_variables; /* In a command, in place of local paths. */
} Readme;

static const char *publishable(Readme *readme, const char *text) {
  return without_local_paths(readme->failing->reproduction.target, text, &readme->arena);
}

static uint32_t count_lines(const char *text) {
  uint32_t count = 0;
  for (; (text = strchr(text, '\n')); text++) count++;
  return count;
}

static void add_default_recipe(Readme *readme) {
  static const char *const wordings[DEFAULT_RECIPE_COUNT] = {
      [DEFAULT_RECIPE_HIDES] = " does not show it, here or on the shader that this came from.\n",
      [DEFAULT_RECIPE_SHOWS_ON_VARIANT] =
          " shows it on the shader that this came from, but not here.\n",
      [DEFAULT_RECIPE_SHOWS] = " shows it too.\n"};
  const char *wording = wordings[readme->entry->default_recipe];
  const Target *target = readme->failing->reproduction.target;
  if (wording) add_span(readme->page, "- Plain ", default_recipe(target), wording);
}

static void add_facts(Readme *readme) {
  const FailingVariant *failing = readme->failing;
  const LedgerEntry *entry = readme->entry;
  const char *present = failing->reproduction.target->version;
  Text *page = readme->page;
  add_span(page, "- Version: ", *entry->version ? publishable(readme, entry->version) : "unknown",
           "\n");
  if (failing->version && strcmp(entry->version, present) != 0) {
    add_span(page, "- Minimized on: ", publishable(readme, present), "\n");
  }
  text_format(page, "- The module passes `spirv-val ");
  describe_environment(failing->sequence->environment, page);
  text_format(page, "` of SPIRV-Tools %s.\n", spvSoftwareVersionString());
  add_default_recipe(readme);
  text_format(page, "\n");
}

/* Returns whether it has left out a local path. */
static bool add_command(Readme *readme, const char *language, const char *command) {
  const char *portable =
      portable_command(readme->failing->reproduction.target, command, &readme->arena);
  add_block(readme->page, language, portable);
  readme->has_variables |= strstr(portable, ":?}") != NULL;
  return strcmp(portable, command) != 0;
}

static void add_amber(Readme *readme, const AmberCase *amber) {
  Text *page = readme->page;
  if (amber->script.count) {
    text_format(page, "Or without spvmorph, give [" AMBER_SCRIPT_NAME "](" AMBER_SCRIPT_NAME
                      ") to [Amber](https://github.com/google/amber):\n\n");
    add_command(readme, "shell", amber->command.items);
  }
  if (!amber->remark.count) return;
  add_plain(page, amber->remark.items);
  text_format(page, "\n\n");
}

static void add_reproduction(Readme *readme, const char *assembly, const char *command,
                             const AmberCase *amber) {
  Text *page = readme->page;
  text_format(page, "## To reproduce\n\n");
  if (count_lines(assembly) <= LONGEST_MODULE) {
    text_format(page, "Save this as `" REPRODUCER_NAME "asm`:\n\n");
    add_block(page, "spirv", assembly);
    text_format(page, "Then run:\n\n");
  } else {
    text_format(page,
                "With [" REPRODUCER_NAME "asm](" REPRODUCER_NAME
                "asm), which has %s instructions, run:\n\n",
                format_count(readme->entry->instructions).text);
  }
  const bool lacks_paths = add_command(readme, "sh", command);
  add_amber(readme, amber);
  if (!lacks_paths) return;
  text_format(page, "Local paths are left out, so have the tools on your `PATH`%s.\n\n",
              readme->has_variables ? ", and set those variables" : "");
}

/* A tool's last words say the most, but a stack's first frames do. */
static void add_message(Readme *readme) {
  const char *message = publishable(readme, readme->entry->actual);
  const uint32_t count = count_lines(message);
  const uint32_t tail = strstr(message, "\nStack:\n") ? 0 : LONGEST_MESSAGE / 3;
  Text shown = {0};
  for (uint32_t i = 0; *message; i++) {
    const size_t length = strcspn(message, "\n");
    if (count <= LONGEST_MESSAGE || i < LONGEST_MESSAGE - tail || i + tail >= count) {
      text_format(&shown, "%.*s\n", (int)length, message);
    } else if (i == LONGEST_MESSAGE - tail) {
      text_format(&shown, "[%u more lines]\n", count - LONGEST_MESSAGE);
    }
    message += length + (message[length] != '\0');
  }
  add_block(readme->page, "text", text_string(&shown));
  ARRAY_FREE(shown);
}

static void add_excerpt(Readme *readme) {
  const Result *result = &readme->failing->result;
  if (result->type != RESULT_INVALID_OUTPUT && result->type != RESULT_WRONG_RESULT) return;
  Text excerpt = {0};
  const char *language = excerpt_output(smallest_module(readme->failing), &result->output,
                                        readme->entry->actual, &excerpt);
  if (language) {
    text_format(readme->page, "%s\n\n",
                strcmp(language, "diff") == 0 ? "From the input to the output:" : "In the output:");
    add_block(readme->page, language, publishable(readme, excerpt.items));
  }
  ARRAY_FREE(excerpt);
}

static void add_pictures(Text *page) {
  text_format(page, "| Expected | Actual | Difference |\n|---|---|---|\n|");
  for (PictureRole role = 0; role < PICTURE_COUNT; role++) {
    text_format(page, " ![%s](%s" PICTURE_EXTENSION ") |", picture_name(role), picture_name(role));
  }
  text_format(page, "\n\n");
}

static void add_steps(Readme *readme) {
  const LedgerEntry *entry = readme->entry;
  const Expectation *expectation = expectation_of(readme->failing);
  Text *page = readme->page;
  add_span(page, " started from ", base_name(entry->seed), ", which the tool takes,");
  text_format(page, " and applied %u step%s that keep%s its meaning. ", entry->steps,
              plural(entry->steps), entry->steps == 1 ? "s" : "");
  if (entry->category != CATEGORY_FINDING) return;
  if (readme->failing->lacks_verdict) {
    text_format(page, "The reference interpreter reached no verdict on the variant. ");
  } else if (expectation->status == SEED_DEFINED) {
    text_format(page, "The reference interpreter gives both modules the same results. ");
  } else {
    add_span(page, "Their results were not compared: ", expectation->reason.message, ". ");
  }
}

static void add_origin(Readme *readme) {
  const FailingVariant *failing = readme->failing;
  const LedgerEntry *entry = readme->entry;
  Text *page = readme->page;
  text_format(page, "## How it was found\n\nspvmorph %s", failing->task->config->version);
  if (entry->steps) {
    add_steps(readme);
  } else {
    add_span(page, " gave the tool ", base_name(entry->seed), " as it is, with no steps. ");
  }
  const char *what = entry->steps ? "variant" : "seed";
  if (is_reduced(failing)) {
    text_format(page, "That %s was then reduced to the module above%s.", what,
                entry->minimized ? "" : ", until time ran out");
  } else {
    text_format(page, "That %s is the module above; it %s.", what,
                entry->minimized ? "could not be reduced" : "is not minimized");
  }
  const bool has_moved = failure_of_smallest(failing)->type != failing->reproduction.type ||
                         strcmp(failure_of_smallest(failing)->signature.text,
                                failing->reproduction.signature.text) != 0;
  add_span(page, has_moved ? " It first showed in a later pass, as " : " Its signature is ",
           publishable(readme, entry->signature), ".\n");
}

void write_case_readme(const FailingVariant *failing, const LedgerEntry *entry,
                       const char *assembly, const char *command, const AmberCase *amber,
                       Text *page) {
  Readme readme = {failing, entry, page};
  text_format(page, "# ");
  add_plain(page, publishable(&readme, entry->title));
  text_format(page, "\n\n");
  if (entry->category != CATEGORY_FINDING) {
    text_format(page, "This is listed apart as `%s`, and is no finding.\n\n",
                category_name(entry->category));
  }
  add_facts(&readme);
  add_reproduction(&readme, assembly, command, amber);
  text_format(page, "## Expected\n\n%s\n\n## Actual\n\n",
              expectations[failure_of_smallest(failing)->type]);
  add_message(&readme);
  add_excerpt(&readme);
  if (failing->result.pictures.exist) add_pictures(page);
  add_origin(&readme);
  arena_free(&readme.arena);
}

void write_fault_readme(const CampaignConfig *config, const LedgerEntry *entry, const char *command,
                        Text *page) {
  const bool is_ours = entry->category == CATEGORY_OUR_FAULT;
  text_format(page, "# %s\n\nThis is not a bug in a target. spvmorph %s, with SPIRV-Tools %s,",
              is_ours ? "A fault of spvmorph's own" : "A step that the validator may misjudge",
              config->version, spvSoftwareVersionString());
  add_span(page, " was working on ", entry->seed, ":\n\n");
  add_block(page, "text", entry->actual);
  text_format(page, "%s To make the variant again, in this folder:\n\n",
              is_ours ? "A false fact about the seed can cause this too."
                      : "Validators also reject valid modules by this rule.");
  add_block(page, "sh", command);
  text_truncate(page, page->count - 1);
}
