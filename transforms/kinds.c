#include "transforms/kinds.h"

#include <string.h>

/* More ids than any step makes. */
enum { IDS_PER_STEP = 4096, TAG_FIELD = 1 };

#define KIND(name, Message, weight, summary) \
  static bool run_##name(Step *step, void *message) { return name(step, message); }
#include "transforms/kinds.def"
#undef KIND

const Kind kinds[KIND_COUNT] = {
#define KIND(name, Message, weight, summary) \
  {#name, summary, weight, &spvmorph__##name##__descriptor, run_##name},
#include "transforms/kinds.def"
#undef KIND
};

const Kind *kind_named(const char *name) {
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (strcmp(kinds[i].name, name) == 0) return &kinds[i];
  }
  return NULL;
}

ProtobufCMessage *message_of(const StepMessage *step) {
  /* The members of a oneof share their storage. */
  return (ProtobufCMessage *)step->split_block;
}

const Kind *kind_of(const StepMessage *step) {
  for (size_t i = 0; step->kind_case && i < KIND_COUNT; i++) {
    if (kinds[i].descriptor == message_of(step)->descriptor) return &kinds[i];
  }
  return NULL;
}

static uint32_t *tag_field(ProtobufCMessage *message) {
  const ProtobufCFieldDescriptor *field =
      protobuf_c_message_descriptor_get_field(message->descriptor, TAG_FIELD);
  return (void *)((char *)message + field->offset);
}

uint32_t tag_of(const StepMessage *step) { return *tag_field(message_of(step)); }

bool has_room_for_step(const Variant *variant) {
  return variant->module.bound <= MAX_ID_BOUND - IDS_PER_STEP;
}

StepMessage *generate_step_from(const Donors *donors, Variant *variant, const Kind *kind,
                                Random *random, Arena *arena) {
  const Arena mark = *arena;
  const Handle first = variant->module.instructions.count;
  ProtobufCMessage *message = message_new(kind->descriptor, arena);
  Step step = {variant, &variant->module, &variant->facts, random, arena, donors};
  if (!has_room_for_step(variant) || !kind->run(&step, message)) {
    arena_rewind(arena, mark);
    return NULL;
  }
  uint32_t *tag = tag_field(message);
  while (is_tag_taken(variant, *tag)) *tag = (uint32_t)random_bits(random);
  variant_record_step(variant, *tag, first);
  StepMessage *result = NEW_MESSAGE(transformation, arena);
  result->kind_case =
      protobuf_c_message_descriptor_get_field_by_name(result->base.descriptor, kind->name)->id;
  result->split_block = (void *)message;
  return result;
}

static const char *name_of_field(const ProtobufCMessage *message, const void *address) {
  for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &message->descriptor->fields[i];
    if ((const char *)message + field->offset == address) return field->name;
  }
  return "tag";
}

bool apply_step(Variant *variant, const StepMessage *step, const char **refusal) {
  ProtobufCMessage *message = message_of(step);
  const Handle first = variant->module.instructions.count;
  Step context = {variant, &variant->module, &variant->facts};
  variant->corrected = false;
  if (has_room_for_step(variant) && kind_of(step)->run(&context, message)) {
    variant_record_step(variant, tag_of(step), first);
    return true;
  }
  if (refusal) *refusal = name_of_field(message, context.refused);
  return false;
}
