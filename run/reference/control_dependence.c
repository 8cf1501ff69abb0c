#include "run/reference/control_dependence.h"

#include "ir/cfg.h"
#include "ir/pointers.h"

static uint32_t successor_index(const Cfg *cfg, uint32_t block, uint32_t number) {
  return cfg->edges.items[cfg->blocks.items[block].first_successor + number];
}

static uint32_t successor_count(const Cfg *cfg, uint32_t block) {
  return cfg->blocks.items[block].successor_count[ORDINARY];
}

static bool leaves_function(const Module *module, const Cfg *cfg, uint32_t block) {
  return !successor_count(cfg, block) &&
         opcode_at(module, cfg->blocks.items[block].terminator) != SpvOpUnreachable;
}

/* Some path from the block out of its function; empty if there is none. */
static Words find_way_out(const Module *module, const Cfg *cfg, uint32_t start) {
  Words path = {0};
  uint32_t *visited = allocate(cfg->blocks.count, sizeof *visited); /* Successors, plus 1. */
  ARRAY_PUSH(path, start);
  visited[start] = 1;
  while (path.count && !leaves_function(module, cfg, path.items[path.count - 1])) {
    const uint32_t block = path.items[path.count - 1];
    if (visited[block] > successor_count(cfg, block)) {
      path.count--;
      continue;
    }
    const uint32_t next = successor_index(cfg, block, visited[block]++ - 1);
    if (visited[next]) continue;
    visited[next] = 1;
    ARRAY_PUSH(path, next);
  }
  free(visited);
  return path;
}

/* Every way out passes the post-dominator, so it is the first block on one of them that no detour
 * from an earlier block gets past. */
static Id find_join(const Module *module, const Cfg *cfg, uint32_t start) {
  const uint32_t off_path = UINT32_MAX;
  Words path = find_way_out(module, cfg, start);
  uint32_t *place = allocate(cfg->blocks.count, sizeof *place); /* On the path, plus 1. */
  for (uint32_t i = 0; i < path.count; i++) place[path.items[i]] = i + 1;
  Words pending = {0};
  uint32_t furthest = 1;
  for (uint32_t i = 0; i < furthest && furthest < path.count; i++) {
    ARRAY_PUSH(pending, path.items[i]);
    while (pending.count) {
      const uint32_t block = pending.items[--pending.count];
      if (leaves_function(module, cfg, block)) furthest = path.count;
      for (uint32_t j = 0; j < successor_count(cfg, block); j++) {
        const uint32_t next = successor_index(cfg, block, j);
        if (!place[next]) {
          place[next] = off_path;
          ARRAY_PUSH(pending, next);
        }
        if (place[next] != off_path) furthest = MAX(furthest, place[next] - 1);
      }
    }
  }
  const Id join = furthest < path.count ? cfg->blocks.items[path.items[furthest]].label : 0;
  ARRAY_FREE(pending);
  ARRAY_FREE(path);
  free(place);
  return join;
}

static bool add_member(Dependents *dependents, Id id) {
  if (map_find(&dependents->members, id, NULL)) return false;
  map_put(&dependents->members, id, true);
  return true;
}

static void add_blocks(const Module *module, const Cfg *cfg, uint32_t start, DependenceRange range,
                       Dependents *dependents) {
  Words pending = {0};
  if (range == FROM_THE_TOP) ARRAY_PUSH(pending, start);
  for (uint32_t i = 0; i < successor_count(cfg, start); i++) {
    ARRAY_PUSH(pending, successor_index(cfg, start, i));
  }
  while (pending.count) {
    const uint32_t block = pending.items[--pending.count];
    const Id label = cfg->blocks.items[block].label;
    if (label == dependents->join || !add_member(dependents, label)) continue;
    FOR_EACH_IN_BLOCK (at, module, label) ARRAY_PUSH(dependents->instructions, at);
    for (uint32_t i = 0; i < successor_count(cfg, block); i++) {
      ARRAY_PUSH(pending, successor_index(cfg, block, i));
    }
  }
  ARRAY_FREE(pending);
}

void find_dependents(const Module *module, Id label, DependenceRange range,
                     Dependents *dependents) {
  const Cfg *cfg = cfg_around(module, label);
  const uint32_t start = (uint32_t)(block_of(module, label) - cfg->blocks.items);
  *dependents = (Dependents){function_at(module, definition_of(module, label)),
                             range == UP_TO_THE_JOIN ? find_join(module, cfg, start) : 0};
  add_blocks(module, cfg, start, range, dependents);
  for (uint32_t i = 0; i < dependents->instructions.count; i++) {
    const Handle at = dependents->instructions.items[i];
    const SpvOp opcode = opcode_at(module, at);
    dependents->may_discard |= opcode == SpvOpKill || opcode == SpvOpTerminateInvocation ||
                               opcode == SpvOpDemoteToHelperInvocation;
    dependents->synchronizes |= is_atomic(opcode) || opcode == SpvOpControlBarrier;
    if (opcode != SpvOpFunctionCall || !add_member(dependents, operand_at(module, at, 0))) continue;
    FOR_EACH_IN_FUNCTION (inner, module, operand_at(module, at, 0)) {
      const Id block = block_at(module, inner);
      if (block && is_reachable(block_of(module, block))) {
        ARRAY_PUSH(dependents->instructions, inner);
      }
    }
  }
}

void dependents_free(Dependents *dependents) {
  map_free(&dependents->members);
  ARRAY_FREE(dependents->instructions);
}

bool is_dependent(const Module *module, const Dependents *dependents, Id id) {
  const Instruction *instruction = instruction_at(module, definition_of(module, id));
  const Id member =
      instruction->function == dependents->function ? instruction->block : instruction->function;
  return member && map_find(&dependents->members, member, NULL);
}
