"""Usage: embed_corpus.py OUT.c FILE.. Writes the data of fuzz/engine/builtin_seeds.h."""

import sys
from pathlib import Path


def array(name: str, path: Path) -> str:
    data = (path.read_bytes() if path.exists() else b"") + b"\0"
    rows = (",".join(map(str, data[start : start + 32])) for start in range(0, len(data), 32))
    return f"static const unsigned char {name}[] = {{\n" + ",\n".join(rows) + "};\n"


def main() -> None:
    output, *files = map(Path, sys.argv[1:])
    seeds = sorted(path for path in files if path.suffix == ".spv")
    parts = ['#include "fuzz/engine/builtin_seeds.h"\n']
    rows = []
    for number, seed in enumerate(seeds):
        module, facts = f"module_{number}", f"facts_{number}"
        parts += [array(module, seed), array(facts, seed.with_suffix(".facts"))]
        rows.append(f'  {{"{seed.stem}", {module}, sizeof {module} - 1, (const char *){facts}}},\n')
    parts.append(f"const BuiltinSeed builtin_seeds[] = {{\n{''.join(rows)}}};\n")
    parts.append(f"const size_t builtin_seed_count = {len(seeds)};\n")
    output.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
