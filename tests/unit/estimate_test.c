/* Bounds against real arithmetic: random expressions are rearranged at random, by the rules that
 * hold for reals, and evaluated in single precision with any rounding. */
#include "run/estimate.h"

#include "base/random.h"
#include "tests/support/fixture.h"

enum { MAX_NODES = 4096, EXPRESSIONS = 4000, REARRANGEMENTS = 12, LEAVES = 7 };

typedef enum { LEAF, SUM, PRODUCT } NodeKind;

typedef struct {
  NodeKind operation;
  uint32_t left, right;
  float value;
} Node;

typedef struct {
  Random random;
  Node nodes[MAX_NODES];
  uint32_t count;
} Forest;

static const Precision single = {ROUNDING_NEAREST, 32};

static uint32_t join(Forest *forest, NodeKind operation, uint32_t left, uint32_t right) {
  assert_true(forest->count < MAX_NODES);
  forest->nodes[forest->count] = (Node){operation, left, right};
  return forest->count++;
}

/* Coarse ones often give exact results, and large ones cancel. */
static uint32_t grow(Forest *forest, uint32_t leaves, bool coarse) {
  Random *random = &forest->random;
  if (leaves > 1) {
    const uint32_t split = 1 + random_below(random, leaves - 1);
    const uint32_t left = grow(forest, split, coarse);
    const uint32_t right = grow(forest, leaves - split, coarse);
    return join(forest, random_chance(random, 65) ? SUM : PRODUCT, left, right);
  }
  static const float sizes[] = {1, 1023, 1024, 1e5F, 0.1F, 0.001F, 1.0F / 3};
  const uint32_t leaf = join(forest, LEAF, 0, 0);
  const float size =
      coarse ? (float)random_below(random, 64) / 4 : sizes[random_below(random, LENGTH(sizes))];
  forest->nodes[leaf].value = random_chance(random, 50) ? size : -size;
  return leaf;
}

static uint32_t rearrange(Forest *forest, uint32_t index) {
  Node node = forest->nodes[index];
  if (node.operation == LEAF) return index;
  const bool swaps = random_chance(&forest->random, 50);
  const uint32_t left = rearrange(forest, swaps ? node.right : node.left);
  const uint32_t right = rearrange(forest, swaps ? node.left : node.right);
  const Node inner = forest->nodes[left];
  if (inner.operation == node.operation && random_chance(&forest->random, 60)) {
    return join(forest, node.operation, inner.left,
                join(forest, node.operation, inner.right, right));
  }
  if (node.operation == PRODUCT && inner.operation == SUM && random_chance(&forest->random, 40)) {
    const uint32_t first = join(forest, PRODUCT, inner.left, right);
    return join(forest, SUM, first, join(forest, PRODUCT, inner.right, right));
  }
  return join(forest, node.operation, left, right);
}

/* A product may stay unrounded, as it does when it is fused with a sum. */
static double evaluate(Forest *forest, uint32_t index, bool may_fuse) {
  const Node node = forest->nodes[index];
  if (node.operation == LEAF) return node.value;
  const double left = evaluate(forest, node.left, node.operation == SUM);
  const double right = evaluate(forest, node.right, false);
  const double exact = node.operation == SUM ? left + right : left * right;
  if (node.operation == PRODUCT && may_fuse && random_chance(&forest->random, 50)) return exact;
  const float near = (float)exact;
  return near == exact || random_chance(&forest->random, 50)
             ? near
             : nextafterf(near, near < exact ? INFINITY : -INFINITY);
}

/* Each result goes through a cell, as in the interpreter. */
static Cell bound(const Forest *forest, uint32_t index) {
  const Node node = forest->nodes[index];
  if (node.operation == LEAF) return (Cell){float_to_bits(node.value, 32)};
  const Cell cells[] = {bound(forest, node.left), bound(forest, node.right)};
  const Estimate a = estimate_of(single, &cells[0], 32);
  const Estimate b = estimate_of(single, &cells[1], 32);
  return cell_of(single, node.operation == SUM ? add(single, a, b) : multiply(single, a, b), 32);
}

static void every_rearrangement_is_within_the_bound_and_some_come_near_it(void **state) {
  (void)state;
  Forest *forest = allocate(1, sizeof *forest);
  uint32_t exact = 0;
  uint32_t approached = 0;
  for (uint32_t i = 0; i < EXPRESSIONS; i++) {
    forest->count = 0;
    const uint32_t root = grow(forest, 2 + i % (LEAVES - 1), i % 4 == 0);
    const uint32_t size = forest->count;
    const Cell cell = bound(forest, root);
    double furthest = 0;
    for (uint32_t j = 0; j < REARRANGEMENTS; j++) {
      forest->count = size;
      const double value = evaluate(forest, rearrange(forest, rearrange(forest, root)), false);
      furthest = fmax(furthest, fabs(value - float_from_bits(cell.bits, 32)));
    }
    if (furthest > cell.bound.error) {
      fail_msg("expression %u moves by %g, beyond its bound of %g", i, furthest, cell.bound.error);
    }
    exact += cell.bound.error == 0;
    approached += cell.bound.error > 0 && furthest > cell.bound.error / 32;
  }
  assert_true(exact > EXPRESSIONS / 5);
  assert_true(approached > (EXPRESSIONS - exact) * 3 / 4);
  free(forest);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_rearrangement_is_within_the_bound_and_some_come_near_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
