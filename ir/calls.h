/* Which entry points reach a function, and which global variables they use. */
#ifndef SPVMORPH_IR_CALLS_H
#define SPVMORPH_IR_CALLS_H

#include "ir/module.h"

typedef enum {
  STAGE_VERTEX = 1 << 0,
  STAGE_TESSELLATION_CONTROL = 1 << 1,
  STAGE_TESSELLATION_EVALUATION = 1 << 2,
  STAGE_GEOMETRY = 1 << 3,
  STAGE_FRAGMENT = 1 << 4,
  STAGE_COMPUTE = 1 << 5,
  STAGE_KERNEL = 1 << 6,
  STAGE_TASK = 1 << 7,
  STAGE_MESH = 1 << 8,
  STAGE_RAY_TRACING = 1 << 9,
  STAGES_ALL = (1 << 10) - 1,
  STAGES_WITH_WORKGROUPS = STAGE_COMPUTE | STAGE_KERNEL | STAGE_TASK | STAGE_MESH,
} Stage;

/* STAGES_ALL for a model that is not listed above. */
uint32_t stages_of_entry_point(const Module *module, Handle entry_point);
/* The index of the first operand of an OpEntryPoint's interface. */
uint32_t interface_start(const Module *module, Handle entry_point);
/* How often an entry point's interface names a variable. */
uint32_t times_listed(const Module *module, Handle entry_point, Id variable);

typedef struct {
  Words entry_points; /* Handles. */
  /* Those of the entry points. All of them if there is none, or another module may call. */
  uint32_t stages;
  bool pure; /* It or a caller promises to have no side effects. */
} Callers;

/* Holds until the module is edited. */
const Callers *callers_of(const Module *module, Id function);

static inline bool runs_only_in(const Module *module, Id function, uint32_t stages) {
  return (callers_of(module, function)->stages & ~stages) == 0;
}

/* Whether an entry point lists a global variable, or mentions it in its call tree. */
bool is_used_by(const Module *module, Handle entry_point, Id variable);
/* The same of each entry point that reaches the function. True if none does. */
bool is_used_by_every_caller(const Module *module, Id function, Id variable);
/* Whether mentioning the variable in the function surely asks nothing new of any pipeline. */
bool is_used_there(const Module *module, Id function, Id variable);

/* OpUntypedVariableKHR, which older headers lack. */
enum { OP_UNTYPED_VARIABLE = 4418 };

static inline bool is_variable(const Module *module, Id id) {
  const uint32_t opcode = opcode_of(module, id);
  return opcode == SpvOpVariable || opcode == OP_UNTYPED_VARIABLE;
}

static inline bool is_global_variable(const Module *module, Id id) {
  return is_variable(module, id) && is_global(module, id);
}

#endif
