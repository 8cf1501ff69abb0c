"""Inputs at and past the stated limits, under caps on memory and processor time."""

import re
import resource
import unittest

import extremes
from harness import BUILD, ProgramTest

FUZZ = "fuzz big -o out.spv --seed 1 --steps 20 --validate final"
# A sanitizer reserves terabytes of addresses, and has a cap of its own.
SANITIZED = re.search("^SPVMORPH_SANITIZE:BOOL=ON", (BUILD / "CMakeCache.txt").read_text(), re.M)
MEGABYTES = 400


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (MEGABYTES << 20, MEGABYTES << 20))


CAPPED = {"preexec_fn": cap, "env": {"ASAN_OPTIONS": f"hard_rss_limit_mb={MEGABYTES}"}}


class Limits(ProgramTest):
    def assert_refused(self, contents, message, line=FUZZ):
        self.write("big", contents)
        self.refuse(line, "error: big: ", message, **CAPPED)

    def assert_fuzzed(self, contents):
        self.write("big", contents)
        self.assertIn("20 steps", self.expect(0, FUZZ, **CAPPED).stdout)

    def test_file_size(self):
        with open(self.folder / "big", "wb") as file:
            file.truncate(1 << 40)
        for line in (FUZZ, "replay big -o out.spv", "run in.spvasm --facts big",
                     "run in.spvasm --inputs big"):
            self.expect(2, line, "big: the file is larger than the limit of 256 MiB", **CAPPED)

    def test_id_bound(self):
        self.assert_fuzzed(extremes.module(0x3F0000))
        self.assert_fuzzed(extremes.with_highest_id(0x3F0000))
        for bound in (0x400000, 0xFFFFFFFF):
            message = f"the id bound {bound} is above the limit of 4194303"
            self.assert_refused(extremes.module(bound), message)
            self.assert_refused(extremes.with_highest_id(bound - 1), message)
        self.assert_refused("%4000000000 = OpTypeVoid", "is above the limit of 4194303")

    def test_types(self):
        # The pointer to the outermost array is a level too.
        self.assert_fuzzed(extremes.nested_types(1022))
        for depth in (1023, 200000):
            self.assert_refused(extremes.nested_types(depth), "deeper than the limit of 1023")
        self.assert_fuzzed(extremes.nested_types(12, extremes.TYPE_STRUCT))
        self.assert_refused(extremes.nested_types(100, extremes.TYPE_STRUCT), "limit of 1000000")

    def test_control_flow(self):
        self.assert_fuzzed(extremes.selections(1100, nested=False))
        self.assert_fuzzed(extremes.selections(50, nested=True))
        for depth in (1024, 30000):
            self.assert_refused(extremes.selections(depth, nested=True),
                                "the block %2055 is nested deeper than the limit of 1023")

    def test_calls_that_double_at_each_level(self):
        self.assert_fuzzed(extremes.call_chain(60, calls=2))

    def test_json(self):
        for line in ("replay big -o out.spv", "run in.spvasm --facts big",
                     "run in.spvasm --inputs big"):
            self.assert_refused('{"fact": ' + "[" * 1000000, "line 1", line)

    def test_steps(self):
        count, message = 10000001, "more steps than the limit of 10000000"
        self.refuse(f"fuzz in.spvasm -o out.spv --steps {count}", "from 0 to 10000000")
        self.assert_refused(b"\x10\x01" + b"\x32\x00" * count, message, "replay big -o out.spv")
        self.assert_refused('{"transformation": [' + "{}," * count, message,
                            "replay big -o out.spv")


if __name__ == "__main__":
    unittest.main()
