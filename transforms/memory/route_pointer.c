/* Sends a pointer on a round trip, as only variable and physical pointers can go: through memory,
 * choices, calls and integers. */
#include "transforms/memory/kinds.def"
#include "transforms/shared/branches.h"
#include "transforms/shared/live_safe.h"
#include "transforms/shared/parts.h"
#include "transforms/shared/passing.h"
#include "transforms/shared/substitute.h"
#include "transforms/shared/varying_pointer.h"

typedef struct {
  Step *step;
  Module *module;
  Place place;
  Builder builder;
  Id pointer, type;
  Id other; /* Of the same type, and never chosen. */
  Guard guard;
  bool global, wide;
} Trip;

static Id emit(Trip *trip, SpvOp opcode, Id type, Operands operands) {
  return build(&trip->builder, opcode, type, operands);
}

static Numeric address_type(const Trip *trip) { return trip->wide ? WIDE_ADDRESS : SPLIT_ADDRESS; }

/* A physical pointer has no null constant. */
static Id build_null(Trip *trip) {
  if (!is_physical_type(trip->module, trip->type)) return intern_null(trip->module, trip->type);
  return build_pointer_at(&trip->builder, trip->type,
                          intern_constant(trip->module, address_type(trip), 0));
}

/* Memory. */

static Id declare_slot(Trip *trip, Id type) {
  const SpvStorageClass storage = trip->global ? SpvStorageClassPrivate : SpvStorageClassFunction;
  const Id slot = build_variable(trip->module, trip->place.function, storage, type, 0);
  declare_aliasing(trip->module, slot);
  return slot;
}

static void store(Builder *builder, Id slot, Id pointer) {
  build(builder, SpvOpStore, 0, OPERANDS(ID(slot), ID(pointer)));
}

static Id load(Trip *trip, Id slot) {
  return emit(trip, SpvOpLoad, trip->type, OPERANDS(ID(slot)));
}

static Id part_of_slot(Trip *trip, Id slot, Id index) {
  const Id type = intern_pointer(trip->module, storage_of(trip->module, slot), trip->type);
  return emit(trip, SpvOpAccessChain, type, OPERANDS(ID(slot), ID(index)));
}

static Id intern_holder(Trip *trip) {
  const Id word = intern_numeric(trip->module, U32);
  return intern_type(trip->module, SpvOpTypeStruct, OPERANDS(ID(word), ID(trip->type)));
}

static Id through_variable(Trip *trip) {
  const Id slot = declare_slot(trip, trip->type);
  store(&trip->builder, slot, trip->pointer);
  return load(trip, slot);
}

static Id through_member(Trip *trip) {
  const Id slot = declare_slot(trip, intern_holder(trip));
  const Id one = intern_u32(trip->module, 1);
  store(&trip->builder, part_of_slot(trip, slot, one), trip->pointer);
  return load(trip, part_of_slot(trip, slot, one));
}

static Id through_array(Trip *trip) {
  const Id slot = declare_slot(trip, intern_array(trip->module, trip->type, 2));
  store(&trip->builder, part_of_slot(trip, slot, intern_u32(trip->module, 0)), trip->other);
  store(&trip->builder, part_of_slot(trip, slot, intern_u32(trip->module, 1)), trip->pointer);
  const Id index = build_run_time_index(trip->step, &trip->builder, &trip->guard, 1, 2);
  return load(trip, part_of_slot(trip, slot, index));
}

/* Control flow. */

typedef struct {
  Id taken, never_taken;
} Arms;

/* Builds `if (always) {} else {}`, and leaves the cursor after it. */
static Arms build_arms(Trip *trip) {
  Builder builder = trip->builder;
  const Id condition = build_guard(trip->step, &builder, &trip->guard);
  const Id tail = split_with_facts(trip->step, &builder, trip->place);
  Arms arms = {module_fresh_id(trip->module)};
  arms.never_taken = module_fresh_id(trip->module);
  build_selection_merge(&builder, tail);
  build_guarded_branch(&builder, &trip->guard, condition, arms.taken, arms.never_taken);
  start_block(trip->step, &builder, arms.taken, trip->place.dead);
  build_branch(&builder, tail);
  start_block(trip->step, &builder, arms.never_taken, true);
  build_branch(&builder, tail);
  return arms;
}

static void store_at_end(Trip *trip, Id block, Id slot, Id pointer) {
  Builder builder = builder_at_end(trip->module, block);
  store(&builder, slot, pointer);
}

static Id assigned_in_both_arms(Trip *trip) {
  const Id slot = declare_slot(trip, trip->type);
  const Arms arms = build_arms(trip);
  store_at_end(trip, arms.taken, slot, trip->pointer);
  store_at_end(trip, arms.never_taken, slot, trip->other);
  return load(trip, slot);
}

static Id reassigned(Trip *trip) {
  const Id slot = declare_slot(trip, trip->type);
  store(&trip->builder, slot, trip->other);
  store_at_end(trip, build_arms(trip).taken, slot, trip->pointer);
  return load(trip, slot);
}

static Id through_phi(Trip *trip) {
  const Arms arms = build_arms(trip);
  return emit(trip, SpvOpPhi, trip->type,
              OPERANDS(ID(trip->pointer), ID(arms.taken), ID(trip->other), ID(arms.never_taken)));
}

/* The two pointers change places in a loop that goes round once. */
static Id swapped_in_loop(Trip *trip) {
  Module *module = trip->module;
  Builder builder = trip->builder;
  const Id entry = trip->place.block;
  const Id tail = split_with_facts(trip->step, &builder, trip->place);
  const Id loop = module_fresh_id(module);
  const Id no = intern_constant(module, BOOL, false);
  const Id yes = intern_constant(module, BOOL, true);
  build_branch(&builder, loop);
  start_block(trip->step, &builder, loop, trip->place.dead);
  const Id front = build(&builder, SpvOpPhi, trip->type, OPERANDS(ID(trip->other), ID(entry)));
  const Id back = build(&builder, SpvOpPhi, trip->type,
                        OPERANDS(ID(trip->pointer), ID(entry), ID(front), ID(loop)));
  add_phi_entry(module, front, back, loop);
  const Id done = build(&builder, SpvOpPhi, type_of(module, no),
                        OPERANDS(ID(no), ID(entry), ID(yes), ID(loop)));
  build_loop_merge(&builder, tail, loop);
  build_branch_conditional(&builder, done, tail, loop);
  return front;
}

static Id through_select(Trip *trip) {
  const Id condition = build_guard(trip->step, &trip->builder, &trip->guard);
  return build_guarded_select(&trip->builder, &trip->guard, condition, trip->pointer, trip->other);
}

static Id build_is_null(Trip *trip, Id null) {
  Module *module = trip->module;
  const Id boolean = intern_numeric(module, BOOL);
  if (!is_physical(module, null)) {
    return emit(trip, SpvOpPtrEqual, boolean, OPERANDS(ID(trip->pointer), ID(null)));
  }
  const Numeric numeric = address_type(trip);
  const Id address = build_address_of(&trip->builder, trip->pointer, numeric);
  const Id zero = intern_constant(module, numeric, 0);
  const Id equal = emit(trip, SpvOpIEqual, intern_numeric(module, with_kind(numeric, BOOLEAN)),
                        OPERANDS(ID(address), ID(zero)));
  return trip->wide ? equal : emit(trip, SpvOpAll, boolean, OPERANDS(ID(equal)));
}

static Id checked_for_null(Trip *trip) {
  const Id null = build_null(trip);
  const Id is_null = build_is_null(trip, null);
  return emit(trip, SpvOpSelect, trip->type, OPERANDS(ID(is_null), ID(null), ID(trip->pointer)));
}

/* Calls. */

/* Replaces each argument by its parameter, and returns the call. */
static Id call_new_function(Trip *trip, Id result_type, Words arguments, Builder *body) {
  const Id function = build_callee(trip->step, result_type, &arguments, trip->place.dead, body);
  const Id call = build_call(&trip->builder, function, &arguments);
  for (uint32_t i = 0; i < arguments.count; i++) {
    arguments.items[i] = parameter_of(trip->module, function, i);
  }
  return call;
}

static Id returned(Trip *trip) {
  Builder body;
  Id pointer = trip->pointer;
  const Id call = call_new_function(trip, trip->type, (Words){&pointer, 1}, &body);
  build_return(&body, pointer);
  return call;
}

static Id returned_early(Trip *trip) {
  Builder body;
  Id ids[] = {build_guard(trip->step, &trip->builder, &trip->guard), trip->pointer, trip->other};
  const Id call = call_new_function(trip, trip->type, (Words){ids, LENGTH(ids)}, &body);
  const Id early = module_fresh_id(trip->module);
  const Id late = module_fresh_id(trip->module);
  build_selection_merge(&body, late);
  build_guarded_branch(&body, &trip->guard, ids[0], early, late);
  start_block(trip->step, &body, early, trip->place.dead);
  build_return(&body, ids[1]);
  start_block(trip->step, &body, late, true);
  build_return(&body, ids[2]);
  return call;
}

static Id through_out_parameter(Trip *trip) {
  Builder body;
  const Id slot = declare_slot(trip, trip->type);
  Id ids[] = {slot, trip->pointer};
  facts_mark_escaped(trip->step->facts, slot);
  call_new_function(trip, 0, (Words){ids, LENGTH(ids)}, &body);
  store(&body, ids[0], ids[1]);
  build_return(&body, 0);
  return load(trip, slot);
}

/* Physical pointers alone. */

static Id returned_in_struct(Trip *trip) {
  Builder body;
  Id pointer = trip->pointer;
  const Id holder = intern_holder(trip);
  const Id call = call_new_function(trip, holder, (Words){&pointer, 1}, &body);
  const Id word = intern_u32(trip->module, 0);
  build_return(&body,
               build(&body, SpvOpCompositeConstruct, holder, OPERANDS(ID(word), ID(pointer))));
  return build_extract(&trip->builder, call, path_to(1));
}

static Id through_composite(Trip *trip) {
  const Id word = intern_u32(trip->module, 0);
  const Id whole =
      emit(trip, SpvOpCompositeConstruct, intern_holder(trip), OPERANDS(ID(word), ID(trip->other)));
  return build_extract(&trip->builder,
                       build_insert(&trip->builder, trip->pointer, whole, path_to(1)), path_to(1));
}

static Id through_address(Trip *trip) {
  return build_pointer_at(&trip->builder, trip->type,
                          build_address_of(&trip->builder, trip->pointer, address_type(trip)));
}

static Id through_other_type(Trip *trip) {
  Module *module = trip->module;
  const bool is_word =
      is_same_numeric(type_info(module, pointee_of(module, trip->pointer)).numeric, U32);
  const Numeric no_word = is_usable(module, I32) ? I32 : (Numeric){FLOATING, 32, 1};
  const Id type = intern_pointer(module, SpvStorageClassPhysicalStorageBuffer,
                                 intern_numeric(module, is_word ? no_word : U32));
  const Id cast = emit(trip, SpvOpBitcast, type, OPERANDS(ID(trip->pointer)));
  return emit(trip, SpvOpBitcast, trip->type, OPERANDS(ID(cast)));
}

/* The table. */

typedef enum {
  SLOT = 1, /* It has a variable. */
  OTHER = 2,
  GUARD = 4,
  SPLITS = 8,
  COMPARES = 16,
  PHYSICAL = 32,
} FormTrait;

typedef struct {
  const char *name;
  Id (*build)(Trip *trip);
  uint32_t traits;
} Form;

static const Form forms[] = {
    {"variable", through_variable, SLOT},
    {"member", through_member, SLOT},
    {"array", through_array, SLOT | OTHER | GUARD},
    {"both_arms", assigned_in_both_arms, SLOT | OTHER | GUARD | SPLITS},
    {"reassigned", reassigned, SLOT | OTHER | GUARD | SPLITS},
    {"phi", through_phi, OTHER | GUARD | SPLITS},
    {"loop", swapped_in_loop, OTHER | SPLITS},
    {"select", through_select, OTHER | GUARD},
    {"null_check", checked_for_null, COMPARES},
    {"returned", returned},
    {"returned_early", returned_early, OTHER | GUARD},
    {"out_parameter", through_out_parameter, SLOT},
    {"returned_in_struct", returned_in_struct, PHYSICAL},
    {"composite", through_composite, PHYSICAL | OTHER},
    {"address", through_address, PHYSICAL},
    {"other_type", through_other_type, PHYSICAL},
};

/* Picking. */

/* OpArrayLength takes no variable pointer, so one to a block goes nowhere that it might. A variable
 * that is an argument shares its facts with the parameter. */
static bool may_be_handed_on(const Module *module, Id pointer) {
  return is_physical(module, pointer) ||
         (!is_memory_object(module, pointer) &&
          !has_decoration(module, pointee_of(module, pointer), SpvDecorationBlock));
}

static bool takes_varying_pointer(const Module *module, Use use) {
  switch (opcode_at(module, use.user)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return operands_at(module, use.user).count > 1;
    case SpvOpCopyMemory: return true;
    case SpvOpStore:
    case SpvOpPtrAccessChain:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert: return may_be_handed_on(module, use.id);
    default: return false;
  }
}

static bool is_pointer_of_access(const Module *module, Use use) {
  return is_access(opcode_at(module, use.user)) && !use.index;
}

static bool can_route(const Step *step, Use use) {
  const Module *module = step->module;
  if (!is_pointer(module, use.id) ||
      (is_physical(module, use.id) && !may_make_physical_pointers(module))) {
    return false;
  }
  if (is_pointer_of_access(module, use)) {
    return may_vary_for_access(step, use.place, use.id);
  }
  return takes_varying_pointer(module, use) && may_vary(step, use.place.function, use.id);
}

static bool fits(const Step *step, const void *row, const void *context) {
  const uint32_t traits = ((const Form *)row)->traits;
  const Use *use = context;
  if ((traits & SPLITS) && (use->place.before != use->user || !can_nest(step, use->place, NULL))) {
    return false;
  }
  if (is_physical(step->module, use->id)) return true;
  /* Once a pointer has been in memory, validators cannot tell that a later choice is within one
   * buffer. */
  if ((traits & SLOT) && !has_capability(step->module, SpvCapabilityVariablePointers) &&
      !is_pointer_of_access(step->module, *use)) {
    return false;
  }
  return !(traits & PHYSICAL) &&
         (!(traits & COMPARES) || step->module->version >= SPIRV_VERSION(1, 4));
}

/* Two buffers, or two parts of one, may differ in what they allow. */
static bool is_alternative(const Step *step, Place place, Value other, const void *context) {
  const Module *module = step->module;
  const Id pointer = *(const Id *)context;
  if (other.id == pointer || !may_vary(step, place.function, other.id)) return false;
  if (is_physical(module, pointer)) return true;
  Address ours;
  Address theirs;
  return address_of_pointer(step, place, pointer, &ours) &&
         address_of_pointer(step, place, other.id, &theirs) && ours.readable == theirs.readable &&
         ours.writable == theirs.writable &&
         (ours.part.object == theirs.part.object ||
          has_capability(module, SpvCapabilityVariablePointers));
}

static bool pick_details(RoutePointer *message, const Form *form, Trip *trip) {
  Step *step = trip->step;
  const uint32_t traits = form->traits;
  const bool may_be_global = (traits & SLOT) && form->build != through_out_parameter &&
                             may_use_private(step, trip->place.function);
  trip->global = pick_flag(step, &message->global, may_be_global ? 25 : 0);
  if (trip->global && !may_be_global) return refuse(step, &message->global);
  const bool may_be_wide =
      is_physical(trip->module, trip->pointer) && is_usable(trip->module, WIDE_ADDRESS);
  trip->wide = pick_flag(step, &message->wide, may_be_wide ? 70 : 0) && may_be_wide;
  const ValueRule rule = {
      .type = trip->type, .is_pointer = true, .accepts = is_alternative, .context = &trip->pointer};
  Value other;
  if ((traits & OTHER) && !by_chance(step, 15) &&
      pick_value(step, &message->other, trip->place, rule, &other)) {
    trip->other = other.id;
  }
  return !(traits & GUARD) || pick_guard(step, &message->guard, trip->place, &trip->guard);
}

bool route_pointer(Step *step, RoutePointer *message) {
  Module *module = step->module;
  Use use;
  if (!may_have_varying_pointers(module)) return refuse(step, &message->use);
  if (!pick_use(step, &message->use, can_route, is_live_seed_use, &use)) return false;
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &use);
  Trip trip = {step, module, place_for_substitute(step, use), .pointer = use.id,
               .type = type_of(module, use.id)};
  if (!form || !pick_details(message, form, &trip)) return false;

  mark_as_varying(step, trip.pointer);
  if (trip.other) mark_as_varying(step, trip.other);
  if (form->traits & SPLITS) trip.place = leave_loop_header(step, trip.place);
  trip.builder = builder_at(step, trip.place);
  if ((form->traits & OTHER) && !trip.other) trip.other = build_null(&trip);
  replace_operand(module, use.user, use.index, form->build(&trip));
  return true;
}
