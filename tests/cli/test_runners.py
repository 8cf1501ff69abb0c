"""Command lines with {inputs} and {results}, whose outputs are judged as a driver's are."""

import json
import os
import shlex
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from campaigns import follow_readme
from harness import BUILD, PROGRAM
from saved_files import as_saved
from shaders import DENORMALS, DIVISION, FOUR, INDEX, OUT, PRELUDE, SCALED, SQUARES, ShaderTest

EXAMPLE = BUILD / "tests" / "vulkan_runner"
BRIEF = ["--seed", 1, "--steps", 4, "--validate", "final", "--jobs", 1]
RUN = f'{shlex.quote(str(PROGRAM))} run "$1" --inputs "$2" --results "$3" --quiet'
DECLINING = """if grep -q compileOnly "$2"; then echo {}; else echo '{"unsupported": "no GPU"}'
fi > "$3" """
MIXED = FOUR + INDEX + OUT + """void main() {
  uint sum = 0;
  for (uint j = 0; j <= i; j++) sum += result[i] ^ (j + 5);
  result[i] = sum;
}"""
FRAGMENT = """layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
void main() {
  if (gl_FragCoord.x < 12) discard;
  colour = texelFetch(picture, ivec2(gl_FragCoord.xy) & 1, 0) + place.xyxy;
}"""
VERTEX = """layout(location = 1) in vec4 corner;
void main() { gl_Position = corner * 2; }"""


class Files(ShaderTest):
    def export(self, name, source, options=""):
        self.write(name, PRELUDE + source)
        self.succeed(f"export {name} -o run.json {options}")
        return json.loads(self.read("run.json"))

    def results(self, name):
        self.succeed(f"run {name} --inputs run.json --results results.json")
        return json.loads(self.read("results.json"))

    def check(self, name, results, status, *messages):
        self.write("results.json", results)
        return self.expect(status, f"run {name} --inputs run.json --check-results results.json",
                           *messages)

    def test_every_input_is_spelt_out(self):
        self.write("given.json", {"dispatch": [2, 1, 1], "specConstants": {"7": -2}, "buffers": [
            {"binding": 0, "u32": [0]}, {"binding": 1, "u32": [1, 258]}]})
        source = SCALED.replace("result[0] =", "if (gl_WorkGroupID.x == 0) result[0] = k +")
        inputs = self.export("s.comp", "layout(constant_id = 7) const int k = 1;\n" + source,
                             "--inputs given.json")
        del inputs["derivedFrom"]
        self.assertEqual(inputs, {
            "format": 1, "entryPoint": "main", "stage": "GLCompute", "dispatch": [2, 1, 1],
            "requires": {"vulkan": "1.2"},
            "specConstants": [{"id": 7, "type": "i32", "u8": [254, 255, 255, 255]}],
            "buffers": [{"set": 0, "binding": 0, "element": 0, "kind": "storage", "unsized": True,
                         "u8": [0, 0, 0, 0]},
                        {"set": 0, "binding": 1, "element": 0, "kind": "uniform", "unsized": False,
                         "u8": [1, 0, 0, 0, 2, 1, 0, 0]}]})
        self.assertEqual(self.results("s.comp")["buffers"][0]["u8"],
                         list((258005).to_bytes(4, "little")))
        self.check("s.comp", {"buffers": [{"binding": 0, "u32": [258005]}]}, 0)
        wrong = self.check("s.comp", {"buffers": [{"binding": 0, "u32": [258006]}]}, 1)
        self.assertIn("258005", wrong.stdout + wrong.stderr)

    def test_what_vulkan_does_not_promise_is_required(self):
        inputs = self.export("s.comp", """#extension GL_KHR_shader_subgroup_clustered : require
            #extension GL_EXT_shader_subgroup_extended_types_int16 : require
            layout(local_size_x = 256) in;
            shared uint large[5000];""" + OUT + """void main() {
              large[gl_LocalInvocationIndex] = uint(subgroupClusteredAdd(int16_t(1), 2));
            }""")
        self.assertEqual(inputs["requires"], {
            "vulkan": "1.2", "features": ["shaderInt16", "shaderSubgroupExtendedTypes"],
            "subgroupOperations": ["basic", "clustered"],
            "limits": [{"name": "maxComputeWorkGroupSize[0]", "least": 256},
                       {"name": "maxComputeWorkGroupInvocations", "least": 256},
                       {"name": "maxComputeSharedMemorySize", "least": 20000}]})
        self.write("s.spvasm", DENORMALS)
        self.succeed("export s.spvasm -o run.json")
        self.assertEqual(json.loads(self.read("run.json"))["requires"]["floatControls"],
                         ["shaderDenormPreserveFloat32"])

    def test_each_stage_makes_the_round_trip_and_a_changed_byte_shows(self):
        for name, source, key in (("s.comp", SQUARES, "buffers"), ("s.vert", VERTEX, "outputs"),
                                  ("s.frag", FRAGMENT, "outputs")):
            with self.subTest(name):
                self.export(name, source)
                results = self.results(name)
                self.check(name, results, 0)
                results[key][0]["u8"][31] ^= 0x20
                self.check(name, results, 1)

    def test_fragments_are_listed_row_by_row(self):
        left, _, width, height = self.export("s.frag", FRAGMENT)["pixels"]
        results = self.results("s.frag")
        self.assertEqual(sorted(results["discarded"]),
                         [pixel for pixel in range(width * height) if left + pixel % width < 12])
        self.check("s.frag", {**results, "discarded": results["discarded"][1:]}, 1)

    def test_how_results_were_saved_makes_no_difference(self):
        self.export("s.comp", SQUARES)
        text = json.dumps(self.results("s.comp"), indent=1) + "\n"
        for way, contents in as_saved(text).items():
            with self.subTest(way):
                self.check("s.comp", contents, 0)
                self.check("s.comp", as_saved(text.replace(" 104,", " 105,"))[way], 1)

    def test_unusable_results_get_their_cause(self):
        self.export("s.comp", SQUARES)
        (buffer,) = self.results("s.comp")["buffers"]
        for results, message in (
                ("", "the file is empty"), ("Segmentation fault", "it is not JSON"),
                ("[]", "expected an object"), ("{}", "buffers: an entry is missing"),
                ({"buffers": [buffer, buffer]}, "given twice"),
                ({"buffers": [{"binding": 0}]}, "there is no data"),
                ({"buffers": [{"binding": 0, "u8": [1]}]}, "too few bytes: 1, for"),
                ({"buffers": [{"binding": 0, "u8": [256]}]}, "u8[0]"),
                ({"unsupported": True}, "unsupported: expected a reason")):
            with self.subTest(message):
                self.check("s.comp", results, 2, "results.json", message)

    def test_inputs_for_another_module_are_refused(self):
        self.export("s.comp", SQUARES)
        self.write("other.comp", PRELUDE + SCALED)
        self.refuse("run other.comp --inputs run.json --results r.json", "for another module")


class Campaigns(ShaderTest, CampaignTest):
    def setUp(self):
        super().setUp()
        self.write("s.comp", PRELUDE + MIXED)

    def run_on(self, script, *arguments, **options):
        runner = self.script("runner", script) + " {inputs} {results}"
        return self.campaign("--corpus", "s.comp", *BRIEF, "--variants", 3, "--target", runner,
                             *arguments, **options)

    def test_a_faithful_runner_is_compared_and_gives_nothing(self):
        self.write("s.frag", PRELUDE + FRAGMENT)
        self.write("s.vert", PRELUDE + VERTEX)
        result = self.run_on(RUN, "--corpus", "s.frag", "--corpus", "s.vert", "--variants", 24)
        self.assertEqual(result["targets"][0]["seeds"], {"loaded": 3, "tested": 3, "compared": 3})
        self.assert_nothing_in(result, "findings", "unconfirmed")

    def test_the_manuals_script_reaches_a_driver_on_another_machine(self):
        page = (Path(__file__).resolve().parents[2] / "docs" / "runners.md").read_text()
        script = page.partition("#!/bin/sh\n")[2].partition("```")[0]
        (self.folder / "far").mkdir()
        self.script("ssh", f'shift; cd {self.folder}/far && exec sh -c "$*"')
        path = f"{self.folder}:{BUILD}:{os.environ['PATH']}"
        result = self.run_on(script, env={**self.lavapipe(), "PATH": path})
        self.assertEqual(result["targets"][0]["seeds"]["compared"], 1)
        self.assert_nothing_in(result, "findings")
        self.assertEqual(os.listdir(self.folder / "far"), [])

    def test_a_runner_that_lacks_everything_has_tested_nothing(self):
        result = self.run_on("""echo '{"unsupported": "no loops"}' > "$3" """, status=2)
        self.assertIn("no loops", result["log"])
        self.assert_nothing_in(result, "findings")

    def test_a_runner_that_only_compiles_has_tested_nothing(self):
        self.write("undefined.comp", PRELUDE + DIVISION)
        result = self.run_on(DECLINING, "--corpus", "undefined.comp", "--variants", 6, "--junit",
                             "junit.xml", status=2)
        self.assertIn("the runner does not run it: no GPU", result["log"].partition("error:")[2])
        self.assertIn(b"it was not tested", self.read("junit.xml"))

    def test_a_runner_that_loses_its_device_has_broken(self):
        script = f"echo >> count\nif [ $(wc -l < count) -gt 12 ]; then {DECLINING}; exit; fi\n{RUN}"
        result = self.run_on(script, "--variants", 40, status=2)
        self.assertRegex(result["log"], "(?s)runner broke: it has passed.*no GPU")

    def test_a_runner_that_never_gives_results_stops_the_campaign(self):
        for folder, script, cause in (("none", "true", "no file was written"),
                                      ("junk", 'echo done > "$3"', "it is not JSON")):
            with self.subTest(cause):
                self.assertIn(cause, self.run_on(script, "--no-minimize", folder=folder,
                                                 status=2)["log"])

    def test_failures_on_a_variant_are_findings_of_their_type(self):
        for kind, deed, signature in (
                ("invalid-output", "exit", "bad results: no file was written"),
                ("crash", """echo '{"crash": "device lost"}' > "$3"; exit 1""", "device lost"),
                ("crash", "kill -SEGV $$", "SIGSEGV"),
                ("rejected", """echo '{"rejected": "too odd"}' > "$3"; exit""", "too odd")):
            with self.subTest(deed):
                script = f'if spirv-dis "$1" | grep -q OpSwitch; then {deed}; fi\n{RUN}'
                result = self.run_on(script, "--only", "add_switch", "--no-minimize",
                                     folder=signature[:3])
                (finding,) = result["findings"]
                self.assertEqual(finding["type"], kind)
                self.assertIn(signature, finding["signature"])

    def test_placeholders_that_do_not_go_together_are_refused(self):
        for rest, message in (("{inputs} {results} {out}", "cannot go with"),
                              ("{results}", "needs {inputs}"),
                              ("{inputs} {result}", "{result} is no placeholder")):
            self.refuse(["campaign", "out", "--target", "true {in} " + rest], message)

    def test_the_example_with_a_miscompilation_gives_one_reduced_finding(self):
        faulty = {**self.lavapipe(), "VK_LAYER_PATH": str(BUILD / "tests/vulkan"),
                  "VK_INSTANCE_LAYERS": "VK_LAYER_SPVMORPH_faulty", "SPVMORPH_FAULT": "compute-xor",
                  "ASAN_OPTIONS": "detect_leaks=0"}  # It leaves its memory to the system.
        result = self.campaign("--corpus", "s.comp", *BRIEF, "--variants", 4, "--minimize-time",
                               "4m", "--target", f"{EXAMPLE} {{in}} {{inputs}} {{results}}",
                               env=faulty)
        (finding,) = result["findings"]
        self.assertEqual(finding["signature"], "wrong result on OpBitwiseXor")
        self.assertTrue(finding["minimized"])
        self.assertLess(finding["instructions"], 35)
        self.assertEqual(follow_readme(finding["path"], PROGRAM, **faulty).returncode, 1)
        healed = follow_readme(finding["path"], PROGRAM, **{**faulty, "SPVMORPH_FAULT": "none"})
        self.assertEqual(healed.returncode, 0, healed.stdout)
        self.assertIn("EXPECT", Path(finding["path"], "bug.amber").read_text())

    def test_the_example_says_what_it_lacks(self):
        large = "shared uint large[1 << 20];\n" + SQUARES.replace("100", "(large[i] = 1)")
        for name, text, lack in (("s.vert", PRELUDE + VERTEX, "this stage"),
                                 ("s.spvasm", DENORMALS, "floatControls"),
                                 ("s.comp", PRELUDE + large, "maxComputeSharedMemorySize")):
            self.write(name, text)
            self.succeed(f"fuzz {name} -o s.spv --steps 0")
            self.succeed("export s.spv -o run.json")
            subprocess.run([EXAMPLE, "s.spv", "run.json", "results.json"], cwd=self.folder,
                           env={**self.lavapipe(), "ASAN_OPTIONS": "detect_leaks=0"}, check=True)
            self.assertEqual(json.loads(self.read("results.json")), {"unsupported": lack})


if __name__ == "__main__":
    unittest.main()
