/* A module's words to and from files: binary in either byte order, or assembly. */
#ifndef SPVMORPH_IR_ENCODING_H
#define SPVMORPH_IR_ENCODING_H

#include "ir/environment.h"

enum { HEADER_WORDS = 5, HEADER_VERSION = 1, HEADER_GENERATOR = 2, HEADER_BOUND = 3 };

bool is_spirv_binary(const void *bytes, size_t size);
/* A cheap guess. */
bool looks_like_module(const Text *contents);

/* Decodes a binary or assembly, told by content, and validates it.
 *
 * If the environment has no target, it gets the lowest Vulkan one that the module is valid in,
 * else the universal one of the module's version. Assembly keeps its numeric ids. Without a
 * "; Version:" line it gets the target's version, or the lowest that makes it valid. */
bool decode_module(const void *bytes, size_t size, Environment *environment, Words *module,
                   Error *error);

/* The same, with another idea of what is valid. */
typedef bool ModuleCheck(Environment environment, const Words *module, Error *error);
ModuleCheck is_any_module;
bool decode_module_if(const void *bytes, size_t size, Environment *environment, Words *module,
                      ModuleCheck *check, Error *error);

/* Appends the words, little-endian. */
void encode_binary(const Words *module, Text *bytes);
/* Appends assembly with numeric ids, which decode_module reads back. */
bool encode_assembly(const Words *module, Text *text, Error *error);

#endif
