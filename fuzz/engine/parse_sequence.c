#include "fuzz/engine/parse_sequence.h"

#include <jansson.h>
#include <string.h>

#include "fuzz/engine/migrate.h"
#include "proto/json.h"

#define FROM_THE_PEER \
  "this looks like a sequence of spirv-fuzz's, whose steps spvmorph cannot replay"

enum { STEP_FIELD = 6, WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2 };

bool check_format_version(uint64_t version, Error *error) {
  return version <= FORMAT_VERSION ||
         FAIL(
             error,
             "written by a newer spvmorph: it has format version %llu, and this one reads up to %d",
             (unsigned long long)version, FORMAT_VERSION);
}

/* Steps are counted before they are parsed, since that takes many times their size in memory. */
static bool check_step_count(size_t count, Error *error) {
  return count <= MAX_SEQUENCE_STEPS ||
         FAIL(error, "it has more steps than the limit of %d", MAX_SEQUENCE_STEPS);
}

static uint64_t read_varint(const Text *bytes, size_t *at) {
  uint64_t number = 0;
  for (unsigned shift = 0; *at < bytes->count && shift < 64; shift += 7) {
    const uint8_t byte = (uint8_t)bytes->items[(*at)++];
    number |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80) break;
  }
  return number;
}

static size_t count_binary_steps(const Text *bytes) {
  size_t count = 0;
  for (size_t at = 0; at < bytes->count;) {
    const uint64_t key = read_varint(bytes, &at);
    const uint64_t wire = key & 7;
    const uint64_t number = wire == WIRE_VARINT || wire == WIRE_BYTES ? read_varint(bytes, &at) : 0;
    count += key >> 3 == STEP_FIELD;
    if (wire == WIRE_BYTES) {
      at += MIN(number, bytes->count);
    } else if (wire != WIRE_VARINT) {
      at += wire == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
    }
  }
  return count;
}

/* The length of the longest list of objects in the root. */
static size_t count_json_steps(const Text *json) {
  size_t longest = 0;
  size_t count = 0;
  long depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < json->count; at++) {
    const char character = json->items[at];
    in_string ^= character == '"';
    if (in_string) {
      at += character == '\\';
    } else if (character == '{' || character == '[') {
      count = ++depth < 3 ? 0 : count + (depth == 3);
      longest = MAX(longest, count);
    } else {
      depth -= character == '}' || character == ']';
    }
  }
  return longest;
}

static SequenceMessage *parse_binary(const Text *contents, Arena *arena, Error *error) {
  if (!check_step_count(count_binary_steps(contents), error)) return NULL;
  SequenceMessage *message =
      message_unpack(&spvmorph__sequence__descriptor, contents->items, contents->count, arena);
  if (message && message->format_version) return message;
  const bool is_peers =
      message && message->base.n_unknown_fields && message->base.unknown_fields[0].tag == 1;
  error_set(error, is_peers ? FROM_THE_PEER
                            : "not a sequence, or a truncated one: it is neither JSON nor a whole "
                              "protobuf message");
  return NULL;
}

/* Keys that nearly every sequence of spirv-fuzz's has, and none of ours. */
static bool has_spirv_fuzz_keys(const Text *json) {
  static const char *const keys[] = {"\"freshId\"", "\"fresh_id\"", "\"baseInstructionResultId\"",
                                     "\"blockId\"", "\"resultId\"", "\"functionId\""};
  const char *steps = strstr(text_string(json), "\"transformation\"");
  for (size_t i = 0; steps && i < LENGTH(keys); i++) {
    if (strstr(steps, keys[i])) return true;
  }
  return false;
}

/* A key that the schema lacks is a mistake, unless another program wrote the file. */
static void explain_unknown_key(const Text *json, const json_t *root, Error *error) {
  const json_int_t version = json_integer_value(json_object_get(root, "formatVersion"));
  if (version > 0 && check_format_version((uint64_t)version, error)) {
    error_add_context(error, "mistyped, or written by a newer spvmorph");
  } else if (!version && !json_object_get(root, "fact") && has_spirv_fuzz_keys(json)) {
    error_set(error, FROM_THE_PEER);
  }
}

static SequenceMessage *parse_json(const Text *json, Arena *arena, Error *error) {
  if (!check_step_count(count_json_steps(json), error)) return NULL;
  json_t *root = json_parse(json->items, json->count, error);
  if (!root) return NULL;
  migrate_json(root);
  SequenceMessage *message = message_from_tree(&spvmorph__sequence__descriptor, root, arena, error);
  if (!message && strstr(error->message, "unknown key")) explain_unknown_key(json, root, error);
  json_decref(root);
  return message;
}

SequenceMessage *parse_sequence(const Text *contents, Arena *arena, Error *error) {
  Text text = {0};
  text_append(&text, contents->items, contents->count);
  text_normalize_encoding(&text);
  const char first = text.items[strspn(text.items, " \t\r\n")];
  /* The JSON parser also gets what opens with a comment or a code fence, to say where that is. */
  SequenceMessage *message = first && strchr("{[/#`", first) ? parse_json(&text, arena, error)
                                                             : parse_binary(contents, arena, error);
  ARRAY_FREE(text);
  return message;
}
