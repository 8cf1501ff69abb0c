#include "run/vulkan/vulkan.h"

#include <stdio.h>

#include "run/vulkan/child.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/device.h"
#include "run/vulkan/dispatch.h"
#include "run/vulkan/suitability.h"

typedef struct {
  Report report;
  uint8_t finals[];
} Shared;

typedef struct {
  Launch *launch;
  const char *device;
  Shared *shared;
} Errand;

static void run_errand(void *context) {
  const Errand *errand = context;
  Report *report = &errand->shared->report;
  Driver driver;
  if (driver_open(&driver, report, errand->device) && fits_limits(&driver, errand->launch) &&
      create_device(&driver, errand->launch)) {
    dispatch(&driver, errand->launch, errand->shared->finals);
  }
  report->finished = true;
}

/* A wild write in the child may have taken the end off any text. */
#define BOUNDED(text) (int)sizeof(text) - 1, (text)

static void conclude_unfinished(const Report *report, const Ending *ending, double timeout,
                                Outcome *outcome) {
  if (ending->timed_out) {
    conclude(outcome, VERDICT_HANG, 0, "still %.*s after %g s", BOUNDED(report->activity), timeout);
    return;
  }
  Text cause = {0};
  describe_ending(ending, &cause);
  conclude(outcome, VERDICT_CRASH, 0, "%s while %.*s%s%s", text_string(&cause),
           BOUNDED(report->activity), ending->tail[0] ? ":\n" : "", ending->tail);
  ARRAY_FREE(cause);
}

static void conclude_finished(const Launch *launch, const Shared *shared, Outcome *outcome) {
  const Outcome *reported = &shared->report.outcome;
  if (reported->verdict != VERDICT_DEFINED) {
    conclude(outcome, reported->verdict, reported->culprit, "%.*s",
             BOUNDED(reported->reason.message));
    return;
  }
  const uint8_t *final = shared->finals;
  FOR_EACH (const Resource, resource, launch->resources) {
    if (!is_writable(resource)) continue;
    collect_outputs(resource, final, NULL, outcome);
    final += resource->bytes.count;
  }
  outcome_sort(outcome);
}

static bool run_launch(Launch *launch, VulkanOptions options, Outcome *outcome, DeviceName *used,
                       Error *error) {
  size_t size = sizeof(Shared);
  FOR_EACH (const Resource, resource, launch->resources)
    size += is_writable(resource) ? resource->bytes.count : 0;
  Errand errand = {launch, options.device, map_shared(size)};
  if (!errand.shared) return FAIL(error, "cannot map %zu bytes for the driver's results", size);
  const Report *report = &errand.shared->report;
  const double timeout = options.timeout > 0 ? options.timeout : DEFAULT_VULKAN_TIMEOUT;
  Ending ending;
  const bool ran = run_in_child(run_errand, &errand, timeout, &ending, error) &&
                   (!report->failed || FAIL(error, "%.*s", BOUNDED(report->error.message)));
  if (ran && report->finished) conclude_finished(launch, errand.shared, outcome);
  if (ran && !report->finished) conclude_unfinished(report, &ending, timeout, outcome);
  if (used) snprintf(used->text, sizeof used->text, "%.*s", BOUNDED(report->device.text));
  unmap_shared(errand.shared, size);
  return ran;
}

bool run_vulkan(const Module *module, Handle entry_point, const Inputs *inputs,
                VulkanOptions options, Outcome *outcome, DeviceName *used, Error *error) {
  if (used) *used = (DeviceName){0};
  if (!is_module_runnable(module, entry_point, outcome)) return true;
  Launch launch;
  const bool runnable = launch_init(&launch, module, entry_point, inputs, outcome) &&
                        is_launch_runnable(&launch, outcome);
  const bool ran = !runnable || run_launch(&launch, options, outcome, used, error);
  launch_free(&launch);
  return ran;
}
