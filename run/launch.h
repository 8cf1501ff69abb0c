/* All that one entry point is given to run with, on the interpreter or on a driver.
 *
 * Contents are derived from binding, offset and the sort of scalar there, and from nothing else in
 * the module, so a seed and its variants get the same. Integers are small and floats are positive
 * and below 1, which suits most indices, counts and domains. */
#ifndef SPVMORPH_RUN_LAUNCH_H
#define SPVMORPH_RUN_LAUNCH_H

#include "run/resource.h"
#include "run/values.h"

/* Of the interpreter, and of a device that can be asked for it. */
enum { SUBGROUP_SIZE = 8 };

static inline bool has_other_subgroups(const DeviceLimits *device) {
  return device->least_subgroup &&
         (device->least_subgroup != SUBGROUP_SIZE || device->greatest_subgroup != SUBGROUP_SIZE);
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
  Map image_uses;       /* This module's own, where those of a resource may be the model's. */
  uint64_t total_bytes; /* Of the resources. */
  bool has_aliases;
};

/* On failure the outcome says why, and the launch needs freeing all the same. */
bool launch_init(Launch *launch, const Module *module, Handle entry_point, const Inputs *inputs,
                 Outcome *outcome);
void launch_free(Launch *launch);
/* Whether the function is in the entry point's call tree. */
bool is_reached(const Launch *launch, Id function);

void read_local_size(Values *values, Handle entry_point, uint32_t size[3]);

/* Whether the module can learn how large its subgroups are, or who is in them. */
bool uses_subgroups(const Module *module);

/* How many descriptors a launch gives a variable, also where its array states no length. */
uint32_t descriptor_count(const Values *values, Id variable);

/* The derived value of a scalar or a physical pointer. `place` tells it from all others. */
uint64_t derived_scalar(const Launch *launch, const Layout *leaf, uint64_t place,
                        uint32_t largest_integer);
enum { LARGEST_PARAMETER = 3, LARGEST_DATUM = 31 };
/* Physical pointers point to the starts of separate regions of this size. */
enum { REGION_SIZE = 1 << 14 };

/* Adds an override that gives a scalar of a uniform buffer these bits. Fails if the inputs already
 * give it others. */
bool pin_uniform(Inputs *inputs, const Module *module, const Part *part, uint64_t bits,
                 Error *error);

#endif
