#include "fuzz/oracle/pictures.h"

#include <math.h>

#include "run/cell.h"

enum { FULL = 255, GREY = 96, COLOUR_CHANNELS = 3 };

const char *picture_name(PictureRole role) {
  static const char *const names[PICTURE_COUNT] = {"expected", "actual", "difference"};
  return names[role];
}

static bool is_of_fragment(const Site *site) {
  return site->space >= SPACE_LOCATION && site->element < FRAGMENT_COUNT;
}

static bool is_in_attachment(const Site *site, const Site *attachment) {
  return is_of_fragment(site) && site->space == attachment->space &&
         site->first == attachment->first && site->second == attachment->second;
}

/* A wrong discard shows in any attachment. */
static Site choose_attachment(const Difference *first, const Outcome *expected,
                              const Outcome *actual) {
  if (first->outputs[0].site.space != SPACE_DISCARDED) return first->outputs[0].site;
  const Outcome *const outcomes[] = {expected, actual};
  for (size_t i = 0; i < LENGTH(outcomes); i++) {
    FOR_EACH (const Output, output, outcomes[i]->outputs) {
      if (output->site.space == SPACE_LOCATION) return output->site;
    }
  }
  return (Site){SPACE_LOCATION};
}

/* Infinities and NaNs have no brightness. */
static double value_of(const Output *output) {
  const Numeric numeric = output->numeric;
  if (!is_finite(numeric, output->bits)) return 0;
  return numeric.kind == FLOATING ? float_from_bits(output->bits, numeric.width)
         : numeric.kind == SIGNED ? (double)sign_extend(output->bits, numeric.width)
                                  : (double)output->bits;
}

typedef struct {
  double black, white;
} Range;

static void widen(Range *range, const Outcome *outcome, const Site *attachment) {
  FOR_EACH (const Output, output, outcome->outputs) {
    if (!is_in_attachment(&output->site, attachment) || output->site.offset >= COLOUR_CHANNELS) {
      continue;
    }
    *range = (Range){fmin(range->black, value_of(output)), fmax(range->white, value_of(output))};
  }
}

static void paint(Colour picture[GRID_SIZE][GRID_SIZE], const Outcome *outcome,
                  const Site *attachment, Range range) {
  FOR_EACH (const Output, output, outcome->outputs) {
    if (!is_in_attachment(&output->site, attachment)) continue;
    const Pixel pixel = pixel_of(output->site.element);
    Colour *colour = &picture[pixel.y][pixel.x];
    uint8_t *const channels[COLOUR_CHANNELS] = {&colour->red, &colour->green, &colour->blue};
    colour->alpha = FULL;
    if (output->site.offset >= COLOUR_CHANNELS) continue;
    const double share =
        (value_of(output) / 2 - range.black / 2) / (range.white / 2 - range.black / 2);
    *channels[output->site.offset] = (uint8_t)lround(FULL * share);
  }
}

static void mark(Colour picture[GRID_SIZE][GRID_SIZE], const Differences *differences) {
  for (uint32_t i = 0; i < FRAGMENT_COUNT; i++) picture[i / GRID_SIZE][i % GRID_SIZE].alpha = FULL;
  FOR_EACH (const Difference, difference, *differences) {
    const Site *site = &difference->outputs[0].site;
    if (!is_of_fragment(site) || difference->severity < DIFFERENCE_FLOAT_ONLY) continue;
    const Pixel pixel = pixel_of(site->element);
    Colour *colour = &picture[pixel.y][pixel.x];
    if (difference->severity == DIFFERENCE_REAL) {
      *colour = (Colour){FULL, 0, 0, FULL};
    } else if (!colour->red) {
      *colour = (Colour){GREY, GREY, GREY, FULL};
    }
  }
}

Pictures draw_pictures(const Outcome *expected, const Outcome *actual,
                       const Differences *differences) {
  Pictures pictures = {0};
  FOR_EACH (const Difference, difference, *differences) {
    if (difference->severity != DIFFERENCE_REAL || !is_of_fragment(&difference->outputs[0].site)) {
      continue;
    }
    const Site attachment = choose_attachment(difference, expected, actual);
    Range range = {0, 1};
    widen(&range, expected, &attachment);
    widen(&range, actual, &attachment);
    paint(pictures.pixels[PICTURE_EXPECTED], expected, &attachment, range);
    paint(pictures.pixels[PICTURE_ACTUAL], actual, &attachment, range);
    mark(pictures.pixels[PICTURE_DIFFERENCE], differences);
    pictures.exist = true;
    break;
  }
  return pictures;
}
