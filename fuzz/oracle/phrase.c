#include "fuzz/oracle/phrase.h"

#include <math.h>
#include <stdio.h>

#include "ir/grammar.h"
#include "run/cell.h"

static const struct {
  const char *words, *key;
} verdicts[] = {
    [VERDICT_DEFINED] = {"defined", "defined"},
    [VERDICT_UNDEFINED_BEHAVIOUR] = {"undefined behaviour", "undefined-behaviour"},
    [VERDICT_FALSE_FACT] = {"false fact", "false-fact"},
    [VERDICT_OUT_OF_BUDGET] = {"out of budget", "out-of-budget"},
    [VERDICT_UNSUPPORTED] = {"unsupported", "unsupported"},
    [VERDICT_CRASH] = {"crash", "crash"},
    [VERDICT_HANG] = {"hang", "hang"},
    [VERDICT_REJECTED] = {"rejected", "rejected"},
};

const char *verdict_words(Verdict verdict) { return verdicts[verdict].words; }

const char *verdict_key(Verdict verdict) { return verdicts[verdict].key; }

static PRINTF_LIKE(1, 2) Phrase phrase_of(const char *format, ...) {
  Phrase phrase;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
  va_end(arguments);
  return phrase;
}

const char *stage_name(const Module *module, Handle entry_point) {
  return enumerant_name(execution_model_names, operand_at(module, entry_point, 0));
}

Phrase entry_point_phrase(const Module *module, Handle entry_point) {
  Text name = {0};
  string_at(module, entry_point, 2, &name);
  const Phrase phrase =
      phrase_of("%.256s (%s)", text_string(&name), stage_name(module, entry_point));
  ARRAY_FREE(name);
  return phrase;
}

Phrase entry_point_selector(const Module *module, Handle entry_point) {
  Text name = {0};
  string_at(module, entry_point, 2, &name);
  const Phrase phrase = phrase_of("%.256s:%s", text_string(&name), stage_name(module, entry_point));
  ARRAY_FREE(name);
  return phrase;
}

Phrase type_phrase(Numeric numeric) {
  if (numeric.kind == BOOLEAN) return phrase_of("bool");
  return phrase_of("%c%u",
                   numeric.kind == FLOATING ? 'f'
                   : numeric.kind == SIGNED ? 'i'
                                            : 'u',
                   numeric.width);
}

static Phrase float_phrase(uint64_t bits, uint32_t width) {
  const double value = float_from_bits(bits, width);
  if (isnan(value)) return phrase_of("nan");
  if (fabs(value) < 1e9 && value == trunc(value)) return phrase_of("%.0f", value);
  for (int digits = 1;; digits++) {
    const Phrase phrase = phrase_of("%.*g", digits, value);
    if (digits == 17 || float_to_bits(strtod(phrase.text, NULL), width) == bits) return phrase;
  }
}

Phrase value_phrase(const Output *output) {
  switch (output->numeric.kind) {
    case BOOLEAN: return phrase_of("%s", output->bits ? "true" : "false");
    case FLOATING: return float_phrase(output->bits, output->numeric.width);
    case SIGNED:
      return phrase_of("%lld", (long long)sign_extend(output->bits, output->numeric.width));
    default: return phrase_of("%llu", (unsigned long long)output->bits);
  }
}

Phrase side_phrase(const Difference *difference, size_t side) {
  return difference->present[side] ? value_phrase(&difference->outputs[side]) : (Phrase){"nothing"};
}

Phrase site_phrase(const Site *site) {
  Text text = {0};
  describe_site(site, &text);
  const Phrase phrase = phrase_of("%s", text_string(&text));
  ARRAY_FREE(text);
  return phrase;
}
