"""What the campaign's tests and its benchmarks share."""

import json
import os
import random
import re
import shlex
import signal
import subprocess
import tempfile
import time
from pathlib import Path

HANG_SECONDS = 10


def report(program, *folders):
    with tempfile.TemporaryDirectory() as scratch:
        return json.loads(subprocess.run(
            [program, "report", *folders, "--json", "-o", f"{scratch}/page.html"],
            stdout=subprocess.PIPE, check=True).stdout)


def cpu_seconds(result):
    return sum(row["seconds"] for row in result["phases"] + result["targets"])


def run_for_cpu(program, folder, seconds, arguments):
    """Resumes until that much CPU time is spent, so that other load does not matter."""
    result = report(program, folder) if (folder / "campaign.sqlite").exists() else None
    while not result or cpu_seconds(result) < 0.99 * seconds:
        left = seconds - (cpu_seconds(result) if result else 0)
        subprocess.run([program, "campaign", folder, "--quiet", "--jobs", "1", "--time", str(left),
                        *arguments], check=True)
        result = report(program, folder)
    return result


def identities(entries):
    return {(entry["target"], entry["type"], entry["signature"]) for entry in entries}


def wait_until(condition, seconds=50):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def follow_readme(finding, program, **variables):
    """Does what the README.md in a finding's folder says, in an empty folder that gets nothing but
    the module. The reader has the tool's folder, as finding.json tells it, on the path."""
    readme = Path(finding, "README.md").read_text()
    blocks = {language: text for _, language, text in
              re.findall(r"^(`{3,})(\w+)\n(.*?)^\1$", readme, re.M | re.S)}
    words = shlex.split(json.loads(Path(finding, "finding.json").read_text())["command"])
    folders = [Path(word).parent for word in words if word.startswith("/")]
    path = [variables.pop("PATH", None) or Path(program).parent, *folders, Path(program).parent]
    settings = dict(word.split("=", 1) for word in words if re.match(r"[A-Z_]+=/", word))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bug.spvasm").write_text(blocks.get("spirv") or
                                              Path(finding, "bug.spvasm").read_text())
        return subprocess.run(
            ["sh", "-c", f"ulimit -t {HANG_SECONDS}; {blocks['sh']}"], cwd=folder, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", check=False,
            env={**os.environ, **settings, **variables,
                 "PATH": ":".join(map(str, [*path, os.environ["PATH"]]))})


def kill_repeatedly(program, folder, arguments, kills, longest_seconds):
    """Kills a campaign at random moments, and checks each time that its folder has lost nothing:
    neither what an earlier report listed, nor what the campaign had announced."""
    chance = random.Random(1)
    earlier = {"variants": 0, "findings": []}
    for _ in range(kills):
        campaign = subprocess.Popen([program, "campaign", folder, *arguments], text=True,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        wait_until(Path(folder, "campaign.sqlite").exists)
        time.sleep(chance.uniform(0, longest_seconds))
        campaign.kill()
        log = campaign.communicate()[1]
        assert campaign.returncode == -signal.SIGKILL, log
        now = report(program, folder)
        assert now["variants"] >= earlier["variants"]
        assert identities(now["findings"]) >= identities(earlier["findings"])
        paths = {Path(finding["path"]) for finding in now["findings"]}
        assert paths >= {Path(folder, name) for name in re.findall(r"in (findings/\S+)\n", log)}
        for path in paths:
            assert json.loads((path / "finding.json").read_text())["signature"]
            assert (path / "README.md").stat().st_size and (path / "variant.spv").stat().st_size
            subprocess.run([program, "inspect", path / "variant.transformations", "--quiet"],
                           check=True)
        earlier = now
    return earlier
