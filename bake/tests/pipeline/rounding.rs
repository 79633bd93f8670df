//! How a front end's default maps are rounded, and what its channels become under other options.

use matbake_bake::{Container, Depth, Options, Preset, Size};
use matbake_graph::Graph;
use matbake_graph::plan::{Channel, ColorSpace, Declaration, Meaning, Rounding};

use crate::front_end::declared;
use crate::support::bake;

/// A grey base colour with these values along each row.
fn greys(space: ColorSpace, rounding: Rounding, values: [f32; 8]) -> Graph {
    let mut declaration = Declaration::new(vec![Channel::new("albedo", Meaning::BaseColor, space)]);
    (declaration.size, declaration.maps[0].rounding) = (Size::new(8, 4), rounding);
    declared(declaration, move |writer| writer.output("albedo", |pass| vec![pass.lookup(&values, pass.x())]))
}

fn bytes(graph: &Graph, options: &Options) -> Vec<u8> {
    bake(graph, options).0.remove(0).bytes
}

const VALUES: [f32; 8] = [-3.0, 0.003, 0.2, 0.5, 0.8, 0.9999, 1.0, 70000.0];

#[test]
fn a_truncated_map_goes_through_a_half_float() {
    let reds = |rounding| {
        let bytes = bytes(&greys(ColorSpace::Encoded, rounding, VALUES), &Options::default());
        assert!(bytes.iter().skip(3).step_by(4).all(|&alpha| alpha == 255));
        Vec::from_iter(bytes.into_iter().step_by(4).take(8))
    };
    // 0.2 and 0.8 are codes 51 and 204, and the halves below them are not.
    assert_eq!(reds(Rounding::TruncatedHalf), [0, 0, 50, 127, 203, 254, 255, 255]);
    assert_eq!(reds(Rounding::Nearest), [0, 1, 51, 128, 204, 255, 255, 255]);
}

#[test]
fn truncation_leaves_other_storage_and_presets_alone() {
    let changes: [fn(&mut Options); 5] = [
        |options| options.set.preset = Some(Preset::Gltf),
        |options| options.set.all.depth = Some(Depth::Sixteen),
        |options| options.set.all.container = Some(Container::Exr),
        |options| options.set.all.container = Some(Container::Jpeg),
        |options| (options.set.all.container, options.set.all.compress) = (Some(Container::Dds), Some(true)),
    ];
    for change in changes {
        let mut options = Options::default();
        change(&mut options);
        let [truncated, nearest] = [Rounding::TruncatedHalf, Rounding::Nearest]
            .map(|rounding| bytes(&greys(ColorSpace::Encoded, rounding, VALUES), &options));
        assert_eq!(truncated, nearest, "{options:?}");
    }
}

#[test]
fn a_map_that_rounds_to_the_nearest_is_not_dithered() {
    let rows_agree = |rounding| {
        let bytes = bytes(&greys(ColorSpace::Linear, rounding, VALUES), &Options::default());
        (bytes.chunks(32).all(|row| *row == bytes[..32]), bytes[12])
    };
    assert_eq!(rows_agree(Rounding::Nearest), (true, 188));
    assert!(!rows_agree(Rounding::Dithered).0);
}

#[test]
fn a_given_normal_and_bright_light_suit_every_preset_with_mips_and_blocks() {
    let channels = vec![
        Channel::new("albedo", Meaning::BaseColor, ColorSpace::Encoded),
        Channel::new("normal", Meaning::Normal, ColorSpace::Encoded),
        Channel::new("emission", Meaning::Emissive, ColorSpace::Linear),
    ];
    let mut declaration = Declaration::new(channels);
    declaration.size = Size::new(32, 8);
    let graph = declared(declaration, |writer| {
        writer.output("albedo", |pass| vec![pass.uv()[0] * 3.0 - 1.0]);
        // The unit vector (0.48, 0.6, 0.64), with y down.
        writer.output("normal", |pass| [0.74, 0.8, 0.82].map(|lane| pass.float(lane)).to_vec());
        writer.output("emission", |pass| vec![pass.float(40.0)]);
    });
    for (preset, green) in [(Preset::Gltf, 51_u8), (Preset::Godot, 51), (Preset::Unreal, 204)] {
        let mut options = Options::default();
        options.set.preset = Some(preset);
        let (textures, report) = bake(&graph, &options);
        let normal = &textures.iter().find(|texture| texture.map == "normal").unwrap().bytes;
        assert_eq!(normal[..3], [189, green, 209], "{preset:?}");
        assert!(report.emissive_strength >= 40.0 && report.size == Size::new(32, 8), "{preset:?}");
    }
    let mut options = Options::default();
    options.set.all.container = Some(Container::Ktx2);
    let (textures, report) = bake(&graph, &options);
    assert_eq!(report.levels, 6);
    assert!(textures[1].bytes.chunks(4).all(|texel| texel == [189, 204, 209, 255]), "a level's normal differs");
    options.set.all.compress = Some(true);
    assert!(bake(&graph, &options).0.iter().all(|texture| texture.format.is_compressed()));
}

#[test]
fn a_graph_with_no_map_bakes_nothing() {
    let graph = declared(Declaration::new(Vec::new()), |_| {});
    assert!(bake(&graph, &Options::default()).0.is_empty());
    let bake = crate::support::baker(Default::default(), 2).prepare(&graph, &Options::default()).unwrap();
    let cache = matbake_bake::BakeCache::new(1 << 20);
    let progress = |share: f64| {
        assert!((0.0..=1.0).contains(&share));
        std::ops::ControlFlow::Continue(())
    };
    assert!(crate::support::files(bake.with_cache(&cache).on_progress(&progress)).0.is_empty());
}
