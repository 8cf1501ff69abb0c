"""Binary modules of extreme shapes, built word by word since an assembler takes too long."""

from harness import binary_of

(MEMORY_MODEL, ENTRY_POINT, EXECUTION_MODE, CAPABILITY, TYPE_VOID, TYPE_BOOL, TYPE_INT) = (
    14, 15, 16, 17, 19, 20, 21)
TYPE_ARRAY, TYPE_STRUCT, TYPE_POINTER, TYPE_FUNCTION, TRUE, CONSTANT = 28, 30, 32, 33, 41, 43
FUNCTION, FUNCTION_END, CALL, VARIABLE = 54, 56, 57, 59
SELECTION_MERGE, LABEL, BRANCH, BRANCH_CONDITIONAL, RETURN = 247, 248, 249, 250, 253
MAIN, VOID, ACTION, BOOL, YES, UINT, ONE, ENTRY, FIRST_FREE = range(1, 10)
PRIVATE = 6


def module(bound, declarations=(), body=((RETURN,),), functions=()):
    instructions = [
        (CAPABILITY, 1), (MEMORY_MODEL, 0, 1), (ENTRY_POINT, 5, MAIN, ord("m")),
        (EXECUTION_MODE, MAIN, 17, 1, 1, 1), (TYPE_VOID, VOID), (TYPE_FUNCTION, ACTION, VOID),
        (TYPE_BOOL, BOOL), (TRUE, BOOL, YES), (TYPE_INT, UINT, 32, 0), (CONSTANT, UINT, ONE, 1),
        *declarations, (FUNCTION, VOID, MAIN, 0, ACTION), (LABEL, ENTRY), *body, (FUNCTION_END,),
        *functions]
    words = [0x07230203, 0x10000, 0, bound, 0]
    for opcode, *operands in instructions:
        words += [(len(operands) + 1) << 16 | opcode, *operands]
    return binary_of(words)


def with_highest_id(id):
    return module(id + 1, [(CONSTANT, UINT, id, 7)])


def nested_types(depth, opcode=TYPE_ARRAY):
    """A struct holds the one before it twice, so that its size doubles."""
    ids = [UINT, *range(FIRST_FREE, FIRST_FREE + depth)]
    types = [(opcode, outer, inner, ONE if opcode == TYPE_ARRAY else inner)
             for inner, outer in zip(ids, ids[1:])]
    pointer = ids[-1] + 1
    return module(pointer + 2, [*types, (TYPE_POINTER, pointer, PRIVATE, ids[-1]),
                                (VARIABLE, pointer, pointer + 1, PRIVATE)])


def selections(count, nested):
    opening, closing = [], []
    for arm in range(FIRST_FREE, FIRST_FREE + 2 * count, 2):
        opening += [(SELECTION_MERGE, arm + 1, 0), (BRANCH_CONDITIONAL, YES, arm, arm + 1),
                    (LABEL, arm)]
        (closing if nested else opening).extend(
            [(LABEL, arm + 1), (BRANCH, arm + 1)][::1 if nested else -1])
    return module(FIRST_FREE + 2 * count, body=[*opening, *reversed(closing), (RETURN,)])


def call_chain(depth, calls=1):
    """Each function calls the next one so many times."""
    size = 2 + calls
    starts = range(FIRST_FREE + 1, FIRST_FREE + 1 + size * depth, size)
    functions = []
    for start in starts:
        onward = [(CALL, VOID, start + 2 + i, start + size) for i in range(calls)]
        functions += [(FUNCTION, VOID, start, 0, ACTION), (LABEL, start + 1),
                      *(onward if start != starts[-1] else []), (RETURN,), (FUNCTION_END,)]
    return module(starts.stop, body=[(CALL, VOID, FIRST_FREE, starts[0]), (RETURN,)],
                  functions=functions)
