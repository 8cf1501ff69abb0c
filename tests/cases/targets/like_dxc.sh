#!/bin/bash
# Speaks as DXC does. It has six bugs, and one stated limit.
input=$1 code=$(spirv-dis --raw-id "$1")
has() { [[ $code =~ %([0-9]+)\ =\ Op$1\  ]] && id=${BASH_REMATCH[1]}; }
invalid() {
  printf 'fatal error: generated SPIR-V is invalid: %s\n  %%%s = %s\n\n' "$1" "$id" "$2"
  echo "note: please file a bug report on https://example.org/issues with source code if possible"
  exit 5
}
unsound() {
  printf 'error: validation errors\n\n%s:%d:5: error: %s\n' "$input" "$id" "$1"
  printf "note: at '%%%s = call i32 @dx.op.binary.i32(i32 %d)' in block '#%d' of function 'main'.\n" "$id" "$id" $((id % 7))
  echo "Validation failed."
  exit 5
}
echo "Compiling: dxc -HV 2021 -T cs_6_6 -E main -WX -Fo /tmp/dxc$RANDOM.bin $input"
exec >&2
echo "warning: DXIL.dll not found.  Resulting DXIL will not be signed for use in release environments."
echo "$input:4:1: warning: attribute 'unroll' is not supported here, and is ignored [-Wignored-attributes]"
if has AtomicSMin; then
  echo "$input:$id:3: error: intrinsic 'InterlockedMin' function unimplemented"
  exit 5
fi
if has BitCount; then
  printf 'Internal compiler error: access violation. Attempted to read from address 0x%016x\n' $((id * 8))
  exit 29
fi
has ISubBorrow && invalid "Expected int scalar or vector type as operand: IAdd operand index $((2 + id % 2))" "OpIAdd %int %6 %7"
has AtomicXor && invalid "ID '${id}[%$id]' has not been defined" "OpLoad %uint %$id"
has VectorInsertDynamic && unsound "Instructions should not read uninitialized value."
has BitReverse && unsound "Assignment of undefined values to UAV."
if has UMulExtended; then
  echo "error: cast<X>() argument of incompatible type!"
  exit 29
fi
exit 0
