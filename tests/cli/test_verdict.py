"""A campaign swallows no failure, blames no flaky tool, and is green only if it has tested."""

import json
import os
import shutil
import sqlite3
import subprocess
import unittest
from contextlib import closing
from pathlib import Path

from campaign_harness import COPY, PLANTED, QUICK, CampaignTest, planted
from campaigns import follow_readme, report
from harness import PROGRAM, SMALLEST, TALLY

CASES = Path(__file__).resolve().parent.parent / "cases"
BRIEF = ["--seed", 1, "--steps", 3]
TALLY_ONLY = ["--corpus", "in.spvasm", *BRIEF]
# Of in.spvasm's binary, and of no smaller one.
IS_TALLY = "[ $(wc -c < $1) -ge 600 ]"


class VerdictTest(CampaignTest):
    def mock(self, name, *options, status=0):
        return self.campaign("--corpus", "builtin:wide_checksum", "--seed", 1, "--fail-on-finding",
                             "--target", f"{CASES}/targets/{name}.sh {{in}}", "--no-minimize",
                             *options, status=status, env={**os.environ, "TMPDIR": self.folder})

    def coverage(self, result):
        return {target["name"]: tuple(target["seeds"][key] for key in
                                      ("loaded", "tested", "compared"))
                for target in result["targets"]}

    def assert_reproduces(self, entry, message):
        shown = follow_readme(entry["path"], PROGRAM)
        self.assertNotEqual(shown.returncode, 0)
        self.assertIn(message, shown.stdout)


class BareSeeds(VerdictTest):
    def test_each_sort_of_failure_is_a_reduced_finding_with_no_steps(self):
        self.write("bare.spvasm", TALLY)
        for kind, action in [("crash", "kill -SEGV $$"), ("hang", "exec sleep 600"),
                             ("invalid-output", "head -c 40 $1 > $2; exit"),
                             ("rejected", "echo internal compiler error: no register; exit 1")]:
            with self.subTest(kind):
                target = self.script(kind, f"if od -An -v -tx4 $1 | grep -q 00050080\n"
                                           f"then {action}; fi; cp $1 $2") + " {out}"
                result = self.campaign("--corpus", "bare.spvasm", *BRIEF, "--target", target,
                                       "--timeout", 0.3, "--variants", 2, "--fail-on-finding",
                                       "--minimize-time", 2 if kind == "hang" else 100, "--jobs", 1,
                                       folder=f"out-{kind}", status=1)
                (finding,) = result["findings"]
                self.assertEqual((finding["type"], finding["steps"], finding["count"]),
                                 (kind, 0, 1))
                self.assertIn("it fails on the bare seed", result["log"])
                if kind != "hang":
                    self.assertTrue(finding["minimized"])
                    self.assertLess(finding["instructions"], 20)

    def test_a_real_crash_on_the_users_own_shader(self):
        seed = CASES / "bugs/o_null_matrix.spvasm"
        self.assemble(seed.read_text(), "null.spv")
        if not subprocess.run(["spirv-opt", "-O", "null.spv", "-o", "o.spv"], cwd=self.folder,
                              check=False).returncode:
            self.skipTest("this spirv-opt has the fix")
        arguments = ["--corpus", seed, *BRIEF, "--target", "spirv-opt:-O", "--variants", 2]
        (finding,) = self.campaign(*arguments, "--fail-on-finding", status=1)["findings"]
        self.assertEqual((finding["type"], finding["steps"]), ("crash", 0))
        self.assertIn("with no steps", Path(finding["path"], "README.md").read_text())
        self.campaign(*arguments, status=2)

    def test_a_tool_that_crashes_on_every_shader_is_a_finding_and_untested(self):
        result = self.campaign(*TALLY_ONLY, "--target", self.script("cc", "kill -SEGV $$"),
                               "--variants", 5, "--fail-on-finding", status=2)
        self.assertEqual([finding["steps"] for finding in result["findings"]], [0])
        self.assertIn("fails on every shader, even an empty one: crash", result["log"])

    def test_a_plain_refusal_is_listed_apart_with_a_reproducer(self):
        target = self.script("picky", f"if {IS_TALLY}; then echo error: too clever; exit 1; fi")
        self.write("small.spvasm", SMALLEST)
        result = self.campaign(*TALLY_ONLY, "--corpus", "small.spvasm", "--steps", 1, "--only",
                               "split_block,add_variable", "--target", target, "--variants", 6,
                               "--jobs", 1, "--fail-on-finding")
        (refusal,) = result["seedFailures"]
        self.assertEqual((refusal["seed"], refusal["count"]), ("in.spvasm", 1))
        self.assert_reproduces(refusal, "too clever")
        self.assertEqual(result["targets"][0]["untested"], [
            {"cause": "it refuses the seed: error: too clever", "count": 1,
             "seeds": ["in.spvasm"]}])

    def test_a_bare_seed_replaces_a_variant_with_the_same_failure(self):
        arguments = ["--target", planted("crash-a"), "--no-minimize"]
        (before,) = self.campaign(*QUICK, *arguments, "--variants", 90)["findings"]
        shutil.copy(Path(before["path"], "variant.spv"), self.folder / "own.spv")
        (after,) = self.campaign("--corpus", "own.spv", *arguments, "--time", "0.2s",
                                 "--fail-on-finding", status=1)["findings"]
        self.assertEqual((after["path"], after["steps"], after["seed"]),
                         (before["path"], 0, "own.spv"))

    def test_one_transient_failure_retires_no_seed(self):
        result = self.mock("once", "--variants", 12, "--steps", 4, "--only", "add_switch",
                           "--jobs", 1, status=1)
        self.assertEqual([finding["signature"] for finding in result["findings"]],
                         ["error: cannot lower switch"])
        self.assertEqual((result["variants"], result["seedFailures"]), (12, []))


class Chance(VerdictTest):
    def test_a_flaky_tool_gives_no_finding(self):
        result = self.mock("flaky", "--variants", 150, "--steps", 1)
        self.assertEqual(result["findings"], [])
        self.assertIn("licence server", result["unconfirmed"][0]["signature"])

    def test_nor_does_one_that_crashes_half_of_the_time_or_on_every_other_call(self):
        for name, fails in [("coin", "[ $(od -An -N1 -tu1 /dev/urandom) -lt 128 ]"),
                            ("even", "echo >> calls; [ $(($(wc -l < calls) % 2)) = 0 ]")]:
            with self.subTest(name):
                target = self.script(name, f"if {fails}; then echo \"a.c:1: f: Assertion \\`x' "
                                           "failed.\"; exit 134; fi")
                process = self.start(*TALLY_ONLY, "--target", target, "--variants", 25, "--jobs", 1,
                                     "--json", folder=f"out-{name}")
                result = json.loads(process.communicate()[0])
                self.assertEqual(result["findings"], [])
                self.assertEqual(result["unconfirmed"][0]["type"], "crash")

    def test_nor_does_one_that_crashes_on_everything_for_a_moment(self):
        self.write("small.spvasm", SMALLEST)
        for name, first in [("cold", 1), ("warm", 3)]:
            with self.subTest(name):
                target = self.script(name, f"echo >> {name}.calls; n=$(wc -l < {name}.calls)\n"
                                           f"[ $n -lt {first} ] || [ $n -gt 80 ] && exit\n"
                                           "echo 'LLVM ERROR: no licence'; exit 1")
                result = self.campaign(*TALLY_ONLY, "--corpus", "small.spvasm", "--target", target,
                                       "--variants", 3, "--jobs", 1, "--fail-on-finding",
                                       folder=f"out-{name}")
                self.assertEqual(result["unconfirmed"][0]["type"], "crash")

    def test_a_failure_that_needs_its_input_may_come_only_some_of_the_time(self):
        target = self.script("racy", "[ $(od -An -N1 -tu1 /dev/urandom) -lt 90 ] && exit\n"
                                     f"exec {PLANTED} reject $1")
        result = self.campaign(*QUICK, "--target", target, "--variants", 200, "--no-minimize")
        self.assertEqual([finding["type"] for finding in result["findings"]], ["rejected"])

    def test_time_that_grows_with_the_module_is_no_hang(self):
        result = self.mock("linear", "--timeout", 1, "--variants", 2)
        self.assertIn("size", result["unconfirmed"][0]["signature"])
        self.assertEqual(self.coverage(result), {"linear.sh": (1, 1, 0)})

    def test_nor_is_it_on_a_bare_seed(self):
        result = self.mock("linear", "--timeout", 0.15, "--time", "0.1s", "--jobs", 1, status=2)
        self.assertEqual(result["findings"], [])
        self.assertIn("size", result["unconfirmed"][0]["signature"])


class NotTested(VerdictTest):
    def test_a_target_that_breaks_stops_the_campaign(self):
        result = self.mock("breaks", "--variants", 60, "--steps", 2, status=2)
        self.assertRegex(result["log"], r"(?s)breaks.sh broke: .*libfoo.so")
        self.assertEqual(result["findings"], [])
        self.assertLess(result["variants"], 5)

    def test_so_does_one_that_broke_between_runs_in_words_that_are_known(self):
        target = self.script("cc", f"[ ! -e expired ] && exec {PLANTED} unsupported $1\n"
                                   "echo error: feature X is not supported; exit 1")
        self.assertTrue(self.campaign(*QUICK, "--target", target, "--variants", 90)["unsupported"])
        self.write("expired", "")
        log = self.campaign(*QUICK, "--target", target, "--time", "1h", status=2)["log"]
        self.assertIn("cc broke", log)

    def test_so_does_one_that_comes_to_refuse_all_but_an_empty_shader(self):
        target = self.script("cc", f"echo >> calls; [ $(wc -l < calls) -gt 3 ] && {IS_TALLY} &&\n"
                                   "echo error: not supported without a licence && exit 1; true")
        log = self.campaign(*TALLY_ONLY, "--target", target, "--target", COPY, "--variants", 9,
                            "--jobs", 1, status=2)["log"]
        self.assertRegex(log, r"(?s)cc broke: .*without a licence")

    def test_a_seed_that_comes_to_fail_on_the_way_is_a_finding(self):
        target = self.script("cc", f"echo >> calls; [ $(wc -l < calls) -gt 3 ] && {IS_TALLY} &&\n"
                                   "kill -SEGV $$; true")
        result = self.campaign(*TALLY_ONLY, "--target", target, "--variants", 4, "--jobs", 1,
                               "--no-minimize", "--fail-on-finding", status=2)
        self.assertEqual([(one["type"], one["steps"]) for one in result["findings"]],
                         [("crash", 0)])

    def test_each_target_that_got_no_variant_is_named_with_its_cause(self):
        text = self.script("text", "echo machine code > $2") + " {out}"
        wrong = self.script("wrong", "echo error: unknown flag; exit 2")
        shy = self.script("shy", "[ -e seed ] || cp $1 seed; cmp -s $1 seed && exit\n"
                                 "echo error: steps are not supported; exit 1")
        log = self.campaign(*TALLY_ONLY, "--target", COPY, "--target", text, "--target", wrong,
                            "--target", shy, "--variants", 1, "--no-minimize", status=2)["log"]
        self.assertRegex(log, r"wrong was not tested.*\n.*in.spvasm: it refuses .*unknown flag")
        self.assertRegex(log, r"text was not tested.*\n.*\n  {out} is only for")
        self.assertRegex(log, r"shy was not tested.*\n.*its variants are unsupported")
        self.assertNotIn("cp was not tested", log)

    def test_resuming_with_no_work_left_is_green_only_if_nothing_has_changed(self):
        tool = self.script("cc", "true")
        arguments = [*TALLY_ONLY, "--target", tool, "--variants"]
        for _ in range(2):
            self.campaign(*arguments, 2)
        self.assertIn("cp was not tested",
                      self.campaign("--target", COPY, *arguments, 2, status=2)["log"])
        self.script("cc", "true # rebuilt")
        self.assertIn("raise --variants", self.campaign(*arguments, 2, status=2)["log"])
        self.campaign(*arguments, 3)
        self.write("in.spvasm", TALLY + "\n")
        self.campaign(*arguments, 3, status=2)

    def test_coverage_is_in_the_table_the_page_and_the_json(self):
        names = ["register_machine", "horner_kernel", "sha256", "prefix_scan"]
        arguments = [word for name in names for word in ("--corpus", f"builtin:{name}")]
        arguments += [*BRIEF, "--target", COPY, "--target", "quiet=true {in}", "--variants"]
        result = self.campaign(*arguments, 2)
        self.assertEqual(self.coverage(result)["quiet"], (4, 2, 0))
        self.assertEqual([(gap["count"], gap["seeds"]) for gap in result["targets"][0]["untested"]],
                         [(2, [])])
        result = self.campaign(*arguments, 4)
        self.assertEqual(self.coverage(result), {"cp": (4, 4, 3), "quiet": (4, 4, 0)})
        self.assertEqual(result["targets"][0]["uncompared"][0]["seeds"], ["builtin:horner_kernel"])
        self.assertIn("cp: 4 seeds loaded, 4 tested, 3 compared\n"
                      "  1 not compared: the interpreter reaches no verdict on the seed\n",
                      self.succeed("report out").stdout)
        page = self.read("out/report.html").decode()
        self.assertLess(page.index("4 not compared: the target gives"), page.index('id="findings"'))


class Names(VerdictTest):
    def test_wrong_results_go_by_what_they_need_and_not_by_their_kind(self):
        result = self.campaign("--corpus", "builtin:sha256", "--corpus", "builtin:edit_distance",
                               "--corpus", "in.spvasm", "--seed", 1, "--steps", 6, "--only",
                               "obscure_operand", "--variants", 12, "--minimize-time", "5m",
                               "--target", planted("wrong-xor,wrong-subtract"))
        self.assertEqual(sorted(finding["signature"] for finding in result["findings"]),
                         ["wrong result on OpBitwiseXor", "wrong result on OpISub"])
        self.assertIn(0, [finding["steps"] for finding in result["findings"]])

    def test_a_name_does_not_depend_on_the_tools_path(self):
        names = set()
        for place in ("a", "b"):
            (self.folder / place).mkdir()
            tool = shutil.copy(PLANTED, self.folder / place)
            result = self.campaign(*QUICK, "--target", planted("crash-a", tool), "--variants", 60,
                                   "--no-minimize", folder=f"{place}/out")
            names |= {(one["target"], Path(one["path"]).name) for one in result["findings"]}
        self.assertEqual([target for target, _ in names], ["planted_target"])

    def test_labels_that_clash_are_numbered(self):
        result = self.campaign(*TALLY_ONLY, "--variants", 1, "--target", "true {in}", "--target",
                               "true {in} -x", "--target", "true-2=true {in} -y")
        self.assertEqual(sorted(self.coverage(result)), ["true", "true-2", "true-3"])


class Records(VerdictTest):
    def fake_optimizer(self, version):
        self.script("opt", f"case $1 in --version) echo {version};; --help) printf '\\n  -O\\n';;\n"
                           f"*) exec {PLANTED} crash-a $3 $5;; esac")
        return [*QUICK, "--target", "spirv-opt:-O@./opt"]

    def test_a_finding_keeps_the_version_that_it_was_seen_on(self):
        self.campaign(*self.fake_optimizer("one"), "--variants", 60, "--no-minimize")
        result = self.campaign(*self.fake_optimizer("two"), "--variants", 70)
        (finding,) = result["findings"]
        self.assertEqual((finding["version"], finding["minimized"]), ("one", True))
        self.assertEqual(result["targets"][0]["version"], "two")
        record = json.loads(Path(finding["path"], "finding.json").read_text())
        self.assertEqual(record["targetVersion"], "one")
        self.assertIn("Version: `one`\n- Minimized on: `two`",
                      Path(finding["path"], "README.md").read_text())

    def test_minimizing_that_ran_out_of_time_goes_on_from_where_it_was(self):
        target = self.script("slow", f"[ -e quick ] || sleep 0.04; exec {PLANTED} reject $1")
        arguments = [*QUICK, "--target", target, "--variants", 30, "--minimize-time"]
        (first,) = self.campaign(*arguments, 0.6)["findings"]
        (second,) = self.campaign(*arguments, 0.6)["findings"]
        self.write("quick", "")
        (last,) = self.campaign(*arguments, "5m")["findings"]
        self.assertEqual([one["minimized"] for one in (first, second, last)], [False, False, True])
        self.assertGreaterEqual(first["instructions"], second["instructions"])
        self.assertLess(last["instructions"], 30)

    def test_a_finding_never_takes_the_folder_of_one_that_was_renamed(self):
        arguments = [*QUICK, "--target", planted("wrong"), "--jobs", 1, "--minimize-time"]
        (first,) = self.campaign(*arguments, 0.001, "--variants", 90)["findings"]
        self.assertIn("not reduced", first["signature"])
        self.campaign(*arguments, "5m", "--variants", 90)
        findings = self.campaign(*arguments, 0.001, "--variants", 250)["findings"]
        self.assertEqual([one["path"] for one in findings], [first["path"], first["path"] + "-2"])
        for finding in findings:
            record = json.loads(Path(finding["path"], "finding.json").read_text())
            self.assertEqual(record["signature"], finding["signature"])

    def test_a_deleted_folder_is_not_named_until_it_is_made_again(self):
        arguments = [*QUICK, "--target", planted("crash-a"), "--no-minimize", "--variants"]
        (before,) = self.campaign(*arguments, 60)["findings"]
        shutil.rmtree(before["path"])
        self.assertIsNone(self.campaign(*arguments, 60)["findings"][0]["path"])
        self.assertNotIn(Path(before["path"]).name, self.read("out/report.html").decode())
        (after,) = self.campaign(*arguments, 200)["findings"]
        self.assertEqual(after["path"], before["path"])
        self.assert_reproduces(after, "Segmentation fault")

    def test_findings_of_format_1_keep_their_names_and_take_new_cases(self):
        target = planted("crash-a,wrong")
        arguments = [*QUICK, "--target", target, "--minimize-time", "5m", "--variants"]
        self.campaign(*arguments, 90)
        with closing(sqlite3.connect(self.folder / "out/campaign.sqlite")) as database:
            database.execute("UPDATE entries SET target = ?, signature = 'former ' || type, "
                             "folder = 'findings/former-' || type", [target])
            database.execute("UPDATE counters SET name = ? WHERE topic = 'target'", [target])
            for column in "version key title cause pass default_recipe novelty known_as".split():
                database.execute(f"ALTER TABLE entries DROP {column}")
            database.executescript("DROP TABLE coverage; PRAGMA user_version = 1")
        for path in list((self.folder / "out/findings").iterdir()):
            path.rename(path.with_name("former-" + ("crash" if "crash" in path.name
                                                    else "wrong-result")))
        before = report(PROGRAM, self.folder / "out")["findings"]
        self.assertEqual(self.campaign(*arguments, 90)["findings"], before)
        after = self.campaign(*arguments, 250)["findings"]
        self.assertEqual([(one["path"], one["signature"]) for one in after],
                         [(one["path"], one["signature"]) for one in before])
        self.assertEqual(len(after), 2)
        for old, new in zip(before, after):
            self.assertGreater(new["count"], old["count"])


class Corpus(VerdictTest):
    def seeds_drawn(self, seed, variants, folder):
        result = self.campaign("--corpus", "seeds", "--target", "true {in}", "--seed", seed,
                               "--steps", 1, "--variants", variants, folder=folder)
        return result, {one["name"] for one in result["seeds"]}

    def test_a_large_corpus_is_drawn_from_evenly_and_loaded_when_needed(self):
        (self.folder / "seeds").mkdir()
        (self.folder / "elsewhere").mkdir()
        (self.folder / "seeds/linked").symlink_to("../elsewhere")
        self.assemble(SMALLEST, "m.spv")
        for i in range(600):
            self.write(f"{'seeds' if i < 300 else 'elsewhere'}/{i:03}.spv", self.read("m.spv"))
        self.write("seeds/z.spv", self.read("m.spv")[:-8])
        result, first = self.seeds_drawn(1, 20, "a")
        self.assertEqual((self.coverage(result)["true"], result["unreadableSeeds"]),
                         ((601, 20, 0), []))
        self.assertTrue(any("linked" in name for name in first))
        self.assertEqual(first, self.seeds_drawn(1, 20, "b")[1])
        self.assertLess(len(first & self.seeds_drawn(2, 20, "c")[1]), 10)
        result, _ = self.seeds_drawn(1, 601, "a")
        self.assertEqual(self.coverage(result)["true"], (600, 600, 0))
        self.assertIn("skipping seeds/z.spv", result["log"])


if __name__ == "__main__":
    unittest.main()
