//! What computing a value again would cost a pass, averaged over its texels.
//!
//! That is less than the op's own [cost](crate::cost), since the JIT computes a value only where it
//! can change. A value of one axis is as good as free. One of both axes is computed only on the rows
//! where one of the row values behind it differs from the row above. The JIT's planner finds those
//! rows exactly; for a price, a sample of the rows is enough.

use super::values::Node;
use crate::cost::is_worth_keeping;
use crate::{Axes, Op, Table, Type};

/// A set of the sampled rows, a bit for each.
type RowSample = u32;

/// The price of one plain op at every texel. Its unit is one plain op on one sampled row.
pub(super) const OP: u64 = RowSample::BITS as u64;

#[derive(Clone, Copy)]
pub(super) struct Price {
    pub each_texel: u64,
    /// Whether it may go in a plane. A mask or a whole loop cannot. Nor does a value that changes only on some
    /// rows, since all that used its load would then be computed on every row.
    pub is_storable: bool,
    /// Whether every pass that has it may skip it, in a branch.
    pub is_skippable: bool,
}

/// The price of each node.
pub(super) fn estimate(nodes: &[Node], tables: &[Table]) -> Vec<Price> {
    let mut changes = row_changes(nodes, tables);
    let price = |(at, node): (usize, &Node)| {
        if node.axes != Axes::Both {
            return Price { each_texel: 0, is_storable: false, is_skippable: false };
        }
        let own = if let Op::Tap(_) | Op::Loop(_) = node.inst.op() { RowSample::MAX } else { 0 };
        changes[at] = node.inst.args().iter().fold(own, |all, arg| all | changes[arg.index()]);
        let rows = changes[at].count_ones();
        let on_every_row = !is_worth_keeping(rows as usize, RowSample::BITS as usize);
        Price {
            each_texel: u64::from(node.cost) * if on_every_row { OP } else { rows.max(1).into() },
            is_skippable: false,
            is_storable: on_every_row && node.ty != Type::Mask && !matches!(node.inst.op(), Op::Loop(_)),
        }
    };
    nodes.iter().enumerate().map(price).collect()
}

/// For each value of the row alone, the sampled rows below which it changes.
fn row_changes(nodes: &[Node], tables: &[Table]) -> Vec<RowSample> {
    let (mut bits, mut changes) = (vec![0; nodes.len()], vec![0; nodes.len()]);
    // The only op here that its operands do not settle is the row itself.
    let evaluate = |node: &Node, bits: &[u32], y: u32| {
        node.inst.op().eval(node.inst.operand_bits(|arg| bits[arg.index()]), tables).unwrap_or(y)
    };
    let along = |axes: Axes| (0..nodes.len()).filter(move |&at| nodes[at].axes == axes);
    along(Axes::Neither).for_each(|at| bits[at] = evaluate(&nodes[at], &bits, 0));
    let of_rows: Vec<usize> = along(Axes::Row).collect();
    for sample in 0..RowSample::BITS {
        // Steps of the golden ratio are in phase with no lattice.
        let fraction = u64::from(sample.wrapping_mul(0x9e37_79b9));
        for below in [0, 1] {
            for &at in &of_rows {
                let y = ((fraction * u64::from(nodes[at].size.height - 1)) >> 32) as u32 + below;
                let here = evaluate(&nodes[at], &bits, y);
                changes[at] |= (below & u32::from(here != bits[at])) << sample;
                bits[at] = here;
            }
        }
    }
    changes
}
