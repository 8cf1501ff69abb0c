"""The manual page and bash completion agree with the program."""

import gzip
import re
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, PROGRAM, ProgramTest

COMPLETION = Path(__file__).resolve().parents[2] / "packaging" / "completion.sh"
COMPLETE = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _spvmorph "$1"; '
            'echo "${COMPREPLY[@]}"')


class Package(ProgramTest):
    def test_the_manual_page_has_every_command_and_option(self):
        page = gzip.decompress((BUILD / "spvmorph.1.gz").read_bytes()).decode().replace("\\-", "-")
        sections = dict(re.findall(r"^\.SS (\w+)\n(.*?)(?=^\.S[SH])", page, re.M | re.S))
        self.assertEqual(len(sections), 16)
        for command, section in sections.items():
            for option in re.findall(r"--[a-z-]+", self.succeed(f"{command} --help").stdout):
                self.assertIn(option, section)
        self.assertIn(".B \\&--scratch-buffer SET:BINDING\n\\&steps may write", sections["fuzz"])

    def test_completion(self):
        for words, expected in [
            (["re"], "report recheck replay reduce"),
            (["fuzz", "--s"], "--seed --steps --scratch-buffer --scalar-block-layout "
                              "--skip-block-layout"),
            (["compat", "--replay-"], "--replay-range --replay-validation"),
            (["fuzz", "--validate", "=", "f"], "final"),
            (["fuzz", "--only", "add_load,split"], "add_load,split_block add_load,split_loop"),
            (["fuzz", "--only", "$(touch made),"], ""),
            (["fuzz", "sha"], ""),
        ]:
            with self.subTest(words):
                offered = subprocess.check_output(["bash", "-c", COMPLETE, COMPLETION, PROGRAM,
                                                   *words], text=True, cwd=self.folder)
                self.assertEqual(set(offered.split()), set(expected.split()))
        self.assertNotIn("made", self.files())


if __name__ == "__main__":
    unittest.main()
