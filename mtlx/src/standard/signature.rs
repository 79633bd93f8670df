//! A *signature* is a nodedef without its implementation: a kind of node, with one choice of types for its ports.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::shaders::SHADERS;
use super::table::{ABBREVIATIONS, PATTERNS, Row};
use super::types::Type;
use crate::xml::Id;

#[derive(Clone, Debug)]
pub struct Signature {
    /// The nodedef's name.
    pub name: String,
    pub kind: String,
    pub version: Option<String>,
    /// Whether a node that states no version can be of it.
    pub is_default: bool,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub ty: Type,
    pub fallback: Fallback,
}

/// What an input is if a node does not give it.
#[derive(Clone, Debug)]
pub enum Fallback {
    /// Numbers between commas, where one stands for every lane and `I` for the identity; a text; or `@` and a `geompropdef`.
    Standard(&'static str),
    /// What this element of a user's nodedef says.
    Element(Id),
}

impl Signature {
    pub fn position(&self, input: &str) -> Option<usize> {
        self.inputs.iter().position(|port| port.name == input)
    }
}

impl Port {
    /// The numbers of a standard default.
    pub fn numbers(&self, text: &str) -> Vec<f32> {
        let (lanes, side) = (self.ty.lanes(), self.ty.lanes().isqrt());
        let given = Vec::from_iter(text.split(',').map(|number| number.parse().unwrap_or(0.0)));
        let lane = |lane: usize| match text {
            "I" => f32::from(lane.is_multiple_of(side + 1)),
            _ => given[lane.min(given.len() - 1)],
        };
        (0..lanes).map(lane).collect()
    }
}

struct Library {
    all: Vec<Signature>,
    by_name: HashMap<String, usize>,
    by_kind: HashMap<String, Vec<usize>>,
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    let all = Vec::from_iter(PATTERNS.iter().chain(SHADERS).flat_map(expand));
    let by_name = all.iter().enumerate().map(|(at, signature)| (signature.name.clone(), at)).collect();
    let mut by_kind: HashMap<String, Vec<usize>> = HashMap::new();
    all.iter().enumerate().for_each(|(at, signature)| by_kind.entry(signature.kind.clone()).or_default().push(at));
    Library { all, by_name, by_kind }
});

pub fn signatures() -> &'static [Signature] {
    &LIBRARY.all
}

pub fn signature_named(name: &str) -> Option<&'static Signature> {
    LIBRARY.by_name.get(name).map(|&at| &LIBRARY.all[at])
}

pub fn signatures_of(kind: &str) -> impl Iterator<Item = &'static Signature> + use<> {
    LIBRARY.by_kind.get(kind).into_iter().flatten().map(|&at| &LIBRARY.all[at])
}

/// Why a kind of node that MaterialX has is not baked.
pub fn refusal(kind: &str) -> Option<&'static str> {
    const OF_SHADING: &str = "surface volume light layer volumematerial point_light directional_light spot_light \
        roughness_anisotropy roughness_dual glossiness_anisotropy open_pbr_anisotropy blackbody artistic_ior \
        deon_hair_absorption_from_melanin chiang_hair_absorption_from_color chiang_hair_roughness";
    let scatters = ["_bsdf", "_edf", "_vdf"].iter().any(|end| kind.ends_with(end)) || kind.starts_with("Lama");
    match kind {
        "flake2d" | "flake3d" | "hextilednormalmap" => Some("matbake does not implement it"),
        "viewdirection" | "facingratio" | "gooch_shade" => Some("it depends on the viewer, and a texture has none"),
        _ if scatters || OF_SHADING.split(' ').any(|known| known == kind) => {
            Some("it belongs to the shading library, which describes light and not a pattern")
        }
        _ => None,
    }
}

/// The words of a row's column, with each abbreviation written out.
fn words(column: &'static str) -> Vec<&'static str> {
    let written_out = |word| ABBREVIATIONS.iter().find(|row| row.0 == word).map_or(vec![word], |row| words(row.1));
    column.split_whitespace().flat_map(written_out).collect()
}

fn expand(&(kinds, name, types, ports): &Row) -> Vec<Signature> {
    let (name, version) = name.split_once(" v").map_or((name, None), |(name, version)| (name, Some(version)));
    let (ports, mut signatures) = (words(ports), Vec::new());
    let arrow = ports.iter().position(|&word| word == ">").unwrap_or(ports.len());
    let types = if types.is_empty() { vec![""] } else { words(types) };
    for kind in kinds.split_whitespace() {
        for variable in types.iter().map(|ty| Type::abbreviated(ty)) {
            let group = |word: &&'static str| {
                let word: &'static str = word;
                let (names, rest) = word.split_once(':').unwrap_or(("out", word));
                let (ty, default) = rest.split_once('=').unwrap_or((rest, ""));
                let ty = if ty == "T" { variable } else { Type::abbreviated(ty) };
                names.split(',').map(move |name| Port { name: name.into(), ty, fallback: Fallback::Standard(default) })
            };
            signatures.push(Signature {
                name: format!("ND_{}", name.replace('*', kind).replace('$', variable.name())),
                kind: kind.to_owned(),
                version: version.map(|version| version.trim_end_matches('-').to_owned()),
                is_default: version.is_none_or(|version| !version.ends_with('-')),
                inputs: ports[..arrow].iter().flat_map(group).collect(),
                outputs: ports.get(arrow + 1..).unwrap_or(&["T"]).iter().flat_map(group).collect(),
            });
        }
    }
    signatures
}

/// Every standard signature with its defaults, as a JSON array, for a validator to hold to MaterialX's own.
#[doc(hidden)]
pub fn signatures_json() -> String {
    let port = |port: &Port| {
        let default = match port.fallback {
            Fallback::Standard(text) if text.starts_with('@') => format!("\"geomprop\": {:?}", &text[1..]),
            Fallback::Standard(text) if port.ty.lanes() > 0 => format!("\"value\": {:?}", port.numbers(text)),
            Fallback::Standard(text) => format!("\"value\": {text:?}"),
            Fallback::Element(_) => "\"value\": null".into(),
        };
        format!("{{\"name\": {:?}, \"type\": {:?}, {default}}}", port.name, port.ty.name())
    };
    let ports = |ports: &[Port]| Vec::from_iter(ports.iter().map(port)).join(", ");
    let line = |Signature { name, kind, version, is_default, inputs, outputs }: &Signature| {
        let (version, inputs, outputs) = (version.as_deref().unwrap_or_default(), ports(inputs), ports(outputs));
        format!(
            "{{\"name\": {name:?}, \"kind\": {kind:?}, \"version\": {version:?}, \"is_default\": {is_default}, \
             \"inputs\": [{inputs}], \"outputs\": [{outputs}]}}"
        )
    };
    format!("[\n{}\n]", Vec::from_iter(signatures().iter().map(line)).join(",\n"))
}
