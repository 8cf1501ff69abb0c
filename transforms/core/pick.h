/* Pickers for places, values and uses. When generating they favour what recent steps made. */
#ifndef SPVMORPH_TRANSFORMS_CORE_PICK_H
#define SPVMORPH_TRANSFORMS_CORE_PICK_H

#include "ir/builder.h"
#include "transforms/core/reference.h"

/* A position in a reachable block, before an instruction. */
typedef struct {
  Handle before;
  Id block, function;
  bool dead;
} Place;

static inline Builder builder_at(const Step *step, Place place) {
  return (Builder){step->module, place.before};
}

/* False unless the instruction is in a reachable block that steps may change. */
bool locate_place(const Step *step, Handle before, Place *place);

typedef bool PlaceTest(const Step *step, Place place, const void *context);

/* Picks a place where instructions may be inserted. `accepts` may be null. */
bool pick_place(Step *step, Reference **field, PlaceTest *accepts, const void *context,
                Place *place);

typedef bool OpcodeTest(SpvOp opcode);

/* Picks an instruction to rewrite, often one of the seed's, and gives the place before it. */
bool pick_instruction(Step *step, Reference **field, OpcodeTest *has_opcode, PlaceTest *accepts,
                      const void *context, Place *place);

typedef bool ValueTest(const Step *step, Place place, Value value, const void *context);

/* Any member may be left out. */
typedef struct {
  Id type;         /* The type that the value must have; or, for one that is not declared: */
  Numeric numeric; /* this. */
  Numeric literal; /* The type of literal to try where any type will do. */
  bool is_pointer; /* Only speeds up the search for what `accepts` wants. */
  ValueTest *accepts;
  ValueTest *prefers; /* Steers generation only. */
  const void *context;
} ValueRule;

/* Picks a literal, or a plain value or pointer that is available at the place. */
bool pick_value(Step *step, Reference **field, Place place, ValueRule rule, Value *value);

/* is_steady, for a ValueRule. */
bool is_steady_value(const Step *step, Place place, Value value, const void *context);
/* Data for memory that is irrelevant, or for dead code. In live code it must be defined. */
bool is_harmless_data(const Step *step, Place place, Value value, const void *context);
/* Picks such data, often irrelevant itself, so that steps feed one another. */
bool pick_data(Step *step, Reference **field, Place place, Id type, Numeric numeric, Value *value);

/* For pickers that search in their own way. */
bool is_offered(const Step *step, Place place, ValueRule rule, Value value);
bool sample_value(Step *step, Place place, ValueRule rule, Value *value);
void store_value(Step *step, Reference **field, Place place, ValueRule rule, Value value);
Value random_literal(Random *random, Numeric numeric);

/* An id operand of an instruction in a reachable block. */
typedef struct {
  Handle user;
  uint32_t index;
  Id id;
  Place place; /* Where a replacement can be made: for a phi, in the predecessor. */
} Use;

typedef bool UseTest(const Step *step, Use use);

/* `prefers` may be null. */
bool pick_use(Step *step, UseMessage **field, UseTest *accepts, UseTest *prefers, Use *use);

#endif
