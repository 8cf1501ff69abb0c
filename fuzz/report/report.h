/* A ledger as a table, as JSON and as a page. Nothing in it is trusted to be harmless text. */
#ifndef SPVMORPH_FUZZ_REPORT_REPORT_H
#define SPVMORPH_FUZZ_REPORT_REPORT_H

#include <jansson.h>

#include "base/error.h"
#include "fuzz/campaign/ledger.h"

void report_table(const Ledger *ledger, Text *table);
/* The table's lines about one target. */
void describe_coverage(const Ledger *ledger, const Counter *target, Text *table);
json_t *report_json(const Ledger *ledger);
/* Writes one page that needs no other file, whole or not at all. */
bool write_report_page(const Ledger *ledger, const char *path, Error *error);

#endif
