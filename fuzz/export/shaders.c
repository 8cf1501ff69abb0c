/* A script's shaders, as assembly. */
#include <ctype.h>

#include "base/command_line.h"
#include "fuzz/export/writer.h"
#include "fuzz/formats/shader_source.h"
#include "ir/encoding.h"
#include "ir/source_language.h"
#include "ir/validator.h"

void write_view_shader(Writer *writer) {
  text_format(
      &writer->shaders, "%s",
      "# Copies a buffer, so that it can be checked as another type.\n"
      "SHADER compute " VIEW_SHADER
      " SPIRV-ASM TARGET_ENV spv1.0\n"
      "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n"
      "OpDecorate %words ArrayStride 4\nOpDecorate %block BufferBlock\n"
      "OpMemberDecorate %block 0 Offset 0\n"
      "OpDecorate %from DescriptorSet 0\nOpDecorate %from Binding 0\n"
      "OpDecorate %to DescriptorSet 0\nOpDecorate %to Binding 1\n"
      "%void = OpTypeVoid\n%function = OpTypeFunction %void\n%bool = OpTypeBool\n"
      "%uint = OpTypeInt 32 0\n%zero = OpConstant %uint 0\n%one = OpConstant %uint 1\n"
      "%words = OpTypeRuntimeArray %uint\n%block = OpTypeStruct %words\n"
      "%to_block = OpTypePointer Uniform %block\n%to_uint = OpTypePointer Uniform %uint\n"
      "%from = OpVariable %to_block Uniform\n%to = OpVariable %to_block Uniform\n"
      "%main = OpFunction %void None %function\n%entry = OpLabel\n"
      "%count = OpArrayLength %uint %from 0\nOpBranch %loop\n%loop = OpLabel\n"
      "%i = OpPhi %uint %zero %entry %next %loop\n"
      "%source = OpAccessChain %to_uint %from %zero %i\n"
      "%target = OpAccessChain %to_uint %to %zero %i\n"
      "%word = OpLoad %uint %source\nOpStore %target %word\n%next = OpIAdd %uint %i %one\n"
      "%more = OpULessThan %bool %next %count\nOpLoopMerge %done %loop None\n"
      "OpBranchConditional %more %loop %done\n%done = OpLabel\nOpReturn\nOpFunctionEnd\nEND\n\n");
}

/* Amber assembles for the highest version that its environment has, and validates in that. */
static Environment environment_for(uint32_t version) {
  const TargetEnv *target = target_envs;
  while (target->spirv_version != version) target++;
  return (Environment){target};
}

/* SPECIALIZE takes 32 bits, so a constant of another width gets its value as its default. */
static void set_default(Module *module, const SpecEntry *entry) {
  const uint64_t bits = entry->numeric.kind == SIGNED
                            ? (uint64_t)sign_extend(entry->bits, entry->numeric.width)
                            : entry->bits;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    uint32_t id = 0;
    if (opcode_at(module, handle) != SpvOpSpecConstant ||
        !find_decoration(module, result_at(module, handle), WHOLE, SpvDecorationSpecId, &id) ||
        id != entry->id) {
      continue;
    }
    for (uint32_t i = 0; 32 * i < numeric_of(module, result_at(module, handle)).width; i++) {
      module_set_operand(module, handle, i, (uint32_t)(bits >> 32 * i));
    }
  }
}

static void specialize(const Shader *shader, Module *copy, Text *attachment) {
  SpecEntries entries = specialization_of(shader);
  FOR_EACH (const SpecEntry, entry, entries) {
    if (entry->size == sizeof(uint32_t)) {
      text_format(attachment, " \\\n    SPECIALIZE %u AS uint32 %u", entry->id,
                  (uint32_t)entry->bits);
    } else {
      set_default(copy, entry);
    }
  }
  ARRAY_FREE(entries);
}

static bool is_identifier(const char *name) {
  for (const char *next = name; *next; next++) {
    if (!isalnum((unsigned char)*next) && !strchr("_.", *next)) return false;
  }
  return isalpha((unsigned char)*name) || *name == '_';
}

static bool declare_shader(Writer *writer, const char *stage, const char *name,
                           const Module *module) {
  Words words = {0};
  Words hidden = {0};
  Text assembly = {0};
  Arena arena = {0};
  Error ignored;
  module_write(module, &words);
  const Words *shown = hide_recent_languages(&words, &hidden);
  const Environment environment = environment_for(module->version);
  const bool declared = encode_assembly(shown, &assembly, writer->error);
  /* Amber ends a shader at these letters, wherever they stand. They can be only in strings. */
  text_format(&writer->shaders, "SHADER %s %s SPIRV-ASM TARGET_ENV %s\n%sEND\n\n", stage, name,
              environment.target->name,
              replace_all(text_string(&assembly), "END", "EN\\D", &arena));
  Text *flags = &writer->exported->flags;
  if (!is_valid_in(environment, shown, &ignored) && !strstr(text_string(flags), "spirv-val")) {
    text_format(flags, " --disable-spirv-val");
  }
  arena_free(&arena);
  ARRAY_FREE(assembly);
  ARRAY_FREE(hidden);
  ARRAY_FREE(words);
  return declared;
}

static bool write_shader(Writer *writer, const Shader *shader, bool is_tested) {
  const SourceStage *stage = source_stages;
  while (stage->model != shader->model) stage++;
  const Name name =
      make_name("%s%s", is_tested ? "shader" : "partner_", is_tested ? "" : stage->extension);
  Text entry_point = {0};
  Module copy = {0};
  string_at(shader->module, shader->entry_point, 2, &entry_point);
  module_copy(&copy, shader->module);
  text_format(&writer->pipeline, "  ATTACH %s", name.text);
  if (strcmp(text_string(&entry_point), "main") != 0) {
    text_format(&writer->pipeline, " ENTRY_POINT %s", text_string(&entry_point));
  }
  specialize(shader, &copy, &writer->pipeline);
  text_format(&writer->pipeline, "\n");
  const bool written = (is_identifier(text_string(&entry_point)) ||
                        CANNOT_EXPRESS(writer, "an entry point whose name is no identifier")) &&
                       declare_shader(writer, stage->amber_name, name.text, &copy);
  module_free(&copy);
  ARRAY_FREE(entry_point);
  return written;
}

bool write_shaders(Writer *writer) {
  for (uint32_t i = 0; i < writer->stage_count; i++) {
    if (!write_shader(writer, writer->stages[i], !i)) return false;
  }
  if (writer->requires_subgroup_size) {
    text_format(&writer->pipeline, "  SUBGROUP shader\n    REQUIRED_SIZE %d\n  END\n",
                SUBGROUP_SIZE);
  }
  return true;
}
