//! The default definition of each finished surface.

use matbake_graph::{Bake, MaterialDefinition, MaterialGraph, MaterialLibrary, StrandSettings, Surface};

const RESOLUTION: u32 = 512;

/// A definition for each `library:` graph, under the same key. [`MaterialLibrary::extend`] adds them
/// to a library of your own.
pub fn materials() -> MaterialLibrary {
    let mut library = MaterialLibrary::new();
    for (key, graph) in crate::graphs().graphs {
        library.materials.extend(definition(&graph).map(|definition| (key, definition)));
    }
    library
}

/// The definition that [`materials`] gives a graph, if its id begins with `library:`.
///
/// It leaves the maps as they are, lays them at the graph's own `tile_metres`, and lists every parameter.
pub fn definition(graph: &MaterialGraph) -> Option<MaterialDefinition> {
    let name = graph.id.strip_prefix("library:")?;
    let bake = Bake::new(&graph.id, RESOLUTION);
    let mut definition = MaterialDefinition::default();
    definition.surface =
        Surface::Graph(graph.params.iter().fold(bake, |bake, param| bake.param(&param.name, param.value)));
    (definition.roughness, definition.metallic) = (1.0, 1.0);
    definition.tile_metres = graph.tile_metres.unwrap_or(definition.tile_metres);
    definition.emissive = glow(name);
    definition.strands = strands(name);
    Some(definition)
}

fn glow(name: &str) -> [f32; 3] {
    match name {
        "curtain-wall" | "window-band" => [14.0; 3],
        "emissive-strip" => [2.0, 3.5, 4.0],
        "holo-sign" => [22.0; 3],
        "interior-panelling" => [40.0; 3],
        "office-window" => [1.0, 0.8, 0.55],
        "shopfront" => [1.0; 3],
        _ => [0.0; 3],
    }
}

fn strands(name: &str) -> Option<StrandSettings> {
    let (layers, card_metres): (&[&str], _) = match name {
        "grass" => (&["blades", "fibres", "stragglers"], Some(14.0)),
        "moss-carpet" => (&["shoots"], None),
        _ => return None,
    };
    let mut settings = StrandSettings::new(layers.iter().copied());
    (settings.lod_metres, settings.card_metres, settings.cast_shadows) = (vec![2.5, 7.0], card_metres, false);
    Some(settings)
}
