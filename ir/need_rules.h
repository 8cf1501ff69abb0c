/* The needs that SPIR-V and Vulkan state in prose. Only the sources of ir/needs.h include this. */
#ifndef SPVMORPH_IR_NEED_RULES_H
#define SPVMORPH_IR_NEED_RULES_H

#include "ir/needs.h"

void add_need(Needs *needs, Need need);
void add_needs_beyond_grammar(const Module *module, Needs *needs);

/* A pass over the module, at one instruction. */
typedef struct {
  const Module *module;
  Needs *needs;
  Handle handle;
  /* By type: bits for the 8- and 16-bit scalar types that it holds or points to. */
  Words narrow;
} Scan;

static inline void need(Scan *scan, Certainty certainty, SpvCapability capability,
                        const char *cause) {
  add_need(scan->needs, (Need){scan->handle, certainty, cause, {1, {capability}}});
}

static inline uint32_t operand(const Scan *scan, uint32_t index) {
  return operand_at(scan->module, scan->handle, index);
}

void check_widths(Scan *scan);
/* For a name or an annotation, once check_widths has seen the whole module. */
void check_widths_of_targets(Scan *scan);

#endif
