"""Compares ways of feeding an instrumented spirv-opt, from the same seeds and for the same CPU
time: spvmorph's mutator, libFuzzer's byte mutations, fresh variants, and the mutator's own moves in
a walk that ignores coverage."""

import argparse
import json
import os
import re
import signal
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from discovery import reduced_cause

WAYS = {"mutator": "sequences_benchmark", "bytes": "bytes_benchmark",
        "unguided": "sequences_benchmark", "walk": "sequences_benchmark"}
FLAGS = ["-max_len=262144", "-timeout=60", "-rss_limit_mb=4096", "-reload=0",
         "-print_funcs=0", "-print_coverage=1"]


def cpu_seconds(process):
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def edges(log):
    """Those in functions of source/opt/. The last process may not have got through the corpus."""
    counts = [sum(map(int, re.findall(r"^COVERED_FUNC: .* edges: (\d+)/.*source/opt/\S+$",
                                      listing, re.M))) for listing in log.split("\nCOVERAGE:\n")]
    return max(counts) or sys.exit("No edges of the optimizer. Is llvm-symbolizer installed?")


def edges_of_inputs(program, folders, failures):
    done = subprocess.run([program, *FLAGS, "-rss_limit_mb=0", "-runs=0",
                           f"-artifact_prefix={failures.parent}/", *folders], check=True,
                          env={**os.environ, "SPVMORPH_KEEP_GOING": failures}, text=True,
                          errors="replace", capture_output=True)
    return edges(done.stderr)


def fuzz(command, corpus, seeds, environment, seconds, log):
    """Starts again whenever a failure ends the process. Only guidance needs its corpus back."""
    spent = 0.0
    for attempt in range(1, 1000):
        part = corpus / str(attempt) if "BENCHMARK_UNGUIDED" in environment else corpus
        part.mkdir(exist_ok=True)
        process = subprocess.Popen([*command, part, seeds, f"-seed={attempt}"], env=environment,
                                   stderr=log)
        used = 0.0
        while process.poll() is None:
            used = cpu_seconds(process.pid)
            if spent + used >= seconds:
                process.send_signal(signal.SIGUSR1)
            time.sleep(0.5)
        spent += used
        if spent >= seconds:
            return
    sys.exit(f"{command[0]} keeps dying; see {log.name}")


def cause_of(program, failure):
    """As a campaign would name it, on the system's spirv-opt. Else it stands for itself."""
    variant = failure.parent.parent / "variant.spv"
    subprocess.run([program, "replay", failure, "-o", variant, "--quiet"], check=True)
    words = json.loads(variant.with_suffix(".transformations_json").read_text()).get("recipe")
    for recipe in [" ".join(words)] if words else ["-O", "-Os"]:
        cause = reduced_cause(program, variant, f"spirv-opt:{recipe}", variant.parent)
        if cause:
            return cause
    return failure.name


def measure(way, options, scratch):
    program = options.build / "fuzzers" / WAYS[way]
    folder, seeds = scratch / way, scratch / "seeds"
    corpus, failures, tally = folder / "corpus", folder / "failures", folder / "tally"
    corpus.mkdir(parents=True)
    tally.write_bytes(bytes(16))
    environment = {**os.environ, "BENCHMARK_TALLY": tally, "SPVMORPH_KEEP_GOING": failures}
    if way == "walk":
        environment["BENCHMARK_WALK"] = "1"
    if way in ("unguided", "walk"):
        environment["BENCHMARK_UNGUIDED"] = seeds
    start = edges_of_inputs(program, [seeds], folder / "seed-failures")
    with open(folder / "log", "w") as log:
        fuzz([program, *FLAGS, f"-artifact_prefix={folder}/"], corpus, seeds, environment,
             options.minutes * 60, log)
    inputs, optimized = struct.unpack("2Q", tally.read_bytes())
    end = edges((folder / "log").read_text(errors="replace"))
    if (corpus / "2").is_dir():
        end = edges_of_inputs(program, [corpus, seeds], failures)
    notes = [path for path in failures.glob("*.txt")
             if not (folder / "seed-failures" / path.name).exists()]
    # Running out of memory is no cause, since going on after crashes leaks.
    fatal = {f"a {kind} that ended the process" for kind in ("crash", "timeout")
             if any(folder.glob(f"{kind}-*"))}
    signatures = {path.read_text().strip() for path in notes} | fatal
    causes = {cause_of(options.build / "spvmorph", path.with_suffix("")) for path in notes} | fatal
    return inputs, optimized, start, end - start, len(causes), sorted(signatures)


def compare(options, scratch):
    scratch.mkdir(exist_ok=True)
    subprocess.run([options.build / "spvmorph", "corpus", "-o", scratch / "seeds", "--quiet"],
                   check=True)
    for facts in scratch.glob("seeds/*.facts"):
        facts.unlink()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = dict(zip(options.ways, pool.map(lambda way: measure(way, options, scratch),
                                                  options.ways)))
    print("| | Inputs | Reach the optimizer | Seeds' edges | Edges beyond | Causes "
          "| Signatures |")
    for way, (inputs, optimized, start, gained, causes, signatures) in results.items():
        print(f"| {way} | {inputs} | {optimized} ({optimized / inputs:.2%}) | {start} | {gained} "
              f"| {causes} | {len(signatures)} |")
    for way, result in results.items():
        print(f"\n{way}:", *result[-1], sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="of CPU time, for each way")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=list(WAYS))
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="ways at once")
    parser.add_argument("--keep", type=Path, help="a new folder for corpora, failures and logs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        compare(options, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
