#!/bin/bash
# Speaks as clang does. It has six bugs, and one stated limit.
input=$1 code=$(spirv-dis --raw-id "$1")
exec >&2
has() { [[ $code =~ %([0-9]+)\ =\ Op$1\  ]] && id=${BASH_REMATCH[1]}; }
frame() { printf ' #%d 0x00007f%04x%06x %s(/lib/libLLVM-14.so.1+0x%x)\n' $((depth++)) $$ "$1" "${2:+$2 }" "$1"; }
dump() {
  echo "PLEASE submit a bug report to https://example.org/issues/ and include the crash backtrace."
  printf 'Stack dump:\n0.\tProgram arguments: clang -cc1 -O2 -Werror=return-type -ferror-limit 19 %s\n' "$input"
  printf "1.\t<eof> parser at end of file\n2.\tRunning pass 'Instruction Selection' on function '@f%s'\n" "$id"
  frame 0xea5291 'llvm::sys::PrintStackTrace(llvm::raw_ostream&, int)'
  frame 0xea2fbe 'llvm::sys::RunSignalHandlers()'
  frame 0xea464b 'llvm::sys::CleanupOnSignal(unsigned long)'
  frame 0xdcb83f
  printf ' #%d 0x00007f%04x03c050 (/lib/x86_64-linux-gnu/libc.so.6+0x3c050)\n' $((depth++)) $$
  frame "$2" "$3"
  frame 0x171f00 'llvm::SelectionDAGISel::CodeGenAndEmitDAG()'
  frame 0x182a00 'llvm::SelectionDAGISel::runOnMachineFunction(llvm::MachineFunction&)'
  frame 0x193b00 'llvm::FPPassManager::runOnFunction(llvm::Function&)'
  echo "clang: error: clang frontend command failed with exit code $1 (use -v to see invocation)"
  printf 'Debian clang version 14.0.6\nTarget: x86_64-pc-linux-gnu\nThread model: posix\n'
  printf 'clang: note: diagnostic msg: /tmp/shader-%06x.%s\n' $((RANDOM * 512)) c $((RANDOM * 512)) sh
  exit "$1"
}
refuse() {
  printf '%s:%d:%d: error: %s\n  v%s = unsupported(x);\n       ^\n' "$input" "$id" $((id % 9)) "$1" "$id"
  echo "2 warnings and 1 error generated."
  exit 1
}
echo "clang: warning: optimization flag '-fno-tree-vrp' is not supported [-Wignored-optimization-argument]"
echo "$input:3:7: warning: unused variable 'error_${#code}' [-Wunused-variable]"
echo "$input:1:1: note: previous definition is here"
has AtomicSMin && refuse "_Float16 is not supported on this target"
has BitCount && dump 139 0x120692 'llvm::SelectionDAG::getNode(unsigned int, llvm::SDLoc const&)'
has ISubBorrow && dump 139 0x1309c3 'llvm::DAGTypeLegalizer::ExpandIntegerResult(llvm::SDNode*, unsigned int)'
if has AtomicXor; then
  printf 'fatal error: error in backend: Cannot select: 0x55%04x%04x0: i32,ch = AtomicLoadXor<(load store (s32) on %%ir.%s)> t0, t%s\n' $$ $RANDOM "$id" $((id % 50))
  echo "In function: f$id"
  dump 70 0x140100 'llvm::SelectionDAGISel::CannotYetSelect(llvm::SDNode*)'
fi
if has VectorInsertDynamic; then
  echo "clang: /build/llvm/include/llvm/Support/Casting.h:269: X *llvm::cast(Y *) [X = llvm::ConstantInt, Y = llvm::Value]: Assertion \`isa<X>(Val) && \"cast<Ty>() argument of incompatible type!\"' failed."
  dump 134 0x150200 'llvm::TargetLowering::getVectorElementPointer(llvm::SelectionDAG&)'
fi
has BitReverse && refuse "use of undeclared identifier 'v$id'"
has UMulExtended && refuse "no matching function for call to 'mul_hi_$id'"
echo "2 warnings generated."
