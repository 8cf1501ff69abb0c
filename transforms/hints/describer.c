#include "transforms/hints/describer.h"

#include "ir/intern.h"

enum { MAX_IDS = 2000, LINES = 96, MAX_MEMBERS = 16, MAX_DEPTH = 6, DWARF_VERSION = 4 };
enum { PUBLIC = NonSemanticShaderDebugInfo100FlagIsPublic };

static Id declare_source(Module *module, bool with_text) {
  Operand operands[2] = {ID(declare_string(module, "described.shader"))};
  if (with_text) {
    Text text = {0};
    for (uint32_t line = 1; line <= LINES; line++) text_format(&text, "line(%u);\n", line);
    operands[1] = ID(declare_string(module, text.items));
    ARRAY_FREE(text);
  }
  return build_debug(module, 0, DEBUG_OP(Source), (Operands){operands, with_text ? 2 : 1});
}

Describer describer_start(Module *module, SpvSourceLanguage language, bool with_text) {
  Describer describer = {module, .line = 1, .id_limit = module->bound + MAX_IDS};
  FOR_EACH_IN_SECTION (handle, module, SECTION_DEBUG) {
    if (opcode_at(module, handle) != SpvOpName) continue;
    map_put(&describer.names, operand_at(module, handle, 0), handle);
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (debug_op_at(module, handle) != DEBUG_OP(CompilationUnit)) continue;
    describer.unit = result_at(module, handle);
  }
  import_debug_set(module);
  describer.source = declare_source(module, with_text);
  describer.unit_is_new = !describer.unit;
  if (describer.unit_is_new) {
    describer.unit = build_debug(
        module, 0, DEBUG_OP(CompilationUnit),
        OPERANDS(LITERAL(1), LITERAL(DWARF_VERSION), ID(describer.source), LITERAL(language)));
  }
  describer.expression = build_debug(module, 0, DEBUG_OP(Expression), NO_OPERANDS);
  return describer;
}

void describer_free(Describer *describer) {
  map_free(&describer->names);
  map_free(&describer->types);
}

uint32_t next_line(Describer *describer) { return describer->line = describer->line % LINES + 1; }

static Id declare_numbered(Module *module, const char *stem, uint32_t number) {
  Text text = {0};
  text_format(&text, "%s%u", stem, number);
  const Id string = declare_string(module, text.items);
  ARRAY_FREE(text);
  return string;
}

Id describe_name(Describer *describer, Id id) {
  const Handle name = map_get(&describer->names, id);
  if (!name) return declare_numbered(describer->module, "v", id);
  Text text = {0};
  string_at(describer->module, name, 1, &text);
  const Id string = declare_string(describer->module, text_string(&text));
  ARRAY_FREE(text);
  return string;
}

/* Types. */

static Id describe_part(Describer *describer, Id type, uint32_t depth);

static Id describe_scalar(Module *module, Numeric numeric) {
  static const struct {
    const char *stem;
    uint32_t encoding;
  } kinds[] = {[BOOLEAN] = {"bool", NonSemanticShaderDebugInfo100Boolean},
               [SIGNED] = {"int", NonSemanticShaderDebugInfo100Signed},
               [UNSIGNED] = {"uint", NonSemanticShaderDebugInfo100Unsigned},
               [FLOATING] = {"float", NonSemanticShaderDebugInfo100Float}};
  const uint32_t size = numeric.kind == BOOLEAN ? 32 : numeric.width;
  const Id name = declare_numbered(module, kinds[numeric.kind].stem, size);
  return build_debug(
      module, 0, DEBUG_OP(TypeBasic),
      OPERANDS(ID(name), LITERAL(size), LITERAL(kinds[numeric.kind].encoding), LITERAL(0)));
}

/* With no members, it also stands for what is opaque, as an image is. */
static Id describe_composite(Describer *describer, Id type, uint32_t members, uint32_t depth) {
  enum { FIRST_MEMBER = 9 };
  Module *module = describer->module;
  const Operand source = ID(describer->source);
  const Operand line = LITERAL(describer->line);
  const Operand name = ID(describe_name(describer, type));
  const bool is_struct = opcode_of(module, type) == SpvOpTypeStruct;
  const Operand size =
      is_struct ? LITERAL(0) : ID(build_debug(module, 0, DEBUG_OP(InfoNone), NO_OPERANDS));
  Operand operands[FIRST_MEMBER + MAX_MEMBERS] = {
      name,
      LITERAL(is_struct ? NonSemanticShaderDebugInfo100Structure
                        : NonSemanticShaderDebugInfo100Class),
      source,
      line,
      LITERAL(0),
      ID(describer->unit),
      name,
      size,
      LITERAL(PUBLIC)};
  for (uint32_t i = 0; i < members; i++) {
    const Id member = describe_part(describer, member_type(module, type, i), depth + 1);
    const Id member_name = declare_numbered(module, "m", i);
    operands[FIRST_MEMBER + i] =
        ID(build_debug(module, 0, DEBUG_OP(TypeMember),
                       OPERANDS(ID(member_name), ID(member), source, line, LITERAL(0), LITERAL(0),
                                LITERAL(0), LITERAL(PUBLIC))));
  }
  return build_debug(module, 0, DEBUG_OP(TypeComposite),
                     (Operands){operands, FIRST_MEMBER + members});
}

static Id describe_anew(Describer *describer, Id type, uint32_t depth) {
  Module *module = describer->module;
  const Numeric numeric = type_info(module, type).numeric;
  const uint32_t count = member_count(module, type);
  const SpvOp opcode = opcode_of(module, type);
  if (numeric.components == 1) return describe_scalar(module, numeric);
  const bool is_linear = opcode == SpvOpTypeVector || opcode == SpvOpTypeMatrix;
  if (is_linear && count <= 4 && type_info(module, type).size != UINT32_MAX) {
    const Id part = describe_part(describer, member_type(module, type, 0), depth);
    if (numeric.kind) {
      return build_debug(module, 0, DEBUG_OP(TypeVector), OPERANDS(ID(part), LITERAL(count)));
    }
    const Id column_major = intern_constant(module, BOOL, 1);
    return build_debug(module, 0, DEBUG_OP(TypeMatrix),
                       OPERANDS(ID(part), LITERAL(count), ID(column_major)));
  }
  const bool is_open = depth < MAX_DEPTH && describer_has_room(describer);
  if (is_open && is_array_type(module, type)) {
    const Id element = describe_part(describer, member_type(module, type, 0), depth + 1);
    return build_debug(module, 0, DEBUG_OP(TypeArray), OPERANDS(ID(element), LITERAL(count)));
  }
  const bool has_members = is_open && opcode == SpvOpTypeStruct && count <= MAX_MEMBERS;
  return describe_composite(describer, type, has_members ? count : 0, depth);
}

static Id describe_part(Describer *describer, Id type, uint32_t depth) {
  if (!map_get(&describer->types, type)) {
    const Id description = describe_anew(describer, type, depth);
    map_put(&describer->types, type, description);
  }
  return map_get(&describer->types, type);
}

Id describe_type(Describer *describer, Id type) {
  const Module *module = describer->module;
  if (opcode_of(module, type) == SpvOpTypeVoid) return type;
  const bool is_variable = opcode_of(module, type) == SpvOpTypePointer &&
                           operand_of(module, type, 0) != SpvStorageClassPhysicalStorageBuffer;
  return describe_part(describer, is_variable ? operand_of(module, type, 1) : type, 0);
}
