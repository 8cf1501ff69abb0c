/* Finding data races. Two accesses race if one writes, nothing orders them, and they are not both
 * atomics within each other's scope.
 *
 * It errs towards silence: only a few accesses are remembered for each place, and a release or an
 * acquire is taken to order all memory, for everyone. */
#include "run/reference/machine.h"

enum { RECORDS_PER_GRANULE = 4, GRANULES_PER_PAGE = 256 };
enum { MAX_CLOCK = 1 << 12, MAX_CLOCK_WORDS = 1 << 26 };
enum {
  ACQUIRING = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |
              SpvMemorySemanticsSequentiallyConsistentMask,
  RELEASING = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
              SpvMemorySemanticsSequentiallyConsistentMask,
};

struct Record {
  Handle at; /* 0 if the record is free. */
  uint32_t time;
  unsigned invocation : 24, scope : 4, write : 1, atomic : 1;
};

static uint32_t time_in(const Clock *clock, uint32_t invocation) {
  return invocation < clock->count ? clock->items[invocation] : 0;
}

static bool shares_workgroup(const Machine *machine, const Invocation *invocation, uint32_t other) {
  return other - (invocation->number - invocation->local) < machine->group_size;
}

static bool shares_subgroup(const Machine *machine, const Invocation *invocation, uint32_t other) {
  return shares_workgroup(machine, invocation, other) &&
         (other - (invocation->number - invocation->local)) / SUBGROUP_SIZE ==
             invocation->local / SUBGROUP_SIZE;
}

static bool is_ordered(const Machine *machine, const Record *earlier, const Invocation *invocation,
                       MemoryClass memory) {
  const uint32_t other = earlier->invocation;
  return other == invocation->number ||
         (earlier->time < machine->workgroup.before[memory] &&
          shares_workgroup(machine, invocation, other)) ||
         (earlier->time < machine->subgroups[invocation->local / SUBGROUP_SIZE].before[memory] &&
          shares_subgroup(machine, invocation, other)) ||
         earlier->time < time_in(&invocation->clock, other) ||
         earlier->time < time_in(&machine->group_clock, other);
}

static bool is_in_scope(const Machine *machine, uint32_t scope, const Invocation *invocation,
                        uint32_t other) {
  if (scope == SpvScopeWorkgroup) return shares_workgroup(machine, invocation, other);
  if (scope == SpvScopeSubgroup) return shares_subgroup(machine, invocation, other);
  return scope != SpvScopeInvocation && scope != SpvScopeShaderCallKHR;
}

static bool conflict(const Machine *machine, const Record *earlier, const Record *later,
                     const Invocation *invocation) {
  return (earlier->write || later->write) &&
         !(earlier->atomic && later->atomic &&
           is_in_scope(machine, earlier->scope, invocation, earlier->invocation) &&
           is_in_scope(machine, later->scope, invocation, earlier->invocation));
}

static const char *describe(const Record *record) {
  static const char *const names[2][2] = {{"read", "write"}, {"atomic read", "atomic write"}};
  return names[record->atomic][record->write];
}

static bool record_in(Machine *machine, const Invocation *invocation, Record *records, Record added,
                      MemoryClass memory) {
  Record *free_record = NULL;
  Record *alike = &records[RECORDS_PER_GRANULE - 1];
  for (Record *record = records; record < records + RECORDS_PER_GRANULE; record++) {
    if (record->at && is_ordered(machine, record, invocation, memory)) {
      /* Whatever would race with the older access races with this one too. */
      const bool covered = added.write >= record->write &&
                           (!added.atomic || (record->atomic && record->scope == added.scope));
      if (covered) record->at = 0;
    } else if (record->at && conflict(machine, record, &added, invocation)) {
      return conclude(
          machine->outcome, VERDICT_UNDEFINED_BEHAVIOUR, added.at,
          "data race: this %s by invocation %u, and the %s by invocation %u at %s%s",
          describe(&added), invocation->number, describe(record), (unsigned)record->invocation,
          name_of(machine->module, record->at).text,
          added.atomic && record->atomic ? ", whose scopes do not cover each other" : "");
    }
    if (!record->at && !free_record) free_record = record;
    if (record->write == added.write && record->atomic == added.atomic) alike = record;
  }
  *(free_record ? free_record : alike) = added;
  return true;
}

/* The largest unit that no two scalars or texels share. */
static uint32_t granule_of(const Object *object) {
  const Resource *resource = object->resource;
  if (!resource || object->region) return 1;
  if (resource->kind == RESOURCE_STORAGE_IMAGE) return resource->image.channel.width / 2;
  const uint32_t starts = resource->starts | 4;
  return starts & -starts;
}

/* Records take many times the memory that they are about, so a page is made on its first access. */
static Record *records_of(Object *object, uint32_t granule) {
  const uint32_t page = granule / GRANULES_PER_PAGE;
  if (page >= object->pages.count) ARRAY_RESIZE(object->pages, (size_t)page + 1);
  Record **records = &object->pages.items[page];
  if (!*records) *records = allocate(GRANULES_PER_PAGE, RECORDS_PER_GRANULE * sizeof(Record));
  return *records + (size_t)(granule % GRANULES_PER_PAGE) * RECORDS_PER_GRANULE;
}

void forget_accesses(Object *object) {
  FOR_EACH (Record *, page, object->pages) free(*page);
  ARRAY_FREE(object->pages);
}

bool record_access(Machine *machine, const Invocation *invocation, const Action *action,
                   Object *object, uint32_t offset, uint32_t size, Access access) {
  if (machine->invocation_count == 1 || invocation->helper || !size) return true;
  const MemoryClass memory = object->cells                                      ? WORKGROUP_MEMORY
                             : object->resource->kind == RESOURCE_STORAGE_IMAGE ? IMAGE_MEMORY
                                                                                : BUFFER_MEMORY;
  const Record record = {action->at,         machine->time, invocation->number & 0xFFFFFF,
                         access.scope & 0xF, access.write,  access.atomic};
  const uint32_t granule = granule_of(object);
  for (uint32_t i = offset / granule; i <= (offset + size - 1) / granule; i++) {
    if (!record_in(machine, invocation, records_of(object, i), record, memory)) return false;
  }
  return true;
}

static void join(Clock *clock, const Clock *other) {
  if (clock->count < other->count) ARRAY_RESIZE(*clock, other->count);
  for (uint32_t i = 0; i < other->count; i++) {
    clock->items[i] = MAX(clock->items[i], other->items[i]);
  }
}

static void release(Machine *machine, const Invocation *invocation, Clock *clock) {
  const uint32_t first = invocation->number - invocation->local;
  join(clock, &invocation->clock);
  join(clock, &machine->group_clock);
  if (clock->count < first + machine->group_size) {
    ARRAY_RESIZE(*clock, (size_t)first + machine->group_size);
  }
  const Ordering *subgroup = &machine->subgroups[invocation->local / SUBGROUP_SIZE];
  for (uint32_t i = first; i < first + machine->group_size; i++) {
    clock->items[i] = MAX(clock->items[i], machine->workgroup.before[WORKGROUP_MEMORY]);
    if (shares_subgroup(machine, invocation, i)) {
      clock->items[i] = MAX(clock->items[i], subgroup->before[WORKGROUP_MEMORY]);
    }
  }
  clock->items[invocation->number] = ++machine->time;
}

bool synchronize_atomic(Machine *machine, Invocation *invocation, const Action *action,
                        Cell pointer, uint32_t semantics, bool writes) {
  const uint64_t location = pair_key(pointer.object, target_of(pointer).offset);
  const bool releases = writes && ((semantics & RELEASING) || invocation->has_released);
  uint32_t index = 0;
  if (!map_find(&machine->clock_of_location, location, &index)) {
    if (!releases) return true;
    if (machine->invocation_count > MAX_CLOCK) {
      return UNSUPPORTED(machine, action, "ordered atomics among more than %d invocations",
                         MAX_CLOCK);
    }
    index = machine->location_clocks.count;
    if (index >= MAX_CLOCK_WORDS / machine->invocation_count) {
      return UNSUPPORTED(machine, action, "ordered atomics at more than %u places", index);
    }
    map_put(&machine->clock_of_location, location, index);
    ARRAY_PUSH(machine->location_clocks, (Clock){0});
  }
  Clock *clock = &machine->location_clocks.items[index];
  if (opcode_at(machine->module, action->at) != SpvOpAtomicStore) {
    join(semantics & ACQUIRING ? &invocation->clock : &invocation->after_fence, clock);
  }
  if (releases) release(machine, invocation, clock);
  return true;
}

void synchronize_fence(Machine *machine, Invocation *invocation, uint32_t semantics) {
  machine->workgroup.fenced |= semantics;
  machine->subgroups[invocation->local / SUBGROUP_SIZE].fenced |= semantics;
  invocation->has_released |= (semantics & RELEASING) != 0;
  if (semantics & ACQUIRING) join(&invocation->clock, &invocation->after_fence);
}

void synchronize_barrier(Machine *machine, Ordering *ordering, uint32_t semantics) {
  /* Old compilers rely on a bare barrier to order Workgroup memory. */
  ordering->before[WORKGROUP_MEMORY] = ++machine->time;
  if ((semantics | ordering->fenced) & SpvMemorySemanticsUniformMemoryMask) {
    ordering->before[BUFFER_MEMORY] = machine->time;
  }
  if ((semantics | ordering->fenced) & SpvMemorySemanticsImageMemoryMask) {
    ordering->before[IMAGE_MEMORY] = machine->time;
  }
  ordering->fenced = 0;
  for (uint32_t i = 0; i < machine->group_size; i++) {
    Invocation *invocation = &machine->invocations[i];
    invocation->has_released |= (semantics & RELEASING) != 0;
    if (semantics & ACQUIRING) join(&invocation->clock, &invocation->after_fence);
    join(&machine->group_clock, &invocation->clock);
  }
}
