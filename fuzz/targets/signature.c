#include "fuzz/targets/signature.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/command_line.h"
#include "base/frames.h"
#include "base/process/child.h"
#include "fuzz/targets/crash_site.h"
#include "fuzz/targets/diagnostic.h"
#include "fuzz/targets/message.h"
#include "fuzz/targets/tokens.h"

Signature literal_signature(const char *text) {
  Signature signature = {0};
  for (size_t i = 0; text[i] && i < sizeof signature.text - 1; i++) {
    signature.text[i] = text[i];
    if (text[i] < ' ' || text[i] > '~') signature.text[i] = '?';
  }
  return signature;
}

/* Keeps the mark of the code, which comes last. */
static void shorten(Text *text, size_t length) {
  if (text->count <= length) return;
  const char *found = strstr(text->items, CODE_MARK);
  char mark[24];
  snprintf(mark, sizeof mark, "%s", found ? found : "");
  text_truncate(text, length - strlen(mark));
  text_format(text, "%s", mark);
}

static Signature finish(Text *text) {
  shorten(text, sizeof(Signature) - 1);
  const Signature signature = literal_signature(text_string(text));
  ARRAY_FREE(*text);
  return signature;
}

/* The length of ":LINE" or ":LINE:COLUMN" at `place`, if a file's extension comes before it. */
static size_t match_line(const char *start, const char *place) {
  if (*place != ':' || !isdigit((unsigned char)place[1])) return 0;
  const char *extension = place;
  while (extension > start && isalpha((unsigned char)extension[-1])) extension--;
  if (extension == place || extension == start || extension[-1] != '.') return 0;
  size_t length = 0;
  while (place[length] == ':' && isdigit((unsigned char)place[length + 1])) {
    length += 1 + strspn(place + length + 1, "0123456789");
  }
  return length;
}

static size_t match_offset(const char *place) {
  if (!starts_with(place, "+0x")) return 0;
  return strlen("+0x") + strspn(place + strlen("+0x"), "0123456789abcdef");
}

Signature lasting_signature(const char *signature) {
  /* Where a long signature was cut off depends on the widths of its numbers. */
  enum { LASTING_LENGTH = 208 };
  const char *offset = strstr(signature, "+0x");
  const char *caller = strstr(signature, " < ");
  const bool drops_offsets = strstr(signature, CODE_MARK) || (offset && caller && caller < offset);
  Text text = {0};
  for (const char *next = signature; *next;) {
    const size_t dropped = MAX(match_line(signature, next), drops_offsets ? match_offset(next) : 0);
    if (!dropped) text_append(&text, next, 1);
    next += MAX(dropped, 1U);
  }
  if (text.count < strlen(signature)) shorten(&text, LASTING_LENGTH);
  return finish(&text);
}

/* What follows the first `marker`, or null. */
static const char *after(const char *text, const char *marker) {
  const char *found = strstr(text, marker);
  return found ? found + strlen(marker) : NULL;
}

static const char *line_start(const char *output, const char *place) {
  while (place > output && place[-1] != '\n') place--;
  return place;
}

static int span(const char *text, const char *ends) { return (int)strcspn(text, ends); }

/* Appends " at FILE:LINE" from the first such place on the line, without folders. */
static void add_location(const char *line, Text *text) {
  const char *file = line;
  for (const char *next = line; *next && *next != '\n'; next++) {
    if (strchr("/ (", *next)) file = next + 1;
    const bool has_line = *next == ':' && isdigit((unsigned char)next[1]);
    if (!has_line && !starts_with(next, "+0x")) continue;
    text_format(text, " at %.*s", (int)(next - file) + 1 + span(next + 1, ":!) \n"), file);
    return;
  }
}

/* A place without its line must still tell failures apart. Values seldom come among a message's
 * first plain words. */
static void add_first_words(const char *message, Text *text) {
  enum { MOST_WORDS = 5 };
  size_t length = 0;
  for (int words = 0; words < MOST_WORDS && (!words || message[length] == ' '); words++) {
    const char *word = message + length + (words > 0);
    const size_t capital = !words && isupper((unsigned char)*word);
    const size_t size = capital + strspn(word + capital, "abcdefghijklmnopqrstuvwxyz");
    if (!size || size != word_length(word) || match_number(word) || match_path(word)) break;
    length = (size_t)(word - message) + size;
  }
  if (length) text_format(text, ": %.*s", (int)length, message);
}

/* Each of these appends nothing and returns false unless the output has its kind of report. */

static bool describe_assertion(const char *output, Text *text) {
  const char *condition = after(output, ": Assertion `");
  const char *end = condition ? strstr(condition, "' failed") : NULL;
  if (!end) return false;
  text_format(text, "assertion `%.*s' failed", (int)MIN(end - condition, 180), condition);
  const char *line = line_start(output, condition);
  add_location(line, text);
  /* "PROGRAM: FILE:LINE: FUNCTION: Assertion" */
  const char *last = strstr(line, ": Assertion `");
  const char *place = line;
  while (place < last && !match_line(line, place)) place++;
  place += match_line(line, place) + strlen(": ");
  if (place < last) {
    Text function = {0};
    text_format(&function, "%.*s", (int)(last - place), place);
    text_format(text, " in ");
    describe_function(function.items, text);
    ARRAY_FREE(function);
  }
  return true;
}

static bool describe_unreachable(const char *output, Text *text) {
  const char *place = after(output, "UNREACHABLE executed at ");
  if (!place) return false;
  text_format(text, "UNREACHABLE executed");
  add_location(place, text);
  const char *line = line_start(output, place);
  if (line > output) add_first_words(line_start(output, line - 1), text);
  return true;
}

static bool describe_fatal_error(const char *output, Text *text) {
  const char *message = after(output, "LLVM ERROR: ");
  if (!message) return false;
  text_format(text, "LLVM ERROR: ");
  generalize_line(message, text);
  return true;
}

/* Before Rust 1.73 the message came before the place. */
static bool describe_panic(const char *output, Text *text) {
  const char *place = after(output, " panicked at ");
  if (!place || !starts_with(line_start(output, place), "thread '")) return false;
  const char *after_message = *place == '\'' ? after(place, "', ") : NULL;
  text_format(text, "panic");
  add_location(after_message ? after_message : place, text);
  const char *message = after_message ? place + 1 : after(place, ":\n");
  if (message) add_first_words(message, text);
  return true;
}

static bool describe_sanitizer_report(const char *output, Text *text) {
  for (const char *kind = after(output, "Sanitizer: "); kind; kind = after(kind, "Sanitizer: ")) {
    const char *name = kind - strlen(": ");
    while (name > output && isalpha((unsigned char)name[-1])) name--;
    const char *line = line_start(output, name);
    const char *level = line + strspn(line, "=0123456789");
    if ((!starts_with(level, "ERROR: ") && !starts_with(level, "WARNING: ")) ||
        after(level, ": ") != name) {
      continue;
    }
    text_format(text, "%.*s", (int)(kind - name), name);
    /* Its details follow the words that name the kind. */
    const char *end = kind + span(kind, "(:\n0123456789");
    const char *details = strstr(kind, " on ");
    if (details && details < end) end = details;
    while (end > kind && end[-1] == ' ') end--;
    text_format(text, "%.*s", (int)(end - kind), kind);
    describe_reported_site(kind, starts_with(kind, "stack-overflow"), text);
    return true;
  }
  return false;
}

/* The place is enough, and the message has values and types. */
static bool describe_undefined_behaviour(const char *output, Text *text) {
  const char *marker = strstr(output, ": runtime error: ");
  if (!marker || marker == output || !strchr("0123456789)>", marker[-1])) return false;
  const char *message = after(marker, "error: ");
  const char *end = message + span(message, ":'\n-0123456789");
  while (end > message && end[-1] == ' ') end--;
  text_format(text, "runtime error: %.*s", (int)(end - message), message);
  add_location(line_start(output, marker), text);
  return true;
}

static bool describe_report(const char *output, Text *text) {
  return describe_assertion(output, text) || describe_unreachable(output, text) ||
         describe_fatal_error(output, text) || describe_panic(output, text) ||
         describe_sanitizer_report(output, text) || describe_undefined_behaviour(output, text);
}

static bool describe_exception(const char *output, Text *text) {
  const char *type = after(output, "terminate called after throwing an instance of '");
  if (!type) return false;
  text_format(text, "uncaught %.*s", span(type, "'\n"), type);
  const char *message = after(type, "what():");
  if (message) text_format(text, ": ");
  if (message) generalize_line(message, text);
  return true;
}

static bool describe_any_sanitizer(const char *output, Text *text) {
  return describe_sanitizer_report(output, text) || describe_undefined_behaviour(output, text);
}

static bool can_describe(bool (*describe)(const char *output, Text *text), const char *output) {
  Text clean = {0};
  Text text = {0};
  clean_output(output, &clean);
  const bool found = describe(clean.items, &text);
  ARRAY_FREE(text);
  ARRAY_FREE(clean);
  return found;
}

bool has_sanitizer_report(const char *output) {
  return can_describe(describe_any_sanitizer, output);
}

bool names_crash_site(const char *output) { return can_describe(describe_report, output); }

static bool names_lack_of_memory(const char *line) {
  static const char *const signs[] = {"std::bad_alloc",
                                      "Sanitizer: out of memory",
                                      "Sanitizer: out-of-memory",
                                      "Sanitizer: allocator is out of memory",
                                      "Sanitizer: requested allocation size",
                                      "Sanitizer: hard rss limit exhausted",
                                      "libFuzzer: out-of-memory",
                                      "LLVM ERROR: out of memory"};
  /* Rust's words, which without the size could be any error's. */
  const char *size = after(line, "memory allocation of ");
  return contains_any(line, signs, LENGTH(signs)) || (size && isdigit((unsigned char)*size));
}

bool reports_lack_of_memory(const char *output) {
  return has_statement(output, names_lack_of_memory);
}

static void describe_diagnostic(const Diagnostic *diagnostic, Text *text) {
  generalize_line(text_string(&diagnostic->line), text);
  if (diagnostic->place.count) text_format(text, " at %s", diagnostic->place.items);
}

/* The frames need room too. */
static void add_site(const Text *site, Text *text) {
  if (!site->count) return;
  text_truncate(text, MIN(text->count, sizeof(Signature) / 2));
  text_format(text, "%s", site->items);
}

/* A program that gives up says why, and that tells its reasons apart within one function. Beside a
 * site, only a clear complaint is taken for that. */
static void add_last_words(const char *output, bool has_site, Text *text) {
  Diagnostic last = find_diagnostic(output);
  const bool is_clear = last.role >= ROLE_COMPLAINT || admits_a_limit(&last, "");
  if (has_site ? is_clear : last.role > ROLE_ASIDE) {
    text_format(text, ": ");
    describe_diagnostic(&last, text);
  }
  diagnostic_free(&last);
}

static void describe_crash(int signal, const char *output, const char *stack, Text *text) {
  /* A shell that signals itself has the same stack wherever its script was. */
  const bool is_script =
      strstr(stack, " kill+0x") && (strstr(stack, "\nbash+0x") || strstr(stack, "\ndash+0x"));
  Text site = {0};
  if (is_script || !describe_traced_site(stack, signal == SIGSEGV, &site)) {
    describe_reported_site(output, signal == SIGSEGV, &site);
  }
  if (!describe_exception(output, text)) {
    if (signal) describe_signal(signal, text);
    if (!signal) text_format(text, "crash");
    if (signal == SIGABRT || !signal || is_script) add_last_words(output, site.count, text);
  }
  add_site(&site, text);
  ARRAY_FREE(site);
}

Signature crash_signature(int signal, const char *output, const char *stack) {
  Text clean = {0};
  Text text = {0};
  clean_output(output, &clean);
  if (!describe_report(clean.items, &text)) describe_crash(signal, clean.items, stack, &text);
  ARRAY_FREE(clean);
  return finish(&text);
}

/* A driver program says the same of every crash of its compiler, but passes on the stack. */
Signature message_signature(const char *output) {
  Text clean = {0};
  Text site = {0};
  Text text = {0};
  Diagnostic diagnostic = find_diagnostic(output);
  describe_diagnostic(&diagnostic, &text);
  clean_output(output, &clean);
  if (describe_reported_site(clean.items, false, &site) && diagnostic.role <= ROLE_ASIDE) {
    text_truncate(&text, 0);
    text_format(&text, "failure");
  }
  add_site(&site, &text);
  diagnostic_free(&diagnostic);
  ARRAY_FREE(site);
  ARRAY_FREE(clean);
  return finish(&text);
}
