//! Mip chains, against plain `f64` means of the planes.

use matbake_bake::{Backend, Depth, Size, Texture};
use matbake_graph::nodes::*;
use matbake_graph::{Graph, Input, PbrOutput};

use crate::support::*;

/// The mean of what lies under each texel of the next level, by area.
fn halved(texels: &[f64], from: Size, to: Size) -> Vec<f64> {
    let shares = |at: u32, from: u32, to: u32| {
        let under =
            move |source: u32| ((at + 1) * from).min((source + 1) * to).saturating_sub((at * from).max(source * to));
        (2 * at..from.min(2 * at + 3)).map(move |source| (source, f64::from(under(source)) / f64::from(from)))
    };
    let texel = |at: u32| {
        let row = |(y, down): (u32, f64)| {
            let columns = shares(at % to.width, from.width, to.width);
            columns.map(|(x, across)| texels[(y * from.width + x) as usize] * across * down).sum::<f64>()
        };
        shares(at / to.width, from.height, to.height).map(row).sum()
    };
    (0..to.width * to.height).map(texel).collect()
}

fn floats(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()
}

fn bumpy(field: impl Fn() -> Input) -> Graph {
    let output = PbrOutput::new().base_color(field()).roughness(0.1).metallic(field()).emissive(field());
    of_output(output.height(field()).normal_strength(0.2))
}

fn noise() -> Input {
    Noise::value().period(8).into()
}

#[test]
fn every_level_is_the_mean_by_area() {
    let graph = bumpy(|| Noise::value().period(1).into());
    let (noisy, baker) = (bumpy(noise), baker(Backend::Interp, 3));
    let sizes =
        [(&noisy, 64, 64), (&noisy, 45, 131), (&noisy, 23, 1030), (&noisy, 10, 2051), (&graph, 1, 70), (&graph, 7, 1)];
    for (graph, width, height) in sizes {
        let mut options = chained(width, height);
        options.set.all.depth = Some(Depth::Float);
        let planes = baker.prepare(graph, &options).unwrap().planes().unwrap().0;
        let (maps, report) = baker.prepare(graph, &options).unwrap().textures().unwrap();
        assert_eq!(
            (report.levels, maps[0].levels().last().unwrap().0),
            (width.max(height).ilog2() + 1, Size::new(1, 1))
        );

        let lanes = [("height", 0), ("normal", 0), ("normal", 1), ("normal", 2)];
        let mut means =
            lanes.map(|(port, lane)| Vec::from_iter(planes[port].lanes()[lane].iter().map(|&x| f64::from(x))));
        let sizes: Vec<Size> = maps[0].levels().map(|(size, _)| size).collect();
        for (level, pair) in sizes.windows(2).enumerate() {
            means = means.map(|lane| halved(&lane, pair[0], pair[1]));
            let [base, normal, orm, heights, emissive] = std::array::from_fn(|map| floats(&maps[map].mips[level]));
            for at in 0..pair[1].texels() {
                let [field, x, y, z] = means.each_ref().map(|lane| lane[at]);
                let length = (x * x + y * y + z * z).sqrt();
                let found = [
                    base[4 * at],
                    orm[4 * at + 2],
                    heights[at],
                    emissive[4 * at],
                    normal[4 * at + 1],
                    orm[4 * at + 1].powi(2),
                ];
                let expected =
                    [field, field, field, field, y / length * 0.5 + 0.5, (0.01 + 2.0 * (1.0 - length)).min(1.0)];
                let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-5);
                assert!(is_near, "{found:?} is not {expected:?} at {at} of {}", pair[1]);
            }
        }
    }
}

fn mean_of_channel(bytes: &[u8], channel: usize) -> f64 {
    bytes.iter().skip(channel).step_by(4).map(|&code| f64::from(code)).sum::<f64>() / (bytes.len() / 4) as f64
}

#[test]
fn a_bumpy_glossy_surface_gets_rougher_down_the_chain() {
    let nodes = r#"{"id": "n", "type": "noise", "params": {"scale": 8, "octaves": 1}}, {"id": "r", "type": "const", "params": {"value": 0.1}},
        {"id": "bumps", "type": "height-to-normal", "input": "n", "params": {"strength": 0.05}}"#;
    let molen = molen(nodes, r#""outputs": {"roughness": "r", "normal": "bumps"}"#);
    for (graph, map) in [(bumpy(noise), "orm"), (molen, "roughness")] {
        let mut options = chained(64, 64);
        options.only = vec![map.into()];
        let roughness: Vec<f64> =
            bake(&graph, &options).0[0].levels().map(|(_, bytes)| mean_of_channel(bytes, 1)).collect();
        assert!(roughness[0] == 26.0 && roughness[..5].is_sorted_by(|a, b| a + 1.0 < *b), "{map}: {roughness:?}");
    }
}

#[test]
fn colours_are_averaged_in_linear_light() {
    let checks =
        molen(r#"{"id": "c", "type": "checker", "params": {}}"#, r#""outputs": {"baseColor": "c", "ao": "c"}"#);
    let last = |map: &Texture| (map.map.clone(), map.mips.last().unwrap()[0]);
    let mut found: Vec<_> = bake(&checks, &chained(64, 64)).0.iter().map(last).collect();
    found.sort();
    assert_eq!(found, [("ao".into(), 128), ("baseColor".into(), 188)]);
}

/// Each value lies on the edge between two codes.
#[test]
fn a_flat_map_keeps_its_codes_at_odd_sizes() {
    for value in [0.1, 0.3, 0.5, 0.7, 0.9] {
        let node = format!(r#"{{"id": "c", "type": "const", "params": {{"value": {value}}}}}"#);
        let molen = bake(&molen(&node, r#""outputs": {"baseColor": "c", "roughness": "c"}"#), &chained(45, 23)).0;
        let material = bake(&of_output(PbrOutput::new().roughness(value).metallic(value)), &chained(45, 23)).0;
        for map in molen.iter().chain(&material[1..]) {
            assert!(map.mips.concat().chunks(4).all(|texel| texel == &map.bytes[..4]), "{} of {value}", map.map);
        }
    }
}

/// A bake of two repeats each way has, at every level, four copies of the bake of one.
#[test]
fn every_level_of_a_tiling_bake_tiles() {
    let repeated = |times: f32| {
        let field = || Transform::new(noise()).scales(times, times);
        let output = PbrOutput::new().base_color(field()).opacity(field()).roughness(field()).emissive(field());
        let mut options = chained(32 * times as u32, 64 * times as u32);
        // The dither has its own period.
        options.set.all.depth = Some(Depth::Float);
        options.set.packings.insert("base".into(), "base.r,base.g,base.b".parse().unwrap());
        bake(&of_output(output.height(field()).normal_strength(0.2 / times)), &options).0
    };
    for (one, four) in repeated(1.0).iter().zip(repeated(2.0)) {
        for ((size, one), (_, four)) in one.levels().zip(four.levels()).take(6) {
            let rows = floats(one);
            let rows = rows.chunks(rows.len() / size.height as usize).flat_map(|row| row.repeat(2));
            let tiled = rows.collect::<Vec<f64>>().repeat(2);
            assert_eq!(4 * tiled.len(), four.len());
            assert!(tiled.iter().zip(floats(four)).all(|(a, b)| (a - b).abs() < 1e-3), "at {size}");
        }
    }
}

#[test]
fn supersampling_gives_a_level_of_the_larger_bake() {
    let graph = slate_with(&[]);
    for (factor, level) in [(2, 1), (8, 3)] {
        let larger = bake(&graph, &chained(5 * factor, 35 * factor)).0;
        for mut options in [chained(5, 35), sized(5, 35)] {
            options.set.supersample = factor;
            let (maps, report) = bake(&graph, &options);
            assert_eq!(report.size, Size::new(5, 35));
            for (map, larger) in maps.iter().zip(&larger) {
                assert!(map.levels().eq(larger.levels().skip(level).take(report.levels as usize)), "{}", map.map);
            }
        }
    }
}
