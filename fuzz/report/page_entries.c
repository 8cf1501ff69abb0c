#include <string.h>

#include "base/base64.h"
#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/picture_file.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

/* These keep the page small enough for a browser. */
enum { MAX_BLOCK_BYTES = 16384, MAX_LISTED_APART = 200 };

static void append_block(Text *page, const char *title, const char *text, bool is_diff) {
  if (!*text) return;
  html(page, "<section><h4>%s</h4>\n<pre class=\"%s\"><code>", title, is_diff ? "diff" : "output");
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

static void append_details(Text *page, const LedgerEntry *entry, const char *base) {
  html(page, "<dl>\n");
  append_folder(page, entry, base);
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

static void append_entry(Text *page, const LedgerEntry *entry, uint32_t number, const char *base) {
  const bool is_finding = entry->category == CATEGORY_FINDING;
  html(page, "<details class=\"entry\" id=\"%s-%u\"%s><summary>", category_name(entry->category),
       number, is_finding && number == 1 ? " open" : "");
  if (*entry->type) {
    html(page, "<span class=\"type\" data-type=\"%s\">%s</span> ", entry->type, entry->type);
  }
  if (*entry->target) html(page, "<b title=\"%s\">%s</b> ", entry->target, entry->target);
  html(page, "<code>%s</code> <small>%s case%s</small></summary>\n<div>",
       *entry->signature ? entry->signature : entry->seed, format_count(entry->count).text,
       plural(entry->count));
  append_details(page, entry, base);
  if (*entry->folder) append_pictures(page, entry);
  append_block(page, "What happened", entry->actual, false);
  append_block(page, "From the seed to the variant", entry->diff, true);
  html(page, "</div></details>\n");
}

void append_left_out(Text *page, uint32_t count) {
  if (!count) return;
  html(page, "<p class=\"none\"><code>spvmorph report --json</code> lists %s more.</p>\n",
       format_count(count).text);
}

static void append_list(Text *page, const Ledger *ledger, Category category, const char *base) {
  LedgerEntries entries = sorted_entries(ledger, category);
  const uint32_t shown =
      category == CATEGORY_FINDING ? entries.count : MIN(entries.count, (uint32_t)MAX_LISTED_APART);
  for (uint32_t i = 0; i < shown; i++) append_entry(page, entries.items[i], i + 1, base);
  append_left_out(page, entries.count - shown);
  ARRAY_FREE(entries);
}

void append_findings(Text *page, const Ledger *ledger, const char *base) {
  const Heading *heading = category_heading(CATEGORY_FINDING);
  html(page, "<h2 id=\"findings\">%s <small>%s</small></h2>\n<div class=\"card list\">\n",
       heading->title, heading->meaning);
  append_list(page, ledger, CATEGORY_FINDING, base);
  if (!count_entries(ledger, CATEGORY_FINDING)) html(page, "<p class=\"none\">None so far.</p>\n");
  html(page, "</div>\n");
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
