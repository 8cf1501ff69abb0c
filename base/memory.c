#include "base/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SIZE = 32 * 1024 };

struct ArenaChunk {
  struct ArenaChunk *previous;
  size_t size;
  alignas(max_align_t) unsigned char bytes[];
};

static int exit_status; /* 0 to abort. */
static bool is_silent;

void exit_when_out_of_memory(int status, bool says_so) {
  exit_status = status;
  is_silent = !says_so;
}

void out_of_memory(void) {
  /* The lock is kept, so that of several threads only one speaks. */
  flockfile(stderr);
  if (!is_silent) fputs("spvmorph: error: out of memory\n", stderr);
  if (exit_status) _exit(exit_status);
  abort();
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count ? count : 1, size ? size : 1);
  if (!memory) out_of_memory();
  return memory;
}

void *reallocate(void *memory, size_t count, size_t size) {
  if (size && count > SIZE_MAX / size) out_of_memory();
  const size_t total = count * size;
  void *moved = realloc(memory, total ? total : 1);
  if (!moved) out_of_memory();
  return moved;
}

char *copy_string(const char *text) {
  const size_t size = strlen(text) + 1;
  return memcpy(allocate(size, 1), text, size);
}

void *arena_allocate(Arena *arena, size_t size) {
  const size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  if (!arena->chunk || padded > arena->chunk->size - arena->used) {
    const size_t capacity = MAX(padded, (size_t)CHUNK_SIZE);
    struct ArenaChunk *chunk = reallocate(NULL, 1, sizeof *chunk + capacity);
    chunk->previous = arena->chunk;
    chunk->size = capacity;
    *arena = (Arena){chunk, 0};
  }
  void *memory = arena->chunk->bytes + arena->used;
  arena->used += padded;
  return memset(memory, 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_allocate(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text) {
  return arena_copy(arena, text, strlen(text) + 1);
}

void arena_rewind(Arena *arena, Arena mark) {
  while (arena->chunk != mark.chunk) {
    struct ArenaChunk *previous = arena->chunk->previous;
    free(arena->chunk);
    arena->chunk = previous;
  }
  arena->used = mark.used;
}

void arena_free(Arena *arena) { arena_rewind(arena, (Arena){0}); }
