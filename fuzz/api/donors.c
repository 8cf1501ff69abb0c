/* Each donor is validated when it is added, since the library has no way to warn of one later.
 * Drawing then changes nothing, so threads can share a set. */

#include "fuzz/api/argument_checks.h"
#include "fuzz/api/import_options.h"
#include "fuzz/engine/builtin_seeds.h"

SpvmorphDonors *spvmorph_donors_create(void) {
  SpvmorphDonors *donors = allocate(1, sizeof *donors);
  donor_set_init(&donors->set);
  return donors;
}

void spvmorph_donors_free(SpvmorphDonors *donors) {
  if (donors) donor_set_free(&donors->set);
  free(donors);
}

int spvmorph_donors_add(SpvmorphDonors *donors, const void *module, size_t size,
                        SpvmorphError *error) {
  Error reason;
  const bool added = check_is_given("set of donors", donors, &reason) &&
                     check_bytes("donor", module, size, &reason) &&
                     donor_set_add_module(&donors->set, module, size, &reason);
  if (!added) export_error(&reason, error);
  return added;
}

int spvmorph_donors_add_builtin(SpvmorphDonors *donors, SpvmorphError *error) {
  for (const BuiltinSeed *seed = builtin_seeds; seed < builtin_seeds + builtin_seed_count; seed++) {
    if (!spvmorph_donors_add(donors, seed->module, seed->module_size, error)) return 0;
  }
  return 1;
}
