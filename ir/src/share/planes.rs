//! Which values are in planes, and how much memory is left for more.
//!
//! A plane takes memory from the pass that writes it to the last that reads it. Sharing may raise the
//! peak of that memory only as far as its [`Limits`] allow, so each pass has so much *room* left. A new
//! plane, or a longer life for an old one, takes room from every pass that it spans.

use std::ops::RangeInclusive;

use crate::{PlaneId, Size, Store, Target, Value, Verified};
use rustc_hash::FxHashMap;

use super::values::Body;
use super::{Fuel, Limits, plane_bytes};

pub(super) struct Planes {
    /// For each plane, the pass that writes it and the last that reads it.
    lives: Vec<(usize, usize)>,
    /// The earliest plane that holds each value.
    of_value: FxHashMap<Value, PlaneId>,
    /// The bytes that may still be added while each pass runs.
    room: Vec<u64>,
}

impl Planes {
    pub fn new(program: &Verified, bodies: &[Body], limits: Limits) -> Self {
        let mut of_value = FxHashMap::default();
        for store in bodies.iter().flat_map(|body| &body.stores) {
            if let Target::Plane(plane) = store.target {
                of_value.entry(store.value).or_insert(plane);
            }
        }
        let alive = program.plane_memory(plane_bytes);
        let peak = alive.iter().copied().max().unwrap_or(0);
        let largest = program.kernels().iter().map(|kernel| plane_bytes(kernel.size)).max().unwrap_or(0);
        let ceiling = peak.saturating_add(limits.extra_planes.saturating_mul(largest)).min(limits.peak_bytes).max(peak);
        Self {
            lives: program.planes().iter().map(|plane| (plane.writer, plane.last_reader)).collect(),
            of_value,
            room: alive.iter().map(|bytes| ceiling - bytes).collect(),
        }
    }

    pub fn writer(&self, plane: PlaneId) -> usize {
        self.lives[plane.index()].0
    }

    /// A plane from which `pass` can read the value.
    pub fn holding(&self, value: Value, pass: usize) -> Option<PlaneId> {
        self.of_value.get(&value).copied().filter(|&plane| self.writer(plane) < pass)
    }

    /// Sets room aside to bring `values` from the first of `passes` to the last, if there is enough.
    pub fn reserve(
        &mut self,
        values: &[Value],
        passes: RangeInclusive<usize>,
        size: Size,
        fuel: &mut Fuel,
    ) -> Option<bool> {
        let (producer, consumer) = passes.into_inner();
        let start =
            |&value: &Value| self.holding(value, consumer).map_or(producer, |plane| self.lives[plane.index()].1 + 1);
        let mut starts: Vec<usize> = values.iter().map(start).collect();
        starts.sort_unstable();
        let passes = starts.first().copied().unwrap_or(producer)..consumer + 1;
        fuel.spend(passes.len())?;
        let added = |pass: usize| starts.partition_point(|&start| start <= pass) as u64 * plane_bytes(size);
        let fits = passes.clone().all(|pass| added(pass) <= self.room[pass]);
        if fits {
            passes.for_each(|pass| self.room[pass] -= added(pass));
        }
        Some(fits)
    }

    /// The plane from which `consumer` reads the value. If there is none yet, `producer` stores one.
    pub fn provide(&mut self, value: Value, producer: &mut Body, consumer: usize) -> PlaneId {
        let plane = self.holding(value, consumer).unwrap_or_else(|| {
            let plane = PlaneId(self.lives.len() as u32);
            self.lives.push((producer.pass, consumer));
            self.of_value.insert(value, plane);
            producer.stores.push(Store { target: Target::Plane(plane), value });
            producer.is_changed = true;
            plane
        });
        let last_reader = &mut self.lives[plane.index()].1;
        *last_reader = consumer.max(*last_reader);
        plane
    }
}
