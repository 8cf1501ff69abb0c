/* Names and lines. They mean nothing, yet cross-compilers print them and optimizers carry them. */
#include <stdio.h>
#include <string.h>

#include "ir/calls.h"
#include "ir/cfg.h"
#include "transforms/core/pick_any.h"
#include "transforms/hints/kinds.def"
#include "transforms/shared/debug_info.h"

enum { MAX_TARGETS = 4, MAX_TEXT = 64 };

/* clang-format off */
static const char *const names[] = {
    /* No identifiers, or reserved ones. */
    "", "_", "__", "a__b", "0", "9lives", "a b", "a.b", "a[0]", "f(i1;", "*/", "$", "é", "变量",
    "gl_Position", "gl_FragCoord", "gl_x", "GL_ES", "__LINE__",
    /* Keywords and types of GLSL, HLSL, MSL and WGSL. */
    "main", "if", "in", "true", "input", "sample", "buffer", "shared", "precise", "demote",
    "float", "uint", "vec4", "float4", "half", "uint64_t", "float16_t", "texture2D", "sampler",
    "cbuffer", "line", "matrix", "kernel", "device", "thread", "metal", "fn", "let", "loop",
    /* Their functions. */
    "min", "mix", "abs", "mod", "dot", "any", "all", "clamp", "lessThan", "texture", "barrier",
    "atomicAdd", "bitfieldExtract", "floatBitsToUint", "uintBitsToFloat", "mul", "lerp", "asuint",
    "select", "as_type",
    /* What cross-compilers make up. */
    "x", "x_1", "i", "param", "param_1", "_0", "_m0", "_m1", "out", "main0", "comp_main",
    "stage_input", "spvUnsafeArray", "SPIRV_Cross_Input", "_RESERVED_IDENTIFIER_FIXUP_", "local",
    "global", "member", "type_1", "_e1", "loop_init",
};
/* clang-format on */

static const char *const files[] = {"shader.glsl", "", "C:\\a \"b\".hlsl", "two\nlines", "é.comp"};

typedef struct {
  Handle targets[MAX_TARGETS];
  Map public;      /* The globals that an application may know by name. */
  bool stays_near; /* Steers generation only. */
} Search;

/* The variables that are not the module's own, and all that they are made of. */
static void find_public(const Module *module, Map *public) {
  for (Handle handle = module->section_end[SECTION_GLOBALS];
       instruction_at(module, handle)->section == SECTION_GLOBALS;
       handle = instruction_at(module, handle)->previous) {
    const Id id = result_at(module, handle);
    const SpvStorageClass storage = storage_of(module, id);
    const bool outer = is_variable(module, id) && storage != SpvStorageClassPrivate &&
                       storage != SpvStorageClassWorkgroup;
    if (!id || !(outer || map_find(public, id, NULL))) continue;
    map_put(public, id, 1);
    if (type_of(module, id)) map_put(public, type_of(module, id), 1);
    FOR_EACH_ID_OPERAND (used, module, handle) map_put(public, used, 1);
  }
}

/* Names clash only if they meet in one function. */
static bool is_near(const Step *step, Handle handle, const Search *search) {
  const Id first = function_at(step->module, search->targets[0]);
  const Id own = function_at(step->module, handle);
  return !search->stays_near || !first || !own || own == first;
}

static bool is_nameable(const Step *step, Handle handle, const void *context) {
  const Module *module = step->module;
  const Search *search = context;
  const Id id = result_at(module, handle);
  const SpvOp opcode = opcode_at(module, handle);
  if (!id || !is_near(step, handle, search)) return false;
  if (opcode == SpvOpFunction) {
    return !is_entry_point(module, id) && !has_decoration(module, id, ANY_DECORATION);
  }
  /* Validators take a name for a use, which a value that is only for storage must not have. */
  if (function_at(module, handle)) {
    return opcode == SpvOpLabel || is_pointer(module, id) || is_plain_value(module, id);
  }
  return (opcode == SpvOpVariable || opcode == SpvOpTypeStruct ||
          opcode == SpvOpConstantComposite) &&
         !map_find(&search->public, id, NULL) && !has_decoration(module, id, ANY_DECORATION) &&
         !has_member_decoration(module, id, ANY_MEMBER, SpvDecorationOffset);
}

/* A cross-compiler folds most other values into expressions. */
static bool is_printed(const Step *step, Handle handle, const void *context) {
  const SpvOp opcode = opcode_at(step->module, handle);
  return (opcode == SpvOpPhi || opcode == SpvOpTypeStruct ||
          is_between(opcode, SpvOpFunction, SpvOpVariable)) &&
         is_nameable(step, handle, context);
}

static bool has_nameable_members(const Step *step, Handle handle, const void *context) {
  return opcode_at(step->module, handle) == SpvOpTypeStruct &&
         operands_at(step->module, handle).count && is_nameable(step, handle, context);
}

static bool may_follow_line(const Step *step, Handle handle, const void *context) {
  const Instruction *instruction = instruction_at(step->module, handle);
  const SpvOp previous = opcode_at(step->module, instruction->previous);
  /* Validators take a line among the functions for the start of their definitions. */
  if (instruction_at(step->module, instruction->previous)->function && instruction->function &&
      !cfg_of(step->module, instruction->function)->blocks.count) {
    return false;
  }
  return instruction->section >= SECTION_GLOBALS && instruction->opcode != SpvOpFunctionEnd &&
         previous != SpvOpSelectionMerge && previous != SpvOpLoopMerge &&
         is_near(step, handle, context);
}

/* `subject` is an id, and perhaps a member. An earlier name goes. */
static void set_name(Module *module, SpvOp opcode, Operands subject, const char *text) {
  Handle processed = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_DEBUG) {
    if (!processed && opcode_at(module, handle) == SpvOpModuleProcessed) processed = handle;
    if (opcode_at(module, handle) == opcode &&
        operand_at(module, handle, 0) == subject.items[0].word &&
        (opcode == SpvOpName || operand_at(module, handle, 1) == subject.items[1].word)) {
      module_remove(module, handle);
    }
  }
  const Handle name = module_append(module, SECTION_DEBUG, opcode, 0, 0, subject);
  module_add_string(module, name, text);
  if (processed) module_move(module, name, processed);
}

static void insert_line(Module *module, Handle before, SpvOp opcode, Operands operands) {
  const Instruction *next = instruction_at(module, before);
  if (next->function) {
    module_insert(module, before, opcode, 0, 0, operands);
  } else {
    module_move(module, module_append(module, next->section, opcode, 0, 0, operands), before);
  }
}

static void add_one(Module *module, SpvOp opcode, Handle target, const char *text, Id file,
                    uint32_t number) {
  const Id id = result_at(module, target);
  if (opcode == SpvOpName) {
    set_name(module, opcode, OPERANDS(ID(id)), text);
  } else if (opcode == SpvOpMemberName) {
    /* Often two members get the name, so that it clashes. */
    const uint32_t count = operands_at(module, target).count;
    set_name(module, opcode, OPERANDS(ID(id), LITERAL(number % count)), text);
    set_name(module, opcode, OPERANDS(ID(id), LITERAL(number / 2 % count)), text);
  } else {
    insert_line(module, target, opcode,
                file ? OPERANDS(ID(file), LITERAL(number), LITERAL(number % 80)) : NO_OPERANDS);
  }
}

typedef struct {
  const char *name;
  SpvOp opcode;
  InstructionTest *is_target;
} Form;

static const Form forms[] = {{"name", SpvOpName, is_nameable},
                             {"member_name", SpvOpMemberName, has_nameable_members},
                             {"line", SpvOpLine, may_follow_line},
                             {"no_line", SpvOpNoLine, may_follow_line}};

/* Cross-compilers call what has no name by its id, as in `_12`. */
static bool pick_text(Step *step, AddDebugInfo *message, const Form *form, const Search *search,
                      char *text) {
  if (form->opcode == SpvOpNoLine) return true;
  const char *const *row = pick_row(
      step, &message->text, form->opcode == SpvOpLine ? TABLE(files) : TABLE(names), NULL, NULL);
  if (!row) return false;
  Handle other = 0;
  if (form->opcode == SpvOpName && (message->numbered_as || by_chance(step, 20)) &&
      pick_any(step, &message->numbered_as, (InstructionRule){is_printed, NULL, search}, &other)) {
    snprintf(text, MAX_TEXT, "_%u", result_at(step->module, other));
  } else {
    snprintf(text, MAX_TEXT, "%s", *row);
  }
  return true;
}

bool add_debug_info(Step *step, AddDebugInfo *message) {
  Module *module = step->module;
  const Form *form = pick_row(step, &message->form, TABLE(forms), NULL, NULL);
  if (!form) return false;
  Search search = {.stays_near = is_generating(step)};
  char text[MAX_TEXT] = "";
  if (form->is_target != may_follow_line) find_public(module, &search.public);
  const InstructionRule rule = {
      form->opcode == SpvOpName && by_chance(step, 75) ? is_printed : form->is_target, NULL,
      &search};
  const uint32_t count =
      pick_several(step, &message->target, &message->n_target, rule, MAX_TARGETS, search.targets);
  const bool picked = count && pick_text(step, message, form, &search, text);
  map_free(&search.public);
  if (!picked) return false;
  if (is_generating(step)) message->number = (uint32_t)random_literal(step->random, U32).bits;

  const Id file = form->opcode == SpvOpLine ? declare_string(module, text) : 0;
  for (uint32_t i = 0; i < count; i++) {
    add_one(module, form->opcode, search.targets[i], text, file, message->number + i);
  }
  return true;
}
