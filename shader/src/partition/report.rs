//! What a live material costs.

use std::collections::BTreeMap;
use std::fmt;

use matbake_graph::live::LivePlan;
use matbake_ir::Value;
use matbake_ir::expr::{Expr, Prim};
use rustc_hash::FxHashSet;

use super::OutputKind;
use super::fragment::TAPS;
use super::frontier::Binding;
use super::images::{Content, of_channel_id};
use super::layout::Layout;
use crate::replay::is_literal;

/// What each fragment of a live material costs, and what was baked for it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct CostReport {
    /// The ops of the runtime outputs, with shared ones counted once and constants not at all. A loop's count once.
    pub ops: usize,
    /// The same for each output. One that is not [`OutputKind::Runtime`] has 0.
    pub ops_per_output: BTreeMap<String, usize>,
    /// The texture reads of all the outputs.
    pub samples: usize,
    /// The images, after packing.
    pub textures: usize,
    /// The planes that the fragment reads from those images.
    pub bindings: usize,
    /// The planes that are baked, with those that only filters read.
    pub planes: usize,
    /// How often the height is evaluated for the normal: 4, or 0 if the normal is bound or flat.
    pub taps: usize,
    /// The ops of those evaluations, before sharing.
    pub tap_ops: usize,
    /// The live parameters.
    pub params: usize,
    /// The sorted names of the parameters that were to be live, but reach a filter and are folded
    /// at their values. One that reaches only a strand layer is folded there, and live elsewhere.
    pub frozen: Vec<String>,
    /// Whether the roughness widens with distance as a bake's does. A normal from taps prevents it.
    pub widens: bool,
    /// `no live inputs: bake this`, or the main figures in one line.
    pub verdict: String,
}

impl CostReport {
    /// The fragment has a root for each of the layout's ports, in order.
    pub(super) fn new(live: &LivePlan, layout: &Layout, fragment: &Expr) -> Self {
        let ports = || layout.kinds.iter().zip(fragment.roots()).map(|((port, &kind), &root)| (port, kind, root));
        let own_ops = |kind, root| if kind == OutputKind::Runtime { Ops::of(fragment, vec![root]).all() } else { 0 };
        let ops_per_output: BTreeMap<String, usize> =
            ports().map(|(port, kind, root)| (port.clone(), own_ops(kind, root))).collect();
        let runtime = ports().filter(|&(_, kind, _)| kind == OutputKind::Runtime).map(|(.., root)| root);
        let taps = if layout.kinds.get("normal") == Some(&OutputKind::Runtime) { TAPS } else { 0 };
        let (ops, samples) =
            (Ops::of(fragment, runtime.collect()).all(), Ops::of(fragment, fragment.roots().to_vec()).reads);
        let (params, textures, bindings) = (live.params.len(), layout.images.len(), layout.bindings());
        let fields = layout.images.iter().flat_map(|image| match &image.content {
            Content::Fields(fields) => &fields[..],
            Content::Map(_) => &[],
        });
        Self {
            ops,
            tap_ops: taps * ops_per_output.get("height").unwrap_or(&0),
            ops_per_output,
            samples,
            textures,
            bindings,
            planes: live.plan.planes.len() + bindings
                - fields.filter(|field| matches!(field, Binding::Plane(_))).count(),
            taps,
            params,
            frozen: live.frozen.clone(),
            widens: taps == 0,
            verdict: if ops == 0 {
                "no live inputs: bake this".into()
            } else {
                let [params, ops, samples, textures] =
                    [(params, "live parameter"), (ops, "op"), (samples, "sample"), (textures, "texture")]
                        .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
                format!("{params}: {ops} and {samples} a fragment, over {textures}")
            },
        }
    }
}

impl fmt::Display for CostReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict)
    }
}

/// The ops that some values take, with shared ones counted once and constants not at all.
struct Ops {
    /// All the channels of one image at one point are one read.
    reads: usize,
    others: usize,
}

impl Ops {
    fn of(expr: &Expr, mut pending: Vec<Value>) -> Self {
        let (mut seen, mut reads, mut others) = (FxHashSet::default(), FxHashSet::default(), 0);
        while let Some(value) = pending.pop() {
            if is_literal(expr, value) || !seen.insert(value) {
                continue;
            }
            let (prim, operands) = expr.op(value);
            match prim {
                Prim::Sample(channel, _) => drop(reads.insert((of_channel_id(channel).0, operands[0]))),
                Prim::Call(id) => others += expr.routine(id).ops(),
                Prim::Tuple | Prim::Part(_) => {}
                _ => others += 1,
            }
            pending.extend(operands);
        }
        Self { reads: reads.len(), others }
    }

    fn all(&self) -> usize {
        self.reads + self.others
    }
}
