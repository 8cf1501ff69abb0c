#include "fuzz/targets/debug_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum { MOST_PACKED_BYTES = 32 << 20 };

/* Once a module has been searched for, its user data points to one of these. */
static char lines_allowed, lines_too_large;

/* CRC-32, as .gnu_debuglink has it. */
static uint32_t checksum_of(Elf *file) {
  uint32_t table[256];
  for (uint32_t i = 0; i < LENGTH(table); i++) {
    table[i] = i;
    for (int bit = 0; bit < 8; bit++) table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320U : 0);
  }
  size_t size = 0;
  const uint8_t *bytes = (const uint8_t *)elf_rawfile(file, &size);
  uint32_t sum = UINT32_MAX;
  for (size_t i = 0; bytes && i < size; i++) sum = sum >> 8 ^ table[(sum ^ bytes[i]) & 0xff];
  return ~sum;
}

static int build_id_of(Dwfl_Module *module, const unsigned char **bytes) {
  GElf_Addr unused = 0;
  return dwfl_module_build_id(module, bytes, &unused);
}

static bool belongs_to(Elf *file, Dwfl_Module *module, uint32_t checksum) {
  const unsigned char *wanted = NULL;
  const int size = build_id_of(module, &wanted);
  if (size <= 0) return checksum_of(file) == checksum;
  const void *found = NULL;
  return dwelf_elf_gnu_build_id(file, &found) == size && memcmp(found, wanted, (size_t)size) == 0;
}

/* libdw unpacks every compressed section before it reads any. */
static uint64_t packed_bytes(Elf *file) {
  uint64_t size = 0;
  GElf_Chdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
    if (gelf_getchdr(section, &header)) size += header.ch_size;
  }
  return size;
}

static void list_candidates(Dwfl_Module *module, const char *file, const char *link,
                            Text candidates[static 4]) {
  const char *root = getenv("SPVMORPH_DEBUG_ROOT");
  if (!root || !*root) root = "/usr/lib/debug";
  const unsigned char *build_id = NULL;
  const int size = build_id_of(module, &build_id);
  if (size > 0) {
    text_format(&candidates[0], "%s/.build-id/%02x/", root, build_id[0]);
    for (int i = 1; i < size; i++) text_format(&candidates[0], "%02x", build_id[i]);
    text_format(&candidates[0], ".debug");
  }
  char *folder = file && link ? realpath(file, NULL) : NULL;
  if (!folder) return;
  *strrchr(folder, '/') = '\0';
  text_format(&candidates[1], "%s/%s", folder, link);
  text_format(&candidates[2], "%s/.debug/%s", folder, link);
  text_format(&candidates[3], "%s%s/%s", root, folder, link);
  /* A link may have the program's own name. */
  if (strcmp(folder + strlen(folder) + 1, link) == 0) text_truncate(&candidates[1], 0);
  free(folder);
}

static int open_candidate(const char *path, Dwfl_Module *module, uint32_t checksum, void **data) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return -1;
  Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  const bool belongs = file && belongs_to(file, module, checksum);
  if (belongs && packed_bytes(file) > MOST_PACKED_BYTES) *data = &lines_too_large;
  elf_end(file);
  if (!belongs) close(descriptor);
  return belongs ? descriptor : -1;
}

int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    const char *file, const char *link, GElf_Word checksum, char **path) {
  (void)base;
  /* A second call is for the file that dwz shares among programs, which libdw finds by itself when
   * it needs it. The C library's frames are in no signature. */
  if (*data || strstr(name, "/libc.so")) return -1;
  *data = &lines_allowed;
  Text candidates[4] = {0};
  list_candidates(module, file, link, candidates);
  int descriptor = -1;
  for (size_t i = 0; i < LENGTH(candidates); i++) {
    if (descriptor < 0 && candidates[i].count) {
      descriptor = open_candidate(candidates[i].items, module, checksum, data);
      if (descriptor >= 0) *path = strdup(candidates[i].items);
    }
    ARRAY_FREE(candidates[i]);
  }
  return descriptor;
}

bool may_read_lines(Dwfl_Module *module) {
  void **data = NULL;
  dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
  return *data != &lines_too_large;
}
