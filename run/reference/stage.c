/* Input and Output variables. A vertex shader runs on four vertices, and a fragment shader on the
 * four pixels of one quad. */
#include "ir/calls.h"
#include "run/reference/machine.h"

/* The quad's first pixel, which is inside any image. */
enum { PIXEL_X = 10, PIXEL_Y = 6 };

static uint64_t derived_input(const Machine *machine, const Invocation *invocation,
                              const InterfaceScalar *scalar) {
  const Launch *launch = &machine->program->launch;
  const bool fragment =
      stages_of_entry_point(machine->module, launch->entry_point) == STAGE_FRAGMENT;
  const uint64_t place = mix_bits(pair_key(scalar->site.space, scalar->site.first)) +
                         pair_key(fragment ? 0 : invocation->local, scalar->site.offset);
  const uint64_t bits = derived_scalar(launch, &scalar->leaf, place, LARGEST_PARAMETER);
  if (!fragment || scalar->flat) return bits;
  const uint32_t width = scalar->leaf.numeric.width;
  const uint32_t row = invocation->local / 2;
  return float_to_bits(
      float_from_bits(bits, width) + invocation->local % 2 * GRADIENT_X + row * GRADIENT_Y, width);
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
  const uint32_t row = local / 2;
  const double fragment[] = {PIXEL_X + local % 2 + 0.5, PIXEL_Y + row + 0.5, 0.5, 1};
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
    case SpvBuiltInFrontFacing:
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

void set_inputs(const Machine *machine, Invocation *invocation) {
  FOR_EACH (const InterfaceScalar, scalar, machine->program->inputs) {
    const uint32_t built_in = scalar->site.first;
    const Numeric numeric = scalar->leaf.numeric;
    double value = 0;
    if (scalar->site.space == SPACE_LOCATION || built_in == SpvBuiltInPointCoord ||
        built_in == SpvBuiltInClipDistance || built_in == SpvBuiltInCullDistance) {
      invocation->cells[scalar->slot] = (Cell){derived_input(machine, invocation, scalar)};
    } else if (built_in_value(machine, invocation, scalar->site, &value)) {
      invocation->cells[scalar->slot] =
          (Cell){numeric.kind == FLOATING ? float_to_bits(value, numeric.width) : (uint64_t)value};
      if (subgroup_size_may_differ(machine) && tells_of_subgroups(built_in)) {
        make_unbounded(&invocation->cells[scalar->slot], 1);
      }
    }
  }
}

void collect_stage_outputs(Machine *machine, Invocation *invocation) {
  const Module *module = machine->module;
  const bool is_uncertain = invocation->uncertain.may_be_discarded;
  if (invocation->helper || is_uncertain) {
    ARRAY_PUSH(machine->outcome->outputs, (Output){{SPACE_DISCARDED, .element = invocation->local},
                                                   BOOL,
                                                   invocation->helper,
                                                   true,
                                                   0,
                                                   .error = is_uncertain ? INFINITY : 0});
    if (!is_uncertain) return;
  }
  FOR_EACH (const InterfaceScalar, scalar, machine->program->outputs) {
    const Cell cell = invocation->cells[scalar->slot];
    const Numeric numeric = scalar->leaf.numeric;
    Output output = {scalar->site, numeric, cell.bits,
                     .irrelevant = machine->irrelevant_cells[scalar->slot]};
    output.site.element = invocation->local;
    if (machine->mode.rounding) {
      const Bound bound = outward_bound(machine, numeric, &cell);
      output.error = is_uncertain ? INFINITY : bound.error;
      output.either_sign = bound.either_sign;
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
