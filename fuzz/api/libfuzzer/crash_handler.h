/* Catches the crashes of this process ahead of libFuzzer and the sanitizers, and names them. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_CRASH_HANDLER_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_CRASH_HANDLER_H

#include "fuzz/targets/signature.h"

/* It is called where the crash happened. If it returns, the crash goes on to the earlier handler.
 * It may jump out instead, unless a sanitizer has reported the crash. */
typedef void CrashHandler(const Signature *signature, bool is_sanitizer_report);

/* libFuzzer must have installed its handlers, which it does after LLVMFuzzerInitialize. A stack
 * overflow is caught only on the calling thread. */
void catch_crashes(CrashHandler *handler);
/* For a crash that has been explained already. */
void stop_catching_crashes(void);
/* Signatures leave out the function that returns to this address, and its callers. */
void set_outermost_call(const void *return_address);

#endif
