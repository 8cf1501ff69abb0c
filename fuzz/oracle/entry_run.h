/* One entry point's run, on the interpreter, or on a driver with the interpreter to explain it. */
#ifndef SPVMORPH_FUZZ_ORACLE_ENTRY_RUN_H
#define SPVMORPH_FUZZ_ORACLE_ENTRY_RUN_H

#include "fuzz/oracle/ignored_regions.h"
#include "fuzz/oracle/runnable_variant.h"
#include "run/difference.h"
#include "run/launch.h"
#include "run/vulkan/vulkan.h"

/* Stands in for run_vulkan, where another program drives the device. */
typedef bool RunElsewhere(void *context, const RunRequest *request, bool only_compiles,
                          Outcome *outcome, DeviceDescription *device, Error *error);

/* Where runs run, and which of their outputs do not count. */
typedef struct {
  bool on_vulkan;
  VulkanOptions vulkan;
  RunElsewhere *run_elsewhere; /* May be null. Its inputs follow from each module alone. */
  void *context;
  DeviceDescription device; /* Of the last run that opened one. */
  IgnoredRanges ignored;
  bool ignores_races;  /* As in RunRequest. */
  const Module *model; /* Of the first run. Other modules get the buffers that it would. */
} Runner;

typedef struct {
  RunRequest request;
  Inputs inputs; /* The request points to these, so a run must not be moved. */
  Launch model;  /* Of the runner's model, if that is another module. The inputs point to it. */
  Outcome outcome;
  /* The interpreter's, if the outcome is a driver's. Unless this is defined,
   * nobody knows what depends on order or rounding. */
  Outcome explanation;
  Bounds bounds; /* See bounds_of. */
} EntryPointRun;

/* A copy that may be added to and needs freeing, but whose overrides' bytes stay the original's. It
 * has no model. */
Inputs borrow_inputs(const Inputs *inputs);

/* Fails only as run_vulkan does. The run needs freeing even then. */
bool run_entry_point(Runner *runner, RunRequest request, EntryPointRun *run, Error *error);
void entry_run_free(EntryPointRun *run);

/* What the run's module may legally compute. It is measured when it is first asked for. */
const Bounds *bounds_of(EntryPointRun *run);

/* Compares two runs whose outcomes are defined. Either module's bounds can explain a difference,
 * but the second's do not if it has lost NoContraction or a float control: that would be its own
 * excuse. */
Severity compare_runs(EntryPointRun *first, EntryPointRun *second, Differences *differences);

/* How far a device's outputs are from the interpreter's on the same module. Both are defined. */
Severity compare_with_reference(const Runner *runner, EntryPointRun *run, Differences *differences);

uint32_t count_entry_points(const Module *module);
/* The entry point of `module` with the name and stage of one of `other`; 0 if there is none. If
 * each module has just one of that stage, names need not agree. */
Handle paired_entry_point(const Module *module, const Module *other, Handle entry_point);

#endif
