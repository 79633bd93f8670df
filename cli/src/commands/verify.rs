//! `matbake verify`.

use std::path::Path;

use matbake_conformance::compare;
use matbake_ir::{Backend, BackendError, Parallelism, Verified};
use serde_json::{Value, json};

use super::report_path;
use crate::args::{BackendName, VerifyArgs};
use crate::failure::Failure;
use crate::{backends, console, input, memory};

pub fn run(args: &VerifyArgs) -> Result<(), Failure> {
    let adapter = args.machine.adapter(args.backend)?;
    backends::start_threads(&args.machine)?;
    let options = args.graph.options();
    // Opened late, so that bad input is refused without waiting for a GPU.
    let mut opened = None;
    let (mut entries, mut failures) = (Vec::new(), Vec::new());
    for input in &args.inputs {
        let mut results = Vec::new();
        let result = input::program(input, &options).and_then(|program| {
            check_memory(input, &program)?;
            let backends = match &mut opened {
                Some(backends) => backends,
                unopened => unopened.insert(at_hand(args.backend, adapter.as_deref())?),
            };
            let compared = backends.iter().map(|backend| verify(input, &program, &**backend, args.json, &mut results));
            Failure::gather(compared.filter_map(Result::err))
        });
        let mut entry = json!({"path": report_path(input), "status": "identical", "backends": results});
        if let Err(failure) = result {
            (entry["status"], entry["error"]) = ("failed".into(), failure.message().into());
            failures.push(failure);
        }
        entries.push(entry);
    }
    if args.json {
        failures.extend(console::print_json(&json!({"inputs": entries})).err());
    }
    Failure::gather(failures)
}

/// A program's planes are held whole, unlike its outputs.
fn check_memory(input: &Path, program: &Verified) -> Result<(), Failure> {
    let during = |pass: usize| program.planes_alive(pass).map(|plane| 4 * plane.size.texels() as u64).sum::<u64>();
    let needed = (0..program.kernels().len()).map(during).max().unwrap_or(0);
    match memory::available().filter(|&free| needed > free) {
        Some(free) => Err(Failure::bad_input(
            input,
            format!("its planes need {} MiB, and {} MiB is free", needed >> 20, free >> 20),
        )),
        None => Ok(()),
    }
}

fn at_hand(asked: BackendName, adapter: Option<&str>) -> Result<Vec<Box<dyn Backend>>, Failure> {
    let names = if asked == BackendName::Auto { vec![BackendName::Cranelift, BackendName::Gpu] } else { vec![asked] };
    let mut opened = Vec::new();
    for name in names {
        let named = asked == name || (name == BackendName::Gpu && adapter.is_some());
        match backends::open(name, adapter.map(String::from)) {
            Ok(backend) => opened.push(backend),
            Err(cause @ BackendError::Unavailable(_)) if !named => {
                console::note(format_args!("note: {}", backends::cannot_run(name, &cause).message()));
            }
            Err(cause) => return Err(backends::cannot_run(name, &cause)),
        }
    }
    if opened.is_empty() {
        return at_hand(BackendName::Interp, None);
    }
    Ok(opened)
}

fn verify(
    input: &Path,
    program: &Verified,
    backend: &dyn Backend,
    json: bool,
    results: &mut Vec<Value>,
) -> Result<(), Failure> {
    let (file, name) = (console::shown(input), backend.name());
    let (status, fault) = match compare(program, backend, Parallelism::Pool) {
        Ok(None) => ("identical", None),
        Ok(Some(mismatch)) => ("different", Some(format!("{name} differs from interp: {mismatch}"))),
        Err(error) => ("failed", Some(format!("{name}: {error}"))),
    };
    results.push(json!({"backend": name, "status": status, "error": fault}));
    match fault {
        Some(fault) => Err(Failure::failed(format!("{file}: {fault}"))),
        None if json => Ok(()),
        None => console::print(format_args!("{file}: {name} is identical to interp\n")),
    }
}
