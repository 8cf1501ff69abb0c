"""What rounding excuses, and what it does not."""

import json
import os
import subprocess
import unittest

from interpreter import CASES, COLOUR, SUBGROUPS, InterpreterTest
from shaders import with_drivers

COMPARE = "compare a.spv b.spv"
DATA = "layout(binding = 0) buffer B { float x, y, f; uint n, a, b, table[8]; };"
# True by exact arithmetic, and either way on a device.
TOSS = "x / x == 1.0"


class RoundingTest(InterpreterTest):
    def setUp(self):
        super().setUp()
        self.write("i.json", {"buffers": [{"binding": 0, "f32": [0.3, 0.7]}]})

    def optimize(self, passes):
        subprocess.run(["spirv-opt", *passes.split(), "a.spv", "-o", "b.spv"], cwd=self.folder,
                       check=True)

    def result(self, options="", line=COMPARE, **launch):
        """The first word after the entry point's name."""
        output = self.launch(f"{line} {options}", **launch).stdout
        return output.split("): ")[1].split("\n")[0].split(",")[0]

    def pair(self, bodies, declarations=DATA, stage="comp"):
        """Leaves the second in s.spv too."""
        for stem, body in zip("ab", bodies):
            self.compile(stage, declarations, body)
            self.write(f"{stem}.spv", self.read("s.spv"))

    def each(self, rows, declarations=DATA, stage="comp", options="--inputs i.json"):
        for expected, *bodies in rows:
            with self.subTest(bodies):
                self.pair(bodies, declarations, stage)
                self.assertEqual(self.result(options), expected)

    def findings(self, target, options="--variants 1", **launch):
        self.launch(f"campaign out --corpus a.spv --seed 1 --jobs 1 --target {target} {options}",
                    **launch)
        return self.report("report out")

    def lavapipe(self, **variables):
        if not os.environ.get("SPVMORPH_CURRENT_LAVAPIPE"):
            self.skipTest("there is no current lavapipe")
        return {**with_drivers(os.environ["SPVMORPH_CURRENT_LAVAPIPE"]), **variables}


class Cases(RoundingTest):
    def test_reassociation(self):
        for name in "reassoc.comp", "reassoc_hidden.comp":
            self.case(name, "a")
            self.optimize("--inline-entry-points-exhaustive -O")
            self.assertEqual(self.result(), "float-only")

    def test_reassociation_that_inlining_allows_is_no_finding(self):
        self.case("reassoc_hidden.comp", "a")
        report = self.findings("spirv-opt:-O", "--variants 4 --only inline_function")
        self.assertEqual((report["findings"], len(report["floatOnly"])), ([], 1))

    def test_fusing(self):
        self.case("contract.comp", "a")
        self.case("contract_fused.comp", "b")
        self.assertEqual(self.result(f"--inputs {CASES}/contract.json"), "float-only")

    def test_a_driver_may_assume_that_there_is_no_nan(self):
        self.case("nan.comp", "a")
        self.assertIn("i32 0 1 1 1 0 0\n", self.succeed("run a.spv").stdout)
        self.assertIn("i32 0 1 1 1 0 1\n",
                      self.expect(0, "run a.spv --on vulkan", env=self.lavapipe()).stdout)
        self.assertEqual(self.findings("vulkan", env=self.lavapipe())["findings"], [])

    def test_a_difference_beside_an_index_that_rounding_can_reach(self):
        self.case("hidden_difference_a.comp", "a")
        self.case("hidden_difference_b.comp", "b")
        self.assertIn("different, at 1 site\n  set 0, binding 0, offset 24: u32 1 vs 2\n",
                      self.expect(1, COMPARE).stdout)

    def test_lost_no_contraction(self):
        source = (CASES / "unroll_decoration.spvasm").read_text()
        self.assemble(source, "a.spv")
        self.assemble(source.replace("OpDecorate %s NoContraction", "")
                      .replace("OpDecorate %t NoContraction", "")
                      .replace("OpConvertFToU %uint %t", "OpConvertFToU %uint %o"), "b.spv")
        self.assertEqual(self.result(), "different")

    def test_an_array_that_is_built_from_too_few_parts(self):
        source = (CASES / "spec_array_insert.spvasm").read_text()
        self.assemble(source, "a.spv")
        self.assemble(source.replace("OpCompositeInsert %Arr %x %old 0",
                                     "OpCompositeConstruct %Arr %x"), "b.spv")
        self.assertIn("malformed", self.expect(1, COMPARE).stdout)


class Arithmetic(RoundingTest):
    def test_what_no_rounding_reaches_is_compared_bit_for_bit(self):
        nudged = "f = uintBitsToFloat(floatBitsToUint({}) + 1);"
        self.each([("different", f"f = {exact}; a = uint({TOSS});", nudged.format(exact))
                   for exact in ["x", "-x", "max(x, y)", "floor(y * 5.0)", "float(n) * 0.5 + 3.0",
                                 "x > y ? x : y", "clamp(y * 1.7, 0.0, 1.0)"]])

    def test_a_gross_error_shows_through_rounding(self):
        self.each([("different", f"f = {inexact};", f"f = ({inexact}) * 1.01;")
                   for inexact in ["x / y", "sin(x) * exp(y)", "(x + 100.0) - 100.0",
                                   "normalize(vec2(x, y)).x", f"mix(x, x * 1.0001, {TOSS})"]])

    def test_error_scales_with_the_whole_expression(self):
        self.each([
            ("float-only", "f = (x + 1e6) - 1e6;", "f = 0.3;"),
            ("float-only", "table[0] = 1; f = x + 1e6; if (n > 0) f -= 1e6;",
             "table[0] = 1; f = 0.3;"),
            ("float-only", "f = (x + 1000.0 - 999.0) * (y + 1000.0 - 999.0);", "f = 2.25;"),
            ("float-only", "f = x; for (int k = 0; k < 99; k++) f += 0.1; f += 1e6; f -= 1e6;",
             "f = 12.6875;")])

    def test_special_values_count_only_if_they_are_preserved(self):
        nan, infinity = "uintBitsToFloat(0x7fc00000 | n)", "uintBitsToFloat(0x7f800000 | n >> 8)"
        for bodies in [(f"a = uint(isnan({nan} + x));", "a = 0;"), (f"f = {infinity};", "f = 1;"),
                       (f"a = uint({nan} < x);", "a = 1;"),
                       ("a = floatBitsToUint(float(n >> 8) * -x);", "a = 0;")]:
            with self.subTest(bodies):
                self.pair(bodies)
                self.assertEqual(self.result(), "float-only")
        for bodies in [(f"a = uint(isnan({nan} + x));", "a = 0;"), (f"f = {infinity};", "f = 1;"),
                       ("f = uintBitsToFloat(0x80000000 | n >> 8);", "f = 0;")]:
            with self.subTest(bodies):
                self.pair(bodies)
                self.assertNotEqual(self.result(), "different")
                self.edit(("(OpCapability Shader)", r"\1 OpCapability SignedZeroInfNanPreserve"),
                          ("(OpSource )", r"OpExecutionMode %main SignedZeroInfNanPreserve 32 \1"),
                          stem="a")
                self.assertEqual(self.result(), "different")

    def test_a_denormal_may_be_flushed_but_not_as_it_is_copied(self):
        self.each([("float-only", "a = uint(uintBitsToFloat(n) > 0);", "a = 0;"),
                   ("different", "f = uintBitsToFloat(n);", "f = 0;")])

    def test_no_contraction_leaves_only_the_rounding_mode_open(self):
        precise = "precise float t = (x + 1e8) - 1e8; f = t;"
        self.each([("float-only", precise, "f = 8;"), ("different", precise, "f = x;"),
                   ("different", precise, "f = (y + 1e8) - 1e8 + x;")])

    def test_inexact_steps_bring_their_own_excuse(self):
        self.each([("float-only", "f = x;", "f = (x + 1e4) - 1e4;"),
                   ("different", "f = x;", "f = x * 1.000002;"),
                   ("float-only", "precise float t = y * y; y = t; f = x;",
                    "precise float t = y * y; y = t; f = (x + 1e4) - 1e4;")])

    def test_a_nan_does_not_excuse_itself(self):
        nan = "uintBitsToFloat(0x7fc00000 | n)"
        self.each([("different", "f = x / y;", f"f = {nan};"),
                   ("different", "f = x;", "f = y * 3e38 * 4.0;"),
                   ("different", "a = 1;", f"a = uint({nan} > x);"),
                   ("float-only", "a = 0;", f"a = uint({TOSS});")])

    def test_relaxed_outputs_and_members(self):
        self.each([("float-only", "kept = x;", "kept = 0.30005;"),
                   ("different", "full = x;", "full = 0.30005;")],
                  "layout(binding = 0) buffer B { float x, y, full; mediump float kept; };")


class Dependence(RoundingTest):
    def test_what_either_way_writes_is_excused_and_nothing_else(self):
        for toss, other_way in [
                (f"if ({TOSS}) a = 1;", ""),
                (f"if (!({TOSS})) a = 1;", "a = 1;"),
                (f"uint t = 0; if (!({TOSS})) t = 1; a = t;", "a = 1;"),
                (f"if (!({TOSS})) set();", "a = 1;"),
                ("a = toss();", "a = 2;"),
                ("uint k = 0; while (k < 3 && x / x == 1.0) k++; a = k;", "a = 0;"),
                ("switch (int(x / x)) { case 0: a = 1; break; default: break; }", "a = 1;"),
                ("a = table[int(x / x)];", "a = table[0];"),
                ("table[int(x / x)] = 99;", "table[0] = 99;"),
                (f"if (!({TOSS})) atomicAdd(a, 1);", "a += 1;"),
                (f"uint k = 1; if (!({TOSS})) {{ k = 2; table[k] = 99; }}", "table[2] = 99;")]:
            with self.subTest(toss):
                self.pair([f"b = 50; {toss} n = 60;", f"{other_way} b = 51; n = 61;"],
                          DATA + f"""void set() {{ a = 1; }}
                          uint toss() {{ if ({TOSS}) return 1; return 2; }}""")
                self.optimize("--ssa-rewrite")
                for module in "a.spv", "b.spv":
                    (entry,) = json.loads(
                        self.launch(f"compare {module} s.spv --json").stdout)["entryPoints"]
                    self.assertEqual(
                        sorted((site["severity"], site["offset"] in (12, 20))
                               for site in entry["differences"])[-3:],
                        [("float-only", False), ("real", True), ("real", True)])

    def test_an_early_return_puts_the_rest_in_doubt(self):
        toss = f"a = 50; if (!({TOSS})) return; b = 51;"
        self.each([("float-only", toss, "a = 50;"), ("different", toss, "b = 51;")])

    def test_one_invocation_leaves_the_others_exact(self):
        declarations = f"""layout(local_size_x = 4) in; {DATA}
            layout(binding = 1, r32ui) uniform uimage2D image;"""
        for store in "table[i + 1] = {};", "imageStore(image, ivec2(i), uvec4({}));":
            start = "uint i = gl_LocalInvocationIndex;" + store.format(50)
            toss = f"{start} if (i == 2 && !({TOSS})) {store.format(51)}"
            self.each([("float-only", toss, f"{start} if (i == 2) {store.format(51)}"),
                       ("different", toss, f"{start} if (i == 1) {store.format(51)}")],
                      declarations)

    def test_a_lane_in_doubt_changes_what_the_others_sum(self):
        toss = f"""uint i = gl_LocalInvocationIndex;
            if (i == 0 || (i == 1 && !({TOSS}))) table[i] = subgroupAdd(50u);
            table[4 + i] = subgroupAdd(1u);"""
        certain = toss.replace(f"!({TOSS})", "true")
        self.each([("float-only", toss, certain),
                   ("different", toss, certain.replace("1u", "2u"))],
                  f"{SUBGROUPS} layout(local_size_x = 4) in; {DATA}")

    def test_a_discard(self):
        toss = "colour = vec4(1); if (gl_FragCoord.x < 11) drop();"
        self.each([("float-only", toss, "colour = vec4(1); if (gl_FragCoord.x < 11) discard;"),
                   ("different", toss, "discard;")],
                  COLOUR + "void drop() { if (uv.x / uv.x != 1.0) discard; }", "frag", "")

    def test_a_sample_moves_with_its_coordinate(self):
        sample = "f = textureLod(image, vec2({}, y), 0).x;"
        self.each([("float-only", sample.format("(x + 1e4) - 1e4"), sample.format("x")),
                   ("different", sample.format("x / y * y"), sample.format("x + 0.005"))],
                  DATA + "layout(binding = 1) uniform sampler2D image;")


class Devices(RoundingTest):
    def test_another_subgroup_size_excuses_only_what_depends_on_it(self):
        line = f"{COMPARE} --on vulkan"
        for expected, tail, width in [("float-only", "", "128"), ("different", "", "256"),
                                      ("different", "+ 1", "128")]:
            body = "uint sum = subgroupAdd(1u); if (gl_LocalInvocationIndex == 0) {{ {} }}"
            self.pair([body.format("a = sum; b = 50;"), body.format(f"a = 2; b = 50 {tail};")],
                      f"{SUBGROUPS} layout(local_size_x = 8) in; {DATA}")
            self.assertEqual(
                self.result(line=line, env=self.lavapipe(LP_NATIVE_VECTOR_WIDTH=width)), expected)

    def test_filtering_is_as_precise_as_the_device_says(self):
        sample = "f = textureLod(image, vec2(x + {}, y), 0).x;"
        for expected, texels in ("float-only", 1 / 400), ("different", 1 / 4):
            self.pair([sample.format(0), sample.format(texels / 32)],
                      DATA + "layout(binding = 1) uniform sampler2D image;")
            self.assertEqual(self.result("--inputs i.json"), "different")
            self.assertEqual(self.result("--inputs i.json --on vulkan", env=self.lavapipe()),
                             expected)


if __name__ == "__main__":
    unittest.main()
