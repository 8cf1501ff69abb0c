/* Makes the libraries' lack of memory end the program as our own does. */
#include <errno.h>

#include "base/process/child.h"
#include "fuzz/cli/cli.h"

typedef void NewHandler(void);
NewHandler *set_new_handler(NewHandler *handler) __asm__("_ZSt15set_new_handlerPFvvE");

static void on_failed_new(void) {
  if (!hosts_foreign_code()) out_of_memory();
  set_new_handler(NULL);
}

#ifdef SPVMORPH_MIMALLOC
#include <mimalloc.h>

/* Its `new` does not call the handler of C++, and aborts after this. */
static void on_mimalloc_error(int code, void *context) {
  (void)context;
  if (code == ENOMEM && !hosts_foreign_code()) out_of_memory();
}
#endif

/* Jansson would otherwise leave members out, or blame the text that it reads. */
static void *allocate_json(size_t size) { return reallocate(NULL, 1, size); }

void handle_lack_of_memory(void) {
  exit_when_out_of_memory(EXIT_BAD_INPUT, true);
  set_new_handler(on_failed_new);
  json_set_alloc_funcs(allocate_json, free);
#ifdef SPVMORPH_MIMALLOC
  mi_register_error(on_mimalloc_error, NULL);
#endif
}
