#include "facts/dependences.h"

#include "ir/cfg.h"
#include "ir/pointer_targets.h"

#define UNKNOWN_VARIABLE UINT32_MAX

static bool has_dependency_hint(const Module *module, Handle handle) {
  const uint32_t hints = SpvLoopControlDependencyInfiniteMask | SpvLoopControlDependencyLengthMask;
  return opcode_at(module, handle) == SpvOpLoopMerge && (operand_at(module, handle, 2) & hints);
}

void facts_find_dependency_hints(Facts *facts) {
  FOR_EACH_IN_SECTION (handle, facts->module, SECTION_FUNCTIONS) {
    facts->has_dependency_hints |= has_dependency_hint(facts->module, handle);
  }
}

/* The variables that a pointer may lead to. The caller frees. */
static Words variables_behind(const Module *module, Id pointer) {
  PointerTargets targets = find_pointer_targets(module, pointer);
  Words variables = {0};
  FOR_EACH (const Part, part, targets.parts) ARRAY_PUSH(variables, part->object);
  if (!targets.complete) ARRAY_PUSH(variables, UNKNOWN_VARIABLE);
  pointer_targets_free(&targets);
  return variables;
}

/* What is handed on, as to a phi or a call, is followed back from the access that uses it. */
static bool writes_through(const Module *module, Handle user, uint32_t index) {
  const SpvOp opcode = opcode_at(module, user);
  const Operand operand = operands_at(module, user).items[index];
  return operand.is_id && is_pointer(module, operand.word) && !only_reads(module, user, index) &&
         !is_pointer(module, result_at(module, user)) && opcode != SpvOpFunctionCall &&
         opcode != SpvOpReturnValue && (opcode != SpvOpCopyMemory || index == 0);
}

typedef struct {
  const Facts *facts;
  Handle loop;
  Footprints *footprints;
  Map callees;
} Walk;

/* A callee's own variables are new in each call. */
static void note_write(Walk *walk, Id pointer) {
  const Module *module = walk->facts->module;
  Words variables = variables_behind(module, pointer);
  FOR_EACH (const Id, variable, variables) {
    const Id owner = function_at(module, definition_of(module, *variable));
    if (owner && map_find(&walk->callees, owner, NULL)) continue;
    map_put(&walk->footprints->writes, pair_key(walk->loop, *variable), 1);
  }
  ARRAY_FREE(variables);
}

static void walk_block(Walk *walk, const Block *block) {
  const Module *module = walk->facts->module;
  if (!is_reachable(block) || facts_say(walk->facts, block->label, FACT_DEAD)) return;
  map_put(&walk->footprints->blocks, pair_key(walk->loop, block->label), 1);
  FOR_EACH_IN_BLOCK (handle, module, block->label) {
    for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
      if (writes_through(module, handle, i)) note_write(walk, operand_at(module, handle, i));
    }
    const Id callee = operand_at(module, handle, 0);
    if (opcode_at(module, handle) != SpvOpFunctionCall || map_find(&walk->callees, callee, NULL)) {
      continue;
    }
    map_put(&walk->callees, callee, 1);
    FOR_EACH (const Block, inner, cfg_of(module, callee)->blocks) walk_block(walk, inner);
  }
}

static void walk_construct(Walk *walk) {
  const Module *module = walk->facts->module;
  const Block *header = block_of(module, block_at(module, walk->loop));
  const Cfg *cfg = cfg_around(module, header->label);
  Words pending = {0};
  Map seen = {0};
  map_put(&seen, operand_at(module, walk->loop, 0), 1);
  ARRAY_PUSH(pending, header->label);
  while (pending.count) {
    const Block *block = block_of(module, pending.items[--pending.count]);
    if (map_find(&seen, block->label, NULL)) continue;
    map_put(&seen, block->label, 1);
    walk_block(walk, block);
    for (uint32_t i = 0; i < block->successor_count[STRUCTURAL]; i++) {
      const Block *next = successor_of(cfg, block, i);
      if (dominates(header, next, STRUCTURAL)) ARRAY_PUSH(pending, next->label);
    }
  }
  ARRAY_FREE(pending);
  map_free(&seen);
}

Footprints find_footprints(const Facts *facts) {
  const Module *module = facts->module;
  Footprints footprints = {0};
  if (!facts->has_dependency_hints) return footprints;
  FOR_EACH_IN_SECTION (loop, module, SECTION_FUNCTIONS) {
    if (!has_dependency_hint(module, loop)) continue;
    ARRAY_PUSH(footprints.loops, loop);
    Walk walk = {facts, loop, &footprints};
    walk_construct(&walk);
    map_free(&walk.callees);
  }
  return footprints;
}

void footprints_free(Footprints *footprints) {
  ARRAY_FREE(footprints->loops);
  map_free(&footprints->blocks);
  map_free(&footprints->writes);
}

bool gained_write(const Footprints *before, const Footprints *after) {
  FOR_EACH (const MapSlot, slot, after->writes.slots) {
    if (!slot->key || map_find(&before->writes, slot->key, NULL)) continue;
    if (words_contain(&before->loops, (Handle)(slot->key >> 32))) return true;
  }
  return false;
}

bool is_in_independent_loop(const Facts *facts, Id block) {
  Footprints footprints = find_footprints(facts);
  bool inside = false;
  FOR_EACH (const Handle, loop, footprints.loops) {
    inside |= map_find(&footprints.blocks, pair_key(*loop, block), NULL);
  }
  footprints_free(&footprints);
  return inside;
}

bool access_may_add_dependence(const Facts *facts, Id block, Id pointer) {
  if (!facts->has_dependency_hints) return false;
  Footprints footprints = find_footprints(facts);
  Words variables = variables_behind(facts->module, pointer);
  bool may_add = false;
  FOR_EACH (const Handle, loop, footprints.loops) {
    if (!map_find(&footprints.blocks, pair_key(*loop, block), NULL)) continue;
    FOR_EACH (const Id, variable, variables) {
      may_add |= map_find(&footprints.writes, pair_key(*loop, *variable), NULL);
    }
  }
  ARRAY_FREE(variables);
  footprints_free(&footprints);
  return may_add;
}
