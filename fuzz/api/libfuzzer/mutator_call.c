#include "fuzz/api/libfuzzer/mutator_call.h"

#include <string.h>

#include "base/command_line.h"

VariantView run_mutator_call(Mutator *mutator, const MutatorCall *call, Text *output) {
  if (!call->partner.bytes) {
    return mutate(mutator, call->input, call->random_seed, call->max_size, output);
  }
  return cross_over(mutator, call->input, call->partner, call->random_seed, call->max_size, output);
}

void encode_mutator_call(const MutatorCall *call, Text *contents) {
  text_format(contents, "%s %u %zu %zu\n", call->partner.bytes ? "cross-over" : "mutate",
              call->random_seed, call->max_size, call->input.size);
  text_append(contents, call->input.bytes, call->input.size);
  if (call->partner.bytes) {
    text_append(contents, call->partner.bytes, call->partner.size);
  }
}

bool decode_mutator_call(const Text *contents, MutatorCall *call, Error *error) {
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
  *call = (MutatorCall){
      {bytes, size}, {crosses ? bytes + size : NULL, rest - size}, (uint32_t)random_seed, max_size};
  return true;
}
