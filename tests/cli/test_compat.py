"""spirv-fuzz's command line, as gfauto writes it."""

import json
import os
import unittest

from harness import PROGRAM, SMALLEST, TALLY, ProgramTest, kinds_of
from shaders import ShaderTest

FUZZ = "compat shader.spv -o v.spv --donors=donors.txt --fuzzer-pass-validation --seed=4294967295"
REPLAY = "compat v.spv_orig -o out.spv --replay=v.transformations --replay-validation"
SHRINK = "compat v.spv_orig -o out.spv --shrink=v.transformations"
# Interesting while the candidate, which comes after the test's own argument, has that instruction.
TEST = '#!/bin/sh\necho "$2" >> calls\nspirv-dis "$2" | grep -q "$1"\n'


class Compat(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("v.spv_orig", self.assemble(TALLY, "shader.spv"))
        self.write("shader.facts", self.read("in.facts"))
        self.write("donors.txt", "shader.spv\n")
        self.write("test.sh", TEST)
        (self.folder / "test.sh").chmod(0o755)
        self.succeed(FUZZ)

    def calls(self):
        return self.read("calls").decode().split()

    def test_fuzzing_gives_the_bytes_of_fuzz_under_either_name(self):
        self.succeed("fuzz shader.spv -o ours.spv --donors donors.txt --seed 4294967295")
        self.assertEqual(self.outputs("v"), self.outputs("ours"))
        os.symlink(PROGRAM, self.folder / "spirv-fuzz")
        self.expect(0, FUZZ.replace("compat", "").replace("v.spv", "linked.spv"),
                    program=self.folder / "spirv-fuzz")
        self.assertEqual(self.outputs("linked"), self.outputs("ours"))

    def test_an_original_brings_its_facts(self):
        self.write("v.facts", self.read("in.facts"))
        self.succeed(FUZZ.replace("shader.spv", "v.spv_orig").replace("-o v.spv", "-o again.spv"))
        self.assertEqual(self.outputs("again"), self.outputs("v"))

    def test_validator_flags_are_stored(self):
        self.succeed(f"{FUZZ} --scalar-block-layout --relax-struct-store")
        self.assertEqual(self.sequence("v")["options"]["validatorFlag"],
                         ["scalar-block-layout", "relax-struct-store"])

    def test_all_passes_tries_more_kinds(self):
        def kinds_used(flag):
            self.succeed(f"{FUZZ} --steps=600 --seed=1 {flag}")
            return set(kinds_of(self.sequence("v")))

        self.assertGreater(len(kinds_used("--enable-all-passes")), len(kinds_used("")) + 5)

    def test_the_wgsl_target_avoids_what_naga_lacks(self):
        for target, expected in (("spir-v", True), ("wgsl", False)):
            self.succeed(f"{FUZZ} -o v.spvasm --steps=200 --fuzzing-target={target}")
            text = self.read("v.spvasm").decode()
            self.assertEqual(any(opcode in text for opcode in (
                "OpSpecConstantOp", "OpIAddCarry", "OpISubBorrow", "MulExtended")), expected)

    def test_replay_ranges(self):
        steps = self.sequence("v")["transformation"]
        for count, expected in ((0, steps), (3, steps[:3]), (-1, steps[:-1]), (-1000, [])):
            self.succeed(f"{REPLAY} --replay-range={count}")
            self.assertEqual(self.sequence("out")["transformation"], expected)
        self.succeed(REPLAY)
        self.assertEqual(self.read("out.spv"), self.read("v.spv"))

    def test_shrinking_keeps_its_candidates_and_replaces_no_file(self):
        self.write("temp_0001.spv", "the user's")
        self.succeed(f"{SHRINK} --shrinker-temp-file-prefix=temp_ -- ./test.sh OpBitwiseXor")
        self.assertIn(len(self.sequence("out")["transformation"]), (1, 2))
        self.assertEqual(self.calls()[:2], ["temp_0000.spv", "temp_0002.spv"])
        self.assertEqual(self.read("temp_0000.spv"), self.read("v.spv"))
        self.assertEqual(self.read("temp_0001.spv"), b"the user's")

    def test_the_step_limit_counts_tests_after_the_first(self):
        for limit in (0, 4):
            self.write("calls", "")
            self.succeed(f"{SHRINK} --shrinker-step-limit={limit} ./test.sh OpBitwiseXor",
                         "limit on tests is reached")
            self.assertEqual(len(self.calls()), limit + 1)
            self.assertEqual(self.read("out.spv") == self.read("v.spv"), limit == 0)

    def test_the_input_and_the_test_may_stand_on_either_side_of_the_dashes(self):
        flags = "-o out.spv --shrink=v.transformations --shrinker-step-limit=0"
        for line in (f"{flags} -- v.spv_orig ./test.sh OpBitwiseXor",
                     f"v.spv_orig ./test.sh {flags} -- OpBitwiseXor"):
            self.write("calls", "")
            self.succeed(f"compat {line}")
            self.assertEqual(len(self.calls()), 1)

    def test_a_later_list_of_donors_replaces_an_earlier_one(self):
        self.succeed(FUZZ.replace("-o v.spv", "-o later.spv --donors=missing.txt"))
        self.assertEqual(self.outputs("later"), self.outputs("v"))

    def test_files_are_named_as_spirv_fuzz_names_them(self):
        self.succeed(FUZZ.replace("-o v.spv", "-o w.bin"))
        self.assertEqual(self.read("w.transformations"), self.read("v.transformations"))
        self.succeed(REPLAY.replace("out.spv", "x.bin"))
        self.assertEqual(self.read("x.transformations"), self.read("v.transformations"))

    def test_a_fact_that_cannot_hold_is_a_warning_and_changes_nothing_else(self):
        good = json.loads(self.read("in.facts"))["fact"]
        for bad in ({"blockIsDeadFact": {"blockId": 9999}},
                    {"functionIsLivesafeFact": {"functionId": 9999}},
                    {"idIsIrrelevant": {"resultId": 9999}},
                    {"pointeeValueIsIrrelevantFact": {"pointerId": 9999}},
                    {"dataSynonymFact": {"data1": {"object": 9999}, "data2": {"object": 9998}}},
                    {"constantUniformFact": {"constantWord": [1]}}, {}):
            with self.subTest(bad):
                self.write("shader.facts", {"fact": [bad, *good, bad]})
                self.refuse("fuzz shader.spv -o w.spv", "fact[0]")
                result = self.succeed(FUZZ.replace("-o v.spv", "-o w.spv"), "fact[0]",
                                      f"fact[{len(good) + 1}]")
                self.assertEqual(result.stderr.count("the fact is ignored"), 2)
                self.assertEqual(self.outputs("w"), self.outputs("v"))

    def test_neither_of_two_values_for_a_uniform_is_trusted(self):
        facts = json.loads(self.read("in.facts"))["fact"]
        others = [fact for fact in facts if "constantUniformFact" not in fact]
        uniform = next(fact for fact in facts if fact not in others)["constantUniformFact"]
        self.write("shader.facts", {"fact": [
            *facts, {"constantUniformFact": {**uniform, "constantWord": [123456]}}]})
        self.succeed(FUZZ, "another value; the fact is ignored")
        self.assertEqual([list(fact) for fact in self.sequence("v")["fact"]],
                         [list(fact) for fact in others])

    def test_replaying_and_shrinking_go_on_past_a_bad_fact(self):
        sequence = self.sequence("v")
        sequence["fact"].append({"blockIsDeadFact": {"blockId": 9999}})
        self.write("v.transformations", sequence)
        for line in (REPLAY, f"{SHRINK} --shrinker-step-limit=0 -- true"):
            self.succeed(line, "the fact is ignored")
            self.assertEqual(self.read("out.spv"), self.read("v.spv"))

    def test_a_bad_donor_is_a_warning(self):
        self.write("broken.spv", self.read("shader.spv")[:100])
        self.write("donors.txt", "missing.spv\nbroken.spv\n\nshader.spv\n")
        self.succeed(FUZZ.replace("-o v.spv", "-o w.spv"), "skipping the donor missing.spv",
                     "skipping the donor broken.spv")
        self.assertEqual(self.outputs("w"), self.outputs("v"))

    def test_refusals(self):
        self.assemble(SMALLEST, "other.spv")
        for line, message in [
            (f"{FUZZ} --force-render-red", "--force-render-red is not supported"),
            (f"{FUZZ} --repeated-pass-strategy=simple", "--repeated-pass-strategy is not supp"),
            (f"{FUZZ} --fuzzing-target=msl", "'msl' is not spir-v or wgsl"),
            (f"{FUZZ} --frobnicate=1", "has no option --frobnicate"),
            (f"{FUZZ} --seed=x", "--seed: 'x'"),
            (f"{FUZZ} --donors=", "--donors needs a value"),
            (f"{FUZZ} --replay-validation=1", "takes no value"),
            (f"{FUZZ} --scalar-block-layout=1", "--scalar-block-layout takes no value"),
            (f"{REPLAY} --replay-range=x", "--replay-range: 'x'"),
            (f"{REPLAY} --replay-range=0-0", "--replay-range: '0-0'"),
            (f"{FUZZ} extra", "only --shrink takes a test"),
            (f"{REPLAY} --donors=donors.txt", "--donors is for fuzzing"),
            (f"{REPLAY} --shrink=v.transformations", "exclude each other"),
            (REPLAY.replace("v.spv_orig", "other.spv"), "for another module"),
            (REPLAY.replace("out.spv", "v.spv"), "would replace the input"),
            (SHRINK, "needs a test"),
            (f"{SHRINK} --shrinker-step-limit=many -- true", "'many' is not a number"),
            (f"{SHRINK} --shrinker-temp-file-prefix=missing/t -- true", "missing/t0000.spv"),
            ("compat shader.spv", "the output is missing"),
            ("compat", "the input module is missing"),
        ]:
            with self.subTest(line):
                self.refuse(line, message)

    def test_help_and_version(self):
        self.assertIn("--shrinker-step-limit", self.succeed("compat --help").stdout)
        self.assertEqual(self.succeed("compat --version").stdout, self.succeed("--version").stdout)


class OptimizedSeed(ShaderTest):
    def test_a_fact_about_a_removed_uniform_is_a_warning(self):
        self.compile("source", """layout(location = 0) out vec4 colour;
            layout(binding = 0) uniform Unused { float knob; };
            layout(binding = 1) uniform Used { float gain; };
            void main() { colour = vec4(gain); }""", "frag")
        self.tool("spirv-opt -O source.spv -o shader.spv")
        self.write("shader.facts", {"fact": [{"constantUniformFact": {
            "uniformBufferElementDescriptor": {"binding": 0, "index": [0]}, "constantWord": [0]}}]})
        warning = "fact[0]: constantUniformFact is ignored: the module has no uniform buffer"
        self.succeed("compat shader.spv -o v.spv --seed=1", "warning", warning)
        self.succeed("compat shader.spv -o again.spv --replay=v.transformations", warning)
        self.assertEqual(self.read("again.spv"), self.read("v.spv"))


if __name__ == "__main__":
    unittest.main()
