#include "transforms/kinds.h"

#include <string.h>

#include "facts/dependences.h"
#include "transforms/shared/debug_info.h"

enum {
  IDS_PER_STEP = 4096, /* More ids than any step makes. */
  TAG_FIELD = 1,
  SUBJECT_INDEX = 1, /* Of the field after the tag, which says where a step works. */
};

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

/* Runs a kind, whether to generate or to replay, and takes the step back if it makes a claim of the
 * seed's false. Any kind may add a write to a loop, so that is looked for here. */
static bool run_kind(const Kind *kind, Step *step, ProtobufCMessage *message) {
  if (!has_room_for_step(step->variant)) return false;
  if (!step->facts->has_dependency_hints && !step->facts->has_uniformity_claims) {
    return kind->run(step, message);
  }
  Variant unchanged = {0};
  variant_copy(&unchanged, step->variant);
  Footprints before = find_footprints(step->facts);
  bool applied = kind->run(step, message);
  Footprints after = applied ? find_footprints(step->facts) : (Footprints){0};
  if (gained_write(&before, &after)) break_claim(step, NULL);
  if (applied && step->breaks_claim) {
    variant_copy(step->variant, &unchanged);
    const void *subject = (char *)message + message->descriptor->fields[SUBJECT_INDEX].offset;
    applied = refuse(step, step->refused ? step->refused : subject);
  }
  footprints_free(&before);
  footprints_free(&after);
  variant_free(&unchanged);
  return applied;
}

StepMessage *generate_step(const Donors *donors, Variant *variant, const Kind *kind, Random *random,
                           Arena *arena) {
  const Arena mark = *arena;
  const Handle first = variant->module.instructions.count;
  ProtobufCMessage *message = message_new(kind->descriptor, arena);
  Step step = {variant, &variant->module, &variant->facts, random, arena, donors};
  if (!run_kind(kind, &step, message)) {
    arena_rewind(arena, mark);
    return NULL;
  }
  continue_scopes(&step, first);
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
  if (run_kind(kind_of(step), &context, message)) {
    continue_scopes(&context, first);
    variant_record_step(variant, tag_of(step), first);
    return true;
  }
  if (refusal) *refusal = name_of_field(message, context.refused);
  return false;
}
