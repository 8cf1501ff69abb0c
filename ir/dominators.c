#include "ir/dominators.h"

typedef struct {
  uint32_t visited_successors, walk_parent;
  uint32_t rank; /* In postorder, from 1; 0 if not finished. */
  uint32_t dominator;
  uint32_t next_number;
  bool seen;
} Node;

/* Returns how many blocks are reachable. */
static uint32_t walk_in_postorder(const Cfg *cfg, Graph graph, Node *nodes, uint32_t *postorder) {
  uint32_t count = 0;
  nodes[0] = (Node){.seen = true, .walk_parent = NO_BLOCK};
  for (uint32_t at = 0; at != NO_BLOCK;) {
    const Block *block = &cfg->blocks.items[at];
    Node *node = &nodes[at];
    if (node->visited_successors == block->successor_count[graph]) {
      postorder[count] = at;
      node->rank = ++count;
      at = node->walk_parent;
      continue;
    }
    const uint32_t next = cfg->edges.items[block->first_successor + node->visited_successors++];
    if (nodes[next].seen) continue;
    nodes[next] = (Node){.seen = true, .walk_parent = at, .dominator = at};
    at = next;
  }
  return count;
}

static uint32_t common_dominator(const Node *nodes, uint32_t a, uint32_t b) {
  while (a != b) {
    if (nodes[a].rank < nodes[b].rank) {
      a = nodes[a].dominator;
    } else {
      b = nodes[b].dominator;
    }
  }
  return a;
}

/* Starts from the tree of the walk, and lifts a block until it is below every predecessor. */
static void refine(const Cfg *cfg, Graph graph, Node *nodes, const uint32_t *postorder,
                   uint32_t count) {
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t i = count; i-- > 0;) {
      const Block *block = &cfg->blocks.items[postorder[i]];
      for (uint32_t j = 0; j < block->successor_count[graph]; j++) {
        Node *successor = &nodes[cfg->edges.items[block->first_successor + j]];
        const uint32_t lifted = common_dominator(nodes, successor->dominator, postorder[i]);
        changed |= lifted != successor->dominator;
        successor->dominator = lifted;
      }
    }
  }
}

void compute_dominators(Cfg *cfg, Graph graph) {
  if (!cfg->blocks.count) return;
  Block *blocks = cfg->blocks.items;
  Node *nodes = allocate(cfg->blocks.count, sizeof *nodes);
  uint32_t *postorder = allocate(cfg->blocks.count, sizeof *postorder);
  const uint32_t count = walk_in_postorder(cfg, graph, nodes, postorder);
  refine(cfg, graph, nodes, postorder, count);

  FOR_EACH (Block, block, cfg->blocks) block->dominance[graph] = (Dominance){.parent = NO_BLOCK};
  for (uint32_t i = 0; i < count; i++) {
    Dominance *dominance = &blocks[postorder[i]].dominance[graph];
    dominance->size++;
    if (postorder[i] == 0) continue;
    dominance->parent = nodes[postorder[i]].dominator;
    blocks[dominance->parent].dominance[graph].size += dominance->size;
  }
  for (uint32_t i = count; i-- > 0;) {
    Dominance *dominance = &blocks[postorder[i]].dominance[graph];
    if (dominance->parent != NO_BLOCK) {
      dominance->first = nodes[dominance->parent].next_number;
      nodes[dominance->parent].next_number += dominance->size;
    }
    nodes[postorder[i]].next_number = dominance->first + 1;
  }
  free(postorder);
  free(nodes);
}
