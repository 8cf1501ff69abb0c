#include "fuzz/targets/tokens.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum { SHORTEST_HASH = 6, SHORTEST_SCRAMBLE = 16 };

bool is_word_character(char character) {
  return isalnum((unsigned char)character) || character == '_';
}

size_t word_length(const char *text) {
  size_t length = 0;
  while (is_word_character(text[length])) length++;
  return length;
}

bool is_listed(const char *word, size_t length, const char *list) {
  while (*list) {
    const size_t size = strcspn(list, " ");
    if (size == length && strncasecmp(list, word, length) == 0) return true;
    list += size + (list[size] == ' ');
  }
  return false;
}

static size_t count_of(const char *text, size_t length, const char *characters) {
  size_t count = 0;
  for (size_t i = 0; i < length; i++) count += strchr(characters, text[i]) != NULL;
  return count;
}

static bool has_extension(const char *name, size_t length, const char *extensions) {
  size_t start = length;
  while (start && name[start - 1] != '.') start--;
  return start > 1 && is_listed(name + start, length - start, extensions);
}

static bool is_temporary(const char *name, size_t length) {
  const char *stem = name + (*name == '.');
  return length >= strlen("tmpXXXXXX") &&
         (starts_with(stem, "tmp") || (starts_with(stem, "temp") && strchr("._-", stem[4])));
}

static const char source_extensions[] = "c cc cpp cxx h hpp inc rs py go zig";

size_t match_path(const char *text) {
  static const char extensions[] =
      "spv spvasm glsl hlsl metal wgsl slang comp frag vert geom tesc tese cl ll bc mlir nir ir "
      "air dxil dxbc ptx o s asm obj elf so bin out tmp txt log json cache dump sh exe";
  if (!is_word_character(*text) && !strchr("/.~", *text)) return 0;
  size_t length = strcspn(text, " \t\n:,;='\"`()[]<>{}");
  while (length && strchr(".!?", text[length - 1])) length--;
  if (length < 2) return 0;
  const bool is_path = *text == '/' || starts_with(text, "./") || starts_with(text, "../") ||
                       starts_with(text, "~/") || count_of(text, length, "/") > 1 ||
                       is_temporary(text, length) || has_extension(text, length, extensions) ||
                       has_extension(text, length, source_extensions);
  return is_path ? length : 0;
}

/* "FILE:LINE:COLUMN: error" is about an input, which may be generated C. */
bool is_source_location(const char *path, size_t length) {
  const char *rest = path + length + strspn(path + length, ":" DIGITS);
  return has_extension(path, length, source_extensions) && path[length] == ':' &&
         isdigit((unsigned char)path[length + 1]) && !starts_with(path, "/tmp/") &&
         !is_temporary(path, length) && !starts_with(rest, " error") &&
         !starts_with(rest, " fatal error");
}

/* Letters and digits in turn, as in a base above 16. */
static bool is_scrambled(const char *word, size_t length) {
  size_t turns = 0;
  bool has_lower = false;
  for (size_t i = 1; i < length; i++) {
    if (word[i] == '_') return false;
    turns += !isdigit((unsigned char)word[i]) != !isdigit((unsigned char)word[i - 1]);
    has_lower = has_lower || islower((unsigned char)word[i]);
  }
  return has_lower && length >= SHORTEST_SCRAMBLE && turns >= 3;
}

/* A capital and digits, as in E0308, are the code of an error. */
static bool is_hash(const char *word, size_t length) {
  if (strspn(word, HEX_DIGITS) < length) return is_scrambled(word, length);
  const size_t digits = count_of(word, length, DIGITS);
  if (isupper((unsigned char)*word) && digits + 1 == length) return length > SHORTEST_HASH;
  return length >= SHORTEST_HASH ||
         (length >= 4 && digits && islower((unsigned char)*word) && !starts_with(word, "bf16"));
}

/* In `shape`, x is a hexadecimal digit and 9 a decimal one. */
static size_t match_shape(const char *text, const char *shape) {
  size_t length = 0;
  for (; shape[length]; length++) {
    const int character = (unsigned char)text[length];
    const bool fits = shape[length] == 'x'   ? isxdigit(character)
                      : shape[length] == '9' ? isdigit(character)
                                             : character == shape[length];
    if (!fits) return 0;
  }
  return length;
}

static size_t match_date(const char *text) {
  static const char names[] =
      "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
  const size_t length = word_length(text);
  if (!isupper((unsigned char)*text)) return 0;
  /* Google's logs start with a level and a date, as in "E1231 04:38:56". */
  if (match_shape(text + 1, "9999 99:99")) return length;
  if (!is_listed(text, length, names)) return 0;
  const char *next = text + length + strspn(text + length, ", -");
  return isdigit((unsigned char)*next) || is_listed(next, word_length(next), names) ? length : 0;
}

size_t match_number(const char *text) {
  size_t length = match_shape(text, "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx");
  if (length) return length;
  length = *text == '-';
  if (!isdigit((unsigned char)text[length])) {
    return is_hash(text, word_length(text)) ? word_length(text) : match_date(text);
  }
  length += word_length(text + length);
  while ((text[length] == '.' || (strchr("eEpP", text[length - 1]) && text[length] == '-') ||
          text[length] == '+') &&
         isdigit((unsigned char)text[length + 1])) {
    length += 1 + word_length(text + length + 1);
  }
  return length;
}

/* As a part between underscores, or as Rust ends a symbol. */
static bool holds_hash(const char *word, size_t length) {
  for (size_t start = 0; start < length;) {
    const size_t size = MIN(strcspn(word + start, "_"), length - start);
    if (size < length && size >= SHORTEST_HASH && is_hash(word + start, size)) return true;
    start += size + 1;
  }
  return match_shape(word, "hxxxxxxxxxxxxxxxx");
}

size_t match_id(const char *text) {
  static const char counted[] =
      "t v r bb tmp temp var val value reg vreg vgpr sgpr ssa block label func fn id node pid tid "
      "thread worker job";
  const size_t digits = strspn(text, DIGITS);
  if (digits && starts_with(text + digits, "[%")) {
    const size_t length = strcspn(text, "]");
    return length + (text[length] == ']');
  }
  if (*text == '%' || (*text == '@' && !starts_with(text, "@llvm."))) {
    return word_length(text + 1) ? 1 + word_length(text + 1) : 0;
  }
  if (starts_with(text, "SPV_") || starts_with(text, "GL_")) return 0;
  const size_t length = word_length(text);
  size_t stem = length;
  while (stem && isdigit((unsigned char)text[stem - 1])) stem--;
  const bool is_numbered =
      stem && stem < length && (text[stem - 1] == '_' || is_listed(text, stem, counted));
  const bool is_generated =
      is_numbered || holds_hash(text, length) || (*text == '_' && count_of(text, length, DIGITS));
  return is_generated ? length : 0;
}

size_t match_flag(const char *text) {
  const size_t dashes = strspn(text, "-");
  if (dashes < 1 || dashes > 2 || !isalpha((unsigned char)text[dashes])) return 0;
  return strcspn(text, " \t\n:;'\"`)]");
}

size_t match_quotation(const char *text) {
  if (!*text || !strchr("'\"`", *text)) return 0;
  const size_t length = 1 + strcspn(text + 1, *text == '`' ? "`'" : *text == '"' ? "\"" : "'");
  return text[length] ? length + 1 : 0;
}

static size_t match_escape(const char *text) {
  if (*text != '\033') return 0;
  size_t length = 2;
  if (text[1] == '[') {
    length += strspn(text + 2, DIGITS ";:?");
  } else if (text[1] == ']') {
    length += strcspn(text + 2, "\a\033\n");
    length += text[length] == '\033';
  } else if (text[1] != '(') {
    return 1;
  }
  return length + (text[length] && text[length] != '\n');
}

void clean_output(const char *output, Text *text) {
  text_append(text, "", 0);
  while (*output) {
    const size_t escape = match_escape(output);
    if (escape) {
      output += escape;
    } else if (starts_with(output, "\u2018") || starts_with(output, "\u2019")) {
      text_append(text, "'", 1);
      output += strlen("\u2018");
    } else {
      if (!starts_with(output, "\r\n")) text_append(text, *output == '\r' ? "\n" : output, 1);
      output++;
    }
  }
}
