#include "fuzz/targets/message.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/command_line.h"

enum { LONGEST_LINE = 2000 };

static bool is_word_character(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

static size_t word_length(const char *text) {
  size_t length = 0;
  while (is_word_character(text[length])) length++;
  return length;
}

static bool holds_any(const char *text, size_t length, const char *characters) {
  return strcspn(text, characters) < length;
}

/* Each of these returns how much of the text is what it looks for, or 0. */

static size_t match_path(const char *text) {
  static const char *const extensions[] = {".spv",  ".spvasm", ".glsl", ".hlsl", ".metal",
                                           ".wgsl", ".comp",   ".frag", ".vert"};
  const size_t length = strcspn(text, " \t:,;'\"`()[]<>");
  if (length > 1 && (*text == '/' || starts_with(text, "./") || starts_with(text, "../"))) {
    return length;
  }
  for (size_t i = 0; i < LENGTH(extensions); i++) {
    const size_t size = strlen(extensions[i]);
    if (length > size && starts_with(text + length - size, extensions[i])) return length;
  }
  return 0;
}

static size_t match_number(const char *text) {
  size_t length = *text == '-';
  if (!isdigit((unsigned char)text[length])) return 0;
  length += word_length(text + length);
  while ((text[length] == '.' || (strchr("eEpP", text[length - 1]) && text[length] == '-') ||
          text[length] == '+') &&
         isdigit((unsigned char)text[length + 1])) {
    length += 1 + word_length(text + length + 1);
  }
  return length;
}

/* %name, 12[%name], or a generated one such as _123, m_12 or _GLF_3. */
static size_t match_id(const char *text) {
  const size_t digits = strspn(text, "0123456789");
  if (digits && starts_with(text + digits, "[%")) {
    const size_t length = strcspn(text, "]");
    return length + (text[length] == ']');
  }
  if (*text == '%') return word_length(text + 1) ? 1 + word_length(text + 1) : 0;
  const size_t length = word_length(text);
  size_t stem = length;
  while (stem && isdigit((unsigned char)text[stem - 1])) stem--;
  const bool is_numbered = stem && stem < length && text[stem - 1] == '_';
  if (starts_with(text, "SPV_") || starts_with(text, "GL_")) return 0;
  return is_numbered || (*text == '_' && holds_any(text, length, "0123456789")) ? length : 0;
}

/* Names of opcodes and extensions tell causes apart, and so does quoted punctuation. */
static size_t match_quotation(const char *text) {
  if (!strchr("'\"`", *text)) return 0;
  const size_t length = 1 + strcspn(text + 1, *text == '`' ? "`'" : *text == '"' ? "\"" : "'");
  if (!text[length] || starts_with(text + 1, "SPV_") || starts_with(text + 1, "GL_") ||
      (starts_with(text + 1, "Op") && isupper((unsigned char)text[3]))) {
    return 0;
  }
  for (size_t i = 1; i < length; i++) {
    if (is_word_character(text[i])) return length + 1;
  }
  return 0;
}

/* The length of a list of ids or numbers differs between modules too. */
static void add_placeholder(const char *placeholder, Text *text) {
  static const char *const separators[] = {", ", " ", ":"};
  for (size_t i = 0; i < LENGTH(separators); i++) {
    const size_t size = strlen(placeholder) + strlen(separators[i]);
    if (text->count < size) continue;
    const char *last = text->items + text->count - size;
    if (starts_with(last, placeholder) && ends_with(last, separators[i]) &&
        (last == text->items || !is_word_character(last[-1]))) {
      text_truncate(text, text->count - size);
      break;
    }
  }
  text_format(text, "%s", placeholder);
}

/* Returns how much of `rest` it has used. */
static size_t generalize_token(const char *rest, Text *text) {
  static const struct {
    size_t (*match)(const char *text);
    const char *placeholder;
  } patterns[] = {
      {match_quotation, "ID"}, {match_path, "PATH"}, {match_id, "ID"}, {match_number, "N"}};
  const char *last = text->count ? &text->items[text->count - 1] : " ";
  if (isspace((unsigned char)*rest)) {
    if (*last != ' ') text_append(text, " ", 1);
    return 1;
  }
  if (*rest == '\033' && rest[1] == '[') {
    const size_t length = 2 + strspn(rest + 2, "0123456789;");
    return length + (rest[length] != '\0');
  }
  for (size_t i = 0; i < LENGTH(patterns) && !is_word_character(*last) && *last != '<'; i++) {
    const size_t length = patterns[i].match(rest);
    if (!length) continue;
    add_placeholder(patterns[i].placeholder, text);
    return length;
  }
  size_t length = MAX(word_length(rest), 1U);
  if (starts_with(rest, "VUID-")) length = strcspn(rest, "] ");
  /* A quotation that stays is taken whole, or its end would pass for the start of another. */
  if (*rest == '\'' && !is_word_character(*last) && strchr(rest + 1, '\'')) {
    length = 2 + strcspn(rest + 1, "'");
  }
  text_append(text, rest, length);
  return length;
}

/* In "ERROR: FILE:LINE: 'TOKEN' : REASON DETAILS", the token and the details name variables,
 * operators and types. Returns the reason, or null for another tool's line. */
static const char *cut_glslang_reason(char *line) {
  static const char *const details[] = {" from '", ": no operation", " no operation", " \"", " ("};
  char *reason = starts_with(line, "ERROR: ") ? strstr(line, "' : ") : NULL;
  if (!reason) return NULL;
  reason += strlen("' : ");
  for (size_t i = 0; i < LENGTH(details); i++) {
    char *detail = strstr(reason, details[i]);
    if (detail) *detail = '\0';
  }
  return reason;
}

void generalize_line(const char *message, Text *text) {
  Text line = {0};
  Text general = {0};
  text_format(&line, "%.*s", (int)MIN(strcspn(message, "\n"), (size_t)LONGEST_LINE), message);
  const char *rest = cut_glslang_reason(line.items);
  if (rest) text_format(&general, "ERROR: ");
  for (rest = rest ? rest : line.items; *rest;) rest += generalize_token(rest, &general);
  if (ends_with(text_string(&general), " ")) text_truncate(&general, general.count - 1);
  text_format(text, "%s", text_string(&general));
  ARRAY_FREE(line);
  ARRAY_FREE(general);
}

/* Where the line first has the word, in any case; else its length. */
static size_t position_in_line(const char *line, const char *word) {
  size_t position = 0;
  while (line[position] && line[position] != '\n' &&
         strncasecmp(line + position, word, strlen(word)) != 0) {
    position++;
  }
  return position;
}

/* The higher, the likelier it is to name the error. */
static int rank_line(const char *line) {
  static const char *const signs[] = {"error",   "exception", "fatal",       "fail",
                                      "invalid", "cannot",    "unsupported", "not supported"};
  const size_t length = strcspn(line, "\n");
  if (strspn(line, " \t\r") >= length) return 0;
  if (position_in_line(line, "warning") < position_in_line(line, "error")) return 1;
  for (size_t i = 0; i < LENGTH(signs); i++) {
    if (position_in_line(line, signs[i]) < length) return i < 3 ? 4 : 3;
  }
  return 2;
}

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return line + (*line == '\n');
}

static const char *find_error(const char *output) {
  const char *best = "";
  int best_rank = 0;
  for (const char *line = output; *line; line = next_line(line)) {
    const int rank = rank_line(line);
    /* Without any sign of an error, a tool's last words are the likeliest. */
    if (rank > best_rank || (rank == best_rank && rank == 2)) best = line;
    best_rank = MAX(rank, best_rank);
  }
  return best;
}

/* Returns where the lines that it has used end. */
static const char *generalize_error_at(const char *line, Text *text) {
  generalize_line(line, text);
  /* That was only a heading. */
  if (ends_with(text_string(text), ":") && rank_line(next_line(line))) {
    line = next_line(line);
    text_append(text, " ", 1);
    generalize_line(line, text);
  }
  return next_line(line);
}

void generalize_error(const char *output, Text *text) {
  generalize_error_at(find_error(output), text);
}

bool admits_a_limit(const char *message) {
  static const char *const phrases[] = {
      "unsupported",           "not support",    "n't support",   "not yet support",
      "not currently support", "only support",   "unimplemented", "not implemented",
      "not yet implemented",   "notimplemented",
  };
  char *lower = copy_string(message);
  for (char *at = lower; *at; at++) *at = (char)tolower((unsigned char)*at);
  const bool found = contains_any(lower, phrases, LENGTH(phrases));
  free(lower);
  return found;
}

/* A signature will not do, since it lacks what stood in quotes and the end of a long line. But the
 * name of a file or a folder is no part of what the tool says. */
bool error_admits_a_limit(const char *output) {
  Text text = {0};
  const char *start = find_error(output);
  const char *end = generalize_error_at(start, &text);
  text_truncate(&text, 0);
  for (const char *at = start; at < end;) {
    const size_t path = at == start || !is_word_character(at[-1]) ? match_path(at) : 0;
    if (!path) text_append(&text, at, 1);
    at += MAX(path, 1U);
  }
  const bool admits = admits_a_limit(text_string(&text));
  ARRAY_FREE(text);
  return admits;
}
