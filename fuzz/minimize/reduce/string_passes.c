/* Passes that take the author's text and names out of the strings that have to stay. A string
 * becomes empty, or else a neutral name, or else it is cut to the characters that matter. Equal
 * strings are twins, and change together, since their being equal may be what matters. */
#include "base/random.h"
#include "fuzz/minimize/reduce/passes.h"
#include "fuzz/minimize/reduce/string_operands.h"
#include "ir/declarations.h"

/* A string is cut in at most so many pieces at a time. They get finer as it gets shorter. */
enum { MAX_PIECES = 128 };

/* A choice holds the string's ordinal in bit 0, this flag, and above them the edit's argument. */
enum { WITH_TWINS = 2, ARGUMENT_SHIFT = 2 };
/* The argument for a piece is its offset, above the logarithm of its length. */
enum { LOGARITHM_BITS = 4 };

static void add_string_edit(Edits *edits, EditFunction *make, StringOperand string, bool with_twins,
                            uint32_t argument) {
  add_edit(edits, make, string.handle,
           string.ordinal | (with_twins ? WITH_TWINS : 0) | argument << ARGUMENT_SHIFT);
}

/* The caller frees. */
static Text chosen_text(const Module *module, Handle handle, uint32_t choice) {
  Text text = {0};
  read_string(module, (StringOperand){handle, choice & 1}, &text);
  return text;
}

static void replace_text(Module *module, Handle handle, uint32_t choice, const char *replacement) {
  if (!(choice & WITH_TWINS)) {
    write_string(module, (StringOperand){handle, choice & 1}, replacement);
    return;
  }
  Text old = chosen_text(module, handle, choice);
  Text text = {0};
  FOR_EACH_STRING (string, module) {
    read_string(module, string, &text);
    if (strcmp(text.items, old.items) == 0) write_string(module, string, replacement);
  }
  ARRAY_FREE(text);
  ARRAY_FREE(old);
}

static bool is_neutral(const Text *text) {
  uint32_t number = 0;
  return !text->count || is_neutral_name(text, &number);
}

static uint64_t text_key(const Text *text) {
  uint64_t hash = 0;
  FOR_EACH (const char, character, *text) hash = mix_bits(hash + (uint8_t)*character);
  return hash | 1;
}

typedef struct {
  Map counts;      /* Of strings, by text. */
  Map listed;      /* By text. */
  Map numbers;     /* The neutral names that are taken, but for "main". */
  uint32_t number; /* The last that was handed out. */
  bool has_main;   /* As an entry point. */
  Text text;       /* Of the string at hand. */
} Census;

static Census take_census(const Module *module) {
  Census census = {0};
  FOR_EACH_STRING (string, module) {
    read_string(module, string, &census.text);
    const uint64_t key = text_key(&census.text);
    map_put(&census.counts, key, map_get(&census.counts, key) + 1);
    uint32_t number = 0;
    if (!is_neutral_name(&census.text, &number)) continue;
    if (number) map_put(&census.numbers, number, true);
    census.has_main |= !number && opcode_at(module, string.handle) == SpvOpEntryPoint;
  }
  return census;
}

static void census_free(Census *census) {
  map_free(&census->counts);
  map_free(&census->listed);
  map_free(&census->numbers);
  ARRAY_FREE(census->text);
}

static uint32_t fresh_number(Census *census) {
  while (map_get(&census->numbers, ++census->number)) continue;
  return census->number;
}

static bool has_twins(const Census *census) {
  return map_get(&census->counts, text_key(&census->text)) > 1;
}

/* Reads a string. True if it is not neutral, and no twin of it came before. */
static bool read_new_text(Census *census, const Module *module, StringOperand string) {
  read_string(module, string, &census->text);
  const uint64_t key = text_key(&census->text);
  if (is_neutral(&census->text) || map_get(&census->listed, key)) return false;
  map_put(&census->listed, key, true);
  return true;
}

static void empty_string(Rewriter *rewriter, Handle handle, uint32_t choice) {
  replace_text(rewriter->module, handle, choice, "");
}

static void rename_string(Rewriter *rewriter, Handle handle, uint32_t choice) {
  const uint32_t number = choice >> ARGUMENT_SHIFT;
  Text text = chosen_text(rewriter->module, handle, choice);
  if (!number || !is_neutral(&text)) {
    neutral_name(number, &text);
    replace_text(rewriter->module, handle, choice, text.items);
  }
  ARRAY_FREE(text);
}

/* Whether a consumer looks something up by it, so that it should be neither empty nor shared. */
static bool is_symbol(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  return opcode == SpvOpEntryPoint || opcode == SpvOpExtInstImport ||
         own_decoration_at(module, handle) == SpvDecorationLinkageAttributes;
}

void list_strings_to_blank(const Module *module, Edits *edits) {
  Census census = take_census(module);
  FOR_EACH_STRING (string, module) {
    read_string(module, string, &census.text);
    if (!census.text.count) continue;
    if (!is_symbol(module, string.handle)) {
      add_string_edit(edits, empty_string, string, false, 0);
    } else if (!census.has_main && opcode_at(module, string.handle) == SpvOpEntryPoint) {
      add_string_edit(edits, rename_string, string, false, 0);
      census.has_main = true;
    } else if (!is_neutral(&census.text)) {
      add_string_edit(edits, rename_string, string, false, fresh_number(&census));
    }
  }
  census_free(&census);
}

/* Twins together, and then each alone, for only one of them may need its text. */
void list_strings_to_rename(const Module *module, Edits *edits) {
  Census census = take_census(module);
  FOR_EACH_STRING (string, module) {
    if (read_new_text(&census, module, string)) {
      add_string_edit(edits, rename_string, string, has_twins(&census), fresh_number(&census));
    }
  }
  FOR_EACH_STRING (string, module) {
    read_string(module, string, &census.text);
    if (!is_neutral(&census.text) && has_twins(&census)) {
      add_string_edit(edits, rename_string, string, false, fresh_number(&census));
    }
  }
  census_free(&census);
}

typedef struct {
  uint32_t start, end;
} Piece;

/* The first offset from this one on that is not inside a character of UTF-8. */
static uint32_t character_boundary(const Text *text, uint32_t offset) {
  while (offset && offset < text->count && (text->items[offset] & 0xC0) == 0x80) offset++;
  return MIN(offset, text->count);
}

static Piece piece_of(const Text *text, uint32_t argument) {
  const uint32_t offset = argument >> LOGARITHM_BITS;
  const uint32_t length = 1U << (argument & ((1U << LOGARITHM_BITS) - 1));
  return (Piece){character_boundary(text, offset), character_boundary(text, offset + length)};
}

static void cut_piece(Rewriter *rewriter, Handle handle, uint32_t choice) {
  Text text = chosen_text(rewriter->module, handle, choice);
  const Piece piece = piece_of(&text, choice >> ARGUMENT_SHIFT);
  memmove(text.items + piece.start, text.items + piece.end, text.count + 1 - piece.end);
  if (*text.items) replace_text(rewriter->module, handle, choice, text.items);
  ARRAY_FREE(text);
}

static void mask_piece(Rewriter *rewriter, Handle handle, uint32_t choice) {
  Text text = chosen_text(rewriter->module, handle, choice);
  const Piece piece = piece_of(&text, choice >> ARGUMENT_SHIFT);
  memset(text.items + piece.start, FILLER, piece.end - piece.start);
  replace_text(rewriter->module, handle, choice, text.items);
  ARRAY_FREE(text);
}

/* From the end, so that cutting a piece does not move those that are still to come. */
static void list_pieces(const Census *census, StringOperand string, EditFunction *make,
                        Edits *edits) {
  const Text *text = &census->text;
  const bool masks = make == mask_piece;
  const bool with_twins = has_twins(census);
  const uint32_t length = masks ? unmasked_length(text) : text->count;
  uint32_t logarithm = 0;
  while (length > (uint32_t)MAX_PIECES << logarithm) logarithm++;
  for (uint32_t i = ((text->count - 1) >> logarithm) + 1; i-- > 0;) {
    const uint32_t argument = i << logarithm << LOGARITHM_BITS | logarithm;
    Piece piece = piece_of(text, argument);
    while (masks && piece.start < piece.end && text->items[piece.start] == FILLER) piece.start++;
    if (piece.start < piece.end) add_string_edit(edits, make, string, with_twins, argument);
  }
}

static void list_all_pieces(const Module *module, EditFunction *make, Edits *edits) {
  Census census = take_census(module);
  FOR_EACH_STRING (string, module) {
    if (read_new_text(&census, module, string)) list_pieces(&census, string, make, edits);
  }
  census_free(&census);
}

void list_pieces_to_cut(const Module *module, Edits *edits) {
  list_all_pieces(module, cut_piece, edits);
}

/* For a test that needs a string's length, or a character's place in it. */
void list_pieces_to_mask(const Module *module, Edits *edits) {
  list_all_pieces(module, mask_piece, edits);
}
