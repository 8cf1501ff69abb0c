/* Makes whole programs that are valid for Vulkan, free of undefined behaviour, and exact in their
 * results. The same options give the same words on every machine. */
#ifndef SPVMORPH_FUZZ_ENGINE_SYNTHESIS_SYNTHESIZE_H
#define SPVMORPH_FUZZ_ENGINE_SYNTHESIS_SYNTHESIZE_H

#include "ir/calls.h"
#include "ir/grammar.h"

/* Wherever a module's path is expected, a name that starts with this may stand. */
#define SYNTHETIC_PREFIX "synthetic:"

enum { SMALLEST_PROGRAM = 50, LARGEST_PROGRAM = 5000 };

/* What a program has much of. */
typedef enum {
  POLICY_ANY,
  POLICY_FOLDING,
  POLICY_ARITHMETIC,
  POLICY_SPECIALIZATION,
  POLICY_LOOPS,
  POLICY_AGGREGATES,
  POLICY_POINTERS,
  POLICY_CONTROL_FLOW,
  POLICY_ATOMICS,
  POLICY_SUBGROUPS,
  POLICY_IMAGES,
  POLICY_COUNT
} Policy;

/* What is left zero is drawn from the seed. Without a seed, they stand for a family of programs. */
typedef struct {
  bool has_seed;
  uint64_t seed;
  Policy policy;
  uint32_t stage;        /* A Stage. */
  uint32_t size;         /* In instructions. It is met roughly. */
  uint32_t version;      /* The latest of SPIR-V that it may have. */
  uint64_t capabilities; /* That it may use besides Shader; see permit_capability. */
  bool non_semantic;     /* It may have the extension for debug information. */
} SynthesisOptions;

/* Replaces `words`. */
void synthesize(SynthesisOptions options, Words *words);
/* The size that the program will roughly have. It costs next to nothing. */
uint32_t intended_size(SynthesisOptions options);

/* Lets programs use the capability, and those that it implies, if they have a use for them. The
 * name may also be that of the extension for debug information. */
void permit_capability(SynthesisOptions *options, const char *name);
void permit_all_capabilities(SynthesisOptions *options);
/* Keeps programs valid in the environment, whose target may be null. Fails if none would be. */
bool fit_environment(SynthesisOptions *options, Environment environment, Error *error);
/* Options for the same program, with its policy, and without the capabilities that it did not
 * draw. */
SynthesisOptions settle_options(SynthesisOptions options);

/* Names, such as "synthetic:loops,fragment,size=300,7,Int64,spv1.3". */

extern const Enumerant policy_names[], synthesized_stage_names[];

/* False for a file of that name. */
bool is_synthetic_name(const char *path);
/* Adds what a name says to the options. */
bool parse_synthetic_name(const char *name, SynthesisOptions *options, Error *error);
void append_synthetic_name(SynthesisOptions options, Text *name);
/* The options of each corpus entry that a name stands for: one for each policy, unless it has a
 * policy or a seed. Returns how many there are. */
uint32_t split_by_policy(SynthesisOptions options, SynthesisOptions entries[POLICY_COUNT]);
/* The length of the start of a seed's name that the seeds of one family share. It is all of a name
 * that is not synthetic. */
size_t family_name_length(const char *name);

#endif
