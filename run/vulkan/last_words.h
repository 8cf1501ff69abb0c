/* Lets a child that is about to crash leave its stack behind. */
#ifndef SPVMORPH_RUN_VULKAN_LAST_WORDS_H
#define SPVMORPH_RUN_VULKAN_LAST_WORDS_H

#include "base/frames.h"

/* Call it only in a child. The frames end where this program called into a library. A stack
 * overflow leaves none unless it is on the calling thread. */
void record_crash_in(Frames *frames);

#endif
