/* The processes that this one starts from some moment on, with their descendants, even those that
 * leave their process group or lose their parent. Knows of none where there is no /proc. */
#ifndef SPVMORPH_BASE_FAMILY_H
#define SPVMORPH_BASE_FAMILY_H

#include "base/array.h"

typedef struct {
  Words strangers; /* Earlier children. */
  int was_adopting;
} Family;

typedef struct {
  double processor_seconds;
  uint64_t resident_bytes;
  uint32_t runnable; /* Threads that have a processor, or wait for one. */
  uint32_t held;     /* Threads that are suspended, or wait for a disk. */
} Usage;

void family_begin(Family *family);
Usage family_usage(const Family *family);
/* Kills and reaps those that are left. */
void family_end(Family *family);

/* What a child that is forked now has resident from the start. */
uint64_t inherited_bytes(void);

#endif
