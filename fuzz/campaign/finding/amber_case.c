#include "fuzz/campaign/finding/amber_case.h"

static bool fails_without_mip_levels(const FailingVariant *failing) {
  Reproduction trial = *failure_of_smallest(failing);
  Expectation one_level = *trial.setup.expectation;
  Error ignored;
  one_level.inputs.mip_levels = 1;
  trial.setup.expectation = &one_level;
  trial.is_standalone = true;
  return reproduces(&trial, smallest_module(failing), &ignored) == ANSWER_YES;
}

static bool export_failure(const FailingVariant *failing, const Module *module,
                           AmberExport *exported, Error *error) {
  const DeviceCase *on_device = &failing->result.on_device;
  const Expectation *expectation = expectation_of(failing);
  Handle entry_point = section_start(module, SECTION_ENTRY_POINTS);
  for (uint32_t i = 1; i < on_device->entry_point; i++) entry_point = next_of(module, entry_point);
  ExportRequest request = {{module, entry_point, &expectation->inputs, .device = on_device->limits},
                           &expectation->runner.ignored,
                           on_device->phase == FAILED_WITHOUT_INPUTS};
  if (export_to_amber(request, exported, error)) {
    return !exported->has_lost_mip_levels || fails_without_mip_levels(failing) ||
           FAIL(error, "Amber cannot express this: the mip levels that the failure needs");
  }
  if (on_device->phase != FAILED_TO_COMPILE) return false;
  amber_export_free(exported);
  request.only_compiles = true;
  return export_to_amber(request, exported, error);
}

AmberCase make_amber_case(FailingVariant *failing) {
  AmberCase amber = {0};
  if (!failing->result.on_device.entry_point) return amber;
  Module module = {0};
  AmberExport exported = {0};
  Error error;
  if (module_read(&module, smallest_module(failing), failing->sequence->environment, &error) &&
      export_failure(failing, &module, &exported, &error)) {
    text_format(&amber.script, "%s", exported.script.items);
    show_variables(failing->reproduction.target, &amber.command);
    text_format(&amber.command, "amber %s " AMBER_SCRIPT_NAME, exported.flags.items);
    if (exported.warnings.count) {
      text_format(&amber.remark, "The script names features that amber cannot enable.");
    }
  } else {
    text_format(&amber.remark, "There is no Amber script. %.*s.", (int)strcspn(error.message, "\n"),
                error.message);
  }
  amber_export_free(&exported);
  module_free(&module);
  return amber;
}

void amber_case_free(AmberCase *amber) {
  ARRAY_FREE(amber->script);
  ARRAY_FREE(amber->command);
  ARRAY_FREE(amber->remark);
}
