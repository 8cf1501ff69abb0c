#include "fuzz/targets/signature.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/command_line.h"
#include "base/process/child.h"
#include "fuzz/targets/crash_site.h"
#include "fuzz/targets/message.h"

static Signature finish(Text *text) {
  Signature signature = {0};
  for (size_t i = 0; i < MIN(text->count, sizeof signature.text - 1); i++) {
    signature.text[i] = text->items[i];
    if (text->items[i] < ' ' || text->items[i] > '~') signature.text[i] = '?';
  }
  ARRAY_FREE(*text);
  return signature;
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

/* Each of these appends nothing and returns false unless the output has its kind of report. */

static bool describe_assertion(const char *output, Text *text) {
  const char *condition = after(output, ": Assertion `");
  const char *end = condition ? strstr(condition, "' failed") : NULL;
  if (!end) return false;
  text_format(text, "assertion `%.*s' failed", (int)MIN(end - condition, 180), condition);
  add_location(line_start(output, condition), text);
  return true;
}

static bool describe_unreachable(const char *output, Text *text) {
  const char *place = after(output, "UNREACHABLE executed at ");
  if (!place) return false;
  text_format(text, "UNREACHABLE executed");
  add_location(place, text);
  return true;
}

static bool describe_fatal_error(const char *output, Text *text) {
  const char *message = after(output, "LLVM ERROR: ");
  if (!message) return false;
  text_format(text, "LLVM ERROR: ");
  generalize_line(message, text);
  /* The operands of a node that cannot be selected follow. */
  const char *operands = strstr(text->items, " = ");
  if (operands) {
    text_truncate(text, (size_t)(operands - text->items + 3 + span(operands + 3, " <")));
  }
  return true;
}

/* The message is left out, since it often prints values. Before Rust 1.73 it came first. */
static bool describe_panic(const char *output, Text *text) {
  const char *place = after(output, " panicked at ");
  if (!place || !starts_with(line_start(output, place), "thread '")) return false;
  const char *after_message = *place == '\'' ? after(place, "', ") : NULL;
  text_format(text, "panic");
  add_location(after_message ? after_message : place, text);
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
  /* The frames need room too. */
  text_truncate(text, MIN(text->count, sizeof(Signature) / 2));
  return true;
}

bool has_sanitizer_report(const char *output) {
  Text text = {0};
  const bool found =
      describe_sanitizer_report(output, &text) || describe_undefined_behaviour(output, &text);
  ARRAY_FREE(text);
  return found;
}

bool names_crash_site(const char *output) {
  Text text = {0};
  const bool found = describe_report(output, &text);
  ARRAY_FREE(text);
  return found;
}

bool reports_lack_of_memory(const char *output) {
  static const char *const signs[] = {"std::bad_alloc",
                                      "Sanitizer: out of memory",
                                      "Sanitizer: out-of-memory",
                                      "Sanitizer: allocator is out of memory",
                                      "Sanitizer: requested allocation size",
                                      "Sanitizer: hard rss limit exhausted",
                                      "libFuzzer: out-of-memory",
                                      "LLVM ERROR: out of memory"};
  /* Rust's words, which without the size could be any error's. */
  const char *size = after(output, "memory allocation of ");
  return contains_any(output, signs, LENGTH(signs)) || (size && isdigit((unsigned char)*size));
}

Signature crash_signature(int signal, const char *output, const char *stack) {
  Text text = {0};
  if (describe_report(output, &text)) return finish(&text);
  const bool is_exception = describe_exception(output, &text);
  if (!is_exception && signal) describe_signal(signal, &text);
  if (!is_exception && !signal) text_format(&text, "crash");
  /* A shell that signals itself has the same stack wherever its script was. */
  const bool is_script =
      strstr(stack, " kill+0x") && (strstr(stack, "\nbash+0x") || strstr(stack, "\ndash+0x"));
  if ((is_script || !describe_traced_site(stack, signal == SIGSEGV, &text)) && !is_exception &&
      (signal == SIGABRT || !signal || is_script) && output[strspn(output, " \n")]) {
    text_format(&text, ": ");
    generalize_error(output, &text);
  }
  return finish(&text);
}

/* Python's. After other words, it is only a wrapper's report that its tool has failed. */
static bool describe_traceback(const char *output, Text *text) {
  static const char frame[] = "\n  File \"";
  const char *last = starts_with(output, "Traceback (") ? after(output, frame) : NULL;
  while (last && after(last, frame)) last = after(last, frame);
  const char *number = last ? after(last, "\", line ") : NULL;
  const char *message = number ? after(number, "\n") : NULL;
  while (message && *message == ' ') message = after(message, "\n");
  if (!message) return false;
  generalize_line(message, text);
  const char *file = last + span(last, "\"");
  while (file > last && file[-1] != '/') file--;
  text_format(text, " at %.*s:%.*s", span(file, "\""), file, span(number, ",\n"), number);
  return true;
}

Signature message_signature(const char *output) {
  Text text = {0};
  if (!describe_traceback(output, &text)) generalize_error(output, &text);
  return finish(&text);
}
