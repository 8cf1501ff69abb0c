"""`report`, on databases made here. Their schema is format 1, which must stay readable."""

import os
import resource
import sqlite3
import unittest
from contextlib import closing
from html.parser import HTMLParser
from urllib.parse import unquote

from harness import ProgramTest

SCHEMA = """
CREATE TABLE totals (id INTEGER PRIMARY KEY, variants, seconds);
CREATE TABLE entries (id INTEGER PRIMARY KEY, category, target, type, signature, count, seconds,
    seed, recipe, actual, folder, kinds, diff, steps, instructions, minimized);
CREATE TABLE counters (id INTEGER PRIMARY KEY, topic, name, note, tries, count, failures, seconds);
PRAGMA application_id = 1397773901;
PRAGMA user_version = 1;
"""

HOSTILE = "</code></pre><script>alert(1)</script>\"'><img src=x> &amp; %s%n \x1b[2J\u009b\u202e é"


def finding(signature, **columns):
    return {"category": "finding", "target": "tool", "type": "crash", "signature": signature,
            "count": 1, "seconds": 1, "folder": f"findings/{signature}", "minimized": 1, **columns}


class Page(HTMLParser):
    def __init__(self, contents):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(contents.decode())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [given[attribute] for _, given in self.elements if attribute in given]

    def count(self, wanted):
        return sum(tag == wanted for tag, _ in self.elements)

    def links(self):
        return [link for link in self.values("href") if not link.startswith("#")]


class ReportTest(ProgramTest):
    def connect(self, name):
        return closing(sqlite3.connect(self.folder / name / "campaign.sqlite"))

    def campaign(self, name, entries=(), counters=(), variants=100, seconds=60):
        """Columns that a row leaves out are null."""
        (self.folder / name).mkdir()
        for entry in entries:
            if "folder" in entry:
                (self.folder / name / entry["folder"]).mkdir(parents=True, exist_ok=True)
                self.write(f"{name}/{entry['folder']}/README.md", "")
        tables = {"totals": [{"variants": variants, "seconds": seconds}], "entries": entries,
                  "counters": counters}
        with self.connect(name) as database:
            database.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
            for table, rows in tables.items():
                for index, row in enumerate(rows):
                    database.execute(f"INSERT INTO {table} (id, {', '.join(row)}) "
                                     f"VALUES (?{', ?' * len(row)})", [index, *row.values()])
            database.commit()

    def alter(self, name, script):
        with self.connect(name) as database:
            database.executescript(script)

    def test_shards_are_merged(self):
        kinds = [{"topic": "kind", "name": name, "tries": 10, "count": 4}
                 for name in ("add_load", "add_load_more", "split")]
        seed = {"topic": "seed", "name": "s", "tries": 2, "count": 8, "failures": 3, "seconds": 1.5}
        self.campaign("a", [finding("both", count=2, seconds=5, steps=1, minimized=0),
                            finding("raw", seconds=50, kinds="add_load", minimized=0)],
                      [*kinds, seed], variants=1000, seconds=90)
        self.campaign("b", [finding("both", count=3, seconds=40, steps=2, seed="s",
                                    kinds="add_load_more, split"),
                            finding("both", target="other", seconds=2)], [seed, *kinds], 234)
        report = self.report("report a/ b ./a")
        self.assertEqual((report["variants"], report["seconds"]), (1234, 90))
        self.assertEqual(
            [(one["target"], one["count"], one["seconds"], one["path"])
             for one in report["findings"]],
            [("other", 1, 2, "b/findings/both"), ("tool", 5, 5, "b/findings/both"),
             ("tool", 1, 50, "a/findings/raw")])
        self.assertEqual(report["findings"][1]["kinds"], ["add_load_more", "split"])
        self.assertEqual(report["kinds"], [
            {"name": name, "attempts": 20, "steps": 8, "findings": findings}
            for name, findings in (("add_load_more", 1), ("split", 1), ("add_load", 0))])
        self.assertEqual(report["seeds"], [{"name": "s", "sequences": 4, "variants": 16, "cases": 6,
                                            "findings": 1, "seconds": 3, "note": ""}])
        table = self.succeed("report a b").stdout
        self.assertIn("3 findings from 1,234 variants in 1 min 30 s", table)
        self.assertRegex(table, r"5  tool +crash +both\n +b/findings/both\n")
        self.assertIn("a/findings/raw (not minimized)", table)
        self.assertEqual(Page(self.read("a/report.html")).count("circle"), 3)
        self.assertFalse((self.folder / "b/report.html").exists())

    def test_what_is_no_finding_is_listed_apart(self):
        keys = {"seed-failure": "seedFailures", "unsupported": "unsupported",
                "float-only": "floatOnly", "unconfirmed": "unconfirmed", "our-fault": "ourFaults",
                "unreadable-seed": "unreadableSeeds"}
        self.campaign("a", [{"category": name, "signature": f"about {name}"} for name in keys])
        report = self.report("report a")
        page = Page(self.read("a/report.html"))
        self.assertEqual(report["findings"], [])
        for name, key in keys.items():
            self.assertEqual([(one["signature"], one["path"]) for one in report[key]],
                             [(f"about {name}", None)])
            self.assertIn(f"about {name}", page.text)
        self.assertIn("Faults of spvmorph: 1", self.succeed("report a").stdout)

    def test_targets_of_format_1_get_labels_and_findings_keep_their_names(self):
        names = ["spirv-opt@/new/spirv-opt", "'/my tools/cc' -O1 {in}", "spirv-opt", "./cc {in}"]
        self.campaign("a", [finding(f"f{i}", target=name) for i, name in enumerate(names)],
                      [{"topic": "target", "name": name, "note": f"latest {i}", "count": 100 - i}
                       for i, name in enumerate(names)] +
                      [{"topic": "seed", "name": "s", "count": 100}])
        self.write("a/findings/f0/finding.json", {"targetVersion": "first"})
        stored = self.read("a/campaign.sqlite")
        report = self.report("report a")
        self.assertEqual(
            [(one["target"], one["path"], one["version"]) for one in report["findings"]],
            [("spirv-opt", "a/findings/f0", "first"), ("cc", "a/findings/f1", "latest 1"),
             ("spirv-opt-2", "a/findings/f2", "latest 2"), ("cc-2", "a/findings/f3", "latest 3")])
        self.assertEqual([target["seeds"]["tested"] for target in report["targets"]], [1, 0, 0, 0])
        self.assertEqual(self.read("a/campaign.sqlite"), stored)

    def test_hostile_text_stays_text(self):
        hostile = HOSTILE.encode() + b"\xff\xed\xa0\x80\xc0\xaf\xe2"
        columns = ("target", "type", "seed", "recipe", "actual", "kinds", "diff")
        entry = {**finding("x"), **dict.fromkeys((*columns, "signature"), hostile)}
        self.campaign("a", [entry, {**entry, "category": "seed-failure"}],
                      [{"topic": topic, "name": hostile, "note": hostile, "seconds": 1}
                       for topic in ("phase", "kind", "seed", "target")])
        table = self.succeed("report a").stdout
        page = Page(self.read("a/report.html"))
        shown = (HOSTILE.split("\x1b")[0] + r"\x1b[2J\xc2\x9b\xe2\x80\xae é"
                 r"\xff\xed\xa0\x80\xc0\xaf\xe2")
        self.assertIn(shown, table)
        self.assertTrue(table.replace("\n", "").isprintable())
        self.assertIn(shown, page.text)
        self.assertEqual(set(page.values("title") + page.values("data-type")),
                         {shown, shown.rpartition("/")[2]})
        self.assertEqual((page.count("script"), page.count("img"), page.values("src")), (0, 0, []))
        self.assertIn("default-src 'none'", page.values("content")[0])
        self.assertIn("\x1b[2J", self.report("report a")["findings"][0]["actual"])

    def test_links_lead_from_the_page_to_the_folder(self):
        self.campaign("javascript:a#?", [finding('50% "é"', diff="  same\n- old\n+ new\n+ newer")])
        folder = self.folder / 'javascript:a#?/findings/50% "é"'
        (self.folder / "javascript:a/deeper").mkdir(parents=True)
        for path in ("p.html", "javascript:a/deeper/p.html", "javascript:a#?/p.html"):
            self.assertEqual(self.succeed(f"report javascript:a#? -o {path} --quiet").stdout, "")
            page = Page(self.read(path))
            (link,) = page.links()
            self.assertRegex(link, r"^\./[-\w./%]+$")
            self.assertTrue(folder.samefile((self.folder / path).parent / unquote(link)))
        self.assertEqual((page.count("del"), page.count("ins")), (1, 2))

    def test_extreme_campaigns_make_a_page_of_sane_size(self):
        self.campaign("empty", variants=0, seconds=0)
        self.campaign("odd", [finding("x", count=-1, seconds=float("inf"), actual="x" * 10**6)],
                      variants="many", seconds=-1)
        self.campaign("wide", [{"category": "unreadable-seed", "seed": i} for i in range(3000)],
                      [{"topic": "seed", "name": i} for i in range(3000)])
        for name in ("empty", "odd", "wide"):
            self.report(f"report {name}")
            page = self.read(f"{name}/report.html")
            self.assertNotRegex(page, rb"(?<![a-z])(nan|inf)(?![a-z])")
            self.assertLess(len(page), 600000)
        self.assertIn("lists 2,800 more", Page(page).text)

    def test_bad_databases_are_refused(self):
        damages = {
            "PRAGMA user_version = 3": "a newer spvmorph",
            "PRAGMA application_id = 0": "another program's database",
            "DROP TABLE counters": "damaged: no such table",
            "UPDATE entries SET category = NULL": "unknown category",
            "UPDATE entries SET folder = 'findings/../../x'": "folder is not in findings",
            "UPDATE entries SET folder = '/tmp'": "folder is not in findings",
            "DELETE FROM entries WHERE id = 0": "missing or repeated",
            "INSERT INTO counters (id, topic) VALUES (0, 'weather')": "unknown topic",
            """DROP TABLE totals; CREATE VIEW totals AS WITH RECURSIVE endless(variants, seconds) AS
               (SELECT 1, 1 UNION ALL SELECT * FROM endless) SELECT * FROM endless""": "damaged",
        }
        for number, (script, message) in enumerate(damages.items()):
            with self.subTest(script):
                self.campaign(f"c{number}", [finding("x"), finding("y")])
                self.alter(f"c{number}", script)
                self.refuse(f"report c{number}", f"c{number}/campaign.sqlite", message)
        self.campaign("cut", [finding("x")])
        os.truncate(self.folder / "cut/campaign.sqlite", 5000)
        self.refuse("report cut", "damaged")
        self.write("cut/campaign.sqlite", "no database " * 100)
        self.refuse("report cut", "damaged")

    def test_bad_usage_is_refused(self):
        self.campaign("a")
        self.refuse("report", "missing a folder")
        self.refuse("report a nowhere", "nowhere: cannot read")
        self.refuse("report .", "not a campaign's folder")
        self.refuse("report in.facts", "not a campaign's folder")
        self.refuse("report a -o nowhere/page.html", "cannot write")
        self.refuse("report a -o a/./campaign.sqlite", "would replace")

    def test_the_table_is_printed_even_if_the_page_cannot_be_written(self):
        self.campaign("a", [finding("x")])
        result = self.expect(
            0, "report a", "warning: a/report.html: cannot write",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
        self.assertIn("1 finding from", result.stdout)
        self.assertEqual(sorted(os.listdir(self.folder / "a")), ["campaign.sqlite", "findings"])


if __name__ == "__main__":
    unittest.main()
