"""Modules whose OpSource names a language that SPIRV-Tools does not know, and real ones."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import BUILD, TALLY, words_of

SLANG = 11
UNREGISTERED = 4000
# A compiler that knows no language after SYCL, whatever SPIRV-Tools is installed.
OLD_COMPILER = """#!/usr/bin/env python3
import os, struct, sys
data = open(sys.argv[1], "rb").read()
words, at = struct.unpack(f"<{len(data) // 4}I", data), 5
while at < len(words):
    if words[at] & 0xFFFF == 3 and words[at + 1] > 7:
        sys.exit("error: what language is this?")
    at += words[at] >> 16
os.execv(sys.argv[2], sys.argv[2:])
"""


def with_sources(*lines):
    head, _, rest = TALLY.partition("OpDecorate")
    return head + "\n".join(lines) + "\nOpDecorate" + rest


def languages_of(binary):
    words, at, languages = words_of(binary), 5, []
    while at < len(words):
        if words[at] & 0xFFFF == 3:
            languages.append(words[at + 1])
        at += words[at] >> 16
    return languages


class SourceLanguages(CampaignTest):
    def test_assembly_names_them_in_any_way(self):
        for spelling, number in (("Slang", SLANG), ("!11", SLANG), ("11", SLANG), ("WGSL", 10),
                                 ("!4000", UNREGISTERED), ("OpenCL_C", 3), ("Esperanto", 0),
                                 ("; a comment\n Slang", SLANG)):
            with self.subTest(spelling):
                binary = self.assemble(with_sources(f"OpSource {spelling} 1"), "m.spv")
                self.assertEqual(languages_of(binary), [number])

    def test_assembly_round_trip_leaves_strings_alone(self):
        text = r'"a \"\n OpSource Slang 1"'.replace(r"\n", "\n")
        binary = self.assemble(with_sources(
            f"%900 = OpString {text}", f"OpSource Slang 1 %900 {text}", "OpSource GLSL 450",
            "OpSource !4000 2"), "m.spv")
        self.assertEqual(languages_of(binary), [SLANG, 2, UNREGISTERED])
        self.assertEqual(binary.count(b"OpSource Slang 1"), 2)
        self.succeed("fuzz m.spv -o m.spvasm --seed 1 --steps 0")
        self.assertEqual(self.assemble(self.read("m.spvasm"), "again.spv"), binary)
        self.assertIn(b"OpSource GLSL 450", self.read("m.spvasm"))
        self.assertIn(b"OpSource !4000 2", self.read("m.spvasm"))

    def test_every_command_takes_them_and_variants_keep_them(self):
        for number in (SLANG, UNREGISTERED):
            with self.subTest(number):
                self.assemble(with_sources(f"OpSource !{number} 1"), "m.spv")
                self.assertEqual(
                    self.succeed("fuzz m.spv -o v.spv --seed 1 --steps 30 --donors m.spv").stderr,
                    "")
                for line in ("replay v.transformations_json -o out.spv",
                             "compat m.spv -o out.spv --seed=1 --steps=5",
                             "shrink v.transformations -o out.spv -- test -s"):
                    self.launch(line)
                    self.assertEqual(languages_of(self.read("out.spv")), [number], line)
                    (self.folder / "out.spv").unlink()
                for line in ("inspect v.spv", "inspect v.transformations", "run v.spv",
                             "normalize v.spv -o n.spv", "compare m.spv v.spv",
                             "reduce m.spv -o r.spv -- test -s"):
                    self.succeed(line)

    def old_compiler(self):
        self.write("old.py", OLD_COMPILER)
        (self.folder / "old.py").chmod(0o755)
        self.assemble(with_sources("OpSource Slang 1"), "m.spv")
        return f"./old.py {{in}} {BUILD / 'tests' / 'planted_target'} crash-a {{in}} {{out}}"

    def test_a_target_that_does_not_know_them_is_still_tested(self):
        result = self.campaign("--corpus", "m.spv", "--target", self.old_compiler(), "--variants",
                               12, "--seed", 1, "--no-minimize", "--steps", 24, "--stage", 4,
                               "--only", "add_atomic_rmw,add_dead_block,add_variable")
        self.assert_nothing_in(result, "seedFailures", "unsupported")
        (finding,) = result["findings"]
        self.assertEqual(finding["type"], "crash")
        folder = Path("out") / finding["path"]
        self.assertEqual(languages_of(self.read(folder / "variant.spv")), [SLANG])
        self.assertEqual(languages_of(self.read(folder / "bug.spv")), [0])
        self.succeed(["shrink", folder / "variant.transformations", "-o", "s.spv", "--target",
                      self.old_compiler()], "OpSource Unknown", "on to crash")

    def test_spirv_opt_is_not_blamed(self):
        if not shutil.which("spirv-opt"):
            self.skipTest("spirv-opt is not installed")
        self.assemble(with_sources("OpSource !4000 1"), "m.spv")
        self.assertNotEqual(subprocess.run(["spirv-opt", "m.spv", "-o", "o.spv"], cwd=self.folder,
                                           capture_output=True, check=False).returncode, 0)
        result = self.campaign("--corpus", "m.spv", "--target", "spirv-opt:--compact-ids",
                               "--variants", 3, "--seed", 1)
        self.assert_nothing_in(result, "findings", "seedFailures", "unsupported")
        self.assertGreaterEqual(result["targets"][0]["variants"], 3)

    def test_application_shaders_are_fuzzed(self):
        if not os.environ.get("SPVMORPH_APPS"):
            self.skipTest("SPVMORPH_APPS is not set")
        paths = sorted(Path(os.environ["SPVMORPH_APPS"]).rglob("*.spv"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path):
                self.succeed(["fuzz", path, "-o", "v.spv", "--seed", "1", "--steps", "10",
                              "--donors", path, "--validate", "final"])
                self.assertEqual(len(self.sequence("v")["transformation"]), 10)
                self.assertEqual(languages_of(self.read("v.spv")), languages_of(path.read_bytes()))


if __name__ == "__main__":
    unittest.main()
