"""The command replay, on sequences as fuzz writes them and as people edit them."""

import json
import re
import unittest

from harness import FAULTY_PROGRAM, SMALLEST, TALLY, ProgramTest, binary_of, words_of

VARIABLE = {"addVariable": {"storageClass": "Private", "type": "u32"}}
SPLIT = {"splitBlock": {"before": {"id": 6}}}
MISPLACED = {"addDeadBlock": {"before": {"id": 999}, "guard": {"predicate": "constant"}}}
# Applies only with the fact that the pointee of %3 is irrelevant.
INCREMENT = {"addAtomicRmw": {"before": {"id": 6}, "pointer": {"from": {"id": 3}},
                              "opcode": "OpAtomicIIncrement", "scope": "DEVICE"}}
EDITED = "replay edit.json --module in.spvasm -o out.spv"


class Recorded(ProgramTest):
    def setUp(self):
        super().setUp()
        self.succeed("fuzz in.spvasm -o v.spv --seed 3 --steps 30 --scratch-buffer 1:0")
        self.recorded = self.sequence("v")
        self.steps = self.recorded["transformation"]

    def test_either_encoding_alone_gives_the_same_bytes(self):
        (self.folder / "in.spvasm").unlink()
        (self.folder / "in.facts").unlink()
        for encoding in ["v.transformations", "v.transformations_json"]:
            for mode in ["step", "final", "none"]:
                self.write("sequence", self.read(encoding))
                self.succeed(f"replay sequence -o {mode}.spv --strict --validate={mode}")
                self.assertEqual(self.outputs(mode), self.outputs("v"))

    def test_json_as_other_tools_write_it(self):
        text = json.dumps(self.recorded, indent="\t", sort_keys=True)
        snake_case = re.sub(r'"\w+":', lambda key: re.sub("([A-Z])", r"_\1", key[0]).lower(), text)
        quoted = re.sub(r": (\d+)", r': "\1"', text)
        for contents in [snake_case, quoted, text.replace("\n", "\r\n").encode("utf-16")]:
            self.write("edit.json", contents)
            self.succeed("replay edit.json -o out.spv --strict")
            self.assertEqual(self.outputs("out"), self.outputs("v"))

    def test_range(self):
        for size, count in [(0, 0), (7, 7), (31, 30), (-4, 26), (-99, 0)]:
            result = self.report(f"replay v.transformations -o {count}.spv --range {size}")
            self.assertEqual((result["steps"], result["skipped"]), (count, []))
            self.assertEqual(self.sequence(count).get("transformation", []), self.steps[:count])
        self.assertEqual(self.read("0.spv"), self.assemble(TALLY, "in.spv"))
        self.succeed("fuzz in.spvasm -o short.spv --seed 3 --steps 7 --scratch-buffer 1:0")
        self.assertEqual(self.outputs("7"), self.outputs("short"))

    def test_steps_may_be_deleted_and_reordered(self):
        for steps in [self.steps[1::2], self.steps[::-1]]:
            self.write("edit.json", {**self.recorded, "transformation": steps})
            skipped = {skip["step"] for skip in self.report("replay edit.json -o a.spv")["skipped"]}
            self.assertEqual(self.sequence("a")["transformation"],
                             [step for i, step in enumerate(steps, 1) if i not in skipped])
            self.succeed("replay a.transformations -o b.spv --strict")
            self.assertEqual(self.outputs("b"), self.outputs("a"))

    def test_module_supplies_the_seed(self):
        self.write("big.spv", binary_of(words_of(self.assemble(TALLY, "little.spv")), ">"))
        del self.recorded["seedModule"]
        self.write("edit.json", self.recorded)
        for arguments in ["edit.json --module in.spvasm", "edit.json --module=big.spv",
                          "v.transformations --module little.spv"]:
            self.succeed(f"replay {arguments} -o out.spv")
            self.assertEqual(self.outputs("out"), self.outputs("v"))

    def test_reporting(self):
        line = "replay v.transformations -o out.spvasm --target-env spv1.5"
        self.assertRegex(self.succeed(line).stdout, r"^out.spvasm: 30 steps, .* for spv1.5\n$")
        self.assertEqual(self.sequence("out")["targetEnv"], "spv1.5")
        self.assertIn(b"; Version: 1.3\n", self.read("out.spvasm"))
        quiet = self.succeed(f"{line} --quiet")
        self.assertEqual((quiet.stdout, quiet.stderr), ("", ""))


class HandWritten(ProgramTest):
    def edit(self, *steps):
        self.write("edit.json", {"transformation": steps})

    def test_steps_alone_take_the_facts_beside_the_module(self):
        self.edit(INCREMENT)
        self.succeed("replay edit.json --module in.spvasm -o out.spvasm --strict")
        self.assertRegex(self.read("out.spvasm").decode(),
                         r"OpAtomicIIncrement %\d+ %3 %\d+ %\d+\n +%6 = OpIAdd")
        self.write("none.json", "{}")
        self.expect(1, "replay out.transformations -o b.spv --strict --facts none.json", "pointer")

    def test_skipped_step_is_named_and_left_out(self):
        self.edit(VARIABLE, MISPLACED, SPLIT)
        self.succeed(f"{EDITED} --quiet",
                     "warning: edit.json: step 2 (add_dead_block) is skipped", "`before`")
        self.assertEqual(self.sequence("out")["transformation"], [VARIABLE, SPLIT])

    def test_strict_writes_nothing_if_a_step_is_skipped(self):
        self.edit(VARIABLE, MISPLACED)
        before = self.files()
        result = self.expect(1, f"{EDITED} --strict --json", "error: edit.json: step 2")
        self.assertEqual(json.loads(result.stdout),
                         {"skipped": [{"step": 2, "kind": "add_dead_block", "field": "before"}]})
        self.assertEqual(self.files(), before)
        self.succeed(f"{EDITED} --strict --range 1")

    def test_steps_without_fields_are_skipped(self):
        names = [kind["name"] for kind in self.report("kinds")["kinds"]]
        self.edit(*[{name: {}} for name in names])
        self.assertEqual([skip["kind"] for skip in self.report(EDITED)["skipped"]], names)
        self.assertEqual(self.read("out.spv"), self.assemble(TALLY, "in.spv"))

    def test_rejected_step_has_its_number_in_the_file_in_every_mode(self):
        self.edit(MISPLACED, VARIABLE, MISPLACED, SPLIT, MISPLACED, VARIABLE)
        said = set()
        for options in ["", "--validate final", "--strict", "--validate final --strict"]:
            said.add(self.expect(3, f"{EDITED} {options}", "rejected step 4 (split_block)",
                                 program=FAULTY_PROGRAM).stderr)
            self.assertEqual(self.sequence("out")["transformation"], [VARIABLE, SPLIT])
        self.assertEqual(len(said), 1, said)

    def test_module_that_states_no_version_is_still_the_seed(self):
        # It is valid from SPIR-V 1.1 on, and its environment, vulkan1.1, goes up to 1.3.
        self.write("m.spvasm", SMALLEST.replace("%2 =", 'OpModuleProcessed "x"\n%2 ='))
        for environment in ["", "--target-env vulkan1.2"]:
            self.succeed(f"fuzz m.spvasm -o v.spv --seed 1 --steps 5 {environment}")
            self.succeed("replay v.transformations --module m.spvasm -o out.spv")
            self.assertEqual(self.outputs("out"), self.outputs("v"))


if __name__ == "__main__":
    unittest.main()
