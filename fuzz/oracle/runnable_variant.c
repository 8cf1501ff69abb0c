#include "fuzz/oracle/runnable_variant.h"

#include "run/launch.h"

static bool reads_irrelevant_memory(const Facts *facts, Handle handle) {
  const SpvOp opcode = opcode_at(facts->module, handle);
  return (opcode == SpvOpLoad || is_atomic(opcode)) &&
         facts_pointee_is_irrelevant(facts, operand_at(facts->module, handle, 0), (Path){0});
}

static void gather_claims(const Facts *facts, Claims *claims) {
  const Module *module = facts->module;
  /* Only steps rely on what is defined, so a bare seed is not held to it. */
  const bool has_steps = module->instructions.count > module->seed_count + 1;
  ARRAY_COPY(claims->dead_blocks, facts->dead_blocks);
  ARRAY_COPY(claims->irrelevant_pointees, facts->irrelevant_pointees);
  FOR_EACH (const Synonym, synonym, facts->synonyms) {
    const Bits bits = facts->numbers.items[synonym->number];
    ARRAY_PUSH(claims->synonyms,
               (SynonymClaim){synonym->part, synonym->number, bits.known, bits.bits});
  }
  FOR_EACH_IN_MODULE (handle, module) {
    const Id id = result_at(module, handle);
    if (!type_of(module, id) || opcode_at(module, handle) == SpvOpFunction) continue;
    if (facts_say(facts, id, FACT_IRRELEVANT) || reads_irrelevant_memory(facts, handle)) {
      ARRAY_PUSH(claims->irrelevant_values, id);
    }
    if (has_steps && !is_global(module, id) && facts_say(facts, id, FACT_DEFINED)) {
      ARRAY_PUSH(claims->defined_values, id);
    }
  }
}

bool runnable_variant_init(RunnableVariant *runnable, const Variant *variant, Inputs *inputs,
                           Error *error) {
  *runnable = (RunnableVariant){&variant->module};
  gather_claims(&variant->facts, &runnable->claims);
  FOR_EACH (const KnownUniform, uniform, variant->facts.uniforms) {
    if (!pin_uniform(inputs, runnable->module, &uniform->part, uniform->bits, error)) return false;
  }
  return true;
}

void runnable_variant_free(RunnableVariant *runnable) {
  Claims *claims = &runnable->claims;
  ARRAY_FREE(claims->dead_blocks);
  ARRAY_FREE(claims->irrelevant_values);
  ARRAY_FREE(claims->defined_values);
  ARRAY_FREE(claims->irrelevant_pointees);
  ARRAY_FREE(claims->synonyms);
}
