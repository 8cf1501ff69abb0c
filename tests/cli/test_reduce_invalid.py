"""`reduce` on a module that parses, but that the validator rejects."""

import json
import unittest
from pathlib import Path

from harness import binary_of, words_of
from shaders import ShaderTest
from test_reduce import CLUTTERED

CASES = Path(__file__).resolve().parent.parent / "cases" / "bugs"


class InvalidTest(ShaderTest):
    def setUp(self):
        super().setUp()
        self.tool("spirv-val --version")
        self.write("in.spvasm", (CASES / "c_rejected_by_validator.spvasm").read_text())

    def reduce(self, message, source="in.spvasm", jobs=1):
        """How many instructions remain, with the validator still giving this message."""
        self.write("test.sh", f'spirv-val "$1" 2>&1 | grep -q "{message}"')
        result = self.succeed(f"reduce {source} -o out.spv --json --jobs {jobs} -- sh test.sh",
                              "warning: the input is invalid")
        self.tool("sh test.sh out.spv")
        return json.loads(result.stdout)["instructions"]

    def spoil(self, old, new):
        self.assertIn(old, CLUTTERED)
        self.write("in.spvasm", CLUTTERED.replace(old, new))

    def test_wrong_type_with_any_jobs(self):
        self.assertLessEqual(self.reduce("Expected int.*IAdd"), 15)
        alone = self.read("out.spv")
        self.reduce("Expected int.*IAdd", jobs=3)
        self.assertEqual(self.read("out.spv"), alone)

    def test_undefined_id(self):
        self.spoil("OpFNegate %float %kept", "OpFNegate %float %nowhere")
        self.assertLessEqual(self.reduce("= OpFNegate"), 10)

    def test_missing_terminator(self):
        self.spoil("%even = OpLabel\nOpBranch %joined", "%even = OpLabel")
        self.assertLessEqual(self.reduce("must end with a branch"), 10)

    def test_wrong_section_order(self):
        self.spoil("%bool =", 'OpName %void "secret"\n%bool =')
        self.assertLessEqual(self.reduce("Name is in an invalid layout section"), 5)
        self.assertNotIn(b"secret", self.read("out.spv"))

    def test_use_that_its_definition_does_not_dominate(self):
        self.spoil("OpIAdd %int %counter %one", "OpIAdd %int %counter %old")
        self.assertLessEqual(self.reduce("does not dominate its use"), 20)

    def test_damaged_binaries(self):
        words = words_of(self.assemble(CLUTTERED, "whole.spv"))
        self.write("open.spv", binary_of(words[:-1]))
        self.assertLessEqual(self.reduce("Missing OpFunctionEnd", "open.spv"), 8)
        self.write("bound.spv", binary_of(words[:3] + [9] + words[4:]))
        self.assertLessEqual(self.reduce("less than the ID bound", "bound.spv"), 12)

    def test_refusals(self):
        for option in ("--target spirv-opt", "--keep-defined -- true"):
            self.refuse(f"reduce in.spvasm -o out.spv {option}",
                        f"{option.split()[0]} needs a valid module", "IAdd")
        self.spoil("%latch = OpLabel", "%latch = OpLabel\n%latch = OpLabel")
        self.refuse("reduce in.spvasm -o out.spv -- true", "more than once")


if __name__ == "__main__":
    unittest.main()
