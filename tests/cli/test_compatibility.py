"""Stored sequences and campaigns open in every release, and one --seed gives the same bytes on
every machine.

A failure of a replay means that users' sequences have changed their meaning: fix the program. For a
new kind or table row, put a sequence that uses it in tests/compatibility/, and its variant's hash
in SHA256SUMS. Replace one only if its bytes were invalid or meant something else.

After a deliberate change to the generator, replace only the line for generated.spv:

    spvmorph fuzz tally.spvasm -o generated.spv --seed 7 --steps 200
"""

import hashlib
import json
import shutil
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
            paths = list(FROZEN.glob(f"{stem}.transformations*"))
            self.assertTrue(paths)
            for path in paths:
                with self.subTest(path.name):
                    self.write("stored", path.read_bytes())
                    self.succeed(f"replay stored -o {stem}.spv --strict --validate final")
                    self.assert_frozen(f"{stem}.spv")

    def test_stored_sequences_use_every_kind_and_fact(self):
        stored = [json.loads(path.read_text()) for path in FROZEN.glob("*.transformations_json")]
        self.assertEqual({kind for sequence in stored for kind in kinds_of(sequence)},
                         {camel_case(kind["name"]) for kind in self.report("kinds")["kinds"]})
        self.assertEqual({sort for sequence in stored for (sort,) in sequence.get("fact", [])},
                         {"blockIsDeadFact", "pointeeValueIsIrrelevantFact", "idIsIrrelevant",
                          "functionIsLivesafeFact", "dataSynonymFact", "constantUniformFact"})

    def test_format_1_is_migrated(self):
        stored = json.loads((FROZEN / "corrected.transformations_json").read_text())
        self.assertEqual(stored["formatVersion"], 1)
        self.assertEqual({kind for step in stored["transformation"] for kind in step
                          if step[kind].get("corrected")}, {"inlineFunction", "donateFunction"})
        unversioned = {key: value for key, value in stored.items() if key != "formatVersion"}
        for form in ((FROZEN / "corrected.transformations").read_bytes(), stored, unversioned,
                     json.dumps(stored).replace("inlineFunction", "inline_function")):
            self.write("stored", form)
            self.assertEqual(self.succeed("replay stored -o corrected.spv").stderr, "")
            self.assert_frozen("corrected.spv")
            migrated = self.sequence("corrected")
            self.assertEqual((migrated["formatVersion"], migrated["options"]["inputsSupplied"]),
                             (2, True))
            self.assertNotIn("corrected", json.dumps(migrated))
            self.succeed("replay corrected.transformations -o again.spv --strict")
            self.assertEqual(self.outputs("again"), self.outputs("corrected"))
        for version in (2, "2"):
            self.write("stored", {**stored, "formatVersion": version})
            self.refuse("replay stored -o other.spv", 'unknown key "corrected"')

    def test_a_stored_step_that_is_unsound_is_skipped_with_a_warning(self):
        self.write("stored", (FROZEN / "unsound_dependence.transformations").read_bytes())
        self.succeed("replay stored -o out.spv", "warning", "(push_through_variable) is skipped")

    def test_a_stored_campaign_opens_and_resumes(self):
        shutil.copytree(FROZEN / "campaign", self.folder / "out")
        before = self.report("report out")
        (finding,) = before["findings"]
        self.assertEqual((before["variants"], finding["type"], finding["count"], finding["recipe"]),
                         (40, "crash", 4, "-Os"))
        self.succeed(f"replay {finding['path']}/variant.transformations -o again.spv --strict")
        self.assertEqual(self.read("again.spv"), self.read(f"{finding['path']}/variant.spv"))
        self.succeed("campaign out --target spirv-opt:--strip-debug --corpus in.spvasm --steps 2 "
                     "--variants 41 --no-minimize", "using --seed 1\n", "resuming")
        after = self.report("report out")
        self.assertEqual((after["variants"], after["findings"]), (41, before["findings"]))

    def test_a_seed_gives_the_same_bytes(self):
        self.succeed("fuzz in.spvasm -o generated.spv --seed 7 --steps 200 --validate final")
        self.assert_frozen("generated.spv")


if __name__ == "__main__":
    unittest.main()
