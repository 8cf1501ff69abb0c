#include "base/process/descendants.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"

/* Fields of /proc/ID/stat, counted from the state. */
enum { FIRST_TIME_FIELD = 11, LAST_TIME_FIELD = 14, RESIDENT_FIELD = 21 };

typedef struct {
  char text[4096];
} Page;

/* Empty if the thread is gone. */
static Page read_page(uint32_t thread, const char *folder, const char *name) {
  Page page = {0};
  char path[96];
  snprintf(path, sizeof path, "%s/%u/%s", folder, thread, name);
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return page;
  if (read(file, page.text, sizeof page.text - 1) < 0) page.text[0] = '\0';
  close(file);
  return page;
}

/* The program's name comes before it, and may hold anything. */
static const char *state_in(const Page *page) {
  const char *name_end = strrchr(page->text, ')');
  return name_end && name_end[1] ? name_end + 2 : "?";
}

static void add_numbers(const char *text, Words *numbers) {
  for (char *end = NULL;; text = end) {
    const uint32_t number = (uint32_t)strtoul(text, &end, 10);
    if (end == text) return;
    ARRAY_PUSH(*numbers, number);
  }
}

/* Appends the process's children, and counts its threads if there is a `usage`. */
static void visit_threads(uint32_t process, Words *children, Usage *usage) {
  char folder[48];
  snprintf(folder, sizeof folder, "/proc/%u/task", process);
  DIR *threads = opendir(folder);
  if (!threads) return;
  for (const struct dirent *entry = readdir(threads); entry; entry = readdir(threads)) {
    uint64_t thread = 0;
    if (!parse_unsigned(entry->d_name, UINT32_MAX, &thread)) continue;
    Page page = read_page((uint32_t)thread, folder, "children");
    add_numbers(page.text, children);
    if (!usage) continue;
    page = read_page((uint32_t)thread, folder, "stat");
    const char state = *state_in(&page);
    usage->runnable += state == 'R';
    usage->held += state == 'T' || state == 'D';
  }
  closedir(threads);
}

static void add_consumption(uint32_t process, Usage *usage) {
  const Page page = read_page(process, "/proc", "stat");
  const char *field = state_in(&page);
  for (int i = 1; i <= RESIDENT_FIELD && (field = strchr(field + 1, ' ')); i++) {
    const uint64_t value = strtoull(field, NULL, 10);
    if (i >= FIRST_TIME_FIELD && i <= LAST_TIME_FIELD) {
      usage->processor_seconds += (double)value / (double)sysconf(_SC_CLK_TCK);
    }
    if (i == RESIDENT_FIELD) usage->resident_bytes += value * (uint64_t)sysconf(_SC_PAGESIZE);
  }
}

static Words new_children(const Descendants *descendants) {
  Words children = {0};
  visit_threads((uint32_t)getpid(), &children, NULL);
  FOR_EACH (const uint32_t, earlier, descendants->earlier_children) {
    for (uint32_t i = 0; i < children.count; i++) {
      if (children.items[i] == *earlier) children.items[i] = children.items[--children.count];
    }
  }
  return children;
}

void descendants_begin(Descendants *descendants) {
  *descendants = (Descendants){0};
  descendants->earlier_children = new_children(descendants);
  prctl(PR_GET_CHILD_SUBREAPER, &descendants->was_adopting);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Usage descendants_usage(const Descendants *descendants) {
  Usage usage = {0};
  Words members = new_children(descendants);
  for (uint32_t i = 0; i < members.count; i++) {
    add_consumption(members.items[i], &usage);
    visit_threads(members.items[i], &members, &usage);
  }
  ARRAY_FREE(members);
  return usage;
}

void descendants_end(Descendants *descendants) {
  /* Each generation that dies leaves the next one to this process. */
  for (bool reaped = true; reaped;) {
    Words orphans = new_children(descendants);
    reaped = false;
    FOR_EACH (const uint32_t, orphan, orphans) {
      if (kill((pid_t)*orphan, SIGKILL) != 0) continue;
      reaped |= waitpid((pid_t)*orphan, NULL, 0) > 0 || errno == EINTR;
    }
    ARRAY_FREE(orphans);
  }
  prctl(PR_SET_CHILD_SUBREAPER, descendants->was_adopting);
  ARRAY_FREE(descendants->earlier_children);
}

uint64_t inherited_bytes(void) {
  const Page page = read_page((uint32_t)getpid(), "/proc", "status");
  const char *line = strstr(page.text, "RssAnon:");
  return line ? strtoull(line + strlen("RssAnon:"), NULL, 10) * 1024 : 0;
}
