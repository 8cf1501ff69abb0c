/* The contents of a script's BUFFER. */
#ifndef SPVMORPH_FUZZ_FORMATS_AMBER_BUFFER_H
#define SPVMORPH_FUZZ_FORMATS_AMBER_BUFFER_H

#include "fuzz/formats/amber/script.h"
#include "ir/types.h"

typedef struct {
  Numeric numeric;
  uint32_t offset;
} DataScalar;

/* One element of a buffer. */
typedef struct {
  ARRAY(DataScalar) scalars;
  uint32_t size, alignment;
} DataType;

/* Zeroed, it is empty. */
typedef struct {
  DataType type;
  Text bytes; /* None if the script gives it no contents, as for an attachment. */
} AmberBuffer;

/* Reads the buffer whose name is a word of `user`. It needs freeing even on failure. */
bool read_buffer(const AmberScript *script, const Statement *user, uint32_t index,
                 AmberBuffer *buffer, Error *error);
void buffer_free(AmberBuffer *buffer);

/* Of a name such as uint32. Its kind is NOT_NUMERIC for any other. */
Numeric scalar_named(const char *name);
bool read_value_at(const Statement *statement, uint32_t index, Numeric numeric, uint64_t *bits,
                   Error *error);

#endif
