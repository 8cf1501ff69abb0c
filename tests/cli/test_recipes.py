"""Random recipes reach every pass and option, and break no precondition that a tool documents."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import SMALLEST

PASSES = Path(__file__).resolve().parents[2] / "fuzz/targets/adapters/spirv_opt_passes.c"
# What --help lists beside passes, and the aliases of others.
NO_PASSES = """before-hlsl-legalization max-id-bound print-all relax-block-layout
relax-logical-pointer relax-struct-store scalar-block-layout skip-block-layout skip-validation
target-env time-report validate-after-all version workgroup-scalar-block-layout""".split()
VARIABLE_POINTERS = "; Version: 1.3\n" + SMALLEST.replace("OpMem", "OpCapability VariablePointers\n"
                                                          "OpMem")


class RecipeTest(CampaignTest):
    def wrap(self, tool, action):
        """The real tool answers questions, and `action` gets the modules."""
        self.script(tool, f'[ $# = 1 ] && exec {tool} "$1"\necho "$@" >> calls\n{action}')
        return f"./{tool}"

    def calls(self):
        return [line.split() for line in self.read("calls").decode().splitlines()]

    def reduce(self, status, target, module=SMALLEST, *messages):
        self.write("m.spvasm", module)
        return self.expect(status, ["reduce", "m.spvasm", "-o", "small.spv", "--json", "--target",
                                    target], *messages)


class Optimizer(RecipeTest):
    COPY = 'eval "cp \\${$(($# - 2))} \\${$#}"'

    def test_the_table_has_every_pass_that_the_tool_lists(self):
        listed = re.findall(r"^  --([a-z0-9-]+)", subprocess.run(
            ["spirv-opt", "--help"], capture_output=True, text=True, check=True).stdout, re.M)
        self.assertGreater(len(listed), 60)
        self.assertEqual(set(listed) - set(re.findall(r'"--([a-z0-9-]+)"', PASSES.read_text())) -
                         set(NO_PASSES), set())

    def test_drawn_recipes_suit_their_seed(self):
        self.write("old.spvasm", SMALLEST)
        self.write("pointers.spvasm", VARIABLE_POINTERS)
        program = self.wrap("spirv-opt", self.COPY)
        drawn = {}
        for seed in ("old.spvasm", "pointers.spvasm"):
            self.write("calls", "")
            self.campaign("--corpus", seed, "--target", f"spirv-opt@{program}", "--variants", 100,
                          "--steps", 1, "--only", "add_variable", "--seed", 1, folder=f"out-{seed}")
            drawn[seed] = {word.split("=")[0] for call in self.calls() for word in call[:-3]}
        self.assertLessEqual({"--code-sink", "--graphics-robust-access", "--merge-return"},
                             drawn["old.spvasm"])
        self.assertIn("--upgrade-memory-model", drawn["pointers.spvasm"] - drawn["old.spvasm"])
        self.assertNotIn("--graphics-robust-access", drawn["pointers.spvasm"])
        self.assertNotIn("--amd-ext-to-khr", drawn["old.spvasm"])

    def test_a_pass_is_not_blamed_outside_its_precondition(self):
        program = self.wrap("spirv-opt", "kill -SEGV $$")
        self.reduce(2, f"spirv-opt:--graphics-robust-access@{program}", VARIABLE_POINTERS,
                    "needs a module without variable pointers")
        self.reduce(2, f"spirv-opt:--upgrade-memory-model@{program}", SMALLEST, "needs SPIR-V 1.3")
        self.reduce(0, f"spirv-opt:--graphics-robust-access@{program}")

    def test_each_pass_answers_only_for_what_it_promises(self):
        self.assemble(self.read("in.spvasm").decode().replace("OpIAdd", "OpISub"), "other.spv")
        actions = {"wrong-result": 'eval "cp other.spv \\${$#}"', "crash": "kill -SEGV $$",
                   "invalid-output": 'eval "head -c 40 other.spv > \\${$#}"',
                   "rejected": '[ $# = 4 ] || { echo error: no; exit 1; }'}
        for flag, blamed in [("--ccp", set(actions)),
                             ("--relax-float-ops", {"crash", "invalid-output"}),
                             ("--set-spec-const-default-value=0:1", {"crash"}),
                             ("--descriptor-scalar-replacement", {"wrong-result"})]:
            # With no array of descriptors, the last has nothing to do.
            for kind in blamed if "descriptor" in flag else actions:
                with self.subTest(flag=flag, kind=kind):
                    result = self.campaign(
                        "--corpus", "in.spvasm", "--target",
                        f"spirv-opt:{flag}@{self.wrap('spirv-opt', actions[kind])}", "--variants",
                        1, "--steps", 1, "--seed", 1, "--no-minimize", "--minimize-time", 0.01,
                        folder=f"out{flag[:5]}{kind}", status=None)
                    types = {one["type"] for one in result["findings"] + result["seedFailures"]}
                    self.assertEqual(types, {kind} & blamed)


class Translator(RecipeTest):
    def test_versions_and_options_are_drawn_and_the_tool_knows_them(self):
        self.write("m.spvasm", SMALLEST)
        program = self.wrap("spirv-cross", 'spirv-cross "$@" 2>&1 | grep -i "unrecognized\\|usage" '
                                           '>> complaints; echo "error: not supported"; exit 1')
        self.campaign("--corpus", "m.spvasm", "--corpus", "in.spvasm", "--corpus", "builtin:sha256",
                      "--corpus", "builtin:tone_map", "--corpus", "builtin:skinning", "--target",
                      f"spirv-cross@{program}", "--seed", 1, "--variants", 1, status=2)
        self.assertLessEqual({"--es", "--shader-model", "--msl-version", "--force-temporary"},
                             {word for call in self.calls() for word in call})
        self.assertEqual(self.read("complaints"), b"")

    def test_an_older_version_may_refuse_but_not_lose_its_way_and_options_are_shrunk(self):
        refuses = self.wrap("spirv-cross",
                            'echo "SPIRV-Cross threw an exception: $(cat why)"; exit 1')
        self.write("why", "Tessellation stays out.")
        self.reduce(2, f"spirv-cross:hlsl --shader-model=30@{refuses}", SMALLEST, "unsupported")
        self.reduce(0, f"spirv-cross:hlsl --force-temporary@{refuses}")
        self.write("why", "Bad cast")
        done = self.reduce(0, f"spirv-cross:msl --msl-ios --msl-version=20000@{refuses}")
        self.assertEqual(json.loads(done.stdout)["recipe"], "msl")
        self.reduce(2, "spirv-cross:msl --fast", SMALLEST, "'--fast' is no option")


class Capabilities(RecipeTest):
    def added(self, target):
        self.write("m.spvasm", "; Version: 1.3\n" + SMALLEST)
        self.write("seen", "")
        self.campaign("--corpus", "m.spvasm", "--target", target, "--variants", 40, "--steps", 8,
                      "--only", "add_capability,add_variable", "--seed", 1,
                      folder=f"out-{len(target)}")
        return set(re.findall(r"OpCapability (\w+)", self.read("seen").decode()))

    def test_a_built_in_target_takes_those_that_it_has_and_a_command_none(self):
        program = self.wrap("spirv-opt",
                            'eval "spirv-dis \\${$(($# - 2))} >> seen"\n' + Optimizer.COPY)
        self.assertLessEqual({"Int16", "Float16", "Float64", "VariablePointers"},
                             self.added(f"spirv-opt:--ccp@{program}"))
        program = self.wrap("spirv-cross", "spirv-dis $1 >> seen")
        added = self.added(f"spirv-cross:msl@{program}")
        self.assertEqual(("Int16" in added, "VariablePointers" in added), (True, False))
        self.assertEqual(self.added(self.script("cc", "spirv-dis $1 >> seen")), {"Shader"})


if __name__ == "__main__":
    unittest.main()
