"""Measures `spvmorph reduce` against spirv-reduce, and `spvmorph shrink` against fixed targets.

Exits 1 if a target is missed or a result is wrong.
"""

import argparse
import contextlib
import hashlib
import itertools
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from minimize_cases import REDUCE_CASES, SHRINK_CASES, SHRINK_STEPS
from minimize_test import count_instructions, is_interesting

TEST = Path(__file__).resolve().with_name("minimize_test.py")
TOOLS = ("spirv-reduce", "spirv-val", "spirv-opt", "spirv-cross", "glslangValidator")
# The default of 2500 could end spirv-reduce early.
STEP_LIMIT = 1_000_000
MINIMUM_CASES = 20
EXIT_BAD_INPUT = 2


class LeftOut(Exception):
    """The case does not hold with the installed tools."""


class Wrong(Exception):
    """spvmorph failed, or gave a result that is invalid or not interesting."""


class Outcome(NamedTuple):
    instructions: int
    calls: int
    seconds: float
    trouble: str


class Reduced(NamedTuple):
    ours: Outcome
    theirs: Outcome

    @property
    def ratio(self):
        return self.ours.instructions / self.theirs.instructions


class Shrunk(NamedTuple):
    steps: int
    independent: int
    calls: int


class Cache:
    """Outcomes of spirv-reduce, by all that they depend on but the code of the test."""

    def __init__(self, path, cap):
        self.path = path
        self.lock = threading.Lock()
        self.entries = json.loads(path.read_text()) if path and path.exists() else {}
        version = subprocess.run(["spirv-reduce", "--version"], capture_output=True).stdout
        self.settings = (version, STEP_LIMIT, cap)

    def get(self, trial, measure):
        inputs = (self.settings, trial.test_arguments, trial.input.read_bytes())
        key = f"{trial.case.name} {hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
        if key not in self.entries:
            outcome = measure()
            with self.lock:
                self.entries[key] = outcome._asdict()
                if self.path:
                    partial = self.path.with_name(self.path.name + ".new")
                    partial.write_text(json.dumps(self.entries, indent=1) + "\n")
                    partial.replace(self.path)
        return Outcome(**self.entries[key])


class Trial:
    """A case, with its input replayed in a folder."""

    def __init__(self, case, options, folder):
        self.case, self.options, self.folder = case, options, folder
        self.input = folder / "input.spv"
        (folder / "frozen.json").write_bytes(case.sequence())
        made = self.replay(self.input, case.steps)
        self.test_arguments = (made["targetEnv"], case.tool, case.condition)
        if not self.is_interesting(self.input):
            raise LeftOut(f"no longer reproduces with the installed tools: {case.condition}")

    def replay(self, output, steps):
        has_seed = b'"seedModule"' in self.case.sequence()
        seed = [] if has_seed else ["--module", f"builtin:{self.case.shader}"]
        result = subprocess.run(
            [self.options.program, "replay", self.folder / "frozen.json", "-o", output, "--json",
             *seed, "--range", str(steps), "--strict",
             "--validate", "final"], capture_output=True, text=True)
        # Another version of glslang compiles the built-in seeds to other modules.
        if result.returncode == EXIT_BAD_INPUT:
            raise LeftOut(result.stderr.strip())
        if result.returncode:
            raise Wrong(f"replay failed: {result.stderr.strip()}")
        return json.loads(result.stdout)

    def is_interesting(self, module):
        return module.exists() and is_interesting(str(module), *self.test_arguments)

    def minimize(self, name, command):
        """Runs `command -o out.spv -- ./test` in a folder of that name."""
        folder = self.folder / name
        folder.mkdir()
        (folder / "calls").touch()
        # A script, because spirv-reduce hands the test's arguments to a shell unquoted.
        test = shlex.join([sys.executable, "-S", str(TEST), str(folder), *self.test_arguments])
        (folder / "test").write_text(f'#!/bin/sh\nexec {test} "$1"\n')
        (folder / "test").chmod(0o755)
        start = time.monotonic()
        trouble = run_capped([*command, "-o", "out.spv", "--", "./test"], folder, self.options.cap)
        seconds = round(time.monotonic() - start, 1)
        if not trouble and not self.is_interesting(folder / "out.spv"):
            trouble = "gave a result that is invalid or not interesting"
        result = folder / ("best.spv" if trouble else "out.spv")
        return Outcome(count_instructions(result if result.exists() else self.input),
                       (folder / "calls").read_text().count("\n"), seconds, trouble)

    def spvmorph(self, command, source):
        outcome = self.minimize(command, [self.options.program, command, source, "--jobs", "1"])
        if outcome.trouble:
            log = (self.folder / command / "log").read_text(errors="replace").splitlines()
            raise Wrong(f"spvmorph {outcome.trouble}: {' '.join(log[-2:])}")
        return outcome

    def spirv_reduce(self):
        # It has no --target-env and validates as universal SPIR-V, so the test checks the rest.
        return self.minimize("spirv-reduce",
                             ["spirv-reduce", f"--step-limit={STEP_LIMIT}", self.input])


def run_capped(command, folder, cap):
    """Says what went wrong, if anything."""
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log,
                                   env={**os.environ, "TMPDIR": str(folder)},
                                   start_new_session=True)
    try:
        status = process.wait(cap)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return f"hit the cap of {cap:g} s"
    if status < 0:
        return f"crashed with {signal.Signals(-status).name}"
    return f"exited with {status}" if status else ""


def tags_in(value):
    if isinstance(value, dict):
        if "tag" in value:
            yield value["tag"]
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from tags_in(item)


def count_independent(steps):
    """The most steps of which none refers to another, directly or not, even as a fallback."""
    position, needs = {}, []
    for at, step in enumerate(steps):
        (fields,) = step.values()
        direct = {position[tag] for tag in tags_in(fields) if tag in position}
        needs.append(direct.union(*(needs[each] for each in direct)))
        if "tag" in fields:
            position[fields["tag"]] = at
    # By Dilworth's theorem, that is the number of steps less a maximum matching of the order.
    matched = {}

    def augment(at, seen):
        for need in needs[at]:
            if need not in seen:
                seen.add(need)
                if need not in matched or augment(matched[need], seen):
                    matched[need] = at
                    return True
        return False

    return len(steps) - sum(augment(at, set()) for at in range(len(steps)))


def measure_shrink(trial, _cache):
    seed = trial.folder / "seed.spv"
    trial.replay(seed, 0)
    if trial.is_interesting(seed):
        raise LeftOut("the bare seed is interesting too")
    outcome = trial.spvmorph("shrink", trial.input.with_suffix(".transformations"))
    sequence = json.loads((trial.folder / "shrink" / "out.transformations_json").read_text())
    steps = sequence["transformation"]
    shrunk = Shrunk(len(steps), count_independent(steps), outcome.calls)
    kinds = " ".join(itertools.chain.from_iterable(steps))
    return shrunk, f"{shrunk.steps:6}{shrunk.independent:12}{shrunk.calls:6}  {kinds}"


def measure_reduce(trial, cache):
    theirs = cache.get(trial, trial.spirv_reduce)
    reduced = Reduced(trial.spvmorph("reduce", trial.input), theirs)
    row = f"{count_instructions(trial.input):6}"
    for outcome in reduced:
        row += f" |{outcome.instructions:6}{outcome.calls:6}{outcome.seconds:6.1f}"
    note = f"  spirv-reduce {theirs.trouble}; its best so far" if theirs.trouble else ""
    return reduced, f"{row} |{reduced.ratio:6.2f}{note}"


def reduce_targets(results):
    no_larger = sum(each.ratio <= 1 for each in results)
    ratio = median(each.ratio for each in results)
    ours = median(each.ours.calls for each in results)
    theirs = median(each.theirs.calls for each in results)
    return [
        (no_larger * 10 >= len(results) * 9,
         f"no larger on {no_larger} of {len(results)} cases (target: 90%)"),
        (ratio <= 0.75, f"median ratio of sizes {ratio:.2f} (target: at most 0.75)"),
        (ours <= theirs, f"median calls {ours:g} (target: at most spirv-reduce's {theirs:g})"),
    ]


def shrink_targets(results):
    steps = median(each.steps for each in results)
    calls = median(each.calls for each in results)
    several = sum(each.independent >= 2 for each in results)
    return [
        (steps <= 4, f"median steps {steps:g} (target: at most 4)"),
        (calls <= 50, f"median calls {calls:g} (target: at most 50)"),
        (several * 2 >= len(results),
         f"two or more independent steps in {several} of {len(results)} cases (target: half)"),
    ]


def run_cases(cases, measure, options, cache):
    """Prints a row for each case. Returns the results, and how many cases went wrong."""
    def attempt(case):
        with contextlib.ExitStack() as stack:
            if options.keep:
                folder = options.keep / measure.__name__.removeprefix("measure_") / case.name
                folder.mkdir(parents=True)
            else:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            try:
                return measure(Trial(case, options, folder.resolve()), cache)
            except LeftOut as reason:
                return reason, f"  LEFT OUT: {reason}"
            except Wrong as reason:
                return reason, f"  WRONG: {reason}"

    results = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for case, (result, row) in zip(cases, pool.map(attempt, cases)):
            print(f"{case.name:28}{row}", flush=True)
            results.append(result)
    return ([each for each in results if not isinstance(each, Exception)],
            sum(isinstance(each, Wrong) for each in results))


def summarize(results, wrong, find_targets, options):
    targets = find_targets(results) if results else []
    if not options.case:
        targets.append((len(results) >= MINIMUM_CASES,
                        f"{len(results)} cases measured (target: at least {MINIMUM_CASES})"))
    targets.append((wrong == 0, f"{wrong} cases went wrong (target: none)"))
    print()
    for met, text in targets:
        print(f"{'met' if met else 'MISSED':8}{text}")
    print()
    return all(met for met, _ in targets)


def benchmark_shrink(cases, options, cache):
    print(f"shrink, from {SHRINK_STEPS} steps\n{'case':28} steps independent calls  kinds")
    return summarize(*run_cases(cases, measure_shrink, options, cache), shrink_targets, options)


def benchmark_reduce(cases, options, cache):
    print(f"reduce, against spirv-reduce --step-limit={STEP_LIMIT}; sizes are in instructions")
    print(f"{'':34} | {'spvmorph':17} | {'spirv-reduce':17} |")
    print(f"{'case':28} input{' |  size calls     s' * 2} | ratio")
    results, wrong = run_cases(cases, measure_reduce, options, cache)
    finished = [each for each in results if not each.theirs.trouble]
    if 0 < len(finished) < len(results):
        print("\nOn only the cases that spirv-reduce finished:")
        for _, text in reduce_targets(finished):
            print(f"{'':8}{text}")
    return summarize(results, wrong, reduce_targets, options)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath, help="the spvmorph to measure")
    parser.add_argument("--only", choices=("reduce", "shrink"))
    parser.add_argument("--case", action="append", metavar="NAME", help="may be repeated")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="cases to run at once")
    parser.add_argument("--cache", type=Path, metavar="FILE",
                        help="keeps the results of spirv-reduce; delete it if a predicate changes")
    parser.add_argument("--cap", type=float, default=150.0, metavar="SECONDS",
                        help="limit for each run of either reducer (default: 150)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="a new folder in which to leave inputs, tests, logs and results")
    options = parser.parse_args()
    cases = {"reduce": REDUCE_CASES, "shrink": SHRINK_CASES}.get(options.only,
                                                                 REDUCE_CASES + SHRINK_CASES)
    for name in set(options.case or ()) - {case.name for case in cases}:
        parser.error(f"there is no case {name}")
    for tool in (options.program, *TOOLS):
        if not shutil.which(tool):
            parser.error(f"{tool} is not installed")
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists already")
    return options


def main():
    options = parse_options()
    cache = Cache(options.cache, options.cap)
    met = True
    for name, cases, benchmark in (("shrink", SHRINK_CASES, benchmark_shrink),
                                   ("reduce", REDUCE_CASES, benchmark_reduce)):
        chosen = [case for case in cases if not options.case or case.name in options.case]
        if chosen and options.only in (None, name):
            met &= benchmark(chosen, options, cache)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
