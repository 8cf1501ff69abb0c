#include "fuzz/minimize/reduce/passes.h"

enum { LATER = PHASE_SEARCH | PHASE_FIXED_POINT };

/* Strings come first, so that a reduction which is cut short gives none away. Then come the coarse
 * passes, since a test call buys most while the module is large. */
const Pass passes[] = {
    {list_strings_to_blank, .phases = PHASE_FIRST | LATER, PASS_STRINGS},
    {list_strings_to_rename, .phases = PHASE_FIRST | LATER, PASS_STRINGS},
    {list_pieces_to_cut, .phases = PHASE_FIRST | LATER, PASS_STRINGS},
    {list_pieces_to_mask, .phases = PHASE_FIRST | LATER, PASS_STRINGS},
    {list_dead_and_debug, SWEEP_GLOBALS, PHASE_FIRST | LATER},
    {list_entry_points, SWEEP_GLOBALS, PHASE_FIRST | LATER},
    {list_statements, SWEEP_VALUES, PHASE_FIRST},
    {list_functions_to_flatten, SWEEP_GLOBALS, PHASE_SEARCH},
    {list_constructs_to_skip, SWEEP_VALUES, PHASE_SEARCH},
    {list_instructions, SWEEP_GLOBALS, PHASE_SEARCH},
    /* For a test that needs a type, say, and not the instruction that uses it. */
    {list_instructions, SWEEP_NOTHING, PHASE_FIXED_POINT},
    {list_entry_points, SWEEP_NOTHING, PHASE_FIXED_POINT},
    {list_calls_to_inline, SWEEP_GLOBALS, LATER},
    {list_constructs_to_flatten, SWEEP_GLOBALS, LATER},
    {list_branches, SWEEP_GLOBALS, LATER},
    {list_block_merges, SWEEP_GLOBALS, LATER},
    {list_bypasses, SWEEP_GLOBALS, LATER},
    {list_foldings, SWEEP_VALUES, LATER},
    {list_promotions, SWEEP_GLOBALS, LATER},
    {list_signatures, SWEEP_GLOBALS, LATER},
    {list_pointers, SWEEP_VALUES, LATER},
    {list_members, SWEEP_GLOBALS, LATER},
    {list_declarations, SWEEP_GLOBALS, LATER},
    {list_constants, SWEEP_GLOBALS, LATER},
    {list_types, SWEEP_GLOBALS, LATER},
    {list_operands, SWEEP_GLOBALS, LATER},
    {list_blind_spans, .phases = LATER, PASS_BLIND},
    {list_blind_instructions, .phases = LATER, PASS_BLIND},
    {list_blind_forms, .phases = LATER, PASS_BLIND},
    {0},
};
