// Finds the leaves of a quantized bounding volume hierarchy that overlap each query box.
#version 450
layout(local_size_x = 8) in;

struct Box { ivec3 low; ivec3 high; };
struct Node { uint center; uint links; };
struct Answer { uint hits; int nearest_distance; uint nearest_leaf; };

layout(binding = 0) readonly buffer Nodes { Node nodes[]; };
layout(binding = 1) readonly buffer Queries { uint queries[]; };
layout(binding = 2) writeonly buffer Answers { Answer answers[]; };

const int STACK_SIZE = 6;
const int MOST_VISITS = 14;

// Three bytes give the center and the fourth the radius.
Box unpack_box(uint word) {
  ivec3 center = ivec3(uvec3(word, word >> 8, word >> 16) & 0xffu);
  int radius = 32 + int(word >> 26);
  return Box(center - radius, center + radius);
}

bool overlap(Box a, Box b) {
  return all(lessThanEqual(a.low, b.high)) && all(lessThanEqual(b.low, a.high));
}

void record_hit(inout Answer answer, uint leaf, Box box, Box query) {
  ivec3 offset = abs(box.low + box.high - query.low - query.high);
  int gap = offset.x + offset.y + offset.z;
  answer.hits++;
  if (gap < answer.nearest_distance) {
    answer.nearest_distance = gap;
    answer.nearest_leaf = leaf;
  }
}

void main() {
  int index = int(gl_GlobalInvocationID.x);
  uint node_count = uint(nodes.length());
  if (index >= min(queries.length(), answers.length()) || node_count == 0u) return;

  Box query = unpack_box(queries[index]);
  Answer answer = Answer(0u, 0x7fffffff, 0xffffffffu);
  uint stack[STACK_SIZE] = uint[](0u, 1u, 2u, 3u, 0u, 0u);
  int depth = 4;

  for (int visit = 0; visit < MOST_VISITS && depth > 0; visit++) {
    uint current = stack[--depth] % node_count;
    Box box = unpack_box(nodes[current].center);
    if (!overlap(box, query)) continue;

    uint links = nodes[current].links;
    if ((links & 1u) != 0u) {
      record_hit(answer, current, box, query);
    } else if (depth + 2 <= STACK_SIZE) {
      stack[depth++] = (links >> 1) + 1u;
      stack[depth++] = links >> 1;
    }
  }
  answers[index] = answer;
}
