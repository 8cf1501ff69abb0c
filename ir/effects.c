#include "ir/effects.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "base/map.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

typedef struct {
  uint32_t first, last;
  Effect effect;
  bool convergent;
} Row;

#define ONE(name) SpvOp##name, SpvOp##name
#define RANGE(first, last) SpvOp##first, SpvOp##last

/* The first row that fits counts. */
static const Row rows[] = {
    {RANGE(Nop, Undef), EFFECT_NONE},
    {RANGE(Function, FunctionCall), EFFECT_ANY},
    {ONE(Variable), EFFECT_ANY},
    {ONE(ImageTexelPointer), EFFECT_PARTIAL},
    {ONE(Load), EFFECT_READS},
    {RANGE(Store, CopyMemorySized), EFFECT_ANY},
    {RANGE(AccessChain, InBoundsPtrAccessChain), EFFECT_PARTIAL},
    {RANGE(VectorExtractDynamic, VectorInsertDynamic), EFFECT_PARTIAL},
    {RANGE(VectorShuffle, Transpose), EFFECT_NONE},
    {ONE(CopyLogical), EFFECT_NONE},

    {ONE(ImageSampleImplicitLod), EFFECT_READS, true},
    {ONE(ImageSampleDrefImplicitLod), EFFECT_READS, true},
    {ONE(ImageSampleProjImplicitLod), EFFECT_READS, true},
    {ONE(ImageSampleProjDrefImplicitLod), EFFECT_READS, true},
    {ONE(ImageQueryLod), EFFECT_READS, true},
    {ONE(ImageWrite), EFFECT_ANY},
    {RANGE(SampledImage, ImageQuerySamples), EFFECT_READS},

    {RANGE(ConvertFToU, ConvertFToS), EFFECT_PARTIAL},
    {RANGE(ConvertSToF, QuantizeToF16), EFFECT_NONE},
    {ONE(Bitcast), EFFECT_NONE},
    {RANGE(UDiv, SDiv), EFFECT_PARTIAL},
    {RANGE(UMod, FMod), EFFECT_PARTIAL},
    {RANGE(SNegate, SMulExtended), EFFECT_NONE},
    {RANGE(Any, FUnordGreaterThanEqual), EFFECT_NONE},
    {RANGE(ShiftRightLogical, BitCount), EFFECT_NONE},
    {RANGE(DPdx, FwidthCoarse), EFFECT_READS, true},

    {RANGE(EmitVertex, EndStreamPrimitive), EFFECT_ANY},
    {ONE(MemoryBarrier), EFFECT_ANY},
    {RANGE(Phi, LifetimeStop), EFFECT_ANY},
    {ONE(TerminateInvocation), EFFECT_ANY},
    {ONE(DemoteToHelperInvocation), EFFECT_ANY},
};

static Row row_of_glsl(const Module *module, Handle handle) {
  switch (operand_at(module, handle, 1)) {
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset: return (Row){.effect = EFFECT_READS, .convergent = true};
    case GLSLstd450Modf:
    case GLSLstd450Frexp: return (Row){.effect = EFFECT_ANY};
    default: return (Row){.effect = EFFECT_NONE};
  }
}

static Row row_of(const Module *module, Handle handle) {
  const uint32_t opcode = opcode_at(module, handle);
  if (is_atomic(opcode) || is_non_semantic(module, handle)) return (Row){.effect = EFFECT_ANY};
  if (is_extended(module, handle, "GLSL.std.450")) return row_of_glsl(module, handle);
  for (size_t i = 0; i < LENGTH(rows); i++) {
    if (opcode >= rows[i].first && opcode <= rows[i].last) return rows[i];
  }
  return (Row){.effect = EFFECT_ANY, .convergent = true};
}

static bool is_quiet_load(const Module *module, Handle load) {
  const uint32_t harmless = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
  const Id root = pointer_root(module, operand_at(module, load, 0));
  uint32_t built_in = 0;
  find_decoration(module, root, WHOLE, SpvDecorationBuiltIn, &built_in);
  return !(operand_at(module, load, 1) & ~harmless) && built_in != SpvBuiltInHelperInvocation &&
         (storage_of(module, root) == SpvStorageClassFunction ||
          !find_decoration(module, ANY_ID, WHOLE, SpvDecorationVolatile, NULL));
}

Effect effect_of(const Module *module, Handle handle) {
  const Id result = result_at(module, handle);
  if (opcode_at(module, handle) == SpvOpLoad && !is_quiet_load(module, handle)) return EFFECT_ANY;
  const Effect effect = row_of(module, handle).effect;
  const bool must_not_wrap = has_decoration(module, result, SpvDecorationNoSignedWrap) ||
                             has_decoration(module, result, SpvDecorationNoUnsignedWrap);
  return must_not_wrap ? MAX(effect, EFFECT_PARTIAL) : effect;
}

static bool search_instruction(const Module *module, Handle handle, Map *visited);

static bool search_function(const Module *module, Id function, Map *visited) {
  if (map_find(visited, function, NULL)) return false;
  map_put(visited, function, 0);
  bool has_body = false;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (search_instruction(module, handle, visited)) return true;
    has_body |= opcode_at(module, handle) == SpvOpLabel;
  }
  return !has_body;
}

static bool search_instruction(const Module *module, Handle handle, Map *visited) {
  return opcode_at(module, handle) == SpvOpFunctionCall
             ? search_function(module, operand_at(module, handle, 0), visited)
             : row_of(module, handle).convergent;
}

bool reaches_convergent(const Module *module, Id function) {
  Map visited = {0};
  const bool found = search_function(module, function, &visited);
  map_free(&visited);
  return found;
}

bool is_convergent(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpFunctionCall
             ? reaches_convergent(module, operand_at(module, handle, 0))
             : row_of(module, handle).convergent;
}
