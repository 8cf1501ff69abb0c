/* The parts of the page. Each function appends HTML. */
#ifndef SPVMORPH_FUZZ_REPORT_PAGE_SECTIONS_H
#define SPVMORPH_FUZZ_REPORT_PAGE_SECTIONS_H

#include "fuzz/report/summary.h"

void append_style(Text *page);

/* The seeds that each target has loaded, tested and compared, and the causes of the rest. */
void append_coverage(Text *page, const Ledger *ledger);
/* Distinct findings over time, as SVG. */
void append_plot(Text *page, const Ledger *ledger);

typedef struct {
  uint32_t number;     /* Within its category, from 1. */
  const char *base;    /* The page's folder, from which links start. */
  const char *classes; /* Each after a blank. */
  bool is_open;
} EntryPlace;

void append_entry(Text *page, const LedgerEntry *entry, EntryPlace place);
/* The start of an entry's row: its type, target and title. */
void append_heading(Text *page, const LedgerEntry *entry);
/* What is worth seeing of some findings at a glance, such as that they are known or fixed. */
void append_badges(Text *page, const LedgerEntries *findings);

void append_findings(Text *page, const Ledger *ledger, const char *base);
void append_other_categories(Text *page, const Ledger *ledger, const char *base);

/* Says that a list was cut short by so many. */
void append_left_out(Text *page, uint32_t count);

double processor_seconds(const Ledger *ledger);
void append_time_spent(Text *page, const Ledger *ledger);
/* The yield of each target, kind and seed. */
void append_yields(Text *page, const Ledger *ledger);

#endif
