#include "fuzz/campaign/finding/readme.h"

#include <string.h>

#include "tests/support/fixture.h"

static void only_a_certain_fault_is_called_ours(void **state) {
  (void)state;
  static const Category categories[] = {CATEGORY_OUR_FAULT, CATEGORY_UNCONFIRMED};
  const CampaignConfig config = {.version = "1.0"};
  for (size_t i = 0; i < LENGTH(categories); i++) {
    const LedgerEntry entry = {categories[i], .seed = "a.spv", .actual = "the validator's words"};
    const bool is_ours = categories[i] == CATEGORY_OUR_FAULT;
    Text page = {0};
    write_fault_readme(&config, &entry, "spvmorph replay", &page);
    assert_int_equal(strstr(page.items, "fault of spvmorph") != NULL, is_ours);
    assert_int_equal(strstr(page.items, "also reject valid modules") != NULL, !is_ours);
    assert_non_null(strstr(page.items, "```sh\nspvmorph replay\n```"));
    ARRAY_FREE(page);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_certain_fault_is_called_ours)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
