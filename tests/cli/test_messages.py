"""What a tool prints decides whether its failure is a finding, and which."""

import shutil
import subprocess
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import PROGRAM, SMALLEST, TALLY
from shaders import ShaderTest

TESTS = Path(__file__).resolve().parent.parent
CASES = TESTS / "cases"
KINDS = "add_switch,wrap_region,obscure_operand"
STRAY = "an image or sampler is used outside the block that loads it"


class Messages(ShaderTest, CampaignTest):
    def failure(self, target, *options, module="m.spv"):
        """The type and signature that `reduce` holds on to, or None."""
        with subprocess.Popen([PROGRAM, "reduce", module, "-o", "r.spv", "--target", target,
                               *options], cwd=self.folder, text=True, stderr=subprocess.PIPE,
                              stdout=subprocess.DEVNULL) as process:
            self.said = ""
            for line in process.stderr:
                self.said += line
                if "holding on to " in line:
                    process.terminate()
                    return line.strip().partition("holding on to ")[2]
        return None

    def assert_unsupported(self, target, *options):
        self.assertIsNone(self.failure(target, *options))
        self.assertRegex(self.said, "does not fail|unsupported")

    def signatures(self, mock, kinds):
        result = self.campaign("--corpus", "builtin:wide_checksum", "--variants", 24, "--seed", 1,
                               "--steps", 4, "--only", kinds, "--jobs", 1, "--no-minimize",
                               "--target", f"{CASES}/targets/{mock}.sh {{in}}", folder=mock)
        self.assert_nothing_in(result, "unsupported", "unconfirmed")
        self.assertGreater(sum(finding["count"] for finding in result["findings"]), 1)
        return sorted(finding["signature"] for finding in result["findings"])

    def test_each_mock_compiler_has_its_number_of_findings(self):
        for mock, signatures in {
                "plain": ["error: cannot lower switch"],
                "tmpname": ["error: cannot lower switch in PATH"],
                "note": ["register allocation failed"],
                "name": ["error: cannot lower switch in function ID"],
                "ice": ["internal compiler error: unsupported node in register allocator"],
                "hash": ["error: shader N: cannot lower switch"],
                "banner": ["error: bad select", "error: cannot lower switch"]}.items():
            with self.subTest(mock):
                self.assertEqual(self.signatures(mock, KINDS), signatures)

    def test_mocks_of_real_compilers_have_one_finding_for_each_bug(self):
        for mock, bugs in {
                "clang": ["Casting.h:269", "SIGSEGV in llvm::DAGTypeLegalizer",
                          "SIGSEGV in llvm::SelectionDAG::getNode", "no matching function",
                          "undeclared identifier", "Cannot select"],
                "dxc": ["uninitialized value", "undefined values", "Expected int scalar",
                        "has not been defined", "cast<X>", "access violation"],
                "mesa": ["nir_validate.c:206", "nir_validate.c:331", "nir_builder.h:612",
                         "aco_validate.cpp:1204", "wrong kind of value", "Type mismatch"],
                "rustc": ["gvn.rs:431", "operand.rs:88", "layout.rs:802", "place.rs:120", "E0308",
                          "E0425"]}.items():
            with self.subTest(mock):
                result = self.campaign("--corpus", "builtin:wide_checksum", "--variants", 60,
                                       "--seed", 1, "--validate", "final", "--no-minimize",
                                       "--target", f"{CASES}/targets/like_{mock}.sh {{in}}",
                                       folder=mock)
                named = [next((bug for bug in bugs if bug in one["signature"]), one["signature"])
                         for one in result["findings"]]
                self.assertCountEqual(named, bugs)
                self.assertTrue(result["unsupported"])
                self.assert_nothing_in(result, "unconfirmed", "seedFailures")

    def test_what_a_tool_says_on_every_run_reports_no_failure(self):
        self.assemble(TALLY, "m.spv")
        routine = "echo error: cache $$ is not supported; [ $(wc -c < $1) -lt 600 ] && exit\n"
        for ending, failure in (("echo no register is left; exit 1", "no register is left"),
                                ("exit 3", "exit status 3")):
            self.assertEqual(self.failure(self.script("cc", routine + ending)),
                             f"rejected: {failure}")

    def test_a_note_or_an_excerpt_reports_no_lack_of_memory(self):
        self.assemble(SMALLEST, "m.spv")
        for aside in ("note: new may throw std::bad_alloc", "7 | catch (std::bad_alloc)"):
            target = self.script("cc", f"echo error: no luck; echo '{aside}'; exit 1")
            self.assertEqual(self.failure(target), "rejected: error: no luck")

    def test_a_signature_does_not_depend_on_where_the_tool_is(self):
        self.assemble(SMALLEST, "m.spv")
        (self.folder / "my tools").mkdir()
        for name in ("cc", "my tools/other-cc"):
            self.script(name, 'echo "$0: error: ${0##*/} has no luck, says $0"; exit 1')
            self.assertEqual(self.failure(f"'./{name}' {{in}}"),
                             "rejected: error: TOOL has no luck, says TOOL")

    def test_a_name_that_differs_between_runs_is_left_out(self):
        self.assemble(SMALLEST, "m.spv")
        target = self.script("cc", 'echo "error: OpFAdd in $(mktemp -u cc_XXXXXXXXz)"; exit 1')
        self.assertEqual(self.failure(target), "rejected: error: OpFAdd in ID")

    def test_users_say_what_is_unsupported(self):
        self.assemble(SMALLEST, "m.spv")
        options = ("--unsupported", "^never$", "--unsupported", "^E42: .* later$")
        talk = r"seq 3000; printf 'E42: maybe later\r\n'; seq 3000; echo error: no luck"
        self.assert_unsupported(self.script("cc", f"{talk}; exit 1"), *options)
        self.assertEqual(self.failure("./cc {in}", *options[:2]), "rejected: error: no luck")
        self.assertRegex(self.failure(self.script("cc", f"{talk}; kill -ABRT $$"), *options),
                         "^crash: ")

    def test_users_say_what_the_signature_is(self):
        self.assemble(SMALLEST, "m.spv")
        talk = "echo error: no luck; echo in pass 12, rule fold-add, at $$"
        for ending, kind in (("exit 1", "rejected"), ("kill -SEGV $$", "crash")):
            target = self.script("cc", f"{talk}; {ending}")
            self.assertEqual(self.failure(target, "--signature", "absent", "--signature",
                                          "pass ([0-9]+), rule ([a-z-]+)", "--signature", "error"),
                             f"{kind}: 12 fold-add")
            self.assertEqual(self.failure(target, "--signature", ".+"), f"{kind}: error: no luck")
        self.write("bad.spvasm", SMALLEST.replace("OpReturn", "OpBranch %2"))
        self.assertEqual(self.failure("sh -c 'cp bad.spvasm $1' {in} {out}", "--signature",
                                      "be a (t.*e)"), "invalid-output: type")

    def build(self, name):
        if name.endswith(".spvasm"):
            self.assemble((CASES / "bugs" / name).read_text(), "m.spv")
        else:
            shutil.copy(CASES / "bugs" / name, self.folder)
            self.tool(f"glslangValidator --target-env vulkan1.1 {name} -o m.spv")
        self.tool("spirv-cross m.spv --vulkan-semantics")
        self.tool("glslangValidator --version")

    def test_a_missing_extension_line_is_a_finding(self):
        # Newer releases write these lines.
        self.script("cross", 'spirv-cross "$@" || exit; for last; do :; done; [ -f "$last" ] || '
                             'exit 0; sed -i "/#extension.*\\(layer\\|extended_types\\)/d" "$last"')
        for name, extension in (("x_subgroup_short.spvasm", "extended_types_int16"),
                                ("x_vertex_layer.vert", "viewport_layer_array")):
            with self.subTest(name):
                self.build(name)
                self.assertRegex(self.failure("spirv-cross:glsl@./cross"),
                                 f"^invalid-output: .*extension not requested.*{extension}$")

    def test_a_limit_of_msl_is_none(self):
        self.build("msl_limit.vert")
        self.assert_unsupported("spirv-cross:msl")

    def test_faults_of_an_old_optimizer_are_failures(self):
        version = subprocess.check_output(["spirv-opt", "--version"], text=True,
                                          stderr=subprocess.STDOUT)
        if "v2023.1" not in version:
            self.skipTest("the faults are those of spirv-opt 2023.1")
        for name, passes in (("spec_array_insert", ""), ("unroll_decoration", "--loop-unroll ")):
            with self.subTest(name):
                self.assemble((TESTS / "oracle" / f"{name}.spvasm").read_text(), "m.spv")
                self.assertRegex(self.failure(f"spirv-opt:{passes}--simplify-instructions"),
                                 "^wrong-result")
        self.compile("m", """layout(binding = 0) uniform texture2D page;
            layout(binding = 1) uniform sampler how;
            layout(location = 0) in vec2 at;
            layout(location = 0) out vec4 colour;
            void main() {
              colour = textureLod(sampler2D(page, how), at, 0);
              if (at.x > 0.5) colour += textureLod(sampler2D(page, how), at.yx, 0);
            }""", "frag")
        self.assertEqual(self.failure("spirv-opt:--redundancy-elimination"),
                         f"invalid-output: {STRAY}")


if __name__ == "__main__":
    unittest.main()
