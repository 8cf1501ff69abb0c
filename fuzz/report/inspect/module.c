#include "fuzz/oracle/phrase.h"
#include "fuzz/report/inspect/inspect.h"
#include "ir/atomic_globals.h"
#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/capabilities.h"
#include "ir/disassembly.h"
#include "ir/resource_rules.h"
#include "proto/json.h"
#include "run/launch.h"

/* Of an id, or of a struct's member unless that is WHOLE. False if it has none, or an empty one. */
static bool append_name(const Module *module, Id id, uint32_t member, Text *text) {
  const uint32_t length = text->count;
  FOR_EACH_IN_SECTION (handle, module, SECTION_DEBUG) {
    const SpvOp wanted = member == WHOLE ? SpvOpName : SpvOpMemberName;
    if (opcode_at(module, handle) != wanted || operand_at(module, handle, 0) != id) continue;
    if (member != WHOLE && operand_at(module, handle, 1) != member) continue;
    string_at(module, handle, member == WHOLE ? 1 : 2, text);
    break;
  }
  return text->count != length;
}

void describe_id(const Module *module, Id id, Text *text) {
  Text name = {0};
  text_format(text, "%%%u", id);
  if (append_name(module, id, WHOLE, &name)) text_format(text, " (%s)", name.items);
  ARRAY_FREE(name);
}

static json_t *entry_point_name(const Module *module, Handle entry_point) {
  Text name = {0};
  string_at(module, entry_point, 2, &name);
  json_t *json = json_text(text_string(&name));
  ARRAY_FREE(name);
  return json;
}

static void list_entry_points(const Module *module, Description *description) {
  add_section(description, "entryPoints", "Entry points");
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    const Id function = operand_at(module, handle, 1);
    Text line = {0};
    text_format(&line, "%s, function %%%u", entry_point_phrase(module, handle).text, function);
    add_row(description,
            json_pack("{so ss sI}", "name", entry_point_name(module, handle), "stage",
                      stage_name(module, handle), "function", (json_int_t)function),
            &line);
  }
}

/* Also appends them to the line, after `verb`. */
static json_t *users_of(const Module *module, Id variable, const char *verb, Text *line) {
  json_t *users = json_array();
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    if (!is_used_by(module, handle, variable)) continue;
    text_format(line, "%s %s", json_array_size(users) ? "," : verb,
                entry_point_phrase(module, handle).text);
    json_array_append_new(users, entry_point_name(module, handle));
  }
  if (!json_array_size(users)) text_format(line, ", unused");
  return users;
}

static void list_resources(const Module *module, Description *description) {
  static const char *const kind_names[] = {[RESOURCE_UNIFORM_BUFFER] = "uniform buffer",
                                           [RESOURCE_STORAGE_BUFFER] = "storage buffer",
                                           [RESOURCE_PUSH_CONSTANTS] = "push constants",
                                           [RESOURCE_STORAGE_IMAGE] = "storage image",
                                           [RESOURCE_SAMPLED_IMAGE] = "sampled image",
                                           [RESOURCE_COMBINED_IMAGE] = "combined image sampler",
                                           [RESOURCE_SAMPLER] = "sampler",
                                           [RESOURCE_OTHER] = "other"};
  add_section(description, "resources", "Resources");
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id variable = result_at(module, handle);
    if (opcode_at(module, handle) != SpvOpVariable) continue;
    Binding binding;
    const bool is_bound = binding_of(module, variable, &binding);
    if (!is_bound && storage_of(module, variable) != SpvStorageClassPushConstant) continue;
    const bool is_array = is_descriptor_array(module, variable);
    const char *kind = kind_names[resource_kind(module, variable)];
    json_t *row =
        json_pack("{sI ss sb}", "variable", (json_int_t)variable, "kind", kind, "array", is_array);
    Text line = {0};
    if (is_bound) {
      text_format(&line, "set %u, binding %u: ", binding.set, binding.binding);
      json_object_set_new(row, "set", json_integer(binding.set));
      json_object_set_new(row, "binding", json_integer(binding.binding));
    }
    text_format(&line, "%s%s ", kind, is_array ? " array" : "");
    describe_id(module, variable, &line);
    json_object_set_new(row, "usedBy", users_of(module, variable, ", used by", &line));
    add_row(description, row, &line);
  }
}

static void list_capabilities(const Module *module, Description *description) {
  static const char *const statuses[] = {[CAPABILITY_UNNEEDED] = "unneeded",
                                         [CAPABILITY_IMPLIED] = "implied",
                                         [CAPABILITY_KEPT] = "kept",
                                         [CAPABILITY_NEEDED] = "needed"};
  CapabilityReport report = report_capabilities(module);
  Text line = {0};
  add_section(description, "capabilities", "Capabilities");
  FOR_EACH (const CapabilityUse, use, report.uses) {
    const char *name = enumerant_name(capability_names, use->capability);
    if (!use->declared && use->status != CAPABILITY_NEEDED) continue;
    text_format(&line, "%s: ", name);
    describe_capability_use(module, use, &line);
    add_row(description,
            json_pack("{ss sb ss so}", "name", name, "declared", use->declared, "status",
                      statuses[use->status], "neededBy",
                      use->instruction ? json_string(enumerant_name(
                                             opcode_names, opcode_at(module, use->instruction)))
                                       : json_null()),
            &line);
  }
  add_section(description, "missing", "Needed, but not declared");
  FOR_EACH (const Need, need, report.missing) {
    const char *opcode = enumerant_name(opcode_names, opcode_at(module, need->instruction));
    describe_need(need, &line);
    json_t *row = json_pack("{ss ss}", "name", text_string(&line), "neededBy", opcode);
    text_format(&line, ": by %s (%s)", opcode,
                need->cause ? need->cause : "the instruction itself");
    add_row(description, row, &line);
  }
  capability_report_free(&report);
  add_section(description, "extensions", "Extensions");
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXTENSIONS) {
    string_at(module, handle, 0, &line);
    add_row(description, json_pack("{so}", "name", json_text(text_string(&line))), &line);
  }
}

static json_t *describe_path(const Module *module, const Part *part, Text *line) {
  json_t *indices = json_array();
  Id type = pointee_of(module, part->object);
  if (part->path.length) text_format(line, " at ");
  for (uint32_t i = 0; i < part->path.length; i++) {
    const uint32_t index = part->path.index[i];
    json_array_append_new(indices, index == UNKNOWN_INDEX ? json_null() : json_integer(index));
    text_format(line, index == UNKNOWN_INDEX ? "[]" : ".");
    if (index != UNKNOWN_INDEX && !append_name(module, type, index, line)) {
      text_format(line, "%u", index);
    }
    type = member_type(module, type, index);
  }
  return indices;
}

static void list_atomic_globals(const Module *module, Description *description) {
  AtomicGlobals globals = find_atomic_globals(module);
  Text line = {0};
  add_section(description, "atomicGlobals", "Globals that atomics reach");
  FOR_EACH (const Part, part, globals.parts) {
    const char *storage = enumerant_name(storage_class_names, operand_of(module, part->object, 0));
    text_format(&line, "%s ", storage);
    describe_id(module, part->object, &line);
    json_t *path = describe_path(module, part, &line);
    add_row(description,
            json_pack("{sI ss so}", "variable", (json_int_t)part->object, "storageClass", storage,
                      "path", path),
            &line);
  }
  add_section(description, "untracedAtomics", "Atomics whose pointer cannot be traced");
  FOR_EACH (const Handle, handle, globals.untraced) {
    const char *opcode = enumerant_name(opcode_names, opcode_at(module, *handle));
    const Id pointer = operand_at(module, *handle, 0);
    text_format(&line, "%s on %%%u", opcode, pointer);
    add_row(description, json_pack("{ss sI}", "opcode", opcode, "pointer", (json_int_t)pointer),
            &line);
  }
  atomic_globals_free(&globals);
}

static json_t *duplicates_of(const Module *module, const BuiltIns *all, const BuiltIn *built_in,
                             Text *line) {
  json_t *duplicates = json_array();
  FOR_EACH (const BuiltIn, other, *all) {
    if (!are_duplicates(built_in, other)) continue;
    Error why_not;
    const bool merges = can_merge_built_ins(module, built_in->variable, other->variable, &why_not);
    const bool clashes = entry_point_with_both(module, built_in->variable, other->variable);
    text_format(line, "; duplicate of %%%u%s", other->variable,
                clashes ? " in one entry point" : "");
    if (!merges) text_format(line, ", not mergeable since %s", why_not.message);
    json_array_append_new(
        duplicates,
        json_pack("{sI sb so}", "variable", (json_int_t)other->variable, "sameEntryPoint", clashes,
                  "whyNotMergeable", merges ? json_null() : json_text(why_not.message)));
  }
  return duplicates;
}

static void show_built_ins(const Module *module, Description *description) {
  BuiltIns all = list_built_ins(module);
  add_section(description, "builtIns", "Built-ins");
  FOR_EACH (const BuiltIn, built_in, all) {
    const char *name = enumerant_name(built_in_names, built_in->which);
    const char *storage = enumerant_name(storage_class_names, built_in->storage);
    json_t *row =
        json_pack("{ss ss sI so}", "name", name, "storageClass", storage, "variable",
                  (json_int_t)built_in->variable, "member",
                  built_in->member == WHOLE ? json_null() : json_integer(built_in->member));
    Text line = {0};
    text_format(&line, "%s: %s ", name, storage);
    describe_id(module, built_in->variable, &line);
    if (built_in->member != WHOLE) text_format(&line, " member %u", built_in->member);
    json_object_set_new(row, "usedBy", users_of(module, built_in->variable, ", of", &line));
    json_object_set_new(row, "duplicates", duplicates_of(module, &all, built_in, &line));
    add_row(description, row, &line);
  }
  ARRAY_FREE(all);
}

static void list_violations(const Module *module, Description *description) {
  const Violations violations = find_violations(module, NULL);
  add_section(description, "breaches", "Broken rules that spirv-val does not check");
  if (!violations.rules) return;
  Disassembly disassembly = disassemble_module(module);
  for (ResourceRule rule = 0; rule < RULE_COUNT; rule++) {
    if (!violations.first[rule]) continue;
    const char *instruction = line_of(&disassembly, violations.first[rule]);
    Text line = {0};
    text_format(&line, "%s: %s", violation_phrase(rule), instruction);
    add_row(description,
            json_pack("{ss ss}", "rule", violation_phrase(rule), "instruction", instruction),
            &line);
  }
  disassembly_free(&disassembly);
}

void inspect_module(const Module *module, Description *description) {
  const uint32_t minor = module->version >> 8 & 0xFF;
  const uint32_t count = instruction_count(module);
  json_object_set_new(description->json, "version", json_sprintf("1.%u", minor));
  json_object_set_new(description->json, "targetEnv",
                      json_string(module->environment.target->name));
  json_object_set_new(description->json, "instructions", json_integer(count));
  text_format(&description->text, "SPIR-V 1.%u, %u instructions, for ", minor, count);
  describe_environment(module->environment, &description->text);
  text_format(&description->text, "\n");
  list_entry_points(module, description);
  list_resources(module, description);
  list_capabilities(module, description);
  list_atomic_globals(module, description);
  show_built_ins(module, description);
  list_violations(module, description);
}
