/* The part of a tool's output that is wrong, for a bug report. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_EXCERPT_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_EXCERPT_H

#include "base/text.h"

/* `output` is a binary module, valid or not, or source text. Of a module it appends how that
 * differs from the input, as lines that start with "-", "+" or a blank; of text, the numbered
 * lines. Either is cut down to what lies round the place that `message` names. Returns the
 * excerpt's language in Markdown, or null if there is none. */
const char *excerpt_output(const Words *input, const Text *output, const char *message,
                           Text *excerpt);

#endif
