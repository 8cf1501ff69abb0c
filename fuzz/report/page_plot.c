#include <math.h>

#include "base/format.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

enum { WIDTH = 600, HEIGHT = 250, LEFT = 40, RIGHT = 572, TOP = 10, BOTTOM = 224, MAX_TICKS = 6 };

/* The values at the far ends of the axes. */
typedef struct {
  double seconds, findings;
} PlotRange;

static double x_of(PlotRange extent, double seconds) {
  return LEFT + (RIGHT - LEFT) * seconds / extent.seconds;
}

static double y_of(PlotRange extent, double findings) {
  return BOTTOM - (BOTTOM - TOP) * findings / extent.findings;
}

/* 1, 2, 5, 10, 20 and so on. */
static uint32_t count_tick(double range) {
  uint32_t tick = 1;
  for (unsigned i = 0; range / tick > MAX_TICKS; i++) tick = i % 3 == 1 ? tick / 2 * 5 : tick * 2;
  return tick;
}

static double time_tick(double range) {
  static const double ticks[] = {1,   2,   5,    10,   15,   30,    60,   120,
                                 300, 600, 1800, 3600, 7200, 21600, 43200};
  for (size_t i = 0; i < LENGTH(ticks); i++) {
    if (range / ticks[i] <= MAX_TICKS + 0.5) return ticks[i];
  }
  return 86400.0 * count_tick(range / 86400);
}

static void append_axes(Text *page, PlotRange extent, uint32_t findings_tick) {
  for (uint32_t count = 0; count <= extent.findings; count += findings_tick) {
    const double y = y_of(extent, count);
    html(page,
         "<path class=\"rule\" d=\"M%u %fH%u\"/>"
         "<text x=\"%u\" y=\"%f\" text-anchor=\"end\">%u</text>\n",
         LEFT, y, RIGHT, LEFT - 8, y + 4, count);
  }
  const double tick = time_tick(extent.seconds);
  for (uint32_t i = 0; i * tick <= extent.seconds; i++) {
    const double x = x_of(extent, i * tick);
    html(page,
         "<path class=\"rule\" d=\"M%f %uv5\"/>"
         "<text x=\"%f\" y=\"%u\" text-anchor=\"middle\">%s</text>\n",
         x, BOTTOM, x, BOTTOM + 20, format_duration(i * tick).text);
  }
}

static void append_staircase(Text *page, PlotRange extent, const LedgerEntries *findings,
                             bool is_area) {
  html(page, "<path class=\"%s\" d=\"M%u %u", is_area ? "area" : "line", LEFT, BOTTOM);
  for (uint32_t i = 0; i < findings->count; i++) {
    html(page, "H%fV%f", x_of(extent, findings->items[i]->seconds), y_of(extent, i + 1));
  }
  html(page, "H%u", RIGHT);
  if (is_area) html(page, "V%uZ", BOTTOM);
  html(page, "\"/>\n");
}

void append_plot(Text *page, const Ledger *ledger) {
  LedgerEntries findings = sorted_entries(ledger, CATEGORY_FINDING);
  const uint32_t tick = count_tick(findings.count);
  PlotRange extent = {MAX(ledger->seconds, 1), tick * ceil(MAX(findings.count, 1.0) / tick)};
  FOR_EACH (const LedgerEntry *, finding, findings) {
    extent.seconds = MAX(extent.seconds, (*finding)->seconds);
  }
  html(page,
       "<section class=\"card\"><h3>Distinct findings over time</h3>\n"
       "<svg viewBox=\"0 0 %u %u\" role=\"img\" aria-label=\"%u finding%s in %s\">\n",
       WIDTH, HEIGHT, findings.count, plural(findings.count),
       format_duration(ledger->seconds).text);
  append_axes(page, extent, tick);
  append_staircase(page, extent, &findings, true);
  append_staircase(page, extent, &findings, false);
  for (uint32_t i = 0; i < findings.count; i++) {
    const LedgerEntry *finding = findings.items[i];
    html(page,
         "<a href=\"#finding-%u\"><circle cx=\"%f\" cy=\"%f\" r=\"3.5\">"
         "<title>%s: %s</title></circle></a>\n",
         i + 1, x_of(extent, finding->seconds), y_of(extent, i + 1), finding->target,
         finding->signature);
  }
  html(page, "</svg></section>\n");
  ARRAY_FREE(findings);
}
