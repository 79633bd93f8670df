//! Chooses where each output comes from, so that the images fit in a bind group.
//!
//! The best layout gives each binding an image of its own and keeps the bake's maps, but a shader may read
//! only [`MAX_IMAGES`]. So layouts are tried in the order of what they give up, until one fits: first the
//! images are packed more tightly, then addresses are bound like other values, and then the fragment
//! computes ever dearer values in place of reading them.

use std::collections::{BTreeMap, BTreeSet};

use matbake_graph::GraphError;
use matbake_graph::plan::{Plan, Source};
use matbake_ir::Value;

use super::frontier::{Addresses, Analysis, Binding};
use super::images::{self, BoundImage, Content, MAPS};
use super::{MAX_IMAGES, OutputKind};
use crate::replay::{is_literal, planes_read};

/// The ops that a fragment may spend on computing a static value in place of reading it, at each try.
/// Even the last is too few for a noise.
const SPARE_OPS: [u32; 4] = [0, 8, 24, 64];

/// How much is given up to save images.
#[derive(Clone, Copy, PartialEq)]
enum Packing {
    None,
    /// Fields share images.
    Fields,
    /// The `orm` and `height` maps become fields too, and lose the bake's quantisation.
    Scalars,
}

pub(super) struct Layout {
    pub images: Vec<BoundImage>,
    /// The kind of each port of the plan.
    pub kinds: BTreeMap<String, OutputKind>,
}

impl Layout {
    /// The first layout that fits, from the one that loses least.
    pub fn cut(plan: &Plan) -> Result<Self, GraphError> {
        let analysis = Analysis::new(plan);
        let mut least = usize::MAX;
        let cuts = SPARE_OPS.into_iter().flat_map(|ops| [(Addresses::Computed, ops), (Addresses::Bound, ops)]);
        for cut in cuts {
            for packing in [Packing::None, Packing::Fields, Packing::Scalars] {
                let layout = Self::new(plan, &analysis, cut, packing);
                if layout.images.len() <= MAX_IMAGES {
                    return Ok(layout);
                }
                least = least.min(layout.images.len());
            }
        }
        let reason = format!(
            "the shader would read {least} images even when they are packed, and the limit is {MAX_IMAGES}; \
             make fewer parameters live, or bake the material"
        );
        Err(GraphError::new("output", reason))
    }

    /// Nothing is cut, and each plane that is sampled anywhere is an image.
    pub fn uncut(plan: &Plan) -> Self {
        let sources = plan.planes.iter().map(|plane| &plane.source);
        let exprs = sources.filter_map(|source| if let Source::Expr(expr) = source { Some(expr) } else { None });
        let values = exprs.chain([&plan.expr]).flat_map(|expr| expr.values().map(move |value| (expr, value)));
        let sampled: BTreeSet<usize> = values.flat_map(|(expr, value)| planes_read(expr, value)).collect();
        Self {
            images: sampled.into_iter().map(|at| Binding::Plane(at).image(format!("plane{at}"), plan)).collect(),
            kinds: kinds(plan, |_| true),
        }
    }

    fn new(plan: &Plan, analysis: &Analysis<'_>, (addresses, spare_ops): (Addresses, u32), packing: Packing) -> Self {
        let mut kinds = kinds(plan, |root| analysis.is_runtime(root));
        if plan.relief.is_some() {
            kinds.insert("normal".into(), OutputKind::Texture);
            // The bake widens even a constant roughness from one mip level to the next.
            if kinds["roughness"] == OutputKind::Inline {
                kinds.insert("roughness".into(), OutputKind::Texture);
            }
        }

        let (mut images, mut mapped) = (Vec::new(), Vec::new());
        for (map, format, ports) in MAPS {
            let is_static = |port: &&str| kinds.get(*port).is_some_and(|&kind| kind != OutputKind::Runtime);
            let ports: Vec<&str> = ports.iter().map(|&(port, _)| port).filter(is_static).collect();
            let is_packed = packing == Packing::Scalars && matches!(map, "orm" | "height");
            if !is_packed && ports.iter().any(|&port| kinds[port] == OutputKind::Texture) {
                mapped.extend_from_slice(&ports);
                images.push(BoundImage {
                    name: map.into(),
                    size: plan.size,
                    format,
                    tiling: plan.tiling,
                    content: Content::Map(ports),
                });
            }
        }
        let unmapped = roots(plan).filter(|(port, _)| !mapped.contains(port));
        let bindings = analysis.frontier(&unmapped.map(|(_, root)| root).collect::<Vec<_>>(), addresses, spare_ops);
        images.extend(images::fields(&bindings, plan, packing != Packing::None));
        Self { images, kinds }
    }

    /// How many values the fragment reads from the images.
    pub fn bindings(&self) -> usize {
        let held = |image: &BoundImage| match &image.content {
            Content::Map(ports) => ports.iter().filter(|&&port| self.kinds[port] == OutputKind::Texture).count(),
            Content::Fields(bindings) => bindings.len(),
        };
        self.images.iter().map(held).sum()
    }
}

/// Each port of a plan, and its value.
pub(crate) fn roots(plan: &Plan) -> impl Iterator<Item = (&str, Value)> {
    plan.ports.iter().map(String::as_str).zip(plan.expr.roots().iter().copied())
}

fn kinds(plan: &Plan, is_runtime: impl Fn(Value) -> bool) -> BTreeMap<String, OutputKind> {
    let kind = |root: Value| match (is_literal(&plan.expr, root), is_runtime(root)) {
        (true, _) => OutputKind::Inline,
        (false, true) => OutputKind::Runtime,
        (false, false) => OutputKind::Texture,
    };
    roots(plan).map(|(port, root)| (port.to_owned(), kind(root))).collect()
}
