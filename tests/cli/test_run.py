"""The `run` command."""

import json
import struct
import unittest

from harness import FAULTY_PROGRAM, SMALLEST
from shaders import (DIVISION, ENDLESS, FOUR, GEOMETRY, INDEX, OUT, SCALED, SCALED_FACTS, SQUARES,
                     TICKETS, ShaderTest, entry_points, with_drivers)

GIVEN = "run s.spv --inputs inputs.json"
PARAMETERS = """layout(binding = 0) buffer Out { int number; uint flag; float real; float pushed; };
layout(set = 1, binding = 2) uniform Table { int entry; } tables[2];
layout(push_constant) uniform Push { float first; float second; };
layout(constant_id = 3) const int NUMBER = 1;
layout(constant_id = 4) const bool FLAG = false;
layout(constant_id = 5) const float REAL = 9;
void main() {
  number = NUMBER * tables[1].entry;
  flag = FLAG ? 111 : 222;
  real = REAL * 8;
  pushed = first + second;
}"""
PARAMETER_INPUTS = {
    "buffers": [{"set": 1, "binding": 2, "element": 1, "i32": [50]}],
    "pushConstants": [{"f32": [0.5]}, {"offset": 4, "f32": [3]}],
    "specConstants": {"3": -7, "4": True, "5": 0.25}}


class RunTest(ShaderTest):
    def values(self, line, **options):
        (entry,) = self.answer(0, line, **options)["entryPoints"]
        return [output["value"] for output in entry["outputs"]]


class Outputs(RunTest):
    def test_text(self):
        self.compile("s", SQUARES)
        self.write("inputs.json", {"dispatch": [3, 1, 1]})
        self.assertEqual(self.succeed(GIVEN).stdout,
                         "main (GLCompute): defined, 12 outputs\n"
                         "  set 0, binding 0, offset 0: u32 100 101 104 109 116 125 136 149\n"
                         "  set 0, binding 0, offset 32: u32 164 181 200 221\n")
        self.assertEqual(self.succeed("run s.spv --quiet").stdout, "")

    def test_json_of_one_workgroup(self):
        self.compile("s", SQUARES)
        (entry,) = self.report("run s.spv --timeout 5")["entryPoints"]
        self.assertEqual((entry["name"], entry["stage"], entry["verdict"], len(entry["outputs"])),
                         ("main", "GLCompute", "defined", 4))
        self.assertEqual(entry["outputs"][3], {
            "site": "set 0, binding 0, offset 12", "set": 0, "binding": 0, "element": 0,
            "offset": 12, "type": "u32", "value": 109, "bits": "0x0000006d",
            "orderDependent": False})

    def test_fragment_shader(self):
        self.compile("s", "layout(location = 2) out vec4 c;"
                     "void main() { c = vec4(0.1, -2, 100, 1e20); }", "frag")
        self.assertIn("  invocation 3, location 2, component 0: f32 0.1 -2 100 1e+20\n",
                      self.succeed("run s.spv").stdout)

    def test_order_dependent_outputs_are_marked(self):
        self.compile("s", TICKETS)
        self.write("inputs.json", {"buffers": [{"binding": 0, "u32": [10]}]})
        lines = self.succeed(GIVEN).stdout.splitlines()
        self.assertEqual(lines[:2], ["main (GLCompute): defined, 5 outputs, 4 of them "
                                     "order-dependent", "  set 0, binding 0, offset 0: u32 14"])
        self.assertRegex(lines[2], r"offset 4: u32( 11[0-3]){4} \(order-dependent\)$")

    def test_each_entry_point_runs(self):
        self.write("s.spvasm", entry_points(one=100, two=200))
        entries = self.report("run s.spvasm")["entryPoints"]
        self.assertEqual([(entry["name"], entry["outputs"][0]["value"]) for entry in entries],
                         [("one", 100), ("two", 200)])

    def test_irrelevant_outputs_are_left_out(self):
        self.write("s.spvasm", entry_points(one=100))
        self.write("s.facts", {"fact": [{"pointeeValueIsIrrelevantFact": {"pointerId": 5}}]})
        self.assertEqual(self.succeed("run s.spvasm").stdout,
                         "one (GLCompute): defined, 0 outputs\n")

    def test_known_uniform_holds_in_a_seed_and_its_sequences(self):
        self.compile("s", SCALED)
        self.write("s.facts", SCALED_FACTS)
        self.succeed("fuzz s.spv -o v.spv --seed 1 --steps 60 --scratch-buffer 0:7")
        for name in ["s.spv", "v.transformations", "v.transformations_json"]:
            self.assertEqual(self.values(f"run {name}"), [42007])
        self.write("inputs.json", {"buffers": [{"binding": 1, "u32": [0, 43]}]})
        self.refuse(GIVEN, "s.facts", "disagree about set 0, binding 1, offset 4")


class Verdicts(RunTest):
    def test_undefined_behaviour_shows_its_instruction(self):
        self.write("s.spvasm", entry_points(one="divide"))
        self.assertRegex(self.expect(1, "run s.spvasm").stdout,
                         r"^one \(GLCompute\): undefined behaviour: .*zero.*\n"
                         r"    %9 = OpUDiv %\d+ %\d+ %\d+\n$")
        (entry,) = self.answer(1, "run s.spvasm")["entryPoints"]
        self.assertEqual(entry["verdict"], "undefined-behaviour")
        self.assertRegex(entry["instruction"], "^%9 = OpUDiv")

    def test_false_fact(self):
        self.compile("s", OUT + "void main() { if (result[0] != 0) result[1] = 100; }")
        self.succeed("fuzz s.spv -o t.spvasm --seed 1 --steps 0")
        branch = self.read("t.spvasm").decode().split("OpBranchConditional")[1].split()
        self.write("f.json", {"fact": [{"blockIsDeadFact": {"blockId": int(branch[1][1:])}}]})
        said = self.expect(1, "run s.spv --facts f.json").stdout
        self.assertIn(f"false fact: block {branch[1]} runs", said)
        self.assertIn(f"    {branch[1]} = OpLabel\n", said)

    def test_unsupported(self):
        self.compile("s", GEOMETRY, "geom")
        message = "unsupported: the Geometry stage"
        self.assertIn(message, self.expect(2, "run s.spv", message).stdout)

    def test_budget_and_timeout_end_a_loop(self):
        self.compile("s", ENDLESS)
        self.expect(2, "run s.spv --budget 1000", "out of budget", "1000 instructions")
        self.expect(2, "run s.spv --timeout 0.01", "out of budget")

    def test_a_fault_outweighs_a_missing_verdict(self):
        for status, bodies in [(2, ("clock", 100)), (1, ("clock", "divide")),
                               (1, ("divide", "clock"))]:
            self.write("s.spvasm", entry_points(one=bodies[0], two=bodies[1]))
            self.expect(status, "run s.spvasm", "unsupported: OpReadClockKHR")

    def test_sequence_that_gives_an_invalid_module(self):
        self.expect(3, "fuzz in.spvasm -o v.spv --seed 1 --only split_block",
                    program=FAULTY_PROGRAM)
        self.expect(3, "run v.transformations", "rejected step 1 (split_block)",
                    program=FAULTY_PROGRAM)

    def test_bad_usage(self):
        self.refuse("run", "missing an input")
        self.refuse("run absent.spv", "absent.spv")
        self.refuse("run in.spvasm --inputs absent.json", "absent.json")
        self.refuse("run in.spvasm --on metal", "reference, vulkan or vulkan-compile")
        self.refuse("run in.spvasm --budget 0", "--budget")
        self.refuse("run in.spvasm --device 0", "--on vulkan")
        self.write("library.spvasm", "OpCapability Linkage\n" + "".join(
            line for line in SMALLEST.splitlines(True) if "OpE" not in line))
        self.refuse("run library.spvasm", "no entry point")


class Inputs(RunTest):
    def test_data_of_every_type(self):
        self.compile("s", """layout(binding = 0) buffer Out { uint to[4]; };
            layout(binding = 1) buffer In { uint from[4]; };
            void main() { to = from; }""")
        for key, form, data in [
                ("i8", "b", [-128, 127]), ("u8", "B", [0, 255]), ("i16", "h", [-32768, 32767]),
                ("u16", "H", [1, 65535]), ("i32", "i", [-2**31, 2**31 - 1]),
                ("u32", "I", [2, 2**32 - 1]), ("i64", "q", [-2**63, 2**63 - 1]),
                ("u64", "Q", [3, 2**64 - 1]), ("f16", "e", [0.1, -65504]),
                ("f32", "f", [0.1, 3]), ("f64", "d", [0.1, -1e300])]:
            data *= 8 // struct.calcsize(form)
            written = [str(number) for number in data] if key == "u64" else data
            self.write("inputs.json", {"buffers": [{"binding": 1, key: written}]})
            expected = struct.unpack("<4I", struct.pack(f"<{len(data)}{form}", *data))
            self.assertEqual(self.values(GIVEN), list(expected), key)

    def test_descriptors_and_constants(self):
        self.compile("s", PARAMETERS)
        for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
            self.write("inputs.json", json.dumps(PARAMETER_INPUTS).encode(encoding))
            self.assertEqual(self.values(GIVEN), [-350, 111, 2, 3.5])
        self.write("inputs.json", {"pushConstants": {"f32": [1, 2]}, "specConstants": {"3": 0.0}})
        self.assertEqual(self.values(GIVEN), [0, 222, 72, 3])

    def test_data_sets_the_length_of_a_runtime_array(self):
        self.compile("s", OUT + "void main() { result[0] = result.length(); }")
        self.write("inputs.json", {"buffers": [{"binding": 0, "offset": 8, "u32": [0] * 300}]})
        self.assertEqual(self.values(GIVEN), [302])

    def test_seed_selects_other_derived_values(self):
        self.compile("s", FOUR + INDEX + OUT + "void main() { result[i] += 100; }")
        self.write("inputs.json", {"seed": 1})
        self.assertEqual(self.values(GIVEN), self.values(GIVEN))
        self.assertNotEqual(self.values(GIVEN), self.values("run s.spv"))

    def test_malformed_file(self):
        self.compile("s", SQUARES)
        for inputs, message in [
                ('{"seed": 1,\n}', "line 2, column 1"), ({"buffer": []}, 'unknown key "buffer"'),
                ({"dispatch": [1, "x"]}, "dispatch[1]: expected a whole number"),
                ({"buffers": [{"binding": 0, "u8": [1, 256]}]}, "buffers[0]: u8[1]: 256 is not")]:
            self.write("inputs.json", inputs)
            self.refuse(GIVEN, f"inputs.json: {message}")

    def test_what_the_module_cannot_take(self):
        self.compile("s", PARAMETERS)
        table = {"set": 1, "binding": 2, "u32": [1]}
        for inputs, message in [
                ({"buffers": [table, {**table, "set": 0}]},
                 "buffers[1]: there is no buffer at set 0, binding 2"),
                ({"buffers": [{**table, "element": 2}]}, "buffers[0]: there is no element 2"),
                ({"buffers": [{**table, "offset": 1}]}, "buffers[0]: the data goes past the end"),
                ({"pushConstants": {"f32": [1, 2, 3]}}, "needs 12 bytes, and there are 8"),
                ({"specConstants": {"6": 1}}, 'specConstants["6"]: no constant has this SpecId'),
                ({"specConstants": {"3": 0.5}}, "takes a whole number"),
                ({"specConstants": {"3": 2**31}}, "from -2147483648 to 2147483647"),
                ({"specConstants": {"3": str(2**64 - 1)}}, "takes a whole number"),
                ({"specConstants": {"4": 2}}, "takes true or false"),
                ({"specConstants": {"5": 1e39}}, "too large for a 32-bit float")]:
            self.write("inputs.json", inputs)
            self.refuse(GIVEN, "inputs.json", message)
        self.compile("s", SQUARES)
        self.write("inputs.json", {"pushConstants": {"u32": [1]}})
        self.refuse(GIVEN, "there are no push constants")


class Vulkan(RunTest):
    def test_outputs_and_device(self):
        self.compile("s", SQUARES)
        lines = self.expect(0, "run s.spv --on vulkan", env=self.lavapipe()).stdout.splitlines()
        self.assertRegex(lines[0], "^device: .*llvmpipe")
        self.assertEqual(lines[1:], self.succeed("run s.spv").stdout.splitlines())
        self.refuse("run s.spv --on vulkan --device abacus", "llvmpipe", env=self.lavapipe())

    def test_inputs(self):
        self.compile("s", PARAMETERS)
        self.write("inputs.json", PARAMETER_INPUTS)
        self.assertEqual(self.values(f"{GIVEN} --on vulkan --device LLVMpipe", env=self.lavapipe()),
                         [-350, 111, 2, 3.5])

    def test_interpreter_explains_the_run(self):
        self.compile("s", TICKETS)
        self.assertIn("4 of them order-dependent",
                      self.expect(0, "run s.spv --on vulkan", env=self.lavapipe()).stdout)
        self.compile("s", DIVISION)
        self.expect(0, "run s.spv --on vulkan", "warning", "undefined behaviour",
                    env=self.lavapipe())

    def test_hang(self):
        self.compile("s", SQUARES)
        said = self.expect(1, "run s.spv --on vulkan --timeout 0.000001", env=self.lavapipe())
        self.assertIn("hang: ", said.stdout)

    def test_other_stages_are_unsupported(self):
        self.compile("s", "layout(vertices = 3) out; void main() {}", "tesc")
        self.expect(2, "run s.spv --on vulkan", "unsupported: ", env=self.lavapipe())

    def test_an_unsupported_entry_point_does_not_hide_the_device(self):
        source = entry_points(one=100, two=200)
        self.write("s.spvasm", source.replace("%two LocalSize 1 1 1", "%two LocalSize 64 64 1"))
        answer = self.answer(2, "run s.spvasm --on vulkan", env=self.lavapipe())
        self.assertIn("llvmpipe", answer.get("device", ""))

    def test_the_rest_works_without_a_driver(self):
        self.compile("s", SQUARES)
        nothing = with_drivers(str(self.folder / "absent.json"))
        self.refuse("run s.spv --on vulkan", "error", env=nothing)
        self.refuse("compare s.spv s.spv --on vulkan --json", "error", env=nothing)
        for line in ["run s.spv", "fuzz s.spv -o v.spv --seed 1", "compare s.spv v.spv"]:
            self.expect(0, line, env=nothing)


if __name__ == "__main__":
    unittest.main()
