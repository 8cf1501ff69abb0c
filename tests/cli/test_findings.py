"""The modules in findings/ are what docs/findings.md says, and give no tool an excuse."""

import re
import unittest
from collections import Counter
from pathlib import Path

from harness import ProgramTest

ROOT = Path(__file__).resolve().parent.parent.parent
FILES = sorted((ROOT / "findings").glob("*/*.spvasm"))


def header(path, key):
    return re.search(rf"^; {key}: (.*)$", path.read_text(), re.M)[1]


class Findings(ProgramTest):
    def describe(self, command, path):
        return self.report(f"{command} {path} --target-env {header(path, 'Environment')}")

    def test_each_is_valid_and_keeps_the_unchecked_rules(self):
        self.assertTrue(FILES)
        for path in FILES:
            with self.subTest(path.name):
                self.assertEqual(self.describe("inspect", path)["breaches"], [])

    def test_those_that_are_run_are_defined_and_a_wrong_result_has_an_output(self):
        wrong = [path for path in FILES if header(path, "Signature") == "wrong result"]
        drivers = [path for path in FILES if "--on vulkan " in header(path, "Command")]
        self.assertTrue(wrong and drivers)
        for path in {*wrong, *drivers}:
            with self.subTest(path.name):
                (entry_point,) = self.describe("run", path)["entryPoints"]
                self.assertEqual(entry_point["verdict"], "defined")
                if path in wrong:
                    self.assertIn(False, [output.get("orderDependent", False)
                                          for output in entry_point["outputs"]])

    def test_the_page_counts_them(self):
        page = (ROOT / "docs" / "findings.md").read_text()
        causes = Counter((path.parent.name, re.sub(r"-\d+$", "", path.stem)) for path in FILES)
        self.assertIn(f"{len(FILES)} signatures, with {len(causes)} probable causes", page)
        listed = {}
        for section in page.split("\n## ")[1:]:
            tool = re.match(r"[\w-]+", section)[0].lower()
            rows = {name: int(count)
                    for name, count in re.findall(r"^\| `(.*?)` \| (\d+) \|", section, re.M)}
            self.assertIn(f"{sum(rows.values())} signatures of {len(rows)} causes", section)
            listed.update({(tool, name): count for name, count in rows.items()})
        self.assertEqual(listed, dict(causes))


if __name__ == "__main__":
    unittest.main()
