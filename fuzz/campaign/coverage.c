#include "fuzz/campaign/coverage.h"

#include <xxhash.h>

#include "fuzz/targets/result.h"

static uint64_t hash_of(const char *text, uint64_t start) {
  return XXH64(text, strlen(text), start) | 1;
}

static const char *intern(Coverage *coverage, const char *text) {
  uint32_t index = coverage->strings.count;
  if (!map_find(&coverage->string_index, hash_of(text, 0), &index)) {
    map_put(&coverage->string_index, hash_of(text, 0), index);
    ARRAY_PUSH(coverage->strings, copy_string(text));
  }
  return coverage->strings.items[index];
}

CoverageRow *coverage_add(Coverage *coverage, CoverageRow row) {
  const uint64_t key = hash_of(row.seed, hash_of(row.target, 0));
  uint32_t index = coverage->rows.count;
  if (!map_find(&coverage->row_index, key, &index)) {
    map_put(&coverage->row_index, key, index);
    ARRAY_PUSH(coverage->rows,
               (CoverageRow){intern(coverage, row.target), intern(coverage, row.seed)});
  }
  CoverageRow *known = &coverage->rows.items[index];
  if (row.depth < known->depth) return known;
  const char *cause = intern(coverage, row.cause);
  known->unsaved |= row.depth != known->depth || cause != known->cause;
  known->stamp = row.stamp;
  known->depth = row.depth;
  known->cause = cause;
  return known;
}

void coverage_free(Coverage *coverage) {
  FOR_EACH (char *, string, coverage->strings) free(*string);
  ARRAY_FREE(coverage->strings);
  ARRAY_FREE(coverage->rows);
  map_free(&coverage->row_index);
  map_free(&coverage->string_index);
}

static void add_shortfall(TargetCoverage *sum, Map *index, const CoverageRow *row) {
  const uint64_t key = hash_of(row->cause, row->depth);
  uint32_t place = sum->shortfalls.count;
  if (!sum->shortfalls.items || !map_find(index, key, &place)) {
    map_put(index, key, place);
    ARRAY_PUSH(sum->shortfalls, (Shortfall){row->depth, row->cause});
  }
  sum->shortfalls.items[place].count++;
  ARRAY_PUSH(sum->shortfalls.items[place].seeds, row->seed);
}

static int compare_shortfalls(const void *first_item, const void *second_item) {
  const Shortfall *first = first_item;
  const Shortfall *second = second_item;
  if (first->count != second->count) return first->count < second->count ? 1 : -1;
  return strcmp(first->cause, second->cause);
}

TargetCoverage coverage_of(const Coverage *coverage, const char *target, uint64_t corpus_size) {
  TargetCoverage sum = {0};
  Map index = {0};
  uint64_t seen = 0;
  bool has_declined = false;
  bool has_run = false;
  FOR_EACH (const CoverageRow, row, coverage->rows) {
    if (row->depth == DEPTH_NONE || strcmp(row->target, target) != 0) continue;
    seen++;
    if (row->depth == DEPTH_UNREADABLE) continue;
    sum.loaded++;
    sum.is_tested |= row->depth >= DEPTH_UNRECORDED;
    has_declined |= starts_with(row->cause, DECLINED_SIGNATURE);
    has_run |= row->depth == DEPTH_COMPARED || strcmp(row->cause, WRONG_ON_SEED) == 0;
    sum.tested += row->depth >= DEPTH_TESTED;
    sum.compared += row->depth == DEPTH_COMPARED;
    if (row->depth != DEPTH_COMPARED) add_shortfall(&sum, &index, row);
  }
  sum.is_tested &= has_run || !has_declined;
  if (corpus_size > seen) {
    sum.loaded += corpus_size - seen;
    ARRAY_PUSH(sum.shortfalls,
               (Shortfall){DEPTH_NONE, "the campaign has not come to them", corpus_size - seen});
  }
  if (sum.shortfalls.count) {
    qsort(sum.shortfalls.items, sum.shortfalls.count, sizeof(Shortfall), compare_shortfalls);
  }
  map_free(&index);
  return sum;
}

void target_coverage_free(TargetCoverage *coverage) {
  FOR_EACH (Shortfall, shortfall, coverage->shortfalls) ARRAY_FREE(shortfall->seeds);
  ARRAY_FREE(coverage->shortfalls);
}
