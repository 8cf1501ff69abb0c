/* One line that is the same for failures with the same cause, and differs for others. It holds no
 * ids, addresses, hashes, generated names or paths, and is printable ASCII. */
#ifndef SPVMORPH_FUZZ_TARGETS_SIGNATURE_H
#define SPVMORPH_FUZZ_TARGETS_SIGNATURE_H

#include <stdbool.h>

typedef struct {
  char text[256];
} Signature;

/* From the assertion or panic, else the top frames of a sanitizer's report, else those of `stack`,
 * which is as in base/frames.h and may be empty. `signal` may be 0. */
Signature crash_signature(int signal, const char *output, const char *stack);

/* From the line of a tool's or the validator's output that names the error. Empty if there is no
 * output. */
Signature message_signature(const char *output);
/* The text as it is, as far as it fits and is printable. */
Signature literal_signature(const char *text);
/* Without what an unrelated edit and a rebuild of the tool change: lines and offsets. Offsets stay
 * where neither a name nor a mark of the code would be left to tell sites apart. */
Signature lasting_signature(const char *signature);

bool has_sanitizer_report(const char *output);
/* Whether crash_signature can do without a stack. */
bool names_crash_site(const char *output);
bool reports_lack_of_memory(const char *output);

#endif
