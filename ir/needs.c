#include "ir/needs.h"

#include <string.h>

#include "ir/declarations.h"
#include "ir/need_rules.h"
#include "ir/types.h"

/* A pass over the operands of one instruction. */
typedef struct {
  const Module *module;
  Needs *needs;
  Handle handle;
  uint32_t next;
} Walk;

bool is_same_need(const Need *a, const Need *b) {
  return a->item == b->item &&
         memcmp(&a->capabilities, &b->capabilities, sizeof a->capabilities) == 0;
}

void add_need(Needs *needs, Need need) {
  FOR_EACH (const Need, known, needs->list) {
    if (known->certainty == need.certainty && is_same_need(known, &need)) return;
  }
  ARRAY_PUSH(needs->list, need);
}

static void note(Walk *walk, Certainty certainty, const char *cause, Alternatives capabilities) {
  add_need(walk->needs, (Need){walk->handle, certainty, cause, capabilities});
}

static void note_unknown(Walk *walk) {
  if (!walk->needs->unknown) walk->needs->unknown = walk->handle;
}

static Certainty certainty_of(const GrammarItem *item) {
  /* Compilers declare these members of gl_PerVertex whether or not they are used, and set this bit
   * in barriers whether or not there are counters. */
  if (item->kind == GRAMMAR_BUILT_IN &&
      (item->value == SpvBuiltInClipDistance || item->value == SpvBuiltInCullDistance)) {
    return NEED_POSSIBLE;
  }
  if (item->kind == GRAMMAR_SEMANTICS && item->value == SpvMemorySemanticsAtomicCounterMemoryMask) {
    return NEED_POSSIBLE;
  }
  return item->kind == GRAMMAR_SCOPE ? NEED_UNCHECKED : NEED_CHECKED;
}

static void note_item(Walk *walk, const GrammarItem *item) {
  const bool gated = item->capabilities.count != 0;
  if (gated) note(walk, certainty_of(item), item->name, item->capabilities);
  if (item->kind == GRAMMAR_BUILT_IN && item->capabilities.count > 1) {
    /* Which of them serves depends on the stage. */
    note(walk, NEED_POSSIBLE, item->name, item->capabilities);
  }
  if (item->version <= walk->module->version) return;
  /* An item behind a capability comes with whatever extension provides that. */
  if (*item->extensions || (!gated && item->version != NEVER_CORE)) {
    add_need(walk->needs,
             (Need){walk->handle, gated ? NEED_POSSIBLE : NEED_CHECKED, item->name, .item = item});
  }
}

static void note_scope(Walk *walk, bool known, uint32_t scope) {
  const Module *module = walk->module;
  if ((!known || scope == SpvScopeDevice) && uses_vulkan_memory_model(module)) {
    const bool sure = known && opcode_at(module, walk->handle) != SpvOpReadClockKHR;
    note(walk, sure ? NEED_CHECKED : NEED_POSSIBLE, "Device scope in the Vulkan memory model",
         (Alternatives){1, {SpvCapabilityVulkanMemoryModelDeviceScope}});
  }
  const Alternatives subgroups = {
      3,
      {SpvCapabilityGroupNonUniform, SpvCapabilitySubgroupBallotKHR, SpvCapabilitySubgroupVoteKHR}};
  if (!known || scope == SpvScopeSubgroup) note(walk, NEED_POSSIBLE, "Subgroup scope", subgroups);
}

static void walk_operand(Walk *walk, uint32_t kind);

static void walk_item(Walk *walk, uint32_t kind, uint32_t value) {
  const GrammarItem *item = grammar_item(kind, value);
  if (!item) {
    note_unknown(walk);
    walk->next = UINT32_MAX;
    return;
  }
  note_item(walk, item);
  const uint32_t count = operands_at(walk->module, walk->handle).count;
  for (const uint16_t *operand = item->operands; *operand && walk->next < count; operand++) {
    walk_operand(walk, *operand);
  }
}

static void walk_operand(Walk *walk, uint32_t kind) {
  uint64_t value = operand_at(walk->module, walk->handle, walk->next++);
  if (kind == GRAMMAR_WORD) return;
  const uint32_t plain_kind = kind & (GRAMMAR_MASK - 1);
  const bool known = !(kind & GRAMMAR_BY_ID) || constant_bits(walk->module, (Id)value, &value);
  if (plain_kind == GRAMMAR_SCOPE) note_scope(walk, known, (uint32_t)value);
  if (!known) return;
  if (!(kind & GRAMMAR_MASK)) {
    walk_item(walk, plain_kind, (uint32_t)value);
    return;
  }
  for (uint32_t bits = (uint32_t)value; bits; bits &= bits - 1) {
    walk_item(walk, plain_kind, bits & -bits);
  }
}

static void walk_instruction(const Module *module, Handle handle, Needs *needs) {
  Walk walk = {module, needs, handle};
  const SpvOp opcode = opcode_at(module, handle);
  walk_item(&walk, GRAMMAR_OPCODE, opcode);
  if (opcode == SpvOpSpecConstantOp) {
    walk.next = 1;
    walk_item(&walk, GRAMMAR_OPCODE, operand_at(module, handle, 0));
  } else if (is_extended(module, handle, "GLSL.std.450")) {
    walk_item(&walk, GRAMMAR_GLSL, operand_at(module, handle, 1));
  } else if (opcode == SpvOpExtInst && !is_non_semantic(module, handle) &&
             !is_extended(module, handle, "OpenCL.std")) {
    note_unknown(&walk);
  }
}

Needs list_needs(const Module *module) {
  Needs needs = {0};
  FOR_EACH_IN_MODULE (handle, module) walk_instruction(module, handle, &needs);
  add_needs_beyond_grammar(module, &needs);
  return needs;
}

bool is_met(const Module *module, const Need *need) {
  for (uint32_t i = 0; i < need->capabilities.count; i++) {
    if (has_capability(module, need->capabilities.items[i])) return true;
  }
  if (!need->item) return false;
  for (const char *const *extension = need->item->extensions; *extension; extension++) {
    if (has_extension(module, *extension)) return true;
  }
  return need->item->version <= module->version;
}

void describe_need(const Need *need, Text *text) {
  for (uint32_t i = 0; i < need->capabilities.count; i++) {
    text_format(text, "%s%s", i ? " or " : "",
                enumerant_name(capability_names, need->capabilities.items[i]));
  }
  const GrammarItem *item = need->item;
  if (!item) return;
  for (uint32_t i = 0; item->extensions[i]; i++) {
    text_format(text, "%s%s", i ? " or " : "", item->extensions[i]);
  }
  if (item->version == NEVER_CORE) return;
  text_format(text, "%sSPIR-V %u.%u", *item->extensions ? " or " : "", item->version >> 16,
              item->version >> 8 & 0xFF);
}
