//! Nodes with tables, ties or a step on the host give the same bits on every backend and thread count, and follow
//! the bake's seed.

use matbake::nodes::*;
use matbake::{Backend, BakeCache, Baker, Graph, MaterialGraph, Options, Resources, Size};

use crate::oracle::grey;

fn nodes() -> Vec<Node> {
    let stitches = Stroke::new([[0.1, 0.2], [0.7, 0.4], [1.1, 0.9]]).smooth(true).closed(true).width(0.06).spacing(0.2);
    let leaves = Tile::new(Shape::default()).rotation(grey(1)).scale(grey(2)).position(grey(3)).position_variation(1.0);
    let stones = FloodFill::new(Tiles::new().gap(0.04)).angle_spread(180.0);
    vec![
        Fbm::new().kind(FractalKind::Ridged).octaves(2).into(),
        AngledNoise::new(23.0).octaves(2).into(),
        Noise3d::new(grey(1)).kind(FractalKind::Billow).into(),
        SolidNoise::new(crate::oracle::color()).into(),
        Combine::new(stitches.clone().output(StrokeOutput::Id), stitches.output(StrokeOutput::Across), 0.0).into(),
        leaves.output(TileOutput::Uv).into(),
        Glsl::new("uniform sampler2D a; float main() { float t = 0.0; while (t < 4.0) t += 0.1 + texture(a, uv + t).r * (seed & 3); return t; }").input("a", grey(1)).seed(1).into(),
        stones.clone().into(),
        stones.output(RegionOutput::Gradient).into(),
    ]
}

fn bits(node: &Node, backend: Backend, threads: usize, seed: u64, cache: Option<&BakeCache>) -> Vec<u32> {
    let (mut resources, mut options) = (Resources::default(), Options::default());
    (resources.backend, resources.threads) = (backend, threads.try_into().ok());
    (options.node, options.size, options.seed) = (Some("n".into()), Some(Size::new(75, 150)), seed);
    let graph = Graph::from(MaterialGraph::builder("test").node("n", node.clone()).build().unwrap());
    let bake = Baker::new(&resources).unwrap().prepare(&graph, &options).unwrap();
    let (planes, _) = if let Some(cache) = cache { bake.with_cache(cache).planes() } else { bake.planes() }.unwrap();
    planes["node"].lanes().concat().into_iter().map(f32::to_bits).collect()
}

#[test]
fn backends_threads_and_a_cache_change_no_bit_and_the_seed_does() {
    let cache = BakeCache::new(1 << 26);
    for node in nodes() {
        let [unseeded, seeded] = [0, 9].map(|seed| bits(&node, Backend::Interp, 1, seed, None));
        assert!(unseeded != seeded, "{node:?}");
        for (backend, threads) in [(Backend::Cranelift, 3), (Backend::Auto, 2)] {
            assert!(bits(&node, backend, threads, 9, None) == seeded, "{node:?} on {backend:?}");
        }
        for (seed, expected) in [(0, &unseeded), (9, &seeded), (0, &unseeded)] {
            assert!(bits(&node, Backend::Auto, 1, seed, Some(&cache)) == *expected, "{node:?} with a cache");
        }
    }
}
