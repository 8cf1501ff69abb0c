#include "fuzz/targets/line_role.h"

#include <ctype.h>
#include <strings.h>

#include "fuzz/targets/tokens.h"

/* A line of only these says nothing about a cause. */
static const char generic_words[] =
    "a an and the of to in for with was were is has have be by no not could cannot unable due "
    "there error errors fatal warning warnings generated emitted found detected occurred previous "
    "above see failed failure failures aborting aborted abort exiting terminated stopping stopped "
    "giving up compilation compile compiling compiler build link linking validation translation "
    "processing command shader module input file code total result ID PATH FLAG " TOOL_PLACEHOLDER;

void add_prose(const char *line, Text *prose) {
  static const struct {
    size_t (*match)(const char *text);
    const char *placeholder;
  } names[] = {{match_quotation, "ID"}, {match_path, "PATH"}, {match_flag, "FLAG"}};
  text_append(prose, "", 0);
  for (const char *rest = line; *rest;) {
    size_t length = 0;
    const bool may_start = rest == line || !is_word_character(rest[-1]);
    for (size_t i = 0; may_start && !length && i < LENGTH(names); i++) {
      length = names[i].match(rest);
      if (length) text_format(prose, "%s", names[i].placeholder);
    }
    if (!length) text_append(prose, rest, length = MAX(word_length(rest), 1U));
    rest += length;
  }
}

/* The word before `place`, if only punctuation lies between them. */
static bool comes_after(const char *line, const char *place, const char *words) {
  while (place > line && strchr(" :=(\"", place[-1])) place--;
  const char *start = place;
  while (start > line && is_word_character(start[-1])) start--;
  return is_listed(start, (size_t)(place - start), words);
}

static bool is_quoted_message(const char *line, const char *quotation, size_t length) {
  static const char labels[] = "error message msg reason what failed";
  const char *start = line + strspn(line, " \t");
  const char *rest = quotation + length;
  if (*start == '{' || (*start == '"' && start[match_quotation(start)] == ':')) {
    return *rest == ':' || comes_after(line, quotation, labels) ||
           comes_after(line, quotation, "level severity code");
  }
  return strcspn(quotation, " ") < length && !rest[strspn(rest, " .)")] &&
         (quotation == start || comes_after(line, quotation, labels));
}

void unquote_message(const char *line, Text *text) {
  text_append(text, "", 0);
  for (const char *rest = line; *rest;) {
    const size_t length = rest > line && is_word_character(rest[-1]) ? 0 : match_quotation(rest);
    const size_t quotes = length && is_quoted_message(line, rest, length);
    text_append(text, rest + quotes, MAX(length, 1U) - 2 * quotes);
    rest += MAX(length, 1U);
  }
}

/* Moves on to the next word, which may be a compound such as on-error, a.b or %c. 0 at the end. */
static size_t next_word(const char **text) {
  while (**text && !is_word_character(**text) && !strchr("%@$", **text)) ++*text;
  if (!**text) return 0;
  const char *word = *text;
  size_t length = 1 + word_length(word + 1);
  for (;;) {
    const size_t joint = starts_with(word + length, "::") ? 2 : strspn(word + length, "-.'") == 1;
    if (!joint || !word_length(word + length + joint)) return length;
    length += joint + word_length(word + length + joint);
  }
}

#define FOR_EACH_WORD(word, length, prose) \
  size_t length = 0;                       \
  for (const char *word = (prose); ((length) = next_word(&(word))); (word) += (length))

/* Where the prose first has one of them; else null. */
static const char *find_phrase(const char *prose, const char *phrases) {
  FOR_EACH_WORD (word, length, prose) {
    for (const char *phrase = phrases; *phrase;) {
      const size_t size = strcspn(phrase, "|");
      if (size >= length && strncasecmp(word, phrase, size) == 0 &&
          !is_word_character(word[size])) {
        return word;
      }
      phrase += size + (phrase[size] == '|');
    }
  }
  return NULL;
}

bool has_phrase(const char *prose, const char *phrases) { return find_phrase(prose, phrases); }

static const char *find_complaint(const char *prose) {
  return find_phrase(
      prose,
      "error|exception|fatal|fail|fails|failed|failure|invalid|cannot|can't|"
      "could not|couldn't|unable|bad|illegal|unexpected|unhandled|segmentation fault");
}

bool complains(const char *prose) { return find_complaint(prose); }

static bool has_suffix(const char *word, size_t length, const char *suffix) {
  return length > strlen(suffix) && starts_with(word + length - strlen(suffix), suffix);
}

static bool is_in_capitals(const char *word, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (islower((unsigned char)word[i])) return false;
  }
  return true;
}

/* As in "error:", "error[E0308]", "[error]", "ERROR", "error X3004:" or "level: error,". */
static bool stands_as_label(const char *prose, const char *word, size_t length) {
  const char *rest = word + length + strspn(word + length, " ");
  const size_t code = word_length(rest);
  return (*rest && strchr(":[]", *rest)) || is_in_capitals(word, length) ||
         (code && isdigit((unsigned char)rest[code - 1]) && rest[code] == ':') ||
         comes_after(prose, word, "level severity");
}

static bool is_aside_label(const char *prose, const char *word, size_t length) {
  /* "Cannot emit debug info: .." has none. */
  const bool is_in_sentence =
      word > prose + 1 && word[-1] == ' ' && islower((unsigned char)word[-2]);
  return stands_as_label(prose, word, length) &&
         (is_listed(word, length, "note warning warn remark") ||
          has_suffix(word, length, "Warning") ||
          (is_listed(word, length, "help hint tip suggestion notice info debug trace verbose") &&
           (!is_in_sentence || is_in_capitals(word, length))));
}

static bool is_exception(const char *word, size_t length) {
  return has_suffix(word, length, "Error") || has_suffix(word, length, "Exception");
}

static bool is_error_label(const char *prose, const char *word, size_t length) {
  if (is_exception(word, length)) return word[length] == ':' || (word == prose && !word[length]);
  return is_listed(word, length, "error fatal exception critical panic") &&
         stands_as_label(prose, word, length);
}

/* By its first label, if it has one. */
static LineRole role_by_label(const char *prose) {
  /* Google's logs start with a level and a date. */
  if (*prose && strchr("IWEF", *prose) && strspn(prose + 1, "0123456789") == 4 &&
      match_number(prose)) {
    return strchr("IW", *prose) ? ROLE_ASIDE : ROLE_ERROR;
  }
  const char *complaint = find_complaint(prose);
  FOR_EACH_WORD (word, length, prose) {
    if (is_error_label(prose, word, length)) return ROLE_ERROR;
    if (is_aside_label(prose, word, length) && (!complaint || word < complaint)) return ROLE_ASIDE;
  }
  return ROLE_NONE;
}

static bool is_internal(const char *prose) {
  return has_phrase(prose,
                    "internal error|internal compiler|internal failure|internal fault|ICE|"
                    "compiler bug|a bug|bug:|error in backend|check failed|unreachable executed|"
                    "unreachable code reached|entered unreachable|should not happen|"
                    "should never happen|AssertionError|TypeError|KeyError|IndexError|NameError|"
                    "AttributeError|InternalError|InternalCompilerError|"
                    "internal:|unreachable:|panic:") ||
         (has_phrase(prose, "assert|assertion") && has_phrase(prose, "failed|failure|error"));
}

static bool is_summary(const char *prose) {
  /* A wrapper's words on its tool, unless it goes on to quote that. */
  const char *wrapper = find_phrase(
      prose, "exit status|exit code|exited with|return code|subprocess|failed due to signal");
  if ((wrapper && !strchr(wrapper, ':')) || has_phrase(prose, "too many errors|make: ***")) {
    return true;
  }
  FOR_EACH_WORD (word, length, prose) {
    const bool is_speaker = word == prose && word[length] == ':';
    if (!is_speaker && !isdigit((unsigned char)*word) && length > 1 &&
        !is_listed(word, length, generic_words)) {
      return false;
    }
  }
  return true;
}

/* Mostly flags and paths, with no complaint before them. */
static bool is_echo(const char *prose) {
  const char *flag = find_phrase(prose, "FLAG");
  const char *complaint = find_complaint(prose);
  if (!flag || (complaint && complaint < flag)) return starts_with(prose, "+ ");
  int words = 0;
  int arguments = 0;
  FOR_EACH_WORD (word, length, prose) {
    words++;
    arguments += is_listed(word, length, "FLAG PATH ID " TOOL_PLACEHOLDER);
  }
  /* A verdict may follow the command that it is about. */
  return complaint
             ? 2 * arguments >= words && !strchr(flag, ':') && !has_phrase(flag, "failed|cannot")
             : 2 * (arguments + 1) >= words && !names_a_limit(prose);
}

static bool opens_with(const char *prose, const char *phrases) {
  const char *first = prose;
  size_t length = next_word(&first);
  while (length && (isdigit((unsigned char)*first) ||
                    (first[length] == ':' && is_listed(first, length, TOOL_PLACEHOLDER " PATH")))) {
    first += length;
    length = next_word(&first);
  }
  return find_phrase(prose, phrases) == first;
}

/* "NAME version 1.2 (ANYTHING)". */
static bool is_banner(const char *prose) {
  const char *version = find_phrase(prose, "version");
  const char *complaint = find_complaint(prose);
  if (!version || names_a_limit(prose)) return false;
  version += strlen("version");
  return isdigit((unsigned char)version[strspn(version, " :v")]) &&
         (!complaint || complaint > version + strcspn(version, "("));
}

static bool is_aside(const char *prose) {
  return is_echo(prose) ||
         opens_with(prose,
                    "usage|command:|command line|flags:|options:|args:|arguments:|invocation:|"
                    "target:|thread model|InstalledDir|copyright|please|see|try|for more|"
                    "traceback|stack dump|stack backtrace|stack trace|backtrace|during handling|"
                    "the above exception|some errors have|in file included|elapsed|total time|"
                    "time:|took|done|finished") ||
         has_phrase(prose, "ignoring|ignored|skipping|falling back|continuing anyway") ||
         is_banner(prose);
}

/* "Compiling with error checks" is no complaint. */
static bool is_progress(const char *prose) {
  const char *complaint = find_complaint(prose);
  return opens_with(
             prose,
             "compiling|reading|loading|parsing|running|processing|writing|optimizing|using") &&
         !names_a_limit(prose) &&
         (!complaint ||
          (starts_with(complaint, "error ") && !complains(complaint + strlen("error "))));
}

LineRole role_of(const char *prose) {
  if (!prose[strspn(prose, " \t")]) return ROLE_NONE;
  const LineRole labelled = role_by_label(prose);
  if (labelled == ROLE_ASIDE || (!labelled && is_aside(prose))) return ROLE_ASIDE;
  if (is_internal(prose)) return ROLE_INTERNAL_ERROR;
  if (is_summary(prose)) return labelled || complains(prose) ? ROLE_SUMMARY : ROLE_ASIDE;
  if (labelled) return labelled;
  if (is_progress(prose)) return ROLE_PROGRESS;
  return complains(prose) ? ROLE_COMPLAINT : ROLE_PLAIN;
}

/* The type or the constant that is the error, as in "NotImplementedError: x", "Error:
 * UnsupportedType(3)" or "VK_ERROR_FORMAT_NOT_SUPPORTED". */
static bool is_named_as_limit(const char *word, size_t length, bool is_first) {
  static const char *const names[] = {"Unsupported",  "NotSupported",  "NotImplemented",
                                      "UNSUPPORTED",  "NOT_SUPPORTED", "NOT_IMPLEMENTED",
                                      "Unimplemented"};
  const char *error = strstr(word, "ERR");
  const char *rest = word + length + strspn(word + length, " ");
  const bool is_error = is_in_capitals(word, length) ? error && error < word + length
                                                     : is_first && strchr("({:", *rest);
  for (size_t i = 0; is_error && i < LENGTH(names); i++) {
    const char *name = strstr(word, names[i]);
    if (name && name < word + length && (name == word || strchr("._:", name[-1]))) return true;
  }
  return false;
}

bool names_a_limit(const char *prose) {
  const char *phrase = find_phrase(
      prose,
      "unsupported|unimplemented|not support|not supported|not yet support|not yet supported|"
      "not currently support|not currently supported|doesn't support|don't support|"
      "isn't supported|aren't supported|only support|only supports|only supported|no support|"
      "not implemented|not yet implemented|isn't implemented|not been implemented");
  bool is_first = true;
  FOR_EACH_WORD (word, length, prose) {
    if (is_aside_label(prose, word, length)) return false;
    const bool is_name = comes_after(prose, word, "function variable") && word[length] != ' ' &&
                         word[-2] != ':' && has_phrase(prose, "in function|in variable");
    if ((word == phrase && !is_name) || is_named_as_limit(word, length, is_first)) return true;
    is_first = is_first && (is_listed(word, length, generic_words) || word[length] == ':');
  }
  return false;
}
