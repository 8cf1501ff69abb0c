"""Usage: grammar_tables.py OUT.c GRAMMAR_FOLDER. Writes the tables of ir/grammar.h."""

import json
import sys
from pathlib import Path
from typing import Any

ENUMS = ["Capability", "Dim", "ExecutionModel", "ExecutionMode", "StorageClass", "BuiltIn",
         "Decoration", "SourceLanguage"]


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


def capability_values(capabilities: list[dict[str, Any]]) -> dict[str, int]:
    return {
        alias: entry["value"] for entry in capabilities for alias in names_of(entry, "enumerant")
    }


def implications(capabilities: list[dict[str, Any]]) -> str:
    values = capability_values(capabilities)
    rows = [
        f"  {{{entry['value']}, {values[implied]}}},\n"
        for entry in capabilities
        for implied in entry.get("capabilities", [])
    ]
    return (
        f"const Implication capability_implications[] = {{\n{''.join(rows)}}};\n"
        f"const uint32_t capability_implication_count = {len(rows)};\n"
    )


class Items:
    """Writes `grammar_items`: the opcodes and enumerants, with what each needs and takes."""

    def __init__(self, core: dict[str, Any], glsl: dict[str, Any]) -> None:
        enums = {kind["kind"]: kind for kind in core["operand_kinds"] if "enumerants" in kind}
        # In the order of GrammarKind, since the table is sorted by kind.
        self.kinds = {"Opcode": core["instructions"], "Glsl": glsl["instructions"]}
        for name in ["Capability", "BuiltIn", "Scope", "MemorySemantics", *enums]:
            self.kinds[name] = enums[name]["enumerants"]
        self.codes = {name: f"GRAMMAR_OPCODE + {i}" for i, name in enumerate(self.kinds)}
        for name, kind in enums.items():
            if kind["category"] == "BitEnum":
                self.codes[name] = f"({self.codes[name]}) | GRAMMAR_MASK"
        for name in ["Scope", "MemorySemantics"]:
            self.codes["Id" + name] = f"({self.codes[name]}) | GRAMMAR_BY_ID"
        self.capabilities = capability_values(self.kinds["Capability"])

    def operands(self, entry: dict[str, Any]) -> list[str]:
        """No enumerant follows a string or a list, so whatever comes before one is one word."""
        if entry.get("enumerant") == "LinkageAttributes":
            return []  # The exception; its linkage type needs no more than the decoration does.
        return [
            self.codes.get(operand["kind"], "GRAMMAR_WORD")
            for operand in entry.get("operands", entry.get("parameters", []))
            if operand["kind"] not in ("IdResultType", "IdResult")
        ]

    def row(self, kind: str, value: int, aliases: list[dict[str, Any]]) -> str:
        first = aliases[0]
        versions = sorted(alias.get("version", "1.0") for alias in aliases)
        version = "NEVER_CORE" if versions[0] == "None" else "0x{}0{}00".format(*versions[0][::2])
        names = [] if kind == "Capability" else merged(aliases, "capabilities")
        needed = list(dict.fromkeys(str(self.capabilities[name]) for name in names))
        extensions = [f'"{name}"' for name in merged(aliases, "extensions")]
        fields = [
            f"GRAMMAR_OPCODE + {list(self.kinds).index(kind)}",
            f"{value}U",
            f'"{first.get("opname", first.get("enumerant"))}"',
            version,
            f"{{{len(needed)}, {{{', '.join(needed or ['0'])}}}}}",
            f"(const char *const[]){{{', '.join([*extensions, '0'])}}}",
            f"(const uint16_t[]){{{', '.join([*self.operands(first), '0'])}}}",
        ]
        return f"  {{{', '.join(fields)}}},\n"

    def table(self) -> str:
        rows = []
        for kind, entries in self.kinds.items():
            by_value: dict[int, list[dict[str, Any]]] = {}
            for entry in entries:
                value = int(str(entry.get("opcode", entry.get("value"))), 0)
                by_value.setdefault(value, []).append(entry)
            rows += [self.row(kind, value, by_value[value]) for value in sorted(by_value)]
        return (
            f"const GrammarItem grammar_items[] = {{\n{''.join(rows)}}};\n"
            f"const uint32_t grammar_item_count = {len(rows)};\n"
        )


def merged(entries: list[dict[str, Any]], key: str) -> list[str]:
    return list(dict.fromkeys(name for entry in entries for name in entry.get(key, [])))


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
        Items(core, glsl).table(),
    ]
    output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
