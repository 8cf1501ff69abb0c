"""Campaigns on Vulkan drivers, with a layer that plants faults in them."""

import glob
import os
import re
import struct
import unittest
import zlib
from pathlib import Path

from campaign_harness import CampaignTest
from campaigns import follow_readme, report, wait_until
from harness import BUILD, PROGRAM
from shaders import ShaderTest

BRIEF = ["--seed", 1, "--steps", 6, "--validate", "final"]
FRAGMENT = """layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
void main() {
  if (place.x * place.y < 0.05) discard;
  colour = vec4(place.yx * 0.5, max(place.x, place.y), 1);
}"""
VERTEX = """layout(location = 0) in vec4 corner;
layout(location = 0) out vec2 place;
layout(binding = 0) uniform Camera { mat4 view; vec4 eye; };
void main() {
  place = corner.xy * 2;
  gl_Position = view * (corner - eye);
}"""
GEOMETRY = """layout(points) in;
layout(points, max_vertices = 1) out;
void main() { gl_Position = gl_in[0].gl_Position * 2; EmitVertex(); }"""


def rows_of(png):
    """The rows of a picture, as they are filtered."""
    data, at = b"", 8
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        data += png[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    return zlib.decompress(data)


class Drivers(ShaderTest, CampaignTest):
    def faulty(self, fault, **more):
        return {**self.lavapipe(), "VK_LAYER_PATH": str(BUILD / "tests/vulkan"),
                "VK_INSTANCE_LAYERS": "VK_LAYER_SPVMORPH_faulty", "SPVMORPH_FAULT": fault, **more}

    def follow(self, finding, fault):
        """The README's command names the driver and the layer, but knows nothing of the fault."""
        return follow_readme(finding["path"], PROGRAM, SPVMORPH_FAULT=fault)

    def miscompilation(self, fault, source, stage):
        self.compile("s", source, stage)
        result = self.campaign("--corpus", "s.spv", *BRIEF, "--target", "vulkan", "--variants", 4,
                               "--minimize-time", "4m", "--jobs", 1, env=self.faulty(fault))
        (finding,) = result["findings"]
        self.assertTrue(finding["minimized"])
        self.assertLess(finding["instructions"], 40)
        self.assertEqual(self.follow(finding, fault).returncode, 1)
        healed = self.follow(finding, "none")
        self.assertEqual(healed.returncode, 0, healed.stdout)
        return finding

    def test_a_miscompiled_fragment_shader_is_one_finding_with_pictures(self):
        finding = self.miscompilation("fragment-max", FRAGMENT, "frag")
        self.assertEqual(finding["signature"], "wrong result on FMax")
        pictures = [rows_of(Path(finding["path"], f"{name}.png").read_bytes())
                    for name in ("expected", "actual", "difference")]
        self.assertEqual((len(set(pictures)), len(pictures[0])), (3, 128 * (1 + 128 * 4)))
        self.assertIn("(difference.png)", Path(finding["path"], "README.md").read_text())
        self.assertEqual(self.read("out/report.html").count(b'src="data:image/png;base64,iVBOR'), 3)

    def test_a_miscompiled_vertex_shader_is_one_finding(self):
        finding = self.miscompilation("vertex-subtract", VERTEX, "vert")
        self.assertEqual(finding["signature"], "wrong result on OpFSub")
        self.assertFalse(glob.glob(f"{finding['path']}/*.png"))

    def test_what_cannot_be_run_is_still_compiled(self):
        self.compile("s", GEOMETRY, "geom")
        for target in ("vulkan", "vulkan-compile"):
            with self.subTest(target):
                result = self.campaign("--corpus", "s.spv", *BRIEF, "--only", "add_switch",
                                       "--target", target, "--variants", 3, "--no-minimize",
                                       folder=target, env=self.faulty("switch"))
                (finding,) = result["findings"]
                self.assertEqual((finding["target"], finding["type"]), (target, "crash"))
                self.assertIn("while creating the pipeline", self.follow(finding, "switch").stdout)
                self.assertIn("compiled", self.follow(finding, "none").stdout)

    def test_a_failure_that_a_fresh_process_lacks_is_no_finding(self):
        result = self.campaign("--corpus", "in.spvasm", *BRIEF, "--target", "vulkan-compile",
                               "--variants", 12, "--jobs", 1, env=self.faulty("wear"))
        (entry,) = result["unconfirmed"]
        self.assertEqual((result["findings"], entry["count"]), ([], 2))
        self.assertIn("a process that has had other modules", entry["signature"])

    def test_a_lost_device_costs_one_variant(self):
        environment = self.faulty("reset", SPVMORPH_RESET=str(self.folder / "reset"))
        campaign = self.start("--corpus", "in.spvasm", *BRIEF, "--target", "vulkan", "--jobs", 2,
                              env=environment)

        def latest():
            return report(PROGRAM, self.folder / "out")

        wait_until((self.folder / "out/report.html").exists)
        self.write("reset.armed", "")
        wait_until(lambda: latest()["unconfirmed"])
        tested = latest()["variants"]
        wait_until(lambda: latest()["variants"] > tested + 2)
        self.assertIsNone(campaign.poll())
        campaign.terminate()
        self.assertEqual(latest()["findings"], [])

    def test_no_driver_outlives_a_killed_campaign(self):
        campaign = self.start("--corpus", "in.spvasm", *BRIEF, "--target", "vulkan-compile",
                              folder=self.folder / "out", env=self.lavapipe())
        wait_until((self.folder / "out/report.html").exists)
        wait_until(lambda: report(PROGRAM, self.folder / "out")["variants"])

        def survivors():
            found = 0
            for path in glob.glob("/proc/[0-9]*/cmdline"):
                try:
                    found += f"campaign\0{self.folder}/out".encode() in Path(path).read_bytes()
                except OSError:
                    pass
            return found

        self.assertGreater(survivors(), 3)
        campaign.kill()
        wait_until(lambda: not survivors())

    def test_radv_compiles_without_a_gpu(self):
        manifests = glob.glob("/usr/share/vulkan/icd.d/radeon_icd*.json")
        if not manifests:
            self.skipTest("RADV is not installed")
        self.compile("s", FRAGMENT, "frag")
        result = self.campaign("--corpus", "s.spv", *BRIEF, "--variants", 2, "--target",
                               f"vulkan@{manifests[0]}",
                               env={**os.environ, "RADV_FORCE_FAMILY": "navi21"})
        (target,) = result["targets"]
        self.assertTrue(re.search("NAVI21", target["version"], re.I))
        self.assertEqual(target["seeds"], {"loaded": 1, "tested": 1, "compared": 0})


if __name__ == "__main__":
    unittest.main()
