"""The synthesize command, and synthesized programs as seeds and donors."""

import json
import re
import unittest

from campaign_harness import COPY, CampaignTest

POLICIES = """folding arithmetic specialization loops aggregates pointers control-flow atomics
subgroups images""".split()


class Command(CampaignTest):
    def test_a_seed_and_its_name_give_the_same_bytes(self):
        first = self.report("synthesize -o a.spv --seed 7 --allow-capability Int64")
        self.succeed("synthesize -o b.spv --seed 7 --allow-capability Int64")
        self.succeed(f"fuzz {first['name']} -o c.spv --steps 0 --seed 1")
        self.succeed("synthesize -o d.spv --seed 8 --allow-capability Int64")
        self.assertEqual({self.read("b.spv"), self.read("c.spv")}, {self.read("a.spv")})
        self.assertNotEqual(self.read("d.spv"), self.read("a.spv"))

    def test_a_drawn_seed_is_printed(self):
        seed = re.search(r"using --seed (\d+)", self.succeed("synthesize -o a.spv").stderr)[1]
        self.succeed(f"synthesize -o b.spv --seed {seed}")
        self.assertEqual(self.read("a.spv"), self.read("b.spv"))

    def test_options_are_obeyed(self):
        for stage, model in [("compute", "GLCompute"), ("vertex", "Vertex"),
                             ("fragment", "Fragment")]:
            made = self.report(f"synthesize -o a.spvasm --seed 1 --stage {stage} --size 1000 "
                               "--policy loops --target-env vulkan1.0")
            self.assertEqual((made["stage"], made["policy"], made["targetEnv"]),
                             (stage, "loops", "vulkan1.0"))
            self.assertEqual(made["capabilities"], ["Shader"])
            self.assertTrue(500 <= made["instructions"] <= 1500)
            self.assertIn(f"OpEntryPoint {model}".encode(), self.read("a.spvasm"))
            self.assertEqual(self.report("run a.spvasm")["entryPoints"][0]["verdict"], "defined")

    def test_an_allowed_capability_gets_used(self):
        used = {name for seed in range(8) for name in self.report(
            f"synthesize -o a.spv --seed {seed} --policy arithmetic --allow-capability Int16"
        )["capabilities"]}
        self.assertEqual(used, {"Shader", "Int16"})

    def test_bad_options_are_named(self):
        self.refuse("synthesize -o a.spv --stage mesh", "is not compute, vertex or fragment")
        self.refuse("synthesize -o a.spv --policy fast", "'fast' is not folding")
        self.refuse("synthesize -o a.spv --size 49", "50")
        self.refuse("synthesize -o a.spv --target-env opencl1.2", "are for Vulkan")
        self.refuse("run synthetic:loops", "add a seed")
        self.refuse("run synthetic:lops,1", "'lops' is no policy")


class Campaigns(CampaignTest):
    def test_each_policy_is_a_seed_and_each_round_a_new_program(self):
        target = self.script("log.sh", 'cksum < "$1" >> modules; cp "$1" "$2"') + " {out}"
        result = self.campaign("--corpus", "synthetic:size=100", "--target", target, "--steps", 2,
                               "--variants", 20, "--seed", 1)
        self.assertEqual(result["targets"][0]["seeds"],
                         dict.fromkeys(["loaded", "tested", "compared"], len(POLICIES)))
        self.assertEqual(len(set(self.read("modules").splitlines())), 2 * 20)
        self.assert_nothing_in(result, "findings", "ourFaults")

    def test_they_are_in_the_default_corpus(self):
        built_in = len(self.report("corpus")["seeds"])
        result = self.campaign("--target", COPY, "--variants", 1, "--steps", 1, "--seed", 1)
        self.assertEqual(result["targets"][0]["seeds"]["loaded"], built_in + len(POLICIES))

    def test_a_program_that_a_tool_fails_on_is_stored_and_reduced(self):
        target = self.script("tool.sh", 'spirv-dis "$1" | grep -q OpLoopMerge && kill -SEGV $$; :')
        result = self.campaign("--corpus", "synthetic:loops,size=150", "--target", target,
                               "--variants", 1, "--steps", 1, "--seed", 1, status=None)
        (finding,) = result["findings"]
        folder = self.folder / finding["path"]
        record = json.loads((folder / "finding.json").read_text())
        self.assertEqual(record["steps"], [])
        self.assertLess(record["instructions"], 25)
        self.succeed(["replay", folder / "variant.transformations", "-o", "a.spv"])
        self.succeed(["synthesize", record["seed"], "-o", "b.spv"])
        self.assertEqual(self.read("a.spv"), self.read("b.spv"))

    def test_they_donate_code(self):
        made = self.report("fuzz in.spvasm -o v.spv --seed 1 --steps 2 --donors synthetic: "
                           "--only donate_function")
        self.assertEqual(made["steps"], 2)
        self.succeed("compare in.spvasm v.transformations")


if __name__ == "__main__":
    unittest.main()
