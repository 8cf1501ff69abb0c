// Ages pieces of debris and counts the survivors, with HLSL's buffers, counters and methods. It is
// built without legalization, so its wrapper and its copies of parameters remain.
struct Piece {
  int3 position;
  uint age;
  int2 kicks[2];

  bool survives(uint limit) { return (age & 31) < limit + 16; }
};

cbuffer Frame : register(b0) {
  uint limit : packoffset(c0.y);
  int3 wind : packoffset(c1);
};
StructuredBuffer<Piece> pieces : register(t1);
RWStructuredBuffer<Piece> aged : register(u2);
RWByteAddressBuffer totals : register(u3);
RWBuffer<uint> ages : register(u4);

groupshared uint oldest;
static const int2 BOUNCES[3] = {int2(1, -1), int2(-2, 0), int2(0, 3)};

void age_piece(inout Piece piece, Piece neighbour, out uint age) {
  [unroll] for (int i = 0; i < 2; i++) piece.kicks[i] += neighbour.kicks[1 - i] * BOUNCES[piece.age % 3];
  piece.position += wind + int3(piece.kicks[0], 0);
  age = ++piece.age;
}

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint local : SV_GroupIndex) {
  uint count, aged_count, texels, bytes, stride;
  pieces.GetDimensions(count, stride);
  aged.GetDimensions(aged_count, stride);
  ages.GetDimensions(texels);
  totals.GetDimensions(bytes);
  if (local == 0) oldest = 0;
  GroupMemoryBarrierWithGroupSync();

  [branch] if (id.x < min(count, min(aged_count, texels))) {
    Piece piece = pieces[id.x];
    uint age;
    age_piece(piece, pieces[count - 1 - id.x], age);
    aged[id.x] = piece;
    ages[id.x] = age;
    InterlockedMax(oldest, age);
    [flatten] if (piece.survives(limit)) aged.IncrementCounter();
  }
  GroupMemoryBarrierWithGroupSync();
  if (local == 0 && bytes >= 8) totals.InterlockedAdd(4, oldest);
}
