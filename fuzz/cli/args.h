/* What a command line says, as one type for each command, made of the groups that commands share.
 * Every command's type starts with CommonArgs. option_table.c ties the options to these members. */
#ifndef SPVMORPH_FUZZ_CLI_ARGS_H
#define SPVMORPH_FUZZ_CLI_ARGS_H

#include "fuzz/engine/donors.h"
#include "fuzz/engine/generate.h"
#include "fuzz/targets/process.h"
#include "fuzz/targets/target.h"

enum { DEFAULT_FUZZ_STEPS = 100 };
#define ALL_STEPS INT64_MAX

typedef ARRAY(const char *) Arguments;

typedef struct {
  bool given;
  uint64_t value;
} OptionalSeed;

typedef struct {
  bool given;
  Binding value;
} OptionalBinding;

typedef struct {
  bool given, has[KIND_COUNT];
} KindList;

typedef struct {
  uint32_t index, count;
} Shard;

typedef struct {
  char **inputs;
  size_t input_count;
  bool help, version, json, quiet;
  bool as_spirv_fuzz; /* From `compat`: it names files and passes over facts as that tool does. */
} CommonArgs;

typedef struct {
  KindList only, except;
  OptionalBinding scratch_buffer;
  Arguments capabilities, donors;
  bool inexact, inputs_supplied;
} GenerationArgs;

/* From here on, a number without a default is 0 if it is not given. */
typedef struct {
  Arguments names;
  MessagePatterns patterns;
  uint32_t megabytes;
} TargetArgs;

typedef struct {
  CommonArgs common;
  Environment environment;
  Validation validation;
  OptionalSeed seed;
  GenerationArgs generation;
  TargetArgs targets;
  Arguments corpora, known;
  const char *junit;
  double timeout, seconds, total_seconds, minimize_seconds;
  uint64_t variants;
  uint32_t jobs, steps, stage, max_growth;
  Shard shard;
  bool fail_on_finding, no_minimize, no_learning;
} CampaignArgs;

typedef struct {
  CommonArgs common;
  const char *page, *junit;
  bool names;
} ReportArgs;

typedef struct {
  CommonArgs common;
  Arguments targets;
  const char *junit;
  double timeout;
  uint32_t megabytes;
} RecheckArgs;

typedef struct {
  CommonArgs common;
  const char *output;
  Environment environment;
  const char *facts;
  Validation validation;
  OptionalSeed seed;
  GenerationArgs generation;
  uint32_t steps, threads;
  double timeout;
  bool all_kinds, for_wgsl; /* From `compat`. */
} FuzzArgs;

typedef struct {
  CommonArgs common;
  const char *output;
  Environment environment;
  const char *facts, *module;
  Validation validation;
  uint32_t threads;
  int64_t range;
  bool strict;
} ReplayArgs;

/* What `shrink` and `reduce` share. */
typedef struct {
  CommonArgs common;
  const char *output;
  Environment environment;
  TargetArgs targets;
  const char *inputs_file;
  char *const *test; /* What follows --, ending with null. */
  double timeout;
  uint32_t jobs, repeats;
  uint64_t max_tests; /* This and the prefix are from `compat`. */
  const char *candidate_prefix;
} MinimizeArgs;

typedef struct {
  MinimizeArgs minimize;
  const char *facts, *module;
  Validation validation;
} ShrinkArgs;

typedef struct {
  MinimizeArgs minimize;
  bool keep_defined;
} ReduceArgs;

typedef struct {
  CommonArgs common;
  const char *output;
  Environment environment;
  OptionalSeed seed;
  Arguments capabilities;
  uint32_t policy, stage, size; /* As in SynthesisOptions. */
} SynthesizeArgs;

typedef enum { ON_REFERENCE, ON_VULKAN, ON_VULKAN_COMPILE } Executor;

typedef struct {
  CommonArgs common;
  const char *facts, *inputs_file, *found_inputs_file, *device, *entry_point;
  const char *output, *results_to_check; /* The output is that of --results, or of `export`. */
  Environment environment;
  Executor on;
  uint64_t budget;
  double timeout;
} RunArgs;

typedef struct {
  CommonArgs common; /* The inputs are the module, and then the words of the test, then null. */
  const char *output, *to_replay, *to_shrink, *donors, *candidate_prefix;
  Environment environment;
  OptionalSeed seed;
  uint32_t steps;
  int64_t range;
  uint64_t max_tests;
  bool all_kinds, for_wgsl;
} CompatArgs;

static inline bool prints_text(const CommonArgs *args) { return !args->json && !args->quiet; }

/* From --only, --except and --donors, whose files, but for `except`, go into the empty set. */
bool choose_generation(const GenerationArgs *args, const char *except, GenerateOptions *generation,
                       DonorSet *donors, Error *error);
/* --seed, or else a random one. */
uint64_t choose_random_seed(OptionalSeed chosen);
/* --timeout and --memory-limit, or their defaults. */
Limits target_limits(const TargetArgs *args, double timeout);
/* --jobs, or else one for each processor that this process may use. */
uint32_t job_count(uint32_t jobs);

#endif
