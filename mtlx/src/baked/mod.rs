//! The *baked document* of a material: the same shaders, with an image for each input that varies and a value for the rest.
//!
//! A [`BakedMaterial`] is the graph whose maps are those images, in every UDIM tile. It also writes the document.

mod document;
mod front_end;
mod xml;

use std::collections::{BTreeMap, HashMap, HashSet};

use matbake_graph::{FrontEnd, GraphError, ParamValue};

pub use self::document::Stored;
use crate::material::{Description, Document, Held, Input, Mtlx};
use crate::standard::Type;

/// The graph of a baked document's images. A map of integers holds 0..=1, so an image may be scaled to fit that.
#[derive(Clone, Debug)]
pub struct BakedMaterial {
    /// At least one.
    tiles: Vec<Mtlx>,
    /// That of the first tile.
    description: Description,
    images: Vec<Image>,
    /// For each of the description's [`inputs`], the position of its image if it needs one.
    uses: Vec<Option<usize>>,
    has_floats: bool,
}

#[derive(Clone, Debug)]
struct Image {
    /// That of its map, but for the number of a tile.
    name: String,
    ty: Type,
    /// What it holds in each tile.
    held: Vec<Held>,
    /// What 0 and 1 stand for.
    range: (f32, f32),
    /// Whether 8 bits would not do.
    is_fine: bool,
}

/// Those of the surface, then of the displacement, then the outputs.
fn inputs(description: &Description) -> impl Iterator<Item = &Input> {
    let shaders = description.surface.iter().chain(&description.displacement);
    shaders.flat_map(|shader| &shader.inputs).chain(&description.outputs)
}

impl BakedMaterial {
    /// That of these tiles of one material, with its parameters set. If the images are to have floats, none is scaled.
    pub fn new(tiles: &[Mtlx], values: &BTreeMap<String, ParamValue>, has_floats: bool) -> Result<Self, GraphError> {
        let with_values = |tile: &Mtlx| {
            let changed = (!values.is_empty()).then(|| tile.with_params(values)).transpose()?;
            Ok(changed.as_ref().and_then(|graph| graph.downcast_ref()).unwrap_or(tile).by_input())
        };
        let tiles: Vec<Mtlx> = tiles.iter().map(with_values).collect::<Result<_, GraphError>>()?;
        let descriptions: Vec<Description> = tiles.iter().map(Mtlx::describe).collect::<Result<_, _>>()?;
        let description = descriptions.first().ok_or_else(|| GraphError::new("document", "no tile was given"))?;
        let of_tiles = Vec::from_iter(descriptions.iter().map(|tile| Vec::from_iter(inputs(tile))));
        let is_alike = |tile: &Vec<&Input>| {
            let mut pairs = tile.iter().zip(&of_tiles[0]);
            tile.len() == of_tiles[0].len() && pairs.all(|(a, b)| (&a.name, &a.normal_map) == (&b.name, &b.normal_map))
        };
        if !of_tiles.iter().all(is_alike) {
            let reason = "its tiles differ in more than their images, so one document cannot serve them all";
            return Err(GraphError::new("udimset", reason));
        }

        // The set's own document has this name in reports.
        let (mut taken, mut images, mut known) = (HashSet::from(["material".to_owned()]), Vec::new(), HashMap::new());
        let image_of = |(at, input): (usize, &Input)| {
            let (held, ty) =
                (Vec::from_iter(of_tiles.iter().map(|tile| tile[at].value.clone())), Type::named(&input.ty));
            let range = held.iter().find_map(|held| match held {
                Held::Channel { range, .. } if !has_floats => Some(*range),
                Held::Text(_) => None,
                Held::Numbers(_) if *held == input.value => None,
                _ => Some((0.0, 1.0)),
            });
            let range = range.filter(|_| ty.fits_a_texel())?;
            let position = *known.entry(format!("{} {held:?}", input.ty)).or_insert_with(|| {
                images.push(Image { name: free_name(&input.name, &mut taken), ty, held, range, is_fine: false });
                images.len() - 1
            });
            images[position].is_fine |= input.name == "displacement";
            Some(position)
        };
        let uses = inputs(description).enumerate().map(image_of).collect();
        Ok(Self { description: description.clone(), tiles, images, uses, has_floats })
    }

    /// The document that it is of.
    pub fn document(&self) -> &Document {
        self.tiles[0].document()
    }

    /// The names of each tile's maps.
    pub fn maps_by_tile(&self) -> Vec<Vec<String>> {
        self.maps_where(|_| true)
    }

    /// The maps that 8 bits would not do for: a displacement, and those that have been scaled to fit.
    pub fn fine_maps(&self) -> Vec<String> {
        self.maps_where(|image| image.is_fine).concat()
    }

    /// The same with wider ranges for the maps that were `clipped`, each of which is given with its least and greatest
    /// value. It also gives the maps of each tile that then change.
    pub fn scaled_to_fit(&self, clipped: &BTreeMap<String, (f32, f32)>) -> (Self, Vec<Vec<String>>) {
        let (mut scaled, mut changed) = (self.clone(), HashSet::new());
        for image in &mut scaled.images {
            let found = self.tiles.iter().filter_map(|tile| clipped.get(&image.map_name(tile)));
            let ends =
                Vec::from_iter(found.flat_map(|&(least, greatest)| [least, greatest].map(|end| image.read(end))));
            if !ends.is_empty() {
                image.range = ends.into_iter().fold(image.range, |(low, high), end| (low.min(end), high.max(end)));
                image.is_fine = true;
                changed.insert(image.name.clone());
            }
        }
        (scaled, self.maps_where(|image| changed.contains(&image.name)))
    }

    /// Those of the maps' `values` that can stand for an image, since every tile has the same. With `averages`, tiles
    /// that differ all get their mean.
    pub fn values_of_all_tiles(
        &self,
        values: &BTreeMap<String, Vec<f32>>,
        averages: bool,
    ) -> BTreeMap<String, Vec<f32>> {
        let of_image = |image: &Image| {
            let maps = Vec::from_iter(self.tiles.iter().map(|tile| image.map_name(tile)));
            let found: Vec<&Vec<f32>> = maps.iter().map(|map| values.get(map)).collect::<Option<_>>()?;
            let mean = |lane| found.iter().filter_map(|value| value.get(lane)).sum::<f32>() / found.len() as f32;
            let value: Vec<f32> = match found.iter().all(|value| *value == found[0]) {
                true => found[0].clone(),
                false => averages.then(|| (0..found[0].len()).map(mean).collect())?,
            };
            Some(maps.into_iter().map(move |map| (map, value.clone())))
        };
        self.images.iter().filter_map(of_image).flatten().collect()
    }

    fn maps_where(&self, is_wanted: impl Fn(&Image) -> bool) -> Vec<Vec<String>> {
        let images = || self.images.iter().filter(|image| is_wanted(image));
        self.tiles.iter().map(|tile| images().map(|image| image.map_name(tile)).collect()).collect()
    }
}

impl Image {
    fn map_name(&self, tile: &Mtlx) -> String {
        tile.udim().map_or_else(|| self.name.clone(), |number| format!("{}_{number}", self.name))
    }

    /// The input's value where its map has this one.
    fn read(&self, stored: f32) -> f32 {
        self.range.0 + stored * (self.range.1 - self.range.0)
    }
}

/// A name that suits both MaterialX and a file, and is not yet `taken` in any case.
fn free_name(wish: &str, taken: &mut HashSet<String>) -> String {
    const LONGEST: usize = 64;
    let plain = String::from_iter(wish.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }));
    let numbered = (taken.len() + 1..).map(|number| format!("{plain}_{number}"));
    let is_free = |name: &String| !name.is_empty() && taken.insert(name.to_ascii_lowercase());
    [plain.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
}
