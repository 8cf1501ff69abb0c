/* A module's capabilities, declared against needed, and removing those that it can do without. */
#ifndef SPVMORPH_IR_CAPABILITIES_H
#define SPVMORPH_IR_CAPABILITIES_H

#include "ir/needs.h"

typedef enum {
  CAPABILITY_UNNEEDED, /* Provably. */
  CAPABILITY_IMPLIED,  /* Nothing is known to need it, but one that stays implies it. */
  CAPABILITY_KEPT,     /* It cannot be proved unneeded. */
  CAPABILITY_NEEDED,
} CapabilityStatus;

#define NO_CAPABILITY UINT32_MAX

typedef struct {
  uint32_t capability;
  bool declared; /* False if the module has it only by implication. */
  CapabilityStatus status;
  uint32_t implied_by; /* Another that stays and implies it, or NO_CAPABILITY. */
  /* If needed or kept: on account of which instruction (0 if of none), how surely, and why. */
  Handle instruction;
  Certainty certainty;
  const char *cause;
} CapabilityUse;

typedef struct {
  /* The declared capabilities in their order, each once, then those that are only implied. */
  ARRAY(CapabilityUse) uses;
  /* What the module needs and does not have. */
  ARRAY(Need) missing;
} CapabilityReport;

CapabilityReport report_capabilities(const Module *module);
void capability_report_free(CapabilityReport *report);
/* Appends one line's worth, such as "needed by OpTypeInt %7 (a 64-bit type)". */
void describe_capability_use(const Module *module, const CapabilityUse *use, Text *text);

typedef struct {
  Words removed;    /* Capabilities. */
  Words declared;   /* Capabilities that stay, and that only a removed one implied. */
  Words extensions; /* The handles of the removed OpExtensions, which string_at can still read. */
} Trimmed;

/* Removes every capability and extension that is provably unneeded. Free the result. */
Trimmed trim_module(Module *module);
void trimmed_free(Trimmed *trimmed);

/* The two halves of that. The capabilities are some of those that the report calls unneeded. */
void remove_capabilities(Module *module, const CapabilityReport *report, const Words *capabilities,
                         Words *declared);
/* The handles of the OpExtensions that are provably unneeded. Free them. */
Words unneeded_extensions(const Module *module);

#endif
