/* Each donor is validated when it is added, since the library has no way to warn of one later.
 * Drawing then changes nothing, so threads can share a set. */
#include "fuzz/api/donors.h"

#include <xxhash.h>

#include "fuzz/api/argument_checks.h"
#include "fuzz/engine/builtin_seeds.h"
#include "ir/encoding.h"

typedef struct {
  uint64_t hash; /* Of the bytes that it was read from. */
  Words module;
} Donor;

struct SpvmorphDonors {
  Donors source;
  ARRAY(Donor) list;
};

/* Scores as a DonorSet does, so that files with the same contents give the same steps. */
static bool draw(void *context, uint64_t choice, Words *module) {
  const SpvmorphDonors *donors = context;
  const Donor *best = NULL;
  FOR_EACH (const Donor, donor, donors->list) {
    if (!best || mix_bits(donor->hash ^ choice) > mix_bits(best->hash ^ choice)) best = donor;
  }
  if (best) ARRAY_COPY(*module, best->module);
  return best != NULL;
}

const Donors *import_donors(const SpvmorphDonors *donors) {
  return donors ? &donors->source : NULL;
}

SpvmorphDonors *spvmorph_donors_create(void) {
  SpvmorphDonors *donors = allocate(1, sizeof *donors);
  donors->source = (Donors){draw, donors};
  return donors;
}

void spvmorph_donors_free(SpvmorphDonors *donors) {
  if (!donors) return;
  FOR_EACH (Donor, donor, donors->list) ARRAY_FREE(donor->module);
  ARRAY_FREE(donors->list);
  free(donors);
}

int spvmorph_donors_add(SpvmorphDonors *donors, const void *module, size_t size,
                        SpvmorphError *error) {
  Words words = {0};
  Error reason;
  if (check_is_given("set of donors", donors, &reason) &&
      check_bytes("donor", module, size, &reason) &&
      decode_module(module, size, &(Environment){0}, &words, &reason)) {
    ARRAY_PUSH(donors->list, (Donor){XXH64(module, size, 0), words});
    return 1;
  }
  ARRAY_FREE(words);
  export_error(&reason, error);
  return 0;
}

int spvmorph_donors_add_builtin(SpvmorphDonors *donors, SpvmorphError *error) {
  for (const BuiltinSeed *seed = builtin_seeds; seed < builtin_seeds + builtin_seed_count; seed++) {
    if (!spvmorph_donors_add(donors, seed->module, seed->module_size, error)) return 0;
  }
  return 1;
}
