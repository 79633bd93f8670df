//! Which maps a bake makes, and what each holds, before their storage is chosen.

use matbake_formats::presets::Preset;
use matbake_graph::OptionId;
use matbake_graph::plan::{Channel, Declaration, DefaultMap, LAYER_MAPS, Packing, Rounding};

use super::channel_source::{ChannelSource, Kind};
use super::storage::Content;
use crate::error::BakeError;
use crate::options::{MapOptions, OptionError, Options, SetOptions};

/// A map before its storage is chosen.
pub(super) struct MapContents {
    pub name: String,
    pub suffix: String,
    /// One, or four.
    pub sources: Vec<ChannelSource>,
    pub content: Content,
    pub keeps_clear_colours: bool,
    pub rounding: Rounding,
}

impl MapContents {
    pub fn new(name: &str, sources: Vec<ChannelSource>, channels: &[Channel]) -> Self {
        let content = Content::of(&sources, channels);
        let (name, suffix) = (name.to_owned(), name.to_owned());
        Self { name, suffix, sources, content, keeps_clear_colours: false, rounding: Rounding::default() }
    }

    pub fn packed(name: &str, packing: &Packing, declaration: &Declaration) -> Self {
        Self::new(name, ChannelSource::of_packing(packing, declaration), &declaration.channels)
    }

    pub fn holds_height(&self) -> bool {
        self.sources.iter().any(ChannelSource::is_height)
    }

    /// Whether it suits a signed format: all that it holds of the graph is signed.
    pub fn is_signed(&self) -> bool {
        let mut of_graph = self.sources.iter().filter(|source| source.kind != Kind::Constant).peekable();
        of_graph.peek().is_some() && of_graph.all(|source| source.kind == Kind::Signed)
    }

    fn is_bound(&self, declaration: &Declaration) -> bool {
        self.sources.iter().any(|source| source.channel.is_some_and(|at| declaration.channels[at].is_bound))
    }
}

/// The maps that the options ask of a graph.
pub(super) fn chosen(declaration: &Declaration, options: &Options) -> Result<Vec<MapContents>, BakeError> {
    let mut maps = possible(declaration, &options.set)?;
    // A library's graphs share their options, so a map that only this graph lacks may be named.
    check_named_storage(declaration, &options.set, &maps)?;
    maps.retain(|map| options.set.packings.contains_key(&map.name) || map.is_bound(declaration));
    for name in &options.only {
        declaration.check_map(name, &names(&maps), OptionId::Only)?;
    }
    maps.retain(|map| options.only.is_empty() || options.only.contains(&map.name));
    Ok(maps)
}

/// Refuses storage that is asked for a map which is not among `maps`, and is no layer's.
pub(super) fn check_named_storage(
    declaration: &Declaration,
    set: &SetOptions,
    maps: &[MapContents],
) -> Result<(), BakeError> {
    for (name, asked) in set.by_map.iter().filter(|(name, _)| LAYER_MAPS.iter().all(|layer| layer.0 != *name)) {
        let option = match asked {
            MapOptions { container: Some(_), .. } => OptionId::Container,
            MapOptions { depth: Some(_), .. } => OptionId::Depth,
            _ => OptionId::Compress,
        };
        declaration.check_map(name, &names(maps), option)?;
    }
    Ok(())
}

fn names(maps: &[MapContents]) -> Vec<&str> {
    maps.iter().map(|map| &*map.name).collect()
}

/// Every map that the graph would have if it bound all its channels.
fn possible(declaration: &Declaration, set: &SetOptions) -> Result<Vec<MapContents>, BakeError> {
    let as_declared = |map: &DefaultMap| MapContents {
        keeps_clear_colours: map.keeps_clear_colors,
        rounding: map.rounding,
        ..MapContents::packed(&map.name, &map.packing, declaration)
    };
    let mut maps = match set.preset {
        Some(preset) => of_preset(preset, declaration)?,
        None => declaration.maps.iter().map(as_declared).collect(),
    };
    for (name, packing) in &set.packings {
        let refusal = |reason| BakeError::Set(OptionError::Packing { map: name.clone(), reason });
        declaration.check_packing(packing).map_err(refusal)?;
        let packed = MapContents::packed(name, packing, declaration);
        match maps.iter_mut().find(|map| map.name == *name) {
            Some(map) => *map = MapContents { suffix: std::mem::take(&mut map.suffix), ..packed },
            None => maps.push(packed),
        }
    }
    Ok(maps)
}

/// The engine's maps, and then those of the channels that no engine knows.
fn of_preset(preset: Preset, declaration: &Declaration) -> Result<Vec<MapContents>, BakeError> {
    let (engine, bound, mut maps) = (preset.engine(), declaration.layers(), Vec::new());
    let layers = engine.layers.iter().filter(|[name, ..]| bound.iter().any(|layer| layer.0 == *name));
    // A graph that knows nothing of surfaces has none of them, and may use their names.
    let is_surface = declaration.channels.iter().any(|channel| channel.meaning.is_standard());
    for &[name, suffix, packing] in engine.maps.iter().chain(layers).filter(|_| is_surface) {
        let packing = packing.parse().map_err(BakeError::Internal)?;
        maps.push(MapContents { suffix: suffix.to_owned(), ..MapContents::packed(name, &packing, declaration) });
    }
    let (of_engine, is_own) = (maps.len(), |channel: &Channel| !channel.meaning.is_standard());
    for map in declaration.maps.iter().filter(|map| declaration.channels_in(&map.packing).any(is_own)) {
        let has_its_file =
            |known: &MapContents| known.suffix.eq_ignore_ascii_case(&map.name) && known.is_bound(declaration);
        if maps[..of_engine].iter().any(|known| known.name == map.name || has_its_file(known)) {
            return Err(BakeError::Set(OptionError::MapNameTaken { preset, map: map.name.clone() }));
        }
        let rounding = if is_surface { Rounding::default() } else { map.rounding };
        maps.push(MapContents { rounding, ..MapContents::packed(&map.name, &map.packing, declaration) });
    }
    Ok(maps)
}
