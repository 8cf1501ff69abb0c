#include "base/file.h"
#include "fuzz/report/html.h"
#include "fuzz/report/report.h"

bool write_report_page(const Ledger *ledger, const char *path, Error *error) {
  OutputFile file = {path};
  Text table = {0};
  report_table(ledger, &table);
  html(&file.contents, "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<pre>%s</pre>\n", table.items);
  const bool written = files_write(&file, 1, error);
  ARRAY_FREE(table);
  ARRAY_FREE(file.contents);
  return written;
}
