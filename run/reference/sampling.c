/* Sampling and gathering. Every sampler filters linearly, also between levels, and repeats; an
 * image of integers is not filtered. */
#include <math.h>

#include "ir/calls.h"
#include "run/reference/image_request.h"

/* Drivers filter with as few as 8 fractional bits. */
static const double filtering_error = 1.0 / 256;

/* Vulkan bounds the scale that a driver takes from gradients only within about a factor of two. */
static const double gradient_lod_error = 1;

static double blur(const ImageRequest *request, double value, double error) {
  return float_from_bits(round_float(value, 64, request->rounding, 0, error), 64);
}

/* Turns a direction into a face and coordinates on it. */
static int64_t project_on_cube(double *coordinate) {
  const double x = coordinate[0];
  const double y = coordinate[1];
  const double z = coordinate[2];
  const uint32_t axis = fabs(z) >= fabs(x) && fabs(z) >= fabs(y) ? 2 : fabs(y) >= fabs(x);
  const double major = coordinate[axis] != 0 ? coordinate[axis] : 1;
  const double across[] = {-z / major, x / fabs(major), x / major};
  const double down[] = {-y / fabs(major), z / major, -y / fabs(major)};
  coordinate[0] = (across[axis] + 1) / 2;
  coordinate[1] = (down[axis] + 1) / 2;
  return 2 * axis + (major < 0);
}

/* Leaves coordinates that are fractions of the image, and returns the layer. */
static int64_t normalize(const Action *action, ImageRequest *request) {
  const Image *image = request->image;
  const bool cube = image->dim == SpvDimCube;
  const double last = request->coordinate[image->axes + cube];
  if (request->projective && !(fabs(last) > 0x1p-20)) request->undefined = action->at;
  if (request->undefined) return 0;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    if (request->projective) request->coordinate[axis] /= last;
    if (image->dim == SpvDimRect) request->coordinate[axis] /= image->extent[axis];
  }
  if (request->projective) request->reference /= last;
  const uint32_t faces = cube ? 6 : 1;
  const uint32_t last_layer = image->layers / faces - 1;
  const double nearest = nearbyint(blur(request, last, filtering_error));
  const int64_t layer = image->arrayed ? (int64_t)fmin(fmax(nearest, 0), last_layer) : 0;
  return layer * faces + (cube ? project_on_cube(request->coordinate) : 0);
}

/* Bit `axis` of `corner` chooses the second of the two texels around the coordinate. Returns the
 * weight of that corner. */
static double read_corner(const ImageRequest *request, int64_t layer, uint32_t level,
                          uint32_t corner, const int64_t *offset, double *values) {
  const Image *image = request->image;
  const bool filtered = image->channel.kind == FLOATING;
  int64_t position[3] = {0};
  double weight = 1;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    const int64_t extent = extent_at(image, axis, level);
    double at =
        (request->coordinate[axis] - floor(request->coordinate[axis])) * (double)extent - 0.5;
    /* Without filtering, a small error in the place can choose another texel. */
    if (!filtered || request->gathers) at = blur(request, at, filtering_error);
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
  if (request->has_reference) values[0] = request->reference < values[0];
  return weight;
}

static void filter(const ImageRequest *request, int64_t layer, double lod, double *result) {
  const Image *image = request->image;
  lod = fmax(lod, request->min_lod);
  if (image->channel.kind != FLOATING) lod = ceil(blur(request, lod, filtering_error) - 0.5);
  lod = fmin(fmax(lod, 0), image->levels - 1);
  for (uint32_t level = (uint32_t)lod; level <= (uint32_t)ceil(lod); level++) {
    for (uint32_t corner = 0; corner < 1U << image->axes; corner++) {
      double values[4];
      const double weight =
          read_corner(request, layer, level, corner, request->offsets[0], values) *
          (1 - fabs(lod - level));
      for (uint32_t i = 0; i < 4; i++) result[i] += weight * values[i];
    }
  }
}

static void gather(const ImageRequest *request, int64_t layer, double *result) {
  static const uint32_t corners[] = {2, 3, 1, 0};
  for (uint32_t i = 0; i < 4; i++) {
    double values[4];
    const bool own_offset = (request->mask & SpvImageOperandsConstOffsetsMask) != 0;
    read_corner(request, layer, 0, own_offset ? 0 : corners[i], request->offsets[i], values);
    result[i] = values[request->component % 4];
  }
}

static double level_of_detail(const ImageRequest *request) {
  if (request->mask & SpvImageOperandsLodMask) return request->lod;
  double longest = 0x1p-40;
  for (uint32_t direction = 0; direction < 2; direction++) {
    const double *gradient = request->gradients[direction];
    const uint32_t *extent = request->image->extent;
    longest = fmax(longest, hypot(hypot(gradient[0] * extent[0], gradient[1] * extent[1]),
                                  gradient[2] * extent[2]));
  }
  const double lod = log2(longest) + request->bias;
  /* Implicit gradients never meet a driver, so an error there would only hide differences. */
  return request->mask & SpvImageOperandsGradMask ? blur(request, lod, gradient_lod_error) : lod;
}

static bool finish_sample(Machine *machine, Invocation *invocation, const Action *action,
                          ImageRequest *request) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const Numeric numeric = numeric_of(machine->module, result_at(machine->module, action->at));
  const int64_t layer = normalize(action, request);
  double values[4] = {0};
  if (request->undefined) {
    make_undefined(result_of(invocation, action), action->count, request->undefined);
    return true;
  }
  if (opcode == SpvOpImageQueryLod) {
    values[1] = level_of_detail(request);
    values[0] = fmin(fmax(values[1], 0), request->image->levels - 1);
  } else if (request->gathers) {
    gather(request, layer, values);
  } else {
    filter(request, layer, level_of_detail(request), values);
  }
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    result_of(invocation, action)[i] =
        (Cell){numeric.kind == FLOATING ? round_float(values[i], numeric.width,
                                                      machine->mode.rounding, 0, filtering_error)
                                        : (uint64_t)values[i]};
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
      request.undefined = derivative(lanes, lane, action, action->arguments[1] + i / 2, width,
                                     i % 2, true, &request.gradients[i % 2][i / 2]);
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
      add_action(program, wait_for_others, at)->together = perform_implicit_sample;
      return true;
    default: return false;
  }
}
