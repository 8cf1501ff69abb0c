#include "run/json_values.h"

#include "run/cell.h"

static const struct {
  const char *key;
  Numeric numeric;
} data_types[] = {
    {"i8", {SIGNED, 8, 1}},     {"u8", {UNSIGNED, 8, 1}},   {"i16", {SIGNED, 16, 1}},
    {"u16", {UNSIGNED, 16, 1}}, {"i32", {SIGNED, 32, 1}},   {"u32", {UNSIGNED, 32, 1}},
    {"i64", {SIGNED, 64, 1}},   {"u64", {UNSIGNED, 64, 1}}, {"f16", {FLOATING, 16, 1}},
    {"f32", {FLOATING, 32, 1}}, {"f64", {FLOATING, 64, 1}},
};

json_t *parse_json_text(Text *text, Error *error) {
  text_normalize_encoding(text);
  json_error_t problem;
  json_t *root = json_loadb(text_string(text), text->count,
                            JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
  if (root) return root;
  const bool overflow = json_error_code(&problem) == json_error_numeric_overflow;
  error_set(error, "line %d, column %d: %s%s", problem.line, MAX(problem.column, 1), problem.text,
            overflow ? "; put a 64-bit integer in quotes" : "");
  return NULL;
}

bool fail_as_unexpected(const char *what, const json_t *json, Error *error) {
  char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
  const char *found = json_is_array(json) ? "an array" : json_is_object(json) ? "an object" : text;
  error_set(error, "expected %s, not %.60s", what, found ? found : "this");
  free(text);
  return false;
}

/* Quotes are allowed, since JSON readers take no bare integer above 2^63 - 1. */
bool to_integer(const json_t *json, Integer *integer) {
  if (json_is_string(json)) {
    const char *digits = json_string_value(json);
    integer->negative = *digits == '-';
    return parse_unsigned(digits + integer->negative, UINT64_MAX, &integer->magnitude);
  }
  json_int_t value = json_integer_value(json);
  const double real = json_real_value(json);
  /* From 2^53 on, parsing may have rounded the number. */
  const bool whole = json_is_real(json) && fabs(real) < 0x1p53 && real == trunc(real);
  if (whole) value = (json_int_t)real;
  *integer = (Integer){value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value};
  return whole || json_is_integer(json);
}

bool read_integer(const json_t *json, int64_t least, uint64_t greatest, uint64_t *bits,
                  Error *error) {
  Integer integer;
  if (!to_integer(json, &integer)) return fail_as_unexpected("a whole number", json, error);
  *bits = integer.negative ? -integer.magnitude : integer.magnitude;
  const bool in_range = integer.negative && integer.magnitude
                            ? least < 0 && integer.magnitude <= -(uint64_t)least
                            : *bits <= greatest && (least < 0 || *bits >= (uint64_t)least);
  return in_range || FAIL(error, "%s%llu is not from %lld to %llu", integer.negative ? "-" : "",
                          (unsigned long long)integer.magnitude, (long long)least,
                          (unsigned long long)greatest);
}

bool read_word(const json_t *json, uint32_t least, uint32_t greatest, uint32_t *word,
               Error *error) {
  uint64_t bits = 0;
  const bool valid = read_integer(json, least, greatest, &bits, error);
  *word = (uint32_t)bits;
  return valid;
}

bool to_real(const json_t *json, double *real) {
  const char *word = json_is_string(json) ? json_string_value(json) : "";
  *real = strcmp(word, "nan") == 0    ? NAN
          : strcmp(word, "inf") == 0  ? INFINITY
          : strcmp(word, "-inf") == 0 ? -INFINITY
                                      : json_number_value(json);
  return json_is_number(json) || !isfinite(*real);
}

static bool read_datum(const json_t *json, Numeric numeric, uint64_t *bits, Error *error) {
  const uint64_t mask = width_mask(numeric.width);
  if (numeric.kind == UNSIGNED) return read_integer(json, 0, mask, bits, error);
  if (numeric.kind == SIGNED) {
    return read_integer(json, -(int64_t)(mask / 2) - 1, mask / 2, bits, error);
  }
  double real = 0;
  if (!to_real(json, &real)) {
    return fail_as_unexpected("a number, \"inf\", \"-inf\" or \"nan\"", json, error);
  }
  *bits = float_to_bits(real, numeric.width);
  return !isfinite(real) || is_finite(numeric, *bits) ||
         FAIL(error, "%g is too large for a %u-bit float", real, numeric.width);
}

Numeric data_type_named(const char *key) {
  for (size_t i = 0; i < LENGTH(data_types); i++) {
    if (strcmp(key, data_types[i].key) == 0) return data_types[i].numeric;
  }
  return (Numeric){0};
}

const char *data_key_of(Numeric numeric) {
  size_t i = LENGTH(data_types) - 1;
  numeric.components = 1;
  while (i && !is_same_numeric(data_types[i].numeric, numeric)) i--;
  return data_types[i].key;
}

bool read_data(const char *key, const json_t *json, Arena *arena, const uint8_t **bytes,
               uint32_t *size, Error *error) {
  if (!json_is_array(json)) {
    return fail_as_unexpected("an array", json, error) || FAIL_IN(error, "%s", key);
  }
  const Numeric numeric = data_type_named(key);
  const size_t count = json_array_size(json);
  const uint32_t each = MAX(numeric.width / 8, 1U);
  if (!count || count > UINT32_MAX / each) {
    return FAIL(error, "%s: the array is %s", key, count ? "too long" : "empty");
  }
  uint8_t *data = arena_allocate(arena, count * each);
  for (size_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    if (!read_datum(json_array_get(json, i), numeric, &bits, error)) {
      return FAIL_IN(error, "%s[%zu]", key, i);
    }
    write_scalar(data + i * each, each, bits);
  }
  *bytes = data;
  *size = (uint32_t)count * each;
  return true;
}

json_t *bytes_json(const uint8_t *bytes, size_t size) {
  json_t *array = json_array();
  for (size_t i = 0; i < size; i++) json_array_append_new(array, json_integer(bytes[i]));
  return array;
}

void append_under(json_t *object, const char *key, json_t *item) {
  if (!json_object_get(object, key)) json_object_set_new(object, key, json_array());
  json_array_append_new(json_object_get(object, key), item);
}
