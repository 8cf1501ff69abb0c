#include "ir/capabilities.h"

#include <string.h>

#include "ir/capability_table.h"
#include "ir/declarations.h"

static CapabilityUse *use_of(const CapabilityReport *report, uint32_t capability) {
  FOR_EACH (CapabilityUse, use, report->uses) {
    if (use->capability == capability) return use;
  }
  return NULL;
}

static void list_capabilities(const Module *module, CapabilityReport *report) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    const uint32_t capability = operand_at(module, handle, 0);
    if (!use_of(report, capability)) ARRAY_PUSH(report->uses, (CapabilityUse){capability, true});
  }
  for (uint32_t i = 0; i < report->uses.count; i++) {
    for (uint32_t j = 0; j < capability_implication_count; j++) {
      const Implication step = capability_implications[j];
      if (step.capability == report->uses.items[i].capability && !use_of(report, step.implied)) {
        ARRAY_PUSH(report->uses, (CapabilityUse){step.implied});
      }
    }
  }
}

/* The strongest reason wins, and of equals the first. */
static void keep(CapabilityUse *use, Handle instruction, Certainty certainty, const char *cause) {
  if (!use || (use->cause && use->certainty <= certainty)) return;
  use->status = certainty == NEED_POSSIBLE ? CAPABILITY_KEPT : CAPABILITY_NEEDED;
  use->instruction = instruction;
  use->certainty = certainty;
  use->cause = cause;
}

/* Another capability that stays and implies this one, or NO_CAPABILITY. */
static uint32_t implier_of(const CapabilityReport *report, uint32_t capability) {
  FOR_EACH (const CapabilityUse, use, report->uses) {
    if (use->cause && use->capability != capability &&
        capability_implies(use->capability, capability)) {
      return use->capability;
    }
  }
  return NO_CAPABILITY;
}

/* Those of a need's capabilities that the module has. */
static Alternatives at_hand(const CapabilityReport *report, const Need *need) {
  Alternatives found = {0};
  for (uint32_t i = 0; i < need->capabilities.count; i++) {
    const uint32_t capability = need->capabilities.items[i];
    if (use_of(report, capability)) found.items[found.count++] = capability;
  }
  return found;
}

static void keep_what_has_no_substitute(CapabilityReport *report, const Need *need) {
  const Alternatives found = at_hand(report, need);
  if (found.count > 1 && need->certainty != NEED_POSSIBLE) return;
  for (uint32_t i = 0; i < found.count; i++) {
    keep(use_of(report, found.items[i]), need->instruction, need->certainty, need->cause);
  }
}

static void keep_one_alternative(CapabilityReport *report, const Need *need) {
  const Alternatives found = at_hand(report, need);
  for (uint32_t i = 0; i < found.count; i++) {
    if (use_of(report, found.items[i])->cause) return;
    if (implier_of(report, found.items[i]) != NO_CAPABILITY) return;
  }
  if (found.count) {
    keep(use_of(report, *found.items), need->instruction, NEED_POSSIBLE, need->cause);
  }
}

/* The first instruction whose needs we may not see, or 0. */
static Handle blind_spot(const Module *module, const Needs *needs) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    if (!is_modelled_capability(operand_at(module, handle, 0))) return handle;
  }
  return needs->unknown;
}

/* Geometry would have to be declared in its place, and some devices have only the viewports. */
static void keep_viewports_for_geometry(CapabilityReport *report) {
  const CapabilityUse *geometry = use_of(report, SpvCapabilityGeometry);
  if (geometry && geometry->cause && !geometry->declared &&
      implier_of(report, SpvCapabilityGeometry) == NO_CAPABILITY) {
    keep(use_of(report, SpvCapabilityMultiViewport), geometry->instruction, NEED_POSSIBLE,
         "it implies Geometry");
  }
}

CapabilityReport report_capabilities(const Module *module) {
  CapabilityReport report = {0};
  Needs needs = list_needs(module);
  list_capabilities(module, &report);
  FOR_EACH (const Need, need, needs.list) {
    keep_what_has_no_substitute(&report, need);
    if (need->certainty != NEED_POSSIBLE && !is_met(module, need)) {
      ARRAY_PUSH(report.missing, *need);
    }
  }
  const Handle unseen = blind_spot(module, &needs);
  FOR_EACH (CapabilityUse, use, report.uses) {
    if (!is_transparent_capability(use->capability)) {
      keep(use, 0, NEED_POSSIBLE, "it may matter in ways that spvmorph cannot see");
    } else if (unseen && use->capability != SpvCapabilityMatrix) {
      keep(use, unseen, NEED_POSSIBLE, "spvmorph does not know its rules");
    }
  }
  FOR_EACH (const Need, need, needs.list) keep_one_alternative(&report, need);
  keep_viewports_for_geometry(&report);
  FOR_EACH (CapabilityUse, use, report.uses) {
    use->implied_by = implier_of(&report, use->capability);
    if (!use->cause && use->implied_by != NO_CAPABILITY) use->status = CAPABILITY_IMPLIED;
  }
  ARRAY_FREE(needs.list);
  return report;
}

void capability_report_free(CapabilityReport *report) {
  ARRAY_FREE(report->uses);
  ARRAY_FREE(report->missing);
}

void describe_capability_use(const Module *module, const CapabilityUse *use, Text *text) {
  if (use->status == CAPABILITY_UNNEEDED) {
    text_format(text, "not needed");
  } else if (use->status == CAPABILITY_IMPLIED) {
    text_format(text, "implied by %s", enumerant_name(capability_names, use->implied_by));
  } else if (!use->instruction) {
    text_format(text, "kept: %s", use->cause);
  } else {
    const SpvOp opcode = opcode_at(module, use->instruction);
    const char *name = enumerant_name(opcode_names, opcode);
    const Id result = result_at(module, use->instruction);
    text_format(text, "%s %s", use->status == CAPABILITY_NEEDED ? "needed by" : "kept for", name);
    if (result) text_format(text, " %%%u", result);
    if (opcode == SpvOpCapability) {
      text_format(text, " %s",
                  enumerant_name(capability_names, operand_at(module, use->instruction, 0)));
    }
    if (strcmp(use->cause, name) != 0) text_format(text, " (%s)", use->cause);
  }
}

void remove_capabilities(Module *module, const CapabilityReport *report, const Words *capabilities,
                         Words *declared) {
  FOR_EACH (const uint32_t, capability, *capabilities) {
    FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
      if (operand_at(module, handle, 0) == *capability) module_remove(module, handle);
    }
  }
  FOR_EACH (const CapabilityUse, use, report->uses) {
    if (use->cause && use->implied_by == NO_CAPABILITY &&
        !has_capability(module, use->capability)) {
      declare_capability(module, use->capability);
      if (declared) ARRAY_PUSH(*declared, use->capability);
    }
  }
}

static bool is_extension_in_use(const Module *module, const Needs *needs, const char *name) {
  FOR_EACH (const Need, need, needs->list) {
    if (need->item && is_provided_by(need->item, name)) return true;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    if (belongs_to_extension(operand_at(module, handle, 0), name)) return true;
  }
  return false;
}

Words unneeded_extensions(const Module *module) {
  Words handles = {0};
  if (opcode_at(module, section_start(module, SECTION_EXTENSIONS)) != SpvOpExtension) {
    return handles;
  }
  Needs needs = list_needs(module);
  Text name = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXTENSIONS) {
    text_truncate(&name, 0);
    string_at(module, handle, 0, &name);
    if (!blind_spot(module, &needs) && is_transparent_extension(text_string(&name)) &&
        !is_extension_in_use(module, &needs, text_string(&name))) {
      ARRAY_PUSH(handles, handle);
    }
  }
  ARRAY_FREE(name);
  ARRAY_FREE(needs.list);
  return handles;
}

Trimmed trim_module(Module *module) {
  Trimmed trimmed = {0};
  CapabilityReport report = report_capabilities(module);
  FOR_EACH (const CapabilityUse, use, report.uses) {
    if (use->declared && use->status == CAPABILITY_UNNEEDED) {
      ARRAY_PUSH(trimmed.removed, use->capability);
    }
  }
  remove_capabilities(module, &report, &trimmed.removed, &trimmed.declared);
  trimmed.extensions = unneeded_extensions(module);
  FOR_EACH (const Handle, handle, trimmed.extensions) module_remove(module, *handle);
  capability_report_free(&report);
  return trimmed;
}

void trimmed_free(Trimmed *trimmed) {
  ARRAY_FREE(trimmed->removed);
  ARRAY_FREE(trimmed->declared);
  ARRAY_FREE(trimmed->extensions);
}
