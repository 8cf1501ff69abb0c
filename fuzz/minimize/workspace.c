#include "fuzz/minimize/workspace.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status;
  (void)type;
  (void)walk;
  remove(path);
  return 0;
}

void remove_tree(const char *path) {
  nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* Reads group ids, negated when the group has ended, until the other end closes. */
static void keep_watch(int channel, const char *folder) {
  /* Its own session keeps it out of reach of a signal to the parent's process group. */
  setsid();
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
    if (descriptor != channel) close(descriptor);
  }
  ARRAY(pid_t) groups = {0};
  for (pid_t group = 0; recv(channel, &group, sizeof group, MSG_WAITALL) == sizeof group;) {
    if (group > 0) ARRAY_PUSH(groups, group);
    for (uint32_t i = 0; i < groups.count; i++) {
      if (groups.items[i] == -group) groups.items[i] = groups.items[--groups.count];
    }
  }
  FOR_EACH (const pid_t, group, groups) kill(-*group, SIGKILL);
  ARRAY_FREE(groups);
  remove_tree(folder);
}

static bool start_janitor(Workspace *workspace) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
  workspace->janitor = fork();
  if (workspace->janitor == 0) {
    close(ends[1]);
    keep_watch(ends[0], workspace->folder.items);
    _exit(0);
  }
  close(ends[0]);
  workspace->channel = ends[1];
  if (workspace->janitor < 0) close(ends[1]);
  return workspace->janitor > 0;
}

bool workspace_open(Workspace *workspace, Error *error) {
  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  *workspace = (Workspace){0};
  /* A test may change its working folder, so it gets absolute paths. */
  char *absolute = realpath(parent, NULL);
  if (absolute) text_format(&workspace->folder, "%s/spvmorph-XXXXXX", absolute);
  const bool made = absolute && mkdtemp(workspace->folder.items);
  const bool started = made && start_janitor(workspace);
  if (!started) {
    error_set(error, "%s: cannot work in a temporary folder there: %s", parent, strerror(errno));
    if (made) remove_tree(workspace->folder.items);
    ARRAY_FREE(workspace->folder);
  }
  free(absolute);
  return started;
}

void workspace_close(Workspace *workspace) {
  close(workspace->channel);
  waitpid(workspace->janitor, NULL, 0);
  remove_tree(workspace->folder.items);
  ARRAY_FREE(workspace->folder);
}

void workspace_add_group(const Workspace *workspace, pid_t group) {
  send(workspace->channel, &group, sizeof group, MSG_NOSIGNAL);
}

void workspace_end_group(const Workspace *workspace, pid_t group) {
  kill(-group, SIGKILL);
  workspace_add_group(workspace, -group);
}
