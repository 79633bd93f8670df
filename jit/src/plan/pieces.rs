//! A loop's values, in the form in which generators write them.

use matbake_ir::{Kernel, LoopSpan, Op, Value};

use super::{Home, Loop, LoopPlan};

/// What a generator writes next.
///
/// A program loop's results count only at the texels where the loops around it are active. So generators clear its
/// first mask at the others, which then cannot keep it going.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    /// An op that is no part of a program loop's ends.
    Value(Value),
    /// The start of a program loop that the code repeats itself, and its depth.
    Open(&'a LoopSpan, usize),
    /// Its end.
    Close(&'a LoopSpan, usize),
    /// Puts the first value of a driven loop's carry in the carry's strip.
    Start { carry: Value, strip: usize, is_active_mask: bool },
    /// Ends a round of a driven loop: puts all its updated values in their carries' strips at once.
    Advance(&'a LoopSpan),
}

/// The program loop that a counter, a carry or a next belongs to, and its depth.
pub(super) fn owner(kernel: &Kernel, value: Value) -> (&LoopSpan, usize) {
    let (depth, span) = kernel.loops_around(value.index()).enumerate().last().expect("it is part of a loop");
    (span, depth)
}

impl LoopPlan {
    pub fn pieces<'a>(&'a self, body: &'a Loop) -> impl Iterator<Item = Piece<'a>> {
        body.values.iter().filter_map(|&value| {
            let op = self.kernel().step(value).op();
            if !matches!(op, Op::Loop(_) | Op::Carry | Op::Next) {
                return Some(Piece::Value(value));
            }
            let (span, depth) = owner(self.kernel(), value);
            let is_last = value.index() + 1 == span.nexts.end;
            // Only a driven loop's carries have strips.
            match (op, self.homes[span.carries.start]) {
                (Op::Carry, Home::Strip(_)) => {
                    let is_active_mask = span.active == Some(value);
                    Some(Piece::Start { carry: value, strip: self.strip_of(value), is_active_mask })
                }
                (_, Home::Strip(_)) => is_last.then_some(Piece::Advance(span)),
                (Op::Loop(_), _) => Some(Piece::Open(span, depth)),
                _ => is_last.then_some(Piece::Close(span, depth)),
            }
        })
    }

    /// The strip of a driven loop's carry.
    pub fn strip_of(&self, carry: Value) -> usize {
        let Home::Strip(strip) = self.homes[carry.index()] else { unreachable!("{carry} outlives its loop") };
        strip
    }

    /// Each carry of a program loop, with its first value, its updated value and its next.
    pub fn carries<'a>(&'a self, span: &'a LoopSpan) -> impl Iterator<Item = Carried> + 'a {
        let second = |at: usize| self.kernel().steps[at].args()[1];
        span.carries.clone().zip(span.nexts.clone()).map(move |(carry, next)| Carried {
            carry: Value(carry as u32),
            first: second(carry),
            updated: second(next),
            next: Value(next as u32),
        })
    }
}

/// The values that make up one carry.
#[derive(Clone, Copy)]
pub(crate) struct Carried {
    pub carry: Value,
    pub first: Value,
    pub updated: Value,
    pub next: Value,
}

impl Carried {
    /// Whether any round can change it.
    pub fn changes(&self) -> bool {
        self.updated != self.carry
    }
}
