/* The state of one run of a program, and what its actions share. */
#ifndef SPVMORPH_RUN_REFERENCE_MACHINE_H
#define SPVMORPH_RUN_REFERENCE_MACHINE_H

#include "base/random.h"
#include "run/reference/program.h"

typedef enum { RUNNING, WAITING, FINISHED } State;

/* A clock has, for each invocation, the time before which its accesses are known to be done.
 * It is empty until an atomic or a fence orders something. */
typedef Words Clock;

struct Invocation {
  Cell *cells;
  uint32_t next; /* Action. */
  Words returns; /* The calls that it is in. */
  State state;
  uint32_t number; /* In the dispatch. */
  uint32_t local;  /* In the workgroup. */
  bool helper;     /* Killed or demoted: it has no effects. */
  Words position;  /* While it waits: which dynamic instance of an instruction it is at. */
  Clock clock, after_fence;
  bool has_released;
};

typedef struct Record Record;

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
  Cell *cells;
  ARRAY(Record *) pages; /* The accesses that later ones could race with; see races.c. */
} Object;

typedef enum { IN_ORDER, REVERSED, INTERLEAVED } Schedule;

typedef struct {
  Schedule schedule;
  Rounding rounding;
  bool scrambling;
  uint64_t budget;
} Mode;

typedef enum { WORKGROUP_MEMORY, BUFFER_MEMORY, IMAGE_MEMORY, MEMORY_CLASSES } MemoryClass;

/* What barriers have ordered among the invocations of a workgroup or a subgroup. */
typedef struct {
  uint32_t before[MEMORY_CLASSES];
  uint32_t fenced; /* The semantics of the fences since the last barrier. */
} Ordering;

struct Machine {
  Program *program;
  const Module *module;
  Layouts *layouts;
  Mode mode;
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
  Ordering workgroup, *subgroups;
  Clock group_clock;
  Map clock_of_location;
  ARRAY(Clock) location_clocks;
  uint32_t time;
  bool ran_atomics;
};

/* Runs every invocation once, into a zeroed outcome. Returns whether another order could matter. */
bool run_program(Program *program, Mode mode, Outcome *outcome);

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

/* What only another rounding makes undefined is sensitive to rounding, and no fault. As an output
 * it holds these bits, which are a NaN or an unlikely integer at every width. */
#define UNDEFINED_BITS (~(uint64_t)0x15)

/* These end the run, and are always false. */
#define UNDEFINED_BEHAVIOUR(machine, action, ...) \
  (conclude((machine)->outcome, VERDICT_UNDEFINED_BEHAVIOUR, (action)->at, __VA_ARGS__), false)
#define UNSUPPORTED(machine, action, ...) \
  (conclude((machine)->outcome, VERDICT_UNSUPPORTED, (action)->at, __VA_ARGS__), false)
bool undefined_value_reaches(Machine *machine, Handle at, Handle cause, const char *what);

/* Such as "%12 (OpLoad)", or "instruction 57 (OpStore)" for one without a result. */
typedef struct {
  char text[96];
} Name;
Name name_of(const Module *module, Handle handle);

/* The `perform` of an action that has a `together`. */
bool wait_for_others(Machine *machine, Invocation *invocation, const Action *action);

/* Memory: memory.c and pointers.c. */

typedef struct {
  bool write, atomic;
  uint32_t scope;
} Access;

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

/* Races: races.c. */

bool record_access(Machine *machine, const Invocation *invocation, const Action *action,
                   Object *object, uint32_t offset, uint32_t size, Access access);
void forget_accesses(Object *object);
bool synchronize_atomic(Machine *machine, Invocation *invocation, const Action *action,
                        Cell pointer, uint32_t semantics, bool writes);
void synchronize_fence(Machine *machine, Invocation *invocation, uint32_t semantics);
void synchronize_barrier(Machine *machine, Ordering *ordering, uint32_t semantics);

/* A stage's inputs and outputs: stage.c. */

/* How much a fragment input that is not Flat grows from one pixel to the next. */
#define GRADIENT_X (1.0 / 32)
#define GRADIENT_Y (1.0 / 64)
void set_inputs(const Machine *machine, Invocation *invocation);
void collect_stage_outputs(Machine *machine, Invocation *invocation);

/* Derivatives: collective.c. */

/* Of one component, for the quad that holds `lane`. `axis` is 0 for x and 1 for y. Returns the
 * cause if it is undefined, else 0. */
Handle derivative(Invocation *const *lanes, uint32_t lane, const Action *action, uint32_t slot,
                  uint32_t width, uint32_t axis, bool coarse, double *result);

#endif
