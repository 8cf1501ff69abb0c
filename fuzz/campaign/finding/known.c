#include "fuzz/campaign/finding/known.h"

#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/diagnosis/wrong_result.h"
#include "fuzz/campaign/finding/recheck.h"

/* Reading. */

/* A line may be pasted from a listing or from a report, and so have a path. */
static char *name_in(char *word) {
  for (size_t end = strlen(word); end && strchr("/\\", word[end - 1]);) word[--end] = '\0';
  char *start = word + strlen(word);
  while (start > word && !strchr("/\\", start[-1])) start--;
  return start;
}

static bool add_line(Known *known, char *line, Error *error) {
  Arena *arena = &known->arena;
  Strings words = {0};
  line[strcspn(line, "#")] = '\0';
  split_at(replace_all(line, "\xC2\xA0", " ", arena), " \t", arena, &words);
  const char *name = words.count ? name_in(words.items[0]) : "";
  const char *cause = words.count > 1 ? words.items[1] : "";
  const bool is_valid =
      !words.count || (is_name(name) && words.count <= 2 && (!*cause || is_name_of_cause(cause)));
  if (words.count == 1 && is_name_of_cause(name)) {
    add_word(&known->causes, arena, "%s", name);
  } else if (words.count) {
    ARRAY_PUSH(known->findings, (KnownFinding){name, name, cause, "", ""});
  }
  ARRAY_FREE(words);
  if (is_valid) return true;
  Text shown = {0};
  append_printable(&shown, line, false);
  error_set(error,
            "'%.80s' is not a finding's name, such as spirv-opt-crash-1a2b3c4d5e; a comment starts "
            "with #",
            text_string(&shown));
  ARRAY_FREE(shown);
  return false;
}

static bool add_list(Known *known, const char *path, Error *error) {
  Text text = {0};
  bool added = file_read(path, &text, error);
  text_normalize_encoding(&text);
  if (added && strlen(text_string(&text)) != text.count) {
    added = FAIL(error, "%s: it is no text; give a list of names, or a campaign's folder", path);
  }
  const char *rest = replace_all(text_string(&text), "\r\n", "\n", &known->arena);
  for (uint32_t number = 1; added && *rest; number++) {
    const size_t length = strcspn(rest, "\r\n");
    char *line = memcpy(arena_allocate(&known->arena, length + 1), rest, length);
    added = add_line(known, line, error) || FAIL_IN(error, "%s:%u", path, number);
    rest += length + (rest[length] != '\0');
  }
  ARRAY_FREE(text);
  return added;
}

/* Only the version that a finding was seen on can tell how its signature is worded today. */
static Signature present_signature(const Description *finding, const Targets *targets) {
  Signature signature = literal_signature(finding->variant.signature);
  if (!finding->is_of_format_1 || finding->variant.type == RESULT_HANG) return signature;
  FOR_EACH (const Target, target, *targets) {
    Workspace workspace;
    Error ignored;
    if (strcmp(target->name, finding->label) != 0 || !workspace_open(&workspace, &ignored)) {
      continue;
    }
    const Recheck recheck = recheck_finding(finding, target, &workspace, finding->limits);
    if (recheck.status == STATUS_FAILS) signature = recheck.signature;
    workspace_close(&workspace);
  }
  return signature;
}

static bool add_folder(Known *known, const char *folder, const Targets *targets, Error *error) {
  Arena *arena = &known->arena;
  Description finding;
  const bool read = read_description(&finding, folder, error);
  if (read) {
    const Name name = hashed_name(finding.label, result_name(finding.variant.type),
                                  present_signature(&finding, targets).text);
    const KnownFinding added = {
        is_name(base_name(folder)) ? base_name(folder) : arena_string(arena, name.text),
        arena_string(arena, name.text),
        arena_string(arena, finding.cause),
        arena_string(arena, finding.pass),
        *finding.cause ? arena_string(arena, finding.title) : "",
        finding.default_recipe};
    ARRAY_PUSH(known->findings, added);
  }
  description_free(&finding);
  return read;
}

bool known_add(Known *known, const char *path, const Targets *targets, Error *error) {
  if (!is_folder(path)) return add_list(known, path, error);
  Strings folders = {0};
  bool added = list_findings(path, &known->arena, &folders, error);
  FOR_EACH (char *const, folder, folders)
    added = added && add_folder(known, *folder, targets, error);
  ARRAY_FREE(folders);
  return added;
}

void known_free(Known *known) {
  ARRAY_FREE(known->findings);
  ARRAY_FREE(known->causes);
  arena_free(&known->arena);
}

/* Matching. */

Name present_name(const LedgerEntry *entry) {
  return hashed_name(entry->target, entry->type, *entry->key ? entry->key : entry->signature);
}

Name cause_name(const LedgerEntry *finding) {
  if (!*finding->cause) return hashed_name(finding->target, CAUSE_WORD, base_name(finding->folder));
  Name name;
  snprintf(name.text, sizeof name.text, "%s", finding->cause);
  return name;
}

typedef struct {
  const Known *known;
  const Ledger *ledger;
  const KnownFinding **matches; /* By entry. */
} Matching;

/* Of a finding that is listed several times, the one that tells the most. */
static void take(const Matching *matching, uint32_t entry, const KnownFinding *finding) {
  const KnownFinding **match = &matching->matches[entry];
  FOR_EACH (const KnownFinding, other, matching->known->findings) {
    if (strcmp(other->present_name, finding->present_name) != 0) continue;
    if (!*match || !*(*match)->title) *match = other;
  }
}

/* A campaign that is resumed on another version keeps the crash where it used to be. */
static bool may_have_moved_to(const LedgerEntry *old, const LedgerEntry *entry) {
  return old->count == old->earlier_count && strcmp(old->version, entry->version) != 0 &&
         (!entry->earlier_count || entry->novelty == NOVELTY_KNOWN);
}

/* A name excuses only one, however often it is listed. */
static bool is_taken(const Matching *matching, const KnownFinding *finding,
                     const LedgerEntry *entry) {
  for (uint32_t i = 0; i < matching->ledger->entries.count; i++) {
    const KnownFinding *match = matching->matches[i];
    if (match && strcmp(match->present_name, finding->present_name) == 0 &&
        !may_have_moved_to(&matching->ledger->entries.items[i], entry)) {
      return true;
    }
  }
  return false;
}

/* A wrong result that was reduced late keeps a folder that is named after its seed, as that of any
 * other bug on the seed may be. */
static bool is_named_by_seed(const LedgerEntry *entry) {
  const Signature signature = unreduced_signature(entry->seed);
  return starts_with(base_name(entry->folder),
                     hashed_name(entry->target, entry->type, signature.text).text);
}

static bool is_named_by(const KnownFinding *finding, const LedgerEntry *entry, const char *name) {
  return strcmp(finding->present_name, name) == 0 ||
         (strcmp(finding->name, base_name(entry->folder)) == 0 && !is_named_by_seed(entry));
}

static void match_entries(const Matching *matching, bool exactly) {
  for (uint32_t i = 0; i < matching->ledger->entries.count; i++) {
    const LedgerEntry *entry = &matching->ledger->entries.items[i];
    if (entry->category != CATEGORY_FINDING || matching->matches[i]) continue;
    const Name name = present_name(entry);
    for (uint32_t j = 0; j < matching->known->findings.count && !matching->matches[i]; j++) {
      const KnownFinding *finding = &matching->known->findings.items[j];
      if (exactly ? is_named_by(finding, entry, name.text)
                  : are_alike_but_for_build(finding->present_name, name.text) &&
                        !is_taken(matching, finding, entry)) {
        take(matching, i, finding);
      }
    }
  }
}

static void judge_novelty(const Known *known, const KnownFinding *match, LedgerEntry *entry) {
  entry->novelty = match ? NOVELTY_KNOWN : NOVELTY_NEW;
  entry->known_as = match ? match->name : "";
  if (match && !*entry->cause && strcmp(match->present_name, present_name(entry).text) == 0) {
    entry->cause = match->cause;
    entry->pass = match->pass;
    entry->default_recipe = match->default_recipe;
    if (*match->title) entry->title = match->title;
  }
  if (match) return;
  const Name name = cause_name(entry);
  FOR_EACH (char *const, cause, known->causes) {
    if (strcmp(*cause, name.text) != 0) continue;
    entry->novelty = NOVELTY_KNOWN;
    entry->known_as = *cause;
    return;
  }
  FOR_EACH (const KnownFinding, finding, known->findings) {
    if (strcmp(finding->cause, name.text) != 0) continue;
    entry->novelty = NOVELTY_KNOWN_CAUSE;
    entry->known_as = finding->name;
    return;
  }
}

void mark_known(const Known *known, Ledger *ledger) {
  const Matching matching = {known, ledger,
                             allocate(ledger->entries.count + 1, sizeof(KnownFinding *))};
  match_entries(&matching, true);
  match_entries(&matching, false);
  for (uint32_t i = 0; i < ledger->entries.count; i++) {
    LedgerEntry *entry = &ledger->entries.items[i];
    if (entry->category != CATEGORY_FINDING) continue;
    LedgerEntry revised = *entry;
    judge_novelty(known, matching.matches[i], &revised);
    if (revised.novelty != entry->novelty || strcmp(revised.known_as, entry->known_as) != 0 ||
        strcmp(revised.cause, entry->cause) != 0) {
      ledger_revise(ledger, entry, &revised);
    }
  }
  free(matching.matches);
}
