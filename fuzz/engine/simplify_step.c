#include "fuzz/engine/simplify_step.h"

#include <string.h>

#include "ir/cfg.h"
#include "transforms/core/reference.h"

static bool is_reference(const ProtobufCMessage *message) {
  return message->descriptor == &spvmorph__reference__descriptor;
}

static bool lacks_tag(ProtobufCMessage *message, void *tag) {
  if (is_reference(message)) return ((const Reference *)message)->tag != *(const uint32_t *)tag;
  return message_visit_children(message, lacks_tag, tag);
}

bool depends_on(const StepMessage *step, uint32_t tag) {
  return tag && !lacks_tag(message_of(step), &tag);
}

/* Null if the step's kind has no such field. */
static void *field_named(const StepMessage *step, const char *name) {
  ProtobufCMessage *message = message_of(step);
  const ProtobufCFieldDescriptor *field =
      protobuf_c_message_descriptor_get_field_by_name(message->descriptor, name);
  return field ? (char *)message + field->offset : NULL;
}

static void move_place(Step *step, Reference **place, const Steps *earlier) {
  const Module *module = step->module;
  for (Handle at = resolve_instruction(step, *place, 0); block_at(module, at);
       at = next_of(module, at)) {
    const uint32_t tag = origin_of(step->variant, at).tag;
    bool survives = is_from_seed(module, at);
    FOR_EACH (StepMessage *const, other, *earlier) survives |= tag && tag_of(*other) == tag;
    if (!survives || !can_insert_before(module, at)) continue;
    *place = NULL;
    refer_to_instruction(step, place, at);
    return;
  }
}

static void prefix_address(AddressMessage *address, const AddressMessage *prefix, Arena *arena) {
  const size_t count = prefix->n_index + address->n_index;
  Reference **indices = arena_allocate(arena, count * sizeof(Reference *));
  for (size_t i = 0; i < count; i++) {
    indices[i] = i < prefix->n_index ? prefix->index[i] : address->index[i - prefix->n_index];
  }
  *address = *prefix;
  address->index = indices;
  address->n_index = count;
}

StepMessage *detach_step(const StepMessage *step, const StepMessage *deleted, const Steps *earlier,
                         Variant *variant, Arena *arena) {
  StepMessage *copy = message_copy(&step->base, arena);
  Reference **place = field_named(copy, "before");
  if (place && *place && (*place)->tag == tag_of(deleted)) {
    move_place(&(Step){variant, &variant->module, &variant->facts, .arena = arena}, place, earlier);
  }
  AddressMessage *const *address = field_named(copy, "pointer");
  AddressMessage *const *prefix = field_named(deleted, "pointer");
  if (address && *address && prefix && *prefix && (*address)->from &&
      (*address)->from->tag == tag_of(deleted)) {
    prefix_address(*address, *prefix, arena);
  }
  return copy;
}

/* The plainest name that a field of that name can hold. */
static const struct {
  const char *field, *value;
} plainest_names[] = {{"predicate", "constant"},
                      {"identity", "copy"},
                      {"identity", "bitcast"},
                      {"type", "u32"},
                      {"opcode", "OpAtomicIIncrement"}};

/* Counts down through the simplifications that are possible, and makes the one that it reaches 0
 * on. */
typedef struct {
  uint32_t left;
  bool done;
  Arena *arena;
} SimplificationCounter;

static bool is_turn(SimplificationCounter *counter) {
  if (counter->done) return false;
  return counter->done = counter->left-- == 0;
}

static void move_to(Reference *reference, Fallback choice) {
  *reference = (Reference){reference->base, choice.id,   choice.ordinal,
                           choice.tag,      choice.part, choice.literal};
}

static void simplify_reference(Reference *reference, SimplificationCounter *counter) {
  for (size_t i = reference->n_fallback; i-- > 0;) {
    if (!is_turn(counter)) continue;
    move_to(reference, *reference->fallback[i]);
    return;
  }
  if (reference->n_fallback && is_turn(counter)) reference->n_fallback = 0;
  if (reference->literal && reference->literal->bits && is_turn(counter)) {
    reference->literal->bits = 0;
  }
}

static void simplify_field(ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
                           SimplificationCounter *counter) {
  void *member = (char *)message + field->offset;
  if (field->label == PROTOBUF_C_LABEL_REPEATED || field->type == PROTOBUF_C_TYPE_BYTES ||
      strcmp(field->name, "tag") == 0) {
    return;
  }
  if (field->type == PROTOBUF_C_TYPE_STRING) {
    for (size_t i = 0; i < LENGTH(plainest_names); i++) {
      if (strcmp(field->name, plainest_names[i].field) != 0 ||
          strcmp(*(char **)member, plainest_names[i].value) == 0) {
        continue;
      }
      if (is_turn(counter)) {
        *(char **)member = arena_string(counter->arena, plainest_names[i].value);
      }
    }
  } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
    if (*(void **)member && is_turn(counter)) *(void **)member = NULL;
  } else if (field->type == PROTOBUF_C_TYPE_UINT64) {
    if (*(uint64_t *)member && is_turn(counter)) *(uint64_t *)member = 0;
  } else if (field->type != PROTOBUF_C_TYPE_ENUM && *(uint32_t *)member && is_turn(counter)) {
    *(uint32_t *)member = 0;
  }
}

static bool simplify_message(ProtobufCMessage *message, void *context) {
  SimplificationCounter *counter = context;
  if (is_reference(message)) {
    simplify_reference((Reference *)message, counter);
    return !counter->done;
  }
  /* A use's operand number says which operand, and no number is plainer than another. */
  for (unsigned i = 0;
       message->descriptor != &spvmorph__use__descriptor && i < message->descriptor->n_fields;
       i++) {
    simplify_field(message, &message->descriptor->fields[i], counter);
  }
  return !counter->done && message_visit_children(message, simplify_message, counter);
}

uint32_t count_simplifications(const StepMessage *step) {
  SimplificationCounter counter = {UINT32_MAX};
  simplify_message(message_of(step), &counter);
  return UINT32_MAX - counter.left;
}

StepMessage *simplify_step(const StepMessage *step, uint32_t number, Arena *arena) {
  StepMessage *copy = message_copy(&step->base, arena);
  simplify_message(message_of(copy), &(SimplificationCounter){number, false, arena});
  return copy;
}
