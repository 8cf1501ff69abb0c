/* Calls a donor's function through an adapter, `uint adapter(uint word)`, which makes up the
 * function's arguments and inputs from the word, and digests its results and outputs. */
#include "facts/divergence.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "transforms/core/digest.h"
#include "transforms/donation/donor.h"
#include "transforms/donation/import.h"
#include "transforms/donation/kinds.def"
#include "transforms/shared/call.h"
#include "transforms/shared/guard.h"
#include "transforms/shared/passing.h"
#include "transforms/shared/physical.h"
#include "transforms/shared/split.h"
#include "transforms/shared/workgroup.h"

enum { MAX_IDS = 16384, MAX_INLINED_COPIES = 2, DIGEST_PARTS = 12, DIGESTED_VARIABLES = 6 };

static void find_uses(Import *import) {
  const Module *donor = import->donor;
  FOR_EACH_IN_SECTION (handle, donor, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(donor, handle);
    if (opcode != SpvOpStore && opcode != SpvOpCopyMemory && !is_atomic(opcode)) continue;
    const Id root = pointer_root(donor, operand_at(donor, handle, 0));
    map_put(&import->uses, root,
            map_get(&import->uses, root) | USE_WRITTEN | (is_atomic(opcode) ? USE_ATOMIC : 0));
  }
}

static void store_made_up(Import *import, Id variable, Id word) {
  const Id value = value_from_word(import, pointee_of(import->module, variable), word);
  emit(import, SpvOpStore, 0, OPERANDS(ID(variable), ID(value)));
}

static void fill_inputs(Import *import, Id word) {
  Module *module = import->module;
  FOR_EACH (const Id, variable, import->variables) {
    const SpvStorageClass storage = storage_of(import->donor, *variable);
    if (storage == SpvStorageClassOutput || storage == SpvStorageClassWorkgroup ||
        operand_of(import->donor, *variable, 1)) {
      continue;
    }
    const Handle first = module->instructions.count;
    store_made_up(import, import_id(import, *variable), word);
    name_parts(import, first, pair_key(*variable, 1));
  }
  /* Workgroup memory starts undefined, so each invocation stores before it reads. */
  for (size_t i = 0; i < LENGTH(import->atomic_words); i++) {
    if (!import->atomic_words[i]) continue;
    const Id value = value_from_word(import, pointee_of(module, import->atomic_words[i]), word);
    const Id scope = intern_u32(module, SpvScopeWorkgroup);
    emit(import, SpvOpAtomicStore, 0,
         OPERANDS(ID(import->atomic_words[i]), ID(scope), ID(intern_u32(module, 0)), ID(value)));
  }
}

/* The caller frees. */
static Words make_up_arguments(Import *import, Id adapter, Id callee, Id word) {
  Module *module = import->module;
  Words arguments = {0};
  FOR_EACH_PARAMETER (handle, module, callee) {
    const Id parameter = result_at(module, handle);
    const Id argument = is_own_pointer(module, parameter)
                            ? build_variable(module, adapter, SpvStorageClassFunction,
                                             pointee_of(module, parameter), 0)
                            : value_from_word(import, type_of(module, parameter), word);
    if (is_own_pointer(module, parameter)) store_made_up(import, argument, word);
    ARRAY_PUSH(arguments, argument);
  }
  return arguments;
}

/* `outputs` start as the arguments, and are freed. */
static Id digest_outputs(Import *import, Id result, Words outputs) {
  const Module *module = import->module;
  FOR_EACH (const Id, variable, import->variables) {
    const Id imported = import_id(import, *variable);
    if (map_get(&import->uses, *variable)) ARRAY_PUSH(outputs, imported);
  }
  const Id state =
      emit(import, SpvOpLoad, pointee_of(module, import->state), OPERANDS(ID(import->state)));
  Digest digest = {&import->builder, state, DIGEST_PARTS};
  digest_value(&digest, result);
  for (uint32_t left = DIGESTED_VARIABLES; left && outputs.count;) {
    const Id output = outputs.items[--outputs.count];
    if (opcode_of(module, output) != SpvOpVariable) continue;
    left--;
    digest.parts_left = DIGEST_PARTS;
    digest_value(&digest,
                 emit(import, SpvOpLoad, pointee_of(module, output), OPERANDS(ID(output))));
  }
  ARRAY_FREE(outputs);
  return digest.word;
}

static Id build_adapter(Import *import, Id callee) {
  Module *module = import->module;
  const Handle first = module->instructions.count;
  Id u32 = intern_numeric(module, U32);
  const Id adapter = build_function(module, u32, &(Words){&u32, 1}, &import->builder);
  if (import->live) charge_budget(import);
  /* The word goes through memory, so that the code depends on no irrelevant value even once it is
   * inlined at a call that passes one. */
  emit(import, SpvOpStore, 0, OPERANDS(ID(import->state), ID(parameter_of(module, adapter, 0))));
  const Id word = emit(import, SpvOpLoad, u32, OPERANDS(ID(import->state)));
  name_parts(import, first, pair_key(1, 0));
  fill_inputs(import, word);
  const Words arguments = make_up_arguments(import, adapter, callee, word);
  const Id result = build_call(&import->builder, callee, &arguments);
  build_return(&import->builder, digest_outputs(import, result, arguments));
  name_parts(import, first, pair_key(2, 0));
  return adapter;
}

/* Returns the adapter. */
static Id import_donor(Step *step, const DonateFunction *message, const Module *donor, Id caller) {
  Module *module = step->module;
  Import import = {step,
                   module,
                   donor,
                   message->live_safe,
                   message->keeps_types,
                   .has_workgroup = runs_only_in(module, caller, STAGES_WITH_WORKGROUPS),
                   .is_fragment = runs_only_in(module, caller, STAGE_FRAGMENT),
                   .first = module->instructions.count};
  choose_pointers(&import);
  find_uses(&import);
  own_word(&import, &import.state, SpvStorageClassPrivate, U32);
  const Id adapter = build_adapter(&import, import_function(&import, message->function));
  for (uint32_t i = 0; i < import.decorations.count; i += 2) {
    decorate(module, import.decorations.items[i], import.decorations.items[i + 1], NO_OPERANDS);
  }
  for (Handle handle = import.first; handle < module->instructions.count; handle++) {
    const Id id = result_at(module, handle);
    if (is_memory_object(module, id)) declare_aliasing(module, id);
  }
  if (import.live) facts_mark_live_safe(step->facts, adapter);
  for (Handle handle = import.first; !import.live && handle < module->instructions.count;
       handle++) {
    if (opcode_at(module, handle) == SpvOpLabel) {
      facts_mark_dead(step->facts, result_at(module, handle));
    }
  }
  map_free(&import.ids);
  map_free(&import.uses);
  map_free(&import.layouts);
  ARRAY_FREE(import.variables);
  ARRAY_FREE(import.decorations);
  return adapter;
}

/* The guard's x as a u32, or 0 for a guard that has none. */
static Value build_word(Step *step, Place place, const Guard *guard) {
  if (!guard->x.loads && !guard->x.value.numeric.kind) return literal_value(U32, 0);
  Builder builder = builder_at(step, place);
  const Id u32 = intern_numeric(step->module, U32);
  Id word = build_run_time_value(step, &builder, &guard->x);
  if (type_of(step->module, word) != u32) {
    word = build(&builder, SpvOpBitcast, u32, OPERANDS(ID(word)));
  }
  return (Value){word, u32, U32};
}

/* Kernels have no Private memory, and maximal reconvergence has rules that the donor's branches
 * may break. */
static bool takes_donations(const Step *step) {
  const Module *module = step->module;
  return has_capability(module, SpvCapabilityShader) &&
         !has_capability(module, SpvCapabilityKernel) &&
         !has_extension(module, "SPV_KHR_maximal_reconvergence") &&
         has_room_for_global(step->variant) && module->bound < MAX_ID_BOUND - MAX_IDS;
}

static bool suits_call(const Step *step, Place place, const void *context) {
  return may_call_from(step, place, context) && can_nest(step, place, context) &&
         inlined_copies(step->module, place.function, MAX_INLINED_COPIES) <= MAX_INLINED_COPIES;
}

bool donate_function(Step *step, DonateFunction *message) {
  Place place;
  Guard guard = {0};
  Call call;
  Module donor;
  /* Donated branches may diverge. */
  const bool may_run = !observes_active_invocations(step->module);
  const bool live = pick_flag(step, &message->live_safe, may_run ? 50 : 0);
  if (live && !may_run) return refuse(step, &message->live_safe);
  if (!takes_donations(step) || (is_generating(step) && !step->donors)) {
    return refuse(step, &message->donor);
  }
  if (!pick_place(step, &message->before, suits_call, NULL, &place)) return false;
  if (!pick_guard(step, &message->guard, place, &guard)) return false;
  if (!pick_donor(step, message, &donor)) return false;
  pick_flag(step, &message->keeps_types, 85);
  Place call_place = place;
  call_place.dead |= !live;
  pick_call(step, &message->call, call_place, &donor, 0, &call);

  const Id adapter = import_donor(step, message, &donor, place.function);
  module_free(&donor);
  if (call.place.dead != place.dead) {
    call.place.block = insert_dead_block(step, place, &guard);
    call.place.before = block_of(step->module, call.place.block)->terminator;
  }
  call.offers[0] = build_word(step, call.place, &guard);
  call.offer_count = 1;
  build_harmless_call(step, &call, adapter);
  return true;
}
