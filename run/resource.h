/* The memory behind a descriptor, and the scalars by which it is read back. */
#ifndef SPVMORPH_RUN_RESOURCE_H
#define SPVMORPH_RUN_RESOURCE_H

#include "ir/declarations.h"
#include "run/image.h"
#include "run/layout.h"
#include "run/outcome.h"

typedef enum {
  RESOURCE_UNIFORM_BUFFER,
  RESOURCE_STORAGE_BUFFER,
  RESOURCE_PUSH_CONSTANTS,
  RESOURCE_ADDRESSED, /* Memory that is reached through a physical pointer. */
  RESOURCE_STORAGE_IMAGE,
  RESOURCE_SAMPLED_IMAGE,
  RESOURCE_COMBINED_IMAGE,
  RESOURCE_SAMPLER,
  RESOURCE_OTHER, /* Not modelled, such as an acceleration structure. */
} ResourceKind;

/* Of a variable, or of the elements of an array of descriptors. */
ResourceKind resource_kind(const Module *module, Id variable);
bool is_texel_buffer(const Module *module, Id variable);

typedef ARRAY(uint8_t) Bytes;

/* One descriptor. The elements of an array of them are consecutive. */
typedef struct {
  ResourceKind kind;
  Binding binding;
  uint32_t element, element_count;
  uint64_t address;    /* Of RESOURCE_ADDRESSED. */
  uint32_t attachment; /* The InputAttachmentIndex of an input attachment. */
  /* A storage image has four channels of its sampled type for each texel, whatever its format.
   * So has a texel buffer that the inputs fill. The other images have no bytes. */
  Bytes bytes;
  /* For each byte: the tag of the scalar that starts there, or 0. These scalars do not overlap. */
  Bytes tags;
  uint32_t starts; /* The offsets of the scalars of every alias, or-ed. */
  bool unsized;    /* It ends in a runtime array. */
  Image image;
  uint32_t uses; /* Of an image or a sampler: the ImageUses that it is made for. */
} Resource;

static inline bool is_writable(const Resource *resource) {
  return resource->kind == RESOURCE_STORAGE_BUFFER || resource->kind == RESOURCE_STORAGE_IMAGE ||
         resource->kind == RESOURCE_ADDRESSED;
}

static inline bool has_sampler(const Resource *resource) {
  return resource->kind == RESOURCE_SAMPLER || resource->kind == RESOURCE_COMBINED_IMAGE;
}

/* Gives a scalar of a buffer or a region its tag and these bits. Where aliases overlap, the first
 * one's scalars stand, and what they leave of this one is read back byte by byte. */
void declare_scalar(Resource *resource, const Layout *leaf, uint32_t offset, uint64_t bits);
/* Declares the scalars of another region, which may have no bytes yet. */
void merge_scalars(Resource *region, const Resource *other);
/* Gives an image, whose bytes are allocated, its initial texels. */
void fill_image(Resource *resource);

/* What collect_outputs knows about a byte. */
enum { BYTE_WRITTEN = 1, BYTE_IRRELEVANT = 2 };

/* Adds to the outcome the scalars of a resource that changed or are flagged. `final` has the form
 * of Resource.bytes. `flags` has an entry for each byte, or is null. Sort the
 * outcome afterwards. */
void collect_outputs(const Resource *resource, const uint8_t *final, const uint8_t *flags,
                     Outcome *outcome);
/* The reverse: what the resource holds after a run with this outcome. The caller frees. */
Bytes final_bytes(const Resource *resource, const Outcome *outcome);
/* Of the scalar that starts at this byte. */
Site site_in(const Resource *resource, uint32_t offset);
/* Its kind is NOT_NUMERIC if no scalar starts there. */
Numeric scalar_in(const Resource *resource, uint32_t offset);

#endif
