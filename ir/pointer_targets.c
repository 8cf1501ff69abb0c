#include "ir/pointer_targets.h"

#include <string.h>

#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/types.h"

/* Selects among the members of nested structs can give exponentially many paths. */
enum { MAX_VISITS = 2048 };

typedef struct {
  const Module *module;
  ARRAY(Part) visits; /* A pointer, and the path from it to what was asked about. */
  PointerTargets targets;
} Search;

static void visit(Search *search, Id pointer, const Path *path) {
  const Part part = {pointer, *path};
  FOR_EACH (const Part, earlier, search->visits) {
    if (!compare_parts(earlier, &part)) return;
  }
  if (search->visits.count < MAX_VISITS) {
    ARRAY_PUSH(search->visits, part);
  } else {
    search->targets.complete = false;
  }
}

static void visit_operands(Search *search, Handle user, uint32_t first, uint32_t stride,
                           const Path *path) {
  for (uint32_t i = first; i < operands_at(search->module, user).count; i += stride) {
    visit(search, operand_at(search->module, user, i), path);
  }
}

static bool visit_base(Search *search, Handle chain, uint32_t first_index, const Path *rest) {
  const Module *module = search->module;
  const Id base = operand_at(module, chain, 0);
  const uint32_t end = operands_at(module, chain).count;
  if (end - first_index > MAX_PATH - rest->length) return false;
  Path path = {0};
  Id type = pointee_of(module, base);
  for (uint32_t i = first_index; i < end; i++) {
    uint64_t index = UNKNOWN_INDEX;
    if (opcode_of(module, type) == SpvOpTypeStruct &&
        !constant_bits(module, operand_at(module, chain, i), &index)) {
      return false;
    }
    path.index[path.length++] = (uint32_t)index;
    type = member_type(module, type, (uint32_t)index);
  }
  memcpy(path.index + path.length, rest->index, rest->length * sizeof *rest->index);
  path.length += rest->length;
  visit(search, base, &path);
  return true;
}

static bool is_linked(const Module *module, Id function) {
  return has_decoration(module, function, SpvDecorationLinkageAttributes);
}

static bool visit_arguments(Search *search, Handle parameter, const Path *path) {
  const Module *module = search->module;
  const Id function = function_at(module, parameter);
  const Words calls = callers_of(module, function)->calls;
  const uint32_t index = argument_index(module, parameter);
  FOR_EACH (const Handle, call, calls) visit(search, operand_at(module, *call, index), path);
  /* A kernel's arguments come from the host. */
  return !is_entry_point(module, function) && !is_linked(module, function);
}

static bool visit_returned(Search *search, Id function, const Path *path) {
  FOR_EACH_IN_FUNCTION (handle, search->module, function) {
    if (opcode_at(search->module, handle) == SpvOpReturnValue) {
      visit_operands(search, handle, 0, 1, path);
    }
  }
  return !is_linked(search->module, function);
}

/* False if the pointer may come from somewhere that the search cannot go. */
static bool visit_sources(Search *search, Part part) {
  const Module *module = search->module;
  const Handle definition = definition_of(module, part.object);
  const Id first = operand_at(module, definition, 0);
  switch (opcode_at(module, definition)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: return visit_base(search, definition, 1, &part.path);
    /* The element moves along the array that the base is in. */
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: return visit_base(search, definition, 2, &part.path);
    case SpvOpFunctionParameter: return visit_arguments(search, definition, &part.path);
    case SpvOpFunctionCall: return visit_returned(search, first, &part.path);
    case SpvOpCopyObject:
    case SpvOpImageTexelPointer: visit(search, first, &part.path); return true;
    case SpvOpPhi: visit_operands(search, definition, 0, 2, &part.path); return true;
    case SpvOpSelect: visit_operands(search, definition, 1, 1, &part.path); return true;
    case SpvOpVariable: ARRAY_PUSH(search->targets.parts, part); return true;
    case SpvOpConstantNull:
    case SpvOpUndef: return true;
    default: return false;
  }
}

PointerTargets find_pointer_targets(const Module *module, Id pointer) {
  Search search = {module, .targets.complete = true};
  visit(&search, pointer, &(Path){0});
  for (uint32_t i = 0; i < search.visits.count; i++) {
    ARRAY_PUSH(search.targets.intermediate, search.visits.items[i].object);
    if (!visit_sources(&search, search.visits.items[i])) search.targets.complete = false;
  }
  ARRAY_FREE(search.visits);
  return search.targets;
}

bool is_within_one_variable(const PointerTargets *targets) {
  FOR_EACH (const Part, part, targets->parts) {
    if (part->object != targets->parts.items[0].object) return false;
  }
  return targets->complete;
}

void pointer_targets_free(PointerTargets *targets) {
  ARRAY_FREE(targets->parts);
  ARRAY_FREE(targets->intermediate);
}
