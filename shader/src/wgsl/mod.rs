//! Prints a [`Partition`] as WGSL.
//!
//! Every module has the function `ashlar_surface(uv, time, world_pos, world_normal, cut_flag)`, which
//! gives a struct with a member for each output. Live parameters are a uniform block at binding
//! 100. Image n is a texture at binding 101 + 2n, and its sampler at the next.

mod anti_tiling;
mod compute;
mod function;
mod helpers;
mod routine;
mod uniforms;

use std::collections::BTreeSet;

use matbake_bake::BakeError;
use matbake_graph::GraphError;
use matbake_ir::Value;

pub use self::anti_tiling::emit_anti_tiling;
pub use self::compute::{ComputeOptions, Kernel, emit_compute, emit_compute_ports};
use self::function::Sampling;
pub use self::uniforms::{ParamLayout, UniformLayout};
use crate::partition::{MAX_IMAGES, Partition};

/// The words in the entry points' text that stand for an output which a surface may lack, that
/// output, and what takes its place.
const OPTIONAL_PORTS: [(&str, &str, &str); 3] = [
    ("OPACITY", "opacity", "1.0"),
    ("EMISSIVE", "emissive", "vec3(1.0)"),
    ("SURFACE_NORMAL", "normal", "vec3(0.0, 0.0, 1.0)"),
];

/// A fragment shader, in two flavours.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shader {
    /// Plain WGSL with its bindings in group 2, to which you add an entry point of your own.
    pub core: String,
    /// For a `MaterialExtension` of Bevy 0.19's `StandardMaterial` that is not bindless. It is both
    /// the fragment shader and the prepass fragment shader.
    pub bevy: String,
    /// The block at binding 100.
    pub uniforms: UniformLayout,
}

/// The fragment shader of a partition.
pub fn emit(partition: &Partition) -> Result<Shader, BakeError> {
    let (uniforms, ports) = (UniformLayout::new(partition.params()), ports(partition));
    let names: Vec<&str> = ports.iter().map(|&(name, _)| name).collect();
    Shader::new(&uniforms, &names, |group, sampling| {
        let function = function::print(partition, &ports, &uniforms, sampling)?;
        Ok(bindings(&uniforms, &(0..partition.images().len()).collect(), group)? + &function.text)
    })
}

impl Shader {
    /// `module` gives the bindings in a group, and `ashlar_surface`.
    fn new(
        uniforms: &UniformLayout,
        ports: &[&str],
        module: impl Fn(&str, &Sampling<'_>) -> Result<String, BakeError>,
    ) -> Result<Self, BakeError> {
        let entry_points = |text: &str| {
            OPTIONAL_PORTS.iter().fold(format!("\n{text}"), |text, &(word, port, absent)| {
                text.replace(word, &if ports.contains(&port) { format!("surface.{port}") } else { absent.into() })
            })
        };
        let core = module("2", &Sampling { function: "textureSample", more_arguments: "" })?;
        let bevy = module(
            "#{MATERIAL_BIND_GROUP}",
            &Sampling { function: "textureSampleBias", more_arguments: ", ashlar_view::view.mip_bias" },
        )?;
        Ok(Self {
            core: core + &entry_points(include_str!("text/validate.wgsl")),
            bevy: [include_str!("text/bevy_imports.wgsl"), &bevy, &entry_points(include_str!("text/bevy.wgsl"))]
                .concat(),
            uniforms: uniforms.clone(),
        })
    }
}

/// Each output, and its value in the fragment.
fn ports(partition: &Partition) -> Vec<(&str, Value)> {
    partition.outputs().keys().map(String::as_str).zip(partition.fragment.roots().iter().copied()).collect()
}

/// The declarations of the uniform block and of these images, in a bind group.
fn bindings(uniforms: &UniformLayout, images: &BTreeSet<usize>, group: &str) -> Result<String, GraphError> {
    if images.len() > MAX_IMAGES {
        let reason = format!("the shader would read {} images, and the limit is {MAX_IMAGES}", images.len());
        return Err(GraphError::new("output", reason));
    }
    if uniforms.size > uniforms::MAX_BYTES {
        let reason = format!(
            "the live parameters take {} bytes, and a uniform block holds {}; make fewer of them live",
            uniforms.size,
            uniforms::MAX_BYTES
        );
        return Err(GraphError::new("params", reason));
    }
    let mut text = uniforms.declaration(group);
    for image in images {
        text +=
            &format!("@group({group}) @binding({}) var ashlar_texture_{image}: texture_2d<f32>;\n", 101 + 2 * image);
        text += &format!("@group({group}) @binding({}) var ashlar_sampler_{image}: sampler;\n", 102 + 2 * image);
    }
    Ok(text + "\n")
}
