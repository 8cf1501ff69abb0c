/* The workgroup size as a specialization constant. It has no SpecId, and so keeps its value. */
#include "ir/intern.h"
#include "transforms/built_ins/kinds.def"
#include "transforms/core/pick_any.h"
#include "transforms/shared/specialization.h"

enum { AXES = 3, FIRST_SIZE = 2 };

static bool is_alone_in_section(const Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  return section_start(module, instruction->section) == handle &&
         module->section_end[instruction->section] == handle;
}

/* The OpDecorate that makes something the built-in; 0 if there is none. */
static Handle find_built_in(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (own_decoration_at(module, handle) == SpvDecorationBuiltIn &&
        operand_at(module, handle, 2) == SpvBuiltInWorkgroupSize) {
      return handle;
    }
  }
  return 0;
}

/* False if the size may be specialized already. */
static bool read_size(const Module *module, Handle mode, uint64_t size[AXES]) {
  const Id built_in = operand_at(module, find_built_in(module), 0);
  if (built_in && opcode_of(module, built_in) != SpvOpConstantComposite) return false;
  for (uint32_t i = 0; i < AXES; i++) {
    size[i] = operand_at(module, mode, FIRST_SIZE + i);
    if (built_in && !constant_bits(module, operand_of(module, built_in, i), &size[i])) return false;
  }
  return true;
}

/* The built-in holds for every entry point, and other modes may have rules about the size. */
static bool is_only_local_size(const Step *step, Handle handle, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Handle entry_point = section_start(module, SECTION_ENTRY_POINTS);
  uint64_t size[AXES];
  return opcode_at(module, handle) == SpvOpExecutionMode &&
         operand_at(module, handle, 1) == SpvExecutionModeLocalSize &&
         is_alone_in_section(module, handle) && is_alone_in_section(module, entry_point) &&
         operand_at(module, entry_point, 0) == SpvExecutionModelGLCompute &&
         read_size(module, handle, size);
}

bool specialize_workgroup_size(Step *step, SpecializeWorkgroupSize *message) {
  Module *module = step->module;
  Handle mode = 0;
  if (!pick_any(step, &message->mode, (InstructionRule){is_only_local_size}, &mode)) return false;
  const bool overrides = pick_flag(step, &message->overrides, 50);

  uint64_t size[AXES] = {0};
  read_size(module, mode, size);
  Operand axes[AXES];
  for (uint32_t i = 0; i < AXES; i++) {
    axes[i] = ID(!i || size[i] > 1 ? declare_special(module, U32, size[i]) : intern_u32(module, 1));
    if (overrides) module_set_operand(module, mode, FIRST_SIZE + i, 1);
  }
  const Id type = intern_numeric(module, (Numeric){UNSIGNED, 32, AXES});
  const Id vector =
      declare_global(module, SpvOpSpecConstantComposite, type, (Operands){axes, AXES});
  const Handle decoration = find_built_in(module);
  if (decoration) {
    /* The facts still reserve the old constant. */
    module_unshare(module, operand_at(module, decoration, 0));
    module_remove(module, decoration);
  }
  decorate(module, vector, SpvDecorationBuiltIn, OPERANDS(LITERAL(SpvBuiltInWorkgroupSize)));
  return true;
}
