/* spirv-val, in process. */
#ifndef SPVMORPH_IR_VALIDATOR_H
#define SPVMORPH_IR_VALIDATOR_H

#include "ir/environment.h"

typedef struct {
  spv_context context;
  spv_validator_options options;
} Validator;

/* Fails only if the linked SPIRV-Tools does not know the target, leaving a validator that
 * rejects everything. */
bool validator_init(Validator *validator, Environment environment);
void validator_free(Validator *validator);
/* The error is the validator's own message. */
bool validator_accepts(const Validator *validator, const Words *module, Error *error);

/* One check, for callers that have no validator to reuse. */
bool is_valid_in(Environment environment, const Words *module, Error *error);

/* Takes the message of a diagnostic, which it destroys. Always false. */
bool fail_with_diagnostic(spv_diagnostic diagnostic, Error *error);

#endif
