"""How well findings are grouped by cause, on the modules in findings/ and their labels.

A file's label is its name. Every second label, by a hash of its name, is for tuning; the figures
that count are those of the others."""

import argparse
import hashlib
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FINDINGS = Path(__file__).resolve().parents[2] / "findings"
LAVAPIPE = "/usr/share/vulkan/icd.d/lvp_icd.x86_64.json"
RADV = "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"
SWIFTSHADER = "/usr/lib/chromium/vk_swiftshader_icd.json"
# Reducing these would take minutes, and each is its label's only file.
HANGS = ("out of time", "out of memory")


def header(path, key):
    return re.search(rf"^; {key}: (.*)$", path.read_text(), re.M)[1]


def label_of(path):
    return f"{path.parent.name}/" + re.sub(r"-\d+$", "", path.stem)


def half_of(label):
    return ("tuning", "held out")[hashlib.sha256(label.encode()).digest()[0] & 1]


def targets_for(path):
    tool, command = path.parent.name, header(path, "Command")
    if tool == "spirv-opt":
        recipe = re.search(r"spirv-opt --target-env=\S+ (.*?) bug.spv", command)[1]
        current = Path(os.environ.get("SPVMORPH_CURRENT_SPIRV_VAL", "")).with_name("spirv-opt")
        return [f"spirv-opt:{recipe}", f"spirv-opt:{recipe}@{current}"]
    return {"spirv-cross": ["spirv-cross:glsl"], "naga": ["naga"],
            "lavapipe": [f"vulkan@{LAVAPIPE}", f"vulkan@{os.environ['SPVMORPH_CURRENT_LAVAPIPE']}"],
            "swiftshader": [f"vulkan@{SWIFTSHADER}"], "radv": [f"vulkan-compile@{RADV}"]}[tool]


def diagnose(program, path):
    """None if no installed tool has the failure."""
    if header(path, "Signature").startswith(HANGS):
        return None
    variables = dict(re.findall(r"\b((?:RADV|LP|ACO)_\w+)=(\S+)", header(path, "Command")))
    with tempfile.TemporaryDirectory() as folder:
        for target in targets_for(path):
            done = subprocess.run(
                [program, "reduce", path, "-o", f"{folder}/small.spvasm", "--json", "--jobs", "1",
                 "--target", target, "--target-env", header(path, "Environment")],
                capture_output=True, text=True, env={**os.environ, **variables}, check=False)
            if done.returncode == 0:
                module = Path(folder, "small.spvasm").read_text()
                return {**json.loads(done.stdout), "module": module}
    return None


def measure(name, results):
    groups = defaultdict(set)
    for path, result in results.items():
        groups[path.parent.name, result["cause"] or path].add(label_of(path))
    labels = set().union(*groups.values())
    mixed = [sorted(group) for group in groups.values() if len(group) > 1]
    pieces = sum(len(group) for group in groups.values())
    print(f"{name}: {len(results)} signatures of {len(labels)} causes; {pieces / len(labels):.2f} "
          f"groups for each cause; {len(mixed)} of {len(groups)} groups mix causes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--tuning", action="store_true", help="only the half that is for tuning")
    parser.add_argument("--tool", action="append", help="only this folder of findings/")
    parser.add_argument("--save", type=Path, help="write each file's result there, as JSON")
    options = parser.parse_args()
    paths = [path for path in sorted(FINDINGS.glob("*/*.spvasm"))
             if (not options.tuning or half_of(label_of(path)) == "tuning") and
             path.parent.name in (options.tool or [path.parent.name])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(paths, pool.map(lambda path: diagnose(options.program, path), paths)))
    results = {path: result for path, result in found.items() if result}
    print("left out:", ", ".join(path.stem for path in paths if path not in results))
    for half in ["tuning"] if options.tuning else ["tuning", "held out"]:
        measure(half, {path: result for path, result in results.items()
                       if half_of(label_of(path)) == half})
    if not options.tuning:
        measure("all", results)
    if options.save:
        options.save.write_text(json.dumps(
            {f"{path.parent.name}/{path.stem}": result for path, result in results.items()}))


if __name__ == "__main__":
    main()
