/* Fuzzes the module reader, and the analyses on whatever it accepts. */
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/disassembly.h"
#include "ir/encoding.h"
#include "tests/self_fuzzers/harness.h"

static void check_written_back(const Module *module, const Words *words) {
  Words written = {0};
  module_write(module, &written);
  REQUIRE(same_words(words, &written), "a module is written back word for word", "");
  ARRAY_FREE(written);
}

/* What a target writes is read even if it is invalid. */
static void check_invalid_module(const Words *words) {
  Module module;
  Error error = {0};
  if (check_has_message(module_read(&module, words, (Environment){target_envs}, &error), &error)) {
    check_written_back(&module, words);
  }
  module_free(&module);
}

static void check_function(const Module *module, Id function) {
  const Cfg *cfg = cfg_of(module, function);
  REQUIRE(callers_of(module, function)->stages, "a function runs in some stage", "");
  FOR_EACH (const Block, block, cfg->blocks) {
    REQUIRE(block_of(module, block->label) == block, "a label leads to its block", "");
    REQUIRE(dominates(cfg->blocks.items, block, ORDINARY) == is_reachable(block),
            "the entry block dominates the reachable blocks", "");
    if (is_reachable(block)) constructs_around(module, block->label);
  }
}

static void check_analyses(const Module *module) {
  Disassembly listing = disassemble_module(module);
  FOR_EACH_IN_MODULE (handle, module) {
    REQUIRE(*line_of(&listing, handle), "every instruction is listed", "");
    type_info(module, result_at(module, handle));
    if (opcode_at(module, handle) == SpvOpFunction) {
      check_function(module, result_at(module, handle));
    }
  }
  disassembly_free(&listing);
}

static void check_valid_module(const Words *words, Environment environment) {
  Variant variant;
  Text warnings = {0};
  Error error;
  REQUIRE(variant_init(&variant, words, environment, (StatedFacts){0}, &warnings, &error),
          "a valid module is a seed", error.message);
  check_written_back(&variant.module, words);
  check_analyses(&variant.module);
  check_steps_are_valid(&variant, hash_module(words));
  ARRAY_FREE(warnings);
  variant_free(&variant);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Environment environment = {0};
  Words words = {0};
  Error error = {0};
  if (check_has_message(decode_module(data, size, &environment, &words, &error), &error)) {
    check_valid_module(&words, environment);
  } else {
    check_invalid_module(&words);
  }
  ARRAY_FREE(words);
  return 0;
}

static Handle random_handle(const Module *module, Random *random) {
  return 1 + random_below(random, module->seed_count);
}

/* Often one whose instruction has the same opcode, which is the likeliest to be valid. */
static Id other_id(const Module *module, Random *random, Id id) {
  Id other = id;
  for (uint32_t tries = random_chance(random, 60) ? 100 : 1; tries; tries--) {
    other = result_at(module, random_handle(module, random));
    if (other != id && opcode_of(module, other) == opcode_of(module, id)) break;
  }
  return other;
}

static uint32_t other_operand(const Module *module, Random *random, Operand operand) {
  if (operand.is_id) return other_id(module, random, operand.word);
  return random_chance(random, 70) ? random_below(random, 48)
                                   : operand.word ^ 1U << random_below(random, 32);
}

/* Drops the instruction, or changes its opcode, its type, its length or an operand. */
static void edit_instruction(const Module *module, Random *random, Handle handle, Words *words) {
  const Operands operands = operands_at(module, handle);
  const uint32_t index = random_below(random, operands.count);
  const Id type = instruction_at(module, handle)->type;
  switch (random_below(random, 8)) {
    case 0: words->count = 0; return;
    case 1: words->items[0] ^= random_below(random, random_chance(random, 50) ? 8 : 512); return;
    case 2:
      if (type) words->items[1] = other_id(module, random, type);
      return;
    case 3:
      ARRAY_RESIZE(*words, random_chance(random, 50) ? words->count + 1 : words->count - 1);
      if (words->count) words->items[0] = words->count << 16 | opcode_at(module, handle);
      return;
    default:
      if (!operands.count) return;
      words->items[words->count - operands.count + index] =
          other_operand(module, random, operands.items[index]);
  }
}

static Words instruction_words(const Words *words, Handle handle) {
  uint32_t at = HEADER_WORDS;
  while (--handle) at += words->items[at] >> 16;
  Words instruction = {0};
  ARRAY_APPEND(instruction, words->items + at, words->items[at] >> 16);
  return instruction;
}

/* Edits an instruction in place, or moves it, or adds an edited copy under a fresh id. */
static void edit_module(const Module *module, const Words *words, Random *random, Text *mutant) {
  const Handle chosen = random_handle(module, random);
  const bool copies = random_chance(random, 25);
  const bool moves = random_chance(random, 20);
  const Handle destination = moves ? random_handle(module, random) : chosen;
  Words instruction = instruction_words(words, chosen);
  if (copies && result_at(module, chosen)) {
    instruction.items[instruction_at(module, chosen)->type ? 2 : 1] = module->bound;
  }
  if (!moves) edit_instruction(module, random, chosen, &instruction);
  Words edited = {0};
  ARRAY_APPEND(edited, words->items, HEADER_WORDS);
  edited.items[HEADER_BOUND] += copies;
  for (uint32_t handle = 1, at = HEADER_WORDS; at < words->count; handle++) {
    const uint32_t length = words->items[at] >> 16;
    if (handle != chosen || copies) ARRAY_APPEND(edited, words->items + at, length);
    if (handle == destination) ARRAY_APPEND(edited, instruction.items, instruction.count);
    at += length;
  }
  encode_binary(&edited, mutant);
  ARRAY_FREE(edited);
  ARRAY_FREE(instruction);
}

/* The validator gives no coverage to steer by, and few changes of bytes get past it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  Random random = {seed};
  Words words = {0};
  Module module = {0};
  Text mutant = {0};
  Error error;
  ARRAY_APPEND(words, data, size / sizeof(uint32_t));
  if (random_chance(&random, 85) && words.count > HEADER_WORDS &&
      words.items[0] == SpvMagicNumber &&
      module_read(&module, &words, (Environment){target_envs}, &error)) {
    edit_module(&module, &words, &random, &mutant);
  }
  module_free(&module);
  ARRAY_FREE(words);
  const size_t mutant_size = copy_mutant(&mutant, data, max_size);
  return mutant_size ? mutant_size : LLVMFuzzerMutate(data, size, max_size);
}
