#include "fuzz/oracle/phrase.h"
#include "fuzz/report/inspect/inspect.h"
#include "ir/built_ins.h"
#include "ir/capabilities.h"
#include "proto/json.h"

/* `original` still has the names of the variables that are gone. */
static void list_merges(const Module *original, const BuiltInMerges *merges, bool refused,
                        Description *description) {
  FOR_EACH (const BuiltInMerge, merge, *merges) {
    if ((merge->refusal != NULL) != refused) continue;
    const char *name = enumerant_name(built_in_names, merge->first.which);
    const bool repeated = merge->first.variable == merge->second.variable;
    Text line = {0};
    text_format(&line, "%s: ", name);
    describe_id(original, merge->second.variable, &line);
    text_format(&line, refused ? " and " : repeated ? " is now listed once" : " into ");
    if (refused || !repeated) describe_id(original, merge->first.variable, &line);
    if (refused) text_format(&line, ", since %s", merge->refusal);
    if (refused && merge->listed_by && are_duplicates(&merge->first, &merge->second)) {
      text_format(&line, "; %s lists both, which Vulkan forbids",
                  entry_point_phrase(original, merge->listed_by).text);
    }
    if (merge->made_flat) text_format(&line, ", which is now Flat");
    if (!refused && merge->mixed_by) {
      text_format(&line, "; %s used both, and its last store to either now wins",
                  entry_point_phrase(original, merge->mixed_by).text);
    }
    add_row(description,
            json_pack("{ss sI sI so*}", "builtIn", name, "first", (json_int_t)merge->first.variable,
                      "second", (json_int_t)merge->second.variable, "reason",
                      refused ? json_text(merge->refusal) : NULL),
            &line);
  }
}

static void list_capabilities(const Words *capabilities, Description *description) {
  FOR_EACH (const uint32_t, capability, *capabilities) {
    Text line = {0};
    text_format(&line, "%s", enumerant_name(capability_names, *capability));
    add_row(description, json_pack("{ss}", "name", line.items), &line);
  }
}

void normalize(Module *module, Description *description) {
  Module original = {0};
  Arena arena = {0};
  module_copy(&original, module);
  BuiltInMerges merges = merge_all_built_ins(module, &arena);
  Trimmed trimmed = trim_module(module);
  add_section(description, "merged", "Merged built-ins");
  list_merges(&original, &merges, false, description);
  add_section(description, "notMerged", "Not merged");
  list_merges(&original, &merges, true, description);
  add_section(description, "removedCapabilities", "Removed capabilities");
  list_capabilities(&trimmed.removed, description);
  add_section(description, "declaredCapabilities",
              "Now declared, since only a removed one implied them");
  list_capabilities(&trimmed.declared, description);
  add_section(description, "removedExtensions", "Removed extensions");
  FOR_EACH (const Handle, handle, trimmed.extensions) {
    Text line = {0};
    string_at(module, *handle, 0, &line);
    add_row(description, json_pack("{so}", "name", json_text(text_string(&line))), &line);
  }
  trimmed_free(&trimmed);
  ARRAY_FREE(merges);
  arena_free(&arena);
  module_free(&original);
}
