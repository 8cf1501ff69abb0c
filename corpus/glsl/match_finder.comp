// The match search of an LZ77 compressor: the longest earlier repeat at each position of a text.
#version 450
layout(local_size_x = 16) in;

layout(constant_id = 0) const int SHORTEST_MATCH = 2;
layout(constant_id = 1) const uint SYMBOL_BITS = 1u;
const uint SYMBOL_MASK = (1u << (SYMBOL_BITS & 7u)) - 1u;

struct Match { int offset; int size; };

layout(binding = 0) readonly buffer Text { uint text[]; };
layout(binding = 1) buffer Matches { uint literal_count; Match matches[]; };

const int WINDOW = 8;
const int LONGEST_MATCH = 6;

bool same_symbol(int a, int b) { return ((text[a] ^ text[b]) & SYMBOL_MASK) == 0u; }

void main() {
  int position = int(gl_GlobalInvocationID.x);
  if (position >= text.length() || position >= matches.length()) return;

  int limit = min(LONGEST_MATCH, text.length() - position);
  Match best = Match(0, 0);
  for (int offset = 1; offset <= WINDOW; offset++) {
    int start = position - offset;
    if (start < 0) break;
    // A longer match has to agree where the best one so far ends.
    if (!same_symbol(start + best.size, position + best.size)) continue;

    int size = 0;
    while (size < limit) {
      if (!same_symbol(start + size, position + size)) break;
      size++;
    }
    if (size <= best.size) continue;
    best = Match(offset, size);
    if (size == limit) break;
  }

  if (best.size < SHORTEST_MATCH) {
    best = Match(0, 1);
    atomicAdd(literal_count, 1u);
  }
  matches[position] = best;
}
