/* Any operation at all, whose result replaces an operand that does not matter. */
#include <string.h>

#include "ir/grammar.h"
#include "ir/intern.h"
#include "transforms/kinds.h"
#include "transforms/values/identities.h"
#include "transforms/values/operand_rules.h"
#include "transforms/values/operations.h"
#include "transforms/values/substitute.h"

enum { MAX_OPERANDS = 4, FOR_UNSIGNED = 1 << UNSIGNED };
/* Defined operands give a defined result, so it may run. And: the result must be a scalar. */
enum { TOTAL = 1 << 8, SCALAR = 1 << 9 };

/* A letter for each operand, which has the lanes of the result unless it says otherwise.
 *
 *   t  the result's type         i  an integer of the result's width   w  t in another width
 *   b  a boolean                 I  a 32-bit integer                   F  a 32-bit float
 *   s  one lane of t             v  t with three lanes                 n  one lane of I
 *   2  F with two lanes          4  F with four lanes                                          */
typedef struct {
  Operation first, last;
  const char *operands;
  uint32_t flags; /* Among them, what the result may be. */
} Signature;

static const Signature signatures[] = {
    {ONE(Undef), "", FOR_NUMERICS},
    {ONE(Select), "btt", FOR_NUMERICS | TOTAL},

    {ONE(SNegate), "i", FOR_INTEGERS | TOTAL},
    {ONE(IAdd), "ii", FOR_INTEGERS | TOTAL},
    {ONE(ISub), "ii", FOR_INTEGERS | TOTAL},
    {ONE(IMul), "ii", FOR_INTEGERS | TOTAL},
    {ONE(UDiv), "tt", FOR_UNSIGNED},
    {ONE(UMod), "tt", FOR_UNSIGNED},
    {ONE(SDiv), "ii", FOR_INTEGERS},
    {RANGE(SRem, SMod), "ii", FOR_INTEGERS},
    {RANGE(ShiftRightLogical, ShiftLeftLogical), "iI", FOR_INTEGERS},
    {RANGE(BitwiseOr, BitwiseAnd), "ii", FOR_INTEGERS | TOTAL},
    {ONE(Not), "i", FOR_INTEGERS | TOTAL},
    {ONE(BitFieldInsert), "ttnn", FOR_INTEGERS},
    {RANGE(BitFieldSExtract, BitFieldUExtract), "tnn", FOR_INTEGERS},
    {RANGE(BitReverse, BitCount), "t", FOR_INTEGERS | TOTAL},
    {ONE(ConvertFToU), "F", FOR_UNSIGNED},
    {ONE(ConvertFToS), "F", FOR_INTEGERS},
    {ONE(UConvert), "w", FOR_UNSIGNED | TOTAL},
    {ONE(SConvert), "w", FOR_INTEGERS | TOTAL},
    {GLSL(SAbs), "i", FOR_INTEGERS},
    {GLSL(SSign), "i", FOR_INTEGERS | TOTAL},
    {GLSL_RANGE(UMin, SMin), "ii", FOR_INTEGERS | TOTAL},
    {GLSL_RANGE(UMax, SMax), "ii", FOR_INTEGERS | TOTAL},
    {GLSL_RANGE(UClamp, SClamp), "iii", FOR_INTEGERS},
    {GLSL_RANGE(FindILsb, FindUMsb), "i", FOR_INTEGERS | TOTAL},
    {GLSL_RANGE(PackSnorm4x8, PackUnorm4x8), "4", FOR_INTEGERS | SCALAR},
    {GLSL_RANGE(PackSnorm2x16, PackHalf2x16), "2", FOR_INTEGERS | SCALAR},

    {RANGE(IsNan, IsInf), "F", FOR_BOOLEANS},
    {RANGE(LogicalEqual, LogicalAnd), "tt", FOR_BOOLEANS | TOTAL},
    {ONE(LogicalNot), "t", FOR_BOOLEANS | TOTAL},
    {RANGE(Any, All), "v", FOR_BOOLEANS | SCALAR | TOTAL},
    {RANGE(IEqual, SLessThanEqual), "II", FOR_BOOLEANS | TOTAL},
    {RANGE(FOrdEqual, FUnordGreaterThanEqual), "FF", FOR_BOOLEANS | TOTAL},

    {ONE(FNegate), "t", FOR_FLOATS | TOTAL},
    {ONE(FAdd), "tt", FOR_FLOATS},
    {ONE(FSub), "tt", FOR_FLOATS},
    {ONE(FMul), "tt", FOR_FLOATS},
    {ONE(FDiv), "tt", FOR_FLOATS},
    {RANGE(FRem, FMod), "tt", FOR_FLOATS},
    {ONE(Dot), "vv", FOR_FLOATS | SCALAR},
    {RANGE(ConvertSToF, ConvertUToF), "I", FOR_FLOATS},
    {ONE(FConvert), "w", FOR_FLOATS},
    {ONE(QuantizeToF16), "t", FOR_FLOATS},
    {ONE(Bitcast), "i", FOR_FLOATS},
    {GLSL_RANGE(Round, FAbs), "t", FOR_FLOATS},
    {GLSL(FSign), "t", FOR_FLOATS},
    {GLSL_RANGE(Floor, Atanh), "t", FOR_FLOATS},
    {GLSL_RANGE(Atan2, Pow), "tt", FOR_FLOATS},
    {GLSL_RANGE(Exp, InverseSqrt), "t", FOR_FLOATS},
    {GLSL(FMin), "tt", FOR_FLOATS},
    {GLSL(FMax), "tt", FOR_FLOATS},
    {GLSL(FClamp), "ttt", FOR_FLOATS},
    {GLSL(FMix), "ttt", FOR_FLOATS},
    {GLSL(Step), "tt", FOR_FLOATS},
    {GLSL_RANGE(SmoothStep, Fma), "ttt", FOR_FLOATS},
    {GLSL(Ldexp), "tI", FOR_FLOATS},
    {GLSL(Length), "v", FOR_FLOATS | SCALAR},
    {GLSL(Distance), "vv", FOR_FLOATS | SCALAR},
    {GLSL(Normalize), "t", FOR_FLOATS},
    {GLSL(FaceForward), "ttt", FOR_FLOATS},
    {GLSL(Reflect), "tt", FOR_FLOATS},
    {GLSL(Refract), "tts", FOR_FLOATS},
    {GLSL_RANGE(NMin, NMax), "tt", FOR_FLOATS},
    {GLSL(NClamp), "ttt", FOR_FLOATS},
};

/* For an integer of either signedness, this is one of the two. */
static Numeric type_of_letter(const Module *module, char letter, Numeric result) {
  const Numeric wide = {result.kind, 64, result.lanes};
  switch (letter) {
    case 'i': return is_integer(result) ? result : with_kind(result, UNSIGNED);
    case 'w':
      result.width = result.width != 32 ? 32 : is_usable(module, wide) ? 64 : 16;
      return result;
    case 'b': return with_kind(result, BOOLEAN);
    case 'I': return (Numeric){UNSIGNED, 32, result.lanes};
    case 'F': return (Numeric){FLOATING, 32, result.lanes};
    case 's': return (Numeric){result.kind, result.width, 1};
    case 'v': return (Numeric){result.kind, result.width, 3};
    case 'n': return U32;
    case 't': return result;
    default: return (Numeric){FLOATING, 32, (uint32_t)(letter - '0')};
  }
}

/* Null unless the operation can give such a result there. */
static const Signature *signature_of(const Module *module, Operation operation, Numeric result,
                                     Place place) {
  for (const Signature *row = signatures; row < signatures + LENGTH(signatures); row++) {
    if (operation < row->first || operation > row->last) continue;
    bool fits = (row->flags & 1U << result.kind) && (place.dead || (row->flags & TOTAL)) &&
                (result.lanes == 1 || !(row->flags & SCALAR)) &&
                has_operation(module, operation, result);
    for (const char *letter = row->operands; fits && *letter; letter++) {
      fits = is_usable(module, type_of_letter(module, *letter, result));
    }
    return fits ? row : NULL;
  }
  return NULL;
}

static const Signature *pick_operation(Step *step, char **field, Numeric result, Place place,
                                       Operation *operation) {
  if (!is_generating(step)) {
    const bool extended = enumerant_value(glsl_names, *field, operation);
    if (!extended && !enumerant_value(opcode_names, *field, operation)) return NULL;
    *operation += extended ? FIRST_EXTENDED : 0;
    return signature_of(step->module, *operation, result, place);
  }
  Shuffle shuffle = shuffle_start(step->random, LENGTH(signatures));
  for (uint32_t i = 0; shuffle_next(&shuffle, &i);) {
    const Signature *row = &signatures[i];
    *operation = row->first + random_below(step->random, row->last - row->first + 1);
    if (!signature_of(step->module, *operation, result, place)) continue;
    const Enumerant *names = *operation >= FIRST_EXTENDED ? glsl_names : opcode_names;
    *field = arena_string(step->arena, enumerant_name(names, *operation % FIRST_EXTENDED));
    return row;
  }
  return NULL;
}

typedef struct {
  Numeric numeric;
  bool either_sign;
  Id replaced;
} Wanted;

static bool is_operand(const Step *step, Place place, Value value, const void *context) {
  const Wanted *wanted = context;
  return (is_same_numeric(value.numeric, wanted->numeric) ||
          (wanted->either_sign &&
           is_same_numeric(with_other_sign(value.numeric), wanted->numeric))) &&
         is_harmless_data(step, place, value, NULL);
}

/* So that the code behind it stays in use. */
static bool is_replaced(const Step *step, Place place, Value value, const void *context) {
  (void)step;
  (void)place;
  return value.id == ((const Wanted *)context)->replaced;
}

/* Constants at which a folder that computes on the host may trap or overflow. */
static Value awkward_literal(Random *random, Numeric numeric) {
  const uint64_t sign = width_mask(numeric.width) / 2 + 1;
  const uint64_t largest = sign - 1 - ((uint64_t)1 << fraction_width(numeric.width));
  const uint64_t integers[] = {0, 0, sign, sign, UINT64_MAX, UINT64_MAX, numeric.width, 65};
  const uint64_t floats[] = {0, sign, 1, largest, sign | largest};
  return literal_value(numeric, numeric.kind == FLOATING ? RANDOM_ITEM(random, floats)
                                                         : RANDOM_ITEM(random, integers));
}

static bool pick_operands(Step *step, AddOperation *message, Use use, Place place,
                          const char *letters, Value *values) {
  const size_t count = strlen(letters);
  const bool awkward = place.dead && by_chance(step, 30);
  if (is_generating(step)) {
    message->n_operand = count;
    message->operand = arena_allocate(step->arena, MAX_OPERANDS * sizeof(Reference *));
    if (place.dead && by_chance(step, 10)) message->undefined = 1U << random_below(step->random, 2);
  }
  if (message->undefined && !place.dead) return refuse(step, &message->undefined);
  for (size_t i = 0; i < count && message->n_operand == count; i++) {
    const Numeric numeric =
        type_of_letter(step->module, letters[i], numeric_of(step->module, use.id));
    const Wanted wanted = {numeric, strchr("iIn", letters[i]) != NULL, use.id};
    const ValueRule rule = {.literal = numeric,
                            .accepts = is_operand,
                            .prefers = i ? NULL : is_replaced,
                            .context = &wanted};
    if (awkward) {
      values[i] = awkward_literal(step->random, numeric);
      refer_to_value(step, &message->operand[i], values[i]);
    } else if (!pick_value(step, &message->operand[i], place, rule, &values[i])) {
      return refuse(step, &message->operand);
    }
  }
  return message->n_operand == count || refuse(step, &message->operand);
}

/* Not an index, which might fold to an invalid constant, nor where a synonym would become false. */
static bool takes_any_value(const Step *step, Use use) {
  const Module *module = step->module;
  if (!numeric_of(module, use.id).kind) return false;
  return (use.place.dead ? !operand_rule(module, use.user, use.index).keeps_negatives &&
                               !facts_about(step->facts, result_at(module, use.user)).number
                         : is_irrelevant_use(step, use)) &&
         takes_computed_value(step, use);
}

bool add_operation(Step *step, AddOperation *message) {
  Module *module = step->module;
  Use use;
  Operation operation = 0;
  Value values[MAX_OPERANDS] = {{0}};
  if (!pick_use(step, &message->use, takes_any_value, NULL, &use)) return false;
  const Place place = place_for_substitute(step, use);
  const Signature *signature =
      pick_operation(step, &message->operation, numeric_of(module, use.id), place, &operation);
  if (!signature) return refuse(step, &message->operation);
  if (!pick_operands(step, message, use, place, signature->operands, values)) return false;

  Builder builder = builder_at(step, place);
  Operand operands[MAX_OPERANDS];
  const uint32_t count = (uint32_t)message->n_operand;
  for (uint32_t i = 0; i < count; i++) {
    operands[i] = ID(message->undefined >> i & 1
                         ? declare_global(module, SpvOpUndef,
                                          intern_numeric(module, values[i].numeric), NO_OPERANDS)
                         : value_id(step, values[i]));
  }
  const Id result =
      build_operation(&builder, operation, type_of(module, use.id), (Operands){operands, count});
  replace_operand(module, use.user, use.index, result);
  if (!place.dead) facts_mark_irrelevant(step->facts, result);
  return true;
}
