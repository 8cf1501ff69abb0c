/* Allocation that never returns null (running out of memory ends the process), and an arena. */
#ifndef SPVMORPH_BASE_MEMORY_H
#define SPVMORPH_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Says so on stderr and aborts, as befits a library, unless exit_when_out_of_memory was called. */
_Noreturn void out_of_memory(void);
/* `status` is not 0. A child whose parent reports its end need not say so itself. */
void exit_when_out_of_memory(int status, bool says_so);

/* Zeroed memory, released with free(). */
void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
char *copy_string(const char *text);

/* Many small allocations that are released together. A zeroed Arena is empty. */
typedef struct {
  struct ArenaChunk *chunk;
  size_t used;
} Arena;

/* Zeroed memory, aligned for any type. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text);
/* Releases what was allocated since `mark`, an earlier copy of *arena. */
void arena_rewind(Arena *arena, Arena mark);
void arena_free(Arena *arena);

#endif
