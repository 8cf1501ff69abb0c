"""The cases of minimize.py. Each input is a frozen sequence, replayed on a built-in seed.

A case is never chosen or dropped for its result. A real failure is the first variant that was seen
with its signature, and a structural case has the lowest --seed whose variant meets its condition.

The sequences are frozen because what a --seed gives changes with every new kind. Each is the JSON
that `spvmorph fuzz` wrote, less its "seedModule", in minimize_sequences/SHADER-SEED-STEPS.json.xz.
One that was made for another version of its built-in seed has that module in it.
"""

import lzma
from pathlib import Path
from typing import NamedTuple

SHRINK_STEPS = 500
SEQUENCES = Path(__file__).resolve().with_name("minimize_sequences")


class Case(NamedTuple):
    name: str
    shader: str
    seed: int
    # A predicate of minimize_structures.py, or the signature of the tool's failure.
    condition: str
    tool: str = "structure"
    steps: int = SHRINK_STEPS

    def sequence(self) -> bytes:
        path = SEQUENCES / f"{self.shader}-{self.seed}-{self.steps}.json.xz"
        return lzma.decompress(path.read_bytes())


INVALID = "spirv-val: error: line N: "
THROWN = "spirv-cross: SPIRV-Cross threw an exception: "
UNCOMPILABLE = "glslangValidator: ERROR: stdin:N: "

# Of spirv-opt 2023.1 and spirv-cross 2021.01.15+1.3.239, as in Debian 12.
REAL_FAILURES = [
    Case("opt_atomic_value_type", "bitonic_sort", 202,
         INVALID + "AtomicExchange: expected Value to be of type Result Type", "opt"),
    Case("opt_store_type", "match_finder", 215,
         INVALID + "OpStore Pointer <id> N type does not match Object <id> N type.",
         "opt"),
    Case("opt_atomic_store_type", "subgroup_summary", 334,
         INVALID + "AtomicStore: expected Value type and the type pointed to by Pointer to be the "
         "same", "opt"),
    Case("opt_umod_operand_type", "subgroup_summary", 634,
         INVALID + "Expected arithmetic operands to be of Result Type: UMod operand index N",
         "opt"),
    Case("opt_continue_construct", "ping_pong_crc", 1323,
         INVALID + "The continue construct with the continue target N is not structurally post "
         "dominated by the back-edge block N", "opt"),
    Case("msl_loop_assertion", "rolling_hash", 228,
         "spirv-cross: SIGABRT spirv-cross: Assertion `loop_header_block.merge == "
         "SPIRBlock::MergeLoop' failed.", "cross-msl"),
    Case("msl_no_backing_variable", "ping_pong_crc", 123,
         THROWN + "No backing variable for atomic operation.", "cross-msl"),
    Case("hlsl_subdivide_scalar", "subgroup_summary", 134,
         THROWN + "Cannot subdivide a scalar value!", "cross-hlsl"),
    Case("glsl_no_progress", "shadow_filter", 1029,
         THROWN + "Maximum compilation loops detected and no forward progress was made. Must be a "
         "SPIRV-Cross bug!", "cross-glsl"),
    Case("glsl_expression_type", "meshlet_cull", 1117,
         THROWN + "Cannot resolve expression type.", "cross-glsl"),
    Case("glsl_undeclared", "audio_mix", 100,
         UNCOMPILABLE + "N : undeclared identifier", "cross-glsl"),
    Case("glsl_syntax_error", "point_splat", 124,
         UNCOMPILABLE + "'' : syntax error, unexpected IDENTIFIER, expecting LEFT_PAREN",
         "cross-glsl"),
    Case("glsl_assigns_constant", "tiled_lights", 137,
         UNCOMPILABLE + "'assign' : l-value required (can't modify a const)", "cross-glsl"),
    Case("glsl_redefinition", "particle_update", 821,
         UNCOMPILABLE + "N : redefinition", "cross-glsl"),
]

SHRINK_CASES = REAL_FAILURES + [
    Case("signed_scope", "prefix_scan", 1, "atomic_with_signed_scope"),
    Case("phi_of_four", "ray_march", 1, "phi_with_predecessors 4"),
    Case("three_continues", "skinning", 3, "branches_to_continue_target 3"),
    Case("two_atomics", "matrix_multiply", 1, "has AtomicXor AtomicSMin"),
    Case("three_atomics", "game_of_life", 1, "has AtomicOr AtomicUMax AtomicCompareExchange"),
    Case("four_atomics", "bounds_reduction", 1,
         "has AtomicISub AtomicIDecrement AtomicAnd AtomicExchange"),
    Case("atomics_in_one_block", "edit_distance", 1, "block_holds AtomicLoad AtomicIIncrement"),
    Case("atomics_in_one_loop", "bvh_query", 1, "loop_holds AtomicSMax AtomicOr"),
    Case("atomic_feeds_atomic", "stream_compaction", 4, "feeds AtomicLoad AtomicXor"),
    Case("two_struct_variables", "image_blur", 2, "private_struct & workgroup_struct"),
    Case("struct_and_continues", "ocean_waves", 1,
         "private_struct & branches_to_continue_target 2"),
    Case("copy_and_chain", "pbr_lighting", 1, "has CopyObject InBoundsAccessChain"),
    Case("phi_and_atomic", "grid_walk", 1, "phi_with_predecessors 5 & has AtomicUMin"),
    Case("scope_and_struct", "sha256", 2, "atomic_with_signed_scope & private_struct"),
]

REDUCE_CASES = [
    Case("loop_holds_switch", "sprite_blend", 1, "loop_holds Switch", steps=0),
    Case("call_passes_pointer", "pbr_lighting", 1, "call_passes_pointer", steps=0),
    Case("barrier_in_nested_loops", "bitonic_sort", 1, "loop_holds LoopMerge ControlBarrier",
         steps=0),
    Case("phi_of_three", "match_finder", 1, "phi_with_predecessors 3", steps=0),
    Case("matrix_product", "voxel_unpack", 1, "has MatrixTimesVector", steps=0),
    Case("kill_and_sample", "distance_field_text", 1, "has Kill ImageSampleImplicitLod", steps=100),
    Case("signed_scope", "prefix_scan", 7, "atomic_with_signed_scope", steps=200),
    Case("two_atomics", "matrix_multiply", 1, "has AtomicXor AtomicSMin", steps=200),
    Case("three_continues", "skinning", 13, "branches_to_continue_target 3", steps=100),
    Case("atomic_feeds_atomic", "stream_compaction", 4, "feeds AtomicLoad AtomicXor"),
    Case("large_sample", "multi_material", 1, "has ImageSampleImplicitLod Dot", steps=0),
    Case("large_phi_of_three", "terrain_generate", 1, "phi_with_predecessors 3", steps=0),
    Case("large_atomic_and_call", "sha256", 1, "has AtomicXor & call_passes_pointer", steps=1000),
] + REAL_FAILURES
