/* Makes lavapipe the only Vulkan driver that later runs see. Each returns false, and changes
 * nothing, if that lavapipe is not there. */
#ifndef SPVMORPH_TESTS_SUPPORT_LAVAPIPE_H
#define SPVMORPH_TESTS_SUPPORT_LAVAPIPE_H

#include <stdbool.h>

/* The one whose manifest $SPVMORPH_CURRENT_LAVAPIPE names. */
bool use_current_lavapipe(void);
/* The distribution's, which may be old enough to have miscompilations of its own. */
bool use_system_lavapipe(void);

/* Any other driver, by the path of its manifest. */
void use_driver(const char *manifest);

#endif
