/* The seeds of tests/awkward/: valid modules in shapes that compilers rarely emit. */
#ifndef SPVMORPH_TESTS_SUPPORT_AWKWARD_H
#define SPVMORPH_TESTS_SUPPORT_AWKWARD_H

#include "base/file.h"
#include "tests/support/fixture.h"

static const char *const awkward_seeds[] = {"buffers",      "claims",          "constructs",
                                            "debug_info",   "kernel",          "stages",
                                            "wide_atomics", "workgroup_layout"};

/* As fixture_start, with the assembly of the named seed. */
static inline Fixture *start_awkward(const char *name, Setup setup) {
  Text path = {0};
  Text assembly = {0};
  Error error;
  text_format(&path, "%s/awkward/%s.spvasm", TESTS_FOLDER, name);
  if (!file_read(path.items, &assembly, &error)) fail_msg("%s", error.message);
  setup.assembly = assembly.items;
  Fixture *fixture = fixture_start(setup);
  ARRAY_FREE(path);
  ARRAY_FREE(assembly);
  return fixture;
}

#endif
