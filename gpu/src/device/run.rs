//! One run of a compiled program: its passes in order, each tile by tile.

use std::ops::Range;

use matbake_ir::{BackendError, Parallelism, Sink};
use rustc_hash::FxHashMap;

use super::buffers::Buffer;
use super::executable::{Compiled, CompiledStage};
use super::planes::Planes;
use super::poll::Flag;
use super::readback::Readback;
use super::recorder::{Recorder, Tile, Transfer};
use super::tiling::Tiling;
use crate::emit::Binding;
use crate::plan::{Repeat, Source};

pub(super) fn run(
    compiled: &Compiled,
    inputs: &[&[u32]],
    sink: &dyn Sink,
    parallelism: Parallelism,
) -> Result<(), BackendError> {
    let context = &*compiled.context;
    let tilings = compiled.tilings(parallelism.threads());
    // A binding cannot be empty.
    let scratch_bytes = tilings.iter().map(|tiling| tiling.scratch_bytes).fold(4, u64::max);
    let mut run = Run {
        compiled,
        sink,
        recorder: Recorder::new(context, sink, compiled.limits.submission_ops)?,
        readback: Readback::new(context, sink, parallelism),
        scratch: context.buffer(scratch_bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)?,
        planes: Planes::default(),
        flag: None,
        bind_groups: FxHashMap::default(),
    };
    for (pass, tiling) in tilings.into_iter().enumerate() {
        run.bind_groups.clear();
        run.planes.prepare(&compiled.plan, pass, inputs, context, &mut run.recorder)?;
        run.pass(pass, tiling)?;
    }
    run.readback.finish()?;
    run.recorder.drain()
}

/// What decides the buffers that a dispatch of the running pass binds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct BindKey {
    stage: usize,
    written_page: usize,
    gathered_page: usize,
}

struct Run<'a> {
    compiled: &'a Compiled,
    sink: &'a dyn Sink,
    recorder: Recorder<'a>,
    readback: Readback<'a>,
    scratch: Buffer,
    planes: Planes,
    /// Made for the first poll.
    flag: Option<Flag>,
    bind_groups: FxHashMap<BindKey, wgpu::BindGroup>,
}

impl Run<'_> {
    fn pass(&mut self, pass: usize, tiling: Tiling) -> Result<(), BackendError> {
        let kernel = &self.compiled.plan.program.kernels()[pass];
        if kernel.outputs.is_empty() {
            return tiling
                .batches()
                .flat_map(|batch| tiling.tiles(batch))
                .try_for_each(|tile| self.tile(pass, tile.clone()).map(|()| self.sink.advance(pass, tile.len())));
        }
        for batch in tiling.batches() {
            let buffers = self.readback.buffers(kernel, tiling.batch)?;
            for tile in tiling.tiles(batch.clone()) {
                let (bytes, offset) = (4 * tile.len() as u64, 4 * u64::from(tile.start - batch.start));
                self.tile(pass, tile)?;
                self.recorder.copy(buffers.iter().zip(0..).map(|(buffer, slot)| Transfer {
                    from: (wgpu::Buffer::clone(&self.scratch), slot * bytes),
                    to: (wgpu::Buffer::clone(buffer), offset),
                    bytes,
                }));
            }
            self.readback.push(kernel, batch, buffers, self.recorder.submit()?)?;
        }
        Ok(())
    }

    /// Records every stage of the pass over these texels.
    fn tile(&mut self, pass: usize, texels: Range<u32>) -> Result<(), BackendError> {
        let plan = &self.compiled.plan.passes[pass];
        let tile = Tile { first: texels.start, count: texels.len() as u32, end_round: 1, ..Tile::default() };
        self.stages(pass, 0..plan.stages.len(), &plan.repeats, tile, 0)
    }

    /// Records these stages, among which these repeats stand. `rounds` has the rounds of all the repeats around them, as digits.
    fn stages(
        &mut self,
        pass: usize,
        stages: Range<usize>,
        repeats: &[Repeat],
        tile: Tile,
        rounds: u32,
    ) -> Result<(), BackendError> {
        let mut done = stages.start;
        for repeat in repeats {
            (done..repeat.body.start).try_for_each(|stage| self.stage(pass, stage, tile))?;
            self.repeat(pass, repeat, Tile { outer_rounds: rounds, ..tile })?;
            done = repeat.stages().end;
        }
        (done..stages.end).try_for_each(|stage| self.stage(pass, stage, tile))
    }

    fn repeat(&mut self, pass: usize, repeat: &Repeat, tile: Tile) -> Result<(), BackendError> {
        let (worth_a_poll, mut unpolled) = (self.compiled.limits.poll_dispatches, 0);
        for first_round in (0..repeat.rounds).step_by(repeat.rounds_per_dispatch as usize) {
            unpolled += repeat.body_dispatches;
            if let Some(poll) = repeat.poll.filter(|_| unpolled.min(repeat.dispatches_from(first_round)) > worth_a_poll)
            {
                if !self.is_any_active(pass, poll, Tile { first_round, end_round: first_round + 1, ..tile })? {
                    break;
                }
                unpolled = repeat.body_dispatches;
            }
            let end_round = repeat.rounds.min(first_round + repeat.rounds_per_dispatch);
            let rounds = tile.outer_rounds * repeat.rounds + first_round;
            self.stages(pass, repeat.body.clone(), &repeat.inner, Tile { first_round, end_round, ..tile }, rounds)?;
        }
        Ok(())
    }

    fn is_any_active(&mut self, pass: usize, poll: usize, tile: Tile) -> Result<bool, BackendError> {
        let context = &*self.compiled.context;
        let flag = self.flag.take().map_or_else(|| Flag::new(context), Ok)?;
        let tile = Tile { poll: self.flag.insert(flag).next_poll(), ..tile };
        self.stage(pass, poll, tile)?;
        self.flag.as_ref().expect("it has just been made").is_raised(context, &mut self.recorder, self.sink)
    }

    fn stage(&mut self, pass: usize, stage: usize, tile: Tile) -> Result<(), BackendError> {
        let (plan, compiled) = (&self.compiled.plan, &self.compiled.stages[pass][stage]);
        let ops =
            plan.passes[pass].stages[stage].work * u64::from(tile.count) * u64::from(tile.end_round - tile.first_round);
        let written_page = (tile.first / plan.layout.page_words) as usize;
        let dispatches = match compiled.bindings[..] {
            [Binding::Gather(source)] => plan.layout.pages(source),
            _ => 1,
        };
        for gathered_page in 0..dispatches {
            let buffers = self.bind_group(compiled, BindKey { stage, written_page, gathered_page })?;
            self.recorder.dispatch(
                &compiled.pipeline.handle,
                buffers,
                Tile { page: gathered_page as u32, ..tile },
                ops,
            )?;
        }
        Ok(())
    }

    fn bind_group(&mut self, stage: &CompiledStage, key: BindKey) -> Result<wgpu::BindGroup, BackendError> {
        if let Some(group) = self.bind_groups.get(&key) {
            return Ok(group.clone());
        }
        let pages = stage.bindings.iter().map(|&binding| match binding {
            Binding::Read(source, page) => self.page(source, page),
            Binding::Gather(source) => self.page(source, key.gathered_page),
            Binding::Write(plane) => self.page(Source::Plane(plane), key.written_page),
            Binding::Flag => self.flag.as_ref().expect("a poll has its flag").binding(),
        });
        let resources = [self.recorder.tile_binding(), self.scratch.as_entire_binding()].into_iter().chain(pages);
        let entries: Vec<_> =
            resources.zip(0..).map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &stage.pipeline.layout, entries: &entries };
        let context = &self.compiled.context;
        let group = context.checked(|| context.device.create_bind_group(&descriptor))?;
        self.bind_groups.insert(key, group.clone());
        Ok(group)
    }

    fn page(&self, source: Source, page: usize) -> wgpu::BindingResource<'_> {
        let pages = match source {
            Source::Plane(plane) => self.planes.pages(plane),
            Source::Heap(heap) => &self.compiled.heaps[heap],
        };
        pages[page].as_entire_binding()
    }
}
