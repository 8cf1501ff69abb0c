"""Gives exported scripts to the real Amber: it must pass what is right, and fail what is wrong.

AMBER is the program. The drivers are a current lavapipe, and those of Debian that are installed."""

import argparse
import glob
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LEAST_PASSED = 50
WITHOUT_AMBER = """spvmorph export "$0" -o run.json &&
spvmorph run "$0" --inputs run.json --on vulkan --results results.json &&
spvmorph run "$0" --inputs run.json --check-results results.json"""
SHADERS = {
    "compute-xor": ("comp", "layout(binding = 0) buffer B { uint a, b; };"
                            "void main() { a ^= a + 2 * b; }"),
    "fragment-max": ("frag", "layout(location = 0) in vec2 p; layout(location = 0) out vec4 c;"
                             "void main() { c = vec4(max(p.x, p.y)); }"),
    "vertex-subtract": ("vert", "layout(location = 0) in vec4 p;"
                                "void main() { gl_Position = p - p.wzyx; }")}


class Check:
    def __init__(self, options, folder):
        self.options, self.folder = options, Path(folder)
        self.counts, self.failures, self.has_lost_levels = Counter(), [], False
        self.lavapipe = os.environ["SPVMORPH_CURRENT_LAVAPIPE"]

    def run(self, words, driver=None, **variables):
        path = f"{self.options.build}:{self.options.amber.parent}:{os.environ['PATH']}"
        driver = driver or self.lavapipe
        return subprocess.run(
            words, cwd=self.folder, capture_output=True, text=True, errors="replace", check=False,
            env={**os.environ, "PATH": path, "ICD": driver, "VK_DRIVER_FILES": driver,
                 "VK_ICD_FILENAMES": driver, **variables})

    def note(self, outcome, name=None, is_failure=False):
        self.counts[outcome] += 1
        if name:
            print(f"{'FAILED: ' if is_failure else ''}{name}: {outcome}", flush=True)
        if is_failure:
            self.failures.append(name)

    def export(self, *words):
        """Amber's command for the script, or None if there is none."""
        done = self.run(["spvmorph", "export", *words, "-o", "s.amber", "--json"])
        assert done.returncode in (0, 2), done.stderr
        self.has_lost_levels = "mip levels" in done.stderr
        if done.returncode:
            return None
        return [self.options.amber, *json.loads(done.stdout)["flags"].split(), "s.amber"]

    def check_module(self, module, name):
        amber = self.export(module)
        if not amber:
            return self.note("seeds and variants that are not exported")
        script = (self.folder / "s.amber").read_text()
        if self.run(amber).returncode == 0:
            return self.note("passed, " + re.search(r"^PIPELINE (\w+) pipeline", script, re.M)[1])
        if self.run(["sh", "-c", WITHOUT_AMBER, module]).returncode == 1:
            return self.note("the driver fails without Amber too")
        return self.note("Amber fails on a right shader", name, is_failure=True)

    def check_seeds_and_variants(self):
        listed = json.loads(self.run(["spvmorph", "corpus", "--json"]).stdout)["seeds"]
        seeds = [f"builtin:{seed['name']}" for seed in listed]
        for seed in [*seeds, *(f"synthetic:{number}" for number in range(self.options.programs))]:
            self.check_module(seed, seed)
            self.run(["spvmorph", "fuzz", seed, "-o", "v.spv", "--seed", "1"]).check_returncode()
            self.check_module("v.transformations", f"a variant of {seed}")
        passed = [self.counts[f"passed, {sort}"] for sort in ("compute", "graphics")]
        if not all(passed) or sum(passed) < LEAST_PASSED:
            self.note("too few pass", "all", is_failure=True)

    def check_kept_finding(self, path, drivers):
        text = path.read_text()
        header = dict(re.findall(r"^; (\w+): (.*)", text, re.M))
        if header["Signature"] != "wrong result":
            return
        (self.folder / "bug.spvasm").write_text(text)
        amber = self.export("bug.spvasm", "--target-env", header["Environment"])
        if not amber:
            self.note("Amber cannot express the finding", path.stem)
        for driver in drivers if amber else []:
            is_wrong = self.run(["sh", "-c", header["Command"]], driver).returncode != 0
            done = self.run(amber, driver)
            name = f"{path.stem} on {driver}"
            if is_wrong and self.has_lost_levels and done.returncode == 0:
                self.note("Amber cannot express the finding", name)
            elif is_wrong and "Verifier failed" not in done.stderr:
                self.note("Amber does not see the wrong result", name, is_failure=True)
            elif is_wrong:
                self.note("Amber fails on the finding", name)

    def check_planted_fault(self, fault):
        stage, source = SHADERS[fault]
        (self.folder / f"s.{stage}").write_text(f"#version 450\n{source}\n")
        layer = {"VK_LAYER_PATH": f"{self.options.build}/tests/vulkan",
                 "VK_INSTANCE_LAYERS": "VK_LAYER_SPVMORPH_faulty"}
        done = self.run(["spvmorph", "campaign", fault, "--corpus", f"s.{stage}", "--target",
                         "vulkan", "--variants", "1", "--steps", "1", "--only", "add_dead_block",
                         "--json"], SPVMORPH_FAULT=fault, **layer)
        (finding,) = json.loads(done.stdout)["findings"]
        readme = (self.folder / finding["path"] / "README.md").read_text()
        command = ["sh", "-c", f"cd {finding['path']} && " + re.search(".*amber -.*", readme)[0]]
        faulty, healed = (self.run(command, SPVMORPH_FAULT=each, **layer).returncode
                          for each in (fault, "none"))
        is_shown = (faulty, healed) == (1, 0)
        self.note("bug.amber shows the planted fault" if is_shown else "bug.amber misleads", fault,
                  is_failure=not is_shown)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("amber", type=lambda path: Path(path).resolve(), metavar="AMBER")
    parser.add_argument("--programs", type=int, default=30, help="synthesized ones")
    with tempfile.TemporaryDirectory() as folder:
        check = Check(parser.parse_args(), folder)
        drivers = {"lavapipe": [check.lavapipe, *glob.glob("/usr/share/vulkan/icd.d/lvp_icd*")],
                   "swiftshader": glob.glob("/usr/lib/chromium/vk_swiftshader_icd.json")}
        for fault in SHADERS:
            check.check_planted_fault(fault)
        for name, manifests in drivers.items():
            for path in sorted((ROOT / "findings" / name).glob("*.spvasm")):
                check.check_kept_finding(path, manifests)
        check.check_seeds_and_variants()
    for outcome, count in sorted(check.counts.items()):
        print(f"{count:5} {outcome}")
    raise SystemExit(1 if check.failures else 0)


if __name__ == "__main__":
    main()
