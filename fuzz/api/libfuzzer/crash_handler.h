/* Catches the crashes of this process ahead of libFuzzer and the sanitizers, and names them. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_CRASH_HANDLER_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_CRASH_HANDLER_H

#include "fuzz/targets/signature.h"

typedef enum { CRASH_BY_SIGNAL, CRASH_BY_SANITIZER, CRASH_WITH_LOCKED_HEAP } CrashSort;

/* It is called where the crash happened. If it returns, the crash goes on to the earlier handler.
 * For CRASH_BY_SIGNAL it may jump out instead. With a locked heap it must not allocate, and the
 * process then exits, since libFuzzer's own handler would wait for ever. */
typedef void CrashHandler(const Signature *signature, CrashSort sort);

/* libFuzzer must have installed its handlers, which it does after LLVMFuzzerInitialize. A stack
 * overflow is caught only on the calling thread. */
void catch_crashes(CrashHandler *handler);
/* For a crash that has been explained already. */
void stop_catching_crashes(void);
/* Signatures leave out the function that returns to this address, and its callers. */
void set_outermost_call(const void *return_address);

#endif
