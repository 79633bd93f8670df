//! What a bake promises, whatever the graph.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;

use matbake::{Backend, BakeError, Baker, Graph, Options, Resources};
use serde_json::json;

use crate::support::{baker, chain, decode, graph, png_files, sized, textures};

fn wall() -> Graph {
    Graph::from_json(include_str!("../../../examples/garden_wall.matgraph.json")).expect("a valid example")
}

#[test]
fn files_are_the_same_on_every_backend_and_thread_count() {
    let wall = wall();
    for options in [sized(1, 1), sized(1, 70), sized(301, 259), sized(33, 1030)] {
        let expected = png_files(&baker(Backend::Interp, 1), &wall, &options);
        for (backend, threads) in [
            (Backend::Interp, 7),
            (Backend::Cranelift, 1),
            (Backend::Cranelift, 2),
            (Backend::Cranelift, 7),
            (Backend::Auto, 0),
        ] {
            assert!(
                png_files(&baker(backend, threads), &wall, &options) == expected,
                "{backend:?} on {threads} at {:?}",
                options.size
            );
        }
    }
}

#[test]
fn files_hold_the_textures() {
    let (baker, wall, options) = (baker(Backend::Auto, 2), wall(), sized(130, 97));
    let decoded: Vec<_> = png_files(&baker, &wall, &options).iter().map(|file| decode(file)).collect();
    let in_memory: Vec<_> =
        textures(&baker, &wall, &options).into_iter().map(|texture| (texture.size, texture.bytes)).collect();
    assert_eq!(decoded.len(), 4);
    assert!(decoded == in_memory);
}

#[test]
fn a_map_baked_alone_is_the_same() {
    let (baker, wall, mut options) = (baker(Backend::Auto, 1), wall(), sized(64, 64));
    let all = textures(&baker, &wall, &options);
    options.only = vec!["normal".into()];
    assert!(textures(&baker, &wall, &options) == all[2..3]);
}

#[test]
fn auto_compiles_only_when_that_pays() {
    let backend =
        |side| baker(Backend::Auto, 1).prepare(&wall(), &sized(side, side)).unwrap().textures().unwrap().1.backend;
    let widest = matbake_jit::Isa::widest().map_or("cranelift".into(), |isa| format!("{isa:?}").to_lowercase());
    assert_eq!([backend(4), backend(512)], ["interp", &widest]);
}

#[test]
fn one_thread_means_the_calling_thread() {
    let seen = Mutex::new(Vec::new());
    let progress = |share| {
        seen.lock().unwrap().push((std::thread::current().id(), share));
        ControlFlow::Continue(())
    };
    let (baker, noise) = (baker(Backend::Cranelift, 1), graph(chain("noise", "invert", 1)));
    baker.prepare(&noise, &sized(8, 128)).unwrap().on_progress(&progress).textures().unwrap();
    assert_eq!(seen.into_inner().unwrap(), [0.25, 0.5, 0.75, 1.0].map(|share| (std::thread::current().id(), share)));
}

#[test]
fn progress_can_cancel() {
    let calls = Mutex::new(0);
    let stop = |_| {
        *calls.lock().unwrap() += 1;
        ControlFlow::Break(())
    };
    let (baker, noise) = (baker(Backend::Auto, 1), graph(chain("noise", "invert", 1)));
    let result = baker.prepare(&noise, &sized(8, 4096)).unwrap().on_progress(&stop).textures();
    assert!(matches!(result, Err(BakeError::Cancelled)));
    assert_eq!(calls.into_inner().unwrap(), 1);
}

#[test]
fn a_failed_write_names_its_map() {
    struct Limited(usize);
    impl Write for Limited {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let baker = baker(Backend::Auto, 2);
    let bake = baker.prepare(&wall(), &sized(100, 100)).unwrap();
    let error = bake.write_files(|map| Ok(Limited(if map == "normal" { 500 } else { usize::MAX }))).unwrap_err();
    assert!(
        matches!(error, BakeError::Write { map, source, .. } if map == "normal" && source.kind() == io::ErrorKind::StorageFull)
    );
}

#[test]
fn whole_textures_count_against_the_memory_limit_and_streamed_files_do_not() {
    let mut resources = Resources::default();
    resources.max_memory = Some(3 << 20);
    resources.threads = std::num::NonZeroUsize::new(2);
    let (baker, noise) = (Baker::new(&resources).unwrap(), graph(chain("noise", "invert", 1)));
    let bake = || baker.prepare(&noise, &sized(1024, 1024)).unwrap();
    assert!(matches!(bake().textures(), Err(BakeError::Memory { needed, .. }) if needed >= 4 << 20));
    bake().write_files(|_| Ok(io::sink())).unwrap();
}

#[test]
fn sizes_outside_the_limit_are_refused() {
    for options in [sized(0, 4), sized(4, 16385)] {
        let error = baker(Backend::Auto, 1).prepare(&wall(), &options).err().unwrap();
        assert!(error.to_string().contains("from 1 to 16384"), "{error}");
    }
}

#[test]
fn nested_normals_that_explode_are_refused_at_a_node() {
    for (source, options) in
        [("noise", sized(256, 256)), ("checker", sized(2047, 1999)), ("bricks", sized(16384, 16383))]
    {
        let error =
            baker(Backend::Auto, 1).prepare(&graph(chain(source, "height-to-normal", 60)), &options).err().unwrap();
        let message = error.to_string();
        assert!(message.starts_with("nodes[n") && message.contains("limit of 2000000 ops"), "{message}");
    }
}

#[test]
fn nested_normals_share_their_samples() {
    let baker = baker(Backend::Auto, 1);
    let report =
        baker.prepare(&graph(chain("gradient", "height-to-normal", 12)), &sized(8, 8)).unwrap().textures().unwrap().1;
    assert!(report.ops < 20_000, "4^12 samples would be millions of ops, not {}", report.ops);
}

#[test]
fn the_deepest_graph_fits_a_small_stack() {
    let bake = || textures(&baker(Backend::Cranelift, 1), &graph(chain("noise", "levels", 63)), &Options::default());
    assert_eq!(std::thread::Builder::new().stack_size(1 << 20).spawn(bake).unwrap().join().unwrap().len(), 1);
}

/// The mean of an even and an odd byte lies between two bytes, and only `f64` says which it gets.
#[test]
fn flat_areas_round_as_f64_does() {
    let baker = baker(Backend::Interp, 1);
    for code in (0..=255u8).step_by(2) {
        let graph = graph(json!([
            {"id": "mask", "type": "checker", "params": {"scale": 2}},
            {"id": "tone", "type": "ramp", "input": "mask", "params": {"stops": [
                {"t": 0, "color": format!("#{code:02x}0000")}, {"t": 1, "color": "#ffffff"}]}},
            {"id": "dark", "type": "const", "params": {"value": 33.0 / 255.0}},
            {"id": "out", "type": "blend", "inputs": {"a": "tone", "b": "dark"}, "params": {}},
        ]));
        let (a, b) = (f64::from(code) / 255.0, 33.0 / 255.0);
        let expected = ((a + (b - a) * 0.5) * 255.0 + 0.5).floor() as u8;
        assert_eq!(textures(&baker, &graph, &Options::default())[0].bytes[0], expected, "{code}");
    }
}

/// The first and last texel of a row, where a field that is 0 on the left and 1 on the right feeds `nodes`.
fn flat_ends(nodes: &[serde_json::Value]) -> [u8; 2] {
    let step = [
        json!({"id": "u", "type": "gradient", "params": {}}),
        json!({"id": "in", "type": "levels", "input": "u", "params": {"inMin": 0.4, "inMax": 0.6}}),
    ];
    let bytes =
        &textures(&baker(Backend::Interp, 1), &graph([&step, nodes].concat().into()), &Options::default())[0].bytes;
    [bytes[0], bytes[4 * 15]]
}

#[test]
fn the_flat_ends_of_levels_are_those_of_f64() {
    let byte = |x: f64| (x * 255.0 + 0.5) as u8;
    for (from, to) in (0..=10).flat_map(|from| (0..=10).map(move |to| (f64::from(from) / 10.0, f64::from(to) / 10.0))) {
        let levels =
            |id: &str| json!({"id": id, "type": "levels", "input": "in", "params": {"outMin": from, "outMax": to}});
        let ends = [from, from + (to - from)];
        assert_eq!(flat_ends(&[levels("out")]), ends.map(byte), "{from} to {to}");
        let hard = json!({"id": "out", "type": "threshold", "input": "mapped", "params": {"smoothness": 0}});
        assert_eq!(flat_ends(&[levels("mapped"), hard]), ends.map(|end| byte((end >= 0.5).into())), "{from} to {to}");
    }
}

#[test]
fn edges_and_ranges_beyond_f32_keep_their_meaning() {
    for (kind, params, expected) in [
        ("threshold", json!({"edge": 1.000_000_000_5, "smoothness": 1e-9}), [0, 40]),
        ("threshold", json!({"edge": 1e-31, "smoothness": 0}), [0, 255]),
        ("levels", json!({"inMin": -1e20, "inMax": 3e20}), [64, 64]),
    ] {
        assert_eq!(
            flat_ends(&[json!({"id": "out", "type": kind, "input": "in", "params": params})]),
            expected,
            "{params}"
        );
    }
}
