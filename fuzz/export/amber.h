/* Writes an entry point, its inputs and the results that it must give as one AmberScript file. */
#ifndef SPVMORPH_FUZZ_EXPORT_AMBER_H
#define SPVMORPH_FUZZ_EXPORT_AMBER_H

#include "fuzz/oracle/entry_run.h"

#define AMBER_SCRIPT_NAME "bug.amber"

typedef struct {
  /* Its device's limits decide the tolerances. Zeroed, they are those that hold of any device. */
  RunRequest run;
  const IgnoredRanges *ignored;
  bool only_compiles; /* The script then makes the pipeline, and runs nothing on it. */
} ExportRequest;

/* Zeroed, it is empty. */
typedef struct {
  Text script;
  Text flags;    /* What the amber command needs for it. */
  Text warnings; /* A line for each. */
  /* Scalars that the shader writes. The last are those that a device may give any value. */
  uint32_t exact, inexact, unchecked;
  bool lacks_results;       /* That is why it has failed: the run is not defined. */
  bool has_lost_mip_levels; /* So the inputs are not quite those that were asked for. */
} AmberExport;

/* The error says what Amber cannot express, or why there are no results to expect. The export needs
 * freeing even then. */
bool export_to_amber(ExportRequest request, AmberExport *exported, Error *error);
void amber_export_free(AmberExport *exported);

#endif
