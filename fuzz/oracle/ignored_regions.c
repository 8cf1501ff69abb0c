#include "fuzz/oracle/ignored_regions.h"

IgnoredRange region_of(Values *values, const Part *part) {
  const Module *module = values->module;
  Layouts *layouts = &values->layouts;
  IgnoredRange region = whole_binding((Binding){0});
  binding_of(module, part->object, &region.binding);
  if (is_descriptor_array(module, part->object) && part->path.length) {
    region.element = part->path.index[0];
  }
  if (storage_of(module, part->object) == SpvStorageClassUniformConstant) return region;
  const Member at = locate_in_buffer(layouts, part);
  if (layouts->too_large) return region;
  const Layout *layout = layout_at(layouts, at.layout);
  region.start = at.offset;
  if (!layout->unsized) region.end = region.start + layout->size;
  return region;
}

void add_irrelevant_regions(const Variant *variant, const Inputs *inputs, IgnoredRanges *regions) {
  const Module *module = &variant->module;
  if (variant->scratch.allowed) ARRAY_PUSH(*regions, whole_binding(variant->scratch.binding));
  Values values;
  Outcome outcome = {0};
  const bool known = values_init(&values, module, inputs, &outcome);
  FOR_EACH (const Part, part, variant->facts.irrelevant_pointees) {
    Binding binding;
    if (opcode_of(module, part->object) != SpvOpVariable ||
        !binding_of(module, part->object, &binding)) {
      continue;
    }
    ARRAY_PUSH(*regions, known ? region_of(&values, part) : whole_binding(binding));
  }
  values_free(&values);
}

static bool lies_in(const Site *site, const IgnoredRange *region) {
  return (site->space == SPACE_BUFFER || site->space == SPACE_IMAGE) &&
         site->first == region->binding.set && site->second == region->binding.binding &&
         (region->element == EVERY_ELEMENT || site->element == region->element) &&
         site->offset >= region->start && site->offset < region->end;
}

void ignore_regions(Outcome *outcome, const IgnoredRanges *regions) {
  FOR_EACH (const IgnoredRange, region, *regions) {
    FOR_EACH (Output, output, outcome->outputs)
      output->irrelevant |= lies_in(&output->site, region);
  }
}
