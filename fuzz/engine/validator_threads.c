#include "fuzz/engine/validator_threads.h"

#include <pthread.h>

#include "ir/validator.h"

/* One thread that makes steps cannot keep more busy. */
enum { MAX_THREADS = 16, QUEUE_LENGTH = 8 };

struct ValidatorThreads {
  Environment environment;
  pthread_t threads[MAX_THREADS];
  uint32_t thread_count;
  Words next; /* The submitter's own. */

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
static uint32_t take(ValidatorThreads *validators, Words *snapshot) {
  while (validators->taken == validators->submitted) {
    if (validators->finishing) return 0;
    pthread_cond_wait(&validators->has_work, &validators->lock);
  }
  swap_words(snapshot, &validators->queue[validators->taken++ % QUEUE_LENGTH]);
  /* Waking the submitter for several snapshots at once interrupts the others less often. */
  if (validators->submitted - validators->taken <= QUEUE_LENGTH / 4) {
    pthread_cond_signal(&validators->has_room);
  }
  return validators->taken;
}

static void *check_snapshots(void *context) {
  ValidatorThreads *validators = context;
  Validator validator;
  Words snapshot = {0};
  Error error;
  validator_init(&validator, validators->environment);
  pthread_mutex_lock(&validators->lock);
  for (uint32_t number; (number = take(validators, &snapshot));) {
    pthread_mutex_unlock(&validators->lock);
    const bool valid = validator_accepts(&validator, &snapshot, &error);
    pthread_mutex_lock(&validators->lock);
    if (!valid && (!validators->first_invalid || number < validators->first_invalid)) {
      validators->first_invalid = number;
    }
  }
  pthread_mutex_unlock(&validators->lock);
  ARRAY_FREE(snapshot);
  validator_free(&validator);
  return NULL;
}

ValidatorThreads *validator_threads_start(Environment environment, uint32_t thread_count) {
  ValidatorThreads *validators = allocate(1, sizeof *validators);
  validators->environment = environment;
  pthread_mutex_init(&validators->lock, NULL);
  pthread_cond_init(&validators->has_work, NULL);
  pthread_cond_init(&validators->has_room, NULL);
  while (validators->thread_count < MIN(thread_count, (uint32_t)MAX_THREADS) &&
         !pthread_create(&validators->threads[validators->thread_count], NULL, check_snapshots,
                         validators)) {
    validators->thread_count++;
  }
  if (validators->thread_count) return validators;
  validator_threads_finish(validators);
  return NULL;
}

bool validator_threads_submit(ValidatorThreads *validators, const Module *module) {
  module_write(module, &validators->next);
  pthread_mutex_lock(&validators->lock);
  while (validators->submitted - validators->taken == QUEUE_LENGTH) {
    pthread_cond_wait(&validators->has_room, &validators->lock);
  }
  swap_words(&validators->next, &validators->queue[validators->submitted++ % QUEUE_LENGTH]);
  const bool all_valid = !validators->first_invalid;
  pthread_mutex_unlock(&validators->lock);
  pthread_cond_signal(&validators->has_work);
  return all_valid;
}

uint32_t validator_threads_finish(ValidatorThreads *validators) {
  if (!validators) return 0;
  pthread_mutex_lock(&validators->lock);
  validators->finishing = true;
  pthread_mutex_unlock(&validators->lock);
  pthread_cond_broadcast(&validators->has_work);
  for (uint32_t i = 0; i < validators->thread_count; i++) {
    pthread_join(validators->threads[i], NULL);
  }
  const uint32_t first_invalid = validators->first_invalid;
  pthread_cond_destroy(&validators->has_room);
  pthread_cond_destroy(&validators->has_work);
  pthread_mutex_destroy(&validators->lock);
  for (size_t i = 0; i < QUEUE_LENGTH; i++) ARRAY_FREE(validators->queue[i]);
  ARRAY_FREE(validators->next);
  free(validators);
  return first_invalid;
}
