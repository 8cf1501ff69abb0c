#include "fuzz/engine/validator_threads.h"

#include <pthread.h>

#include "ir/validator.h"

/* One thread that makes steps cannot keep more busy. */
enum { MAX_THREADS = 16, QUEUE_LENGTH = 8 };

struct Checkers {
  Environment environment;
  pthread_t threads[MAX_THREADS];
  uint32_t thread_count;
  Words draft; /* The submitter's own. */

  pthread_mutex_t lock; /* For all that follows. */
  pthread_cond_t has_work, has_room;
  Words queue[QUEUE_LENGTH];
  uint32_t submitted, taken, first_invalid;
  bool finishing;
};

static void swap_words(Words *a, Words *b) {
  const Words saved = *a;
  *a = *b;
  *b = saved;
}

/* Called with the lock held. Returns the snapshot's number, or 0 if no more will come. */
static uint32_t take(Checkers *checkers, Words *snapshot) {
  while (checkers->taken == checkers->submitted) {
    if (checkers->finishing) return 0;
    pthread_cond_wait(&checkers->has_work, &checkers->lock);
  }
  swap_words(snapshot, &checkers->queue[checkers->taken++ % QUEUE_LENGTH]);
  /* Waking the submitter for several snapshots at once interrupts the others less often. */
  if (checkers->submitted - checkers->taken <= QUEUE_LENGTH / 4) {
    pthread_cond_signal(&checkers->has_room);
  }
  return checkers->taken;
}

static void *check_snapshots(void *context) {
  Checkers *checkers = context;
  Validator validator;
  Words snapshot = {0};
  Error error;
  validator_init(&validator, checkers->environment);
  pthread_mutex_lock(&checkers->lock);
  for (uint32_t number; (number = take(checkers, &snapshot));) {
    pthread_mutex_unlock(&checkers->lock);
    const bool valid = validator_accepts(&validator, &snapshot, &error);
    pthread_mutex_lock(&checkers->lock);
    if (!valid && (!checkers->first_invalid || number < checkers->first_invalid)) {
      checkers->first_invalid = number;
    }
  }
  pthread_mutex_unlock(&checkers->lock);
  ARRAY_FREE(snapshot);
  validator_free(&validator);
  return NULL;
}

Checkers *checkers_start(Environment environment, uint32_t thread_count) {
  Checkers *checkers = allocate(1, sizeof *checkers);
  checkers->environment = environment;
  pthread_mutex_init(&checkers->lock, NULL);
  pthread_cond_init(&checkers->has_work, NULL);
  pthread_cond_init(&checkers->has_room, NULL);
  while (checkers->thread_count < MIN(thread_count, (uint32_t)MAX_THREADS) &&
         !pthread_create(&checkers->threads[checkers->thread_count], NULL, check_snapshots,
                         checkers)) {
    checkers->thread_count++;
  }
  if (checkers->thread_count) return checkers;
  checkers_finish(checkers);
  return NULL;
}

bool checkers_submit(Checkers *checkers, const Module *module) {
  module_write(module, &checkers->draft);
  pthread_mutex_lock(&checkers->lock);
  while (checkers->submitted - checkers->taken == QUEUE_LENGTH) {
    pthread_cond_wait(&checkers->has_room, &checkers->lock);
  }
  swap_words(&checkers->draft, &checkers->queue[checkers->submitted++ % QUEUE_LENGTH]);
  const bool all_valid = !checkers->first_invalid;
  pthread_mutex_unlock(&checkers->lock);
  pthread_cond_signal(&checkers->has_work);
  return all_valid;
}

uint32_t checkers_finish(Checkers *checkers) {
  if (!checkers) return 0;
  pthread_mutex_lock(&checkers->lock);
  checkers->finishing = true;
  pthread_mutex_unlock(&checkers->lock);
  pthread_cond_broadcast(&checkers->has_work);
  for (uint32_t i = 0; i < checkers->thread_count; i++) pthread_join(checkers->threads[i], NULL);
  const uint32_t first_invalid = checkers->first_invalid;
  pthread_cond_destroy(&checkers->has_room);
  pthread_cond_destroy(&checkers->has_work);
  pthread_mutex_destroy(&checkers->lock);
  for (size_t i = 0; i < QUEUE_LENGTH; i++) ARRAY_FREE(checkers->queue[i]);
  ARRAY_FREE(checkers->draft);
  free(checkers);
  return first_invalid;
}
