/* Work for constant folders: instructions on constants alone, whose result is known exactly.
 *
 * Each makes a scalar constant anew, as that result plus any difference. The module must have
 * integers of the constant's width. They return 0 if a pick fails. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_FOLDING_H
#define SPVMORPH_TRANSFORMS_VALUES_FOLDING_H

#include "transforms/core/pick.h"

/* Bitcasts and conversions between widths, shapes and signs. */
Id build_by_conversions(Step *step, Spvmorph__ObscureConstant *message, Builder *builder,
                        Id constant);
/* A product of matrices, vectors or scalars, parts of which may be null. */
Id build_by_product(Step *step, Spvmorph__ObscureConstant *message, Builder *builder, Id constant);

#endif
