#include "transforms/core/expression.h"

#include <assert.h>
#include <string.h>

#include "ir/declarations.h"
#include "ir/intern.h"

/* An instruction that is yet to be made. */
typedef struct {
  Operation operation;
  Id type;
  Operand operands[6];
  uint32_t count;
} Term;

static void prepend(Term *term, Operand operand) {
  assert(term->count < LENGTH(term->operands));
  memmove(term->operands + 1, term->operands, term->count++ * sizeof operand);
  term->operands[0] = operand;
}

static Id emit(Builder *builder, Term term, bool specialized, Handle replaces) {
  Module *module = builder->module;
  const bool extended = term.operation >= FIRST_EXTENDED;
  if (extended) prepend(&term, LITERAL(term.operation % FIRST_EXTENDED));
  if (extended) prepend(&term, ID(import_glsl(module)));
  const SpvOp opcode = extended ? SpvOpExtInst : (SpvOp)term.operation;
  const Operands operands = {term.operands, term.count};
  Builder target = specialized ? specializer(module) : *builder;
  if (!replaces) return build(&target, opcode, term.type, operands);
  module_rewrite(module, replaces, opcode, term.type, operands);
  return result_at(module, replaces);
}

/* Operators. */

typedef enum {
  GIVES_EITHER_SIGN, /* The type of its first operand, but for integers that of x in either
                        signedness. */
  GIVES_TYPE_OF_X,   /* In either signedness, as the outermost operation. */
  GIVES_SAME,        /* The type that its data operands must share. */
  GIVES_UNSIGNED,    /* The same, and that is unsigned. */
  GIVES_BOOLEAN,
  GIVES_RECAST,
  GIVES_CONVERSION,
  GIVES_LOW, /* A member of the pair that extended arithmetic gives. */
  GIVES_HIGH,
} Gives;

/* SPIR-V's group operations, plus 1. */
typedef enum { NO_GROUPING, REDUCE, INCLUSIVE_SCAN, EXCLUSIVE_SCAN, CLUSTERS_OF_ONE } Grouping;

typedef struct {
  const char *name;
  Gives gives;
  Operation operation, logical;
  Numeric to; /* Of a conversion. It gets the components of x. */
  bool partial, scalar;
  bool precise; /* It has NoContraction. */
  SpvCapability needs;
  Grouping grouping;
} Operator;

#define IN_GROUP(operation, how)                                                    \
  SpvOpGroupNonUniform##operation, .needs = SpvCapabilityGroupNonUniformArithmetic, \
                                   .grouping = (how)

static const Operator operators[] = {
    {"add", GIVES_EITHER_SIGN, SpvOpIAdd},
    {"sub", GIVES_EITHER_SIGN, SpvOpISub},
    {"mul", GIVES_EITHER_SIGN, SpvOpIMul},
    {"neg", GIVES_EITHER_SIGN, SpvOpSNegate},
    {"and", GIVES_EITHER_SIGN, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    {"or", GIVES_EITHER_SIGN, SpvOpBitwiseOr, SpvOpLogicalOr},
    {"xor", GIVES_EITHER_SIGN, SpvOpBitwiseXor, SpvOpLogicalNotEqual},
    {"not", GIVES_EITHER_SIGN, SpvOpNot, SpvOpLogicalNot},
    {"shl", GIVES_EITHER_SIGN, SpvOpShiftLeftLogical},
    {"shr", GIVES_EITHER_SIGN, SpvOpShiftRightLogical},
    {"sar", GIVES_EITHER_SIGN, SpvOpShiftRightArithmetic},
    {"sdiv", GIVES_EITHER_SIGN, SpvOpSDiv, .partial = true},
    {"srem", GIVES_EITHER_SIGN, SpvOpSRem, .partial = true},
    {"smod", GIVES_EITHER_SIGN, SpvOpSMod, .partial = true},
    {"udiv", GIVES_UNSIGNED, SpvOpUDiv, .partial = true},
    {"umod", GIVES_UNSIGNED, SpvOpUMod, .partial = true},
    {"add_carry", GIVES_UNSIGNED, SpvOpIAddCarry},
    {"sub_borrow", GIVES_UNSIGNED, SpvOpISubBorrow},
    {"umul_extended", GIVES_UNSIGNED, SpvOpUMulExtended},
    {"smul_extended", GIVES_SAME, SpvOpSMulExtended},
    {"low", GIVES_LOW, SpvOpCompositeExtract},
    {"high", GIVES_HIGH, SpvOpCompositeExtract},
    {"count", GIVES_EITHER_SIGN, SpvOpBitCount},
    {"reverse", GIVES_SAME, SpvOpBitReverse},
    {"insert", GIVES_SAME, SpvOpBitFieldInsert, .scalar = true},
    {"sextract", GIVES_SAME, SpvOpBitFieldSExtract, .scalar = true},
    {"uextract", GIVES_SAME, SpvOpBitFieldUExtract, .scalar = true},
    {"abs", GIVES_EITHER_SIGN, EXTENDED(SAbs)},
    {"sign", GIVES_EITHER_SIGN, EXTENDED(SSign)},
    {"smin", GIVES_EITHER_SIGN, EXTENDED(SMin)},
    {"smax", GIVES_EITHER_SIGN, EXTENDED(SMax)},
    {"umin", GIVES_EITHER_SIGN, EXTENDED(UMin)},
    {"umax", GIVES_EITHER_SIGN, EXTENDED(UMax)},
    {"sclamp", GIVES_EITHER_SIGN, EXTENDED(SClamp), .partial = true},
    {"uclamp", GIVES_EITHER_SIGN, EXTENDED(UClamp), .partial = true},
    {"lsb", GIVES_EITHER_SIGN, EXTENDED(FindILsb)},
    {"smsb", GIVES_EITHER_SIGN, EXTENDED(FindSMsb)},
    {"umsb", GIVES_EITHER_SIGN, EXTENDED(FindUMsb)},
    {"fadd", GIVES_SAME, SpvOpFAdd},
    {"fsub", GIVES_SAME, SpvOpFSub},
    {"precise_add", GIVES_SAME, SpvOpFAdd, .precise = true, .needs = SpvCapabilityShader},
    {"precise_sub", GIVES_SAME, SpvOpFSub, .precise = true, .needs = SpvCapabilityShader},
    {"fmul", GIVES_SAME, SpvOpFMul},
    {"fdiv", GIVES_SAME, SpvOpFDiv},
    {"fneg", GIVES_SAME, SpvOpFNegate},
    {"fmin", GIVES_SAME, EXTENDED(FMin)},
    {"fmax", GIVES_SAME, EXTENDED(FMax)},
    {"fma", GIVES_SAME, EXTENDED(Fma)},
    {"mix", GIVES_SAME, EXTENDED(FMix)},
    {"cast", GIVES_TYPE_OF_X, SpvOpBitcast},
    {"recast", GIVES_RECAST, SpvOpBitcast},
    {"u8", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 8}},
    {"u16", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 16}},
    {"u64", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 64}},
    {"s64", GIVES_CONVERSION, SpvOpSConvert, .to = {UNSIGNED, 64}},
    {"f16", GIVES_CONVERSION, SpvOpConvertSToF, .to = {FLOATING, 16}},
    {"f32", GIVES_CONVERSION, SpvOpConvertSToF, .to = {FLOATING, 32}},
    {"f64", GIVES_CONVERSION, SpvOpConvertSToF, .to = {FLOATING, 64}},
    {"resize", GIVES_TYPE_OF_X, SpvOpSConvert},
    {"truncate", GIVES_TYPE_OF_X, SpvOpConvertFToS, .partial = true},
    {"copy", GIVES_SAME, SpvOpCopyObject},
    {"select", GIVES_SAME, SpvOpSelect},
    {"eq", GIVES_BOOLEAN, SpvOpIEqual, SpvOpLogicalEqual},
    {"ne", GIVES_BOOLEAN, SpvOpINotEqual, SpvOpLogicalNotEqual},
    {"ult", GIVES_BOOLEAN, SpvOpULessThan},
    {"uge", GIVES_BOOLEAN, SpvOpUGreaterThanEqual},
    {"slt", GIVES_BOOLEAN, SpvOpSLessThan},
    {"sge", GIVES_BOOLEAN, SpvOpSGreaterThanEqual},
    {"flt", GIVES_BOOLEAN, SpvOpFOrdLessThan},
    {"group_all", GIVES_SAME, SpvOpGroupNonUniformAll, .scalar = true,
     .needs = SpvCapabilityGroupNonUniformVote},
    {"group_first", GIVES_SAME, SpvOpGroupNonUniformBroadcastFirst,
     .needs = SpvCapabilityGroupNonUniformBallot},
    {"group_or", GIVES_SAME, IN_GROUP(BitwiseOr, REDUCE)},
    {"group_and", GIVES_SAME, IN_GROUP(BitwiseAnd, REDUCE)},
    {"group_add", GIVES_SAME, IN_GROUP(IAdd, REDUCE)},
    {"group_umin", GIVES_UNSIGNED, IN_GROUP(UMin, REDUCE)},
    {"group_smax", GIVES_SAME, IN_GROUP(SMax, REDUCE)},
    {"inclusive_smin", GIVES_SAME, IN_GROUP(SMin, INCLUSIVE_SCAN)},
    {"inclusive_umax", GIVES_UNSIGNED, IN_GROUP(UMax, INCLUSIVE_SCAN)},
    {"exclusive_mul", GIVES_SAME, IN_GROUP(IMul, EXCLUSIVE_SCAN)},
    {"exclusive_xor", GIVES_SAME, IN_GROUP(BitwiseXor, EXCLUSIVE_SCAN)},
    {"cluster_add", GIVES_SAME, SpvOpGroupNonUniformIAdd,
     .needs = SpvCapabilityGroupNonUniformClustered, .grouping = CLUSTERS_OF_ONE},
    {"shuffle_xor_0", GIVES_SAME, SpvOpGroupNonUniformShuffleXor,
     .needs = SpvCapabilityGroupNonUniformShuffle},
    {"shuffle_up_0", GIVES_SAME, SpvOpGroupNonUniformShuffleUp,
     .needs = SpvCapabilityGroupNonUniformShuffleRelative},
    {"same", GIVES_EITHER_SIGN},
    {"opposite", GIVES_BOOLEAN},
    {"mirrored", GIVES_BOOLEAN},
};

/* Two comparisons of which exactly one holds, and two that agree if the operands are swapped. Each
 * list ends with OpNop. */
static const SpvOp opposites[][2] = {
    {SpvOpLogicalEqual, SpvOpLogicalNotEqual},
    {SpvOpIEqual, SpvOpINotEqual},
    {SpvOpULessThan, SpvOpUGreaterThanEqual},
    {SpvOpSLessThan, SpvOpSGreaterThanEqual},
    {SpvOpUGreaterThan, SpvOpULessThanEqual},
    {SpvOpSGreaterThan, SpvOpSLessThanEqual},
    {SpvOpFOrdEqual, SpvOpFUnordNotEqual},
    {SpvOpFUnordEqual, SpvOpFOrdNotEqual},
    {SpvOpFOrdLessThan, SpvOpFUnordGreaterThanEqual},
    {SpvOpFUnordLessThan, SpvOpFOrdGreaterThanEqual},
    {SpvOpFOrdGreaterThan, SpvOpFUnordLessThanEqual},
    {SpvOpFUnordGreaterThan, SpvOpFOrdLessThanEqual},
    {SpvOpNop},
};
static const SpvOp mirrors[][2] = {
    {SpvOpULessThan, SpvOpUGreaterThan},
    {SpvOpSLessThan, SpvOpSGreaterThan},
    {SpvOpULessThanEqual, SpvOpUGreaterThanEqual},
    {SpvOpSLessThanEqual, SpvOpSGreaterThanEqual},
    {SpvOpFOrdLessThan, SpvOpFOrdGreaterThan},
    {SpvOpFUnordLessThan, SpvOpFUnordGreaterThan},
    {SpvOpFOrdLessThanEqual, SpvOpFOrdGreaterThanEqual},
    {SpvOpFUnordLessThanEqual, SpvOpFUnordGreaterThanEqual},
    {SpvOpNop},
};

/* The operation itself if it has none. */
static Operation partner(const SpvOp (*pair)[2], Operation operation) {
  for (; (*pair)[0] != SpvOpNop; pair++) {
    if ((*pair)[0] == operation || (*pair)[1] == operation) return (*pair)[(*pair)[0] == operation];
  }
  return operation;
}

/* Reading the text. */

static size_t word_length(const char *word) { return strcspn(word, "(), ;="); }

static const char *next_word(const char *word) {
  word += word_length(word);
  return word + strspn(word, "(), ;=");
}

#define FOR_EACH_WORD(word, text) for (const char *word = (text); *word; word = next_word(word))

static const Operator *operator_at(const char *word) {
  const size_t length = word_length(word);
  for (size_t i = 0; word[length] == '(' && i < LENGTH(operators); i++) {
    const char *name = operators[i].name;
    if (*name == *word && strncmp(name, word, length) == 0 && !name[length]) return &operators[i];
  }
  return NULL;
}

/* The next mention of a letter; null if there is none. */
static const char *find_letter(const char *text, char letter) {
  FOR_EACH_WORD (word, text) {
    if (word[*word == '-'] == letter && word_length(word + (*word == '-')) == 1) return word;
  }
  return NULL;
}

static const char *clause_around(const char *text, const char *word) {
  while (word > text && *word != ';') word--;
  return *word == ';' ? word + strlen("; ") : text;
}

bool expression_uses(const char *text, char letter) { return find_letter(text, letter) != NULL; }

bool expression_reads_once(const char *text, char letter) {
  const char *first = find_letter(text, letter);
  return !first || (!strchr(first, ';') && !find_letter(next_word(first), letter));
}

bool expression_is_total_in(const char *text, char letter) {
  const char *first = find_letter(text, letter);
  FOR_EACH_WORD (word, first ? clause_around(text, first) : "") {
    const Operator *found = operator_at(word);
    if (found && found->partial) return false;
  }
  return true;
}

bool expression_can_change_sign(const char *text) {
  const Operator *outermost = operator_at(clause_around(text, text + strlen(text)));
  return outermost && outermost->gives <= GIVES_TYPE_OF_X;
}

bool expression_can_be_specialized(const char *text) {
  FOR_EACH_WORD (word, text) {
    const Operator *found = operator_at(word);
    if (found && !has_trait(found->operation, TRAIT_SPECIALIZABLE)) return false;
  }
  return true;
}

static Numeric recast(Numeric numeric) {
  return numeric.kind == FLOATING ? with_kind(numeric, UNSIGNED) : with_other_sign(numeric);
}

static Numeric converted(const Operator *conversion, Numeric x) {
  return (Numeric){conversion->to.kind, conversion->to.width, x.components};
}

static bool is_allowed(const Module *module, const Operator *found, Numeric x) {
  if (found->gives == GIVES_RECAST) return is_usable(module, recast(x));
  if (found->gives == GIVES_CONVERSION) {
    const Numeric to = converted(found, x);
    return is_usable(module, to) && !(is_integer(to) && to.width == x.width);
  }
  if (found->precise && (x.width < 32 || has_fast_math_default(module))) return false;
  return has_operation(module, found->operation, x) && (!found->scalar || x.components == 1) &&
         (!found->needs || has_capability(module, found->needs));
}

bool expression_is_allowed(const Module *module, const char *text, Numeric x) {
  FOR_EACH_WORD (word, text) {
    const Operator *found = operator_at(word);
    if (found && !is_allowed(module, found, x)) return false;
  }
  return true;
}

/* Building. */

typedef struct {
  Builder *builder;
  Module *module;
  Expression expression; /* Its text and signs are consumed. */
  Numeric x;
  Id letters['z' + 1];
} Writer;

static Numeric with_next_sign(Writer *writer, Numeric numeric) {
  const uint32_t signs = writer->expression.signs;
  writer->expression.signs = signs >> 1 | signs << 31;
  const Numeric other = with_other_sign(numeric);
  return (signs & 1) && is_usable(writer->module, other) ? other : numeric;
}

static uint64_t bits_of_number(const Writer *writer, const char *word) {
  const uint32_t width = writer->x.width;
  if (*word == 'c') return writer->expression.c;
  if (starts_with(word, "-c")) return -writer->expression.c;
  if (starts_with(word, "top")) return width - 1;
  if (*word == 'm') return width_mask(width - 1) + starts_with(word, "min");
  const long long number = strtoll(word, NULL, 0);
  if (writer->x.kind != FLOATING || !number) return (uint64_t)number;
  const uint32_t fraction = fraction_width(width);
  const uint64_t exponent = width_mask(width - fraction - 2) + (uint64_t)llabs(number) - 1;
  return (uint64_t)(number < 0) << (width - 1) | exponent << fraction;
}

static Id build_leaf(Writer *writer, const char *word, bool negated) {
  if (word_length(word) == 1 && writer->letters[(size_t)*word]) {
    return writer->letters[(size_t)*word];
  }
  if (starts_with(word, "true")) {
    return intern_constant(writer->module, with_kind(writer->x, BOOLEAN), !negated);
  }
  return intern_constant(writer->module, with_next_sign(writer, writer->x),
                         bits_of_number(writer, word));
}

/* A shader cannot specialize a bitcast. */
static Term cast_term(Writer *writer, Id value, Id type) {
  if (!writer->expression.specialized) return (Term){SpvOpBitcast, type, {ID(value)}, 1};
  const Id zero = intern_constant(writer->module, type_info(writer->module, type).numeric, 0);
  return (Term){SpvOpIAdd, type, {ID(value), ID(zero)}, 2};
}

static void cast_operand(Writer *writer, Operand *operand, Id type) {
  Module *module = writer->module;
  if (type_of(module, operand->word) == type) return;
  operand->word = exists_with_other_sign(module, operand->word)
                      ? intern_with_other_sign(module, operand->word)
                      : emit(writer->builder, cast_term(writer, operand->word, type),
                             writer->expression.specialized, 0);
}

/* For an operation whose data operands must have the type of its result, or of its members. */
static void unify(Writer *writer, Term *term, bool is_unsigned) {
  Module *module = writer->module;
  const Operation operation = term->operation;
  const uint32_t first = operation == SpvOpSelect;
  const bool extracts = operation == SpvOpBitFieldSExtract || operation == SpvOpBitFieldUExtract;
  const Id data = term->operands[first].word;
  term->type = is_unsigned ? intern_numeric(module, with_kind(numeric_of(module, data), UNSIGNED))
                           : type_of(module, data);
  for (uint32_t i = first; !extracts && i < MIN(term->count, first + 2); i++) {
    cast_operand(writer, &term->operands[i], term->type);
  }
  if (opcode_info(operation)->shape == RESULT_PAIR) {
    term->type = intern_type(module, SpvOpTypeStruct, OPERANDS(ID(term->type), ID(term->type)));
  }
}

static void add_subgroup_operands(Module *module, Term *term, Grouping grouping) {
  if (grouping) prepend(term, LITERAL(grouping - REDUCE));
  prepend(term, ID(intern_u32(module, SpvScopeSubgroup)));
  if (grouping == CLUSTERS_OF_ONE) {
    term->operands[term->count++] = ID(intern_u32(module, 1));
  } else if (is_between((SpvOp)term->operation, SpvOpGroupNonUniformShuffleXor,
                        SpvOpGroupNonUniformShuffleUp)) {
    term->operands[term->count++] = ID(intern_u32(module, 0));
  }
}

static Id type_of_result(Writer *writer) {
  return intern_numeric(writer->module,
                        writer->expression.other_sign ? recast(writer->x) : writer->x);
}

static Id type_of_term(Writer *writer, const Operator *found, const Term *term, bool outermost) {
  Module *module = writer->module;
  const Numeric first = numeric_of(module, term->operands[0].word);
  if (found->gives == GIVES_CONVERSION) return intern_numeric(module, converted(found, writer->x));
  if (found->gives == GIVES_RECAST) return intern_numeric(module, recast(writer->x));
  if (partner(opposites, term->operation) != term->operation) {
    return intern_numeric(module, with_kind(first, BOOLEAN));
  }
  if (outermost && (is_integer(first) || found->gives == GIVES_TYPE_OF_X)) {
    return type_of_result(writer);
  }
  if (found->gives == GIVES_TYPE_OF_X) return intern_numeric(module, writer->x);
  const bool like_x = is_integer(first) && is_integer(writer->x) && first.width == writer->x.width;
  return intern_numeric(module, with_next_sign(writer, like_x ? writer->x : first));
}

static Operation operation_of(const Writer *writer, const Operator *found, Id first) {
  const Operation same = writer->expression.same;
  if (strcmp(found->name, "opposite") == 0) return partner(opposites, same);
  if (strcmp(found->name, "mirrored") == 0) return partner(mirrors, same);
  if (found->logical && numeric_of(writer->module, first).kind == BOOLEAN) return found->logical;
  return found->operation ? found->operation : same;
}

static Id build_term(Writer *writer, bool outermost) {
  Module *module = writer->module;
  Expression *expression = &writer->expression;
  const char *word = expression->text;
  const bool negated = outermost && expression->negated;
  const Operator *found = operator_at(word);
  expression->text += word_length(word) + (found ? strlen("(") : 0);
  if (!found) return build_leaf(writer, word, negated);
  Term term = {0};
  for (bool more = true; more;) {
    assert(term.count < LENGTH(term.operands));
    term.operands[term.count++] = ID(build_term(writer, false));
    more = *expression->text == ',';
    expression->text += more ? strlen(", ") : strlen(")");
  }
  term.operation = operation_of(writer, found, term.operands[0].word);
  if (negated) term.operation = partner(opposites, term.operation);
  if (found->gives >= GIVES_LOW) {
    term.type = member_type(module, type_of(module, term.operands[0].word), 0);
    term.operands[term.count++] = LITERAL(found->gives == GIVES_HIGH);
  } else if (found->gives == GIVES_SAME || found->gives == GIVES_UNSIGNED) {
    unify(writer, &term, found->gives == GIVES_UNSIGNED);
    if (has_trait(term.operation, TRAIT_CONVERGENT)) {
      add_subgroup_operands(module, &term, found->grouping);
    }
  } else {
    term.type = type_of_term(writer, found, &term, outermost);
  }
  if (outermost && is_integer(type_info(module, term.type).numeric) &&
      term.type != type_of_result(writer)) {
    const Id value = emit(writer->builder, term, expression->specialized, 0);
    term = cast_term(writer, value, type_of_result(writer));
  }
  const Id result =
      emit(writer->builder, term, expression->specialized, outermost ? expression->replaces : 0);
  if (found->precise) decorate(module, result, SpvDecorationNoContraction, NO_OPERANDS);
  return result;
}

Id build_expression(Builder *builder, Expression expression) {
  Writer writer = {
      builder,
      builder->module,
      expression,
      expression.x ? numeric_of(builder->module, expression.x) : BOOL,
      {['x'] = expression.x, ['y'] = expression.y, ['z'] = expression.z, ['p'] = expression.p}};
  while (strchr(writer.expression.text, ';')) {
    const size_t letter = (size_t)*writer.expression.text;
    writer.expression.text += strlen("a = ");
    writer.letters[letter] = build_term(&writer, false);
    writer.expression.text += strlen("; ");
  }
  return build_term(&writer, true);
}
