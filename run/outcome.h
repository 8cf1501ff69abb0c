/* What running one entry point gave. */
#ifndef SPVMORPH_RUN_OUTCOME_H
#define SPVMORPH_RUN_OUTCOME_H

#include "ir/types.h"

typedef enum {
  VERDICT_DEFINED, /* It ran to its end. Only this verdict comes with outputs. */
  VERDICT_UNDEFINED_BEHAVIOUR,
  VERDICT_FALSE_FACT,
  VERDICT_OUT_OF_BUDGET,
  VERDICT_UNSUPPORTED,
  /* From a driver. */
  VERDICT_CRASH,
  VERDICT_HANG,
  VERDICT_REJECTED,
} Verdict;

/* Whether a verdict is against the module or the driver, rather than a limit of ours. */
static inline bool is_fault(Verdict verdict) {
  return verdict != VERDICT_DEFINED && verdict != VERDICT_OUT_OF_BUDGET &&
         verdict != VERDICT_UNSUPPORTED;
}

/*                        first          second      element        offset
 *   SPACE_BUFFER         set            binding     descriptor     byte
 *   SPACE_IMAGE          set            binding     descriptor     texel * 4 + channel
 *   SPACE_ADDRESS        address's high and low word               byte
 *   SPACE_LOCATION       location       blend index invocation     component
 *   SPACE_BUILT_IN       built-in                   invocation     scalar
 *   SPACE_DISCARDED                                 invocation */
typedef enum {
  SPACE_BUFFER,
  SPACE_IMAGE,
  SPACE_ADDRESS,
  SPACE_LOCATION,
  SPACE_BUILT_IN,
  SPACE_DISCARDED
} Space;

typedef struct {
  Space space;
  uint32_t first, second, element, offset;
} Site;

int compare_sites(const Site *a, const Site *b);
/* Appends words such as "set 0, binding 1, offset 16". */
void describe_site(const Site *site, Text *text);

/* One scalar. */
typedef struct {
  Site site;
  Numeric numeric;
  uint64_t bits;
  /* What it would hold had nobody written it. A stage's output would hold nothing. */
  bool has_initial;
  uint64_t initial;
  bool irrelevant;      /* A fact says so. It is then listed whether or not it was written. */
  bool order_dependent; /* Another order of the invocations gives another value. */
  /* How far from it a legal implementation's value can be: 0 if it is exact or nobody looked, and
   * infinity if it can be anything, or be absent. */
  float error;
  bool either_sign; /* If it is a zero. */
} Output;

static inline Output discard_output(uint32_t invocation) {
  return (Output){{SPACE_DISCARDED, .element = invocation}, BOOL, 1, true};
}

/* Where a device may differ from the interpreter. Zeroed, they are the interpreter's own. */
typedef struct {
  uint32_t sub_texel_bits, mipmap_bits;
  uint32_t least_subgroup, greatest_subgroup; /* The sizes that the pipeline may have. */
  float greatest_bias;                        /* Of a level of detail. */
} DeviceLimits;

/* Zeroed, it is a defined run with no outputs. */
typedef struct {
  Verdict verdict;
  Error reason;
  Handle culprit;        /* The instruction that the reason is about, or 0. */
  bool malformed;        /* The culprit is wrong whether or not it runs, or its result is used. */
  ARRAY(Output) outputs; /* What was written or is irrelevant, sorted by site. */
  uint64_t executed;     /* Instructions, on the interpreter. */
  DeviceLimits device;   /* On a driver. */
} Outcome;

/* Sets the verdict and its reason, unless the outcome has one already. Always false. */
bool conclude(Outcome *outcome, Verdict verdict, Handle culprit, const char *format, ...)
    PRINTF_LIKE(4, 5);
bool has_order_dependent_output(const Outcome *outcome);
/* Null if the site is not listed. */
const Output *find_output(const Outcome *outcome, const Site *site);
void outcome_sort(Outcome *outcome);
void outcome_free(Outcome *outcome);

/* Walks two outcomes' outputs together. Where only one lists a site, the other's output is made up
 * from the initial value, or else is absent. */
typedef struct {
  const Outcome *outcomes[2];
  uint32_t next[2];
  Output outputs[2];
  bool present[2];
} Pairing;

/* Start with (Pairing){{a, b}}. False after the last site. */
bool next_pair(Pairing *pairing);

#endif
