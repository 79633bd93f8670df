//! The nodes, their choices and a surface's channels under the names that the language has for them.
//!
//! It is all made from the nodes' own declarations, so a new node or channel needs no change in the language.

use std::sync::LazyLock;

use matbake_graph::SurfaceOutput;
use matbake_graph::describe::{self, FieldInfo, Form, NodeInfo, Variant};
use rustc_hash::FxHashMap;

use super::calls::Matched;
use super::signatures;
use super::value::Operand;

/// The field whose choices are a node's members.
pub(super) const OUTPUT: &str = "output";

/// Nodes that statements or blocks make, or that have no value.
const NOT_FUNCTIONS: [&str; 4] = ["GraphInput", "Subgraph", "Glsl", "Comment"];

/// A kind of node, or a strand layer.
#[derive(Debug)]
pub(super) struct Kind {
    pub name: String,
    pub info: &'static NodeInfo,
    /// The names of its ports, then of its fields, and then of what only its function takes.
    pub parameters: Vec<&'static str>,
    /// Those that values without names fill.
    pub in_order: Vec<&'static str>,
    /// Whether it gives what is at its first port, read at other places.
    pub is_resampler: bool,
    /// The choices of its [`OUTPUT`] field.
    pub outputs: &'static [Variant],
}

impl Kind {
    fn new(info: &'static NodeInfo, is_resampler: bool) -> Self {
        let (ports, fields) = (info.ports.iter().map(|port| port.name), info.fields.iter().map(|field| field.name));
        let outputs = info.fields.iter().find(|field| field.name == OUTPUT).map_or(&[][..], variants);
        let name = snake_case(info.name);
        let parameters =
            ports.chain(fields).chain(signatures::takes_depth(&name).then_some(signatures::DEPTH)).collect();
        Self { in_order: signatures::in_order(&name, info), name, info, parameters, is_resampler, outputs }
    }

    /// What a call gives for the parameter of this name.
    pub fn argument<'m, 'u>(&self, matched: &'m Matched<'u>, name: &str) -> Option<&'m Operand<'u>> {
        matched.operands[self.parameters.iter().position(|&known| known == name)?].as_ref()
    }
}

pub(super) struct Catalog {
    pub kinds: FxHashMap<String, Kind>,
    pub strand_layer: Kind,
    pub glsl: Kind,
    /// Every choice of every field.
    pub choices: FxHashMap<String, &'static Variant>,
    pub channels: Vec<SurfaceOutput>,
}

pub(super) static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let resamplers = describe::FAMILIES.iter().find(|family| family.0 == "Resamplers").map_or(&[][..], |found| found.1);
    let kinds = node_functions().map(|info| Kind::new(info, resamplers.iter().any(|other| other.name == info.name)));
    let fields = describe::kinds().chain([&describe::STRAND_LAYER]).flat_map(|kind| kind.fields);
    let mut choices: Vec<&Variant> = fields.flat_map(variants).collect();
    // Of two that have one name, the one with arguments is the one that can be called.
    choices.sort_by_key(|variant| !variant.fields.is_empty());
    Catalog {
        kinds: kinds.map(|kind| (kind.name.clone(), kind)).collect(),
        strand_layer: Kind { name: "strands".to_owned(), ..Kind::new(&describe::STRAND_LAYER, false) },
        glsl: Kind::new(&describe::GLSL, false),
        choices: choices.into_iter().map(|variant| (snake_case(variant.name), variant)).collect(),
        channels: SurfaceOutput::channels().collect(),
    }
});

impl Catalog {
    /// The position of the channel of this name.
    pub fn channel(&self, name: &str) -> Option<usize> {
        self.channels.iter().position(|channel| channel.port() == name)
    }
}

/// The choices that a field takes, if it takes any.
pub(crate) fn variants(field: &FieldInfo) -> &'static [Variant] {
    let mut form = field.form;
    loop {
        match form {
            Form::Choice(variants) => return variants,
            Form::Array(inner, _) | Form::List(inner) | Form::Optional(inner) => form = *inner,
            _ => return &[],
        }
    }
}

/// The nodes that are functions. Each is called by the [`snake_case`] of its name.
pub fn node_functions() -> impl Iterator<Item = &'static NodeInfo> {
    describe::kinds().filter(|kind| !NOT_FUNCTIONS.contains(&kind.name))
}

/// How the language writes the name of a node or a choice: `OcclusionFromHeight` is `occlusion_from_height`.
pub fn snake_case(name: &str) -> String {
    snake_letters(name).collect()
}

fn snake_letters(name: &str) -> impl Iterator<Item = char> {
    let befores = std::iter::once(' ').chain(name.chars());
    let letters = name.chars().zip(befores);
    letters.flat_map(|(c, before)| {
        (c.is_uppercase() && before.is_lowercase()).then_some('_').into_iter().chain(c.to_lowercase())
    })
}

/// The choice that is written as `word`.
pub(super) fn find_variant(variants: &'static [Variant], word: &str) -> Option<&'static Variant> {
    variants.iter().find(|variant| snake_letters(variant.name).eq(word.chars()))
}
