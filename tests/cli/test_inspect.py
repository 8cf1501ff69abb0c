"""`inspect` and `normalize`."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import ProgramTest

CURRENT_VALIDATOR = os.environ.get("SPVMORPH_CURRENT_SPIRV_VAL")
EXTRA_CORPUS = os.environ.get("SPVMORPH_EXTRA_CORPUS")

# As a linker might leave it: SampleMask and PrimitiveId twice each, and Float64 for nothing.
LINKED = """; Version: 1.4
OpCapability Geometry
OpCapability Float64
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %1 "main" %2 %3 %4 %5 %6 {repeated}
OpExecutionMode %1 OriginUpperLeft
OpName %3 "second\x1b[2J"
OpDecorate %2 BuiltIn PrimitiveId
OpDecorate %2 Flat
OpDecorate %3 BuiltIn PrimitiveId
{flat}
OpDecorate %4 BuiltIn SampleMask
OpDecorate %5 BuiltIn SampleMask
OpDecorate %6 Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%int = OpTypeInt 32 1
%one = OpConstant %int 1
%two = OpConstant %int 2
%mask = OpTypeArray %int %one
%other_mask = OpTypeArray %int %{length}
%in_int = OpTypePointer Input %int
%in_mask = OpTypePointer Input %mask
%in_other_mask = OpTypePointer Input %other_mask
%out_int = OpTypePointer Output %int
%2 = OpVariable %in_int Input
%3 = OpVariable %in_int Input
%4 = OpVariable %in_mask Input
%5 = OpVariable %in_other_mask Input
%6 = OpVariable %out_int Output
%1 = OpFunction %void None %function
%entry = OpLabel
%a = OpLoad %int %2
%b = OpLoad %int %3
%sum = OpIAdd %int %a %b
OpStore %6 %sum
OpReturn
OpFunctionEnd
"""

TWO_BLOCKS = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %1 "main" %2 %3
OpDecorate %first Block
OpDecorate %second Block
OpMemberDecorate %first 0 BuiltIn Position
OpDecorate %position BuiltIn Position
%position = OpDecorationGroup
OpGroupMemberDecorate %position %second 0
{invariant}
%void = OpTypeVoid
%function = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%first = OpTypeStruct %vec4
%second = OpTypeStruct %vec4
%to_first = OpTypePointer Output %first
%to_second = OpTypePointer Output %second
%2 = OpVariable %to_first Output
%3 = OpVariable %to_second Output
%1 = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
"""


def linked(repeated="", flat="OpDecorate %3 Flat", length="one"):
    return LINKED.format(repeated=repeated, flat=flat, length=length)


def column(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


class Inspect(ProgramTest):
    def test_interface_and_atomics(self):
        found = self.report("inspect builtin:cluster_totals")
        self.assertEqual((found["version"], found["targetEnv"]), ("1.3", "vulkan1.1"))
        self.assertEqual(column(found["entryPoints"], "name", "stage"), [("main", "GLCompute")])
        self.assertEqual(sorted(column(found["resources"], "set", "binding", "kind", "usedBy")),
                         [(0, binding, "storage buffer", ["main"]) for binding in (0, 1)])
        self.assertEqual([row["path"] for row in found["atomicGlobals"]],
                         [[0], [1, None, 1, 0], [1, None, 1, 1]])
        self.assertIn("at .clusters[].totals.sum\n",
                      self.succeed("inspect builtin:cluster_totals").stdout)

    def test_capabilities_and_duplicates(self):
        self.write("linked.spvasm", linked(length="two"))
        found = self.report("inspect linked.spvasm")
        self.assertEqual(column(found["capabilities"], "name", "declared", "status"),
                         [("Geometry", True, "needed"), ("Float64", True, "unneeded"),
                          ("Shader", False, "needed")])
        duplicates = {row["variable"]: row["duplicates"] for row in found["builtIns"]}
        self.assertEqual(duplicates[2], [{"variable": 3, "sameEntryPoint": True,
                                          "whyNotMergeable": None}])
        self.assertIn("length", duplicates[4][0]["whyNotMergeable"])
        self.assertIn(r"%3 (second\x1b[2J)", self.succeed("inspect linked.spvasm").stdout)

    def test_facts_and_steps(self):
        self.assertEqual(len(self.report("inspect in.spvasm")["facts"]), 6)
        self.write("steps", {"transformation": [
            {"addVariable": {"tag": 7, "storageClass": "Private", "type": "u32"}},
            {"addLoad": {"tag": 8, "before": {"id": 999}}},
            {"addStore": {"tag": 9, "before": {"id": 999, "fallback": [{"ordinal": 68}]},
                          "pointer": {"from": {"tag": 7, "part": 59}},
                          "value": {"literal": {"type": "u32", "bits": "5"}}}}],
            "seedModule": self.sequence_of_seed()["seedModule"]})
        shown = self.succeed("inspect steps").stdout
        self.assertIn("  1. add_variable: storage class Private, type u32\n"
                      "  2. add_load: before %999; skipped, because of before\n"
                      "  3. add_store: before %999, pointer (from step 1's OpVariable), "
                      "value u32 5", shown)
        self.assertEqual(column(self.report("inspect steps")["steps"], "kind", "skipped")[:2],
                         [("add_variable", False), ("add_load", True)])

    def test_a_detour_is_not_taken_for_a_literal(self):
        self.write("steps", {**self.sequence_of_seed(), "transformation": [
            {"addSwitch": {"tag": 1, "detour": {"before": {"id": 999}, "literal": 7}}}]})
        self.assertIn("add_switch: detour (before %999, literal 7)",
                      self.succeed("inspect steps").stdout)

    def sequence_of_seed(self):
        self.succeed("fuzz in.spvasm -o bare.spv --steps 0 --seed 1")
        return self.sequence("bare")

    def test_only_duplicates_excuse_an_invalid_module(self):
        self.write("linked.spvasm", linked(repeated="%2"))
        self.succeed("inspect linked.spvasm", "normalize")
        self.write("broken.spvasm", linked(repeated="%2").replace("%a %b", "%a %6"))
        self.refuse("inspect broken.spvasm", "broken.spvasm", "not a valid module")
        self.refuse("normalize broken.spvasm -o out.spv", "broken.spvasm", "not a valid module")


class Normalize(ProgramTest):
    def is_valid(self, validator, path, environment):
        return not subprocess.run([validator, "--target-env", environment, path], cwd=self.folder,
                                  capture_output=True, check=False).returncode

    def test_it_merges_and_trims_and_says_so(self):
        self.write("linked.spvasm", linked())
        for flaw in ({}, {"repeated": "%2"}, {"flat": ""}):
            with self.subTest(flaw):
                self.write("flawed.spvasm", linked(**flaw))
                result = self.report("normalize flawed.spvasm -o out.spv")
                self.assertEqual(result["targetEnv"], "vulkan1.1spv1.4")
                self.assertLessEqual({("PrimitiveId", 2, 3), ("SampleMask", 4, 5)},
                                     set(column(result["merged"], "builtIn", "first", "second")))
                self.assertEqual(column(result["removedCapabilities"], "name"), [("Float64",)])
                self.assertTrue(self.is_valid(CURRENT_VALIDATOR or "spirv-val", "out.spv",
                                              result["targetEnv"]))
                self.succeed("compare linked.spvasm out.spv")
        self.assertIn("nothing to change", self.succeed("normalize out.spv -o again.spv").stdout)
        self.assertEqual(self.read("again.spv"), self.read("out.spv"))

    def test_it_says_why_it_does_not_merge(self):
        self.write("linked.spvasm", linked(length="two"))
        shown = self.succeed("normalize linked.spvasm -o out.spvasm --target-env spv1.4").stdout
        self.assertRegex(shown, r"Not merged:\n  SampleMask: %5 and %4, since .*length.*lists both")
        self.assertEqual(self.read("out.spvasm").count(b"BuiltIn"), 3)

    def test_two_blocks_in_one_interface(self):
        self.write("blocks.spvasm", TWO_BLOCKS.format(invariant=""))
        self.succeed("inspect blocks.spvasm", "normalize")
        for option in ("", "--target-env vulkan1.3"):
            result = self.report(f"normalize blocks.spvasm -o out.spv {option}")
            self.assertEqual(column(result["merged"], "builtIn", "first", "second"),
                             [("Position", 2, 3)])
        self.write("blocks.spvasm",
                   TWO_BLOCKS.format(invariant="OpMemberDecorate %first 0 Invariant"))
        self.refuse("normalize blocks.spvasm -o out.spv --target-env vulkan1.3", "Invariant")

    def test_it_spares_its_input(self):
        self.refuse("normalize in.spvasm -o in.spvasm", "would replace the input")

    def test_every_module_stays_valid_with_the_same_results(self):
        self.succeed("corpus -o seeds")
        folders = [self.folder / "seeds", *([Path(EXTRA_CORPUS)] if EXTRA_CORPUS else [])]
        changed = 0
        for path in (path for folder in folders for path in sorted(folder.rglob("*.spv*"))
                     if "newer" not in path.relative_to(folder).parts):
            with self.subTest(path.name):
                self.write("seed", path.read_bytes())
                changed += self.check_normalizing()
        self.assertGreater(changed, 0)

    def check_normalizing(self):
        result = self.report("normalize seed -o out.spv")
        if not result["changed"]:
            return False
        self.succeed("fuzz seed -o seed.spv --steps 0 --seed 1")
        for validator in filter(None, ["spirv-val", CURRENT_VALIDATOR]):
            for environment in (result["targetEnv"], "spv1.6"):
                self.assertTrue(self.is_valid(validator, "out.spv", environment) or
                                not self.is_valid(validator, "seed.spv", environment))
        before, after = (self.launch(f"run {name} --budget 2000000")
                         for name in ("seed.spv", "out.spv"))
        self.assertEqual(before.returncode, after.returncode)
        if before.returncode == 0:
            self.assertEqual(before.stdout, after.stdout)
        return True


if __name__ == "__main__":
    unittest.main()
