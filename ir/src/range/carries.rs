//! The range of a value that a loop carries, from what is known of its update.

use super::{Facts, Floats, Ints, Range};
use crate::domain::LARGEST;
use crate::{Alu, Inst, Op, Value};

/// How many instructions of an update are looked through.
const MOST_FOLLOWED: usize = 32;

/// In each round a carry keeps its value, takes one that has a range of its own, or is moved by one.
pub(crate) fn of_carry(
    carry: Value,
    first: Range,
    (updated, rounds): (Value, u32),
    known: &impl Fn(Value) -> (Inst, Range),
) -> Range {
    if rounds == 1 {
        return first;
    }
    let (mut taken, mut moves, mut pending) = (first, Vec::new(), vec![updated]);
    let mut followed = 0;
    while let Some(value) = pending.pop() {
        followed += 1;
        let (inst, range) = known(value);
        match (inst.op(), inst.args()) {
            _ if value == carry => {}
            _ if followed > MOST_FOLLOWED => taken = taken.union(range),
            (Op::Alu(Alu::Select | Alu::ISelect), &[_, a, b]) => pending.extend([a, b]),
            (Op::Alu(Alu::Min | Alu::Max), &[a, b]) if a == carry || b == carry => pending.extend([a, b]),
            (Op::Alu(Alu::Add | Alu::IAdd), &[a, b]) if a == carry || b == carry => {
                moves.push(known(if a == carry { b } else { a }).1);
            }
            (Op::Alu(Alu::Sub), &[a, b]) if a == carry => {
                moves.push(Range(Facts::Float(known(b).1.floats().neg())));
            }
            _ => taken = taken.union(range),
        }
    }
    let Some(by) = moves.into_iter().reduce(Range::union) else { return taken };
    Range(match taken.0 {
        Facts::Float(floats) => Facts::Float(moved(floats, by.floats(), rounds)),
        _ => Facts::Int(taken.ints().add(Ints { lo: 0, hi: by.ints().hi }.mul(Ints { lo: 0, hi: rounds }))),
    })
}

/// A sum rounds to no farther from its exact value than its first term is. So a move is at most doubled, and never reversed.
fn moved(from: Floats, by: Floats, rounds: u32) -> Floats {
    // The spare round covers the rounding of these products, and the steps outward that of the sums.
    let reach = 2.0 * (rounds + 1) as f32;
    let lo = if by.lo < 0.0 { (from.lo + by.lo * reach).next_down() } else { from.lo };
    let hi = if by.hi > 0.0 { (from.hi + by.hi * reach).next_up() } else { from.hi };
    // Other rules take the ends for members of the domain, which whole numbers are.
    let outward = |end: f32, unmoved: f32, round: fn(f32) -> f32| if end == unmoved { end } else { round(end) };
    let (lo, hi) = (outward(lo, from.lo, f32::floor), outward(hi, from.hi, f32::ceil));
    Floats::new(lo.max(-LARGEST), hi.min(LARGEST), 0.0, from.quantum.min(by.quantum))
}
