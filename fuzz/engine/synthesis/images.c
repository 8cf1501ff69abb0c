/* Images, in uses with exact results: fetches, gathers, comparisons and samples of integers, all
 * well inside a texel. An image must be at least 32 texels wide and high, and 4 deep. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { WIDTH = 32, DEPTH = 4, MAX_TEXTURES = 4, TEXEL_BITS = 8 };

/* Far from a texel's edges and its centre, also in images that are 2, 4 or 8 times as large. */
static const double within_texel = 11.0 / 32;

/* Declaring. */

static void draw_dimension(Synthesizer *s, Texture *texture) {
  const bool is_sampled = texture->sort <= SEPARATE_IMAGE;
  const uint32_t choice = below(s, 10);
  texture->dim = SpvDim2D;
  if (!is_sampled) {
    if (choice < 3 && use_capability(s, SpvCapabilityImageBuffer)) texture->dim = SpvDimBuffer;
  } else if (choice == 0) {
    texture->dim = SpvDim3D;
  } else if (choice == 1 && texture->texel.kind == FLOATING) {
    texture->dim = SpvDimCube;
  } else if (choice == 2 && use_capability(s, SpvCapabilitySampled1D)) {
    texture->dim = SpvDim1D;
  } else if (choice == 3 && texture->sort == SEPARATE_IMAGE &&
             use_capability(s, SpvCapabilitySampledBuffer)) {
    texture->dim = SpvDimBuffer;
  } else if (choice == 4 && texture->sort == SEPARATE_IMAGE && s->options.stage == STAGE_FRAGMENT &&
             use_capability(s, SpvCapabilityInputAttachment)) {
    texture->dim = SpvDimSubpassData;
  } else {
    texture->is_arrayed = chance(s, 25);
    texture->is_multisampled = chance(s, 6);
    texture->is_depth =
        !texture->is_multisampled && texture->texel.kind == FLOATING && chance(s, 50);
  }
}

static SpvImageFormat format_of(const Texture *texture) {
  const bool is_signed = texture->texel.kind == SIGNED;
  if (texture->sort <= SEPARATE_IMAGE) return SpvImageFormatUnknown;
  if (texture->sort == ATOMIC_IMAGE) return is_signed ? SpvImageFormatR32i : SpvImageFormatR32ui;
  if (texture->texel.kind == FLOATING) return SpvImageFormatRgba32f;
  return is_signed ? SpvImageFormatRgba32i : SpvImageFormatRgba32ui;
}

static bool can_be_sampled(const Texture *texture) {
  return texture->sort <= SEPARATE_IMAGE && texture->dim <= SpvDimCube && !texture->is_multisampled;
}

static Id emit_descriptor(Synthesizer *s, Id type, uint32_t descriptors) {
  if (descriptors) type = intern_array(s->module, type, descriptors);
  const Id variable = build_variable(s->module, 0, SpvStorageClassUniformConstant, type, 0);
  emit_binding(s, variable, descriptors);
  return variable;
}

static void emit_texture(Synthesizer *s, Texture *texture) {
  Module *module = s->module;
  const bool is_read_by_sampler =
      texture->sort <= SEPARATE_IMAGE && texture->dim != SpvDimSubpassData;
  const Id channel = number_type(s, with_components(texture->texel, 1))->id;
  texture->image_type = texture->descriptor_type =
      intern_type(module, SpvOpTypeImage,
                  OPERANDS(ID(channel), LITERAL(texture->dim), LITERAL(texture->is_depth),
                           LITERAL(texture->is_arrayed), LITERAL(texture->is_multisampled),
                           LITERAL(is_read_by_sampler ? 1 : 2), LITERAL(format_of(texture))));
  if (texture->sort == COMBINED_IMAGE) {
    texture->descriptor_type =
        intern_type(module, SpvOpTypeSampledImage, OPERANDS(ID(texture->image_type)));
  }
  if (can_be_sampled(texture) && chance(s, 35)) texture->descriptors = 2 + below(s, 2);
  texture->variable = emit_descriptor(s, texture->descriptor_type, texture->descriptors);
  if (texture->sort == SEPARATE_IMAGE && can_be_sampled(texture)) {
    texture->sampler = emit_descriptor(s, intern_type(module, SpvOpTypeSampler, NO_OPERANDS), 0);
  }
  if (texture->dim == SpvDimSubpassData) {
    decorate(module, texture->variable, SpvDecorationInputAttachmentIndex,
             OPERANDS(LITERAL(s->textures.count)));
  }
  if (texture->sort > SEPARATE_IMAGE && !s->style.has_vulkan_memory_model && chance(s, 40)) {
    emit_decoration(s, texture->variable, SpvDecorationCoherent);
  }
}

Texture *draw_texture(Synthesizer *s) {
  static const ScalarKind kinds[] = {FLOATING, FLOATING, SIGNED, UNSIGNED};
  const bool may_add = s->textures.count < MAX_TEXTURES && has_room(s, 30);
  if (s->textures.count && (!may_add || chance(s, 70))) return ONE_IN(s, s->textures);
  if (!may_add) return NULL;
  Texture *texture = arena_allocate(&s->arena, sizeof *texture);
  const bool may_write = s->options.stage == STAGE_COMPUTE;
  texture->sort =
      may_write && has_policy(s, ATOMICS) ? ATOMIC_IMAGE : (ImageSort)below(s, may_write ? 4 : 2);
  texture->texel = (Numeric){ONE_OF(s, kinds), 32, 4};
  if (texture->sort == ATOMIC_IMAGE) texture->texel.kind = chance(s, 50) ? SIGNED : UNSIGNED;
  draw_dimension(s, texture);
  emit_texture(s, texture);
  ARRAY_PUSH(s->textures, texture);
  return texture;
}

/* Accessing. */

typedef struct {
  const Texture *texture;
  OperandList operands; /* The first is filled in last, since an image is used in its own block. */
  uint32_t mask;
  OperandList extras;
} Access;

static uint32_t axes_of(const Texture *texture) {
  if (texture->dim == SpvDim3D || texture->dim == SpvDimCube) return 3;
  return texture->dim == SpvDim1D || texture->dim == SpvDimBuffer ? 1 : 2;
}

static void add_operand(Access *access, Id id) { ARRAY_PUSH(access->operands, ID(id)); }

/* They must come in the order of their bits. */
static void add_extra(Access *access, uint32_t bit, Id id) {
  access->mask |= bit;
  ARRAY_PUSH(access->extras, ID(id));
}

static Id emit_image(Synthesizer *s, const Texture *texture, bool with_sampler) {
  Module *module = s->module;
  Id made[4] = {texture->variable};
  uint32_t count = 1;
  bool is_non_uniform = false;
  if (texture->descriptors) {
    const Id index = draw_descriptor_index(
        s, texture->descriptors, SpvCapabilitySampledImageArrayDynamicIndexing,
        SpvCapabilitySampledImageArrayNonUniformIndexing, &is_non_uniform);
    const Id type =
        intern_pointer(module, SpvStorageClassUniformConstant, texture->descriptor_type);
    made[0] = emit_op(s, SpvOpAccessChain, type, OPERANDS(ID(texture->variable), ID(index)));
  }
  made[count++] = emit_op(s, SpvOpLoad, texture->descriptor_type, OPERANDS(ID(made[0])));
  if (texture->sort == COMBINED_IMAGE && !with_sampler) {
    made[count++] = emit_op(s, SpvOpImage, texture->image_type, OPERANDS(ID(made[1])));
  } else if (texture->sort == SEPARATE_IMAGE && with_sampler) {
    const Id sampler =
        emit_op(s, SpvOpLoad, pointee_of(module, texture->sampler), OPERANDS(ID(texture->sampler)));
    const Id type = intern_type(module, SpvOpTypeSampledImage, OPERANDS(ID(texture->image_type)));
    made[count++] = emit_op(s, SpvOpSampledImage, type, OPERANDS(ID(made[1]), ID(sampler)));
  }
  for (uint32_t i = 0; is_non_uniform && i < count; i++) {
    emit_decoration(s, made[i], SpvDecorationNonUniform);
  }
  return made[count - 1];
}

/* A result of no kind is none. */
static Id emit_access(Synthesizer *s, Access *access, SpvOp opcode, Numeric result) {
  const bool samples = opcode == SpvOpImageQueryLod ||
                       (is_between(opcode, SpvOpImageSampleImplicitLod, SpvOpImageDrefGather) &&
                        opcode != SpvOpImageFetch);
  OperandList list = {0};
  const Id image = emit_image(s, access->texture, samples);
  ARRAY_PUSH(list, ID(image));
  ARRAY_APPEND(list, access->operands.items, access->operands.count);
  if (access->mask) ARRAY_PUSH(list, LITERAL(access->mask));
  ARRAY_APPEND(list, access->extras.items, access->extras.count);
  ARRAY_FREE(access->operands);
  ARRAY_FREE(access->extras);
  return emit_op_list(s, opcode, result.kind ? number_type(s, result)->id : 0, list);
}

/* Floats are brought onto the grid that derived texels have. */
static Rvalue emit_exact_texel(Synthesizer *s, Id texel) {
  Rvalue value = rvalue_of(s, texel);
  if (value.type->numeric.kind != FLOATING) return value;
  value.id = clamp_float(&s->frame.builder, texel, 1);
  value.range = (FloatRange){1, -TEXEL_BITS, true};
  return emit_snap(s, value);
}

static Id draw_texel_place(Synthesizer *s, uint32_t components, uint32_t depth) {
  const Id any = draw_number(s, with_components(I32, components), depth).id;
  return emit_with_bits(s, SpvOpBitwiseAnd, any, DEPTH - 1);
}

static void draw_offset(Synthesizer *s, Access *access, bool may_vary) {
  const Texture *texture = access->texture;
  if (texture->dim > SpvDim2D || texture->is_multisampled || !chance(s, 30)) return;
  const bool varies = may_vary && use_capability(s, SpvCapabilityImageGatherExtended);
  const Numeric numeric = with_components(I32, axes_of(texture));
  const Id offset = varies && chance(s, 50) ? draw_texel_place(s, numeric.components, 0)
                                            : integer_constant(s, numeric, below(s, 3));
  add_extra(access, varies ? SpvImageOperandsOffsetMask : SpvImageOperandsConstOffsetMask, offset);
}

static Rvalue draw_fetch(Synthesizer *s, const Texture *texture, uint32_t depth) {
  Access access = {texture};
  if (texture->dim == SpvDimSubpassData) {
    add_operand(&access, integer_constant(s, with_components(I32, 2), 0));
    return emit_exact_texel(s, emit_access(s, &access, SpvOpImageRead, texture->texel));
  }
  add_operand(&access, draw_texel_place(s, axes_of(texture) + texture->is_arrayed, depth));
  if (can_be_sampled(texture)) {
    const uint32_t level = texture->dim == SpvDim3D ? 0 : below(s, 3);
    add_extra(&access, SpvImageOperandsLodMask, integer_constant(s, I32, level));
  }
  draw_offset(s, &access, false);
  if (texture->is_multisampled) {
    add_extra(&access, SpvImageOperandsSampleMask, draw_texel_place(s, 1, 0));
  }
  return emit_exact_texel(s, emit_access(s, &access, SpvOpImageFetch, texture->texel));
}

static Rvalue draw_query(Synthesizer *s, const Texture *texture) {
  Access access = {texture};
  const uint32_t axes = texture->dim == SpvDimCube ? 2 : axes_of(texture);
  const Numeric size = with_components(s->style.index, axes + texture->is_arrayed);
  const bool has_levels = can_be_sampled(texture);
  if ((has_levels || texture->is_multisampled) && chance(s, 30)) {
    const SpvOp opcode = has_levels ? SpvOpImageQueryLevels : SpvOpImageQuerySamples;
    return rvalue_of(s, emit_access(s, &access, opcode, s->style.index));
  }
  if (has_levels) add_operand(&access, integer_constant(s, I32, below(s, 2)));
  const SpvOp opcode = has_levels ? SpvOpImageQuerySizeLod : SpvOpImageQuerySize;
  return rvalue_of(s, emit_access(s, &access, opcode, size));
}

/* Where the level is implicit, they are uniform, so that it is the first. A projection divides by
 * the last, which is 2. */
static Id draw_coordinates(Synthesizer *s, const Texture *texture, bool is_uniform, bool projects,
                           uint32_t depth) {
  const uint32_t axes = axes_of(texture);
  const uint32_t count = axes + (texture->is_arrayed || projects);
  const Numeric numeric = with_components(F32, count);
  Id id = 0;
  if (is_uniform) {
    id = emit_with_bits(s, SpvOpBitwiseAnd, draw_uniform_word(s), DEPTH - 1);
    id = emit_conversion(s, rvalue_of(s, id), with_components(I32, count)).id;
  } else {
    id = draw_texel_place(s, count, depth);
  }
  id = emit_with_float(s, SpvOpFAdd, emit_unary(s, SpvOpConvertSToF, numeric, id), within_texel);
  Operand scales[4] = {{0}};
  for (uint32_t i = 0; i < count; i++) {
    const double extent = i >= axes ? 1 : i == 2 ? DEPTH : WIDTH;
    scales[i] = ID(float_constant(s, F32, (projects ? 2 : 1) / extent));
  }
  const Id type = number_type(s, numeric)->id;
  const Id scale = count == 1 ? scales[0].word
                              : declare_global(s->module, SpvOpConstantComposite, type,
                                               (Operands){scales, count});
  id = emit_binary(s, SpvOpFMul, numeric, id, scale);
  if (!projects) return id;
  const Id two = float_constant(s, F32, 2);
  return emit_op(s, SpvOpCompositeInsert, type, OPERANDS(ID(two), ID(id), LITERAL(axes)));
}

/* Between two values that a texel can have. */
static Id draw_reference(Synthesizer *s, bool projects) {
  const double reference = (below(s, 1 << TEXEL_BITS) + 0.5) / (1 << TEXEL_BITS);
  return float_constant(s, F32, projects ? 2 * reference : reference);
}

static Rvalue draw_level_query(Synthesizer *s, const Texture *texture, uint32_t depth) {
  Texture one_layer = *texture;
  one_layer.is_arrayed = false;
  Access access = {texture};
  add_operand(&access, draw_coordinates(s, &one_layer, false, false, depth));
  return emit_vague_use(s, emit_access(s, &access, SpvOpImageQueryLod, with_components(F32, 2)));
}

static bool has_derivatives(const Synthesizer *s) {
  return s->options.stage == STAGE_FRAGMENT && s->scope.convergence == UNIFORM;
}

static Rvalue draw_gather(Synthesizer *s, const Texture *texture, uint32_t depth) {
  Access access = {texture};
  add_operand(&access, draw_coordinates(s, texture, false, false, depth));
  add_operand(&access,
              texture->is_depth ? draw_reference(s, false) : integer_constant(s, I32, below(s, 4)));
  draw_offset(s, &access, true);
  const SpvOp opcode = texture->is_depth ? SpvOpImageDrefGather : SpvOpImageGather;
  return emit_exact_texel(s, emit_access(s, &access, opcode, texture->texel));
}

static Rvalue draw_sample(Synthesizer *s, const Texture *texture, uint32_t depth) {
  Access access = {texture};
  const bool is_implicit = has_derivatives(s) && chance(s, 70);
  const bool projects = !texture->is_arrayed && texture->dim != SpvDimCube && chance(s, 25);
  add_operand(&access, draw_coordinates(s, texture, is_implicit, projects, depth));
  if (texture->is_depth) add_operand(&access, draw_reference(s, projects));
  if (is_implicit) {
    if (chance(s, 30)) add_extra(&access, SpvImageOperandsBiasMask, float_constant(s, F32, -1));
  } else if (chance(s, 75)) {
    add_extra(&access, SpvImageOperandsLodMask, float_constant(s, F32, below(s, 2)));
  } else {
    const Id slope = float_constant(s, with_components(F32, axes_of(texture)), 0x1p-14);
    add_extra(&access, SpvImageOperandsGradMask, slope);
    add_extra(&access, SpvImageOperandsGradMask, slope);
  }
  draw_offset(s, &access, false);
  /* Their opcodes count in binary: projection, comparison, explicit level. */
  const SpvOp opcode =
      SpvOpImageSampleImplicitLod + 4U * projects + 2U * texture->is_depth + !is_implicit;
  const Id texel = emit_access(s, &access, opcode, texture->is_depth ? F32 : texture->texel);
  const bool is_filtered = texture->texel.kind == FLOATING && !texture->is_depth;
  return is_filtered ? emit_vague_use(s, texel) : emit_exact_texel(s, texel);
}

/* Each invocation has a texel to itself. */
static Rvalue draw_storage_access(Synthesizer *s, const Texture *texture, uint32_t depth) {
  Id place = emit_conversion(s, rvalue_of(s, emit_own_index(s)), I32).id;
  if (texture->dim == SpvDim2D) {
    const Id x = emit_with_bits(s, SpvOpSMod, place, WIDTH);
    const Id y = emit_with_bits(s, SpvOpSDiv, place, WIDTH);
    place = emit_binary(s, SpvOpCompositeConstruct, with_components(I32, 2), x, y);
  }
  if (texture->sort == ATOMIC_IMAGE) {
    DataType *type = number_type(s, with_components(texture->texel, 1));
    const Id sample = integer_constant(s, U32, 0);
    const Id pointer = emit_op(s, SpvOpImageTexelPointer,
                               intern_pointer(s->module, SpvStorageClassImage, type->id),
                               OPERANDS(ID(texture->variable), ID(place), ID(sample)));
    return draw_atomic_at(s, pointer, type, SpvStorageClassImage);
  }
  Id read = 0;
  const bool reads_first = chance(s, 50);
  for (uint32_t i = 0; i < 2; i++) {
    Access access = {texture};
    add_operand(&access, place);
    if (i != reads_first) {
      read = emit_access(s, &access, SpvOpImageRead, texture->texel);
    } else {
      add_operand(&access, draw_value(s, raw_type(s, texture->texel), depth));
      emit_access(s, &access, SpvOpImageWrite, (Numeric){0});
    }
  }
  return emit_exact_texel(s, read);
}

Rvalue draw_image_access(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric;
  if (!has_policy(s, IMAGES | ATOMICS) && !s->textures.count && chance(s, 85)) return (Rvalue){0};
  const Texture *texture = s->frame.texture && chance(s, 80) ? s->frame.texture : draw_texture(s);
  if (!texture) return (Rvalue){0};
  if (texture->dim != SpvDimSubpassData && chance(s, 12) &&
      use_capability(s, SpvCapabilityImageQuery)) {
    const bool asks_level = can_be_sampled(texture) && has_derivatives(s) && chance(s, 50);
    return asks_level ? draw_level_query(s, texture, 0) : draw_query(s, texture);
  }
  if (texture->sort > SEPARATE_IMAGE) return draw_storage_access(s, texture, depth - 1);
  const bool may_fetch = texture->dim != SpvDimCube && !texture->is_depth;
  if (!can_be_sampled(texture) || (may_fetch && chance(s, 35))) {
    return draw_fetch(s, texture, depth - 1);
  }
  if (texture->dim == SpvDim2D && chance(s, 30)) return draw_gather(s, texture, depth - 1);
  return draw_sample(s, texture, depth - 1);
}
