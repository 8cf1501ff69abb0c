"""Bad usage and input: exit 2, a message with file, place and cause, and no file touched."""

import os
import random
import resource
import unittest

from harness import FROZEN, SMALLEST, TALLY, ProgramTest, binary_of, words_of

FUZZ = "fuzz in.spvasm -o out.spv --seed 1 --steps 3"


class BadInputTest(ProgramTest):
    def setUp(self):
        super().setUp()
        for name in ["out.spv", "out.transformations", "out.transformations_json"]:
            self.write(name, "from an earlier run")

    def refuse_each(self, line, cases):
        """Each case is what the file `bad` holds, and then the messages."""
        for contents, *messages in cases:
            with self.subTest(messages):
                self.write("bad", contents)
                self.refuse(line, "error: bad: ", *messages)


class Usage(BadInputTest):
    def test_commands(self):
        self.refuse("", "Usage: spvmorph COMMAND")
        self.refuse("fuz", "unknown command 'fuz'")
        self.refuse("fuzz -o out.spv", "missing an input file")
        self.refuse("replay in.spvasm", "needs an output file")
        self.refuse("kinds extra", "unexpected argument 'extra'")
        self.refuse("replay s -o out.spv --range ten", "--range: 'ten'")
        self.refuse("fuzz builtin:nothing -o out.spv", "no such built-in seed")
        self.refuse("corpus -o in.facts", "in.facts: cannot create the folder")

    def test_options(self):
        for option, message in [
            ("--strict", "fuzz has no option --strict"),
            ("--seed", "--seed needs a value"),
            ("--facts=", "--facts needs a value"),
            ("-o --json", "-o needs a value"),
            ("--json=1", "--json takes no value"),
            ("--scalar-block-layout=1", "--scalar-block-layout takes no value"),
            ("--seed 18446744073709551616", "--seed: '18446744073709551616' is not a whole"),
            ("--steps -1", "--steps: '-1' is not a whole"),
            ("--timeout nan", "--timeout: 'nan'"),
            ("--validate always", "not step, final or none"),
            ("--target-env vulkan", "unknown target environment 'vulkan'"),
            ("--only add_load,addStore", "unknown kind 'addStore'"),
            ("--only add_load --except add_load", "leave no kind"),
            ("--allow-capability int64", "unknown capability 'int64'"),
            ("--scratch-buffer 3", "not SET:BINDING"),
            ("--scratch-buffer 0:1", "binding 1"),
            ("--donors missing", "missing: there is no such"),
            ("--facts missing", "missing: cannot read: No such file"),
        ]:
            with self.subTest(option):
                self.refuse(f"{FUZZ} {option}", message)


class Modules(BadInputTest):
    LINE = "fuzz bad -o out.spv"

    def test_truncated_at_every_word(self):
        binary = self.assemble(SMALLEST, "whole.spv")
        for size in [*range(4, len(binary), 4), len(binary) - 1]:
            self.write("bad", binary[:size])
            said = self.refuse(self.LINE).stderr
            # A cut between the instructions before the function leaves a whole, invalid module.
            whole = size // 4 in (5, 7, 10, 14, 20, 22, 25)
            self.assertIn("bad: not a valid module" if whole else "bad: truncated", said)

    def test_not_spirv(self):
        self.refuse_each(self.LINE, [
            ("", "empty"),
            ("; only a comment\n", "empty"),
            (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not SPIR-V"),
            ("#version 450\nvoid main() {}", "GLSL"),
            ("// Blur.\r\n#version 450\r\n".encode("utf-16"), "GLSL"),
            ("\x1b[1;30m; SPIR-V\x1b[0m\n" + SMALLEST, "colour codes"),
            (SMALLEST.replace("GLSL450", "\0"), "NUL at byte 42"),
            ("float4 main() : SV_Target { return 0; }", "HLSL"),
            (b"DXBC\x8a\0\0\x01", "DXIL"),
            (b"BC\xc0\xde\x21\x0c\0\0", "DXIL"),
            ({"transformation": []}, "not SPIR-V", "a sequence"),
            ((FROZEN / "tally.transformations").read_bytes(), "a sequence"),
        ])
        self.refuse("fuzz missing.spv -o out.spv", "missing.spv: cannot read: No such file")
        self.refuse("fuzz . -o out.spv", "Is a directory")

    def test_invalid(self):
        words = words_of(self.assemble(SMALLEST, "whole.spv"))
        self.refuse_each(self.LINE, [
            (binary_of(words[:7] + [0] + words[8:]), "word 7", "word count of 0"),
            (binary_of(words[:1] + [0x10900] + words[2:]), "0x00010900"),
            (binary_of(words[:3] + [2] + words[4:]), "bound"),
            (SMALLEST.replace("OpReturn", "OpRetrun"), "line 9, column 1", "OpRetrun"),
            (TALLY.replace("%6 = OpIAdd", "%6 = OpFAdd"), "not a valid module", "%6 = OpFAdd"),
            (TALLY.replace("%limit = OpLoad", "%5 = OpLoad"), "Id 5 is defined more than once"),
        ])
        self.refuse(f"{FUZZ} --target-env vulkan1.0", "in.spvasm: not a valid module for vulkan1.0")

    def test_too_new(self):
        words = words_of(self.assemble(SMALLEST, "whole.spv"))
        self.refuse_each(self.LINE, [
            (binary_of(words[:1] + [0x10700] + words[2:]), "too new"),
            (binary_of(words[:6] + [60000] + words[7:]), "60000", "too new for SPIRV-Tools v20"),
            (binary_of(words[:5] + [0x1F000] + words[5:]), "61440", "too new"),
            (SMALLEST.replace("Shader", "TeleportationKHR"), "TeleportationKHR", "too new"),
            (SMALLEST.replace("OpReturn", "OpTeleportKHR"), "OpTeleportKHR", "too new"),
        ])
        self.write("bad", SMALLEST.replace("%1 LocalSize", "%2 LocalSize"))
        self.assertNotIn("too new", self.refuse(self.LINE, "not a valid module").stderr)

    def test_fault_is_not_hidden_by_a_guessed_version(self):
        # From SPIR-V 1.4 on, the validator would first miss the buffers in the interface.
        old = TALLY.replace("; Version: 1.3", "").replace("%Data Block", "%Data BufferBlock")
        old = old.replace("StorageBuffer", "Uniform").replace("%6 = OpIAdd", "%6 = OpFAdd")
        self.refuse_each(self.LINE, [(old, "%6 = OpFAdd", "; Version:")])


class Facts(BadInputTest):
    def test_bad_facts(self):
        dead = {"blockIsDeadFact": {"blockId": 7}}
        self.refuse_each(f"{FUZZ} --facts bad", [
            ('{"fact": [\n{"blockIsDeadFact" 7}]}', "line 2"),
            ('{"fact": [', "line 1"),
            ({"facts": []}, "facts"),
            ({"fact": [{"blockIsDeadFact": {"blockId": "seven"}}]}, "fact[0]", "blockId"),
            ({"fact": [dead, {"idIsIrrelevant": {"resultId": 999}}]}, "fact[1]", "no id %999"),
            ({"fact": [{"blockIsDeadFact": {"blockId": 2}}]}, "block %2 always runs"),
        ])

    def test_file_beside_the_seed_is_named(self):
        self.write("in.spvasm", SMALLEST)
        self.refuse(FUZZ, "in.facts: fact[0]", "no id %7")


class Sequences(BadInputTest):
    LINE = "replay bad -o out.spv"

    def setUp(self):
        super().setUp()
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --steps 8")
        self.binary = self.read("v.transformations")
        self.seed_start = self.binary.index(b"\x03\x02\x23\x07")

    def test_not_a_sequence(self):
        self.refuse_each(self.LINE, [
            ("", "empty"),
            (self.read("v.spv"), "a module, not a sequence"),
            (TALLY, "not a sequence"),
            (b"\x0a\x02\x0a\x00", "spirv-fuzz"),
            ({"transformation": [{"addTypeBoolean": {"freshId": 9}}]}, "of spirv-fuzz's"),
            ({"transformation": [{"splitBlock": {"freshId": 9}}]}, "of spirv-fuzz's"),
            (self.binary + b"\x78\x01", "newer spvmorph", "unknown field 15"),
            ({"formatVersion": 3, "future": 1}, "newer spvmorph", "format version 3"),
            ({"formatVersion": 1, "transformation": [{"addMagic": {}}]}, "newer spvmorph"),
        ])

    def test_bad_json(self):
        good = self.sequence("v")
        split = {"splitBlock": {"tag": 5}}
        self.refuse_each(self.LINE, [
            (self.read("v.transformations_json")[:-40], "line "),
            ("[" * 100000, "line 1"),
            ("\n// edited\n{}", "line 2", "'/'"),
            ({**good, "formatVersion": 3}, "format version 3"),
            ({**good, "targetEnv": "metal"}, "targetEnv", "'metal'"),
            ({**good, "options": {"validatorFlag": ["lax"]}}, "validatorFlag[0]", "'lax'"),
            ({**good, "seedModule": good["seedModule"][:400]}, "seedModule"),
            ({**good, "seedModule": ""}, "needs --module"),
            ({**good, "fact": [{"idIsIrrelevant": {"resultId": 999}}]}, "fact[0]", "%999"),
            ({**good, "transformation": [split, {}]}, "transformation[1]", "no kind"),
            ({**good, "transformation": [split, split]}, "transformation[1]", "tag 5"),
            ({**good, "transformation": [{"addMagic": {}}]}, "transformation[0]", "addMagic"),
            ({**good, "transformation": [{**split, "addLoad": {}}]}, "transformation[0]"),
        ])

    def test_for_another_module(self):
        self.write("m.spvasm", SMALLEST)
        self.succeed("fuzz m.spvasm -o m.spv --seed 1 --steps 0")
        self.refuse_each(f"{self.LINE} --module m.spvasm", [
            (self.binary, "for another module, not for m.spvasm"),
            ({**self.sequence("v"), "seedModule": ""}, "for another module"),
        ])
        swapped = {**self.sequence("v"), "seedModule": self.sequence("m")["seedModule"]}
        self.refuse_each(self.LINE, [(swapped, "does not match seedHash")])

    def test_truncated_binary(self):
        sizes = [1, 2, *range(13, self.seed_start, 47), self.seed_start - 3, len(self.binary) - 4]
        self.refuse_each(self.LINE, [(self.binary[:size], "truncated") for size in sizes])

    def test_flipped_bit(self):
        """A flip in a step may leave another sequence, which must then replay and read back."""
        draw = random.Random(1)
        for _ in range(25):
            damaged = bytearray(self.binary)
            damaged[draw.randrange(self.seed_start)] ^= 1 << draw.randrange(8)
            self.write("bad", damaged)
            before = self.files()
            result = self.launch(self.LINE)
            if result.returncode == 0:
                self.succeed("replay out.transformations_json -o again.spv --strict")
                self.assertEqual(self.read("again.spv"), self.read("out.spv"))
            else:
                self.assertEqual(result.returncode, 2, result.stderr)
                self.assertIn("error: bad: ", result.stderr)
                self.assertEqual(self.files(), before)
        self.refuse_each(self.LINE, [(self.binary.replace(b"main", b"mail"), "seedHash")])


class Outputs(BadInputTest):
    def test_no_input_is_replaced(self):
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --steps 1")
        os.symlink("in.spvasm", self.folder / "soft.spv")
        os.link(self.folder / "in.spvasm", self.folder / "hard.spv")
        self.write("m.transformations", TALLY)
        self.write("f.transformations_json", "{}")
        for line in [
            "fuzz in.spvasm -o ./in.spvasm",
            "fuzz in.spvasm -o soft.spv",
            "fuzz in.spvasm -o hard.spv",
            "fuzz in.spvasm -o in.facts",
            "fuzz in.spvasm -o v.spv --donors v.spv",
            "fuzz in.spvasm -o f.spv --facts f.transformations_json",
            "fuzz m.transformations -o m.spv",
            "replay v.transformations -o v.spv",
            "replay v.transformations_json -o v.spvasm",
            "replay v.transformations -o in.spvasm --module in.spvasm",
            "replay v.transformations -o in.facts --facts in.facts",
        ]:
            with self.subTest(line):
                self.refuse(line, "would replace the input")

    def test_unwritable(self):
        (self.folder / "x.transformations_json").mkdir()
        self.refuse(f"{FUZZ} -o x.spv", "x.transformations_json: cannot write")
        self.refuse(f"{FUZZ} -o missing/x.spv", "missing/x.spv: cannot write: No such file")
        self.refuse(f"{FUZZ} -o x.transformations", "the sequence is written under this name")

    def test_failed_write_leaves_every_file_as_it_was(self):
        self.succeed(f"{FUZZ} -o v.spv")
        limit = len(self.read("v.transformations"))
        self.refuse(FUZZ, "out.transformations_json: cannot write: File too large",
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))

    def test_failed_result_is_an_error(self):
        with open(self.folder / "in.facts", "rb") as read_only:
            self.expect(2, "kinds", "cannot write to standard output", stdout=read_only)


if __name__ == "__main__":
    unittest.main()
