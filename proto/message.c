#include "proto/message.h"

#include <string.h>

#include "proto/json_field.h"

void *message_new(const ProtobufCMessageDescriptor *descriptor, Arena *arena) {
  void *message = arena_allocate(arena, descriptor->sizeof_message);
  protobuf_c_message_init(descriptor, message);
  return message;
}

void message_pack(const ProtobufCMessage *message, Text *bytes) {
  const size_t start = bytes->count;
  ARRAY_RESIZE(*bytes, start + protobuf_c_message_get_packed_size(message) + 1);
  bytes->count--;
  protobuf_c_message_pack(message, (uint8_t *)bytes->items + start);
}

static void *allocate_in_arena(void *arena, size_t size) { return arena_allocate(arena, size); }

static void leave_in_arena(void *arena, void *memory) {
  (void)arena;
  (void)memory;
}

void *message_unpack(const ProtobufCMessageDescriptor *descriptor, const void *bytes, size_t size,
                     Arena *arena) {
  ProtobufCAllocator allocator = {allocate_in_arena, leave_in_arena, arena};
  return protobuf_c_message_unpack(descriptor, &allocator, size, bytes);
}

void *message_copy(const ProtobufCMessage *message, Arena *arena) {
  Text bytes = {0};
  message_pack(message, &bytes);
  void *copy = message_unpack(message->descriptor, bytes.items, bytes.count, arena);
  ARRAY_FREE(bytes);
  return copy;
}

void message_share_field(ProtobufCMessage *message, const ProtobufCMessage *source,
                         const ProtobufCFieldDescriptor *field) {
  char *to = (char *)message;
  const char *from = (const char *)source;
  const bool is_list = field_is_repeated(field);
  memcpy(to + field->offset, from + field->offset,
         is_list ? sizeof(void *) : field_value_size(field));
  if (is_list) {
    memcpy(to + field->quantifier_offset, from + field->quantifier_offset, sizeof(size_t));
  }
}

bool message_visit_children(const ProtobufCMessage *message, MessageVisitor *visit, void *context) {
  const char *base = (const char *)message;
  for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) continue;
    const void *quantifier = base + field->quantifier_offset;
    const void *slot = base + field->offset;
    ProtobufCMessage *const *children = slot;
    size_t count = 1;
    if (field_is_repeated(field)) {
      children = *(ProtobufCMessage * *const *)slot;
      count = *(const size_t *)quantifier;
    } else if (field_is_in_oneof(field)) {
      count = *(const uint32_t *)quantifier == field->id;
    }
    for (size_t j = 0; j < count; j++) {
      if (children[j] && !visit(children[j], context)) return false;
    }
  }
  return true;
}

static bool has_only_known_fields(ProtobufCMessage *child, void *context) {
  const ProtobufCMessage **found = context;
  *found = message_find_unknown_field(child);
  return !*found;
}

const ProtobufCMessage *message_find_unknown_field(const ProtobufCMessage *message) {
  if (message->n_unknown_fields) return message;
  const ProtobufCMessage *found = NULL;
  message_visit_children(message, has_only_known_fields, &found);
  return found;
}
