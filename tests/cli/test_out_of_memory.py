"""Running out of memory, in our own code and in the libraries."""

import os
import resource
import unittest

from harness import FAULTY_PROGRAM, PROGRAM, SMALLEST, ProgramTest

MIB = 1 << 20


class OutOfMemory(ProgramTest):
    def limited(self, line, size):
        return self.launch(
            line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size)))

    def test_each_allocator_ends_with_a_message(self):
        if b"__asan_init" in PROGRAM.read_bytes():
            self.skipTest("a sanitizer needs far more address space")
        least = next(size for size in range(16 * MIB, 2048 * MIB, 8 * MIB)
                     if self.limited("inspect in.spvasm", size).returncode == 0)
        self.write("big.spv", b"")
        os.truncate(self.folder / "big.spv", 200 * MIB)
        self.write("many.facts", '{"fact": [' + "{}," * 2_000_000 + "{}]}")
        self.write("many.transformations", b"\x10\x02" + b"\x0a\x00" * 8_000_000)
        undefined = "".join(f"%{100 + i} = OpUndef %5\n" for i in range(400_000))
        self.write("long.spvasm", SMALLEST.replace("%3 = ", f"%5 = OpTypeBool\n{undefined}%3 = "))
        before = set(os.listdir(self.folder))
        for line in ("inspect big.spv", "fuzz in.spvasm -o v.spv --facts many.facts",
                     "replay many.transformations -o v.spv", "normalize long.spvasm -o v.spv"):
            with self.subTest(line):
                result = self.limited(line, least + 16 * MIB)
                self.assertEqual((result.returncode, result.stderr),
                                 (2, "spvmorph: error: out of memory\n"))
                self.assertEqual(set(os.listdir(self.folder)), before)

    def test_a_campaign_names_it_as_the_end_of_a_task(self):
        result = self.launch(["campaign", "c", "--corpus", "in.spvasm", "--target", "cp {in} {out}",
                              "--variants", "1", "--only", "split_block", "--json"],
                             program=FAULTY_PROGRAM, env={**os.environ, "SPVMORPH_FAULT": "memory"})
        self.assertIn("out of memory while generating", result.stdout + result.stderr)


if __name__ == "__main__":
    unittest.main()
