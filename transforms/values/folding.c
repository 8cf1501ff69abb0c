#include "transforms/values/folding.h"

#include "ir/intern.h"
#include "transforms/shared/parts.h"
#include "transforms/shared/specialization.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/reshape.h"

typedef Spvmorph__ObscureConstant Message;
typedef Spvmorph__Conversion Conversion;
typedef Spvmorph__Product Product;

enum { MAX_CONVERSIONS = 4, MAX_SIZE = 4 };

/* Floats. Only those that are normal halves are converted, since every width holds them exactly.
 * They are handled as multiples of 2^-POINT. */

enum { POINT = 24, HALF_FRACTION = 10, LEAST_EXPONENT = -14, GREATEST_EXPONENT = 15 };

static int64_t bias_of(uint32_t width) {
  return (int64_t)width_mask(width - fraction_width(width) - 2);
}

static uint64_t exponent_field(uint64_t bits, uint32_t width) {
  return (bits & width_mask(width - 1)) >> fraction_width(width);
}

static bool encode_float(int64_t fixed, uint32_t width, uint64_t *bits) {
  *bits = 0;
  if (!fixed) return true;
  const uint64_t magnitude = (uint64_t)llabs(fixed);
  const int top = 63 - __builtin_clzll(magnitude);
  const int exponent = top - POINT;
  if (exponent < LEAST_EXPONENT || exponent > GREATEST_EXPONENT ||
      top - __builtin_ctzll(magnitude) > HALF_FRACTION) {
    return false;
  }
  const uint64_t fraction = magnitude >> (top - HALF_FRACTION) & width_mask(HALF_FRACTION);
  *bits = (uint64_t)(fixed < 0) << (width - 1) |
          (uint64_t)(exponent + bias_of(width)) << fraction_width(width) |
          fraction << (fraction_width(width) - HALF_FRACTION);
  return true;
}

static bool decode_float(uint64_t bits, uint32_t width, int64_t *fixed) {
  *fixed = 0;
  if (!bits) return true;
  const uint32_t unused = fraction_width(width) - HALF_FRACTION;
  const int64_t exponent = (int64_t)exponent_field(bits, width) - bias_of(width);
  if (exponent < LEAST_EXPONENT || exponent > GREATEST_EXPONENT || (bits & width_mask(unused))) {
    return false;
  }
  const uint64_t significand = (bits >> unused & width_mask(HALF_FRACTION)) | 1U << HALF_FRACTION;
  *fixed = (int64_t)(significand << (exponent - LEAST_EXPONENT));
  if (bits >> (width - 1)) *fixed = -*fixed;
  return true;
}

/* Conversions. */

/* All the components of a value, the first in the lowest bits. */
typedef struct {
  Numeric numeric;
  uint64_t bits;
} Packed;

static uint64_t lane_of(Packed value, uint32_t lane) {
  return value.bits >> lane * value.numeric.width & width_mask(value.numeric.width);
}

/* A driver need not keep a NaN, an infinity, a denormal or the sign of a zero. */
static bool keeps_its_bits(Packed value) {
  for (uint32_t i = 0; value.numeric.kind == FLOATING && i < value.numeric.components; i++) {
    const uint64_t bits = lane_of(value, i);
    if (!is_finite(value.numeric, bits) || !exponent_field(bits, value.numeric.width)) return false;
  }
  return true;
}

static bool convert_integer(SpvOp opcode, uint64_t bits, uint32_t width, Numeric to,
                            uint64_t *result) {
  const bool is_signed = opcode == SpvOpSConvert || opcode == SpvOpConvertSToF;
  *result = is_signed ? (uint64_t)sign_extend(bits, width) : bits;
  if (opcode == SpvOpSConvert || opcode == SpvOpUConvert) {
    return to.width != width && (is_signed ? is_integer(to) : to.kind == UNSIGNED);
  }
  const bool is_small = (is_signed ? *result + UINT16_MAX : *result) <= 2 * UINT16_MAX;
  return to.kind == FLOATING && is_small &&
         encode_float((int64_t)*result * (1 << POINT), to.width, result);
}

static bool convert_float(SpvOp opcode, uint64_t bits, uint32_t width, Numeric to,
                          uint64_t *result) {
  int64_t fixed = 0;
  if (!decode_float(bits, width, &fixed)) return false;
  if (opcode == SpvOpFConvert) {
    return to.kind == FLOATING && to.width != width && encode_float(fixed, to.width, result);
  }
  const int64_t whole = fixed / (1 << POINT);
  *result = (uint64_t)whole;
  return opcode == SpvOpConvertFToS
             ? is_integer(to) && sign_extend(*result, to.width) == whole
             : to.kind == UNSIGNED && fixed >= 0 && *result <= width_mask(to.width);
}

/* False if the instruction would be invalid, or its result not exactly known. */
static bool convert(SpvOp opcode, Packed from, Numeric to, Packed *result) {
  const Numeric own = from.numeric;
  *result = (Packed){to, from.bits};
  if (total_width(to) > 64) return false;
  if (opcode == SpvOpBitcast) {
    return total_width(to) == total_width(own) && !is_same_numeric(own, to) &&
           keeps_its_bits(from) && keeps_its_bits(*result);
  }
  if (opcode == SpvOpCompositeExtract) {
    result->bits = lane_of(from, own.components - 1);
    return own.components > 1 && is_same_numeric(to, (Numeric){own.kind, own.width, 1});
  }
  const bool takes_floats =
      opcode == SpvOpFConvert || opcode == SpvOpConvertFToS || opcode == SpvOpConvertFToU;
  if (to.components != own.components || takes_floats != (own.kind == FLOATING)) return false;
  result->bits = 0;
  for (uint32_t i = 0; i < own.components; i++) {
    uint64_t lane = 0;
    if (!(takes_floats ? convert_float : convert_integer)(opcode, lane_of(from, i), own.width, to,
                                                          &lane)) {
      return false;
    }
    result->bits |= (lane & width_mask(to.width)) << i * to.width;
  }
  return true;
}

typedef struct {
  const char *name;
  SpvOp opcode;
  uint32_t specializable_from; /* The version from which a shader's OpSpecConstantOp has it. */
} ConversionRow;

#define ROW(name, version) \
  { "Op" #name, SpvOp##name, version }

/* A repeated row is picked more often. */
static const ConversionRow conversions[] = {
    ROW(Bitcast, UINT32_MAX),
    ROW(Bitcast, UINT32_MAX),
    ROW(Bitcast, UINT32_MAX),
    ROW(CompositeExtract, 0),
    ROW(SConvert, 0),
    ROW(UConvert, SPIRV_VERSION(1, 4)),
    ROW(FConvert, 0),
    ROW(ConvertSToF, UINT32_MAX),
    ROW(ConvertUToF, UINT32_MAX),
    ROW(ConvertFToS, UINT32_MAX),
    ROW(ConvertFToU, UINT32_MAX),
};

typedef struct {
  Packed values[1 + MAX_CONVERSIONS];
  SpvOp opcodes[MAX_CONVERSIONS];
  uint32_t count;
  bool specialized;
} Chain;

static bool can_give(const Step *step, const Chain *chain, SpvOp opcode, const void *row) {
  Packed result;
  return convert(opcode, chain->values[chain->count], numeric_in_row(row), &result) &&
         is_usable(step->module, result.numeric);
}

static bool is_next_type(const Step *step, const void *row, const void *context) {
  const Chain *chain = context;
  return can_give(step, chain, chain->opcodes[chain->count], row);
}

static bool is_next_conversion(const Step *step, const void *row, const void *context) {
  const ConversionRow *conversion = row;
  const Chain *chain = context;
  if (chain->specialized && step->module->version < conversion->specializable_from) return false;
  const Table types = numeric_table();
  for (size_t i = 0; i < types.count; i++) {
    if (can_give(step, chain, conversion->opcode, (const char *const *)types.rows + i)) return true;
  }
  return false;
}

static bool extend_chain(Step *step, Conversion *message, Chain *chain) {
  const ConversionRow *row =
      pick_row(step, &message->opcode, TABLE(conversions), is_next_conversion, chain);
  if (!row) return false;
  chain->opcodes[chain->count] = row->opcode;
  const void *type = pick_row(step, &message->type, numeric_table(), is_next_type, chain);
  if (!type) return false;
  convert(row->opcode, chain->values[chain->count], numeric_in_row(type),
          &chain->values[chain->count + 1]);
  chain->count++;
  return true;
}

static bool can_start_chain(const Step *step, const void *row, const void *only_scalars) {
  const Numeric numeric = numeric_in_row(row);
  return total_width(numeric) <= 64 && is_usable(step->module, numeric) &&
         (numeric.components == 1 || !only_scalars);
}

static uint64_t draw_lanes(Random *random, Numeric numeric) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < numeric.components; i++) {
    Value lane = random_literal(random, numeric);
    if (is_integer(numeric) && random_chance(random, 30)) lane = literal_value(numeric, -lane.bits);
    bits |= lane.bits << i * numeric.width;
  }
  return bits;
}

static bool ends_in_integer(const Chain *chain) {
  const Numeric last = chain->values[chain->count].numeric;
  return chain->count && is_integer(last) && last.components == 1;
}

static bool pick_chain(Step *step, Message *message, Chain *chain) {
  *chain = (Chain){.specialized = pick_flag(step, &message->specialized, 15)};
  const void *type = pick_row(step, &message->type, numeric_table(), can_start_chain,
                              by_chance(step, 50) ? chain : NULL);
  if (!type) return false;
  const Numeric first = numeric_in_row(type);
  if (is_generating(step)) {
    message->bits = draw_lanes(step->random, first);
    message->n_conversion = MAX_CONVERSIONS;
    message->conversion = arena_allocate(step->arena, MAX_CONVERSIONS * sizeof(Conversion *));
  }
  chain->values[0] = (Packed){first, message->bits & width_mask(total_width(first))};
  if (!keeps_its_bits(chain->values[0])) return refuse(step, &message->bits);
  if (message->n_conversion > MAX_CONVERSIONS) return refuse(step, &message->conversion);
  for (size_t i = 0; i < message->n_conversion; i++) {
    if (is_generating(step)) message->conversion[i] = NEW_MESSAGE(conversion, step->arena);
    if (!extend_chain(step, message->conversion[i], chain)) {
      return refuse(step, &message->conversion);
    }
    if (ends_in_integer(chain) && by_chance(step, 70)) message->n_conversion = i + 1;
  }
  return ends_in_integer(chain) || refuse(step, &message->conversion);
}

static Id declare_packed(Module *module, Packed value, bool specialized) {
  const Numeric scalar = {value.numeric.kind, value.numeric.width, 1};
  Operand lanes[MAX_SIZE] = {{0}};
  for (uint32_t i = 0; i < value.numeric.components; i++) {
    lanes[i] =
        ID((specialized ? declare_special : intern_constant)(module, scalar, lane_of(value, i)));
  }
  if (value.numeric.components == 1) return lanes[0].word;
  return declare_global(module, specialized ? SpvOpSpecConstantComposite : SpvOpConstantComposite,
                        intern_numeric(module, value.numeric),
                        (Operands){lanes, value.numeric.components});
}

/* From an integer scalar of any width that holds `bits`. */
static Id build_constant_from_integer(Step *step, Builder *builder, Id value, uint64_t bits,
                                      Id constant) {
  const Numeric own = numeric_of(step->module, value);
  const Numeric fitting = {own.kind, numeric_of(step->module, constant).width, 1};
  if (own.width != fitting.width) {
    if (own.kind == SIGNED) bits = (uint64_t)sign_extend(bits, own.width);
    value = build(builder, own.kind == SIGNED ? SpvOpSConvert : SpvOpUConvert,
                  intern_numeric(step->module, fitting), OPERANDS(ID(value)));
  }
  return build_constant_from(step, builder, value, bits & width_mask(fitting.width), constant);
}

Id build_by_conversions(Step *step, Message *message, Builder *builder, Id constant) {
  Module *module = step->module;
  Chain chain;
  if (!pick_chain(step, message, &chain)) return 0;

  Builder converter = chain.specialized ? specializer(module) : *builder;
  Id value = declare_packed(module, chain.values[0], chain.specialized);
  for (uint32_t i = 0; i < chain.count; i++) {
    const Operand operands[] = {ID(value), LITERAL(chain.values[i].numeric.components - 1)};
    value = build(&converter, chain.opcodes[i], intern_numeric(module, chain.values[i + 1].numeric),
                  (Operands){operands, chain.opcodes[i] == SpvOpCompositeExtract ? 2 : 1});
    /* That also keeps inexact rewrites away from the floats. */
    facts_mark_defined(step->facts, value);
  }
  return build_constant_from_integer(step, builder, value, chain.values[chain.count].bits,
                                     constant);
}

/* Products. */

/* A matrix of small whole numbers. One of a single row or column is a vector or a scalar. */
typedef struct {
  uint32_t rows, columns;
  uint32_t entries[MAX_SIZE][MAX_SIZE]; /* By column. */
} Factor;

static Factor unpack_factor(uint32_t rows, uint32_t columns, uint32_t bits, bool transposed) {
  static const uint32_t numbers[] = {0, 1, 2, 3};
  Factor factor = {transposed ? columns : rows, transposed ? rows : columns};
  for (uint32_t i = 0; i < rows * columns; i++) {
    const uint32_t row = i % rows;
    const uint32_t column = i / rows;
    factor.entries[transposed ? row : column][transposed ? column : row] =
        numbers[bits >> (8 * column + 2 * row) & 3];
  }
  return factor;
}

static Id intern_shape(Module *module, Numeric scalar, uint32_t rows, uint32_t columns) {
  const bool is_matrix = rows > 1 && columns > 1;
  scalar.components = is_matrix ? rows : rows * columns;
  const Id vector = intern_numeric(module, scalar);
  return is_matrix ? intern_type(module, SpvOpTypeMatrix, OPERANDS(ID(vector), LITERAL(columns)))
                   : vector;
}

static Id intern_fixed(Module *module, Numeric scalar, int64_t fixed) {
  uint64_t bits = 0;
  encode_float(fixed, scalar.width, &bits);
  return intern_constant(module, scalar, bits);
}

/* Declares the block of a factor that starts at `row` and `column`. */
static Id declare_block(Module *module, Numeric scalar, const Factor *factor, uint32_t row,
                        uint32_t column, uint32_t rows, uint32_t columns, bool nulls) {
  const Id type = intern_shape(module, scalar, rows, columns);
  uint32_t sum = 0;
  for (uint32_t i = 0; i < rows * columns; i++) {
    sum += factor->entries[column + i / rows][row + i % rows];
  }
  if (nulls && !sum) return intern_null(module, type);
  if (rows * columns == 1) return intern_fixed(module, scalar, (int64_t)sum << POINT);
  Operand parts[MAX_SIZE];
  const uint32_t count = columns > 1 ? columns : rows;
  for (uint32_t i = 0; i < count; i++) {
    parts[i] =
        ID(columns > 1 ? declare_block(module, scalar, factor, row, column + i, rows, 1, nulls)
                       : declare_block(module, scalar, factor, row + i, column, 1, 1, nulls));
  }
  return declare_global(module, SpvOpConstantComposite, type, (Operands){parts, count});
}

static Id declare_factor(Module *module, Numeric scalar, Factor factor, bool nulls) {
  return declare_block(module, scalar, &factor, 0, 0, factor.rows, factor.columns, nulls);
}

static bool has_left_matrix(const Product *product) {
  return product->rows > 1 && product->inner > 1;
}

static Id build_left(Builder *builder, const Product *product, Numeric scalar) {
  Module *module = builder->module;
  const Id type = intern_shape(module, scalar, product->rows, product->inner);
  Id left = declare_factor(
      module, scalar,
      unpack_factor(product->rows, product->inner, product->left, product->transposed),
      product->nulls);
  if (product->transposed) left = build(builder, SpvOpTranspose, type, OPERANDS(ID(left)));
  if (!product->doubled) return left;
  const Id two = intern_fixed(module, scalar, 2 << POINT);
  return build(builder, SpvOpMatrixTimesScalar, type, OPERANDS(ID(left), ID(two)));
}

static Id build_product(Builder *builder, const Product *product, Numeric scalar) {
  /* By whether the inner size, the rows and the columns are more than 1. */
  static const SpvOp opcodes[2][2][2] = {
      {{SpvOpFMul, SpvOpVectorTimesScalar}, {SpvOpVectorTimesScalar, SpvOpOuterProduct}},
      {{SpvOpDot, SpvOpVectorTimesMatrix}, {SpvOpMatrixTimesVector, SpvOpMatrixTimesMatrix}}};
  Module *module = builder->module;
  const Id left = build_left(builder, product, scalar);
  const Id right = declare_factor(
      module, scalar, unpack_factor(product->inner, product->columns, product->right, false),
      product->nulls);
  const bool swapped = product->inner == 1 && product->rows == 1;
  return build(builder, opcodes[product->inner > 1][product->rows > 1][product->columns > 1],
               intern_shape(module, scalar, product->rows, product->columns),
               OPERANDS(ID(swapped ? right : left), ID(swapped ? left : right)));
}

static uint32_t entry_of_product(const Product *product, uint32_t row, uint32_t column) {
  const Factor left = unpack_factor(product->rows, product->inner, product->left, false);
  const Factor right = unpack_factor(product->inner, product->columns, product->right, false);
  uint32_t sum = 0;
  for (uint32_t i = 0; i < product->inner; i++) {
    sum += left.entries[i][row] * right.entries[column][i];
  }
  return product->doubled ? 2 * sum : sum;
}

static uint32_t draw_size(Random *random) {
  return random_chance(random, 35) ? 1 : 2 + random_below(random, MAX_SIZE - 1);
}

/* Often all of it is zero, or a column is. */
static uint32_t draw_entries(Random *random) {
  static const uint32_t masks[] = {0, 0, 0xFFFFFF00, 0xFFFF00FF, UINT32_MAX};
  const uint32_t mask = RANDOM_ITEM(random, masks);
  return (uint32_t)random_bits(random) & mask;
}

static Product *draw_product(Step *step) {
  Product *product = NEW_MESSAGE(product, step->arena);
  product->rows = draw_size(step->random);
  product->inner = draw_size(step->random);
  product->columns = draw_size(step->random);
  product->left = draw_entries(step->random);
  product->right = draw_entries(step->random);
  product->nulls = by_chance(step, 70);
  product->transposed = has_left_matrix(product) && by_chance(step, 20);
  product->doubled = has_left_matrix(product) && by_chance(step, 20);
  product->position = random_below(step->random, product->rows * product->columns);
  return product;
}

static bool is_valid_product(const Module *module, const Product *product) {
  return product && has_capability(module, SpvCapabilityMatrix) && product->rows - 1 < MAX_SIZE &&
         product->inner - 1 < MAX_SIZE && product->columns - 1 < MAX_SIZE &&
         (has_left_matrix(product) || !(product->transposed || product->doubled));
}

static bool is_float_scalar(const Step *step, const void *row, const void *context) {
  (void)context;
  const Numeric numeric = numeric_in_row(row);
  return numeric.kind == FLOATING && numeric.components == 1 && is_usable(step->module, numeric);
}

Id build_by_product(Step *step, Message *message, Builder *builder, Id constant) {
  Module *module = step->module;
  const void *type = pick_row(step, &message->type, numeric_table(), is_float_scalar, NULL);
  if (is_generating(step)) message->product = draw_product(step);
  const Product *product = message->product;
  if (!type || !(is_valid_product(module, product) || refuse(step, &message->product))) return 0;

  const Numeric scalar = numeric_in_row(type);
  const uint32_t row = product->position % product->rows;
  const uint32_t column = product->position / product->rows % product->columns;
  Path path = product->rows > 1 ? path_to(row) : (Path){0};
  if (product->columns > 1) path_prepend(&path, column);
  const Id entry = build_extract(builder, build_product(builder, product, scalar), path);
  /* With a half added, no rounding can change the whole part. */
  const Id half = intern_fixed(module, scalar, 1 << (POINT - 1));
  const Id sum = build(builder, SpvOpFAdd, type_of(module, entry), OPERANDS(ID(entry), ID(half)));
  const Id whole = build(builder, SpvOpConvertFToU, intern_numeric(module, U32), OPERANDS(ID(sum)));
  return build_constant_from_integer(step, builder, whole, entry_of_product(product, row, column),
                                     constant);
}
