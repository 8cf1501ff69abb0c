/* The scopes and semantics that transforms/atomics/memory_model.h calls legal. */
#include "transforms/atomics/memory_model.h"

#include "ir/builder.h"
#include "ir/intern.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

typedef enum { PLAIN, VULKAN_MODEL, WITH_DEVICE_SCOPE } Model;
typedef enum { COMPUTE, FRAGMENT, TESSELLATION, KERNEL } Program;

typedef struct {
  const char *target_env;
  Program kind;
  Model model;
  uint32_t scopes; /* A bit for each legal one. */
} Case;

enum { CROSS = 1, DEVICE = 2, GROUP = 4, SUBGROUP = 8, SELF = 16, QUEUE = 32 };
enum { MAIN = 1, CELL = 2, SCOPE_LIMIT = 8 };

static const Case cases[] = {
    {"vulkan1.0", COMPUTE, PLAIN, DEVICE | GROUP | SELF},
    {"vulkan1.0", FRAGMENT, PLAIN, DEVICE | SELF},
    {"vulkan1.1", COMPUTE, PLAIN, DEVICE | GROUP | SUBGROUP | SELF},
    {"vulkan1.1", COMPUTE, VULKAN_MODEL, GROUP | SUBGROUP | SELF | QUEUE},
    {"vulkan1.2", FRAGMENT, PLAIN, DEVICE | SUBGROUP | SELF},
    {"vulkan1.2", FRAGMENT, VULKAN_MODEL, SUBGROUP | SELF | QUEUE},
    {"vulkan1.2", FRAGMENT, WITH_DEVICE_SCOPE, DEVICE | SUBGROUP | SELF | QUEUE},
    {"vulkan1.2", TESSELLATION, PLAIN, DEVICE | SUBGROUP | SELF},
    {"vulkan1.2", TESSELLATION, VULKAN_MODEL, GROUP | SUBGROUP | SELF | QUEUE},
    {"vulkan1.3", COMPUTE, WITH_DEVICE_SCOPE, DEVICE | GROUP | SUBGROUP | SELF | QUEUE},
    {"spv1.0", COMPUTE, PLAIN, CROSS | DEVICE | GROUP | SUBGROUP | SELF},
    {"spv1.3", FRAGMENT, PLAIN, CROSS | DEVICE | GROUP | SUBGROUP | SELF},
    {"spv1.5", COMPUTE, VULKAN_MODEL, CROSS | GROUP | SUBGROUP | SELF | QUEUE},
    {"spv1.6", FRAGMENT, WITH_DEVICE_SCOPE, CROSS | DEVICE | GROUP | SUBGROUP | SELF | QUEUE},
    {"spv1.2", KERNEL, PLAIN, CROSS | DEVICE | GROUP | SUBGROUP | SELF},
    {"opengl4.5", COMPUTE, PLAIN, DEVICE | GROUP | SELF},
    {"opencl1.2", KERNEL, PLAIN, DEVICE | GROUP},
    {"opencl2.2", KERNEL, PLAIN, DEVICE | GROUP},
};

static void append_header(Text *seed, Case setting, const char *interface) {
  static const char *const stages[][3] = {
      {"Shader", "GLCompute", "LocalSize 1 1 1"},
      {"Shader", "Fragment", "OriginUpperLeft"},
      {"Tessellation", "TessellationControl", "OutputVertices 3"},
      {"Kernel\n OpCapability Addresses", "Kernel", "LocalSize 1 1 1"},
  };
  const char *const *stage = stages[setting.kind];
  text_format(seed, "OpCapability %s\n", stage[0]);
  if (setting.model == WITH_DEVICE_SCOPE) {
    text_format(seed, "OpCapability VulkanMemoryModelDeviceScope\n");
  }
  if (setting.model) {
    text_format(seed, "OpCapability VulkanMemoryModel OpExtension \"SPV_KHR_vulkan_memory_model\"");
  }
  text_format(seed,
              "\n OpExtension \"SPV_KHR_storage_buffer_storage_class\"\n OpMemoryModel %s\n"
              "OpEntryPoint %s %%1 \"main\" %s\n OpExecutionMode %%1 %s\n",
              setting.kind == KERNEL ? "Physical64 OpenCL"
              : setting.model        ? "Logical Vulkan"
                                     : "Logical GLSL450",
              stage[1], interface, stage[2]);
}

static Fixture *start(Case setting) {
  Environment environment = {0};
  Error error;
  assert_true(environment_set_target(&environment, setting.target_env, &error));
  const uint32_t version = environment.target->spirv_version;
  const char *storage = setting.kind == KERNEL ? "Workgroup" : "StorageBuffer";
  Text seed = {0};
  text_format(&seed, "; Version: 1.%u\n", version >> 8 & 0xff);
  append_header(&seed, setting, version >= SPIRV_VERSION(1, 4) ? "%memory" : "");
  if (setting.kind != KERNEL) {
    text_format(&seed,
                "OpDecorate %%block Block\n OpMemberDecorate %%block 0 Offset 0\n"
                "OpDecorate %%memory DescriptorSet 0\n OpDecorate %%memory Binding 0\n");
  }
  text_format(&seed,
              "%%void = OpTypeVoid\n %%type = OpTypeFunction %%void\n %%u = OpTypeInt 32 0\n"
              "%%zero = OpConstant %%u 0\n %%block = OpTypeStruct %%u\n"
              "%%outer = OpTypePointer %s %%block\n %%inner = OpTypePointer %s %%u\n"
              "%%memory = OpVariable %%outer %s\n %%1 = OpFunction %%void None %%type\n"
              "%%entry = OpLabel\n %%2 = OpAccessChain %%inner %%memory %%zero\n"
              "OpReturn\n OpFunctionEnd\n",
              storage, storage, storage);
  Fixture *fixture = fixture_start((Setup){seed.items, setting.target_env});
  ARRAY_FREE(seed);
  if (current_validator() &&
      !current_validator_accepts(&fixture->sequence.seed, environment, &error)) {
    fail_msg("%s: %s", setting.target_env, error.message);
  }
  return fixture;
}

static void emit(Module *module, SpvOp opcode, uint32_t scope, uint32_t equal, uint32_t unequal) {
  Builder builder = {module, module->seed_count - 1};
  Operand operands[6] = {ID(CELL), ID(intern_u32(module, scope))};
  operands[2] = ID(intern_u32(module, equal));
  operands[3] = operands[4] = operands[5] = ID(intern_u32(module, unequal));
  const uint32_t count = opcode == SpvOpAtomicLoad              ? 3
                         : opcode == SpvOpAtomicCompareExchange ? 6
                                                                : 4;
  build(&builder, opcode, opcode == SpvOpAtomicStore ? 0 : pointee_of(module, CELL),
        (Operands){operands, count});
}

/* Subgroup, cross-workgroup and counter memory, which Vulkan ignores. */
enum { IGNORED_CLASSES = 0x680 };

/* Every legal semantics, with the scopes taking turns. Those without the ignored classes also get
 * every scope, and every legal partner in a compare-exchange. */
static void emit_all(Module *module, const Words *scopes) {
  static const SpvOp opcodes[] = {SpvOpAtomicLoad, SpvOpAtomicStore, SpvOpAtomicIAdd};
  Words equals = {0};
  uint32_t turn = 0;
  for (uint32_t semantics = 0; semantics < 0x20000; semantics++) {
    for (size_t i = 0; i < LENGTH(opcodes); i++) {
      if (!is_legal_semantics(module, opcodes[i], SpvScopeDevice, semantics)) continue;
      const uint32_t scope = scopes->items[turn++ % scopes->count];
      emit(module, opcodes[i],
           is_legal_semantics(module, opcodes[i], scope, semantics) ? scope : scopes->items[0],
           semantics, 0);
      if (opcodes[i] == SpvOpAtomicIAdd && !(semantics & IGNORED_CLASSES)) {
        ARRAY_PUSH(equals, semantics);
      }
    }
  }
  FOR_EACH (const uint32_t, equal, equals) {
    FOR_EACH (const uint32_t, scope, *scopes) {
      if (is_legal_semantics(module, SpvOpAtomicIAdd, *scope, *equal)) {
        emit(module, SpvOpAtomicIAdd, *scope, *equal, 0);
      }
    }
    FOR_EACH (const uint32_t, unequal, equals) {
      if (is_legal_unequal_semantics(module, scopes->items[0], *equal, *unequal)) {
        emit(module, SpvOpAtomicCompareExchange, scopes->items[0], *equal, *unequal);
      }
    }
  }
  ARRAY_FREE(equals);
}

static void test_what_is_legal_is_valid(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Fixture *fixture = start(cases[i]);
    Words scopes = {0};
    for (uint32_t scope = 0; scope < SCOPE_LIMIT; scope++) {
      const bool legal = is_legal_scope(fixture->module, MAIN, scope);
      if (legal != (cases[i].scopes >> scope & 1)) fail_msg("case %zu, scope %u", i, scope);
      if (legal) ARRAY_PUSH(scopes, scope);
    }
    if (scopes.count) emit_all(fixture->module, &scopes);
    assert_true(instruction_count(fixture->module) > fixture->module->seed_count + 3);
    assert_valid(fixture);
    ARRAY_FREE(scopes);
    fixture_free(fixture);
  }
}

/* The columns of the tables below. */
static const Case columns[] = {{"spv1.5", COMPUTE, PLAIN},
                               {"vulkan1.2", COMPUTE, PLAIN},
                               {"spv1.5", COMPUTE, VULKAN_MODEL},
                               {"vulkan1.2", COMPUTE, VULKAN_MODEL}};

static void test_semantics(void **state) {
  (void)state;
  static const struct {
    uint32_t semantics;
    const char *accepted[4]; /* By load, store and read-modify-write. */
  } rows[] = {
      {0, {"lsr", "lsr", "lsr", "lsr"}},      {0x40, {"lsr", "---", "---", "---"}},
      {0x100, {"lsr", "---", "---", "---"}},  {0x2, {"l-r", "---", "---", "---"}},
      {0x42, {"l-r", "l-r", "l-r", "l-r"}},   {0x104, {"-sr", "-sr", "-sr", "-sr"}},
      {0x948, {"--r", "--r", "--r", "--r"}},  {0x50, {"lsr", "---", "---", "---"}},
      {0x110, {"lsr", "---", "---", "---"}},  {0x46, {"---", "---", "---", "---"}},
      {0x288, {"--r", "---", "---", "---"}},  {0x1008, {"---", "---", "--r", "--r"}},
      {0x2044, {"---", "---", "-sr", "-sr"}}, {0x2042, {"---", "---", "---", "---"}},
      {0x4042, {"---", "---", "l-r", "l-r"}}, {0x4044, {"---", "---", "---", "---"}},
      {0x8000, {"---", "---", "lsr", "lsr"}}, {0x1, {"---", "---", "---", "---"}},
  };
  static const SpvOp opcodes[] = {SpvOpAtomicLoad, SpvOpAtomicStore, SpvOpAtomicXor};
  for (size_t column = 0; column < LENGTH(columns); column++) {
    Fixture *fixture = start(columns[column]);
    for (size_t i = 0; i < LENGTH(rows) * LENGTH(opcodes); i++) {
      const uint32_t semantics = rows[i / 3].semantics;
      if (is_legal_semantics(fixture->module, opcodes[i % 3], SpvScopeWorkgroup, semantics) !=
          (rows[i / 3].accepted[column][i % 3] != '-')) {
        fail_msg("column %zu, opcode %u, semantics %#x", column, opcodes[i % 3], semantics);
      }
    }
    assert_true(is_legal_semantics(fixture->module, SpvOpAtomicXor, SpvScopeInvocation, 0));
    assert_int_equal(is_legal_semantics(fixture->module, SpvOpAtomicXor, SpvScopeInvocation, 0x48),
                     column == 0);
    fixture_free(fixture);
  }
}

static void test_unequal_semantics(void **state) {
  (void)state;
  static const struct {
    uint32_t equal, unequal;
    const char *accepted;
  } rows[] = {
      {0, 0, "yyyy"},         {0x48, 0, "yyyy"},        {0x148, 0x42, "yyyy"},
      {0x44, 0x42, "yyyy"},   {0x48, 0x142, "y---"},    {0, 0x42, "----"},
      {0x48, 0x44, "----"},   {0x48, 0x48, "----"},     {0x48, 0x50, "----"},
      {0x48, 0x40, "y---"},   {0x8000, 0x8000, "--yy"}, {0x8000, 0, "----"},
      {0x48, 0x4042, "----"}, {0x4048, 0x4042, "--yy"}, {0, 0x8000, "----"},
  };
  for (size_t column = 0; column < LENGTH(columns); column++) {
    Fixture *fixture = start(columns[column]);
    for (size_t i = 0; i < LENGTH(rows); i++) {
      if (is_legal_unequal_semantics(fixture->module, SpvScopeWorkgroup, rows[i].equal,
                                     rows[i].unequal) != (rows[i].accepted[column] == 'y')) {
        fail_msg("column %zu, row %zu", column, i);
      }
    }
    fixture_free(fixture);
  }
}

static void test_scopes_that_cover_memory(void **state) {
  (void)state;
  for (uint32_t scope = 0; scope < SCOPE_LIMIT; scope++) {
    const uint32_t wide = CROSS | DEVICE | QUEUE;
    assert_int_equal(scope_covers(scope, SpvStorageClassStorageBuffer), wide >> scope & 1);
    assert_int_equal(scope_covers(scope, SpvStorageClassUniform), wide >> scope & 1);
    assert_int_equal(scope_covers(scope, SpvStorageClassWorkgroup), (wide | GROUP) >> scope & 1);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_what_is_legal_is_valid),
      cmocka_unit_test(test_semantics),
      cmocka_unit_test(test_unequal_semantics),
      cmocka_unit_test(test_scopes_that_cover_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
