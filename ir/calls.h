/* The call graph: which entry points reach a function, and which global variables they use. */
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
  Words calls;        /* The handles of its calls, in the module's order. */
  /* Those of the entry points. All of them if there is none, or another module may call. */
  uint32_t stages;
  bool pure; /* It or a caller promises to have no side effects. */
} Callers;

/* Holds until the module is edited. */
const Callers *callers_of(const Module *module, Id function);

static inline bool runs_only_in(const Module *module, Id function, uint32_t stages) {
  return (callers_of(module, function)->stages & ~stages) == 0;
}

bool is_entry_point(const Module *module, Id function);
/* The function and all that it calls, directly or not, each once. The caller frees. */
Words call_tree(const Module *module, Id function);

/* If every call were inlined: how many instructions the function would have, and how many copies
 * of it there would be. Each stops counting once it is above `limit`. */
uint32_t inlined_size(const Module *module, Id function, uint32_t limit);
uint32_t inlined_copies(const Module *module, Id function, uint32_t limit);

/* Stages that surely allow the instruction, leaving aside its variables and what it calls. */
uint32_t stages_allowing(const Module *module, Handle handle);

/* The parameter after an OpFunction or another parameter; 0 if there is none. */
Handle next_parameter(const Module *module, Handle handle);

#define FOR_EACH_PARAMETER(handle, module, function)                                    \
  for (Handle handle = next_parameter(module, definition_of(module, function)); handle; \
       handle = next_parameter(module, handle))

/* The index of the operand of a call that gives the parameter its value. */
uint32_t argument_index(const Module *module, Handle parameter);

/* Whether an entry point lists a global variable, or mentions it in its call tree. */
bool is_used_by(const Module *module, Handle entry_point, Id variable);
/* The same of each entry point that reaches the function. True if none does. */
bool is_used_by_every_caller(const Module *module, Id function, Id variable);
/* Whether mentioning the variable in the function surely asks nothing new of any pipeline. */
bool is_already_used_in(const Module *module, Id function, Id variable);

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
