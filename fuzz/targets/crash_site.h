/* Names the site of a crash by the innermost frames that are the program's own. The first has its
 * line, if that is known. An offset changes with every build, so it stands only for a frame without
 * a symbol, and then CODE_MARK follows with a hash of the code there. Endless recursion is named by
 * its cycle, wherever in that the stack ran out. */
#ifndef SPVMORPH_FUZZ_TARGETS_CRASH_SITE_H
#define SPVMORPH_FUZZ_TARGETS_CRASH_SITE_H

#include "base/text.h"

/* Appends a function's name without its result type, template arguments and parameters. */
void describe_function(const char *declaration, Text *text);

/* Each appends words such as " in inner a.c:7 < outer", and returns false if it has none. */

/* From the first stack that a sanitizer, LLVM or glibc's backtrace_symbols printed. */
bool describe_reported_site(const char *report, bool may_be_overflow, Text *text);
/* From lines as in base/frames.h. */
bool describe_traced_site(const char *stack, bool may_be_overflow, Text *text);

#endif
