"""What the reference interpreter computes and reports. Expected values are derived separately."""

import resource
import unittest

from interpreter import ASSEMBLY, BUFFER, COLOUR, NARROW, SUBGROUPS, InterpreterTest


class Memory(InterpreterTest):
    BYTES = "layout(binding = 0) buffer Bytes { uint8_t bytes[]; };"

    def test_explicit_layouts(self):
        self.compile("comp", """layout(std140, binding = 0) buffer B {
            float pad; layout(row_major) mat2x3 rows; mat2 columns; uint words[2]; };""",
                     "rows[1] = vec3(1, 2, 3); columns[1].x = 4; words[1] = 5;")
        self.assertEqual([(o["offset"], o["value"]) for o in self.entry()["outputs"]],
                         [(20, 1), (36, 2), (52, 3), (80, 4), (112, 5)])

    def test_a_specialized_length(self):
        self.compute(1, "uint a[N + 1]; a[4] = 9; data[0] = a.length() + a[4];",
                     "layout(constant_id = 3) const int N = 4;")
        self.write("i.json", {"specConstants": {"3": 6}})
        self.assertEqual((self.values(), self.values("--inputs i.json")), ([14], [16]))

    def test_physical_pointers(self):
        self.compile("comp", """#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Node;
            layout(buffer_reference) buffer Node { Node next; uint value; };
            layout(push_constant) uniform P { Node head; };""",
                     "head.next.value = 7; head.value = head.next.value + 1;")
        self.assertEqual(sorted(self.values()), [7, 8])

    def test_a_pointer_to_a_block_cannot_be_stepped(self):
        self.compile("comp", """#extension GL_EXT_buffer_reference : require
            layout(buffer_reference) buffer Node { uint value; };
            layout(push_constant) uniform P { Node head; };""", "head.value = gl_NumWorkGroups.x;")
        self.edit((r"(%\w+ = OpLoad %uint .*\n.* = )OpAccessChain (%\w+ %\w+) (%int_0)",
                   r"%count = OpLoad %v3uint %gl_NumWorkGroups %one = OpCompositeExtract %uint"
                   r" %count 0 \1OpPtrAccessChain \2 %one \3"),
                  ("OpDecorate %Node Block",
                   r"\g<0> OpDecorate %_ptr_PhysicalStorageBuffer_Node ArrayStride 4"))
        self.undefined("a pointer to a block is stepped")
        self.edit(("OpDecorate %Node Block", ""))
        self.defined()

    def test_out_of_range_without_an_access(self):
        self.compute(1, "uint a[2] = uint[](1, 2); data[0] = a[data[1] + 1];")
        self.undefined("out of range", "OpAccessChain")
        self.compute(1, "data[data.length()] = 1;")
        self.undefined("out of range")

    def test_a_storage_image_keeps_what_its_format_can(self):
        self.compile("comp", "layout(binding = 1, r8ui) uniform uimage2D image;" + BUFFER,
                     """imageStore(image, ivec2(1), uvec4(0xff, 0x1ff, 0, 0));
                     imageStore(image, ivec2(-1), uvec4(1));
                     uvec4 texel = imageLoad(image, ivec2(1)); data[0] = texel.r + texel.a;""")
        self.assertEqual(self.values(), [256, 255])

    def test_an_integer_that_a_format_cannot_hold_is_undefined(self):
        source = "layout(binding = 1, r8i) uniform iimage2D image;"
        self.compile("comp", source, "imageStore(image, ivec2(1), ivec4(-128));")
        self.assertEqual(self.values(), [-128])
        self.compile("comp", source, "imageStore(image, ivec2(1), ivec4(128));")
        self.undefined("OpImageWrite")

    def test_uniforms_of_opengl(self):
        self.compile("comp", BUFFER + """layout(location = 0) uniform uint given = 5;
            layout(location = 1) uniform uint zeros[2];""",
                     "data[0] = 500 / given + zeros[1];", "-G")
        self.assertEqual(self.values(), [100])
        self.compile("comp", BUFFER + """struct S { float pad[99]; sampler2D image; };
            layout(location = 0) uniform S s;""", "data[0] = uint(s.pad[1]);", "-G")
        self.ends(2, "unsupported: this access to a descriptor")

    def test_an_array_that_outgrows_its_parts(self):
        source = ASSEMBLY.replace("OpDecorate %block", "OpDecorate %n SpecId 0 OpDecorate %block")
        source = source.replace("%main = OpF", """%n = OpSpecConstant %u 2 %a = OpTypeArray %u %n
            %to_a = OpTypePointer Private %a %to_own = OpTypePointer Private %u
            %own = OpVariable %to_a Private %main = OpF""")
        self.write("s.spv", source.format("""%4 = OpCompositeConstruct %a %zero %one OpStore %own %4
            %5 = OpISub %u %n %one %6 = OpAccessChain %to_own %own %5 %7 = OpLoad %u %6
            OpStore %2 %7"""))
        self.assertEqual(self.values(), [1])
        self.write("i.json", {"specConstants": {"0": 99}})
        self.undefined("malformed", "OpCompositeConstruct", options="--inputs i.json")

    def test_a_narrower_alias_leaves_the_first_declaration_its_values(self):
        self.compute(4, "uint x = data[data[4 + i] + 4]; bytes[i] = uint8_t(x);",
                     self.BYTES, NARROW)
        self.assertEqual(self.entry()["verdict"], "defined")

    def test_a_value_stays_undefined_through_an_alias(self):
        for body in ("data[0] = x; bytes[0] = uint8_t(1);",
                     "data[0] = x; data[1] = bytes[1]; data[0] = 1;"):
            self.compute(1, f"uint x; {body}", self.BYTES, NARROW)
            self.undefined("reaches an output")

    def test_neighbouring_bytes_of_an_alias_do_not_race(self):
        self.compute(4, "bytes[i] = uint8_t(data[9]);", self.BYTES, NARROW)
        self.assertEqual(self.entry()["verdict"], "defined")

    def test_aliases_that_cannot_share_their_memory(self):
        self.compute(1, "data[0] = 100; data[1] = more[0].word;",
                     "layout(binding = 0) buffer More { uint word; } more[2];")
        self.ends(2, "unsupported: different numbers of descriptors at one binding")
        images = ("layout(binding = 1, r32f) uniform image2D a;"
                  "layout(binding = 1, {}) uniform image2D b;")
        body = "imageStore(b, ivec2(0), vec4(7)); data[0] = uint(imageLoad(a, ivec2(0)).x);"
        self.compute(1, body, images.format("rgba8"))
        self.ends(2, "unsupported: different images at one binding")
        self.compute(1, body, images.format("r32f"))
        self.assertEqual(self.values(), [7, 7])

    def with_member(self, stride, types, body):
        """A module whose buffer ends in a member of the type %m, to which %2 points."""
        source = ASSEMBLY.replace("OpDecorate %block", f"{stride} OpDecorate %block")
        source = source.replace("%block = OpTypeStruct %u %u", f"""{types}
            %block = OpTypeStruct %u %m %to_m = OpTypePointer StorageBuffer %m""")
        self.write("s.spv", source.replace("%to_u %buffer %one", "%to_m %buffer %one").format(body))

    def test_vast_arrays_of_nothing(self):
        self.with_member("OpDecorate %a ArrayStride 0 OpDecorate %m ArrayStride 0",
                         """%many = OpConstant %u 2000000000 %e = OpTypeStruct
                         %a = OpTypeArray %e %many %m = OpTypeArray %a %many""",
                         "%4 = OpLoad %m %2")
        self.assertEqual(self.values(), [])

    def test_copying_a_runtime_array(self):
        self.with_member("OpDecorate %m ArrayStride 4", "%m = OpTypeRuntimeArray %u",
                         "OpCopyMemory %2 %2")
        self.ends(2, "unsupported: copying a whole runtime array")


class Limits(InterpreterTest):
    def test_an_endless_list_ends_in_little_memory(self):
        self.compile("comp", """#extension GL_EXT_buffer_reference : require
            layout(local_size_x = 2) in; layout(buffer_reference) buffer Node;
            layout(buffer_reference) buffer Node { Node next; uint value; };
            layout(push_constant) uniform P { Node head; };""",
                     "Node node = head; while (node.value != 0) node = node.next;")
        self.ends(2, "unsupported: this many physical pointers")
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2 << 20)

    def test_variables_that_are_too_large_together(self):
        self.compute(1, "a[0] = b[0] = 1;", "shared uint a[10000000], b[10000000];")
        self.ends(2, "unsupported: types or variables this large")
        self.compile("vert", "layout(location = 0) out float many[5000];", "many[0] = 1;")
        self.ends(2, "unsupported: types or variables this large")

    def test_resources_that_are_too_large_together(self):
        blocks = "".join(f"""layout(binding = {i}) buffer B{i} {{
            layout(offset = 16000000) uint word; }} b{i}[4];""" for i in range(1, 6))
        self.compute(1, "".join(f"b{i}[0].word = 1;" for i in range(1, 6)), blocks)
        self.ends(2, "unsupported: resources this large in all")

    def test_setting_up_large_variables_uses_up_the_budget(self):
        self.write("i.json", {"dispatch": [1000]})
        for storage in "", "shared":
            self.compute(1, "many[0] = 1;", f"{storage} uint many[100000];")
            self.ends(2, "out of budget", line="run s.spv --inputs i.json --budget 100000")

    def test_ordered_atomics_at_many_places(self):
        self.compute(64, "memoryBarrier(); for (uint k = 0; k < 300; k++) "
                     "atomicAdd(data[300 * i + k], 1);")
        self.write("i.json", {"dispatch": [64],
                              "buffers": [{"binding": 0, "offset": 5000000, "u32": [0]}]})
        self.ends(2, "unsupported: ordered atomics at more than 16384 places",
                  line="run s.spv --inputs i.json")


class UndefinedValues(InterpreterTest):
    def test_where_they_are_reported(self):
        for body, place in [("if (x > 1) data[0] = 1;", "a branch"), ("data[x] = 1;", "an address"),
                            ("data[0] = x & 0;", "an output"),
                            ("data[0] = 1u << (data[1] + 32);", "an output")]:
            self.compute(1, f"uint x; {body}")
            self.undefined(f"reaches {place}")

    def test_they_are_harmless_until_then(self):
        self.compute(1, "uvec2 v; v.x = 3; uvec2 w = v + 1; data[0] = w.y; data[0] = w.x;")
        self.assertEqual(self.values(), [4])

    def test_one_operand_can_decide_a_logical_operation(self):
        self.compute(1, "bool b, no = data[0] == 0; data[1] = uint(no && b) + 2 * uint(!no || b);")
        self.assertEqual(self.values(), [2])
        self.compute(1, "bool b, no = data[0] == 0; data[1] = uint(no || b);")
        self.undefined("an output")

    def test_a_variable_is_undefined_again_in_each_call(self):
        self.compute(1, "data[0] = f(true); data[1] = f(false);",
                     "uint f(bool set) { uint x; if (set) x = 1; return x; }")
        self.undefined("an output")

    def test_division_by_zero_even_if_unused(self):
        self.write("s.spv", ASSEMBLY.format("%4 = OpISub %u %3 %3 %5 = OpUDiv %u %3 %4"))
        self.undefined("zero", "OpUDiv")

    def test_unreachable(self):
        self.write("s.spv", ASSEMBLY.format("OpUnreachable %4 = OpLabel"))
        self.undefined("OpUnreachable")

    def test_budget(self):
        self.compute(1, "while (data[0] != 0) data[1]++;")
        self.ends(2, "5000 instructions", line="run s.spv --budget 5000")

    def test_large_copies_use_up_the_budget(self):
        self.compute(1, "uint a[100000], b[100000]; while (data[0] != 0) a = b;")
        self.ends(2, "out of budget", line="run s.spv --budget 5000000")

    def test_what_is_not_modelled_matters_only_if_it_runs(self):
        clock = "#extension GL_ARB_shader_clock : require\n"
        self.compute(1, "data[0] = clock2x32ARB().x;", prefix=clock)
        self.ends(2, "unsupported: OpReadClockKHR")
        self.compute(1, "data[0] = data[1] == 0 ? clock2x32ARB().x : 5;", prefix=clock)
        self.assertEqual(self.values(), [5])


class Workgroups(InterpreterTest):
    def test_divergent_barriers(self):
        for body in ["if (i < 3) barrier();", "if (i == 0) barrier(); else barrier();",
                     "for (uint k = 0; k < 2; k++) if (k == i % 2) barrier();",
                     "if (i == 0) wait(); else wait();"]:
            self.compute(4, body, "void wait() { barrier(); }")
            self.undefined("divergent barrier")

    def test_a_barrier_for_one_invocation_does_not_diverge(self):
        self.compute(2, "if (i == 0) controlBarrier(gl_ScopeInvocation, gl_ScopeWorkgroup, 0, 0);",
                     prefix="#extension GL_KHR_memory_scope_semantics : require\n")
        self.ends(2, "unsupported: OpControlBarrier")

    def test_order_dependence(self):
        self.compute(4, "atomicAdd(data[0], i); atomicExchange(data[1], i);")
        self.assertEqual([o["orderDependent"] for o in self.entry()["outputs"]], [False, True])

    def test_subgroup_operations(self):
        for expression, expected in [
                ("subgroupAdd(i)", [28] * 8 + [17] * 2),
                ("subgroupExclusiveMul(2u)", [1, 2, 4, 8, 16, 32, 64, 128, 1, 2]),
                ("subgroupClusteredMax(i, 4)", [3] * 4 + [7] * 4 + [9] * 2),
                ("subgroupBallot(i % 3 == 0).x", [0b1001001] * 8 + [0b10] * 2),
                ("subgroupBallotExclusiveBitCount(uvec4(5))", [0, 1, 1, 2, 2, 2, 2, 2, 0, 1]),
                ("subgroupShuffleXor(i, 1)", [1, 0, 3, 2, 5, 4, 7, 6, 9, 8]),
                ("subgroupBroadcastFirst(i) + uint(subgroupElect())", [1] + [0] * 7 + [9, 8]),
                ("uint(subgroupAll(i < 9)) + 2 * uint(subgroupAllEqual(i / 4))",
                 [1] * 8 + [2] * 2)]:
            self.compute(10, f"data[i] = {expression};", prefix=SUBGROUPS)
            self.assertEqual(self.values(), expected, expression)

    def test_invocations_reconverge_by_iteration(self):
        self.compute(4, """uint sum = 0;
            for (uint k = 0; k <= i; k++) { if (k % 2 == i % 2) sum += 10 * subgroupAdd(1u); }
            data[i] = sum + subgroupAdd(1u);""", prefix=SUBGROUPS)
        self.assertEqual(self.values(), [24, 24, 34, 34])


class Fragments(InterpreterTest):
    def test_derivatives(self):
        self.compile("frag", COLOUR, """vec2 p = gl_FragCoord.xy - vec2(10.5, 6.5);
            float v = p.x * p.y + 2 * p.y;
            colour = vec4(dFdxFine(v), dFdyFine(v), dFdxCoarse(v), fwidthFine(v));""")
        self.assertEqual(self.values()[:16], [0, 2, 0, 2, 0, 3, 0, 3, 1, 2, 0, 3, 1, 3, 0, 4])

    def test_a_demoted_pixel_still_helps_and_a_killed_one_does_not(self):
        body = """if (gl_FragCoord.x != 11.5) {}; data[int(gl_FragCoord.y)] = 1;
                  colour.x = dFdx(gl_FragCoord.x / 32);"""
        declarations = ("#extension GL_EXT_demote_to_helper_invocation : require\n"
                        "#extension GL_EXT_terminate_invocation : require\n" + COLOUR + BUFFER)
        self.compile("frag", declarations, body.format("demote"))
        self.assertEqual(self.values(), [1] * 8 + [1 / 32] * 8 + [True] * 56)
        self.compile("frag", declarations, body.format("terminateInvocation"))
        self.undefined("OpDPdx")

    def test_a_demoted_pixel_still_helps_after_an_atomic(self):
        self.compile("frag", "#extension GL_EXT_demote_to_helper_invocation : require\n"
                     + COLOUR + BUFFER, """if (gl_FragCoord.x != 11.5) demote;
                     uint k = atomicAdd(data[0], 1); if (k < 99) data[k + 1] = 1;
                     colour.x = dFdx(gl_FragCoord.x / 32);""")
        self.assertEqual(self.values()[-64:], [1 / 32] * 8 + [True] * 56)

    def test_sampling_depends_on_binding_coordinate_and_level(self):
        self.compile("frag", COLOUR + "layout(binding = 0) uniform sampler2D a;"
                     "layout(binding = 1) uniform sampler2D b; layout(location = 1) out vec4 more;",
                     """vec2 centre = vec2(2.5) / 32;
                     colour = vec4(textureLod(a, centre, 0).x, textureLod(b, centre, 0).x,
                                   textureLod(a, centre, 1).x, textureLod(a, centre + 0.25, 0).x);
                     more = vec4(texelFetch(a, ivec2(2), 0).x, texture(a, centre).x,
                                 textureGather(a, centre + 0.001).w,
                                 textureLod(a, centre + 1, 0).x);""")
        first = [o["value"] for o in self.entry()["outputs"] if o["invocation"] == 0]
        self.assertEqual(len(set(first[:4])), 4)
        self.assertEqual(first[4:], [first[0]] * 4)

    def test_implicit_sampling_needs_the_whole_quad(self):
        self.compile("frag", COLOUR + "layout(binding = 0) uniform sampler2D a;",
                     "colour = vec4(0); if (gl_FragCoord.x < 11) colour = texture(a, uv);")
        self.undefined("OpImageSampleImplicitLod")

    def test_vertices(self):
        self.compile("vert", "layout(location = 2, component = 1) out int index;",
                     "index = gl_VertexIndex;")
        outputs = self.entry()["outputs"]
        self.assertEqual([(o["location"], o["component"], o["value"]) for o in outputs],
                         [(2, 1, vertex) for vertex in range(18)])


class Audits(InterpreterTest):
    def state(self, body, fact):
        self.write("s.spv", ASSEMBLY.format(body))
        self.write("s.facts", {"fact": [fact]})

    def test_a_dead_block(self):
        body = """%4 = OpULessThan %bool {} OpSelectionMerge %6 None OpBranchConditional %4 %5 %6
                  %5 = OpLabel OpBranch %6 %6 = OpLabel"""
        self.state(body.format("%3 %zero"), {"blockIsDeadFact": {"blockId": 5}})
        self.ends(0)
        self.state(body.format("%zero %3"), {"blockIsDeadFact": {"blockId": 5}})
        self.ends(1, "false fact", "%5")

    def test_synonyms(self):
        fact = {"dataSynonymFact": {"data1": {"object": 3}, "data2": {"object": 4}}}
        self.state("%4 = OpIMul %u %3 %one", fact)
        self.ends(0)
        self.state("%4 = OpIAdd %u %3 %one", fact)
        self.ends(1, "false fact", "synonyms")

    def test_irrelevant_data(self):
        pointee = {"pointeeValueIsIrrelevantFact": {"pointerId": 1}}
        self.state("%4 = OpIAdd %u %3 %one OpStore %1 %4 OpStore %2 %one", pointee)
        self.assertEqual([(o["offset"], o["value"]) for o in self.entry()["outputs"]], [(4, 1)])
        for fact in pointee, {"idIsIrrelevant": {"resultId": 3}}:
            self.state("OpStore %2 %3", fact)
            self.ends(1, "false fact", "offset 4")

    def test_a_scrambled_run_that_takes_too_long_refutes_nothing(self):
        self.state("""OpBranch %4 %4 = OpLabel %5 = OpPhi %u %3 %entry %6 %4
            %6 = OpISub %u %5 %one %7 = OpUGreaterThan %bool %5 %one
            OpLoopMerge %8 %4 None OpBranchConditional %7 %4 %8 %8 = OpLabel""",
                   {"idIsIrrelevant": {"resultId": 3}})
        self.ends(2, "out of budget: once irrelevant data is scrambled",
                  line="run s.spv --budget 5000")


if __name__ == "__main__":
    unittest.main()
