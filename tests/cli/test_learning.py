"""What campaigns learn: to steer round known bugs, and which choices pay."""

import unittest
from pathlib import Path

from campaign_harness import COPY, CampaignTest, planted

# In most of these variants, the planted fault strikes.
ATOMICS = ["--corpus", "builtin:register_machine", "--seed", 1, "--steps", 30, "--validate",
           "final", "--only", "add_atomic_rmw,add_dead_block,add_variable", "--no-minimize"]
TINY = ["--corpus", "in.spvasm", "--seed", 1, "--only", "add_synonym,add_dead_block",
        "--validate", "final"]
BLIND_ROUNDS = 100
# It logs its first flag and a sum of the module, and crashes on what `fails` accepts.
OPTIMIZER = r"""case $1 in
  --version) echo mock 1; exit;;
  --help) printf 'Flags:\n  -O\n  -Os\n  --ccp\n'; exit;;
esac
[ -n "$5" ] || exit 1
echo $2 $(cksum < $3) >> runs
if %s; then echo "a.c:1: pass: Assertion \`sane' failed." >&2; kill -ABRT $$; fi
cp $3 $5"""
KERNEL = """OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "main" %void = OpTypeVoid %function = OpTypeFunction %void
%main = OpFunction %void None %function %entry = OpLabel OpReturn OpFunctionEnd"""


def losses(result):
    (row,) = result["steering"]
    return row["tried"], row["lost"]


class Steering(CampaignTest):
    def share_lost_later(self, folder, *flags):
        """In a second run, which has only the folder to go by."""
        arguments = [*ATOMICS, "--target", planted("crash-a"), *flags]
        before = losses(self.campaign(*arguments, "--variants", 140, folder=folder))
        result = self.campaign(*arguments, "--variants", 220, folder=folder)
        self.assert_nothing_in(result, "ourFaults", "unconfirmed")
        self.assertEqual(len(result["findings"]), 1)
        self.assertEqual(losses(result)[1], result["findings"][0]["count"] - 1)
        return (losses(result)[1] - before[1]) / (losses(result)[0] - before[0])

    def test_a_known_bug_becomes_rare_and_stays_so_after_resuming(self):
        self.assertGreater(self.share_lost_later("blind", "--no-learning"), 0.25)
        self.assertLess(self.share_lost_later("steered"), 0.12)

    def test_a_target_that_fails_on_every_long_variant_gets_stages_to_learn_from(self):
        arguments = [*ATOMICS, "--steps", 100, "--target",
                     planted("crash-a,crash-b,invalid,reject")]
        before = losses(self.campaign(*arguments, "--variants", BLIND_ROUNDS))
        self.assertGreater(before[1], BLIND_ROUNDS * 0.7)
        result = self.campaign(*arguments, "--variants", BLIND_ROUNDS + 200)
        self.assertLess(losses(result)[1] - before[1], 80)

    def test_a_bug_that_no_step_gets_round_does_not_end_the_campaign(self):
        self.succeed("fuzz in.spvasm -o seed.spv --steps 0 --seed 0")
        target = self.script("tool", "cmp -s $1 seed.spv")
        (self.folder / "seeds").mkdir()
        for index in range(40):
            self.write(f"seeds/{index}.spv", self.read("seed.spv"))
        arguments = ["--corpus", "seeds", "--seed", 1, "--only", "split_block", "--steps", 1,
                     "--target", target, "--no-minimize", "--variants", BLIND_ROUNDS + 30]
        result = self.campaign(*arguments)
        self.assertEqual(sum(seed["sequences"] for seed in result["seeds"]), BLIND_ROUNDS + 30)
        (kind,) = result["kinds"]
        self.assertGreater(kind["attempts"], 10 * kind["steps"])

    def test_a_lone_usable_seed_keeps_the_campaign_going(self):
        self.succeed("fuzz in.spvasm -o good.spv --steps 0 --seed 0")
        target = self.script("picky", "head -c 20 $1 | cmp -s -n 8 - good.spv && "
                                      "[ $(wc -c < $1) -lt 2000 ] || exit 1")
        result = self.campaign(*TINY, "--corpus", "builtin:register_machine", "--corpus",
                               "builtin:pbr_lighting", "--steps", 1, "--target", target,
                               "--variants", 60)
        self.assertEqual(result["variants"], 60)
        tries = {seed["name"]: seed["sequences"] for seed in result["seeds"]}
        self.assertLess(tries["builtin:pbr_lighting"], tries["in.spvasm"] * 0.8)


class Stages(CampaignTest):
    def optimizer(self, fails="false"):
        self.script("opt", OPTIMIZER % fails)
        return ["--target", "spirv-opt:-O,-Os,--ccp@./opt"]

    def runs(self):
        lines = self.read("runs").decode().splitlines()
        (self.folder / "runs").unlink()
        return lines

    def test_without_learning_the_seed_settles_every_variant_and_recipe(self):
        seen = []
        for jobs in (1, 3):
            result = self.campaign(*TINY, *self.optimizer(), "--steps", 10, "--no-learning",
                                   "--variants", BLIND_ROUNDS + 30, "--jobs", jobs,
                                   folder=f"out{jobs}")
            seen.append(set(self.runs()))
        self.assertEqual(seen[0], seen[1])
        # After the first rounds, each gives five variants, for every step of which it pays once.
        self.assertEqual(result["seeds"][0]["sequences"], BLIND_ROUNDS + 6)
        self.assertEqual(sum(kind["steps"] for kind in result["kinds"]), (BLIND_ROUNDS + 6) * 10)
        self.assertEqual(result["targets"][0]["variants"], BLIND_ROUNDS + 30)

    def test_a_recipe_that_fails_on_the_seed_too_is_not_blamed_on_the_steps(self):
        for seed in range(1, 5):
            result = self.campaign(*TINY, *self.optimizer('[ $2 = --ccp ]'), "--steps", 12,
                                   "--stage", 1, "--variants", 1, "--no-minimize", "--seed", seed,
                                   folder=f"out{seed}")
            self.assertEqual([(finding["recipe"], finding["steps"], finding["count"])
                              for finding in result["findings"]], [("--ccp", 0, 1)])
            self.assertGreater(result["variants"], 6)

    def test_a_variants_failure_is_not_lost_where_its_seed_is_unsupported(self):
        self.succeed("fuzz in.spvasm -o seed.spv --steps 0 --seed 0")
        fails = ('[ $2 = --ccp ] && { ! cmp -s $3 seed.spv || '
                 '{ echo "error: this is not supported" >&2; exit 1; }; }')
        result = self.campaign(*TINY, *self.optimizer(fails), "--steps", 12, "--stage", 1,
                               "--variants", 1, "--no-minimize")
        self.assertEqual([(finding["type"], finding["recipe"]) for finding in result["findings"]],
                         [("crash", "--ccp")])

    def test_a_target_with_one_recipe_gets_only_the_last_stage(self):
        result = self.campaign(*TINY, *self.optimizer(), "--target", COPY, "--steps", 5,
                               "--variants", BLIND_ROUNDS + 20)
        self.assertEqual({target["name"]: target["variants"] for target in result["targets"]},
                         {"spirv-opt": BLIND_ROUNDS + 20, "cp": BLIND_ROUNDS + 4})

    def test_lengths_are_chosen_only_if_none_is_given(self):
        for flags, expected in (([], True), (["--steps", 50], False)):
            result = self.campaign(*TINY, "--target", COPY, *flags, "--variants", BLIND_ROUNDS + 8,
                                   folder=f"out{expected}")
            self.assertEqual(sum(choice["tries"] for choice in result["choices"]), 8 * expected)


class Reproducers(CampaignTest):
    """--ccp crashes on all but tiny modules, and --code-sink on those smaller than the seed."""

    def hunt(self, *flags, variants=BLIND_ROUNDS + 200):
        self.script("opt", r"""case $1 in
  --version) echo mock 1; exit;;
  --help) printf 'Flags:\n  -O\n  -Os\n  --ccp\n  --code-sink\n  --cfg-cleanup\n'; exit;;
esac
for word; do module=$option; option=$output; output=$word; done
[ "$option" = -o ] || exit 1
size=$(wc -c < $module)
fail() { echo "a.c:1: $1: Assertion \`$1' failed." >&2; kill -ABRT $$; }
[ $size -gt 200 ] && case $* in
  *--ccp*) fail first;;
  *--code-sink*) [ $size -ge $(wc -c < seed.spv) ] || fail second;;
esac
cp $module $output""")
        self.succeed("fuzz in.spvasm -o seed.spv --steps 0 --seed 0")
        return self.campaign(*TINY, "--target", "spirv-opt@./opt", "--target", COPY, "--steps", 5,
                             "--variants", variants, "--jobs", 1, *flags)

    def test_one_leads_to_a_bug_that_the_corpus_cannot_show(self):
        result = self.hunt()
        self.assert_nothing_in(result, "ourFaults", "unreadableSeeds")
        first, second = sorted(result["findings"], key=lambda finding: finding["seconds"])
        self.assertEqual((first["pass"], first["seed"]), ("--ccp", "in.spvasm"))
        self.assertEqual((second["pass"], second["seed"]),
                         ("--code-sink", f"finding:{Path(first['path']).name}"))
        for target in result["targets"]:
            self.assertEqual(target["seeds"], {"loaded": 1, "tested": 1, "compared": 1})
        rounds = {seed["name"]: seed["sequences"] for seed in result["seeds"]}
        (copy,) = (target for target in result["targets"] if target["name"] == "cp")
        self.assertEqual(copy["variants"], rounds["in.spvasm"])

    def test_none_is_used_without_learning(self):
        result = self.hunt("--no-learning")
        self.assertEqual([finding["pass"] for finding in result["findings"]], ["--ccp"])

    def assert_is_passed_over(self, reproducer):
        (finding,) = self.hunt(variants=10)["findings"]
        Path(self.folder, finding["path"], "bug.spv").write_text(reproducer)
        result = self.hunt()
        self.assert_nothing_in(result, "ourFaults", "unreadableSeeds")
        self.assertEqual([(seed["sequences"], seed["variants"]) for seed in result["seeds"]
                          if seed["name"] != "in.spvasm"], [(1, 0)])

    def test_one_that_is_damaged_is_passed_over(self):
        self.assert_is_passed_over("notes")

    def test_a_kernel_is_passed_over(self):
        self.write("kernel.spvasm", KERNEL)
        self.succeed("fuzz kernel.spvasm -o kernel.spv --steps 5 --seed 0")
        self.assert_is_passed_over(KERNEL)


class Outlook(CampaignTest):
    def test_every_report_says_whether_to_go_on(self):
        result = self.campaign(*TINY, "--target", COPY, "--steps", 2, "--variants", 19)
        self.assertAlmostEqual(result["outlook"]["chanceOfNewCause"], 1 / 20)
        self.assertEqual(result["outlook"]["secondsSinceNewCause"], result["seconds"])
        self.assertRegex(self.succeed("report out").stdout,
                         "Outlook: no new cause in .*; about 1 in 20 variants will show one")
        self.assertIn("<dd>1 in 20</dd>", self.read("out/report.html").decode())


if __name__ == "__main__":
    unittest.main()
