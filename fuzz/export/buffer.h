/* Writes a BUFFER or an IMAGE with its contents, and the EXPECT commands for it.
 *
 * In Amber a buffer has one type, by which it is filled and checked. What that type cannot check is
 * checked in a view: a copy with another type, which a small shader makes after the run. */
#ifndef SPVMORPH_FUZZ_EXPORT_BUFFER_H
#define SPVMORPH_FUZZ_EXPORT_BUFFER_H

#include "fuzz/export/writer.h"

typedef struct {
  uint32_t offset; /* In bytes. */
  Output expected; /* As from predict_output. */
} ScalarCheck;

/* Zeroed, it has nothing to free. */
typedef struct {
  Name name;
  Name declaration; /* What follows the name; empty for a plain buffer of the element's type. */
  bool is_image;
  bool is_attachment; /* It has bytes only for its size, since it is cleared. */
  /* Amber's idea of one element. If its kind is NOT_NUMERIC, the checks choose it. */
  Numeric element;
  Bytes bytes;
  ARRAY(ScalarCheck) checks; /* By their offsets. */
  bool names_sites;          /* In comments, since its offsets do not tell them. */
} ScriptBuffer;

/* Adds the check if there is a prediction, and returns it; else null. */
ScalarCheck *check_output_at(Writer *writer, ScriptBuffer *buffer, uint32_t offset,
                             Output unwritten);
/* Also frees the buffer, all but its name. */
void write_buffer(Writer *writer, ScriptBuffer *buffer);

#endif
