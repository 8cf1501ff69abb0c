"""What the tests of `run` and `compare` share: GLSL to compile, and a choice of Vulkan drivers."""

import glob
import json
import os
import shutil
import subprocess

from harness import SMALLEST, ProgramTest

PRELUDE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : enable
"""
OUT = "layout(binding = 0) buffer Out { uint result[]; };\n"
FOUR = "layout(local_size_x = 4) in;\n"
INDEX = "#define i gl_GlobalInvocationID.x\n"

SQUARES = FOUR + INDEX + OUT + "void main() { result[i] = 100 + i * i; }"
TICKETS = FOUR + INDEX + """layout(binding = 0) buffer Out { uint next; uint ticket[4]; };
void main() { ticket[i] = 100 + atomicAdd(next, 1); }"""
DIVISION = OUT + "void main() { result[0] = 100 / (result[1] - result[1]); }"
ENDLESS = OUT + "void main() { while (result[0] != 0) result[1]++; }"
GEOMETRY = """layout(points) in; layout(points, max_vertices = 1) out;
void main() { gl_Position = vec4(1); EmitVertex(); }"""
DENORMALS = "; Version: 1.4\nOpCapability DenormPreserve\n" + SMALLEST.replace(
    "OpExecutionMode", "OpExecutionMode %1 DenormPreserve 32\nOpExecutionMode")
# Its one output is 1000 times a uniform, plus 7. The fact says that the uniform is 42.
SCALED = OUT + """layout(binding = 1) uniform Parameters { uint unused; uint factor; };
void main() { result[0] = factor * 1000 + 7; }"""
SCALED_FACTS = {"fact": [{"constantUniformFact": {
    "uniformBufferElementDescriptor": {"binding": 1, "index": [1]}, "constantWord": [42]}}]}

STORE = "OpStore %p{name} %c{value}"
BODIES = {"divide": "%9 = OpUDiv %uint %c100 %c0\nOpStore %p{name} %9",
          "clock": "%9{index} = OpReadClockKHR %pair %c3"}


def entry_points(**bodies):
    """Assembly with a compute entry point for each name. It stores a number, or has a named body.

    The buffer at binding 0 is %5."""
    lines = ["OpCapability Shader"]
    if "clock" in bodies.values():
        lines += ["OpCapability ShaderClockKHR", 'OpExtension "SPV_KHR_shader_clock"']
    lines += ["OpMemoryModel Logical GLSL450"]
    lines += [f'OpEntryPoint GLCompute %{name} "{name}"' for name in bodies]
    lines += [f"OpExecutionMode %{name} LocalSize 1 1 1" for name in bodies]
    lines += ['%text = OpString "two\n; \\"lines"', "OpDecorate %Block BufferBlock",
              "OpMemberDecorate %Block 0 Offset 0", "OpDecorate %5 DescriptorSet 0",
              "OpDecorate %5 Binding 0", "%void = OpTypeVoid", "%function = OpTypeFunction %void",
              "%uint = OpTypeInt 32 0", "%pair = OpTypeVector %uint 2",
              "%Block = OpTypeStruct %uint", "%to_block = OpTypePointer Uniform %Block",
              "%to_uint = OpTypePointer Uniform %uint", "%5 = OpVariable %to_block Uniform"]
    lines += [f"%c{value} = OpConstant %uint {value}" for value in (0, 3, 100, 200)]
    for index, (name, body) in enumerate(bodies.items()):
        lines += [f"%{name} = OpFunction %void None %function", f"%{70 + index} = OpLabel",
                  f"%p{name} = OpAccessChain %to_uint %5 %c0",
                  BODIES.get(body, STORE).format(name=name, value=body, index=index),
                  "OpReturn", "OpFunctionEnd"]
    return "\n".join(lines)


def with_drivers(manifest):
    return {**os.environ, "VK_ICD_FILENAMES": manifest, "VK_DRIVER_FILES": manifest}


class ShaderTest(ProgramTest):
    def tool(self, line):
        words = line.split()
        if not shutil.which(words[0]):
            self.skipTest(f"{words[0]} is not installed")
        result = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def compile(self, stem, source, stage="comp"):
        self.write(f"{stem}.{stage}", PRELUDE + source + "\n")
        self.tool(f"glslangValidator -V {stem}.{stage} -o {stem}.spv")

    def lavapipe(self):
        """An environment in which lavapipe is the only driver."""
        manifests = sorted(glob.glob("/usr/share/vulkan/icd.d/lvp_icd*.json"))
        if not manifests:
            self.skipTest("lavapipe is not installed")
        return with_drivers(":".join(manifests))

    def answer(self, status, line, *messages, **options):
        return json.loads(self.expect(status, f"{line} --json", *messages, **options).stdout)
