//! The planes of a run, which stay on the device from their writer to their last reader.

use matbake_ir::{BackendError, PlaneId, Target};
use rustc_hash::FxHashMap;

use super::buffers::{Buffer, Spares};
use super::context::Context;
use super::recorder::Recorder;
use crate::plan::{Plan, Source};

/// Dead pages up to this size are not worth stalling the device to free.
pub(super) const SLACK_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub(super) struct Planes {
    alive: FxHashMap<PlaneId, Vec<Buffer>>,
    dead: Spares,
}

impl Planes {
    pub fn pages(&self, plane: PlaneId) -> &[Buffer] {
        &self.alive[&plane]
    }

    /// Retires the planes that have had their last reader, and makes those that `pass` writes.
    ///
    /// The device runs commands in order, so a new plane can have a dead one's pages at once.
    /// Freeing a page takes effect only when its readers have run, so that has to wait for them.
    pub fn prepare(
        &mut self,
        plan: &Plan,
        pass: usize,
        context: &Context,
        recorder: &mut Recorder<'_>,
    ) -> Result<(), BackendError> {
        let retired = self.alive.extract_if(|plane, _| plan.program.planes()[plane.index()].last_reader < pass);
        self.dead.add(retired.flat_map(|(_, pages)| pages));

        let written = plan.program.kernels()[pass].stores.iter().filter_map(|store| match store.target {
            Target::Plane(plane) => Some(plane),
            Target::Output(_) => None,
        });
        let pages =
            written.flat_map(|plane| plan.layout.page_bytes(Source::Plane(plane)).map(move |bytes| (plane, bytes)));
        let pages: Vec<_> = pages.map(|(plane, bytes)| (plane, bytes, self.dead.take(bytes))).collect();
        if pages.iter().any(|(.., reused)| reused.is_none()) && self.dead.bytes() > SLACK_BYTES {
            recorder.drain()?;
            self.dead.free();
        }
        for (plane, bytes, reused) in pages {
            let page = reused.map_or_else(|| context.buffer(bytes, wgpu::BufferUsages::STORAGE), Ok)?;
            self.alive.entry(plane).or_default().push(page);
        }
        Ok(())
    }
}
