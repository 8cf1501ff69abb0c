#include "fuzz/engine/migrate.h"

#include <string.h>

#include "transforms/kinds.h"

enum { FIRST_FORMAT = 1, SECOND_FORMAT = 2 };

/* The kinds that had `corrected`, under both of their keys, and its number there. */
static const struct {
  const char *name, *key;
  uint32_t field;
} retired[] = {{"inline_function", "inlineFunction", 3}, {"donate_function", "donateFunction", 8}};

/* JSON may have any integer in quotes, and any key in snake_case. */
static bool is_of_first_format(const json_t *sequence) {
  const json_t *version = json_object_get(sequence, "formatVersion");
  if (!version) version = json_object_get(sequence, "format_version");
  return (json_is_string(version) ? strtod(json_string_value(version), NULL)
                                  : json_number_value(version)) <= FIRST_FORMAT;
}

void migrate_json(json_t *sequence) {
  const json_t *steps = json_object_get(sequence, "transformation");
  const size_t count = is_of_first_format(sequence) ? json_array_size(steps) : 0;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < LENGTH(retired); j++) {
      json_object_del(json_object_get(json_array_get(steps, i), retired[j].name), "corrected");
      json_object_del(json_object_get(json_array_get(steps, i), retired[j].key), "corrected");
    }
  }
}

static void drop_unknown_field(ProtobufCMessage *message, uint32_t field) {
  unsigned kept = 0;
  for (unsigned i = 0; i < message->n_unknown_fields; i++) {
    if (message->unknown_fields[i].tag != field) {
      message->unknown_fields[kept++] = message->unknown_fields[i];
    }
  }
  message->n_unknown_fields = kept;
}

void migrate_sequence(SequenceMessage *sequence, Arena *arena) {
  if (sequence->format_version > FIRST_FORMAT) return;
  sequence->format_version = SECOND_FORMAT;
  if (!sequence->options) sequence->options = NEW_MESSAGE(options, arena);
  sequence->options->inputs_supplied = true;
  for (size_t i = 0; i < sequence->n_transformation; i++) {
    const StepMessage *step = sequence->transformation[i];
    const Kind *kind = kind_of(step);
    for (size_t j = 0; kind && j < LENGTH(retired); j++) {
      if (strcmp(kind->name, retired[j].name) == 0) {
        drop_unknown_field(message_of(step), retired[j].field);
      }
    }
  }
}
