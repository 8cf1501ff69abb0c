"""Stored sequences, and one --seed, give the same bytes in every release and on every machine.

A failure of a replay means that users' sequences have changed their meaning: fix the program, and
add sequences rather than replace them. Only if the old bytes were wrong, or for a deliberate change
to the generator, make the files again, in tests/compatibility/:

    spvmorph fuzz tally.spvasm -o tally.spv --seed 15 --steps 60 --scratch-buffer 1:0
    spvmorph fuzz stripes.spvasm -o stripes.spv --seed 1 --steps 30
    spvmorph fuzz tally.spvasm -o generated.spv --seed 7 --steps 200
    sha256sum tally.spv stripes.spv generated.spv > SHA256SUMS
    rm *.spv generated.transformations*

After a change to the generator alone, run the third command, and replace only its line in
SHA256SUMS. If a kind is then unused, try other numbers for --seed, or add a sequence.
"""

import hashlib
import json
import unittest

from harness import FROZEN, ProgramTest, camel_case, kinds_of

HASHES = {name: digest for digest, name in
          map(str.split, (FROZEN / "SHA256SUMS").read_text().splitlines())}
STEMS = [name[: -len(".spv")] for name in HASHES if name != "generated.spv"]


class Compatibility(ProgramTest):
    def assert_frozen(self, name):
        self.assertEqual(hashlib.sha256(self.read(name)).hexdigest(), HASHES[name])

    def test_stored_sequences_replay_to_the_same_bytes(self):
        for stem in STEMS:
            for name in [f"{stem}.transformations", f"{stem}.transformations_json"]:
                with self.subTest(name):
                    self.write("stored", (FROZEN / name).read_bytes())
                    self.succeed(f"replay stored -o {stem}.spv --strict")
                    self.assert_frozen(f"{stem}.spv")

    def test_stored_sequences_use_every_kind_and_fact(self):
        stored = [json.loads((FROZEN / f"{stem}.transformations_json").read_text())
                  for stem in STEMS]
        self.assertEqual({kind for sequence in stored for kind in kinds_of(sequence)},
                         {camel_case(kind["name"]) for kind in self.report("kinds")["kinds"]})
        self.assertEqual({sort for sequence in stored for (sort,) in sequence.get("fact", [])},
                         {"blockIsDeadFact", "pointeeValueIsIrrelevantFact", "idIsIrrelevant",
                          "functionIsLivesafeFact", "dataSynonymFact", "constantUniformFact"})

    def test_a_seed_gives_the_same_bytes(self):
        self.succeed("fuzz in.spvasm -o generated.spv --seed 7 --steps 200 --validate final")
        self.assert_frozen("generated.spv")


if __name__ == "__main__":
    unittest.main()
