/* Verdicts, sites and values as JSON, and verdicts as text. */
#include <stdio.h>

#include "fuzz/cli/run_session.h"
#include "ir/disassembly.h"
#include "ir/grammar.h"

json_t *entry_point_json(const Module *module, Handle entry_point) {
  Text name = {0};
  string_at(module, entry_point, 2, &name);
  json_t *json = json_pack("{so ss}", "name", json_text(text_string(&name)), "stage",
                           stage_name(module, entry_point));
  ARRAY_FREE(name);
  return json;
}

/* What a JSON number cannot hold is a string, as in an inputs file. */
static json_t *number_json(const Output *output) {
  const Numeric numeric = output->numeric;
  if (numeric.kind == BOOLEAN) return json_boolean(output->bits);
  if (numeric.kind == SIGNED) return json_integer(sign_extend(output->bits, numeric.width));
  if (numeric.kind == FLOATING && is_finite(numeric, output->bits)) {
    return json_real(float_from_bits(output->bits, numeric.width));
  }
  if (numeric.kind != FLOATING && output->bits <= INT64_MAX) {
    return json_integer((json_int_t)output->bits);
  }
  return json_string(value_phrase(output).text);
}

json_t *value_json(const Output *output) {
  return json_pack(
      "{so so}", "value", number_json(output), "bits",
      json_sprintf("0x%0*llx", (int)output->numeric.width / 4, (unsigned long long)output->bits));
}

static json_t *coordinates_json(const Site *site) {
  const json_int_t first = site->first;
  const json_int_t second = site->second;
  const json_int_t element = site->element;
  const json_int_t offset = site->offset;
  switch (site->space) {
    case SPACE_BUFFER:
      return json_pack("{sI sI sI sI}", "set", first, "binding", second, "element", element,
                       "offset", offset);
    case SPACE_IMAGE:
      return json_pack("{sI sI sI sI sI}", "set", first, "binding", second, "element", element,
                       "texel", offset / 4, "channel", offset % 4);
    case SPACE_ADDRESS:
      return json_pack("{so sI}", "address", json_sprintf("0x%x%08x", site->first, site->second),
                       "offset", offset);
    case SPACE_LOCATION:
      return json_pack("{sI sI sI sI}", "invocation", element, "location", first, "index", second,
                       "component", offset);
    case SPACE_BUILT_IN:
      return json_pack("{sI ss sI}", "invocation", element, "builtIn",
                       enumerant_name(built_in_names, site->first), "component", offset);
    default: return json_pack("{sI}", "invocation", element);
  }
}

json_t *site_json(const Output *output) {
  json_t *json = json_pack("{ss}", "site", site_phrase(&output->site).text);
  json_object_update_new(json, coordinates_json(&output->site));
  json_object_set_new(json, "type", json_string(type_phrase(output->numeric).text));
  return json;
}

/* Appends nothing for handle 0. */
static void disassemble(const Module *module, Handle wanted, Text *line) {
  if (!wanted) return;
  Disassembly listing = disassemble_module(module);
  text_format(line, "%s", line_of(&listing, wanted));
  disassembly_free(&listing);
}

void print_verdict(const Module *module, const Outcome *outcome) {
  Text culprit = {0};
  disassemble(module, outcome->culprit, &culprit);
  printf("%s: %s\n", verdict_words(outcome->verdict), outcome->reason.message);
  if (culprit.count) printf("    %s\n", culprit.items);
  ARRAY_FREE(culprit);
}

static json_t *verdict_json(const Module *module, const Outcome *outcome) {
  Text culprit = {0};
  disassemble(module, outcome->culprit, &culprit);
  json_t *json = json_pack("{ss so* so*}", "verdict", verdict_key(outcome->verdict), "reason",
                           outcome->verdict ? json_text(outcome->reason.message) : NULL,
                           "instruction", culprit.count ? json_text(culprit.items) : NULL);
  ARRAY_FREE(culprit);
  return json;
}

json_t *run_json(const Runner *runner, const EntryPointRun *run) {
  json_t *json = verdict_json(run->request.module, &run->outcome);
  if (!runner->on_vulkan) {
    json_object_set_new(json, "executed", json_integer((json_int_t)run->outcome.executed));
  } else if (runner->vulkan.only_compiles) {
    if (!run->outcome.verdict) json_object_set_new(json, "verdict", json_string("compiled"));
  } else if (run->outcome.verdict != VERDICT_UNSUPPORTED) {
    json_object_set_new(json, "reference", verdict_json(run->request.module, &run->explanation));
  }
  return json;
}
