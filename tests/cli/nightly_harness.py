"""An optimizer with spirv-opt's command line and planted bugs, and shaders that set them off."""

import json
import subprocess
from pathlib import Path

from campaign_harness import CampaignTest

OPTIMIZER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static unsigned words[1 << 18], count;
#define EACH(opcode) \
  for (unsigned *at = words + 5; at < words + count; at += *at >> 16) if ((*at & 0xFFFF) == opcode)
#ifdef PADDING
int unrelated(int x) { for (int i = 0; i < x; i++) x += puts("an unrelated edit"); return x; }
#line 100
#endif
static void swap(unsigned *at) { unsigned a = at[3]; at[3] = at[4]; at[4] = a; }
static void commute(void) { EACH(177) { *at -= 4; swap(at); } }  /* a < b becomes b > a. */
static void fold(void) { EACH(173) if (FOLD) *(volatile int *)0 = 1; }
static void retype(void) { EACH(132) if (RETYPE) at[1] = at[2]; }
static void walk(void) { EACH(132) if (at[1] == at[2]) abort(); EACH(197) while (HANG) {} }
static void order(void) { EACH(130) if (ORDER) swap(at); EACH(199) while (HANG) {} }
static void lower(void) {
  int is_fragment = 0;
  EACH(15) is_fragment = at[1] == 4;
  EACH(198) if (LOWER) {
    puts(is_fragment ? "internal error: no colour register" : "internal error: bad lane mask");
    exit(1);
  }
  EACH(200) if (NOVEL) *(volatile char *)8 = at[1] * 3;
}
static const struct { const char *name; void (*run)(void); } passes[] = {
    {"--commute", commute}, {"--fold", fold}, {"--retype", retype}, {"--walk", walk},
    {"--order", order}, {"--lower", lower}, {"-O", commute}, {"-O", fold}};
int main(int argc, char **argv) {
  if (!strcmp(argv[1], "--version")) return puts(VERSION) < 0;
  if (!strcmp(argv[1], "--help")) {
    printf("Options:\n  -O\n\t\tcommute\n\t\tfold");
    for (int i = 0; i < PASSES; i++) printf("\n  %s", passes[i].name);
    return puts("\n  -Os\n  --help\n") < 0;
  }
  count = fread(words, 4, 1 << 18, fopen(argv[argc - 3], "rb"));
  for (int i = 1; i < argc - 3; i++) {
    for (int j = 0; j < 8; j++) if (!strcmp(argv[i], passes[j].name)) passes[j].run();
  }
  return fwrite(words, 4, count, fopen(argv[argc - 1], "wb")) != count;
}
"""
ALL_PASSES = "--commute --fold --retype --walk --order --lower"

SHADER = """OpCapability Shader
OpMemoryModel Logical GLSL450
{entry}
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%five = OpConstant %int 5
%block = OpTypeStruct %int
%to_block = OpTypePointer Uniform %block
%to_int = OpTypePointer Uniform %int
%buffer = OpVariable %to_block Uniform
%main = OpFunction %void None %function
%entry = OpLabel
%at = OpAccessChain %to_int %buffer %zero
%x = OpLoad %int %at
{code}
OpReturn
OpFunctionEnd
"""
COMPUTE = 'OpEntryPoint GLCompute %main "main"\nOpExecutionMode %main LocalSize 1 1 1'
FRAGMENT = 'OpEntryPoint Fragment %main "main"\nOpExecutionMode %main OriginUpperLeft'
SEEDS = {
    "plain": (COMPUTE, "OpStore %at %five"),
    "less": (COMPUTE, "%y = OpSLessThan %bool %x %five"),
    "product": (COMPUTE, "%y = OpIMul %int %x %five\nOpStore %at %y"),
    "difference": (COMPUTE, "%y = OpISub %int %x %five\nOpStore %at %y"),
    "xor": (COMPUTE, "%y = OpBitwiseXor %int %x %five\nOpStore %at %y"),
    "xor_fragment": (FRAGMENT, "%y = OpBitwiseXor %int %x %five"),
    "or": (COMPUTE, "%y = OpBitwiseOr %int %x %five"),
    "and": (COMPUTE, "%y = OpBitwiseAnd %int %x %five"),
    "not": (COMPUTE, "%y = OpNot %int %x\nOpStore %at %y"),
}


class NightlyTest(CampaignTest):
    def setUp(self):
        super().setUp()
        self.write("optimizer.c", OPTIMIZER)
        for name, (entry, code) in SEEDS.items():
            self.write(f"{name}.spvasm", SHADER.format(entry=entry, code=code))

    def build(self, folder="my tools", flags=("-s",), **changes):
        """Returns the program. All bugs but NOVEL and HANG are on."""
        macros = {"FOLD": 1, "RETYPE": 1, "ORDER": 1, "LOWER": 1, "NOVEL": 0, "HANG": 0,
                  "PASSES": 6,
                  "VERSION": '"mock 1"', **changes}
        program = self.folder / folder / "spirv-opt"
        program.parent.mkdir(exist_ok=True)
        subprocess.run(["cc", "-w", *flags, *(f"-D{key}={value}" for key, value in macros.items()),
                        "optimizer.c", "-o", program], cwd=self.folder, check=True)
        return program

    def hunt(self, program, seeds, *options, recipe=ALL_PASSES, **more):
        """Each seed is tried bare, and with one step that sets off nothing."""
        seeds = ["plain", *seeds.split()]
        corpus = [word for seed in seeds for word in ("--corpus", f"{seed}.spvasm")]
        return self.campaign(*corpus, "--target", f"spirv-opt:{recipe}@{program}", "--seed", 1,
                             "--steps", 1, "--only", "add_variable", "--variants", len(seeds) + 1,
                             "--jobs", 1, *options, **more)

    def by_seed(self, result):
        return {Path(finding["seed"]).stem: finding for finding in result["findings"]}

    def recheck(self, *arguments, status=1):
        return json.loads(self.expect(status, ["recheck", *arguments, "--json"]).stdout)["findings"]
