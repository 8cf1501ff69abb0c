#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "base/base64.h"
#include "base/file.h"
#include "proto/json.h"
#include "proto/json_field.h"
#include "proto/message.h"

enum { MAX_QUOTED_LENGTH = 60 };

typedef struct {
  Arena *arena;
  Error *error;
  /* Leads to the value being read. A failure leaves it there. */
  Text path;
  Text scratch;
} Reader;

/* Sign and magnitude cover the signed and the unsigned 64-bit range at once. */
typedef struct {
  bool negative;
  uint64_t magnitude;
} Integer;

static bool read_message(Reader *reader, const ProtobufCMessageDescriptor *descriptor, json_t *json,
                         ProtobufCMessage **message);

/* The value in a form that is short and safe to print. It lasts until the scratch text is used. */
static const char *describe(Reader *reader, const json_t *json) {
  if (json_is_object(json)) return "an object";
  if (json_is_array(json)) return "a list";
  char *whole = json_dumps(json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
  if (!whole) abort();
  text_truncate(&reader->scratch, 0);
  text_format(&reader->scratch, "%.*s%s", MAX_QUOTED_LENGTH, whole,
              strlen(whole) > MAX_QUOTED_LENGTH ? "..." : "");
  free(whole);
  return text_string(&reader->scratch);
}

static bool expected(Reader *reader, const char *what, const json_t *json) {
  return FAIL(reader->error, "expected %s, found %s", what, describe(reader, json));
}

static bool real_to_integer(double real, Integer *integer) {
  const double magnitude = real < 0 ? -real : real;
  /* From 2^53 on, parsing may have rounded the number. */
  if (magnitude >= 0x1p53) return false;
  *integer = (Integer){real < 0, (uint64_t)magnitude};
  return (double)integer->magnitude == magnitude;
}

static bool string_to_integer(const char *string, Integer *integer) {
  integer->negative = *string == '-';
  const char *digits = string + integer->negative;
  if (parse_unsigned(digits, UINT64_MAX, &integer->magnitude)) return true;
  json_t *json = isdigit((unsigned char)*digits) ? json_loads(string, JSON_DECODE_ANY, NULL) : NULL;
  const bool is_integer = json_is_real(json) && real_to_integer(json_real_value(json), integer);
  json_decref(json);
  return is_integer;
}

static bool to_integer(const json_t *json, Integer *integer) {
  if (json_is_string(json)) return string_to_integer(json_string_value(json), integer);
  if (json_is_real(json)) return real_to_integer(json_real_value(json), integer);
  const json_int_t value = json_integer_value(json);
  *integer = (Integer){value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value};
  return json_is_integer(json);
}

static bool read_integer(Reader *reader, const ProtobufCFieldDescriptor *field, const json_t *json,
                         void *slot) {
  const bool is_wide = field_value_size(field) == sizeof(uint64_t);
  const uint64_t all_ones = is_wide ? UINT64_MAX : UINT32_MAX;
  const uint64_t most_negative = all_ones / 2 + 1;
  const uint64_t most_positive = field_is_signed(field) ? all_ones / 2 : all_ones;
  Integer integer = {0};
  if (!to_integer(json, &integer) ||
      integer.magnitude > (integer.negative ? most_negative : most_positive)) {
    return FAIL(reader->error, "expected an integer from -%" PRIu64 " to %" PRIu64 ", found %s%s",
                most_negative, most_positive, describe(reader, json),
                is_wide && json_is_real(json) ? "; write a large one in plain digits" : "");
  }
  const uint64_t bits = integer.negative ? -integer.magnitude : integer.magnitude;
  if (is_wide) {
    *(uint64_t *)slot = bits;
  } else {
    *(uint32_t *)slot = (uint32_t)bits;
  }
  return true;
}

static bool read_enum(Reader *reader, const ProtobufCFieldDescriptor *field, const json_t *json,
                      int32_t *slot) {
  Integer integer = {0};
  if (to_integer(json, &integer)) return read_integer(reader, field, json, slot);
  const ProtobufCEnumDescriptor *descriptor = field->descriptor;
  const char *name = json_is_string(json) ? json_string_value(json) : "";
  const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value_by_name(descriptor, name);
  if (value) {
    *slot = value->value;
    return true;
  }
  Text names = {0};
  for (unsigned i = 0; i < descriptor->n_values; i++) {
    text_format(&names, "%s%s", i ? ", " : "one of ", descriptor->values[i].name);
  }
  expected(reader, text_string(&names), json);
  ARRAY_FREE(names);
  return false;
}

static bool read_bool(Reader *reader, const json_t *json, protobuf_c_boolean *slot) {
  if (!json_is_boolean(json)) return expected(reader, "true or false", json);
  *slot = json_is_true(json);
  return true;
}

static bool read_string(Reader *reader, const json_t *json, char **slot) {
  if (!json_is_string(json)) return expected(reader, "a string", json);
  *slot = arena_string(reader->arena, json_string_value(json));
  return true;
}

static bool read_bytes(Reader *reader, const json_t *json, ProtobufCBinaryData *slot) {
  Text *bytes = &reader->scratch;
  text_truncate(bytes, 0);
  if (!json_is_string(json) || !base64_decode(json_string_value(json), bytes)) {
    return expected(reader, "a string of base64", json);
  }
  slot->len = bytes->count;
  slot->data = arena_copy(reader->arena, bytes->items, bytes->count);
  return true;
}

static bool read_value(Reader *reader, const ProtobufCFieldDescriptor *field, json_t *json,
                       void *slot) {
  switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL: return read_bool(reader, json, slot);
    case PROTOBUF_C_TYPE_ENUM: return read_enum(reader, field, json, slot);
    case PROTOBUF_C_TYPE_STRING: return read_string(reader, json, slot);
    case PROTOBUF_C_TYPE_BYTES: return read_bytes(reader, json, slot);
    case PROTOBUF_C_TYPE_MESSAGE: return read_message(reader, field->descriptor, json, slot);
    default: return read_integer(reader, field, json, slot);
  }
}

static bool read_list(Reader *reader, const ProtobufCFieldDescriptor *field, const json_t *json,
                      char **items, size_t *count) {
  if (!json_is_array(json)) return expected(reader, "a list", json);
  const size_t size = field_value_size(field);
  const size_t path_length = reader->path.count;
  *count = json_array_size(json);
  *items = arena_allocate(reader->arena, *count * size);
  for (size_t i = 0; i < *count; i++) {
    text_format(&reader->path, "[%zu]", i);
    if (!read_value(reader, field, json_array_get(json, i), *items + i * size)) return false;
    text_truncate(&reader->path, path_length);
  }
  return true;
}

/* It lasts until the scratch text is used. */
static const char *key_of(Reader *reader, const ProtobufCFieldDescriptor *field) {
  text_truncate(&reader->scratch, 0);
  field_append_key(field, &reader->scratch);
  return text_string(&reader->scratch);
}

static bool read_field(Reader *reader, const ProtobufCFieldDescriptor *field, json_t *json,
                       ProtobufCMessage *message) {
  void *slot = (char *)message + field->offset;
  void *quantifier = (char *)message + field->quantifier_offset;
  if (json_is_null(json)) return true;
  if (field_is_repeated(field)) return read_list(reader, field, json, slot, quantifier);
  if (field_is_in_oneof(field)) {
    uint32_t *chosen = quantifier;
    if (*chosen) {
      const ProtobufCFieldDescriptor *other =
          protobuf_c_message_descriptor_get_field(message->descriptor, *chosen);
      return FAIL(reader->error, "cannot be in one object with %s", key_of(reader, other));
    }
    *chosen = field->id;
  }
  return read_value(reader, field, json, slot);
}

static const ProtobufCFieldDescriptor *find_field(Reader *reader,
                                                  const ProtobufCMessageDescriptor *descriptor,
                                                  const char *key) {
  for (unsigned i = 0; i < descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
    if (strcmp(key, field->name) == 0 || strcmp(key, key_of(reader, field)) == 0) return field;
  }
  return NULL;
}

static bool unknown_key(Reader *reader, const ProtobufCMessageDescriptor *descriptor,
                        const char *key) {
  Text keys = {0};
  for (unsigned i = 0; i < descriptor->n_fields; i++) {
    text_format(&keys, "%s%s", i ? ", " : "", key_of(reader, &descriptor->fields[i]));
  }
  json_t *string = json_string(key);
  error_set(reader->error, "unknown key %s; the allowed keys are: %s", describe(reader, string),
            keys.count ? keys.items : "none");
  json_decref(string);
  ARRAY_FREE(keys);
  return false;
}

/* The depth of this recursion is the schema's, in which no message contains itself. */
static bool read_message(Reader *reader, const ProtobufCMessageDescriptor *descriptor, json_t *json,
                         ProtobufCMessage **message) {
  if (!json_is_object(json)) return expected(reader, "an object", json);
  *message = message_new(descriptor, reader->arena);
  const size_t path_length = reader->path.count;
  for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry)) {
    const char *key = json_object_iter_key(entry);
    const ProtobufCFieldDescriptor *field = find_field(reader, descriptor, key);
    if (!field) return unknown_key(reader, descriptor, key);
    /* Jansson has refused keys that repeat in the same spelling. */
    if (strcmp(key, field->name) != 0 && json_object_get(json, field->name)) {
      return FAIL(reader->error, "%s and %s are the same key", key, field->name);
    }
    text_format(&reader->path, "%s%s", path_length ? "." : "", key);
    if (!read_field(reader, field, json_object_iter_value(entry), *message)) return false;
    text_truncate(&reader->path, path_length);
  }
  return true;
}

static const char *explain_syntax_error(const json_error_t *problem) {
  switch (json_error_code(problem)) {
    case json_error_stack_overflow: return "the JSON is nested too deeply";
    case json_error_null_character: return "a string may not contain \\u0000";
    case json_error_numeric_overflow:
      return "the number is too large; put a 64-bit integer in quotes";
    default: return problem->text;
  }
}

json_t *json_parse(const char *json, size_t size, Error *error) {
  json_error_t problem;
  json_t *root =
      json_loadb(size ? json : "", size, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
  if (!root) {
    error_set(error, "line %d, column %d: %s", problem.line, MAX(problem.column, 1),
              explain_syntax_error(&problem));
  }
  return root;
}

void *message_from_tree(const ProtobufCMessageDescriptor *descriptor, json_t *root, Arena *arena,
                        Error *error) {
  Reader reader = {.arena = arena, .error = error};
  ProtobufCMessage *message = NULL;
  const bool succeeded = read_message(&reader, descriptor, root, &message);
  if (!succeeded && reader.path.count) error_add_context(error, "%s", reader.path.items);
  ARRAY_FREE(reader.path);
  ARRAY_FREE(reader.scratch);
  return succeeded ? message : NULL;
}

void *message_from_json(const ProtobufCMessageDescriptor *descriptor, const char *json, size_t size,
                        Arena *arena, Error *error) {
  json_t *root = json_parse(json, size, error);
  void *message = root ? message_from_tree(descriptor, root, arena, error) : NULL;
  json_decref(root);
  return message;
}

json_t *read_json_file(const char *path, Error *error) {
  Text text = {0};
  const bool read = (!file_exists(path) || is_plain_file(path) ||
                     FAIL(error, "%s: it is not a plain file", path)) &&
                    file_read(path, &text, error);
  text_normalize_encoding(&text);
  json_t *json = read ? json_parse(text.items, text.count, error) : NULL;
  if (read && !json) error_add_context(error, "%s", path);
  ARRAY_FREE(text);
  return json;
}
