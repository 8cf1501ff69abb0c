"""A finding names the guilty pass, shares a cause with its like, and can be sent as it is."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

from campaigns import follow_readme
from harness import PROGRAM
from nightly_harness import ALL_PASSES, NightlyTest

CASES = Path(__file__).resolve().parent.parent / "cases" / "bugs"


def file_of(finding, name):
    return Path(finding["path"], name).read_text()


class Blame(NightlyTest):
    def test_a_crash_is_reduced_on_the_input_that_an_earlier_pass_made(self):
        (finding,) = self.hunt(self.build(), "less")["findings"]
        self.assertEqual((finding["pass"], finding["recipe"], finding["byDefault"]),
                         ("--fold", "--commute --fold", "yes"))
        self.assertIn("OpSGreaterThan", file_of(finding, "bug.spvasm"))
        readme = file_of(finding, "README.md")
        self.assertTrue(readme.startswith("# spirv-opt --fold crashes on OpSGreaterThan: SIGSEGV"))
        self.assertIn("Plain `-O` shows it too", readme)
        self.assertNotIn("--commute", readme)

    def test_a_crash_on_what_an_earlier_pass_broke_is_laid_on_that(self):
        (finding,) = self.hunt(self.build(), "product")["findings"]
        self.assertEqual((finding["type"], finding["pass"], finding["byDefault"]),
                         ("crash", "--retype", "no"))
        readme = file_of(finding, "README.md")
        self.assertTrue(readme.startswith("# spirv-opt --retype gives invalid output"))
        self.assertRegex(readme, r"\n- (%\d+) = OpIMul %\d+ .*\n\+ \1 = OpIMul \1 ")
        self.assertIn("first showed in a later pass", readme)
        self.assertNotIn("--walk", readme)

    def test_minimizing_goes_on_from_the_pass_s_own_input_in_a_later_run(self):
        program = self.build()
        (finding,) = self.hunt(program, "product", "--no-minimize")["findings"]
        self.assertIsNone(finding["pass"])
        (finding,) = self.hunt(program, "product")["findings"]
        self.assertEqual((finding["pass"], finding["minimized"]), ("--retype", True))

    def test_reduce_names_the_pass_and_keeps_only_that(self):
        target = f"spirv-opt:{ALL_PASSES}@{self.build()}"
        for seed, kind, guilty in [("less", "crash", "--fold"), ("difference", "wrong-result",
                                   "--order"), ("product", "invalid-output", "--retype")]:
            with self.subTest(seed):
                result = json.loads(self.succeed(["reduce", f"{seed}.spvasm", "-o", "small.spv",
                                                  "--target", target, "--json"]).stdout)
                self.assertEqual((result["type"], result["pass"], result["recipe"]),
                                 (kind, guilty, guilty))

    def test_the_two_reports_that_misled(self):
        validator = os.environ.get("SPVMORPH_CURRENT_SPIRV_VAL")
        if not validator:
            self.skipTest("there is no current SPIRV-Tools")
        program = Path(validator).with_name("spirv-opt")
        for name, recipe, guilty in [
                ("merge_blocks", "--merge-blocks --eliminate-dead-branches --ccp",
                 "--merge-blocks"),
                ("unroll_not_fold", "--loop-unroll --eliminate-dead-branches --ccp",
                 "--loop-unroll")]:
            with self.subTest(name):
                done = self.launch(["reduce", CASES / f"{name}.spvasm", "-o", "small.spv", "--json",
                                    "--target", f"spirv-opt:{recipe}@{program}"])
                if done.returncode == 1:
                    self.skipTest("this spirv-opt has the bug no more")
                result = json.loads(done.stdout)
                self.assertEqual((result["type"], result["pass"], result["recipe"]),
                                 ("invalid-output", guilty, guilty))


class Causes(NightlyTest):
    def test_wording_does_not_split_a_cause_and_the_worst_comes_first(self):
        result = self.hunt(self.build(), "xor xor_fragment product less difference")
        found = self.by_seed(result)
        self.assertNotEqual(found["xor"]["signature"], found["xor_fragment"]["signature"])
        self.assertEqual([cause["cause"] for cause in result["causes"]],
                         [found[seed]["cause"] for seed in "difference less product xor".split()])
        self.assertEqual(set(result["causes"][-1]["findings"]),
                         {found["xor"]["name"], found["xor_fragment"]["name"]})
        table = self.succeed("report out").stdout
        self.assertIn("4 probable causes", table)
        self.assertEqual(len(re.findall(r"^ +\d+  spirv-opt ", table, re.M)), 4)
        for finding in result["findings"]:
            self.assertIn(Path(finding["path"]).name, table)

    def test_two_bugs_of_one_pass_stay_apart_and_so_do_findings_that_are_not_minimized(self):
        program = self.build(NOVEL=1)
        self.assertEqual(len(self.hunt(program, "xor not")["causes"]), 2)
        self.assertEqual(len(self.hunt(program, "xor xor_fragment", "--no-minimize",
                                       folder="raw")["causes"]), 2)


class Readmes(NightlyTest):
    def test_each_is_short_has_no_local_path_and_shows_its_failure(self):
        program = self.build()
        for finding in self.hunt(program, "xor product less difference")["findings"]:
            with self.subTest(finding["title"]):
                readme = file_of(finding, "README.md")
                self.assertNotIn(self.folder.name, readme)
                self.assertNotIn("my tools", readme)
                self.assertLess(readme.count("\n"), 100)
                self.assertNotEqual(follow_readme(finding["path"], PROGRAM).returncode, 0)
                fixed = self.build("fixed", FOLD=0, RETYPE=0, ORDER=0, LOWER=0)
                shown = follow_readme(finding["path"], PROGRAM, PATH=fixed.parent)
                self.assertEqual(shown.returncode, 0)

    def test_paths_that_a_tool_prints_lose_their_folders(self):
        target = self.script("cc", "[ $(wc -c < $1) -lt 330 ] || { echo internal error: "
                                   "/home/user/src/emit.c:7: a/b, see /usr/share/doc/cc; exit 1; }")
        result = self.campaign("--corpus", self.folder / "xor.spvasm", "--target", target,
                               "--variants", 1, "--seed", 1, "--no-minimize", "--fail-on-finding",
                               status=1)
        readme = file_of(result["findings"][0], "README.md")
        self.assertIn("internal error: emit.c:7: a/b, see /usr/share/doc/cc", readme)
        self.assertIn("&& cc bug.spv", readme)
        self.assertNotRegex(readme, f"/home|{self.folder.name}")

    def test_glsl_that_does_not_compile_is_shown_at_its_error(self):
        seed = CASES.parents[2] / "findings/spirv-cross/keyword-1.spvasm"
        self.assemble(seed.read_text(), "keyword.spv")
        if not subprocess.run("spirv-cross keyword.spv -V --output k.comp && glslangValidator -V "
                              "k.comp", shell=True, cwd=self.folder, capture_output=True,
                              check=False).returncode:
            self.skipTest("this spirv-cross has the bug no more")
        result = self.campaign("--corpus", seed, "--target", "spirv-cross:glsl", "--variants", 1,
                               "--seed", 1, "--fail-on-finding", status=1)
        readme = file_of(result["findings"][0], "README.md")
        line = re.search(r"ERROR: out.glsl:(\d+):", readme)[1]
        self.assertRegex(readme, rf"\n> +{line} .* sampler ")


if __name__ == "__main__":
    unittest.main()
