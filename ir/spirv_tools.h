/* SPIRV-Tools' C API. Include it through this header only. */
#ifndef SPVMORPH_IR_SPIRV_TOOLS_H
#define SPVMORPH_IR_SPIRV_TOOLS_H

/* Release 2023.1 defines this constant in its header, which in C is a symbol in every file. */
#ifdef SPVMORPH_HEADER_DEFINES_ID_BOUND
#pragma weak kDefaultMaxIdBound
#endif
#include <spirv-tools/libspirv.h>

/* One of SPIR-V's universal limits, which validators enforce. */
enum { MAX_ID_BOUND = 0x3FFFFF };

#endif
