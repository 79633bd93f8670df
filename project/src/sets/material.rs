//! What a material file says of a set beside the names of the maps that are baked now.

use matbake_bake::Report;
use matbake_formats::material::{Factors, Look, Plain, Transparency};
use matbake_graph::plan::Meaning;
use matbake_graph::{AlphaMode, Graph};

use crate::staging::Role;

/// A map that `only` leaves out, and that an earlier bake has left in the folder. The material file goes on naming it.
pub struct KeptMap {
    pub(super) file: String,
    pub(super) role: Role,
}

/// What a renderer must know that is in none of the maps.
///
/// It glows only with its `emissive` map, without which the whole surface would shine.
pub(super) fn look(graph: &Graph, report: &Report, has_emissive_map: bool) -> Look {
    let appearance = graph.declaration().appearance;
    // What lies past an edge of an atlas is another frame, so no axis with several of them repeats.
    let is_whole = [report.size.width == report.frame_size.width, report.size.height == report.frame_size.height];
    let (tiles, factors) = (graph.declaration().tiling.axes(), appearance.factors);
    let emission = has_emissive_map.then(|| Emission::of(graph, report.emissive_strength));
    let Emission { factor, strength } = emission.unwrap_or(Emission::NONE);
    Look {
        alpha: match graph.alpha() {
            AlphaMode::Mask { cutoff } => Transparency::Mask(cutoff),
            AlphaMode::Blend => Transparency::Blend,
            _ => Transparency::Opaque,
        },
        double_sided: appearance.double_sided,
        clamps: [0, 1].map(|axis| !(tiles[axis] && is_whole[axis])),
        tile_metres: appearance.tile_metres,
        height_scale: appearance.relief,
        emissive_factor: factor,
        emissive_strength: strength,
        ior: appearance.ior,
        factors: Factors { base_color: factors.base_color, roughness: factors.roughness, metallic: factors.metallic },
        plain: Plain {
            roughness: unbound(graph, Meaning::Roughness).unwrap_or(Plain::default().roughness),
            metallic: unbound(graph, Meaning::Metallic).unwrap_or(Plain::default().metallic),
        },
    }
}

/// The value of a channel that the graph declares and does not compute.
fn unbound(graph: &Graph, meaning: Meaning) -> Option<f32> {
    let (at, lane) = graph.declaration().find(meaning)?;
    let channel = &graph.declaration().channels[at];
    channel.default.get(lane).filter(|_| !channel.is_bound).map(|value| value.clamp(0.0, 1.0))
}

/// What a renderer multiplies a map's emitted light by, split as glTF does.
pub(super) struct Emission {
    /// A linear colour in 0..=1.
    pub factor: [f32; 3],
    /// At least 1.
    pub strength: f32,
}

impl Emission {
    pub const NONE: Self = Self { factor: [0.0; 3], strength: 1.0 };

    /// For a map whose light was divided by `map_strength`.
    pub fn of(graph: &Graph, map_strength: f32) -> Self {
        let light = graph.declaration().appearance.emissive_factor.map(|channel| channel * map_strength);
        let strength = light.into_iter().fold(1.0, f32::max);
        Self { factor: light.map(|channel| channel / strength), strength }
    }
}
