#include "fuzz/export/amber.h"

#include "fuzz/export/writer.h"
#include "fuzz/oracle/phrase.h"
#include "ir/calls.h"

static bool make_job(Writer *writer, const RunRequest *request, bool only_compiles) {
  Outcome outcome = {0};
  const uint32_t stages = stages_of_entry_point(request->module, request->entry_point);
  writer->exported->lacks_results =
      !only_compiles && !(stages & (STAGE_COMPUTE | STAGE_VERTEX | STAGE_FRAGMENT));
  if (writer->exported->lacks_results) {
    return FAIL(writer->error, "there are no results to expect of the stage %s",
                stage_name(request->module, request->entry_point));
  }
  if (!portable_job_init(&writer->job, request->module, request->entry_point,
                         only_compiles ? NULL : request->inputs, &outcome)) {
    return CANNOT_EXPRESS(writer, "%s", outcome.reason.message);
  }
  return only_compiles || !has_first_workgroup(request->inputs) ||
         writer->job.shader.stage != VK_SHADER_STAGE_COMPUTE_BIT ||
         CANNOT_EXPRESS(writer, "a dispatch that does not start at workgroup 0");
}

/* Amber takes no data for mip levels. */
static bool make_job_without_levels(Writer *writer, const RunRequest *request, Inputs *inputs) {
  if (!make_job(writer, request, false)) return false;
  FOR_EACH (const Resource, resource, writer->job.launch.resources) {
    writer->exported->has_lost_mip_levels |= resource->image.levels > 1;
  }
  if (!writer->exported->has_lost_mip_levels) return true;
  inputs->mip_levels = 1;
  job_free(&writer->job);
  return make_job(writer, request, false);
}

/* Few devices have the interpreter's size of subgroups, so it is required only where that lets more
 * be checked. */
static bool predict_results(Writer *writer, RunRequest request, const IgnoredRanges *ignored) {
  const DeviceLimits any = LEAST_DEVICE_LIMITS;
  const Shader *shader = &writer->job.shader;
  if (!request.device.sub_texel_bits) request.device = any;
  RunRequest fixed = request;
  fixed.device.least_subgroup = fixed.device.greatest_subgroup = SUBGROUP_SIZE;
  const bool may_require = shader->stage == VK_SHADER_STAGE_COMPUTE_BIT &&
                           request.device.least_subgroup <= SUBGROUP_SIZE &&
                           request.device.greatest_subgroup >= SUBGROUP_SIZE;
  if (may_require) {
    request.device.least_subgroup = any.least_subgroup;
    request.device.greatest_subgroup = any.greatest_subgroup;
  }
  writer->exported->lacks_results = !predict(&writer->prediction, &request, ignored, writer->error);
  if (writer->exported->lacks_results) return false;
  Prediction other = {0};
  writer->requires_subgroup_size =
      may_require && (uses_subgroups(shader->module) || writer->prediction.bounds.unbounded) &&
      predict(&other, &fixed, ignored, writer->error) &&
      count_predicted(&other) > count_predicted(&writer->prediction);
  prediction_free(writer->requires_subgroup_size ? &writer->prediction : &other);
  if (writer->requires_subgroup_size) writer->prediction = other;
  return true;
}

static bool write_commands(Writer *writer) {
  if (writer->job.shader.stage != VK_SHADER_STAGE_COMPUTE_BIT) return write_draws(writer);
  const uint32_t *groups = writer->job.launch.dispatch;
  text_format(&writer->commands, "RUN pipeline %u %u %u\n", groups[0], groups[1], groups[2]);
  return true;
}

static void count_checks(const Writer *writer) {
  AmberExport *exported = writer->exported;
  const uint32_t predicted = count_predicted(&writer->prediction);
  exported->exact = predicted - exported->inexact;
  FOR_EACH (const Output, output, writer->prediction.outcome.outputs) {
    exported->unchecked += !output->irrelevant;
  }
  exported->unchecked -= predicted;
}

static void add_paragraph(Text *script, const Text *lines) {
  if (!lines->count) return;
  text_format(script, "%s%s", lines->items, ends_with(lines->items, "\n\n") ? "" : "\n");
}

static void assemble_script(const Writer *writer) {
  const bool is_compute = writer->job.shader.stage == VK_SHADER_STAGE_COMPUTE_BIT;
  Text *script = &writer->exported->script;
  text_format(script, "#!amber\n\n# Written by spvmorph. %s\n# To run it: amber %s FILE\n\n",
              is_only_compiled(&writer->job)
                  ? "It only makes the driver create a pipeline."
                  : "The shader has no undefined behaviour on these inputs.",
              text_string(&writer->exported->flags));
  add_paragraph(script, &writer->requirements);
  add_paragraph(script, &writer->shaders);
  add_paragraph(script, &writer->declarations);
  text_format(script, "PIPELINE %s pipeline\n%s%sEND\n\n", is_compute ? "compute" : "graphics",
              text_string(&writer->pipeline), text_string(&writer->uninherited));
  add_paragraph(script, &writer->commands);
  add_paragraph(script, &writer->views);
  add_paragraph(script, &writer->expectations);
  text_truncate(script, script->count - 1);
}

static void writer_free(Writer *writer) {
  for (size_t i = 0; i < MAX_PARTNERS; i++) {
    shader_free(&writer->partners[i]);
    module_free(&writer->partner_modules[i]);
  }
  drawing_free(&writer->drawing);
  prediction_free(&writer->prediction);
  job_free(&writer->job);
  Text *const parts[] = {&writer->requirements, &writer->shaders,    &writer->declarations,
                         &writer->pipeline,     &writer->commands,   &writer->views,
                         &writer->expectations, &writer->uninherited};
  for (size_t i = 0; i < LENGTH(parts); i++) ARRAY_FREE(*parts[i]);
}

static bool is_defined(RunRequest request) {
  Outcome outcome = {0};
  run_reference(&request, &outcome);
  const bool defined = !outcome.verdict;
  outcome_free(&outcome);
  return defined;
}

bool export_to_amber(ExportRequest request, AmberExport *exported, Error *error) {
  Inputs inputs = borrow_inputs(request.run.inputs);
  Writer writer = {.exported = exported, .error = error};
  *exported = (AmberExport){0};
  const RunRequest original = request.run;
  request.run.inputs = &inputs;
  const bool written =
      (request.only_compiles ? make_job(&writer, &request.run, true)
                             : make_job_without_levels(&writer, &request.run, &inputs) &&
                                   predict_results(&writer, request.run, request.ignored)) &&
      plan_stages(&writer) && write_requirements(&writer) && write_shaders(&writer) &&
      (request.only_compiles ? write_stand_ins : write_resources)(&writer) &&
      write_commands(&writer);
  if (exported->lacks_results && exported->has_lost_mip_levels && is_defined(original)) {
    exported->lacks_results = CANNOT_EXPRESS(&writer, "the mip levels that the shader reads");
  }
  if (written) {
    count_checks(&writer);
    assemble_script(&writer);
  }
  writer_free(&writer);
  inputs_free(&inputs);
  return written;
}

void amber_export_free(AmberExport *exported) {
  ARRAY_FREE(exported->script);
  ARRAY_FREE(exported->flags);
  ARRAY_FREE(exported->warnings);
}
