"""The test that every reducer is given: exits 0 if the module is valid and interesting.

Usage: minimize_test.py FOLDER ENVIRONMENT TOOL CONDITION MODULE

With the tool `structure`, the condition is a predicate; otherwise it is the signature with which
that tool must fail. Each call adds a line to FOLDER/calls, and FOLDER/best.spv is the interesting
module with the fewest instructions so far.
"""

import os
import sys

from minimize_structures import Module, holds


def is_valid(path, environment):
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    process = os.posix_spawnp("spirv-val", ["spirv-val", "--target-env", environment, path],
                              os.environ, file_actions=silence)
    return os.waitpid(process, 0)[1] == 0


def read(path):
    with open(path, "rb") as file:
        return file.read()


def count_instructions(path):
    return len(Module(read(path)).instructions)


def is_interesting(path, environment, tool, condition):
    data = read(path)
    module = Module(data)
    if tool == "structure":
        return holds(condition, module) and is_valid(path, environment)
    # Imported late, since it would double the time of a structural test.
    from minimize_tools import failure
    entry_points = module.all("EntryPoint")
    return (bool(entry_points) and failure(tool, data, environment, entry_points[0][1]) == condition
            and is_valid(path, environment))


def main(folder, environment, tool, condition, path):
    with open(f"{folder}/calls", "a") as calls:
        calls.write("call\n")
    if not is_interesting(path, environment, tool, condition):
        return 1
    best = f"{folder}/best.spv"
    if not os.path.exists(best) or count_instructions(path) < count_instructions(best):
        with open(f"{best}.new", "wb") as file:
            file.write(read(path))
        os.replace(f"{best}.new", best)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
