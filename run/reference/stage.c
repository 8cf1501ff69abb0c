/* Input and Output variables. Vertices run as one workgroup, and so does each tile of fragments. */
#include <float.h>

#include "run/reference/machine.h"

/* Fetching an attribute, passing on a varying and writing an attachment may each flush a denormal,
 * whatever the shader's float controls. */
static void allow_flush(const Machine *machine, Numeric numeric, Cell *cell) {
  if (!is_bounding_device(machine) || numeric.kind != FLOATING) return;
  const double size = fabs(float_from_bits(cell->bits, numeric.width));
  if (size > 0 && size < ldexp(1, least_exponent(numeric.width))) {
    cell->bound.error = fmaxf(cell->bound.error, fmaxf((float)size, FLT_MIN));
  }
}

static Cell varying(const Machine *machine, const Invocation *invocation,
                    const InterfaceScalar *scalar) {
  const Launch *launch = &machine->program->launch;
  const uint32_t tile = invocation->number / TILE_FRAGMENTS;
  if (scalar->flat) return (Cell){flat_varying(launch, scalar, tile)};
  const uint32_t width = scalar->leaf.numeric.width;
  const Pixel pixel = pixel_of(invocation->local);
  const Plane plane = plane_of(launch, scalar, tile);
  Cell cell = {float_to_bits(plane_at(plane, pixel.x + 0.5, pixel.y + 0.5), width)};
  if (is_bounding_device(machine)) {
    const bool is_relaxed = is_relaxed_memory(machine->module, scalar->variable);
    cell.bound.error = (float)interpolation_error(plane, width, is_relaxed);
  }
  return cell;
}

static uint32_t lane_mask(uint32_t built_in, uint32_t lane) {
  const uint32_t below = (1U << lane) - 1;
  const uint32_t all = (1U << SUBGROUP_SIZE) - 1;
  /* Equal, greater or equal, greater, less or equal, less. */
  const uint32_t masks[] = {1U << lane, all & ~below, all & ~(2 * below + 1), 2 * below + 1, below};
  return masks[built_in - SpvBuiltInSubgroupEqMask];
}

/* False for a built-in that is not modelled. */
static bool built_in_value(const Machine *machine, const Invocation *invocation, Site site,
                           double *value) {
  const Launch *launch = &machine->program->launch;
  const uint32_t *size = launch->local_size;
  const uint32_t local = invocation->local;
  const uint32_t local_id[] = {local % size[0], local / size[0] % size[1],
                               local / size[0] / size[1]};
  const uint32_t tile = invocation->number / TILE_FRAGMENTS;
  const Pixel pixel = pixel_of(invocation->number);
  const double fragment[] = {GRID_LEFT + pixel.x + 0.5, GRID_TOP + pixel.y + 0.5,
                             depth_of_tile(tile), 1};
  const uint32_t axis = site.offset % 3;
  uint32_t number = 0;
  switch (site.first) {
    case SpvBuiltInFragCoord: *value = fragment[site.offset % 4]; return true;
    case SpvBuiltInSamplePosition: *value = 0.5; return true;
    case SpvBuiltInNumWorkgroups: number = launch->dispatch[axis]; break;
    case SpvBuiltInWorkgroupSize: number = size[axis]; break;
    case SpvBuiltInWorkgroupId: number = machine->group[axis]; break;
    case SpvBuiltInLocalInvocationId: number = local_id[axis]; break;
    case SpvBuiltInGlobalInvocationId:
      number = machine->group[axis] * size[axis] + local_id[axis];
      break;
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInVertexId:
    case SpvBuiltInVertexIndex: number = local; break;
    case SpvBuiltInSubgroupSize: number = SUBGROUP_SIZE; break;
    case SpvBuiltInNumSubgroups:
      number = (machine->group_size + SUBGROUP_SIZE - 1) / SUBGROUP_SIZE;
      break;
    case SpvBuiltInSubgroupId: number = local / SUBGROUP_SIZE; break;
    case SpvBuiltInSubgroupLocalInvocationId: number = local % SUBGROUP_SIZE; break;
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
      number = site.offset ? 0 : lane_mask(site.first, local % SUBGROUP_SIZE);
      break;
    case SpvBuiltInFrontFacing: number = !is_back_facing(tile); break;
    case SpvBuiltInSampleMask: number = site.offset == 0; break;
    case SpvBuiltInHelperInvocation:
    case SpvBuiltInInstanceId:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInPrimitiveId:
    case SpvBuiltInLayer:
    case SpvBuiltInViewportIndex:
    case SpvBuiltInSampleId: break;
    default: return false;
  }
  *value = number;
  return true;
}

static bool tells_of_subgroups(uint32_t built_in) {
  return (built_in >= SpvBuiltInSubgroupSize && built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
         (built_in >= SpvBuiltInSubgroupEqMask && built_in <= SpvBuiltInSubgroupLtMask);
}

static void set_built_in(const Machine *machine, const Invocation *invocation,
                         const InterfaceScalar *scalar, Cell *cell) {
  const Numeric numeric = scalar->leaf.numeric;
  double value = 0;
  if (!built_in_value(machine, invocation, scalar->site, &value)) return;
  *cell = (Cell){numeric.kind == FLOATING ? float_to_bits(value, numeric.width) : (uint64_t)value};
  if (subgroup_size_may_differ(machine) && tells_of_subgroups(scalar->site.first)) {
    make_unbounded(cell, 1);
  }
  /* Its z and w are interpolated. */
  if (is_bounding_device(machine) && is_built_in(scalar, SpvBuiltInFragCoord) &&
      scalar->site.offset >= 2) {
    cell->bound.error = (float)interpolation_error((Plane){value}, numeric.width, false);
  }
}

void set_inputs(const Machine *machine, Invocation *invocation) {
  const Program *program = machine->program;
  FOR_EACH (const InterfaceScalar, scalar, program->inputs) {
    Cell *cell = &invocation->cells[scalar->slot];
    if (!is_varying(scalar)) {
      set_built_in(machine, invocation, scalar, cell);
    } else if (program->stage == STAGE_FRAGMENT) {
      *cell = varying(machine, invocation, scalar);
    } else {
      *cell = (Cell){vertex_attribute(&program->launch, scalar, invocation->local)};
    }
    allow_flush(machine, scalar->leaf.numeric, cell);
  }
}

/* A device may clamp it, or make anything of it. */
static bool is_depth_out_of_range(const Machine *machine, const InterfaceScalar *scalar,
                                  const Output *output) {
  if (!is_bounding_device(machine) || !is_built_in(scalar, SpvBuiltInFragDepth)) return false;
  const double depth = float_from_bits(output->bits, output->numeric.width);
  return !(depth >= 0 && depth <= 1);
}

void collect_stage_outputs(Machine *machine, Invocation *invocation) {
  const Module *module = machine->module;
  const uint32_t number =
      machine->program->stage == STAGE_FRAGMENT ? invocation->number : invocation->local;
  const bool is_uncertain = invocation->uncertain.may_be_discarded;
  if (invocation->helper || is_uncertain) {
    ARRAY_PUSH(machine->outcome->outputs, (Output){{SPACE_DISCARDED, .element = number},
                                                   BOOL,
                                                   invocation->helper,
                                                   true,
                                                   0,
                                                   .error = is_uncertain ? INFINITY : 0});
    if (!is_uncertain) return;
  }
  FOR_EACH (const InterfaceScalar, scalar, machine->program->outputs) {
    Cell cell = invocation->cells[scalar->slot];
    const Numeric numeric = scalar->leaf.numeric;
    Output output = {scalar->site, numeric, cell.bits,
                     .irrelevant = machine->irrelevant_cells[scalar->slot]};
    output.site.element = number;
    if (machine->program->stage == STAGE_FRAGMENT) allow_flush(machine, numeric, &cell);
    if (machine->mode.rounding) {
      const Bound bound = outward_bound(machine, numeric, &cell);
      output.error =
          is_uncertain || is_depth_out_of_range(machine, scalar, &output) ? INFINITY : bound.error;
      /* Clamping a depth may take the sign off a zero. */
      output.either_sign = bound.either_sign || (is_bounding_device(machine) &&
                                                 is_built_in(scalar, SpvBuiltInFragDepth));
    }
    if (cell.undefined && !output.irrelevant && !isinf(output.error)) {
      /* An output that was never written is merely absent. */
      if ((opcode_at(module, cell.undefined) == SpvOpVariable &&
           operand_at(module, cell.undefined, 0) == SpvStorageClassOutput) ||
          (machine->mode.lenient && !is_left_undefined_by_us(machine, cell.undefined))) {
        continue;
      }
      undefined_value_reaches(machine, cell.undefined, cell.undefined, "an output");
      return;
    }
    ARRAY_PUSH(machine->outcome->outputs, output);
  }
}
