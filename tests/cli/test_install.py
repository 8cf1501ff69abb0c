"""The installed library, as another project uses it after the prefix has been moved."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, ProgramTest

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "examples"
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))
COMPILER = CACHE["CMAKE_C_COMPILER"]
SPIRV_TOOLS = CACHE["SPIRV_TOOLS_LIBRARY"]
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

# Reads a module from stdin, and writes its variant's sequence to stdout.
EVERY_OPTION = r"""
#include <spvmorph.h>
#include <stdio.h>

int main(int argc, char **argv) {
  static char module[1 << 16];
  const char *const only[] = {"add_store", "add_atomic_rmw", "add_load", "add_dead_block", NULL};
  const char *const except[] = {"add_load", NULL};
  const char *const flags[] = {"scalar-block-layout", NULL};
  const char *const capabilities[] = {"Int64", NULL};
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.seed = 12345678901;
  options.steps = 30;
  options.target_env = "vulkan1.2";
  options.validator_flags = flags;
  options.facts = argv[argc - 1];
  options.only = only;
  options.except = except;
  options.allowed_capabilities = capabilities;
  options.has_scratch_buffer = 1;
  options.scratch_set = 2;
  options.scratch_binding = 7;
  options.inexact = 1;
  size_t size = fread(module, 1, sizeof module, stdin);
  SpvmorphVariant *variant = spvmorph_fuzz(module, size, &options, NULL);
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  fwrite(sequence, 1, size, stdout);
  spvmorph_free(variant);
  return 0;
}
"""

# The same, with the modules named by its arguments as donors. "builtin:" is as for --donors.
WITH_DONORS = r"""
#include <spvmorph.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
  static char module[1 << 16];
  const char *const only[] = {"donate_function", NULL};
  SpvmorphDonors *donors = spvmorph_donors_create();
  while (--argc) {
    FILE *file = strcmp(argv[argc], "builtin:") ? fopen(argv[argc], "rb") : NULL;
    if (file ? !spvmorph_donors_add(donors, module, fread(module, 1, sizeof module, file), NULL)
             : !spvmorph_donors_add_builtin(donors, NULL)) return 1;
    if (file) fclose(file);
  }
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.steps = 8;
  options.only = only;
  options.donors = donors;
  size_t size = fread(module, 1, sizeof module, stdin);
  SpvmorphVariant *variant = spvmorph_fuzz(module, size, &options, NULL);
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  fwrite(sequence, 1, size, stdout);
  spvmorph_free(variant);
  spvmorph_donors_free(donors);
  return 0;
}
"""

# Another SPIRV-Tools, and names that the engine uses inside.
IMPOSTORS = "#include <stdlib.h>\n" + "".join(
    f"void {name}(void) {{ abort(); }}\n"
    for name in ("spvContextCreate", "spvValidateWithOptions", "spvTextToBinaryWithOptions",
                 "allocate", "generate", "shrink"))


def run(*command, status=0, **options):
    """Returns all that it printed."""
    result = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, timeout=600, check=False, **options)
    output = result.stdout.decode("latin-1")
    if result.returncode != status:
        raise AssertionError(f"{command} exited with {result.returncode}:\n{output[-4000:]}")
    return output


def names_in(path, *flags):
    rows = (line.split() for line in run("nm", "-P", *flags, path).splitlines())
    return {row[0] for row in rows if len(row) > 1}


class InstallTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        first, cls.prefix = Path(folder.name, "first"), Path(folder.name, "moved")
        run("cmake", "--install", BUILD, "--prefix", first)
        first.rename(cls.prefix)
        (cls.archive,) = cls.prefix.rglob("libspvmorph.a")
        paths = [str(cls.archive.parent / "pkgconfig"), os.environ.get("PKG_CONFIG_PATH", "")]
        cls.flags = run("pkg-config", "--cflags", "--libs", "spvmorph",
                        env={**os.environ, "PKG_CONFIG_PATH": ":".join(paths)}).split()

    def run_here(self, *command, **options):
        return run(*command, cwd=self.folder, **options)

    def need_libfuzzer(self):
        self.write("probe.c", "int LLVMFuzzerTestOneInput(void) { return 0; }")
        try:
            self.run_here("clang", "-fsanitize=fuzzer,address", "probe.c")
        except (AssertionError, FileNotFoundError):
            self.skipTest("clang or its libFuzzer runtime is missing")

    def need_private_spirv_tools(self):
        if not SPIRV_TOOLS.endswith(".a"):
            self.skipTest("SPIRV-Tools is a shared library")

    def build_examples(self, *options):
        self.run_here("cmake", "-S", EXAMPLES, "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                      *options)
        self.run_here("cmake", "--build", "build")

    def check_find_and_shrink(self, program):
        output = self.run_here(program, "in.spvasm", "small.transformations")
        self.assertRegex(output, r"fails, with 100 steps\nsteps after shrinking: [123]\n")
        self.succeed("replay small.transformations -o again.spvasm --strict")
        self.assertIn(b"OpAtomicStore", self.read("again.spvasm"))
        return re.search(r"seed (\d+)", output)[1]

    def test_a_c_project_finds_the_package_and_shrinks_as_the_program_does(self):
        self.build_examples(f"-DCMAKE_C_COMPILER={COMPILER}")
        seed = self.check_find_and_shrink("build/find_and_shrink")
        (self.folder / "in.facts").unlink()
        self.write("test.sh", 'spirv-dis "$1" | grep -q OpAtomicStore')
        self.succeed(f"fuzz in.spvasm -o big.spv --seed {seed}")
        self.succeed("shrink big.transformations -o theirs.spv -- sh test.sh")
        self.assertEqual(self.read("small.transformations"), self.read("theirs.transformations"))

    def test_every_option_gives_the_programs_bytes_from_c99_and_cpp(self):
        self.succeed("fuzz in.spvasm -o out.spv --seed 12345678901 --steps 30 --target-env "
                     "vulkan1.2 --scalar-block-layout --except add_load --allow-capability Int64 "
                     "--only add_store,add_atomic_rmw,add_load,add_dead_block --scratch-buffer 2:7 "
                     "--inexact")
        for compiler, source, standard in ((COMPILER, "main.c", "c99"),
                                           (CACHE["CMAKE_CXX_COMPILER"], "main.cc", "c++11")):
            self.write(source, EVERY_OPTION)
            self.run_here(compiler, f"-std={standard}", *STRICT, source, *self.flags)
            output = self.run_here("./a.out", self.read("in.facts").decode(),
                                   input=self.read("in.spvasm"))
            self.assertEqual(output.encode("latin-1"), self.read("out.transformations"))

    def test_donors_in_any_order_give_the_programs_bytes(self):
        (self.folder / "in.facts").unlink()
        self.write("main.c", WITH_DONORS)
        self.run_here(COMPILER, *STRICT, "main.c", *self.flags)
        self.write("walk.spvasm", (SOURCE / "corpus/assembly/grid_walk.spvasm").read_text())
        self.succeed("fuzz builtin:ray_march -o march.spv --seed 0 --steps 0")
        for donors in (["in.spvasm", "walk.spvasm", "march.spv"], ["builtin:", "in.spvasm"]):
            self.succeed("fuzz in.spvasm -o out.spv --seed 0 --steps 8 --only donate_function " +
                         " ".join(f"--donors {donor}" for donor in donors))
            self.assertEqual(len(self.sequence("out")["transformation"]), 8)
            output = self.run_here("./a.out", *donors, input=self.read("in.spvasm"))
            self.assertEqual(output.encode("latin-1"), self.read("out.transformations"))

    def test_exported_names_are_prefixed_and_cover_the_header(self):
        # Sanitizers add names of their own, and a fuzzer defines one of their hooks.
        names = {name for name in names_in(self.archive, "-g", "--defined-only")
                 if not re.match(r"_+(odr_)?asan|__lsan_is_turned_off$", name)}
        self.assertEqual([name for name in names
                          if not re.match(r"spvmorph_[a-z]|LLVMFuzzer", name)], [])
        header = (self.prefix / "include" / "spvmorph.h").read_text()
        self.assertEqual(set(re.findall(r"(spvmorph_\w+)\(", header)) - names,
                         {"spvmorph_test", "spvmorph_recipe_words"})

    def test_it_links_into_a_shared_library(self):
        self.run_here(COMPILER, "-shared", "-fPIC", EXAMPLES / "find_and_shrink.c", *self.flags,
                      "-Wl,-z,text", "-o", "shared.so")
        self.assertIn("spvmorph_fuzz", names_in(self.folder / "shared.so", "--defined-only"))

    def test_it_never_calls_the_users_spirv_tools(self):
        self.need_private_spirv_tools()
        self.assertEqual([name for name in names_in(self.archive, "-u")
                          if re.search(r"^spv[A-Z]|spvtools", name)], [])
        self.write("impostors.c", IMPOSTORS)
        self.run_here(COMPILER, EXAMPLES / "find_and_shrink.c", "impostors.c", *self.flags)
        self.check_find_and_shrink("./a.out")

    def test_a_whole_spirv_tools_links_beside_it(self):
        self.need_private_spirv_tools()
        # The linker would keep only one of two section groups with the same name.
        groups = run("readelf", "--section-groups", self.archive)
        self.assertNotIn("spvtools", groups)
        self.run_here(COMPILER, EXAMPLES / "find_and_shrink.c", "-Wl,--whole-archive", SPIRV_TOOLS,
                      "-Wl,--no-whole-archive", *self.flags)
        self.check_find_and_shrink("./a.out")

    def test_the_example_fuzzer_runs_from_an_empty_corpus(self):
        self.need_libfuzzer()
        self.build_examples("-DCMAKE_C_COMPILER=clang", "-DBUILD_FUZZER=ON")
        (self.folder / "corpus").mkdir()
        output = self.run_here("build/strip_fuzzer", "corpus", "-runs=60", "-seed=1")
        self.assertIn("Done 60 runs", output)
        self.assertTrue(any((self.folder / "corpus").iterdir()))

    def test_the_example_fuzzer_finds_a_planted_bug_that_replays(self):
        self.need_libfuzzer()
        source = (EXAMPLES / "strip_fuzzer.c").read_text()
        self.write("faulty.c", source.replace("OP_MEMBER_NAME = 6", "OP_MEMBER_NAME = 62"))
        self.run_here("clang", "-fsanitize=fuzzer,address", "faulty.c", *self.flags)
        self.run_here("./a.out", "-runs=200", "-seed=1", "-error_exitcode=77",
                      "-exact_artifact_path=found.transformations", status=77)
        self.succeed("replay found.transformations -o again.spv --strict")

    def test_compiler_flags_give_the_engine_sanitizers_but_no_coverage(self):
        self.need_libfuzzer()
        if not shutil.which("clang++"):
            self.skipTest("clang++ is missing")
        flags = "-fsanitize=address -fsanitize=fuzzer-no-link -fsanitize-coverage=trace-div"
        environment = {**os.environ, "CC": "clang", "CXX": "clang++", "CFLAGS": flags,
                       "CXXFLAGS": flags}
        for covers in (False, True):
            self.run_here("cmake", "-S", SOURCE, "-B", "build", "-DCMAKE_BUILD_TYPE=Debug",
                          f"-DSPVMORPH_COVER_ENGINE={covers}", env=environment)
            self.run_here("cmake", "--build", "build", "--target", "spvmorph_base")
            needed = " ".join(names_in(self.folder / "build" / "libspvmorph_base.a", "-u"))
            self.assertIn("__asan_init", needed)
            self.assertEqual("__sanitizer_cov" in needed, covers)


if __name__ == "__main__":
    unittest.main()
