//! The sets that a MaterialX document gives, and their names.

use std::collections::{BTreeMap, HashSet};

use matbake_graph::{FrontEnd, Graph, GraphError, ParamValue, suggestion};
use matbake_mtlx::{BakedMaterial, Document, Mtlx};

use crate::display::escaped;
use crate::error::{OptionKey, Result, message};
use crate::input::origin::Origin;
use crate::names;

/// A material's name is cut to this many characters in the name of its set, which leaves room for those of its files.
const LONGEST_NAME: usize = 64;

/// What a job makes of a document, which decides how that is split into sets.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// A set for each tile of each material.
    Maps,
    /// A set for each tile of the input or output at this path.
    Node(&'a str),
    /// A set for each material, since its baked document names the images of all its tiles.
    BakedDocument {
        /// Whether those hold floats, so that none needs scaling.
        has_floats: bool,
    },
}

pub struct Whole {
    pub document: Document,
    /// A material, a tile, or both.
    picked: Option<String>,
}

pub enum Part {
    Tile(Mtlx),
    /// The tiles of one material, of which there is at least one.
    Baked {
        tiles: Vec<Mtlx>,
        has_floats: bool,
    },
}

impl Whole {
    pub fn new(document: Document, picked: Option<&str>) -> Self {
        Self { document, picked: picked.map(str::to_owned) }
    }

    /// The parts that are picked. Picking changes no name.
    pub fn split(&self, purpose: Purpose<'_>, origin: &Origin) -> Result<Vec<(Option<String>, Part)>> {
        let bakes = match purpose {
            Purpose::Node(path) => self.document.bakes_of_node(path),
            _ => self.document.bakes(),
        };
        let bakes = bakes.map_err(|error| origin.error(error.into()))?;
        let groups: Vec<&[Mtlx]> = match purpose {
            Purpose::BakedDocument { .. } => {
                bakes.chunk_by(|a, b| a.name() == b.name() && a.udim() != b.udim()).collect()
            }
            _ => bakes.chunks(1).collect(),
        };
        let (mut taken, mut parts) = (HashSet::new(), Vec::new());
        for group in &groups {
            let tile = group[0].udim().filter(|_| !matches!(purpose, Purpose::BakedDocument { .. }));
            let name = (groups.len() > 1).then(|| set_name(group[0].name(), tile, &mut taken));
            let is_picked = |bake: &&Mtlx| {
                let is_meant = |picked: &String| name.as_ref() == Some(picked) || keys(bake).any(|key| key == *picked);
                self.picked.as_ref().is_none_or(is_meant)
            };
            let mut picked: Vec<Mtlx> = group.iter().filter(is_picked).cloned().collect();
            let part = match purpose {
                Purpose::BakedDocument { has_floats } => {
                    (!picked.is_empty()).then_some(Part::Baked { tiles: picked, has_floats })
                }
                _ => picked.pop().map(Part::Tile),
            };
            parts.extend(part.map(|part| (name, part)));
        }
        match &self.picked {
            Some(picked) if parts.is_empty() => {
                Err(origin.refusal(message![OptionKey::Graph, unknown(picked, &bakes)]))
            }
            _ => Ok(parts),
        }
    }
}

impl Part {
    pub fn document(&self) -> &Document {
        match self {
            Self::Tile(bake) => bake.document(),
            Self::Baked { tiles, .. } => tiles[0].document(),
        }
    }

    pub fn build(&self, values: &BTreeMap<String, ParamValue>) -> Result<Graph, GraphError> {
        match self {
            Self::Tile(bake) if values.is_empty() => Ok(bake.clone().into()),
            Self::Tile(bake) => bake.with_params(values),
            Self::Baked { tiles, has_floats } => Ok(Graph::new(BakedMaterial::new(tiles, values, *has_floats)?)),
        }
    }
}

/// What picks a bake: its material, its tile, or both.
fn keys(bake: &Mtlx) -> impl Iterator<Item = String> {
    let both = bake.name().zip(bake.udim()).map(|(material, tile)| format!("{material}_{tile}"));
    [bake.name().map(str::to_owned), bake.udim().map(|tile| tile.to_string()), both].into_iter().flatten()
}

fn unknown(picked: &str, bakes: &[Mtlx]) -> String {
    let mut seen = HashSet::new();
    let known = Vec::from_iter(bakes.iter().flat_map(|bake| keys(bake).take(2)).filter(|key| seen.insert(key.clone())));
    let nearest = suggestion(picked, &Vec::from_iter(known.iter().map(String::as_str)));
    format!(": there is no material or tile `{}` to pick{nearest}", escaped(picked))
}

/// A name that is one folder on every system, and is not yet `taken` in any case.
fn set_name(material: Option<&str>, tile: Option<u32>, taken: &mut HashSet<String>) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let material = material.map(|name| String::from_iter(name.chars().take(LONGEST_NAME).map(plain)));
    let stem = Vec::from_iter(material.into_iter().chain(tile.map(|tile| tile.to_string()))).join("_");
    // Its place among the sets is free at the first try, unless another material is named so.
    let numbered = (taken.len() + 1..).map(|number| format!("{stem}_{number}"));
    let is_free = |name: &String| names::fault(name).is_none() && taken.insert(name.to_lowercase());
    [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}

pub fn param_like(document: &Document, name: &str) -> Option<ParamValue> {
    let is_meant = |path: &str| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    let listed = || crate::parameters::of_document(document).into_iter().find(|param| is_meant(&param.name));
    document.has_parameter(name).then(|| listed().map_or(ParamValue::text(""), |param| param.value))
}
