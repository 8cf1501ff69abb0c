/* Runs or compiles an entry point on a Vulkan driver, in a child process. The loader is opened
 * there at run time, so nothing else needs it. */
#ifndef SPVMORPH_RUN_VULKAN_VULKAN_H
#define SPVMORPH_RUN_VULKAN_VULKAN_H

#include "base/frames.h"
#include "base/process/resident.h"
#include "run/inputs.h"
#include "run/outcome.h"

enum { DEFAULT_VULKAN_TIMEOUT = 30, MAX_DEVICE_CAPABILITIES = 192 };

/* How the driver's process died. All zero if it did not, as after a lost device. */
typedef struct {
  char activity[64];                         /* Completes "while ...". */
  int signal;                                /* 0 if it called exit, or went over a limit. */
  bool out_of_memory;                        /* The verdict is then a hang. */
  char output[16384];                        /* The start and the end of what it printed. */
  char stack[MAX_FRAMES * MAX_FRAME_LENGTH]; /* As in base/frames.h. May be empty. */
  char paths[MAX_FRAME_PATHS];               /* Of the stack's files. */
} Postmortem;

typedef enum {
  DRIVER_WAS_FRESH,
  DRIVER_WAS_USED,      /* The outcome is from a process that had done other jobs. */
  DRIVER_DIED_WHEN_USED /* Such a process died, but a fresh one finished the job. */
} DriverHistory;

Answerer answer_as_driver;

typedef struct {
  /* An index, or part of a name in any case. Null means the first GPU, or else lavapipe. */
  const char *device;
  double timeout;         /* Seconds, without waiting for a busy processor; 0 for the default. */
  uint64_t megabytes;     /* Resident; 0 for no limit. */
  const char *icd;        /* The manifest of the only driver to load; null for those installed. */
  Postmortem *postmortem; /* Is filled, unless null. */
  bool only_compiles;     /* It creates the pipeline, and a defined outcome has no outputs. */
  double longest_outage;  /* Seconds to keep trying a device that cannot be opened, or is lost. */
  /* Opened with answer_as_driver; null for a fresh process. One that dies or is slow gives way to a
   * fresh one. `history` is then required, and is only ever raised. */
  const Residents *residents;
  DriverHistory *history;
} VulkanOptions;

typedef struct {
  char text[512]; /* The device's and the driver's names, and the driver's version. */
  uint32_t capabilities[MAX_DEVICE_CAPABILITIES]; /* Those of SPIR-V that it offers. */
  uint32_t capability_count;
} DeviceDescription;

/* Fills a zeroed outcome: a crash, a hang or a refused pipeline is a verdict, and so is a stage or
 * a feature that the runner or the device lacks. Fails if there is no loader or no such device,
 * with an error that says what to install or lists the devices; if no child can be started; and if
 * a validation layer objects. `used` may be null, and is left empty if no device was opened. */
bool run_vulkan(const Module *module, Handle entry_point, const Inputs *inputs,
                VulkanOptions options, Outcome *outcome, DeviceDescription *used, Error *error);

#endif
