#include "fuzz/api/libfuzzer/mutation.h"

#include <string.h>

#include "base/command_line.h"

Sample run_mutation(Mutator *mutator, const Mutation *mutation, Text *output) {
  if (!mutation->partner.bytes) {
    return mutate(mutator, mutation->input, mutation->random_seed, mutation->max_size, output);
  }
  return cross_over(mutator, mutation->input, mutation->partner, mutation->random_seed,
                    mutation->max_size, output);
}

void encode_mutation(const Mutation *mutation, Text *contents) {
  text_format(contents, "%s %u %zu %zu\n", mutation->partner.bytes ? "cross-over" : "mutate",
              mutation->random_seed, mutation->max_size, mutation->input.size);
  text_append(contents, mutation->input.bytes, mutation->input.size);
  if (mutation->partner.bytes) {
    text_append(contents, mutation->partner.bytes, mutation->partner.size);
  }
}

bool decode_mutation(const Text *contents, Mutation *mutation, Error *error) {
  Arena arena = {0};
  Strings words = {0};
  char *line = arena_string(&arena, text_string(contents));
  const size_t length = strcspn(line, "\n");
  const bool is_whole = line[length] == '\n';
  const size_t rest = contents->count - length - is_whole;
  line[length] = '\0';
  split_at(line, " ", &arena, &words);
  const bool crosses = starts_with(line, "cross-over ");
  uint64_t random_seed = 0;
  uint64_t max_size = 0;
  uint64_t size = 0;
  const bool decoded = is_whole && words.count == 4 && (crosses || starts_with(line, "mutate ")) &&
                       parse_unsigned(words.items[1], UINT32_MAX, &random_seed) &&
                       parse_unsigned(words.items[2], SIZE_MAX, &max_size) &&
                       parse_unsigned(words.items[3], rest, &size);
  ARRAY_FREE(words);
  arena_free(&arena);
  if (!decoded) return FAIL(error, "not a mutation that a fuzzer saved");
  const uint8_t *bytes = (const uint8_t *)contents->items + length + 1;
  *mutation = (Mutation){
      {bytes, size}, {crosses ? bytes + size : NULL, rest - size}, (uint32_t)random_seed, max_size};
  return true;
}
