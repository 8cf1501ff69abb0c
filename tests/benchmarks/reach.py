"""The share of the lines of source/opt/*.cpp that a default campaign reaches in spirv-opt.

BUILD is a build of SPIRV-Tools by gcc, with --coverage for source/opt. Its counts are cleared
first. Nothing is minimized, so that only variants and seeds count."""

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path


def run_campaign(options, folder):
    for counts in options.build.rglob("*.gcda"):
        counts.unlink()
    target = f"spirv-opt@{options.build}/tools/spirv-opt"
    done = subprocess.run(
        [options.program, "campaign", folder, "--target", target,
         "--variants", str(options.variants), "--seed", "1", "--no-minimize", "--minimize-time",
         "0.001", "--json", *options.more], stdout=subprocess.PIPE, check=True)
    result = json.loads(done.stdout)
    print(f"{result['variants']} variants, {len(result['findings'])} findings")


def read_counts(build):
    """Whether each line has run, and each function's first and last line, by file."""
    lines, functions = defaultdict(dict), defaultdict(set)
    notes = sorted(build.glob("source/opt/**/*.cpp.gcno"))
    assert notes, f"{build}: source/opt was not built with --coverage"
    for note in notes:
        text = subprocess.run(["gcov", "--json-format", "--stdout", note], capture_output=True,
                              check=True).stdout
        for file in json.loads(text)["files"]:
            path = Path(file["file"])
            if path.suffix != ".cpp" or path.parent.name != "opt":
                continue
            for line in file["lines"]:
                number = line["line_number"]
                lines[path.name][number] = lines[path.name].get(number) or line["count"] > 0
            functions[path.name] |= {(each["start_line"], each["end_line"], each["demangled_name"])
                                     for each in file["functions"]}
    return lines, functions


def print_unreached(name, lines, functions):
    missed = [number for number, has_run in lines.items() if not has_run]
    print(f"{len(missed):5} of {len(lines):4} unreached in {name}")
    by_function = defaultdict(int)
    for number in missed if functions else []:
        outermost = min((each for each in functions if each[0] <= number <= each[1]), default=None)
        if outermost:
            by_function[outermost[2].replace("(anonymous namespace)", "").split("(")[0]] += 1
    for function, count in sorted(by_function.items(), key=lambda item: -item[1])[:12]:
        print(f"{count:11} in {function.split('::')[-1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("build", type=Path)
    parser.add_argument("--variants", type=int, default=5000, help="0 reads the counts as they are")
    parser.add_argument("--folder", help="keep the campaign there")
    parser.add_argument("--files", type=int, default=30, help="how many of the worst to list")
    parser.add_argument("--functions", action="store_true", help="list their worst functions too")
    options, more = parser.parse_known_args()
    options.more = more
    if options.variants:
        with tempfile.TemporaryDirectory() as scratch:
            run_campaign(options, options.folder or scratch)
    lines, functions = read_counts(options.build)
    worst = sorted(lines, key=lambda name: sum(lines[name].values()) - len(lines[name]))
    for name in worst[:options.files]:
        print_unreached(name, lines[name], functions[name] if options.functions else ())
    reached = sum(sum(each.values()) for each in lines.values())
    total = sum(map(len, lines.values()))
    print(f"{reached} of {total} lines: {reached / total:.1%}")


if __name__ == "__main__":
    main()
