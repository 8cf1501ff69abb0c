/* Sampling and gathering. Every sampler filters linearly, also between levels, and repeats; an
 * image of integers is not filtered. */
#include <math.h>

#include "ir/calls.h"
#include "run/reference/image_request.h"

/* Vulkan bounds the scale that a driver takes from gradients only within about a factor of two. */
static const double gradient_lod_error = 1;

/* Texels lie between 0 and 1, so a filtered value moves no further than its place does, counted in
 * texels and levels. */
typedef struct {
  ImageRequest *request;
  double texel_step, level_step; /* That a device snaps a place to. */
  double error;
  bool may_jump; /* To another texel, layer or face, or to the other result of a comparison. */
} Sampling;

/* The interpreter snaps nothing, so between two modules that it runs there is nothing to excuse. */
static double step_of(uint32_t bits) { return bits ? ldexp(1, -(int)bits) : 0; }

static bool is_near_whole(double value, double error) {
  return fabs(value - nearbyint(value)) <= error;
}

/* Turns a direction into a face and coordinates on it. */
static int64_t project_on_cube(Sampling *sampling) {
  double *coordinate = sampling->request->coordinate;
  const double x = coordinate[0];
  const double y = coordinate[1];
  const double z = coordinate[2];
  const uint32_t axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x);
  const double major = coordinate[axis] != 0 ? coordinate[axis] : 1;
  const double across[] = {-z / major, x / fabs(major), x / major};
  const double down[] = {-y / fabs(major), z / major, -y / fabs(major)};
  coordinate[0] = (across[axis] + 1) / 2;
  coordinate[1] = (down[axis] + 1) / 2;
  double *error = &sampling->request->coordinate_error;
  *error = *error < fabs(major) ? *error / (fabs(major) - *error) : 1;
  sampling->may_jump |= is_near_whole(coordinate[0], *error + 0x1p-20) ||
                        is_near_whole(coordinate[1], *error + 0x1p-20);
  return 2 * axis + (major < 0);
}

/* Leaves coordinates that are fractions of the image, and returns the layer. */
static int64_t normalize(const Action *action, Sampling *sampling) {
  ImageRequest *request = sampling->request;
  const double error = request->coordinate_error;
  const Image *image = request->image;
  const bool cube = image->dim == SpvDimCube;
  const double last = request->coordinate[image->axes + cube];
  if (request->projective && !(fabs(last) > 0x1p-20)) request->undefined = action->at;
  if (request->undefined) return 0;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    if (request->projective) request->coordinate[axis] /= last;
    if (image->dim == SpvDimRect) request->coordinate[axis] /= image->extent[axis];
  }
  if (request->projective) {
    request->reference /= last;
    const double *at = request->coordinate;
    const double size = 1 + fabs(at[0]) + fabs(at[1]) + fabs(at[2]) + fabs(request->reference);
    request->is_uncertain |= error >= fabs(last);
    request->coordinate_error = size * (error / (fabs(last) - error) + 0x1p-20);
    request->reference_error =
        request->reference_error / (fabs(last) - error) + request->coordinate_error;
  }
  const uint32_t faces = cube ? 6 : 1;
  const uint32_t last_layer = image->layers / faces - 1;
  const double nearest = nearbyint(last);
  sampling->may_jump |= image->arrayed && is_near_whole(last + 0.5, error + sampling->texel_step);
  const int64_t layer = image->arrayed ? (int64_t)fmin(fmax(nearest, 0), last_layer) : 0;
  return layer * faces + (cube ? project_on_cube(sampling) : 0);
}

/* Bit `axis` of `corner` chooses the second of the two texels around the coordinate. Returns the
 * weight of that corner. */
static double read_corner(Sampling *sampling, int64_t layer, uint32_t level, uint32_t corner,
                          const int64_t *offset, double *values) {
  const ImageRequest *request = sampling->request;
  const Image *image = request->image;
  const bool filtered = image->channel.kind == FLOATING;
  int64_t position[3] = {0};
  double weight = 1;
  double error = 0;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    const int64_t extent = extent_at(image, axis, level);
    const double at =
        (request->coordinate[axis] - floor(request->coordinate[axis])) * (double)extent - 0.5;
    const double shift =
        (request->coordinate_error + fabs(request->coordinate[axis]) * 0x1p-22) * (double)extent +
        sampling->texel_step;
    error += shift;
    /* Without filtering, a small error in the place can choose another texel. */
    if (!filtered || request->gathers) {
      sampling->may_jump |= is_near_whole(request->gathers ? at : at + 0.5, shift);
    }
    const double fraction = filtered ? at - floor(at) : at - floor(at) >= 0.5;
    const uint32_t second = corner >> axis & 1;
    position[axis] = (((int64_t)floor(at) + second + offset[axis]) % extent + extent) % extent;
    weight *= second ? fraction : 1 - fraction;
  }
  uint64_t channels[4];
  derived_texel(image, level, number_texel(image, level, position, layer, 0), channels);
  for (uint32_t i = 0; i < 4; i++) {
    values[i] = filtered ? float_from_bits(channels[i], image->channel.width) : (double)channels[i];
  }
  if (!request->gathers) sampling->error = fmax(sampling->error, error);
  if (request->has_reference) {
    sampling->may_jump |= fabs(request->reference - values[0]) < request->reference_error;
    values[0] = request->reference < values[0];
  }
  return weight;
}

static void filter(Sampling *sampling, int64_t layer, Estimate level_of_detail, double *result) {
  const ImageRequest *request = sampling->request;
  const Image *image = request->image;
  double lod = fmax(level_of_detail.value, request->min_lod);
  const double reach = level_of_detail.error + sampling->level_step;
  /* A level that is clamped, or is exactly one of the image's, is not snapped. */
  const bool is_exact = level_of_detail.error == 0 && lod == floor(lod);
  const double shift = is_exact
                           ? 0
                           : fmin(fmax(lod + reach, 0), image->levels - 1) -
                                 fmin(fmax(level_of_detail.value - reach, 0), image->levels - 1);
  if (image->channel.kind != FLOATING) {
    sampling->may_jump |= shift > 0 && is_near_whole(lod + 0.5, reach);
    lod = ceil(lod - 0.5);
  }
  lod = fmin(fmax(lod, 0), image->levels - 1);
  for (uint32_t level = (uint32_t)lod; level <= (uint32_t)ceil(lod); level++) {
    for (uint32_t corner = 0; corner < 1U << image->axes; corner++) {
      double values[4];
      const double weight =
          read_corner(sampling, layer, level, corner, request->offsets[0], values) *
          (1 - fabs(lod - level));
      for (uint32_t i = 0; i < 4; i++) result[i] += weight * values[i];
    }
  }
  sampling->error += shift;
}

static void gather(Sampling *sampling, int64_t layer, double *result) {
  const ImageRequest *request = sampling->request;
  static const uint32_t corners[] = {2, 3, 1, 0};
  for (uint32_t i = 0; i < 4; i++) {
    double values[4];
    const bool own_offset = (request->mask & SpvImageOperandsConstOffsetsMask) != 0;
    read_corner(sampling, layer, 0, own_offset ? 0 : corners[i], request->offsets[i], values);
    result[i] = values[request->component % 4];
  }
}

static Estimate level_of_detail(const Sampling *sampling) {
  const ImageRequest *request = sampling->request;
  if (request->mask & SpvImageOperandsLodMask) return within(request->lod, request->lod_error);
  const uint32_t *extent = request->image->extent;
  double longest = 0x1p-40;
  for (uint32_t direction = 0; direction < 2; direction++) {
    const double *gradient = request->gradients[direction];
    longest = fmax(longest, hypot(hypot(gradient[0] * extent[0], gradient[1] * extent[1]),
                                  gradient[2] * extent[2]));
  }
  const double reach = request->gradient_error * (extent[0] + extent[1] + extent[2]);
  /* No level is below 0, however far the gradients shrink. */
  const double least = fmax(longest - reach, fmin(longest, exp2(-request->bias - 2)));
  const double error = fmax(log2((longest + reach) / longest), log2(longest / least));
  return within(log2(longest) + request->bias,
                error + request->lod_error + (sampling->level_step > 0 ? gradient_lod_error : 0));
}

static bool finish_sample(Machine *machine, Invocation *invocation, const Action *action,
                          ImageRequest *request) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const Numeric numeric = numeric_of(machine->module, result_at(machine->module, action->at));
  const DeviceLimits *device = &machine->program->device;
  Sampling sampling = {request, step_of(device->sub_texel_bits), step_of(device->mipmap_bits)};
  const int64_t layer = normalize(action, &sampling);
  double values[4] = {0};
  if (request->undefined) {
    make_undefined(result_of(invocation, action), action->count, request->undefined);
    return true;
  }
  if (opcode == SpvOpImageQueryLod) {
    const Estimate lod = level_of_detail(&sampling);
    request->is_uncertain |= request->gradient_error > 0 && lod.value < 0;
    sampling.error = lod.error + sampling.level_step;
    values[1] = lod.value;
    values[0] = fmin(fmax(values[1], 0), request->image->levels - 1);
  } else if (request->gathers) {
    gather(&sampling, layer, values);
  } else {
    filter(&sampling, layer, level_of_detail(&sampling), values);
    sampling.error = fmin(sampling.error, 1);
  }
  const Precision precision = precision_for(machine, numeric.width);
  const double error = request->is_uncertain ? INFINITY : fmax(sampling.error, sampling.may_jump);
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    Cell *cell = &result_of(invocation, action)[i];
    *cell = numeric.kind == FLOATING
                ? cell_of(precision, rounded(precision, within(values[i], error)), numeric.width)
                : (Cell){(uint64_t)values[i]};
    if (precision.rounding && numeric.kind != FLOATING &&
        (request->is_uncertain || sampling.may_jump)) {
      cell->bound = UNBOUNDED;
    }
  }
  return true;
}

static bool perform_sample(Machine *machine, Invocation *invocation, const Action *action) {
  ImageRequest request;
  return decode_request(machine, invocation, action, &request) &&
         finish_sample(machine, invocation, action, &request);
}

static bool perform_implicit_sample(Machine *machine, Invocation *const *lanes,
                                    const Action *action) {
  const uint32_t width = operand_numeric(machine, action, 1).width;
  for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
    ImageRequest request;
    if (!lanes[lane]) continue;
    if (!decode_request(machine, lanes[lane], action, &request)) return false;
    for (uint32_t i = 0; i < 2 * request.image->axes && !request.undefined; i++) {
      Estimate gradient = {0};
      request.undefined = derivative(machine, lanes, lane, action, action->arguments[1] + i / 2,
                                     width, i % 2, true, &gradient);
      request.gradients[i % 2][i / 2] = gradient.value;
      request.gradient_error = fmax(request.gradient_error, gradient.error);
      request.is_uncertain |= isinf(gradient.error) != 0;
    }
    finish_sample(machine, lanes[lane], action, &request);
  }
  return true;
}

static bool perform_joining(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  const Cell image = *argument(invocation, action, 0);
  const Cell sampler = *argument(invocation, action, 1);
  *result_of(invocation, action) =
      (Cell){sampler.object, image.undefined ? image.undefined : sampler.undefined, image.object};
  if (is_inexact(&image) || is_inexact(&sampler)) make_unbounded(result_of(invocation, action), 1);
  return true;
}

bool translate_sampling(Program *program, Handle at) {
  const Module *module = program->module;
  switch (opcode_at(module, at)) {
    case SpvOpSampledImage: add_action(program, perform_joining, at); return true;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather: add_action(program, perform_sample, at); return true;
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageQueryLod:
      if (stages_of_entry_point(module, program->launch.entry_point) != STAGE_FRAGMENT) {
        return false;
      }
      add_collective(program, perform_implicit_sample, at);
      return true;
    default: return false;
  }
}
