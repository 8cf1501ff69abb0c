/* Operands that an image access ignores, or that say what it does anyway. */
#include <string.h>

#include "ir/intern.h"
#include "transforms/composites/handles.h"
#include "transforms/composites/kinds.def"
#include "transforms/shared/round_trip.h"

enum { MAX_OPERANDS = 16, MAX_COMPONENTS = 4, COORDINATE = 1 };

typedef struct {
  Handle handle;
  SpvOp opcode;
  uint32_t mask_index, mask;
  bool has_mask;
  uint32_t axes; /* 0 unless the image is 1D, 2D or 3D, with one sample to a texel. */
  bool cube, compares;
  Numeric sampled, texel;
  Use coordinate;
} Access;

static bool is_image_access(SpvOp opcode) {
  return is_between(opcode, SpvOpImageSampleImplicitLod, SpvOpImageWrite);
}

static bool is_sample(SpvOp opcode) { return opcode < SpvOpImageFetch; }

static bool is_gather(SpvOp opcode) {
  return opcode == SpvOpImageGather || opcode == SpvOpImageDrefGather;
}

static Access describe(const Module *module, Place place) {
  const Handle handle = place.before;
  const SpvOp opcode = opcode_at(module, handle);
  Id image = type_of(module, operand_at(module, handle, 0));
  if (opcode_of(module, image) == SpvOpTypeSampledImage) image = operand_of(module, image, 0);
  const uint32_t dimension = operand_of(module, image, 1);
  const bool multisampled = operand_of(module, image, 4);
  const bool writes = opcode == SpvOpImageWrite;
  /* The sampling opcodes are numbered by three bits: explicit level, reference, projection. */
  const bool compares = is_sample(opcode) && ((opcode - SpvOpImageSampleImplicitLod) & 2);
  const uint32_t mask_index = compares || is_gather(opcode) || writes ? 3 : 2;
  return (Access){
      .handle = handle,
      .opcode = opcode,
      .mask_index = mask_index,
      .mask = operand_at(module, handle, mask_index),
      .has_mask = operands_at(module, handle).count > mask_index,
      .axes = dimension <= SpvDim3D && !multisampled ? dimension + 1 : 0,
      .cube = dimension == SpvDimCube,
      .compares = compares,
      .sampled = type_info(module, operand_of(module, image, 0)).numeric,
      .texel =
          numeric_of(module, writes ? operand_at(module, handle, 2) : result_at(module, handle)),
      .coordinate = {handle, COORDINATE, operand_at(module, handle, COORDINATE), place}};
}

typedef enum { LONGER_COORDINATE, EMPTY_MASK, OPERAND, HANDLE } Change;

typedef struct {
  const char *name;
  Change change;
  uint32_t bit;
  HandleForm handle;
} Form;

static const Form forms[] = {
    {"longer_coordinate", LONGER_COORDINATE},
    {"empty_mask", EMPTY_MASK},
    {"zero_bias", OPERAND, SpvImageOperandsBiasMask},
    {"zero_level", OPERAND, SpvImageOperandsLodMask},
    {"zero_offset", OPERAND, SpvImageOperandsConstOffsetMask},
    {"sign_extend", OPERAND, SpvImageOperandsSignExtendMask},
    {"zero_extend", OPERAND, SpvImageOperandsZeroExtendMask},
    {"nontemporal", OPERAND, SpvImageOperandsNontemporalMask},
    {"reload", HANDLE, .handle = HANDLE_RELOADED},
    {"copy_pointer", HANDLE, .handle = HANDLE_THROUGH_COPY},
    {"non_uniform", HANDLE, .handle = HANDLE_NON_UNIFORM},
    {"recombine", HANDLE, .handle = HANDLE_RECOMBINED},
};

static bool takes_operand(const Module *module, const Access *access, uint32_t bit) {
  const uint32_t offsets =
      SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask;
  const uint32_t extensions = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;
  const ScalarKind kind = bit == SpvImageOperandsSignExtendMask ? SIGNED : UNSIGNED;
  const bool fetches = access->opcode == SpvOpImageFetch;
  switch (bit) {
    case SpvImageOperandsBiasMask:
      return is_sample(access->opcode) && (access->opcode - SpvOpImageSampleImplicitLod) % 2 == 0 &&
             (access->axes || access->cube);
    case SpvImageOperandsLodMask: return fetches && access->axes;
    /* Other accesses may have a sampler that forbids offsets: unnormalized, or for YCbCr. */
    case SpvImageOperandsConstOffsetMask:
      return (fetches || access->compares || is_gather(access->opcode)) && access->axes &&
             !(access->mask & offsets) && is_usable(module, I32);
    case SpvImageOperandsNontemporalMask: return module->version >= SPIRV_VERSION(1, 6);
    default:
      return module->version >= SPIRV_VERSION(1, 4) && !(access->mask & extensions) &&
             access->sampled.kind == kind && access->texel.kind == kind;
  }
}

static bool fits(const Step *step, const void *row, const void *context) {
  const Form *form = row;
  const Access *access = context;
  if (form->change == HANDLE) return can_remake_handle(step->module, access->handle, form->handle);
  if (form->change == EMPTY_MASK) return !access->has_mask;
  if (form->change == OPERAND) {
    return !(access->mask & form->bit) && takes_operand(step->module, access, form->bit);
  }
  /* SPIR-V allows a vector larger than needed only to these. */
  return (is_sample(access->opcode) || is_gather(access->opcode)) &&
         numeric_of(step->module, access->coordinate.id).components < MAX_COMPONENTS &&
         can_round_trip(step, access->coordinate);
}

static bool has_form(const Step *step, Place place, const void *context) {
  (void)context;
  const Access access = describe(step->module, place);
  if (!has_capability(step->module, SpvCapabilityShader) ||
      operands_at(step->module, place.before).count > MAX_OPERANDS - 2) {
    return false;
  }
  for (size_t i = 0; i < LENGTH(forms); i++) {
    if (fits(step, &forms[i], &access)) return true;
  }
  return false;
}

static Id zero_for(Module *module, const Access *access, uint32_t bit) {
  switch (bit) {
    case SpvImageOperandsBiasMask: return intern_constant(module, (Numeric){FLOATING, 32, 1}, 0);
    case SpvImageOperandsLodMask: return intern_u32(module, 0);
    case SpvImageOperandsConstOffsetMask:
      return intern_constant(module, (Numeric){SIGNED, 32, access->axes}, 0);
    default: return 0;
  }
}

static void add_operand(Module *module, const Access *access, uint32_t bit) {
  const Id zero = zero_for(module, access, bit);
  const Operands old = operands_at(module, access->handle);
  Operand operands[MAX_OPERANDS];
  memcpy(operands, old.items, old.count * sizeof(Operand));
  operands[access->mask_index] = LITERAL(access->mask | bit);
  uint32_t count = old.count + !access->has_mask;
  if (zero) {
    /* Operands come in the order of their bits. */
    const uint32_t earlier = access->mask & (bit - 1);
    const uint32_t at = access->mask_index + 1 + !!(earlier & SpvImageOperandsBiasMask) +
                        !!(earlier & SpvImageOperandsLodMask) +
                        (earlier & SpvImageOperandsGradMask ? 2 : 0);
    memmove(operands + at + 1, operands + at, (count++ - at) * sizeof(Operand));
    operands[at] = ID(zero);
  }
  module_rewrite(module, access->handle, access->opcode, type_at(module, access->handle),
                 (Operands){operands, count});
}

static bool lengthen_coordinate(Step *step, RewriteImageAccess *message, Use use) {
  Numeric numeric = numeric_of(step->module, use.id);
  const ValueRule rule = {.numeric = {numeric.kind, numeric.width, 1}, .accepts = is_steady_value};
  const uint32_t room = MAX_COMPONENTS - numeric.components;
  Value unused;
  if (is_generating(step)) message->more_components = random_below(step->random, room);
  if (message->more_components >= room) return refuse(step, &message->more_components);
  if (!pick_value(step, &message->unused, use.place, rule, &unused)) return false;

  const Operand extra = ID(value_id(step, unused));
  const Operand members[] = {ID(use.id), extra, extra, extra};
  numeric.components += 1 + message->more_components;
  Builder builder = builder_at(step, use.place);
  const Id longer = build(&builder, SpvOpCompositeConstruct, intern_numeric(step->module, numeric),
                          (Operands){members, 2 + message->more_components});
  replace_operand(step->module, use.user, use.index, longer);
  return true;
}

bool rewrite_image_access(Step *step, RewriteImageAccess *message) {
  Place place;
  if (!pick_instruction(step, &message->access, is_image_access, has_form, NULL, &place)) {
    return false;
  }
  const Access access = describe(step->module, place);
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &access);
  if (!form) return false;
  if (form->change == LONGER_COORDINATE) {
    return lengthen_coordinate(step, message, access.coordinate);
  }
  if (form->change == HANDLE) {
    remake_handle(step, access.handle, form->handle);
  } else {
    add_operand(step->module, &access, form->bit);
  }
  return true;
}
