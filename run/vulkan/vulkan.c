#include "run/vulkan/vulkan.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/process/child.h"
#include "run/vulkan/crash_handler.h"
#include "run/vulkan/device.h"
#include "run/vulkan/dispatch.h"
#include "run/vulkan/suitability.h"

enum { OUTPUT_SHOWN = 1200 };

typedef struct {
  ChildReport report;
  Frames frames;
  uint8_t finals[];
} Shared;

typedef struct {
  Launch *launch;
  VulkanOptions options;
  Shared *shared;
} ChildRequest;

static void run_child(void *context) {
  const ChildRequest *request = context;
  ChildReport *report = &request->shared->report;
  install_crash_handler(&request->shared->frames);
  if (request->options.icd) {
    /* Loaders before 1.3.207 know only the second name. */
    setenv("VK_DRIVER_FILES", request->options.icd, true);
    setenv("VK_ICD_FILENAMES", request->options.icd, true);
  }
  Driver driver;
  if (driver_open(&driver, report, request->options.device) &&
      fits_limits(&driver, request->launch) && create_device(&driver, request->launch)) {
    dispatch(&driver, request->launch, request->shared->finals);
  }
  report->finished = true;
}

/* A wild write in the child may have taken the end off any text. */
#define BOUNDED(text) (int)sizeof(text) - 1, (text)

static const char *tail_of(const Text *text, size_t size) {
  return text_string(text) + text->count - MIN(text->count, size);
}

static void conclude_unfinished(const ChildReport *report, const ChildExit *ending, Limits limits,
                                Outcome *outcome) {
  if (ending->out_of_time) {
    conclude(outcome, VERDICT_HANG, 0, "still %.*s after %g s", BOUNDED(report->activity),
             limits.seconds);
    return;
  }
  if (ending->out_of_memory) {
    conclude(outcome, VERDICT_HANG, 0, "over %" PRIu64 " MB of memory while %.*s", limits.megabytes,
             BOUNDED(report->activity));
    return;
  }
  Text cause = {0};
  if (ending->signal) {
    describe_signal(ending->signal, &cause);
  } else {
    text_format(&cause, "exit status %d", ending->status);
  }
  conclude(outcome, VERDICT_CRASH, 0, "%s while %.*s%s%s", text_string(&cause),
           BOUNDED(report->activity), ending->output.count ? ":\n" : "",
           tail_of(&ending->output, OUTPUT_SHOWN));
  ARRAY_FREE(cause);
}

static void fill_postmortem(const Shared *shared, const ChildExit *ending, Postmortem *postmortem) {
  postmortem->signal = ending->signal;
  postmortem->out_of_memory = ending->out_of_memory;
  snprintf(postmortem->activity, sizeof postmortem->activity, "%.*s",
           BOUNDED(shared->report.activity));
  snprintf(postmortem->output, sizeof postmortem->output, "%s",
           tail_of(&ending->output, sizeof postmortem->output - 1));
  snprintf(postmortem->stack, sizeof postmortem->stack, "%.*s", BOUNDED(shared->frames.text));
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
  ChildRequest request = {launch, options, map_shared(size)};
  if (!request.shared) return FAIL(error, "cannot map %zu bytes for the driver's results", size);
  const ChildReport *report = &request.shared->report;
  const Limits limits = {options.timeout > 0 ? options.timeout : DEFAULT_VULKAN_TIMEOUT,
                         options.megabytes};
  Child child;
  const bool started = start_function(&child, run_child, &request, error);
  ChildExit ending = started ? finish_child(&child, limits) : (ChildExit){0};
  while (ends_with(tail_of(&ending.output, 1), "\n")) {
    text_truncate(&ending.output, ending.output.count - 1);
  }
  const bool ran = started &&
                   (ending.status != CHILD_OUT_OF_MEMORY || FAIL(error, "out of memory")) &&
                   (!report->failed || FAIL(error, "%.*s", BOUNDED(report->error.message)));
  outcome->device = report->outcome.device;
  if (ran && report->finished) conclude_finished(launch, request.shared, outcome);
  if (ran && !report->finished) {
    conclude_unfinished(report, &ending, limits, outcome);
    if (options.postmortem) fill_postmortem(request.shared, &ending, options.postmortem);
  }
  ARRAY_FREE(ending.output);
  if (used) snprintf(used->text, sizeof used->text, "%.*s", BOUNDED(report->device.text));
  unmap_shared(request.shared, size);
  return ran;
}

bool run_vulkan(const Module *module, Handle entry_point, const Inputs *inputs,
                VulkanOptions options, Outcome *outcome, DeviceName *used, Error *error) {
  if (used) *used = (DeviceName){0};
  if (options.postmortem) *options.postmortem = (Postmortem){0};
  if (!is_module_runnable(module, entry_point, outcome)) return true;
  Launch launch;
  const bool runnable = launch_init(&launch, module, entry_point, inputs, outcome) &&
                        is_launch_runnable(&launch, outcome);
  const bool ran = !runnable || run_launch(&launch, options, outcome, used, error);
  launch_free(&launch);
  return ran;
}
