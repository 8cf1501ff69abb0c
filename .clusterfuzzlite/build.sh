#!/usr/bin/env bash
# ClusterFuzzLite runs this at the top of the checkout, with the compilers and flags set.
set -euo pipefail

# The engine's own SPIRV-Tools is the system's, which is built on libstdc++.
export CXXFLAGS=${CXXFLAGS//-stdlib=libc++/-stdlib=libstdc++}

scripts/build-fuzzers
scripts/build-fuzzers --self
