//! A material as a bake sees it: its channels in linear light, and its maps.

use std::collections::BTreeMap;

use matbake_ir::Size;

use super::build::output_path;
use super::nodes::Node;
use super::{Material, SurfaceOutput, UvUse, ValueType, lower, suspects};
use crate::error::{GraphError, GraphWarning, keyed};
use crate::graph::{Evaluate, FrontEnd, Graph};
use crate::param_value::ParamValue;
use crate::plan::{Appearance, Channel, ColorSpace, Declaration, DefaultMap, Meaning, Plan, Request, SeamRisk};

/// The side at which a material is baked, unless its lattice needs more.
const DEFAULT_SIDE: u32 = 1024;

/// The greatest half float, which is what an emissive map holds.
const BRIGHTEST: f32 = 65504.0;

/// The outputs that are channels, in the order in which they are lowered.
pub(super) const CHANNELS: [(SurfaceOutput, Meaning); 7] = [
    (SurfaceOutput::BaseColor, Meaning::BaseColor),
    (SurfaceOutput::Opacity, Meaning::Opacity),
    (SurfaceOutput::Roughness, Meaning::Roughness),
    (SurfaceOutput::Metallic, Meaning::Metallic),
    (SurfaceOutput::Occlusion, Meaning::Occlusion),
    (SurfaceOutput::Height, Meaning::Height),
    (SurfaceOutput::Emissive, Meaning::Emissive),
];

/// The channel that is derived from the height.
pub(super) const NORMAL: &str = "normal";

const MAPS: [(&str, &str); 5] = [
    ("base", "base.r,base.g,base.b,opacity"),
    ("normal", "normal.x,normal.y,normal.z"),
    ("orm", "occlusion,roughness,metallic"),
    ("height", "height"),
    ("emissive", "emissive.r,emissive.g,emissive.b"),
];

impl Material {
    /// The channels and maps of a material that binds every output.
    #[doc(hidden)]
    pub fn common_declaration() -> Declaration {
        let channel = |(output, meaning): (SurfaceOutput, Meaning)| {
            let greatest = if meaning == Meaning::Emissive { BRIGHTEST } else { 1.0 };
            Channel::new(output.port(), meaning, ColorSpace::Linear).with_range(0.0, greatest)
        };
        let normal = Channel::new(NORMAL, Meaning::Normal, ColorSpace::Linear);
        let map = |(name, packing): (&str, &str)| DefaultMap::new(name, packing.parse().expect("a valid packing"));
        Declaration {
            maps: MAPS.map(map).into(),
            outputs_path: "output",
            ..Declaration::new(CHANNELS.map(channel).into_iter().chain([normal]).collect())
        }
    }

    /// Why reading the coordinate may leave a seam. Of a source file, it says where and what to do.
    fn use_of_uv(&self) -> String {
        const MOST_NAMED: usize = 4;
        let graph = self.graph();
        let placed = |name: &str| Some(format!("`{name}` ({})", graph.locate(&output_path(name))?));
        let outputs = if graph.compilation().is_some() { self.root.outputs_reading_uv() } else { Vec::new() };
        let named: Vec<String> = outputs.iter().copied().filter_map(placed).take(MOST_NAMED).collect();
        if named.is_empty() {
            let has_code = graph.nodes.values().any(|node| matches!(node, Node::Glsl(_)));
            return if has_code {
                "a Glsl node, or a Uv node, reads the coordinate"
            } else {
                "a Uv node is used as a value"
            }
            .to_owned();
        }
        let more = if outputs.len() > MOST_NAMED { " or another output" } else { "" };
        format!(
            "{}{more} is worked out from `uv` in a way that does not repeat; take `fract` or `sin_turns` of a whole \
             multiple of `uv`, and wrap the index of a cell, as in `floor(uv * 8) % 8`",
            named.join(" or ")
        )
    }

    /// Adds the layers that it binds, and its own maps.
    fn declare_more(&self, declaration: &mut Declaration) {
        let output = &self.graph().output;
        for layer in output.layers_and_maps() {
            let Some(meaning) = layer.meaning() else { continue };
            let least = if meaning == Meaning::AnisotropyDirection { -1.0 } else { 0.0 };
            declaration.channels.push(Channel::new(layer.port(), meaning, ColorSpace::Linear).with_range(least, 1.0));
        }
        let layers = declaration.layers();
        declaration.maps.extend(layers.into_iter().map(|(name, packing)| DefaultMap::new(name, packing)));
        for (name, map) in &output.maps {
            let channel = map.channel(name, self.root.type_of(name));
            declaration.maps.push(DefaultMap::of_channel(&channel));
            declaration.channels.push(channel);
        }
    }
}

impl FrontEnd for Material {
    fn declare(&self) -> Declaration {
        let (mut common, graph, [u, v]) = (Self::common_declaration(), self.graph(), self.finest_lattice());
        for (channel, (output, _)) in common.channels.iter_mut().zip(&CHANNELS) {
            channel.is_bound = self.root.structure.port_of(output).is_some();
        }
        self.declare_more(&mut common);
        let side = u.max(v).clamp(DEFAULT_SIDE, Size::MAX_SIDE).next_power_of_two();
        let seam_risk = match (self.reads_uv(), self.root.has_aperiodic_image) {
            (false, false) => None,
            (true, false) => Some(SeamRisk::new(self.use_of_uv(), self.root.uv_use == UvUse::Unwrapped)),
            (_, true) => Some(SeamRisk::new("an image does not repeat", true)),
        };
        Declaration {
            size: Size::new(side, side),
            finest_lattice: [u, v],
            alpha: self.alpha(),
            tiling: graph.tiling,
            seam_risk,
            appearance: Appearance {
                tile_metres: graph.tile_metres,
                is_square: true,
                double_sided: graph.double_sided,
                relief: graph.output.normal_strength,
                emissive_factor: graph.emissive_factor.unwrap_or([1.0; 3]),
                ior: graph.output.ior,
                ..common.appearance
            },
            warnings: self.warnings().to_vec(),
            ..common
        }
    }

    fn lower(&self, request: &Request<'_>) -> Result<Plan, GraphError> {
        let mut plan = lower::lower(self, request).map_err(|errors| self.placed(errors))?;
        let of_planes = plan.planes.iter_mut().flat_map(|plane| &mut plane.errors);
        of_planes.chain(&mut plan.errors).for_each(|error| *error = self.placed(error.clone()));
        Ok(Plan { warnings: self.placed_warnings(plan.warnings), ..plan })
    }

    fn with_params(&self, values: &BTreeMap<String, ParamValue>) -> Result<Graph, GraphError> {
        Material::with_params(self, values).map(Graph::from)
    }

    fn nodes(&self) -> Vec<(&str, &'static str)> {
        let structure = &self.root.structure;
        structure.order.iter().map(|&node| (structure.ids[node].as_str(), structure.node(node).name())).collect()
    }

    fn is_linear_color(&self, node: &str) -> bool {
        self.port(node).is_some_and(|signal| signal.value_type == ValueType::Color)
    }

    fn review(&self, request: &Request<'_>, evaluate: Evaluate<'_>) -> Result<Vec<GraphWarning>, GraphError> {
        if request.channels.contains(&SurfaceOutput::BaseColor.port()) {
            suspects::check_colors(self, request.max_ops, evaluate)?;
        }
        Ok(self.placed_warnings(suspects::operand_warnings(self, request.max_ops, evaluate)))
    }

    fn range_advice(&self, channel: &str) -> Option<String> {
        let is_own_map = self.graph().output.maps.contains_key(channel);
        let path = if is_own_map { keyed("output.maps", channel) } else { output_path(channel) };
        let place = self.graph().locate(&path);
        let remedy = match (is_own_map, &place) {
            (true, _) => "give the map a `range`",
            (false, Some(_)) => "add `levels` or `saturate`",
            (false, None) => "add a Levels or a Clamp",
        };
        let source = place.map(|place| place.to_string()).or_else(|| self.source_of(channel))?;
        Some(format!("it comes from {source}, so change that or {remedy}"))
    }
}

impl From<Material> for Graph {
    fn from(material: Material) -> Self {
        Self::new(material)
    }
}

impl Graph {
    /// The material, if it was made from one.
    pub fn material(&self) -> Option<&Material> {
        self.downcast_ref()
    }
}
