#include "transforms/values/operand_rules.h"

#include <string.h>

#include "ir/declarations.h"
#include "ir/pointers.h"
#include "transforms/values/operations.h"

/* A letter for each operand; the last one repeats. The first row that fits counts.
 *
 *   -  left alone            s  the type must stay       n  neutral
 *   p  a pointer             S  the same, and total      N  neutral and total
 *   c  a neutral constant    o  a neutral coordinate     O  a neutral constant offset
 *   i  an access chain's index                           m  a mask of image operands, and those */
typedef struct {
  Operation first, last;
  const char *letters;
} Row;

static const Row rows[] = {
    {ONE(Load), "p-"},
    {ONE(Store), "pS-"},
    {ONE(CopyMemory), "pp-"},
    {RANGE(AccessChain, InBoundsAccessChain), "pi"},
    {ONE(PtrAccessChain), "-ni"},
    {ONE(InBoundsPtrAccessChain), "-ni"},
    {ONE(FunctionCall), "-S"},
    {ONE(ReturnValue), "S"},
    {ONE(Phi), "S"},
    {ONE(BranchConditional), "s-"},
    {ONE(Switch), "n-"},

    {ONE(VectorExtractDynamic), "Sn"},
    {ONE(VectorInsertDynamic), "SSn"},
    {RANGE(VectorShuffle, Transpose), "S"},
    {ONE(CopyLogical), "S"},

    {RANGE(ConvertFToU, ConvertFToS), "s"},
    {RANGE(ConvertSToF, SConvert), "N"},
    {RANGE(FConvert, QuantizeToF16), "S"},
    {ONE(ConvertUToPtr), "s"},
    {ONE(Bitcast), "N"},

    {ONE(SNegate), "N"},
    {ONE(IAdd), "N"},
    {ONE(ISub), "N"},
    {ONE(IMul), "N"},
    {ONE(SDiv), "n"},
    {RANGE(SRem, SMod), "n"},
    {ONE(UDiv), "Ss"},
    {ONE(UMod), "Ss"},
    {ONE(FDiv), "Ss"},
    {RANGE(FRem, FMod), "Ss"},
    /* Other float arithmetic, products of vectors and matrices, and extended arithmetic. */
    {RANGE(FNegate, SMulExtended), "S"},
    {RANGE(Any, Select), "S"},
    {RANGE(IEqual, SLessThanEqual), "N"},
    {RANGE(FOrdEqual, FUnordGreaterThanEqual), "S"},
    {RANGE(ShiftRightLogical, ShiftLeftLogical), "Nn"},
    {RANGE(BitwiseOr, Not), "N"},
    {ONE(BitFieldInsert), "SSn"},
    {RANGE(BitFieldSExtract, BitFieldUExtract), "Sn"},
    {ONE(BitReverse), "S"},
    {ONE(BitCount), "N"},
    {RANGE(DPdx, FwidthCoarse), "s"},

    {RANGE(EmitStreamVertex, EndStreamPrimitive), "c"},
    {RANGE(ControlBarrier, MemoryBarrier), "c"},
    {RANGE(AtomicCompareExchange, AtomicCompareExchangeWeak), "pcccS"},
    {RANGE(AtomicLoad, AtomicXor), "pccS"},
    {RANGE(AtomicFlagTestAndSet, AtomicFlagClear), "pc"},
    {RANGE(AtomicFMinEXT, AtomicFMaxEXT), "pccS"},
    {ONE(AtomicFAddEXT), "pccS"},

    {ONE(GroupNonUniformAllEqual), "cn"},
    /* A constant lane must stay one: a computed lane needs SPIR-V 1.5 and a device feature. */
    {ONE(GroupNonUniformBroadcast), "cs-"},
    {RANGE(GroupNonUniformElect, GroupNonUniformShuffleDown), "cs"},
    {RANGE(GroupNonUniformIAdd, GroupNonUniformLogicalXor), "c-s-"},
    {RANGE(GroupNonUniformQuadBroadcast, GroupNonUniformQuadSwap), "cs-"},

    {ONE(ImageTexelPointer), "-on"},
    {RANGE(ImageSampleImplicitLod, ImageSampleExplicitLod), "-om"},
    {RANGE(ImageSampleDrefImplicitLod, ImageSampleDrefExplicitLod), "-osm"},
    {RANGE(ImageSampleProjImplicitLod, ImageSampleProjExplicitLod), "-om"},
    {RANGE(ImageSampleProjDrefImplicitLod, ImageSampleProjDrefExplicitLod), "-osm"},
    {ONE(ImageFetch), "-om"},
    {ONE(ImageGather), "-ocm"},
    {ONE(ImageDrefGather), "-osm"},
    {ONE(ImageRead), "-om"},
    {ONE(ImageWrite), "-osm"},
    {ONE(ImageQuerySizeLod), "-n"},
    {ONE(ImageQueryLod), "-s"},
    {RANGE(ImageSparseSampleImplicitLod, ImageSparseSampleExplicitLod), "-om"},
    {RANGE(ImageSparseSampleDrefImplicitLod, ImageSparseSampleDrefExplicitLod), "-osm"},
    {ONE(ImageSparseFetch), "-om"},
    {ONE(ImageSparseGather), "-ocm"},
    {ONE(ImageSparseDrefGather), "-osm"},
    {ONE(ImageSparseRead), "-om"},

    {GLSL(SAbs), "--n"},
    {GLSL(SSign), "--n"},
    {GLSL_RANGE(UMin, SMin), "--n"},
    {GLSL_RANGE(UMax, SMax), "--n"},
    {GLSL_RANGE(UClamp, SClamp), "--n"},
    {GLSL(Ldexp), "--sn"},
    {GLSL_RANGE(PackDouble2x32, UnpackUnorm4x8), "--n"},
    {GLSL_RANGE(FindILsb, FindUMsb), "--n"},
    {GLSL(InterpolateAtSample), "---n"},
    {GLSL_RANGE(Round, NClamp), "--s"},
};

/* The operands that each bit of an image-operand mask brings, from the lowest bit up. */
static const char *const image_operand_letters[] = {"s", "n", "ss", "O", "o",
                                                    "O", "n", "s",  "c", "c"};

static const char *letters_of(Operation operation) {
  for (const Row *row = rows; row < rows + LENGTH(rows); row++) {
    if (operation >= row->first && operation <= row->last) return row->letters;
  }
  return "-";
}

static char image_operand_letter(uint32_t mask, uint32_t position) {
  for (size_t bit = 0; bit < LENGTH(image_operand_letters); bit++) {
    const uint32_t length = mask >> bit & 1 ? (uint32_t)strlen(image_operand_letters[bit]) : 0;
    if (position < length) return image_operand_letters[bit][position];
    position -= length;
  }
  return '-';
}

/* Whether an index into `array`, which `root` leads to, chooses a descriptor and lacks the
 * capability to be computed. An array of images may also be reached through a parameter. */
static bool is_fixed_descriptor_index(const Module *module, Id root, Id array) {
  const bool of_descriptors =
      (is_descriptor_array(module, root) && array == pointee_of(module, root)) ||
      (storage_of(module, root) == SpvStorageClassUniformConstant &&
       type_info(module, array).has_image);
  const Indexing *indexing = descriptor_indexing(module, root);
  return of_descriptors && !(indexing && has_capability(module, indexing->dynamic));
}

static char chain_index_letter(const Module *module, Handle chain, uint32_t first, uint32_t index) {
  const Id base = operand_at(module, chain, 0);
  Id type = pointee_of(module, base);
  for (uint32_t i = first; i < index; i++) {
    uint64_t member = 0;
    constant_bits(module, operand_at(module, chain, i), &member);
    type = member_type(module, type, (uint32_t)member);
  }
  if (!type) return '-';
  if (opcode_of(module, type) == SpvOpTypeStruct) return 'O';
  return is_fixed_descriptor_index(module, pointer_root(module, base), type) ? 'O' : 'o';
}

static char letter_of(const Module *module, Handle user, uint32_t index) {
  const SpvOp opcode = opcode_at(module, user);
  const char *letters = letters_of(operation_at(module, user));
  const uint32_t last = (uint32_t)strlen(letters) - 1;
  const char letter = letters[MIN(index, last)];
  if (letter == 'i') return chain_index_letter(module, user, last, index);
  if (letter == 'm') return image_operand_letter(operand_at(module, user, last), index - last - 1);
  /* Vulkan wants the coordinate of a subpass input to be a constant. */
  if (opcode == SpvOpImageRead && index == 1 &&
      module->environment.target->client == CLIENT_VULKAN &&
      operand_of(module, type_of(module, operand_at(module, user, 0)), 1) == SpvDimSubpassData) {
    return 'O';
  }
  if (opcode == SpvOpImageTexelPointer && index == 2) {
    const bool multisampled =
        operand_of(module, pointee_of(module, operand_at(module, user, 0)), 4) != 0;
    return multisampled ? 'n' : 'c';
  }
  return letter;
}

/* Cases in which signedness matters after all. */
static bool signedness_matters(const Module *module, Handle user, Numeric numeric) {
  const Id result = result_at(module, user);
  /* A relaxed instruction may cut its operands to 16 bits, and extend them by their types. */
  if (has_decoration(module, result, SpvDecorationRelaxedPrecision)) return true;
  /* The literals of a narrow switch are extended by the selector's type. */
  if (opcode_at(module, user) == SpvOpSwitch) return numeric.width < 32;
  /* A bitcast must change the type, and one to a pointer takes unsigned bits. */
  return opcode_at(module, user) == SpvOpBitcast &&
         (is_pointer(module, result) ||
          is_same_numeric(with_other_sign(numeric), numeric_of(module, result)));
}

OperandRule operand_rule(const Module *module, Handle user, uint32_t index) {
  const Operands operands = operands_at(module, user);
  if (index >= operands.count || !operands.items[index].is_id) return (OperandRule){0};
  const Id id = operands.items[index].word;
  const Id result = result_at(module, user);
  const char letter = letter_of(module, user, index);
  /* NonUniform must sit on the very id that an access consumes. */
  if (letter == '-' || has_decoration(module, id, SpvDecorationNonUniform)) return (OperandRule){0};
  if (letter == 'p') return (OperandRule){.replaceable = is_pointer(module, id)};
  if (!is_plain_value(module, id)) return (OperandRule){0};
  const bool may_overflow = has_decoration(module, result, SpvDecorationNoSignedWrap) ||
                            has_decoration(module, result, SpvDecorationNoUnsignedWrap);
  return (OperandRule){
      .replaceable = true,
      .neutral =
          strchr("nNcoO", letter) && !signedness_matters(module, user, numeric_of(module, id)),
      .keeps_negatives = strchr("oO", letter) != NULL,
      .constant_only = strchr("cO", letter) != NULL,
      .total = strchr("SN", letter) && !may_overflow && !is_pointer(module, result),
  };
}

/* The operations whose result may have either signedness. */
/* clang-format off */
static const Operation neutral_results[][2] = {
    {ONE(ConvertFToS)}, {ONE(SConvert)},
    {ONE(SNegate)}, {ONE(IAdd)}, {ONE(ISub)}, {ONE(IMul)}, {ONE(SDiv)}, {RANGE(SRem, SMod)},
    {RANGE(ShiftRightLogical, Not)}, {ONE(BitCount)},
    {RANGE(ImageQuerySizeLod, ImageQuerySize)}, {RANGE(ImageQueryLevels, ImageQuerySamples)},
    {GLSL(SAbs)}, {GLSL(SSign)}, {GLSL_RANGE(UMin, SMin)}, {GLSL_RANGE(UMax, SMax)},
    {GLSL_RANGE(UClamp, SClamp)}, {GLSL_RANGE(FindILsb, FindUMsb)},
    {GLSL_RANGE(PackSnorm4x8, PackHalf2x16)}, {GLSL(UnpackDouble2x32)},
};
/* clang-format on */

bool result_takes_other_sign(const Module *module, Handle handle) {
  const Operation operation = operation_at(module, handle);
  const Numeric flipped = with_other_sign(numeric_of(module, result_at(module, handle)));
  if (!is_usable(module, flipped)) return false;
  if (operation == SpvOpBitcast) {
    /* It must change the type, and one from a pointer is left as it is. */
    const Numeric source = numeric_of(module, operand_at(module, handle, 0));
    return source.kind && !is_same_numeric(source, flipped);
  }
  for (size_t i = 0; i < LENGTH(neutral_results); i++) {
    if (operation >= neutral_results[i][0] && operation <= neutral_results[i][1]) return true;
  }
  return false;
}
