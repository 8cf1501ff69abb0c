"""recheck, --known and --junit, and the manual's jobs that use them."""

import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import FROZEN, PROGRAM
from nightly_harness import COMPUTE, OPTIMIZER, SHADER, NightlyTest

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "nightly.md"
MENDED = {"FOLD": 0, "RETYPE": 0, "ORDER": 0, "LOWER": 0}
# True of plain.spvasm, and of no variant of it.
SPARES_PLAIN = "[ $(wc -c < $1) -le 368 ]"


def outcomes(path):
    """Of each case, and the counts at the top must agree with them."""
    root = ElementTree.parse(path).getroot()
    cases = {case.get("name"): next((part.tag for part in case if part.tag != "system-out"), "pass")
             for case in root.iter("testcase")}
    for key, tag in [("failures", "failure"), ("errors", "error"), ("skipped", "skipped")]:
        assert int(root[0].get(key)) == list(cases.values()).count(tag)
    return cases


class Recheck(NightlyTest):
    def statuses(self, found, *arguments, **options):
        by_name = {Path(row["path"]).name: row["status"]
                   for row in self.recheck(*arguments, **options)}
        return {seed: by_name[finding["name"]] for seed, finding in found.items()}

    def test_exactly_what_is_mended_is_fixed_and_the_report_shows_it(self):
        found = self.by_seed(self.hunt(self.build(), "xor less product difference"))
        self.assertEqual(set(self.statuses(found, "out").values()), {"fails"})
        other = self.build("other", FOLD=0, ORDER=0, PADDING=1, VERSION='"mock 2"')
        expected = {"xor": "fails", "less": "fixed", "product": "fails", "difference": "fixed"}
        self.assertEqual(self.statuses(found, "out", "--target", f"spirv-opt@{other}", "--junit",
                                       "r.xml"), expected)
        self.assertEqual(sorted(outcomes(self.folder / "r.xml").values()),
                         ["failure", "failure", "pass", "pass"])
        self.assertEqual({seed: finding["status"] for seed, finding in
                          self.by_seed(self.report("report out")).items()}, expected)
        self.assertIn(b"fixed on <code>mock 2</code>", self.read("out/report.html"))
        self.build(**MENDED)
        self.assertEqual(set(self.statuses(found, "out", status=0).values()), {"fixed"})

    def test_a_rebuild_or_symbols_do_not_change_a_crash_but_another_failure_does(self):
        found = self.by_seed(self.hunt(self.build(), "less"))
        for flags in [("-s",), ("-g",)]:
            self.build(PADDING=1, flags=flags)
            self.assertEqual(self.statuses(found, "out"), {"less": "fails"})
        self.write("optimizer.c", self.read("optimizer.c").replace(
            b"if (FOLD) *(volatile int *)0 = 1", b"at[1] = at[2]"))
        self.build()
        (row,) = self.recheck("out")
        self.assertEqual(row["status"], "changed")
        self.assertIn("invalid-output", row["detail"])

    def test_what_cannot_be_tested_is_never_fixed(self):
        program = self.build()
        found = self.by_seed(self.hunt(program, "difference"))
        folder = Path(found["difference"]["path"])

        def assert_untested(cause, *options):
            (row,) = self.recheck("out", *options)
            self.assertEqual(row["status"], "untested")
            self.assertIn(cause, row["detail"])

        assert_untested("no pass", "--target", f"spirv-opt@{self.build('old', PASSES=4)}")
        assert_untested("not compared", "--target", "spirv-opt=true {in}")
        assert_untested("empty shader too", "--target", "spirv-opt=false {in} {out}")
        assert_untested("unsupported", "--target",
                        "spirv-opt=sh -c 'echo error: Int32 is not supported; exit 1' {in}")
        program.unlink()
        assert_untested("not a program")
        self.build(**MENDED)
        (folder / "bug.spv").write_bytes(b"")
        assert_untested("bug.spv")
        (folder / "finding.json").unlink()
        assert_untested("finding.json")

    def test_a_failure_that_comes_now_and_then_is_not_fixed(self):
        found = self.by_seed(self.hunt(program := self.build(), "less"))
        target = self.script("seldom", f"echo >> calls; [ $(wc -l < calls) != 4 ] || exec "
                                       f"'{program}' -O $1 -o $2; cp $1 $2")
        self.assertEqual(self.statuses(found, "out", "--target", f"spirv-opt={target} {{out}}"),
                         {"less": "fails"})

    def test_copied_folders_are_a_suite_that_stays_as_it_is_and_one_serves_bisect(self):
        found = self.by_seed(self.hunt(self.build(), "less xor"))
        for seed, finding in found.items():
            (self.folder / "suite" / seed).mkdir(parents=True)
            for name in ("finding.json", "bug.spv"):
                shutil.copy(Path(finding["path"], name), self.folder / "suite" / seed)
        self.assertEqual([row["path"] for row in self.recheck("suite")],
                         ["suite/less", "suite/xor"])
        self.assertEqual(len(list((self.folder / "suite").glob("*/*"))), 4)

        def git(*words):
            return subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@t", *words],
                                  cwd=self.folder / "history", check=True, text=True,
                                  capture_output=True).stdout

        (self.folder / "history").mkdir()
        git("init")
        for number in range(6):
            self.build("history", FOLD=int(number >= 2), VERSION=f'"{number}"')
            git("add", "spirv-opt")
            git("commit", "-m", f"change {number}")
        git("bisect", "start", "HEAD", "HEAD~5")
        git("bisect", "run", PROGRAM, "recheck", "../suite/less/",
            "--target", "spirv-opt@./spirv-opt")
        self.assertEqual(git("log", "-1", "--format=%s", "refs/bisect/bad"), "change 2\n")

    def test_a_command_line_is_found_from_anywhere_with_its_patterns(self):
        target = self.script("cc", f"{SPARES_PLAIN} || {{ echo bad slot7; exit 1; }}")
        self.campaign("--corpus", "plain.spvasm", "--target", target, "--variants", 2, "--seed", 1,
                      "--signature", "bad", "--no-minimize")
        done = subprocess.run([PROGRAM, "recheck", self.folder / "out"], cwd="/", text=True,
                              capture_output=True, check=False)
        self.assertEqual((done.returncode, done.stdout.split()[0]), (1, "fails"))
        (row,) = self.recheck("out", "--target", "true {in}", status=0)
        self.assertEqual(row["status"], "fixed")

    def test_a_command_line_never_stands_for_one_with_other_flags(self):
        self.script("cc", f'[ "$2" = -O0 ] || {SPARES_PLAIN} || {{ echo bad slot; exit 1; }}')
        slow, fast = "./cc {in} -O0", "./cc {in} -O2"
        (finding,) = self.campaign("--corpus", "plain.spvasm", "--target", slow, "--target", fast,
                                   "--variants", 2, "--seed", 1, "--no-minimize")["findings"]
        self.assertEqual(finding["target"], "cc-2")
        (row,) = self.recheck("out", "--target", slow, "--target", fast)
        self.assertEqual(row["status"], "fails")
        shutil.copytree(finding["path"], self.folder / "out/findings/other")
        self.edit("out/findings/other", lambda record: record.update(target="cc"))
        self.assertEqual([row["status"] for row in self.recheck("out", "--target", slow)],
                         ["fails", "fixed"])

    def edit(self, folder, change):
        path = self.folder / folder / "finding.json"
        record = json.loads(path.read_text())
        change(record)
        path.write_text(json.dumps(record))

    def test_an_output_that_is_not_looked_at_or_a_damaged_record_is_not_fixed(self):
        (finding,) = self.hunt(self.build(), "product")["findings"]
        (row,) = self.recheck("out", "--target", "spirv-opt=true {in}")
        self.assertIn("no {out}", row["detail"])
        changes = [lambda record: record.pop("options"),
                   lambda record: record["reproducer"].pop("recipe"),
                   lambda record: record["reproducer"].update(type="float-only")]
        for number, change in enumerate(changes):
            shutil.copytree(finding["path"], self.folder / "suite" / str(number))
            self.edit(f"suite/{number}", change)
        self.assertEqual([row["status"] for row in self.recheck("suite")], ["untested"] * 3)

    def test_inputs_that_only_the_command_has_are_used(self):
        (finding,) = self.hunt(self.build(), "difference")["findings"]
        folder = Path(finding["path"])
        self.write("gate.spvasm", SHADER.format(entry=COMPUTE, code="""
            %key = OpIMul %int %five %five
            %big = OpIMul %int %key %key
            %is_key = OpIEqual %bool %x %big
            %y = OpISub %int %x %five
            %z = OpSelect %int %is_key %y %zero
            OpStore %at %z"""))
        shutil.copy(self.folder / "gate.spvasm", folder / "bug.spv")
        (folder / "bug.inputs.json").unlink(missing_ok=True)
        inputs = json.dumps({"buffers": [{"set": 0, "binding": 0, "u32": [625]}]})
        self.edit(folder, lambda record: record.update(
            command=f"echo '{inputs}' > inputs.json && true"))
        (row,) = self.recheck("out")
        self.assertEqual((row["status"], row["detail"]), ("fails", None))

    def test_bad_usage_is_no_answer(self):
        self.hunt(self.build(), "less")
        (self.folder / "empty").mkdir()
        self.refuse("recheck empty", "no campaign and no finding")
        self.refuse("recheck missing", "missing")
        self.refuse("recheck out --target spirv-cross", "no finding is of spirv-cross")
        self.refuse("recheck out --target spirv-opt@./gone", "gone")
        next((self.folder / "out/findings").glob("*/finding.json")).write_text("[]")
        self.expect(2, ["recheck", "out", "--target", "true {in}"],
                    "finding.json: it names no target")

    def test_a_released_campaign(self):
        shutil.copytree(FROZEN / "campaign", self.folder / "old")
        rows = self.recheck("old")
        self.assertEqual(len(rows), len(self.report("report old")["findings"]))
        for row in rows:
            self.assertNotIn("finding.json", row["detail"] or "")


class Known(NightlyTest):
    def novelties(self, result):
        return {seed: finding["novelty"] for seed, finding in self.by_seed(result).items()}

    def again(self, program, seeds, known, status=0):
        self.runs = getattr(self, "runs", 0) + 1
        return self.hunt(program, seeds, "--known", known, "--fail-on-finding", "--junit", "j.xml",
                         folder=f"night{self.runs}", status=status)

    def test_known_findings_are_counted_not_minimized_and_green_until_a_new_bug_comes(self):
        first = self.hunt(self.build(), "less xor difference")
        self.write("known.txt", self.succeed("report out --names").stdout)
        for known in ("out", "known.txt"):
            with self.subTest(known):
                result = self.again(self.build(PADDING=1), "less xor difference not", known)
                found = self.by_seed(result)
                self.assertEqual(set(self.novelties(result).values()), {"known"})
                self.assertEqual([(found[seed]["count"] > 0, found[seed]["minimized"])
                                  for seed in ("less", "xor")], [(True, False)] * 2)
                self.assertNotEqual(found["less"]["name"], self.by_seed(first)["less"]["name"])
                self.assertEqual(set(outcomes(self.folder / "j.xml").values()), {"pass", "skipped"})
                result = self.again(self.build(NOVEL=1), "xor not", known, status=1)
                self.assertEqual(self.novelties(result), {"xor": "known", "not": "new"})
                name = self.by_seed(result)["not"]["name"]
                self.assertEqual(outcomes(self.folder / "j.xml")[name], "failure")

    def test_one_name_excuses_one_crash_of_a_function(self):
        self.hunt(self.build_two_crashes(), "less")
        moved = self.build_two_crashes(PADDING=1, NOVEL=1)
        self.assertEqual(self.novelties(self.again(moved, "less", "out")), {"less": "known"})
        self.assertEqual(sorted(self.novelties(self.again(moved, "less not", "out", 1)).values()),
                         ["known", "new"])

    def build_two_crashes(self, **changes):
        """NOVEL turns on a second crash in the function of the first."""
        self.write("optimizer.c", OPTIMIZER.replace(
            "fold(void) { ", "fold(void) { EACH(200) if (NOVEL) *(volatile int *)0 = 2;\n"))
        return self.build(flags=["-g"], **changes)

    def test_listing_a_moved_crash_again_excuses_no_second_one(self):
        self.hunt(self.build_two_crashes(), "less", "--no-minimize")
        moved = self.build_two_crashes(PADDING=1)
        self.again(moved, "less", "out")
        self.write("known.txt", "".join(self.succeed(f"report {folder} --names").stdout
                                        for folder in ("out", "night1")))
        self.again(self.build_two_crashes(PADDING=1, NOVEL=1), "less not", "known.txt", status=1)

    def test_a_crash_that_moves_stays_known_when_its_campaign_is_resumed(self):
        self.hunt(self.build_two_crashes(), "less", "--no-minimize")
        self.write("known.txt", self.succeed("report out --names").stdout)

        def resume(program, seeds, variants, status):
            result = self.hunt(program, seeds, "--known", "known.txt", "--fail-on-finding",
                               "--no-minimize", "--variants", variants, status=status)
            return [finding["novelty"] for finding in result["findings"]]

        moved = self.build_two_crashes(PADDING=1, VERSION='"mock 2"')
        for _ in range(2):
            self.assertEqual(resume(moved, "less", 6, 0), ["known", "known"])
        worse = self.build_two_crashes(PADDING=1, NOVEL=1, VERSION='"mock 3"')
        for _ in range(2):
            self.assertEqual(resume(worse, "less not", 12, 1), ["known", "known", "new"])

    def test_a_wrong_result_is_not_excused_by_another_of_its_seed(self):
        hurry = ("--minimize-time", "0.001s")
        (first,) = self.hunt(self.build(), "difference", *hurry)["findings"]
        self.assertIn("not reduced", first["signature"])
        self.write("known.txt", self.succeed("report out --names").stdout)
        (reduced,) = self.hunt(self.build(), "difference")["findings"]
        self.assertEqual((reduced["name"], reduced["minimized"]), (first["name"], True))
        self.write("optimizer.c", OPTIMIZER.replace("EACH(130) if (ORDER) swap(at);", "").replace(
            "walk(void) {", "walk(void) { EACH(130) swap(at);"))
        other = self.build()
        self.hunt(other, "difference", *hurry, "--known", "out", "--fail-on-finding",
                  folder="hurried", status=1)
        (finding,) = self.hunt(other, "difference", "--known", "known.txt", "--fail-on-finding",
                               "--variants", 8, folder="hurried", status=1)["findings"]
        self.assertEqual((finding["pass"], finding["novelty"]), ("--walk", "new"))

    def test_a_wrong_result_of_the_first_format_is_known(self):
        program = self.build()
        (finding,) = self.hunt(program, "difference")["findings"]
        record = json.loads(Path(finding["path"], "finding.json").read_text())
        record = {key: record[key] for key in ("type", "recipe", "targetVersion", "targetEnv")}
        record.update(target=f"spirv-opt@{program}", signature="wrong result after add_variable")
        (self.folder / "old").mkdir()
        self.write("old/finding.json", json.dumps(record))
        shutil.copy(Path(finding["path"], "bug.spv"), self.folder / "old")
        self.assertEqual(self.novelties(self.again(program, "difference", "old")),
                         {"difference": "known"})

    def test_the_cause_that_a_report_shows_for_an_unminimized_finding_can_be_listed(self):
        program = self.build()
        (finding,) = self.hunt(program, "less", "--no-minimize")["findings"]
        self.write("causes.txt", finding["cause"])
        self.hunt(program, "less", "--no-minimize", "--known", "causes.txt", "--fail-on-finding")

    def test_a_known_cause_is_shown_but_passes_only_if_the_list_says_so(self):
        program = self.build()
        (first,) = self.hunt(program, "xor")["findings"]
        self.write("names.txt", self.succeed("report out --names").stdout)
        for known in ("out", "names.txt"):
            (finding,) = self.again(program, "xor_fragment", known, status=1)["findings"]
            self.assertEqual((finding["novelty"], finding["knownAs"]),
                             ("known-cause", first["name"]))
        self.assertIn("new signature of a known cause", self.succeed("report night1").stdout)
        self.write("causes.txt", first["cause"])
        self.assertEqual(self.novelties(self.again(program, "xor_fragment", "causes.txt")),
                         {"xor_fragment": "known"})

    def test_a_known_hang_does_not_excuse_one_in_another_pass(self):
        program = self.build(HANG=1)
        options = ["--timeout", 0.5, "--no-minimize"]
        self.hunt(program, "or", *options)
        result = self.hunt(program, "or and", *options, "--known", "out", "--fail-on-finding",
                           folder="next", status=1)
        self.assertEqual({(one["signature"], one["novelty"]) for one in result["findings"]},
                         {("out of time in --walk", "known"), ("out of time in --order", "new")})

    def test_a_finding_that_leaves_the_list_is_new_again(self):
        program = self.build()
        self.hunt(program, "less")
        self.again(program, "less", "out")
        (finding,) = self.hunt(program, "less", "--fail-on-finding", folder="night1",
                               status=1)["findings"]
        self.assertEqual((finding["novelty"], finding["minimized"]), ("new", True))

    def test_lists_as_people_save_them(self):
        program = self.build()
        first, second = (finding["name"] for finding in
                         self.hunt(program, "less xor", "--no-minimize")["findings"])
        text = f"# Café\n\n  {first}\t# reported\nout/findings/{second}/ "
        for saved in [text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"),
                      text.replace("\n", "\r\n").encode("utf-16"), text.encode("latin-1"),
                      text.replace("\n", "\r").encode()]:
            self.write("known.txt", saved)
            self.again(program, "less xor", "known.txt")
        self.write("known.txt", f"{first}\nthe crash in folding\n")
        for known, message in [("known.txt", "known.txt:2: 'the crash in folding' is not"),
                               ("missing.txt", "missing.txt"), ("my tools", "no campaign"),
                               ("out/campaign.sqlite", "no text")]:
            self.expect(2, ["campaign", "never", "--target", "true {in}", "--known", known],
                        message)
        self.assertFalse((self.folder / "never").exists())


class JUnit(NightlyTest):
    def test_no_trouble_leaves_a_green_file(self):
        path = self.folder / "j.xml"
        for options, status, expected in [
                (["--target", "true {in}"], 0, {"pass"}),
                (["--target", "./gone {in}"], 2, {"error"}),
                (["--target", "true {in}"], 0, {"pass"}),
                (["--target", "false {in}"], 2, {"error"})]:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.expect(status, ["campaign", "out", "--corpus", "plain.spvasm", "--variants", "1",
                                 "--steps", "1", "--junit", "j.xml", *options])
            self.assertEqual(set(outcomes(path).values()), expected)

    def test_a_run_that_is_killed_while_it_starts_leaves_no_green_file(self):
        self.write("j.xml", '<testsuite><testcase name="old"/></testsuite>')
        # What the file holds while the tool is asked for its version is what a kill would leave.
        self.script("spirv-opt", f"cp '{self.folder}/j.xml' '{self.folder}/seen.xml'; exit 1")
        self.expect(2, ["campaign", "out", "--target", "spirv-opt@./spirv-opt", "--junit", "j.xml"])
        self.assertEqual(outcomes(self.folder / "seen.xml"), {"runs to its end": "error"})

    def test_a_tools_words_stay_text_and_other_files_are_spared(self):
        target = self.script("cc", SPARES_PLAIN + " || { printf "
                             r"'error: ]]></failure>&\001\377\357\277\277\n'; exit 1; }")
        self.campaign("--corpus", "plain.spvasm", "--target", target, "--variants", 2, "--seed", 1,
                      "--no-minimize")
        self.succeed("report out --junit j.xml")
        (failure,) = ElementTree.parse(self.folder / "j.xml").iter("failure")
        self.assertIn("]]></failure>&", failure.text)
        self.refuse("report out --junit plain.spvasm", "no JUnit report")


class Manual(NightlyTest):
    def test_each_job_is_red_then_green_with_the_list_then_red_on_a_new_bug(self):
        jobs = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(), re.S)
        self.assertEqual(len(jobs), 2)
        (self.folder / "shaders").mkdir()
        (self.folder / "fuzz").mkdir()
        for seed in ("plain", "less", "not"):
            shutil.copy(self.folder / f"{seed}.spvasm", self.folder / "shaders")
        self.write("optimizer.c", self.read("optimizer.c").replace(
            b'{"-O", commute}, {"-O", fold}', b'{"-O", commute}, {"-O", fold}, {"-O", lower}'
        ).replace(b"j < 8", b"j < 9").replace(b"\\tfold", b"\\tfold\\n\\t\\tlower"))
        options = "--variants 3 --seed 1 --steps 1 --only add_variable"

        def run(command):
            return subprocess.run(
                ["sh", "-c", command.replace("--time 1h", options)], cwd=self.folder, check=False,
                capture_output=True, env={**os.environ, "PATH": f"{PROGRAM.parent}:/usr/bin:/bin"}
            ).returncode

        def night(job, **changes):
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            self.build("build", **changes)
            commands = re.findall(r"(?:run:|-) >-\n((?: +spvmorph .*\n)(?: +--.*\n)*)", job)
            statuses = [run(" ".join(command.split())) for command in commands]
            for report in re.findall(r"--junit (\S+)", job):
                self.assertTrue(outcomes(self.folder / report))
            return statuses

        accept, keep = (re.search(rf"^{start}.*", MANUAL.read_text(), re.M)[0]
                        for start in ("spvmorph report out --names", "cp -r out/findings"))
        for job in jobs:
            self.write("fuzz/known.txt", "")
            shutil.rmtree(self.folder / "fuzz/fixed", ignore_errors=True)
            self.assertEqual(night(job, LOWER=0), [1, 2])
            name = json.loads(self.succeed("report out --json").stdout)["findings"][0]["name"]
            self.assertEqual(run(accept), 0)
            (self.folder / "fuzz/fixed").mkdir()
            self.assertEqual(run(keep.replace("NAME", name)), 0)
            self.assertEqual(night(job, LOWER=0, PADDING=1), [0, 1])
            self.assertEqual(night(job, LOWER=0, FOLD=0), [0, 0])
            self.assertEqual(night(job, LOWER=0, FOLD=0, NOVEL=1), [1, 0])


if __name__ == "__main__":
    unittest.main()
