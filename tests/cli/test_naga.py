"""The naga target: through wgpu-native if that was built, and through a mock of the command."""

import os
import shutil
import unittest

from campaign_harness import CampaignTest
from campaigns import follow_readme
from harness import BUILD, PROGRAM

SEEDS = ["cluster_totals", "tile_extremes"]
CORPUS = [word for seed in SEEDS for word in ("--corpus", f"builtin:{seed}")]
QUICK = ["--target", "naga", "--seed", 1, "--validate", "final"]

# Valid, and refused by naga 27.
NEGATION = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%main = OpFunction %void None %function
%entry = OpLabel
%negated = OpSNegate %uint %one
OpReturn
OpFunctionEnd
"""
# naga 27 computes it with floats.
REMAINDER = """#version 450
layout(binding = 0) buffer Data { int number; };
void main() { number %= 2; }
"""


class Command(CampaignTest):
    def test_naga_on_the_path_comes_first_and_the_last_cause_is_the_signature(self):
        self.script("naga", r"""[ "$1" = --version ] && echo 99.0.0 && exit
spirv-dis "$1" | grep -q OpAtomicSMax || { echo Validation successful; exit; }
printf "Function [$$] 'main' is invalid: \n\tExpression [7] is invalid\n\tNo luck with [$$]\n" >&2
exit 255""")
        result = self.campaign(*QUICK, "--corpus", "builtin:cluster_totals", "--only",
                               "add_atomic_rmw,add_dead_block", "--variants", 24, "--no-minimize",
                               env={**os.environ, "PATH": f"{self.folder}:{os.environ['PATH']}"})
        self.assertEqual(result["targets"][0]["version"], "99.0.0")
        self.assertEqual([(finding["type"], finding["signature"])
                          for finding in result["findings"]], [("rejected", "No luck with [N]")])

    def test_without_either_it_says_what_is_missing(self):
        alone = shutil.copy(PROGRAM, self.folder)
        self.refuse("campaign out --target naga", "naga is not on $PATH", "wgpu-native",
                    program=alone, env={"PATH": str(self.folder)})


@unittest.skipIf(shutil.which("naga") or not (BUILD / "spvmorph-naga").exists(),
                 "wgpu-native is not what the target uses")
class ThroughWgpu(CampaignTest):
    def test_it_accepts_the_atomic_seeds_and_early_stages_of_their_variants(self):
        result = self.campaign(*QUICK, *CORPUS, "--variants", 24, "--no-minimize",
                               "--minimize-time", 0.001)
        self.assert_nothing_in(result, "seedFailures", "ourFaults")
        self.assertEqual(result["targets"][0]["seeds"], {"loaded": 2, "tested": 2, "compared": 2})

    def test_a_wrong_translation_shows_in_the_results(self):
        self.write("s.comp", REMAINDER)
        self.write("s.inputs.json", {"buffers": [{"binding": 0, "i32": [1992887243]}]})
        result = self.campaign(*QUICK, "--corpus", "s.comp", "--steps", 1, "--only",
                               "add_dead_block", "--variants", 1)
        (finding,) = result["findings"]
        self.assertEqual(finding["signature"], "wrong result on OpSMod")
        self.assertEqual(follow_readme(finding["path"], PROGRAM).returncode, 1)

    def test_a_refusal_goes_by_its_cause(self):
        self.write("negation.spvasm", NEGATION)
        result = self.report("reduce negation.spvasm -o out.spv --target naga")
        self.assertEqual((result["type"], result["signature"]),
                         ("rejected", "Operation Negate can't work with [N]"))

    def test_a_missing_feature_is_no_failure(self):
        result = self.campaign(*QUICK, "--corpus", "builtin:grass_blade", status=2)
        self.assertEqual([entry["signature"] for entry in result["unsupported"]],
                         ["unsupported capability MeshShadingEXT"])
        self.assert_nothing_in(result, "findings", "seedFailures")


if __name__ == "__main__":
    unittest.main()
