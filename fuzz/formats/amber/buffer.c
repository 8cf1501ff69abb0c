#include "fuzz/formats/amber/buffer.h"

#include <ctype.h>

#include "run/cell.h"

enum { MAX_BUFFER_BYTES = 1 << 26, MAX_ELEMENT_SCALARS = 1 << 16, VEC4_SIZE = 16 };

Numeric scalar_named(const char *name) {
  static const struct {
    const char *name;
    Numeric numeric;
  } scalars[] = {
      {"int8", {SIGNED, 8, 1}},      {"uint8", {UNSIGNED, 8, 1}},   {"int16", {SIGNED, 16, 1}},
      {"uint16", {UNSIGNED, 16, 1}}, {"int32", {SIGNED, 32, 1}},    {"uint32", {UNSIGNED, 32, 1}},
      {"int64", {SIGNED, 64, 1}},    {"uint64", {UNSIGNED, 64, 1}}, {"float16", {FLOATING, 16, 1}},
      {"float", {FLOATING, 32, 1}},  {"double", {FLOATING, 64, 1}}};
  const size_t length = strcspn(name, ">[");
  for (size_t i = 0; i < LENGTH(scalars); i++) {
    if (strlen(scalars[i].name) == length && strncmp(scalars[i].name, name, length) == 0) {
      return scalars[i].numeric;
    }
  }
  return (Numeric){0};
}

/* Of one such as R16G16_SFLOAT, whose channels are alike. A packed one is a single integer. */
static Numeric format_named(const char *name) {
  const char *packing = strstr(name, "_PACK");
  Numeric numeric = {strstr(name, "_SFLOAT") ? FLOATING : UNSIGNED};
  if (packing) {
    numeric = (Numeric){UNSIGNED, (uint32_t)strtoul(packing + strlen("_PACK"), NULL, 10), 1};
  }
  while (!packing && *name && strchr("RGBAD", *name) && isdigit((unsigned char)name[1])) {
    char *end = NULL;
    const unsigned long width = strtoul(name + 1, &end, 10);
    if (numeric.components++ && width != numeric.width) return (Numeric){0};
    numeric.width = (uint32_t)width;
    name = end;
  }
  const uint32_t width = numeric.width;
  const bool is_usual =
      width == 16 || width == 32 || width == 64 || (width == 8 && numeric.kind != FLOATING);
  return is_usual && numeric.components <= 4 && (packing || *name == '_') ? numeric : (Numeric){0};
}

static bool is_side(char digit) { return digit >= '2' && digit <= '4'; }

/* A scalar, a vector, a format, or one column of a matrix. */
static Numeric column_named(const char *name, uint32_t *columns) {
  const bool is_vector = starts_with(name, "vec") && is_side(name[3]) && name[4] == '<';
  const bool is_matrix = starts_with(name, "mat") && is_side(name[3]) && name[4] == 'x' &&
                         is_side(name[5]) && name[6] == '<';
  const char *inner = is_vector || is_matrix ? strchr(name, '<') + 1 : name;
  Numeric numeric = scalar_named(inner);
  if (inner != name) numeric.components = (uint32_t)(inner[-2] - '0');
  *columns = is_matrix ? (uint32_t)(name[3] - '0') : 1;
  return numeric.kind ? numeric : format_named(name);
}

static uint32_t round_up(uint32_t size, uint32_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

/* Adds `count` copies of `part`, the first at `offset`. */
static bool place(DataType *whole, const DataType *part, uint32_t offset, uint32_t count,
                  uint32_t stride) {
  const uint64_t end = offset + (uint64_t)(count - 1) * stride + part->size;
  if (end > MAX_BUFFER_BYTES ||
      whole->scalars.count + (uint64_t)count * part->scalars.count > MAX_ELEMENT_SCALARS) {
    return false;
  }
  for (uint32_t i = 0; i < count; i++) {
    FOR_EACH (const DataScalar, scalar, part->scalars) {
      ARRAY_PUSH(whole->scalars,
                 (DataScalar){scalar->numeric, offset + i * stride + scalar->offset});
    }
  }
  whole->size = MAX(whole->size, (uint32_t)end);
  whole->alignment = MAX(whole->alignment, part->alignment);
  return true;
}

typedef struct {
  const AmberScript *script;
  bool is_std140;
  Error *error;
} TypeReader;

static bool read_type(const TypeReader *reader, const Statement *user, uint32_t index,
                      DataType *type);

static bool read_member(const TypeReader *reader, const Statement *member, DataType *whole) {
  const char *bracket = strchr(word_at(member, 0), '[');
  const uint32_t count = bracket ? (uint32_t)MAX(strtoul(bracket + 1, NULL, 10), 1UL) : 1;
  DataType part = {0};
  bool read = read_type(reader, member, 0, &part);
  if (read) {
    uint32_t offset = round_up(whole->size, part.alignment);
    uint32_t stride = round_up(part.size, part.alignment);
    if (bracket) part.size = stride;
    read = read_option(member, "OFFSET", 0, &offset, reader->error) &&
           read_option(member, "ARRAY_STRIDE", 0, &stride, reader->error) &&
           ((count && place(whole, &part, offset, count, stride)) ||
            FAIL_AT(member, reader->error, "the struct is too large"));
  }
  ARRAY_FREE(part.scalars);
  return read;
}

static bool read_struct(const TypeReader *reader, const Statement *start, DataType *type) {
  const Statement *end = reader->script->statements.items + reader->script->statements.count;
  for (const Statement *member = start + 1; member < end && !is_word_at(member, 0, "END");
       member++) {
    if (!read_member(reader, member, type)) return false;
  }
  if (!type->scalars.count) return FAIL_AT(start, reader->error, "the struct has no members");
  if (reader->is_std140) type->alignment = round_up(type->alignment, VEC4_SIZE);
  uint32_t stride = round_up(type->size, type->alignment);
  if (!read_option(start, "STRIDE", 0, &stride, reader->error)) return false;
  const bool fits = stride >= type->size && stride <= MAX_BUFFER_BYTES;
  type->size = stride;
  return fits || FAIL_AT(start, reader->error, "STRIDE does not suit the members");
}

static const Statement *find_struct(const TypeReader *reader, const char *name) {
  char *bare = copy_string(name);
  bare[strcspn(bare, "[")] = '\0';
  const Statement *start = find_statement(reader->script, "STRUCT", 1, bare);
  free(bare);
  return start;
}

static bool read_type(const TypeReader *reader, const Statement *user, uint32_t index,
                      DataType *type) {
  const char *name = word_at(user, index);
  const Statement *start = find_struct(reader, name);
  /* Only an earlier struct can be a member, so that none holds itself. */
  const Statement *owner = user;
  while (!index && !is_word_at(owner, 0, "STRUCT")) owner--;
  if (start && start < owner) return read_struct(reader, start, type);
  uint32_t columns = 0;
  const Numeric column = column_named(name, &columns);
  if (!column.kind) return FAIL_AT(user, reader->error, "the type '%s' is not read", name);
  const uint32_t size = column.width / 8;
  type->alignment = size * (column.components == 3 ? 4 : column.components);
  if (reader->is_std140 && (columns > 1 || strchr(name, '['))) {
    type->alignment = round_up(type->alignment, VEC4_SIZE);
  }
  uint32_t stride = type->alignment;
  if (!read_option(user, "MATRIX_STRIDE", 0, &stride, reader->error)) return false;
  if (stride > MAX_ELEMENT_SCALARS || stride < size * column.components) {
    return FAIL_AT(user, reader->error, "MATRIX_STRIDE does not suit the type");
  }
  for (uint32_t i = 0; i < columns * column.components; i++) {
    ARRAY_PUSH(type->scalars,
               (DataScalar){{column.kind, column.width, 1},
                            i / column.components * stride + i % column.components * size});
  }
  type->size = columns > 1 ? columns * stride : size * column.components;
  return true;
}

static bool read_real_at(const Statement *statement, uint32_t index, double *real, Error *error) {
  const char *word = word_at(statement, index);
  char *end = NULL;
  *real = strtod(word, &end);
  return (*word && !*end) || FAIL_AT(statement, error, "expected a number, not '%s'", word);
}

/* Amber cuts a float off to make a half. */
static uint64_t bits_of_real(double real, uint32_t width) {
  enum { BITS_BEYOND_HALF = (1 << 13) - 1 };
  if (width == 16) {
    real = float_from_bits(float_to_bits(real, 32) & ~(uint64_t)BITS_BEYOND_HALF, 32);
  }
  return float_to_bits(real, width);
}

bool read_value_at(const Statement *statement, uint32_t index, Numeric numeric, uint64_t *bits,
                   Error *error) {
  if (numeric.kind != FLOATING) return read_integer_at(statement, index, bits, error);
  double real = 0;
  const bool read = read_real_at(statement, index, &real, error);
  *bits = bits_of_real(real, numeric.width);
  return read;
}

/* Where the values come from: a list of words, or one that may grow by a step. */
typedef struct {
  const Statement *statement;
  uint32_t first, step;
  bool is_list;
} Initializer;

static bool read_initial_value(Initializer from, uint32_t number, Numeric numeric, uint64_t *bits,
                               Error *error) {
  if (!from.step) {
    return read_value_at(from.statement, from.first + (from.is_list ? number : 0), numeric, bits,
                         error);
  }
  if (numeric.kind != FLOATING) {
    uint64_t step = 0;
    const bool read = read_integer_at(from.statement, from.first, bits, error) &&
                      read_integer_at(from.statement, from.step, &step, error);
    *bits += number * step;
    return read;
  }
  double first = 0;
  double step = 0;
  const bool read = read_real_at(from.statement, from.first, &first, error) &&
                    read_real_at(from.statement, from.step, &step, error);
  *bits = bits_of_real(first + number * step, numeric.width);
  return read;
}

static bool fill(AmberBuffer *buffer, Initializer from, uint64_t values, Error *error) {
  const DataType *type = &buffer->type;
  const uint32_t each = type->scalars.count;
  const uint64_t elements = (values + each - 1) / each;
  if (elements > MAX_BUFFER_BYTES / type->size) {
    return FAIL_AT(from.statement, error, "the buffer is larger than %d MB",
                   MAX_BUFFER_BYTES >> 20);
  }
  ARRAY_RESIZE(buffer->bytes, elements * type->size);
  for (uint32_t i = 0; i < values; i++) {
    const DataScalar *scalar = &type->scalars.items[i % each];
    uint64_t bits = 0;
    if (!read_initial_value(from, i, scalar->numeric, &bits, error)) return false;
    write_scalar((uint8_t *)buffer->bytes.items + (size_t)(i / each) * type->size + scalar->offset,
                 scalar->numeric.width / 8, bits);
  }
  return true;
}

static bool fill_from_file(const AmberScript *script, const Statement *statement, uint32_t index,
                           AmberBuffer *buffer, Error *error) {
  const bool is_text = is_word_at(statement, index, "TEXT");
  if (!is_text && !is_word_at(statement, index, "BINARY")) return true;
  if (!read_named_file(script, word_at(statement, index + 1), &buffer->bytes, error)) {
    return FAIL_IN(error, "line %u", statement->line);
  }
  if (!is_text) return true;
  Arena arena = {0};
  Strings lines = {0};
  Statement list = {.line = statement->line};
  text_normalize_lines(&buffer->bytes);
  split_at(text_string(&buffer->bytes), "\n", &arena, &lines);
  FOR_EACH (char *const, line, lines) {
    (*line)[strcspn(*line, "#")] = '\0';
    split_at(*line, " \t", &arena, &list.words);
  }
  buffer->bytes.count = 0;
  const bool filled = fill(buffer, (Initializer){&list, .is_list = true}, list.words.count, error);
  ARRAY_FREE(lines);
  ARRAY_FREE(list.words);
  arena_free(&arena);
  return filled;
}

static bool initialize(const AmberScript *script, const Statement *statement, AmberBuffer *buffer,
                       Error *error) {
  const uint32_t list = index_after(statement, "DATA");
  const uint32_t file = index_after(statement, "FILE");
  if (list) {
    return fill(buffer, (Initializer){statement, list, .is_list = true},
                statement->words.count - list, error);
  }
  if (file) return fill_from_file(script, statement, file, buffer, error);
  const Initializer from = {
      statement, MAX(index_after(statement, "FILL"), index_after(statement, "SERIES_FROM")),
      index_after(statement, "INC_BY")};
  static const char *const sides[] = {"SIZE", "WIDTH", "HEIGHT", "DEPTH"};
  uint64_t elements = 1;
  for (size_t i = 0; i < LENGTH(sides); i++) {
    uint32_t side = 1;
    if (!read_option(statement, sides[i], 0, &side, error)) return false;
    elements = MIN(elements * side, (uint64_t)UINT32_MAX);
  }
  return !from.first || fill(buffer, from, elements * buffer->type.scalars.count, error);
}

bool read_buffer(const AmberScript *script, const Statement *user, uint32_t index,
                 AmberBuffer *buffer, Error *error) {
  const char *name = word_at(user, index);
  const Statement *statement = find_statement(script, "BUFFER", 1, name);
  if (!statement) statement = find_statement(script, "IMAGE", 1, name);
  *buffer = (AmberBuffer){0};
  if (!statement) return FAIL_AT(user, error, "there is no buffer '%s'", name);
  /* It is an attachment, whose contents only drawing gives. */
  if (is_word_at(statement, 0, "BUFFER") && is_word_at(statement, 2, "FORMAT")) return true;
  const TypeReader reader = {script, index_after(statement, "STD140") != 0, error};
  if (!read_type(&reader, statement, 3, &buffer->type)) return false;
  if (!find_struct(&reader, word_at(statement, 3))) {
    buffer->type.size = round_up(buffer->type.size, buffer->type.alignment);
  }
  return initialize(script, statement, buffer, error);
}

void buffer_free(AmberBuffer *buffer) {
  ARRAY_FREE(buffer->type.scalars);
  ARRAY_FREE(buffer->bytes);
}
