/* What a fragment shader should have drawn, what it drew, and where they differ. */
#ifndef SPVMORPH_FUZZ_ORACLE_PICTURES_H
#define SPVMORPH_FUZZ_ORACLE_PICTURES_H

#include "run/difference.h"
#include "run/raster.h"

typedef enum { PICTURE_EXPECTED, PICTURE_ACTUAL, PICTURE_DIFFERENCE, PICTURE_COUNT } PictureRole;

typedef struct {
  uint8_t red, green, blue, alpha;
} Colour;

/* Zeroed, there are none. */
typedef struct {
  bool exist;
  Colour pixels[PICTURE_COUNT][GRID_SIZE][GRID_SIZE]; /* Row by row. */
} Pictures;

/* Of the first output of a fragment shader that really differs; none if only memory does. Both are
 * scaled alike to fit, and a fragment that is discarded or unwritten is transparent. The difference
 * is red where it is real, and grey where rounding can explain it. */
Pictures draw_pictures(const Outcome *expected, const Outcome *actual,
                       const Differences *differences);

/* Such as "expected". */
const char *picture_name(PictureRole role);

#endif
