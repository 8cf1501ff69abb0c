#!/bin/bash
# Speaks as rustc does. It has six bugs, and one stated limit.
input=$1 code=$(spirv-dis --raw-id "$1")
exec >&2
has() { [[ $code =~ %([0-9]+)\ =\ Op$1\  ]] && id=${BASH_REMATCH[1]}; }
excerpt() { printf ' --> %s:%d:9\n  |\n7 |     let v%d = panic!("out of memory");\n  |         ^^^ %s\n\n' "$input" "${id:-1}" "${id:-1}" "$1"; }
refuse() {
  echo "$1"
  excerpt "$2"
  printf 'error: aborting due to 1 previous error; 2 warnings emitted\n\n'
  exit 1
}
panic() {
  printf "\nthread 'rustc' (%d) panicked at /rustc-dev/59807616e1fa2540724bfbac14d7976d7e4a3860/compiler/%s:\n%s\n" $$ "$1" "$2"
  printf 'stack backtrace:\n   0: __rustc::rust_begin_unwind\n   1: core::panicking::panic_fmt\n   2: %s\n' "$3"
  printf '   3: rustc_interface::passes::analysis\n\nerror: the compiler unexpectedly panicked. This is a bug\n\n'
  echo "note: we would appreciate a bug report: https://example.org/issues/new?labels=C-bug%2C+I-ICE"
  echo "note: please attach the file at \`/tmp/rustc-ice-2026-01-31T05_01_$((RANDOM % 60))-$$.txt\` to your bug report"
  printf 'note: compiler flags: -C opt-level=3 -C panic=abort\n\nquery stack during panic:\n'
  printf '%s\n' "#0 [optimized_mir] optimizing MIR for \`f$id\`" 'end of query stack'
  exit 101
}
bug() {
  echo "error: internal compiler error: compiler/$1: $2"
  panic "$1" 'Box<dyn Any>' 'rustc_middle::util::bug::bug_fmt'
}
echo "warning: dropping unsupported crate type \`cdylib\` for target \`spirv-unknown-vulkan1.2\`"
echo "warning: unused variable: \`v${#code}\`"
excerpt "help: if this is intentional, prefix it with an underscore"
has AtomicSMin && refuse "error: atomic operations on \`i$((id % 2 * 32 + 32))\` are not supported yet" "here"
has BitCount && panic rustc_mir_transform/src/gvn.rs:431:17 "index out of bounds: the len is $id but the index is $((id + 2))" 'rustc_mir_transform::gvn::VnState::insert'
has ISubBorrow && panic rustc_codegen_ssa/src/mir/operand.rs:88:30 "called \`Option::unwrap()\` on a \`None\` value" 'core::option::unwrap_failed'
has AtomicXor && bug rustc_middle/src/ty/layout.rs:802:13 "unsupported type for DefId(0:$id ~ shader[$(printf %04x $((id * 97)))]::f$id)"
has VectorInsertDynamic && bug rustc_const_eval/src/interpret/place.rs:120:9 "broken MIR in bb$((id % 12))[$((id % 5))]: bad assignment (_$id = move _$((id + 1)))"
has BitReverse && refuse "error[E0308]: mismatched types" "expected \`i32\`, found \`u$id\`"
has UMulExtended && refuse "error[E0425]: cannot find value \`v$id\` in this scope" "not found in this scope"
echo "warning: 2 warnings emitted"
