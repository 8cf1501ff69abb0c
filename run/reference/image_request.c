#include "run/reference/image_request.h"

#include <math.h>

typedef struct {
  Machine *machine;
  const Invocation *invocation;
  const Action *action;
  ImageRequest *request;
} Decoder;

/* Reads up to `limit` numbers of an operand. Integers are signed. Returns the greatest error. */
static double read_numbers(const Decoder *decoder, uint32_t index, double *numbers,
                           uint32_t limit) {
  const Module *module = decoder->machine->module;
  const Cell *cells = operand_cells(decoder->machine, decoder->invocation, decoder->action, index);
  const Id type = type_of(module, operand_at(module, decoder->action->at, index));
  const bool array = is_array_type(module, type);
  const Numeric numeric = type_info(module, array ? member_type(module, type, 0) : type).numeric;
  double error = 0;
  for (uint32_t i = 0;
       i < MIN(numeric.components * (array ? member_count(module, type) : 1), limit); i++) {
    if (cells[i].undefined) decoder->request->undefined = cells[i].undefined;
    numbers[i] = numeric.kind == FLOATING ? float_from_bits(cells[i].bits, numeric.width)
                                          : (double)sign_extend(cells[i].bits, numeric.width);
    if (!(fabs(numbers[i]) < 0x1p40)) decoder->request->undefined = decoder->action->at;
    error = fmax(error, cells[i].bound.error);
  }
  decoder->request->is_uncertain |= numeric.kind == FLOATING ? isinf(error) != 0 : error > 0;
  return error;
}

static void read_image_operand(const Decoder *decoder, uint32_t bit, uint32_t *index) {
  ImageRequest *request = decoder->request;
  double numbers[8] = {0};
  if (bit == SpvImageOperandsGradMask) {
    request->gradient_error = read_numbers(decoder, (*index)++, request->gradients[0], 3);
  }
  *(bit == SpvImageOperandsGradMask ? &request->gradient_error : &request->lod_error) +=
      read_numbers(decoder, (*index)++, numbers, LENGTH(numbers));
  if (request->undefined) return;
  if (bit == SpvImageOperandsBiasMask) request->bias = numbers[0];
  if (bit == SpvImageOperandsLodMask) request->lod = numbers[0];
  if (bit == SpvImageOperandsMinLodMask) request->min_lod = numbers[0];
  if (bit == SpvImageOperandsSampleMask) request->sample = (int64_t)numbers[0];
  for (uint32_t i = 0; i < 3; i++) {
    if (bit == SpvImageOperandsGradMask) request->gradients[1][i] = numbers[i];
    for (uint32_t corner = 0; corner < 4; corner++) {
      if (bit & (SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask)) {
        request->offsets[corner][i] = (int64_t)numbers[i];
      }
      if (bit == SpvImageOperandsConstOffsetsMask && i < 2) {
        request->offsets[corner][i] = (int64_t)numbers[2 * corner + i];
      }
    }
  }
}

bool find_image(Machine *machine, Invocation *invocation, const Action *action,
                ImageRequest *request) {
  const Cell image = *argument(invocation, action, 0);
  *request = (ImageRequest){
      .object = image.object, .is_uncertain = is_inexact(&image), .coherent = image.coherent};
  if (image.undefined) {
    undefined_value_reaches(machine, action->at, image.undefined, "an address");
    return false;
  }
  const Resource *resource = machine->objects.items[image.object].resource;
  if (!resource || !resource->image.axes) {
    return UNSUPPORTED(machine, action, "an image that is no descriptor");
  }
  request->image = &resource->image;
  /* What OpSampledImage gives has the sampler in its bits. */
  const Resource *sampler =
      image.bits < machine->objects.count ? machine->objects.items[image.bits].resource : NULL;
  request->filters = resource->image.channel.kind == FLOATING &&
                     !takes_nearest((sampler ? sampler : resource)->uses);
  return true;
}

bool decode_request(Machine *machine, Invocation *invocation, const Action *action,
                    ImageRequest *request) {
  if (!find_image(machine, invocation, action, request)) return false;
  const Decoder decoder = {machine, invocation, action, request};
  const SpvOp opcode = opcode_at(machine->module, action->at);
  /* The eight sampling opcodes are numbered by three bits: explicit level, reference, projection.
   */
  const uint32_t variety = opcode >= SpvOpImageSampleImplicitLod && opcode < SpvOpImageFetch
                               ? opcode - SpvOpImageSampleImplicitLod
                               : 0;
  request->has_reference = (variety & 2) || opcode == SpvOpImageDrefGather;
  request->filters &= !request->has_reference;
  request->projective = (variety & 4) != 0;
  request->gathers = opcode == SpvOpImageGather || opcode == SpvOpImageDrefGather;
  const Image *image = request->image;
  const bool direction =
      image->dim == SpvDimCube && operand_numeric(machine, action, 1).kind == FLOATING;
  const bool layer = image->arrayed || (image->dim == SpvDimCube && !direction);
  request->coordinate_error = read_numbers(
      &decoder, 1, request->coordinate, image->axes + direction + (layer || request->projective));
  uint32_t index = 2;
  if (request->has_reference) {
    request->reference_error = read_numbers(&decoder, index, &request->reference, 1);
  }
  if (opcode == SpvOpImageGather) {
    request->component = (uint32_t)operand_cells(machine, invocation, action, index)->bits;
  }
  if (opcode == SpvOpImageTexelPointer) {
    read_image_operand(&decoder, SpvImageOperandsSampleMask, &index);
    return true;
  }
  index += request->has_reference || opcode == SpvOpImageGather || opcode == SpvOpImageWrite;
  request->mask = operand_at(machine->module, action->at, index++);
  if (request->mask >= SpvImageOperandsOffsetsMask) {
    return UNSUPPORTED(machine, action, "the image operand Offsets");
  }
  for (uint32_t bit = 1; bit <= SpvImageOperandsMinLodMask; bit <<= 1) {
    if (request->mask & bit) read_image_operand(&decoder, bit, &index);
  }
  request->access = (Access){opcode == SpvOpImageWrite, false,
                             (request->mask & SpvImageOperandsNonPrivateTexelMask) != 0};
  if (request->mask &
      (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask)) {
    request->access.scope = scope_operand(machine, action, index) & 3U;
  }
  return true;
}
