//! A baked document's images as channels.

use std::collections::HashSet;

use matbake_graph::plan::{
    Channel, ColorSpace, Declaration, DefaultMap, Meaning, Plan, PlanBuilder, Request, Rounding,
};
use matbake_graph::{FrontEnd, GraphError};
use matbake_ir::expr::{Builder, Term};

use super::{BakedMaterial, Image};
use crate::material::Held;

/// Beyond this a value comes of a division by 0. A range that held it would leave no precision for the rest.
const INFINITE: f32 = 1e12;
/// A quarter of an 8-bit code.
const TOLERANCE: f32 = 0.001;

impl FrontEnd for BakedMaterial {
    fn declare(&self) -> Declaration {
        let channels = self.tiles.iter().flat_map(|tile| {
            self.images.iter().map(move |image| {
                let meaning = if image.ty.is_color() { Meaning::Color } else { Meaning::Data };
                let channel =
                    Channel::new(image.map_name(tile), meaning, ColorSpace::Linear).with_lanes(image.ty.lanes());
                // A bake measures a channel that may leave its range.
                if self.has_floats { channel } else { channel.with_range(0.0, 1.0) }
            })
        });
        let mut declaration = Declaration::new(channels.collect());
        declaration.maps.iter_mut().for_each(|map: &mut DefaultMap| map.rounding = Rounding::Nearest);
        declaration.range_tolerance = TOLERANCE;
        let mut seen = HashSet::new();
        for own in self.tiles.iter().map(FrontEnd::declare) {
            declaration.tiling = own.tiling;
            declaration.warnings.extend(own.warnings.into_iter().filter(|warning| seen.insert(warning.to_string())));
        }
        declaration
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let builder = Builder::new(request.max_ops);
        let mut plan = PlanBuilder::new(&builder, request);
        let asked: HashSet<&str> = request.channels.iter().copied().collect();
        for (at, tile) in self.tiles.iter().enumerate() {
            let images = Vec::from_iter(self.images.iter().filter(|image| asked.contains(&*image.map_name(tile))));
            let names = Vec::from_iter(images.iter().filter_map(|image| match &image.held[at] {
                Held::Channel { name, .. } => Some(name.as_str()),
                _ => None,
            }));
            let mut varying = tile.terms(&names, (&builder, &mut plan), request)?.into_iter();
            for image in images {
                let lanes = match &image.held[at] {
                    Held::Numbers(numbers) => numbers.iter().map(|&number| builder.term(number)).collect(),
                    Held::Channel { .. } => varying.next().unwrap_or_default(),
                    Held::Text(_) => Vec::new(),
                };
                let stored = lanes.into_iter().map(|lane| if self.has_floats { lane } else { image.store(lane) });
                plan.output(&image.map_name(tile), &Vec::from_iter(stored));
            }
        }
        Ok(plan.finish()?)
    }
}

impl Image {
    /// What its map holds for a lane of the input.
    fn store<'b>(&self, lane: Term<'b>) -> Term<'b> {
        // Written as limits, so that a lane which is known to stay within 0..=1 is still known to.
        let finite = 1.0 - lane.abs().at_least(INFINITE);
        let lane = lane.max(finite * -INFINITE).min(finite * INFINITE + 1.0);
        let (low, high) = self.range;
        if self.range == (0.0, 1.0) { lane } else { (lane - low) * (1.0 / (high - low)) }
    }
}
