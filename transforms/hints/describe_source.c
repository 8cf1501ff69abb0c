/* Debug information for the functions that have none, as if they were compiled from a source in
 * which each construct is a lexical block, and each store or call ends a line. */
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/edges.h"
#include "transforms/hints/describer.h"
#include "transforms/hints/kinds.def"

enum { VALUES_APART = 4 };

typedef struct {
  const char *name;
  SpvSourceLanguage language;
  bool variables; /* They, and the parameters, are described. */
  bool values;    /* So are the phis and some other values, as after an optimizer. */
  bool entry_points;
} Style;

static const Style styles[] = {{"glslang", SpvSourceLanguageGLSL, true},
                               {"dxc", SpvSourceLanguageHLSL, true, false, true},
                               {"optimized", SpvSourceLanguageHLSL, true, true},
                               {"lines", SpvSourceLanguageGLSL}};

typedef struct {
  Step *step;
  Describer *describer;
  const Style *style;
  Id function, description;
  Map scopes; /* From a merge instruction to its construct's lexical block. */
  Map homes;  /* From a variable to the block that declares it. */
  uint32_t values;
} Writer;

/* It is named after the instruction that it precedes, so that other steps do not renumber it. */
static void annotate(Writer *writer, Handle before, uint32_t op, Operands operands) {
  Variant *variant = writer->step->variant;
  const Id id = build_debug(&variant->module, before, op, operands);
  variant_name_part(variant, definition_of(&variant->module, id), name_of_copy(variant, before));
}

static void start_line(Writer *writer, Handle before) {
  const Operand line = LITERAL(next_line(writer->describer));
  annotate(writer, before, DEBUG_OP(Line),
           OPERANDS(ID(writer->describer->source), line, line, LITERAL(0), LITERAL(0)));
}

static Id scope_of(Writer *writer, Id label) {
  Module *module = writer->step->module;
  const Handle merge = constructs_around(module, label).innermost;
  if (!merge) return writer->description;
  if (!map_get(&writer->scopes, merge)) {
    const Id parent = scope_of(writer, block_at(module, merge));
    const Describer *describer = writer->describer;
    map_put(&writer->scopes, merge,
            build_debug(
                module, 0, DEBUG_OP(LexicalBlock),
                OPERANDS(ID(describer->source), LITERAL(describer->line), LITERAL(0), ID(parent))));
  }
  return map_get(&writer->scopes, merge);
}

/* A variable of the source that the id points to or is the value of. Arguments count from 1. */
static void describe_local(Writer *writer, Handle before, Id id, Id scope, uint32_t argument) {
  Describer *describer = writer->describer;
  Module *module = describer->module;
  const bool declares = is_pointer(module, id) && storage_of(module, id) == SpvStorageClassFunction;
  if (!describer_has_room(describer) || facts_is_reserved(writer->step->facts, id) ||
      !(declares ? !block_at(module, definition_of(module, id)) || is_variable(module, id)
                 : is_plain_value(module, id))) {
    return;
  }
  const Id type = describe_type(describer, type_of(module, id));
  const Id name = describe_name(describer, id);
  const Operand operands[] = {ID(name),
                              ID(type),
                              ID(describer->source),
                              LITERAL(describer->line),
                              LITERAL(0),
                              ID(scope),
                              LITERAL(NonSemanticShaderDebugInfo100FlagIsLocal),
                              LITERAL(argument)};
  const Id local = build_debug(module, 0, DEBUG_OP(LocalVariable),
                               (Operands){operands, (uint32_t)LENGTH(operands) - !argument});
  annotate(writer, before, declares ? DEBUG_OP(Declare) : DEBUG_OP(Value),
           OPERANDS(ID(local), ID(id), ID(describer->expression)));
}

/* A variable that only one block mentions is declared there, and any other at the start. */
static void find_homes(Writer *writer, Id entry) {
  const Module *module = writer->step->module;
  FOR_EACH_IN_FUNCTION (user, module, writer->function) {
    FOR_EACH_ID_OPERAND (id, module, user) {
      if (opcode_of(module, id) != SpvOpVariable || is_global(module, id)) continue;
      const Id home = map_get(&writer->homes, id);
      map_put(&writer->homes, id,
              home && home != block_at(module, user) ? entry : block_at(module, user));
    }
  }
}

static void declare_variables(Writer *writer, Handle before, Id scope, Id entry) {
  const Module *module = writer->step->module;
  const Id label = block_at(module, before);
  uint32_t argument = 0;
  FOR_EACH_IN_FUNCTION (handle, module, writer->function) {
    const Id id = result_at(module, handle);
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode == SpvOpFunctionParameter && label == entry) {
      describe_local(writer, before, id, scope, ++argument);
    } else if (opcode == SpvOpVariable) {
      const Id home = map_get(&writer->homes, id);
      if (label == (home ? home : entry)) describe_local(writer, before, id, scope, 0);
    } else if (block_at(module, handle) && can_insert_before(module, handle)) {
      break;
    }
  }
}

static void describe_block(Writer *writer, Id label, Id entry) {
  const Module *module = writer->step->module;
  const Block block = *block_of(module, label);
  const Id scope = scope_of(writer, label);
  annotate(writer, block.body, DEBUG_OP(Scope), OPERANDS(ID(scope)));
  start_line(writer, block.body);
  if (label == entry) {
    annotate(writer, block.body, DEBUG_OP(FunctionDefinition),
             OPERANDS(ID(writer->description), ID(writer->function)));
  }
  if (writer->style->variables) declare_variables(writer, block.body, scope, entry);
  FOR_EACH_PHI (phi, module, label) {
    if (writer->style->values) describe_local(writer, block.body, result_at(module, phi), scope, 0);
  }
  for (Handle at = block.body; at != end_of(&block) && describer_has_room(writer->describer);) {
    const SpvOp opcode = opcode_at(module, at);
    const Id result = result_at(module, at);
    at = next_of(module, at);
    if (writer->style->values && is_plain_value(module, result) &&
        ++writer->values % VALUES_APART == 0) {
      describe_local(writer, at, result, scope, 0);
    }
    if (opcode == SpvOpStore || opcode == SpvOpFunctionCall) start_line(writer, at);
  }
}

static Id declare_function(Describer *describer, Id function) {
  const Operand is_public = LITERAL(NonSemanticShaderDebugInfo100FlagIsPublic);
  Module *module = describer->module;
  const Id signature = operand_of(module, function, 1);
  OperandList types = {0};
  ARRAY_PUSH(types, is_public);
  for (uint32_t i = 0; operand_of(module, signature, i); i++) {
    const Id type = describe_type(describer, operand_of(module, signature, i));
    ARRAY_PUSH(types, ID(type));
  }
  const Id type =
      build_debug(module, 0, DEBUG_OP(TypeFunction), (Operands){types.items, types.count});
  ARRAY_FREE(types);
  const Operand name = ID(describe_name(describer, function));
  const Operand line = LITERAL(next_line(describer));
  return build_debug(module, 0, DEBUG_OP(Function),
                     OPERANDS(name, ID(type), ID(describer->source), line, LITERAL(0),
                              ID(describer->unit), name, is_public, line));
}

static void describe_function(Step *step, Describer *describer, const Style *style, Id function) {
  Module *module = step->module;
  Writer writer = {step, describer, style, function, declare_function(describer, function)};
  if (style->entry_points && is_entry_point(module, function)) {
    const Id compiler = declare_string(module, "spvmorph");
    const Id arguments = declare_string(module, "");
    build_debug(module, 0, DEBUG_OP(EntryPoint),
                OPERANDS(ID(writer.description), ID(describer->unit), ID(compiler), ID(arguments)));
  }
  const Id entry = cfg_of(module, function)->blocks.items[0].label;
  find_homes(&writer, entry);
  for (uint32_t i = 0; i < cfg_of(module, function)->blocks.count; i++) {
    Place place;
    if ((!i || describer_has_room(describer)) &&
        locate_place(step, cfg_of(module, function)->blocks.items[i].body, &place)) {
      describe_block(&writer, place.block, entry);
    }
  }
  map_free(&writer.scopes);
  map_free(&writer.homes);
}

static void describe_globals(Describer *describer) {
  Module *module = describer->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) != SpvOpVariable || !describer_has_room(describer)) continue;
    const Id variable = result_at(module, handle);
    const Id type = describe_type(describer, type_of(module, variable));
    const Operand name = ID(describe_name(describer, variable));
    build_debug(module, 0, DEBUG_OP(GlobalVariable),
                OPERANDS(name, ID(type), ID(describer->source), LITERAL(describer->line),
                         LITERAL(0), ID(describer->unit), name, ID(variable),
                         LITERAL(NonSemanticShaderDebugInfo100FlagIsDefinition)));
  }
}

static bool lacks_description(const Step *step, Id function) {
  const Module *module = step->module;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    const uint32_t op = debug_op_at(module, handle);
    if (op == DEBUG_OP(FunctionDefinition) || op == DEBUG_OP(Scope)) return false;
  }
  const Cfg *cfg = cfg_of(module, function);
  return cfg->blocks.count && !facts_say(step->facts, cfg->blocks.items[0].label, FACT_FROZEN);
}

/* The older sets of debug instructions do not mix with this one. */
static bool may_have_debug_set(const Variant *variant) {
  const Module *module = &variant->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_IMPORTS) {
    if (string_starts_with(module, handle, 0, "DebugInfo") ||
        string_starts_with(module, handle, 0, "OpenCL.DebugInfo")) {
      return false;
    }
  }
  return has_capability(module, SpvCapabilityShader) &&
         (variant->may_add_non_semantic || module->version >= SPIRV_VERSION(1, 6) ||
          has_extension(module, NON_SEMANTIC_EXTENSION));
}

static bool is_possible(const Step *step, const void *row, const void *context) {
  (void)row;
  (void)context;
  return may_have_debug_set(step->variant);
}

bool describe_source(Step *step, DescribeSource *message) {
  Module *module = step->module;
  /* Tools take other paths with debug information, so few variants get it unasked. */
  if (!step->variant->may_add_non_semantic && !find_debug_set(module) && by_chance(step, 85)) {
    return refuse(step, &message->style);
  }
  const Style *style = pick_row(step, &message->style, TABLE(styles), is_possible, NULL);
  if (!style) return false;
  const bool with_text = pick_flag(step, &message->with_text, 50);
  Words functions = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Id id = result_at(module, handle);
    if (opcode_at(module, handle) == SpvOpFunction && lacks_description(step, id)) {
      ARRAY_PUSH(functions, id);
    }
  }
  if (!functions.count && step->variant->keeps_debug_info) return refuse(step, &message->style);

  step->variant->keeps_debug_info = true;
  if (!functions.count) return true;
  Describer describer = describer_start(module, style->language, with_text);
  FOR_EACH (const Id, function, functions) {
    if (describer_has_room(&describer)) describe_function(step, &describer, style, *function);
  }
  if (describer.unit_is_new && style->variables) describe_globals(&describer);
  describer_free(&describer);
  ARRAY_FREE(functions);
  return true;
}
