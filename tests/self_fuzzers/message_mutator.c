#include "tests/self_fuzzers/message_mutator.h"

#include <string.h>

#include "proto/json.h"
#include "proto/json_field.h"
#include "tests/self_fuzzers/harness.h"

enum { MAX_STRING = 256, USUAL_ID_BOUND = 400 };

void message_mutator_free(MessageMutator *mutator) {
  arena_free(&mutator->arena);
  ARRAY_FREE(mutator->sources);
}

static bool collect(ProtobufCMessage *message, void *messages) {
  ARRAY_PUSH(*(Messages *)messages, message);
  return message_visit_children(message, collect, messages);
}

void collect_messages(ProtobufCMessage *message, Messages *messages) { collect(message, messages); }

/* Null if there is none. */
static const ProtobufCMessage *random_source(MessageMutator *mutator,
                                             const ProtobufCMessageDescriptor *descriptor) {
  const ProtobufCMessage *chosen = NULL;
  uint32_t count = 0;
  FOR_EACH (ProtobufCMessage *const, donor, mutator->sources) {
    if ((*donor)->descriptor == descriptor && !random_below(&mutator->random, ++count)) {
      chosen = *donor;
    }
  }
  return chosen;
}

static uint64_t other_number(Random *random, uint64_t number) {
  const uint64_t bit = (uint64_t)1 << random_below(random, random_chance(random, 70) ? 17 : 64);
  switch (random_below(random, 10)) {
    case 0: return 0;
    case 1: return number + 1;
    case 2: return number - 1;
    case 3: return number ^ bit;
    case 4: return random_chance(random, 50) ? bit - 1 : ~(bit - 1);
    case 5: return random_bits(random);
    case 6:
    case 7: return random_below(random, 8);
    default: return random_below(random, 1 + random_below(random, USUAL_ID_BOUND));
  }
}

/* One of the ways to wrap a type literal in a larger one, or else a change of bytes. */
static char *other_string(MessageMutator *mutator, const char *string) {
  Random *random = &mutator->random;
  static const char *const scalars[] = {"bool", "i8",  "u8",  "i16", "u16", "f16",
                                        "i32",  "u32", "f32", "i64", "u64", "f64"};
  const char *scalar = RANDOM_ITEM(random, scalars);
  const uint32_t number = (uint32_t)other_number(random, 2);
  Text text = {0};
  switch (random_below(random, 8)) {
    case 0: text_format(&text, "%s", scalar); break;
    case 1: text_format(&text, "%sx%u", scalar, number); break;
    case 2: text_format(&text, "%%%u", number); break;
    case 3: text_format(&text, "%s[%u]", string, number); break;
    case 4: text_format(&text, "{%s,%s}", string, scalar); break;
    default:
      text_format(&text, "%.*s", MAX_STRING, string);
      ARRAY_RESERVE(text, MAX_STRING + 1);
      text.items[LLVMFuzzerMutate((uint8_t *)text.items, text.count, MAX_STRING)] = '\0';
  }
  char *other = arena_string(&mutator->arena, text.items);
  ARRAY_FREE(text);
  return other;
}

static ProtobufCMessage *other_message(MessageMutator *mutator,
                                       const ProtobufCMessageDescriptor *descriptor) {
  const ProtobufCMessage *donor = random_source(mutator, descriptor);
  if (donor && random_chance(&mutator->random, 85)) return message_copy(donor, &mutator->arena);
  ProtobufCMessage *message = message_new(descriptor, &mutator->arena);
  for (uint32_t count = random_below(&mutator->random, 4); count; count--) {
    mutate_message(mutator, message);
  }
  return message;
}

/* A zeroed slot will do. */
static void mutate_value(MessageMutator *mutator, const ProtobufCFieldDescriptor *field,
                         void *slot) {
  switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL: *(protobuf_c_boolean *)slot = !*(protobuf_c_boolean *)slot; break;
    case PROTOBUF_C_TYPE_STRING:
      *(char **)slot = other_string(mutator, *(char **)slot ? *(char **)slot : "");
      break;
    case PROTOBUF_C_TYPE_MESSAGE:
      *(ProtobufCMessage **)slot = other_message(mutator, field->descriptor);
      break;
    case PROTOBUF_C_TYPE_BYTES: {
      ProtobufCBinaryData *bytes = slot;
      if (bytes->len) bytes->len = LLVMFuzzerMutate(bytes->data, bytes->len, bytes->len);
      break;
    }
    default:
      if (field_value_size(field) == sizeof(uint64_t)) {
        *(uint64_t *)slot = other_number(&mutator->random, *(uint64_t *)slot);
      } else {
        *(uint32_t *)slot = (uint32_t)other_number(&mutator->random, *(uint32_t *)slot);
      }
  }
}

/* Removes an item, adds one, or does both. */
static void mutate_list(MessageMutator *mutator, const ProtobufCFieldDescriptor *field,
                        char **items, size_t *count) {
  Random *random = &mutator->random;
  const size_t size = field_value_size(field);
  const size_t removed = *count && random_chance(random, 60);
  const size_t added = !removed || random_chance(random, 50);
  const size_t at = random_below(random, (uint32_t)(*count + 1 - removed));
  char *changed = arena_allocate(&mutator->arena, (*count + 1) * size);
  if (*count) {
    memcpy(changed, *items, at * size);
    memcpy(changed + (at + added) * size, *items + (at + removed) * size,
           (*count - at - removed) * size);
  }
  if (added) mutate_value(mutator, field, changed + at * size);
  *items = changed;
  *count = *count + added - removed;
}

static void mutate_field(MessageMutator *mutator, ProtobufCMessage *message,
                         const ProtobufCFieldDescriptor *field) {
  void *slot = (char *)message + field->offset;
  void *quantifier = (char *)message + field->quantifier_offset;
  const ProtobufCMessage *donor = random_source(mutator, message->descriptor);
  if (field_is_repeated(field)) {
    mutate_list(mutator, field, slot, quantifier);
  } else if (field_is_in_oneof(field)) {
    /* A donor may be the message itself, which must stay whole while it is copied. */
    ProtobufCBinaryData largest_value = {0};
    mutate_value(mutator, field, &largest_value);
    memcpy(slot, &largest_value, field_value_size(field));
    *(uint32_t *)quantifier = field->id;
  } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
    *(ProtobufCMessage **)slot =
        random_chance(&mutator->random, 10) ? NULL : other_message(mutator, field->descriptor);
  } else if (donor && random_chance(&mutator->random, 40)) {
    memmove(slot, (const char *)donor + field->offset, field_value_size(field));
  } else {
    mutate_value(mutator, field, slot);
  }
}

void mutate_message(MessageMutator *mutator, ProtobufCMessage *root) {
  Random *random = &mutator->random;
  Messages messages = {0};
  collect_messages(root, &messages);
  /* Outer messages come first, and their fields decide more. */
  const uint32_t limit = 1 + random_below(random, messages.count);
  ProtobufCMessage *message = messages.items[random_below(random, limit)];
  ARRAY_FREE(messages);
  const ProtobufCMessageDescriptor *descriptor = message->descriptor;
  if (!descriptor->n_fields) return;
  mutate_field(mutator, message, &descriptor->fields[random_below(random, descriptor->n_fields)]);
}

size_t mutate_encoded(const ProtobufCMessageDescriptor *descriptor, bool is_json, uint8_t *data,
                      size_t size, size_t max_size, unsigned seed) {
  MessageMutator mutator = {{seed}};
  Arena *arena = &mutator.arena;
  ProtobufCMessage *message = NULL;
  Text mutant = {0};
  Error error;
  if (random_chance(&mutator.random, 50)) {
    message = is_json ? message_from_json(descriptor, (const char *)data, size, arena, &error)
                      : message_unpack(descriptor, data, size, arena);
  }
  if (message) {
    collect_messages(message, &mutator.sources);
    mutate_message(&mutator, message);
    (is_json ? message_to_json_line : message_pack)(message, &mutant);
  }
  message_mutator_free(&mutator);
  const size_t mutant_size = copy_mutant(&mutant, data, max_size);
  return mutant_size ? mutant_size : LLVMFuzzerMutate(data, size, max_size);
}
