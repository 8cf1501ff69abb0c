#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "base/base64.h"
#include "proto/json.h"
#include "proto/json_field.h"

static json_t *from_message(const ProtobufCMessage *message, bool is_top_level);

/* Given the values made here, Jansson fails only by running out of memory. */
static void require_success(int status) {
  if (status != 0) abort();
}

static json_t *take_string(Text *text) {
  json_t *string = json_string(text_string(text));
  ARRAY_FREE(*text);
  return string;
}

/* JSON must be UTF-8. Of a string that is not, only the ASCII is kept. */
static json_t *from_any_string(const char *string, const char *replacement) {
  json_t *valid = json_string(string);
  if (valid) return valid;
  Text text = {0};
  for (const char *next = string; *next; next++) {
    const bool is_ascii = (unsigned char)*next < 0x80;
    text_append(&text, is_ascii ? next : replacement, is_ascii ? 1 : strlen(replacement));
  }
  return take_string(&text);
}

json_t *json_text(const char *text) { return from_any_string(text, "?"); }

/* protobuf-c unpacks any bytes as a string. */
static json_t *from_string(const char *string) { return from_any_string(string, "\xEF\xBF\xBD"); }

static json_t *from_bytes(const ProtobufCBinaryData *bytes) {
  Text text = {0};
  base64_encode(bytes->data, bytes->len, &text);
  return take_string(&text);
}

static json_t *from_enum(const ProtobufCEnumDescriptor *descriptor, int32_t number) {
  const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(descriptor, number);
  return value ? json_string(value->name) : json_integer(number);
}

static json_t *from_integer(const ProtobufCFieldDescriptor *field, const void *slot) {
  const bool is_signed = field_is_signed(field);
  if (field_value_size(field) == sizeof(uint32_t)) {
    return is_signed ? json_integer(*(const int32_t *)slot) : json_integer(*(const uint32_t *)slot);
  }
  /* Quoted, because many readers of JSON hold numbers in doubles. */
  return is_signed ? json_sprintf("%" PRId64, *(const int64_t *)slot)
                   : json_sprintf("%" PRIu64, *(const uint64_t *)slot);
}

static json_t *from_value(const ProtobufCFieldDescriptor *field, const void *slot) {
  switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL: return json_boolean(*(const protobuf_c_boolean *)slot);
    case PROTOBUF_C_TYPE_ENUM: return from_enum(field->descriptor, *(const int32_t *)slot);
    case PROTOBUF_C_TYPE_STRING:
      return from_string(*(char *const *)slot ? *(char *const *)slot : "");
    case PROTOBUF_C_TYPE_BYTES: return from_bytes(slot);
    case PROTOBUF_C_TYPE_MESSAGE: return from_message(*(ProtobufCMessage *const *)slot, false);
    default: return from_integer(field, slot);
  }
}

static json_t *from_list(const ProtobufCFieldDescriptor *field, const char *items, size_t count) {
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    json_t *item = from_value(field, items + i * field_value_size(field));
    require_success(json_array_append_new(list, item));
  }
  return list;
}

static bool is_default(const ProtobufCFieldDescriptor *field, const void *slot) {
  static const uint64_t zero = 0;
  switch (field->type) {
    case PROTOBUF_C_TYPE_STRING: return !*(char *const *)slot || !**(char *const *)slot;
    case PROTOBUF_C_TYPE_BYTES: return ((const ProtobufCBinaryData *)slot)->len == 0;
    case PROTOBUF_C_TYPE_MESSAGE: return !*(ProtobufCMessage *const *)slot;
    default: return memcmp(slot, &zero, field_value_size(field)) == 0;
  }
}

static void add_field(json_t *object, const ProtobufCFieldDescriptor *field,
                      const ProtobufCMessage *message, bool is_top_level) {
  const void *slot = (const char *)message + field->offset;
  const void *quantifier = (const char *)message + field->quantifier_offset;
  const bool holds_messages = field->type == PROTOBUF_C_TYPE_MESSAGE;
  json_t *value = NULL;
  if (field_is_repeated(field)) {
    /* Scripts index a sequence's lists without asking whether they are there. */
    const size_t count = *(const size_t *)quantifier;
    if (count == 0 && !(is_top_level && holds_messages)) return;
    value = from_list(field, *(char *const *)slot, count);
  } else {
    const bool in_oneof = field_is_in_oneof(field);
    if (in_oneof && *(const uint32_t *)quantifier != field->id) return;
    /* The chosen member of a oneof says something even when it is zero. */
    if ((!in_oneof || holds_messages) && is_default(field, slot)) return;
    value = from_value(field, slot);
  }
  Text key = {0};
  field_append_key(field, &key);
  require_success(json_object_set_new(object, text_string(&key), value));
  ARRAY_FREE(key);
}

/* Descriptors list fields by number, and Jansson keeps keys in the order they were added. */
static json_t *from_message(const ProtobufCMessage *message, bool is_top_level) {
  json_t *object = json_object();
  for (unsigned i = 0; message && i < message->descriptor->n_fields; i++) {
    add_field(object, &message->descriptor->fields[i], message, is_top_level);
  }
  return object;
}

static int append_to_text(const char *bytes, size_t size, void *text) {
  text_append(text, bytes, size);
  return 0;
}

static void write_inline(const json_t *value, Text *json) {
  require_success(json_dump_callback(value, append_to_text, json, JSON_ENCODE_ANY));
}

static void write_item_per_line(const json_t *list, Text *json) {
  for (size_t i = 0; i < json_array_size(list); i++) {
    text_format(json, "%s\n    ", i ? "," : "[");
    write_inline(json_array_get(list, i), json);
  }
  text_format(json, "\n  ]");
}

void message_to_json(const ProtobufCMessage *message, Text *json) {
  json_t *root = from_message(message, true);
  const char *separator = "";
  text_format(json, "{");
  for (void *entry = json_object_iter(root); entry; entry = json_object_iter_next(root, entry)) {
    const json_t *value = json_object_iter_value(entry);
    text_format(json, "%s\n  \"%s\": ", separator, json_object_iter_key(entry));
    const json_t *first_item = json_array_get(value, 0);
    if (json_is_object(first_item)) {
      write_item_per_line(value, json);
    } else {
      write_inline(value, json);
    }
    separator = ",";
  }
  text_format(json, "%s}\n", json_object_size(root) ? "\n" : "");
  json_decref(root);
}

void message_to_json_line(const ProtobufCMessage *message, Text *json) {
  json_t *root = from_message(message, true);
  write_inline(root, json);
  json_decref(root);
}
