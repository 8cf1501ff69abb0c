/* Finds the file that holds a stripped program's symbols, on this machine only. libdw's own finder
 * may ask a debuginfod server. */
#ifndef SPVMORPH_FUZZ_TARGETS_DEBUG_FILE_H
#define SPVMORPH_FUZZ_TARGETS_DEBUG_FILE_H

#include <elfutils/libdwfl.h>

/* A find_debuginfo callback. It looks by build id under the debug root, and then by .gnu_debuglink
 * beside the program, in .debug/ there, and under the root. The root is SPVMORPH_DEBUG_ROOT, or
 * else /usr/lib/debug. Another build's file is passed over. */
int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    const char *file, const char *link, GElf_Word checksum, char **path);

/* False once a debug file is found whose lines would take too long to unpack for each crash. */
bool may_read_lines(Dwfl_Module *module);

#endif
