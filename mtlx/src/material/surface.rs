//! A material as the channels that engines know. Any other input that varies has a map of its own.

use matbake_graph::AlphaMode;
use matbake_graph::plan::{Channel, ColorSpace, DefaultMap, Meaning};

use super::channels::{Channels, Survey};
use super::resolved::{Resolved, ShaderNode};
use crate::lower::{self, Bounds, Quantity};
use crate::network::{Instance, Link};
use crate::standard::{Fallback, Type};
use crate::xml::{Fault, Id, quoted};

/// The channels and maps below, and the other files of a set under any preset.
pub const RESERVED: &str = "base_color opacity roughness metallic occlusion height emissive normal base orm material \
    strands node clearcoat sheen anisotropy transmission albedo emission heightmap depth mask maskmap metal_smoothness bc n h e";

const MAPS: [(&str, &str); 5] = [
    ("base", "base.r,base.g,base.b,opacity"),
    ("normal", "normal.x,normal.y,normal.z"),
    ("orm", "occlusion,roughness,metallic"),
    ("height", "height"),
    ("emissive", "emissive.r,emissive.g,emissive.b"),
];

const CHANNELS: [(&str, Meaning); 7] = [
    ("base_color", Meaning::BaseColor),
    ("roughness", Meaning::Roughness),
    ("metallic", Meaning::Metallic),
    ("normal", Meaning::Normal),
    ("occlusion", Meaning::Occlusion),
    ("opacity", Meaning::Opacity),
    ("emissive", Meaning::Emissive),
];

/// For each kind of shader, the input or the product of two that gives each of the [`CHANNELS`], and then its index of refraction.
#[rustfmt::skip]
const INPUTS: [(&str, [&str; 7], &str); 6] = [
    ("standard_surface", ["base_color*base", "specular_roughness", "metalness", "normal", "", "opacity",
        "emission_color*emission"], "specular_IOR"),
    ("open_pbr_surface", ["base_color*base_weight", "specular_roughness", "base_metalness", "geometry_normal", "",
        "geometry_opacity", "emission_color*emission_luminance"], "specular_ior"),
    ("gltf_pbr", ["base_color", "roughness", "metallic", "normal", "occlusion", "alpha", "emissive*emissive_strength"], "ior"),
    ("UsdPreviewSurface", ["diffuseColor", "roughness", "metallic", "normal", "occlusion", "opacity", "emissiveColor"], "ior"),
    ("disney_principled", ["baseColor", "roughness", "metallic", "", "", "", ""], "ior"),
    ("surface_unlit", ["", "", "", "", "", "opacity", "emission_color*emission"], ""),
];

/// A bake's layers are glTF's, so `gltf_pbr` has them: each input, with its channel. The first says whether the layer is there.
const LAYERS: [&[(&str, &str, Meaning)]; 4] = [
    &[
        ("clearcoat", "clearcoat", Meaning::Clearcoat),
        ("clearcoat_roughness", "clearcoat_roughness", Meaning::ClearcoatRoughness),
    ],
    &[("sheen_color", "sheen", Meaning::Sheen), ("sheen_roughness", "sheen_roughness", Meaning::SheenRoughness)],
    &[
        ("anisotropy_strength", "anisotropy", Meaning::Anisotropy),
        ("anisotropy_rotation", "anisotropy_direction", Meaning::AnisotropyDirection),
    ],
    &[("transmission", "transmission", Meaning::Transmission)],
];

/// Parts of the names of inputs that do not run from 0 to 1.
const UNBOUNDED: [&str; 9] =
    ["ior", "thickness", "depth", "distance", "radius", "scale", "dispersion", "displacement", "rotation"];

/// The greatest half float, which is what an emissive map holds.
const BRIGHTEST: f32 = 65504.0;
/// Bounds that are further apart say little about the values, and would leave them few codes.
const WIDEST_RANGE: f32 = 1e4;

pub struct Surface<'s> {
    resolved: &'s Resolved,
    survey: Survey<'s>,
    channels: &'s mut Channels,
    /// The inputs of the surface shader that a channel or the appearance holds.
    held: Vec<&'static str>,
}

impl<'s> Surface<'s> {
    pub fn declare(resolved: &'s Resolved, survey: Survey<'s>, channels: &'s mut Channels) {
        let mut surface = Self { resolved, survey, channels, held: Vec::new() };
        let standard = |shader: &Option<ShaderNode>| resolved.network.instance(shader.as_ref()?.standard?);
        let (shader, displacement) = (standard(&resolved.surface), standard(&resolved.displacement));
        shader.into_iter().for_each(|shader| surface.standard_channels(shader));
        let of_node = displacement.and_then(|node| Some((node.input("displacement")?, node.input("scale"))));
        let of_shader = || Some((surface.hold(shader?, "displacement")?, None));
        let displaced = of_node.or_else(of_shader);
        displaced.filter(|(by, _)| by.ty == Type::Float).into_iter().for_each(|(by, scale)| surface.height(by, scale));
        let layers = surface.channels.declaration.layers().into_iter();
        let maps = MAPS.into_iter().filter_map(|(name, packing)| Some((name, packing.parse().ok()?)));
        maps.chain(layers).for_each(|(name, packing)| surface.channels.add_map(DefaultMap::new(name, packing)));

        if let Some((by, Some(scale))) = displaced.filter(|(by, _)| by.ty != Type::Float) {
            surface.own("displacement", by.ty, Quantity::Product(by, scale));
        }
        shader.into_iter().for_each(|shader| surface.other_inputs(shader));
        for shader in
            [&resolved.surface, &resolved.displacement].into_iter().flatten().filter(|shader| shader.standard.is_none())
        {
            surface
                .warn(shader.at, "it wraps no standard shader, so each input that varies has a map of its own".into());
            for given in shader.given.iter().filter(|given| given.link.ty.fits_a_texel()) {
                surface.own_input(&given.name, given.link, given.is_direction);
            }
        }
    }

    fn warn(&mut self, at: Id, reason: String) {
        self.channels.warnings.push(Fault { at, reason });
    }

    fn hold(&mut self, shader: &Instance, input: &'static str) -> Option<Link> {
        self.held.push(input);
        shader.input(input)
    }

    fn constant(&self, quantity: &Quantity) -> Option<Vec<f32>> {
        (self.survey)(quantity).ok()?.constant()
    }

    /// A number that the maps do not hold, if it is the same everywhere. One that varies is left to have a map.
    fn setting(&mut self, shader: &Instance, input: &'static str) -> Option<f32> {
        let value = self.constant(&Quantity::Plain(shader.input(input)?))?;
        self.held.push(input);
        value.first().copied()
    }

    fn standard_channels(&mut self, shader: &Instance) {
        let Some((_, inputs, ior)) = INPUTS.iter().find(|row| row.0 == shader.signature.kind) else { return };
        let alpha = self.alpha(shader);
        for ((name, meaning), &source) in CHANNELS.into_iter().zip(inputs) {
            let is_ignored = meaning == Meaning::Opacity && alpha == AlphaMode::Opaque;
            let links =
                Vec::from_iter(source.split('*').filter(|_| !is_ignored).filter_map(|input| self.hold(shader, input)));
            let quantity = match (meaning, &links[..]) {
                (_, &[value, factor]) => Quantity::Product(value, factor),
                (Meaning::Normal, &[normal]) => Quantity::Normal(normal),
                (Meaning::Opacity, &[opacity]) => Quantity::Luminance(opacity),
                (_, &[value]) => Quantity::Plain(value),
                _ => continue,
            };
            let channel = match Channel::new(name, meaning, ColorSpace::Linear) {
                normal if meaning == Meaning::Normal => normal,
                other => other.with_range(0.0, if meaning == Meaning::Emissive { BRIGHTEST } else { 1.0 }),
            };
            // Engines differ in their defaults for these three, so they always have maps.
            let is_needed = matches!(meaning, Meaning::BaseColor | Meaning::Roughness | Meaning::Metallic);
            let constant = self.channels.bounds(self.survey, &quantity).and_then(|bounds| bounds.constant());
            if !is_needed && constant.is_some_and(|value| channel.default.starts_with(&value)) {
                let default = channel.default;
                self.channels.declaration.channels.push(channel.unbound(default));
                continue;
            }
            if meaning == Meaning::Opacity {
                self.channels.declaration.alpha = alpha;
            }
            self.channels.bind(channel, quantity);
        }
        self.channels.declaration.appearance.ior =
            self.setting(shader, ior).filter(|&value| shader.gives(ior) && value >= 1.0);
        if shader.signature.kind == "gltf_pbr" {
            LAYERS.into_iter().for_each(|layer| self.layer(shader, layer));
        }
    }

    /// What the shader's opacity means, if it is not 1.
    fn alpha(&mut self, shader: &Instance) -> AlphaMode {
        // The shortest decimal of the float is what the document wrote.
        let mask = |cutoff: f32| AlphaMode::Mask { cutoff: cutoff.clamp(0.0, 1.0).to_string().parse().unwrap_or(0.5) };
        match (
            self.setting(shader, "alpha_mode"),
            self.setting(shader, "alpha_cutoff"),
            self.setting(shader, "opacityThreshold"),
        ) {
            (Some(0.0), ..) => AlphaMode::Opaque,
            (Some(1.0), cutoff, _) => mask(cutoff.unwrap_or(0.5)),
            (.., Some(threshold)) if threshold > 0.0 => mask(threshold),
            _ => AlphaMode::Blend,
        }
    }

    fn layer(&mut self, shader: &Instance, layer: &[(&'static str, &str, Meaning)]) {
        let strength = shader.input(layer[0].0).and_then(|link| self.constant(&Quantity::Plain(link)));
        if strength.is_some_and(|lanes| lanes.iter().all(|&lane| lane == 0.0)) {
            return;
        }
        for &(input, name, meaning) in layer {
            let Some(link) = self.hold(shader, input) else { continue };
            let (quantity, least) = match meaning {
                Meaning::AnisotropyDirection => (Quantity::Direction(link), -1.0),
                _ => (Quantity::Plain(link), 0.0),
            };
            self.channels.bounds(self.survey, &quantity);
            self.channels.bind(Channel::new(name, meaning, ColorSpace::Linear).with_range(least, 1.0), quantity);
        }
    }

    /// A height runs from 0 to 1, so it is the displacement's share of its range, and that range is the relief.
    fn height(&mut self, by: Link, scale: Option<Link>) {
        // A height of no depth is still a map, as it is in the set that such a document may have been written for.
        if scale.is_some_and(|scale| self.constant(&Quantity::Plain(scale)).is_some_and(|scale| scale == [0.0])) {
            self.height(by, None);
            self.channels.declaration.appearance.relief = 0.0;
            return;
        }
        let whole = scale.map_or(Quantity::Plain(by), |scale| Quantity::Product(by, scale));
        let bounds = self.channels.bounds(self.survey, &whole);
        if bounds.as_ref().is_some_and(|bounds| bounds.constant().is_some()) {
            return;
        }
        let factor = scale.map_or(Some(1.0), |scale| Some(self.constant(&Quantity::Plain(scale))?[0]));
        let of_a_share = (0.0, factor.filter(|&factor| factor > 1e-20).unwrap_or(1.0));
        let is_wider = |&(least, greatest): &(f32, f32)| least < 0.0 || greatest > of_a_share.1;
        let is_telling =
            |&(least, greatest): &(f32, f32)| (1e-20..WIDEST_RANGE * of_a_share.1).contains(&(greatest - least));
        let network = &self.resolved.network;
        let proved = |bounds: Option<Bounds>| Some(bounds?.hull()).filter(|hull| !is_wider(hull) || is_telling(hull));
        // Samples miss the extremes, so a quarter of their spread is added at each end.
        let with_margin =
            |(least, greatest): (f32, f32)| (least - (greatest - least) / 4.0, greatest + (greatest - least) / 4.0);
        let estimated = || lower::sampled(network, &whole).filter(is_wider).map(with_margin).filter(is_telling);
        let range = proved(bounds).or_else(|| proved(lower::measured(network, &whole))).or_else(estimated);
        let range = range.filter(is_wider).unwrap_or(of_a_share);
        self.channels.declaration.appearance.relief = range.1 - range.0;
        let channel = Channel::new("height", Meaning::Height, ColorSpace::Linear).with_range(0.0, 1.0);
        self.channels.bind(channel, Quantity::Share(Box::new(whole), range));
    }

    /// Gives a map to each input that varies and has no channel, and warns of those and of the constants that are lost.
    fn other_inputs(&mut self, shader: &Instance) {
        let (mut mapped, mut lost) = (Vec::new(), Vec::new());
        for (port, &link) in shader.signature.inputs.iter().zip(&shader.inputs) {
            let Fallback::Standard(default) = port.fallback else { continue };
            if !shader.gives(&port.name) || self.held.contains(&&*port.name) {
                continue;
            }
            let is_direction = default.starts_with('@');
            match self.constant(&Quantity::Plain(link)) {
                Some(value) if is_direction || value == port.numbers(default) => {}
                Some(_) => lost.push(quoted(&port.name)),
                None => mapped.extend(self.own_input(&port.name, link, is_direction).map(|_| quoted(&port.name))),
            }
        }
        if !mapped.is_empty() {
            let reason = format!(
                "no channel holds {}, which engines will not draw; each has a map of its own",
                mapped.join(", ")
            );
            self.warn(shader.at, reason);
        }
        if !lost.is_empty() {
            self.warn(
                shader.at,
                format!("no channel holds {}; only the `materialx` preset keeps them", lost.join(", ")),
            );
        }
    }

    fn own_input(&mut self, name: &str, link: Link, is_direction: bool) -> Option<String> {
        let is_direction =
            link.ty == Type::Vector3 && (is_direction || self.resolved.before_normal_map(link).is_some());
        self.own(name, link.ty, if is_direction { Quantity::Encoded(link) } else { Quantity::Plain(link) })
    }

    /// Adds a map, unless the quantity is constant.
    fn own(&mut self, name: &str, ty: Type, quantity: Quantity) -> Option<String> {
        let bounds = self.channels.bounds(self.survey, &quantity);
        if bounds.as_ref().is_some_and(|bounds| bounds.constant().is_some()) {
            return None;
        }
        let is_unbounded = UNBOUNDED.iter().any(|word| name.to_ascii_lowercase().contains(word)) && !ty.is_color();
        let is_wider =
            |&(least, greatest): &(f32, f32)| (least < 0.0 || greatest > 1.0) && greatest - least < WIDEST_RANGE;
        let range = bounds.filter(|_| is_unbounded).map(|bounds| bounds.hull()).filter(is_wider).unwrap_or((0.0, 1.0));
        Some(self.channels.own([name, "input"], ty, quantity, range))
    }
}
