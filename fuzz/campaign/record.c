#include "fuzz/campaign/record.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/diagnosis/cause.h"
#include "fuzz/campaign/finding/amber_case.h"
#include "fuzz/campaign/finding/description.h"
#include "fuzz/campaign/finding/picture_file.h"
#include "fuzz/campaign/finding/readme.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/user_inputs.h"
#include "fuzz/oracle/validator_message.h"
#include "ir/disassembly.h"
#include "ir/encoding.h"
#include "ir/source_language.h"
#include "proto/json.h"

enum { MAX_FILES = 16 };

/* The files of one entry, gathered so that they are written together. */
typedef struct {
  Arena arena;
  Text folder;
  OutputFile files[MAX_FILES];
  size_t count;
} EntryFiles;

static Text *add_file(EntryFiles *files, const char *name) {
  Text path = {0};
  text_format(&path, "%s/%s", files->folder.items, name);
  OutputFile *file = &files->files[files->count++];
  file->path = arena_string(&files->arena, path.items);
  ARRAY_FREE(path);
  return &file->contents;
}

static EntryFiles start_files(const Task *task, const Sequence *sequence, const Steps *steps) {
  EntryFiles files = {0};
  entry_files(task, task->output->entry_count, &files.folder);
  Text *binary = add_file(&files, VARIANT_STEM BINARY_SEQUENCE_EXTENSION);
  sequence_encode(sequence, steps, binary, add_file(&files, VARIANT_STEM JSON_SEQUENCE_EXTENSION));
  return files;
}

/* Adds nothing for the derived inputs. */
static void add_inputs(EntryFiles *files, const char *name, const Inputs *inputs,
                       const Words *module, Environment environment) {
  Text json = {0};
  if (inputs) describe_inputs_of(inputs, module, environment, &json);
  if (json.count) text_format(add_file(files, name), "%s\n", json.items);
  ARRAY_FREE(json);
}

static void name_folder(const LedgerEntry *entry, Text *folder) {
  const char *parent = parent_folder(entry->category);
  const char *category = category_name(entry->category);
  const bool names_category = strcmp(parent, "apart") == 0 && strcmp(category, entry->type) != 0;
  char sort[40];
  snprintf(sort, sizeof sort, "%s%s%s", names_category ? category : "", names_category ? "-" : "",
           entry->type);
  append_path(folder, parent, hashed_name(entry->target, sort, entry->signature).text);
}

static void submit(Task *task, EntryFiles *files, LedgerEntry entry) {
  Text name = {0};
  Error error;
  name_folder(&entry, &name);
  entry.folder = name.items;
  const char *folder = files->folder.items;
  if ((mkdir(folder, 0700) == 0 || FAIL(&error, "%s: cannot write: %s", folder, strerror(errno))) &&
      files_write(files->files, files->count, &error)) {
    task_report(task, entry);
  } else {
    task_fail(task, &error);
  }
  for (size_t i = 0; i < files->count; i++) ARRAY_FREE(files->files[i].contents);
  arena_free(&files->arena);
  ARRAY_FREE(files->folder);
  ARRAY_FREE(name);
}

static bool is_on_seed_of_corpus(const LedgerEntry *entry) {
  return !entry->steps && !is_reproducer_name(entry->seed);
}

bool supersedes(const LedgerEntry *entry, const LedgerEntry *known) {
  return !has_files(known) || (entry->category == CATEGORY_FINDING &&
                               !is_on_seed_of_corpus(known) && is_on_seed_of_corpus(entry));
}

bool count_case(Task *task, LedgerEntry entry) {
  TaskOutput *output = task->output;
  for (LedgerEntry *own = output->entries; own < output->entries + output->entry_count; own++) {
    if (!is_same_entry(own, &entry)) continue;
    own->count++;
    return true;
  }
  const LedgerEntry *known = ledger_find(task->ledger, &entry);
  if (!known || supersedes(&entry, known)) return false;
  task_report(task, entry);
  return true;
}

/* The tool may have been upgraded in place since the campaign started. */
static const char *present_version(const Target *target, Arena *arena) {
  Target again;
  Error ignored;
  const char *version = arena_string(
      arena, target_open(&again, target->text, &ignored) ? again.version : target->version);
  target_close(&again);
  return version;
}

/* Sorted, with ", " between. */
static void describe_kinds(const Steps *steps, Text *text) {
  for (const char *last = "";;) {
    const char *next = NULL;
    FOR_EACH (StepMessage *const, step, *steps) {
      const char *name = kind_of(*step)->name;
      if (strcmp(name, last) > 0 && (!next || strcmp(name, next) < 0)) next = name;
    }
    if (!next) return;
    text_format(text, "%s%s", *last ? ", " : "", next);
    last = next;
  }
}

static uint32_t count_instructions(const Words *module) {
  uint32_t count = 0;
  for (uint32_t at = HEADER_WORDS; at < module->count; at += MAX(module->items[at] >> 16, 1U)) {
    count++;
  }
  return count;
}

/* It points into `failing` and the arena. */
static LedgerEntry entry_of(const FailingVariant *failing, Category category, Arena *arena) {
  const Reproduction *reproduction = &failing->reproduction;
  const Growth *growth = &failing->growth;
  Text kind_names = {0};
  Text diff = {0};
  describe_kinds(&growth->steps, &kind_names);
  describe_edits(&growth->seed->module, &growth->variant.module, &diff);
  const LedgerEntry entry = {category,
                             reproduction->target->name,
                             result_name(reproduction->type),
                             failing->signature.text,
                             .seed = failing->seed_name,
                             .recipe = text_string(&reproduction->recipe),
                             .actual = text_string(&failing->result.actual),
                             .kinds = arena_string(arena, text_string(&kind_names)),
                             .diff = arena_string(arena, text_string(&diff)),
                             .steps = growth->steps.count,
                             .instructions = count_instructions(smallest_module(failing)),
                             .title = title_of(failing, arena),
                             .cause = arena_string(arena, cause_of(failing).text),
                             .pass = is_reduced(failing) ? failing->reduced.pass.text : "",
                             .default_recipe = failing->default_recipe,
                             .minimized = failing->minimized,
                             .version = failing->version
                                            ? failing->version
                                            : present_version(reproduction->target, arena)};
  ARRAY_FREE(kind_names);
  ARRAY_FREE(diff);
  return entry;
}

static void add_pictures(EntryFiles *files, const Pictures *pictures) {
  Text name = {0};
  for (PictureRole role = 0; pictures->exist && role < PICTURE_COUNT; role++) {
    name.count = 0;
    text_format(&name, "%s" PICTURE_EXTENSION, picture_name(role));
    encode_picture(pictures, role, add_file(files, name.items));
  }
  ARRAY_FREE(name);
}

void report_case(FailingVariant *failing, Category category) {
  const Growth *growth = &failing->growth;
  const Words *smallest = smallest_module(failing);
  Words hidden = {0};
  if (failing->result.hides_languages) smallest = hide_recent_languages(smallest, &hidden);
  Text command = {0};
  const uint32_t version = smallest->items[HEADER_VERSION];
  text_format(&command, "spirv-as --target-env spv%u.%u --preserve-numeric-ids %sasm -o %s%s%s",
              version >> 16, version >> 8 & 0xFF, REPRODUCER_NAME, REPRODUCER_NAME,
              failing->result.command.count ? " && " : "", text_string(&failing->result.command));

  EntryFiles files = start_files(failing->task, failing->sequence, &growth->steps);
  const LedgerEntry entry = entry_of(failing, category, &files.arena);
  encode_binary(&growth->words, add_file(&files, VARIANT_STEM ".spv"));
  encode_binary(smallest, add_file(&files, REPRODUCER_NAME));
  const Inputs *inputs = &expectation_of(failing)->inputs;
  const Environment environment = failing->sequence->environment;
  add_inputs(&files, VARIANT_STEM INPUTS_EXTENSION, inputs, &failing->sequence->seed, environment);
  add_inputs(&files, "bug" INPUTS_EXTENSION, inputs, smallest, environment);
  Text *assembly = add_file(&files, REPRODUCER_NAME "asm");
  Error error;
  if (!encode_assembly(smallest, assembly, &error)) text_format(assembly, "; %s\n", error.message);
  add_pictures(&files, &failing->result.pictures);
  write_description(failing, &entry, command.items, add_file(&files, RECORD_NAME));
  AmberCase amber = category == CATEGORY_FINDING ? make_amber_case(failing) : (AmberCase){0};
  if (amber.script.count) {
    text_format(add_file(&files, AMBER_SCRIPT_NAME), "%s", amber.script.items);
  }
  write_case_readme(failing, &entry, text_string(assembly), command.items, &amber,
                    add_file(&files, "README.md"));
  amber_case_free(&amber);
  submit(failing->task, &files, entry);
  ARRAY_FREE(hidden);
  ARRAY_FREE(command);
}

void report_fault(Task *task, InternalFault fault) {
  const Signature signature = message_signature(fault.message);
  const LedgerEntry entry = {
      is_misapplied_rule(fault.message) ? CATEGORY_UNCONFIRMED : CATEGORY_OUR_FAULT,
      "spvmorph",
      fault.type,
      signature.text,
      .seed = fault.seed_name,
      .actual = fault.message,
      .steps = fault.steps->count};
  if (count_case(task, entry)) return;
  EntryFiles files = start_files(task, fault.sequence, fault.steps);
  encode_binary(&fault.sequence->seed, add_file(&files, "seed.spv"));
  add_inputs(&files, VARIANT_STEM INPUTS_EXTENSION, fault.inputs, &fault.sequence->seed,
             fault.sequence->environment);
  FactListMessage *facts = NEW_MESSAGE(fact_list, &files.arena);
  facts->fact = fault.sequence->facts.items;
  facts->n_fact = fault.sequence->facts.count;
  message_to_json(&facts->base, add_file(&files, "seed.facts"));
  write_fault_readme(task->config, &entry, fault.command, add_file(&files, "README.md"));
  submit(task, &files, entry);
}

void report_unsound(FailingVariant *failing) {
  report_fault(
      failing->task,
      (InternalFault){failing->fault_type, text_string(&failing->fault), failing->sequence,
                      failing->seed_name, &failing->growth.steps,
                      failing->growth.rejected
                          ? REPLAY_COMMAND
                          : "spvmorph compare seed.spv " VARIANT_STEM BINARY_SEQUENCE_EXTENSION,
                      &expectation_of(failing)->inputs});
}
