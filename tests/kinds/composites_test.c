/* add_composite, rewrite_composite, add_twin_struct and rewrite_image_access. */
#include "tests/support/bench.h"

#define USE(id, operand) "'use': {'instruction': {'id': " #id "}, 'operand': " #operand "}"
#define IRRELEVANT(id) "{'idIsIrrelevant': {'resultId': " #id "}}"
#define LAYER(shape, count, position, put, take)                                        \
  "{'shape': '" shape "', 'count': " #count ", 'position': " #position ", 'put': '" put \
  "', "                                                                                 \
  "'take': '" take "'}"

/* add_composite. */

/* %20 uses a scalar, and %22 a vector of two. */
static const char mixing[] =
    "%19 = OpVectorShuffle %v2 %11 %11 3 0 %18 = OpVectorShuffle %v2 %11 %11 1 2\n"
    "%20 = OpFNegate %f %12 %22 = OpFNegate %v2 %19 %99 = OpCompositeConstruct %v4 %20 %22 %13";

#define ADD_COMPOSITE                                                                \
  "{'addComposite': {'tag': %u, 'use': {'instruction': {'id': %u}}, 'layer': [%s], " \
  "'filler': '%s', 'other': {'id': %u}, " RUN_TIME_GUARD "%s}}"

typedef struct {
  const char *shape, *put, *take;
  Id user;
} Crossing;

/* Each step goes on from the one before, so a wrong one shows in the end. */
static void cross_everywhere(Fixture *fixture, Crossing crossing, const char *filler) {
  uint32_t applied = 0;
  for (uint32_t place = 0; place < 16; place++) {
    Text layer = {0};
    text_format(&layer, "{'shape': '%s', 'count': %u, 'position': %u, 'put': '%s', 'take': '%s'}",
                crossing.shape, 1 + place / 4, place % 4, crossing.put, crossing.take);
    applied += try_step(fixture, ADD_COMPOSITE, 0, crossing.user, layer.items, filler,
                        crossing.user == 20 ? 13 : 18, "");
    ARRAY_FREE(layer);
  }
  assert_in_range(applied, 5, 10);
}

static void every_way_through_a_layer_keeps_the_value(void **state) {
  (void)state;
  static const Crossing crossings[] = {{"vector", "construct", "dynamic", 20},
                                       {"vector", "dynamic", "extract", 20},
                                       {"vector", "overwrite", "extract", 20},
                                       {"lanes", "shuffle", "shuffle", 22},
                                       {"lanes", "shuffle", "lane_by_lane", 22},
                                       {"lanes", "concatenate", "shuffle", 22},
                                       {"matrix", "insert", "extract", 22},
                                       {"array", "overwrite", "extract", 22},
                                       {"struct", "construct", "extract", 22},
                                       {"struct", "insert_before_neighbour", "extract", 20}};
  static const char *const fillers[] = {"value", "null", "undef"};
  for (size_t i = 0; i < LENGTH(fillers); i++) {
    Fixture *fixture = start_bench((Bench){mixing});
    for (size_t j = 0; j < LENGTH(crossings); j++) {
      cross_everywhere(fixture, crossings[j], fillers[i]);
    }
    finish_equivalent(fixture);
  }
}

static void layers_join_and_leave_synonyms(void **state) {
  (void)state;
  static const char layers[] = LAYER("vector", 3, 2, "insert", "extract") "," LAYER(
      "matrix", 2, 1, "overwrite", "extract") "," LAYER("struct", 2, 0, "insert", "extract");
  Fixture *fixture = start_bench((Bench){mixing});
  const Module *module = fixture->module;
  assert_applies(fixture, ADD_COMPOSITE, 1, 20, layers, "null", 0,
                 ", 'joinInserts': true, 'joinExtracts': true");
  assert_contains(fixture,
                  "OpCompositeInsert * %12 * 0 1 2\n* = OpCompositeExtract * * 0 1 2\n%20");
  const Id whole = result_at(module, made_by(fixture, 1, SpvOpCompositeInsert));
  const Id copy = operand_of(module, 20, 0);
  assert_true(facts_synonymy(fixture->facts, copy, &(Part){whole, {3, {0, 1, 2}}}));
  assert_true(facts_synonymy(fixture->facts, copy, &(Part){.object = 12}));
  assert_true(facts_say(fixture->facts, copy, FACT_DEFINED));
  assert_applies(fixture, ADD_COMPOSITE, 2, 20, layers, "value", 13, ", 'aside': true");
  assert_int_equal(operand_of(module, 20, 0), copy);
  assert_applies(fixture, ADD_COMPOSITE, 3, 22, LAYER("lanes", 3, 0, "shuffle", "shuffle"), "undef",
                 0, "");
  assert_contains(fixture, "OpVectorShuffle * %19 * 0 1 4294967295");
  finish_equivalent(fixture);
}

static void an_irrelevant_filler_gives_way_to_undef(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){"%21 = OpFNegate %f %13 %20 = OpFNegate %f %12 %99 = OpVectorTimesScalar %v4 %11 %20",
              .facts = IRRELEVANT(21)});
  assert_applies(fixture, ADD_COMPOSITE, 1, 20, LAYER("array", 2, 0, "construct", "extract"),
                 "value", 21, "");
  const Id filler = operand_at(fixture->module, made_by(fixture, 1, SpvOpCompositeConstruct), 1);
  assert_int_equal(opcode_of(fixture->module, filler), SpvOpUndef);
  finish_equivalent(fixture);
}

static void composites_are_refused(void **state) {
  (void)state;
#define ARRAY_LAYER LAYER("array", 1, 0, "insert", "extract")
  static const char *const layers[] = {"",
                                       ARRAY_LAYER "," ARRAY_LAYER "," ARRAY_LAYER "," ARRAY_LAYER,
                                       LAYER("vector", 1, 0, "insert", "extract"),
                                       LAYER("array", 5, 0, "insert", "extract"),
                                       LAYER("array", 2, 2, "insert", "extract"),
                                       LAYER("matrix", 2, 0, "insert", "extract"),
                                       LAYER("lanes", 2, 0, "shuffle", "shuffle"),
                                       LAYER("array", 2, 0, "dynamic", "extract"),
                                       LAYER("array", 1, 0, "insert_before_neighbour", "extract"),
                                       LAYER("array", 2, 0, "insert", "shuffle")};
  Fixture *fixture = start_bench(
      (Bench){"%20 = OpFNegate %f %12 %21 = OpFNegate %f %12 %22 = OpFNegate %f %21\n"
              "%23 = OpFNegate %f %12 %24 = OpFNegate %f %23 %25 = OpAccessChain %to_u %16 %zero\n"
              "%99 = OpCopyObject %v4 %10",
              .decorations = "OpDecorate %21 RelaxedPrecision", .facts = IRRELEVANT(23)});
  for (size_t i = 0; i < LENGTH(layers); i++) {
    assert_refused(fixture, "layer", ADD_COMPOSITE, 1, 20, layers[i], "null", 0, "");
  }
  assert_refused(fixture, "filler", ADD_COMPOSITE, 1, 20, ARRAY_LAYER, "junk", 0, "");
  assert_refused(fixture, "use", ADD_COMPOSITE, 1, 22, ARRAY_LAYER, "null", 0, "");
  assert_refused(fixture, "use", ADD_COMPOSITE, 1, 24, ARRAY_LAYER, "null", 0, "");
  assert_refused(fixture, "use", "{'addComposite': {" USE(25, 0) "}}");
  assert_refused(fixture, "use", "{'addComposite': {" USE(25, 1) "}}");
  assert_refused(fixture, "guard",
                 "{'addComposite': {" USE(20, 0) ", 'filler': 'null', 'layer': [%s]}}",
                 LAYER("vector", 2, 0, "dynamic", "extract"));
  fixture_free(fixture);
}

/* rewrite_composite. */

#define REWRITE                                                                                   \
  "{'rewriteComposite': {'instruction': {'id': %u}, 'form': '%s', 'variety': %u, " RUN_TIME_GUARD \
  "}}"
#define MATRIX "%20 = OpCompositeConstruct %m2 %10 %11 %21 = OpVectorShuffle %v2 %11 %11 3 1\n"
#define SQUARE "%22 = OpFNegate %v4 %10 %23 = OpCompositeConstruct %m4 %10 %11 %22 %11\n"
#define SCALED " %99 = OpVectorTimesScalar %v4 %11 %30"
#define COLUMN " %99 = OpCompositeExtract %v4 %30 1"
#define AS_IS " %99 = OpCopyObject %v4 %30"
#define CHOICE " %31 = OpSelect %f %30 %12 %13 %99 = OpVectorTimesScalar %v4 %11 %31"
#define LAST_DIFFERS "%20 = OpVectorShuffle %v4 %10 %11 0 1 2 7 "

static void every_form_keeps_the_result(void **state) {
  (void)state;
  static const struct {
    const char *form, *body;
    SpvOp opcode;
    bool inexact;
  } rows[] = {
      {"expand_any_or_all",
       LAST_DIFFERS "%21 = OpFOrdNotEqual %b4 %10 %20 %30 = OpAny %bool %21" CHOICE,
       SpvOpLogicalOr},
      {"expand_any_or_all",
       LAST_DIFFERS "%21 = OpFOrdEqual %b4 %10 %20 %30 = OpAll %bool %21" CHOICE, SpvOpLogicalAnd},
      {"expand_product", "%30 = OpVectorTimesScalar %v4 %11 %13" AS_IS, SpvOpCompositeConstruct},
      {"expand_product", MATRIX "%30 = OpMatrixTimesScalar %m2 %20 %13" COLUMN,
       SpvOpCompositeConstruct},
      {"expand_product", MATRIX "%30 = OpOuterProduct %m2 %10 %21" COLUMN, SpvOpCompositeConstruct},
      {"expand_product", SQUARE "%30 = OpVectorTimesMatrix %v4 %11 %23" AS_IS,
       SpvOpCompositeConstruct, true},
      {"expand_product", MATRIX "%30 = OpMatrixTimesVector %v4 %20 %21" AS_IS, SpvOpFAdd, true},
      {"expand_product", MATRIX SQUARE "%30 = OpMatrixTimesMatrix %m2 %23 %20" COLUMN,
       SpvOpCompositeConstruct, true},
      {"expand_product", "%30 = OpDot %f %10 %11" SCALED, SpvOpFAdd, true},
      {"expand_transpose", SQUARE "%30 = OpTranspose %m4 %23" COLUMN, SpvOpCompositeConstruct},
      {"expand_shuffle",
       MATRIX "%30 = OpVectorShuffle %v4 %21 %10 5 1 4294967295 2\n"
              "%99 = OpCompositeInsert %v4 %13 %30 2",
       SpvOpCompositeConstruct},
      {"lane_by_lane", "%30 = OpFSub %v4 %10 %11" AS_IS, SpvOpCompositeConstruct},
      {"lane_by_lane", "%30 = OpExtInst %v4 %glsl FMax %10 %11" AS_IS, SpvOpCompositeConstruct},
      {"in_vector", "%30 = OpFSub %f %12 %13" SCALED, SpvOpCompositeExtract},
      {"in_vector", "%30 = OpFDiv %f %12 %13" SCALED, SpvOpCompositeExtract, true},
      {"in_vector",
       "%30 = OpUDiv %u %14 %two %31 = OpConvertUToF %f %30 %99 = OpVectorTimesScalar %v4 %11 %31",
       SpvOpCompositeExtract},
      {"dynamic_index", "%30 = OpCompositeExtract %f %10 3" SCALED, SpvOpVectorExtractDynamic},
      {"dynamic_index", "%30 = OpCompositeInsert %v4 %12 %11 2" AS_IS, SpvOpVectorInsertDynamic},
      {"split_path", MATRIX "%30 = OpCompositeExtract %f %20 1 2" SCALED, SpvOpCompositeExtract},
      {"split_path", MATRIX "%30 = OpCompositeInsert %m2 %12 %20 1 2" COLUMN, SpvOpCompositeInsert},
      {"construct_by_inserts", "%30 = OpCompositeConstruct %v4 %12 %13 %13 %12" AS_IS,
       SpvOpCompositeInsert},
  };
  static const uint32_t varieties[] = {4, 23};
  for (size_t i = 0; i < LENGTH(rows) * LENGTH(varieties); i++) {
    const size_t row = i / LENGTH(varieties);
    Fixture *fixture = start_bench((Bench){rows[row].body});
    if (rows[row].inexact) {
      assert_refused(fixture, "instruction", REWRITE, 30, rows[row].form, 0);
      fixture_free(fixture);
      fixture = start_bench((Bench){rows[row].body, .inexact = true});
    }
    const uint32_t before = instruction_count(fixture->module);
    assert_true(try_step(fixture, REWRITE, 30, rows[row].form, varieties[i % LENGTH(varieties)]));
    assert_int_equal(opcode_of(fixture->module, 30), rows[row].opcode);
    assert_true(instruction_count(fixture->module) > before);
    finish_equivalent(fixture);
  }
}

static void rewrites_respect_decorations_and_irrelevance(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%20 = OpFAdd %f %12 %13 %21 = OpNot %u %14 %22 = OpUDiv %u %14 %21 %23 = OpIAdd %u %14 %21\n"
      "%24 = OpDot %f %10 %11 %25 = OpIAdd %u %14 %21 %99 = OpCopyObject %v4 %10",
      .decorations = "OpDecorate %20 NoContraction",
      .facts = IRRELEVANT(21) "," IRRELEVANT(22) "," IRRELEVANT(23) "," IRRELEVANT(24)});
  assert_refused(fixture, "instruction", REWRITE, 20, "in_vector", 0);
  assert_refused(fixture, "instruction", REWRITE, 22, "in_vector", 0);
  assert_refused(fixture, "instruction", REWRITE, 25, "in_vector", 0);
  assert_refused(fixture, "form", REWRITE, 23, "lane_by_lane", 0);
  assert_refused(fixture, "form", REWRITE, 12, "split_path", 0);
  assert_applies(fixture, REWRITE, 23, "in_vector", UINT32_MAX);
  assert_applies(fixture, REWRITE, 24, "expand_product", 0);
  assert_applies(fixture,
                 "{'rewriteComposite': {'instruction': {'id': 13}, 'form': 'dynamic_index'}}");
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 13, 1)), SpvOpConstant);
  fixture_free(fixture);
}

/* add_twin_struct. */

#define TWINS(use)                                 \
  "{'addTwinStruct': {'tag': 1, " use              \
  ", 'padding': %u, 'deep': true, 'named': true, " \
  "'throughVariables': true, 'throughCalls': true, " RUN_TIME_GUARD "}}"

static uint32_t count_of_type(const Module *module, SpvOp opcode, Id type) {
  uint32_t count = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    count += opcode_at(module, handle) == opcode && instruction_at(module, handle)->type == type;
  }
  return count;
}

static void both_twins_flow_through_phis_variables_and_calls(void **state) {
  (void)state;
  static const char *const versions[] = {"1.3", "1.4"};
  for (size_t i = 0; i < LENGTH(versions); i++) {
    Fixture *fixture = start_bench((Bench){
        "%20 = OpCompositeConstruct %array %10 %11 %21 = OpCompositeConstruct %pair %14 %20\n"
        "%99 = OpCompositeExtract %v4 %21 1 1",
        versions[i]});
    const Module *module = fixture->module;
    assert_refused(fixture, "padding", TWINS(USE(99, 0)), 3);
    assert_applies(fixture, TWINS(USE(99, 0)), 1);
    Id types[2];
    for (uint32_t twin = 0; twin < 2; twin++) {
      types[twin] = instruction_at(module, made_by(fixture, 1, SpvOpPhi + (twin << 16)))->type;
      assert_int_equal(count_of_type(module, SpvOpLoad, types[twin]), 1);
      assert_int_equal(count_of_type(module, SpvOpFunctionCall, types[twin]), 1);
    }
    assert_int_not_equal(member_type(module, types[0], 1), member_type(module, types[1], 1));
    assert_int_equal(count_of_type(module, SpvOpCopyLogical, types[1]), i);
    assert_contains(fixture, "OpName * \"Twin\"\nOpName * \"Twin\"");
    finish_equivalent(fixture);
  }
}

static void twins_reach_a_phi_from_a_loop_header(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "OpBranch %5 %5 = OpLabel %20 = OpPhi %u %zero %4 %21 %5 %21 = OpIAdd %u %20 %one\n"
      "%22 = OpULessThan %bool %20 %two OpLoopMerge %6 %5 None OpBranchConditional %22 %5 %6\n"
      "%6 = OpLabel %23 = OpConvertUToF %f %21 %99 = OpVectorTimesScalar %v4 %10 %23"});
  assert_refused(fixture, "guard", "{'addTwinStruct': {" USE(20, 2) ", 'guard': {}}}");
  assert_applies(fixture, TWINS(USE(20, 2) ", 'nullInPhis': true"), 0);
  const Id unchosen = operand_at(fixture->module, made_by(fixture, 1, SpvOpPhi), 2);
  assert_int_equal(opcode_of(fixture->module, unchosen), SpvOpConstantNull);
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 20, 2)),
                   SpvOpCompositeExtract);
  finish_equivalent(fixture);
}

/* rewrite_image_access. */

#define IMAGE                                                                          \
  "{'rewriteImageAccess': {'access': {'id': %u}, 'form': '%s', 'unused': {'id': 13}, " \
  "'moreComponents': %u}}"

/* A sample %30, a gather %31, and fetches of floats %32 and of signed integers %33. */
static Fixture *start_images(const char *version, const char *interface) {
  return start_bench((Bench){
      "%20 = OpLoad %sampler %50 %21 = OpVectorShuffle %v2 %10 %10 0 1 %22 = OpImage %image %20\n"
      "%30 = OpImageSampleImplicitLod %v4 %20 %21 %31 = OpImageGather %v4 %20 %21 %one\n"
      "%32 = OpImageFetch %v4 %22 %at %23 = OpLoad %numbers %51\n"
      "%33 = OpImageFetch %i4 %23 %at Lod %zero %34 = OpConvertSToF %v4 %33\n"
      "%35 = OpFAdd %v4 %30 %31 %36 = OpFAdd %v4 %32 %34 %99 = OpFAdd %v4 %35 %36",
      version, .interface = interface,
      .decorations = "OpDecorate %50 DescriptorSet 0 OpDecorate %50 Binding 0\n"
                     "OpDecorate %51 DescriptorSet 0 OpDecorate %51 Binding 1",
      .globals = "%image = OpTypeImage %f 2D 0 0 0 1 Unknown %sampler = OpTypeSampledImage %image\n"
                 "%to_sampler = OpTypePointer UniformConstant %sampler\n"
                 "%50 = OpVariable %to_sampler UniformConstant\n"
                 "%numbers = OpTypeImage %i 2D 0 0 0 1 Unknown %i4 = OpTypeVector %i 4\n"
                 "%to_numbers = OpTypePointer UniformConstant %numbers\n"
                 "%51 = OpVariable %to_numbers UniformConstant\n"
                 "%u2 = OpTypeVector %u 2 %at = OpConstantComposite %u2 %one %two"});
}

static void image_accesses_gain_neutral_operands(void **state) {
  (void)state;
  static const struct {
    Id access;
    const char *form, *line;
  } rows[] = {{30, "empty_mask", "%20 %21 None"},
              {30, "zero_bias", "%20 %21 Bias *\n"},
              {30, "longer_coordinate", "OpCompositeConstruct * %21 %13 %13\n%30"},
              {31, "zero_offset", "%20 %21 * ConstOffset *\n"},
              {32, "zero_offset", "%22 * ConstOffset *\n"},
              {32, "zero_level", "%22 * Lod|ConstOffset * *\n"},
              {32, "nontemporal", "%22 * Lod|ConstOffset|Nontemporal * *\n"},
              {33, "sign_extend", "%23 * Lod|SignExtend *\n"},
              {33, "zero_offset", "%23 * Lod|ConstOffset|SignExtend * *\n"}};
  Fixture *fixture = start_images("1.6", "%50 %51");
  assert_refused(fixture, "form", IMAGE, 33, "zero_extend", 0);
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_true(try_step(fixture, IMAGE, rows[i].access, rows[i].form, 1));
    assert_contains(fixture, rows[i].line);
    assert_false(try_step(fixture, IMAGE, rows[i].access, rows[i].form, 1));
  }
  finish_equivalent(fixture);
}

static void image_operands_are_refused(void **state) {
  (void)state;
  Fixture *fixture = start_images("1.3", NULL);
  assert_refused(fixture, "access", IMAGE, 22, "empty_mask", 0);
  assert_refused(fixture, "more_components", IMAGE, 30, "longer_coordinate", 2);
  assert_refused(fixture, "unused",
                 "{'rewriteImageAccess': {'access': {'id': 30}, 'form': 'longer_coordinate'}}");
  assert_refused(fixture, "form", IMAGE, 32, "longer_coordinate", 0);
  assert_refused(fixture, "form", IMAGE, 30, "zero_offset", 0);
  assert_refused(fixture, "form", IMAGE, 30, "zero_level", 0);
  assert_refused(fixture, "form", IMAGE, 31, "zero_bias", 0);
  assert_refused(fixture, "form", IMAGE, 33, "sign_extend", 0);
  assert_refused(fixture, "form", IMAGE, 33, "nontemporal", 0);
  fixture_free(fixture);
}

static void an_unsigned_texel_is_zero_extended(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%20 = OpLoad %image %50 %30 = OpImageRead %u4 %20 %at %99 = OpConvertUToF %v4 %30", "1.4",
      .interface = "%50", .decorations = "OpDecorate %50 DescriptorSet 0 OpDecorate %50 Binding 0",
      .globals = "%image = OpTypeImage %u 2D 0 0 0 2 Rgba8ui %u4 = OpTypeVector %u 4\n"
                 "%to_image = OpTypePointer UniformConstant %image\n"
                 "%50 = OpVariable %to_image UniformConstant\n"
                 "%u2 = OpTypeVector %u 2 %at = OpConstantComposite %u2 %one %two"});
  assert_refused(fixture, "form", IMAGE, 30, "sign_extend", 0);
  assert_applies(fixture, IMAGE, 30, "zero_extend", 0);
  assert_contains(fixture, "%20 * ZeroExtend");
  finish_equivalent(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_way_through_a_layer_keeps_the_value),
      cmocka_unit_test(layers_join_and_leave_synonyms),
      cmocka_unit_test(an_irrelevant_filler_gives_way_to_undef),
      cmocka_unit_test(composites_are_refused),
      cmocka_unit_test(every_form_keeps_the_result),
      cmocka_unit_test(rewrites_respect_decorations_and_irrelevance),
      cmocka_unit_test(both_twins_flow_through_phis_variables_and_calls),
      cmocka_unit_test(twins_reach_a_phi_from_a_loop_header),
      cmocka_unit_test(image_accesses_gain_neutral_operands),
      cmocka_unit_test(image_operands_are_refused),
      cmocka_unit_test(an_unsigned_texel_is_zero_extended),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
