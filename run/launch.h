/* All that one entry point is given to run with, on the interpreter or on a driver.
 *
 * Contents are derived from binding, offset and the sort of scalar there, and from nothing else in
 * the module, so a seed and its variants get the same. Integers are small and floats are positive
 * and below 1, which suits most indices, counts and domains. */
#ifndef SPVMORPH_RUN_LAUNCH_H
#define SPVMORPH_RUN_LAUNCH_H

#include "run/image.h"
#include "run/values.h"

typedef enum {
  RESOURCE_UNIFORM_BUFFER,
  RESOURCE_STORAGE_BUFFER,
  RESOURCE_PUSH_CONSTANTS,
  RESOURCE_ADDRESSED, /* Memory that is reached through a physical pointer. */
  RESOURCE_STORAGE_IMAGE,
  RESOURCE_SAMPLED_IMAGE,
  RESOURCE_COMBINED_IMAGE,
  RESOURCE_SAMPLER,
  RESOURCE_OTHER, /* Not modelled, such as an acceleration structure. */
} ResourceKind;

/* Of a variable, or of the elements of an array of descriptors. */
ResourceKind resource_kind(const Module *module, Id variable);
/* How many descriptors a launch gives a variable, also where its array states no length. */
uint32_t descriptor_count(const Values *values, Id variable);

typedef ARRAY(uint8_t) Bytes;

/* One descriptor. The elements of an array of them are consecutive. */
typedef struct {
  ResourceKind kind;
  Binding binding;
  uint32_t element, element_count;
  uint64_t address; /* Of RESOURCE_ADDRESSED. */
  /* A storage image has four channels of its sampled type for each texel, whatever its format.
   * The other images have no bytes: their texels are those of derived_texel. */
  Bytes bytes;
  /* For each byte: the tag of the scalar that starts there, or 0. These scalars do not overlap. */
  Bytes tags;
  uint32_t starts; /* The offsets of the scalars of every alias, or-ed. */
  bool unsized;    /* It ends in a runtime array. */
  Image image;
} Resource;

static inline bool is_writable(const Resource *resource) {
  return resource->kind == RESOURCE_STORAGE_BUFFER || resource->kind == RESOURCE_STORAGE_IMAGE ||
         resource->kind == RESOURCE_ADDRESSED;
}

struct Launch {
  const Module *module;
  const Inputs *inputs;
  Handle entry_point;
  Values values;
  uint32_t local_size[3], dispatch[3]; /* All 1 outside compute shaders. */
  ARRAY(Resource) resources;           /* Those that the entry point uses. */
  Map resource_of_variable;            /* The first, for an array. Aliases share theirs. */
  Map layout_of_variable;
  uint64_t total_bytes; /* Of the resources. */
  bool has_aliases;
};

/* On failure the outcome says why, and the launch needs freeing all the same. */
bool launch_init(Launch *launch, const Module *module, Handle entry_point, const Inputs *inputs,
                 Outcome *outcome);
void launch_free(Launch *launch);
/* Whether the function is in the entry point's call tree. */
bool is_reached(const Launch *launch, Id function);

/* Gives a scalar of a buffer or a region its tag and these bits. Where aliases overlap, the first
 * one's scalars stand, and what they leave of this one is read back byte by byte. */
void declare_scalar(Resource *resource, const Layout *leaf, uint32_t offset, uint64_t bits);

/* The derived value of a scalar or a physical pointer. `place` tells it from all others. */
uint64_t derived_scalar(const Launch *launch, const Layout *leaf, uint64_t place,
                        uint32_t largest_integer);
enum { LARGEST_PARAMETER = 3, LARGEST_DATUM = 31 };
/* Physical pointers point to the starts of separate regions of this size. */
enum { REGION_SIZE = 1 << 14 };

/* What collect_outputs knows about a byte. */
enum { BYTE_WRITTEN = 1, BYTE_IRRELEVANT = 2 };

/* Adds to the outcome the scalars of a resource that changed or are flagged. `final` has the form
 * of Resource.bytes. `flags` has an entry for each byte, or is null. Sort the outcome afterwards.
 */
void collect_outputs(const Resource *resource, const uint8_t *final, const uint8_t *flags,
                     Outcome *outcome);

/* Adds a patch that gives a scalar of a uniform buffer these bits. Fails if the inputs already
 * give it others. */
bool pin_uniform(Inputs *inputs, const Module *module, const Part *part, uint64_t bits,
                 Error *error);

#endif
