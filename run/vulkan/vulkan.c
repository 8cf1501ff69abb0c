#include "run/vulkan/vulkan.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/process/child.h"
#include "run/vulkan/crash_handler.h"
#include "run/vulkan/resident_driver.h"
#include "run/vulkan/suitability.h"

enum { OUTPUT_SHOWN = 1200 };

static const struct timespec pause_in_outage = {.tv_nsec = 250000000};

typedef struct {
  ChildReport report;
  Frames frames;
  uint8_t finals[];
} Shared;

typedef struct {
  Job *job;
  VulkanOptions options;
  Shared *shared;
} ChildRequest;

static void run_child(void *context) {
  const ChildRequest *request = context;
  ChildReport *report = &request->shared->report;
  install_crash_handler(&request->shared->frames);
  Driver driver;
  if (driver_open(&driver, report, request->options.device, request->options.icd)) {
    perform_job(&driver, request->job, request->shared->finals);
  }
  report->finished = true;
}

/* A wild write in the child may have taken the end off any text. */
#define BOUNDED(text) (int)sizeof(text) - 1, (text)

static const char *tail_of(const Text *text, size_t size) {
  return text_string(text) + text->count - MIN(text->count, size);
}

/* A compiler may name its fault first and then dump its program, or do so the other way round. */
static void abridge(const Text *output, char *abridged, size_t size) {
  static const char gap[] = "\n[...]\n";
  const size_t half = (size - sizeof gap) / 2;
  if (output->count < size) {
    snprintf(abridged, size, "%s", text_string(output));
  } else {
    snprintf(abridged, size, "%.*s%s%s", (int)half, output->items, gap, tail_of(output, half));
  }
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
  char output[OUTPUT_SHOWN];
  abridge(&ending->output, output, sizeof output);
  Text cause = {0};
  if (ending->signal) {
    describe_signal(ending->signal, &cause);
  } else {
    text_format(&cause, "exit status %d", ending->status);
  }
  conclude(outcome, VERDICT_CRASH, 0, "%s while %.*s%s%s", text_string(&cause),
           BOUNDED(report->activity), ending->output.count ? ":\n" : "", output);
  ARRAY_FREE(cause);
}

static void fill_postmortem(const Shared *shared, const ChildExit *ending, Postmortem *postmortem) {
  postmortem->signal = ending->signal;
  postmortem->out_of_memory = ending->out_of_memory;
  snprintf(postmortem->activity, sizeof postmortem->activity, "%.*s",
           BOUNDED(shared->report.activity));
  abridge(&ending->output, postmortem->output, sizeof postmortem->output);
  snprintf(postmortem->stack, sizeof postmortem->stack, "%.*s", BOUNDED(shared->frames.text));
  snprintf(postmortem->paths, sizeof postmortem->paths, "%.*s", BOUNDED(shared->frames.paths));
}

static void conclude_finished(const Job *job, const Shared *shared, Outcome *outcome) {
  const Outcome *reported = &shared->report.outcome;
  if (reported->verdict == VERDICT_DEFINED) {
    collect_job_outputs(job, shared->finals, outcome);
  } else {
    conclude(outcome, reported->verdict, reported->culprit, "%.*s",
             BOUNDED(reported->reason.message));
  }
}

/* Leaves the report unfinished if the process dies, and then concludes. */
static bool run_in_fresh_process(ChildRequest *request, Outcome *outcome, Error *error) {
  const VulkanOptions *options = &request->options;
  const ChildReport *report = &request->shared->report;
  const Limits limits = {options->timeout, options->megabytes};
  Child child;
  if (!start_function(&child, run_child, request, error)) return false;
  ChildExit ending = finish_child(&child, limits);
  while (ends_with(tail_of(&ending.output, 1), "\n")) {
    text_truncate(&ending.output, ending.output.count - 1);
  }
  const bool ran = ending.status != CHILD_OUT_OF_MEMORY || FAIL(error, "out of memory");
  if (ran && !report->finished && !report->failed) {
    conclude_unfinished(report, &ending, limits, outcome);
    if (options->postmortem) fill_postmortem(request->shared, &ending, options->postmortem);
  }
  ARRAY_FREE(ending.output);
  return ran;
}

static bool run_in_some_process(JobRequest job, ChildRequest *request, Outcome *outcome,
                                Error *error) {
  const VulkanOptions *options = &request->options;
  Shared *shared = request->shared;
  bool is_used = false;
  const ResidentEnd end = options->residents
                              ? ask_resident_driver(job, *options, &shared->report, shared->finals,
                                                    request->job->finals_size, &is_used)
                              : RESIDENT_GAVE_NO_ANSWER;
  const bool ran = end == RESIDENT_ANSWERED || run_in_fresh_process(request, outcome, error);
  /* If a fresh process dies too, earlier jobs had no part in it. */
  if (is_used && end != RESIDENT_GAVE_NO_ANSWER && shared->report.finished) {
    const DriverHistory history = end == RESIDENT_DIED ? DRIVER_DIED_WHEN_USED : DRIVER_WAS_USED;
    *options->history = MAX(*options->history, history);
  }
  return ran;
}

/* Whether it went wrong before the module could have had a part in it. */
static bool is_outage(const ChildReport *report, const Outcome *outcome) {
  if (report->failed) return !*report->device.text;
  if (starts_with(report->activity, "opening the driver")) return is_fault(outcome->verdict);
  return starts_with(report->activity, "creating the device") &&
         (outcome->verdict == VERDICT_HANG ||
          strstr(outcome->reason.message, "VK_ERROR_DEVICE_LOST") ||
          strstr(outcome->reason.message, "VK_ERROR_INITIALIZATION_FAILED"));
}

static bool run_job(JobRequest wanted, Job *job, VulkanOptions options, Outcome *outcome,
                    DeviceDescription *used, bool *is_away, Error *error) {
  const size_t size = sizeof(Shared) + job->finals_size;
  ChildRequest request = {job, options, map_shared(size)};
  if (!request.shared) return FAIL(error, "cannot map %zu bytes for the driver's results", size);
  const ChildReport *report = &request.shared->report;
  const bool ran = run_in_some_process(wanted, &request, outcome, error) &&
                   (!report->failed || FAIL(error, "%.*s", BOUNDED(report->error.message)));
  outcome->device = report->outcome.device;
  if (ran && report->finished) conclude_finished(job, request.shared, outcome);
  *is_away = is_outage(report, outcome);
  if (ran) excuse_addresses(&job->addresses, request.shared->finals, outcome);
  if (used) {
    *used = report->device;
    used->text[sizeof used->text - 1] = '\0';
    used->capability_count = MIN(used->capability_count, (uint32_t)MAX_DEVICE_CAPABILITIES);
  }
  unmap_shared(request.shared, size);
  return ran;
}

static bool run_patiently(JobRequest wanted, Job *job, VulkanOptions options, Outcome *outcome,
                          DeviceDescription *used, Error *error) {
  const double deadline = clock_seconds() + options.longest_outage;
  for (;;) {
    bool is_away = false;
    const bool ran = run_job(wanted, job, options, outcome, used, &is_away, error);
    if (!is_away || options.longest_outage <= 0) return ran;
    if (clock_seconds() >= deadline) {
      if (ran) error_set(error, "%s", outcome->reason.message);
      return FAIL_IN(error, "the device has been away for %g s", options.longest_outage);
    }
    *outcome = (Outcome){0};
    if (options.postmortem) *options.postmortem = (Postmortem){0};
    options.residents = NULL;
    nanosleep(&pause_in_outage, NULL);
  }
}

bool run_vulkan(const Module *module, Handle entry_point, const Inputs *inputs,
                VulkanOptions options, Outcome *outcome, DeviceDescription *used, Error *error) {
  if (used) *used = (DeviceDescription){0};
  if (options.postmortem) *options.postmortem = (Postmortem){0};
  if (options.timeout <= 0) options.timeout = DEFAULT_VULKAN_TIMEOUT;
  if (!is_module_runnable(module, outcome)) return true;
  if (options.only_compiles) inputs = NULL;
  Job job;
  const bool ran =
      !job_init(&job, module, entry_point, inputs, outcome) ||
      run_patiently((JobRequest){module, entry_point, inputs}, &job, options, outcome, used, error);
  job_free(&job);
  return ran;
}
