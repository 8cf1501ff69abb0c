/* Usage: find_and_shrink MODULE OUT.transformations
 *
 * Fuzzes a module until a toy consumer fails on a variant, shrinks that variant, checks that its
 * sequence replays, and saves the sequence. */
#include <spvmorph.h>
#include <stdio.h>

enum { HEADER_WORDS = 5, OP_ATOMIC_STORE = 228, TRIES = 100, MAX_MODULE_SIZE = 1 << 20 };

/* The toy consumer cannot cope with an atomic store. */
static int consumer_fails(const uint32_t *words, size_t count, void *context) {
  (void)context;
  for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == OP_ATOMIC_STORE) return 1;
  }
  return 0;
}

static SpvmorphVariant *find(const void *module, size_t size, SpvmorphError *error) {
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  for (options.seed = 1; options.seed <= TRIES; options.seed++) {
    SpvmorphVariant *variant = spvmorph_fuzz(module, size, &options, error);
    if (!variant) return NULL;
    size_t count = 0;
    const uint32_t *words = spvmorph_words(variant, &count);
    if (consumer_fails(words, count, NULL)) {
      printf("seed %u fails, with %zu steps\n", (unsigned)options.seed,
             spvmorph_step_count(variant));
      return variant;
    }
    spvmorph_free(variant);
  }
  snprintf(error->message, sizeof error->message, "none of %d variants fails", TRIES);
  return NULL;
}

static int save(const SpvmorphVariant *variant, const char *path, SpvmorphError *error) {
  size_t size = 0;
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  SpvmorphVariant *again = spvmorph_replay(sequence, size, error);
  if (!again) return 0;
  printf("steps after shrinking: %zu\n", spvmorph_step_count(again));
  spvmorph_free(again);

  FILE *file = fopen(path, "wb");
  const int written = file && fwrite(sequence, 1, size, file) == size;
  if (file && fclose(file) == 0 && written) return 1;
  snprintf(error->message, sizeof error->message, "%s cannot be written", path);
  return 0;
}

int main(int argc, char **argv) {
  static char module[MAX_MODULE_SIZE];
  if (argc != 3) {
    fprintf(stderr, "Usage: find_and_shrink MODULE OUT.transformations\n");
    return 2;
  }
  FILE *file = fopen(argv[1], "rb");
  if (!file) {
    perror(argv[1]);
    return 2;
  }
  const size_t size = fread(module, 1, sizeof module, file);
  fclose(file);
  if (size == sizeof module) {
    fprintf(stderr, "%s is too large for this example\n", argv[1]);
    return 2;
  }

  SpvmorphError error;
  SpvmorphVariant *found = find(module, size, &error);
  SpvmorphVariant *small = found ? spvmorph_shrink(found, consumer_fails, NULL, &error) : NULL;
  const int saved = small && save(small, argv[2], &error);
  if (!saved) fprintf(stderr, "%s\n", error.message);
  spvmorph_free(small);
  spvmorph_free(found);
  return saved ? 0 : 1;
}
