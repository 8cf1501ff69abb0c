"""Runs the fuzzers in $OUT, and the toys and the program in $SPVMORPH_BUILD."""

import configparser
import os
import re
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

BUILD = Path(os.environ["SPVMORPH_BUILD"]).resolve()
OUT = Path(os.environ["OUT"]).resolve()
TOYS = BUILD / "tests" / "fuzzers"
TALLY = Path(__file__).resolve().parent.parent / "compatibility" / "tally.spvasm"
FAULTY = "toy_with_faulty_engine"

# Its constant sets off the toy's fault "donated".
MARKED_DONOR = b"""OpCapability Shader OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid %signature = OpTypeFunction %void %int = OpTypeInt 32 0
%pointer = OpTypePointer Private %int %word = OpVariable %pointer Private
%mark = OpConstant %int 0x5EED1234 %main = OpFunction %void None %signature %entry = OpLabel
%old = OpLoad %int %word %new = OpBitwiseXor %int %old %mark OpStore %word %new
OpReturn OpFunctionEnd"""

SIGNATURES = {
    "assertion": r"assertion `fault != \"assertion\"' failed at toy_consumer.cpp:\d+"
                 r" in commit_fault",
    "abort": r"SIGABRT in commit_fault( \S+:\d+)? < spvmorph_test",
    "exception": r"uncaught std::out_of_range in commit_fault( \S+:\d+)? < spvmorph_test",
    "segfault": r"SIGSEGV in write_to( \S+:\d+)? < commit_fault < spvmorph_test",
    "wild-call": r"SIGSEGV",
    "recursion": r"SIGSEGV in recursion of descend",
    "trap": r"SIG(ILL|TRAP) in commit_fault( \S+:\d+)? < spvmorph_test",
    "message": r"cannot lower ID",
    "invalid": r"invalid output: \w.*",
    "wrong": r"wrong result",
}


def signature_in(log):
    return re.search(r"signature is on the next line\n(.*)", log)[1]


class FuzzerTest(unittest.TestCase):
    """The folder starts with a corpus of one small seed, and a variant of it on which toys fail."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.spvmorph("fuzz", TALLY, "--steps", "0", "--seed", "0", "-o", "seed.spv")
        self.spvmorph("fuzz", TALLY, "--steps", "20", "--seed", "1", "-o", "variant.spv")
        self.seed_size = (self.folder / "seed.spv").stat().st_size
        self.write("corpus/seed", (self.folder / "seed.transformations").read_bytes())

    def write(self, name, contents):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(contents)

    def files(self, pattern):
        return sorted(self.folder.glob(pattern))

    def spvmorph(self, *arguments):
        subprocess.run([BUILD / "spvmorph", arguments[0], "--quiet", *arguments[1:]],
                       cwd=self.folder, check=True)

    def fuzz(self, *arguments, program="toy", fault="", fails=False, **variables):
        """Returns the log. Without a symbolizer, a crash takes far less time."""
        environment = {"PATH": os.environ["PATH"], "TMPDIR": str(self.folder), "TOY_FAULT": fault,
                       "TOY_WORDS": str(self.seed_size // 4), "ASAN_OPTIONS": "symbolize=0",
                       "UBSAN_OPTIONS": "symbolize=0", **variables}
        done = subprocess.run([TOYS / program, "-seed=1", *arguments], cwd=self.folder,
                              env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              text=True, errors="replace", timeout=600)
        self.assertEqual(done.returncode != 0, fails, done.stdout)
        return done.stdout


class CorpusTest(FuzzerTest):
    def test_empty_or_junk_corpus_grows_from_built_in_seeds(self):
        self.write("junk/text", b"no module")
        (self.folder / "empty").mkdir()
        for corpus in ("empty", "junk"):
            self.assertIn("lim: 262144", self.fuzz(corpus, "-runs=10"))
            largest = max(self.files(f"{corpus}/*"), key=lambda path: path.stat().st_size)
            self.spvmorph("replay", largest, "-o", "out.spv")

    def test_ignored_inputs_are_explained_once_for_each_reason(self):
        self.write("cut.spv", (self.folder / "variant.spv").read_bytes()[:-4])
        log = self.fuzz("variant.transformations_json", "seed.transformations_json", "cut.spv",
                        fault="abort")
        reasons = re.findall(r"warning: ignoring an input of \d+ bytes.*?: (\w+)", log)
        self.assertEqual(reasons, ["neither", "truncated"])
        (self.folder / "empty").mkdir()
        self.assertNotIn("warning: ignoring", self.fuzz("empty", "-runs=10"))

    def test_mutator_takes_code_from_the_users_donors(self):
        self.write("donors/marked.spvasm", MARKED_DONOR)
        self.write("donors/notes", b"no module")
        log = self.fuzz("corpus", "-runs=1000", fault="donated", fails=True,
                        SPVMORPH_DONORS="donors")
        self.assertIn("warning: skipping the donor donors/notes: ", log)
        (artifact,) = self.files("crash-*")
        self.assertIn("SIGABRT", signature_in(self.fuzz(artifact, fault="donated", fails=True)))

    def test_a_harness_gets_recipes_of_its_words_and_an_artifact_keeps_its_own(self):
        log = self.fuzz("corpus", "-runs=200", fault="recipe", fails=True)
        self.assertEqual(signature_in(log), "unrolling came first")
        (artifact,) = self.files("crash-*")
        self.assertIn("unrolling came first", self.fuzz(artifact, fails=True))
        self.spvmorph("replay", artifact, "-o", "again.spv")
        self.assertIn('"--unroll"', (self.folder / "again.transformations_json").read_text())

    def test_the_entropic_schedule_is_off_unless_it_is_asked_for(self):
        self.assertNotIn("entropic power schedule", self.fuzz("-runs=0"))
        self.assertIn("entropic power schedule", self.fuzz("-runs=0", "-entropic=1"))

    def test_users_max_len_holds(self):
        limit = self.files("corpus/*")[0].stat().st_size + 300
        self.assertIn(f"lim: {limit} ", self.fuzz("corpus", "-runs=50", f"-max_len={limit}"))

    def test_plain_module_reaches_the_consumer(self):
        self.fuzz("variant.spv", fault="message", fails=True)

    def write_large_sequence(self):
        padding = "".join(f'OpSourceExtension "{letter * 60000}"\n' for letter in "abcde")
        module = re.sub(r"(?m)^(?=\s*Op(Name|Decorate|MemberDecorate))", padding,
                        TALLY.read_text(), count=1)
        self.write("large.spvasm", module.encode())
        self.spvmorph("fuzz", "large.spvasm", "--steps", "0", "--seed", "0", "-o", "large.spv")
        return (self.folder / "large.transformations").read_bytes()

    def test_large_input_is_run_whole(self):
        self.write_large_sequence()
        self.fuzz("large.transformations", fault="message", fails=True)

    def test_large_input_is_merged_whole(self):
        large = self.write_large_sequence()
        self.write("large/input", large)
        self.write("large/junk", b"no module")
        for merge in ("merge", "set_cover_merge"):
            with self.subTest(merge):
                (self.folder / merge).mkdir()
                self.fuzz(f"-{merge}=1", merge, "large")
                self.assertTrue(large in [path.read_bytes() for path in self.files(f"{merge}/*")])

    def test_merge_keeps_what_adds_coverage(self):
        self.write("corpus/junk", b"no module")
        self.write("corpus/other-junk", b"none either")
        (self.folder / "merged").mkdir()
        self.fuzz("-merge=1", "merged", "corpus")
        kept = [path.read_bytes() for path in self.files("merged/*")]
        self.assertIn((self.folder / "corpus/seed").read_bytes(), kept)
        self.assertLess(len(kept), 3)

    def test_artifact_can_be_minimized_replayed_and_shrunk(self):
        self.fuzz("corpus", "-runs=1000", fault="abort", fails=True)
        (artifact,) = self.files("crash-*")
        self.fuzz(artifact, fault="abort", fails=True)
        self.spvmorph("replay", artifact, "-o", "again.spv")
        self.spvmorph("shrink", artifact, "-o", "small.spv", "--", "sh", "-c",
                      f'test $(wc -c <"$1") -gt {self.seed_size}', "sh")
        self.fuzz("small.transformations", fault="abort", fails=True)

        self.fuzz("-minimize_crash=1", "-runs=100", "-exact_artifact_path=least",
                  "variant.transformations", fault="abort")
        self.assertLess((self.folder / "least").stat().st_size,
                        (self.folder / "variant.transformations").stat().st_size)
        self.fuzz("least", fault="abort", fails=True)

    def test_fork_reports_a_crash(self):
        log = self.fuzz("corpus", "-fork=2", "-runs=1000", fault="assertion", fails=True)
        self.assertRegex(signature_in(log), SIGNATURES["assertion"])
        self.assertTrue(self.files("crash-*"))


class SuppressionTest(FuzzerTest):
    def test_a_crash_that_locks_the_heap_ends_the_run_and_keeps_its_input(self):
        log = self.fuzz("variant.transformations", fault="in-malloc", fails=True,
                        SPVMORPH_KEEP_GOING="failures")
        self.assertEqual(signature_in(log), "crash in the allocator")
        (artifact,) = self.files("crash-*")
        self.assertEqual(artifact.read_bytes(),
                         (self.folder / "variant.transformations").read_bytes())

    def test_each_failure_prints_the_line_that_suppresses_it(self):
        for fault, expected in SIGNATURES.items():
            with self.subTest(fault):
                self.write("known", b"# nothing\n\n  \nanother failure\n")
                settings = {"fault": fault, "SPVMORPH_SUPPRESS": "known"}
                log = self.fuzz("variant.transformations", fails=True, **settings)
                signature = signature_in(log)
                self.assertRegex(signature, f"^{expected}$")
                self.assertRegex(log, r"ERROR: (libFuzzer|\w+Sanitizer)")
                self.write("known", f"\ufeff{signature} \r\n# a comment\r\n".encode())
                log = self.fuzz("variant.transformations", "-runs=3", **settings)
                self.assertEqual(log.count("suppressed: "), 1, log)

    def test_part_of_a_signature_suppresses_only_its_failures(self):
        self.write("known", b"out_of_range\nassertion\nSIGABRT")
        log = self.fuzz("corpus", "-runs=1000", fault="mixture", fails=True,
                        SPVMORPH_SUPPRESS="known")
        self.assertRegex(signature_in(log), SIGNATURES["segfault"])

    def test_bad_settings_are_named(self):
        self.write("binary", b"a\0\0\0b")
        for name, value in [("SPVMORPH_SUPPRESS", "missing"), ("SPVMORPH_SUPPRESS", "corpus"),
                            ("SPVMORPH_SUPPRESS", "binary"), ("SPVMORPH_KEEP_GOING", "binary"),
                            ("SPVMORPH_KEEP_GOING", "a/b"), ("SPVMORPH_REPEAT", "seed.spv"),
                            ("SPVMORPH_DONORS", "missing")]:
            log = self.fuzz("-runs=1", fails=True, **{name: value})
            self.assertIn(f"error: {name}: {value}", log)

    def test_keep_going_saves_one_input_for_each_signature(self):
        for folder, *flags in (["alone"], ["forked", "-fork=2"]):
            self.fuzz("corpus", "-runs=100", *flags, fault="mixture", SPVMORPH_KEEP_GOING=folder)
            notes = self.files(f"{folder}/*.txt")
            self.assertEqual(len(notes), 4, [note.read_text() for note in notes])
            for note in notes:
                log = self.fuzz(note.with_suffix(""), fault="mixture", fails=True)
                self.assertEqual(note.read_text(), signature_in(log) + "\n")

    def test_mutation_steers_round_a_failure_that_the_run_goes_on_after(self):
        log = self.fuzz("corpus", "-runs=1000", fault="recipe", SPVMORPH_KEEP_GOING="kept")
        # With steering, 150 to 200 of the runs fail, and without it 300 to 750.
        self.assertIn(log.count("toy: cannot unroll"), range(10, 280))

    def test_guard_serves_a_harness_on_bytes(self):
        for fault in ("abort", "segfault", "leak"):
            self.write(f"bytes/{fault}", fault.encode())
        log = self.fuzz("bytes", "-runs=0", program="toy_on_bytes", SPVMORPH_KEEP_GOING="kept")
        self.assertNotIn("CustomMutator", log)
        self.assertEqual({note.with_suffix("").read_text() for note in self.files("kept/*.txt")},
                         {"abort", "segfault", "leak"})

    def test_address_sanitizer_report_is_named_but_ends_the_run(self):
        log = self.fuzz("variant.transformations", program=FAULTY, fault="overflow", fails=True,
                        SPVMORPH_KEEP_GOING="kept")
        self.assertIn("AddressSanitizer: heap-buffer-overflow", signature_in(log))
        self.assertIn("cannot be suppressed", log)

    def test_leaks_after_a_jump_are_not_reported(self):
        self.fuzz("corpus", "-runs=20", program=FAULTY, fault="leak", SPVMORPH_KEEP_GOING="kept")
        self.assertTrue(self.files("kept/*.txt"))


class OwnFaultTest(FuzzerTest):
    def test_crash_in_the_mutator_can_be_repeated(self):
        for fault in ("abort", "overflow", "crossover"):
            with self.subTest(fault):
                log = self.fuzz("corpus", "-runs=1000", f"-artifact_prefix={fault}-",
                                program=FAULTY, fails=True, ENGINE_FAULT=fault,
                                SPVMORPH_KEEP_GOING="kept")
                self.assertIn("a fault of spvmorph", log)
                (saved,) = self.files(f"{fault}-spvmorph-fault-*.mutation")
                settings = {"program": FAULTY, "SPVMORPH_REPEAT": saved.name}
                log = self.fuzz(fails=True, ENGINE_FAULT=fault, **settings)
                self.assertIn("a fault of spvmorph", log)
                self.assertIn("did not fail", self.fuzz(**settings))

    def test_rejected_sample_is_saved_once_and_fuzzing_goes_on(self):
        log = self.fuzz("corpus", "-runs=50", "-artifact_prefix=own-", program=FAULTY,
                        ENGINE_FAULT="invalid")
        self.assertEqual(log.count("invalid variant: planted rejection of N words"), 1, log)
        (saved,) = self.files("own-spvmorph-fault-*.transformations")
        self.spvmorph("replay", saved, "-o", "out.spv")
        self.assertEqual((self.folder / "out.spv").stat().st_size % 16, 0)

    def test_consumer_is_not_blamed_for_a_wrong_variant(self):
        for fault in ("wrong", "invalid"):
            log = self.fuzz("variant.transformations", program=FAULTY, fault=fault,
                            ENGINE_FAULT="wrong")
            self.assertIn("wrong variant: planted difference", log)
        self.assertEqual(len(self.files("spvmorph-fault-*.transformations")), 1)


class ReadyHarnessTest(FuzzerTest):
    def test_each_passes_on_its_seed_corpus_and_gives_no_coverage_itself(self):
        for name in ("spirv_opt_fuzzer", "spirv_val_fuzzer", "spirv_cross_fuzzer"):
            with self.subTest(name):
                options = configparser.ConfigParser()
                options.read(OUT / f"{name}.options")
                flags = [f"-{key}={value}" for key, value in options["libfuzzer"].items()]
                with zipfile.ZipFile(OUT / f"{name}_seed_corpus.zip") as seeds:
                    seeds.extractall(self.folder / name)
                self.assertGreater(len(self.files(f"{name}/*.transformations")), 40)
                log = self.fuzz(name, "-runs=0", *flags, program=OUT / name)
                # The system's libraries are not instrumented, although the flags ask for coverage.
                self.assertNotIn("8-bit counters", log)
        self.assertIn("8-bit counters", self.fuzz("-runs=0"))

    def test_shared_libraries_come_along(self):
        libraries = subprocess.check_output(["ldd", OUT / "spirv_opt_fuzzer"], text=True)
        self.assertIn(f"{OUT}/lib/libprotobuf-c.so", libraries)
        self.assertIn(f"{OUT}/lib/libelf.so", libraries)


if __name__ == "__main__":
    unittest.main()
