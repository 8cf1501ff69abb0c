"""The `compare` command."""

import unittest

from shaders import (DIVISION, ENDLESS, GEOMETRY, OUT, SCALED, SCALED_FACTS, SQUARES, TICKETS,
                     ShaderTest, entry_points)

COMPARE = "compare a.spv b.spv"
ASSEMBLY = "compare a.spvasm b.spvasm"
COLOUR = """layout(location = 0) in vec4 shade; layout(location = 0) out vec4 colour;
void main() { colour = vec4(shade.rg * 0.5 + 0.25, BLUE, 1); }"""
ONE_FLOAT = """layout(binding = 0) buffer Out { float result; };
void main() { result = uintBitsToFloat(BITS); }"""
CANCELLATION = """layout(binding = 0) buffer Out { int result; float x; };
void main() { result = int(((x + 1e8) - 1e8) * 1000.0); }"""
SCRATCH = "layout(binding = 7) buffer Scratch { uint junk; };\n"


class CompareTest(ShaderTest):
    def pair(self, a, b, stage="comp"):
        self.compile("a", a, stage)
        self.compile("b", b, stage)


class Differences(CompareTest):
    def test_same(self):
        self.pair(SQUARES, SQUARES.replace("100 + i * i", "(i + 10) * (i + 10) - 20 * i"))
        self.assertRegex(self.succeed(COMPARE).stdout, r"^main \(GLCompute\): same\ntolerance: ")
        self.assertEqual(self.succeed(f"{COMPARE} --quiet --timeout 5").stdout, "")

    def test_text_shows_twenty_sites_and_json_all(self):
        self.pair(SQUARES, SQUARES.replace("100", "101"))
        self.write("inputs.json", {"dispatch": [6]})
        lines = self.expect(1, f"{COMPARE} --inputs inputs.json").stdout.splitlines()
        self.assertEqual(lines[0], "main (GLCompute): different, at 24 sites")
        self.assertEqual(lines[3], "  set 0, binding 0, offset 8: u32 104 vs 105")
        self.assertEqual(lines[21], "  and 4 more; --json lists them all")
        report = self.answer(1, f"{COMPARE} --inputs inputs.json")
        self.assertEqual(report["result"], "different")
        self.assertEqual([(site["offset"], site["a"]["value"], site["b"]["value"], site["severity"])
                          for site in report["entryPoints"][0]["differences"]],
                         [(4 * i, 100 + i * i, 101 + i * i, "real") for i in range(24)])

    def test_one_ulp_is_equal_only_where_rounding_can_reach(self):
        next_one = ONE_FLOAT.replace("BITS", "0x3f800001")
        self.pair(ONE_FLOAT.replace("BITS", "0x3f800000"), next_one)
        self.expect(1, COMPARE)
        self.compile("a", ONE_FLOAT.replace("uintBitsToFloat(BITS)", "result / result"))
        self.assertEqual(self.report(COMPARE)["result"], "same")
        self.compile("b", ONE_FLOAT.replace("BITS", "0x3f801000"))
        self.expect(1, COMPARE)

    def test_wrong_colour_is_real(self):
        self.pair(COLOUR.replace("BLUE", "shade.b * 0.5"), COLOUR.replace("BLUE", "shade.b * 0.51"),
                  "frag")
        differences = self.answer(1, COMPARE)["entryPoints"][0]["differences"]
        self.assertEqual([(site["invocation"], site["component"], site["severity"])
                          for site in differences], [(i, 2, "real") for i in range(64)])

    def test_folded_cancellation_is_float_only(self):
        self.compile("a", CANCELLATION)
        self.tool("spirv-opt -O a.spv -o b.spv")
        self.write("inputs.json", {"buffers": [{"binding": 0, "offset": 4, "f32": [0.5]}]})
        self.assertIn("float-only, at 1 site\n"
                      "  set 0, binding 0, offset 0: i32 0 vs 500 (float-only)\n",
                      self.succeed(f"{COMPARE} --inputs inputs.json").stdout)

    def test_a_relaxed_variable_may_lose_precision(self):
        source = """layout(binding = 0) buffer B { float x, y; };
            void main() { float full = x; float kept = full; y = kept; }"""
        line = f"{COMPARE} --inputs inputs.json"
        self.write("inputs.json", {"buffers": [{"binding": 0, "f32": [0.21]}]})
        self.pair(source, source.replace("= full", "= 0.20996094"))
        self.expect(1, line)
        self.compile("a", source.replace("float kept", "mediump float kept"))
        self.assertEqual(self.report(line)["result"], "float-only")
        self.compile("b", source.replace("= full", "= 0.22"))
        self.expect(1, line)

    def test_order_dependent(self):
        self.pair(TICKETS, TICKETS.replace("ticket[i]", "ticket[3 - i]"))
        self.assertIn("(order-dependent)", self.succeed(COMPARE).stdout)
        self.assertEqual(self.report(COMPARE)["result"], "order-dependent")
        self.compile("b", TICKETS.replace("next, 1", "next, 2"))
        self.expect(1, COMPARE)

    def test_what_rounding_makes_undefined_excuses_nothing_else(self):
        angle = "acos(normalize(vec2(x, 0)).x)"
        buffer = "layout(binding = 0) buffer B { float x, r; int n; };"
        stage = ("layout(location = 0) in float x; layout(location = 0) out float r;"
                 "layout(location = 1) out int n;")
        for declarations, kind in (buffer, "comp"), (stage, "frag"):
            for use in f"r = {angle};", f"r = 0; if ({angle} > 1) r = 1;":
                source = f"{declarations} void main() {{ {use} n = 1; }}"
                self.pair(source, source.replace("n = 1;", "n = 2;"), kind)
                self.assertIn("i32 1 vs 2\n", self.expect(1, COMPARE).stdout)
                self.compile("b", source.replace(use, "r = 0.5;"), kind)
                self.assertEqual(self.report(COMPARE)["result"], "float-only")

    def test_the_order_of_a_float_sum_excuses_only_rounding(self):
        source = """#extension GL_EXT_shader_atomic_float : require
            layout(local_size_x = 32) in; layout(binding = 0) buffer B { float sum, terms[]; };
            void main() { atomicAdd(sum, terms[gl_LocalInvocationIndex] * 0.3); }"""
        self.pair(source, source.replace("0.3", "0.4"))
        self.expect(1, COMPARE)
        self.compile("b", source.replace("[gl_", "[31 - gl_"))
        self.succeed(COMPARE)

    def test_other_declarations_of_one_buffer(self):
        words = "layout(binding = 0) buffer W { uint w[]; };"
        self.pair(words + "void main() { w[0] = w[1] + w.length(); }",
                  "layout(binding = 0) buffer V { vec4 v[]; }; void main() {"
                  "v[0].x = uintBitsToFloat(floatBitsToUint(v[0].y) + 4 * v.length()); }")
        self.assertEqual(self.report(COMPARE)["result"], "same")
        self.compile("a", "layout(binding = 0) buffer F { float f[]; };" + words
                     + "void main() { float unused = f[0]; w[0] = w[1] + 1; }")
        self.tool("spirv-opt -O a.spv -o b.spv")
        for line in COMPARE, "compare b.spv a.spv":
            self.assertEqual(self.report(line)["result"], "same")

    def test_an_unused_alias_of_another_width_changes_nothing(self):
        for member, unused in [("uint64_t v[]", "uint64_t(v[0])"), ("uint8_t v[]", "uint(v[0])"),
                               ("uint16_t v", "uint(v)"), ("uint v[][5]", "v[0][0]")]:
            self.compile("a", f"""layout(binding = 0) buffer V {{ {member}; }};
                layout(binding = 0) buffer W {{ uint w[][3]; }};
                void main() {{ {unused}; w[0][0] += 0x1000000; w[0][1] = w.length(); }}""")
            self.tool("spirv-opt -O a.spv -o b.spv")
            for line in COMPARE, "compare b.spv a.spv":
                self.assertEqual(self.report(line)["result"], "same", member)
            self.compile("b", """layout(binding = 0) buffer W { uint w[][3]; };
                void main() { w[0][0] += 0x2000000; w[0][1] = w.length(); }""")
            self.expect(1, COMPARE)

    def test_an_unused_alias_that_lengthens_a_buffer_changes_nothing(self):
        self.compile("a", OUT + """layout(binding = 0) buffer Gaps { uvec3 v[]; };
            void main() { result[0] = result[203]; result[207] = 100; uint unused = v[0].x; }""")
        self.tool("spirv-opt -O a.spv -o b.spv")
        self.assertEqual(self.report(COMPARE)["result"], "same")

    def test_output_that_one_leaves_unwritten(self):
        self.pair(OUT + "void main() { result[0] = 100; }", "void main() {}")
        self.write("inputs.json", {"buffers": [{"binding": 0, "u32": [5]}]})
        self.assertIn("u32 100 vs 5", self.expect(1, f"{COMPARE} --inputs inputs.json").stdout)
        self.assertIn("u32 5 vs 100",
                      self.expect(1, "compare b.spv a.spv --inputs inputs.json").stdout)


class Verdicts(CompareTest):
    def test_undefined_behaviour_in_either(self):
        self.pair(SQUARES, DIVISION)
        for line in [COMPARE, "compare b.spv a.spv", "compare b.spv b.spv"]:
            self.assertRegex(self.expect(1, line).stdout,
                             "b.spv: undefined behaviour: .*\n.*OpUDiv")

    def test_budget(self):
        self.pair(SQUARES, ENDLESS)
        self.assertIn("b.spv: out of budget", self.expect(1, f"{COMPARE} --budget 9999").stdout)
        self.expect(2, "compare b.spv a.spv --budget 9999", "out of budget")
        self.expect(2, "compare b.spv b.spv --budget 9999", "out of budget")

    def test_b_may_take_longer_than_a_that_just_fits(self):
        self.pair(SQUARES, SQUARES.replace("100", "50 + i + 50 - i"))
        executed = self.report("run a.spv")["entryPoints"][0]["executed"]
        self.expect(2, f"run b.spv --budget {executed + 1}")
        self.succeed(f"{COMPARE} --budget {executed + 1}")

    def test_unsupported(self):
        self.pair(GEOMETRY, GEOMETRY, "geom")
        self.assertEqual(self.answer(2, COMPARE, "unsupported: ")["result"], "no-verdict")

    def test_bad_usage(self):
        self.refuse("compare in.spvasm", "missing an input")
        self.refuse("compare in.spvasm absent.spv", "absent.spv")
        self.refuse("compare in.spvasm in.spvasm --scratch-buffer 7", "SET:BINDING")


class EntryPoints(CompareTest):
    def results(self, status, a, b):
        self.write("a.spvasm", entry_points(**a))
        self.write("b.spvasm", entry_points(**b))
        return [(entry["name"], entry["result"], entry.get("missingFrom"))
                for entry in self.answer(status, ASSEMBLY)["entryPoints"]]

    def test_paired_by_name(self):
        self.assertEqual(self.results(0, {"one": 100, "two": 200}, {"two": 200, "one": 100}),
                         [("one", "same", None), ("two", "same", None)])

    def test_sole_ones_are_paired_whatever_their_names(self):
        self.assertEqual(self.results(0, {"one": 100}, {"two": 100}), [("one", "same", None)])

    def test_missing_one_is_a_difference(self):
        self.assertEqual(self.results(1, {"one": 100, "two": 100}, {"one": 100, "six": 100}),
                         [("one", "same", None), ("two", "different", "b"),
                          ("six", "different", "a")])
        self.assertIn("b.spvasm: this entry point is missing", self.expect(1, ASSEMBLY).stdout)

    def test_a_difference_outweighs_a_missing_verdict(self):
        self.assertEqual(self.results(1, {"one": 100, "two": "clock"}, {"one": 200, "two": 100}),
                         [("one", "different", None), ("two", "no-verdict", None)])


class Facts(CompareTest):
    def test_seed_against_its_sequence_and_its_variant(self):
        self.compile("a", SCALED)
        self.write("a.facts", SCALED_FACTS)
        for seed in range(4):
            self.succeed(f"fuzz a.spv -o v.spv --seed {seed} --scratch-buffer 0:7 --validate final")
            for line in ["a.spv v.transformations", "v.transformations_json v.spv",
                         "a.spv v.spv --scratch-buffer 0:7"]:
                self.assertEqual(self.report(f"compare {line}")["result"], "same", line)

    def test_known_uniforms_of_either_hold_in_both(self):
        self.pair(SCALED, OUT + "void main() { result[0] = 42007; }")
        self.expect(1, COMPARE)
        self.write("facts.json", SCALED_FACTS)
        self.succeed(f"{COMPARE} --facts facts.json")
        self.write("a.facts", SCALED_FACTS)
        self.succeed("compare b.spv a.spv")

    def test_what_either_calls_irrelevant_is_ignored(self):
        self.write("a.facts", {"fact": [{"pointeeValueIsIrrelevantFact": {"pointerId": 5}}]})
        self.write("b.spvasm", entry_points(one=200))
        unused = "\n".join(line for line in entry_points(one=100).splitlines()
                           if "%pone" not in line)
        for a in [entry_points(one=100), unused]:
            self.write("a.spvasm", a)
            self.succeed(ASSEMBLY)
            self.succeed("compare b.spvasm a.spvasm")

    def test_scratch_buffer(self):
        self.pair(SQUARES, SCRATCH + SQUARES.replace("{ result", "{ atomicAdd(junk, 1); result"))
        self.expect(1, COMPARE)
        self.expect(1, f"{COMPARE} --scratch-buffer 1:7")
        self.succeed(f"{COMPARE} --scratch-buffer 0:7")


class Vulkan(CompareTest):
    def on_vulkan(self, status, line, *messages):
        return self.answer(status, f"{line} --on vulkan", *messages, env=self.lavapipe())

    def test_seed_against_its_sequence(self):
        # Mesa refuses a specialization constant that is made of OpUndef.
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --scratch-buffer 0:7 --except add_composite")
        report = self.on_vulkan(0, "compare in.spvasm v.transformations")
        self.assertIn("llvmpipe", report["device"])

    def test_real_difference(self):
        self.pair(SQUARES, SQUARES.replace("100", "101"))
        self.assertEqual(len(self.on_vulkan(1, COMPARE)["entryPoints"][0]["differences"]), 4)

    def test_interpreter_explains_differences(self):
        self.pair(TICKETS, TICKETS.replace("ticket[i]", "ticket[3 - i]"))
        self.assertEqual(self.on_vulkan(0, COMPARE)["result"], "order-dependent")
        self.pair(CANCELLATION, CANCELLATION.replace("((x + 1e8) - 1e8)", "(x + 1.0)"))
        self.assertEqual(self.on_vulkan(0, COMPARE)["result"], "float-only")

    def test_where_the_interpreter_cannot_run(self):
        self.pair(SQUARES, SCRATCH + SQUARES.replace("{ result", "{ atomicAdd(junk, 1); result"))
        self.on_vulkan(1, f"{COMPARE} --budget 2", "float sensitivity is unknown")
        self.on_vulkan(0, f"{COMPARE} --budget 2 --scratch-buffer 0:7")


if __name__ == "__main__":
    unittest.main()
