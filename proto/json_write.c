/* Writes as it walks the message: a tree of Jansson's values would cost more than the steps do. */
#include <jansson.h>
#include <string.h>

#include "base/base64.h"
#include "proto/json.h"
#include "proto/json_field.h"

typedef enum {
  NESTED,
  /* Scripts index a sequence's lists without asking whether they are there, so in these two an
   * empty list of messages is written. */
  TOP_ON_ONE_LINE,
  TOP_IN_LINES
} Layout;

static void write_message(const ProtobufCMessage *message, Layout layout, Text *json);

static void put(const char *string, Text *json) { text_append(json, string, strlen(string)); }

/* JSON must be UTF-8. Of a string that is not, only the ASCII is kept. */
static json_t *from_any_string(const char *string, const char *replacement) {
  json_t *value = json_string(string);
  if (value) return value;
  Text text = {0};
  for (const char *next = string; *next; next++) {
    const bool is_ascii = (unsigned char)*next < 0x80;
    text_append(&text, is_ascii ? next : replacement, is_ascii ? 1 : strlen(replacement));
  }
  value = json_string(text_string(&text));
  ARRAY_FREE(text);
  return value;
}

json_t *json_text(const char *text) { return from_any_string(text, "?"); }

static int append_to_text(const char *bytes, size_t size, void *text) {
  text_append(text, bytes, size);
  return 0;
}

static void append_and_release(json_t *json, size_t flags, Text *text) {
  json_dump_callback(json, append_to_text, text, flags);
  text_append(text, "\n", 1);
  json_decref(json);
}

void append_json(json_t *json, Text *text) { append_and_release(json, JSON_INDENT(2), text); }

void append_json_line(json_t *json, Text *text) { append_and_release(json, JSON_COMPACT, text); }

/* protobuf-c unpacks any bytes as a string. */
static void write_string(const char *string, Text *json) {
  json_t *value = from_any_string(string ? string : "", "\xEF\xBF\xBD");
  /* It fails only by running out of memory. */
  if (json_dump_callback(value, append_to_text, json, JSON_ENCODE_ANY) != 0) abort();
  json_decref(value);
}

static void write_bytes(const ProtobufCBinaryData *bytes, Text *json) {
  put("\"", json);
  base64_encode(bytes->data, bytes->len, json);
  put("\"", json);
}

static void write_integer(const ProtobufCFieldDescriptor *field, const void *slot, Text *json) {
  const bool is_wide = field_value_size(field) == sizeof(uint64_t);
  const uint64_t all_ones = is_wide ? UINT64_MAX : UINT32_MAX;
  const uint64_t bits = is_wide ? *(const uint64_t *)slot : *(const uint32_t *)slot;
  const bool negative = field_is_signed(field) && bits > all_ones / 2;
  /* Quoted, because many readers of JSON hold numbers in doubles. */
  if (is_wide) put("\"", json);
  if (negative) put("-", json);
  text_append_number(json, negative ? -bits & all_ones : bits);
  if (is_wide) put("\"", json);
}

static void write_enum(const ProtobufCFieldDescriptor *field, const int32_t *slot, Text *json) {
  const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(field->descriptor, *slot);
  if (value) {
    write_string(value->name, json);
  } else {
    write_integer(field, slot, json);
  }
}

static void write_value(const ProtobufCFieldDescriptor *field, const void *slot, Text *json) {
  switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL:
      put(*(const protobuf_c_boolean *)slot ? "true" : "false", json);
      break;
    case PROTOBUF_C_TYPE_ENUM: write_enum(field, slot, json); break;
    case PROTOBUF_C_TYPE_STRING: write_string(*(char *const *)slot, json); break;
    case PROTOBUF_C_TYPE_BYTES: write_bytes(slot, json); break;
    case PROTOBUF_C_TYPE_MESSAGE:
      write_message(*(ProtobufCMessage *const *)slot, NESTED, json);
      break;
    default: write_integer(field, slot, json);
  }
}

static void write_list(const ProtobufCFieldDescriptor *field, const char *items, size_t count,
                       Layout layout, Text *json) {
  const bool in_lines = layout == TOP_IN_LINES && count && field->type == PROTOBUF_C_TYPE_MESSAGE;
  put(in_lines ? "[\n    " : "[", json);
  for (size_t i = 0; i < count; i++) {
    if (i) put(in_lines ? ",\n    " : ", ", json);
    write_value(field, items + i * field_value_size(field), json);
  }
  put(in_lines ? "\n  ]" : "]", json);
}

static bool is_default(const ProtobufCFieldDescriptor *field, const void *slot) {
  switch (field->type) {
    case PROTOBUF_C_TYPE_STRING: return !*(char *const *)slot || !**(char *const *)slot;
    case PROTOBUF_C_TYPE_BYTES: return ((const ProtobufCBinaryData *)slot)->len == 0;
    case PROTOBUF_C_TYPE_MESSAGE: return !*(ProtobufCMessage *const *)slot;
    default:
      return field_value_size(field) == sizeof(uint64_t) ? !*(const uint64_t *)slot
                                                         : !*(const uint32_t *)slot;
  }
}

static bool is_written(const ProtobufCFieldDescriptor *field, const void *slot,
                       const void *quantifier, Layout layout) {
  const bool holds_messages = field->type == PROTOBUF_C_TYPE_MESSAGE;
  if (field_is_repeated(field)) {
    return *(const size_t *)quantifier || (layout != NESTED && holds_messages);
  }
  if (!field_is_in_oneof(field)) return !is_default(field, slot);
  /* The chosen member of a oneof says something even when it is zero. */
  return *(const uint32_t *)quantifier == field->id && !(holds_messages && is_default(field, slot));
}

static void write_message(const ProtobufCMessage *message, Layout layout, Text *json) {
  const bool in_lines = layout == TOP_IN_LINES;
  bool is_empty = true;
  put("{", json);
  for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
    const void *slot = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (!is_written(field, slot, quantifier, layout)) continue;
    if (!is_empty) put(in_lines ? "," : ", ", json);
    is_empty = false;
    put(in_lines ? "\n  \"" : "\"", json);
    field_append_key(field, json);
    put("\": ", json);
    if (field_is_repeated(field)) {
      write_list(field, *(char *const *)slot, *(const size_t *)quantifier, layout, json);
    } else {
      write_value(field, slot, json);
    }
  }
  put(in_lines && !is_empty ? "\n}" : "}", json);
}

void message_to_json(const ProtobufCMessage *message, Text *json) {
  write_message(message, TOP_IN_LINES, json);
  put("\n", json);
}

void message_to_json_line(const ProtobufCMessage *message, Text *json) {
  write_message(message, TOP_ON_ONE_LINE, json);
}
