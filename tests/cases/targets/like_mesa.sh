#!/bin/bash
# Speaks as Mesa does. It has six bugs, and one stated limit.
code=$(spirv-dis --raw-id "$1")
exec >&2
has() { [[ $code =~ %([0-9]+)\ =\ Op$1\  ]] && id=${BASH_REMATCH[1]}; }
parser() {
  printf 'SPIR-V %s:\n    In file ../src/compiler/spirv/spirv_to_nir.c:%d\n    %s\n' "$@"
  echo "    $((${id:-7} * 16)) bytes into the SPIR-V binary"
}
refuse() {
  parser "parsing FAILED" "$@"
  echo "spirv_to_nir failed (VK_ERROR_UNKNOWN)"
  exit 1
}
invalid() {
  echo "NIR validation failed after $1"
  printf '1 errors:\nshader: MESA_SHADER_COMPUTE\nsource_blake3: {0x%04x%04x, 0x%08x}\n' $RANDOM $RANDOM ${#code}
  printf 'impl main {\n    block b0:\n    32    %%%d = iadd %%%d, %%3\n' "$id" $((id - 1))
  printf 'error: %s (../src/compiler/nir/nir_validate.c:%d)\n\n}\n' "$2" "$3"
  kill -ABRT $$
}
echo "WARNING: lavapipe is not a conformant vulkan implementation, testing use only."
echo "MESA-LOADER: failed to open zink: /usr/lib/dri/zink_dri.so: cannot open shared object file"
echo "MESA: error: ZINK: failed to choose pdev"
parser WARNING 4812 "Unsupported SPIR-V capability: SpvCapabilityInt8 (39)"
has AtomicSMin && refuse 4790 "Unsupported SPIR-V capability: SpvCapabilityInt64Atomics (12)"
has BitCount && invalid nir_opt_algebraic "src->ssa->bit_size & bit_sizes" 206
has ISubBorrow && invalid nir_lower_vars_to_ssa "instr->num_components == dest->num_components" 331
if has AtomicXor; then
  echo "spirv2nir: ../src/compiler/nir/nir_builder.h:612: nir_channel: Assertion \`c < def->num_components' failed."
  kill -ABRT $$
fi
if has VectorInsertDynamic; then
  printf 'ACO ERROR:\n    In file ../src/amd/compiler/aco_validate.cpp:%d\n' 1204
  echo "    RA error found at instruction in BB$((id % 9)): v1: %$id:v[$((id % 30))] = v_add_u32 %$((id + 1)), %4"
  kill -ABRT $$
fi
has BitReverse && refuse 412 "SPIR-V id $id is the wrong kind of value: expected 'pointer' but got 'invalid'"
has UMulExtended && refuse 655 "Type mismatch for SPIR-V value %$id"
exit 0
