"""Counts the causes that campaigns find in a given CPU time: with learning, without it, and with
an earlier release. Minimizing counts towards the time, and today's code names all the causes."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests" / "cli"))
from campaigns import cpu_seconds, run_for_cpu  # noqa: E402

WAYS = ("learning", "blind", "release")
MAKING = ("preparing seeds", "generating and validating")
FRACTIONS = (0.25, 0.5, 1)


def usual_targets():
    optimizer = Path(os.environ["SPVMORPH_CURRENT_SPIRV_VAL"]).with_name("spirv-opt")
    return [f"spirv-opt@{optimizer}", "spirv-cross",
            f"vulkan@{os.environ['SPVMORPH_CURRENT_LAVAPIPE']}"]


def build_release(commit, folder):
    folder.mkdir()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    for arguments in (["-S", folder, "-B", folder / "build"],
                      ["--build", folder / "build", "-j", str(os.cpu_count()), "-t", "spvmorph"]):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    return folder / "build" / "spvmorph"


def reduced_cause(program, module, target, scratch):
    """None if the module does not fail on the target, or gets no cause."""
    done = subprocess.run([program, "reduce", module, "-o", scratch / "reduced.spv", "--json",
                           "--jobs", "1", "--target", target], capture_output=True, check=False)
    return json.loads(done.stdout)["cause"] if done.returncode == 0 else None


def cause_today(program, target, entry, scratch):
    """Of a release's finding, or of a seed that it only listed as failing."""
    # Reducing one could take hours.
    if entry["type"] == "hang":
        return entry["signature"]
    module = f"{entry['path']}/variant.spv" if entry["path"] else entry["seed"]
    if entry["recipe"]:
        target = re.sub(r"^[\w-]+", lambda name: f"{name[0]}:{entry['recipe']}", target)
    return reduced_cause(program, module, target, scratch) or entry["signature"]


def first_seen(options, way, target, folder, result):
    """For each cause, the share of the running time by which it was found."""
    if way == "release":
        entries = result["findings"] + [entry for entry in result["seedFailures"] if entry["type"]
                                        in ("crash", "invalid-output", "wrong-result")]
        causes = [cause_today(options.program, target, entry, folder) for entry in entries]
    else:
        # Until it is minimized, a finding has a cause to itself.
        entries = [entry for entry in result["findings"] if entry["minimized"]]
        causes = [entry["cause"] for entry in entries]
    first = {}
    for cause, entry in zip(causes, entries):
        first[cause] = min(first.get(cause, 1), entry["seconds"] / result["seconds"])
    return list(first.values())


def measure(options, folder, way, target, seed):
    program = options.release if way == "release" else options.program
    arguments = ["--target", target, "--seed", str(seed)] + ["--no-learning"] * (way == "blind")
    earlier = run_for_cpu(program, folder, options.minutes * 30, arguments)
    result = run_for_cpu(program, folder, options.minutes * 60, arguments)
    times = first_seen(options, way, target, folder, result)
    row = {f"causes at {fraction:.0%}": sum(time <= fraction for time in times)
           for fraction in FRACTIONS}
    row["CPU-seconds"] = cpu_seconds(result)
    row["variants"] = result["variants"]
    row["% making"] = 100 * sum(phase["seconds"] for phase in result["phases"]
                                if phase["name"] in MAKING) / cpu_seconds(result)
    if way != "release" and earlier != result:
        before, after = earlier["steering"][0], result["steering"][0]
        row["% lost in the second half"] = (100 * (after["lost"] - before["lost"]) /
                                            (after["tried"] - before["tried"]))
        row["causes foretold for it"] = (earlier["outlook"]["chanceOfNewCause"] *
                                         (result["variants"] - earlier["variants"]))
    return row


def print_rows(target, rows):
    print(f"\n{target}")
    for way, runs in rows.items():
        print(f"  {way}")
        for column in runs[0]:
            figures = [run[column] for run in runs if column in run]
            print(f"    {column}: {statistics.mean(figures):.1f}",
                  *(f"({figure:.0f})" for figure in figures))
    causes = {way: sum(run["causes at 100%"] for run in runs) for way, runs in rows.items()}
    for way, count in causes.items():
        if way != "learning" and count and "learning" in causes:
            print(f"  learning against {way}: {causes['learning'] / count:.2f} times", flush=True)


def compare(options, scratch):
    if "release" in options.ways and not Path(options.release).is_file():
        options.release = build_release(options.release, scratch / "release")
    seeds = range(options.first, options.first + options.runs)
    with ThreadPoolExecutor(options.jobs) as pool:
        work = {target: {way: [pool.submit(measure, options, scratch / f"{index}-{way}-{seed}", way,
                                           target, seed) for seed in seeds]
                         for way in options.ways}
                for index, target in enumerate(options.target or usual_targets())}
        for target, ways in work.items():
            print_rows(target, {way: [run.result() for run in runs] for way, runs in ways.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--target", action="append",
                        help="default: the current spirv-opt, spirv-cross and the current lavapipe")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--release", default="739f8b0", help="a commit, or its program")
    parser.add_argument("--minutes", type=float, default=30, help="of CPU time, for each run")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--first", type=int, default=1, help="the --seed of the first run")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="runs at once")
    parser.add_argument("--keep", type=Path, help="a folder for the campaigns, which then resume")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(options, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
