#include "run/outcome.h"

#include "ir/grammar.h"

int compare_sites(const Site *a, const Site *b) {
  const uint32_t left[] = {a->space, a->first, a->second, a->element, a->offset};
  const uint32_t right[] = {b->space, b->first, b->second, b->element, b->offset};
  for (size_t i = 0; i < LENGTH(left); i++) {
    if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
  }
  return 0;
}

void describe_site(const Site *site, Text *text) {
  switch (site->space) {
    case SPACE_BUFFER:
    case SPACE_IMAGE:
      text_format(text, "set %u, binding %u", site->first, site->second);
      if (site->element) text_format(text, "[%u]", site->element);
      if (site->space == SPACE_BUFFER) text_format(text, ", offset %u", site->offset);
      if (site->space == SPACE_IMAGE) {
        text_format(text, ", texel %u, channel %u", site->offset / 4, site->offset % 4);
      }
      break;
    case SPACE_ADDRESS:
      text_format(text, "address 0x%x%08x, offset %u", site->first, site->second, site->offset);
      break;
    case SPACE_LOCATION:
      text_format(text, "invocation %u, location %u", site->element, site->first);
      if (site->second) text_format(text, ", index %u", site->second);
      text_format(text, ", component %u", site->offset);
      break;
    case SPACE_BUILT_IN:
      text_format(text, "invocation %u, %s[%u]", site->element,
                  enumerant_name(built_in_names, site->first), site->offset);
      break;
    case SPACE_DISCARDED: text_format(text, "invocation %u, discarded", site->element); break;
  }
}

bool conclude(Outcome *outcome, Verdict verdict, Handle culprit, const char *format, ...) {
  if (outcome->verdict != VERDICT_DEFINED) return false;
  Text reason = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&reason, format, arguments);
  va_end(arguments);
  error_set(&outcome->reason, "%s", text_string(&reason));
  ARRAY_FREE(reason);
  outcome->verdict = verdict;
  outcome->culprit = culprit;
  return false;
}

bool has_order_dependent_output(const Outcome *outcome) {
  FOR_EACH (const Output, output, outcome->outputs) {
    if (output->order_dependent && !output->irrelevant) return true;
  }
  return false;
}

static int compare_outputs(const void *a, const void *b) {
  return compare_sites(&((const Output *)a)->site, &((const Output *)b)->site);
}

const Output *find_output(const Outcome *outcome, const Site *site) {
  if (!outcome->outputs.count) return NULL;
  return bsearch(&(Output){*site}, outcome->outputs.items, outcome->outputs.count, sizeof(Output),
                 compare_outputs);
}

void outcome_sort(Outcome *outcome) {
  const Output *outputs = outcome->outputs.items;
  for (uint32_t i = 1; i < outcome->outputs.count; i++) {
    if (compare_outputs(&outputs[i - 1], &outputs[i]) <= 0) continue;
    qsort(outcome->outputs.items, outcome->outputs.count, sizeof(Output), compare_outputs);
    return;
  }
}

void outcome_free(Outcome *outcome) {
  ARRAY_FREE(outcome->outputs);
  *outcome = (Outcome){0};
}

bool next_pair(Pairing *pairing) {
  const Output *heads[2];
  for (size_t i = 0; i < 2; i++) {
    const Outcome *outcome = pairing->outcomes[i];
    heads[i] = pairing->next[i] < outcome->outputs.count ? &outcome->outputs.items[pairing->next[i]]
                                                         : NULL;
  }
  const Output *first =
      !heads[0] || (heads[1] && compare_outputs(heads[1], heads[0]) < 0) ? heads[1] : heads[0];
  if (!first) return false;
  for (size_t i = 0; i < 2; i++) {
    const bool listed = heads[i] && compare_outputs(heads[i], first) == 0;
    pairing->next[i] += listed;
    pairing->present[i] = listed || first->has_initial;
    pairing->outputs[i] = listed ? *heads[i]
                                 : (Output){first->site, first->numeric, first->initial,
                                            first->has_initial, first->initial};
  }
  return true;
}
