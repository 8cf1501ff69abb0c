/* A module on its way from seed to variant: with its facts, and where each instruction
 * came from. */
#ifndef SPVMORPH_TRANSFORMS_CORE_VARIANT_H
#define SPVMORPH_TRANSFORMS_CORE_VARIANT_H

#include "base/map.h"
#include "facts/facts.h"
#include "facts/load.h"
#include "facts/marks.h"
#include "ir/declarations.h"
#include "proto/message.h"

/* The step that made an instruction, and which of its instructions it is: the opcode, plus 65536
 * for each earlier one with that opcode. A part thus keeps its number when the step needs more or
 * less preparation. Types and constants have no origin, since any step may be the first to need
 * one. */
typedef struct {
  uint32_t tag, part;
} Origin;

typedef struct {
  bool allowed;
  Binding binding;
  Id variable; /* 0 until a step uses it. */
} ScratchBuffer;

/* It points into itself, so copy it only with variant_copy. */
typedef struct {
  Module module;
  Facts facts;
  ARRAY(Origin) origins; /* By handle. */
  Map made;              /* From an origin to its handle. Part 0 marks a tag as taken. */
  Words globals;         /* The global values and variables that a step can refer to. */
  ScratchBuffer scratch;
  Words allowed_capabilities; /* Those that a step may add. */
  bool inexact;               /* Steps may change the low bits of floats that outputs depend on. */
  bool may_add_non_semantic;  /* Steps may add NON_SEMANTIC_EXTENSION. */
  bool keeps_debug_info;      /* See transforms/shared/debug_info.h. */
  /* Hashes of stored donors that proved valid. A cache, which variant_copy leaves as it is. */
  Map valid_donors;
} Variant;

/* The seed must be valid. The variant needs freeing even on failure. */
bool variant_init(Variant *variant, const Words *seed, Environment environment, StatedFacts facts,
                  Text *warnings, Error *error);
/* `copy` is zeroed or a variant, whose storage is reused. */
void variant_copy(Variant *copy, const Variant *variant);
void variant_free(Variant *variant);

/* It has no capability, and so is allowed under its own name. */
#define NON_SEMANTIC_EXTENSION "SPV_KHR_non_semantic_info"

/* Whether allow_capability knows the name. */
bool is_capability_name(const char *name);
/* Lets steps add a capability. Appends a line to `warnings` instead if this module cannot have it.
 */
void allow_capability(Variant *variant, const char *name, Text *warnings);
/* Whether it is allowed, or comes with one that is. */
bool may_gain_capability(const Variant *variant, uint32_t capability);

/* Numbers a part that the running step has made by `name`, not by its position. A step that copies
 * code needs this, because how much it copies depends on other steps. */
void variant_name_part(Variant *variant, Handle made, uint64_t name);
/* The name for a copy of an instruction: a hash of the reference to it. */
uint64_t name_of_copy(const Variant *variant, Handle source);

/* Takes in the instructions that a step made, which are those from handle `first` on. */
void variant_record_step(Variant *variant, uint32_t tag, Handle first);

static inline Origin origin_of(const Variant *variant, Handle handle) {
  return handle < variant->origins.count ? variant->origins.items[handle] : (Origin){0};
}

static inline bool is_tag_taken(const Variant *variant, uint32_t tag) {
  return !tag || map_find(&variant->made, pair_key(tag, 0), NULL);
}

#endif
