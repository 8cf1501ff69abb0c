"""What the tests of the reference interpreter share: ways to write a shader and to run it."""

import re
import subprocess
from pathlib import Path

from harness import ProgramTest

CASES = Path(__file__).resolve().parent.parent / "oracle"
BUFFER = "layout(binding = 0) buffer Data { uint data[]; };"
COLOUR = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;"
SUBGROUPS = "".join(f"#extension GL_KHR_shader_subgroup_{name} : require\n"
                    for name in ("arithmetic", "ballot", "vote", "shuffle", "quad", "clustered"))
NARROW = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
MEMORY_MODEL = ("#pragma use_vulkan_memory_model\n"
                "#extension GL_KHR_memory_scope_semantics : require\n")

ASSEMBLY = """; Version: 1.3
OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4 OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
%void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool %u = OpTypeInt 32 0
%block = OpTypeStruct %u %u %to_block = OpTypePointer StorageBuffer %block
%to_u = OpTypePointer StorageBuffer %u %buffer = OpVariable %to_block StorageBuffer
%zero = OpConstant %u 0 %one = OpConstant %u 1 %true = OpConstantTrue %bool
%main = OpFunction %void None %fn %entry = OpLabel
%1 = OpAccessChain %to_u %buffer %zero %2 = OpAccessChain %to_u %buffer %one %3 = OpLoad %u %1
{} OpReturn OpFunctionEnd"""


class InterpreterTest(ProgramTest):
    def compile(self, stage, declarations, body, target="--target-env vulkan1.3"):
        self.write(f"s.{stage}", f"#version 460\n{declarations}\nvoid main() {{ {body} }}\n")
        command = f"glslangValidator {target} s.{stage} -o s.spv"
        subprocess.run(command.split(), cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def compute(self, size, body, declarations="", prefix=""):
        self.compile("comp", f"{prefix}layout(local_size_x = {size}) in; {BUFFER} {declarations}",
                     f"uint i = gl_GlobalInvocationID.x; {body}")

    def entry(self, options=""):
        (entry,) = self.report(f"run s.spv {options}")["entryPoints"]
        return entry

    def values(self, options=""):
        return [output["value"] for output in self.entry(options)["outputs"]]

    def ends(self, status, *words, line="run s.spv"):
        result = self.expect(status, line)
        for word in words:
            self.assertIn(word, result.stdout + result.stderr)

    def undefined(self, *words, options=""):
        self.ends(1, "undefined behaviour", *words, line=f"run s.spv {options}")

    def case(self, name, stem="s"):
        """Makes STEM.spv of a file in tests/oracle/."""
        if name.endswith(".spvasm"):
            self.write(f"{stem}.spv", (CASES / name).read_bytes())
            return
        subprocess.run(["glslangValidator", "--target-env", "vulkan1.2", CASES / name, "-o",
                        f"{stem}.spv"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def edit(self, *replacements, stem="s"):
        """Replaces patterns in the assembly of STEM.spv. Each must be there."""
        text = subprocess.run(["spirv-dis", f"{stem}.spv"], cwd=self.folder, check=True, text=True,
                              capture_output=True).stdout
        for pattern, replacement in replacements:
            text, count = re.subn(pattern, replacement, text)
            self.assertTrue(count, pattern)
        self.assemble(text, f"{stem}.spv")

    def defined(self, options=""):
        self.ends(0, "defined", line=f"run s.spv {options}")
