/* Names for the two sides of a function that the linker's --wrap has taken over. */
#ifndef SPVMORPH_TESTS_SUPPORT_WRAP_H
#define SPVMORPH_TESTS_SUPPORT_WRAP_H

#define WRAPS(name) __asm__("__wrap_" #name)
#define REAL(name) __asm__("__real_" #name)

#endif
