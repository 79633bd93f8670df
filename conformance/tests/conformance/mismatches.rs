//! A mismatch names the place where it begins.

use matbake_conformance::{compare, shrink};
use matbake_interp::Interpreter;
use matbake_ir::{Parallelism, Type};

use crate::flawed::Flaw;
use crate::parse;

/// One inexact division, at texel (2, 35) of the second pass, whose error spreads from there.
const THREE_PASSES: &str = "matbake-ir 1
table t0 f32 2.0 3.0 2.0
pass 4x40
  x = x
  y = y
  sum = iadd x y
  plane p0 = sum
pass 4x40
  x = x
  y = y
  sum = load p0 x y
  product = imul sum x
  start = const u32 73
  index = isub product start
  divisor = lookup t0 index
  one = const f32 1.0
  quotient = div one divisor
  twice = add quotient quotient
  bits = bits twice
  mixed = xor bits y
  plane p1 = mixed
pass 40x4
  x = x
  y = y
  turned = load p1 y x
  output right = x
  output wrong = turned
";

#[test]
fn it_names_the_first_pass_op_and_texel() {
    for parallelism in [Parallelism::Inline, Parallelism::Pool] {
        let mismatch = compare(&parse(THREE_PASSES), &Flaw::DividesOneUlpOff, parallelism).unwrap().unwrap();
        assert_eq!(
            mismatch.to_string(),
            "output `wrong` differs from pass 1, `v8 = div v7 v6`, texel (2, 35): \
             expected 0.33333334 (0x3eaaaaab), found 0.3333333 (0x3eaaaaaa)"
        );
    }
}

#[test]
fn it_can_name_a_mask() {
    let text = "matbake-ir 1\npass 1x40\nx = x\ny = y\nedge = const u32 32\nlimit = iadd x edge\n\
                above = ult y limit\nshown = iselect above x edge\noutput out = shown";
    let mismatch = compare(&parse(text), &Flaw::KeepsStaleRow, Parallelism::Inline).unwrap().unwrap();
    assert_eq!((mismatch.ty, mismatch.texel), (Type::Mask, [0, 32]));
    assert!(mismatch.to_string().ends_with("expected false, found true"), "{mismatch}");
}

#[test]
fn shrinking_leaves_one_pass() {
    let shrunk = shrink(&parse(THREE_PASSES), &Flaw::DividesOneUlpOff, Parallelism::Inline).unwrap();
    assert!(shrunk.kernels().len() == 1 && shrunk.program().ops() <= 6, "{shrunk}");
    assert!(compare(&shrunk, &Flaw::DividesOneUlpOff, Parallelism::Inline).unwrap().is_some());
}

#[test]
fn a_program_that_passes_is_not_shrunk() {
    assert!(shrink(&parse(THREE_PASSES), &Interpreter, Parallelism::Inline).is_none());
}
