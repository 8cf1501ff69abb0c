"""Writes the compressed manual page, from the program's own help.

Usage: manual_page.py PROGRAM OUTPUT
"""

import gzip
import re
import subprocess
import sys
from pathlib import Path

HEAD = r""".TH SPVMORPH 1 "" "spvmorph {version}"
.SH NAME
spvmorph \- structure\-aware fuzzer for the consumers of SPIR\-V
.SH SYNOPSIS
.B spvmorph
.I COMMAND
.RI [ options ]
.SH DESCRIPTION
spvmorph changes a valid module in many small steps that keep its meaning, and validates each step.
A consumer that crashes on the result, rejects it, or makes it compute something else has a bug.
.SH COMMANDS"""

TAIL = """.SH EXIT STATUS
.TP
0
Done.
.TP
1
The answer is no: results differ, behaviour is undefined, or the input is not interesting.
.TP
2
Bad usage or input.
.TP
3
A fault of spvmorph's own.
.SH SEE ALSO
The manual starts at
.IR share/doc/spvmorph/README.md ,
under the prefix that spvmorph is installed in."""


def escape(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("`", r"\(ga")


def format_paragraph(paragraph: str) -> list[str]:
    if paragraph.startswith("Options:"):
        options = re.findall(r"^  (--\S+(?: [A-Z][A-Z:/,.]*)?) +(.*)", paragraph, re.M)
        return [f".TP\n.B {escape(option)}\n{escape(effect)}" for option, effect in options]
    lines = [escape(line) for line in paragraph.splitlines()]
    return [".PP", *(["\n.br\n".join(lines)] if "\n " in paragraph else lines)]


def main(program: str, output: str) -> None:
    def ask(*arguments: str) -> str:
        return subprocess.check_output([program, *arguments], text=True)

    page = [HEAD.format(version=ask("--version").split()[1])]
    for command in re.findall(r"^  (\w+) +[A-Z]", ask("--help"), re.M):
        page.append(f".SS {command}")
        for paragraph in ask(command, "--help").split("\n\n"):
            page += format_paragraph(paragraph)
    Path(output).write_bytes(gzip.compress("\n".join([*page, TAIL, ""]).encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
