//! Asks the device whether any texel is still active in a loop whose rounds the host counts.

use std::sync::{Arc, OnceLock};

use matbake_ir::{BackendError, Sink};

use super::buffers::Buffer;
use super::context::Context;
use super::recorder::{Recorder, Transfer};

/// The word in which an active texel leaves a poll's number. The numbers differ, so it never has to be cleared.
pub(super) struct Flag {
    on_device: Buffer,
    on_host: Buffer,
    /// The number of the latest poll.
    poll: u32,
}

impl Flag {
    pub fn new(context: &Context) -> Result<Self, BackendError> {
        use wgpu::BufferUsages as Usages;
        let on_device = context.buffer(4, Usages::STORAGE | Usages::COPY_SRC)?;
        Ok(Self { on_device, on_host: context.buffer(4, Usages::MAP_READ | Usages::COPY_DST)?, poll: 0 })
    }

    /// The number for a new poll.
    pub fn next_poll(&mut self) -> u32 {
        self.poll = self.poll.wrapping_add(1);
        self.poll
    }

    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        self.on_device.as_entire_binding()
    }

    /// Waits for the poll that has just been recorded, and says whether any texel answered it.
    pub fn is_raised(
        &self,
        context: &Context,
        recorder: &mut Recorder<'_>,
        sink: &dyn Sink,
    ) -> Result<bool, BackendError> {
        let [from, to] = [&self.on_device, &self.on_host].map(|buffer| (wgpu::Buffer::clone(buffer), 0));
        recorder.copy(std::iter::once(Transfer { from, to, bytes: 4 }));
        let (submission, mapped) = (recorder.submit()?, Arc::new(OnceLock::new()));
        let outcome = mapped.clone();
        context.checked(|| self.on_host.map_async(wgpu::MapMode::Read, .., move |result| _ = outcome.set(result)))?;
        context.wait(&submission, sink, || mapped.get().is_some())?;
        if let Some(Err(error)) = mapped.get() {
            return Err(context.unreadable(error));
        }
        let answer =
            context.checked(|| self.on_host.get_mapped_range(..).map(|view| *view == self.poll.to_ne_bytes()))?;
        let is_raised = answer.map_err(|error| context.unreadable(&error))?;
        context.checked(|| self.on_host.unmap()).map(|()| is_raised)
    }
}
