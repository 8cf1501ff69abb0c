/* Numbers and data in the JSON files of inputs and results. */
#ifndef SPVMORPH_RUN_JSON_VALUES_H
#define SPVMORPH_RUN_JSON_VALUES_H

#include <jansson.h>

#include "ir/types.h"

#define DATA_KEYS "i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 or f64"

/* Takes a file as users save it. Null on failure, with an error that gives the place. */
json_t *parse_json_text(Text *text, Error *error);
/* Says "expected WHAT, not ...". Always false. */
bool fail_as_unexpected(const char *what, const json_t *json, Error *error);

typedef struct {
  bool negative;
  uint64_t magnitude;
} Integer;

bool to_integer(const json_t *json, Integer *integer);
bool to_real(const json_t *json, double *real);
bool read_integer(const json_t *json, int64_t least, uint64_t greatest, uint64_t *bits,
                  Error *error);
bool read_word(const json_t *json, uint32_t least, uint32_t greatest, uint32_t *word, Error *error);

/* Of one of DATA_KEYS. Its kind is NOT_NUMERIC for any other key. */
Numeric data_type_named(const char *key);
const char *data_key_of(Numeric numeric);
/* Gives the bytes of the array that stands under such a key. */
bool read_data(const char *key, const json_t *json, Arena *arena, const uint8_t **bytes,
               uint32_t *size, Error *error);
/* An array for the key "u8". */
json_t *bytes_json(const uint8_t *bytes, size_t size);
/* Adds to the array under a key, which is made if need be. Takes the item. */
void append_under(json_t *object, const char *key, json_t *item);

#endif
