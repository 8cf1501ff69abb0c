"""`export` to Amber. `scripts/soak amber` gives such scripts to Amber itself."""

import re
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import BUILD
from shaders import (DENORMALS, DIVISION, GEOMETRY, OUT, PRELUDE, SQUARES, TICKETS, ShaderTest,
                     entry_points)

FLOATS = """layout(binding = 0) buffer Data { float x; float copy; float sine; };
void main() { copy = x; sine = sin(x); }"""
TEXTURED = """layout(location = 0) out vec4 colour;
layout(binding = 0) uniform {sampler} picture;
void main() {{ colour = textureLod(picture, {place}(0.3), 0); }}"""


class Export(ShaderTest, CampaignTest):
    def export(self, source, options="", stage="comp"):
        """Returns what it prints as JSON, and the script."""
        self.write(f"s.{stage}", PRELUDE + source)
        printed = self.report(f"export s.{stage} -o s.amber {options}")
        return printed, self.read("s.amber").decode()

    def test_integers_are_expected_exactly(self):
        printed, script = self.export(SQUARES)
        self.assertEqual((printed["exact"], printed["inexact"], printed["unchecked"]), (4, 0, 0))
        self.assertIn(f"amber {printed['flags']} FILE", script)
        self.assertIn("RUN pipeline 1 1 1\n", script)
        self.assertNotIn("TOLERANCE", script)
        self.assertRegex(script, r"\s100 101 104 109\s")

    def test_only_what_rounding_reaches_has_a_tolerance(self):
        printed, script = self.export(FLOATS)
        self.assertEqual((printed["exact"], printed["inexact"]), (1, 1))
        ((offset, tolerance),) = re.findall(r"^EXPECT \w+ IDX (\d+) TOLERANCE (\S+)", script, re.M)
        self.assertEqual(offset, "8")
        self.assertTrue(2**-11 <= float(tolerance) < 2**-9, tolerance)

    def test_what_depends_on_order_is_not_checked(self):
        printed, _ = self.export(TICKETS)
        self.assertEqual((printed["exact"], printed["unchecked"]), (1, 4))

    def test_a_subgroup_size_is_required_where_results_depend_on_it(self):
        printed, script = self.export("#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                                      + SQUARES.replace("100", "subgroupAdd(1)"))
        self.assertEqual(printed["exact"], 4)
        self.assertIn("REQUIRED_SIZE 8", script)
        barrier = Path(__file__).resolve().parents[2] / "findings/lavapipe/subgroup-barrier.spvasm"
        self.assertEqual(self.report(f"export {barrier} -o s.amber")["exact"], 1)

    def test_features_are_required(self):
        _, script = self.export(OUT + "void main() { result[0] = uint(uint64_t(result[1]) >> 3); }")
        self.assertEqual(re.findall("^DEVICE_FEATURE (.*)", script, re.M), ["shaderInt64"])
        self.write("s.spvasm", DENORMALS)
        self.succeed("export s.spvasm -o s.amber --compile-only")
        self.assertIn(b"DEVICE_PROPERTY FloatControlsProperties.shaderDenormPreserveFloat32\n",
                      self.read("s.amber"))

    def test_an_exact_double_goes_by_its_bits(self):
        _, script = self.export("layout(binding = 0) buffer Data { double x; };\n"
                                "void main() { x = 1.25; }")
        self.assertRegex(script, r"EXPECT .* EQ (0 1072955392|4608308318706860032|0x3ff40*)\b")

    def test_a_script_read_again_has_the_same_results(self):
        self.write("given.json", {"dispatch": [3, 1, 1], "specConstants": {"2": 9},
                                  "pushConstants": {"u32": [77]}})
        self.export("""layout(constant_id = 2) const uint k = 1;
            layout(push_constant) uniform Pushed { uint p; };
            layout(binding = 0) buffer Data { float f; int16_t h; uint words[]; };
            void main() { words[gl_WorkGroupID.x] += k * p + uint(h) + uint(f * 64); }""",
                    "--inputs given.json")
        direct = self.report("run s.comp --inputs given.json")
        self.assertEqual(len(direct["entryPoints"][0]["outputs"]), 3)
        self.assertEqual(self.report("run s.amber:shader"), direct)

    def test_a_fragment_shader_gets_a_vertex_shader_and_four_draws(self):
        printed, script = self.export(TEXTURED.format(sampler="sampler2D", place="vec2"),
                                      stage="frag")
        self.assertEqual(printed["exact"] + printed["inexact"], 4 * 64)
        self.assertIn("\nSHADER vertex ", script)
        self.succeed("export s.frag -o s.amber", "no data for mip levels")
        self.assertEqual(len(re.findall("^RUN .* DRAW_", script, re.M)), 4)

    def test_what_cannot_be_checked_or_expressed_is_refused(self):
        for stage, source, *messages in (
                ("comp", DIVISION, "undefined", "--compile-only"),
                ("comp", "void main() {}", "would check nothing"),
                ("geom", GEOMETRY, "no results to expect of the stage Geometry"),
                ("frag", TEXTURED.format(sampler="samplerCube", place="vec3"),
                 "Amber cannot express", "cube", "set 0, binding 0")):
            with self.subTest(messages[0]):
                self.write(f"s.{stage}", PRELUDE + source)
                self.refuse(f"export s.{stage} -o s.amber", *messages)

    def test_any_stage_and_any_inputs_do_for_compiling(self):
        for stage, source in (("comp", DIVISION), ("geom", GEOMETRY)):
            _, script = self.export(source, "--compile-only", stage)
            self.assertIn("\nRUN ", script)
            self.assertNotIn("EXPECT", script)

    def test_one_of_several_entry_points_is_chosen(self):
        self.write("two.spvasm", entry_points(a=100, b=200))
        self.refuse("export two.spvasm -o s.amber", "--entry-point")
        self.succeed("export two.spvasm -o s.amber --entry-point b")
        self.assertRegex(self.read("s.amber").decode(), r"(?s)ENTRY_POINT b\n.*EQ 200\n")

    def test_a_drivers_crash_has_a_script_and_its_command(self):
        self.compile("s", SQUARES)
        result = self.campaign(
            "--corpus", "s.spv", "--target", "vulkan-compile", "--only", "add_switch", "--steps", 2,
            "--variants", 2, "--no-minimize",
            env={**self.lavapipe(), "VK_LAYER_PATH": str(BUILD / "tests/vulkan"),
                 "VK_INSTANCE_LAYERS": "VK_LAYER_SPVMORPH_faulty", "SPVMORPH_FAULT": "switch"})
        (finding,) = result["findings"]
        self.assertIn("OpSwitch", Path(finding["path"], "bug.amber").read_text())
        self.assertRegex(Path(finding["path"], "README.md").read_text(), r"amber -d .*bug\.amber\n")


if __name__ == "__main__":
    unittest.main()
