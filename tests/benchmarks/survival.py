"""Measures how much of what steps add is still there after spirv-opt -O.

Usage: survival.py SPVMORPH [--variants N] [--steps N] [FUZZ_OPTION..]

The seeds are the built-in ones, and the modules under $SPVMORPH_EXTRA_CORPUS.
"""

import argparse
import json
import os
import statistics
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

INLINE = ["--eliminate-dead-branches", "--wrap-opkill", "--merge-return",
          "--inline-entry-points-exhaustive", "--eliminate-dead-functions"]


def instruction_count(path):
    binary = path.read_bytes()
    words = struct.unpack(f"<{len(binary) // 4}I", binary)
    count, position = 0, 5
    while position < len(words):
        count, position = count + 1, position + (words[position] >> 16)
    return count


def list_seeds(program):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([program, "corpus", "-o", folder, "--quiet"], check=True)
        seeds = sorted(f"builtin:{path.stem}" for path in Path(folder).glob("*.spv"))
    extra = os.environ.get("SPVMORPH_EXTRA_CORPUS")
    return seeds + sorted(str(path) for path in (Path(extra).rglob("*.spv*") if extra else [])
                          if "newer" not in path.relative_to(extra).parts)


def sizes(program, seed, arguments):
    """Of a variant: as it is, optimized, and only inlined. None if spirv-opt fails on it."""
    with tempfile.TemporaryDirectory() as folder:
        variant, output = Path(folder, "variant.spv"), Path(folder, "output.spv")
        subprocess.run([program, "fuzz", seed, "-o", variant, "--quiet", "--validate", "final",
                        *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)
        sequence = json.loads(variant.with_suffix(".transformations_json").read_text())
        counts = [instruction_count(variant)]
        for passes in (["-O"], INLINE):
            command = ["timeout", "20", "spirv-opt", f"--target-env={sequence['targetEnv']}",
                       "--skip-validation", *passes, variant, "-o", output]
            if subprocess.run(command, stderr=subprocess.DEVNULL, check=False).returncode:
                return None
            counts.append(instruction_count(output))
        return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--variants", type=int, default=2, help="of each seed")
    parser.add_argument("--steps", type=int, default=200)
    options, fuzz_options = parser.parse_known_args()

    def gains(index, seed):
        before = sizes(options.program, seed, ["--seed", 0, "--steps", 0])
        numbers = range(index * options.variants, (index + 1) * options.variants) if before else []
        afters = [sizes(options.program, seed,
                        ["--seed", number, "--steps", options.steps, *fuzz_options])
                  for number in numbers]
        return [after and [new - old for new, old in zip(after, before)] for after in afters]

    seeds = list_seeds(options.program)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        variants = [gain for each in pool.map(gains, range(len(seeds)), seeds) for gain in each]
    measured = [gain for gain in variants if gain and gain[0] > 0]
    print(f"{len(measured)} of {len(variants)} variants grew and were optimized; "
          f"the median added {statistics.median(gain[0] for gain in measured):.0f} instructions")
    shares = {"of the added instructions": [left / added for added, left, _ in measured],
              "of those, or of what they inline to if that is more":
              [left / max(added, inlined) for added, left, inlined in measured]}
    for name, values in shares.items():
        print(f"survive, {name}: quartiles",
              *(f"{share:.0%}" for share in statistics.quantiles(values, n=4)))
    sys.exit(any(statistics.median(values) < 0.5 for values in shares.values()))


if __name__ == "__main__":
    main()
