"""The commands fuzz, kinds and corpus, and what all commands share."""

import base64
import json
import re
import unittest

from harness import (FAULTY_PROGRAM, FROZEN, SMALLEST, TALLY, TALLY_FACTS, ProgramTest, binary_of,
                     camel_case, kinds_of, words_of)

FUZZ = "fuzz in.spvasm --seed 1 --steps 20"
DONATE = "fuzz in.spvasm --seed 1 --steps 3 --only donate_function"
UNCHANGED = "-o out.spv --seed 1 --steps 0"


class Modules(ProgramTest):
    def test_no_kind_declares_a_signed_type_beside_the_kernel_capability(self):
        self.write("kernel.spvasm",
                   (FROZEN.parent / "awkward" / "shader_with_kernel.spvasm").read_bytes())
        self.write("kernel.facts", {"fact": [{"pointeeValueIsIrrelevantFact": {"pointerId": 5}}]})
        for kind in ("add_builtin_input", "add_image_atomic"):
            result = self.report(f"fuzz kernel.spvasm -o out.spvasm --seed 2 --only {kind} "
                                 "--validate final")
            self.assertGreater(result["kinds"][kind]["attempts"], 0)
            self.assertNotIn(b"OpTypeInt 32 1", self.read("out.spvasm"))

    def test_no_steps_give_the_input(self):
        words = words_of(self.assemble(TALLY, "in.spv"))
        words[2] = 0x12345678  # The generator.
        words[3] += 100  # A loose id bound.
        self.write("in.spv", binary_of(words))
        self.succeed(f"fuzz in.spv {UNCHANGED}")
        self.assertEqual(self.read("out.spv"), self.read("in.spv"))
        self.assertEqual(self.sequence("out").get("transformation", []), [])

    def test_form_is_told_by_content(self):
        binary = self.assemble(TALLY, "in.spv")
        self.succeed(f"{FUZZ} -o expected.spv")
        windows = TALLY.replace("\n", "\r\n")
        for name, contents in [
            ("in.txt", binary),
            ("in.spvasm", binary_of(words_of(binary), ">")),
            ("in.spv", windows.encode("utf-8-sig")),
            ("in", windows.encode("utf-16")),
            ("in.old", TALLY.replace("\n", "\r")),
            ("in.blank", windows + "\r\n \r\n\r\n"),
        ]:
            with self.subTest(name):
                self.write(name, contents)
                self.succeed(f"fuzz {name} --seed 1 --steps 20 -o out.spv")
                self.assertEqual(self.outputs("out"), self.outputs("expected"))

    def test_paths_with_blanks_and_accents(self):
        self.succeed(f"{FUZZ} -o expected.spv")
        (self.folder / "mes essais").mkdir()
        for extension in ("spvasm", "facts"):
            self.write(f"mes essais/été 1.{extension}", self.read(f"in.{extension}"))
        self.succeed(["fuzz", "mes essais/été 1.spvasm", "--seed=1", "--steps=20", "-o", "ü ü.spv"])
        self.assertEqual(self.outputs("ü ü"), self.outputs("expected"))

    def test_assembly_output_reads_back(self):
        self.succeed(f"{FUZZ} --except flip_result_sign -o binary.spv")
        self.succeed(f"{FUZZ} --except flip_result_sign -o text.v1.spvasm")
        self.assertRegex(self.read("text.v1.spvasm").decode(), r"%6 = OpIAdd %\d+ %\d+ %\d+\n")
        self.assertEqual(self.sequence("text.v1"), self.sequence("binary"))
        self.succeed(f"fuzz text.v1.spvasm {UNCHANGED}")
        self.assertEqual(self.read("out.spv"), self.read("binary.spv"))

    def test_default_environment(self):
        upside_down = SMALLEST.replace("GLCompute", "Fragment").replace(
            "LocalSize 1 1 1", "OriginLowerLeft")
        for version, assembly, expected in [
            (0, SMALLEST, "vulkan1.0"),
            (1, SMALLEST, "vulkan1.1"),
            (3, SMALLEST, "vulkan1.1"),
            (4, SMALLEST, "vulkan1.1spv1.4"),
            (5, SMALLEST, "vulkan1.2"),
            (6, SMALLEST, "vulkan1.3"),
            (2, upside_down, "spv1.2"),
        ]:
            with self.subTest(expected):
                self.write("m.spvasm", f"; Version: 1.{version}\n{assembly}")
                self.assertEqual(self.report(f"fuzz m.spvasm {UNCHANGED}")["targetEnv"], expected)
                self.assertEqual(words_of(self.read("out.spv"))[1], 0x10000 + (version << 8))

    def test_assembly_that_states_no_version(self):
        self.write("in.spvasm", TALLY.replace("; Version: 1.3", ""))
        self.succeed(f"fuzz in.spvasm {UNCHANGED}")
        self.assertEqual(words_of(self.read("out.spv"))[1], 0x10300)
        self.write("m.spvasm", SMALLEST)
        self.succeed(f"fuzz m.spvasm {UNCHANGED} --target-env vulkan1.2")
        self.assertEqual(words_of(self.read("out.spv"))[1], 0x10500)
        self.assertEqual(self.sequence("out")["targetEnv"], "vulkan1.2")

    def test_relaxation_flags_are_used_and_recorded(self):
        self.write("in.spvasm", TALLY.replace("2 Offset 20", "2 Offset 22"))
        self.refuse(f"{FUZZ} -o out.spv --target-env vulkan1.1", "offset 22")
        flags = ["relax-logical-pointer", "relax-block-layout", "uniform-buffer-standard-layout",
                 "scalar-block-layout", "workgroup-scalar-block-layout", "skip-block-layout",
                 "relax-struct-store", "allow-localsizeid", "before-hlsl-legalization"]
        result = self.report(f"{FUZZ} -o out.spv --" + " --".join(flags))
        self.assertEqual(result["targetEnv"], "vulkan1.1")
        self.assertEqual(self.sequence("out")["options"]["validatorFlag"], flags)
        self.succeed("replay out.transformations -o again.spv --strict")
        self.assertEqual(self.outputs("again"), self.outputs("out"))


class Donors(ProgramTest):
    def test_the_default_is_the_built_in_seeds_and_the_sequence_holds_their_code(self):
        self.succeed(f"{DONATE} -o out.spv")
        self.assertEqual(kinds_of(self.sequence("out")), ["donateFunction"] * 3)
        self.succeed("replay out.transformations_json -o again.spv --strict")
        self.assertEqual(self.outputs("again"), self.outputs("out"))

    def test_a_module_a_folder_and_a_list_give_the_same(self):
        (self.folder / "donors").mkdir()
        self.write("donors/my tally.spv", self.assemble(TALLY, "tally.spv"))
        self.write("donors/tally.facts", TALLY_FACTS)
        self.write("donors.txt", "\ufeff\r\n  donors/my tally.spv \r\n\r\n")
        self.write("wide.txt", "donors\r\n".encode("utf-16"))
        self.succeed(f"{DONATE} -o module.spv --donors tally.spv")
        self.assertEqual(len(kinds_of(self.sequence("module"))), 3)
        for donors in ("in.spvasm", "donors", "donors.txt", "wide.txt", "donors/list"):
            if donors == "donors/list":
                self.write(donors, "my tally.spv")
            self.assertEqual(self.succeed(f"{DONATE} -o out.spv --donors {donors}").stderr, "")
            self.assertEqual(self.outputs("out"), self.outputs("module"))
        self.succeed(f"{DONATE} -o out.spv --donors builtin:ray_march")
        self.assertNotEqual(self.outputs("out"), self.outputs("module"))

    def test_an_empty_list_means_no_donation(self):
        self.write("donors.txt", "\n")
        self.succeed(f"{DONATE} -o out.spv --donors donors.txt", "stopped after 0 of 3 steps")

    def test_unreadable_donors_are_named_and_change_nothing(self):
        self.write("donor.spvasm", TALLY)
        self.write("notes.md", "Not a module.")
        self.write("cut.spv", self.assemble(TALLY, "whole.spv")[:-4])
        self.write("donors.txt", "notes.md\ngone.spv\ndonor.spvasm\ncut.spv\n")
        self.succeed(f"{DONATE} -o one.spv --donors donor.spvasm")
        self.succeed(f"{DONATE} -o all.spv --donors donors.txt", "the donor notes.md: not",
                     "skipping the donor gone.spv: cannot read", "the donor cut.spv: truncated")
        self.assertEqual(self.outputs("all"), self.outputs("one"))

    def test_no_output_replaces_a_listed_donor(self):
        self.assemble(TALLY, "donor.spv")
        self.write("donors.txt", "donor.spv")
        self.refuse(f"{FUZZ} -o donor.spv --donors donors.txt", "would replace the input donor.spv")


class Generation(ProgramTest):
    def test_sequence_is_complete(self):
        binary = self.assemble(TALLY, "in.spv")
        self.write("donors.txt", "")
        self.succeed("fuzz in.spv -o out.spv --seed 18446744073709551615 --steps 37 "
                     "--scratch-buffer 2:5 --allow-capability Int64 --donors donors.txt")
        sequence = self.sequence("out")
        self.assertEqual(sequence["formatVersion"], 2)
        self.assertEqual(sequence["targetEnv"], "vulkan1.1")
        self.assertEqual(base64.b64decode(sequence["seedModule"]), binary)
        self.assertEqual(sequence["fact"], json.loads(TALLY_FACTS)["fact"])
        self.assertEqual(sequence["options"], {
            "scratchBuffer": {"descriptorSet": 2, "binding": 5},
            "allowedCapability": ["Int64"], "randomSeed": "18446744073709551615"})
        known = {camel_case(kind["name"]) for kind in self.report("kinds")["kinds"]}
        self.assertEqual(len(kinds_of(sequence)), 37)
        self.assertLessEqual(set(kinds_of(sequence)), known)

    def test_spelling_and_validation_leave_the_bytes_alone(self):
        self.succeed(f"{FUZZ} -o expected.spv")
        for line in [
            "fuzz --steps=20 --output=out.spv --seed=1 --validate=step in.spvasm",
            "fuzz in.spvasm -o=out.spv --steps 20 --seed 1 --target-env=vulkan1.1",
            f"{FUZZ} -o out.spv --validate final --timeout 1000",
            f"{FUZZ} -o out.spv --validate none --facts=in.facts",
        ]:
            with self.subTest(line):
                self.write("out.spv", "stale")
                self.succeed(line)
                self.assertEqual(self.outputs("out"), self.outputs("expected"))
        self.succeed("fuzz in.spvasm --seed 2 --steps 20 -o out.spv")
        self.assertNotEqual(self.read("out.spv"), self.read("expected.spv"))

    def test_threads_leave_the_bytes_alone(self):
        for jobs in (1, 3):
            self.succeed(f"fuzz in.spvasm -o {jobs}.spv --seed 1 --steps 40 --jobs {jobs}")
        self.assertEqual(self.outputs("1"), self.outputs("3"))

    def test_inexact_steps_replay_only_with_their_option(self):
        self.succeed("fuzz builtin:pbr_lighting -o v.spv --seed 1 --steps 60 --inexact "
                     "--only rewrite_instruction,rewrite_composite")
        self.succeed("replay v.transformations -o again.spv --strict")
        sequence = self.sequence("v")
        self.assertTrue(sequence["options"].pop("inexact"))
        self.write("exact.json", sequence)
        self.expect(1, "replay exact.json -o again.spv --strict", "is skipped")

    def test_drawn_seed_is_printed(self):
        result = self.succeed("fuzz in.spvasm --steps 5 -o drawn.spv --quiet")
        seed = re.search(r"--seed (\d+)", result.stderr)[1]
        self.succeed(f"fuzz in.spvasm --steps 5 -o out.spv --seed {seed}")
        self.assertEqual(self.outputs("out"), self.outputs("drawn"))

    def test_only_and_except(self):
        self.succeed(f"{FUZZ} -o out.spv --only split_block,add_load --only=add_atomic_rmw "
                     "--except split_block,add_load")
        self.assertEqual(kinds_of(self.sequence("out")), ["addAtomicRmw"] * 20)
        names = [kind["name"] for kind in self.report("kinds")["kinds"]]
        names.remove("add_variable")
        self.succeed(f"{FUZZ} -o out.spv --except " + ",".join(names))
        self.assertEqual(kinds_of(self.sequence("out")), ["addVariable"] * 20)

    def test_only_allowed_capabilities_are_added(self):
        self.succeed(f"{FUZZ} -o out.spvasm --allow-capability Int16 --allow-capability Linkage",
                     "Linkage is allowed, but will not be added")
        self.assertIn(b"OpCapability Int16", self.read("out.spvasm"))
        self.assertNotIn(b"Linkage", self.read("out.spvasm"))
        sequence = self.sequence("out")
        del sequence["options"]["allowedCapability"]
        self.write("edit.json", json.dumps(sequence))
        self.expect(1, "replay edit.json -o again.spv --strict", "add_capability")

    def test_stopping_early_gives_the_reason(self):
        words = words_of(self.assemble(SMALLEST, "m.spv"))
        self.write("full.spv", binary_of(words[:3] + [0x3FFFFF] + words[4:]))
        for arguments, reason in [
            ("m.spv --only add_dead_continue", "none of the enabled kinds finds a place"),
            ("m.spv --timeout 1e-9", "--timeout ran out"),
            ("full.spv", "id bound is close to the limit"),
        ]:
            with self.subTest(arguments):
                result = self.succeed(f"fuzz {arguments} -o out.spv --seed 1 --steps 9 --json",
                                      "stopped after 0 of 9 steps", reason)
                self.assertIn(reason, json.loads(result.stdout)["stoppedEarly"])
                self.assertEqual(self.read("out.spv"), self.read(arguments.split()[0]))

    def test_reporting(self):
        result = self.report(f"{FUZZ} -o out.spv")
        counts = result.pop("kinds")
        size = result.pop("instructions")
        self.assertEqual(result, {
            "output": "out.spv", "transformations": "out.transformations",
            "transformationsJson": "out.transformations_json", "targetEnv": "vulkan1.1",
            "steps": 20, "seedInstructions": 79, "seed": 1, "stoppedEarly": None})
        applied = [camel_case(name) for name in counts for _ in range(counts[name]["applied"])]
        self.assertCountEqual(applied, kinds_of(self.sequence("out")))
        plain = self.succeed(f"{FUZZ} -o out.spv")
        self.assertEqual((plain.stdout, plain.stderr),
                         (f"out.spv: 20 steps, {size} instructions from 79, for vulkan1.1\n", ""))
        quiet = self.succeed(f"{FUZZ} -o out.spv --quiet")
        self.assertEqual((quiet.stdout, quiet.stderr), ("", ""))


class Facts(ProgramTest):
    def facts_read_from(self, text, *messages):
        self.write("other.json", text)
        self.succeed(f"fuzz in.spvasm {UNCHANGED} --facts other.json", *messages)
        return self.sequence("out").get("fact", [])

    def test_option_replaces_the_file_beside_the_seed(self):
        for text in ["", " \n", "{}", '{"fact": []}']:
            self.assertEqual(self.facts_read_from(text), [])

    def test_forms_that_other_tools_write(self):
        text = """{"fact": [{"block_is_dead_fact": {"block_id": "7"}},
            {"constant_uniform_fact": {"constant_word": [-1], "uniform_buffer_element_descriptor":
                {"descriptor_set": 0, "binding": "1", "index": ["0"]}}},
            {"idEquationFact": {"lhsId": 6, "opcode": 128, "rhsId": [4, 4]}}]}"""
        facts = self.facts_read_from(text.encode("utf-8-sig"),
                                     "warning: other.json: fact[2]: idEquationFact is ignored")
        self.assertEqual(facts[:2], [
            {"blockIsDeadFact": {"blockId": 7}},
            {"constantUniformFact": {"constantWord": [0xFFFFFFFF],
                                     "uniformBufferElementDescriptor": {"binding": 1,
                                                                        "index": [0]}}}])

    def test_only_the_last_extension_is_replaced(self):
        self.write("in.comp.spvasm", TALLY)
        self.write("in.comp.facts", {"fact": [{"idIsIrrelevant": {"resultId": 6}}]})
        self.succeed(f"fuzz in.comp.spvasm {UNCHANGED}")
        self.assertEqual(self.sequence("out")["fact"], [{"idIsIrrelevant": {"resultId": 6}}])


class RejectedStep(ProgramTest):
    def test_is_named_and_saved(self):
        line = "fuzz in.spvasm --seed 1 --steps 100 --only add_variable,add_load,split_block"
        said = self.expect(3, f"{line} -o step.spv --quiet --jobs 1", "is not a logical pointer",
                           "step.transformations_json", program=FAULTY_PROGRAM).stderr
        kinds = kinds_of(self.sequence("step"))
        self.assertEqual(kinds.index("splitBlock"), len(kinds) - 1)
        self.assertIn(f"rejected step {len(kinds)} (split_block)", said)

        for how in ["--validate final", "--jobs 2", "--jobs 7", f"--jobs 2 --steps {len(kinds)}"]:
            other = self.expect(3, f"{line} -o other.spv {how}", program=FAULTY_PROGRAM)
            self.assertEqual(other.stderr.replace("other.", "step."), said)
            self.assertEqual(self.read("other.transformations"), self.read("step.transformations"))
        for saved in ["step.transformations", "step.transformations_json"]:
            again = self.expect(3, f"replay {saved} -o again.spv", program=FAULTY_PROGRAM)
            self.assertEqual(again.stderr.replace("again.", "step."), said)
        self.assertEqual(list(self.folder.glob("*.spv")), [])
        self.expect(0, "replay step.transformations -o out.spv --range -1", program=FAULTY_PROGRAM)
        self.expect(0, f"{line} -o out.spv --validate none", program=FAULTY_PROGRAM)


class Lists(ProgramTest):
    def test_kinds(self):
        names = [line.split()[0] for line in self.succeed("kinds").stdout.splitlines()]
        self.assertEqual(names, [kind["name"] for kind in self.report("kinds")["kinds"]])
        self.assertIn("add_atomic_rmw", names)
        self.assertIn("replace_id_with_synonym", names)

    def test_corpus_is_listed_and_written(self):
        seeds = {seed["name"]: seed for seed in self.report("corpus -o seeds")["seeds"]}
        self.assertGreaterEqual(len(seeds), 30)
        self.assertCountEqual(seeds, [path.stem for path in self.folder.glob("seeds/*.spv")])
        self.assertEqual(seeds["lowest_terms"]["version"], "1.3")
        self.assertEqual(seeds["lowest_terms"]["stages"], "GLCompute")
        self.succeed("fuzz seeds/lowest_terms.spv -o file.spv --seed 1 --steps 10")
        self.succeed("fuzz builtin:lowest_terms -o builtin.spv --seed 1 --steps 10")
        self.assertEqual(self.outputs("builtin"), self.outputs("file"))
        self.assertIn("fact", self.sequence("builtin"))

    def test_help_has_examples_that_work(self):
        self.assemble(SMALLEST, "shader.spv")
        overview = self.succeed("--help").stdout
        for command in ["fuzz", "replay", "kinds", "corpus"]:
            self.assertIn(f"\n  {command} ", overview)
            text = self.succeed(f"{command} --help").stdout
            self.assertTrue(text.startswith(f"Usage: spvmorph {command}"))
            self.succeed(text.split("Example:\n  spvmorph ")[1])
        self.assertRegex(self.succeed("--version").stdout, r"^spvmorph \d.*SPIRV-Tools")


if __name__ == "__main__":
    unittest.main()
