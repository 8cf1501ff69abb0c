"""Outputs that are valid for spirv-val, yet break a rule or cannot be judged."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from campaigns import follow_readme
from harness import PROGRAM
from shaders import OUT, ShaderTest

LOST = "a descriptor with a varying index lacks NonUniform"
MISPLACED = "NonUniform is not on the operand that an access consumes"
STRAY = "an image or sampler is used outside the block that loads it"

INDEXING = """#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 1) uniform sampler2D pages[4];
layout(binding = 2) uniform sampler2D others[4];
layout(binding = 3) buffer Table { float entry; } tables[4];
layout(binding = 4, r32ui) uniform uimage2D counters[4];
layout(binding = 5) uniform sampler2D only[1];
layout(push_constant) uniform Push { int chosen; };
#define fetch(image) textureLod(image, vec2(0.5), 0).x
"""
FRAGMENT = INDEXING + """layout(location = 0) flat in int given;
layout(location = 0) out float colour;
int twice(int value) { return value * 2; }
void main() { %s; }"""
GEOMETRY = INDEXING + """layout(points) in; layout(points, max_vertices = 1) out;
void main() { gl_Position.x = fetch(pages[nonuniformEXT(gl_PrimitiveIDIn)]); EmitVertex(); }"""

# The load in the second block is needed there.
TWO_LOADS = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %colour
OpExecutionMode %main OriginUpperLeft
OpDecorate %page DescriptorSet 0
OpDecorate %page Binding 0
OpDecorate %colour Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampled = OpTypeSampledImage %image
%to_sampled = OpTypePointer UniformConstant %sampled
%to_vec4 = OpTypePointer Output %vec4
%page = OpVariable %to_sampled UniformConstant
%colour = OpVariable %to_vec4 Output
%one = OpConstant %float 1
%corner = OpConstantNull %vec2
%main = OpFunction %void None %function
%first = OpLabel
%101 = OpLoad %sampled %page
%a = OpImageSampleImplicitLod %vec4 %101 %corner
OpBranch %second
%second = OpLabel
%102 = OpLoad %sampled %page
%b = OpImageSampleImplicitLod %vec4 %102 %corner Bias %one
%sum = OpFAdd %vec4 %a %b
OpStore %colour %sum
OpReturn
OpFunctionEnd
"""
SHARE_LOAD = "/%102 = OpLoad/d; s/%102 /%101 /"
DROP_NON_UNIFORM = "/OpDecorate .* NonUniform/d"


class OutputRules(ShaderTest, CampaignTest):
    def editor(self, edit, condition="true"):
        """A target that runs sed on the assembly, if a command on its input succeeds."""
        return self.script("edit.sh", f"""if {condition}; then
            spirv-dis --raw-id "$1" | sed -E '{edit}' > "$2"; else cp "$1" "$2"; fi""") + " {out}"

    def failure(self, target, module="m.spv"):
        """The type and signature that `reduce` holds on to, or None."""
        process = subprocess.Popen([PROGRAM, "reduce", module, "-o", "r.spv", "--target", target],
                                   cwd=self.folder, text=True, stderr=subprocess.PIPE,
                                   stdout=subprocess.DEVNULL)
        with process:
            self.first_line = process.stderr.readline().strip()
            if "holding on to " in self.first_line:
                process.terminate()
                return self.first_line.partition("holding on to ")[2]
            self.rest = process.stderr.read()
        self.assertEqual(process.returncode, 1, self.first_line)
        self.assertIn("does not fail", self.first_line)
        return None

    def test_a_lost_non_uniform_is_a_failure_where_the_index_varies(self):
        for body in ("colour = fetch(pages[nonuniformEXT(given & 3)])",
                     "int i = twice(given & 1); colour = tables[nonuniformEXT(i)].entry",
                     "imageAtomicAdd(counters[nonuniformEXT(given & 3)], ivec2(0), 1)",
                     "colour = fetch(pages[nonuniformEXT(given & 3)]) + fetch(pages[chosen & 3])",
                     "colour = fetch(pages[nonuniformEXT(given & 3)]) + fetch(others[given & 3])"):
            with self.subTest(body):
                self.compile("m", FRAGMENT % body, "frag")
                self.assertIsNone(self.failure("cp {in} {out}"))
                self.assertEqual(self.failure(self.editor(DROP_NON_UNIFORM)),
                                 f"invalid-output: {LOST}")

    def test_also_in_a_stage_that_the_interpreter_does_not_run(self):
        self.compile("m", GEOMETRY, "geom")
        self.succeed(["reduce", "m.spv", "-o", "r.spv", "--target", self.editor(DROP_NON_UNIFORM)],
                     LOST)
        self.assertEqual(self.report("inspect r.spv")["breaches"], [])
        self.tool("sh edit.sh r.spv out.spvasm")
        self.assertEqual([row["rule"] for row in self.report("inspect out.spvasm")["breaches"]],
                         [LOST])

    def test_non_uniform_must_be_on_the_operand(self):
        self.compile("m", FRAGMENT % "colour = fetch(pages[nonuniformEXT(given & 3)])", "frag")
        assembly = subprocess.check_output(["spirv-dis", "--raw-id", "m.spv"], cwd=self.folder)
        image = assembly.decode().partition("OpImageSampleExplicitLod")[2].split()[1]
        self.assertEqual(self.failure(self.editor(f"/OpDecorate {image} NonUniform/d")),
                         f"invalid-output: {MISPLACED}")

    def test_a_needless_or_already_missing_non_uniform_is_no_failure(self):
        for body in ("colour = fetch(pages[nonuniformEXT(2)])",
                     "colour = fetch(pages[nonuniformEXT(chosen & 3)])",
                     "for (int i = 0; i < 4; i++) colour = fetch(pages[nonuniformEXT(i)])",
                     "colour = fetch(only[nonuniformEXT(given & 0)])",
                     "colour = fetch(pages[given & 3])",
                     "colour = fetch(pages[nonuniformEXT(given & 3)]) + fetch(pages[given & 1])"):
            with self.subTest(body):
                self.compile("m", FRAGMENT % body, "frag")
                self.assertIsNone(self.failure(self.editor(DROP_NON_UNIFORM)))

    def test_a_broadcast_index_needs_no_non_uniform(self):
        self.write("m.frag", "#version 450\n#extension GL_KHR_shader_subgroup_ballot : require\n" +
                   FRAGMENT % "colour = fetch(pages[subgroupBroadcastFirst(given & 3)])")
        self.tool("glslangValidator --target-env vulkan1.1 m.frag -o m.spv")
        self.assertEqual(self.report("inspect m.spv")["breaches"], [])

    def test_an_image_must_stay_in_its_block(self):
        self.assemble(TWO_LOADS, "m.spv")
        self.assertEqual(self.failure(self.editor(SHARE_LOAD)), f"invalid-output: {STRAY}")
        self.tool("sh edit.sh m.spv stray.spvasm")
        self.assertIsNone(self.failure("cp {in} {out}", "stray.spvasm"))

    def run_campaign(self, target, kind="add_variable"):
        return self.campaign("--corpus", "m.spv", "--target", target, "--variants", 3, "--seed", 1,
                             "--steps", 4, "--only", kind)

    def test_a_campaign_and_shrink_hold_on_to_a_breach(self):
        self.assemble(TWO_LOADS, "m.spv")
        target = self.editor(SHARE_LOAD, '[ "$(spirv-dis "$1" | grep -c OpVariable)" -gt 2 ]')
        (finding,) = self.run_campaign(target)["findings"]
        self.assertEqual((finding["type"], finding["signature"], finding["steps"]),
                         ("invalid-output", STRAY, 1))
        folder = self.folder / "out" / finding["path"]
        shown = follow_readme(folder, PROGRAM)
        self.assertNotEqual(shown.returncode, 0)
        self.assertIn(STRAY, shown.stdout)
        result = self.succeed(["shrink", folder / "variant.transformations", "-o", "s.spv",
                               "--target", target, "--json"])
        self.assertEqual(json.loads(result.stdout)["signature"], STRAY)

    def test_a_breach_on_the_seed_hides_no_other_failure(self):
        self.assemble(TWO_LOADS, "m.spv")
        target = self.editor(SHARE_LOAD, '[ "$(spirv-dis "$1" | grep -c OpVariable)" -le 2 ] || '
                                         'kill -ABRT $$')
        result = self.run_campaign(target)
        self.assertEqual([(entry["type"], entry["minimized"], entry["steps"])
                          for entry in result["findings"]],
                         [("invalid-output", True, 0), ("crash", True, 1)])

    def test_a_breach_on_the_seed_is_not_found_again_in_its_variants(self):
        self.assemble(TWO_LOADS, "m.spv")
        result = self.run_campaign(self.editor(SHARE_LOAD))
        (finding,) = result["findings"]
        self.assertEqual((finding["signature"], finding["steps"]), (STRAY, 0))
        self.assertLess(finding["count"], result["targets"][0]["variants"])

    def test_spirv_opt_shares_a_load(self):
        self.assemble(TWO_LOADS, "m.spv")
        self.tool("spirv-opt --redundancy-elimination m.spv -o out.spv")
        is_shared = subprocess.check_output(["spirv-dis", "out.spv"],
                                            cwd=self.folder).count(b"OpLoad") == 1
        self.assertEqual(self.failure("spirv-opt:--redundancy-elimination"),
                         f"invalid-output: {STRAY}" if is_shared else None)

    def test_an_output_that_can_no_longer_be_run_is_a_finding(self):
        source = Path(__file__).resolve().parent.parent / "oracle" / "spec_array_insert.spvasm"
        self.assemble(source.read_text(), "m.spv")
        # What spirv-opt 2023.1 does: one constituent for an array of three.
        too_short = r"s/OpCompositeInsert (%[0-9]+ %[0-9]+) .*/OpCompositeConstruct \1/"
        endless = ("s/OpReturn/OpBranch %901 %901 = OpLabel OpLoopMerge %902 %901 None "
                   "OpBranch %901 %902 = OpLabel OpUnreachable/")
        for edit, reason in ((too_short, "malformed"), (endless, "has not ended")):
            with self.subTest(reason):
                self.assertEqual(self.failure(self.editor(edit)), "wrong-result: wrong result")
                shutil.rmtree(self.folder / "out", ignore_errors=True)
                target = self.editor(edit, '! cmp -s "$1" m.spv')
                (finding,) = self.run_campaign(target)["findings"]
                self.assertEqual(finding["type"], "wrong-result")
                self.assertIn(reason, finding["actual"])
                self.assert_has_outputs(f"{finding['path']}/bug.spv")

    def assert_has_outputs(self, module):
        self.assertTrue(self.report(f"run {module}")["entryPoints"][0]["outputs"])

    def test_an_output_without_a_verdict_is_counted(self):
        self.compile("m", OUT + "void main() { result[0] = 7; }")
        target = self.editor(
            's/OpCapability Shader/& OpCapability ShaderClockKHR '
            'OpExtension "SPV_KHR_shader_clock"/; '
            r's/(%[0-9]+) = OpTypeInt 32 0/& %900 = OpTypeVector \1 2 %901 = OpConstant \1 3/; '
            's/OpReturn/%902 = OpReadClockKHR %900 %901 &/')
        self.assertIsNone(self.failure(target))
        self.assertIn("its results were not compared, since the interpreter reaches no", self.rest)
        result = self.run_campaign(target, "split_block")
        self.assert_nothing_in(result, "findings", "seedFailures")
        (entry,) = result["unsupported"]
        self.assertEqual(entry["type"], "not-compared")
        self.assertGreaterEqual(entry["count"], 3)
        self.assertIn("OpReadClockKHR", entry["actual"])


if __name__ == "__main__":
    unittest.main()
