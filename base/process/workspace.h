/* A temporary folder and the process groups that work in it. Neither outlives this process, even if
 * it is killed: a small child waits for that, and cleans up. */
#ifndef SPVMORPH_BASE_PROCESS_WORKSPACE_H
#define SPVMORPH_BASE_PROCESS_WORKSPACE_H

#include <sys/types.h>

#include "base/process/child.h"

typedef struct {
  Text folder; /* Under $TMPDIR, or else /tmp. */
  pid_t janitor;
  int channel;
} Workspace;

bool workspace_open(Workspace *workspace, Error *error);
/* Returns once the folder is gone. */
void workspace_close(Workspace *workspace);

/* A process that was forked from the opener may add groups too. They do not outlive it either. */
void workspace_add_group(const Workspace *workspace, pid_t group);
/* Kills what is left of the group. Call it before its leader is reaped, while the id is
 * still its. */
void workspace_end_group(const Workspace *workspace, pid_t group);

/* As finish_child, with the child's group added meanwhile. */
ChildExit workspace_finish_child(const Workspace *workspace, Child *child, Limits limits);

/* Removes a file, or a folder with all that is in it. */
void remove_tree(const char *path);

#endif
