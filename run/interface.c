#include "run/interface.h"

#include "ir/declarations.h"

typedef struct {
  const Layouts *layouts;
  InterfaceScalars *scalars;
  InterfaceScalar next;
  uint32_t component;
} Walk;

static void apply_decorations(Walk *walk, Id id, uint32_t member) {
  const Module *module = walk->layouts->module;
  Site *site = &walk->next.site;
  if (find_decoration(module, id, member, SpvDecorationBuiltIn, &site->first)) {
    site->space = SPACE_BUILT_IN;
    site->offset = 0;
  }
  find_decoration(module, id, member, SpvDecorationLocation, &site->first);
  find_decoration(module, id, member, SpvDecorationIndex, &site->second);
  walk->component = 0;
  find_decoration(module, id, member, SpvDecorationComponent, &walk->component);
  walk->next.flat |= has_member_decoration(module, id, member, SpvDecorationFlat);
  if (walk->next.member == WHOLE) walk->next.member = member;
}

static void add_interface_scalar(Walk *walk, const Layout *leaf, uint32_t slot) {
  InterfaceScalar scalar = walk->next;
  scalar.leaf = *leaf;
  scalar.slot = slot;
  scalar.flat |= leaf->numeric.kind != FLOATING;
  walk->next.site.offset++;
  if (scalar.site.space == SPACE_LOCATION) {
    walk->next.site.offset += leaf->numeric.width == 64;
    scalar.spills = scalar.site.offset >= 4;
    scalar.site.first += scalar.site.offset / 4;
    scalar.site.offset %= 4;
  }
  if (leaf->kind == LAYOUT_SCALAR) ARRAY_PUSH(*walk->scalars, scalar);
}

static void walk_interface(Walk *walk, Member at, bool in_vector) {
  const Layouts *layouts = walk->layouts;
  const Layout *layout = layout_at(layouts, at.layout);
  if (!layout->cells) return;
  Site *site = &walk->next.site;
  const bool takes_location = !in_vector && site->space == SPACE_LOCATION &&
                              type_info(layouts->module, layout->type).numeric.kind;
  if (takes_location) site->offset = walk->component;
  if (layout->kind < LAYOUT_ARRAY) add_interface_scalar(walk, layout, at.offset);
  const InterfaceScalar outer = walk->next;
  for (uint32_t i = 0; i < layout->count; i++) {
    const Member part = part_of(layouts, layout, i);
    if (layout->kind == LAYOUT_STRUCT) apply_decorations(walk, layout->type, i);
    walk_interface(walk, (Member){at.offset + part.offset, part.layout}, takes_location);
    walk->next.flat = outer.flat;
    walk->next.member = outer.member;
  }
  if (takes_location) site->first += (site->offset + 3) / 4;
}

void add_interface_scalars(const Layouts *layouts, Id variable, Member storage,
                           InterfaceScalars *scalars) {
  Walk walk = {layouts, scalars, {{SPACE_LOCATION}, .variable = variable, .member = WHOLE}};
  apply_decorations(&walk, variable, WHOLE);
  walk_interface(&walk, storage, false);
}
