"""Links, pipes, `-` and `--` on the command line, and the names of the files beside an output."""

import json
import os
import stat
import subprocess
import unittest

from harness import FAULTY_PROGRAM, PROGRAM, SMALLEST, ProgramTest

FUZZ = "fuzz in.spvasm --seed 1 --steps 5"
# Each takes -o after its first word.
WRITERS = [FUZZ, "replay v.transformations", "normalize v.spv", "compat v.spv --seed=1 --steps=5",
           "shrink v.transformations -- true", "reduce v.spv -- true"]


def writing_to(output, line):
    return line.replace(" ", f" -o {output} ", 1)


class PathTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.succeed(f"{FUZZ} -o v.spv")

    def link(self, name, target):
        (self.folder / name).symlink_to(target)

    def names(self):
        return {str(path.relative_to(self.folder)) for path in self.folder.rglob("*")}

    def plain_output(self, line):
        self.succeed(writing_to("plain.spv", line))
        return self.read("plain.spv")

    def pipe(self, line, given=b""):
        """Returns the bytes of standard output."""
        result = subprocess.run([PROGRAM, *line.split()], cwd=self.folder, input=given,
                                capture_output=True, timeout=60, check=False)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout


class Links(PathTest):
    def test_a_chain_is_written_through_whether_or_not_it_dangles(self):
        (self.folder / "far").mkdir()
        self.link("out.spv", "far/middle")
        self.link("far/middle", "end")
        for line in WRITERS:
            with self.subTest(line):
                self.succeed(writing_to("out.spv", line))
                self.assertEqual(self.read("far/end"), self.plain_output(line))
                self.assertEqual(os.readlink(self.folder / "out.spv"), "far/middle")
                self.assertEqual(sorted(os.listdir(self.folder / "far")), ["end", "middle"])
        self.assertIn("out.transformations", self.names())

    def test_the_files_beside_an_output_may_be_links_too(self):
        for name in ("s.transformations", "s.passing.spv"):
            self.link(name, f"real-{name}")
            self.write(f"real-{name}", "stale")
        self.succeed("shrink v.transformations -o s.spv -- true")
        self.succeed("replay real-s.transformations -o again.spv")
        self.assertTrue((self.folder / "s.passing.spv").is_symlink())
        self.assertNotIn("real-s.passing.spv", self.names())

    def test_a_pipe_gets_one_module_and_nothing_beside_it(self):
        os.mkfifo(self.folder / "fifo")
        self.link("out.spv", "fifo")
        for line in WRITERS:
            with self.subTest(line):
                expected, before = self.plain_output(line), self.names()
                reader = os.open(self.folder / "fifo", os.O_RDONLY | os.O_NONBLOCK)
                self.addCleanup(os.close, reader)
                self.succeed(writing_to("out.spv", line))
                self.assertEqual(os.read(reader, 1 << 16), expected)
                self.assertEqual(self.names(), before)
                self.assertTrue(stat.S_ISFIFO((self.folder / "out.spv").stat().st_mode))

    def test_a_device_keeps_its_link(self):
        ends = os.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.link("out.spvasm", os.ttyname(ends[1]))
        self.write("small.spvasm", SMALLEST)
        result = self.report("fuzz small.spvasm --steps 0 -o out.spvasm")
        self.assertIsNone(result["transformations"])
        self.assertTrue(os.read(ends[0], 1).startswith(b";"))
        self.assertTrue((self.folder / "out.spvasm").is_symlink())

    def test_an_open_file_is_added_to(self):
        self.link("own", "/proc/self/fd/1")
        self.assertEqual(self.pipe(f"{FUZZ} -o own"), self.read("v.spv"))
        self.write("log", "before")
        with open(self.folder / "log", "ab") as log:
            self.link("other", f"/proc/self/fd/{log.fileno()}")
            self.expect(0, f"{FUZZ} -o own", stdout=log)
            self.expect(0, f"{FUZZ} -o other", pass_fds=[log.fileno()])
        self.assertEqual(self.read("log"), b"before" + self.read("v.spv") * 2)

    def test_links_that_lead_nowhere_or_to_another_output(self):
        self.link("loop.spv", "loop.spv")
        self.link("lost.spv", "missing/x.spv")
        self.link("same.spv", "./same.transformations")
        self.link("twin.transformations", "twin.transformations_json")
        self.link("s.passing.spv", "s.spv")
        self.refuse(f"{FUZZ} -o loop.spv", "loop.spv: cannot write: Too many levels")
        self.refuse(f"{FUZZ} -o lost.spv", "lost.spv: cannot write: No such file")
        self.refuse(f"{FUZZ} -o same.spv", "the sequence is written under this name")
        self.refuse(f"{FUZZ} -o twin.spv", "lead to one file")
        self.refuse("shrink v.transformations -o s.spv -- true", "lead to one file")

    def test_a_page_goes_through_a_link_or_to_standard_output(self):
        self.succeed(["campaign", "c", "--corpus", "v.spv", "--target", "cp {in} {out}",
                      "--variants", "1", "--steps", "1"])
        self.link("page.html", "real.html")
        self.succeed("report c -o page.html")
        for page in (self.read("real.html"), self.pipe("report c -o -")):
            self.assertRegex(page.decode().lower(), r"(?s)^<!doctype html.*</html>\s*$")


class Dashes(PathTest):
    def test_standard_output_gets_the_module_alone(self):
        for line in WRITERS:
            with self.subTest(line):
                expected, before = self.plain_output(line), self.names()
                self.assertEqual(self.pipe(writing_to("-", line)), expected)
                self.assertEqual(self.names(), before)

    def test_any_input_may_be_standard_input(self):
        self.write("-.facts", "not for standard input")
        self.write("inputs.json", "{}")
        for line, name in [
            ("fuzz {} -o - --seed 1 --steps 5", "v.spv"),
            (FUZZ + " -o - --facts {}", "in.facts"),
            ("replay {} -o -", "v.transformations_json"),
            ("replay v.transformations -o - --module {}", "in.spvasm"),
            ("shrink {} -o - -- true", "v.transformations"),
            ("reduce {} -o - -- true", "v.spv"),
            ("normalize {} -o -", "v.spv"),
            ("inspect {}", "v.transformations"),
            ("run {}", "v.spv"),
            ("run v.spv --inputs {}", "inputs.json"),
            ("compare v.spv {}", "v.spv"),
            ("compat in.spvasm -o - --replay={}", "v.transformations"),
        ]:
            with self.subTest(line):
                self.assertEqual(self.pipe(line.format("-"), self.read(name)),
                                 self.pipe(line.format(name)))

    def test_a_pipe_with_a_name_is_read_once(self):
        self.link("own", "/proc/self/fd/0")
        self.assertEqual(json.loads(self.pipe("inspect own --json", self.read("v.spv"))),
                         self.report("inspect v.spv"))

    def test_where_a_dash_makes_no_sense(self):
        for line, message in [
            ("compare - -", "only one input can be -"),
            ("fuzz - -o w.spv --facts -", "only one input can be -"),
            (f"{FUZZ} -o - --json", "cannot share standard output"),
            (f"{FUZZ} -o w.spv --donors -", "--donors: it cannot be standard input"),
            ("campaign c --corpus -", "--corpus: it cannot be standard input"),
            ("campaign -", "needs a folder"),
            ("report -", "needs a folder"),
            ("corpus -o -", "writes a folder"),
        ]:
            with self.subTest(line):
                self.refuse(line, message, stdin=subprocess.DEVNULL)

    def test_a_redirected_input_is_not_replaced(self):
        with open(self.folder / "v.spv", "rb") as module:
            self.refuse("fuzz - -o v.spv", "would replace the input", stdin=module)
        with open(self.folder / "v.spv", "ab") as module:
            self.expect(2, "normalize v.spv -o -", "would replace the input", stdout=module)

    def test_an_invalid_step_writes_nothing_to_a_stream(self):
        result = self.expect(3, f"{FUZZ} -o - --only split_block", "with a plain file for -o",
                             program=FAULTY_PROGRAM)
        self.assertEqual(result.stdout, "")

    def test_two_dashes_end_the_options(self):
        self.write("--json", self.read("v.spv"))
        self.assertEqual(self.pipe("inspect -- --json"), self.pipe("inspect v.spv"))
        self.succeed("compare v.spv -- --json")
        self.refuse("inspect -- v.spv --quiet", "unexpected argument '--quiet'")
        expected = self.pipe("reduce v.spv -o - -- test -s")
        for rest in ("--json -- test -s", "--json test -s"):
            self.assertEqual(self.pipe(f"reduce -o - -- {rest}"), expected)


class Names(PathTest):
    def test_only_a_modules_extension_gives_way(self):
        for number in "12":
            self.succeed(f"{FUZZ} --seed {number} -o w.{number}")
            self.succeed(f"shrink w.{number}.transformations -o s.{number} -- cmp w.{number}")
        self.assertNotEqual(self.read("w.1"), self.read("w.2"))
        for stem, module in (("w.1", "w.1"), ("w.2", "w.2"), ("s.1", "s.1"), ("s.2", "s.2"),
                             ("s.1.passing", "s.1.passing.spv")):
            self.assertEqual(self.pipe(f"replay {stem}.transformations -o -"), self.read(module))
        self.assertEqual(self.report(f"{FUZZ} -o x.1.spvasm")["transformations"],
                         "x.1.transformations")


if __name__ == "__main__":
    unittest.main()
