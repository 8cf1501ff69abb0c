/* The call to the optimizer, for any harness that tests it. */
#ifndef SPVMORPH_FUZZ_HARNESSES_OPTIMIZE_H
#define SPVMORPH_FUZZ_HARNESSES_OPTIMIZE_H

#include <spirv-tools/optimizer.hpp>
#include <string>
#include <vector>

/* The module must be valid, since it is not checked. `errors` gets a line for each error. */
inline bool optimize(spv_target_env environment, const std::vector<std::string> &flags,
                     const uint32_t *words, size_t word_count, std::vector<uint32_t> *output,
                     std::string *errors) {
  spvtools::Optimizer optimizer(environment);
  optimizer.SetMessageConsumer(
      [errors](spv_message_level_t level, const char *, const spv_position_t &, const char *text) {
        if (level <= SPV_MSG_ERROR) errors->append(text).append("\n");
      });
  if (!optimizer.RegisterPassesFromFlags(flags)) return false;
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  return optimizer.Run(words, word_count, output, options);
}

#endif
