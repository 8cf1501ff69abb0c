"""The manual agrees with the program, and its links lead somewhere."""

import re
import unittest
from pathlib import Path

from harness import ProgramTest

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"


def anchors(page):
    return {re.sub(r"[^\w\- ]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


class Manual(ProgramTest):
    def kinds(self):
        return sorted(kind["name"] for kind in self.report("kinds")["kinds"])

    def test_each_kind_is_described_on_its_familys_page(self):
        described = []
        for page in (DOCS / "kinds").glob("*.md"):
            registry = (ROOT / "transforms" / page.stem / "kinds.def").read_text()
            for name, text in re.findall(r"^## `(\w+)`\n(.*?)(?=^## |\Z)", page.read_text(),
                                         re.M | re.S):
                described.append(name)
                self.assertIn(f"KIND({name},", registry)
                self.assertEqual(re.findall(r"^- \*\*(\w+):\*\* \S", text, re.M),
                                 ["Precondition", "Effect", "Facts", "Example"], name)
        self.assertEqual(sorted(described), self.kinds())

    def test_each_of_the_peers_transformations_is_mapped_to_kinds_that_exist(self):
        rows = re.findall(r"^\| (`.*) \| (.*) \|$", (DOCS / "spirv-fuzz.md").read_text(), re.M)
        theirs, ours = (re.findall(r"`(\w+)`", " ".join(column)) for column in zip(*rows))
        self.assertEqual((len(theirs), len(set(theirs))), (88, 88))
        self.assertLessEqual(set(ours), set(self.kinds()))

    def test_the_kept_findings_are_valid_and_counted(self):
        page = (DOCS / "findings.md").read_text()
        listed = re.findall(r"^\| `(\S+)` \|", page, re.M)
        kept = list((ROOT / "findings").glob("*/*.spvasm"))
        names = [re.sub(r"-\d+$", "", path.stem) for path in kept]
        self.assertEqual(set(listed), set(names))
        self.assertIn(f"of {len(kept)} signatures", page)
        for path in kept:
            environment = re.search("^; Environment: (.*)", path.read_text(), re.M)[1]
            self.succeed(["inspect", path, "--target-env", environment])

    def test_links_lead_somewhere(self):
        for page in [ROOT / "README.md", *DOCS.rglob("*.md")]:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))


if __name__ == "__main__":
    unittest.main()
