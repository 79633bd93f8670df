//! Writes what is left for the fragment: an expression over inputs and the channels of images.

use std::collections::BTreeMap;

use matbake_bake::mips::TOKSVIG_K;
use matbake_graph::plan::{Plan, PlanePlan, Source};
use matbake_ir::expr::{Builder, Expr, Prim, Term};
use matbake_ir::{PlaneId, Size, Value};
use rustc_hash::FxHashMap;

use super::OutputKind;
use super::frontier::Binding;
use super::images::{Content, MAPS, channel_id};
use super::layout::{Layout, roots};
use super::sampling;
use crate::replay::{read, replay};

/// A normal that the fragment derives reads the height this many times.
pub(super) const TAPS: usize = 4;

pub(super) struct Fragment<'a, 'b> {
    builder: &'b Builder,
    plan: &'a Plan,
    layout: &'a Layout,
    /// The first channel that holds each binding.
    channels: FxHashMap<Binding, PlaneId>,
}

impl<'a, 'b> Fragment<'a, 'b> {
    pub fn new(builder: &'b Builder, plan: &'a Plan, layout: &'a Layout) -> Self {
        let mut channels = FxHashMap::default();
        for (number, image) in layout.images.iter().enumerate() {
            let Content::Fields(bindings) = &image.content else { continue };
            let mut channel = 0;
            for &binding in bindings {
                channels.insert(binding, channel_id(number, channel));
                channel += binding.lanes(plan);
            }
        }
        Self { builder, plan, layout, channels }
    }

    /// The term of each port of the surface.
    pub fn ports(&self, normal_strength: f32) -> BTreeMap<String, Term<'b>> {
        let (mut ports, mut computed) = (BTreeMap::new(), Vec::new());
        for (port, root) in roots(self.plan) {
            match self.map_channel(port) {
                Some(first) => drop(ports.insert(port.to_owned(), self.read(first, root))),
                None => computed.push((port.to_owned(), root)),
            }
        }
        let bound = self.channels.iter().filter_map(|(&binding, &first)| match binding {
            Binding::Value(value) => Some((value, first)),
            Binding::Plane(_) => None,
        });
        let bound: BTreeMap<Value, PlaneId> = bound.collect();
        let given = bound.into_iter().map(|(value, first)| (value, self.read(first, value))).collect();
        let (names, values): (Vec<String>, Vec<Value>) = computed.into_iter().unzip();
        ports.extend(names.into_iter().zip(self.replay(&self.plan.expr, &values, &given)));

        if let Some(first) = self.map_channel("normal") {
            let stored = read(self.builder, first, 3, self.plan.size);
            ports.insert("normal".into(), (stored * 2.0 - 1.0).normalize());
            // Where a mip level averages normals that disagree, their mean is short, and the surface
            // should look rougher. An `orm` map has that baked in, and any other roughness gets it here.
            if self.map_channel("roughness").is_none() {
                let (roughness, length) =
                    (ports["roughness"], read(self.builder, PlaneId(first.0 + 3), 1, self.plan.size));
                ports.insert("roughness".into(), (roughness * roughness + (1.0 - length) * TOKSVIG_K).sqrt().min(1.0));
            }
        }
        if let Some(&height) = ports.get("height").filter(|_| normal_strength > 0.0 && self.plan.relief.is_none()) {
            let tapped = tapped_normal(height, self.plan.size, normal_strength);
            let normal = ports.get("normal").map_or(tapped, |&given| with_slopes_of(tapped, given));
            ports.insert("normal".into(), normal);
        }
        ports
    }

    /// Values of an expression that samples the plan's planes.
    pub fn replay(&self, expr: &Expr, values: &[Value], given: &FxHashMap<Value, Term<'b>>) -> Vec<Term<'b>> {
        let channel = |id: PlaneId| {
            let (position, lane) = PlanePlan::of_lane_id(id);
            PlaneId(self.channels[&Binding::Plane(position)].0 + lane as u32)
        };
        let sample = |id: PlaneId, size: Size, point: Term<'b>| {
            let (position, lane) = PlanePlan::of_lane_id(id);
            match &self.plan.planes[position].source {
                Source::Image(image) => sampling::sample(image, self.channels[&Binding::Plane(position)], lane, point),
                _ => point.apply(Prim::Sample(channel(id), size)),
            }
        };
        replay(self.builder, expr, values, given, sample, channel)
    }

    fn read(&self, first: PlaneId, value: Value) -> Term<'b> {
        read(self.builder, first, self.plan.expr.shape(value).lanes(), self.plan.size)
    }

    /// The first channel of a port that is read from one of the bake's maps.
    fn map_channel(&self, port: &str) -> Option<PlaneId> {
        self.layout.kinds.get(port).filter(|&&kind| kind == OutputKind::Texture)?;
        let image = self.layout.images.iter().position(|image| image.content.has_port(port))?;
        let &(_, channel) = MAPS.iter().flat_map(|map| map.2).find(|(name, _)| *name == port)?;
        Some(channel_id(image, channel))
    }
}

/// The bake's central differences, one texel to each side.
fn tapped_normal(height: Term<'_>, size: Size, strength: f32) -> Term<'_> {
    let builder = height.builder();
    let (width, down) = (size.width as f32, size.height as f32);
    let [x, y] =
        [(builder.vec2(1.0 / width, 0.0), width), (builder.vec2(0.0, 1.0 / down), down)].map(|(step, side)| {
            (height.at(builder.uv() - step) - height.at(builder.uv() + step)) * (0.5 * side * strength)
        });
    builder.vec3(x, y, 1.0).normalize()
}

/// The normal of the sum of two surfaces, as a bake finds it.
fn with_slopes_of<'b>(one: Term<'b>, other: Term<'b>) -> Term<'b> {
    let level = one.builder().vec3(1.0, 1.0, 0.0);
    (one * other.lane(2) + other * level * one.lane(2)).normalize()
}
