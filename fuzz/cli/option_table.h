/* The options of all commands: what each is called, and how its value is read. */
#ifndef SPVMORPH_FUZZ_CLI_OPTION_TABLE_H
#define SPVMORPH_FUZZ_CLI_OPTION_TABLE_H

#include "fuzz/cli/cli.h"

/* `value` is null for an option that takes none. */
typedef bool OptionReader(void *member, const char *value, Error *error);

typedef struct {
  const char *name;  /* Without its dashes. */
  const char *value; /* What the help calls it; null if the option takes none. */
  const char *help;
  OptionReader *read; /* Null if the option changes nothing. */
  OptionGroup group;
  size_t offset;       /* Of the member that it sets, in the group's type. */
  const char *refusal; /* In place of the help, for an option that is known only to be refused. */
} Option;

/* In the order of the help. It ends with a null name. */
extern const Option all_options[];

/* Whether its member is of the type Arguments. */
bool is_list(const Option *option);
/* Whether its member is the path of a file to read, which may be "-". */
bool is_input(const Option *option);

#endif
