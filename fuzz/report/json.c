#include "proto/json.h"

#include <math.h>
#include <string.h>

#include "fuzz/report/causes.h"
#include "fuzz/report/outlook.h"
#include "fuzz/report/report.h"

static json_t *json_count(uint64_t count) {
  return json_integer((json_int_t)MIN(count, (uint64_t)INT64_MAX));
}

static json_t *json_seconds(double seconds) { return json_real(round(seconds * 1000) / 1000); }

static json_t *kinds_json(const char *list) {
  json_t *names = json_array();
  char *copy = copy_string(list);
  char *rest = NULL;
  for (char *name = strtok_r(copy, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest)) {
    json_array_append_new(names, json_text(name));
  }
  free(copy);
  return names;
}

static void add_diagnosis(json_t *json, const LedgerEntry *finding) {
  static const char *const novelties[] = {
      [NOVELTY_NEW] = "new", [NOVELTY_KNOWN_CAUSE] = "known-cause", [NOVELTY_KNOWN] = "known"};
  Recheck recheck;
  json_object_update_new(
      json, json_pack("{so so so so so ss so ss?}", "name", json_text(base_name(finding->folder)),
                      "title", json_text(title_or_signature(finding)), "cause",
                      json_text(cause_name(finding).text), "pass", json_text_or_null(finding->pass),
                      "byDefault", json_text_or_null(default_recipe_name(finding->default_recipe)),
                      "novelty", novelties[finding->novelty], "knownAs",
                      json_text_or_null(finding->known_as), "status",
                      last_status(finding, &recheck) ? status_name(recheck.status) : NULL));
}

static json_t *causes_json(const Ledger *ledger) {
  json_t *list = json_array();
  Causes causes = ranked_causes(ledger);
  FOR_EACH (const Cause, cause, causes) {
    json_t *names = json_array();
    FOR_EACH (const LedgerEntry *const, finding, cause->findings) {
      json_array_append_new(names, json_text(base_name((*finding)->folder)));
    }
    json_array_append_new(
        list, json_pack("{so so so so}", "cause", json_text(cause->name.text), "title",
                        json_text(title_or_signature(cause->findings.items[0])), "count",
                        json_count(cause->cases), "findings", names));
  }
  causes_free(&causes);
  return list;
}

static json_t *entry_json(const LedgerEntry *entry) {
  Text path = {0};
  append_entry_path(&path, entry);
  json_t *json = json_pack(
      "{so so so so so so so so so so so sb so so}", "target", json_text(entry->target), "type",
      json_text(entry->type), "signature", json_text(entry->signature), "count",
      json_count(entry->count), "path", path.count ? json_text(path.items) : json_null(), "seconds",
      json_seconds(entry->seconds), "seed", json_text(entry->seed), "recipe",
      json_text(entry->recipe), "kinds", kinds_json(entry->kinds), "steps",
      json_count(entry->steps), "instructions", json_count(entry->instructions), "minimized",
      entry->minimized, "actual", json_text(entry->actual), "version", json_text(entry->version));
  if (entry->category == CATEGORY_FINDING) add_diagnosis(json, entry);
  ARRAY_FREE(path);
  return json;
}

static void set_member(json_t *object, const char *key, json_t *value) {
  if (key) json_object_set(object, key, value);
  json_decref(value);
}

static json_t *yield_json(const Yield *yield, const Columns *keys) {
  const Counter *counter = yield->counter;
  json_t *json = json_pack("{so}", "name", json_text(counter->name));
  set_member(json, keys->tries, json_count(counter->tries));
  set_member(json, keys->count, json_count(counter->count));
  set_member(json, keys->failures, json_count(counter->failures));
  set_member(json, keys->findings, json_count(yield->findings));
  set_member(json, keys->seconds, json_seconds(counter->seconds));
  set_member(json, keys->note, json_text(counter->note));
  return json;
}

static void add_coverage(json_t *json, const Ledger *ledger, const Counter *target) {
  TargetCoverage coverage = coverage_of_target(ledger, target);
  json_t *untested = json_array();
  json_t *uncompared = json_array();
  FOR_EACH (const Shortfall, shortfall, coverage.shortfalls) {
    json_t *names = json_array();
    FOR_EACH (const char *, seed, shortfall->seeds) json_array_append_new(names, json_text(*seed));
    json_array_append_new(shortfall->depth == DEPTH_TESTED ? uncompared : untested,
                          json_pack("{so so so}", "cause", json_text(shortfall->cause), "count",
                                    json_count(shortfall->count), "seeds", names));
  }
  set_member(json, "seeds",
             json_pack("{so so so}", "loaded", json_count(coverage.loaded), "tested",
                       json_count(coverage.tested), "compared", json_count(coverage.compared)));
  set_member(json, "untested", untested);
  set_member(json, "uncompared", uncompared);
  target_coverage_free(&coverage);
}

json_t *report_json(const Ledger *ledger) {
  json_t *report = json_pack("{so so}", "variants", json_count(ledger->variants), "seconds",
                             json_seconds(ledger->seconds));
  for (Category category = 0; category < CATEGORY_COUNT; category++) {
    json_t *list = json_array();
    LedgerEntries entries = sorted_entries(ledger, category);
    FOR_EACH (const LedgerEntry *, entry, entries) json_array_append_new(list, entry_json(*entry));
    json_object_set_new(report, category_heading(category)->key, list);
    ARRAY_FREE(entries);
  }
  json_object_set_new(report, "causes", causes_json(ledger));
  const Outlook outlook = outlook_of(ledger);
  json_object_set_new(
      report, "outlook",
      json_pack("{so sf}", "secondsSinceNewCause", json_seconds(outlook.dry_seconds),
                "chanceOfNewCause", outlook.chance));
  for (CounterTopic topic = 0; topic < TOPIC_COUNT; topic++) {
    if (!topic_columns(topic)->list) continue;
    json_t *list = json_array();
    Yields yields = sorted_yields(ledger, topic);
    FOR_EACH (const Yield, yield, yields) {
      json_t *json = yield_json(yield, topic_columns(topic));
      if (topic == TOPIC_TARGET) add_coverage(json, ledger, yield->counter);
      json_array_append_new(list, json);
    }
    json_object_set_new(report, topic_columns(topic)->list, list);
    ARRAY_FREE(yields);
  }
  return report;
}
