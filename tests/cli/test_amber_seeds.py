"""The shaders of Amber scripts as seeds. $SPVMORPH_AMBER_SCRIPTS may name a folder of real ones."""

import os
import re
import unittest
from pathlib import Path

from campaign_harness import CampaignTest
from harness import SMALLEST
from saved_files import as_saved

SCRIPT = """#!amber
# Each output shows one sort of input.
SHADER compute mix GLSL
#version 450
layout(local_size_x = 2) in;
layout(constant_id = 3) const int bias = 1;
layout(push_constant) uniform Pushed { int scale; };
layout(set = 1, binding = 2, std140) uniform Table { int table[4]; };
layout(binding = 0) buffer Data { int data[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;  // The word END does not end it here.
  data[i] = data[i] * scale + table[i] + bias;
}
END

BUFFER data DATA_TYPE int32 SIZE 4 SERIES_FROM 1 INC_BY 2
BUFFER table DATA_TYPE int32[] STD140 DATA
  100 200 # a comment
  0x12c -400
END
BUFFER pushed DATA_TYPE int32 SIZE 1 FILL 10

PIPELINE compute first
  ATTACH mix \\
    SPECIALIZE 3 AS int32 -5
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
  BIND BUFFER table AS uniform DESCRIPTOR_SET 1 BINDING 2
  BIND BUFFER pushed AS push_constant
END

RUN first 2 1 1
"""
RESULTS = [105, 225, 345, -335]
SECOND = f"SHADER compute empty SPIRV-ASM\n{SMALLEST}END\nSHADER vertex pass PASSTHROUGH\n"


class Seeds(CampaignTest):
    def values(self, line):
        (entry_point,) = self.report(f"run {line}")["entryPoints"]
        return [output["value"] for output in entry_point["outputs"]]

    def run_script(self, text):
        self.write("s.amber", text)
        return self.values("s.amber")

    def test_buffers_constants_and_dispatch_are_the_inputs(self):
        self.assertEqual(self.run_script(SCRIPT), RESULTS)

    def test_how_it_was_saved_makes_no_difference(self):
        for way, contents in as_saved(SCRIPT).items():
            with self.subTest(way):
                self.assertEqual(self.run_script(contents), RESULTS)

    def test_a_derived_pipeline_replaces_what_it_binds_again(self):
        derived = ("BUFFER other DATA_TYPE int32 DATA 0 0 0 1 END\n"
                   "DERIVE_PIPELINE second FROM first\n"
                   "  BIND BUFFER other AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN second")
        self.assertEqual(self.run_script(SCRIPT.replace("RUN first", derived)),
                         [95, 195, 295, -395])

    def test_offsets_structs_and_files_lay_a_buffer_out(self):
        self.write("numbers.txt", "9 9\r\n1 3 5 7\r\n")
        text = re.sub("BUFFER data DATA_TYPE .*",
                      "BUFFER data DATA_TYPE int32 SIZE 6 FILE TEXT numbers.txt", SCRIPT)
        text = text.replace("BINDING 0", "BINDING 0 DESCRIPTOR_OFFSET 8")
        self.assertEqual(self.run_script(text), RESULTS)
        rows = ("STRUCT row\n int32 first\n int32 second OFFSET 16\nEND\n"
                "BUFFER table DATA_TYPE row")
        self.assertEqual(self.run_script(SCRIPT.replace("BUFFER table DATA_TYPE int32[]", rows)),
                         RESULTS)

    def test_numbers_are_read_as_amber_reads_them(self):
        self.assertEqual(self.run_script(SCRIPT.replace("FILL 10", "FILL 10.0")), RESULTS)
        halves = SCRIPT.replace("int32 SIZE 1 FILL 10", "float16 DATA 0.7 0.0 END")
        self.assertEqual(self.run_script(halves)[0], 0x3999 + 95)

    def test_a_script_gives_a_variant_its_inputs(self):
        self.write("s.amber", SCRIPT)
        self.succeed("fuzz s.amber -o v.spv --seed 1 --steps 20")
        self.assertEqual(self.values("v.spv --inputs s.amber")[:4], RESULTS)

    def test_one_of_several_shaders_is_chosen_by_name(self):
        self.write("s.amber", SCRIPT + SECOND)
        self.refuse("run s.amber", "has the shaders mix, empty; name one, as in s.amber:mix")
        self.refuse("run s.amber:pass", "no shader 'pass'")
        self.assertEqual(self.values("s.amber:mix"), RESULTS)
        self.assertEqual(self.values("s.amber:empty"), [])

    def test_a_campaign_takes_each_shader_and_keeps_its_inputs(self):
        (self.folder / "corpus").mkdir()
        self.write("corpus/s.amber", SCRIPT + SECOND)
        self.script("tool", 'spirv-dis "$1" | sed s/OpIMul/OpIAdd/ | '
                            'spirv-as --target-env spv1.0 - -o "$2"')
        result = self.campaign("--corpus", "corpus", "--target", "./tool {in} {out}", "--steps", 1,
                               "--only", "add_dead_block", "--variants", 6, "--no-minimize")
        self.assertEqual(sorted(seed["name"].rpartition("/")[2] for seed in result["seeds"]),
                         ["s.amber:empty", "s.amber:mix"])
        (finding,) = result["findings"]
        folder = Path(finding["path"])
        self.assertEqual(self.values(f"{folder}/variant.spv"), RESULTS)

    def test_errors_name_the_line_and_the_cause(self):
        for old, new, message in (
                ("#!amber", "[compute shader]", "no AmberScript"),
                ("* scale", "* scales", "s.amber:12: 'scales' : undeclared identifier"),
                ("0x12c", "many", "line 17: expected a whole number, not 'many'"),
                ("BUFFER pushed AS", "BUFFER pulled AS", "line 28: there is no buffer 'pulled'"),
                ("int32 SIZE 4", "int33 SIZE 4", "line 16: the type 'int33' is not read"),
                ("SIZE 4", "SIZE 4000000000", "line 16: the buffer is larger than"),
                ("first 2 1 1", "first 0 1 1", "line 31: 0 workgroups"),
                ("mix GLSL", "mix OPENCL-C", "line 3: shaders in 'OPENCL-C' are not read"),
                ("  BIND", "SHADER_OPTIMIZATION mix\n-o /tmp/x\nEND\n  BIND", "'-o' is no pass")):
            with self.subTest(new):
                self.write("s.amber", SCRIPT.replace(old, new, 1))
                self.refuse("run s.amber", "s.amber", message)


def option(words, name, element=0):
    return int(words[words.index(name) + 1 + element]) if name in words else 0


def places_of(buffer, script):
    """Where the script first binds a buffer for writing: set, binding, element and offset."""
    first_pipeline = re.search(r"^PIPELINE.*?^END", script, re.M | re.S)[0]
    for line in re.findall(r"BIND BUFFER\w* (.* AS storage(?:_dynamic|_texel_buffer)? .*)",
                           first_pipeline):
        words = line.split()
        for element, name in enumerate(words[:words.index("AS")]):
            if name == buffer:
                yield (option(words, "DESCRIPTOR_SET"), option(words, "BINDING"), element,
                       option(words, "OFFSET", element)
                       + option(words, "DESCRIPTOR_OFFSET", element))


def offset_of(output):
    return output["offset"] if "offset" in output else 16 * output["texel"] + 4 * output["channel"]


@unittest.skipUnless(os.environ.get("SPVMORPH_AMBER_SCRIPTS"), "no scripts are given")
class RealScripts(CampaignTest):
    def scripts(self):
        return sorted(Path(os.environ["SPVMORPH_AMBER_SCRIPTS"]).glob("*.amber"))

    def test_each_gives_seeds(self):
        for path in self.scripts():
            shaders = re.findall(r"^SHADER \w+ (\w+) (?!PASSTHROUGH)", path.read_text(), re.M)
            self.assertTrue(shaders, path)
            for shader in shaders:
                self.succeed(["inspect", f"{path}:{shader}"])

    def test_the_interpreter_meets_their_expectations_of_storage_buffers(self):
        checked = 0
        for path in self.scripts():
            script = path.read_text()
            expected = [each for each in
                        re.findall(r"^EXPECT (\w+) IDX (\d+) +EQ ([^#\n]*)", script, re.M)
                        if "PIPELINE graphics" not in script and any(places_of(each[0], script))]
            if not expected:
                continue
            (entry_point,) = self.report(f"run {path}")["entryPoints"]
            for buffer, start, values in expected:
                for number, value in enumerate(values.split()):
                    with self.subTest(script=path.name, buffer=buffer, start=start, number=number):
                        found = [output["value"] for output in entry_point["outputs"]
                                 for *place, offset in places_of(buffer, script)
                                 if [output["set"], output["binding"], output["element"]] == place
                                 and offset + offset_of(output) == int(start) + 4 * number]
                        self.assertIn(float(value), [round(each, 5) for each in found])
                        checked += 1
        self.assertGreater(checked, 100)


if __name__ == "__main__":
    unittest.main()
