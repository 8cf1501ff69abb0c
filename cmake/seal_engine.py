"""Usage: seal_engine.py LD NM OBJCOPY OUT.o ARCHIVE..

Links the public functions of the first archive, and what they need from all of them, into one
object in which every other name is local.
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# With a second underscore, a name is protobuf's.
PUBLIC = re.compile(r"spvmorph_[a-z]\w*")


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def defined_names(nm: str, path: str, kind: str) -> list[str]:
    rows = (line.split() for line in run(nm, "-g", "-P", path).splitlines())
    return [row[0] for row in rows if row[1:2] == [kind]]


def main() -> None:
    ld, nm, objcopy, output, *archives = sys.argv[1:]
    public = [name for name in defined_names(nm, archives[0], "T") if PUBLIC.fullmatch(name)]
    with TemporaryDirectory() as folder:
        linked = str(Path(folder, "linked.o"))
        # In a section group, our copy of an inline C++ function would be merged with the user's.
        roots = [f"--undefined={name}" for name in public]
        run(ld, "-r", "--force-group-allocation", "-o", linked, *roots, *archives)
        # A GNU unique symbol can be made local only once it is weak. An objcopy before 2.39 cannot
        # weaken it, and then the new name keeps it apart.
        unique = defined_names(nm, linked, "u")
        renamed = [f"--redefine-sym={name}=spvmorph_private{name}" for name in unique]
        run(objcopy, "--wildcard", "--weaken-symbol=spvmorph_private*", *renamed, linked)
        run(objcopy, *(f"--keep-global-symbol={name}" for name in public), linked, output)


if __name__ == "__main__":
    main()
