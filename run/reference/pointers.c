/* Making pointers, comparing them, and turning them into addresses and back. */
#include "run/reference/machine.h"

enum { MAX_REGIONS = 1 << 12 };

static uint32_t part_count(const Machine *machine, Cell pointer) {
  const Member target = target_of(pointer);
  return length_in(layout_at(machine->layouts, target.layout), target.offset,
                   machine->objects.items[pointer.object].size);
}

static void retarget(Cell *pointer, Member at) {
  pointer->bits = pointer_to(pointer->object, at).bits;
}

bool step_into(const Machine *machine, Cell *pointer, uint64_t index) {
  const Member target = target_of(*pointer);
  const Layout *layout = layout_at(machine->layouts, target.layout);
  if (index >= part_count(machine, *pointer)) return false;
  if (layout->kind == LAYOUT_DESCRIPTORS) {
    pointer->object += (uint32_t)index;
    retarget(pointer, (Member){0, layout->element});
    return true;
  }
  const Member part = part_of(machine->layouts, layout, (uint32_t)index);
  retarget(pointer, (Member){target.offset + part.offset, part.layout});
  return true;
}

/* The list has a slot and a width for each index. */
static bool read_index(Machine *machine, Invocation *invocation, const Action *action,
                       uint32_t position, Cell *pointer, int64_t *index) {
  const uint32_t *entry = machine->program->lists.items + action->detail + 2 * (size_t)position;
  const Values *values = machine->program->values;
  /* A constant may have been scrambled in the invocation, and must still find its member. */
  const Cell cell = entry[0] < values->globals.count ? values->globals.items[entry[0]]
                                                     : invocation->cells[entry[0]];
  *index = sign_extend(cell.bits, entry[1]);
  if (machine->mode.rounding && is_inexact(&cell)) {
    pointer->bound = UNBOUNDED;
    machine->mode.bounds->may_fault = true;
  }
  return !cell.undefined ||
         undefined_value_reaches(machine, action->at, cell.undefined, "an address");
}

static bool follow_indices(Machine *machine, Invocation *invocation, const Action *action,
                           Cell pointer, uint32_t first) {
  if (pointer.undefined) {
    return undefined_value_reaches(machine, action->at, pointer.undefined, "an address");
  }
  if (pointer.object == NULL_OBJECT) {
    return UNDEFINED_BEHAVIOUR(machine, action, "an access chain starts at a null pointer");
  }
  for (uint32_t i = first; i < action->count; i++) {
    int64_t index = 0;
    if (!read_index(machine, invocation, action, i, &pointer, &index)) return false;
    if (step_into(machine, &pointer, (uint64_t)index)) continue;
    if (layout_at(machine->layouts, target_of(pointer).layout)->kind == LAYOUT_OPAQUE) {
      return UNSUPPORTED(machine, action, "an access chain into a type that is not modelled");
    }
    return UNDEFINED_BEHAVIOUR(machine, action, "index %lld is out of range: there are %u elements",
                               (long long)index, part_count(machine, pointer));
  }
  *result_of(invocation, action) = pointer;
  return true;
}

static bool perform_chain(Machine *machine, Invocation *invocation, const Action *action) {
  return follow_indices(machine, invocation, action, *argument(invocation, action, 0), 0);
}

static uint32_t element_stride(const Machine *machine, const Action *action, Cell pointer) {
  const Layout *layout = layout_at(machine->layouts, target_of(pointer).layout);
  uint32_t stride = layout->size;
  const Id type = type_of(machine->module, operand_at(machine->module, action->at, 0));
  if (layout->in_bytes) {
    find_decoration(machine->module, type, WHOLE, SpvDecorationArrayStride, &stride);
  }
  return MAX(stride, 1U);
}

static bool perform_element_chain(Machine *machine, Invocation *invocation, const Action *action) {
  Cell pointer = *argument(invocation, action, 0);
  int64_t element = 0;
  if (!read_index(machine, invocation, action, 0, &pointer, &element)) return false;
  if (element && !pointer.undefined && pointer.object != NULL_OBJECT) {
    const Object *object = &machine->objects.items[pointer.object];
    const Id pointee = pointee_of(machine->module, operand_at(machine->module, action->at, 0));
    if (has_decoration(machine->module, pointee, SpvDecorationBlock) ||
        has_decoration(machine->module, pointee, SpvDecorationBufferBlock)) {
      return UNDEFINED_BEHAVIOUR(machine, action, "a pointer to a block is stepped");
    }
    if (!object->size) {
      return UNSUPPORTED(machine, action, "stepping a pointer through private memory");
    }
    const double offset =
        target_of(pointer).offset + (double)element * element_stride(machine, action, pointer);
    if (offset < 0 || offset > object->size) {
      return UNDEFINED_BEHAVIOUR(machine, action, "element %lld is out of range",
                                 (long long)element);
    }
    retarget(&pointer, (Member){(uint32_t)offset, target_of(pointer).layout});
  }
  return follow_indices(machine, invocation, action, pointer, 1);
}

static void translate_chain(Program *program, Handle at, Perform *perform) {
  const Module *module = program->module;
  Action *action = add_action(program, perform, at);
  action->count = operands_at(module, at).count - 1;
  action->detail = program->lists.count;
  for (uint32_t i = 1; i <= action->count; i++) {
    ARRAY_PUSH(program->lists, slot_of(program->values, operand_at(module, at, i)));
    ARRAY_PUSH(program->lists, numeric_of(module, operand_at(module, at, i)).width);
  }
}

static bool perform_array_length(Machine *machine, Invocation *invocation, const Action *action) {
  Cell pointer = *argument(invocation, action, 0);
  if (pointer.undefined) {
    return undefined_value_reaches(machine, action->at, pointer.undefined, "an address");
  }
  if (pointer.object == NULL_OBJECT ||
      !step_into(machine, &pointer, operand_at(machine->module, action->at, 1))) {
    return UNDEFINED_BEHAVIOUR(machine, action, "a null pointer has no array");
  }
  *result_of(invocation, action) = (Cell){part_count(machine, pointer), .bound = pointer.bound};
  return true;
}

static bool perform_comparison(Machine *machine, Invocation *invocation, const Action *action) {
  const Cell a = *argument(invocation, action, 0);
  const Cell b = *argument(invocation, action, 1);
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const int64_t distance = (int64_t)target_of(a).offset - target_of(b).offset;
  Cell result = {.undefined = a.undefined ? a.undefined : b.undefined};
  if (is_inexact(&a) || is_inexact(&b)) result.bound = UNBOUNDED;
  if (opcode != SpvOpPtrDiff) {
    result.bits = (a.object == b.object && !distance) == (opcode == SpvOpPtrEqual);
  } else if (a.object == b.object) {
    const uint32_t width =
        numeric_of(machine->module, result_at(machine->module, action->at)).width;
    result.bits = (uint64_t)(distance / element_stride(machine, action, a)) & width_mask(width);
  } else if (!result.undefined) {
    return UNDEFINED_BEHAVIOUR(machine, action, "the pointers are into different objects");
  }
  *result_of(invocation, action) = result;
  return true;
}

Cell address_of(const Machine *machine, Cell pointer) {
  const Resource *region = machine->objects.items[pointer.object].region;
  return (Cell){region ? region->address + target_of(pointer).offset : 0, pointer.undefined,
                .bound = pointer.bound};
}

static uint32_t region_at(Machine *machine, uint64_t start) {
  uint32_t object = 0;
  if (map_find(&machine->object_of_region, start, &object)) return object;
  map_put(&machine->object_of_region, start, machine->objects.count);
  Resource *region = allocate(1, sizeof *region);
  *region = (Resource){RESOURCE_ADDRESSED, .address = start};
  if (machine->mode.placement.regions) fill_placed_region(machine, region);
  ARRAY_PUSH(machine->objects, (Object){region, region, REGION_SIZE});
  return machine->objects.count - 1;
}

bool pointer_from_address(Machine *machine, const Action *action, Id type, Cell address,
                          Cell *pointer) {
  *pointer = (Cell){.undefined = address.undefined, .bound = address.bound};
  if (address.undefined || !address.bits) return true;
  const Placement placement = machine->mode.placement;
  if (placement.regions ? !region_placed_at(placement, address.bits) : address.bits >> 32 == 0) {
    return UNSUPPORTED(machine, action, "a pointer made from an integer that is no address");
  }
  if (machine->object_of_region.count >= MAX_REGIONS) {
    return UNSUPPORTED(machine, action, "this many physical pointers");
  }
  const uint32_t offset = (uint32_t)(address.bits % REGION_SIZE);
  const uint32_t layout = layout_in_bytes(machine->layouts, operand_of(machine->module, type, 1));
  *pointer = pointer_to(region_at(machine, address.bits - offset), (Member){offset, layout});
  pointer->bound = address.bound;
  return !machine->layouts->too_large || UNSUPPORTED(machine, action, "a type this large or deep");
}

/* Between a physical pointer and another, a 64-bit integer or two 32-bit ones. */
static bool perform_conversion(Machine *machine, Invocation *invocation, const Action *action) {
  const Module *module = machine->module;
  const Id source = operand_at(module, action->at, 0);
  const Id target = result_at(module, action->at);
  const Cell *from = argument(invocation, action, 0);
  Cell *to = result_of(invocation, action);
  Cell address = from[0];
  if (is_pointer(module, source)) {
    if (storage_of(module, source) != SpvStorageClassPhysicalStorageBuffer) {
      return UNSUPPORTED(machine, action, "casting a logical pointer");
    }
    address = address_of(machine, from[0]);
  } else if (numeric_of(module, source).components == 2) {
    address = (Cell){from[0].bits | from[1].bits << 32, first_undefined(from, 2)};
    if (is_any_inexact(from, 2)) address.bound = UNBOUNDED;
  }
  if (is_pointer(module, target)) {
    return pointer_from_address(machine, action, type_of(module, target), address, to);
  }
  const uint32_t width = numeric_of(module, target).width;
  for (uint32_t i = 0; i < action->count; i++) {
    to[i] = (Cell){address.bits >> i * width % 64 & width_mask(width), address.undefined,
                   .bound = address.bound};
  }
  return true;
}

/* The arguments are the variable's storage and its initializer. */
static bool perform_variable(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  run_move(invocation->cells, (Move){action->arguments[0], action->arguments[1], action->count},
           action->at);
  *result_of(invocation, action) =
      pointer_to(OWN_OBJECT, (Member){action->arguments[0], action->detail});
  return true;
}

bool translate_pointer(Program *program, Handle at) {
  const Module *module = program->module;
  Layouts *layouts = &program->values->layouts;
  const Id result = result_at(module, at);
  switch (opcode_at(module, at)) {
    case SpvOpVariable: {
      Action *action = add_action(program, perform_variable, at);
      action->detail = layout_in_cells(layouts, pointee_of(module, result));
      action->count = layout_at(layouts, action->detail)->cells;
      action->arguments[0] = reserve_slots(program->values, action->count);
      return true;
    }
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain: translate_chain(program, at, perform_chain); return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
      translate_chain(program, at, perform_element_chain);
      return true;
    case SpvOpArrayLength: add_action(program, perform_array_length, at); return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff: add_action(program, perform_comparison, at); return true;
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
    case SpvOpBitcast:
      if (!is_pointer(module, result) && !is_pointer(module, operand_at(module, at, 0))) {
        return false;
      }
      add_action(program, perform_conversion, at);
      return true;
    default: return false;
  }
}
