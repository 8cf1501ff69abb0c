/* One small shader, in the stage of a test's choice, with shared memory of each sort. */
#ifndef SPVMORPH_TESTS_SUPPORT_STAGE_SEED_H
#define SPVMORPH_TESTS_SUPPORT_STAGE_SEED_H

#include "tests/support/fixture.h"

typedef enum { COMPUTE, VERTEX, FRAGMENT, MESH } TestStage;

/* Its ids. BUFFER is a {u32, u32[4], u64, f32}; the u64 is a u32 unless `wide` is set. What is
 * about Workgroup memory is there only in compute and mesh shaders. */
enum {
  DEAD_BLOCK = 5,
  BUFFER = 10,
  SHARED, /* {u32, u32}, in Workgroup memory. */
  LOCAL,  /* A u32 in Function memory. */
  IMAGE,  /* 2D and R32ui, like the next two. */
  READ_ONLY_IMAGE,
  UNUSED_IMAGE,
  INDEX, /* A defined u32 below 4. */
  LANE,  /* LocalInvocationIndex. */
  FIRST_POINTER = 20,
  ELEMENT_POINTER, /* To element INDEX of BUFFER's array. */
  SHARED_POINTER,
  BUFFER_LOAD = 30, /* Of FIRST_POINTER. */
  BUFFER_ATOMIC,    /* On ELEMENT_POINTER. */
  LOCAL_LOAD,
  SHARED_LOAD, /* Of all of SHARED. */
  VOLATILE_LOAD,
  DEAD = 40,
  DEAD_LOAD, /* Of FIRST_POINTER. */
  LIVE,
};

/* Any member may be left out. */
typedef struct {
  TestStage stage;
  bool wide;
  const char *capabilities, *annotations;
  const char *code;  /* Before LIVE. */
  const char *facts; /* More of them, each after a comma. */
  const char *target_env;
  const char *allowed; /* A capability. */
} StageSeed;

Fixture *start_stage(StageSeed seed);

/* The ordinal of the seed's OpStore to that pointer. Each stores INDEX. */
uint32_t store_to(const Fixture *fixture, Id pointer);

#define IRRELEVANT_POINTEE(id) ", {'pointeeValueIsIrrelevantFact': {'pointerId': " #id "}}"

#endif
