"""Runs the built program, found in $SPVMORPH_BUILD, in a fresh folder for each test."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["SPVMORPH_BUILD"]).resolve()
PROGRAM = BUILD / "spvmorph"
FAULTY_PROGRAM = BUILD / "tests" / "spvmorph_with_faulty_kind"
FROZEN = Path(__file__).resolve().parent.parent / "compatibility"

# A compute shader, and facts of all six sorts about it. Its ids 1 to 8 are numeric.
TALLY = (FROZEN / "tally.spvasm").read_text()
TALLY_FACTS = (FROZEN / "tally.facts").read_text()

SMALLEST = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %1 "m"
OpExecutionMode %1 LocalSize 1 1 1
%2 = OpTypeVoid
%3 = OpTypeFunction %2
%1 = OpFunction %2 None %3
%4 = OpLabel
OpReturn
OpFunctionEnd
"""


def words_of(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def binary_of(words, order="<"):
    return struct.pack(f"{order}{len(words)}I", *words)


def camel_case(name):
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def kinds_of(sequence):
    """The kind of each step. Fails on a step that has not exactly one key."""
    return [kind for (kind,) in sequence["transformation"]]


class ProgramTest(unittest.TestCase):
    """The folder starts with in.spvasm and in.facts, which hold the tally shader."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("in.spvasm", TALLY)
        self.write("in.facts", TALLY_FACTS)

    def write(self, name, contents):
        """Takes bytes, text, or a dictionary to write as JSON."""
        if isinstance(contents, dict):
            contents = json.dumps(contents)
        if isinstance(contents, str):
            contents = contents.encode()
        (self.folder / name).write_bytes(contents)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def sequence(self, stem):
        return json.loads(self.read(f"{stem}.transformations_json"))

    def outputs(self, stem):
        extensions = ("spv", "transformations", "transformations_json")
        return [self.read(f"{stem}.{extension}") for extension in extensions]

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def launch(self, line, program=PROGRAM, **options):
        """Runs a list of words, or a command line that is split at blanks."""
        words = line.split() if isinstance(line, str) else line
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run([program, *words], cwd=self.folder, stderr=subprocess.PIPE,
                                text=True, errors="replace", timeout=60, check=False, **options)
        # Sanitizers exit with 1, which is also a status of the program's.
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        return result

    def expect(self, status, line, *messages, **options):
        """The command ends with this status, and says each of the messages on stderr."""
        result = self.launch(line, **options)
        self.assertEqual(result.returncode, status, f"{line}\n{result.stderr}")
        for message in messages:
            self.assertIn(message, result.stderr)
        return result

    def succeed(self, line, *messages):
        return self.expect(0, line, *messages)

    def report(self, line):
        return json.loads(self.succeed(f"{line} --json").stdout)

    def refuse(self, line, *messages, **options):
        """The command exits 2 with these messages, prints no result, and touches no file."""
        before = self.files()
        result = self.expect(2, line, *messages, **options)
        self.assertEqual(result.stdout, "")
        self.assertEqual(self.files(), before)
        return result

    def assemble(self, assembly, name):
        """Writes the binary alone, and returns it."""
        self.write("source.spvasm", assembly)
        self.succeed("fuzz source.spvasm -o source.spv --seed 1 --steps 0")
        self.write(name, self.read("source.spv"))
        return self.read(name)
