/* The objects that pointers refer to, and loads and stores. */
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#include "run/reference/machine.h"

static void give_own_bytes(Object *object) {
  object->bytes = allocate(object->size, 2);
  object->flags = object->bytes + object->size;
  if (object->size) memcpy(object->bytes, object->resource->bytes.items, object->size);
}

void create_objects(Machine *machine) {
  const Program *program = machine->program;
  ARRAY_RESIZE(machine->objects, FIRST_RESOURCE);
  FOR_EACH (const Resource, resource, program->launch.resources) {
    Object object = {resource, .size = resource->bytes.count, .bytes = resource->bytes.items};
    if (is_writable(resource)) give_own_bytes(&object);
    ARRAY_PUSH(machine->objects, object);
  }
  FOR_EACH (const SharedVariable, shared, program->shared) {
    ARRAY_PUSH(machine->objects,
               (Object){.size = shared->cells, .cells = allocate(shared->cells, sizeof(Cell))});
  }
}

void reset_shared_variables(Machine *machine) {
  const Program *program = machine->program;
  Object *object = &machine->objects.items[FIRST_RESOURCE + program->launch.resources.count];
  FOR_EACH (const SharedVariable, shared, program->shared) {
    const Handle variable = definition_of(machine->module, shared->variable);
    /* The only initializer that it can have is null. */
    make_undefined(object->cells, object->size,
                   operand_at(machine->module, variable, 1) ? 0 : variable);
    forget_accesses(machine, object++);
  }
}

void collect_objects(Machine *machine) {
  if (machine->mode.placement.regions) restore_objects(machine);
  FOR_EACH (const Object, object, machine->objects) {
    if (!object->flags) continue;
    for (uint32_t i = 0; object->taints && i < object->size; i++) {
      const Taint taint = object->taints[i];
      if (!taint.cause || (object->flags[i] & BYTE_IRRELEVANT)) continue;
      undefined_value_reaches(machine, taint.store, taint.cause, "an output");
      return;
    }
    collect_bounded_outputs(object, machine->outcome);
  }
}

void free_objects(Machine *machine) {
  FOR_EACH (Object, object, machine->objects) {
    if (object->flags) free(object->bytes);
    if (object->region) {
      if (machine->mode.reached) regions_add(machine->mode.reached, object->region);
      ARRAY_FREE(object->region->bytes);
      ARRAY_FREE(object->region->tags);
    }
    free(object->region);
    free(object->taints);
    free(object->bounds);
    free(object->cells);
    forget_accesses(machine, object);
  }
  ARRAY_FREE(machine->objects);
  map_free(&machine->object_of_region);
}

typedef struct {
  Machine *machine;
  Invocation *invocation;
  const Action *action;
  uint32_t object;
  Cell *cell;
  Access access;
} Transfer;

/* A region has no type of its own: a scalar gets its derived value when it is first touched. */
static void fill_region(const Machine *machine, Object *object, const Layout *leaf,
                        uint32_t offset) {
  Resource *region = object->region;
  if (!object->bytes) {
    ARRAY_RESIZE(region->bytes, REGION_SIZE);
    ARRAY_RESIZE(region->tags, REGION_SIZE);
    give_own_bytes(object);
  }
  declare_scalar(
      region, leaf, offset,
      derived_scalar(&machine->program->launch, leaf, region->address + offset, LARGEST_PARAMETER));
  for (uint32_t i = offset; i < offset + leaf->size; i++) {
    if (!object->flags[i]) object->bytes[i] = region->bytes.items[i];
  }
}

/* These go byte by byte, since an alias may have scalars of another width. */

static void write_leaf(Object *object, uint32_t offset, uint32_t size, Cell cell, Handle store) {
  write_scalar(object->bytes + offset, size, cell.undefined ? 0 : cell.bits);
  if (cell.undefined && !object->taints) object->taints = allocate(object->size, sizeof(Taint));
  for (uint32_t i = offset; i < offset + size; i++) {
    object->flags[i] |= BYTE_WRITTEN;
    if (object->taints) object->taints[i] = (Taint){cell.undefined, store};
  }
}

static Cell read_leaf(const Object *object, uint32_t offset, uint32_t size) {
  Cell cell = {read_scalar(object->bytes + offset, size)};
  for (uint32_t i = offset; object->taints && !cell.undefined && i < offset + size; i++) {
    cell.undefined = object->taints[i].cause;
  }
  return cell;
}

static bool transfer_leaf(void *context, const Layout *leaf, uint32_t offset) {
  Transfer *transfer = context;
  Machine *machine = transfer->machine;
  const Action *action = transfer->action;
  Object *object = &machine->objects.items[transfer->object];
  Cell *cell = transfer->cell++;
  if (leaf->kind == LAYOUT_OPAQUE) {
    return UNSUPPORTED(machine, action, "a buffer with a type that is not modelled");
  }
  if (offset > object->size || leaf->size > object->size - offset) {
    return UNDEFINED_BEHAVIOUR(machine, action,
                               "offset %u is out of range: the memory has %u bytes", offset,
                               object->size);
  }
  if (object->region) fill_region(machine, object, leaf, offset);
  if (object->flags && !record_access(machine, transfer->invocation, action, object, offset,
                                      leaf->size, transfer->access)) {
    return false;
  }
  if (transfer->access.write) {
    if (!object->flags) return UNDEFINED_BEHAVIOUR(machine, action, "a write to read-only memory");
    write_leaf(object, offset, leaf->size,
               leaf->kind == LAYOUT_POINTER ? address_of(machine, *cell) : *cell, action->at);
    if (machine->mode.rounding) {
      write_bound(object, offset, leaf->size, leaf->numeric,
                  outward_bound(machine, leaf->numeric, cell));
    }
    return true;
  }
  *cell = read_leaf(object, offset, leaf->size);
  cell->bound = read_bound(object, offset, leaf->size, leaf->numeric);
  if (leaf->numeric.kind == BOOLEAN) cell->bits = cell->bits != 0;
  return leaf->kind != LAYOUT_POINTER ||
         pointer_from_address(machine, action, leaf->type, *cell, cell);
}

static void copy_cells(Cell *memory, Cell *value, uint32_t count, bool write) {
  Cell *to = write ? memory : value;
  const Cell *from = write ? value : memory;
  if (count == 1) {
    *to = *from;
  } else {
    memmove(to, from, count * sizeof(Cell));
  }
}

static bool move_cells(Machine *machine, Invocation *invocation, const Action *action, Cell pointer,
                       Cell *value, Access access) {
  const Member target = target_of(pointer);
  const Layout *layout = layout_at(machine->layouts, target.layout);
  if (pointer.undefined) {
    return undefined_value_reaches(machine, action->at, pointer.undefined, "an address");
  }
  if (layout->unsized && pointer.object != NULL_OBJECT) {
    return UNSUPPORTED(machine, action, "copying a whole runtime array");
  }
  if (pointer.object == OWN_OBJECT) {
    copy_cells(invocation->cells + target.offset, value, layout->cells, access.write);
    return true;
  }
  if (pointer.object == NULL_OBJECT) {
    return UNDEFINED_BEHAVIOUR(machine, action, "an access through a null pointer");
  }
  if (access.write && invocation->helper) return true;
  Object *object = &machine->objects.items[pointer.object];
  if (!machine->program->has_vulkan_memory_model && (pointer.coherent || object->cells)) {
    access = made_coherent(access);
  }
  if (object->cells) {
    if (target.offset + layout->cells > object->size) {
      return UNDEFINED_BEHAVIOUR(machine, action, "an access past the end of a variable");
    }
    copy_cells(object->cells + target.offset, value, layout->cells, access.write);
    return record_access(machine, invocation, action, object, target.offset, layout->cells, access);
  }
  if (layout->in_bytes) {
    Transfer leaves = {machine, invocation, action, pointer.object, value, access};
    return visit_leaves(machine->layouts, target, object->size, transfer_leaf, &leaves);
  }
  const ResourceKind kind = object->resource->kind;
  if (access.write || kind < RESOURCE_STORAGE_IMAGE ||
      (kind == RESOURCE_OTHER && layout->kind != LAYOUT_OPAQUE)) {
    return UNSUPPORTED(machine, action, "this access to a descriptor");
  }
  for (uint32_t i = 0; i < layout->cells; i++) {
    value[i] = (Cell){.object = pointer.object + i, .coherent = pointer.coherent};
  }
  return true;
}

bool transfer(Machine *machine, Invocation *invocation, const Action *action, Cell pointer,
              Cell *value, Access access) {
  if (!move_cells(machine, invocation, action, pointer, value, access)) return false;
  if (!machine->mode.rounding) return true;
  if (!access.write) {
    if (is_inexact(&pointer)) {
      make_unbounded(value, layout_at(machine->layouts, target_of(pointer).layout)->cells);
    }
  } else if (is_control_uncertain(&invocation->uncertain)) {
    havoc_pointee(machine, invocation, pointer);
  } else if (is_inexact(&pointer)) {
    havoc_write(machine, invocation, action->at);
  }
  return true;
}

static bool perform_load(Machine *machine, Invocation *invocation, const Action *action) {
  return transfer(machine, invocation, action, *argument(invocation, action, 0),
                  result_of(invocation, action), action->read);
}

static bool perform_store(Machine *machine, Invocation *invocation, const Action *action) {
  return transfer(machine, invocation, action, *argument(invocation, action, 0),
                  argument(invocation, action, 1), action->write);
}

static bool perform_copy(Machine *machine, Invocation *invocation, const Action *action) {
  Cell *between = invocation->cells + action->detail;
  return transfer(machine, invocation, action, *argument(invocation, action, 1), between,
                  action->read) &&
         transfer(machine, invocation, action, *argument(invocation, action, 0), between,
                  action->write);
}

/* A device may snap an offset to a sixteenth of a pixel, and clamp it to the pixel. */
static double offset_error(const Machine *machine, const Cell *offset, double value) {
  const bool is_outside = is_bounding_device(machine) && !(value >= -0.5 && value <= 0.5);
  return is_outside ? INFINITY : offset->bound.error + 0x1p-4;
}

static void move_by_offset(const Machine *machine, const Invocation *invocation,
                           const Action *action, const InterfaceScalar *scalar, Cell *cell) {
  const Cell *offset = argument(invocation, action, 3);
  const Plane plane =
      plane_of(&machine->program->launch, scalar, invocation->number / TILE_FRAGMENTS);
  const uint32_t width = scalar->leaf.numeric.width;
  const Precision precision = precision_for(machine, width);
  double value = float_from_bits(cell->bits, width);
  double error = cell->bound.error;
  for (uint32_t axis = 0; axis < 2; axis++) {
    const double distance =
        float_from_bits(offset[axis].bits, operand_numeric(machine, action, 3).width);
    value += distance * plane.slope[axis];
    error += offset_error(machine, &offset[axis], distance) * fabs(plane.slope[axis]);
  }
  *cell = cell_of(precision, rounded(precision, within(value, error)), width);
  cell->undefined = first_undefined(offset, 2);
}

/* A pixel has one sample, at its centre, so only an offset makes a difference. */
static bool perform_interpolation(Machine *machine, Invocation *invocation, const Action *action) {
  const uint32_t instruction = operand_at(machine->module, action->at, 1);
  const Cell pointer = *argument(invocation, action, 2);
  Cell *result = result_of(invocation, action);
  if (!transfer(machine, invocation, action, pointer, result, (Access){0})) return false;
  if (instruction == GLSLstd450InterpolateAtSample && is_bounding_device(machine)) {
    /* Where another sample would lie is undefined. */
    const Cell *sample = argument(invocation, action, 3);
    if (sample->bits || is_inexact(sample)) make_unbounded(result, action->count);
  }
  if (instruction != GLSLstd450InterpolateAtOffset) return true;
  FOR_EACH (const InterfaceScalar, scalar, machine->program->inputs) {
    const uint32_t component = scalar->slot - target_of(pointer).offset;
    if (component >= action->count || scalar->flat) continue;
    move_by_offset(machine, invocation, action, scalar, &result[component]);
  }
  return true;
}

bool translate_access(Program *program, Handle at) {
  const Module *module = program->module;
  switch (opcode_at(module, at)) {
    case SpvOpLoad:
      add_action(program, perform_load, at)->read = plain_access(program->values, at, false);
      return true;
    case SpvOpStore:
    case SpvOpCopyMemory: {
      const bool copies = opcode_at(module, at) == SpvOpCopyMemory;
      const uint32_t value = copies ? 0 : add_stored_value(program, at);
      Action *action = add_action(program, copies ? perform_copy : perform_store, at);
      if (!copies) action->arguments[1] = value;
      action->count =
          cells_of(&program->values->layouts, pointee_of(module, operand_at(module, at, 0)));
      action->write = plain_access(program->values, at, true);
      if (copies) action->read = plain_access(program->values, at, false);
      if (copies) action->detail = reserve_slots(program->values, action->count);
      return true;
    }
    case SpvOpExtInst:
      if (operand_at(module, at, 1) < GLSLstd450InterpolateAtCentroid ||
          operand_at(module, at, 1) > GLSLstd450InterpolateAtOffset ||
          !is_extended(module, at, "GLSL.std.450") ||
          !is_pointer(module, operand_at(module, at, 2))) {
        return false;
      }
      add_action(program, perform_interpolation, at);
      return true;
    default: return false;
  }
}
