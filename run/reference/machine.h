/* The state of one run of a program, and what its actions share. */
#ifndef SPVMORPH_RUN_REFERENCE_MACHINE_H
#define SPVMORPH_RUN_REFERENCE_MACHINE_H

#include "base/random.h"
#include "run/reference/ordering.h"
#include "run/reference/uncertain_branch.h"
#include "run/regions.h"

typedef enum { RUNNING, WAITING, FINISHED } InvocationState;

struct Invocation {
  Cell *cells;
  uint32_t next; /* Action. */
  Words returns; /* The calls that it is in. */
  InvocationState state;
  uint32_t number; /* In the dispatch. */
  uint32_t local;  /* In the workgroup. */
  bool helper;     /* Killed or demoted: it has no effects. */
  Words position;  /* While it waits: which dynamic instance of an instruction it is at. */
  View *view;      /* Null until it synchronizes. */
  UncertainBranch uncertain;
};

typedef struct Record Record;
typedef struct ByteBound ByteBound;

/* What made a byte of memory undefined, and the store that put it there. Zeroed if it
 * is defined. */
typedef struct {
  Handle cause, store;
} Taint;

typedef struct {
  const Resource *resource; /* What it started as. Null for a Workgroup variable. */
  Resource *region;         /* The same, if this run made it. */
  uint32_t size;            /* In bytes, or in cells for a Workgroup variable. */
  uint8_t *bytes, *flags;   /* The flags are null if it cannot be written. */
  Taint *taints;            /* For each byte; null while all are defined. */
  ByteBound *bounds;        /* For each byte; null while all are exact. */
  Cell *cells;
  ARRAY(uint32_t *) pages; /* The accesses that later ones could race with; see races.c. */
} Object;

static inline MemoryClass class_of(const Object *object) {
  if (!object->resource) return WORKGROUP_MEMORY;
  return object->resource->kind == RESOURCE_STORAGE_IMAGE ? IMAGE_MEMORY : BUFFER_MEMORY;
}

/* The first two are fair: whoever can run soon does. In the others an invocation that waits for
 * another in a loop is left to do so for ever, as a device may leave it. */
typedef enum {
  ROUND_ROBIN,
  INTERLEAVED, /* At random, changing at each atomic. */
  FORWARDS,    /* Each subgroup runs until it ends or comes to a barrier. */
  BACKWARDS,
  /* Each stops when an atomic instruction first changes memory for it, as when it has taken a lock
   * or a ticket, and the last to stop is the first to go on. */
  PREEMPTED,
} Schedule;

typedef struct {
  Schedule schedule;
  Rounding rounding;
  Bounds *bounds; /* With any rounding but the exact one: gets what the run finds beside outputs. */
  bool scrambling, lenient, ignores_races;
  bool repeats; /* All vertices or fragments run a second time, as a device may run them. */
  uint64_t budget;
  /* Unless 0: the first workgroup in which this atomic changes memory stays there for ever, and the
   * run ends without outputs after the next one. */
  Handle stall;
  Regions *reached;    /* Gets the regions that the run makes, unless null. */
  Placement placement; /* Unless zeroed: the only regions, and where they lie. */
} RunMode;

/* What a run shows of whether other schedules could go otherwise. */
typedef struct {
  bool ran_atomics; /* In a run of several invocations. */
  bool yielded;     /* An invocation let others run, other than at a workgroup's barrier. */
  uint64_t polls;   /* Atomics that read memory within a loop. */
  Handle last_poll;
  uint32_t signal_count;
  Handle signals[16]; /* The first atomics that changed what other workgroups can read. */
} Contention;

struct Machine {
  Program *program;
  const Module *module;
  Layouts *layouts;
  RunMode mode;
  Outcome *outcome;
  Random random;
  ARRAY(Object) objects;
  Map object_of_region;      /* By address. */
  uint8_t *irrelevant_cells; /* By slot, for Output variables. */
  ARRAY(Cell *) spare_cells;

  uint32_t group_size, invocation_count;
  uint32_t group[3];
  uint32_t started;        /* Invocations, so far. */
  Invocation *invocations; /* Of the current workgroup. */
  uint32_t rounds;
  Contention contention;
  Map preempted; /* By invocation and instruction. */
  bool stalled;

  Ordering ordering;
  ARRAY(Record) records;
  uint32_t spare_record;
  Map group_uniforms, device_uniforms; /* See uniformity.c. */
  Map loop_uses;                       /* See loop_claims.c. */
  UncertainBranches branches;
};

/* Runs every invocation once, into a zeroed outcome. */
Contention run_program(Program *program, RunMode mode, Outcome *outcome);

static inline Cell *result_of(const Invocation *invocation, const Action *action) {
  return invocation->cells + action->result;
}

static inline Cell *argument(const Invocation *invocation, const Action *action, uint32_t index) {
  return invocation->cells + action->arguments[index];
}

/* Any id operand of the action's instruction. */
static inline Cell *operand_cells(const Machine *machine, const Invocation *invocation,
                                  const Action *action, uint32_t index) {
  const Id id = operand_at(machine->module, action->at, index);
  return invocation->cells +
         machine->program->values->slots.items[definition_of(machine->module, id)];
}

static inline Numeric operand_numeric(const Machine *machine, const Action *action,
                                      uint32_t index) {
  return numeric_of(machine->module, operand_at(machine->module, action->at, index));
}

/* A scope or memory semantics. */
static inline uint32_t constant_operand(const Machine *machine, const Action *action,
                                        uint32_t index) {
  return (uint32_t)constant_value(machine->program->values,
                                  operand_at(machine->module, action->at, index));
}

static inline Scope scope_operand(const Machine *machine, const Action *action, uint32_t index) {
  return scope_named_by(machine->program->values, operand_at(machine->module, action->at, index));
}

static inline Precision precision_for(const Machine *machine, uint32_t width) {
  return precision_at(machine->mode.rounding, machine->program->controls, width);
}

/* Whether the bounds must hold on a driver. */
static inline bool is_bounding_device(const Machine *machine) {
  return machine->mode.rounding && machine->program->device.sub_texel_bits;
}

/* Whether the bounds must hold for another size of subgroups. */
static inline bool subgroup_size_may_differ(const Machine *machine) {
  return machine->mode.rounding && has_other_subgroups(&machine->program->device);
}

/* These end the run, and are always false. */
#define UNDEFINED_BEHAVIOUR(machine, action, ...) \
  (conclude((machine)->outcome, VERDICT_UNDEFINED_BEHAVIOUR, (action)->at, __VA_ARGS__), false)
#define UNSUPPORTED(machine, action, ...) \
  (conclude((machine)->outcome, VERDICT_UNSUPPORTED, (action)->at, __VA_ARGS__), false)
/* Whether the cause is something that is not modelled. */
bool is_left_undefined_by_us(const Machine *machine, Handle cause);
bool undefined_value_reaches(Machine *machine, Handle at, Handle cause, const char *what);

/* Such as "%12 (OpLoad)", or "instruction 57 (OpStore)" for one without a result. */
typedef struct {
  char text[96];
} InstructionName;
InstructionName name_of(const Module *module, Handle handle);

/* Tells the dynamic instance that the invocation is at from all others. */
uint64_t hash_position(const Machine *machine, Invocation *invocation);
/* After an atomic, which may have changed the object. False if it is another invocation's turn. */
bool continues_after_atomic(Machine *machine, const Invocation *invocation, const Action *action,
                            const Object *changed);

/* The `perform` of an action that has a `together`. */
bool wait_for_others(Machine *machine, Invocation *invocation, const Action *action);

/* Memory: memory.c and pointers.c. */

void create_objects(Machine *machine);
void reset_shared_variables(Machine *machine);
void collect_objects(Machine *machine);
void free_objects(Machine *machine);
/* Copies between memory and a value's cells. */
bool transfer(Machine *machine, Invocation *invocation, const Action *action, Cell pointer,
              Cell *value, Access access);
/* The pointer to a part; false if there is no such part. */
bool step_into(const Machine *machine, Cell *pointer, uint64_t index);
bool pointer_from_address(Machine *machine, const Action *action, Id type, Cell address,
                          Cell *pointer);
Cell address_of(const Machine *machine, Cell pointer);

/* Runs with a placement: survey.c. */

void fill_placed_region(const Machine *machine, Resource *region);
/* Puts the derived addresses back, before the outputs are collected. */
void restore_objects(Machine *machine);

/* Bounds in buffers and images: byte_bounds.c. */

/* The bound of a scalar as it leaves the invocation, which may not keep an infinity, a NaN or -0.
 */
Bound outward_bound(const Machine *machine, Numeric numeric, const Cell *cell);
void write_bound(Object *object, uint32_t offset, uint32_t size, Numeric numeric, Bound bound);
Bound read_bound(const Object *object, uint32_t offset, uint32_t size, Numeric numeric);
/* Makes bytes unbounded. False if they were. */
bool havoc_bytes(Object *object, uint32_t offset, uint32_t size);
void collect_bounded_outputs(const Object *object, Outcome *outcome);

/* Races: races.c. */

bool record_access(Machine *machine, const Invocation *invocation, const Action *action,
                   Object *object, uint32_t offset, uint32_t size, Access access);
void forget_accesses(Machine *machine, Object *object);

/* Loops: loop_claims.c. `place` tells the memory that is accessed from all other. */
bool check_dependencies(Machine *machine, const Invocation *invocation, const Action *action,
                        uint64_t place, bool write);

/* A stage's inputs and outputs: stage.c. */

void set_inputs(const Machine *machine, Invocation *invocation);
void collect_stage_outputs(Machine *machine, Invocation *invocation);

/* Derivatives: collective.c. */

/* Of one component, for the quad that holds `lane`. `axis` is 0 for x and 1 for y. Returns the
 * cause if it is undefined, else 0. */
Handle derivative(const Machine *machine, Invocation *const *lanes, uint32_t lane,
                  const Action *action, uint32_t slot, uint32_t width, uint32_t axis, bool coarse,
                  Estimate *result);
/* Widens one that is not fine, which may be that of either row or column. */
void allow_either_row(const Machine *machine, Invocation *const *lanes, uint32_t lane,
                      const Action *action, uint32_t slot, uint32_t width, uint32_t axis,
                      Estimate *result);

#endif
