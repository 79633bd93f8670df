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
