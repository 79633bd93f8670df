use std::collections::BTreeMap;

use matbake::bake::encode_bound;
use matbake::nodes::{Math, Noise};
use matbake::partition::{Partition, RuntimeInputs, evaluate};
use matbake::{Backend, Baker, Input, Material, MathOp, Options, Resources, Size, Texture};

/// The lanes of each output, texel by texel. Spare lanes are 0.
pub type Surface = BTreeMap<String, Vec<[f32; 4]>>;

/// No two of them are alike, and none is a bake's.
pub const SOMEWHERE: RuntimeInputs =
    RuntimeInputs { time: 0.37, world_pos: [0.83, 1.41, -2.29], world_normal: [0.48, 0.6, -0.64], cut_flag: 1.0 };

pub fn baker(backend: Backend) -> Baker {
    let mut resources = Resources::default();
    resources.backend = backend;
    Baker::new(&resources).expect("a baker")
}

pub fn sized(size: Size) -> Options {
    let mut options = Options::default();
    options.size = Some(size);
    options
}

pub fn bound(partition: &Partition) -> Vec<Texture> {
    encode_bound(&baker(Backend::Auto), partition).expect("the bound textures bake")
}

pub fn evaluated(backend: Backend, material: &Material, inputs: &RuntimeInputs, options: &Options) -> Surface {
    let planes = evaluate(&baker(backend), material, inputs, options).expect("the material evaluates");
    let texels = |lanes: &[&[f32]]| {
        (0..lanes[0].len()).map(|at| std::array::from_fn(|lane| lanes.get(lane).map_or(0.0, |lane| lane[at]))).collect()
    };
    planes.into_iter().map(|(port, plane)| (port, texels(&plane.lanes()))).collect()
}

/// For each texel, how far apart its furthest lanes are. NaN is further than any number.
pub fn differences(found: &[[f32; 4]], expected: &[[f32; 4]]) -> Vec<f32> {
    assert_eq!(found.len(), expected.len());
    let apart = |(a, b): (&[f32; 4], &[f32; 4])| {
        (0..4).map(|lane| (a[lane] - b[lane]).abs() / b[lane].abs().max(1.0)).max_by(f32::total_cmp).unwrap_or(0.0)
    };
    found.iter().zip(expected).map(apart).map(|apart| if apart.is_nan() { f32::INFINITY } else { apart }).collect()
}

/// The least difference that this share of the texels is within.
pub fn quantile(mut differences: Vec<f32>, share: f32) -> f32 {
    let rank = ((differences.len() - 1) as f32 * share).ceil() as usize;
    *differences.select_nth_unstable_by(rank, f32::total_cmp).1
}

pub fn all_params(material: &Material) -> Vec<&str> {
    material.params().iter().map(|param| param.name.as_str()).collect()
}

pub fn noise(seed: u32) -> Noise {
    Noise::perlin().period(4).octaves(2).seed(seed)
}

pub fn times(a: impl Into<Input>, param: &str) -> Math {
    Math::new(MathOp::Mul, a, Input::param(param))
}

#[track_caller]
pub fn assert_valid(source: &str, what: &str) {
    if let Err(diagnostic) = matbake_gpu::validate(source) {
        panic!("{what}: {diagnostic}");
    }
}
