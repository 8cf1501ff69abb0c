/* Residents: processes that answer one request after another, for work that is slow to start.
 * Any process that is later forked from the opener may use them, and hands them on when it is done.
 * None outlives the opener, nor a request that was given up. */
#ifndef SPVMORPH_BASE_PROCESS_RESIDENT_H
#define SPVMORPH_BASE_PROCESS_RESIDENT_H

#include "base/process/child.h"

/* In a resident. `state` is null at first, and is kept. Returns whether it will take another. */
typedef bool Answerer(void **state, const Text *request, Text *answer);

typedef struct {
  pid_t nursery; /* Their parent. */
  int births;    /* Takes the channels of new ones. */
  int idle[2];   /* A queue of channels. */
} Residents;

bool residents_open(Residents *residents, Answerer *answerer, Error *error);
void residents_close(Residents *residents);

typedef enum {
  RESIDENT_ANSWERED,
  RESIDENT_GAVE_NO_ANSWER, /* Within the limits, with time by the clock. */
  RESIDENT_DIED,
} ResidentEnd;

/* Replaces `answer`. `is_used` says whether that resident had answered before. */
ResidentEnd ask_resident(const Residents *residents, const Text *request, Limits limits,
                         Text *answer, bool *is_used);

/* The CPU time of the answers that this process got, which getrusage knows nothing of. */
double resident_seconds(void);

#endif
