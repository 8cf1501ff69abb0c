"""Measures campaigns, and checks at full size what the tests only sample.

Usage: campaign.py BUILD_FOLDER PART..
"""

import argparse
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "cli"))
from campaigns import (  # noqa: E402
    cpu_seconds, follow_readme, identities, kill_repeatedly, report, run_for_cpu)

REAL_TARGETS = ["--target", "spirv-opt", "--target", "spirv-cross"]
PEER_TARGETS = ["--target", "spirv-opt:-O", "--target", "spirv-cross:glsl", "--target", "vulkan"]
COPY = ["--target", "cp {in} {out}"]


class Bench:
    def __init__(self, options, scratch):
        self.options = options
        self.program = options.build.resolve() / "spvmorph"
        self.scratch = scratch

    def folder(self):
        return tempfile.mkdtemp(dir=self.scratch)

    def command(self, folder, *arguments):
        return [self.program, "campaign", folder, "--quiet", *map(str, arguments)]

    def run(self, *arguments, folder=None):
        folder = folder or self.folder()
        subprocess.run(self.command(folder, *arguments), check=True)
        return report(self.program, folder)

    def run_for_cpu(self, seconds, *arguments, folder=None):
        return run_for_cpu(self.program, Path(folder or self.folder()), seconds,
                           [*map(str, arguments), "--no-minimize"])


def print_yield(label, results):
    minutes = sum(map(cpu_seconds, results)) / 60
    counts = [len(result["findings"]) for result in results]
    cases = sum(finding["count"] for result in results for finding in result["findings"])
    union = set().union(*(identities(result["findings"]) for result in results))
    print(f"| {label} | {sum(result['variants'] for result in results) / minutes:.0f} "
          f"| {cases / minutes:.1f} | {sum(counts) / minutes:.1f} | {len(union)} | {counts} |",
          flush=True)


def compare_yields(bench, choices):
    first = bench.options.first
    print("| | Variants a CPU-minute | Failures | Distinct ones | Distinct in all | Runs |")
    for label, arguments in choices:
        print_yield(label, [bench.run_for_cpu(60, *REAL_TARGETS, "--seed", seed, *arguments)
                            for seed in range(first, first + bench.options.runs)])
    return True


def peer(bench):
    """Counts as spirv-fuzz's 16 signatures were counted: a target's wrong results are one."""
    result = bench.run_for_cpu(12 * 60, *PEER_TARGETS, "--seed", bench.options.first,
                               "--minimize-time", 0.01, folder=bench.options.folder)
    on_variants = [finding for finding in result["findings"] if finding["steps"]]
    signatures = sorted({(target, sort, "" if sort == "wrong-result" else signature)
                         for target, sort, signature in identities(on_variants)})
    for signature in signatures:
        print(*signature)
    print(f"{len(signatures)} signatures in {cpu_seconds(result):.0f} CPU-seconds and "
          f"{result['variants']} variants; {len(result['ourFaults'])} faults of ours")
    return len(signatures) >= 32 and not result["ourFaults"]


def driver(bench):
    """Compares variants with their seeds on the current lavapipe."""
    corpora = ["builtin:", *filter(None, [os.environ.get("SPVMORPH_EXTRA_CORPUS")])]
    result = bench.run("--target", f"vulkan@{os.environ['SPVMORPH_CURRENT_LAVAPIPE']}",
                       *(f"--corpus={corpus}" for corpus in corpora), "--seed", 1, "--steps", 200,
                       "--variants", 1200, "--validate", "final", folder=bench.options.folder)
    print(f"{result['variants']} variants")
    for name in ("findings", "floatOnly", "unconfirmed", "ourFaults"):
        for entry in result[name]:
            print(name, entry["count"], entry["type"], entry["signature"])
    return not result["ourFaults"]


def coverage(bench):
    """Gives --target one short variant of each module under $SPVMORPH_APPS."""
    apps = os.environ["SPVMORPH_APPS"]
    modules = list(Path(apps).rglob("*.spv"))
    runnable = {str(path) for path in modules if path.suffixes[-2] in (".vert", ".frag", ".comp")}
    result = bench.run("--target", bench.options.target, "--corpus", apps, "--seed", 1, "--steps",
                       5, "--variants", len(modules), "--no-minimize", folder=bench.options.folder)
    (target,) = result["targets"]
    print(target["version"], target["seeds"], sep="\n")
    missed = set()
    for gap in target["untested"] + target["uncompared"]:
        print(f"  {gap['count']}: {gap['cause']}")
        missed.update(gap["seeds"])
    print(f"{len(runnable - missed)} of {len(runnable)} vertex, fragment and compute modules "
          "had their results compared")
    return not result["ourFaults"]


def validation(bench):
    return compare_yields(bench, [(when, ["--validate", when]) for when in ("step", "final")])


def scaling(bench):
    """The same rounds are played with one job and with two, in turns. Needs an idle machine."""
    def seconds(jobs):
        return bench.run(*REAL_TARGETS, "--seed", 1, "--variants", 360, "--no-minimize",
                         "--no-learning", "--jobs", jobs)["seconds"]

    ratios = [seconds(1) / seconds(2) for _ in range(bench.options.runs)]
    print("variants a second, two jobs against one:", *(f"{ratio:.2f}" for ratio in ratios))
    return statistics.median(ratios) >= 1.8


def resident_kilobytes(process):
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)|$", status)[1] or 0)


def children_of(process):
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def memory(bench):
    """Compares the medians of the second and the last tenth of the time."""
    folder, seconds = bench.options.folder or bench.folder(), bench.options.minutes * 60
    campaign = subprocess.Popen(bench.command(folder, "--time", seconds, "--jobs", 1, "--seed", 1))
    samples = []
    while len(samples) < seconds and campaign.poll() is None:
        time.sleep(1)
        try:
            own = resident_kilobytes(campaign.pid)
            samples.append((own, own + sum(map(resident_kilobytes, children_of(campaign.pid)))))
        except OSError:
            samples.append(samples[-1])
    flat = campaign.wait() == 0
    tenth = len(samples) // 10
    for column, name in enumerate(["the campaign's process", "with its job"]):
        early, late = (statistics.median(sample[column] for sample in part)
                       for part in (samples[tenth:2 * tenth], samples[-tenth:]))
        print(f"resident, {name}: {early:.0f} kB, then {late:.0f} kB: {late / early - 1:+.1%}")
        flat &= late <= 1.1 * early
    result = report(bench.program, folder)
    print(f"{result['variants']} variants, {len(result['findings'])} findings, "
          f"{len(result['ourFaults'])} faults of ours, "
          f"database of {os.path.getsize(f'{folder}/campaign.sqlite')} bytes")
    return flat


def copy(bench):
    result = bench.run(*COPY, "--seed", 1, "--variants", 10000, "--steps", 200, "--stage", 20,
                       "--validate", "final")
    lists = ["findings", "seedFailures", "floatOnly", "unconfirmed", "ourFaults"]
    print(f"{result['variants']} variants:", {name: len(result[name]) for name in lists})
    return not any(result[name] for name in lists)


def kills(bench):
    planted = bench.program.parent / "tests" / "planted_target"
    result = kill_repeatedly(bench.program, bench.folder(), [
        "--target", f"{planted} crash-a,crash-b,invalid,wrong,reject,assert {{in}} {{out}}",
        "--only", "add_atomic_rmw,add_dead_block,add_variable", "--steps", "12", "--seed", "1"],
        20, 3)
    print(f"20 kills lost none of {len(result['findings'])} findings")
    return bool(result["findings"])


def shows(finding, shown):
    def lines(text):
        return set(re.sub(r"\d+", "N", text).splitlines()) - {""}

    if finding["type"] in ("crash", "hang"):
        number = -shown.returncode if shown.returncode < 0 else shown.returncode - 128
        was_stopped = number in (signal.SIGKILL, signal.SIGXCPU)
        return number > 0 and was_stopped == (finding["type"] == "hang")
    if finding["type"] == "wrong-result":
        return shown.returncode == 1 and bool(re.search("different|^[<>] ", shown.stdout, re.M))
    messages = {line.split(": ")[-1] for line in lines(finding["actual"]) if len(line) > 20}
    return shown.returncode != 0 and any(line.endswith(message) for line in lines(shown.stdout)
                                         for message in messages)


def readmes(bench):
    """Follows the README.md of each finding of a campaign on the real tools."""
    result = (report(bench.program, bench.options.folder) if bench.options.folder
              else bench.run(*REAL_TARGETS, "--seed", 1, "--time", "3m"))
    count = 0
    for finding in result["findings"]:
        shown = follow_readme(finding["path"], bench.program)
        reproduced = shows(finding, shown)
        count += reproduced
        print("yes" if reproduced else "NO ", f"{finding['target']}: {finding['signature']}")
    print(f"{count} of {len(result['findings'])} READMEs show their failure")
    return 0 < count == len(result["findings"])


def main():
    parts = {part.__name__: part for part in (peer, driver, coverage, validation, scaling,
                                              memory, copy, kills, readmes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--runs", type=int, default=2, help="for each row or ratio")
    parser.add_argument("--first", type=int, default=0, help="the --seed of a row's first run")
    parser.add_argument("--minutes", type=int, default=120, help="of `memory`")
    parser.add_argument("--target", default="vulkan", help="for `coverage`")
    parser.add_argument("--folder", help="for `peer`, `driver`, `coverage`, `memory` or `readmes`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        met = [parts[name](Bench(options, scratch)) for name in options.parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
