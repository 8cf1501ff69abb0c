// Levenshtein distance between a query and each candidate, both strings of up to five 2-bit symbols.
#version 450
layout(local_size_x = 8) in;

layout(binding = 0) readonly buffer Candidates { uint candidates[]; };
layout(binding = 1) buffer Results { int best; int distances[]; };
layout(push_constant) uniform Query { uint query; };

const int LONGEST = 5;

int length_of(uint text) { return 2 + int(text >> 30); }
uint symbol_at(uint text, int position) { return (text >> (2 * position)) & 3u; }

int edit_distance(uint from, uint to) {
  int row[LONGEST + 1] = int[](0, 1, 2, 3, 4, 5);
  int columns = length_of(to);
  int rows = length_of(from);
  for (int i = 0; i < rows; i++) {
    uint symbol = symbol_at(from, i);
    int diagonal = row[0];
    row[0] = i + 1;
    for (int j = 0; j < columns; j++) {
      int above = row[j + 1];
      if (symbol == symbol_at(to, j))
        row[j + 1] = diagonal;
      else
        row[j + 1] = 1 + min(diagonal, min(above, row[j]));
      diagonal = above;
    }
  }
  return row[columns];
}

void main() {
  int index = int(gl_GlobalInvocationID.x);
  if (index >= candidates.length() || index >= distances.length()) return;
  int edits = edit_distance(query, candidates[index]);
  distances[index] = edits;
  atomicMin(best, (edits << 16) | index);
}
