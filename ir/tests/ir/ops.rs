//! The meaning of the ops, against values worked out by hand.

use matbake_ir::Alu::{self, *};
use matbake_ir::domain::{FLUSH_BELOW, LARGEST};

fn float(alu: Alu, a: f32, b: f32) -> f32 {
    f32::from_bits(alu.eval(alu.guards(), [a.to_bits(), b.to_bits(), 0]))
}

fn bits(alu: Alu, a: u32) -> u32 {
    alu.eval(alu.guards(), [a, 0, 0])
}

#[test]
fn results_stay_in_the_domain() {
    for (alu, a, b, expected) in [
        (Add, LARGEST, LARGEST, LARGEST),
        (Sub, -LARGEST, LARGEST, -LARGEST),
        (Sub, FLUSH_BELOW.next_up(), FLUSH_BELOW, f32::from_bits(4 << 23)),
        (Mul, LARGEST, -LARGEST, -LARGEST),
        (Mul, FLUSH_BELOW, 0.5, 0.0),
        (Mul, FLUSH_BELOW, 1.0, FLUSH_BELOW),
        (Div, 1.0, 0.0, 0.0),
        (Div, 0.0, -0.0, 0.0),
        (Div, LARGEST, FLUSH_BELOW, LARGEST),
        (Div, FLUSH_BELOW, 2.0, 0.0),
        (Sqrt, -4.0, 0.0, 0.0),
        (Floor, -FLUSH_BELOW, 0.0, -1.0),
    ] {
        assert_eq!(float(alu, a, b), expected, "{alu:?}({a:e}, {b:e})");
    }
}

#[test]
fn conversions_have_an_answer_for_everything() {
    for (alu, a, expected) in [
        (ToI32, (-2.9f32).to_bits(), -2i32 as u32),
        (ToI32, LARGEST.to_bits(), 0x7fff_ff80),
        (ToI32, (-LARGEST).to_bits(), 0x8000_0000),
        (FromI32, u32::MAX, (-1f32).to_bits()),
        (FromI32, (1 << 24) + 1, 16_777_216f32.to_bits()),
        (FromU32, u32::MAX, 4_294_967_296f32.to_bits()),
        (Bits, (-0f32).to_bits(), 0),
        (FromBits, 0xffc0_0000, (-LARGEST).to_bits()),
        (FromBits, FLUSH_BELOW.to_bits() - 1, 0),
    ] {
        assert_eq!(bits(alu, a), expected, "{alu:?}({a:#x})");
    }
}
