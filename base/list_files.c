/* The walk behind list_files. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's name, for the type of a folder's entry. */

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/format.h"
#include "base/map.h"

typedef struct {
  dev_t id;
  Map inodes;
} Device;

typedef struct {
  Arena *arena;
  Strings *paths;
  Strings links; /* To folders. They wait until the others have been walked. */
  ARRAY(Device) visited;
} Walk;

/* False if it has been visited before. */
static bool mark_visited(Walk *walk, const char *folder) {
  struct stat status;
  if (stat(folder, &status) != 0) return true;
  uint32_t i = 0;
  while (i < walk->visited.count && walk->visited.items[i].id != status.st_dev) i++;
  if (i == walk->visited.count) ARRAY_PUSH(walk->visited, (Device){status.st_dev});
  Map *inodes = &walk->visited.items[i].inodes;
  const uint64_t key = (uint64_t)status.st_ino + 1;
  if (map_find(inodes, key, NULL)) return false;
  map_put(inodes, key, 1);
  return true;
}

static int is_visible(const struct dirent *entry) { return entry->d_name[0] != '.'; }

/* Unlike alphasort, it does not depend on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/* Not every file system gives the type with the name. */
static unsigned type_of_entry(const struct dirent *entry, const char *path) {
  struct stat status;
  if (entry->d_type != DT_UNKNOWN || lstat(path, &status) != 0) return entry->d_type;
  return IFTODT(status.st_mode);
}

/* Returns 0, or the errno for which it cannot be read. */
static int walk_folder(Walk *walk, const char *folder) {
  if (!mark_visited(walk, folder)) return 0;
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, is_visible, by_name);
  if (count < 0) return errno;
  Text path = {0};
  for (int i = 0; i < count; i++) {
    path.count = 0;
    append_path(&path, folder, entries[i]->d_name);
    const unsigned type = type_of_entry(entries[i], path.items);
    if (type == DT_LNK && is_folder(path.items)) {
      ARRAY_PUSH(walk->links, arena_string(walk->arena, path.items));
    } else if (type != DT_DIR || walk_folder(walk, path.items) != 0) {
      ARRAY_PUSH(*walk->paths, arena_string(walk->arena, path.items));
    }
    free(entries[i]);
  }
  free(entries);
  ARRAY_FREE(path);
  return 0;
}

/* Name by name, so that a folder's files stay together. */
static int by_path(const void *first, const void *second) {
  const unsigned char *a = *(const unsigned char *const *)first;
  const unsigned char *b = *(const unsigned char *const *)second;
  for (; *a && *a == *b; a++) b++;
  return (*a == '/' ? 1 : 2 * *a) - (*b == '/' ? 1 : 2 * *b);
}

bool list_files(const char *folder, const char *except, Arena *arena, Strings *paths,
                Error *error) {
  Walk walk = {arena, paths};
  const uint32_t first = paths->count;
  if (except) mark_visited(&walk, except);
  const int cause = walk_folder(&walk, folder);
  for (uint32_t i = 0; i < walk.links.count; i++) {
    char *link = walk.links.items[i];
    if (walk_folder(&walk, link) != 0) ARRAY_PUSH(*paths, link);
  }
  if (paths->count > first) {
    qsort(paths->items + first, paths->count - first, sizeof *paths->items, by_path);
  }
  FOR_EACH (Device, device, walk.visited) map_free(&device->inodes);
  ARRAY_FREE(walk.visited);
  ARRAY_FREE(walk.links);
  return !cause || FAIL(error, "%s: cannot read: %s", folder, strerror(cause));
}
