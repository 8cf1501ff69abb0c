"""`reduce` leaves no more of the user's text and names than the test needs."""

import json
import re
import sys
import unittest
from pathlib import Path

from harness import SMALLEST
from shaders import ShaderTest

CASES = Path(__file__).resolve().parent.parent / "cases" / "bugs"

EVERYWHERE = """; Version: 1.4
OpCapability Shader
OpCapability Linkage
OpExtension "SPV_KHR_non_semantic_info"
OpExtension "SPV_GOOGLE_hlsl_functionality1"
OpExtension "SPV_GOOGLE_user_type"
OpExtension "secret extension"
%notes = OpExtInstImport "NonSemantic.secret.notes"
%print = OpExtInstImport "NonSemantic.DebugPrintf"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "secret_entry" %kept
OpEntryPoint GLCompute %main "q" %kept
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "secret.comp"
%format = OpString "secret format"
OpSource GLSL 450 %file "secret source"
OpSourceContinued "more secret source"
OpSourceExtension "secret_extension"
OpName %kept "secret_variable"
OpMemberName %Pair 0 "secret_member"
OpModuleProcessed "secret option"
OpDecorate %exported LinkageAttributes "secret_symbol" Export
OpDecorateString %kept UserTypeGOOGLE "secret_type"
OpMemberDecorateString %Pair 0 UserSemantic "secret_semantic"
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%Pair = OpTypeStruct %uint
%pointer = OpTypePointer Private %Pair
%kept = OpVariable %pointer Private
%exported = OpVariable %pointer Private
%main = OpFunction %void None %action
%entry = OpLabel
%noted = OpExtInst %void %notes 1 %file
%printed = OpExtInst %void %print 1 %format
OpReturn
OpFunctionEnd
"""

# `condition` may use the module's bytes, its number of instructions, and its OpNames' texts.
TEST = """import struct, sys
binary = open(sys.argv[1], "rb").read()
at, count, names = 20, 0, []
while at < len(binary):
    opcode, length = struct.unpack_from("<HH", binary, at)
    if opcode == 5:
        names.append(binary[at + 8:at + 4 * length].rstrip(b"\\0").decode("latin-1"))
    at, count = at + 4 * length, count + 1
sys.exit(not ({condition}))
"""


def named(*names):
    lines = "".join(f'OpName %{i + 1} "{name}"\n' for i, name in enumerate(names))
    return SMALLEST.replace("%2 = OpTypeVoid", lines + "%2 = OpTypeVoid")


class StringsTest(ShaderTest):
    def strings(self, assembly, condition, jobs=1):
        """The strings of the result."""
        self.write("in.spvasm", assembly)
        self.write("test.py", TEST.format(condition=condition))
        self.result = json.loads(self.succeed(
            f"reduce in.spvasm -o out.spvasm --json --jobs {jobs} -- {sys.executable} -IS test.py"
        ).stdout)
        return re.findall('"([^"]*)"', self.read("out.spvasm").decode())

    def test_every_sort_of_string_becomes_neutral(self):
        strings = self.strings(EVERYWHERE, f"count == {EVERYWHERE.count(chr(10)) - 1}")
        self.assertEqual([text for text in strings if text and not text.startswith("SPV_")],
                         ["NonSemantic.n1", "NonSemantic.DebugPrintf", "main", "n2", "n3"])

    def test_embedded_source_goes(self):
        self.write("in.comp", (CASES / "c_embedded_source.comp").read_text())
        self.tool("glslangValidator --target-env vulkan1.1 -gVS in.comp -o in.spv")
        self.assertIn(b"HOUSE_RECIPE", self.read("in.spv"))
        self.tool("spirv-dis --version")
        self.succeed(["reduce", "in.spv", "-o", "out.spv", "--", "sh", "-c",
                      'spirv-dis "$0" | grep -q "DebugSource %[0-9]* %"'])
        self.assertNotRegex(self.read("out.spv"), b"HOUSE|carry|in.comp")

    def test_strings_go_first(self):
        self.write("in.spvasm", EVERYWHERE)
        self.write("test.sh", 'echo >> calls; test "$(wc -l < calls)" -le 3')
        self.succeed("reduce in.spvasm -o out.spv --jobs 1 -- sh test.sh")
        self.assertNotIn(b"secret", self.read("out.spv"))

    def test_names_stay_equal_or_distinct(self):
        self.assertEqual(
            self.strings(named("alpha", "alpha", "b"),
                         "len(names) == 3 and all(names) and names[0] == names[1] != names[2]"),
            ["main", "n1", "n1", "n2"])

    def test_equal_names_are_cut_together(self):
        condition = "len(names) == 2 and names[0] == names[1] and '__' in names[0]"
        self.assertEqual(self.strings(named("my__own", "my__own"), condition), ["main", "__", "__"])

    def test_long_text_is_cut_in_few_tests(self):
        prose = "".join(f"line {i} of ours; " for i in range(3000))
        self.assertEqual(self.strings(named(prose + "#pragma" + prose), "b'#pragma' in binary"),
                         ["main", "#pragma"])
        self.assertLess(self.result["testCalls"], 150)

    def test_characters_stay_whole_for_any_jobs(self):
        for jobs in (1, 3):
            self.assertEqual(self.strings(named("größe_名前_é"), r"b'\x90' in binary", jobs),
                             ["main", "名"])

    def test_text_that_only_has_to_be_long_is_masked(self):
        self.assertEqual(self.strings(named("confidential$name"),
                                      "names and len(names[0]) >= 6 and '$' in names[0]"),
                         ["main", "xxxxx$"])


if __name__ == "__main__":
    unittest.main()
