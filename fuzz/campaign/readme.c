#include "fuzz/campaign/readme.h"

#include <string.h>

#include "base/format.h"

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
    [RESULT_CRASH] = {"crashes on a valid module", "No crash."},
    [RESULT_HANG] = {"runs out of time or memory on a valid module",
                     "It finishes, as it does on similar modules."},
    [RESULT_REJECTED] = {"rejects a valid module", "It accepts the module."},
    [RESULT_INVALID_OUTPUT] = {"gives invalid output for a valid module", "Valid output."},
    [RESULT_WRONG_RESULT] = {"changes what a module computes",
                             "The results that the module has on spvmorph's reference interpreter, "
                             "where it runs without undefined behaviour."},
};

static void add_origin(Text *page, const FailingVariant *failing, const LedgerEntry *entry) {
  const Expectation *expectation = failing->reproduction.setup.expectation;
  text_format(page, "## How it was found\n\nspvmorph %s", failing->task->config->version);
  add_span(page, " started from ", entry->seed, ", on which the tool does not fail,");
  text_format(page, " and applied %u step%s that keep%s its meaning (%s). ", entry->steps,
              entry->steps == 1 ? "" : "s", entry->steps == 1 ? "s" : "", entry->kinds);
  if (failing->lacks_verdict) {
    text_format(page, "The reference interpreter reached no verdict on the variant. ");
  } else if (expectation->status == SEED_DEFINED) {
    text_format(page, "The reference interpreter gives both modules the same results. ");
  } else {
    add_span(page, "Their results were not compared: ", expectation->reason.message, ". ");
  }
  text_format(page, "%s\n\n",
              failing->reduced.count ? "That variant was then reduced to the module above."
              : entry->minimized     ? "That variant is the module above; it could not be reduced."
                                 : "That variant is the module above; it is not minimized yet.");
  if (strlen(entry->diff) > LONGEST_DIFF) return;
  text_format(page, "From the seed to the variant:\n\n");
  add_block(page, "diff", entry->diff);
}

void write_finding_readme(const FailingVariant *failing, const LedgerEntry *entry,
                          const char *assembly, const char *command, Text *page) {
  const Reproduction *reproduction = &failing->reproduction;
  add_span(page, "# ", entry->target, " ");
  text_format(page, "%s\n\n", wordings[reproduction->type].symptom);
  add_span(page, "- Signature: ", entry->signature, "\n");
  add_span(page, "- Version: ",
           *reproduction->target->version ? reproduction->target->version : "unknown", "\n");
  text_format(page, "- The module passes `spirv-val ");
  describe_environment(failing->sequence->environment, page);
  text_format(page, "` of SPIRV-Tools %s.\n\n", spvSoftwareVersionString());
  text_format(page, "## To reproduce\n\nSave this as `" REPRODUCER_NAME "asm`:\n\n");
  add_block(page, "spirv", assembly);
  text_format(page, "Then run:\n\n");
  add_block(page, "sh", command);
  text_format(page, "## Expected\n\n%s\n\n## Actual\n\n", wordings[reproduction->type].expected);
  add_block(page, "text", entry->actual);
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
