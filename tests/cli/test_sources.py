"""GLSL and HLSL wherever a module is taken."""

import shutil
import unittest

from campaign_harness import CampaignTest
from saved_files import as_saved
from shaders import PRELUDE, SCALED, SQUARES, ShaderTest

HLSL = """RWStructuredBuffer<uint> result;
[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) { result[id.x] = 100 + id.x * id.x; }
"""
VERTEX = PRELUDE + "void main() { gl_Position = vec4(gl_VertexIndex); }\n"
FRAGMENT = PRELUDE + "layout(location = 0) out vec4 colour;\nvoid main() { colour = vec4(1); }\n"
COPY = ["--target", "cp {in} {out}", "--steps", 2, "--seed", 1, "--variants", 12]


class Sources(ShaderTest, CampaignTest):
    def values(self, line, count=4):
        (entry_point,) = self.report(f"run {line}")["entryPoints"]
        return [output["value"] for output in entry_point["outputs"][:count]]

    def module_of(self, name):
        self.succeed(f"fuzz {name} -o module.spv --seed 1 --steps 0")
        return self.read("module.spv")

    def test_each_spelling_of_a_stage_is_compiled(self):
        for name, text in {"s.comp": PRELUDE + SQUARES, "s.comp.glsl": PRELUDE + SQUARES,
                           "h.comp.hlsl": HLSL, "h.comp": HLSL}.items():
            with self.subTest(name):
                self.write(name, text)
                self.assertEqual(self.values(name), [100, 101, 104, 109])

    def test_a_sequence_needs_neither_the_source_nor_glslang(self):
        self.write("s.frag", FRAGMENT)
        self.succeed("fuzz s.frag -o v.spv --seed 1 --steps 9")
        self.succeed("compare s.frag v.spv")
        (self.folder / "s.frag").unlink()
        self.expect(0, "replay v.transformations -o again.spv", env={"PATH": str(self.folder)})
        self.assertEqual(self.read("again.spv"), self.read("v.spv"))

    def test_how_it_was_saved_makes_no_difference(self):
        for name, text in (("s.comp", PRELUDE + "#define ONE \\\n 1\n" + SQUARES + " // é\n"),
                           ("h.comp", HLSL)):
            self.write(name, text)
            clean = self.module_of(name)
            for way, contents in as_saved(text).items():
                with self.subTest(name=name, way=way):
                    self.write(name, contents)
                    self.assertEqual(self.module_of(name), clean)

    def test_the_target_environment_sets_the_version(self):
        self.write("s.frag", FRAGMENT)
        self.assertEqual(self.module_of("s.frag")[4:8], bytes([0, 5, 1, 0]))
        self.assertEqual(self.module_of("s.frag --target-env vulkan1.0")[4:8], bytes([0, 0, 1, 0]))

    def test_includes_are_sought_beside_the_source(self):
        (self.folder / "a b").mkdir()
        self.write("a b/body.h", SQUARES + "\n")
        self.write("a b/s.comp", PRELUDE + "#extension GL_GOOGLE_include_directive : require\n"
                                           '#include "body.h"\n')
        self.assertIn("109", self.succeed(["run", "a b/s.comp"]).stdout)

    def test_inputs_lie_beside_it(self):
        self.write("s.comp", PRELUDE + SCALED)
        for name, factor in (("s.inputs.json", 3), ("s.comp.inputs.json", 5)):
            self.write(name, {"buffers": [{"binding": 1, "u32": [0, factor]}]})
            self.assertEqual(self.values("s.comp", 1), [factor * 1000 + 7])

    def test_an_error_shows_glslangs_message_at_the_users_line(self):
        self.write("s.frag", FRAGMENT.replace("vec4(1)", "missing"))
        self.refuse("fuzz s.frag -o v.spv", "s.frag:4: 'missing' : undeclared identifier")
        self.write("s.frag", FRAGMENT.split("\n", 1)[1])
        self.refuse("inspect s.frag", "with no #version, it is taken for HLSL")
        self.write("s.frag", "")
        self.refuse("inspect s.frag", "the file is empty")

    def test_without_glslang_it_says_so(self):
        self.write("s.frag", FRAGMENT)
        self.refuse("inspect s.frag", "glslang is not installed", env={"PATH": str(self.folder)})

    def test_a_module_under_a_stages_name_stays_a_module(self):
        self.write("tally.comp", self.read("in.spvasm"))
        binary = self.module_of("tally.comp")
        self.write("tally.comp", binary)
        self.assertEqual(self.module_of("tally.comp"), binary)

    def test_a_source_beside_its_module_counts_once(self):
        (self.folder / "corpus").mkdir()
        for stem, twin in (("a", "a.frag.spv"), ("b", "b_frag.spv"), ("c", "c.spv")):
            self.write(f"corpus/{stem}.frag", FRAGMENT.replace("(1)", f"({ord(stem)})"))
            self.tool(f"glslangValidator -V corpus/{stem}.frag -o corpus/{twin}")
        self.write("corpus/c.vert", VERTEX)
        seeds = self.campaign("--corpus", "corpus", *COPY)["seeds"]
        self.assertEqual(sorted(seed["name"].rpartition("/")[2] for seed in seeds),
                         ["a.frag.spv", "b_frag.spv", "c.spv", "c.vert"])

    def test_skipped_files_make_one_line(self):
        (self.folder / "corpus").mkdir()
        shutil.copy(self.folder / "in.spvasm", self.folder / "corpus")
        for number in range(30):
            self.write(f"corpus/{number}.txt", "notes")
        self.write("corpus/broken.frag", FRAGMENT + "}")
        log = self.campaign("--corpus", "corpus", *COPY)["log"]
        (line,) = [line for line in log.splitlines() if "skip" in line]
        self.assertIn("broken.frag:5:", line)
        self.assertIn("and 30 other files", line)


if __name__ == "__main__":
    unittest.main()
