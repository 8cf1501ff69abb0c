#define _GNU_SOURCE /* NOLINT: the C library's name, which gives POLLRDHUP. */
#include "base/process/resident.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 50 };

/* Comes before the bytes of a request or an answer. */
typedef struct {
  uint32_t size;
  uint64_t megabytes; /* Of a request. */
  double seconds;     /* Of an answer, as are these. */
  bool stays, is_at_limit;
} Header;

typedef union {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(sizeof(int))];
} Enclosure;

/* Closes the channel, which lives on in the queue. */
static void send_channel(int queue, int channel) {
  Enclosure enclosure = {{CMSG_LEN(sizeof channel), SOL_SOCKET, SCM_RIGHTS}};
  memcpy(CMSG_DATA(&enclosure.header), &channel, sizeof channel);
  struct iovec part = {&(char){0}, 1};
  const struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = &enclosure,
                                 .msg_controllen = sizeof enclosure};
  sendmsg(queue, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
  close(channel);
}

/* -1 if there is none. */
static int receive_channel(int queue, int flags) {
  Enclosure enclosure = {0};
  struct iovec part = {&(char){0}, 1};
  struct msghdr message = {.msg_iov = &part,
                           .msg_iovlen = 1,
                           .msg_control = &enclosure,
                           .msg_controllen = sizeof enclosure};
  int channel = -1;
  if (recvmsg(queue, &message, flags | MSG_CMSG_CLOEXEC) > 0 && CMSG_FIRSTHDR(&message)) {
    memcpy(&channel, CMSG_DATA(&enclosure.header), sizeof channel);
  }
  return channel;
}

static bool send_whole(int channel, const void *bytes, size_t size) {
  return !size || send(channel, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool send_message(int channel, Header header, const Text *body) {
  header.size = body->count;
  return send_whole(channel, &header, sizeof header) &&
         send_whole(channel, body->items, body->count);
}

static bool receive_message(int channel, Header *header, Text *body) {
  if (recv(channel, header, sizeof *header, MSG_WAITALL) != sizeof *header) return false;
  ARRAY_RESIZE(*body, header->size);
  return !header->size || recv(channel, body->items, header->size, MSG_WAITALL) == header->size;
}

/* The resident's side. */

typedef struct {
  int channel;
  _Atomic uint64_t megabytes;
} Watch;

static void *watch_resident(void *context) {
  Watch *watch = context;
  struct pollfd hangup = {watch->channel, POLLRDHUP};
  while (poll(&hangup, 1, WATCH_MILLISECONDS) <= 0) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (!watch->megabytes || (uint64_t)usage.ru_maxrss >> 10 < watch->megabytes) continue;
    send_message(watch->channel, (Header){.is_at_limit = true}, &(Text){0});
    break;
  }
  _exit(EXIT_SUCCESS);
}

static double own_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void reside(int channel, Answerer *answerer) {
  become_host();
  Watch watch = {channel};
  pthread_t watcher;
  Header header = {.stays = pthread_create(&watcher, NULL, watch_resident, &watch) == 0};
  Text request = {0};
  Text answer = {0};
  void *state = NULL;
  for (double spent = 0; header.stays && receive_message(channel, &header, &request);) {
    watch.megabytes = header.megabytes;
    answer.count = 0;
    header.stays = answerer(&state, &request, &answer);
    header.seconds = own_seconds() - spent;
    spent += header.seconds;
    send_message(channel, header, &answer);
  }
  _exit(EXIT_SUCCESS);
}

static void run_nursery(int births, Answerer *answerer) {
  const int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) dup2(nowhere, stream);
  signal(SIGCHLD, SIG_IGN);
  for (int channel = 0; (channel = receive_channel(births, 0)) >= 0; close(channel)) {
    if (fork_child() == 0) reside(channel, answerer);
  }
  _exit(EXIT_SUCCESS);
}

/* The side of those who ask. */

bool residents_open(Residents *residents, Answerer *answerer, Error *error) {
  int births[2] = {-1, -1};
  *residents = (Residents){-1, .idle = {-1, -1}};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, births) == 0 &&
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, residents->idle) == 0) {
    residents->nursery = fork_child();
  }
  if (residents->nursery == 0) run_nursery(births[1], answerer);
  if (residents->nursery < 0) error_set(error, "cannot start a process: %s", strerror(errno));
  residents->births = births[0];
  close(births[1]);
  return residents->nursery > 0;
}

void residents_close(Residents *residents) {
  if (residents->nursery > 0) {
    kill(residents->nursery, SIGKILL);
    waitpid(residents->nursery, NULL, 0);
  }
  close(residents->births);
  close(residents->idle[0]);
  close(residents->idle[1]);
}

static double seconds_of_answers;

double resident_seconds(void) { return seconds_of_answers; }

static int engage(const Residents *residents, bool *is_used) {
  int ends[2] = {receive_channel(residents->idle[0], MSG_DONTWAIT)};
  *is_used = ends[0] >= 0;
  if (!*is_used && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
    send_channel(residents->births, ends[1]);
  }
  return ends[0];
}

ResidentEnd ask_resident(const Residents *residents, const Text *request, Limits limits,
                         Text *answer, bool *is_used) {
  const int channel = engage(residents, is_used);
  const struct timeval patience = {(time_t)limits.seconds,
                                   (suseconds_t)(MAX(limits.seconds, 1e-3) * 1e6) % 1000000};
  setsockopt(channel, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  setsockopt(channel, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  Header header = {.megabytes = limits.megabytes};
  ResidentEnd end = RESIDENT_GAVE_NO_ANSWER;
  if (send_message(channel, header, request)) {
    errno = 0;
    if (!receive_message(channel, &header, answer)) {
      if (errno != EAGAIN && errno != EINTR) end = RESIDENT_DIED;
    } else if (!header.is_at_limit) {
      end = RESIDENT_ANSWERED;
      seconds_of_answers += header.seconds;
    }
  }
  if (end == RESIDENT_ANSWERED && header.stays) {
    send_channel(residents->idle[1], channel);
  } else {
    close(channel);
  }
  return end;
}
