"""`reduce`: what it removes, what its test gets to see, and wrong results with --keep-defined."""

import json
import subprocess
import sys
import unittest

from harness import PROGRAM, words_of
from shaders import DIVISION, OUT, TICKETS, ShaderTest

# The assembly, on one line, must match each line of `patterns`. Candidates are kept in seen/.
MATCH = """#!/usr/bin/env bash
cp "$1" seen/
text=$(spirv-dis --no-header --no-indent "$1")
text=${text//$'\\n'/;}
while read -r pattern; do
  [[ $text =~ $pattern ]] || exit 1
done < patterns
"""

# An optimizer that takes every OpShiftRightArithmetic for an OpShiftRightLogical.
FAULTY_OPTIMIZER = """import struct, sys
binary = open(sys.argv[1], "rb").read()
words = list(struct.unpack(f"<{len(binary) // 4}I", binary))
at = 5
while at < len(words):
    if words[at] & 0xFFFF == 195:
        words[at] -= 1
    at += words[at] >> 16
open(sys.argv[2], "wb").write(struct.pack(f"<{len(words)}I", *words))
"""
MISCOMPILED = f"""#!/bin/sh
cp "$1" seen/
"{sys.executable}" -S optimizer.py "$1" optimized.spv
"{PROGRAM}" compare "$1" optimized.spv
test $? = 1
"""
SHIFTS = OUT + """layout(binding = 1) uniform Parameters { int scale; uint count; };
int weigh(int value, int amount) { return (value >> amount) + 3; }
void main() {
  int table[4] = {-40, 7, -9000, 12};
  int sum = 0;
  for (uint k = 0; k < 4; k++) {
    if (k != 1) sum += weigh(table[k], 2) / int(k + 1);
    result[k + 1] = count * k;
  }
  result[0] = uint(sum);
}"""

# Has some of all that can be removed.
CLUTTERED = """OpCapability Shader
OpCapability Float64
OpCapability Int64
OpExtension "SPV_KHR_storage_buffer_storage_class"
OpExtension "SPV_KHR_non_semantic_info"
%glsl = OpExtInstImport "GLSL.std.450"
%notes = OpExtInstImport "NonSemantic.Notes"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %other "other"
OpEntryPoint Fragment %main "main" %position %colour
OpExecutionMode %other LocalSize 1 1 1
OpExecutionMode %main OriginUpperLeft
OpExecutionMode %main EarlyFragmentTests
%file = OpString "shader.frag"
OpSource GLSL 450 %file
OpName %main "main"
OpName %spare "spare"
OpMemberName %Block 2 "last"
OpDecorate %position Location 0
OpDecorate %colour Location 0
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpMemberDecorate %Block 1 Offset 8
OpMemberDecorate %Block 2 Offset 16
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %texture DescriptorSet 0
OpDecorate %texture Binding 1
OpDecorate %square NoContraction
OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %square %root
%void = OpTypeVoid
%action = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%double = OpTypeFloat 64
%pair = OpTypeVector %float 2
%quad = OpTypeVector %float 4
%offset = OpTypeVector %int 2
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampled = OpTypeSampledImage %image
%Block = OpTypeStruct %float %double %int
%to_block = OpTypePointer StorageBuffer %Block
%to_int = OpTypePointer StorageBuffer %int
%to_local = OpTypePointer Function %float
%to_input = OpTypePointer Input %pair
%to_output = OpTypePointer Output %quad
%to_sampled = OpTypePointer UniformConstant %sampled
%helping = OpTypeFunction %float %float %to_local
%zero = OpConstant %int 0
%one = OpConstant %int 1
%two = OpConstant %int 2
%half = OpConstant %float 0.5
%spare = OpConstant %double 7
%shift = OpConstantComposite %offset %one %two
%buffer = OpVariable %to_block StorageBuffer
%texture = OpVariable %to_sampled UniformConstant
%position = OpVariable %to_input Input
%colour = OpVariable %to_output Output
%note = OpExtInst %void %notes 1 %file
%other = OpFunction %void None %action
%other_start = OpLabel
OpReturn
OpFunctionEnd
%helper = OpFunction %float DontInline %helping
%value = OpFunctionParameter %float
%place = OpFunctionParameter %to_local
%helper_start = OpLabel
OpLine %file 3 1
%square = OpFMul %float %value %value
%root = OpExtInst %float %glsl Sqrt %square
OpStore %place %root
%kept = OpLoad %float %place
%negative = OpFNegate %float %kept
OpReturnValue %negative
OpFunctionEnd
%main = OpFunction %void None %action
%start = OpLabel
%local = OpVariable %to_local Function %half
%member = OpAccessChain %to_int %buffer %two
%limit = OpLoad %int %member Volatile
OpBranch %header
%header = OpLabel
%counter = OpPhi %int %zero %start %next %latch
%more = OpSLessThan %bool %counter %limit
OpLoopMerge %end %latch Unroll
OpBranchConditional %more %body %end 9 1
%body = OpLabel
OpSelectionMerge %joined DontFlatten
OpSwitch %counter %fallback 1 %first 2 %second
%fallback = OpLabel
%old = OpAtomicIAdd %int %member %one %zero %counter
OpBranch %joined
%first = OpLabel
%answer = OpFunctionCall %float %helper %half %local
OpBranch %joined
%second = OpLabel
%odd = OpIEqual %bool %limit %one
OpSelectionMerge %even None
OpBranchConditional %odd %leave %even
%leave = OpLabel
OpBranch %end
%even = OpLabel
OpBranch %joined
%joined = OpLabel
%bias = OpPhi %float %half %fallback %answer %first %half %even
%where = OpLoad %pair %position
%source = OpLoad %sampled %texture
%texel = OpImageSampleImplicitLod %quad %source %where Bias|ConstOffset %bias %shift
OpStore %colour %texel
OpBranch %latch
%latch = OpLabel
%next = OpIAdd %int %counter %one
OpBranch %header
%dead = OpLabel
%never = OpISub %int %one %two
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
"""

UNCHECKED = """; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %index BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%pair = OpTypeVector %uint 2
%bool = OpTypeBool
%truths = OpTypeVector %bool 2
%device = OpConstant %uint 1
%relaxed = OpConstant %uint 0
%ones = OpConstantComposite %pair %device %device
%equal = OpSpecConstantOp %truths IEqual %ones %ones
%input = OpTypePointer Input %uint
%index = OpVariable %input Input
%shared = OpTypePointer Workgroup %uint
%counter = OpVariable %shared Workgroup
%main = OpFunction %void None %action
%entry = OpLabel
%loaded = OpLoad %uint %index
%old = OpAtomicIIncrement %uint %counter %device %relaxed
OpReturn
OpFunctionEnd
"""

MESH = """; Version: 1.6
OpCapability MeshShadingEXT
OpExtension "SPV_EXT_mesh_shader"
OpMemoryModel Logical GLSL450
OpEntryPoint MeshEXT %main "main" %buffer
OpExecutionMode %main OutputVertices 3
OpExecutionMode %main OutputPrimitivesEXT 1
OpExecutionMode %main OutputTrianglesEXT
OpExecutionModeId %main LocalSizeId %two %two %two
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %array ArrayStride 4
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%array = OpTypeRuntimeArray %uint
%Block = OpTypeStruct %array
%to_block = OpTypePointer StorageBuffer %Block
%buffer = OpVariable %to_block StorageBuffer
%main = OpFunction %void None %action
%entry = OpLabel
%length = OpArrayLength %uint %buffer 0
%sum = OpIAdd %uint %length %zero
OpReturn
OpFunctionEnd
"""

FRAME = ["Capability", "MemoryModel", "EntryPoint", "ExecutionMode", "TypeVoid", "TypeFunction",
         "Function", "Label", "Return", "FunctionEnd"]

KERNEL_LOOP = """OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main" %void = OpTypeVoid %function = OpTypeFunction %void
%bool = OpTypeBool %yes = OpConstantTrue %bool
%main = OpFunction %void None %function %entry = OpLabel OpBranch %header
%header = OpLabel OpLoopMerge %end %latch None OpBranchConditional %yes %body %end
%body = OpLabel OpBranch %latch %latch = OpLabel OpBranchConditional %yes %header %end
%end = OpLabel OpReturn OpFunctionEnd
"""


class ReduceTest(ShaderTest):
    def setUp(self):
        super().setUp()
        self.tool("spirv-dis --version")
        self.write("in.spvasm", CLUTTERED)
        self.script("match", MATCH)
        (self.folder / "seen").mkdir()

    def script(self, name, text):
        self.write(name, text)
        (self.folder / name).chmod(0o755)

    def reduce(self, *patterns, source="in.spvasm", options="--jobs 1"):
        """The assembly of the result, with semicolons between its lines."""
        self.write("patterns", "".join(f"{pattern}\n" for pattern in patterns))
        self.result = self.report_of(f"{source} {options} -- ./match")
        return self.listing()

    def report_of(self, arguments):
        return json.loads(self.succeed(f"reduce -o out.spv --json {arguments}").stdout)

    def listing(self, path="out.spv"):
        return subprocess.check_output(["spirv-dis", "--no-header", "--no-indent", path],
                                       cwd=self.folder, text=True).replace("\n", ";")

    def assert_adds(self, listing, opcodes):
        """The module has these instructions beyond those that every module has."""
        found = [line.split("Op", 1)[1].split()[0] for line in listing.split(";") if line]
        self.assertCountEqual(found, FRAME + opcodes.split(), listing)

    def seen(self):
        return [f"seen/{path.name}" for path in (self.folder / "seen").iterdir()]

    def test_everything_goes_if_the_test_allows(self):
        self.assert_adds(self.reduce(), "")
        self.assertEqual(words_of(self.read("out.spv"))[3], 5)
        self.assertEqual(self.result["instructions"], len(FRAME))
        self.assertEqual(self.result["originalInstructions"], CLUTTERED.count("\n"))

    def test_result_line_and_warning(self):
        result = self.succeed("reduce in.spvasm -o out.spvasm -- true", "an empty module")
        self.assertRegex(result.stdout, r"^out.spvasm: 10 of \d+ instructions remain, after \d+")
        self.assertIn(b"OpEntryPoint", self.read("out.spvasm"))
        self.assertEqual(self.succeed("reduce in.spvasm -o out.spv --quiet -- true").stdout, "")

    def test_instruction_leaves_its_function_and_decorations(self):
        self.assert_adds(self.reduce("OpFMul"), "TypeFloat Constant FMul")

    def test_call_loses_parameters_return_value_and_hint(self):
        listing = self.reduce("OpFunctionCall")
        self.assert_adds(listing, "Function Label Return FunctionEnd FunctionCall")
        self.assertNotIn("DontInline", listing)

    def test_callee_is_inlined_if_both_sides_matter(self):
        self.assert_adds(self.reduce("OpFNegate", "OpIAdd"),
                         "TypeFloat TypeInt Undef Constant FNegate IAdd")

    def test_loop_with_switch_loses_cases_blocks_and_hints(self):
        listing = self.reduce("OpLoopMerge.*OpSwitch")
        self.assertRegex(listing, r"OpSwitch %\w+ %\w+;")
        self.assertNotRegex(listing, "Unroll|DontFlatten|OpPhi|OpBranchConditional")
        self.assertLessEqual(self.result["instructions"], 24)

    def test_loop_becomes_its_body(self):
        listing = self.reduce("OpSwitch")
        self.assertNotIn("OpLoopMerge", listing)
        self.assertEqual(listing.count("OpLabel"), 2)

    def test_branch_loses_its_weights(self):
        listing = self.reduce("OpLoopMerge[^;]*;OpBranchConditional")
        self.assertRegex(listing, r"OpBranchConditional( %\w+){3};")

    def test_struct_loses_members_and_load_its_memory_operand(self):
        listing = self.reduce("OpAccessChain %_ptr_StorageBuffer", "OpLoad %int")
        self.assertRegex(listing, "OpTypeStruct %int;")
        self.assertNotRegex(listing, "Volatile|Float64")

    def test_sample_loses_its_image_operands(self):
        self.assertRegex(self.reduce("OpImageSample"), r"OpImageSampleImplicitLod( %\w+){3};")

    def test_atomic_leaves_its_buffer(self):
        self.compile("tickets", TICKETS)
        self.assert_adds(self.reduce("OpAtomicIAdd", source="tickets.spv"),
                         "TypeInt Constant Constant TypePointer Variable AtomicIAdd")

    def test_rules_that_the_validator_lets_pass_are_kept(self):
        self.write("in.spvasm", UNCHECKED)
        self.assertRegex(self.reduce("OpSpecConstantOp %v2bool"), "OpTypeVector %u?int 2")
        self.assertRegex(self.reduce("OpAtomicIIncrement"), r"OpAtomicIIncrement.* %uint_0;")
        self.assertIn("BuiltIn", self.reduce("OpVariable %_ptr_Input", "OpLoad"))

    def test_a_kernels_loop_keeps_its_back_edge(self):
        self.write("in.spvasm", KERNEL_LOOP)
        self.reduce("OpLoopMerge.*OpBranch .*OpReturn")
        listings = [self.listing(path) for path in self.seen()]
        loops = [listing for listing in listings if "OpLoopMerge" in listing]
        self.assertGreater(len(loops), 2)
        for listing in loops:
            self.assertRegex(listing, r"(%\w+) = OpLabel;OpLoopMerge.*OpBranch[^;]* \1\b")

    def test_declarations_that_older_validators_do_not_ask_for_are_kept(self):
        self.write("in.spvasm", MESH)
        self.assertRegex(self.reduce("OpVariable[^;]*StorageBuffer"), "DescriptorSet.*Binding")
        self.assertRegex(self.reduce("OpTypeStruct %_runtimearr"), " Block;.*ArrayStride")
        self.assertIn("LocalSizeId %uint_2 %uint_2 %uint_2;", self.reduce("OpConstant %uint 0"))
        self.write("in.spvasm", MESH.replace("OpExecutionModeId %main LocalSizeId %two %two %two",
                                             "OpDecorate %size BuiltIn WorkgroupSize")
                   .replace("%array =", "%triple = OpTypeVector %uint 3\n"
                            "%size = OpConstantComposite %triple %two %two %two\n%array ="))
        self.assertRegex(self.reduce("OpConstant %uint 0"), "WorkgroupSize.*( %uint_2){3};")

    def test_a_failed_exchange_is_no_stronger_than_one_that_succeeds(self):
        self.compile("swap", "#extension GL_KHR_memory_scope_semantics : require\n" + OUT + """
            void main() { atomicCompSwap(result[0], 0u, 0u, gl_ScopeDevice,
                gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease,
                gl_StorageSemanticsBuffer, gl_SemanticsAcquire); }""")
        self.assertIn("%uint_72 %uint_66",
                      self.reduce("OpAtomicCompareExchange[^;]*%uint_66", source="swap.spv"))

    def test_what_a_physical_pointer_points_to_keeps_its_layout(self):
        self.compile("link", "#extension GL_EXT_buffer_reference : require\n" + OUT + """
            layout(buffer_reference) buffer Node { uint values[2]; };
            layout(push_constant) uniform Start { Node first; };
            void main() { result[0] = first.values[1]; }""")
        listing = self.reduce("PhysicalStorageBuffer %[N_][os]", "OpTypeStruct %_arr",
                              source="link.spv")
        self.assertRegex(listing, "(?=.*Offset)(?=.*ArrayStride)")

    def test_physical_addressing_goes_with_the_last_such_pointer(self):
        self.compile("link", "#extension GL_EXT_buffer_reference : require\n" + OUT + """
            layout(buffer_reference) buffer Node { uint value; };
            layout(push_constant) uniform Start { Node first; };
            void main() { result[0] = first.value * 3; }""")
        self.assertNotIn("Physical", self.reduce("OpIMul", source="link.spv"))

    def test_an_explicit_sample_keeps_its_level(self):
        self.compile("sample", OUT + """layout(binding = 1) uniform sampler2D picture;
            void main() { result[0] = uint(textureLod(picture, vec2(0.5), 1.0).x); }""")
        self.assertRegex(self.reduce("OpImageSampleExplicitLod", source="sample.spv"),
                         "OpImageSampleExplicitLod[^;]* Lod ")

    def test_matrices_in_an_array_keep_their_layout(self):
        self.compile("bones", OUT + """layout(binding = 1) uniform Bones { mat2 bone[2]; };
            void main() { result[0] = uint(bone[1][0].x); }""")
        listing = self.reduce("OpTypeStruct %_arr_mat", "OpVariable %_ptr_Uniform",
                              "Offset", source="bones.spv")
        self.assertIn("ColMajor", listing)
        self.assertIn("MatrixStride", listing)

    def test_what_the_test_needs_may_be_unused(self):
        self.assert_adds(self.reduce("OpTypeImage"), "TypeFloat TypeImage")
        self.assert_adds(self.reduce('OpName[^;]*"spare"'), "Capability Name TypeFloat Constant")
        self.assert_adds(self.reduce("OpCapability Int64", "OpSource"), "Capability Source")
        self.assertIn("OpISub", self.reduce("OpISub"))

    def test_group_keeps_only_the_targets_that_stay(self):
        self.assertRegex(self.reduce("OpGroupDecorate"), r"OpGroupDecorate( %\w+){2};")

    def test_candidates_are_valid_and_jobs_change_nothing(self):
        patterns = ("OpSwitch", "OpPhi %float", "OpFMul", "OpAtomicIAdd")
        self.reduce(*patterns, options="--jobs 1 --target-env vulkan1.0")
        self.assertEqual(len(self.seen()), self.result["testCalls"])
        self.assertLess(self.result["testCalls"], 140)
        for candidate in self.seen():
            self.tool(f"spirv-val --target-env vulkan1.0 {candidate}")
        alone = self.read("out.spv")
        self.reduce(*patterns, options="--jobs 4 --target-env vulkan1.0")
        self.assertEqual(self.read("out.spv"), alone)

    def test_result_is_a_fixed_point(self):
        first = self.reduce("OpPhi", "OpImageSample")
        self.write("again.spv", self.read("out.spv"))
        self.assertEqual(self.reduce("OpPhi", "OpImageSample", source="again.spv"), first)

    def test_wrong_result_stays_defined_and_wrong(self):
        self.compile("shifts", SHIFTS)
        self.write("optimizer.py", FAULTY_OPTIMIZER)
        self.script("miscompiled", MISCOMPILED)
        result = self.report_of("shifts.spv --keep-defined --jobs 1 -- ./miscompiled")
        self.assertLessEqual(result["instructions"], 28)
        self.assertNotIn("OpUndef", self.listing())
        self.succeed("run out.spv")
        self.tool("sh miscompiled out.spv")

    def test_keep_defined_shows_only_defined_candidates(self):
        self.compile("shifts", SHIFTS)
        self.reduce("OpSDiv", "OpLoopMerge", source="shifts.spv", options="--keep-defined --jobs 1")
        for candidate in self.seen():
            self.succeed(f"run {candidate}")

    def test_keep_defined_allows_the_order_dependence_of_the_input(self):
        self.compile("tickets", TICKETS)
        self.reduce("OpAtomicIAdd", source="tickets.spv", options="--keep-defined")
        self.assertLess(self.result["instructions"], 25)

    def test_keep_defined_runs_on_the_given_inputs(self):
        self.compile("quotient", OUT + "void main() { result[0] = 100 / result[1]; }")
        self.write("zero.json", {"buffers": [{"binding": 0, "u32": [0, 0]}]})
        self.write("five.json", {"buffers": [{"binding": 0, "u32": [0, 5]}]})
        self.refuse("reduce quotient.spv -o out.spv --keep-defined --inputs zero.json -- true")
        self.succeed("reduce quotient.spv -o out.spv --keep-defined --inputs five.json -- true")

    def test_a_built_in_seed_is_a_module_too(self):
        result = self.succeed("reduce builtin:grid_walk -o out.spv -- true")
        self.assertIn("out.spv: 10 of", result.stdout)

    def test_refusals(self):
        self.compile("division", DIVISION)
        self.refuse("reduce division.spv -o out.spv --keep-defined -- true", "division.spv",
                    "--keep-defined", "zero")
        self.refuse("reduce division.spv -o division.spv -- true", "division.spv")
        self.refuse("reduce missing.spv -o out.spv -- true", "missing.spv")
        self.refuse("reduce division.spv -o out.spv --inputs in.facts -- true", "--keep-defined")
        self.expect(1, "reduce division.spv -o out.spv -- false", "not interesting")
        self.assertNotIn("out.spv", self.files())


if __name__ == "__main__":
    unittest.main()
