#include "fuzz/campaign/record.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/file.h"
#include "fuzz/campaign/readme.h"
#include "fuzz/engine/sequence_files.h"
#include "ir/encoding.h"
#include "ir/listing.h"
#include "ir/source_language.h"
#include "proto/json.h"

enum { LONGEST_SLUG = 24, MAX_FILES = 8 };

/* The files of one entry, gathered so that they are written together. */
typedef struct {
  Arena arena;
  Text folder;
  OutputFile files[MAX_FILES];
  size_t count;
} Dossier;

static Text *add_file(Dossier *dossier, const char *name) {
  Text path = {0};
  text_format(&path, "%s/%s", dossier->folder.items, name);
  OutputFile *file = &dossier->files[dossier->count++];
  file->path = arena_string(&dossier->arena, path.items);
  ARRAY_FREE(path);
  return &file->contents;
}

static Dossier start_dossier(const Task *task, const Sequence *sequence, const Steps *steps) {
  Dossier dossier = {0};
  entry_files(task, task->outbox->entry_count, &dossier.folder);
  Text *binary = add_file(&dossier, VARIANT_STEM BINARY_SEQUENCE_EXTENSION);
  sequence_encode(sequence, steps, binary,
                  add_file(&dossier, VARIANT_STEM JSON_SEQUENCE_EXTENSION));
  return dossier;
}

/* The same on every machine and in every shard, such as "findings/spirv-opt-crash-1a2b3c4d5e". */
static void name_folder(const Entry *entry, Text *name) {
  text_format(name, entry->category == CATEGORY_FINDING ? "findings/" : "faults/");
  const char *end = entry->target + strcspn(entry->target, " @");
  const char *start = end;
  while (start > entry->target && start[-1] != '/') start--;
  for (const char *at = start; at < end && at < start + LONGEST_SLUG; at++) {
    if (isalnum((unsigned char)*at) || (at > start && strchr("-_", *at))) text_append(name, at, 1);
  }
  const uint64_t target = XXH64(entry->target, strlen(entry->target), 0);
  const uint64_t hash = XXH64(entry->signature, strlen(entry->signature), target);
  text_format(name, "%s%s-%010llx", ends_with(name->items, "/") ? "" : "-", entry->type,
              (unsigned long long)(hash >> 24));
}

static void submit(Task *task, Dossier *dossier, Entry entry) {
  Text name = {0};
  Error error;
  name_folder(&entry, &name);
  entry.folder = name.items;
  const char *folder = dossier->folder.items;
  if ((mkdir(folder, 0700) == 0 || FAIL(&error, "%s: cannot write: %s", folder, strerror(errno))) &&
      files_write(dossier->files, dossier->count, &error)) {
    task_report(task, entry);
  } else {
    task_fail(task, &error);
  }
  for (size_t i = 0; i < dossier->count; i++) ARRAY_FREE(dossier->files[i].contents);
  arena_free(&dossier->arena);
  ARRAY_FREE(dossier->folder);
  ARRAY_FREE(name);
}

Entry entry_of(const Sighting *sighting) {
  const Pursuit *pursuit = &sighting->pursuit;
  return (Entry){CATEGORY_FINDING,
                 pursuit->target->name,
                 result_name(pursuit->type),
                 text_string(&sighting->signature),
                 .seed = sighting->seed_name,
                 .recipe = text_string(&pursuit->recipe),
                 .actual = text_string(&sighting->result.actual)};
}

static void describe_as_json(const Sighting *sighting, const Entry *entry, const char *command,
                             Text *text) {
  json_t *steps = json_array();
  FOR_EACH (StepMessage *const, step, sighting->growth.steps) {
    json_array_append_new(steps, json_string(kind_of(*step)->name));
  }
  json_t *json = json_pack(
      "{so ss so so so so ss so sI sb sb so so ss}", "target", json_text(entry->target), "type",
      entry->type, "signature", json_text(entry->signature), "recipe", json_text(entry->recipe),
      "targetVersion", json_text(sighting->pursuit.target->version), "seed", json_text(entry->seed),
      "targetEnv", sighting->sequence->environment.target->name, "steps", steps, "instructions",
      (json_int_t)entry->instructions, "minimized", entry->minimized, "reduced",
      sighting->reduced.count != 0, "actual", json_text(entry->actual), "command",
      json_text(command), "spvmorph", sighting->task->plan->version);
  char *dump = json_dumps(json, JSON_INDENT(2));
  text_format(text, "%s\n", dump);
  free(dump);
  json_decref(json);
}

void report_finding(Sighting *sighting, bool minimized) {
  const Growth *growth = &sighting->growth;
  const Words *smallest = sighting->reduced.count ? &sighting->reduced : &growth->words;
  Words hidden = {0};
  if (sighting->result.hides_languages) smallest = hide_recent_languages(smallest, &hidden);
  Text kind_names = {0};
  Text diff = {0};
  Text command = {0};
  list_kinds(&growth->steps, &kind_names);
  describe_edits(&growth->seed->module, &growth->variant.module, &diff);
  const uint32_t version = smallest->items[HEADER_VERSION];
  text_format(&command, "spirv-as --target-env spv%u.%u --preserve-numeric-ids %sasm -o %s && %s",
              version >> 16, version >> 8 & 0xFF, REPRODUCER_NAME, REPRODUCER_NAME,
              text_string(&sighting->result.command));
  Entry entry = entry_of(sighting);
  entry.kinds = text_string(&kind_names);
  entry.diff = text_string(&diff);
  entry.steps = growth->steps.count;
  entry.instructions = sighting->reduced.count ? sighting->reduced_instructions
                                               : instruction_count(&growth->variant.module);
  entry.minimized = minimized;

  Dossier dossier = start_dossier(sighting->task, sighting->sequence, &growth->steps);
  encode_binary(&growth->words, add_file(&dossier, VARIANT_STEM ".spv"));
  encode_binary(smallest, add_file(&dossier, REPRODUCER_NAME));
  Text *assembly = add_file(&dossier, REPRODUCER_NAME "asm");
  Error error;
  if (!encode_assembly(smallest, assembly, &error)) text_format(assembly, "; %s\n", error.message);
  describe_as_json(sighting, &entry, command.items, add_file(&dossier, "finding.json"));
  write_up_finding(sighting, &entry, text_string(assembly), command.items,
                   add_file(&dossier, "README.md"));
  submit(sighting->task, &dossier, entry);
  ARRAY_FREE(hidden);
  ARRAY_FREE(kind_names);
  ARRAY_FREE(diff);
  ARRAY_FREE(command);
}

void report_fault(Task *task, Fault fault) {
  const Signature signature = message_signature(fault.message);
  const Entry entry = {CATEGORY_OUR_FAULT,
                       "spvmorph",
                       fault.type,
                       signature.text,
                       .seed = fault.seed_name,
                       .actual = fault.message,
                       .steps = fault.steps->count};
  if (ledger_find(task->ledger, &entry)) {
    task_report(task, entry);
    return;
  }
  Dossier dossier = start_dossier(task, fault.sequence, fault.steps);
  encode_binary(&fault.sequence->seed, add_file(&dossier, "seed.spv"));
  FactListMessage *facts = NEW_MESSAGE(fact_list, &dossier.arena);
  facts->fact = fault.sequence->facts.items;
  facts->n_fact = fault.sequence->facts.count;
  message_to_json(&facts->base, add_file(&dossier, "seed.facts"));
  write_up_fault(task->plan, &entry, fault.command, add_file(&dossier, "README.md"));
  submit(task, &dossier, entry);
}

void report_unsound(Sighting *sighting) {
  report_fault(sighting->task,
               (Fault){sighting->fault_type, text_string(&sighting->fault), sighting->sequence,
                       sighting->seed_name, &sighting->growth.steps,
                       sighting->growth.rejected
                           ? REPLAY_COMMAND
                           : "spvmorph compare seed.spv " VARIANT_STEM BINARY_SEQUENCE_EXTENSION});
}
