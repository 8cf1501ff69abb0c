"""The search for inputs, NAME.inputs.json, and findings that need their inputs."""

import json
import os
import shutil
import subprocess
import sys
import unittest

from campaign_harness import COPY, CampaignTest
from harness import PROGRAM
from shaders import FOUR, INDEX, OUT, SCALED, SCALED_FACTS, TICKETS, ShaderTest

PARAMETERS = "layout(binding = 1) uniform Parameters { uint mode; uint table[1]; };\n"
# Derived parameters are from 1 to 3.
HIDDEN = OUT + PARAMETERS + "void main() { result[0] = 7; if (mode == 77) result[1] = 123456; }"
NEEDS_ZERO = OUT + PARAMETERS + "void main() { result[0] = table[mode] + 123456; }"
SPECIALIZED = OUT + """layout(constant_id = 3) const bool other = false;
layout(constant_id = 4) const int size = 2;
void main() { uint a[size]; a[1] = 5; result[0] = a[1]; if (other) result[1] = 9; }"""
MISCOMPILER = """import struct, sys
old, new = struct.pack("<I", 123456), struct.pack("<I", 123457)
open(sys.argv[2], "wb").write(open(sys.argv[1], "rb").read().replace(old, new))
"""
BRIEF = ["--seed", "1", "--variants", "3", "--steps", "3", "--jobs", "1"]


class InputSets(CampaignTest, ShaderTest):
    def values(self, line):
        (entry,) = self.report(line)["entryPoints"]
        return [output["value"] for output in entry["outputs"]]

    def miscompiler(self):
        self.write("tool.py", MISCOMPILER)
        return f"tool={sys.executable} -S {self.folder}/tool.py {{in}} {{out}}"

    def test_the_search_makes_a_seed_defined_and_is_repeatable(self):
        self.compile("s", NEEDS_ZERO)
        self.expect(1, "run s.spv")
        found = self.values("run s.spv --search-inputs a.json")
        self.assertEqual(self.values("run s.spv --inputs a.json"), found)
        self.succeed("run s.spv --search-inputs b.json", "1 of 1 blocks, against 0")
        self.assertEqual(self.read("a.json"), self.read("b.json"))
        self.refuse("run s.spv --search-inputs s.spv", "would replace the input")

    def test_a_filter_is_run_away_from_the_edges_of_its_image(self):
        self.compile("s", """layout(local_size_x = 16, local_size_y = 16) in;
            layout(binding = 0, r32ui) uniform readonly uimage2D source;
            layout(binding = 1, r32ui) uniform writeonly uimage2D sums;
            void main() { ivec2 at = ivec2(gl_GlobalInvocationID);
              imageStore(sums, at, imageLoad(source, at - 1) + imageLoad(source, at + 1)); }""")
        self.expect(1, "run s.spv")
        expected = self.values("run s.spv --search-inputs s.inputs.json")
        self.assertEqual(json.loads(self.read("s.inputs.json"))["firstWorkgroup"][:2], [1, 1])
        (entry,) = self.answer(0, "run s.spv --on vulkan", env=self.lavapipe())["entryPoints"]
        # A driver lists only what has changed.
        changed = [output["value"] for output in entry["outputs"]]
        self.assertGreater(len(changed), 200)
        remaining = iter(expected)
        self.assertTrue(all(value in remaining for value in changed))

    def test_the_search_keeps_what_the_user_and_facts_say(self):
        self.compile("s", HIDDEN)
        self.write("s.inputs.json", {"buffers": [{"binding": 0, "u32": [1, 2, 3]}], "seed": 9})
        self.assertEqual(self.values("run s.spv --search-inputs a.json"), [7, 123456])
        self.assertEqual(json.loads(self.read("a.json"))["seed"], 9)
        self.write("s.inputs.json", {"buffers": [{"binding": 1, "u32": [5]}]})
        self.assertEqual(self.values("run s.spv --search-inputs a.json"), [7])
        self.compile("f", SCALED)
        self.write("f.facts", SCALED_FACTS)
        self.assertEqual(self.values("run f.spv --search-inputs a.json"), [42007])

    def test_a_specialization_constant_that_is_a_length_is_left_alone(self):
        self.compile("s", SPECIALIZED)
        self.assertEqual(self.values("run s.spv --search-inputs a.json"), [5, 9])
        self.assertEqual(json.loads(self.read("a.json"))["specConstants"], {"3": 1})

    def test_a_tool_may_freeze_specialization_constants(self):
        if not shutil.which("spirv-opt"):
            self.skipTest("spirv-opt is not installed")
        self.compile("s", SPECIALIZED)
        result = self.campaign("--corpus", "s.spv", *BRIEF,
                               "--target", "spirv-opt --freeze-spec-const {in} -o {out}")
        self.assert_nothing_in(result, "findings")

    def test_no_set_is_sought_that_hides_a_dependence_on_order(self):
        self.compile("s", TICKETS)
        self.succeed("run s.spv --search-inputs a.json")
        self.assertEqual(self.read("a.json"), b"{}\n")

    def test_ranges_of_derived_values(self):
        self.compile("s", FOUR + INDEX + """layout(binding = 0) buffer Out { int a[4]; float b[4];
            int n; int rest[]; }; layout(binding = 1) uniform U { int p; };
            void main() { a[i] += p; b[i] *= 2; if (i == 0) n = rest.length(); }""")
        self.write("s.inputs.json", {"parameters": [-100], "data": [[4, 5]], "floats": [-0.25],
                                     "arrayLength": 9})
        values = self.values("run s.spv")
        self.assertLessEqual(set(values[:4]), {-96, -95})
        self.assertEqual(values[4:], [-0.5] * 4 + [9])
        for bad, message in (({"data": [[2, 1]]}, "data[0]: the range ends before"),
                             ({"parameters": [0.5]}, "parameters[0]: expected a whole number"),
                             ({"floats": []}, "floats: expected an array of 1 to 8")):
            self.write("s.inputs.json", bad)
            self.refuse("run s.spv", f"s.inputs.json: {message}")
        self.write("other.json", "{}")
        self.succeed("run s.spv --inputs other.json")

    def test_a_seed_with_a_bad_file_is_not_run_and_the_file_is_no_seed(self):
        (self.folder / "seeds").mkdir()
        for stem, binding in (("good", 1), ("bad", 5)):
            self.compile(stem, HIDDEN)
            self.write(f"seeds/{stem}.spv", self.read(f"{stem}.spv"))
            self.write(f"seeds/{stem}.inputs.json", {"buffers": [{"binding": binding, "u32": [1]}]})
        result = self.campaign("--corpus", "seeds", "--target", COPY, *BRIEF)
        self.assertIn("seeds/bad.inputs.json: buffers[0]: there is no buffer", result["log"])
        self.assertNotIn("good.inputs.json", result["log"])
        self.assertEqual(result["targets"][0]["seeds"]["compared"], 1)

    def test_a_finding_keeps_the_set_that_shows_it(self):
        self.compile("s", HIDDEN)
        target = self.miscompiler()
        (finding,) = self.campaign("--corpus", "s.spv", "--target", target, *BRIEF,
                                   "--minimize-time", "0.2s")["findings"]
        self.assertEqual(finding["type"], "wrong-result")
        (folder,) = (self.folder / "out" / "findings").iterdir()
        self.assertEqual(self.values(f"run {folder}/variant.transformations"), [7, 123456])
        self.assertIn(123456, self.values(f"run {folder}/bug.spv"))
        shutil.copy(folder / "bug.spv", self.folder)
        command = json.loads((folder / "finding.json").read_text())["command"].split(" && ", 1)[1]
        shown = subprocess.run(command, shell=True, cwd=self.folder, capture_output=True, text=True,
                               env={"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}, check=False)
        self.assertIn("123456 vs 123457", shown.stdout, shown.stderr)

    def test_shrink_searches_unless_it_is_given_inputs(self):
        self.compile("s", HIDDEN)
        self.succeed("fuzz s.spv -o v.spv --seed 1 --steps 2 --only add_dead_block")
        shrink = ["shrink", "v.transformations", "-o", "small.spv", "--target", self.miscompiler()]
        self.write("derived.json", "{}")
        self.expect(1, [*shrink, "--inputs", "derived.json"], "does not fail")
        self.expect(0, shrink, "wrong-result")
        self.assertEqual(self.values("run small.spv"), [7, 123456])


if __name__ == "__main__":
    unittest.main()
