/* Usage: write_self_seeds FOLDER MODULE..
 *
 * Writes each fuzzer's first inputs, made from the small built-in seeds and the given modules, to
 * FOLDER/NAME/, and their paths to FOLDER/NAME.list. It also writes the dictionaries. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "ir/encoding.h"
#include "ir/grammar.h"
#include "proto/json_field.h"

/* In bytes. The validator takes most of the time, and that grows with the module. */
enum { SMALL_SEED = 4096, TINY_SEED = 2048, STEPS = 24 };
typedef enum { MODULE, BINARY_SEQUENCE, JSON_SEQUENCE, FACTS, REPLAY, FUZZER_COUNT } Fuzzer;

static const char *const fuzzer_names[] = {"module", "binary_sequence", "json_sequence", "facts",
                                           "replay"};

static const char inputs_file[] =
    "{\"dispatch\": [2, 1], \"seed\": \"1\", \"buffers\": [{\"set\": 0, \"binding\": 0, "
    "\"element\": 0, \"offset\": 4, \"u32\": [1, 2]}, {\"binding\": 1, \"f16\": [0.5, \"inf\"]}], "
    "\"pushConstants\": {\"i8\": [-1]}, \"specConstants\": {\"0\": 7, \"1\": true, \"2\": 0.25}}";

typedef struct {
  const char *folder;
  uint32_t count;
  Text lists[FUZZER_COUNT];
} Writer;

static void check(bool succeeded, const Error *error) {
  if (succeeded) return;
  fprintf(stderr, "%s\n", error->message);
  exit(1);
}

/* Frees the contents. */
static void write_file(const Writer *writer, const char *name, const char *extension,
                       Text *contents) {
  Text path = {0};
  Error error;
  text_format(&path, "%s/%s%s", writer->folder, name, extension);
  check(files_write(&(OutputFile){path.items, *contents}, 1, &error), &error);
  ARRAY_FREE(path);
  ARRAY_FREE(*contents);
}

static void add_input(Writer *writer, Fuzzer fuzzer, Text *contents) {
  Text name = {0};
  Text *list = &writer->lists[fuzzer];
  text_format(&name, "%s/%u", fuzzer_names[fuzzer], writer->count++);
  text_format(list, "%s%s/%s", list->count ? "," : "", writer->folder, name.items);
  write_file(writer, name.items, "", contents);
  ARRAY_FREE(name);
}

static void add_modules(Writer *writer, const Words *module) {
  Text text = {0};
  Error error;
  encode_binary(module, &text);
  const bool tiny = text.count <= TINY_SEED;
  add_input(writer, MODULE, &text);
  if (!tiny) return;
  FOR_EACH (const uint32_t, word, *module) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      text_append(&text, &(char){(char)(*word >> shift)}, 1);
    }
  }
  add_input(writer, MODULE, &text);
  check(encode_assembly(module, &text, &error), &error);
  add_input(writer, MODULE, &text);
}

/* Most lack their seed, which is allowed, and saves its validation. */
static void add_encodings(Writer *writer, Sequence sequence, Steps steps) {
  Text binary = {0};
  Text json = {0};
  if (sequence.seed.count * sizeof(uint32_t) > TINY_SEED * 3 / 4) sequence.seed.count = 0;
  steps.count = MIN(steps.count, 4U);
  sequence_encode(&sequence, &steps, &binary, &json);
  add_input(writer, BINARY_SEQUENCE, &binary);
  add_input(writer, JSON_SEQUENCE, &json);
}

static void add_sequences(Writer *writer, Sequence *sequence) {
  Variant seed;
  Growth growth;
  Text text = {0};
  Error error;
  check(sequence_start(sequence, &seed, &text, &error), &error);
  growth_init(&growth, &seed, VALIDATE_NONE);
  generate(&growth, &(GenerateOptions){writer->count, STEPS}, &sequence->arena, NULL);
  text.count = 0;
  sequence_encode(sequence, &growth.steps, &text, NULL);
  add_input(writer, REPLAY, &text);
  add_encodings(writer, *sequence, growth.steps);
  growth_free(&growth);
  variant_free(&seed);
}

static void add_seed(Writer *writer, const char *path) {
  Sequence sequence = {.has_scratch_buffer = true, .scratch_buffer = {7, 63}};
  Error error;
  check(load_seed(&sequence, path, NULL, &error), &error);
  add_modules(writer, &sequence.seed);
  add_sequences(writer, &sequence);
  /* Outside Vulkan, steps follow other rules. */
  if (sequence.environment.target->client == CLIENT_VULKAN &&
      sequence.seed.count * sizeof(uint32_t) <= TINY_SEED) {
    check(environment_set_target(&sequence.environment, "spv1.6", &error), &error);
    add_sequences(writer, &sequence);
  }
  sequence_free(&sequence);
}

static void add_builtin_seed(Writer *writer, const BuiltinSeed *seed) {
  Text text = {0};
  if (*seed->facts || seed->module_size <= SMALL_SEED) {
    text_format(
        &text, "%s\n%s", seed->name,
        *seed->facts ? seed->facts : "{\"fact\": [{\"idIsIrrelevant\": {\"resultId\": 40}}]}");
    add_input(writer, FACTS, &text);
    text_format(&text, "%s\n%s", seed->name, inputs_file);
    add_input(writer, FACTS, &text);
  }
  if (seed->module_size > SMALL_SEED) return;
  text_format(&text, BUILTIN_PREFIX "%s", seed->name);
  add_seed(writer, text.items);
  ARRAY_FREE(text);
}

static void append_keys(const ProtobufCMessageDescriptor *descriptor, Text *dictionary) {
  for (unsigned i = 0; i < descriptor->n_fields; i++) {
    const ProtobufCFieldDescriptor *field = &descriptor->fields[i];
    Text line = {0};
    text_format(&line, "\"\\\"");
    field_append_key(field, &line);
    text_format(&line, "\\\":\"\n");
    if (!strstr(text_string(dictionary), line.items)) text_format(dictionary, "%s", line.items);
    ARRAY_FREE(line);
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) append_keys(field->descriptor, dictionary);
  }
}

static void write_json_dictionary(const Writer *writer, Fuzzer fuzzer,
                                  const ProtobufCMessageDescriptor *descriptor) {
  static const char *const tokens[] = {"null",
                                       "true",
                                       "1e19",
                                       "-0.0",
                                       "{}",
                                       "4294967295",
                                       "[],",
                                       "18446744073709551615",
                                       "\\\\u0000",
                                       "\\xFF\\xFE",
                                       "\\xEF\\xBB\\xBF"};
  Text dictionary = {0};
  for (size_t i = 0; i < LENGTH(tokens); i++) text_format(&dictionary, "\"%s\"\n", tokens[i]);
  append_keys(descriptor, &dictionary);
  write_file(writer, fuzzer_names[fuzzer], ".dict", &dictionary);
}

static void write_assembly_dictionary(const Writer *writer) {
  Text dictionary = {0};
  text_format(&dictionary, "\"; Version: 1.\"\n\" !0x\"\n\"%%4194302\"\n\"%%4294967295\"\n");
  for (const Enumerant *opcode = opcode_names; opcode->name; opcode++) {
    if (opcode->value <= SpvOpPtrDiff) text_format(&dictionary, "\"%s \"\n", opcode->name);
  }
  write_file(writer, fuzzer_names[MODULE], ".dict", &dictionary);
}

int main(int count, char **arguments) {
  if (count < 2) return 2;
  Writer writer = {arguments[1]};
  for (size_t i = 0; i < builtin_seed_count; i++) add_builtin_seed(&writer, &builtin_seeds[i]);
  for (int i = 2; i < count; i++) add_seed(&writer, arguments[i]);
  for (size_t i = 0; i < FUZZER_COUNT; i++) {
    write_file(&writer, fuzzer_names[i], ".list", &writer.lists[i]);
  }
  write_assembly_dictionary(&writer);
  write_json_dictionary(&writer, JSON_SEQUENCE, &spvmorph__sequence__descriptor);
  write_json_dictionary(&writer, FACTS, &spvmorph__fact_list__descriptor);
  return 0;
}
