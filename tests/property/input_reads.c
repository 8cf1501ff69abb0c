#include "tests/property/input_reads.h"

#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "run/reference/machine.h"
#include "tests/support/wrap.h"

bool real_translate_access(Program *program, Handle at) REAL(translate_access);
bool watched_translate_access(Program *program, Handle at) WRAPS(translate_access);
bool real_translate_atomic(Program *program, Handle at) REAL(translate_atomic);
bool watched_translate_atomic(Program *program, Handle at) WRAPS(translate_atomic);

/* From a variable and an offset in it, to an instruction that read there. Null while nobody
 * watches. */
static _Thread_local Map *reads;

typedef struct {
  Id variable;
  Handle at;
} Read;

static bool note_scalar(void *context, const Layout *leaf, uint32_t offset) {
  (void)leaf;
  const Read *read = context;
  map_put(reads, pair_key(read->variable, offset), read->at);
  return true;
}

/* Several variables may share a binding, and steps may declare them in another order. */
static Id oldest_at_binding(const Module *module, Binding binding) {
  Id oldest = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    Binding found;
    if (is_global_variable(module, id) && binding_of(module, id, &found) &&
        found.set == binding.set && found.binding == binding.binding && (!oldest || id < oldest)) {
      oldest = id;
    }
  }
  return oldest;
}

static bool note_read(Machine *machine, Invocation *invocation, const Action *action) {
  const Module *module = machine->module;
  const Cell pointer = *argument(invocation, action, action->detail);
  Read read = {pointer_root(module, operand_at(module, action->at, action->detail)), action->at};
  const Member target = target_of(pointer);
  const Layout *layout = layout_at(machine->layouts, target.layout);
  if (!reads || pointer.undefined) return true;
  if (layout->in_bytes) {
    /* A variable pointer does not tell its buffer. */
    const Resource *resource = machine->objects.items[pointer.object].resource;
    if (storage_of(module, read.variable) != SpvStorageClassPushConstant) {
      read.variable = resource ? oldest_at_binding(module, resource->binding) : 0;
    }
    return !read.variable || visit_leaves(machine->layouts, target, 0, note_scalar, &read);
  }
  const uint32_t slot = machine->program->values->slots.items[definition_of(module, read.variable)];
  const uint32_t start = target.offset - target_of(invocation->cells[slot]).offset;
  for (uint32_t i = 0; i < layout->cells; i++) note_scalar(&read, NULL, start + i);
  return true;
}

static void watch(Program *program, Handle at, uint32_t operand) {
  const Module *module = program->module;
  const Id root = pointer_root(module, operand_at(module, at, operand));
  if (is_application_input(module, root) ||
      storage_of(module, root) == SpvStorageClassStorageBuffer) {
    add_action(program, note_read, at)->detail = operand;
  }
}

bool watched_translate_access(Program *program, Handle at) {
  const SpvOp opcode = opcode_at(program->module, at);
  /* A store, too, shows that the memory is there. */
  if (is_plain_access(opcode) || opcode == SpvOpCopyMemory) watch(program, at, 0);
  if (opcode == SpvOpCopyMemory) watch(program, at, 1);
  return real_translate_access(program, at);
}

bool watched_translate_atomic(Program *program, Handle at) {
  if (is_atomic(opcode_at(program->module, at))) watch(program, at, 0);
  return real_translate_atomic(program, at);
}

static Agreement check_and_watch(Expectation *expectation, const Variant *variant, Map *found,
                                 Text *explanation) {
  reads = found;
  const Agreement agreement = check_variant(expectation, variant, explanation);
  reads = NULL;
  return agreement;
}

static bool is_vouched_for(const Facts *facts, Id variable) {
  FOR_EACH (const KnownUniform, uniform, facts->uniforms) {
    if (uniform->part.object == variable) return true;
  }
  return facts_say(facts, variable, FACT_IRRELEVANT_PART);
}

bool agrees_with_seed(Expectation *expectation, const Variant *variant, Text *explanation) {
  if (variant->facts.inputs_supplied) {
    return check_variant(expectation, variant, explanation) == AGREES;
  }
  Map of_seed = {0};
  Map of_variant = {0};
  bool agrees = check_and_watch(expectation, expectation->seed, &of_seed, explanation) == AGREES &&
                check_and_watch(expectation, variant, &of_variant, explanation) == AGREES;
  FOR_EACH (const MapSlot, slot, of_variant.slots) {
    const Id variable = (Id)(slot->key >> 32);
    if (!agrees || !slot->key || map_find(&of_seed, slot->key, NULL) ||
        is_vouched_for(&variant->facts, variable)) {
      continue;
    }
    agrees = false;
    text_format(explanation, "%s reads %%%u at offset %u, which the seed does not\n",
                name_of(&variant->module, slot->value).text, variable, (uint32_t)slot->key);
  }
  map_free(&of_seed);
  map_free(&of_variant);
  return agrees;
}
