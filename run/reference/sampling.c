/* Sampling and gathering. A sampler filters linearly, also between levels, unless takes_nearest
 * says otherwise. It repeats, but goes on from one face of a cube to the next. A comparison passes
 * if the reference is less than the texel. */
#include <math.h>

#include "run/reference/cube.h"
#include "run/reference/image_request.h"

/* A device may cut off the level of detail that it reports, if that is further from 0. */
static const double greatest_reported_lod = 8;

/* Texels lie between 0 and 1, so a filtered value moves no further than its place does, counted in
 * texels and levels. */
typedef struct {
  ImageRequest *request;
  double texel_step, level_step; /* That a device snaps a place to. */
  double error;
  double channel_errors[4]; /* On top of that. */
  double corner_weight;     /* Of texels beyond a corner of a cube, which a device may make up. */
  bool may_jump; /* To another texel, layer or face, or to the other result of a comparison. */
} Sampling;

/* The interpreter snaps nothing, so between two modules that it runs there is nothing to excuse. */
static double step_of(uint32_t bits) { return bits ? ldexp(1, -(int)bits) : 0; }

static bool is_near_whole(double value, double error) {
  return fabs(value - nearbyint(value)) <= error;
}

/* A device may project implicit gradients at any place in the quad. */
static void project_gradients(const Sampling *sampling, uint32_t face) {
  ImageRequest *request = sampling->request;
  const double *at = request->coordinate;
  double longest = 0;
  for (uint32_t direction = 0; direction < 2; direction++) {
    double *gradient = request->gradients[direction];
    longest = fmax(longest, hypot(hypot(gradient[0], gradient[1]), gradient[2]));
    turn_to_face(face, gradient);
    for (uint32_t i = 0; i < 2; i++) {
      gradient[i] = (gradient[i] - at[i] / at[2] * gradient[2]) / (2 * at[2]);
    }
    gradient[2] = 0;
  }
  const bool is_shared = sampling->level_step > 0 && !(request->mask & SpvImageOperandsGradMask);
  const double reach = request->coordinate_error + (is_shared ? 2 * longest : 0);
  const double least = at[2] - reach;
  request->gradient_error =
      least > 0 ? (request->gradient_error + 2 * longest * reach / least) / least : INFINITY;
}

/* Turns a direction into a face and coordinates on it. */
static int64_t project_on_cube(Sampling *sampling) {
  ImageRequest *request = sampling->request;
  double *at = request->coordinate;
  double *error = &request->coordinate_error;
  const uint32_t face = face_towards(at);
  turn_to_face(face, at);
  if (at[2] <= *error) {
    request->is_uncertain = true;
    *error = 0;
    if (at[2] == 0) at[2] = 1;
  }
  project_gradients(sampling, face);
  /* The division may round too. */
  *error = *error / (at[2] - *error) + (sampling->texel_step > 0 ? 0x1p-21 : 0);
  /* Only filtering at a given level makes it no matter which face an edge goes to. */
  const bool is_seamless = request->filters && (request->mask & SpvImageOperandsLodMask);
  for (uint32_t i = 0; i < 2; i++) {
    at[i] = (at[i] / at[2] + 1) / 2;
    sampling->may_jump |= !is_seamless && is_near_whole(at[i], *error + 0x1p-20);
  }
  return face;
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
  const uint32_t faces = cube ? CUBE_FACES : 1;
  const uint32_t last_layer = image->layers / faces - 1;
  const double nearest = nearbyint(last);
  sampling->may_jump |= image->arrayed && is_near_whole(last + 0.5, error + sampling->texel_step);
  const int64_t layer = image->arrayed ? (int64_t)fmin(fmax(nearest, 0), last_layer) : 0;
  return layer * faces + (cube ? project_on_cube(sampling) : 0);
}

/* After any comparison. */
static void read_texel(Sampling *sampling, int64_t layer, uint32_t level, const int64_t *position,
                       double *values) {
  const ImageRequest *request = sampling->request;
  const Image *image = request->image;
  uint64_t channels[4];
  initial_texel(image, level, number_texel(image, level, position, layer, 0), channels);
  for (uint32_t i = 0; i < 4; i++) {
    values[i] = image->channel.kind == FLOATING ? float_from_bits(channels[i], image->channel.width)
                                                : (double)channels[i];
  }
  if (request->has_reference) {
    sampling->may_jump |= fabs(request->reference - values[0]) <= request->reference_error &&
                          request->reference_error > 0;
    values[0] = request->reference < values[0];
  }
}

/* The position may be one texel beyond the face. Returns whether that is beyond a corner, where the
 * three texels that meet there are averaged. */
static bool read_on_cube(Sampling *sampling, int64_t layer, uint32_t level, const int64_t *position,
                         double *values) {
  const ImageRequest *request = sampling->request;
  const int64_t extent = extent_at(request->image, 0, level);
  const int64_t inside[3] = {MIN(MAX(position[0], 0), extent - 1),
                             MIN(MAX(position[1], 0), extent - 1)};
  const bool is_corner = position[0] != inside[0] && position[1] != inside[1];
  read_texel(sampling, layer, level, inside, values);
  if (!request->filters && !request->gathers) return false;
  for (uint32_t axis = 0; axis < 2; axis++) {
    if (position[axis] == inside[axis]) continue;
    int64_t beyond[3] = {inside[0], inside[1]};
    double others[4];
    beyond[axis] = position[axis];
    const uint32_t face = (uint32_t)(layer % CUBE_FACES);
    read_texel(sampling, layer - face + cross_edge(face, extent, beyond), level, beyond, others);
    for (uint32_t i = 0; i < 4; i++) values[i] = others[i] + (is_corner ? values[i] : 0);
  }
  for (uint32_t i = 0; is_corner && i < 4; i++) values[i] /= 3;
  return is_corner;
}

/* Bit `axis` of `corner` chooses the second of the two texels around the coordinate. Returns the
 * weight of that corner. `share` is the weight of the level. */
static double read_corner(Sampling *sampling, int64_t layer, uint32_t level, double share,
                          uint32_t corner, const int64_t *offset, double *values) {
  const ImageRequest *request = sampling->request;
  const Image *image = request->image;
  const bool cube = image->dim == SpvDimCube;
  int64_t position[3] = {0};
  double weight = share;
  double error = 0;
  for (uint32_t axis = 0; axis < image->axes; axis++) {
    const int64_t extent = extent_at(image, axis, level);
    const double place = request->coordinate[axis];
    const double at = (cube ? place : place - floor(place)) * (double)extent - 0.5;
    const double shift =
        (request->coordinate_error + fabs(place) * 0x1p-22) * (double)extent + sampling->texel_step;
    const uint32_t second = corner >> axis & 1;
    position[axis] = (int64_t)floor(at) + second + offset[axis];
    if (!cube) position[axis] = (position[axis] % extent + extent) % extent;
    if (request->filters && !request->gathers) {
      error += shift;
    } else {
      /* Without filtering, a small error in the place can choose another texel. */
      sampling->may_jump |= is_near_whole(request->gathers ? at : at + 0.5, shift);
    }
    const double fraction = request->filters ? at - floor(at) : at - floor(at) >= 0.5;
    if (!request->gathers) weight *= second ? fraction : 1 - fraction;
  }
  sampling->error = fmax(sampling->error, error);
  if (weight == 0) return 0;
  if (!cube) {
    read_texel(sampling, layer, level, position, values);
  } else if (read_on_cube(sampling, layer, level, position, values) && sampling->texel_step > 0) {
    sampling->may_jump |= request->gathers;
    sampling->corner_weight += weight;
  }
  return weight;
}

static double clamp_to_levels(const Image *image, double lod) {
  return fmin(fmax(lod, 0), image->levels - 1);
}

/* `lod` is within the levels. */
static void filter_at(Sampling *sampling, int64_t layer, double lod, double *result) {
  const ImageRequest *request = sampling->request;
  sampling->corner_weight = 0;
  for (uint32_t level = (uint32_t)lod; level <= (uint32_t)ceil(lod); level++) {
    for (uint32_t corner = 0; corner < 1U << request->image->axes; corner++) {
      double values[4] = {0};
      const double weight = read_corner(sampling, layer, level, 1 - fabs(lod - level), corner,
                                        request->offsets[0], values);
      for (uint32_t i = 0; i < 4; i++) result[i] += weight * values[i];
    }
  }
}

/* Between two levels the result is linear in the level of detail, so it is furthest from `result`
 * at an end of the range or at a whole level. */
static void allow_levels(Sampling *sampling, int64_t layer, double least, double most,
                         const double *result) {
  for (uint32_t level = (uint32_t)least; level <= (uint32_t)ceil(most); level++) {
    double other[4] = {0};
    filter_at(sampling, layer, fmin(fmax(level, least), most), other);
    for (uint32_t i = 0; i < 4; i++) {
      const double distance = fabs(other[i] - result[i]) + sampling->corner_weight;
      sampling->channel_errors[i] = fmax(sampling->channel_errors[i], distance);
    }
  }
}

static void filter(Sampling *sampling, int64_t layer, Estimate level_of_detail, double *result) {
  const ImageRequest *request = sampling->request;
  const Image *image = request->image;
  const double lod = fmax(level_of_detail.value, request->min_lod);
  /* A level that is exactly one of the image's is not snapped. */
  const bool is_exact = level_of_detail.error == 0 && lod == floor(lod);
  const double reach = is_exact ? 0 : level_of_detail.error + sampling->level_step;
  const bool has_floor = (request->mask & SpvImageOperandsMinLodMask) != 0;
  const double centre = has_floor ? lod : level_of_detail.value;
  const double least = clamp_to_levels(image, centre - reach);
  const double most = clamp_to_levels(image, centre + reach);
  if (!request->filters) {
    sampling->may_jump |= most > least && is_near_whole(lod + 0.5, reach);
    filter_at(sampling, layer, clamp_to_levels(image, ceil(lod - 0.5)), result);
    return;
  }
  filter_at(sampling, layer, clamp_to_levels(image, lod), result);
  for (uint32_t i = 0; i < 4; i++) sampling->channel_errors[i] = sampling->corner_weight;
  if (most > least) allow_levels(sampling, layer, least, most, result);
  sampling->error += fmin(most - least, sampling->level_step);
}

static void gather(Sampling *sampling, int64_t layer, double *result) {
  const ImageRequest *request = sampling->request;
  static const uint32_t corners[] = {2, 3, 1, 0};
  for (uint32_t i = 0; i < 4; i++) {
    double values[4] = {0};
    const bool own_offset = (request->mask & SpvImageOperandsConstOffsetsMask) != 0;
    read_corner(sampling, layer, 0, 1, own_offset ? 0 : corners[i], request->offsets[i], values);
    result[i] = values[request->component % 4];
  }
}

/* For the length of a gradient, a device may take up to the sum of its parts times the root of 2.
 * It also clamps the bias. */
static double lod_error_of_device(const ImageRequest *request, const DeviceLimits *device) {
  if (!device->mipmap_bits) return 0;
  return log2(2.0 * MAX(request->image->axes, 2U)) / 2 +
         fmax(fabs(request->bias) - device->greatest_bias, 0);
}

static Estimate level_of_detail(const Sampling *sampling, const DeviceLimits *device) {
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
                error + request->lod_error + lod_error_of_device(request, device));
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
    const Estimate lod = level_of_detail(&sampling, device);
    if ((request->gradient_error > 0 && lod.value < 0) ||
        (device->mipmap_bits && fabs(lod.value) > greatest_reported_lod)) {
      sampling.channel_errors[1] = INFINITY;
    }
    sampling.error = lod.error + sampling.level_step;
    values[1] = lod.value;
    values[0] = clamp_to_levels(request->image, lod.value);
    if (!request->filters) {
      values[0] = ceil(values[0] - 0.5);
      sampling.error += sampling.error > 0;
    }
  } else if (request->gathers) {
    gather(&sampling, layer, values);
  } else {
    filter(&sampling, layer, level_of_detail(&sampling, device), values);
    sampling.error = fmin(sampling.error, 1);
  }
  const Precision precision = precision_for(machine, numeric.width);
  for (uint32_t i = 0; i < MIN(action->count, 4U); i++) {
    Cell *cell = &result_of(invocation, action)[i];
    const double reach = request->is_uncertain
                             ? INFINITY
                             : fmax(sampling.error + sampling.channel_errors[i], sampling.may_jump);
    const double error = reach + (sampling.texel_step > 0 ? filtering_error(request->image, i) : 0);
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

static Estimate project(const Machine *machine, const Invocation *invocation, uint32_t slot,
                        uint32_t divisor, uint32_t width) {
  const Precision precision = precision_for(machine, width);
  return divide(precision, estimate_of(precision, &invocation->cells[slot], width),
                estimate_of(precision, &invocation->cells[divisor], width));
}

/* Of a coordinate after its division, along the first row or column of a whole quad. A device may
 * take the second. */
static Estimate projected_gradient(const Machine *machine, Invocation *const *quad, uint32_t slot,
                                   uint32_t divisor, uint32_t width, uint32_t axis) {
  Estimate slopes[2];
  for (uint32_t i = 0; i < 2; i++) {
    const uint32_t first = i << (1 - axis);
    slopes[i] = subtract(precision_for(machine, width),
                         project(machine, quad[first + (1U << axis)], slot, divisor, width),
                         project(machine, quad[first], slot, divisor, width));
  }
  return is_bounding_device(machine) ? either(slopes[0], slopes[1]) : slopes[0];
}

static void take_gradient(const Machine *machine, Invocation *const *lanes, uint32_t lane,
                          const Action *action, uint32_t component, uint32_t axis,
                          ImageRequest *request) {
  const uint32_t width = operand_numeric(machine, action, 1).width;
  const uint32_t slot = action->arguments[1] + component;
  const uint32_t divisor = action->arguments[1] + request->image->axes;
  Estimate gradient = {0};
  request->undefined = derivative(machine, lanes, lane, action, slot, width, axis, true, &gradient);
  if (request->projective && !request->undefined) {
    request->undefined =
        derivative(machine, lanes, lane, action, divisor, width, axis, true, &gradient);
    gradient = projected_gradient(machine, lanes + (lane & ~3U), slot, divisor, width, axis);
    if (!isfinite(gradient.value)) request->undefined = action->at;
  } else if (is_bounding_device(machine)) {
    allow_either_row(machine, lanes, lane, action, slot, width, axis, &gradient);
  }
  request->gradients[axis][component] = gradient.value;
  request->gradient_error = fmax(request->gradient_error, gradient.error);
  request->is_uncertain |= isinf(gradient.error) != 0;
}

static bool perform_implicit_sample(Machine *machine, Invocation *const *lanes,
                                    const Action *action) {
  for (uint32_t lane = 0; lane < SUBGROUP_SIZE; lane++) {
    ImageRequest request;
    if (!lanes[lane]) continue;
    if (!decode_request(machine, lanes[lane], action, &request)) return false;
    const uint32_t components = request.image->axes + (request.image->dim == SpvDimCube);
    for (uint32_t i = 0; i < 2 * components && !request.undefined; i++) {
      take_gradient(machine, lanes, lane, action, i / 2, i % 2, &request);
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
      if (program->stage != STAGE_FRAGMENT) {
        return false;
      }
      add_collective(program, perform_implicit_sample, at);
      return true;
    default: return false;
  }
}
