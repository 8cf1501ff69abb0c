/* A signal handler that records a crashing child's stack. */
#ifndef SPVMORPH_RUN_VULKAN_CRASH_HANDLER_H
#define SPVMORPH_RUN_VULKAN_CRASH_HANDLER_H

#include "base/frames.h"

/* Call it only in a child. The frames end where this program called into a library. A stack
 * overflow leaves none unless it is on the calling thread. */
void install_crash_handler(Frames *frames);

#endif
