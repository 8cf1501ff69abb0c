"""Measures how unvalidated fuzzing grows with the module and with the number of steps.

Usage: scale.py PROGRAM
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

# Each copy compiles to about 40 instructions.
PIECE = """
  for (uint i = 0u; i < (x & 3u); i++) x += data[(x + {n}u) & 63u];
  if (x > {n}u) x ^= x >> 3;
"""
HEAD = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint data[64]; };
layout(binding = 1) buffer Out { uint result[]; };
"""
PIECES_IN_A_FUNCTION = 5


def write_module(folder, pieces, in_one_function):
    texts = [PIECE.format(n=n) for n in range(pieces)]
    functions = []
    if not in_one_function:
        starts = range(0, pieces, PIECES_IN_A_FUNCTION)
        functions = [f"uint f{n}(uint x) {{ {''.join(texts[n:n + PIECES_IN_A_FUNCTION])} "
                     "return x; }\n" for n in starts]
        texts = [f"x = f{n}(x);\n" for n in starts]
    source = folder / f"{pieces}-{in_one_function}.comp"
    source.write_text(f"{HEAD}{''.join(functions)}void main() {{ uint x = gl_LocalInvocationIndex;"
                      f"{''.join(texts)} result[gl_LocalInvocationIndex] = x; }}")
    module = source.with_suffix(".spv")
    subprocess.run(["glslangValidator", "-V", source, "-o", module], check=True,
                   stdout=subprocess.DEVNULL)
    return module


def fuzz(program, module, steps, seed):
    """Returns CPU seconds, peak megabytes, and the instructions before and after."""
    peak = module.with_suffix(".peak")
    # A child of this process would inherit its peak.
    process = subprocess.Popen(
        ["time", "-f", "%M", "-o", peak, program, "fuzz", module, "-o", module.with_name("out.spv"),
         "--json", "--validate=none", f"--steps={steps}", f"--seed={seed}"], stdout=subprocess.PIPE)
    result = json.load(process.stdout)
    usage = os.wait4(process.pid, 0)[2]
    assert result["steps"] == steps
    return (usage.ru_utime + usage.ru_stime, int(peak.read_text()) / 1024,
            result["seedInstructions"], result["instructions"])


def measure(program, module, steps):
    runs = [fuzz(program, module, steps, seed) for seed in range(5)]
    return [statistics.median(column) for column in zip(*runs)]


def time_per_step_and_instruction(run, steps):
    seconds, _, before, after = run
    return seconds / steps / ((before + after) / 2)


def main(program):
    met = True
    with tempfile.TemporaryDirectory() as scratch:
        for in_one_function in (False, True):
            print("One function:" if in_one_function else "Many functions:")
            modules = [write_module(Path(scratch), pieces, in_one_function)
                       for pieces in (10, 100, 1000)]
            runs = [measure(program, module, 300) for module in modules]
            for small, large in zip(runs, runs[1:]):
                time, memory = large[0] / small[0], large[1] / small[1]
                print(f"  {small[2]} to {large[2]} instructions: {time:.1f} times the time, "
                      f"{memory:.1f} times the memory")
                met &= max(time, memory) <= 12
            idle = [measure(program, module, 0)[0] for module in modules[1:]]
            print(f"  The last two with no steps: {idle[1] / idle[0]:.1f} times the time, which is "
                  f"{idle[1] / runs[2][0]:.0%} of the largest one's")
            growth = (time_per_step_and_instruction(measure(program, modules[0], 3000), 3000)
                      / time_per_step_and_instruction(runs[0], 300))
            print(f"  300 to 3,000 steps: {growth:.2f} times the time per step and instruction")
            seconds, megabytes, size, _ = measure(program, modules[-1], 1000)
            print(f"  1,000 steps on {size} instructions: {megabytes:.0f} MB, {seconds:.1f} s")
            met &= growth <= 1.5 and megabytes < 100
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
