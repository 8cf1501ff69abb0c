#include "run/image_use.h"

#include "ir/calls.h"
#include "ir/types.h"

/* Follows each image operand back to the variables that it can come from. */
typedef struct {
  const Module *module;
  Handle entry_point;
  Map uses_of_id;
  Words pending;
} Tracer;

static uint64_t key_of(Binding binding) { return ~pair_key(binding.set, binding.binding); }

uint32_t uses_at(const Map *uses, Binding binding) {
  return key_of(binding) ? map_get(uses, key_of(binding)) : 0;
}

static bool runs(const Tracer *tracer, Handle handle) {
  const Module *module = tracer->module;
  return words_contain(&callers_of(module, function_at(module, handle))->entry_points,
                       tracer->entry_point);
}

static uint32_t uses_by(const Module *module, Handle handle) {
  switch (opcode_at(module, handle)) {
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageDrefGather: return USE_COMPARED;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageGather:
      return USE_SAMPLED |
             (is_integer(numeric_of(module, result_at(module, handle))) ? USE_INTEGERS : 0);
    case SpvOpImageWrite: {
      const uint32_t channels = numeric_of(module, operand_at(module, handle, 2)).components;
      return (channels < 4 ? USE_WRITES_FEW_CHANNELS : 0U) |
             (channels < 2 ? USE_WRITES_ONE_CHANNEL : 0U);
    }
    default: return 0;
  }
}

static void add_uses(Tracer *tracer, Id id, uint32_t uses) {
  const uint32_t known = map_get(&tracer->uses_of_id, id);
  if (!(uses & ~known)) return;
  map_put(&tracer->uses_of_id, id, known | uses);
  ARRAY_PUSH(tracer->pending, id);
}

static void trace_to_sources(Tracer *tracer, Handle at, uint32_t uses) {
  const Module *module = tracer->module;
  switch (opcode_at(module, at)) {
    case SpvOpFunctionParameter:
      FOR_EACH (const Handle, call, callers_of(module, function_at(module, at))->calls) {
        if (!runs(tracer, *call)) continue;
        add_uses(tracer, operand_at(module, *call, argument_index(module, at)), uses);
      }
      return;
    case SpvOpFunctionCall:
      FOR_EACH_IN_FUNCTION (handle, module, operand_at(module, at, 0)) {
        if (opcode_at(module, handle) != SpvOpReturnValue) continue;
        add_uses(tracer, operand_at(module, handle, 0), uses);
      }
      return;
    case SpvOpSampledImage:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpSelect:
    case SpvOpPhi:
      FOR_EACH_ID_OPERAND (id, module, at) add_uses(tracer, id, uses);
      return;
    case SpvOpLoad:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
    case SpvOpCompositeExtract:
    case SpvOpImage: add_uses(tracer, operand_at(module, at, 0), uses); return;
    default: return;
  }
}

static void mark_samples_beside_depths(Map *uses) {
  bool has_plain_depths = false;
  FOR_EACH (const MapSlot, slot, uses->slots) {
    has_plain_depths |= slot->key && (slot->value & USE_COMPARED) && (slot->value & USE_SAMPLED);
  }
  FOR_EACH (MapSlot, slot, uses->slots) {
    if (has_plain_depths && (slot->value & USE_SAMPLED)) slot->value |= USE_BESIDE_DEPTHS;
  }
}

void find_image_uses(const Module *module, Handle entry_point, Map *uses) {
  Tracer tracer = {module, entry_point};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const uint32_t own = uses_by(module, handle);
    if (own && runs(&tracer, handle)) add_uses(&tracer, operand_at(module, handle, 0), own);
  }
  while (tracer.pending.count) {
    const Id id = tracer.pending.items[--tracer.pending.count];
    const uint32_t found = map_get(&tracer.uses_of_id, id);
    Binding binding = {0};
    if (!is_global_variable(module, id)) {
      trace_to_sources(&tracer, definition_of(module, id), found);
    } else if (binding_of(module, id, &binding) && key_of(binding)) {
      map_put(uses, key_of(binding), uses_at(uses, binding) | found);
    }
  }
  mark_samples_beside_depths(uses);
  map_free(&tracer.uses_of_id);
  ARRAY_FREE(tracer.pending);
}
