#include "run/vulkan/resident_driver.h"

#include <sys/resource.h>

/* What jobs leave behind is freed only when the process ends. A GPU has room for only some
 * tens of logical devices, and its memory is no part of the process's size. */
enum { JOBS_PER_PROCESS = 200, DEVICES_PER_PROCESS = 8, MOST_GROWTH_MEGABYTES = 256 };

/* A job that takes longer can afford a process of its own, where time is measured fairly. */
static const double longest_job_seconds = 2;

/* Both sides are one program, so values go as they lie in memory, and pointers to constants hold.
 */

static void put_bytes(Text *message, const void *bytes, size_t size) {
  text_append(message, &size, sizeof size);
  text_append(message, bytes, size);
}

typedef struct {
  const char *next;
  Arena arena;
} Reader;

/* Null if there are none. */
static void *take_bytes(Reader *reader, size_t item_size, uint32_t *count) {
  size_t size = 0;
  memcpy(&size, reader->next, sizeof size);
  reader->next += sizeof size + size;
  if (count) *count = (uint32_t)(size / item_size);
  return size ? arena_copy(&reader->arena, reader->next - size, size) : NULL;
}

#define PUT_ARRAY(message, array) \
  put_bytes(message, (array).items, (array).count * sizeof *(array).items)
#define TAKE_ARRAY(reader, array) \
  ((array).items = take_bytes(reader, sizeof *(array).items, &(array).count))

static void put_string(Text *message, const char *string) {
  put_bytes(message, string, string ? strlen(string) + 1 : 0);
}

/* Handles need not survive writing a module, so the entry point goes by its place. */
static void put_entry_point(Text *message, const Module *module, Handle entry_point) {
  Words words = {0};
  uint32_t place = 0;
  for (Handle at = section_start(module, SECTION_ENTRY_POINTS); at != entry_point; place++) {
    at = next_of(module, at);
  }
  module_write(module, &words);
  put_bytes(message, &module->environment, sizeof module->environment);
  put_bytes(message, &place, sizeof place);
  PUT_ARRAY(message, words);
  ARRAY_FREE(words);
}

static Handle take_entry_point(Reader *reader, Module *module) {
  const Environment *environment = take_bytes(reader, 1, NULL);
  const uint32_t *place = take_bytes(reader, 1, NULL);
  Words words = {0};
  Error ignored;
  TAKE_ARRAY(reader, words);
  module_read(module, &words, *environment, &ignored);
  return section_start(module, SECTION_ENTRY_POINTS) + *place;
}

static void put_inputs(Text *message, const Inputs *inputs) {
  put_bytes(message, inputs, inputs ? sizeof *inputs : 0);
  if (!inputs) return;
  PUT_ARRAY(message, inputs->spec_values);
  PUT_ARRAY(message, inputs->overrides);
  FOR_EACH (const BufferOverride, override, inputs->overrides) {
    put_bytes(message, override->bytes, override->size);
  }
  if (!inputs->model) return;
  put_entry_point(message, inputs->model->module, inputs->model->entry_point);
  put_inputs(message, inputs->model->inputs);
}

static const Inputs *take_inputs(Reader *reader) {
  Inputs *inputs = take_bytes(reader, 1, NULL);
  if (!inputs) return NULL;
  TAKE_ARRAY(reader, inputs->spec_values);
  TAKE_ARRAY(reader, inputs->overrides);
  FOR_EACH (BufferOverride, override, inputs->overrides) {
    override->bytes = take_bytes(reader, 1, NULL);
  }
  if (!inputs->model) return inputs;
  Module *module = arena_allocate(&reader->arena, sizeof *module);
  Launch *model = arena_allocate(&reader->arena, sizeof *model);
  const Handle entry_point = take_entry_point(reader, module);
  launch_init(model, module, entry_point, take_inputs(reader), &(Outcome){0});
  inputs->model = model;
  return inputs;
}

typedef struct {
  Driver driver;
  ChildReport report;
  bool is_open;
  Text wanted; /* The device that it was opened for. */
  uint32_t jobs;
  uint32_t earlier_devices; /* Logical ones, from before it was last opened. */
  uint64_t allocated;
  long first_kilobytes;
} ResidentDriver;

static bool has_grown_too_large(ResidentDriver *resident) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  if (!resident->first_kilobytes) resident->first_kilobytes = usage.ru_maxrss;
  resident->allocated += resident->report.allocated;
  return (usage.ru_maxrss - resident->first_kilobytes) >> 10 > MOST_GROWTH_MEGABYTES ||
         resident->allocated >> 20 > MOST_GROWTH_MEGABYTES ||
         resident->earlier_devices + resident->driver.devices.count >= DEVICES_PER_PROCESS;
}

bool answer_as_driver(void **state, const Text *request, Text *answer) {
  if (!*state) *state = allocate(1, sizeof(ResidentDriver));
  ResidentDriver *resident = *state;
  ChildReport *report = &resident->report;
  Reader reader = {request->items};
  const char *device = take_bytes(&reader, 1, NULL);
  const char *manifest = take_bytes(&reader, 1, NULL);
  *report = (ChildReport){.device = report->device};
  if (!resident->is_open || strcmp(text_string(&resident->wanted), device ? device : "") != 0) {
    resident->earlier_devices += resident->driver.devices.count;
    resident->is_open = driver_open(&resident->driver, report, device, manifest);
    resident->wanted.count = 0;
    text_format(&resident->wanted, "%s", device ? device : "");
  }
  Module module;
  Job job;
  const Handle entry_point = take_entry_point(&reader, &module);
  const bool is_ready =
      job_init(&job, &module, entry_point, take_inputs(&reader), &report->outcome);
  ARRAY_RESIZE(*answer, sizeof *report + job.finals_size);
  if (is_ready && resident->is_open) {
    perform_job(&resident->driver, &job, (uint8_t *)answer->items + sizeof *report);
  }
  report->finished = true;
  memcpy(answer->items, report, sizeof *report);
  job_free(&job);
  module_free(&module);
  arena_free(&reader.arena);
  return resident->is_open && !report->failed && !is_fault(report->outcome.verdict) &&
         ++resident->jobs < JOBS_PER_PROCESS && !has_grown_too_large(resident);
}

ResidentEnd ask_resident_driver(JobRequest request, VulkanOptions options, ChildReport *report,
                                uint8_t *finals, size_t finals_size, bool *is_used) {
  Text message = {0};
  Text answer = {0};
  put_string(&message, options.device);
  put_string(&message, options.icd);
  put_entry_point(&message, request.module, request.entry_point);
  put_inputs(&message, request.inputs);
  const Limits limits = {MIN(options.timeout, longest_job_seconds), options.megabytes};
  ResidentEnd end = ask_resident(options.residents, &message, limits, &answer, is_used);
  if (end == RESIDENT_ANSWERED && answer.count != sizeof *report + finals_size) {
    end = RESIDENT_GAVE_NO_ANSWER;
  }
  if (end == RESIDENT_ANSWERED) {
    memcpy(report, answer.items, sizeof *report);
    memcpy(finals, answer.items + sizeof *report, finals_size);
    /* It is a handle in the resident's copy of the module. */
    report->outcome.culprit = 0;
  }
  ARRAY_FREE(message);
  ARRAY_FREE(answer);
  return end;
}
