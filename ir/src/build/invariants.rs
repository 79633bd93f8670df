//! Loop-invariant code motion.

use crate::{Op, Pass};

/// The loops that a value depends on, as a bit for each depth of nesting.
type Depths = u64;

/// The instructions that stay in one open loop.
#[derive(Default)]
struct Level {
    order: Vec<usize>,
    depths: Depths,
    carries: usize,
    nexts: usize,
}

/// Moves each instruction, and each whole loop, out of the loops that it does not depend on. Later code may be sharing such a value.
///
/// Loops that are not well formed stay, for the verifier to report.
pub(super) fn lift(pass: &mut Pass) {
    if let Some(order) = pass.insts.iter().any(|inst| matches!(inst.op(), Op::Loop(_))).then(|| order(pass)).flatten() {
        pass.reorder(order.into_iter());
    }
}

fn order(pass: &Pass) -> Option<Vec<usize>> {
    let innermost = |depths: Depths| depths.checked_ilog2().unwrap_or(0) as usize;
    let (mut depths, mut levels): (Vec<Depths>, _) = (Vec::with_capacity(pass.insts.len()), vec![Level::default()]);
    for (at, inst) in pass.insts.iter().enumerate() {
        let mut own = inst.args().iter().try_fold(0, |all, arg| Some(all | depths.get(arg.index())?))?;
        if let Op::Loop(_) = inst.op() {
            own = Depths::checked_shl(1, levels.len() as u32)?;
            levels.push(Level::default());
        }
        depths.push(own);
        let level = levels.get_mut(innermost(own))?;
        level.order.push(at);
        level.depths |= own;
        level.carries += usize::from(inst.op() == Op::Carry);
        level.nexts += usize::from(inst.op() == Op::Next);
        if inst.op() == Op::Next && level.nexts == level.carries {
            let closed = levels.pop()?;
            let outer = closed.depths & !(1 << levels.len());
            closed.order.iter().rev().take(closed.carries).for_each(|&next| depths[next] = outer);
            let level = levels.get_mut(innermost(outer))?;
            level.order.extend(closed.order);
            level.depths |= outer;
        }
    }
    levels.pop().filter(|_| levels.is_empty()).map(|level| level.order)
}
