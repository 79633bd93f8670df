//! The rules of a definition that need no graph.

use std::collections::BTreeSet;

use matbake_ir::Size;

use super::surface::Source;
use super::{Alpha, AntiTiling, MaterialDefinition, StrandSettings, Surface};
use crate::error::printable;
use crate::material::kind::Fault;
use crate::material::{is_blank, keyed};

/// What a finite number must be, and the test of it.
type Rule = (&'static str, fn(f32) -> bool);

const FINITE: Rule = ("finite", |_| true);
const UNIT: Rule = ("from 0 to 1", |value| (0.0..=1.0).contains(&value));
const INSIDE_UNIT: Rule = ("above 0 and below 1", |value| value > 0.0 && value < 1.0);
const NOT_NEGATIVE: Rule = ("finite, and 0 or more", |value| value >= 0.0);
/// A renderer divides by these.
const POSITIVE: Rule = ("finite, and above 0", |value| value > 0.0 && value.recip().is_finite());

pub(super) fn check(definition: &MaterialDefinition) -> Result<(), Fault> {
    numbers("base_color", &definition.base_color, UNIT)?;
    numbers("roughness", &[definition.roughness], UNIT)?;
    numbers("metallic", &[definition.metallic], UNIT)?;
    numbers("emissive", &definition.emissive, NOT_NEGATIVE)?;
    numbers("tile_metres", &definition.tile_metres, POSITIVE)?;
    numbers("tile_scale", definition.tile_scale.as_slice(), POSITIVE)?;
    numbers("uv_offset", &definition.uv_offset, FINITE)?;
    if let Alpha::Mask { cutoff } = definition.alpha {
        numbers("alpha.cutoff", &[cutoff], INSIDE_UNIT)?;
    }
    numbers("diffuse_transmission", &[definition.diffuse_transmission], UNIT)?;
    definition.anti_tiling.as_ref().map_or(Ok(()), anti_tiling)?;
    for (field, path) in definition.surface.files() {
        named(&format!("surface.{field}"), path, "path")?;
    }
    definition.surface.source().map_or(Ok(()), source)?;
    definition.strands.as_ref().map_or(Ok(()), |settings| strands(settings, &definition.surface))
}

fn anti_tiling(hiding: &AntiTiling) -> Result<(), Fault> {
    numbers("anti_tiling.cells_per_repeat", &[hiding.cells_per_repeat], POSITIVE)?;
    numbers("anti_tiling.macro_metres", &[hiding.macro_metres], POSITIVE)?;
    numbers("anti_tiling.macro_strength", &[hiding.macro_strength], UNIT)
}

impl AntiTiling {
    /// Refuses settings that no renderer could use.
    pub fn check(&self) -> Result<(), crate::GraphError> {
        anti_tiling(self).map_err(|fault| fault.at("definition"))
    }
}

/// A bad constant is a fault of the definition as a whole.
fn numbers(name: &str, values: &[f32], (wording, holds): Rule) -> Result<(), Fault> {
    let broken = values.iter().find(|&&value| !(value.is_finite() && holds(value)));
    broken.map_or(Ok(()), |value| Err(Fault::node(format!("`{name}` must be {wording}, not {value:?}"))))
}

fn named(field: &str, text: &str, what: &str) -> Result<(), Fault> {
    Fault::unless(!is_blank(text), field, format!("the {what} is blank"))
}

fn source(Source { field, graph, params, resolution }: Source<'_>) -> Result<(), Fault> {
    named(&format!("{field}.graph"), graph, "key")?;
    for (name, &value) in params {
        let field = format!("{field}.{}", keyed("params", name));
        named(&field, name, "name")?;
        value.refuses(value).map_or(Ok(()), |reason| Err(Fault::field(&field, reason)))?;
    }
    resolution.map_or(Ok(()), |side| {
        let reason = format!("it must be from 1 to {}, not {side}", Size::MAX_SIDE);
        Fault::unless(Size::new(side, side).is_valid(), &format!("{field}.resolution"), reason)
    })
}

fn strands(settings: &StrandSettings, surface: &Surface) -> Result<(), Fault> {
    let has_origin = surface.source().is_some() || settings.baked_set.is_some();
    Fault::unless(has_origin, "strands", "strands need a surface with a graph, or a `baked_set`")?;
    Fault::unless(!settings.layers.is_empty(), "strands.layers", "name one layer at least")?;
    let mut seen = BTreeSet::new();
    for (number, layer) in settings.layers.iter().enumerate() {
        let field = format!("strands.layers[{number}]");
        named(&field, layer, "name")?;
        Fault::unless(seen.insert(layer), &field, format!("`{}` is named twice", printable(layer)))?;
    }
    let mut nearer = 0.0;
    let mut farther = |field: &str, metres: f32| {
        let reason = format!("it must be finite, and above {nearer}, not {metres:?}");
        Fault::unless(metres.is_finite() && metres > std::mem::replace(&mut nearer, metres), field, reason)
    };
    for (number, &metres) in settings.lod_metres.iter().enumerate() {
        farther(&format!("strands.lod_metres[{number}]"), metres)?;
    }
    if let Some(metres) = settings.card_metres {
        Fault::unless(!settings.lod_metres.is_empty(), "strands.card_metres", "cards need a distance in `lod_metres`")?;
        farther("strands.card_metres", metres)?;
    }
    let reason = format!("it must be {}, not {:?}", UNIT.0, settings.density);
    Fault::unless(UNIT.1(settings.density), "strands.density", reason)?;
    settings.baked_set.as_ref().map_or(Ok(()), |path| named("strands.baked_set", path, "path"))
}
