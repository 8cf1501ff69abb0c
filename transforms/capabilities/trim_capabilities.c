/* The message names what goes, so that a step replays alike when more becomes provable. */
#include <string.h>

#include "ir/capabilities.h"
#include "ir/capability_table.h"
#include "transforms/capabilities/kinds.def"

/* A repeated string field. */
typedef struct {
  char ***items;
  size_t *count;
} Names;

static void add_name(Step *step, Names names, const char *name) {
  char **items = arena_allocate(step->arena, (*names.count + 1) * sizeof(char *));
  for (size_t i = 0; i < *names.count; i++) items[i] = (*names.items)[i];
  items[(*names.count)++] = arena_string(step->arena, name);
  *names.items = items;
}

/* Much cheaper than the analysis, and false of most modules. */
static bool has_candidates(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    if (is_transparent_capability(operand_at(module, handle, 0))) return true;
  }
  return opcode_at(module, section_start(module, SECTION_EXTENSIONS)) == SpvOpExtension;
}

static bool is_removable(const CapabilityReport *report, uint32_t capability) {
  FOR_EACH (const CapabilityUse, use, report->uses) {
    if (use->capability == capability) return use->declared && use->status == CAPABILITY_UNNEEDED;
  }
  return false;
}

static bool pick_capabilities(Step *step, Names names, const CapabilityReport *report,
                              Words *capabilities) {
  if (is_generating(step)) {
    /* What the user has allowed is mostly left for later steps to use. */
    const bool sparing = by_chance(step, 90);
    FOR_EACH (const CapabilityUse, use, report->uses) {
      if (is_removable(report, use->capability) &&
          !(sparing && may_gain_capability(step->variant, use->capability))) {
        add_name(step, names, enumerant_name(capability_names, use->capability));
      }
    }
  }
  for (size_t i = 0; i < *names.count; i++) {
    uint32_t capability = 0;
    if (!enumerant_value(capability_names, (*names.items)[i], &capability) ||
        !is_removable(report, capability)) {
      return refuse(step, names.items);
    }
    ARRAY_PUSH(*capabilities, capability);
  }
  return true;
}

/* `trial` is the module without the capabilities. */
static bool pick_extensions(Step *step, Names names, const Module *trial, Words *extensions) {
  Words unneeded = unneeded_extensions(trial);
  Text name = {0};
  for (uint32_t i = 0; is_generating(step) && i < unneeded.count; i++) {
    text_truncate(&name, 0);
    string_at(trial, unneeded.items[i], 0, &name);
    add_name(step, names, text_string(&name));
  }
  bool found = true;
  for (size_t i = 0; found && i < *names.count; i++) {
    found = false;
    FOR_EACH (const Handle, handle, unneeded) {
      text_truncate(&name, 0);
      string_at(trial, *handle, 0, &name);
      if (strcmp(text_string(&name), (*names.items)[i]) != 0) continue;
      ARRAY_PUSH(*extensions, *handle);
      found = true;
    }
  }
  ARRAY_FREE(name);
  ARRAY_FREE(unneeded);
  return found || refuse(step, names.items);
}

bool trim_capabilities(Step *step, TrimCapabilities *message) {
  Module *module = step->module;
  if (!has_candidates(module)) return refuse(step, &message->capability);
  CapabilityReport report = report_capabilities(module);
  Words capabilities = {0};
  Words extensions = {0};
  Module trial = {0};
  bool applies = pick_capabilities(step, (Names){&message->capability, &message->n_capability},
                                   &report, &capabilities);
  if (applies && capabilities.count) {
    module_copy(&trial, module);
    remove_capabilities(&trial, &report, &capabilities, NULL);
  }
  applies = applies &&
            pick_extensions(step, (Names){&message->extension, &message->n_extension},
                            capabilities.count ? &trial : module, &extensions) &&
            (capabilities.count || extensions.count || refuse(step, &message->capability));
  if (applies) {
    remove_capabilities(module, &report, &capabilities, NULL);
    FOR_EACH (const Handle, handle, extensions) {
      if (!instruction_at(module, *handle)->removed) module_remove(module, *handle);
    }
  }
  module_free(&trial);
  ARRAY_FREE(capabilities);
  ARRAY_FREE(extensions);
  capability_report_free(&report);
  return applies;
}
