#include "run/reference/survey.h"

#include <string.h>

#include "run/reference/machine.h"

/* What is undefined is for the run that judges the module to report. */
static const RunMode tolerant = {.lenient = true, .ignores_races = true, .budget = DEFAULT_BUDGET};

static bool start_program(const Launch *launch, Program *program, Outcome *outcome) {
  const RunRequest request = {launch->module, launch->entry_point, launch->inputs};
  return program_init(program, &request, outcome);
}

bool survey_init(Survey *survey, const Launch *launch, Outcome *outcome) {
  static const Schedule others[] = {INTERLEAVED, FORWARDS, BACKWARDS, PREEMPTED};
  *survey = (Survey){launch};
  RunMode mode = tolerant;
  mode.reached = &survey->regions;
  Program program;
  if (start_program(launch, &program, &survey->outcome) &&
      run_program(&program, mode, &survey->outcome).ran_atomics) {
    for (size_t i = 0; i < LENGTH(others) && !survey->outcome.verdict; i++) {
      Outcome other = {0};
      mode.schedule = others[i];
      run_program(&program, mode, &other);
      outcome_free(&other);
    }
  }
  program_free(&program);
  return !survey->outcome.verdict ||
         conclude(outcome, VERDICT_UNSUPPORTED, survey->outcome.culprit,
                  "physical pointers that the interpreter cannot follow: %s",
                  survey->outcome.reason.message);
}

void survey_free(Survey *survey) {
  regions_free(&survey->regions);
  outcome_free(&survey->outcome);
}

static bool have_same_outputs(const Outcome *a, const Outcome *b) {
  for (Pairing pairing = {{a, b}}; next_pair(&pairing);) {
    if (pairing.present[0] != pairing.present[1] ||
        pairing.outputs[0].bits != pairing.outputs[1].bits) {
      return false;
    }
  }
  return true;
}

bool is_same_when_placed(const Survey *survey, uint64_t base, Outcome *outcome) {
  RunMode mode = tolerant;
  mode.placement = (Placement){&survey->regions, base};
  Program program;
  Outcome placed = {0};
  if (start_program(survey->launch, &program, &placed)) {
    place_addresses_in(mode.placement, &program.launch);
    run_program(&program, mode, &placed);
  }
  program_free(&program);
  const bool is_same = (!placed.verdict && have_same_outputs(&survey->outcome, &placed)) ||
                       conclude(outcome, VERDICT_UNSUPPORTED, placed.culprit,
                                "results that depend on the bits of an address, on Vulkan");
  outcome_free(&placed);
  return is_same;
}

void fill_placed_region(const Machine *machine, Resource *region) {
  const Resource *surveyed = region_placed_at(machine->mode.placement, region->address);
  merge_scalars(region, surveyed);
  place_addresses(machine->mode.placement, region->bytes.items, region->bytes.count);
}

void restore_objects(Machine *machine) {
  const Placement placement = machine->mode.placement;
  FOR_EACH (Object, object, machine->objects) {
    if (!object->flags || object->resource->kind == RESOURCE_STORAGE_IMAGE) continue;
    restore_addresses(placement, object->bytes, object->size);
    restore_addresses(placement, object->resource->bytes.items, object->size);
    if (!object->region) continue;
    const Resource *surveyed = region_placed_at(placement, object->region->address);
    object->region->address = surveyed->address;
    if (!surveyed->tags.count ||
        memcmp(surveyed->tags.items, object->region->tags.items, REGION_SIZE) != 0) {
      conclude(machine->outcome, VERDICT_UNSUPPORTED, 0, "memory that was not surveyed");
    }
  }
}
