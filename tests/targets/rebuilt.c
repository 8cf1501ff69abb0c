/* A tool with several crashes, which its argument picks. With EDITED it is its own next version:
 * all code and lines have moved, main and a caller have grown, and there are two more crashes. */
#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>

#define FUNCTION __attribute__((noinline, used))

static int *volatile nowhere;
static volatile int sink;

#ifdef EDITED
#line 500
FUNCTION static void greet(const char *name) {
  for (int i = 0; i < sink; i++) printf("%d: hello, %s\n", i, name);
}
#endif

FUNCTION static int get(const int *words) { return words[1]; } /* NOLINT: a planted fault. */
FUNCTION static void fold(void) { sink = get(nowhere) + 3; }
FUNCTION static void unroll(void) { sink = get(nowhere) ^ 7; }
FUNCTION static void store(void) { nowhere[2] = 1; }
FUNCTION static void check_type(void) { assert(sink); }
FUNCTION static void check_size(void) { assert(sink); }

#ifdef EDITED
FUNCTION static void merge(void) { sink = get(nowhere) + 4; }
FUNCTION static void store_again(void) { nowhere[2] = 2; }
#endif

FUNCTION static void run_pass(const char *name) {
#ifdef EDITED
  greet(name);
  if (strcmp(name, "merge") == 0) merge();
#endif
  if (strcmp(name, "fold") == 0) fold();
  if (strcmp(name, "unroll") == 0) unroll();
  if (strcmp(name, "type") == 0) check_type();
  if (strcmp(name, "size") == 0) check_size();
  puts("done");
}

int main(int count, char **arguments) {
  if (count < 2) return 2;
#ifdef EDITED
  greet(arguments[0]);
  if (strcmp(arguments[1], "again") == 0) store_again();
#endif
  if (strcmp(arguments[1], "main") == 0) nowhere[5] = 9;
  if (strcmp(arguments[1], "store") == 0) store();
  run_pass(arguments[1]);
  return 0;
}
