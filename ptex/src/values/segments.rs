//! Finds which of a function's segments holds a value, and picks that segment's constants.

use matbake_ir::build::{Float, Int, Mask, PassBuilder};

/// With up to this many breaks, a select for each costs less than a read of a table.
const MOST_SELECTS: usize = 4;

/// The segment that a texel is in.
pub(super) struct Segment<'b> {
    pass: &'b PassBuilder,
    count: usize,
    choice: Choice<'b>,
}

enum Choice<'b> {
    /// Whether each break has been passed.
    Masks(Vec<Mask<'b>>),
    Index(Int<'b>),
}

impl<'b> Segment<'b> {
    /// `breaks` lie between the segments, in rising order. `has_passed` tests the texel against one.
    pub fn find(pass: &'b PassBuilder, breaks: &[f32], has_passed: impl Fn(Float<'b>) -> Mask<'b>) -> Self {
        let choice = if breaks.len() <= MOST_SELECTS {
            Choice::Masks(breaks.iter().map(|&at| has_passed(pass.float(at))).collect())
        } else {
            // A binary search. A read past a table's end gives its last entry, so the index may pass it too.
            let steps = (0..=breaks.len().ilog2()).rev().map(|bit| 1_u32 << bit);
            Choice::Index(steps.fold(pass.int(0), |passed, step| {
                has_passed(pass.lookup(breaks, passed + (step - 1))).select_int(passed + step, passed)
            }))
        };
        Self { pass, count: breaks.len() + 1, choice }
    }

    /// The constant that `of_segment` gives for the texel's segment.
    pub fn pick(&self, of_segment: impl Fn(usize) -> f32) -> Float<'b> {
        let entries = Vec::from_iter((0..self.count).map(of_segment));
        match &self.choice {
            Choice::Index(index) => self.pass.lookup(&entries, *index),
            Choice::Masks(masks) => {
                let changes = masks.iter().zip(entries.windows(2)).filter(|(_, pair)| pair[0] != pair[1]);
                changes.fold(self.pass.float(entries[0]), |before, (passed, pair)| passed.select(pair[1], before))
            }
        }
    }
}
