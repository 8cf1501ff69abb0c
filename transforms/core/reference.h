/* References to instructions and values that survive the deletion of other steps. */
#ifndef SPVMORPH_TRANSFORMS_CORE_REFERENCE_H
#define SPVMORPH_TRANSFORMS_CORE_REFERENCE_H

#include "transforms/core/step.h"

/* An id of the module, or a literal that is interned only when a step uses it. */
typedef struct {
  Id id, type; /* Both 0 for a literal. */
  Numeric numeric;
  uint64_t bits; /* Of a literal. */
} Value;

static inline Value literal_value(Numeric numeric, uint64_t bits) {
  return (Value){.numeric = numeric, .bits = bits & width_mask(numeric.width)};
}

/* A constant that a step made comes back as a literal. False for what no reference can name. */
bool value_at(const Step *step, Handle handle, Value *value);
/* This may write to the module. */
Id value_id(Step *step, Value value);

static inline bool is_defined(const Step *step, Value value) {
  return !value.id || facts_say(step->facts, value.id, FACT_DEFINED);
}

static inline bool is_irrelevant(const Step *step, Value value) {
  return facts_say(step->facts, value.id, FACT_IRRELEVANT);
}

/* Whether a value may be used several times, and give the same bits in each. An irrelevant one may
 * be replaced in one use alone. */
static inline bool is_steady(const Step *step, Value value) {
  return is_defined(step, value) && !is_irrelevant(step, value);
}

/* A literal, or a constant that can stand where SPIR-V asks for an OpConstant. */
Bits constant_of(const Step *step, Value value);

static inline bool can_refer_to(const Step *step, Handle handle) {
  return handle && !instruction_at(step->module, handle)->removed &&
         (is_from_seed(step->module, handle) || origin_of(step->variant, handle).tag);
}

/* Each adds a choice to a reference: its target if it is null, else a fallback. */
void refer_to_instruction(Step *step, Reference **reference, Handle handle);
void refer_to_value(Step *step, Reference **reference, Value value);

/* A reference's choices are its target and then its fallbacks. A null one has none. */
static inline size_t choice_count(const Reference *reference) {
  return reference ? reference->n_fallback + 1 : 0;
}
/* 0 if the choice is a literal, or what it names is gone. */
Handle resolve_instruction(const Step *step, const Reference *reference, size_t choice);
bool resolve_value(const Step *step, const Reference *reference, size_t choice, Value *value);

#endif
