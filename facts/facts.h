/* What is known about a module: the six facts, and what the analyses of this folder work out.
 *
 * Kinds read the facts as they like, and change them only through the operations here and in
 * facts/marks.h. facts/invariants.h says what must hold of them after every step. */
#ifndef SPVMORPH_FACTS_FACTS_H
#define SPVMORPH_FACTS_FACTS_H

#include "base/map.h"
#include "ir/pointers.h"
#include "ir/types.h"

typedef enum {
  FACT_DEAD = 1 << 0,            /* A block that never runs. */
  FACT_IRRELEVANT = 1 << 1,      /* A value that no output depends on. */
  FACT_LIVE_SAFE = 1 << 2,       /* A function that live code may call without effect. */
  FACT_IRRELEVANT_PART = 1 << 3, /* A root pointer, some of whose pointee is irrelevant. */
  /* Values, and functions for what they return. */
  FACT_DEFINED = 1 << 4,  /* Surely defined, and of full precision. */
  FACT_RUN_TIME = 1 << 5, /* Probably beyond an optimizer's knowledge. Also for root pointers. */
  /* Root pointers. */
  FACT_STORES_DEFINED = 1 << 6, /* Only defined values are ever put there. */
  FACT_INITIALIZED = 1 << 7,    /* Every read finds something that was put there. */
  FACT_WRITTEN = 1 << 8,        /* The seed may write there. */
  FACT_ALIASED = 1 << 9,        /* The seed may reach the memory under another name. */
  /* A Workgroup array, or a struct that ends in one, with an element for each invocation. */
  FACT_OWNED = 1 << 10,
  FACT_OWNED_BY_X = 1 << 11, /* Its index is LocalInvocationId.x, which repeats in each row. */
  FACT_NO_INFERENCE =
      1 << 12,           /* A made value whose step has stated all its facts: none is inferred. */
  FACT_FROZEN = 1 << 13, /* A block that steps must neither add to nor change. */
  /* The reasons for which a value is reserved; see facts_is_reserved. */
  FACT_CLAMP = 1 << 14,        /* It keeps an irrelevant index within its array. */
  FACT_COMPUTE_ONLY = 1 << 15, /* WorkgroupSize, or a constant that is made from it. */
  FACT_STORE_ONLY = 1 << 16,   /* It has a rounding mode, so in a shader only a store may use it. */
  /* Its step counts on having the only uses: it belongs to a retry loop, may be undefined though
   * its memory is not, or mixes irrelevant members with others. */
  FACT_INTERNAL = 1 << 17,
  FACTS_THAT_RESERVE = FACT_CLAMP | FACT_COMPUTE_ONLY | FACT_STORE_ONLY | FACT_INTERNAL,
} Fact;

/* By handle. */
typedef struct {
  uint32_t facts;
  uint32_t number;    /* Synonyms share a value number; 0 is none. */
  Handle first_store; /* For a root pointer: the first store to all of its pointee. */
} IdFacts;

typedef struct {
  Part part;
  uint32_t number;
} Synonym;

typedef struct {
  bool known;
  uint64_t bits;
} Bits;

typedef struct {
  Part part;
  uint64_t bits;
} KnownUniform;

typedef struct {
  Module *module;
  ARRAY(IdFacts) by_handle;
  Words dead_blocks;
  ARRAY(Part) irrelevant_pointees;
  ARRAY(Synonym) synonyms;
  ARRAY(Bits) numbers; /* By value number: the constant that the synonyms equal, if any. */
  ARRAY(KnownUniform) uniforms;
  /* Whoever runs the module supplies, in full, every input that it declares. Otherwise `supplied`
   * has the scalars that an application cannot leave out; see facts/inputs.h. */
  bool inputs_supplied;
  Map supplied;
  /* The seed claims what a step could make false; see facts/dependences.h and facts/divergence.h.
   */
  bool has_dependency_hints, has_uniformity_claims;
} Facts;

/* `copy` is zeroed or holds facts, whose storage is reused. `module` is a copy of their module. */
void facts_copy(Facts *copy, const Facts *facts, Module *module);
void facts_free(Facts *facts);

static inline IdFacts facts_about(const Facts *facts, Id id) {
  const Handle handle = definition_of(facts->module, id);
  return handle < facts->by_handle.count ? facts->by_handle.items[handle] : (IdFacts){0};
}

static inline bool facts_say(const Facts *facts, Id id, Fact fact) {
  return (facts_about(facts, id).facts & fact) != 0;
}

/* Whether steps must leave a value alone: they neither give it a new use, nor replace or
 * rewrite it. */
static inline bool facts_is_reserved(const Facts *facts, Id value) {
  return facts_say(facts, value, FACTS_THAT_RESERVE);
}

void facts_mark_dead(Facts *facts, Id label);
void facts_mark_irrelevant(Facts *facts, Id value);

/* The root of a pointer, and the path from it. False if the path is longer than MAX_PATH. */
bool facts_trace(const Facts *facts, Id pointer, Part *part);

/* The fact is held on the outermost pointer from which constant indices lead to this one, so it
 * covers other pointers to the same memory, and never more than that memory. */
void facts_mark_pointee_irrelevant(Facts *facts, Id pointer);
/* Asks about the part of the pointee that `within` leads to. */
bool facts_pointee_is_irrelevant(const Facts *facts, Id pointer, Path within);

/* The bits of a constant that is not irrelevant, or of a synonym of one. */
Bits facts_bits_of(const Facts *facts, Id value);
Bits facts_bits_of_part(const Facts *facts, const Part *part);
/* The bits of a scalar in a uniform buffer. */
Bits facts_uniform_bits(const Facts *facts, const Part *part);

/* The parts hold the same bits wherever both are available. */
void facts_mark_synonyms(Facts *facts, const Part *a, const Part *b);
void facts_mark_bits(Facts *facts, Id value, uint64_t bits);
/* For a value that is removed, or that may now hold other bits. */
void facts_forget_synonyms(Facts *facts, Id value);
/* For a block that is removed, or that may now run. */
void facts_forget_dead(Facts *facts, Id label);

typedef enum { NOT_SYNONYMS, SYNONYMS_OF_ONE_TYPE, SYNONYMS_OF_OTHER_SIGN } Synonymy;

/* The type of a part of a value; 0 if the path leads nowhere. */
Id type_of_part(const Module *module, Id type, const Path *path);
/* What values of these types would be, if they held the same bits. */
Synonymy synonymy_of_types(const Module *module, Id a, Id b);
Synonymy facts_synonymy(const Facts *facts, Id value, const Part *other);

#endif
