/* What a user or a fact says about a shader's inputs. The rest is derived from its interface. */
#ifndef SPVMORPH_RUN_INPUTS_H
#define SPVMORPH_RUN_INPUTS_H

#include "ir/declarations.h"
#include "run/json_values.h"

/* Bytes that replace part of a buffer's or the push constants' derived contents. A buffer that
 * ends in a runtime array ends with its last override, if that reaches the array. So does a texel
 * buffer, which takes four channels of its sampled type for each texel. */
typedef struct {
  bool push_constants;
  Binding binding;
  uint32_t element; /* In an array of descriptors. */
  uint32_t offset, size;
  const uint8_t *bytes;
} BufferOverride;

/* As the user wrote it; it takes the type of the constant that it specializes. */
typedef struct {
  uint32_t id;
  bool is_real;
  int64_t integer; /* A boolean is 0 or 1. */
  double real;
} SpecValue;

typedef struct {
  double least, greatest;
} ValueRange;

enum { MAX_VALUE_RANGES = 8 };

/* Each derived scalar takes one of the ranges, and a value in it. With none, the usual applies. */
typedef struct {
  uint32_t count;
  ValueRange ranges[MAX_VALUE_RANGES];
} Distribution;

/* The integers of storage buffers are data, and all others are parameters. */
typedef enum { SORT_PARAMETERS, SORT_DATA, SORT_FLOATS, SORT_COUNT } ValueSort;

enum { MAX_WORKGROUPS = 65535 };

typedef struct Launch Launch;

/* Zeroed, it says nothing. */
typedef struct {
  Arena arena;
  uint32_t dispatch[3]; /* Workgroups; 0 means 1. */
  uint32_t first_workgroup[3];
  uint32_t image_size; /* The width and height of 2D images with one sample; 0 for the usual. */
  uint32_t mip_levels; /* Of the images that have several; 0 for the usual. */
  uint64_t seed;       /* Selects another set of derived values. */
  Distribution derived[SORT_COUNT];
  uint32_t array_length; /* Of runtime arrays; 0 for one that suits the dispatch. */
  ARRAY(BufferOverride) overrides;
  ARRAY(SpecValue) spec_values;
  /* Another module's launch, or null. A buffer that it has too starts with its length and contents,
   * and is read back as its scalars, whatever types this module declares. An image or a sampler
   * is made for the uses that it has there. */
  const Launch *model;
} Inputs;

static inline bool has_first_workgroup(const Inputs *inputs) {
  return inputs->first_workgroup[0] || inputs->first_workgroup[1] || inputs->first_workgroup[2];
}

/* What an inputs file calls each, such as "floats". */
extern const char *const value_sort_keys[SORT_COUNT];

/* Adds what the JSON says, in the form of docs/running.md. The error gives the place. */
bool inputs_parse(Inputs *inputs, Text *json, Error *error);
bool inputs_from_json(Inputs *inputs, json_t *root, Error *error);
json_t *inputs_json(const Inputs *inputs);
/* Appends one line of JSON, without a line break, that parses to the same inputs. */
void inputs_write(const Inputs *inputs, Text *json);
/* Whether they say nothing. */
bool are_derived(const Inputs *inputs);
void inputs_free(Inputs *inputs);

#endif
