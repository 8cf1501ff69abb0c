"""`shrink` and `reduce` with --target."""

import json
import shlex
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, PROGRAM
from test_shrink import MinimizerTest, is_running

PLANTED = shlex.quote(str(BUILD / "tests" / "planted_target"))
HOISTED_LOAD = Path(__file__).resolve().parent.parent / "oracle" / "hoisted_load.spvasm"
SOURCES = {"shrink": "v.transformations", "reduce": "v.spv"}

# The real tool, except that one pass after another dies on an atomic that the seed lacks.
FRAGILE_OPTIMIZER = """#!/bin/sh
case " $* " in *" --ccp "*"--if-conversion "* | *" -O "*)
  for word; do
    [ -f "$word" ] && spirv-dis "$word" | grep -q OpAtomicXor && kill -SEGV $$
  done
esac
exec spirv-opt "$@"
"""


def planted(faults):
    return f"{PLANTED} {faults} {{in}} {{out}}"


class TargetTest(MinimizerTest):
    def setUp(self):
        super().setUp()
        self.succeed("fuzz in.spvasm -o v.spv --seed 3 --steps 120 --validate final "
                     "--only add_atomic_rmw,add_dead_block,add_variable")

    def command(self, name, target, *options, source=None):
        validation = ["--validate", "final"] if name == "shrink" else []
        return [PROGRAM, name, source or SOURCES[name], "-o", "s.spv", "--target", target,
                *validation, *options]

    def minimize(self, *arguments, status=0, **source):
        result = subprocess.run(self.command(*arguments, **source), cwd=self.folder, text=True,
                                env=self.environment, capture_output=True, timeout=200, check=False)
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertEqual(list(self.temporary.iterdir()), [])
        return result

    def result(self, *arguments, **source):
        return json.loads(self.minimize(*arguments, "--json", **source).stdout)

    def assembly(self, name="s.spv"):
        return subprocess.check_output(["spirv-dis", name], cwd=self.folder, text=True)

    def shrink_first(self, fault):
        """Leaves small.spv, which is quicker to reduce than the variant."""
        result = self.result("shrink", planted(fault))
        self.write("small.spv", self.read("s.spv"))
        return result


class Failures(TargetTest):
    def test_a_variant_with_two_crashes_keeps_the_one_that_it_starts_with(self):
        opcodes = {"crash-a": "OpAtomicXor", "crash-b": "OpAtomicSMin"}
        for name in SOURCES:
            signatures = set()
            for first, second in (opcodes, reversed(opcodes)):
                self.assertIn(opcodes[second], self.assembly("v.spv"))
                result = self.result(name, planted(f"{first},{second}"))
                self.assertEqual(result["type"], "crash")
                self.assertIn(opcodes[first], self.assembly())
                self.assertNotIn(opcodes[second], self.assembly())
                signatures.add(result["signature"])
            self.assertEqual(len(signatures), 2)

    def test_a_wrong_result_stays_one_and_stays_defined(self):
        self.assertEqual(self.shrink_first("wrong")["type"], "wrong-result")
        result = self.result("reduce", planted("wrong"), source="small.spv")
        self.assertEqual(result["type"], "wrong-result")
        self.assertLess(result["instructions"], result["originalInstructions"] * 0.75)
        self.succeed("run s.spv")
        subprocess.run(shlex.split(f"{PLANTED} wrong s.spv t.spv"), cwd=self.folder, check=True)
        self.expect(1, "compare s.spv t.spv")

    def test_invalid_output_is_reported_as_text(self):
        result = self.minimize("shrink", planted("invalid"))
        self.assertIn("holding on to invalid-output: ", result.stderr)
        self.assertRegex(result.stdout, "target: .*planted.*\ntype: invalid-output\nsignature")
        self.assertEqual(self.assembly().count("OpAtomicAnd"), 1)

    def test_a_hang_is_held_under_the_timeout(self):
        result = self.result("shrink", planted("hang"), "--timeout", "0.3")
        self.assertEqual((result["type"], result["timeouts"]), ("hang", 0))
        self.assertEqual(self.assembly().count("OpAtomicUMax"), 1)

    def test_the_result_is_the_same_for_any_number_of_jobs(self):
        for name in SOURCES:
            modules = []
            for jobs in "13":
                self.minimize(name, planted("reject"), "--jobs", jobs)
                modules.append(self.read("s.spv"))
            self.assertEqual(*modules)

    def test_no_step_is_blamed_for_a_failure_of_the_seed(self):
        result = self.minimize("shrink", "false {in}", "--json")
        self.assertIn("the bare seed is interesting too", result.stderr)
        self.assertEqual(json.loads(result.stdout)["steps"], 0)

    def test_keep_defined_holds_for_a_crash_too(self):
        self.shrink_first("crash-a")
        self.minimize("reduce", planted("crash-a"), "--keep-defined", source="small.spv")
        self.succeed("run s.spv")


class Refusals(TargetTest):
    def test_a_target_that_does_not_fail_is_a_no(self):
        for name, source in SOURCES.items():
            result = self.minimize(name, planted("none"), status=1)
            self.assertIn(f"does not fail on {source}", result.stderr)
        self.assertNotIn("s.spv", self.files())

    def test_a_target_that_cannot_run_the_module_gives_no_verdict(self):
        self.write("wrapper", '#!/bin/sh\nexec ./removed-tool "$@"\n')
        (self.folder / "wrapper").chmod(0o755)
        for name, source in SOURCES.items():
            for target, cause in ((planted("unsupported"), "unsupported: "),
                                  ("./wrapper {in}", "127"), ("env ./in.facts {in}", "126")):
                result = self.minimize(name, target, status=2)
                self.assertIn(f"could not run {source}", result.stderr)
                self.assertIn(cause, result.stderr)
        self.assertNotIn("s.spv", self.files())

    def test_status_127_is_a_failure_if_it_depends_on_the_module(self):
        self.write("picky", '#!/bin/sh\n! spirv-dis "$1" | grep -q OpAtomicXor || exit 127\n')
        (self.folder / "picky").chmod(0o755)
        self.assertEqual(self.result("shrink", "./picky {in}")["type"], "rejected")

    def test_bad_usage_names_its_cause(self):
        self.assertIn("absent", self.minimize("reduce", "./absent {in}", status=2).stderr)
        self.refuse("reduce v.spv -o s.spv --memory-limit 5 -- true", "needs --target")
        self.refuse("reduce v.spv -o s.spv --target spirv-opt -- true", "or else one --target")

    def test_nothing_outlives_an_interrupt_or_a_kill(self):
        # It rejects the input at once, and stalls on what it has not seen before.
        self.write("stall", '#!/bin/sh\ncmp -s "$1" v.spv && exit 1\n'
                            "echo $$ >> pids\nexec sleep 100\n")
        (self.folder / "stall").chmod(0o755)
        pids = self.folder / "pids"
        for stop, status in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            pids.write_text("")
            with subprocess.Popen(self.command("reduce", "./stall {in}", "--quiet", "--timeout=90"),
                                  cwd=self.folder, env=self.environment,
                                  stderr=subprocess.DEVNULL) as process:
                self.wait_until(pids.read_text)
                process.send_signal(stop)
                self.assertEqual(process.wait(30), status)
            self.wait_until(lambda: not any(map(is_running, pids.read_text().split())))
            self.wait_until(lambda: not list(self.temporary.iterdir()))


@unittest.skipUnless(shutil.which("spirv-opt"), "spirv-opt is not installed")
class Recipes(TargetTest):
    def setUp(self):
        super().setUp()
        self.write("fragile", FRAGILE_OPTIMIZER)
        (self.folder / "fragile").chmod(0o755)

    def test_the_first_recipe_that_fails_is_shrunk(self):
        result = self.result("shrink", "spirv-opt:--ccp,-O@./fragile")
        self.assertEqual((result["type"], result["recipe"]), ("crash", "--ccp --if-conversion"))
        self.assertEqual(self.assembly().count("OpAtomicXor"), 1)

    def test_a_recorded_recipe_comes_first_if_it_is_for_this_target(self):
        recipe = "--merge-blocks --ccp --strip-debug --if-conversion --compact-ids"
        target = "spirv-opt:--merge-blocks@./fragile"
        self.write("finding.json", {"target": "spirv-opt@./other", "recipe": recipe})
        self.minimize("reduce", target, status=1)
        self.write("finding.json", "{")
        self.assertIn("finding.json is ignored", self.minimize("reduce", target, status=1).stderr)
        for name in ("spirv-opt", "spirv-opt@./fragile"):
            self.write("finding.json", {"target": name, "recipe": recipe})
            self.assertIn("recipe: --ccp --if-conversion\n",
                          self.minimize("shrink", target).stdout)

    def test_a_bare_optimizer_is_also_tried_with_each_pass(self):
        self.write("fragile", FRAGILE_OPTIMIZER.replace(
            '*" --ccp "*"--if-conversion "* | *" -O "*', '*" --cfg-cleanup "*'))
        result = self.minimize("reduce", "spirv-opt:-O,-Os@./fragile", status=1)
        self.assertIn("recipes tried: -O, -Os\n", result.stderr)
        result = self.result("shrink", "spirv-opt@./fragile")
        self.assertEqual((result["type"], result["recipe"]), ("crash", "--cfg-cleanup"))

    def test_recipes_that_were_refused_are_named(self):
        self.write("fragile", '#!/bin/sh\ncase " $* " in *" -O"*)\n'
                              'echo "error: line 0: ID overflow. Try running compact-ids." >&2\n'
                              'exit 1\nesac\nexec spirv-opt "$@"\n')
        result = self.minimize("reduce", "spirv-opt:-O,-Os@./fragile", status=2)
        self.assertRegex(result.stderr, "could not run v.spv\n.*: -O: .*overflow.*\n.*: -Os: ")
        result = self.minimize("reduce", "spirv-opt:-O,--ccp@./fragile", status=1)
        self.assertRegex(result.stderr, "recipes tried: --ccp\n.*unsupported: -O: ")

    def test_a_hoisted_load_is_found_without_naming_its_pass(self):
        self.write("case.spvasm", HOISTED_LOAD.read_text())
        recipe = "--loop-invariant-code-motion"
        if self.launch(["reduce", "case.spvasm", "-o", "s.spv", "--target",
                        f"spirv-opt:{recipe}"]).returncode == 1:
            self.skipTest("this spirv-opt does not have the bug")
        result = self.result("reduce", "spirv-opt", source="case.spvasm")
        self.assertEqual((result["type"], result["recipe"]), ("wrong-result", recipe))


if __name__ == "__main__":
    unittest.main()
