#include "transforms/core/type_literal.h"

#include <ctype.h>
#include <string.h>

#include "ir/intern.h"

enum { MAX_TEXT = 200, MAX_MEMBERS = 16, MAX_ALIGNMENT = 32, MAX_SIZE = 1 << 20 };

static const char *const kind_names[] = {
    [BOOLEAN] = "bool", [SIGNED] = "i", [UNSIGNED] = "u", [FLOATING] = "f"};

char *numeric_name(Numeric numeric, Arena *arena) {
  Text name = {0};
  text_append(&name, kind_names[numeric.kind], strlen(kind_names[numeric.kind]));
  if (numeric.kind != BOOLEAN) text_append_number(&name, numeric.width);
  if (numeric.components > 1) {
    text_append(&name, "x", 1);
    text_append_number(&name, numeric.components);
  }
  char *copy = arena_string(arena, name.items);
  ARRAY_FREE(name);
  return copy;
}

static bool take(const char **text, const char *token) {
  *text += strspn(*text, " ");
  if (!starts_with(*text, token)) return false;
  *text += strlen(token);
  return true;
}

static bool take_number(const char **text, uint32_t *number) {
  *number = 0;
  for (; isdigit((unsigned char)**text) && *number < UINT32_MAX / 16; ++*text) {
    *number = *number * 10 + (uint32_t)(**text - '0');
  }
  return *number != 0;
}

static bool take_numeric(const char **text, Numeric *numeric) {
  for (ScalarKind kind = BOOLEAN; kind <= FLOATING; kind++) {
    if (!take(text, kind_names[kind])) continue;
    *numeric = (Numeric){kind, 1, 1};
    return (kind == BOOLEAN || take_number(text, &numeric->width)) &&
           (!take(text, "x") || take_number(text, &numeric->components));
  }
  return false;
}

bool parse_numeric(const char *text, Numeric *numeric) {
  return take_numeric(&text, numeric) && !*text;
}

typedef struct {
  Module *module;
  const char *text;
  bool interning;
} Parser;

static bool take_type(Parser *parser, LiteralType *type);

static bool take_struct(Parser *parser, LiteralType *type) {
  Operand members[MAX_MEMBERS];
  uint32_t count = 0;
  do {
    LiteralType member;
    if (count == MAX_MEMBERS || !take_type(parser, &member)) return false;
    members[count++] = ID(member.id);
    type->size += member.size + MAX_ALIGNMENT;
  } while (take(&parser->text, ","));
  if (parser->interning) {
    type->id = intern_type(parser->module, SpvOpTypeStruct, (Operands){members, count});
  }
  return take(&parser->text, "}");
}

static bool take_element(Parser *parser, LiteralType *type) {
  Module *module = parser->module;
  if (take(&parser->text, "{")) return take_struct(parser, type);
  if (take(&parser->text, "%")) {
    if (!take_number(&parser->text, &type->id)) return false;
    const TypeInfo info = type_info(module, type->id);
    *type = (LiteralType){type->id, info.numeric, info.size};
    return is_from_seed(module, definition_of(module, type->id)) && info.plain && !info.decorated;
  }
  if (!take_numeric(&parser->text, &type->numeric) || !is_usable(module, type->numeric)) {
    return false;
  }
  type->size = (uint64_t)MAX(type->numeric.width / 8, 4U) *
               (type->numeric.components == 3 ? 4 : type->numeric.components);
  if (parser->interning) type->id = intern_numeric(module, type->numeric);
  return true;
}

static bool take_type(Parser *parser, LiteralType *type) {
  *type = (LiteralType){0};
  if (!take_element(parser, type)) return false;
  while (type->size <= MAX_SIZE && take(&parser->text, "[")) {
    uint32_t length = 0;
    if (!take_number(&parser->text, &length) || !take(&parser->text, "]")) return false;
    type->numeric = (Numeric){0};
    type->size *= length;
    if (parser->interning) type->id = intern_array(parser->module, type->id, length);
  }
  return type->size <= MAX_SIZE;
}

bool check_type_literal(Module *module, const char *text, LiteralType *type) {
  Parser parser = {module, text, false};
  return strlen(text) <= MAX_TEXT && take_type(&parser, type) && !*parser.text;
}

Id intern_type_literal(Module *module, const char *text) {
  Parser parser = {module, text, true};
  LiteralType type;
  take_type(&parser, &type);
  return type.id;
}
