/* Controls: modules that a target is given only to learn what its failure on another one means. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_CONTROL_H
#define SPVMORPH_FUZZ_CAMPAIGN_CONTROL_H

#include "fuzz/campaign/reproduction.h"
#include "fuzz/campaign/task.h"

/* Replaces `control` with a shader that does nothing, padded to about so many words. It is left
 * empty if the environment of `like` has no such shader. */
void make_control(const Module *like, uint32_t size, Words *control);

/* Whether the target has the reproduction's failure on the control too. */
bool control_fails(Task *task, const Reproduction *reproduction, const Words *control);
/* The seconds that the target takes; infinite if it is stopped at the time limit. */
double time_control(Task *task, const Reproduction *reproduction, const Words *control);
/* Limits under which a hang still stands out from the control, but costs much less. */
Limits limits_beside(Task *task, const Reproduction *reproduction, const Words *control);

/* Whether the module goes on failing for longer than an outage of the target may last. */
bool outlasts_an_outage(Task *task, const Reproduction *reproduction, const Words *module);

/* The witness is a seed that the target has passed, under this recipe or a fixed one; or null. If
 * the target keeps failing on that and on an empty shader, it has broken, and the task fails. */
bool check_health(Task *task, const Target *target, const char *recipe, const Seed *witness);

#endif
