/* Atomics on a texel of a storage image. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/atomic.h"
#include "transforms/atomics/kinds.def"
#include "transforms/shared/atomic_types.h"

/* Operands of OpTypeImage, and the value of SAMPLED for a storage image. */
enum { CHANNEL, DIM, ARRAYED = 3, SAMPLED = 5, FORMAT, FOR_STORAGE = 2 };

/* NOT_NUMERIC unless it is a storage image of a format that has atomics. */
static Numeric texel_of(const Module *module, Id variable) {
  const Id image = pointee_of(module, variable);
  if (opcode_of(module, image) != SpvOpTypeImage ||
      operand_of(module, image, SAMPLED) != FOR_STORAGE) {
    return (Numeric){0};
  }
  Numeric texel = {0};
  switch (operand_of(module, image, FORMAT)) {
    case SpvImageFormatR32i: texel = I32; break;
    case SpvImageFormatR32ui: texel = U32; break;
    case SpvImageFormatR32f: texel = (Numeric){FLOATING, 32, 1}; break;
    case SpvImageFormatR64i: texel = (Numeric){SIGNED, 64, 1}; break;
    case SpvImageFormatR64ui: texel = (Numeric){UNSIGNED, 64, 1}; break;
    default: break;
  }
  const Numeric channel = type_info(module, operand_of(module, image, CHANNEL)).numeric;
  return is_same_numeric(texel, channel) ? texel : (Numeric){0};
}

/* 0 for a shape that has no texel pointers. */
static uint32_t coordinate_components(const Module *module, Id variable) {
  const Id image = pointee_of(module, variable);
  const uint32_t arrayed = operand_of(module, image, ARRAYED);
  switch (operand_of(module, image, DIM)) {
    case SpvDim1D: return 1 + arrayed;
    case SpvDim2D: return 2 + arrayed;
    case SpvDimCube: return 3;
    case SpvDimBuffer: return arrayed ? 0 : 1;
    case SpvDimRect: return arrayed ? 0 : 2;
    case SpvDim3D: return arrayed ? 0 : 3;
    default: return 0;
  }
}

static bool has_atomic_texels(const Step *step, Id variable) {
  const Module *module = step->module;
  return opcode_of(module, variable) == SpvOpVariable &&
         storage_of(module, variable) == SpvStorageClassUniformConstant &&
         texel_of(module, variable).kind && coordinate_components(module, variable) &&
         is_usable(module, I32) && !has_decoration(module, variable, SpvDecorationNonWritable) &&
         !has_decoration(module, variable, SpvDecorationNonReadable) &&
         has_any_atomic(step->variant, texel_of(module, variable), SpvStorageClassImage);
}

static bool is_free_image(const Step *step, Place place, Value image, const void *context) {
  (void)context;
  return has_atomic_texels(step, image.id) &&
         (place.dead || facts_pointee_is_irrelevant(step->facts, image.id, (Path){0})) &&
         !callers_of(step->module, place.function)->pure &&
         is_already_used_in(step->module, place.function, image.id);
}

static bool has_free_image(const Step *step, Place place, const void *images) {
  FOR_EACH (const Id, image, *(const Words *)images) {
    if (is_free_image(step, place, (Value){*image}, NULL)) return true;
  }
  return false;
}

static bool pick_texel_place(Step *step, Reference **field, Place *place) {
  Words images = {0};
  FOR_EACH (const Handle, global, step->variant->globals) {
    const Id id = result_at(step->module, *global);
    if (has_atomic_texels(step, id)) ARRAY_PUSH(images, id);
  }
  const bool found =
      images.count ? pick_place(step, field, has_free_image, &images, place) : refuse(step, field);
  ARRAY_FREE(images);
  return found;
}

bool add_image_atomic(Step *step, AddImageAtomic *message) {
  Module *module = step->module;
  Atomic atomic = {.address.storage = SpvStorageClassImage};
  Value image;
  if (!pick_texel_place(step, &message->before, &atomic.place)) return false;
  const Place place = atomic.place;
  if (!pick_value(step, &message->image, place, (ValueRule){.accepts = is_free_image}, &image)) {
    return false;
  }
  /* The first texel is the only one that every image has. */
  Value coordinate =
      literal_value((Numeric){SIGNED, 32, coordinate_components(module, image.id)}, 0);
  const ValueRule rule = {.numeric = coordinate.numeric};
  if (place.dead && (is_generating(step) || message->coordinate) &&
      !pick_value(step, &message->coordinate, place, rule, &coordinate)) {
    return false;
  }
  atomic.address.numeric = texel_of(module, image.id);
  if (!pick_operation(step, &message->operation, NULL, &atomic)) return false;

  Builder builder = builder_at(step, place);
  const Id channel = operand_of(module, pointee_of(module, image.id), CHANNEL);
  const Id type = intern_pointer(module, SpvStorageClassImage, channel);
  const Id position = value_id(step, coordinate);
  const Id sample = intern_u32(module, 0);
  const Id pointer = build(&builder, SpvOpImageTexelPointer, type,
                           OPERANDS(ID(image.id), ID(position), ID(sample)));
  const Id result = build_atomic_on(step, &builder, pointer, &atomic);
  if (result) facts_mark_irrelevant(step->facts, result);
  return true;
}
