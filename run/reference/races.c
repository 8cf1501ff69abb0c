/* Finding data races. Two accesses race if one writes, they are not both atomics within each
 * other's scope, and neither is location-ordered before the other. An access is forgotten only once
 * another would race with whatever it races with. */
#include "run/reference/machine.h"

enum { GRANULES_PER_PAGE = 256, MAX_RECORDS = 1 << 25 };

/* The accesses to a granule are kept in series of the same kind, the latest first, so that a read
 * passes over all other reads at once. Links are indices into Machine.records, or 0. */
struct Record {
  Event event;
  Handle at;
  uint32_t older;
  uint32_t next_series; /* Only in the first of a series. */
};

typedef struct {
  Machine *machine;
  const Invocation *invocation;
  MemoryClass memory;
  Record added;
} Recording;

static Record *record_at(const Machine *machine, uint32_t index) {
  return &machine->records.items[index];
}

/* Returns the next older one. */
static uint32_t drop_record(Machine *machine, uint32_t index) {
  const uint32_t older = record_at(machine, index)->older;
  record_at(machine, index)->older = machine->spare_record;
  machine->spare_record = index;
  return older;
}

static uint32_t keep_record(Machine *machine, Record record) {
  if (!machine->spare_record) {
    ARRAY_RESIZE(machine->records, MAX(machine->records.count, 1U) + (size_t)1);
    machine->spare_record = machine->records.count - 1;
  }
  const uint32_t index = machine->spare_record;
  machine->spare_record = record_at(machine, index)->older;
  *record_at(machine, index) = record;
  return index;
}

static const char *describe(Access access) {
  static const char *const names[2][2] = {{"read", "write"}, {"atomic read", "atomic write"}};
  return names[access.atomic][access.write];
}

static const char *explain(const Recording *recording, const Event *earlier) {
  const Access access = recording->added.event.access;
  if (access.atomic && earlier->access.atomic) return ", whose scopes do not cover each other";
  if (!happens_before(earlier, recording->invocation, recording->memory)) return "";
  if (access.non_private && earlier->access.non_private) {
    return ", which is not made available and visible";
  }
  return recording->machine->program->has_vulkan_memory_model ? ", which are not both non-private"
                                                              : ", which are not both Coherent";
}

static bool check_series(const Recording *recording, uint32_t first) {
  Machine *machine = recording->machine;
  const Event *added = &recording->added.event;
  const Access kind = record_at(machine, first)->event.access;
  const Scope atomicity = kind.atomic && added->access.atomic
                              ? (Scope)MIN(kind.scope, added->access.scope)
                              : SCOPE_INVOCATION;
  const bool is_local =
      recording->memory == WORKGROUP_MEMORY || machine->invocation_count == machine->group_size;
  if ((!kind.write && !added->access.write) ||
      atomicity >= (is_local ? SCOPE_WORKGROUP : SCOPE_DEVICE)) {
    return true;
  }
  for (uint32_t index = first; index; index = record_at(machine, index)->older) {
    const Record *record = record_at(machine, index);
    const Event *earlier = &record->event;
    if (is_location_ordered(machine, earlier, recording->invocation, added->access,
                            recording->memory) ||
        scope_between(machine, earlier->invocation, added->invocation) <= atomicity) {
      continue;
    }
    return conclude(machine->outcome, VERDICT_UNDEFINED_BEHAVIOUR, recording->added.at,
                    "data race: this %s by invocation %u, and the %s by invocation %u at %s%s",
                    describe(added->access), added->invocation, describe(kind), earlier->invocation,
                    name_of(machine->module, record->at).text, explain(recording, earlier));
  }
  return true;
}

static bool is_same_kind(Access a, Access b) {
  return a.write == b.write && a.atomic == b.atomic && a.non_private == b.non_private &&
         a.scope == b.scope;
}

/* Returns the new first record of the series. */
static uint32_t add_to_series(const Recording *recording, uint32_t first) {
  Machine *machine = recording->machine;
  const Invocation *invocation = recording->invocation;
  Record added = recording->added;
  const bool is_private = !added.event.access.non_private;
  while (first && (is_private ? record_at(machine, first)->event.invocation == invocation->number
                              : happens_before(&record_at(machine, first)->event, invocation,
                                               recording->memory))) {
    first = drop_record(machine, first);
  }
  /* Any write races with one of two invocations' private reads. */
  if (first && ((is_private && record_at(machine, first)->older) ||
                is_beyond_reach(machine, &record_at(machine, first)->event, invocation))) {
    return first;
  }
  added.older = first;
  return keep_record(machine, added);
}

static bool record_in(const Recording *recording, uint32_t *granule) {
  Machine *machine = recording->machine;
  const Access access = recording->added.event.access;
  uint32_t alike = 0;
  for (uint32_t *link = granule; *link;) {
    uint32_t first = *link;
    if (!check_series(recording, first)) return false;
    const Access kind = record_at(machine, first)->event.access;
    const bool is_covered =
        access.write && !access.atomic && (kind.non_private || !access.non_private);
    if (!is_covered && !is_same_kind(kind, access)) {
      link = &record_at(machine, first)->next_series;
      continue;
    }
    *link = record_at(machine, first)->next_series;
    if (!is_covered) alike = first;
    while (is_covered && first) first = drop_record(machine, first);
  }
  alike = add_to_series(recording, alike);
  record_at(machine, alike)->next_series = *granule;
  *granule = alike;
  return true;
}

/* The largest unit that no two scalars or texels share. */
static uint32_t granule_size(const Object *object) {
  const Resource *resource = object->resource;
  if (!resource || object->region) return 1;
  if (resource->kind == RESOURCE_STORAGE_IMAGE) return resource->image.channel.width / 2;
  const uint32_t starts = resource->starts | 4;
  return starts & -starts;
}

/* A page is made on its first access. */
static uint32_t *granule_at(Object *object, uint32_t number) {
  const uint32_t page = number / GRANULES_PER_PAGE;
  if (page >= object->pages.count) ARRAY_RESIZE(object->pages, (size_t)page + 1);
  uint32_t **granules = &object->pages.items[page];
  if (!*granules) *granules = allocate(GRANULES_PER_PAGE, sizeof(uint32_t));
  return *granules + number % GRANULES_PER_PAGE;
}

void forget_accesses(Machine *machine, Object *object) {
  FOR_EACH (uint32_t *, page, object->pages) {
    for (uint32_t i = 0; *page && i < GRANULES_PER_PAGE; i++) {
      for (uint32_t series = (*page)[i]; series; series = record_at(machine, series)->next_series) {
        for (uint32_t index = series; index;) index = drop_record(machine, index);
      }
    }
    free(*page);
  }
  ARRAY_FREE(object->pages);
}

bool record_access(Machine *machine, const Invocation *invocation, const Action *action,
                   Object *object, uint32_t offset, uint32_t size, Access access) {
  /* A run for bounds follows one that has found no race. */
  if (invocation->helper || !size || machine->mode.rounding) return true;
  const uint32_t unit = granule_size(object);
  for (uint32_t i = offset / unit; i <= (offset + size - 1) / unit; i++) {
    if (machine->program->has_dependency_claims &&
        !check_dependencies(machine, invocation, action,
                            pair_key((uint32_t)(object - machine->objects.items), i),
                            access.write)) {
      return false;
    }
    if (machine->invocation_count == 1 || machine->mode.ignores_races) continue;
    if (machine->records.count >= MAX_RECORDS) {
      return UNSUPPORTED(machine, action, "this many unordered accesses");
    }
    const Recording recording = {
        machine,
        invocation,
        class_of(object),
        {{invocation->number, machine->ordering.time, access}, action->at}};
    if (!record_in(&recording, granule_at(object, i))) return false;
  }
  return true;
}
