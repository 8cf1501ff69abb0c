/* What a kind's function works with, and its pickers for plain fields.
 *
 * A kind both chooses and applies. It gets each field from a picker, with a predicate. When
 * generating, the picker samples a candidate and writes it to the message. When replaying, it
 * resolves the stored field and tests the same predicate. A kind makes all its picks before its
 * first write, and returns false, with nothing changed, if one fails. It may generate with a
 * narrower predicate, but only as a preference: all that safety needs is tested on replay too. */
#ifndef SPVMORPH_TRANSFORMS_CORE_STEP_H
#define SPVMORPH_TRANSFORMS_CORE_STEP_H

#include "base/random.h"
#include "transforms/core/variant.h"

/* Other modules, which a step may take code from while it is generated. */
typedef struct {
  /* Replaces `module` by the valid one that a random choice stands for. False if there are none. */
  bool (*draw)(void *context, uint64_t choice, Words *module);
  void *context;
} Donors;

typedef struct {
  Variant *variant;
  Module *module;
  Facts *facts;
  Random *random;       /* Null when replaying. */
  Arena *arena;         /* For the message, when generating. */
  const Donors *donors; /* May be null. */
  const void *refused;  /* The field whose pick failed last. */
  bool breaks_claim;
} Step;

/* A line of a family's kinds.def. Including that file declares the family's kinds and their
 * messages; the catalogue redefines this to make its tables. */
#define KIND(name, Message, weight, summary) \
  typedef Spvmorph__##Message Message;       \
  bool name(Step *step, Message *message);

/* These two take a mutable step, and predicates get a constant one. So no predicate can answer in
 * one way when generating and in another when replaying. */
static inline bool is_generating(Step *step) { return step->random != NULL; }

/* Always false when replaying. */
static inline bool by_chance(Step *step, uint32_t percent) {
  return is_generating(step) && random_chance(step->random, percent);
}

/* Blames a field of the message. Always false. */
static inline bool refuse(Step *step, const void *field) {
  step->refused = field;
  return false;
}

/* Says that the step, if it is built as picked, makes a claim of the seed's false: that a value is
 * uniform, or that iterations are independent. It is then taken back whole, and `field` is blamed
 * unless it is null. Few seeds claim anything, so kinds need not foresee this in their picks. */
static inline void break_claim(Step *step, const void *field) {
  step->breaks_claim = true;
  step->refused = field;
}

/* Returns the flag, which is generated true `percent` times in a hundred. */
bool pick_flag(Step *step, protobuf_c_boolean *field, uint32_t percent);

typedef bool NumberTest(const Step *step, uint32_t number, const void *context);
typedef uint32_t NumberSource(Random *random);
/* `field` is a uint32 or an enum. */
bool pick_number(Step *step, void *field, NumberSource *draw, NumberTest *accepts,
                 const void *context, uint32_t *number);

/* A row starts with its name, a `const char *`, which is stored and so must never change. */
typedef struct {
  const void *rows;
  size_t count, row_size;
} Table;
#define TABLE(rows) ((Table){rows, LENGTH(rows), sizeof((rows)[0])})

typedef bool RowTest(const Step *step, const void *row, const void *context);
/* Returns the row, or null. `accepts` may be null. */
const void *pick_row(Step *step, char **field, Table table, RowTest *accepts, const void *context);

/* Visits the numbers below a count, each once, in a random order. */
typedef struct {
  uint32_t count, left, position, stride;
} Permutation;

Permutation permutation_start(Random *random, uint32_t count);
/* Shuffled when generating, and ascending when replaying. */
Permutation search_order(Step *step, uint32_t count);

static inline bool permutation_next(Permutation *permutation, uint32_t *number) {
  if (!permutation->left) return false;
  permutation->left--;
  *number = permutation->position;
  permutation->position += permutation->stride;
  if (permutation->position >= permutation->count) permutation->position -= permutation->count;
  return true;
}

#endif
