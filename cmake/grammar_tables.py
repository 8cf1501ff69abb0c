"""Usage: grammar_tables.py OUT.c GRAMMAR_FOLDER. Writes the tables of ir/grammar.h."""

import json
import sys
from pathlib import Path
from typing import Any

ENUMS = ["Capability", "ExecutionModel", "ExecutionMode", "StorageClass", "BuiltIn", "Decoration"]


def names_of(entry: dict[str, Any], key: str) -> list[str]:
    """Older grammars repeat an entry for each alias; newer ones list the aliases."""
    return [entry[key], *entry.get("aliases", [])]


def table(name: str, entries: list[dict[str, Any]], name_key: str, value_key: str) -> str:
    rows = [
        f'  {{"{alias}", {entry[value_key]}}},\n'
        for entry in entries
        for alias in names_of(entry, name_key)
    ]
    return f"const Enumerant {name}[] = {{\n{''.join(rows)}  {{0, 0}},\n}};\n"


def implications(capabilities: list[dict[str, Any]]) -> str:
    values = {
        alias: entry["value"] for entry in capabilities for alias in names_of(entry, "enumerant")
    }
    rows = [
        f"  {{{entry['value']}, {values[implied]}}},\n"
        for entry in capabilities
        for implied in entry.get("capabilities", [])
    ]
    return (
        f"const Implication capability_implications[] = {{\n{''.join(rows)}}};\n"
        f"const uint32_t capability_implication_count = {len(rows)};\n"
    )


def snake_case(name: str) -> str:
    return "".join("_" + c.lower() if c.isupper() else c for c in name).lstrip("_")


def main() -> None:
    output, folder = map(Path, sys.argv[1:])
    core = json.loads((folder / "spirv.core.grammar.json").read_text(encoding="utf-8"))
    glsl = json.loads((folder / "extinst.glsl.std.450.grammar.json").read_text(encoding="utf-8"))
    kinds = {kind["kind"]: kind.get("enumerants", []) for kind in core["operand_kinds"]}
    parts = [
        '#include "ir/grammar.h"\n',
        table("opcode_names", core["instructions"], "opname", "opcode"),
        table("glsl_names", glsl["instructions"], "opname", "opcode"),
        *(table(f"{snake_case(kind)}_names", kinds[kind], "enumerant", "value") for kind in ENUMS),
        implications(kinds["Capability"]),
    ]
    output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
