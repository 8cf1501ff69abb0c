"""Races, spin waits, uniformity, image bounds and loop claims, each beside a defined twin."""

import unittest

from interpreter import COLOUR, MEMORY_MODEL, SUBGROUPS, InterpreterTest

SHARED = "shared uint s[4];"
COHERENT = "layout(binding = 1) coherent buffer C { uint c[]; };"
SCOPES = "#extension GL_KHR_memory_scope_semantics : require\n"
NON_UNIFORM = "#extension GL_EXT_nonuniform_qualifier : require\n"
TWO_GROUPS = "--inputs two.json"


class DefinednessTest(InterpreterTest):
    def setUp(self):
        super().setUp()
        self.write("two.json", {"dispatch": [2]})

    def each(self, size, template, rows, declarations="", prefix="", options=""):
        """A row has the words of the complaint, or None if it is defined, and then its fields."""
        for complaint, *fields in rows:
            with self.subTest(fields):
                self.compute(size, template.format(*fields), declarations, prefix)
                if complaint:
                    self.undefined(complaint, options=options)
                else:
                    self.defined(options)


class Cases(DefinednessTest):
    def test_none_is_defined(self):
        for name, complaint in [("spinlock.comp", "spin wait"),
                                ("broadcast_nonuniform.comp", "not dynamically uniform"),
                                ("desc_nonuniform.comp", "not decorated NonUniform"),
                                ("barrier_none.spvasm", "data race"),
                                ("bare_barrier.comp", "data race"),
                                ("private_access.comp", "not both non-private"),
                                ("not_coherent.comp", "not both Coherent"),
                                ("oob_fetch.comp", "the texel is out of range")]:
            with self.subTest(name):
                self.case(name)
                self.undefined(complaint)


class Races(DefinednessTest):
    def test_a_barrier_orders_workgroup_memory(self):
        self.compute(4, "s[i] = i * i; barrier(); data[i] = s[3 - i];", SHARED)
        self.assertEqual(self.values(), [9, 4, 1, 0])
        self.each(4, "s[i] = i; {} data[i] = s[i / 2];", [
            ("data race", ""),
            ("data race", "memoryBarrierShared();"),
            ("data race", "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);"),
            (None, "memoryBarrierShared();"
                   "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0);")], SHARED, SCOPES)

    def test_a_buffer_needs_the_writers_own_fence(self):
        self.each(2, "if (i == 0) c[0] = 7; {} if (i == 1) data[0] = c[0];", [
            (None, "memoryBarrierBuffer(); barrier();"),
            (None, "if (i == 0) groupMemoryBarrier(); barrier();"),
            ("data race", "barrier();"),
            ("data race", "if (i == 1) memoryBarrierBuffer(); barrier();"),
            ("data race", "memoryBarrierImage(); barrier();"),
            ("data race", "barrier(); memoryBarrierBuffer();")], COHERENT)

    def test_coherence_belongs_to_a_member_or_an_image(self):
        declarations = """layout(binding = 1) buffer M { coherent uint yes; uint no; };
            layout(binding = 2, r32ui) uniform coherent uimage2D seen;
            layout(binding = 3, r32ui) uniform uimage2D unseen;"""
        image = "imageStore({0}, ivec2(1), uvec4(7))", "imageLoad({0}, ivec2(1)).x"
        self.each(2, "if (i == 0) {}; memoryBarrier(); barrier(); data[i] = {};", [
            (None, "yes = 7", "yes"), ("Coherent", "no = 7", "no"),
            (None, *(part.format("seen") for part in image)),
            ("Coherent", *(part.format("unseen") for part in image))], declarations)

    def test_equal_stores_race_and_so_do_workgroups(self):
        self.compute(2, "data[0] = 1;")
        self.undefined("data race", "OpStore")
        self.compute(1, "memoryBarrier(); barrier(); c[0] = 1;", COHERENT)
        self.assertEqual(self.values(), [1])
        self.undefined("data race", options=TWO_GROUPS)

    def test_no_reader_is_forgotten(self):
        self.each(64, """data[i] = c[0]; if (i != {}) memoryBarrierBuffer(); barrier();
                  if (i == 0) c[0] = 1;""", [(None, 0), ("by invocation 30", 30)], COHERENT)

    def test_a_plain_read_races_with_an_atomic(self):
        self.compute(2, "if (i == 0) data[1] = data[0]; else atomicAdd(data[0], 1);")
        self.undefined("data race", "atomic write")

    def test_atomics_must_cover_each_other(self):
        self.compute(2, "atomicAdd(data[0], 1, gl_ScopeWorkgroup, 0, 0);", prefix=MEMORY_MODEL)
        self.assertEqual(len(self.values()), 1)
        self.undefined("scopes do not cover", options=TWO_GROUPS)

    def test_a_subgroup_barrier_stops_at_the_subgroup(self):
        self.each(16, "c[i] = i; subgroupBarrier(); data[i] = c[i ^ {}];",
                  [(None, 1), ("data race", 8)], COHERENT, SUBGROUPS)
        self.each(16, """c[i] = i; controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup,
                  gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease); data[i] = c[i ^ {}];""",
                  [(None, 1), ("data race", 8)], COHERENT, SCOPES)

    def test_availability_and_visibility(self):
        declarations = """layout(binding = 1) buffer M {
            nonprivate uint plain; workgroupcoherent uint wide; subgroupcoherent uint narrow; };"""
        available, visible = "gl_SemanticsMakeAvailable", "gl_SemanticsMakeVisible"
        self.each(16, """if (i == 0) {0} = 7; controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup,
                  gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease | {1}); data[i] = {0};""", [
            (None, "wide", 0), (None, "plain", f"{available} | {visible}"),
            ("available and visible", "narrow", 0), ("available and visible", "plain", 0),
            ("available and visible", "plain", available),
            ("available and visible", "plain", visible)], declarations, MEMORY_MODEL)

    def test_the_vulkan_model_needs_an_acquire_after_the_barrier(self):
        fence = "memoryBarrier(gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_Semantics{});"
        self.each(2, f"""c[i] = i; {fence.format("Release")}
                  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0); {{}}
                  data[i] = c[1 - i];""",
                  [(None, fence.format("Acquire")), ("data race", "")], COHERENT, MEMORY_MODEL)

    def test_message_passing_needs_release_and_acquire_of_the_right_class(self):
        def order(storage, kind):
            return f"gl_StorageSemantics{storage}, gl_Semantics{kind}"
        release, acquire = order("Buffer", "Release"), order("Buffer", "Acquire")
        self.each(2, """if (i == 0) s[0] = 0; barrier();
            if (i == 1) {{ c[0] = 7; atomicStore(s[0], 1u, gl_ScopeWorkgroup, {}); }}
            else if (atomicLoad(s[0], gl_ScopeWorkgroup, {}) == 1) data[0] = c[0];""", [
            (None, release, acquire), ("data race", "0, 0", acquire),
            ("data race", release, "0, 0"), ("data race", order("Shared", "Release"), acquire),
            ("data race", release, order("Shared", "Acquire"))], SHARED + COHERENT, MEMORY_MODEL)

    def test_the_last_workgroup_may_read_what_the_others_released(self):
        self.write("two.json", {"dispatch": [2], "buffers": [{"binding": 0, "u32": [0, 0]}]})
        self.each(4, """c[i] = i; {} barrier();
            if (i % 4 == 0 && atomicAdd(data[0], 1) == 1) {{ {} data[1] = c[1] + c[6]; }}""", [
            (None, "memoryBarrier(); barrier(); memoryBarrier();", "memoryBarrier();"),
            ("data race", "memoryBarrier(); barrier(); memoryBarrier();", ""),
            ("data race", "groupMemoryBarrier(); barrier(); groupMemoryBarrier();",
             "memoryBarrier();")], COHERENT, options=TWO_GROUPS)


class Progress(DefinednessTest):
    START = "if (i == 0) {{ s[0] = 0; s[1] = 0; s[2] = 0; }} barrier(); {}"
    OPTIONS = "--budget 200000"

    def test_waits_of_any_shape(self):
        self.each(16, self.START, [("spin wait", body) for body in [
            "if (i == 0) atomicExchange(s[0], 1); else while (atomicOr(s[0], 0) == 0) {}",
            "if (i == 15) atomicExchange(s[0], 1); else while (atomicOr(s[0], 0) == 0) {}",
            "while (atomicExchange(s[0], 1) == 1) {} atomicExchange(s[0], 0);",
            "uint t = atomicAdd(s[0], 1); while (atomicOr(s[1], 0) != t) {} atomicAdd(s[1], 1);",
            "while (atomicAdd(s[0], 1) != 0) atomicAdd(s[0], -1); atomicAdd(s[0], -1);",
            "while (!lock()) atomicAdd(s[2], 1); atomicExchange(s[0], 0);",
            "for (bool done = false; !done;) if (lock()) { atomicExchange(s[0], 0); done = true; }",
            "atomicAdd(s[0], 1); while (atomicOr(s[0], 0) < 16) {}",
            "if (i == 8) atomicOr(s[0], 1);"
            "if (i < 8) while (subgroupAll(atomicOr(s[0], 0) == 0));",
        ]], SHARED + "bool lock() { return atomicCompSwap(s[0], 0, 1) == 0; }", SUBGROUPS,
            self.OPTIONS)

    def test_waits_between_workgroups(self):
        self.write("two.json", {"dispatch": [2], "buffers": [{"binding": 0, "u32": [0, 0]}]})
        self.each(1, "{}", [("spin wait", body) for body in [
            "while (atomicCompSwap(data[0], 0, 1) != 0) {} atomicExchange(data[0], 0);",
            "if (i == 0) atomicOr(data[0], 1); else while (atomicOr(data[0], 0) == 0) {}",
        ]], options=f"{TWO_GROUPS} {self.OPTIONS}")

    def test_loops_that_wait_for_nobody(self):
        self.each(16, self.START, [(None, body) for body in [
            "uint old; do old = atomicOr(s[0], 0);"
            "while (atomicCompSwap(s[0], old, old + i) != old);",
            "while (atomicAdd(s[0], 1) < 500) {}",
            "for (uint k = 0; k < 300 && atomicOr(s[0], 0) == 0; k++) {} atomicOr(s[0], 1);",
            "uint n; do { atomicAdd(s[0], 1); barrier(); n = s[0]; barrier(); } while (n < 99);",
        ]], SHARED, options=self.OPTIONS)


class Uniformity(DefinednessTest):
    NOT = "not dynamically uniform"
    ARRAYS = """layout(binding = 1) buffer B { uint word; } b[4];
        layout(binding = 2) uniform sampler2D combined[4];
        layout(binding = 3) uniform texture2D images[4];
        layout(binding = 4) uniform sampler samplers[4];
        layout(binding = 5, r32ui) uniform uimage2D storage[4];"""

    def test_descriptors(self):
        accesses = ["data[i] = b[{}].word;",
                    "data[i] = uint(textureLod(combined[{}], vec2(0), 0).x);",
                    "data[i] = uint(texelFetch(combined[{}], ivec2(0), 0).x);",
                    "imageAtomicAdd(storage[{}], ivec2(0), 1);",
                    "imageStore(storage[{}], ivec2(i), uvec4(1));"]
        self.each(4, "for (uint k = 0; k < 2; k++) {{ {} }}",
                  [(complaint, access.format(index)) for access in accesses
                   for complaint, index in [(self.NOT, "i"), (None, "nonuniformEXT(i)"),
                                            (None, "k")]], self.ARRAYS, NON_UNIFORM)

    def test_an_atomic_on_a_buffer(self):
        self.each(4, "atomicAdd(b[{}].word, 1);", [(self.NOT, "i"), (None, "data[0] % 4")],
                  self.ARRAYS)

    def test_the_sampler_counts_too(self):
        self.each(4, "vec4 v = textureLod(sampler2D(images[0], samplers[{}]), vec2(0), 0);",
                  [(self.NOT, "i"), (None, "gl_WorkGroupID.x")], self.ARRAYS, options=TWO_GROUPS)

    def test_non_uniform_must_be_on_the_operand_and_have_its_capability(self):
        for removed in [r"OpCapability StorageBufferArrayNonUniformIndexing\w*",
                        r"(?s)OpDecorate (%\w+) NonUniform\w*(?=.*\1 = OpAccessChain)"]:
            self.compute(4, "data[i] = b[nonuniformEXT(i)].word;", self.ARRAYS, NON_UNIFORM)
            self.edit((removed, ""))
            self.undefined(self.NOT)

    def test_only_those_at_one_dynamic_instance_must_agree(self):
        self.each(16, "{}", [
            (None, "for (uint k = 0; k < 4; k++) if (k == i % 4) data[i] = b[i % 4].word;"),
            (None, "data[i] = b[subgroupBroadcastFirst(i / 4)].word;"),
            (self.NOT, "data[i] = b[i / 8].word;")], self.ARRAYS, SUBGROUPS)

    def test_push_constants(self):
        self.each(4, "data[i] = {};",
                  [(self.NOT, "array[i]"), (None, "array[vector.x]"), (None, "vector[i]")],
                  "layout(push_constant) uniform P { uvec4 vector; uint array[4]; };")

    def test_subgroup_operands(self):
        self.each(16, "data[i] = uint({});", [
            (self.NOT, "subgroupBroadcast(i, i % 2)"), (None, "subgroupBroadcast(i, i / 8)"),
            (self.NOT, "subgroupQuadBroadcast(i, i % 2)"),
            (None, "subgroupQuadBroadcast(i, i / 4)"),
            (self.NOT, "subgroupInverseBallot(uvec4(i))"),
            (None, "subgroupInverseBallot(subgroupBallot(i > 2))"),
            (None, "subgroupShuffle(i, i % 2)")], prefix=SUBGROUPS)

    def test_decorations(self):
        for divisor, decoration, holds in [(4, "OpDecorate {} Uniform", False),
                                           (8, "OpDecorate {} Uniform", True),
                                           (8, "OpDecorateId {} UniformId %uint_2", False),
                                           (16, "OpDecorateId {} UniformId %uint_2", True)]:
            self.compute(16, f"data[i + 2] = i / {divisor};")
            self.edit((r"(?s)(OpDecorate .*?)(%\w+)( = OpUDiv)",
                       decoration.format(r"\2") + r"\n\1\2\3"))
            self.ends(0 if holds else 1, "defined" if holds else self.NOT)

    def test_a_derivative_needs_uniform_flow_even_if_unused(self):
        body = "colour = vec4(1); if (gl_FragCoord.x < {}) {{ float unused = dFdx(uv.x); }}"
        self.compile("frag", COLOUR, body.format(11))
        self.undefined("non-uniform control flow")
        self.compile("frag", COLOUR, body.format(12))
        self.defined()


class Images(DefinednessTest):
    def test_reads_out_of_range_even_if_unused(self):
        outside = "out of range"
        self.each(1, "{};", [
            (None, "vec4 v = texelFetch(image, ivec2(15), 1)"),
            (outside, "vec4 v = texelFetch(image, ivec2(16), 1)"),
            (outside, "vec4 v = texelFetch(image, ivec2(0), 6)"),
            (outside, "vec4 v = imageLoad(storage, ivec2(-1))"),
            ("an address", "ivec2 p; vec4 v = imageLoad(storage, p)"),
            (None, "imageStore(storage, ivec2(-1), vec4(1))"),
            (None, "imageStore(texels, 255, vec4(1))"),
            (outside, "imageStore(texels, 256, vec4(1))")], """
            layout(binding = 1) uniform sampler2D image;
            layout(binding = 2, r32f) uniform image2D storage;
            layout(binding = 3, r32f) uniform imageBuffer texels;""")


class LoopClaims(DefinednessTest):
    def test_they_must_hold(self):
        for control, body, holds in [
                ("MinIterations 6", "", True), ("MinIterations 8", "", False),
                ("MaxIterations 6", "", True), ("MaxIterations 5", "", False),
                ("IterationMultiple 3", "", True), ("IterationMultiple 4", "", False),
                ("DependencyInfinite", "data[k] += data[9];", True),
                ("DependencyInfinite", "data[k + 5] = data[k];", False),
                ("DependencyInfinite", "data[k] = data[k + 1];", False),
                ("DependencyLength 3", "data[k + 3] = data[k];", True),
                ("DependencyLength 3", "data[k + 2] = data[k];", False)]:
            with self.subTest((control, body)):
                self.compute(1, "f(); f();",
                             f"void f() {{ for (uint k = 0; k < 6; k++) {{ {body} }} }}")
                self.edit((r"(OpLoopMerge \S+ \S+) None", rf"\1 {control}"))
                self.ends(0 if holds else 1,
                          "defined" if holds else f"{control.split()[0]} is false")


if __name__ == "__main__":
    unittest.main()
