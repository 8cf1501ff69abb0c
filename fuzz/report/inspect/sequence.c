/* Facts and steps in words. It works from their JSON, so a new kind needs nothing here. */
#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "fuzz/report/inspect/inspect.h"
#include "ir/grammar.h"
#include "proto/json.h"

enum { OPCODE_BITS = 16 };

typedef struct {
  const Module *seed;
  Map step_of_tag; /* Counting from 1. */
} IdNames;

static uint32_t number_at(const json_t *object, const char *key) {
  return (uint32_t)json_integer_value(json_object_get(object, key));
}

/* Fallbacks are left out: they matter only once other steps are deleted. */
static bool describe_reference(const IdNames *id_names, const json_t *object, Text *line) {
  const json_t *literal = json_object_get(object, "literal");
  const uint32_t id = number_at(object, "id");
  const uint32_t ordinal = number_at(object, "ordinal");
  const uint32_t part = number_at(object, "part");
  /* A detour has a field of that name too, which is a number. */
  if (json_is_object(literal)) {
    const char *type = json_string_value(json_object_get(literal, "type"));
    const char *bits = json_string_value(json_object_get(literal, "bits"));
    const unsigned long long value = bits ? strtoull(bits, NULL, 10) : 0;
    text_format(line, value < 1024 ? "%s %llu" : "%s 0x%llx", type ? type : "?", value);
  } else if (id) {
    describe_id(id_names->seed, id, line);
  } else if (ordinal) {
    const SpvOp opcode =
        opcode_at(id_names->seed, ordinal < id_names->seed->seed_count ? ordinal + 1 : 0);
    text_format(line, "the seed's %s at %u", enumerant_name(opcode_names, opcode), ordinal);
  } else if (part) {
    const uint32_t step = map_get(&id_names->step_of_tag, pair_key(number_at(object, "tag"), 1));
    text_format(line, step ? "step %u's " : "a deleted step's ", step);
    text_format(line, "%s", enumerant_name(opcode_names, part & ((1U << OPCODE_BITS) - 1)));
    if (part >> OPCODE_BITS) text_format(line, " #%u", (part >> OPCODE_BITS) + 1);
  }
  return json_is_object(literal) || id || ordinal || part;
}

static void describe_key(const char *key, Text *line) {
  for (const char *at = key; *at; at++) {
    text_format(line, isupper((unsigned char)*at) ? " %c" : "%c", tolower((unsigned char)*at));
  }
}

static void describe_value(const IdNames *id_names, json_t *value, Text *line);

static void describe_fields(const IdNames *id_names, json_t *object, Text *line) {
  const char *separator = "";
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(object, key, value) {
    if (strcmp(key, "tag") == 0) continue;
    text_format(line, "%s", separator);
    separator = ", ";
    describe_key(key, line);
    if (json_is_true(value)) continue;
    if (strcmp(key, "donor") == 0) {
      /* In base64, three words take sixteen characters. */
      text_format(line, " of %zu words", json_string_length(value) * 3 / 16);
      continue;
    }
    text_format(line, " ");
    describe_value(id_names, value, line);
  }
}

static void describe_value(const IdNames *id_names, json_t *value, Text *line) {
  if (json_is_string(value)) {
    text_format(line, "%s", json_string_value(value));
  } else if (json_is_integer(value)) {
    text_format(line, "%lld", (long long)json_integer_value(value));
  } else if (json_is_array(value)) {
    for (size_t i = 0; i < json_array_size(value); i++) {
      text_format(line, i ? ", " : "[");
      describe_value(id_names, json_array_get(value, i), line);
    }
    text_format(line, "]");
  } else if (!describe_reference(id_names, value, line)) {
    text_format(line, "(");
    describe_fields(id_names, value, line);
    text_format(line, ")");
  }
}

static json_t *json_of(const ProtobufCMessage *message) {
  Text text = {0};
  message_to_json_line(message, &text);
  json_t *json = json_loadb(text.items, text.count, 0, NULL);
  ARRAY_FREE(text);
  return json;
}

static void list_steps(const Sequence *sequence, const Growth *growth, IdNames *id_names,
                       Description *description) {
  add_section(description, "steps", "Steps");
  for (uint32_t i = 0, skips = 0; i < sequence->steps.count; i++) {
    const StepMessage *step = sequence->steps.items[i];
    const bool skipped = skips < growth->skipped.count && growth->skipped.items[skips].index == i;
    json_t *fields = json_of(message_of(step));
    Text line = {0};
    text_format(&line, "%u. %s: ", i + 1, kind_of(step)->name);
    describe_fields(id_names, fields, &line);
    if (ends_with(line.items, ": ")) text_truncate(&line, line.count - 2);
    if (skipped) {
      text_format(&line, "; skipped, because of %s", growth->skipped.items[skips++].field);
    }
    map_put(&id_names->step_of_tag, pair_key(tag_of(step), 1), i + 1);
    add_row(
        description,
        json_pack("{ss so sb}", "kind", kind_of(step)->name, "fields", fields, "skipped", skipped),
        &line);
  }
}

void inspect_sequence(const Sequence *sequence, const Growth *growth, Description *description) {
  IdNames id_names = {&growth->seed->module};
  add_section(description, "facts", "Facts about the seed");
  FOR_EACH (FactMessage *const, fact, sequence->facts) {
    json_t *json = json_of(&(*fact)->base);
    Text line = {0};
    describe_fields(&id_names, json, &line);
    add_row(description, json, &line);
  }
  list_steps(sequence, growth, &id_names, description);
  map_free(&id_names.step_of_tag);
}
