"""Runs campaigns in a test's folder."""

import shlex
import subprocess

from campaigns import report
from harness import BUILD, PROGRAM, ProgramTest

PLANTED = BUILD / "tests" / "planted_target"
COPY = "cp {in} {out}"
# Small rounds that are rich in the atomics which set off the planted faults.
QUICK = ["--corpus", "builtin:register_machine", "--seed", "1", "--steps", "24", "--stage", "4",
         "--only", "add_atomic_rmw,add_dead_block,add_variable,add_synonym", "--validate", "final"]


def planted(faults, program=PLANTED):
    return f"{shlex.quote(str(program))} {faults} {{in}} {{out}}"


class CampaignTest(ProgramTest):
    def start(self, *arguments, folder="out", program=PROGRAM, **options):
        for stream in ("stdout", "stderr"):
            options.setdefault(stream, subprocess.PIPE)
        process = subprocess.Popen([program, "campaign", folder, *map(str, arguments)],
                                   cwd=self.folder, text=True, errors="replace", **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def campaign(self, *arguments, status=0, folder="out", **options):
        """Returns the report, with the log under "log". With no status, 0 and 2 will do."""
        process = self.start(*arguments, folder=folder, **options)
        log = process.communicate(timeout=280)[1]
        self.assertIn(process.returncode, (0, 2) if status is None else (status,), log)
        self.assertNotRegex(log, r"==\d+==|runtime error")
        return {**report(PROGRAM, self.folder / folder), "log": log}

    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n")
        (self.folder / name).chmod(0o755)
        return f"./{name} {{in}}"

    def assert_nothing_in(self, result, *lists):
        for name in lists:
            self.assertEqual(result[name], [], name)
