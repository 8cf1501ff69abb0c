"""`campaign`, on targets whose faults are known."""

import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess
import unittest

from campaign_harness import COPY, PLANTED, QUICK, CampaignTest, planted
from campaigns import follow_readme, identities, kill_repeatedly, report, wait_until
from harness import BUILD, FAULTY_PROGRAM, PROGRAM, TALLY

UNRULY = BUILD / "tests" / "unruly_tool"
TINY = ["--corpus", "in.spvasm", "--seed", "1", "--steps", "24", "--stage", "4"]

# It stores the result of a division by zero.
UNDEFINED = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%block = OpTypeStruct %uint
%block_pointer = OpTypePointer Uniform %block
%pointer = OpTypePointer Uniform %uint
%buffer = OpVariable %block_pointer Uniform
%main = OpFunction %void None %function
%entry = OpLabel
%member = OpAccessChain %pointer %buffer %zero
%quotient = OpUDiv %uint %zero %zero
OpStore %member %quotient
OpReturn
OpFunctionEnd
"""


class Findings(CampaignTest):
    def test_each_planted_fault_gives_one_minimized_finding(self):
        target = planted("crash-a,crash-b,hang,invalid,wrong,reject,unsupported")
        result = self.campaign(*QUICK, "--target", target, "--timeout", 0.3, "--variants", 150,
                               "--minimize-time", "2m", "--fail-on-finding", status=1)
        self.assertEqual(sorted(finding["type"] for finding in result["findings"]),
                         ["crash", "crash", "hang", "invalid-output", "rejected", "wrong-result"])
        self.assert_nothing_in(result, "seedFailures", "ourFaults", "unconfirmed")
        self.assertEqual(len(result["unsupported"]), 1)
        self.assertGreater(max(finding["count"] for finding in result["findings"]), 1)
        self.assertEqual(len(list((self.folder / "out/findings").iterdir())), 6)
        self.assertNotIn("<script>", self.read("out/report.html").decode())
        for finding in result["findings"]:
            with self.subTest(finding["signature"]):
                self.check_folder(finding)

    def check_folder(self, finding):
        path = os.path.relpath(finding["path"], self.folder)
        record = json.loads(self.read(f"{path}/finding.json"))
        self.assertEqual(identities([record]), identities([finding]))
        self.assertTrue(record["minimized"] and record["reduced"])
        self.assertLessEqual(len(record["steps"]), 3)
        self.assertLess(record["instructions"], 60)
        self.succeed(f"replay {path}/variant.transformations -o again.spv --strict")
        self.assertEqual(self.read("again.spv"), self.read(f"{path}/variant.spv"))
        if finding["type"] != "hang":
            shown = follow_readme(self.folder / path, PROGRAM)
            expected = {"crash": "Segmentation fault", "rejected": "<script>",
                        "invalid-output": "error: ", "wrong-result": "different"}
            self.assertNotEqual(shown.returncode, 0)
            self.assertIn(expected[finding["type"]], shown.stdout)

    def test_two_crash_sites_are_two_findings_under_a_sanitizer_too(self):
        program = PLANTED.with_name("planted_target_asan")
        if not program.exists():
            self.skipTest("the compiler has no ASan")
        result = self.campaign(*QUICK, "--target", planted("crash-a,crash-b", program),
                               "--variants", 90, "--no-minimize")
        self.assertEqual([finding["type"] for finding in result["findings"]], ["crash", "crash"])

    def test_a_known_hang_is_not_waited_for_again_and_again(self):
        target = self.script("slow", "[ -e seed ] || cp $1 seed\n"
                                     "[ $(wc -c < $1) -le $(wc -c < seed) ] || sleep 600")
        campaign = self.start(*TINY, "--target", target, "--timeout", 1.5, "--jobs", 1,
                              "--no-minimize")
        wait_until((self.folder / "out/report.html").exists)
        wait_until(lambda: report(PROGRAM, self.folder / "out")["unconfirmed"])
        campaign.terminate()
        result = report(PROGRAM, self.folder / "out")
        self.assertEqual([finding["type"] for finding in result["findings"]], ["hang"])
        self.assertIn("no time to wait", result["unconfirmed"][0]["signature"])

    def test_a_later_run_minimizes_what_an_earlier_one_left(self):
        arguments = [*QUICK, "--target", planted("crash-a"), "--variants", 90]
        (before,) = self.campaign(*arguments, "--no-minimize")["findings"]
        (after,) = self.campaign(*arguments)["findings"]
        self.assertEqual((before["minimized"], after["minimized"]), (False, True))
        self.assertEqual((before["path"], before["count"]), (after["path"], after["count"]))
        self.assertLess(after["instructions"], before["instructions"])

    def test_its_own_report_leads_to_a_finding_from_the_working_folder(self):
        process = self.start(*QUICK, "--target", planted("crash-a"), "--variants", 90,
                             "--no-minimize", "--json")
        (finding,) = json.loads(process.communicate()[0])["findings"]
        self.assertRegex(finding["path"], "^out/findings/")
        self.assertTrue((self.folder / finding["path"] / "bug.spv").exists())
        self.assertIn(f'href="./{finding["path"][len("out/"):]}/"',
                      self.read("out/report.html").decode())

    def test_output_cannot_break_out_of_the_readme(self):
        target = self.script("tool", f"{PLANTED} reject $1 2>/dev/null && exit\n"
                             r"printf 'error: bad\n```\n\033[2J\302\233\377# Heading\n'; exit 1")
        (finding,) = self.campaign(*QUICK, "--target", target, "--variants", 40,
                                   "--no-minimize")["findings"]
        readme = self.read(f"{finding['path']}/README.md").decode()
        self.assertRegex(readme, r"(?s)\n````text\n.*\n```\n.*# Heading\n````\n")
        self.assertNotRegex(readme, "[\033\x9b]")


class NoFalseAlarms(CampaignTest):
    def test_a_target_that_copies_gives_nothing(self):
        seeds = len(self.succeed("corpus").stdout.splitlines())
        result = self.campaign("--target", COPY, "--corpus", "builtin:", "--seed", 1, "--validate",
                               "final", "--variants", seeds, "--fail-on-finding")
        self.assertEqual([seed["variants"] for seed in result["seeds"]], [1] * seeds)
        self.assert_nothing_in(result, "findings", "seedFailures", "ourFaults", "unconfirmed",
                               "floatOnly")

    def test_a_failure_that_does_not_repeat_is_no_finding(self):
        target = self.script("once", "[ -e seen ] || exec touch seen\n"
                                     "[ -e failed ] && exit\ntouch failed; kill -SEGV $$")
        result = self.campaign(*TINY, "--target", target, "--variants", 12, "--jobs", 1)
        self.assertEqual([entry["type"] for entry in result["unconfirmed"]], ["crash"])
        self.assertEqual(result["findings"], [])

    def test_a_variant_may_take_a_little_more_memory_than_a_seed_that_is_near_the_limit(self):
        target = self.script("hungry", "[ -e seed ] || cp $1 seed\nif cmp -s $1 seed\n"
                                       f"then timeout 1 {UNRULY} eat 60\n"
                                       f"else {UNRULY} eat 110; fi; true")
        result = self.campaign(*TINY[:4], "--target", target, "--memory-limit", 100, "--variants",
                               1, "--no-minimize", status=2)
        self.assert_nothing_in(result, "findings", "seedFailures")
        self.assertIn("seed takes over half", result["unconfirmed"][0]["signature"])

    def test_an_undefined_seed_is_used_for_all_but_results(self):
        self.write("undefined.spvasm", UNDEFINED)
        result = self.campaign("--corpus", "undefined.spvasm", *QUICK[2:], "--variants", 150,
                               "--target", planted("crash-a,wrong,invalid,reject"), "--no-minimize")
        self.assertEqual(sorted(finding["type"] for finding in result["findings"]),
                         ["crash", "invalid-output", "rejected"])
        self.assertIn("results not compared", result["seeds"][0]["note"])

    def test_our_own_faults_are_saved_and_the_campaign_goes_on(self):
        for fault, kind, status in [(None, "invalid-step", 3), ("crash", "crash", -signal.SIGABRT),
                                    ("stores", "changed-result", 1)]:
            with self.subTest(kind):
                options = {"program": FAULTY_PROGRAM,
                           "env": {**os.environ, **({"SPVMORPH_FAULT": fault} if fault else {})}}
                result = self.campaign(*TINY, "--target", COPY, "--variants", 40, "--only",
                                       "split_block,add_synonym", folder=kind, **options)
                self.assertGreaterEqual(result["variants"], 40)
                self.assertEqual(result["findings"], [])
                self.assertEqual({entry["type"] for entry in result["ourFaults"]}, {kind})
                self.assertIn("a fault of spvmorph's own", result["log"])
                path = result["ourFaults"][0]["path"]
                readme = self.read(f"{path}/README.md").decode()
                command = re.search(r"```sh\nspvmorph (.*)\n", readme)[1]
                shown = subprocess.run([FAULTY_PROGRAM, *command.split()], cwd=path, check=False,
                                       env=options["env"], capture_output=True)
                self.assertEqual(shown.returncode, status, shown.stderr)


class LongRunning(CampaignTest):
    FAULTY = [*QUICK, "--target", planted("crash-a,crash-b,invalid,reject")]

    def work_of(self, result):
        return (result["variants"], {kind["name"]: kind["steps"] for kind in result["kinds"]},
                {finding["signature"]: finding["count"] for finding in result["findings"]})

    def test_kills_lose_nothing_and_count_nothing_twice(self):
        killed = kill_repeatedly(PROGRAM, self.folder / "out", self.FAULTY, 5, 1.5)
        arguments = [*self.FAULTY, "--no-minimize", "--variants", killed["variants"] + 60]
        self.assertEqual(self.work_of(self.campaign(*arguments, "--jobs", 3)),
                         self.work_of(self.campaign(*arguments, "--jobs", 1, folder="whole")))

    def test_the_drawn_seed_is_kept(self):
        arguments = ["--corpus", "in.spvasm", "--target", COPY, "--steps", 2, "--variants"]
        first, second = self.campaign(*arguments, 2), self.campaign(*arguments, 5)
        self.assertIn(re.search(r"using --seed \d+\n", first["log"])[0], second["log"])
        self.assertIn("resuming", second["log"])
        self.assertEqual((first["variants"], second["variants"]), (2, 5))

    def test_time_counts_this_run_and_total_time_all(self):
        first = self.campaign(*TINY, "--target", COPY, "--time", "0.5s")
        second = self.campaign(*TINY, "--target", COPY, "--total-time", "0.4s")
        third = self.campaign(*TINY, "--target", COPY, "--time", "0.4s")
        self.assertEqual(first["variants"], second["variants"])
        self.assertGreater(third["variants"], first["variants"])

    def test_a_second_campaign_is_refused_and_an_interrupt_saves(self):
        first = self.start(*TINY, "--target", COPY)
        wait_until((self.folder / "out/report.html").exists)
        second = self.campaign(*TINY, "--target", COPY, "--time", "1s", status=2)
        self.assertIn(str(first.pid), second["log"])
        wait_until(lambda: report(PROGRAM, self.folder / "out")["variants"])
        first.send_signal(signal.SIGTERM)
        table, log = first.communicate()
        self.assertEqual(first.returncode, 128 + signal.SIGTERM)
        self.assertIn("the same command resumes", log)
        self.assertIn("0 findings", table)

    def test_nothing_outlives_a_killed_campaign(self):
        (self.folder / "tmp").mkdir()
        target = self.script("sleeper", "sleep 600 & echo $! > pid.part; mv pid.part pid; wait")
        campaign = self.start(*TINY, "--target", target, "--jobs", 1, "--timeout", 600,
                              env={**os.environ, "TMPDIR": str(self.folder / "tmp")})
        wait_until((self.folder / "pid").exists)
        campaign.kill()
        wait_until(lambda: not os.listdir(self.folder / "tmp"))
        command = f"/proc/{int(self.read('pid'))}/cmdline"
        wait_until(lambda: not subprocess.run(["cat", command], capture_output=True).stdout)

    def test_failed_writes_end_it_clearly_and_lose_nothing(self):
        arguments = [*self.FAULTY, "--no-minimize", "--variants"]
        before = self.campaign(*arguments, 10)
        for size in (100, 8000):
            after = self.campaign(*arguments, 100, status=2, preexec_fn=lambda: resource.setrlimit(
                resource.RLIMIT_FSIZE, (size, size)))
            self.assertRegex(after["log"], "error: .*(out|spvmorph-)")
            self.assertEqual(self.work_of(after), self.work_of(before))
        self.assertEqual(self.work_of(self.campaign(*arguments, 100)),
                         self.work_of(self.campaign(*arguments, 100, folder="whole")))

    def test_shards_are_disjoint_and_reproducible(self):
        def variants_of(shard, folder):
            target = self.script("hash", f"sha256sum < $1 >> {folder}.log")
            self.campaign(*TINY, "--target", target, "--variants", 30, "--shard", shard,
                          folder=folder)
            return set(self.read(f"{folder}.log").splitlines())

        first, second = variants_of("0/2", "a"), variants_of("1/2", "b")
        self.assertEqual(first, variants_of("2/2", "c"))
        self.assertGreater(len(first), 30)
        self.assertEqual(len(first & second), 1, "only the seed is common")

    def test_shards_merge_into_the_same_findings(self):
        shards = [self.campaign(*self.FAULTY, "--no-minimize", "--variants", 40, "--shard",
                                f"{i}/2", folder=f"s{i}") for i in range(2)]
        merged = report(PROGRAM, self.folder / "s0", self.folder / "s1")
        found = [identities(shard["findings"]) for shard in shards]
        self.assertTrue(found[0] & found[1])
        self.assertEqual(len(merged["findings"]), len(found[0] | found[1]))

    def test_variants_keep_to_their_size_budget(self):
        result = self.campaign(*TINY[:4], "--target", COPY, "--steps", 500, "--stage", 500,
                               "--max-growth", 30, "--variants", 1)
        self.assertLess(sum(kind["steps"] for kind in result["kinds"]), 40)


class Usage(CampaignTest):
    def test_an_unreadable_file_is_named_and_skipped(self):
        (self.folder / "seeds/deep").mkdir(parents=True)
        self.write("seeds/deep/gööd one.spvasm", TALLY)
        self.write("seeds/bad.spv", b"\x03\x02\x23\x07 truncated")
        os.mkfifo(self.folder / "seeds/pipe")
        for _ in range(2):
            result = self.campaign("--corpus", "seeds", "--target", COPY, "--steps", 2,
                                   "--variants", 3, folder="seeds/out")
            self.assertIn("skipping seeds/bad.spv", result["log"])
            self.assertEqual([entry["seed"] for entry in result["unreadableSeeds"]],
                             ["seeds/bad.spv", "seeds/pipe"])
            self.assertEqual([seed["name"] for seed in result["seeds"]],
                             ["seeds/deep/gööd one.spvasm"])

    def test_doubts_about_facts_are_told_once(self):
        self.write("in.facts", {"fact": [{"idEquationFact": {}}]})
        log = self.campaign(*TINY, "--target", COPY, "--variants", 12)["log"]
        self.assertEqual(log.count("warning: in.facts: fact[0]: idEquationFact is ignored"), 1)

    def test_names_and_contents_cannot_steer_the_terminal(self):
        self.write("\033[1m.spvasm", "Op\033[2J")
        process = self.start(*TINY, "--corpus", "\033[1m.spvasm", "--target", "true {in} \033[3m",
                             "--variants", 1, folder="\033[4m", stderr=subprocess.STDOUT)
        shown = process.communicate()[0]
        self.assertIn("skipping \\x1b[1m.spvasm", shown)
        self.assertIn("Report: \\x1b[4m/", shown)
        self.assertNotIn("\033", shown)

    def test_bad_usage_makes_no_folder(self):
        (self.folder / "empty").mkdir()
        for options, message in [
                ("--time 10x", "'10x' is not a time"), ("--time -1s", "not a time"),
                ("--shard 3/2", "is not I/N"), ("--shard 0/0", "is not I/N"),
                ("--steps 0", "at least one"), ("--stage 0", "from 1 to"),
                ("--target spirv-up", "spirv-up"), ("--target spirv-opt@./none", "./none"),
                ("--target spirv-opt --target spirv-opt:-O", "given twice"),
                ("--target a=spirv-opt --target a=spirv-cross", "label a is given twice"),
                ("--target spirv-opt --corpus none", "none: there is no such"),
                ("--target spirv-opt --corpus empty", "holds no module")]:
            with self.subTest(options):
                self.refuse(f"campaign out {options}", message)
                self.assertFalse((self.folder / "out").exists())
        self.refuse("campaign in.facts --target spirv-opt", "in.facts")

    def test_installed_targets_are_the_default(self):
        result = self.campaign(*TINY, "--variants", 1, "--no-minimize", "--except",
                               "add_capability", status=None)
        names = {target["name"] for target in result["targets"] if target["variants"]}
        self.assertLessEqual({name for name in ("spirv-opt", "spirv-cross") if shutil.which(name)},
                             names)

    def test_a_terminal_gets_a_panel_and_a_log_does_not(self):
        arguments = [*TINY, "--target", COPY, "--time", "1s"]
        self.assertNotIn("\033", self.campaign(*arguments)["log"])
        self.assertEqual(self.campaign(*arguments, "--quiet")["log"], "")
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        self.start(*arguments, stderr=terminal, env={**os.environ, "TERM": "xterm"}).communicate()
        os.write(terminal, b"end of test")
        shown = b""
        while b"end of test" not in shown:
            shown += os.read(screen, 1 << 16)
        self.assertRegex(shown.decode(), r"(?s)0:00:00 of 0:00:01.*job 1: .*\033\[\d+A")


if __name__ == "__main__":
    unittest.main()
