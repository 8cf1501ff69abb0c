"""Reducing a wrong result must leave a real bug, and no new undefined value or race."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import PROGRAM
from shaders import FOUR, OUT, ShaderTest

CASES = Path(__file__).resolve().parent.parent / "reduce"
UNROLL = 'spirv-opt --loop-unroll "$1" -o "$2"'
ROUND_TRIP = ('spirv-cross -V "$1" --output "$2.comp" && '
              'glslangValidator --quiet --target-env vulkan1.2 "$2.comp" -o "$2"')
WORKGROUP_ACQUIRE_RELEASE = 264


class SoundReduction(ShaderTest, CampaignTest):
    def listing(self, name):
        return subprocess.check_output(["spirv-dis", name], cwd=self.folder, text=True)

    def reduce_with_tool(self, case, target):
        """Leaves r.spv."""
        result = subprocess.run([PROGRAM, "reduce", CASES / f"{case}.spvasm", "-o", "r.spv",
                                 "--target", target, "--jobs", "1"], cwd=self.folder, text=True,
                                capture_output=True, timeout=280, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("type: wrong-result", result.stdout)

    def minimize_in_campaign(self, seed, tool):
        """The path of the reduced module. The target spares the seed, so that its variants fail."""
        target = self.script("tool.sh", f"""if cmp -s "$1" {seed}; then cp "$1" "$2"
                                            else {tool}; fi""") + " {out}"
        (finding,) = self.campaign("--corpus", seed, "--target", target, "--variants", 1, "--seed",
                                   1, "--steps", 2, "--only", "add_variable",
                                   "--minimize-time", "4m")["findings"]
        self.assertEqual(finding["type"], "wrong-result")
        self.assertTrue(json.loads(self.read(f"{finding['path']}/finding.json"))["reduced"])
        return f"{finding['path']}/bug.spv"

    def assert_defined_with_outputs(self, name):
        (entry_point,) = self.report(f"run {name}")["entryPoints"]
        self.assertTrue(entry_point["outputs"])
        self.assertNotIn("OpUndef", self.listing(name))

    def assert_free_of_races(self, name):
        self.assert_defined_with_outputs(name)
        listing = self.listing(name)
        for semantics in re.findall(r"OpControlBarrier \S+ \S+ (\S+)", listing):
            self.assertRegex(semantics, f"^%u?int_{WORKGROUP_ACQUIRE_RELEASE}$")

    def test_the_result_is_free_of_races(self):
        self.assemble((CASES / "reduces_to_a_race.spvasm").read_text(), "seed.spv")
        self.tool("spirv-opt --loop-unroll seed.spv -o unrolled.spv")
        if self.launch("compare seed.spv unrolled.spv").returncode == 0:
            self.skipTest("this spirv-opt does not have the bug")
        self.reduce_with_tool("reduces_to_a_race", "spirv-opt:--loop-unroll")
        self.assert_free_of_races("r.spv")
        self.assert_free_of_races(self.minimize_in_campaign("seed.spv", UNROLL))

    def assert_spoils_an_output(self, name):
        self.assert_defined_with_outputs(name)
        glsl = subprocess.check_output(["spirv-cross", "-V", name], cwd=self.folder, text=True)
        (array,) = re.findall(r"inout \w+ (\w+)\[", glsl)
        self.assertRegex(glsl, r"shared \w+ \w+\[")
        self.assertRegex(glsl, rf"[,=] {array}\[", "nothing reads the array")

    def test_the_difference_stays_in_an_output(self):
        self.assemble((CASES / "reduces_to_no_bug.spvasm").read_text(), "seed.spv")
        self.tool("spirv-cross -V seed.spv --output seed.comp")
        self.tool("glslangValidator --target-env vulkan1.2 seed.comp -o back.spv")
        if b"inout" not in self.read("seed.comp"):
            self.skipTest("this spirv-cross does not have the bug")
        self.reduce_with_tool("reduces_to_no_bug", "spirv-cross:glsl")
        self.assert_spoils_an_output("r.spv")
        # glslang is slow, and from here it is still a short way to a module without outputs.
        self.assert_spoils_an_output(self.minimize_in_campaign("r.spv", ROUND_TRIP))

    def keep(self, source, *patterns):
        """The listing of the smallest defined module that matches each pattern."""
        self.compile("m", source)
        self.script("test.sh", "\n".join(["set -e", *(
            f"spirv-dis \"$1\" | tr '\\n' ' ' | grep -Eq '{pattern}'" for pattern in patterns)]))
        self.succeed("reduce m.spv -o r.spv --keep-defined --jobs 1 -- ./test.sh")
        return self.listing("r.spv")

    def test_a_value_that_nothing_uses_stays_defined(self):
        source = OUT + "void main() { uint v[2]; v[0] = 3; v[1] = 4; result[0] = v[1]; }"
        listing = self.keep(source, "OpVariable [^ ]* Function +%[^ ]* = OpAccessChain", "OpLoad")
        self.assertRegex(listing, "OpStore|OpVariable .* (Function|Private) %")

    def test_a_load_that_never_runs_keeps_its_store(self):
        listing = self.keep(FOUR + OUT + """shared uint s;
            void main() { if (result[0] == result[0] + 1) { s = 5; result[1] = s; } }""",
                            "OpBranchConditional.*OpLoad", "OpVariable [^ ]* Workgroup",
                            r"(%[^ ]*) = OpVariable [^ ]* Workgroup.*OpLoad [^ ]* \1 ")
        self.assertIn("OpStore", listing)

    def test_ordering_is_kept_although_no_run_needs_it(self):
        listing = self.keep("""layout(binding = 0) coherent buffer Out { uint result; };
            void main() { result = 1; barrier(); }""", "OpControlBarrier", "BufferBlock.*OpStore",
                            "OpAccessChain [^ ]*Uniform")
        self.assertIn(f"_{WORKGROUP_ACQUIRE_RELEASE}\n", listing)
        self.assertIn("Coherent", listing)

    def test_arguments_do_not_come_to_alias(self):
        listing = self.keep(OUT + """void swap(inout uint a, inout uint b) { a ^= b; b ^= a; }
            void main() { uint a = 1, b = 2; swap(a, b); result[0] = a; }""",
                            "OpFunctionParameter.*OpFunctionParameter", "OpFunctionCall",
                            "OpTypeFunction [^ ]* %_ptr[^ ]* %_ptr")
        first, second = re.search(r"OpFunctionCall \S+ \S+ (\S+) (\S+)", listing).groups()
        self.assertNotEqual(first, second)


if __name__ == "__main__":
    unittest.main()
