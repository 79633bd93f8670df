//! Real graphs against the maps that Material Maker exported. `scripts/test-material-maker` runs this.

use std::env;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Instant;

use matbake::{Backend, BakeError, Baker, Files, Graph, Resources, Texture};
use matbake_ptex::{Definitions, Ptex};
use serde_json::{Value, json};

use crate::support::{alone, options, read_with};

/// Each set's folder, the side of its references, and the share of its graphs that must match.
const SETS: [(&str, u32, f64); 3] = [("", 256, 1.0), ("probes", 64, 1.0), ("one-node", 64, 0.97)];
const MAPS: [&str; 6] = ["albedo", "orm", "normal", "emission", "heightmap", "sss"];
const BACKENDS: [Backend; 5] = [Backend::Avx512, Backend::Avx2, Backend::Cranelift, Backend::Interp, Backend::Gpu];

fn folder(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} must name a folder")).into()
}

/// The files with this extension whose paths hold any word of the filter.
fn chosen(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let filter = env::var("MATBAKE_PTEX_FILTER").unwrap_or_default();
    let mut paths = Vec::from_iter(folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    paths.retain(|path| filter.split(',').any(|word| path.to_string_lossy().contains(word)));
    paths.sort();
    paths
}

/// Those that are named, or else all that this machine has.
fn bakers() -> Vec<(Backend, Baker)> {
    let named = env::var("MATBAKE_PTEX_BACKENDS").unwrap_or_default();
    let trivial = crate::support::read(&alone(crate::support::shader("f", "$uv.x", &[])));
    let baker = |backend: Backend| {
        let mut resources = Resources::default();
        resources.backend = backend;
        let baker = Baker::new(&resources)?;
        baker.prepare(&trivial, &options(Some("out"), 4, 4))?.textures().map(|_| (backend, baker))
    };
    if named.is_empty() {
        return BACKENDS.into_iter().filter_map(|backend| baker(backend).ok()).collect();
    }
    let known = |name| {
        BACKENDS.into_iter().find(|backend| backend.name() == name).unwrap_or_else(|| panic!("no backend is {name}"))
    };
    named.split(',').map(|name| baker(known(name)).unwrap()).collect()
}

/// Texels of one to four bytes, as RGBA.
fn rgba(bytes: &[u8], side: u32) -> Vec<[u8; 4]> {
    let texel = |texel: &[u8]| match *texel {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [r, g, b] => [r, g, b, 255],
        _ => texel.try_into().unwrap(),
    };
    bytes.chunks(bytes.len() / (side * side) as usize).map(texel).collect()
}

fn reference(path: &Path, side: u32) -> Option<Vec<[u8; 4]>> {
    let mut decoder = png::Decoder::new(BufReader::new(std::fs::File::open(path).ok()?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    Some(rgba(&bytes, side))
}

/// The shares of texels that are equal and that are within 2 levels, and the mean error of red, green and blue.
fn compare(found: &[[u8; 4]], expected: &[[u8; 4]]) -> [f64; 3] {
    let errors =
        found.iter().zip(expected).map(|(found, expected)| [0, 1, 2, 3].map(|at| found[at].abs_diff(expected[at])));
    let within =
        |levels: u8| errors.clone().filter(|errors| errors.iter().all(|&error| error <= levels)).count() as f64;
    let sum: f64 = errors.clone().flat_map(|[r, g, b, _]| [r, g, b].map(f64::from)).sum();
    [within(0), within(2), sum / 3.0].map(|total| total / expected.len() as f64)
}

fn bake(path: &Path, side: u32, definitions: &Definitions, baker: &Baker) -> Result<Vec<Texture>, BakeError> {
    let files = Files::in_folder(path.parent().unwrap());
    let graph = Graph::from(Ptex::parse(&std::fs::read_to_string(path).unwrap(), definitions, &files)?);
    Ok(baker.prepare(&graph, &options(None, side, side))?.textures()?.0)
}

/// Whether a graph matches, and the figures of its worst map. A graph that has no references must be refused.
fn judge(path: &Path, side: u32, baked: &Result<Vec<Texture>, BakeError>) -> (bool, String) {
    let name = path.file_stem().unwrap().to_string_lossy();
    let of_map = |map: &'static str| Some((map, reference(&path.with_file_name(format!("{name}_{map}.png")), side)?));
    let references = Vec::from_iter(MAPS.into_iter().filter_map(of_map));
    let maps = match baked {
        Err(error) => {
            return (references.is_empty() && matches!(error, BakeError::Graph(_)), format!("refused: {error}"));
        }
        Ok(maps) if maps.len() != references.len() => {
            return (false, format!("{} maps, not {}", maps.len(), references.len()));
        }
        Ok(maps) => maps,
    };
    let (mut matches, mut worst) = (true, [1.0, 1.0, 0.0]);
    for (map, expected) in references {
        let Some(found) = maps.iter().find(|found| found.map == map) else { return (false, format!("no map `{map}`")) };
        let [equal, near, error] = compare(&rgba(&found.bytes, side), &expected);
        // That map magnifies rounding.
        matches &= near >= if (&*name, map) == ("3d_shapes", "albedo") { 0.94 } else { 0.99 } && error <= 0.5;
        worst = [equal.min(worst[0]), near.min(worst[1]), error.max(worst[2])];
    }
    (matches, format!("{:.2}% equal, {:.2}% within 2, mean error {:.3}", 100.0 * worst[0], 100.0 * worst[1], worst[2]))
}

#[test]
#[ignore = "it needs Material Maker's node definitions"]
fn the_examples_match_their_references_on_every_backend() {
    let (definitions, bakers) = (Definitions::new().with_folder(folder("MATBAKE_PTEX_NODES")), bakers());
    println!("backends: {}", Vec::from_iter(bakers.iter().map(|(backend, _)| backend.name())).join(", "));
    let (mut faults, mut total) = (Vec::new(), 0);
    for (set, side, needed) in SETS {
        let (paths, mut matched) = (chosen(&folder("MATBAKE_PTEX_EXAMPLES").join(set), "ptex"), 0);
        for path in &paths {
            let (name, start) = (Path::new(set).join(path.file_stem().unwrap()), Instant::now());
            let first = bake(path, side, &definitions, &bakers[0].1);
            let (matches, figures) = judge(path, side, &first);
            for (backend, baker) in bakers[1..].iter().filter(|_| first.is_ok()) {
                match bake(path, side, &definitions, baker) {
                    Ok(maps) if Some(&maps) == first.as_ref().ok() => {}
                    Ok(_) => faults.push(format!("{} has other bytes on {}", name.display(), backend.name())),
                    Err(error) => faults.push(format!("{} fails on {}: {error}", name.display(), backend.name())),
                }
            }
            let (verdict, seconds) = (if matches { "ok" } else { "DIFFERS" }, start.elapsed().as_secs_f64());
            println!("{:40} {verdict:7} {seconds:6.2} s  {figures}", name.display());
            matched += usize::from(matches);
        }
        let summary = format!("{}: {matched} of {} match", if set.is_empty() { "real" } else { set }, paths.len());
        println!("{summary}\n");
        faults.extend(((matched as f64) < needed * paths.len() as f64).then_some(summary));
        total += paths.len();
    }
    assert!(total > 0, "no graph was found");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Each other value of each choice and each switch of a node, as its parameters.
fn variants(ptex: &Ptex, definition: &Value) -> Vec<(String, matbake::ParamValue)> {
    let remote = definition["nodes"].as_array().into_iter().flatten().find(|node| node["name"] == "gen_parameters");
    let declared = remote.map_or(&definition["shader_model"]["parameters"], |remote| &remote["widgets"]);
    let keys = declared.as_array().into_iter().flatten().filter_map(|one| one["name"].as_str());
    let parameters = keys.filter_map(|name| ptex.parameter(&format!("out/{}", name.replace('#', "1"))).ok());
    let others = |parameter: matbake_ptex::Parameter| {
        let count = if parameter.kind == "boolean" { 2 } else { parameter.choices.len() };
        (0..count as i32).map(move |at| (parameter.name.clone(), matbake::ParamValue::Int(at)))
    };
    parameters.flat_map(others).collect()
}

/// Lowers every output of every definition, with an input of the right type wired to each of its own, and then its first
/// output with each choice and switch changed. What is refused is listed, since some definitions do not compile anywhere.
#[test]
#[ignore = "it needs Material Maker's node definitions"]
fn every_definition_lowers_or_is_refused_by_name() {
    let nodes = folder("MATBAKE_PTEX_NODES");
    let (definitions, mut counts) = (Definitions::new().with_folder(&nodes), [0; 2]);
    for path in chosen(&nodes, "mmg") {
        let (kind, start) = (path.file_stem().unwrap().to_str().unwrap(), Instant::now());
        let definition: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let [inputs, outputs] = ["inputs", "outputs"].map(|side| port_types(&definition, side));
        let mut lower = |graph: &Graph, output: usize, what: &str| {
            let (id, request) =
                (format!("view{output}"), matbake::front_end::Request::new(matbake::Size::new(64, 64), 0, 2_000_000));
            let outcome = graph.lower(&request.of_node(&id));
            counts[usize::from(outcome.is_err())] += 1;
            outcome
                .inspect_err(|error| {
                    assert!(error.path.starts_with("nodes[out]"), "{kind}, {what}: {error}");
                    println!("{kind}, {what}: {error}");
                })
                .is_ok()
        };
        let ptex = read_with(&rig(kind, &inputs, &outputs), &definitions).unwrap();
        let (graph, bare) =
            (Graph::from(ptex.clone()), read_with(&rig(kind, &[], &outputs), &definitions).unwrap().into());
        let lowered = (0..outputs.len()).filter(|&output| lower(&graph, output, &format!("output {output}"))).count();
        if lowered > 0 {
            lower(&bare, 0, "with no inputs");
            for (key, value) in variants(&ptex, &definition) {
                lower(&crate::support::set(&graph, &[(&key, value)]).unwrap(), 0, &format!("{key}={value}"));
            }
        }
        if start.elapsed().as_secs() >= 2 {
            println!("{kind} took {:.1?}", start.elapsed());
        }
    }
    println!("{} lowered, and {} were refused", counts[0], counts[1]);
    assert!(counts[0] > 0 || env::var_os("MATBAKE_PTEX_FILTER").is_some(), "no definition was found");
}

fn port_types(definition: &Value, side: &str) -> Vec<String> {
    let ports = definition["nodes"].as_array().into_iter().flatten().find(|node| node["name"] == format!("gen_{side}"));
    let ports = ports.map_or(&definition["shader_model"][side], |node| &node["ports"]);
    ports.as_array().into_iter().flatten().map(|port| port["type"].as_str().unwrap_or("f").to_owned()).collect()
}

/// A node of this type, with a source for each input, and for each output a node `viewN` that shows it in two dimensions.
fn rig(kind: &str, inputs: &[String], outputs: &[String]) -> Value {
    use crate::support::{graph, shader};
    let shape = |ty: &str| match ty {
        "rgb" => ("vec3($uv, $uv.x*$uv.y)", "$uv"),
        "rgba" | "fill" => ("vec4($uv, $uv.yx)", "$uv"),
        "sdf3d" => ("length($uv)-0.4", "vec3($uv, 0.1)"),
        "sdf3dc" => ("vec2(length($uv)-0.4, 0.5)", "vec3($uv, 0.1)"),
        "tex3d_gs" => ("$uv.x*$uv.z", "vec4($uv, $uv.yx)"),
        "tex3d" => ("$uv.xyz", "vec4($uv, $uv.yx)"),
        "v4v4" => ("$uv", "vec4($uv, $uv.yx)"),
        _ => ("$uv.x*$uv.y", "$uv"),
    };
    let (mut nodes, mut wires) = (vec![("out".to_owned(), json!({"type": kind}))], String::new());
    for (at, ty) in inputs.iter().enumerate() {
        nodes.push((format!("source{at}"), shader(ty, shape(ty).0, &[])));
        wires += &format!("source{at}>out:{at} ");
    }
    for (at, ty) in outputs.iter().enumerate() {
        let value = format!("$in({})", shape(ty).1);
        let shown = match &**ty {
            "rgb" | "tex3d" => format!("vec4({value}, 1.0)"),
            "sdf3dc" => format!("{value}.xyxy"),
            _ => format!("vec4({value})"),
        };
        nodes.push((format!("view{at}"), shader("rgba", &shown, &[&format!("in:{ty}={}", shape(ty).0)])));
        wires += &format!("out:{at}>view{at} ");
    }
    graph(&Vec::from_iter(nodes.iter().map(|(name, node)| (&**name, node.clone()))), &wires)
}
