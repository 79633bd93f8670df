//! Collects dispatches and copies, and submits them in portions short enough for a watchdog.

use std::collections::VecDeque;
use std::num::NonZeroU64;

use matbake_ir::{BackendError, Sink};

use super::buffers::Buffer;
use super::context::Context;
use crate::limits::WORKGROUP;

/// The most dispatches in a submission.
const DISPATCHES: usize = 256;

/// The distance between tiles in the uniform buffer. No device asks for a coarser alignment.
const TILE_STRIDE: usize = 256;

/// The most submissions that the device has yet to finish. More would only delay a stop.
const IN_FLIGHT: usize = 8;

/// What one dispatch covers. It is `Tile` in `head.wgsl`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tile {
    pub first: u32,
    pub count: u32,
    pub first_round: u32,
    pub end_round: u32,
    pub page: u32,
    pub outer_rounds: u32,
    pub poll: u32,
}

impl Tile {
    pub const BYTES: u64 = 32;

    fn words(self) -> [u32; 8] {
        [0, self.first, self.count, self.first_round, self.end_round, self.page, self.outer_rounds, self.poll]
    }
}

/// A copy between buffers. Offsets are in bytes.
pub(super) struct Transfer {
    pub from: (wgpu::Buffer, u64),
    pub to: (wgpu::Buffer, u64),
    pub bytes: u64,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    buffers: wgpu::BindGroup,
    tile: Tile,
    /// The copies that follow it.
    then: Vec<Transfer>,
}

pub(super) struct Recorder<'a> {
    context: &'a Context,
    sink: &'a dyn Sink,
    submission_ops: u64,
    tiles: Buffer,
    dispatches: Vec<Dispatch>,
    ops: u64,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a Context, sink: &'a dyn Sink, submission_ops: u64) -> Result<Self, BackendError> {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let tiles = context.buffer((DISPATCHES * TILE_STRIDE) as u64, usage)?;
        Ok(Self { context, sink, submission_ops, tiles, dispatches: Vec::new(), ops: 0, in_flight: VecDeque::new() })
    }

    /// What a bind group holds for the `tile` uniform.
    pub fn tile_binding(&self) -> wgpu::BindingResource<'_> {
        let size = NonZeroU64::new(Tile::BYTES);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.tiles, offset: 0, size })
    }

    /// Records a dispatch that runs `ops` in all.
    pub fn dispatch(
        &mut self,
        pipeline: &wgpu::ComputePipeline,
        buffers: wgpu::BindGroup,
        tile: Tile,
        ops: u64,
    ) -> Result<(), BackendError> {
        if self.dispatches.len() == DISPATCHES || (!self.dispatches.is_empty() && self.ops + ops > self.submission_ops)
        {
            self.submit()?;
        }
        self.ops += ops;
        self.dispatches.push(Dispatch { pipeline: pipeline.clone(), buffers, tile, then: Vec::new() });
        Ok(())
    }

    /// Records copies of what the dispatch just recorded has finished.
    pub fn copy(&mut self, transfers: impl Iterator<Item = Transfer>) {
        if let Some(dispatch) = self.dispatches.last_mut() {
            dispatch.then.extend(transfers);
        }
    }

    /// Hands all that is recorded to the device.
    pub fn submit(&mut self) -> Result<wgpu::SubmissionIndex, BackendError> {
        if self.sink.should_stop() {
            return Err(BackendError::Stopped);
        }
        if self.in_flight.len() == IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.context.wait(&oldest, self.sink, || true)?;
        }
        let submission = self.context.submit(|encoder| {
            self.write_tiles();
            self.encode(encoder);
        })?;
        self.dispatches.clear();
        self.ops = 0;
        self.in_flight.push_back(submission.clone());
        Ok(submission)
    }

    /// Submits what is left, and waits until the device has run it all.
    pub fn drain(&mut self) -> Result<(), BackendError> {
        if !self.dispatches.is_empty() {
            self.submit()?;
        }
        self.in_flight.drain(..).try_for_each(|submission| self.context.wait(&submission, self.sink, || true))
    }

    /// The queue orders this write after earlier submissions, so one buffer serves them all.
    fn write_tiles(&self) {
        let mut words = vec![0; self.dispatches.len() * TILE_STRIDE / 4];
        for (words, dispatch) in words.chunks_mut(TILE_STRIDE / 4).zip(&self.dispatches) {
            let tile = dispatch.tile.words();
            words[..tile.len()].copy_from_slice(&tile);
        }
        self.context.queue.write_buffer(&self.tiles, 0, bytemuck::cast_slice(&words));
    }

    fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut offsets = (0..).step_by(TILE_STRIDE);
        for run in self.dispatches.split_inclusive(|dispatch| !dispatch.then.is_empty()) {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            for (dispatch, offset) in run.iter().zip(&mut offsets) {
                pass.set_pipeline(&dispatch.pipeline);
                pass.set_bind_group(0, &dispatch.buffers, &[offset]);
                pass.dispatch_workgroups(dispatch.tile.count.div_ceil(WORKGROUP), 1, 1);
            }
            drop(pass);
            for Transfer { from, to, bytes } in run.iter().flat_map(|dispatch| &dispatch.then) {
                encoder.copy_buffer_to_buffer(&from.0, from.1, &to.0, to.1, *bytes);
            }
        }
    }
}
