#include "fuzz/export/buffer.h"

#include <stdio.h>

#include "fuzz/oracle/phrase.h"
#include "run/estimate.h"

enum { VALUES_PER_LINE = 8, WORD_SIZE = 4 };

/* Amber reads a 16-bit float below this as 0. */
static const double least_normal_half = 0x1p-14;

Name make_name(const char *format, ...) {
  Name name;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name.text, sizeof name.text, format, arguments);
  va_end(arguments);
  return name;
}

ScalarCheck *check_output_at(Writer *writer, ScriptBuffer *buffer, uint32_t offset,
                             Output unwritten) {
  if (!predict_output(&writer->prediction, &unwritten)) return NULL;
  ARRAY_PUSH(buffer->checks, (ScalarCheck){offset, unwritten});
  return &buffer->checks.items[buffer->checks.count - 1];
}

static Name type_name(Numeric numeric) {
  if (numeric.kind != FLOATING) {
    return make_name("%sint%u", numeric.kind == SIGNED ? "" : "u", numeric.width);
  }
  return make_name("%s", numeric.width == 16   ? "float16"
                         : numeric.width == 32 ? "float"
                                               : "double");
}

/* To Amber, only a number with a point is a float. */
static void append_real(const char *digits, Text *text) {
  const int whole = (int)strcspn(digits, ".e");
  const bool lacks_point = digits[whole] != '.' && !strstr(digits, "nan");
  text_format(text, " %.*s%s%s", whole, digits, lacks_point ? ".0" : "", digits + whole);
}

static void append_value(Numeric numeric, uint64_t bits, Text *text) {
  Output value = {.numeric = {numeric.kind, numeric.width, 1}, .bits = bits};
  if (numeric.kind != FLOATING) {
    text_format(text, " %s", value_phrase(&value).text);
    return;
  }
  /* Amber cuts a float down to 16 bits, and does not round it. */
  if (numeric.width == 16) {
    value = (Output){.numeric = {FLOATING, 32, 1},
                     .bits = float_to_bits(float_from_bits(bits, 16), 32)};
  }
  append_real(isnan(value_of_output(&value)) ? "nan" : value_phrase(&value).text, text);
}

/* Contents. */

static bool can_hold(const Bytes *bytes, Numeric numeric) {
  const uint32_t size = numeric.width / 8;
  if (!numeric.kind || bytes->count % size || (numeric.kind == FLOATING && size < WORD_SIZE)) {
    return false;
  }
  for (uint32_t at = 0; numeric.kind == FLOATING && at < bytes->count; at += size) {
    if (!is_finite(numeric, read_scalar(bytes->items + at, size))) return false;
  }
  return true;
}

static Numeric choose_element(const ScriptBuffer *buffer) {
  Numeric common = buffer->element;
  FOR_EACH (const ScalarCheck, check, buffer->checks) {
    if (check == buffer->checks.items) common = check->expected.numeric;
    if (!is_same_numeric(common, check->expected.numeric)) common = (Numeric){0};
  }
  if (can_hold(&buffer->bytes, common)) return common;
  return buffer->bytes.count % WORD_SIZE ? (Numeric){UNSIGNED, 8, 1} : U32;
}

static void declare(const ScriptBuffer *buffer, Text *text) {
  const Numeric element = buffer->element;
  const uint32_t size = element.width / 8;
  const uint32_t count = buffer->bytes.count / size;
  const uint8_t *bytes = buffer->bytes.items;
  /* Amber fills a format of floats with 0, whatever it is told. */
  const bool may_fill =
      !*buffer->declaration.text || element.kind != FLOATING || !read_scalar(bytes, size);
  const bool is_uniform =
      may_fill && count > 1 && memcmp(bytes, bytes + size, buffer->bytes.count - size) == 0;
  text_format(text, "%s %s ", buffer->is_image ? "IMAGE" : "BUFFER", buffer->name.text);
  if (*buffer->declaration.text) {
    text_format(text, "%s", buffer->declaration.text);
  } else {
    text_format(text, "DATA_TYPE %s", type_name(element).text);
  }
  if (buffer->is_attachment) {
    text_format(text, "\n");
    return;
  }
  if (is_uniform && !buffer->is_image) text_format(text, " SIZE %u", count / element.components);
  text_format(text, is_uniform ? " FILL" : " DATA");
  for (uint32_t i = 0; i < (is_uniform ? 1 : count); i++) {
    if (!is_uniform && i % VALUES_PER_LINE == 0) text_format(text, "\n ");
    append_value(element, read_scalar(bytes + (size_t)i * size, size), text);
  }
  text_format(text, is_uniform ? "\n" : "\nEND\n");
}

/* Checks. */

/* Amber takes -0 for 0, has no word for infinity, and is lax with 16 and 64 bits. */
static bool needs_bits(const Writer *writer, const Output *expected) {
  const Numeric numeric = expected->numeric;
  const double value = value_of_output(expected);
  if (numeric.kind != FLOATING || expected->error > 0 || isnan(value)) return false;
  if (value != 0) return isinf(value) || numeric.width != 32;
  const Shader *shader = &writer->job.shader;
  return !expected->either_sign &&
         (float_controls_of(shader->module, shader->entry_point).specials & numeric.width);
}

static bool may_go_by_bits(const Output *expected) {
  const double value = value_of_output(expected);
  return expected->error == 0 && !isnan(value) && !(value == 0 && expected->either_sign);
}

/* As integers of the element's type, which is no wider. */
static void add_by_bits(const ScalarCheck *check, Numeric element, ScriptBuffer *into) {
  for (uint32_t at = 0; at < check->expected.numeric.width; at += element.width) {
    ScalarCheck part = *check;
    part.offset += at / 8;
    part.expected.numeric = (Numeric){element.kind, element.width, 1};
    part.expected.bits = check->expected.bits >> at & width_mask(element.width);
    ARRAY_PUSH(into->checks, part);
  }
}

/* A check of a vector starts at its first component, and has one tolerance. */
static bool are_whole_texels(const ScriptBuffer *buffer) {
  const uint32_t size = buffer->element.width / 8;
  FOR_EACH (const ScalarCheck, check, buffer->checks) {
    const bool is_first = check->offset % (size * buffer->element.components) == 0;
    const bool follows = check > buffer->checks.items && check[-1].offset + size == check->offset &&
                         check[-1].expected.error == check->expected.error;
    if (!is_first && !follows) return false;
  }
  return true;
}

/* It is rounded up to two digits, so that neighbours tend to share it. */
static double tolerance_in_script(const Output *expected) {
  double tolerance = expected->error;
  if (tolerance == 0) return 0;
  if (expected->numeric.width == 16 && expected->numeric.kind == FLOATING &&
      fabs(value_of_output(expected)) - tolerance < least_normal_half) {
    tolerance += least_normal_half;
  }
  const double unit = pow(10, floor(log10(tolerance)) - 1);
  return (floor(tolerance / unit) + 1) * unit;
}

static bool continues_line(const ScriptBuffer *buffer, const ScalarCheck *first,
                           const ScalarCheck *next) {
  const Site *site = &next->expected.site;
  const Site *start = &first->expected.site;
  return next->offset == next[-1].offset + buffer->element.width / 8 &&
         tolerance_in_script(&next->expected) == tolerance_in_script(&first->expected) &&
         next - first < VALUES_PER_LINE &&
         (!buffer->names_sites || (site->element == start->element && site->first == start->first));
}

static void expect(const ScriptBuffer *buffer, Text *text) {
  const ScalarCheck *end = buffer->checks.items + buffer->checks.count;
  for (const ScalarCheck *first = buffer->checks.items, *next = first; first < end; first = next) {
    const double tolerance = tolerance_in_script(&first->expected);
    text_format(text, "EXPECT %s IDX %u", buffer->name.text, first->offset);
    if (tolerance > 0) {
      text_format(text, " TOLERANCE");
      append_real(make_name("%.2g", tolerance).text, text);
    }
    text_format(text, " EQ");
    do {
      append_value(buffer->element, next->expected.bits, text);
    } while (++next < end && continues_line(buffer, first, next));
    if (buffer->names_sites) text_format(text, " # %s", site_phrase(&first->expected.site).text);
    text_format(text, "\n");
  }
}

typedef ARRAY(ScriptBuffer) Views;

static ScriptBuffer *view_as(const ScriptBuffer *buffer, Numeric numeric, Views *views) {
  FOR_EACH (ScriptBuffer, view, *views) {
    if (is_same_numeric(view->element, numeric)) return view;
  }
  ScriptBuffer view = {make_name("%.48s_as_%.8s", buffer->name.text, type_name(numeric).text),
                       .element = numeric, .names_sites = buffer->names_sites};
  ARRAY_RESIZE(view.bytes,
               (buffer->bytes.count + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t));
  ARRAY_PUSH(*views, view);
  return &views->items[views->count - 1];
}

/* Leaves in the buffer the checks that its own type can make. */
static void share_out_checks(const Writer *writer, ScriptBuffer *buffer, Views *views) {
  const Numeric element = {buffer->element.kind, buffer->element.width, 1};
  bool is_usable = are_whole_texels(buffer) || buffer->element.components == 1;
  FOR_EACH (const ScalarCheck, check, buffer->checks) {
    is_usable &=
        buffer->element.components == 1 || (is_same_numeric(check->expected.numeric, element) &&
                                            !needs_bits(writer, &check->expected));
  }
  ScriptBuffer all = *buffer;
  memset(&buffer->checks, 0, sizeof buffer->checks);
  FOR_EACH (const ScalarCheck, check, all.checks) {
    const Output *expected = &check->expected;
    const Numeric bits = {UNSIGNED, expected->numeric.width, 1};
    const bool by_bits = needs_bits(writer, expected);
    if (is_usable && !by_bits && is_same_numeric(expected->numeric, element)) {
      ARRAY_PUSH(buffer->checks, *check);
    } else if (is_usable && is_integer(element) && element.width <= bits.width &&
               may_go_by_bits(expected)) {
      add_by_bits(check, element, buffer);
    } else if (check->offset < buffer->bytes.count / WORD_SIZE * WORD_SIZE) {
      ScriptBuffer *view = view_as(buffer, by_bits ? bits : expected->numeric, views);
      add_by_bits(check, view->element, view);
    }
  }
  ARRAY_FREE(all.checks);
}

static void write_view(Writer *writer, const ScriptBuffer *buffer, const ScriptBuffer *view) {
  if (!writer->has_views) write_view_shader(writer);
  writer->has_views = true;
  const char *name = view->name.text;
  declare(view, &writer->views);
  text_format(&writer->views,
              "PIPELINE compute make_%s\n  ATTACH " VIEW_SHADER
              "\n  BIND BUFFER %s AS storage DESCRIPTOR_SET 0 BINDING 0\n"
              "  BIND BUFFER %s AS storage DESCRIPTOR_SET 0 BINDING 1\nEND\nRUN make_%s 1 1 1\n\n",
              name, buffer->name.text, name, name);
  expect(view, &writer->expectations);
}

static void free_buffer(ScriptBuffer *buffer) {
  ARRAY_FREE(buffer->bytes);
  ARRAY_FREE(buffer->checks);
}

void write_buffer(Writer *writer, ScriptBuffer *buffer) {
  Views views = {0};
  if (!*buffer->declaration.text) buffer->element = choose_element(buffer);
  FOR_EACH (const ScalarCheck, check, buffer->checks) {
    const bool is_written = find_output(&writer->prediction.outcome, &check->expected.site);
    writer->exported->inexact += is_written && check->expected.error > 0;
  }
  share_out_checks(writer, buffer, &views);
  declare(buffer, &writer->declarations);
  expect(buffer, &writer->expectations);
  FOR_EACH (ScriptBuffer, view, views) {
    write_view(writer, buffer, view);
    free_buffer(view);
  }
  ARRAY_FREE(views);
  free_buffer(buffer);
}
