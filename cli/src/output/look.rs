//! What a renderer must know of a set that is in none of its maps.

use matbake::{Alpha, AlphaMode, Report, stdlib};
use matbake_formats::material::{Look, Transparency};

use super::Order;
use crate::commands::report_float;

/// A standard key brings its definition's values. Any other graph speaks for itself.
pub(super) fn look(order: &Order<'_>, report: &Report, has_emissive_map: bool) -> Look {
    let graph = order.graph.material().map(|material| material.graph());
    let definition = graph.filter(|_| order.origin.is_standard()).and_then(stdlib::definition);
    let alpha = match (definition.as_ref().map(|definition| definition.alpha), order.graph.alpha()) {
        (Some(Alpha::Mask { cutoff }), _) => Transparency::Mask(report_float(cutoff).as_f64().unwrap_or_default()),
        (_, AlphaMode::Mask { cutoff }) => Transparency::Mask(cutoff),
        (_, AlphaMode::Blend) => Transparency::Blend,
        _ => Transparency::Opaque,
    };
    let glow = match &definition {
        // Without the map that it multiplies, the whole surface would shine.
        _ if !has_emissive_map && order.graph.maps().contains(&"emissive") => [0.0; 3],
        Some(definition) => definition.emissive,
        None => [f32::from(has_emissive_map); 3],
    };
    let light = glow.map(|channel| channel * report.emissive_strength);
    let emissive_strength = light.into_iter().fold(1.0, f32::max);
    Look {
        alpha,
        double_sided: definition.as_ref().is_some_and(|definition| definition.double_sided),
        tile_metres: definition.map(|definition| definition.tile_metres).or(graph.and_then(|graph| graph.tile_metres)),
        height_scale: graph.map_or(0.0, |graph| graph.output.normal_strength),
        emissive_factor: light.map(|channel| channel / emissive_strength),
        emissive_strength,
    }
}
