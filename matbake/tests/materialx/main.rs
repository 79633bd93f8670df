//! Real MaterialX documents against the pictures of the official baker, on every backend.

#![cfg(test)]

mod examples;

use std::io::Write;

use examples::{Expected, Reference, references};
use matbake::{Backend, Baker, Options, Resources, Size};
use matbake_jit::Isa;

fn baker(backend: Backend, threads: usize) -> Baker {
    let mut resources = Resources::default();
    (resources.backend, resources.threads) = (backend, threads.try_into().ok());
    Baker::new(&resources).expect("the threads start")
}

fn options(reference: &Reference) -> Options {
    let mut options = Options::default();
    let size = match reference.expected {
        Expected::Picture { size, .. } => size,
        Expected::Constant(_) => Size::new(8, 8),
    };
    (options.node, options.size) = (Some(reference.path.clone()), Some(size));
    options
}

/// The bytes of a picture's map, or those of a constant's floats.
fn bake(baker: &Baker, reference: &Reference) -> Result<Vec<u8>, matbake::BakeError> {
    let bake = baker.prepare(&reference.graph, &options(reference))?;
    Ok(match reference.expected {
        Expected::Picture { .. } => bake.textures()?.0.remove(0).bytes,
        Expected::Constant(_) => bytemuck::cast_slice(&bake.planes()?.0["node"].lanes().concat()).to_vec(),
    })
}

/// How a bake breaks the pass rule, if it does.
fn breach(ours: &[u8], expected: &Expected) -> Option<String> {
    match expected {
        Expected::Constant(lanes) => {
            let floats = Vec::from_iter(ours.as_chunks().0.iter().map(|&bytes| f64::from(f32::from_ne_bytes(bytes))));
            assert_eq!(floats.len(), 64 * lanes.len());
            let is_near = |(ours, theirs): (&[f64], &f64)| {
                ours.iter().all(|ours| (ours - theirs).abs() <= 1e-3 * theirs.abs().max(1.0))
            };
            let first = Vec::from_iter(floats.iter().step_by(64));
            (!floats.chunks(64).zip(lanes).all(is_near)).then(|| format!("{first:?} is not {lanes:?}"))
        }
        Expected::Picture { rgba, is_filtered, .. } => {
            assert_eq!(ours.len(), rgba.len());
            let error = |(ours, theirs): (&[u8], &[u8])| ours.iter().zip(theirs).map(|(a, b)| a.abs_diff(*b)).max();
            let errors = Vec::from_iter(ours.chunks(4).zip(rgba.chunks(4)).filter_map(error));
            let percent_above =
                |limit| 100.0 * errors.iter().filter(|&&error| error > limit).count() as f64 / errors.len() as f64;
            let mean = errors.iter().map(|&error| f64::from(error)).sum::<f64>() / errors.len() as f64;
            let passes = if *is_filtered { mean <= 2.0 && percent_above(8) <= 2.0 } else { percent_above(1) <= 0.1 };
            let figures = format!("mean {mean:.2}, {:.3}% above 1, {:.3}% above 8", percent_above(1), percent_above(8));
            println!("{} {figures}", if *is_filtered { "filtered" } else { "computed" });
            (!passes).then_some(figures)
        }
    }
}

#[test]
fn every_reference_meets_the_pass_rule_with_the_same_bytes_on_every_processor_backend() {
    let Some(references) = references() else { return };
    let wide = [(Backend::Avx2, Isa::Avx2), (Backend::Avx512, Isa::Avx512)].into_iter();
    let compilers = wide.filter(|(_, isa)| isa.is_supported()).map(|(backend, _)| backend).chain([Backend::Cranelift]);
    let (interpreter, others) =
        (baker(Backend::Interp, 1), Vec::from_iter(compilers.map(|backend| (backend, baker(backend, 2)))));
    let mut failures = Vec::new();
    for reference in &references {
        let breach = match bake(&interpreter, reference) {
            Ok(ours) => {
                for (backend, baker) in &others {
                    assert!(bake(baker, reference).unwrap() == ours, "{}: {backend:?} differs", reference.name);
                }
                breach(&ours, &reference.expected)
            }
            Err(error) => Some(error.to_string()),
        };
        failures.extend(breach.map(|breach| format!("{}: {breach}", reference.name)));
    }
    assert!(failures.is_empty(), "{} of {} fail: {failures:#?}", failures.len(), references.len());
    assert!(references.len() >= 438, "only {} references", references.len());
}

#[test]
fn a_gpu_gives_every_reference_the_same_bytes() {
    let Some(references) = references() else { return };
    let (processor, gpu) = (baker(Backend::Auto, 1), baker(Backend::Gpu, 1));
    if let Err(error) = bake(&gpu, &references[0]) {
        assert!(std::env::var_os("CI").is_none(), "CI needs a GPU driver: {error}");
        // The test harness would swallow `eprintln!`.
        return writeln!(std::io::stderr(), "skipped: {error}").unwrap();
    }
    for reference in &references {
        assert!(bake(&gpu, reference).unwrap() == bake(&processor, reference).unwrap(), "{}", reference.name);
    }
}

/// The references are of single ports, so this is what holds whole materials to be sound.
#[test]
fn every_material_of_the_examples_bakes_and_is_described() {
    let Some(documents) = examples::documents() else { return };
    let (baker, mut options, mut count) = (baker(Backend::Auto, 1), Options::default(), 0);
    options.size = Some(Size::new(30, 17));
    for (name, document, _) in documents {
        for material in document.bakes().unwrap().into_iter().filter(|bake| bake.name().is_some()) {
            let description = material.describe().unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(description.surface.is_some(), "{name}");
            let graph = matbake::Graph::from(material);
            let textures = baker.prepare(&graph, &options).and_then(|bake| bake.textures());
            let (textures, _) = textures.unwrap_or_else(|error| panic!("{name}: {error}"));
            assert!(textures.iter().any(|texture| texture.map == "base"), "{name}");
            count += 1;
        }
    }
    assert!(count >= 50, "only {count} materials");
}
