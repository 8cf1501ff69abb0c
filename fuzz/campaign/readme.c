#include "fuzz/campaign/readme.h"

#include <string.h>

#include "base/format.h"
#include "fuzz/campaign/picture_file.h"

enum { LONGEST_DIFF = 6000 };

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

static const struct {
  const char *symptom, *expected;
} wordings[] = {
    [RESULT_FLOAT_ONLY] = {"changes results by no more than rounding can explain",
                           "The same results, or ones that differ in this way."},
    [RESULT_NOT_COMPARED] = {"gives results that could not be compared",
                             "An output that the reference interpreter can judge."},
    [RESULT_UNSUPPORTED] = {"does not support a valid module",
                            "It accepts the module, if it has the feature."},
    [RESULT_CRASH] = {"crashes on a valid module", "No crash."},
    [RESULT_HANG] = {"runs out of time or memory on a valid module",
                     "It finishes, as it does on similar modules."},
    [RESULT_REJECTED] = {"rejects a valid module", "It accepts the module."},
    [RESULT_INVALID_OUTPUT] = {"gives invalid output for a valid module", "Valid output."},
    [RESULT_WRONG_RESULT] = {"changes what a module computes",
                             "The results that the module has on spvmorph's reference interpreter, "
                             "where it runs without undefined behaviour."},
};

static void add_steps(Text *page, const FailingVariant *failing, const LedgerEntry *entry) {
  const Expectation *expectation = expectation_of(failing);
  add_span(page, " started from ", entry->seed, ", which the tool takes,");
  text_format(page, " and applied %u step%s that keep%s its meaning (%s). ", entry->steps,
              plural(entry->steps), entry->steps == 1 ? "s" : "", entry->kinds);
  if (entry->category != CATEGORY_FINDING) return;
  if (failing->lacks_verdict) {
    text_format(page, "The reference interpreter reached no verdict on the variant. ");
  } else if (expectation->status == SEED_DEFINED) {
    text_format(page, "The reference interpreter gives both modules the same results. ");
  } else {
    add_span(page, "Their results were not compared: ", expectation->reason.message, ". ");
  }
}

static void add_origin(Text *page, const FailingVariant *failing, const LedgerEntry *entry) {
  text_format(page, "## How it was found\n\nspvmorph %s", failing->task->config->version);
  if (entry->steps) {
    add_steps(page, failing, entry);
  } else {
    add_span(page, " gave the tool ", entry->seed, " as it is, with no steps. ");
  }
  const char *what = entry->steps ? "variant" : "seed";
  if (failing->reduced.count) {
    text_format(page, "That %s was then reduced to the module above%s.\n\n", what,
                entry->minimized ? "" : ", until time ran out");
  } else {
    text_format(page, "That %s is the module above; it %s.\n\n", what,
                entry->minimized ? "could not be reduced" : "is not minimized");
  }
  if (!entry->steps || strlen(entry->diff) > LONGEST_DIFF) return;
  text_format(page, "From the seed to the variant:\n\n");
  add_block(page, "diff", entry->diff);
}

static void add_pictures(Text *page) {
  text_format(page, "| Expected | Actual | Difference |\n|---|---|---|\n|");
  for (PictureRole role = 0; role < PICTURE_COUNT; role++) {
    text_format(page, " ![%s](%s" PICTURE_EXTENSION ") |", picture_name(role), picture_name(role));
  }
  text_format(page, "\n\n");
}

void write_case_readme(const FailingVariant *failing, const LedgerEntry *entry,
                       const char *assembly, const char *command, Text *page) {
  const Reproduction *reproduction = &failing->reproduction;
  add_span(page, "# ", entry->target, " ");
  text_format(page, "%s\n\n", wordings[reproduction->type].symptom);
  if (entry->category != CATEGORY_FINDING) {
    text_format(page, "This is listed apart as `%s`, and is no finding.\n\n",
                category_name(entry->category));
  }
  add_span(page, "- Signature: ", entry->signature, "\n");
  add_span(page, "- Version: ", *entry->version ? entry->version : "unknown", "\n");
  if (failing->version && strcmp(entry->version, reproduction->target->version) != 0) {
    add_span(page, "- Minimized on: ", reproduction->target->version, "\n");
  }
  text_format(page, "- The module passes `spirv-val ");
  describe_environment(failing->sequence->environment, page);
  text_format(page, "` of SPIRV-Tools %s.\n\n", spvSoftwareVersionString());
  text_format(page, "## To reproduce\n\nSave this as `" REPRODUCER_NAME "asm`:\n\n");
  add_block(page, "spirv", assembly);
  text_format(page, "Then run:\n\n");
  add_block(page, "sh", command);
  text_format(page, "## Expected\n\n%s\n\n## Actual\n\n", wordings[reproduction->type].expected);
  add_block(page, "text", entry->actual);
  if (failing->result.pictures.exist) add_pictures(page);
  add_origin(page, failing, entry);
  text_truncate(page, page->count - 1);
}

void write_fault_readme(const CampaignConfig *config, const LedgerEntry *entry, const char *command,
                        Text *page) {
  text_format(page,
              "# A fault of spvmorph's own\n\nThis is not a bug in a target. spvmorph %s, with "
              "SPIRV-Tools %s,",
              config->version, spvSoftwareVersionString());
  add_span(page, " was working on ", entry->seed, ":\n\n");
  add_block(page, "text", entry->actual);
  text_format(page,
              "A false fact about the seed can cause this too. To make the variant again, in this "
              "folder:\n\n");
  add_block(page, "sh", command);
  text_truncate(page, page->count - 1);
}
