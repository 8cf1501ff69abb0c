/* The bounds of what buffers and images hold. They are kept for each byte, since memory that was
 * written as one type may be read as another. */
#include "run/reference/machine.h"

struct ByteBound {
  Bound bound;
  uint8_t tag; /* Tells the scalar's size, whether it is a float, and which of its bytes this is. */
};

static uint8_t tag_of(Numeric numeric, uint32_t size, uint32_t position) {
  return (uint8_t)((numeric.kind == FLOATING ? 0x80U : 0) | size << 3 | position);
}

static ByteBound *bounds_in(Object *object) {
  if (!object->bounds) object->bounds = allocate(object->size, sizeof(ByteBound));
  return object->bounds;
}

Bound outward_bound(const Machine *machine, Numeric numeric, const Cell *cell) {
  Bound bound = cell->bound;
  if (numeric.kind != FLOATING) return bound;
  const double value = float_from_bits(cell->bits, numeric.width);
  const bool keeps_specials = (machine->program->controls.specials & numeric.width) != 0;
  bound.either_sign = value == 0 && (bound.either_sign || !keeps_specials);
  if (keeps_specials || isfinite(value)) return bound;
  machine->mode.bounds->breakdowns += !isinf(bound.error);
  return UNBOUNDED;
}

void write_bound(Object *object, uint32_t offset, uint32_t size, Numeric numeric, Bound bound) {
  ByteBound *bytes = bounds_in(object) + offset;
  for (uint32_t i = 0; i < size; i++) bytes[i] = (ByteBound){bound, tag_of(numeric, size, i)};
}

Bound read_bound(const Object *object, uint32_t offset, uint32_t size, Numeric numeric) {
  if (!object->bounds) return (Bound){0};
  const ByteBound *bytes = object->bounds + offset;
  bool is_as_written = true;
  bool is_open = false;
  for (uint32_t i = 0; i < size; i++) {
    is_as_written &= bytes[i].tag == tag_of(numeric, size, i);
    is_open |= bytes[i].bound.error > 0 || bytes[i].bound.either_sign;
  }
  return is_as_written ? bytes->bound : is_open ? UNBOUNDED : (Bound){0};
}

bool havoc_bytes(Object *object, uint32_t offset, uint32_t size) {
  if (!object->resource || !is_writable(object->resource) || offset >= object->size) return false;
  ByteBound *bytes = bounds_in(object) + offset;
  bool changed = false;
  for (uint32_t i = 0; i < MIN(size, object->size - offset); i++) {
    changed |= !isinf(bytes[i].bound.error);
    bytes[i] = (ByteBound){UNBOUNDED};
  }
  return changed;
}

void collect_bounded_outputs(const Object *object, Outcome *outcome) {
  const uint32_t first = outcome->outputs.count;
  for (uint32_t i = 0; object->bounds && i < object->size; i++) {
    if (object->bounds[i].bound.error > 0) object->flags[i] |= BYTE_WRITTEN;
  }
  collect_outputs(object->resource, object->bytes, object->flags, outcome);
  for (uint32_t i = first; i < outcome->outputs.count; i++) {
    Output *output = &outcome->outputs.items[i];
    const uint32_t size = output->numeric.width / 8;
    const uint32_t offset = output->site.offset * (output->site.space == SPACE_IMAGE ? size : 1);
    const Bound bound = read_bound(object, offset, size, output->numeric);
    output->error = bound.error;
    output->either_sign = bound.either_sign;
  }
}
