//! A render pipeline draws the core fragment, and gives the bake.

use std::collections::BTreeMap;

use matbake::bake::{BakeRequest, bake};
use matbake::nodes::{Colorize, Math, Noise, Shape};
use matbake::partition::{OutputKind, Partition, partition};
use matbake::wgsl::emit;
use matbake::{Backend, Input, MaterialGraph, MathOp, Param, ParamValue, PbrOutput, Size, Texture, stdlib};

use crate::device::{Gpu, gpu};
use crate::support::*;

const AT_SOMEWHERE: &str = "uv, 0.37, vec3(0.83, 1.41, -2.29), vec3(0.48, 0.6, -0.64), 1.0";
const CODE: f32 = 1.0 / 255.0;

fn drawn(
    gpu: &Gpu,
    partition: &Partition,
    textures: &[Texture],
    values: &BTreeMap<String, ParamValue>,
    size: Size,
) -> Surface {
    let shader = emit(partition).expect("a shader");
    let bindings = gpu.bind(&shader.uniforms.bytes(values).expect("live parameters"), textures.iter().enumerate());
    let ports: Vec<&str> = partition.outputs().keys().map(String::as_str).collect();
    gpu.draw_ports(&shader.core, &ports, AT_SOMEWHERE, &bindings, size)
}

/// The values as their map would hold them, from 0 to 1.
fn stored(port: &str, texels: &[[f32; 4]]) -> Vec<[f32; 4]> {
    let encode = |x: f32| match (port, x.clamp(0.0, 1.0)) {
        ("emissive", _) => x,
        ("normal", _) => x * 0.5 + 0.5,
        ("base_color", light) if light > 0.003_130_8 => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        ("base_color", light) => 12.92 * light,
        (_, share) => share,
    };
    texels.iter().map(|texel| texel.map(encode)).collect()
}

/// The 8-bit codes that 99.9% of an output's texels may be off by, and those that any may.
fn bounds(port: &str, kind: OutputKind) -> [f32; 2] {
    match (kind, port) {
        // A half float is off by an eighth of a code at most, which a steep mask magnifies.
        (OutputKind::Runtime, _) => [3.0, 5.0],
        // The dither's whole code, and the half that a device's sRGB decoding is allowed.
        (_, "base_color") => [1.5; 2],
        // Half a code, and for a normal the renormalising.
        _ => [0.75; 2],
    }
}

/// Compares at the graph's own values, and with each live parameter moved.
fn assert_draws_the_bake(gpu: &Gpu, graph: &MaterialGraph) {
    let library = stdlib::graphs();
    let material = graph.build_in(&library).expect("a valid graph");
    let side = material.finest_lattice().into_iter().fold(128, u32::max).next_power_of_two();
    let partition = partition(&material, &all_params(&material), side).expect("a partition");
    let (textures, size) = (bound(&partition), partition.size());
    let moved = partition.params().iter().map(|param| {
        let value = match (param.value, param.range.unwrap_or((0.0, 1.0))) {
            (ParamValue::Color([r, g, b]), _) => ParamValue::Color([b, 0.5 * r, g]),
            (ParamValue::Float(x), (least, most)) => {
                ParamValue::Float(x + 0.7 * if x - least < most - x { most - x } else { least - x })
            }
            (ParamValue::Int(count), _) => ParamValue::Int(count + 2),
            (other, _) => other,
        };
        (param.name.clone(), value)
    });
    let surfaces = [BTreeMap::new(), moved.collect()].map(|values| {
        let baked = graph.with_params(&values).and_then(|graph| graph.build_in(&library)).expect("values in range");
        let expected = evaluated(Backend::Auto, &baked, &SOMEWHERE, &sized(size));
        for (port, found) in drawn(gpu, &partition, &textures, &values, size) {
            let apart = differences(&stored(&port, &found), &stored(&port, &expected[&port]));
            let [most, worst] = [0.999, 1.0].map(|share| quantile(apart.clone(), share) / CODE);
            let [for_most, for_all] = bounds(&port, partition.outputs()[&port]);
            assert!(most <= for_most && worst <= for_all, "{} {port}: {most} codes, at worst {worst}", graph.id);
        }
        expected
    });
    assert!(surfaces[0] != surfaces[1], "{} is the same at both settings", graph.id);
}

#[test]
fn library_graphs_are_drawn_as_they_bake_at_two_settings() {
    let Some(gpu) = gpu() else { return };
    let library = stdlib::graphs();
    for key in ["library:paving-slabs", "library:ceramic-tile", "library:curtain-wall", "patterns:wood"] {
        assert_draws_the_bake(gpu, library.find(key).unwrap());
    }
}

#[test]
fn the_weathered_brick_is_drawn_as_it_evaluates() {
    gpu().into_iter().for_each(|gpu| assert_draws_the_bake(gpu, &crate::library::weathered_brick()));
}

fn leaf(output: impl FnOnce(PbrOutput) -> PbrOutput) -> MaterialGraph {
    let colour = Colorize::new(noise(1)).gradient([(0.3, [0.0, 0.2, 0.01]), (0.7, [0.5, 0.6, 0.1])]);
    let all = PbrOutput::new().base_color(colour).opacity(Shape::default()).emissive(times(noise(2), "glow"));
    let all = all.roughness(noise(3)).occlusion(noise(4)).height(Noise::value().period(16)).normal_strength(0.05);
    let graph = MaterialGraph::builder("g").param(Param::float("glow", 3.0)).param(Param::float("a", 0.5).live());
    graph.output(output(all)).into_graph()
}

/// Checks that each bound image with the name of a map is that map, and gives their names.
fn maps_that_are_bound(graph: &MaterialGraph, resolution: u32) -> Vec<String> {
    let (library, params) = (&stdlib::graphs(), &BTreeMap::new());
    let set = bake(&BakeRequest { graph, library, params, resolution, mips: true, threads: None }).expect("it bakes");
    let maps = [Some(set.base_color), Some(set.normal), Some(set.orm), set.height, set.emissive];
    let textures =
        bound(&partition(&graph.build_in(library).expect("a valid graph"), &[], resolution).expect("a partition"));
    let twins = textures
        .iter()
        .filter_map(|texture| Some((texture, maps.iter().flatten().find(|map| map.map == texture.map)?)));
    let check = |(texture, map): (&Texture, &Texture)| {
        assert!(
            texture.mips.len() == resolution.ilog2() as usize && texture == map,
            "{}: {} differs",
            graph.id,
            map.map
        );
        map.map.clone()
    };
    twins.map(check).collect()
}

#[test]
fn a_static_maps_bound_texture_is_the_baked_map_at_every_level() {
    assert_eq!(maps_that_are_bound(&leaf(|all| all), 64), ["base", "normal", "orm", "height", "emissive"]);
    assert_eq!(
        maps_that_are_bound(&leaf(|all| all.emissive(times(noise(2), "a"))), 50),
        ["base", "normal", "orm", "height"]
    );
    let smooth =
        leaf(|all| all.base_color(times(noise(1), "a")).opacity(Input::param("a")).roughness(0.1).occlusion(1.0));
    assert_eq!(maps_that_are_bound(&smooth, 64), ["normal", "orm", "height", "emissive"]);
    let slabs = stdlib::graphs().find("library:paving-slabs").unwrap().clone();
    assert_eq!(maps_that_are_bound(&slabs, 256), ["base", "normal", "orm", "height"]);
}

#[test]
fn a_live_roughness_widens_with_distance_as_a_baked_one_does() {
    let Some(gpu) = gpu() else { return };
    let far = |roughness: Input| {
        let partition = partition(&leaf(|all| all.roughness(roughness)).build().unwrap(), &[], 128).unwrap();
        let surface = drawn(gpu, &partition, &bound(&partition), &BTreeMap::new(), Size::new(16, 16));
        (partition.outputs()["roughness"], surface["roughness"].clone())
    };
    let ((OutputKind::Runtime, live), (OutputKind::Texture, baked)) = (far(Input::param("a")), far(0.5.into())) else {
        panic!("the two are not a live roughness and a baked one")
    };
    assert!(live.iter().any(|texel| texel[0] > 0.53));
    // Half a code of the normal's length is a code of this roughness, and the map rounds by half a code.
    assert!(quantile(differences(&live, &baked), 1.0) <= 1.5 * CODE);
}

#[test]
fn a_cut_out_is_discarded() {
    let Some(gpu) = gpu() else { return };
    let material = leaf(|all| all.opacity(Math::new(MathOp::Step, noise(5), Input::param("a")))).build().unwrap();
    let partition = partition(&material, &[], 64).unwrap();
    let shader = emit(&partition).unwrap();
    let bindings = gpu.bind(&shader.uniforms.bytes(&[].into()).unwrap(), bound(&partition).iter().enumerate());
    let picture = gpu.draw(&shader.core, "ashlar_validate", &bindings, partition.size());
    let opacity = &evaluated(Backend::Interp, &material, &SOMEWHERE, &sized(partition.size()))["opacity"];
    let holes = opacity.iter().filter(|texel| texel[0] == 0.0).count();
    let wrong = picture.iter().zip(opacity).filter(|(pixel, opacity)| pixel[3] != opacity[0]).count();
    assert!((1000..3000).contains(&holes) && wrong < 20, "{wrong} pixels are wrong, about {holes} holes");
    assert_eq!(shader.bevy.matches("surface.opacity").count(), 2);
}
