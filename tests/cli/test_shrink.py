"""`shrink`, and the running of a user's test, which `reduce` shares."""

import base64
import json
import os
import signal
import subprocess
import time
import unittest

from harness import FAULTY_PROGRAM, PROGRAM, ProgramTest, kinds_of

# It logs each candidate's hash and name, and wants two opcodes that the seed lacks.
HAS_TWO_ATOMICS = """echo "$(cksum < "$1") $1" >> calls
spirv-dis "$1" > "$1.txt" && grep -q OpAtomicXor "$1.txt" && grep -q OpAtomicSMin "$1.txt"
"""
SHRINK = "shrink v.transformations -o s.spv"


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as status:
            return status.read().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


class MinimizerTest(ProgramTest):
    """The program gets a $TMPDIR of its own, so that a test can see what is left there."""

    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}

    def launch(self, line, **options):
        return super().launch(line, env=self.environment, **options)

    def wait_until(self, condition):
        for _ in range(3000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it did not happen")


class ShrinkTest(MinimizerTest):
    def setUp(self):
        super().setUp()
        self.succeed("fuzz in.spvasm -o v.spv --seed 3 --steps 150 --scratch-buffer 1:0 "
                     "--validate final "
                     "--only add_atomic_rmw,add_dead_block,add_synonym,add_variable")
        self.script(HAS_TWO_ATOMICS)

    def script(self, body, name="test"):
        self.write(name, f"#!/bin/sh\n{body}\n")
        (self.folder / name).chmod(0o755)

    def shrink(self, options=""):
        result = self.succeed(f"{SHRINK} --json --validate final {options} -- ./test")
        return json.loads(result.stdout)

    def is_interesting(self, name):
        return subprocess.run(["./test", name], cwd=self.folder, check=False).returncode == 0


class Results(ShrinkTest):
    def test_no_single_step_can_go(self):
        result = self.shrink()
        self.assertEqual(result["kinds"].count("add_atomic_rmw"), 2)
        self.assertLessEqual(result["steps"], 4)
        self.assertTrue(self.is_interesting("s.spv"))
        self.succeed("replay s.transformations_json -o again.spv --strict")
        self.assertEqual(self.read("again.spv"), self.read("s.spv"))
        sequence = self.sequence("s")
        steps = sequence["transformation"]
        for i in range(len(steps)):
            self.write("less.json", {**sequence, "transformation": steps[:i] + steps[i + 1:]})
            self.succeed("replay less.json -o fewer.spv")
            self.assertFalse(self.is_interesting("fewer.spv"))

    def test_it_prints_the_steps_and_the_diff_and_writes_a_passing_neighbour(self):
        text = self.succeed(f"{SHRINK} -- ./test").stdout
        self.assertRegex(text, r"\d\. add_atomic_rmw .*OpAtomicXor")
        self.assertRegex(text, r"\n\+ %\d+ = OpAtomicSMin ")
        self.assertLess(text.count("\n"), 60)
        self.assertFalse(self.is_interesting("s.passing.spv"))
        self.assertEqual(len(kinds_of(self.sequence("s.passing"))),
                         len(kinds_of(self.sequence("s"))) - 1)

    def test_fields_are_simplified_and_references_moved(self):
        literal = {"literal": {"type": "u32", "bits": "9"}}
        guard = {"predicate": "square_mod_4", "negated": True, "x": literal}
        place = {"id": 6}
        steps = [
            {"addSynonym": {"tag": 3, "before": place, "x": literal, "identity": "copy"}},
            {"addDeadBlock": {"tag": 1, "before": place, "guard": guard}},
            {"splitBlock": {"tag": 2, "before": {"tag": 1, "part": 249}}},
            {"addAtomicRmw": {
                "tag": 4, "before": {"tag": 2, "part": 249}, "opcode": "OpAtomicXor",
                "pointer": {"scratchBuffer": True, "index": [{"literal": {"type": "u32"}},
                                                             literal]},
                "scope": "WORKGROUP", "semantics": 0x48,
                "value": {"tag": 3, "part": 83, "fallback": [literal]}}}]
        self.write("v.transformations", {**self.sequence("v"), "transformation": steps})
        self.succeed("replay v.transformations -o all.spv --strict")
        self.script('spirv-dis "$1" | grep -q OpAtomicXor')
        self.shrink()
        zero = {"literal": {"type": "u32"}}
        self.assertEqual(self.sequence("s")["transformation"], [
            {"addDeadBlock": {"tag": 1, "before": place, "guard": {"predicate": "constant"}}},
            {"addAtomicRmw": {"tag": 4, "before": {"tag": 1, "part": 249}, "opcode": "OpAtomicXor",
                              "pointer": {"scratchBuffer": True, "index": [zero, zero]},
                              "scope": "WORKGROUP", "value": zero}}])

    def test_donated_code_is_reduced(self):
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --steps 6 --donors builtin:ray_march "
                     "--only donate_function")
        self.script('spirv-dis "$1" | grep -q " Length "')
        self.assertEqual(self.shrink()["kinds"], ["donate_function"])
        self.succeed("replay s.transformations -o again.spv --strict")
        self.assertTrue(self.is_interesting("again.spv"))
        donor = base64.b64decode(self.sequence("s")["transformation"][0]["donateFunction"]["donor"])
        self.assertLess(len(donor), 400)

    def test_jobs_change_nothing_and_no_bytes_are_tested_twice(self):
        results = []
        for jobs in 1, 2, 7:
            self.write("calls", "")
            result = self.shrink(f"--jobs {jobs}")
            calls = [line.split() for line in self.read("calls").decode().splitlines()]
            self.assertEqual(len({call[0] for call in calls}), len(calls))
            self.assertEqual(len({os.path.basename(call[2]) for call in calls}), len(calls))
            if jobs == 1:
                self.assertEqual(result["testCalls"], len(calls))
            results.append((self.outputs("s"), self.outputs("s.passing")))
        self.assertEqual(results, [results[0]] * 3)
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_tests_do_run_in_parallel(self):
        self.script('echo start >> order; sleep 0.1; echo end >> order; cmp -s "$1" v.spv')
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --steps 4")
        self.shrink("--jobs 3")
        self.assertIn(b"start\nstart\n", self.read("order"))

    def test_a_test_that_is_too_easy(self):
        self.succeed(f"{SHRINK} -- true", "bare seed is interesting", "empty module interesting")
        self.assertEqual(self.sequence("s")["transformation"], [])
        self.assertNotIn("s.passing.spv", self.files())

    def test_an_invalid_step_is_our_fault(self):
        self.succeed("fuzz in.spvasm -o v.spv --seed 1 --steps 2 --only split_block")
        self.expect(3, f"{SHRINK} -- true", "split_block", "s.rejected.transformations",
                    program=FAULTY_PROGRAM)

    def test_only_the_result_is_validated_step_by_step(self):
        self.environment["SPVMORPH_FAULT"] = "mended"
        self.expect(0, "fuzz in.spvasm -o v.spv --seed 1 --steps 2 --only split_block "
                       "--validate final", program=FAULTY_PROGRAM)
        line = "compat in.spvasm -o s.spv --shrink=v.transformations --shrinker-step-limit=0"
        self.script("echo called >> calls")
        result = self.expect(3, f"{line} -- ./test", "rejected step 1 (split_block)",
                             program=FAULTY_PROGRAM)
        self.assertTrue(result.stderr.startswith("spvmorph: replaying 2 steps"))
        self.assertEqual(self.read("calls"), b"called\n")
        self.assertEqual(len(kinds_of(self.sequence("s.rejected"))), 1)


class Running(ShrinkTest):
    def test_saying_no_is_not_failing_to_start(self):
        self.script("echo nothing wrong here; exit 5")
        self.expect(1, f"{SHRINK} -- ./test", "not interesting", "status 5", "nothing wrong here")
        self.assertNotIn("s.spv", self.files())
        self.write("plain", "exit 0")
        self.write("orphan", "#!/no/such/shell\n")
        (self.folder / "orphan").chmod(0o755)
        for test, cause in [("./missing", "No such file"), ("./plain", "executable"),
                            ("./orphan", "interpreter"), ("orphan", "write ./")]:
            self.refuse(f"{SHRINK} -- {test}", "cannot start the test", cause)
        self.refuse(SHRINK, "needs a test")
        self.refuse(f"{SHRINK} --jobs 0 -- true", "--jobs")
        self.refuse("shrink v.transformations -o v.spv -- true", "would replace")

    def test_no_output_replaces_a_file_that_the_command_line_names(self):
        self.write("s.rejected.transformations", self.read("v.transformations"))
        self.refuse("shrink s.rejected.transformations -o s.spv -- true", "would replace")
        for command, name in [("reduce v.spv -o s.spv", "s.spv"), (SHRINK, "s.transformations"),
                              (SHRINK, "s.passing.spv")]:
            self.write(name, self.read("v.spv"))
            for test in (["--", "cmp", name], ["--target", f"cmp {name} {{in}}"]):
                self.refuse([*command.split(), *test], f"{name}: writing it would replace")

    def test_arguments_stay_as_they_are(self):
        self.script('[ $# = 4 ] && [ "$1" = "a  b" ] && [ "$2" = \'$(x);*\' ] && [ -z "$3" ]',
                    "my test")
        command = [PROGRAM, *SHRINK.split(), "--validate=none", "--",
                   "./my test", "a  b", "$(x);*", ""]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def test_closed_streams_do_not_become_our_own_channels(self):
        self.script("readlink /proc/$PPID/fd/1 /proc/$PPID/fd/2 > streams; exit 1")
        result = subprocess.run(["sh", "-c", f'exec "$0" {SHRINK} -- ./test >&- 2>&-', PROGRAM],
                                cwd=self.folder, check=False)
        self.assertEqual((result.returncode, self.read("streams")), (1, b"/dev/null\n" * 2))

    def test_a_timeout_kills_the_whole_group(self):
        self.script("sleep 600 & echo $! > child; wait")
        self.expect(1, f"{SHRINK} --timeout 0.5 -- ./test", "timed out")
        self.wait_until(lambda: not is_running(int(self.read("child"))))

    def test_a_flaky_test_can_be_repeated(self):
        steady = self.shrink()["kinds"], self.read("s.spv")
        self.script('mark="seen-$(cksum < "$1")"; [ -e "$mark" ] || { touch "$mark"; exit 1; }\n'
                    + HAS_TWO_ATOMICS)
        self.assertEqual((self.shrink("--repeat 2")["kinds"], self.read("s.spv")), steady)

    def test_a_signal_loses_nothing_and_leaves_nothing(self):
        self.script(HAS_TWO_ATOMICS, "honest")
        self.script('[ "$(wc -l < calls)" -lt 12 ] || { echo $$ > pid; mv pid stuck; sleep 600; }\n'
                    + HAS_TWO_ATOMICS)
        for number, status in (signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9):
            self.write("calls", "")
            with subprocess.Popen(
                    [PROGRAM, *f"{SHRINK} --jobs 1 --validate final -- ./test".split()],
                    cwd=self.folder, env=self.environment,
                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
                self.wait_until((self.folder / "stuck").exists)
                process.send_signal(number)
            self.assertEqual(process.returncode, status)
            self.wait_until(lambda: not is_running(int(self.read("stuck"))))
            self.wait_until(lambda: not list(self.temporary.iterdir()))
            (self.folder / "stuck").unlink()
            self.assertLess(len(kinds_of(self.sequence("s"))), 150)
            subprocess.run(["./honest", "s.spv"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main()
