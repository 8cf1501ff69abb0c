#include "fuzz/targets/message.h"

#include <ctype.h>

#include "fuzz/targets/tokens.h"

enum { LONGEST_LINE = 2000, SHORTEST_RANDOM_NAME = 6 };

/* Whether the text so far ends in one of these words, and then only in `gap`'s characters. */
static bool follows(const Text *text, const char *words, const char *gap) {
  size_t end = text->count;
  while (end && strchr(gap, text->items[end - 1])) end--;
  size_t start = end;
  while (start && is_word_character(text->items[start - 1])) start--;
  return start < end && is_listed(text->items + start, end - start, words);
}

/* Such as float, i64, uint16_t, vec4 or v4f32. */
static bool is_type(const char *word, size_t length) {
  static const char plain[] =
      "void bool char short int uint long ulong half float double unsigned signed x";
  static const char sized[] = "i u f bf vec ivec uvec bvec dvec mat dmat";
  const size_t stem = MIN(strcspn(word, "0123456789"), length);
  return is_listed(word, stem, plain) || (stem < length && is_listed(word, stem, sized)) ||
         (stem == 1 && *word == 'v' && strcspn(word, "if") < length);
}

/* True of quoted punctuation too, which has no words. */
static bool has_only_types(const char *text, size_t length) {
  bool has_type = false;
  bool has_number = false;
  for (size_t i = 0; i < length; i += MAX(word_length(text + i), 1U)) {
    const size_t size = word_length(text + i);
    if (!size) continue;
    if (text[i - 1] == '%') return false;
    if (isdigit((unsigned char)text[i])) {
      has_number = true;
    } else if (!is_type(text + i, size)) {
      return false;
    } else {
      has_type = has_type || size > 1;
    }
    has_number = has_number || size == 1;
  }
  return has_type || !has_number;
}

/* Most quotations name something of the module's. These name something of the tool's. */
static bool tells_causes_apart(const char *quotation, size_t length, const Text *before) {
  static const char kinds[] =
      "opcode op operation instruction intrinsic builtin pass capability extension decoration";
  const char *inside = quotation + 1;
  if (starts_with(inside, "SPV_") || starts_with(inside, "GL_") || starts_with(inside, "llvm.") ||
      (starts_with(inside, "Op") && isupper((unsigned char)inside[2]))) {
    return true;
  }
  if (follows(before, "assertion assert", ": ")) return true;
  const bool is_one_word = isalpha((unsigned char)*inside) && strcspn(quotation, " ") >= length;
  return has_only_types(inside, length - 2) ||
         (is_one_word && (follows(before, kinds, ": ") || starts_with(quotation + length, " op ")));
}

/* The code of an error, or a width. */
static bool is_telling_number(const char *number, size_t length, const Text *before) {
  const char *rest = number + length;
  if (starts_with(rest, "-bit")) return is_listed(number, length, "8 16 32 64");
  if (ends_with(text_string(before), "<")) {
    return isdigit((unsigned char)*number) && *number != '0' && strspn(number, "0123456789") == 1;
  }
  if ((*rest && strchr(":-", *rest) && isdigit((unsigned char)rest[1])) ||
      strcspn(number, ".") < length) {
    return false;
  }
  return follows(before, "errno signal HRESULT VkResult opcode code status", " =(") ||
         ((*rest == ':' || *rest == ')') && follows(before, "error", " #")) ||
         (*rest == ']' && ends_with(text_string(before), "error["));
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

/* Each of these returns how much of `rest` it has used, or 0 if that starts with something else. */

static size_t generalize_quotation(const char *rest, Text *text) {
  const size_t length = match_quotation(rest);
  if (length && tells_causes_apart(rest, length, text)) {
    text_append(text, rest, length);
  } else if (length) {
    add_placeholder("ID", text);
  }
  return length;
}

static size_t generalize_path(const char *rest, Text *text) {
  size_t length = match_path(rest);
  if (!length) return 0;
  size_t start = length;
  while (start && rest[start - 1] != '/') start--;
  bool is_generated = false;
  for (size_t i = start; i < length; i++) {
    is_generated = is_generated || (rest[i] == '-' && match_number(rest + i + 1));
  }
  if (is_generated || match_id(rest + start) || !is_source_location(rest, length)) {
    add_placeholder("PATH", text);
    return length;
  }
  length += 1 + word_length(rest + length + 1);
  text_append(text, rest + start, length - start);
  return length;
}

/* A lone flag in a sentence may name the pass that failed. Any others are an echo. */
static size_t drop_flags(const char *rest, Text *text) {
  size_t length = match_flag(rest);
  if (!length) return 0;
  bool is_echo = !text->count || !ends_with(text->items, " ") || ends_with(text->items, ": ") ||
                 follows(text, TOOL_PLACEHOLDER " PATH with flags options arguments", " ");
  while (rest[length] == ' ' && match_flag(rest + length + 1)) {
    length += 1 + match_flag(rest + length + 1);
    is_echo = true;
  }
  if (is_echo && rest[length] != ' ' && ends_with(text_string(text), " ")) {
    text_truncate(text, text->count - 1);
  }
  return is_echo ? length : 0;
}

static size_t generalize_id(const char *rest, Text *text) {
  const size_t length = match_id(rest);
  if (length) add_placeholder("ID", text);
  return length;
}

static size_t generalize_number(const char *rest, Text *text) {
  const size_t length = match_number(rest);
  if (length && is_telling_number(rest, length, text)) {
    text_append(text, rest, length);
  } else if (length) {
    add_placeholder("N", text);
  }
  return length;
}

static size_t generalize_token(const char *rest, Text *text) {
  static size_t (*const generalizers[])(const char *, Text *) = {
      generalize_quotation, generalize_path, drop_flags, generalize_id, generalize_number};
  const char *last = text->count ? &text->items[text->count - 1] : " ";
  if (isspace((unsigned char)*rest)) {
    /* Numbers in brackets are padded to a width. */
    if (!strchr(" [", *last)) text_append(text, " ", 1);
    return 1;
  }
  for (size_t i = 0; i < LENGTH(generalizers) && !is_word_character(*last); i++) {
    const size_t length = generalizers[i](rest, text);
    if (length) return length;
  }
  size_t length = MAX(MAX(word_length(rest), 1U), strspn(rest, "-"));
  if (starts_with(rest, "VUID-")) length = strcspn(rest, "] ");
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

/* LLVM goes on to print the operands of a node that it cannot select. */
static void cut_operands(char *line) {
  char *node = strstr(line, "Cannot select: ");
  char *name = node ? strstr(node, " = ") : NULL;
  if (name) name[strlen(" = ") + strcspn(name + strlen(" = "), " <")] = '\0';
}

static const char *without_speaker(const char *line) {
  static const char *const speakers[] = {TOOL_PLACEHOLDER ": ", "PATH: "};
  for (size_t i = 0; i < LENGTH(speakers); i++) {
    if (starts_with(line, speakers[i])) return line + strlen(speakers[i]);
  }
  return line;
}

void generalize_line(const char *message, Text *text) {
  Text line = {0};
  Text general = {0};
  text_format(&line, "%.*s", (int)MIN(strcspn(message, "\n"), (size_t)LONGEST_LINE), message);
  cut_operands(line.items);
  const char *rest = cut_glslang_reason(line.items);
  if (rest) text_format(&general, "ERROR: ");
  for (rest = rest ? rest : line.items; *rest;) rest += generalize_token(rest, &general);
  if (ends_with(text_string(&general), " ")) text_truncate(&general, general.count - 1);
  text_format(text, "%s", without_speaker(text_string(&general)));
  ARRAY_FREE(line);
  ARRAY_FREE(general);
}

/* Words with dots, dashes or slashes between them are one name. */
static size_t name_length(const char *text) {
  size_t length = word_length(text);
  while (length && text[length] && strchr(".-/", text[length]) && word_length(text + length + 1)) {
    length += 1 + word_length(text + length + 1);
  }
  return length;
}

static bool may_be_random(const char *name, size_t length) {
  size_t plain = 1;
  while (plain < length && islower((unsigned char)name[plain])) plain++;
  return length >= SHORTEST_RANDOM_NAME && plain < length;
}

bool may_hold_random_name(const char *line) {
  for (; *line; line += MAX(name_length(line), 1U)) {
    if (may_be_random(line, name_length(line))) return true;
  }
  return false;
}

void mask_random_names(const char *line, const char *other, Text *text) {
  const size_t start = text->count;
  const char *rest = line;
  while (*rest && *other) {
    const size_t length = MAX(name_length(rest), 1U);
    const size_t other_length = MAX(name_length(other), 1U);
    if (length == other_length && strncmp(rest, other, length) == 0) {
      text_append(text, rest, length);
    } else if (may_be_random(rest, length) || may_be_random(other, other_length)) {
      text_format(text, "ID");
    } else {
      break;
    }
    rest += length;
    other += other_length;
  }
  if (!*rest && !*other) return;
  text_truncate(text, start);
  text_format(text, "%s", line);
}
