#include "tests/support/lavapipe.h"

#include <glob.h>
#include <stdlib.h>

void use_driver(const char *manifest) {
  /* Older loaders know only the first name. */
  setenv("VK_ICD_FILENAMES", manifest, true);
  setenv("VK_DRIVER_FILES", manifest, true);
  /* This gives lavapipe the interpreter's subgroup size, whatever the processor. */
  setenv("LP_NATIVE_VECTOR_WIDTH", "256", true);
}

bool use_current_lavapipe(void) {
  const char *manifest = getenv("SPVMORPH_CURRENT_LAVAPIPE");
  if (!manifest || !*manifest) return false;
  use_driver(manifest);
  return true;
}

bool use_system_lavapipe(void) {
  glob_t manifests = {0};
  const bool found = glob("/usr/share/vulkan/icd.d/lvp_icd*.json", 0, NULL, &manifests) == 0;
  /* Where a 32-bit driver is installed too, i686 sorts before x86_64. */
  if (found) use_driver(manifests.gl_pathv[manifests.gl_pathc - 1]);
  globfree(&manifests);
  return found;
}
