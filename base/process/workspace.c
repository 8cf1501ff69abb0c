#include "base/process/workspace.h"

#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, ROUND_MILLISECONDS = 200 };

typedef struct {
  pid_t owner; /* 0 once the group has ended. */
  pid_t group;
} Notice;

typedef ARRAY(Notice) Notices;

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

/* Waits a while for a notice. False once the other end has closed. */
static bool take_notice(int channel, Notices *groups) {
  struct pollfd watched = {.fd = channel, .events = POLLIN};
  if (poll(&watched, 1, groups->count ? ROUND_MILLISECONDS : -1) <= 0) return true;
  Notice notice;
  if (recv(channel, &notice, sizeof notice, MSG_WAITALL) != sizeof notice) return false;
  for (uint32_t i = groups->count; i-- > 0;) {
    if (groups->items[i].group == notice.group) groups->items[i] = groups->items[--groups->count];
  }
  if (notice.owner) ARRAY_PUSH(*groups, notice);
  return true;
}

/* Left until the end, such a group would run on, or its id would pass to an unrelated process. */
static void end_abandoned_groups(Notices *groups) {
  for (uint32_t i = groups->count; i-- > 0;) {
    if (kill(groups->items[i].owner, 0) == 0) continue;
    kill(-groups->items[i].group, SIGKILL);
    groups->items[i] = groups->items[--groups->count];
  }
}

static void keep_watch(int channel, const char *folder) {
  /* Its own session keeps it out of reach of a signal to the parent's process group. */
  setsid();
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
    if (descriptor != channel) close(descriptor);
  }
  Notices groups = {0};
  while (take_notice(channel, &groups)) end_abandoned_groups(&groups);
  FOR_EACH (const Notice, notice, groups) kill(-notice->group, SIGKILL);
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

static void notify(const Workspace *workspace, Notice notice) {
  const int channel = workspace->channel;
  while (send(channel, &notice, sizeof notice, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

void workspace_add_group(const Workspace *workspace, pid_t group) {
  notify(workspace, (Notice){getpid(), group});
}

void workspace_end_group(const Workspace *workspace, pid_t group) {
  kill(-group, SIGKILL);
  notify(workspace, (Notice){.group = group});
}

ChildExit workspace_finish_child(const Workspace *workspace, Child *child, Limits limits) {
  workspace_add_group(workspace, child->id);
  const ChildExit ending = finish_child(child, limits);
  notify(workspace, (Notice){.group = child->id});
  return ending;
}
