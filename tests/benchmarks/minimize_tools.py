"""Runs a real consumer of SPIR-V on a module, and says how it fails."""

import re
import signal
import subprocess
from typing import Optional

TIMEOUT_SECONDS = 10

# By execution model.
STAGES = {0: "vert", 1: "tesc", 2: "tese", 3: "geom", 4: "frag", 5: "comp", 5313: "rgen",
          5364: "task", 5365: "mesh"}

CROSS_OPTIONS = {
    "cross-glsl": ["--vulkan-semantics", "--version", "460"],
    "cross-hlsl": ["--hlsl", "--shader-model", "60"],
    "cross-msl": ["--msl", "--msl-version", "20300"],
}


class Failure(Exception):
    pass


def signature(output: bytes) -> str:
    """The line of a tool's output that names the error, without ids, names and positions."""
    lines = output.decode(errors="replace").splitlines() or [""]
    line = next((line for line in lines if re.search("error|exception", line, re.I)), lines[0])
    line = re.sub(r": \S+:\d+: .*: Assertion", ": Assertion", line)
    line = re.sub(r"'\d+\[%\w+\]'s?|'\w+'(?= : (undeclared identifier|redefinition))", "N", line)
    return " ".join(re.sub(r"\d+", "N", line).split())


def run(command: list[str], data: bytes) -> bytes:
    try:
        result = subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(f"{command[0]}: timeout") from None
    if result.returncode == 0:
        return result.stdout
    message = signature(result.stderr or result.stdout)
    if result.returncode < 0:
        message = f"{signal.Signals(-result.returncode).name} {message}".strip()
    raise Failure(f"{command[0]}: {message}")


def failure(tool: str, module: bytes, environment: str, model: int) -> Optional[str]:
    """The signature of the tool's failure, or None. `model` is that of the first entry point."""
    try:
        if tool == "opt":
            optimized = run(["spirv-opt", "-O", f"--target-env={environment}", "-", "-o", "-"],
                            module)
            run(["spirv-val", "--target-env", environment, "-"], optimized)
        else:
            source = run(["spirv-cross", "-", *CROSS_OPTIONS[tool]], module)
            if tool == "cross-glsl":
                run(["glslangValidator", "--stdin", "-S", STAGES.get(model, "comp"),
                     "--target-env", "vulkan1.3", "-o", "/dev/null"], source)
    except Failure as error:
        return str(error)
    return None
