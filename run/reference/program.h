/* An entry point, translated for the interpreter into a list of actions on cells.
 *
 * There is no recursion, so every result and every variable of an invocation has fixed slots.
 * Blocks are in structured order: a construct is contiguous, and its merge block follows it. */
#ifndef SPVMORPH_RUN_REFERENCE_PROGRAM_H
#define SPVMORPH_RUN_REFERENCE_PROGRAM_H

#include "ir/calls.h"
#include "run/calculation.h"
#include "run/reference/access.h"
#include "run/reference/reference.h"
#include "run/stage_inputs.h"

typedef struct Machine Machine;
typedef struct Invocation Invocation;
typedef struct Action Action;

/* False if the invocation cannot go on: it has ended, is waiting, or has ended the run. */
typedef bool Perform(Machine *machine, Invocation *invocation, const Action *action);
/* An action of a whole subgroup. A lane that takes no part is null. */
typedef bool PerformTogether(Machine *machine, Invocation *const *lanes, const Action *action);

struct Action {
  Perform *perform;
  PerformTogether *together;
  Handle at;
  uint32_t result, count; /* The result's first slot, and its number of cells. */
  uint32_t arguments[4];  /* The slots of the first operands, unless the action says otherwise. */
  uint32_t detail;
  uint32_t loop;      /* The innermost one around it, or 0. */
  Access read, write; /* Of a load, a store or a copy. */
};

typedef struct {
  uint32_t start;   /* Its header's first action. */
  uint32_t counter; /* The slot that counts its iterations. */
  uint32_t outer;
  Id merge;
  /* What it claims of its iterations: how many in a row are independent, and of their number. */
  uint32_t independent, least, most, multiple;
} Loop;

typedef struct {
  Id variable;
  uint32_t cells;
} SharedVariable;

/* Pointers refer to objects: none, the invocation's own cells, each resource, each Workgroup
 * variable, and then the regions that physical pointers have reached. */
enum { NULL_OBJECT, OWN_OBJECT, FIRST_RESOURCE };

typedef struct {
  const Module *module;
  Launch launch;
  Stage stage;
  Values *values; /* Its globals are what an invocation's cells start as. */
  const Claims *claims;
  Profile *profile;
  ARRAY(Action) actions;
  ARRAY(Calculation) calculations;
  ARRAY(Loop) loops;
  Words starts; /* By the handle of a label or a function: its first action. */
  Words lists;  /* What actions need beyond their arguments. */
  InterfaceScalars inputs, outputs;
  ARRAY(SharedVariable) shared;
  uint64_t shared_cells;
  uint32_t current_loop;
  Map incoming;    /* From a phi or a loop header to the slots that its predecessors set. */
  Map collectives; /* The handles of the instructions that a subgroup or a quad does together. */
  FloatControls controls;
  DeviceLimits device;
  bool has_vulkan_memory_model, has_dependency_claims;
  bool has_subgroup_ordering; /* A barrier or an atomic has Subgroup as its memory scope. */
  Map uniform_only;           /* Objects in arrays that the module may index only uniformly. */
  /* What the claims say, by id; see audit.c. */
  Map claimed;
} Program;

/* On failure the outcome says why, and the program needs freeing all the same. */
bool program_init(Program *program, const RunRequest *request, Outcome *outcome);
void program_free(Program *program);

/* Adds an action with the result and the arguments of an instruction, or of none for handle 0.
 * The pointer holds until the next call. */
Action *add_action(Program *program, Perform *perform, Handle at);
void add_collective(Program *program, PerformTogether *together, Handle at);
void add_move(Program *program, Move move, Handle at);
/* The verdict that the run ends with, if it gets here. */
void add_trap(Program *program, Verdict verdict, Handle at);

static inline Cell pointer_to(uint32_t object, Member at) {
  return (Cell){pair_key(at.layout, at.offset), 0, object};
}
static inline Member target_of(Cell pointer) {
  return (Member){(uint32_t)pointer.bits, (uint32_t)(pointer.bits >> 32)};
}
/* The object that OpSampledImage joined to an image, or none. */
static inline uint32_t sampler_of(Cell sampled_image) { return (uint32_t)sampled_image.bits; }

/* Each translates the instructions of one family, and is false for any other. */
bool translate_control(Program *program, Handle at);
bool translate_value(Program *program, Handle at);
bool translate_pointer(Program *program, Handle at);
bool translate_access(Program *program, Handle at);
bool translate_atomic(Program *program, Handle at);
bool translate_texel_access(Program *program, Handle at);
bool translate_sampling(Program *program, Handle at);
bool translate_collective(Program *program, Handle at);

/* Whether any of what the pointer points to has relaxed precision. */
bool is_relaxed_memory(const Module *module, Id pointer);
/* Widens the bound of a result that no calculation makes, if it has relaxed precision. */
void add_relaxed_precision(Program *program, Handle at);
/* The slot of the value that an OpStore writes, cut in the same way if its memory is relaxed. */
uint32_t add_stored_value(Program *program, Handle store);

/* The actions that check the claims about an id, or scramble it, once it has its value. */
void index_claims(Program *program);
void add_audit(Program *program, Id id);

/* The checks of uniformity.c, which go before and after an instruction's own actions. */
void add_operand_uniformity_checks(Program *program, Handle at);
void add_result_uniformity_check(Program *program, Handle at);
void note_indexing(Program *program, Id variable, uint32_t first_object);

/* The checks of loop_claims.c. The second goes at the loop's merge block. */
void read_loop_claims(Program *program, Handle merge, Loop *loop);
void add_iteration_check(Program *program, uint32_t number);

#endif
