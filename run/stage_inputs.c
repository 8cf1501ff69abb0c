#include "run/stage_inputs.h"

#include "base/random.h"

/* At no more than two of these for each pixel, a texture of the usual size is magnified, however a
 * device approximates the level of detail. */
static const double gentle_step = 1.0 / 256;

static uint64_t place_of(const InterfaceScalar *scalar, uint32_t number) {
  return mix_bits(pair_key(scalar->site.space, scalar->site.first)) +
         pair_key(number, scalar->site.offset);
}

uint64_t vertex_attribute(const Launch *launch, const InterfaceScalar *scalar, uint32_t vertex) {
  return derived_scalar(launch, &scalar->leaf, place_of(scalar, vertex), LARGEST_PARAMETER);
}

static double draw_float(const Launch *launch, const InterfaceScalar *scalar, uint32_t number) {
  return float_from_bits(vertex_attribute(launch, scalar, number), scalar->leaf.numeric.width);
}

/* It is widened from 32 bits, as it is on a driver. */
uint64_t flat_varying(const Launch *launch, const InterfaceScalar *scalar, uint32_t tile) {
  const uint64_t bits = vertex_attribute(launch, scalar, tile);
  if (scalar->leaf.numeric.width != 64) return bits;
  if (is_integer(scalar->leaf.numeric)) return (uint64_t)sign_extend(bits, 32);
  return float_to_bits(float_from_bits(float_to_bits(float_from_bits(bits, 64), 32), 32), 64);
}

static bool is_distance(const InterfaceScalar *scalar) {
  return is_built_in(scalar, SpvBuiltInClipDistance) || is_built_in(scalar, SpvBuiltInCullDistance);
}

bool is_varying(const InterfaceScalar *scalar) {
  return scalar->site.space == SPACE_LOCATION || is_built_in(scalar, SpvBuiltInPointCoord) ||
         is_distance(scalar);
}

/* The furthest from `start` of a few values. */
static double far_end(const Launch *launch, const InterfaceScalar *scalar, uint32_t tile,
                      double start) {
  double end = start;
  for (uint32_t i = 1; i <= 4; i++) {
    const double other = draw_float(launch, scalar, tile + i * TILE_COUNT);
    if (fabs(other - start) > fabs(end - start)) end = other;
  }
  return end;
}

/* It goes from one derived value, at any corner of the tile, towards another at the opposite one.
 * In a steep tile it gets there, so that branches diverge within quads. */
Plane plane_of(const Launch *launch, const InterfaceScalar *scalar, uint32_t tile) {
  const uint64_t noise = mix_bits(mix_bits(place_of(scalar, tile)) + launch->inputs->seed);
  const bool is_steep = (tile == 1 || tile == 2) && !is_distance(scalar);
  const double start = draw_float(launch, scalar, tile);
  const double end = far_end(launch, scalar, tile, start);
  int exponent = 0;
  frexp(fmax(fabs(start), fabs(end)), &exponent);
  /* Slopes as coarse as this keep the usual values exact at every width. */
  const double grain = ldexp(1, exponent - 8);
  const double across = (double)(2 + noise % 5) / 8;
  /* A distance stays positive all over the triangle, which would else be clipped. */
  Plane plane = {is_distance(scalar) ? fabs(start) + 0.125 : start};
  for (uint32_t axis = 0; axis < 2; axis++) {
    const double share = (axis ? 1 - across : across) / (TILE_SIZE - 1);
    const double gentle = (double)(1 + (noise >> (8 + axis) & 1)) * gentle_step;
    const double steep = floor(fabs(end - start) * share / grain) * grain;
    const bool is_mirrored = noise >> (16 + axis) & 1;
    const double slope = copysign(is_steep ? steep : fmin(steep, gentle), end - start);
    plane.slope[axis] = is_mirrored ? -slope : slope;
    plane.corner -= plane.slope[axis] * (is_mirrored ? TILE_SIZE - 0.5 : 0.5);
  }
  return plane;
}

/* How far along an axis a corner lies, from 0 to 1. The order of the corners gives the facing. */
static double corner_place(uint32_t number, uint32_t axis) {
  return number % 3 == (is_back_facing(number / 3) ? 2 - axis : 1 + axis);
}

double corner_position(uint32_t number, uint32_t axis) {
  return axis < 2 ? 2 * corner_place(number, axis) - 1 : axis == 2 ? depth_of_tile(number / 3) : 1;
}

uint32_t value_at_corner(const Launch *launch, const InterfaceScalar *scalar, uint32_t number) {
  const Numeric numeric = scalar->leaf.numeric;
  if (!scalar->flat) {
    const double value =
        plane_at(plane_of(launch, scalar, number / 3), TRIANGLE_SIZE * corner_place(number, 0),
                 TRIANGLE_SIZE * corner_place(number, 1));
    return (uint32_t)float_to_bits(value, 32);
  }
  /* Only the first corner counts. The others differ, so that it is never a constant. */
  const uint64_t bits = flat_varying(launch, scalar, number / 3);
  if (is_integer(numeric)) return (uint32_t)bits + number % 3;
  const double value = float_from_bits(bits, numeric.width);
  return (uint32_t)float_to_bits(number % 3 ? value + 1 : value, 32);
}

/* Vulkan states no precision. This is a few roundings at the size of the triangle's corners. With
 * relaxed precision, those may also be kept in 16 bits. */
double interpolation_error(Plane plane, uint32_t width, bool is_relaxed) {
  const double size =
      fabs(plane.corner) + TRIANGLE_SIZE * (fabs(plane.slope[0]) + fabs(plane.slope[1]));
  return ldexp(size, 2 - (int)fraction_width(width)) +
         (is_relaxed ? ldexp(size, -(int)fraction_width(16)) : 0);
}
