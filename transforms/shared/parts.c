#include "transforms/shared/parts.h"

#include <string.h>

#include "ir/intern.h"

void path_prepend(Path *path, uint32_t index) {
  memmove(path->index + 1, path->index, path->length++ * sizeof index);
  path->index[0] = index;
}

Id build_extract(Builder *builder, Id whole, Path path) {
  if (!path.length) return whole;
  Operand operands[1 + MAX_PATH] = {ID(whole)};
  for (uint32_t i = 0; i < path.length; i++) operands[1 + i] = LITERAL(path.index[i]);
  const Id type = type_of_part(builder->module, type_of(builder->module, whole), &path);
  return build(builder, SpvOpCompositeExtract, type, (Operands){operands, 1 + path.length});
}

Id build_insert(Builder *builder, Id part, Id whole, Path path) {
  if (!path.length) return part;
  Operand operands[2 + MAX_PATH] = {ID(part), ID(whole)};
  for (uint32_t i = 0; i < path.length; i++) operands[2 + i] = LITERAL(path.index[i]);
  return build(builder, SpvOpCompositeInsert, type_of(builder->module, whole),
               (Operands){operands, 2 + path.length});
}

Id build_guarded_select(Builder *builder, const Guard *guard, Id condition, Id taken,
                        Id never_taken) {
  return build(builder, SpvOpSelect, type_of(builder->module, taken),
               OPERANDS(ID(condition), ID(guard->negated ? never_taken : taken),
                        ID(guard->negated ? taken : never_taken)));
}

Id build_run_time_index(Step *step, Builder *builder, const Guard *guard, uint32_t index,
                        uint32_t count) {
  const Id condition = build_guard(step, builder, guard);
  const Id taken = intern_u32(step->module, index);
  const Id other = intern_u32(step->module, (index + 1) % count);
  return build_guarded_select(builder, guard, condition, taken, other);
}
