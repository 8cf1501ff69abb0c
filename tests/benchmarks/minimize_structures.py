"""Predicates on the structure of a binary module. Imports nothing, so that a test starts fast."""

OPCODES = {
    "ExtInst": 12, "EntryPoint": 15, "TypeInt": 21, "TypeStruct": 30, "TypePointer": 32,
    "Function": 54, "FunctionCall": 57, "Variable": 59, "Load": 61, "Store": 62, "AccessChain": 65,
    "InBoundsAccessChain": 66, "VectorShuffle": 79, "CopyObject": 83, "ImageSampleImplicitLod": 87,
    "Bitcast": 124, "IAdd": 128, "ISub": 130, "IMul": 132, "FDiv": 136, "MatrixTimesVector": 145,
    "Dot": 148, "Select": 169, "ShiftRightLogical": 194, "BitwiseXor": 198, "Not": 200,
    "BitReverse": 204, "ControlBarrier": 224, "AtomicLoad": 227, "AtomicStore": 228,
    "AtomicExchange": 229, "AtomicCompareExchange": 230, "AtomicIIncrement": 232,
    "AtomicIDecrement": 233, "AtomicIAdd": 234, "AtomicISub": 235, "AtomicSMin": 236,
    "AtomicUMin": 237, "AtomicSMax": 238, "AtomicUMax": 239, "AtomicAnd": 240, "AtomicOr": 241,
    "AtomicXor": 242, "Phi": 245, "LoopMerge": 246, "SelectionMerge": 247, "Label": 248,
    "Branch": 249, "BranchConditional": 250, "Switch": 251, "Kill": 252,
}
ATOMIC_UPDATES = [name for name, opcode in OPCODES.items() if 229 <= opcode <= 242]
WORKGROUP, PRIVATE = 4, 6
# OpName, OpMemberName, OpDecorate and OpMemberDecorate can look like a type and a result.
ANNOTATIONS = (5, 6, 71, 72)


class Module:
    """Instructions as lists of words, with the bare opcode first."""

    def __init__(self, data):
        words = memoryview(data).cast("I").tolist()
        self.instructions = []
        at = 5
        while at < len(words):
            end = at + max(words[at] >> 16, 1)
            self.instructions.append([words[at] & 0xFFFF, *words[at + 1 : end]])
            at = end

    def all(self, *names):
        opcodes = {OPCODES[name] for name in names}
        return [each for each in self.instructions if each[0] in opcodes]

    def has_type_among(self, value, types):
        return any(each[2:3] == [value] and each[1] in types and each[0] not in ANNOTATIONS
                   for each in self.instructions)

    def runs(self, first):
        """The instructions from each one of that opcode up to the next."""
        runs = []
        for each in self.instructions:
            if each[0] == OPCODES[first]:
                runs.append([])
            if runs:
                runs[-1].append(each)
        return runs

    def loop_bodies(self):
        """The opcodes laid out between each OpLoopMerge and its merge block."""
        for at, each in enumerate(self.instructions):
            if each[0] == OPCODES["LoopMerge"]:
                end = self.instructions.index([OPCODES["Label"], each[1]])
                yield {inner[0] for inner in self.instructions[at + 1 : end]}


def has(module, *names):
    return all(module.all(name) for name in names)


def loop_holds(module, *names):
    return any(body >= {OPCODES[name] for name in names} for body in module.loop_bodies())


def block_holds(module, *names):
    wanted = {OPCODES[name] for name in names}
    return any({each[0] for each in block} >= wanted for block in module.runs("Label"))


def feeds(module, producer, consumer):
    """The last operand of a `consumer` is the result of a `producer`."""
    results = {each[2] for each in module.all(producer)}
    return any(each[-1] in results for each in module.all(consumer))


def phi_with_predecessors(module, count):
    return any(len(phi) >= 3 + 2 * int(count) for phi in module.all("Phi"))


def branches_to_continue_target(module, count):
    """That many conditional branches lead to the continue target of one loop."""
    branches = module.all("BranchConditional")
    return any(sum(loop[2] in branch[2:4] for branch in branches) >= int(count)
               for loop in module.all("LoopMerge"))


def atomic_with_signed_scope(module):
    signed = {each[1] for each in module.all("TypeInt") if each[3]}
    scopes = {atomic[4] for atomic in module.all(*ATOMIC_UPDATES)}
    return any(module.has_type_among(scope, signed) for scope in scopes)


def call_passes_pointer(module):
    variables = {each[2] for each in module.all("Variable")}
    return any(variables.intersection(call[4:]) for call in module.all("FunctionCall"))


def has_struct_variable(module, storage_class):
    structs = {each[1] for each in module.all("TypeStruct")}
    pointers = {each[1] for each in module.all("TypePointer") if each[3] in structs}
    return any(each[1] in pointers and each[3] == storage_class for each in module.all("Variable"))


def private_struct(module):
    return has_struct_variable(module, PRIVATE)


def workgroup_struct(module):
    return has_struct_variable(module, WORKGROUP)


PREDICATES = {predicate.__name__: predicate for predicate in (
    has, loop_holds, block_holds, feeds, phi_with_predecessors,
    branches_to_continue_target, atomic_with_signed_scope, call_passes_pointer, private_struct,
    workgroup_struct)}


def holds(condition, module):
    """A condition is one or more of `PREDICATE ARGUMENT..`, joined by `&`."""
    terms = (term.split() for term in condition.split("&"))
    return all(PREDICATES[name](module, *arguments) for name, *arguments in terms)
