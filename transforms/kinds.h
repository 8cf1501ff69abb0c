/* The catalogue of all kinds of step, and generating or applying one step. */
#ifndef SPVMORPH_TRANSFORMS_KINDS_H
#define SPVMORPH_TRANSFORMS_KINDS_H

#include "transforms/kinds.def"
#undef KIND

typedef enum {
#define KIND(name, Message, weight, summary) KIND_##Message,
#include "transforms/kinds.def"
#undef KIND
  KIND_COUNT
} KindIndex;

typedef struct {
  const char *name, *summary;
  uint32_t weight;
  const ProtobufCMessageDescriptor *descriptor;
  bool (*run)(Step *step, void *message);
} Kind;

extern const Kind kinds[KIND_COUNT];

/* Null if there is no such kind, or the step is empty. */
const Kind *kind_named(const char *name);
const Kind *kind_of(const StepMessage *step);
/* The step must have a kind. */
ProtobufCMessage *message_of(const StepMessage *step);
uint32_t tag_of(const StepMessage *step);

/* No step applies once the id bound nears its limit. */
bool has_room_for_step(const Variant *variant);

/* Tries once to choose and apply a step. Returns it, or null with nothing changed.
 * `donors` may be null. */
StepMessage *generate_step(const Donors *donors, Variant *variant, const Kind *kind, Random *random,
                           Arena *arena);

/* Applies a step if its precondition holds. Otherwise it changes nothing, and sets `refusal`,
 * which may be null, to the name of the field at fault. */
bool apply_step(Variant *variant, const StepMessage *step, const char **refusal);

#endif
