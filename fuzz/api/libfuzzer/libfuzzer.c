#include "fuzz/api/libfuzzer/libfuzzer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/format.h"
#include "base/map.h"
#include "fuzz/api/libfuzzer/crash_handler.h"
#include "fuzz/api/libfuzzer/failure_policy.h"
#include "fuzz/api/libfuzzer/mutator_call.h"
#include "fuzz/api/libfuzzer/parent_choice.h"
#include "fuzz/api/variant.h"
#include "fuzz/engine/donors.h"
#include "fuzz/formats/seed_files.h"
#include "fuzz/oracle/validator_message.h"
#include "fuzz/targets/result.h"

#define ARTIFACT_PREFIX "-artifact_prefix="
#define OUR_FAULT "this is a fault of spvmorph, not of the code under test"

enum { EXIT_BAD_SETTING = 2 };

/* Who is to blame for a crash. */
typedef enum { IN_LIBFUZZER, IN_CONSUMER, IN_ENGINE, IN_MUTATOR } RunningCode;

/* libFuzzer's entry points get no context. */
static struct {
  bool is_started, has_jumped;
  bool has_failed; /* On the present input. */
  FailurePolicy policy;
  const char *artifact_prefix;
  Strings arguments;
  DonorSet donors;
  Mutator *mutator;
  Parents parents;
  Text output, encoding;
  Map mentioned; /* Hashes of signatures. */
  volatile RunningCode running;
  MutatorCall call;
  FuzzerInput input;
  pthread_t thread;
  sigjmp_buf after_consumer;
} session;

PRINTF_LIKE(1, 2) static void say(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("spvmorph: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
}

/* The reason may quote a file, whose bytes must not steer the terminal. */
static void warn(const char *what, const char *reason) {
  Text printable = {0};
  append_printable(&printable, reason, true);
  say("warning: %s %s", what, text_string(&printable));
  ARRAY_FREE(printable);
}

static _Noreturn void refuse_setting(const char *name, const Error *error) {
  say("error: %s: %s", name, error->message);
  _Exit(EXIT_BAD_SETTING);
}

/* Null if it is empty. */
static const char *setting(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

/* Null for the built-in seeds. */
static const Donors *read_donors(void) {
  const char *path = setting("SPVMORPH_DONORS");
  Error error;
  if (path && !donor_set_add(&session.donors, path, NULL, &error)) {
    refuse_setting("SPVMORPH_DONORS", &error);
  }
  donor_set_check(&session.donors, SIZE_MAX);
  FOR_EACH (const DonorFile, file, session.donors.files) {
    if (file->skip_reason) warn("skipping the donor", file->skip_reason);
  }
  return donors_of(&session.donors);
}

static void start_session(void) {
  if (session.is_started) return;
  session.is_started = true;
  session.artifact_prefix = "./";
  session.mutator = mutator_create(read_donors());
  Error error;
  const char *path = setting("SPVMORPH_SUPPRESS");
  if (path && !read_suppressions(&session.policy, path, &error)) {
    refuse_setting("SPVMORPH_SUPPRESS", &error);
  }
  path = setting("SPVMORPH_KEEP_GOING");
  if (path && !keep_failures_in(&session.policy, path, &error)) {
    refuse_setting("SPVMORPH_KEEP_GOING", &error);
  }
}

static bool is_first_mention(const Signature *signature) {
  const uint64_t hash = hash_signature(signature);
  if (map_find(&session.mentioned, hash, NULL)) return false;
  map_put(&session.mentioned, hash, 1);
  return true;
}

static Signature first_line_signature(const char *kind, const char *message) {
  char *line = copy_string(message + strspn(message, " \n"));
  line[strcspn(line, "\n")] = '\0';
  Signature signature;
  snprintf(signature.text, sizeof signature.text, "%s%.230s", kind,
           *line ? message_signature(line).text : "no message");
  free(line);
  return signature;
}

/* Faults of ours. */

/* Frees the contents. An earlier file for the same signature stays. */
static void save_fault(const Signature *signature, const char *extension, Text contents,
                       const char *advice) {
  Text path = {0};
  text_format(&path, "%sspvmorph-fault-%016" PRIx64 "%s", session.artifact_prefix,
              hash_signature(signature), extension);
  Error error;
  say(OUR_FAULT ": %s", signature->text);
  if (file_exists(path.items) || files_write(&(OutputFile){path.items, contents}, 1, &error)) {
    say("please report it, with the file that shows it: %s%s", advice, path.items);
  } else {
    say("%s", error.message);
  }
  ARRAY_FREE(path);
  ARRAY_FREE(contents);
}

static void save_faulty_variant(VariantView view, const char *kind, const char *message) {
  const Signature signature = first_line_signature(kind, message);
  if (!is_first_mention(&signature)) return;
  Text contents = {0};
  sequence_encode(&view.prepared->sequence, &view.growth->steps, &contents, NULL);
  save_fault(&signature, BINARY_SEQUENCE_EXTENSION, contents, "");
}

static bool check_is_valid(VariantView view) {
  if (!is_rejected(view)) return true;
  const char *message = view.growth->rejection.message;
  if (!is_misapplied_rule(message)) save_faulty_variant(view, "invalid variant: ", message);
  return false;
}

static bool keeps_meaning(VariantView view) {
  Expectation *expectation = prepared_seed_expectation(view.prepared);
  Text explanation = {0};
  const bool differs = expectation->status == SEED_DEFINED &&
                       check_variant(expectation, &view.growth->variant, &explanation) == DISAGREES;
  if (differs) save_faulty_variant(view, "wrong variant: ", text_string(&explanation));
  ARRAY_FREE(explanation);
  return !differs;
}

/* Failures of the consumer. */

static bool is_tolerated(const Signature *signature) {
  session.has_failed = true;
  if (is_suppressed(&session.policy, signature)) {
    if (is_first_mention(signature)) say("suppressed: %s", signature->text);
    return true;
  }
  if (!session.policy.folder) return false;
  if (!is_first_mention(signature)) return true;
  Text path = {0};
  Error error;
  const bool kept = keep_failure(&session.policy, signature, session.input, &path, &error);
  if (!kept) say("error: SPVMORPH_KEEP_GOING: %s", error.message);
  if (kept && path.count) say("kept %s: %s", path.items, signature->text);
  ARRAY_FREE(path);
  return kept;
}

/* By the token, -minimize_crash tells one failure from another. */
static void print_signature(const Signature *signature) {
  say("the failure's signature is on the next line\n%s\nDEDUP_TOKEN: %016" PRIx64, signature->text,
      hash_signature(signature));
}

static void fail_with(const Signature *signature, const char *details) {
  start_session();
  if (is_tolerated(signature)) return;
  say("failure: %s", details);
  print_signature(signature);
  stop_catching_crashes();
  abort();
}

/* In place of libFuzzer, which would allocate. */
static void save_input_without_heap(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%scrash-%016" PRIx64, session.artifact_prefix,
           XXH64(session.input.bytes, session.input.size, 0));
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const bool saved = file >= 0 && write(file, session.input.bytes, session.input.size) ==
                                      (ssize_t)session.input.size;
  say("the run cannot go on. The input %s to %s", saved ? "was written" : "could not be written",
      path);
}

static void on_crash(const Signature *signature, CrashSort sort) {
  const RunningCode running = session.running;
  session.running = IN_LIBFUZZER;
  if (running == IN_MUTATOR && sort != CRASH_WITH_LOCKED_HEAP) {
    Text contents = {0};
    encode_mutator_call(&session.call, &contents);
    save_fault(signature, ".mutation", contents, "SPVMORPH_REPEAT=");
  } else if (running == IN_ENGINE || running == IN_MUTATOR) {
    say(OUR_FAULT ": %s", signature->text);
  } else if (sort == CRASH_WITH_LOCKED_HEAP) {
    print_signature(signature);
    if (running == IN_CONSUMER) save_input_without_heap();
  } else if (running == IN_CONSUMER) {
    const bool can_jump = sort == CRASH_BY_SIGNAL && pthread_equal(session.thread, pthread_self());
    if (can_jump && is_tolerated(signature)) siglongjmp(session.after_consumer, 1);
    print_signature(signature);
    if (!can_jump) say("a sanitizer's report or another thread's crash cannot be suppressed");
  }
}

void spvmorph_fail(const char *message) {
  const Signature signature = first_line_signature("", message ? message : "");
  fail_with(&signature, message ? message : "");
}

void spvmorph_check(const SpvmorphVariant *variant, const uint32_t *output, size_t word_count) {
  start_session();
  const RunningCode running = session.running;
  session.running = IN_ENGINE;
  SpvmorphError why;
  const SpvmorphVerdict verdict = spvmorph_compare(variant, output, word_count, &why);
  const bool has_failed = (verdict == SPVMORPH_INVALID || verdict == SPVMORPH_DIFFERENT) &&
                          keeps_meaning(variant->view);
  session.running = running;
  if (!has_failed) return;
  const Signature signature = verdict == SPVMORPH_INVALID
                                  ? first_line_signature("invalid output: ", why.message)
                                  : (Signature){WRONG_RESULT_SIGNATURE};
  fail_with(&signature, why.message);
}

/* libFuzzer's calls. */

static void enter(RunningCode running) {
  start_session();
  catch_crashes(on_crash);
  session.running = running;
}

/* Calls one of the two tests itself, so that no frame of ours is part of a signature. */
__attribute__((noinline)) static void call_consumer(void (*test)(const SpvmorphVariant *),
                                                    const SpvmorphVariant *variant,
                                                    void (*test_bytes)(const uint8_t *, size_t),
                                                    FuzzerInput input) {
  session.input = input;
  session.thread = pthread_self();
  set_outermost_call(__builtin_return_address(0));
  enter(IN_CONSUMER);
  if (sigsetjmp(session.after_consumer, true)) {
    session.has_jumped = true;
  } else if (variant) {
    test(variant);
  } else {
    test_bytes(input.bytes, input.size);
  }
  session.running = IN_LIBFUZZER;
}

void spvmorph_libfuzzer_guard(void (*test)(const uint8_t *, size_t), const uint8_t *bytes,
                              size_t size) {
  call_consumer(NULL, NULL, test, (FuzzerInput){bytes, size});
}

/* In silence, an input that the consumer never saw would seem to have passed. libFuzzer itself
 * makes up inputs of one byte or none. */
static void mention_ignored(FuzzerInput input, const Error *reason) {
  const Signature signature = first_line_signature("ignored: ", reason->message);
  if (input.size <= 1 || !is_first_mention(&signature)) return;
  char what[96];
  snprintf(what, sizeof what,
           "ignoring an input of %zu bytes, and any others like it:", input.size);
  warn(what, reason->message);
}

void spvmorph_libfuzzer_test(void (*test)(const SpvmorphVariant *), const uint8_t *bytes,
                             size_t size) {
  enter(IN_ENGINE);
  const FuzzerInput input = {bytes, size};
  SpvmorphVariant variant = {.encoding = &session.encoding};
  text_truncate(&session.encoding, 0);
  Error reason;
  if (!mutator_read(session.mutator, input, &variant.view, &reason)) {
    mention_ignored(input, &reason);
  } else if (check_is_valid(variant.view)) {
    session.has_failed = false;
    call_consumer(test, &variant, NULL, input);
    note_outcome(&session.parents, input, session.has_failed);
  }
  session.running = IN_LIBFUZZER;
}

int spvmorph_libfuzzer_has_jumped(void) { return session.has_jumped; }

static bool call_mutator(MutatorCall call) {
  session.call = call;
  enter(IN_MUTATOR);
  const bool is_sound = check_is_valid(run_mutator_call(session.mutator, &call, &session.output));
  session.running = IN_LIBFUZZER;
  return is_sound;
}

size_t spvmorph_libfuzzer_mutate(const uint8_t *bytes, size_t size, const uint8_t *partner,
                                 size_t partner_size, uint8_t *output, size_t max_size,
                                 unsigned random_seed) {
  const FuzzerInput parent =
      choose_parent(&session.parents, (FuzzerInput){bytes, size}, random_seed);
  call_mutator((MutatorCall){parent, {partner, partner_size}, random_seed, max_size});
  if (session.output.count) memcpy(output, session.output.items, session.output.count);
  return session.output.count;
}

static _Noreturn void repeat_call(const char *path) {
  Text contents = {0};
  MutatorCall call;
  Error error;
  if (!file_read(path, &contents, &error) ||
      !(decode_mutator_call(&contents, &call, &error) || FAIL_IN(&error, "%s", path))) {
    refuse_setting("SPVMORPH_REPEAT", &error);
  }
  const bool is_sound = call_mutator(call);
  if (is_sound) say("the mutation gave %u bytes, and did not fail", session.output.count);
  _Exit(is_sound ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Whether the run is only to execute inputs that exist. Our length would cut those short, and
 * libFuzzer's own default suits them. A merge executes them in a child, which has another flag. */
static bool names_given_inputs(const char *argument) {
  if (*argument != '-') return file_exists(argument) && !is_folder(argument);
  return strcmp(argument, "-merge=1") == 0 || strcmp(argument, "-set_cover_merge=1") == 0 ||
         starts_with(argument, "-merge_inner=");
}

void spvmorph_libfuzzer_initialize(int *count, char ***arguments, const char *const *recipe_words) {
  static char default_length[] = "-max_len=262144";
  /* With the many features of a compiler, that schedule takes most of the time. */
  static char default_schedule[] = "-entropic=0";
  start_session();
  mutator_offer_words(session.mutator, recipe_words);
  bool needs_length = true;
  for (int i = 1; i < *count; i++) {
    const char *argument = (*arguments)[i];
    if (starts_with(argument, "-max_len=") || names_given_inputs(argument)) needs_length = false;
    if (starts_with(argument, ARTIFACT_PREFIX)) {
      session.artifact_prefix = argument + strlen(ARTIFACT_PREFIX);
    }
  }
  const char *path = setting("SPVMORPH_REPEAT");
  if (path) repeat_call(path);
  /* The user's own flags come later, and so win. */
  ARRAY_PUSH(session.arguments, (*arguments)[0]);
  ARRAY_PUSH(session.arguments, default_schedule);
  if (needs_length) ARRAY_PUSH(session.arguments, default_length);
  /* With the null at the end. */
  ARRAY_APPEND(session.arguments, *arguments + 1, (size_t)*count);
  *arguments = session.arguments.items;
  *count = (int)session.arguments.count - 1;
}
