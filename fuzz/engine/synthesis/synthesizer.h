/* The state of one synthesis, and what its files offer each other.
 *
 * A program is written top down, in one pass. A draw_ function makes random choices and writes
 * code; an emit_ function writes what it is told. Every value that is drawn has a consumer, and in
 * the end all of them feed a checksum, which is an output.
 *
 * C leaves open the order in which arguments and operands are evaluated. Among those of one call or
 * operator, at most one may take the Synthesizer. */
#ifndef SPVMORPH_FUZZ_ENGINE_SYNTHESIS_SYNTHESIZER_H
#define SPVMORPH_FUZZ_ENGINE_SYNTHESIS_SYNTHESIZER_H

#include "base/map.h"
#include "fuzz/engine/synthesis/options.h"
#include "ir/intern.h"
#include "transforms/shared/domains.h"

enum { MAX_MEMBERS = 4, MAX_REGISTERS = 6, MAX_INDUCTIONS = 3, MAX_PARAMETERS = 3 };
/* How deep an expression is, as a rule. */
enum { SHALLOW = 1, DEEP = 3 };

#define F32 ((Numeric){FLOATING, 32, 1})

static inline Numeric with_components(Numeric numeric, uint32_t components) {
  return (Numeric){numeric.kind, numeric.width, components};
}

/* Types. */

typedef enum { UNPACKED, STD430, STD140 } Packing;

/* Floats keep to one of two rules wherever they are stored or passed. As a rule they are tame:
 * within tame_range. Those of memory that the host shares are raw: anything when read, and never
 * zero when written, since the sign of a computed zero is open. */
typedef struct DataType DataType;
struct DataType {
  Id id;
  SpvOp opcode;
  Numeric numeric; /* Of a scalar or a vector. */
  uint32_t count;  /* Of its parts; 0 for a runtime array, and the least for a specialized one. */
  DataType *parts[MAX_MEMBERS]; /* Only a struct has several. A pointer has its pointee. */
  Id length;                    /* If that is a specialization constant. */
  uint32_t scalars;             /* Numbers, not counting what pointers point to. */
  bool is_raw, is_block, has_pointer;
  Packing packing;
  uint32_t size, alignment, matrix_stride;
  bool is_row_major;
  SpvStorageClass storage; /* These two are a pointer's. */
  bool is_writable;
  DataType *twin; /* The same shape without a layout, once that is asked for. */
};

typedef ARRAY(DataType *) DataTypes;

static inline DataType *part_type(const DataType *type, uint32_t index) {
  return type->parts[type->opcode == SpvOpTypeStruct ? index : 0];
}

/* Values and memory. */

/* What is known of a float: it is a multiple of two to the power `grain`, and the magnitudes of its
 * terms add up to at most two to the power `top`. So long as the format has that many bits, no
 * rearrangement rounds. */
typedef struct {
  int top, grain;
  bool is_approximate; /* It is only very near to such a number. */
} FloatRange;

/* An id of 0 says that nothing could be drawn. */
typedef struct {
  Id id;
  DataType *type;
  FloatRange range;
} Rvalue;

typedef struct {
  Id pointer;
  DataType *type;
  SpvStorageClass storage;
  bool is_writable;
  bool is_declaration; /* A variable or a parameter itself, which a call may take. */
  bool
      is_per_invocation; /* It is an array of the type, of which each invocation owns an element. */
  uint32_t descriptors;  /* Unless 0, it is an array of so many descriptors of the type. */
  bool is_non_uniform;
} Lvalue;

typedef enum { COMBINED_IMAGE, SEPARATE_IMAGE, STORAGE_IMAGE, ATOMIC_IMAGE } ImageSort;

typedef struct {
  ImageSort sort;
  Id variable, sampler;
  Id image_type, descriptor_type;
  uint32_t descriptors; /* As in an Lvalue. */
  Numeric texel;
  SpvDim dim;
  bool is_arrayed, is_multisampled, is_depth;
} Texture;

/* Control flow. A register is a variable that is kept in SSA form. */

typedef struct {
  Id from;
  Id registers[MAX_REGISTERS];
} Arrival;

/* A block that is still to come, and the edges that lead to it so far. */
typedef struct {
  Id label;
  ARRAY(Arrival) arrivals;
} Join;

typedef enum { TO_SELECTION_MERGE, TO_SWITCH_MERGE, TO_LOOP_MERGE, TO_CONTINUE, JUMP_COUNT } Jump;

/* Who is sure to run the current block together. */
typedef enum {
  SCATTERED,
  TOGETHER, /* Those that have taken the same arms since flow was last uniform. */
  UNIFORM,
} Convergence;

/* A loop's counter, in a phi or in a variable. */
typedef struct {
  Id id;
  bool is_in_memory;
  Numeric numeric;
  bool is_small; /* It has 32 bits, and is from `low` to `high`. */
  int low, high;
} Induction;

/* What a construct changes for the code within it. */
typedef struct {
  uint32_t value_count, variable_count; /* Of those of the frame, when it was opened. */
  uint32_t end;                         /* The size of the module at which its statements stop. */
  uint32_t nesting, repeats;
  uint32_t assignable; /* A bit for each register. */
  Join *jumps[JUMP_COUNT];
  bool may_return, is_dead;
  Convergence convergence;
  Induction inductions[MAX_INDUCTIONS];
  uint32_t induction_count;
  Id invariant_word, invariant_flag; /* Uniform, and from before the loop; or 0. */
} Scope;

/* The function that is being written. */
typedef struct {
  Builder builder;
  Id function;
  Handle entry;     /* Its first label. */
  DataType *result; /* Null for void. */
  uint32_t depth;   /* Of calls; 0 in the entry point. */
  uint32_t cost;    /* About the instructions that a run has taken, with its first caller's. */
  bool is_open;     /* The current block has no terminator yet. */
  ARRAY(Rvalue) values;
  ARRAY(Lvalue) variables;
  DataType *register_types[MAX_REGISTERS];
  Id registers[MAX_REGISTERS];
  uint32_t register_count;
  Lvalue checksum;  /* Without a pointer, it is in register 0. */
  Texture *texture; /* One that it was passed; or null. */
} Frame;

typedef struct {
  Id function;
  DataType *result;
  DataType *parameters[MAX_PARAMETERS];
  bool by_reference[MAX_PARAMETERS];
  uint32_t parameter_count, cost;
  Texture *texture; /* It takes this too, unless it is null. */
} Callee;

/* The habits of one program. Numbers are chances in percent. */
typedef struct {
  uint32_t constants, floats, vectors, mixed_signs, in_memory, split_chains, oddities, precise;
  bool traces_path;   /* Each block adds a number of its own to the checksum. */
  bool is_relaxed;    /* 32-bit floats stay within what RelaxedPrecision keeps. */
  bool is_collective; /* Invocations act together, so none ends early. */
  bool has_vulkan_memory_model;
  Numeric index, favourites[3];
} Style;

typedef struct {
  SynthesisOptions options;
  Random random;
  Style style;
  Module *module;
  Arena arena;
  uint32_t size; /* Of the module, at which the entry point's statements stop. */

  Frame frame;
  Scope scope;

  DataTypes leaves, aggregates, pointers;
  ARRAY(Lvalue) globals;
  ARRAY(Callee) callees;
  ARRAY(Texture *) textures;
  ARRAY(Rvalue) spec_constants;
  Lvalue trace;    /* The checksum of functions that cannot return theirs. */
  Lvalue output;   /* Where the entry point leaves its own. */
  Lvalue uniforms; /* A block that starts with an integer. */
  Lvalue cells;    /* What pointers point into, or the block that holds physical ones. */
  Lvalue totals;   /* A buffer that all invocations update atomically. */

  Id main;
  Handle prologue; /* What is inserted before this runs before all else. */
  Id own_index, own_index_variable;
  uint32_t group_size;
  Id group_size_id;
  Map built_ins; /* From one more than a built-in to its variable. */
  uint32_t bindings, next_binding, input_locations, output_locations, spec_ids, early_ends;
  bool has_push_constants;
} Synthesizer;

/* synthesizer.c: choosing and writing. */

static inline uint32_t below(Synthesizer *s, uint32_t limit) {
  return random_below(&s->random, limit);
}

static inline bool chance(Synthesizer *s, uint32_t percent) { return below(s, 100) < percent; }

static inline bool has_policy(const Synthesizer *s, uint32_t policies) {
  return policies >> s->options.policy & 1;
}

static inline bool chance_under(Synthesizer *s, uint32_t policies, uint32_t percent,
                                uint32_t otherwise) {
  return chance(s, has_policy(s, policies) ? percent : otherwise);
}

static inline uint32_t module_size(const Synthesizer *s) { return s->module->instructions.count; }

static inline bool has_room(const Synthesizer *s, uint32_t instructions) {
  return module_size(s) + instructions <= s->size;
}

/* All invocations together must end within the budget of the search for inputs. */
static inline bool has_time(const Synthesizer *s, uint32_t cost) {
  enum { COST_PER_INSTRUCTION = 8, MOST_COST = 16000 };
  return s->frame.cost + cost <= MIN(s->size * COST_PER_INSTRUCTION, (uint32_t)MOST_COST);
}

static inline bool has_version(const Synthesizer *s, uint32_t minor) {
  return s->module->version >= SPIRV_VERSION(1, minor);
}

#define ONE_OF(s, array) RANDOM_ITEM(&(s)->random, array)
#define ONE_IN(s, list) ((list).items[below(s, (list).count)])

/* The first member of a row of a table. The policies multiply its weight; under others, each
 * program has a liking of its own for the row, which may be none. */
typedef struct {
  uint32_t weight, policies;
} Odds;

size_t draw_row(Synthesizer *s, const Odds *first, size_t count, size_t row_size);
#define DRAW_ROW(s, table) (&(table)[draw_row(s, &(table)->odds, LENGTH(table), sizeof *(table))])

bool may_use(const Synthesizer *s, SpvCapability capability);
/* Declares it, if the program may use it. */
bool use_capability(Synthesizer *s, SpvCapability capability);
void emit_decoration(Synthesizer *s, Id target, SpvDecoration decoration);
void emit_member_decoration(Synthesizer *s, Id target, uint32_t member, SpvDecoration decoration);
void emit_mode(Synthesizer *s, SpvExecutionMode mode, Operands arguments);

/* A type of 0 gives no result. */
Id emit_op(Synthesizer *s, Operation operation, Id type, Operands operands);
/* Frees the list. */
Id emit_op_list(Synthesizer *s, Operation operation, Id type, OperandList list);
Id emit_unary(Synthesizer *s, Operation operation, Numeric result, Id x);
Id emit_binary(Synthesizer *s, Operation operation, Numeric result, Id x, Id y);
/* The second operand is a constant of the first one's type. So is the result, unless it is a
 * comparison's. */
Id emit_with_bits(Synthesizer *s, Operation operation, Id x, uint64_t bits);
Id emit_with_float(Synthesizer *s, Operation operation, Id x, double y);
Id emit_extract(Synthesizer *s, Id composite, const DataType *type, uint32_t index);

/* types.c */

DataType *number_type(Synthesizer *s, Numeric numeric);
DataType *raw_type(Synthesizer *s, Numeric numeric);
DataType *matrix_type(Synthesizer *s, DataType *column, uint32_t columns, Packing packing);
/* A count of 0 gives a runtime array. */
DataType *array_type(Synthesizer *s, DataType *element, uint32_t count, Packing packing);
DataType *struct_type(Synthesizer *s, DataType *const *members, uint32_t count, Packing packing);
/* With an id of 0, the type is interned. */
DataType *pointer_type(Synthesizer *s, Id id, const Lvalue *target);
DataType *twin_type(Synthesizer *s, DataType *type);

Numeric draw_numeric(Synthesizer *s);
/* Of a width that the program has. SIGNED stands for either signedness. */
Numeric draw_numeric_of(Synthesizer *s, ScalarKind kind, uint32_t components);
DataType *draw_leaf_type(Synthesizer *s, Packing packing);
/* Of at most about so many scalars. */
DataType *draw_nested_type(Synthesizer *s, Packing packing, uint32_t scalars);
DataType *draw_aggregate_type(Synthesizer *s);
/* For a variable, a register, a parameter or a result. */
DataType *draw_type(Synthesizer *s);
bool may_be_in_variable(const Synthesizer *s, const DataType *type);

/* constants.c */

Id integer_constant(Synthesizer *s, Numeric numeric, uint64_t bits);
Id float_constant(Synthesizer *s, Numeric numeric, double value);
uint64_t draw_bits(Synthesizer *s, uint32_t width);
/* The type has no pointer. */
Rvalue draw_constant(Synthesizer *s, DataType *type);

/* expressions.c */

/* Gives a value of any numeric type, by preference that which is asked for. */
typedef Rvalue Production(Synthesizer *s, Numeric numeric, uint32_t depth);

/* An integer, a boolean, or a float that is tame. */
Rvalue rvalue_of(Synthesizer *s, Id id);
Rvalue draw_any_number(Synthesizer *s, Numeric numeric, uint32_t depth);
Rvalue draw_number(Synthesizer *s, Numeric numeric, uint32_t depth);
/* A value that no compiler knows, and on which invocations are likely to differ. */
Id draw_word(Synthesizer *s);

/* conversions.c */

Rvalue emit_conversion(Synthesizer *s, Rvalue value, Numeric to);
/* Between a number in an expression, and one that keeps the rule of its type. */
Rvalue emit_from_stored(Synthesizer *s, Id id, DataType *type);
Id emit_to_stored(Synthesizer *s, Rvalue value, DataType *type);
Production draw_conversion, draw_bitcast;

/* floats.c */

FloatRange tame_range(const Synthesizer *s, uint32_t width);
FloatRange range_union(FloatRange a, FloatRange b);
bool fits_format(const Synthesizer *s, FloatRange range, uint32_t width);
/* Takes out the error of an approximate float, which may scale it. */
Rvalue emit_snap(Synthesizer *s, Rvalue value);
/* Gives a float or a matrix that depends on the value, and is within a range that holds 1. */
Rvalue emit_narrowing(Synthesizer *s, Rvalue value, FloatRange to);
/* 32-bit signed integers that tell all the values of the float's range apart. */
Id emit_float_as_integer(Synthesizer *s, Rvalue value);
Rvalue emit_integer_as_float(Synthesizer *s, Id integer, Numeric to, int bits);
/* Zero, but no compiler knows that. It keeps alive a float that has no exact value. */
Rvalue emit_vague_use(Synthesizer *s, Id id);
bool is_exact_on_floats(Operation operation);
/* Narrows the operands as far as the result needs, and gives the range of that. */
FloatRange emit_fitting(Synthesizer *s, Operation operation, Rvalue *operands, uint32_t count);

/* operations.c, float_functions.c, matrices.c and specialization.c */

/* With the guards that it needs. */
Rvalue emit_operation(Synthesizer *s, Operation operation, DataType *type, Rvalue *operands,
                      uint32_t count);
/* Whether the row is of a calculation on numbers that can give this type. */
bool calculates(const Synthesizer *s, const OpcodeInfo *row, Numeric result);
/* The type of an operand. `compared` is that of those which the result's does not tell. */
Numeric draw_operand_numeric(Synthesizer *s, OperandType type, Numeric result, Numeric compared);
Production draw_operation, draw_algebra, draw_extended_arithmetic;
Production draw_formula, draw_float_parts, draw_packing, draw_precise_sum;
Production draw_matrix_use, draw_specialized;
/* The matrix is not raw. */
Rvalue draw_matrix_product(Synthesizer *s, DataType *type, uint32_t depth);
DataType *draw_specialized_array(Synthesizer *s, DataType *element);
Id emit_spec_constant(Synthesizer *s, Numeric numeric, uint64_t bits);

/* composites.c */

/* Of any type, and by the rule of that. */
Id draw_value(Synthesizer *s, DataType *type, uint32_t depth);
Id emit_copy_as(Synthesizer *s, Id value, DataType *from, DataType *to);
/* The value with a part replaced. */
Id draw_insertion(Synthesizer *s, Id value, DataType *type, uint32_t depth);
/* A number that the value holds. */
Rvalue draw_number_in(Synthesizer *s, Id value, DataType *type);
Production draw_vector, draw_shuffle, draw_component, draw_extraction;

/* lvalues.c */

typedef bool TypeTest(const DataType *type, const void *context);

typedef struct {
  TypeTest *test;
  const void *context;
  bool for_writing;
  bool is_for_atomics;
} LvalueWish;

/* The context of the first is the type. */
TypeTest is_the_type, is_number_type, is_movable_type;

/* False if nothing in scope will do. */
bool draw_lvalue(Synthesizer *s, LvalueWish wish, uint32_t depth, Lvalue *lvalue);
/* The root holds something that passes the test. */
Lvalue draw_part_of(Synthesizer *s, Lvalue root, LvalueWish wish, uint32_t depth);
Id draw_index(Synthesizer *s, uint32_t count, uint32_t depth);
/* `index` is 0 for the constant `member`. */
Lvalue emit_part_of(Synthesizer *s, Lvalue whole, uint32_t member, Id index);
Lvalue lvalue_behind(Id pointer, const DataType *type);
Id emit_load(Synthesizer *s, Lvalue lvalue);
void emit_store(Synthesizer *s, Lvalue lvalue, Id value);
/* `initializer` may be 0. It is not yet in scope. */
Lvalue emit_variable(Synthesizer *s, SpvStorageClass storage, DataType *type, Id initializer);
/* A Function variable with a value. It is not yet in scope either. */
Lvalue draw_local(Synthesizer *s, DataType *type);

/* checksum.c */

Id emit_checksum(Synthesizer *s);
void set_checksum(Synthesizer *s, Id word);
/* These add to the checksum. */
void observe_word(Synthesizer *s, Id word);
void observe_number(Synthesizer *s, Rvalue value);
void observe_value(Synthesizer *s, Id value, DataType *type);
void observe_lvalue(Synthesizer *s, Lvalue lvalue);
/* The Function variables in scope, from that index on. */
void observe_locals(Synthesizer *s, uint32_t first);

/* flow.c */

typedef void Body(Synthesizer *s, const void *context);

/* Returns the outer scope, for close_scope. */
Scope open_scope(Synthesizer *s);
void close_scope(Synthesizer *s, Scope outer);
/* The same, after a construct that invocations may have taken different ways through. */
void close_construct(Synthesizer *s, Scope outer);
Join new_join(Synthesizer *s);
/* Notes an edge from the current block, and returns the label. */
Id arrive_at(Synthesizer *s, Join *join);
/* Starts the block, with its phis, and frees the join. False if no edge leads to it. */
bool enter_join(Synthesizer *s, Join *join);
void emit_terminator(Synthesizer *s, SpvOp opcode, Operands operands);
/* Does nothing if the block has ended. */
void emit_jump(Synthesizer *s, Join *join);
void emit_branch(Synthesizer *s, Id condition, Join *if_true, Join *if_false);
/* `otherwise` may be null. */
void emit_if(Synthesizer *s, Id condition, Body *then, Body *otherwise, const void *context);

/* branches.c, loops.c, array_loops.c and statements.c */

/* False if it does not apply here. */
typedef bool Statement(Synthesizer *s);

typedef enum {
  TEST_AFTER_HEADER,
  TEST_IN_HEADER,
  TEST_IN_BODY,
  TEST_AT_END,
  SINGLE_BLOCK /* The body must not branch. */
} LoopForm;

typedef struct {
  Induction induction; /* Without its id. */
  Id first, step, bound;
  SpvOp update, comparison;
  LoopForm form;
  uint32_t trips; /* At most. */
  uint32_t control;
  uint32_t assignable; /* As in a Scope. */
  bool is_negated, is_swapped;
  bool is_general; /* It may have jumps, statements in its continue block, and uses after it. */
} LoopPlan;

/* From 0 up to `count`, or to the `bound` that it stands for if that is not 0. */
LoopPlan plan_counted_loop(Synthesizer *s, uint32_t count, Id bound);
LoopPlan draw_loop_plan(Synthesizer *s, uint32_t most_trips, bool is_small);
void emit_loop(Synthesizer *s, const LoopPlan *plan, Body *body, const void *context);
Id emit_induction(Synthesizer *s, Induction induction);
void draw_invariants(Synthesizer *s);
/* A sum of multiples of inductions that is below `count`; 0 if none was found. */
Id draw_subscript(Synthesizer *s, uint32_t count);

Id draw_condition(Synthesizer *s);
/* Chooses by a branch; 0 if it cannot. */
Id draw_conditional_value(Synthesizer *s, DataType *type, uint32_t depth);
/* Ends the function, perhaps in several places. */
void draw_returns(Synthesizer *s);
void draw_statements(Synthesizer *s);
/* Statements in a scope of their own. It needs no context. */
Body draw_block;
Statement draw_if, draw_switch, draw_jump, draw_dead_block, draw_loop, draw_single_trip,
    draw_array_loops;

/* functions.c and pointers.c */

/* Writes the rest of the frame's function, which it frees. The checksum starts from `word`. */
void draw_function_body(Synthesizer *s, Id word, const Callee *callee);
void start_frame(Synthesizer *s, DataType *result, const Words *parameter_types);
void emit_return(Synthesizer *s);
/* 0 if there is no such function, and no room for one. */
Id draw_call_giving(Synthesizer *s, DataType *type, uint32_t depth);
Statement draw_call, draw_pointer_use;
/* Decides what pointers the program has, and prepares what they point to. */
void draw_pointer_types(Synthesizer *s);
Id draw_new_pointer(Synthesizer *s, DataType *type, uint32_t depth);
Production draw_pointer_comparison;

/* atomics.c, subgroups.c and images.c */

/* On memory that the invocation owns. */
Rvalue draw_atomic_at(Synthesizer *s, Id pointer, DataType *type, SpvStorageClass storage);
Production draw_atomic, draw_subgroup_operation, draw_derivative, draw_image_access;
Statement draw_shared_atomic, draw_exchange, draw_reduction;
Texture *draw_texture(Synthesizer *s);

/* resources.c and stages.c */

typedef enum { UNIFORM_BUFFER, PUSH_CONSTANTS, READ_ONLY_BUFFER, WRITABLE_BUFFER } BufferSort;

void emit_binding(Synthesizer *s, Id variable, uint32_t descriptors);
Lvalue emit_buffer(Synthesizer *s, BufferSort sort, DataType *block, uint32_t descriptors);
/* A storage buffer with a value for each invocation. Only compute shaders may write it. */
Lvalue emit_own_buffer(Synthesizer *s, DataType *type);
Lvalue emit_own_workgroup_memory(Synthesizer *s, DataType *type);
/* Adds to the globals. */
void draw_global(Synthesizer *s);
Id draw_uniform_word(Synthesizer *s);
Id draw_descriptor_index(Synthesizer *s, uint32_t count, SpvCapability dynamic,
                         SpvCapability non_uniform, bool *is_non_uniform);

/* The index of the invocation in the dispatch, which is 0 in other stages, and in its workgroup. */
Id emit_own_index(Synthesizer *s);
Id emit_local_index(Synthesizer *s);
Id emit_built_in(Synthesizer *s, SpvBuiltIn built_in, Numeric numeric);
Lvalue draw_stage_input(Synthesizer *s);
Production draw_built_in, draw_varying;
/* Declares the stage's modes and outputs, and returns a word that tells invocations apart. */
Id draw_prologue(Synthesizer *s);
void emit_output(Synthesizer *s);

#endif
