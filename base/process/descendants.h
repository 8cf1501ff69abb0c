/* The processes that this one starts from some moment on, with their descendants, even those that
 * leave their process group or lose their parent. Knows of none where there is no /proc. */
#ifndef SPVMORPH_BASE_PROCESS_DESCENDANTS_H
#define SPVMORPH_BASE_PROCESS_DESCENDANTS_H

#include "base/array.h"

typedef struct {
  Words earlier_children; /* Those that it had before do not count. */
  int was_adopting;
} Descendants;

typedef struct {
  double processor_seconds;
  uint64_t resident_bytes;
  uint32_t runnable; /* Threads that have a processor, or wait for one. */
  uint32_t held;     /* Threads that are suspended, or wait for a disk. */
} Usage;

void descendants_begin(Descendants *descendants);
Usage descendants_usage(const Descendants *descendants);
/* Kills and reaps those that are left. */
void descendants_end(Descendants *descendants);

/* What a child that is forked now has resident from the start. */
uint64_t inherited_bytes(void);

#endif
