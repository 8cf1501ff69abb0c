"""Variants mean the same in an application that supplies only what its shader needs."""

import re
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from shaders import ShaderTest

CASES = Path(__file__).resolve().parent.parent / "cases" / "steps"
SEEDS = range(12)


class Applications(ShaderTest, CampaignTest):
    def case(self, name):
        self.write(name, (CASES / name).read_bytes())
        self.tool(f"glslangValidator --target-env vulkan1.2 {name} -o seed.spv")

    def variant(self, seed, options, source="seed.spv"):
        self.succeed(f"fuzz {source} -o variant.spvasm --seed {seed} {options}")
        return self.read("variant.spvasm").decode()

    def guard_reads(self, options=""):
        """The storage class and the indices of each load of an input that a first guard makes."""
        seed = self.variant(0, "--steps 0")
        reads = set()
        for number in range(40):
            text = self.variant(number, f"--steps 1 --only add_dead_block {options}")
            made = dict(re.findall(r"(%\d+) = (Op.*)", text))
            for name, load in made.items():
                if load.startswith("OpLoad") and f"{name} = " not in seed:
                    pointer, indices = made[load.split()[2]].split(), []
                    while pointer[0] == "OpAccessChain":
                        indices[:0] = [made[index].split()[2] if "Constant" in made[index] else "?"
                                       for index in pointer[3:]]
                        pointer = made[pointer[2]].split()
                    reads.add(" ".join([pointer[2], *indices]))
        return {read for read in reads if not read.startswith("Function")}

    def test_guards_read_only_what_the_seed_is_sure_to(self):
        for name, sure in {"optional.comp": "PushConstant 0", "bones.comp": "Uniform 0",
                           "push.comp": "PushConstant 0", "varying.frag": "Input 0"}.items():
            with self.subTest(name):
                self.case(name)
                self.assertEqual(self.guard_reads(), {sure})
                self.assertGreater(self.guard_reads("--inputs-supplied"), {sure})

    def test_results_are_the_same_under_robust_access(self):
        self.case("robust.comp")
        self.tool("spirv-opt -O seed.spv -o seed.spv")
        self.write("robust.json", (CASES / "robust.json").read_bytes())
        kinds = "--only add_atomic_beside_access,replace_id_with_synonym --steps 12"

        def results(options):
            for seed in SEEDS:
                self.variant(seed, f"{kinds} {options}")
                compare = "compare seed.spv variant.spvasm --inputs robust.json --on vulkan"
                yield self.launch(compare, env=self.lavapipe()).returncode

        self.assertEqual(set(results("")), {0})
        self.assertIn(1, results("--inputs-supplied"))

    def test_a_uniform_value_is_not_hoisted(self):
        self.write("uniform.spvasm", (CASES / "uniform.spvasm").read_bytes())
        self.succeed("fuzz uniform.spvasm -o v.spv --seed 1 --steps 1 --only flatten_conditional",
                     "stopped after 0 of 1 steps")
        for seed in SEEDS:
            self.variant(seed, "--steps 30 --only flatten_conditional,move_instruction,split_block",
                         "uniform.spvasm")
            self.succeed("compare uniform.spvasm variant.spvasm")

    def test_a_loop_gains_no_dependence(self):
        self.case("depinf.comp")

        def stores_in_loop(text):
            merge = re.search(r"OpLoopMerge (%\d+) %\d+ DependencyInfinite", text)
            return text[merge.start():text.index(f"{merge[1]} = OpLabel")].count("OpStore")

        before = self.variant(0, "--steps 0")
        for seed in SEEDS:
            after = self.variant(seed, "--steps 5 --only push_through_variable")
            self.assertGreater(after.count("OpStore"), before.count("OpStore"))
            self.assertEqual(stores_in_loop(after), stores_in_loop(before))

    def test_a_campaign_records_who_supplies_the_inputs(self):
        crash = '[ "$(wc -c < "$1")" -gt 2500 ] && kill -SEGV $$; exit 0'
        tool = self.script("tool.sh", crash)
        # It is given an environment, a pass, the module, -o and the output.
        self.script("spirv-opt",
                    f'[ $# = 5 ] || exec spirv-opt "$@"; shift 2; cp "$1" "$3"; {crash}')
        runs = [([tool], False), ([tool, "--inputs-supplied"], True),
                (["spirv-opt:-O@./spirv-opt"], True)]
        for number, (target, supplied) in enumerate(runs):
            with self.subTest(target):
                result = self.campaign("--corpus", "in.spvasm", "--variants", 2, "--no-minimize",
                                       "--target", *target, folder=f"out{number}")
                path = Path(result["findings"][0]["path"], "variant")
                self.assertEqual(self.sequence(path)["options"].get("inputsSupplied", False),
                                 supplied)


if __name__ == "__main__":
    unittest.main()
