#include "fuzz/targets/driver_failure.h"

#include "fuzz/targets/adapter.h"
#include "fuzz/targets/stack.h"

Signature name_driver_failure(const Outcome *outcome, const Postmortem *death, Text *details) {
  text_format(details, "%s\n", outcome->reason.message);
  if (*death->stack) text_format(details, "\nStack:\n");
  const uint32_t stack = details->count;
  name_recorded_frames(death->stack, death->paths, details);
  if (outcome->verdict == VERDICT_HANG) {
    return signature_of("%s while %s",
                        death->out_of_memory ? OUT_OF_MEMORY_SIGNATURE : OUT_OF_TIME_SIGNATURE,
                        death->activity);
  }
  return *death->activity ? crash_signature(death->signal, death->output, details->items + stack)
                          : message_signature(outcome->reason.message);
}
