//! A run must end when its sink asks, and leave the executable fit to run again.

use std::sync::atomic::{AtomicU32, Ordering};

use matbake_ir::{Backend, BackendError, Band, Parallelism, Sink, Size};

use crate::Fault;
use crate::compare::{Reference, compile};
use crate::raw_builder::RawBuilder;

/// Far more bands than the suite has threads.
const SIZE: Size = Size::new(5, 4096);

struct StopAfter {
    wanted: u32,
    accepted: AtomicU32,
}

impl Sink for StopAfter {
    fn accept(&self, _: Band<'_>) {
        self.accepted.fetch_add(1, Ordering::SeqCst);
    }

    fn should_stop(&self) -> bool {
        self.accepted.load(Ordering::SeqCst) >= self.wanted
    }
}

pub(super) fn run(backend: &dyn Backend) -> Result<u64, Fault> {
    let builder = RawBuilder::new(SIZE);
    builder.output("noise", builder.noise(0));
    let program = builder.finish();
    let reference = Reference::new(&program, Parallelism::Inline)?;
    let executable = compile(&program, backend, Parallelism::Inline)?;
    for parallelism in [Parallelism::Inline, Parallelism::Pool] {
        for wanted in [0, 2] {
            let sink = StopAfter { wanted, accepted: AtomicU32::new(0) };
            let breach = |what: String| Err(Fault::Contract(format!("asked to stop after {wanted} bands, it {what}")));
            match executable.run(&[], &sink, parallelism) {
                Err(BackendError::Stopped) => {}
                Err(error) => return Err(error.into()),
                Ok(()) => return breach("reported success".into()),
            }
            // Each thread may finish the band that it is on.
            let accepted = sink.accepted.into_inner();
            if accepted > wanted + parallelism.threads() as u32 {
                return breach(format!("sent {accepted}"));
            }
        }
        if reference.difference(&*executable, parallelism)?.is_some() {
            return Err(Fault::Contract("a run that follows a stopped one is wrong".into()));
        }
    }
    Ok(reference.hash())
}
