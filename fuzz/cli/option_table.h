/* The options of all commands: what each is called, and how its value is read. */
#ifndef SPVMORPH_FUZZ_CLI_OPTION_TABLE_H
#define SPVMORPH_FUZZ_CLI_OPTION_TABLE_H

#include "fuzz/cli/cli.h"

typedef bool OptionReader(Options *options, const char *value, Error *error);

typedef struct {
  const char *name;  /* Without its dashes. */
  const char *value; /* What the help calls it; null if the option takes none. */
  uint32_t groups;
  const char *help;
  /* An option without a reader sets the member of Options at `offset`: to its value, or to true. */
  OptionReader *read;
  size_t offset;
  const char *refusal; /* In place of the help, for an option that is known only to be refused. */
} Option;

/* In the order of the help. It ends with a null name. */
extern const Option all_options[];

#endif
