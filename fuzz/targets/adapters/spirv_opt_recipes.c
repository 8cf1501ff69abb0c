#include "fuzz/targets/adapters/spirv_opt_recipes.h"

#include "fuzz/targets/adapter.h"
#include "ir/declarations.h"

enum { MAX_RANDOM_PASSES = 24 };

/* What follows the flag's name in its entry of the help, or null. */
static const char *help_about(const Target *target, const char *flag) {
  const size_t length = strcspn(flag, "= ");
  for (const char *at = target->help; (at = strstr(at, "\n  -")); at++) {
    const char *name = at + strlen("\n  ");
    if (strncmp(name, flag, length) == 0 && strchr("\n=[ ", name[length])) return name + length;
  }
  return NULL;
}

bool has_flag(const Target *target, const char *word) { return help_about(target, word); }

/* Whether what the pass needs before it is there too. */
static bool is_available(const Target *target, const OptimizerPass *pass) {
  Error ignored;
  return has_flag(target, pass->flag) &&
         (!pass->preparation || check_passes(target, pass->preparation, &ignored));
}

/* Given only flags that it knows, it complains that the output is missing. */
static void ask_for_unlisted(Target *target) {
  Text help = {0};
  text_format(&help, "%s", target->help);
  for (const OptimizerPass *pass = optimizer_passes; pass->flag; pass++) {
    Error answer;
    if (pass->is_unlisted && !ask_tool(target, pass->flag, &answer) &&
        strstr(answer.message, "-o required")) {
      text_format(&help, "\n  %s\n", pass->flag);
    }
  }
  target->help = arena_string(&target->arena, help.items);
  ARRAY_FREE(help);
}

void learn_passes(Target *target) {
  ask_for_unlisted(target);
  for (const OptimizerPass *pass = optimizer_passes; target->draws_recipes && pass->flag; pass++) {
    if (!is_available(target, pass) || pass->is_option || pass->draw_value ||
        pass != optimizer_pass(pass->flag)) {
      continue;
    }
    const char *values = pass->values ? pass->values : "";
    const int length = (int)strcspn(values, "|");
    add_word(&target->passes, &target->arena, "%s%s%s%s%.*s",
             pass->preparation ? pass->preparation : "", pass->preparation ? " " : "", pass->flag,
             length ? "=" : "", length, values);
  }
}

const char *check_passes(const Target *target, const char *recipe, Error *error) {
  Arena arena = {0};
  Strings words = {0};
  split_at(recipe, " ", &arena, &words);
  bool known = true;
  for (uint32_t i = 0; known && i < words.count; i++) {
    known = has_flag(target, words.items[i]) || FAIL(error, "'%s' is no pass that %s --help lists",
                                                     words.items[i], target->command.items[0]);
  }
  ARRAY_FREE(words);
  arena_free(&arena);
  return known ? recipe : NULL;
}

/* Drawing. */

typedef struct {
  const Module *module;
  Random *random;
  Arena arena;
  Strings items; /* Each a pass with its preparation. */
} Drawing;

static void draw_from_list(const char *values, Random *random, Text *value) {
  uint32_t seen = 0;
  for (const char *at = values; at; at = strchr(at, '|') ? strchr(at, '|') + 1 : NULL) {
    if (random_below(random, ++seen)) continue;
    text_truncate(value, 0);
    text_append(value, at, strcspn(at, "|"));
  }
}

static void insert_pass(Drawing *drawing, const OptimizerPass *pass, uint32_t place) {
  Text value = {0};
  if (pass->values) draw_from_list(pass->values, drawing->random, &value);
  if (!pass->draw_value || pass->draw_value(drawing->module, drawing->random, &value)) {
    Strings *items = &drawing->items;
    add_word(items, &drawing->arena, "%s%s%s%s%s", pass->preparation ? pass->preparation : "",
             pass->preparation ? " " : "", pass->flag, value.count ? "=" : "", text_string(&value));
    char *added = items->items[items->count - 1];
    memmove(items->items + place + 1, items->items + place,
            (items->count - 1 - place) * sizeof added);
    items->items[place] = added;
  }
  ARRAY_FREE(value);
}

static bool joins(const Drawing *drawing, const OptimizerPass *pass) {
  const Module *module = drawing->module;
  return random_chance(drawing->random, pass->percent) &&
         has_capability(module, SpvCapabilityShader) &&
         (!pass->has_work || pass->has_work(module)) &&
         (!pass->precondition.find_lack || !pass->precondition.find_lack(module));
}

void draw_passes(const Target *target, const Module *module, Random *random, Text *recipe) {
  Drawing drawing = {module, random};
  ARRAY(const OptimizerPass *) bulk = {0};
  for (const OptimizerPass *pass = optimizer_passes; pass->flag; pass++) {
    if (!pass->percent && is_available(target, pass)) ARRAY_PUSH(bulk, pass);
  }
  for (uint32_t left = bulk.count ? 1 + random_below(random, MAX_RANDOM_PASSES) : 0; left; left--) {
    insert_pass(&drawing, bulk.items[random_below(random, bulk.count)], drawing.items.count);
  }
  const OptimizerPass *last = NULL;
  uint32_t options = 0;
  for (const OptimizerPass *pass = optimizer_passes; pass->flag; pass++) {
    if (!pass->percent || !is_available(target, pass) || !joins(&drawing, pass)) continue;
    if (pass->promise == MAY_INVALIDATE) {
      last = pass;
    } else if (pass->is_option) {
      insert_pass(&drawing, pass, options++);
    } else {
      insert_pass(&drawing, pass,
                  options + random_below(random, drawing.items.count - options + 1));
    }
  }
  /* Nothing may be given what it leaves. */
  if (last) insert_pass(&drawing, last, drawing.items.count);
  FOR_EACH (char *const, item, drawing.items)
    text_format(recipe, "%s%s", recipe->count ? " " : "", *item);
  ARRAY_FREE(bulk);
  ARRAY_FREE(drawing.items);
  arena_free(&drawing.arena);
}

/* Taking apart. */

/* The entry of a shorthand ends in the names of its passes, each after two tabs. A few have no
 * flag, and a failure that needs one of those stays with the shorthand. */
static bool spell_out(const Target *target, const char *flag, Arena *arena, Strings *words) {
  const char *entry = help_about(target, flag);
  const char *end = entry ? strstr(entry, "\n  -") : NULL;
  const uint32_t before = words->count;
  for (const char *at = entry; end && (at = strstr(at, "\n\t\t")) && at < end;) {
    at += strlen("\n\t\t");
    add_word(words, arena, "--%.*s", (int)strcspn(at, "\n"), at);
    const char *usual = usual_flag(words->items[--words->count]);
    if (has_flag(target, usual)) add_word(words, arena, "%s", usual);
  }
  return words->count > before;
}

void split_passes(const Target *target, const char *recipe, Arena *arena, Strings *words) {
  Strings flags = {0};
  split_at(recipe, " ", arena, &flags);
  FOR_EACH (char *const, flag, flags) {
    if (!spell_out(target, *flag, arena, words)) ARRAY_PUSH(*words, *flag);
  }
  ARRAY_FREE(flags);
}

Promise promise_of(const Strings *words, const Module *module) {
  Promise least = KEEPS_MEANING;
  FOR_EACH (char *const, word, *words) {
    const OptimizerPass *pass = optimizer_pass(*word);
    if (pass && (!pass->has_work || pass->has_work(module))) least = MAX(least, pass->promise);
  }
  return least;
}

bool check_preconditions(const Strings *words, const Module *module, Error *lack) {
  for (uint32_t i = 0; i < words->count; i++) {
    const OptimizerPass *pass = optimizer_pass(words->items[i]);
    if (!pass) continue;
    const Precondition *needs = &pass->precondition;
    const char *lacking = needs->find_lack ? needs->find_lack(module) : NULL;
    if (lacking) return FAIL(lack, "%s needs %s", pass->flag, lacking);
    if (needs->earlier && !has_word(&(Strings){words->items, i}, needs->earlier)) {
      return FAIL(lack, "%s needs %s before it", pass->flag, needs->earlier);
    }
  }
  return true;
}
