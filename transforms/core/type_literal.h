/* Types as steps store them, in text:
 *
 *   type    = (numeric | "{" type ("," type)* "}" | "%" seed id) ("[" length "]")*
 *   numeric = ("bool" | "i" width | "u" width | "f" width) ("x" components)?
 *
 * So "{u32,f32x3[4]}" is a struct of an unsigned integer and an array of four float vectors. */
#ifndef SPVMORPH_TRANSFORMS_CORE_TYPE_LITERAL_H
#define SPVMORPH_TRANSFORMS_CORE_TYPE_LITERAL_H

#include "ir/types.h"

char *numeric_name(Numeric numeric, Arena *arena);
bool parse_numeric(const char *text, Numeric *numeric);

typedef struct {
  Id id;           /* Set by intern_type_literal. */
  Numeric numeric; /* NOT_NUMERIC for an aggregate. */
  uint64_t size;   /* At least the bytes that it takes. */
} LiteralType;

/* Whether the text is a plain type that the module allows a variable to have, with no layout. */
bool check_type_literal(Module *module, const char *text, LiteralType *type);
/* The text has passed the check. */
Id intern_type_literal(Module *module, const char *text);

#endif
