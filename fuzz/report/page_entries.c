#include <string.h>

#include "base/base64.h"
#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/finding/picture_file.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

/* These keep the page small enough for a browser. */
enum { MAX_BLOCK_BYTES = 16384, MAX_LISTED_APART = 200, LARGEST_MODULE = 300 };

static void append_block(Text *page, const char *title, const char *text, const char *class) {
  const bool is_diff = strcmp(class, "diff") == 0;
  if (!*text) return;
  html(page, "<section><h4>%s</h4>\n<pre class=\"%s\"><code>", title, class);
  Text line = {0};
  size_t room = MAX_BLOCK_BYTES;
  while (*text && room) {
    const size_t length = strcspn(text, "\n");
    line.count = 0;
    text_append(&line, text, MIN(length, room));
    text += line.count + (text[line.count] == '\n');
    room -= MIN(length + 1, room);
    if (is_diff && *line.items == '+') {
      html(page, "<ins>%s\n</ins>", line.items);
    } else if (is_diff && *line.items == '-') {
      html(page, "<del>%s\n</del>", line.items);
    } else {
      html(page, "%s\n", line.items);
    }
  }
  if (*text) html(page, "<i>%s more bytes are left out.</i>", format_count(strlen(text)).text);
  html(page, "</code></pre></section>\n");
  ARRAY_FREE(line);
}

static void append_detail(Text *page, const char *label, const char *value) {
  if (*value) html(page, "<dt>%s</dt><dd><code>%s</code></dd>\n", label, value);
}

static void append_folder(Text *page, const LedgerEntry *entry, const char *base) {
  Text path = {0};
  Text url = {0};
  append_entry_path(&path, entry);
  if (path.count && append_folder_url(&url, base, path.items)) {
    html(page, "<dt>Folder</dt><dd><a href=\"./%s\"><code>%s</code></a></dd>\n", text_string(&url),
         entry->folder);
  } else if (*entry->folder) {
    html(page, "<dt>Folder</dt><dd>deleted</dd>\n");
  }
  ARRAY_FREE(path);
  ARRAY_FREE(url);
}

static void append_diagnosis(Text *page, const LedgerEntry *finding) {
  static const char *const wordings[DEFAULT_RECIPE_COUNT] = {
      [DEFAULT_RECIPE_HIDES] = "does not show it",
      [DEFAULT_RECIPE_SHOWS_ON_VARIANT] = "shows it on the variant",
      [DEFAULT_RECIPE_SHOWS] = "shows it on the reduced module"};
  const char *wording = wordings[finding->default_recipe];
  if (wording) html(page, "<dt>Default recipe</dt><dd>%s</dd>\n", wording);
  append_detail(page, "Cause", cause_name(finding).text);
  Text novelty = {0};
  describe_novelty(finding, &novelty);
  if (novelty.count) html(page, "<dt>Novelty</dt><dd>%s</dd>\n", novelty.items);
  ARRAY_FREE(novelty);
  Recheck recheck;
  if (!last_status(finding, &recheck)) return;
  html(page, "<dt>Last recheck</dt><dd>%s%s<code>%s</code> %s</dd>\n", status_name(recheck.status),
       *recheck.version.text ? " on " : "", recheck.version.text, recheck.detail.message);
}

static void append_details(Text *page, const LedgerEntry *entry, const char *base) {
  html(page, "<dl>\n");
  append_folder(page, entry, base);
  append_detail(page, "Guilty pass", entry->pass);
  if (entry->category == CATEGORY_FINDING) append_diagnosis(page, entry);
  append_detail(page, "Version", entry->version);
  append_detail(page, "Seed", entry->seed);
  append_detail(page, "Recipe", entry->recipe);
  append_detail(page, "Kinds", entry->kinds);
  if (entry->steps || entry->instructions) {
    html(page, "<dt>Size</dt><dd>%u step%s", entry->steps, plural(entry->steps));
    if (entry->instructions) {
      html(page, "; %s instructions", format_count(entry->instructions).text);
    }
    html(page, " (%s)</dd>\n", entry->minimized ? "minimized" : "not minimized");
  }
  html(page, "<dt>First seen</dt><dd>after %s</dd>\n</dl>\n", format_duration(entry->seconds).text);
}

/* They are copied into the page, which needs no other file. */
static void append_pictures(Text *page, const LedgerEntry *entry) {
  Text path = {0};
  Text file = {0};
  Text encoded = {0};
  Error ignored;
  PictureRole role = 0;
  for (; role < PICTURE_COUNT; role++) {
    path.count = encoded.count = 0;
    text_format(&path, "%s/%s/%s" PICTURE_EXTENSION, entry->campaign, entry->folder,
                picture_name(role));
    if (!is_plain_file(path.items) || !file_read(path.items, &file, &ignored) ||
        file.count > MAX_BLOCK_BYTES || !starts_with(text_string(&file), "\x89PNG")) {
      break;
    }
    base64_encode(file.items, file.count, &encoded);
    if (!role) html(page, "<div class=\"pictures\">");
    html(page,
         "<figure><img alt=\"%s\" "
         "src=\"data:image/png;base64,%s\"><figcaption>%s</figcaption></figure>",
         picture_name(role), encoded.items, picture_name(role));
  }
  if (role) html(page, "</div>\n");
  ARRAY_FREE(path);
  ARRAY_FREE(file);
  ARRAY_FREE(encoded);
}

static void append_reproducer(Text *page, const LedgerEntry *entry) {
  Text path = {0};
  Text assembly = {0};
  Description description;
  Error ignored;
  append_entry_path(&path, entry);
  if (!path.count) return;
  read_description(&description, path.items, &ignored);
  append_block(page, "Command, in the folder", description.command, "command");
  text_format(&path, "/" REPRODUCER_NAME "asm");
  /* What is not reduced would only make the page heavy. */
  if (entry->instructions <= LARGEST_MODULE && is_plain_file(path.items) &&
      file_read(path.items, &assembly, &ignored)) {
    append_block(page, "The smallest module that fails", text_string(&assembly), "module");
  }
  description_free(&description);
  ARRAY_FREE(assembly);
  ARRAY_FREE(path);
}

static void append_type(Text *page, const LedgerEntry *entry) {
  if (!*entry->type) return;
  html(page, "<span class=\"type\" data-type=\"%s\">%s</span> ", entry->type, entry->type);
}

void append_heading(Text *page, const LedgerEntry *entry) {
  append_type(page, entry);
  if (*entry->target) html(page, "<b title=\"%s\">%s</b> ", entry->target, entry->target);
  html(page, "<code>%s</code> ",
       entry->category == CATEGORY_FINDING ? short_title(entry)
       : *entry->signature                 ? entry->signature
                                           : entry->seed);
}

void append_badges(Text *page, const LedgerEntries *findings) {
  uint32_t statuses[STATUS_COUNT] = {0};
  Novelty novelty = NOVELTY_KNOWN;
  bool is_by_default = false;
  FOR_EACH (const LedgerEntry *const, finding, *findings) {
    Recheck recheck;
    if (last_status(*finding, &recheck)) statuses[recheck.status]++;
    novelty = MIN(novelty, (*finding)->novelty);
    is_by_default |= (*finding)->default_recipe > DEFAULT_RECIPE_HIDES;
  }
  if (is_by_default) html(page, "<span class=\"badge\">default recipe</span> ");
  if (novelty != NOVELTY_NEW) {
    html(page, "<span class=\"badge\">%s</span> ",
         novelty == NOVELTY_KNOWN ? "known" : "known cause");
  }
  for (FindingStatus status = 0; status < STATUS_COUNT; status++) {
    if (!statuses[status]) continue;
    html(page, "<span class=\"badge %s\">", status_name(status));
    if (statuses[status] < findings->count) html(page, "%u ", statuses[status]);
    html(page, "%s</span> ", status_name(status));
  }
}

void append_entry(Text *page, const LedgerEntry *entry, EntryPlace place) {
  const bool is_finding = entry->category == CATEGORY_FINDING;
  html(page, "<details class=\"entry%s\" id=\"%s-%u\"%s><summary>", place.classes,
       category_name(entry->category), place.number, place.is_open ? " open" : "");
  if (is_finding) {
    append_type(page, entry);
    html(page, "<code>%s</code> ", entry->signature);
    append_badges(page, &(LedgerEntries){&entry, 1});
  } else {
    append_heading(page, entry);
  }
  html(page, "<small>%s case%s</small></summary>\n<div>", format_count(entry->count).text,
       plural(entry->count));
  append_details(page, entry, place.base);
  if (*entry->folder) append_pictures(page, entry);
  if (is_finding) append_reproducer(page, entry);
  append_block(page, "What happened", entry->actual, "output");
  append_block(page, "From the seed to the variant", entry->diff, "diff");
  html(page, "</div></details>\n");
}

void append_left_out(Text *page, uint32_t count) {
  if (!count) return;
  html(page, "<p class=\"none\"><code>spvmorph report --json</code> lists %s more.</p>\n",
       format_count(count).text);
}

static void append_list(Text *page, const Ledger *ledger, Category category, const char *base) {
  LedgerEntries entries = sorted_entries(ledger, category);
  const uint32_t shown = MIN(entries.count, (uint32_t)MAX_LISTED_APART);
  for (uint32_t i = 0; i < shown; i++) {
    append_entry(page, entries.items[i], (EntryPlace){i + 1, base, ""});
  }
  append_left_out(page, entries.count - shown);
  ARRAY_FREE(entries);
}

void append_other_categories(Text *page, const Ledger *ledger, const char *base) {
  html(page,
       "<h2 id=\"apart\">Listed apart <small>These do not count as findings.</small></h2>\n"
       "<div class=\"card list\">\n");
  for (Category category = CATEGORY_FINDING + 1; category < CATEGORY_COUNT; category++) {
    const uint32_t count = count_entries(ledger, category);
    const Heading *heading = category_heading(category);
    const uint64_t cases = count_cases(ledger, category);
    if (!count) continue;
    html(page,
         "<details class=\"group\"><summary><b>%s</b> <span>%s</span> <small>%s, with %s "
         "case%s</small></summary>\n",
         heading->title, heading->meaning, format_count(count).text, format_count(cases).text,
         plural(cases));
    append_list(page, ledger, category, base);
    html(page, "</details>\n");
  }
  if (count_entries(ledger, CATEGORY_FINDING) == ledger->entries.count) {
    html(page, "<p class=\"none\">Nothing so far.</p>\n");
  }
  html(page, "</div>\n");
}
