#include "run/reference/ordering.h"

#include "run/reference/machine.h"
#include "run/reference/vector_clock.h"

enum { MAX_CLOCK = 1 << 12, MAX_CLOCK_WORDS = 1 << 26 };
enum {
  ACQUIRING = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |
              SpvMemorySemanticsSequentiallyConsistentMask,
  RELEASING = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
              SpvMemorySemanticsSequentiallyConsistentMask,
};

static const uint32_t class_masks[] = {[WORKGROUP_MEMORY] = SpvMemorySemanticsWorkgroupMemoryMask,
                                       [BUFFER_MEMORY] = SpvMemorySemanticsUniformMemoryMask,
                                       [IMAGE_MEMORY] = SpvMemorySemanticsImageMemoryMask};

#define FOR_EACH_CLASS(memory, semantics)                         \
  for (MemoryClass memory = 0; memory < MEMORY_CLASSES; memory++) \
    if ((semantics)&class_masks[memory])

/* Leaves out the scopes at which nothing can synchronize that a wider one would not. */
#define FOR_EACH_SCOPE(scope, machine, widest)                                                     \
  for (Scope scope = (machine)->program->has_subgroup_ordering ? SCOPE_SUBGROUP : SCOPE_WORKGROUP; \
       scope <= MIN(widest, widest_scope(machine)); scope++)

/* An invocation's accesses before a time, and those of others that it knew of then. */
typedef struct {
  VectorClock *known;
  uint32_t time;
} Release;

/* A fence synchronizes through an atomic only if it names that atomic's storage class too. That
 * class is the first index of `released` and `pending`, and the class that is ordered the second.
 */
struct View {
  VectorClock *known[MEMORY_CLASSES];
  uint32_t learnt_at[MEMORY_CLASSES];           /* When that last changed. */
  VectorClock *visible[MEMORY_CLASSES][SCOPES]; /* What it knew at its last MakeVisible. */
  Release released[MEMORY_CLASSES][MEMORY_CLASSES][SCOPES]; /* By its last fence. */
  VectorClock
      *pending[MEMORY_CLASSES][MEMORY_CLASSES][SCOPES]; /* What its next fence can acquire. */
};

typedef struct {
  VectorClock *clock;
  VectorClock *last_joined; /* Most invocations bring the same one. */
} JoinedClock;

/* It has a clock for each class in each instance of a scope: first the device, then the current
 * workgroup, then each of its subgroups. */
struct SyncPoint {
  ARRAY(JoinedClock) joined_clocks;
  uint32_t workgroup;
};

/* An invocation's MakeAvailable. */
struct Availability {
  uint32_t time;
  Synchronization reach;
  uint32_t previous; /* The same invocation's, plus 1. */
};

static Scope widest_scope(const Machine *machine) {
  return machine->invocation_count > machine->group_size ? SCOPE_DEVICE : SCOPE_WORKGROUP;
}

static uint32_t workgroup_of(const Machine *machine, uint32_t invocation) {
  return invocation / machine->group_size;
}

Scope scope_between(const Machine *machine, uint32_t a, uint32_t b) {
  const uint32_t size = machine->group_size;
  if (a / size != b / size) return SCOPE_DEVICE;
  if (a % size / SUBGROUP_SIZE != b % size / SUBGROUP_SIZE) return SCOPE_WORKGROUP;
  return a == b ? SCOPE_INVOCATION : SCOPE_SUBGROUP;
}

bool happens_before(const Event *earlier, const Invocation *invocation, MemoryClass memory) {
  return earlier->invocation == invocation->number ||
         (invocation->view &&
          earlier->time < clock_time(invocation->view->known[memory], earlier->invocation));
}

static bool was_made_available(const Ordering *ordering, const Event *write, uint32_t by,
                               MemoryClass memory, Scope scope) {
  uint32_t number = map_get(&ordering->latest_availability, write->invocation + 1);
  while (number && ordering->availabilities.items[number - 1].time > write->time) {
    const Availability *made = &ordering->availabilities.items[number - 1];
    if (made->time <= by && made->reach.scope >= scope &&
        (made->reach.semantics & class_masks[memory])) {
      return true;
    }
    number = made->previous;
  }
  return false;
}

bool is_location_ordered(const Machine *machine, const Event *earlier, const Invocation *invocation,
                         Access access, MemoryClass memory) {
  if (earlier->invocation == invocation->number) return true;
  if (!earlier->access.non_private || !access.non_private ||
      !happens_before(earlier, invocation, memory)) {
    return false;
  }
  if (!earlier->access.write) return true;
  const View *view = invocation->view;
  const Scope domain = scope_between(machine, earlier->invocation, invocation->number);
  const uint32_t seen = clock_time(
      access.write || access.scope >= domain ? view->known[memory] : view->visible[memory][domain],
      earlier->invocation);
  return earlier->access.scope >= domain
             ? earlier->time < seen
             : was_made_available(&machine->ordering, earlier, seen, memory, domain);
}

bool is_beyond_reach(const Machine *machine, const Event *earlier, const Invocation *invocation) {
  const uint32_t workgroup = workgroup_of(machine, earlier->invocation);
  return workgroup != workgroup_of(machine, invocation->number) &&
         !map_find(&machine->ordering.publishers, workgroup + 1, NULL);
}

static View *view_of(Invocation *invocation) {
  if (!invocation->view) invocation->view = allocate(1, sizeof(View));
  return invocation->view;
}

static void clear_joined_clocks(SyncPoint *sync_point, uint32_t kept) {
  while (sync_point->joined_clocks.count > kept) {
    JoinedClock *joined_clock = &sync_point->joined_clocks.items[--sync_point->joined_clocks.count];
    clock_assign(&joined_clock->clock, NULL);
    clock_assign(&joined_clock->last_joined, NULL);
  }
}

static JoinedClock *joined_clock_of(const Machine *machine, SyncPoint *sync_point,
                                    const Invocation *invocation, MemoryClass memory, Scope scope) {
  const uint32_t workgroup = workgroup_of(machine, invocation->number);
  if (sync_point->workgroup != workgroup) clear_joined_clocks(sync_point, MEMORY_CLASSES);
  sync_point->workgroup = workgroup;
  const uint32_t instance = scope == SCOPE_DEVICE      ? 0
                            : scope == SCOPE_WORKGROUP ? 1
                                                       : 2 + invocation->local / SUBGROUP_SIZE;
  const uint32_t index = instance * MEMORY_CLASSES + memory;
  if (index >= sync_point->joined_clocks.count) {
    ARRAY_RESIZE(sync_point->joined_clocks, (size_t)index + 1);
  }
  return &sync_point->joined_clocks.items[index];
}

static void send(Machine *machine, SyncPoint *sync_point, const Invocation *invocation,
                 MemoryClass memory, Scope scope, Release release) {
  if (!release.time) return;
  JoinedClock *joined_clock = joined_clock_of(machine, sync_point, invocation, memory, scope);
  if (clock_time(joined_clock->clock, invocation->number) >= release.time) return;
  if (release.known != joined_clock->last_joined) clock_join(&joined_clock->clock, release.known);
  clock_assign(&joined_clock->last_joined, release.known);
  clock_advance(&joined_clock->clock, invocation->number, release.time);
  if (scope == SCOPE_DEVICE) {
    map_put(&machine->ordering.publishers, workgroup_of(machine, invocation->number) + 1, true);
  }
}

static void learn(const Machine *machine, Invocation *invocation, MemoryClass memory,
                  VectorClock *clock) {
  if (!clock) return;
  View *view = view_of(invocation);
  /* A clock that has a later release of this invocation has all that it knows. */
  if (clock_time(clock, invocation->number) > view->learnt_at[memory]) {
    clock_assign(&view->known[memory], clock);
  } else {
    clock_join(&view->known[memory], clock);
  }
  view->learnt_at[memory] = machine->ordering.time;
}

/* Returns the time of the release. */
static uint32_t start_release(Machine *machine, const Invocation *invocation,
                              Synchronization release) {
  Ordering *ordering = &machine->ordering;
  ordering->time++;
  if (release.semantics & SpvMemorySemanticsMakeAvailableMask) {
    const uint32_t previous = map_get(&ordering->latest_availability, invocation->number + 1);
    ARRAY_PUSH(ordering->availabilities, (Availability){ordering->time, release, previous});
    map_put(&ordering->latest_availability, invocation->number + 1, ordering->availabilities.count);
  }
  return ordering->time;
}

static void finish_acquire(Invocation *invocation, Synchronization acquire) {
  View *view = invocation->view;
  if (!view || !(acquire.semantics & SpvMemorySemanticsMakeVisibleMask)) return;
  FOR_EACH_CLASS (memory, acquire.semantics) {
    for (Scope scope = SCOPE_SUBGROUP; scope <= acquire.scope; scope++) {
      clock_assign(&view->visible[memory][scope], view->known[memory]);
    }
  }
}

static void release_at_fence(Machine *machine, Invocation *invocation, Synchronization fence) {
  if (!(fence.semantics & RELEASING)) return;
  View *view = view_of(invocation);
  const uint32_t time = start_release(machine, invocation, fence);
  FOR_EACH_CLASS (through, fence.semantics) {
    FOR_EACH_CLASS (memory, fence.semantics) {
      FOR_EACH_SCOPE (scope, machine, fence.scope) {
        Release *release = &view->released[through][memory][scope];
        clock_assign(&release->known, view->known[memory]);
        release->time = time;
      }
    }
  }
}

static void acquire_at_fence(const Machine *machine, Invocation *invocation,
                             Synchronization fence) {
  if (!(fence.semantics & ACQUIRING) || !invocation->view) return;
  FOR_EACH_CLASS (through, fence.semantics) {
    FOR_EACH_CLASS (memory, fence.semantics) {
      FOR_EACH_SCOPE (scope, machine, fence.scope) {
        VectorClock **pending = &invocation->view->pending[through][memory][scope];
        learn(machine, invocation, memory, *pending);
        clock_assign(pending, NULL);
      }
    }
  }
  finish_acquire(invocation, fence);
}

void synchronize_fence(Machine *machine, Invocation *invocation, Synchronization fence) {
  acquire_at_fence(machine, invocation, fence);
  release_at_fence(machine, invocation, fence);
}

static void arrive(Machine *machine, SyncPoint *sync_point, Invocation *invocation,
                   Synchronization barrier) {
  /* What it acquires from earlier atomics is passed on to the others. */
  synchronize_fence(machine, invocation, barrier);
  for (MemoryClass memory = 0; invocation->view && memory < MEMORY_CLASSES; memory++) {
    FOR_EACH_SCOPE (scope, machine, SCOPE_WORKGROUP) {
      send(machine, sync_point, invocation, memory, scope,
           invocation->view->released[memory][memory][scope]);
    }
  }
}

static void depart(const Machine *machine, SyncPoint *sync_point, Invocation *invocation,
                   Synchronization barrier) {
  for (MemoryClass memory = 0; memory < MEMORY_CLASSES; memory++) {
    FOR_EACH_SCOPE (scope, machine, SCOPE_WORKGROUP) {
      VectorClock *clock = joined_clock_of(machine, sync_point, invocation, memory, scope)->clock;
      /* GLSL's `memoryBarrierBuffer(); barrier();` has no fence after the barrier. */
      if (!machine->program->has_vulkan_memory_model) {
        learn(machine, invocation, memory, clock);
      } else if (clock) {
        clock_join(&view_of(invocation)->pending[memory][memory][scope], clock);
      }
    }
  }
  acquire_at_fence(machine, invocation, barrier);
}

static void channel_free(SyncPoint *sync_point) {
  clear_joined_clocks(sync_point, 0);
  ARRAY_FREE(sync_point->joined_clocks);
}

void synchronize_barrier(Machine *machine, Invocation *const *members, uint32_t count,
                         const Action *action) {
  const Synchronization barrier = {scope_operand(machine, action, 1),
                                   constant_operand(machine, action, 2)};
  SyncPoint sync_point = {0};
  for (uint32_t i = 0; i < count; i++) {
    if (members[i]) arrive(machine, &sync_point, members[i], barrier);
  }
  for (uint32_t i = 0; i < count; i++) {
    if (members[i]) depart(machine, &sync_point, members[i], barrier);
  }
  channel_free(&sync_point);
}

static void receive_through_atomic(const Machine *machine, SyncPoint *sync_point,
                                   Invocation *invocation, Synchronization atomic,
                                   MemoryClass through) {
  for (MemoryClass memory = 0; memory < MEMORY_CLASSES; memory++) {
    FOR_EACH_SCOPE (scope, machine, atomic.scope) {
      VectorClock *clock = joined_clock_of(machine, sync_point, invocation, memory, scope)->clock;
      if ((atomic.semantics & ACQUIRING) && (atomic.semantics & class_masks[memory])) {
        learn(machine, invocation, memory, clock);
      } else if (clock) {
        clock_join(&view_of(invocation)->pending[through][memory][scope], clock);
      }
    }
  }
  finish_acquire(invocation, atomic);
}

static void send_through_atomic(Machine *machine, SyncPoint *sync_point, Invocation *invocation,
                                Synchronization atomic, MemoryClass through) {
  const View *view = view_of(invocation);
  const uint32_t time =
      atomic.semantics & RELEASING ? start_release(machine, invocation, atomic) : 0;
  for (MemoryClass memory = 0; memory < MEMORY_CLASSES; memory++) {
    FOR_EACH_SCOPE (scope, machine, atomic.scope) {
      send(machine, sync_point, invocation, memory, scope,
           time && (atomic.semantics & class_masks[memory])
               ? (Release){view->known[memory], time}
               : view->released[through][memory][scope]);
    }
  }
}

static bool has_fenced(const Invocation *invocation, MemoryClass through) {
  for (Scope scope = SCOPE_SUBGROUP; invocation->view && scope < SCOPES; scope++) {
    if (invocation->view->released[through][through][scope].time) return true;
  }
  return false;
}

static bool open_channel(Machine *machine, const Action *action, uint64_t location, Scope scope) {
  Ordering *ordering = &machine->ordering;
  const uint32_t audience = scope == SCOPE_DEVICE ? machine->invocation_count : machine->group_size;
  if (audience > MAX_CLOCK) {
    return UNSUPPORTED(machine, action, "ordered atomics among more than %d invocations",
                       MAX_CLOCK);
  }
  if (ordering->sync_points.count >= MAX_CLOCK_WORDS / audience) {
    return UNSUPPORTED(machine, action, "ordered atomics at more than %u places",
                       ordering->sync_points.count);
  }
  ARRAY_PUSH(ordering->sync_points, (SyncPoint){0});
  map_put(&ordering->sync_point_of_location, location, ordering->sync_points.count);
  return true;
}

bool synchronize_atomic(Machine *machine, Invocation *invocation, const Action *action,
                        Synchronization atomic, bool writes) {
  if (machine->invocation_count == 1 || invocation->helper) return true;
  Ordering *ordering = &machine->ordering;
  const Cell pointer = *argument(invocation, action, 0);
  const uint64_t location = pair_key(pointer.object, target_of(pointer).offset);
  const MemoryClass through = class_of(&machine->objects.items[pointer.object]);
  if (through == WORKGROUP_MEMORY) atomic.scope = MIN(atomic.scope, SCOPE_WORKGROUP);
  const bool releases =
      writes && ((atomic.semantics & RELEASING) || has_fenced(invocation, through));
  if (!map_find(&ordering->sync_point_of_location, location, NULL)) {
    if (!releases) {
      finish_acquire(invocation, atomic);
      return true;
    }
    if (!open_channel(machine, action, location, atomic.scope)) return false;
  }
  SyncPoint *sync_point =
      &ordering->sync_points.items[map_get(&ordering->sync_point_of_location, location) - 1];
  /* Only a read-modify-write continues a release sequence. */
  if (opcode_at(machine->module, action->at) == SpvOpAtomicStore) {
    clear_joined_clocks(sync_point, 0);
  } else {
    receive_through_atomic(machine, sync_point, invocation, atomic, through);
  }
  if (releases) send_through_atomic(machine, sync_point, invocation, atomic, through);
  return true;
}

void view_free(View *view) {
  for (MemoryClass memory = 0; view && memory < MEMORY_CLASSES; memory++) {
    clock_assign(&view->known[memory], NULL);
    for (Scope scope = SCOPE_SUBGROUP; scope < SCOPES; scope++) {
      clock_assign(&view->visible[memory][scope], NULL);
      for (MemoryClass through = 0; through < MEMORY_CLASSES; through++) {
        clock_assign(&view->released[through][memory][scope].known, NULL);
        clock_assign(&view->pending[through][memory][scope], NULL);
      }
    }
  }
  free(view);
}

void ordering_free(Ordering *ordering) {
  FOR_EACH (SyncPoint, sync_point, ordering->sync_points) channel_free(sync_point);
  ARRAY_FREE(ordering->sync_points);
  ARRAY_FREE(ordering->availabilities);
  map_free(&ordering->sync_point_of_location);
  map_free(&ordering->latest_availability);
  map_free(&ordering->publishers);
}
