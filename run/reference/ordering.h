/* Which accesses of different invocations are ordered, by the appendix "Memory Model" of the Vulkan
 * specification: releases and acquires for each storage class and scope, availability and
 * visibility. Chains of availability or visibility, which are an optional feature, order nothing.
 */
#ifndef SPVMORPH_RUN_REFERENCE_ORDERING_H
#define SPVMORPH_RUN_REFERENCE_ORDERING_H

#include "run/reference/program.h"

typedef enum { WORKGROUP_MEMORY, BUFFER_MEMORY, IMAGE_MEMORY, MEMORY_CLASSES } MemoryClass;

/* What one invocation knows of the accesses of others. */
typedef struct View View;
/* What has been released through one barrier or atomic location. */
typedef struct SyncPoint SyncPoint;
typedef struct Availability Availability;

/* Zeroed, it has ordered nothing. */
typedef struct {
  uint32_t time; /* Counts releases. */
  Map sync_point_of_location;
  ARRAY(SyncPoint) sync_points;
  Map latest_availability; /* By invocation plus 1. */
  ARRAY(Availability) availabilities;
  Map publishers; /* The workgroups, plus 1, that have released something to the others. */
} Ordering;

/* An access that has been made. */
typedef struct {
  uint32_t invocation, time;
  Access access;
} Event;

/* The narrowest scope that holds both invocations. */
Scope scope_between(const Machine *machine, uint32_t a, uint32_t b);

bool happens_before(const Event *earlier, const Invocation *invocation, MemoryClass memory);
/* Whether an earlier access is location-ordered before the one that the invocation now makes. */
bool is_location_ordered(const Machine *machine, const Event *earlier, const Invocation *invocation,
                         Access access, MemoryClass memory);
/* Whether it was made by an earlier workgroup, which left no way to synchronize with it. */
bool is_beyond_reach(const Machine *machine, const Event *earlier, const Invocation *invocation);

/* The memory scope and semantics of a barrier or an atomic. */
typedef struct {
  Scope scope;
  uint32_t semantics;
} Synchronization;

void synchronize_fence(Machine *machine, Invocation *invocation, Synchronization fence);
/* For an OpControlBarrier. A member may be null. */
void synchronize_barrier(Machine *machine, Invocation *const *members, uint32_t count,
                         const Action *action);
/* False if it has ended the run. */
bool synchronize_atomic(Machine *machine, Invocation *invocation, const Action *action,
                        Synchronization atomic, bool writes);

void view_free(View *view);
void ordering_free(Ordering *ordering);

#endif
