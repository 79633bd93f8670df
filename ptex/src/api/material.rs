//! The channels and maps of a graph: the textures that its node `Material` exports, and those of its `export` nodes.

use std::ops::Range;

use matbake_graph::color::decoded;
use matbake_graph::plan::{Channel, ColorSpace, Declaration, DefaultMap, Meaning, Packing, Rounding};
use matbake_graph::{AlphaMode, GraphError, keyed};
use matbake_ir::Size;
use rustc_hash::FxHashSet;

use crate::lower::Output;
use crate::network::{Feed, Kind, Network, NodeId, Port, TOP};
use crate::read::{Model, json};

/// The exponent of the side of a graph that has no material.
const DEFAULT_EXPONENT: f64 = 10.0;
const MAX_MAPS: usize = 256;
/// A material's `depth_scale` of 1 is this share of a repeat deep, as Godot draws it.
const RELIEF: f32 = 0.25;

/// The textures whose meaning engines know: the name, the packing, and the lanes of each channel in it.
type Standard = (&'static str, &'static str, &'static [(&'static str, Meaning, Range<usize>)]);
const STANDARD: [Standard; 5] = [
    (
        "albedo",
        "base.r,base.g,base.b,opacity",
        &[("albedo", Meaning::BaseColor, 0..3), ("opacity", Meaning::Opacity, 3..4)],
    ),
    (
        "orm",
        "occlusion,roughness,metallic",
        &[
            ("occlusion", Meaning::Occlusion, 0..1),
            ("roughness", Meaning::Roughness, 1..2),
            ("metallic", Meaning::Metallic, 2..3),
        ],
    ),
    // The file's green points up, and a channel's down.
    ("normal", "normal.x,1-normal.y,normal.z", &[("normal", Meaning::Normal, 0..3)]),
    ("emission", "emissive.r,emissive.g,emissive.b", &[("emission", Meaning::Emissive, 0..3)]),
    ("heightmap", "height", &[("height", Meaning::Height, 0..1)]),
];

pub(super) struct Material {
    pub declaration: Declaration,
    /// One for each bound channel.
    outputs: Vec<Output>,
    /// Why its maps cannot be baked.
    refusal: Option<GraphError>,
    /// The names of its channels and maps, in lower case, since not every file system tells cases apart.
    taken: FxHashSet<String>,
}

impl Material {
    pub fn of(network: &Network) -> Self {
        let mut declaration = Declaration::new(Vec::new());
        (declaration.outputs_path, declaration.appearance.is_square) = ("nodes[Material]", true);
        let taken = STANDARD.iter().flat_map(|(map, _, channels)| channels.iter().map(|one| one.0).chain([*map]));
        let mut material =
            Self { declaration, outputs: Vec::new(), refusal: None, taken: taken.map(str::to_owned).collect() };

        let node = network.child(TOP, "Material");
        let found =
            node.and_then(|node| Some((node, &**network.nodes[node].model()?))).filter(|(_, model)| model.is_material);
        let textures = found.map(|(node, model)| Textures { network, node, model });
        material.add_standard(textures.as_ref());
        if let Some(textures) = &textures {
            material.add_others(textures);
            textures.describe(&mut material.declaration);
        }
        let exports = network.children(TOP).into_iter().flat_map(|children| &children.in_order).copied();
        let exports = Vec::from_iter(exports.filter(|&node| matches!(network.nodes[node].kind, Kind::Export)));
        let mut exponent =
            textures.as_ref().filter(|_| !material.outputs.is_empty()).and_then(|textures| textures.number("size"));
        for (number, &node) in
            exports.iter().enumerate().filter(|&(_, &node)| network.feed(node, 0) != Feed::Unconnected)
        {
            exponent = exponent.or(network.nodes[node].number("size"));
            material.add_data(&export_name(network, node, number), node, network.feed(node, 0), 4);
        }
        let exponent = exponent.or_else(|| textures.as_ref()?.number("size"));
        material.declaration.size = Size::new(side(exponent), side(exponent));
        if material.declaration.maps.len() > MAX_MAPS {
            material.refusal =
                Some(GraphError::new("document", format!("it has more than the limit of {MAX_MAPS} maps")));
        } else if material.outputs.is_empty() {
            // Its nodes can still be baked, so this is refused only when a map is asked for.
            material.declaration.channels[0].is_bound = true;
            material.refusal = Some(no_maps(textures.as_ref()));
        }
        material
    }

    pub fn outputs(&self, channels: &[&str]) -> Result<Vec<Output>, GraphError> {
        self.refusal.clone().map_or(Ok(()), Err)?;
        let wanted = FxHashSet::from_iter(channels.iter().copied());
        Ok(self.outputs.iter().filter(|output| wanted.contains(&*output.port)).cloned().collect())
    }

    fn add_standard(&mut self, textures: Option<&Textures<'_>>) {
        for (map, packing, channels) in &STANDARD {
            let written = textures.and_then(|textures| {
                let port = textures.written().find(|(name, _)| name == map && textures.is_for_godot())?.1;
                Some((textures, port))
            });
            for (name, meaning, lanes) in *channels {
                let mut channel = Channel::new(*name, *meaning, ColorSpace::Encoded);
                match meaning {
                    Meaning::BaseColor | Meaning::Height => channel.default = [1.0; 4],
                    Meaning::Roughness => {
                        channel.default[0] = textures.and_then(|it| it.share("roughness")).unwrap_or(1.0)
                    }
                    Meaning::Metallic => {
                        channel.default[0] = textures.and_then(|it| it.share("metallic")).unwrap_or(0.0)
                    }
                    _ => {}
                }
                let is_plain = |textures: &Textures<'_>| {
                    *meaning == Meaning::Opacity && textures.is_wired("opacity_tex") == Some(false)
                };
                let port = written.filter(|(textures, _)| !is_plain(textures)).map(|(_, port)| port);
                channel.is_bound = port.is_some();
                self.declaration.channels.push(channel);
                self.outputs.extend(port.map(|port| Output {
                    port: (*name).to_owned(),
                    node: port.node,
                    feed: Feed::From(port),
                    lanes: Some(lanes.clone()),
                    flips_green: *meaning == Meaning::Normal,
                }));
            }
            self.add_map(map, packing.parse().expect("a valid packing"));
        }
    }

    fn add_others(&mut self, textures: &Textures<'_>) {
        let is_standard = |name: &str| textures.is_for_godot() && STANDARD.iter().any(|standard| standard.0 == name);
        for (name, port) in textures.written().filter(|(name, _)| !is_standard(name)) {
            let lanes = textures.model.outputs.get(port.index).and_then(Option::as_ref).map_or(4, |(ty, _)| ty.lanes);
            self.add_data(&name, port.node, Feed::From(port), lanes);
        }
    }

    /// Adds a channel that means nothing to an engine, and its map.
    fn add_data(&mut self, name: &str, node: NodeId, feed: Feed, lanes: usize) {
        if self.declaration.maps.len() > MAX_MAPS {
            return;
        }
        let mut names = [name.to_owned()].into_iter().chain((2..).map(|number: usize| format!("{name}_{number}")));
        let name = names.find(|name| self.taken.insert(name.to_lowercase())).unwrap_or_default();
        let channel = Channel::new(&name, Meaning::Data, ColorSpace::Encoded).with_lanes(lanes);
        self.add_map(&name, Packing::of_channel(&channel));
        self.declaration.channels.push(channel);
        self.outputs.push(Output { port: name, node, feed, lanes: Some(0..lanes), flips_green: false });
    }

    fn add_map(&mut self, name: &str, packing: Packing) {
        let mut map = DefaultMap::new(name, packing);
        (map.keeps_clear_colors, map.rounding) = (true, Rounding::TruncatedHalf);
        self.declaration.maps.push(map);
    }
}

/// The node `Material`.
struct Textures<'n> {
    network: &'n Network,
    node: NodeId,
    model: &'n Model,
}

impl Textures<'_> {
    /// Other engines' textures have the same names, and other conventions.
    fn is_for_godot(&self) -> bool {
        self.model.profile.starts_with("Godot")
    }

    /// The name and the output of each texture whose conditions hold.
    fn written(&self) -> impl Iterator<Item = (String, Port)> {
        self.model.exports.iter().filter(|export| self.holds(&export.conditions)).map(|export| {
            let stem = export.file_name.rsplit_once('.').map_or(&*export.file_name, |(stem, _)| stem);
            (map_name(&stem.replace("$(path_prefix)", ""), "map"), Port { node: self.node, index: export.output })
        })
    }

    fn holds(&self, conditions: &str) -> bool {
        let is_true = |term: &str| {
            let named = |prefix: &str| Some(term.split_once(prefix)?.1.split_once(')')?.0);
            let value = match (named("$(connected:"), named("$(param:")) {
                (Some(input), _) => self.is_wired(input) == Some(true),
                (_, Some(parameter)) => self.number(parameter).is_some_and(|number| number != 0.0),
                _ => term.trim() != "false",
            };
            value != ["not ", "!"].iter().any(|negation| term.trim_start_matches([' ', '(']).starts_with(negation))
        };
        conditions.split(" or ").any(|all| all.split(" and ").all(is_true))
    }

    /// Nothing, if it has no such input.
    fn is_wired(&self, input: &str) -> Option<bool> {
        Some(self.network.feed(self.node, self.model.input(input)?) != Feed::Unconnected)
    }

    fn number(&self, parameter: &str) -> Option<f64> {
        json::as_number(&self.network.nodes[self.node].setting(parameter)?)
    }

    fn share(&self, parameter: &str) -> Option<f32> {
        self.number(parameter).map(|number| number.clamp(0.0, 1.0) as f32)
    }

    /// Fills in what an engine's material file says beside the maps.
    fn describe(&self, declaration: &mut Declaration) {
        let tint = self.network.nodes[self.node].setting("albedo_color").as_ref().and_then(json::color);
        let [r, g, b, _] = tint.unwrap_or([1.0; 4]).map(|lane| decoded(lane.clamp(0.0, 1.0).into()));
        // With no map, the channels' defaults are these factors. With no metallic input, its lane of the map is.
        let roughness = self
            .share("roughness")
            .filter(|_| declaration.channel("roughness").is_some_and(|channel| channel.is_bound));
        let metallic = self.share("metallic").filter(|_| self.is_wired("metallic_tex") == Some(true));
        let appearance = &mut declaration.appearance;
        appearance.factors.base_color = [r, g, b];
        appearance.factors.roughness = roughness.unwrap_or(1.0);
        appearance.factors.metallic = metallic.unwrap_or(1.0);
        let amount = |parameter: &str| self.number(parameter).map(|number| number.clamp(0.0, 65504.0) as f32);
        appearance.emissive_factor = [amount("emission_energy").unwrap_or(1.0); 3];
        appearance.relief =
            RELIEF * amount("depth_scale").filter(|_| self.is_wired("depth_tex") == Some(true)).unwrap_or(0.0);
        let has_opacity = declaration.channel("opacity").is_some_and(|channel| channel.is_bound);
        if has_opacity && self.number("flags_transparent").is_some_and(|flag| flag != 0.0) {
            declaration.alpha = AlphaMode::Blend;
        }
    }
}

fn side(exponent: Option<f64>) -> u32 {
    1 << (exponent.unwrap_or(DEFAULT_EXPONENT) as u32).min(Size::MAX_SIDE.ilog2())
}

fn no_maps(textures: Option<&Textures<'_>>) -> GraphError {
    let (path, cause) = match textures {
        None => ("document".to_owned(), "the graph has no material node named `Material`"),
        Some(textures) if textures.model.exports.is_empty() => (
            keyed("nodes", "Material"),
            "this kind of material exports shader source, and no textures; use a static PBR material",
        ),
        Some(_) => (keyed("nodes", "Material"), "nothing is wired to the material that it would export"),
    };
    GraphError::new(path, format!("there are no maps to bake: {cause}. `--node` bakes any node's output"))
}

/// The name of the map of an `export` node. A set's files begin with the project's name anyway.
fn export_name(network: &Network, node: NodeId, number: usize) -> String {
    let node = &network.nodes[node];
    let suffix = node.value("suffix").and_then(|suffix| suffix.as_str()).unwrap_or_default();
    let name = suffix.replace("$project", "").replace("$idx", &number.to_string());
    let name =
        name.replace("$resolution", &side(node.number("size")).to_string()).replace("$node", &map_name(&node.name, ""));
    map_name(&name, &map_name(&node.name, "export"))
}

/// A text as a name that is safe for a file.
fn map_name(text: &str, otherwise: &str) -> String {
    const LONGEST: usize = 64;
    let safe = text.chars().take(LONGEST).map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' });
    Some(String::from_iter(safe).trim_matches(['_', '-']))
        .filter(|name| !name.is_empty())
        .unwrap_or(otherwise)
        .to_owned()
}
