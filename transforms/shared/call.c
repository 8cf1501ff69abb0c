/* The arguments of a new call, and what becomes of its result. */
#include "transforms/shared/call.h"

#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/intern.h"
#include "transforms/core/digest.h"
#include "transforms/shared/guard.h"
#include "transforms/shared/passing.h"
#include "transforms/shared/split.h"

enum { MAX_VARIABLE_SIZE = 4096, MAX_DIGEST_PARTS = 12 };

/* Picking. */

/* A call with an irrelevant operand would count as irrelevant in every later step. */
static bool is_offer(const Step *step, Place place, Value value, const void *context) {
  (void)context;
  const Module *module = step->module;
  if (!is_pointer(module, value.id)) return place.dead || is_steady(step, value);
  return place.dead && is_passable(module, value.id) &&
         (!is_global(module, value.id) || is_already_used_in(module, place.function, value.id));
}

static void sample_offers(Step *step, CallMessage *message, const Module *owner, Id callee,
                          Call *call) {
  message->argument = arena_allocate(step->arena, MAX_ARGUMENTS * sizeof(Reference *));
  FOR_EACH_PARAMETER (parameter, owner, callee) {
    const Id type = type_at(owner, parameter);
    const ValueRule rule = {.type = owner == step->module ? type : 0,
                            .numeric = type_info(owner, type).numeric,
                            .accepts = is_offer,
                            .prefers = is_run_time_value};
    if (call->offer_count < MAX_ARGUMENTS && (rule.type || rule.numeric.kind) &&
        pick_value(step, &message->argument[call->offer_count], call->place, rule,
                   &call->offers[call->offer_count])) {
      message->n_argument = ++call->offer_count;
    }
  }
}

static bool takes_digest(const Step *step, Place place, const Address *address) {
  return address->numeric.width == 32 && address->numeric.components == 1 &&
         may_store(step, place, address);
}

static bool is_seen_outside(const Step *step, Place place, const Address *address) {
  return (address->is_buffer || address->storage == SpvStorageClassOutput) &&
         takes_digest(step, place, address);
}

static bool pick_sink(Step *step, CallMessage *message, Call *call) {
  Place dead = call->place;
  dead.dead = true;
  if (!is_usable(step->module, U32)) return false;
  if (!call->place.dead && !(can_nest(step, call->place, NULL) &&
                             pick_guard(step, &message->guard, call->place, &call->guard))) {
    return false;
  }
  return (by_chance(step, 90) &&
          pick_address(step, &message->sink, dead, is_seen_outside, &call->sink)) ||
         pick_address(step, &message->sink, dead, takes_digest, &call->sink);
}

void pick_call(Step *step, CallMessage **field, Place place, const Module *owner, Id callee,
               Call *call) {
  *call = (Call){place};
  if (is_generating(step)) *field = NEW_MESSAGE(call, step->arena);
  CallMessage *message = *field;
  if (!message) return;
  if (is_generating(step)) sample_offers(step, message, owner, callee, call);
  for (size_t i = 0; !is_generating(step) && i < MIN(message->n_argument, (size_t)MAX_ARGUMENTS);
       i++) {
    call->offer_count +=
        pick_value(step, &message->argument[i], place, (ValueRule){.accepts = is_offer},
                   &call->offers[call->offer_count]);
  }
  call->has_sink = pick_sink(step, message, call);
}

/* Arguments. */

static bool suits(const Step *step, Value offer, Id parameter) {
  const Module *module = step->module;
  if (!offer.id) return is_same_numeric(offer.numeric, numeric_of(module, parameter));
  return offer.type == type_of(module, parameter) &&
         (!facts_say(step->facts, parameter, FACT_IRRELEVANT_PART) ||
          facts_pointee_is_irrelevant(step->facts, offer.id, (Path){0}));
}

/* `taken` has a bit for each offer that an earlier parameter took. */
static const Value *take_offer(const Step *step, const Call *call, Id parameter, uint32_t *taken) {
  for (uint32_t i = 0; i < call->offer_count; i++) {
    if (*taken >> i & 1 || !suits(step, call->offers[i], parameter)) continue;
    *taken |= 1U << i;
    return &call->offers[i];
  }
  return NULL;
}

static bool has_default(const Module *module, Id parameter) {
  if (!is_pointer(module, parameter)) return is_plain_value(module, parameter);
  const TypeInfo info = type_info(module, pointee_of(module, parameter));
  return storage_of(module, parameter) == SpvStorageClassFunction && info.plain &&
         !info.decorated && info.size <= MAX_VARIABLE_SIZE;
}

bool has_arguments_for(const Step *step, const Call *call, Id callee) {
  uint32_t taken = 0;
  FOR_EACH_PARAMETER (handle, step->module, callee) {
    const Id parameter = result_at(step->module, handle);
    if (!take_offer(step, call, parameter, &taken) && !has_default(step->module, parameter)) {
      return false;
    }
    if (!call->place.dead && facts_is_reserved(step->facts, parameter)) return false;
  }
  return true;
}

Id build_argument_variable(Step *step, Id function, Id pointer_type, Id initializer,
                           bool holds_defined) {
  Module *module = step->module;
  const Id entry = cfg_of(module, function)->blocks.items[0].label;
  Builder builder = {module, next_of(module, definition_of(module, entry))};
  const Id variable = build(&builder, SpvOpVariable, pointer_type,
                            OPERANDS(LITERAL(SpvStorageClassFunction), ID(initializer)));
  facts_mark_pointee_irrelevant(step->facts, variable);
  facts_mark_escaped(step->facts, variable);
  (holds_defined ? facts_mark_holds_defined : facts_mark_initialized)(step->facts, variable);
  return variable;
}

static Id build_argument(Step *step, const Call *call, Id parameter, uint32_t *taken) {
  Module *module = step->module;
  const Value *offer = take_offer(step, call, parameter, taken);
  const Bits known = facts_bits_of(step->facts, parameter);
  if (known.known) return intern_constant(module, numeric_of(module, parameter), known.bits);
  if (offer) return value_id(step, *offer);
  if (!is_pointer(module, parameter)) return intern_null(module, type_of(module, parameter));
  const Id zeros = intern_null(module, pointee_of(module, parameter));
  return build_argument_variable(step, call->place.function, type_of(module, parameter), zeros,
                                 facts_say(step->facts, parameter, FACT_STORES_DEFINED));
}

/* The sink. */

static bool is_output_argument(const Module *module, Id argument) {
  return is_pointer(module, argument) && has_default(module, argument);
}

/* Stores a digest of the result, and of what the callee may have left in its arguments. */
static void build_sink(Step *step, const Call *call, Id result, const Words *arguments) {
  Module *module = step->module;
  bool gives_any = is_plain_value(module, result);
  FOR_EACH (const Id, argument, *arguments) gives_any |= is_output_argument(module, *argument);
  if (!gives_any) return;
  Builder cursor = builder_at(step, call->place);
  Builder *builder = &cursor;
  if (!call->place.dead) {
    const Id block = insert_dead_block(step, call->place, &call->guard);
    cursor.before = block_of(module, block)->terminator;
  }
  Digest digest = {builder, .parts_left = MAX_DIGEST_PARTS};
  digest_value(&digest, result);
  FOR_EACH (const Id, argument, *arguments) {
    if (!is_output_argument(module, *argument)) continue;
    digest_value(&digest,
                 build(builder, SpvOpLoad, pointee_of(module, *argument), OPERANDS(ID(*argument))));
  }
  if (!digest.word) return;
  const Id pointer = build_address(step, builder, &call->sink, SpvOpAccessChain);
  if (!is_same_numeric(call->sink.numeric, U32)) {
    digest.word =
        build(builder, SpvOpBitcast, pointee_of(module, pointer), OPERANDS(ID(digest.word)));
  }
  build(builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(digest.word)));
}

static void list_globals_of(Module *module, Id callee, Id caller) {
  Words tree = call_tree(module, callee);
  FOR_EACH (const Id, function, tree) {
    FOR_EACH_IN_FUNCTION (handle, module, *function) {
      for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
        const Operand operand = operands_at(module, handle).items[i];
        if (operand.is_id) add_to_interfaces(module, caller, operand.word);
      }
    }
  }
  ARRAY_FREE(tree);
}

Id build_harmless_call(Step *step, const Call *call, Id callee) {
  Module *module = step->module;
  Words arguments = {0};
  uint32_t taken = 0;
  FOR_EACH_PARAMETER (parameter, module, callee) {
    const Id argument = build_argument(step, call, result_at(module, parameter), &taken);
    ARRAY_PUSH(arguments, argument);
  }
  Builder builder = builder_at(step, call->place);
  const Id result = build_call(&builder, callee, &arguments);
  list_globals_of(module, callee, call->place.function);
  if (!call->place.dead && is_plain_value(module, result)) {
    facts_mark_irrelevant(step->facts, result);
  }
  if (call->has_sink) build_sink(step, call, result, &arguments);
  ARRAY_FREE(arguments);
  return result;
}
