//! Cuts a workload into stages: programs, and the host steps between them.
//!
//! With no cache and no host step there is one program, so a GPU keeps its planes to itself. With
//! a cache each plane is a program of its own, whose compiled kernel outlasts a change elsewhere.

mod constants;
mod order;
mod stage;
mod work_limit;
mod writer;

use std::collections::BTreeMap;

use matbake_ir::{Program, Target, Verified, VerifyError};
use rustc_hash::{FxHashMap, FxHashSet};

use self::stage::{Draft, DraftWork};
pub(crate) use self::stage::{Output, Stage, Work};
pub(crate) use self::writer::LastPass;
use self::writer::{Budget, Port, Writer};
use crate::error::BakeError;
use crate::planning::iteration::Rounds;
use crate::planning::plane_graph::{PlaneDefinition, PlaneGraph};
use crate::planning::workload::{ConstantLane, Workload};

/// What a bake is run for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal<'a> {
    /// The encoded maps.
    Maps,
    /// The ports, as floats.
    Ports,
    /// Both, as the slices of a volume need for its mip levels.
    MapsAndPorts,
    /// Just what the report measures.
    Measures,
    /// The planes at these positions.
    Planes(&'a [usize]),
}

impl Goal<'_> {
    pub fn has_ports(self) -> bool {
        matches!(self, Self::Ports | Self::MapsAndPorts)
    }
}

pub(crate) type DraftSchedule = Schedule<DraftWork>;

#[derive(Debug, Default)]
pub(crate) struct Schedule<W = Work> {
    pub stages: Vec<Stage<W>>,
    /// How many planes the stages make.
    pub computed: usize,
    pub last_pass: LastPass,
    /// The ops of the last program that each port needs, if they were counted.
    pub port_ops: BTreeMap<String, usize>,
    /// The lanes of dithered colours that turned out to be constant, if they were looked for.
    constant_lanes: Vec<ConstantLane>,
}

/// Says whether the plane at a position is at hand. It is asked once, and only of planes that are needed.
pub(crate) type IsCached<'a> = &'a mut dyn FnMut(usize) -> bool;

/// Planes that are made together, and the last pass if it is made with them.
#[derive(Default)]
struct Group {
    planes: Vec<usize>,
    has_last_pass: bool,
}

impl Schedule {
    /// What is left to do for `goal`, given the planes that a cache has.
    pub fn toward(workload: &Workload, goal: Goal<'_>, cached: Option<IsCached<'_>>) -> Result<Self, BakeError> {
        DraftSchedule::build(workload, goal, cached, None)?.finished()
    }

    /// Its programs in order, each with the most times that it runs.
    pub fn runs(&self, plane_graph: &PlaneGraph) -> Vec<(Verified, u64)> {
        self.stages.iter().flat_map(|stage| stage.runs(plane_graph)).collect()
    }

    /// Lets the passes of each program share their work. If any do, it returns the stages as they
    /// were, which take less memory.
    pub fn share_work(&mut self, workload: &Workload) -> Result<Option<Vec<Stage>>, BakeError> {
        let (unshared, will_branch) = (self.stages.clone(), workload.has_branches());
        let any = self
            .stages
            .iter_mut()
            .try_fold(false, |any, stage| stage.share_work(will_branch).map(|shares| shares || any))?;
        Ok(any.then_some(unshared))
    }
}

impl DraftSchedule {
    /// The whole bake of the maps. Only this is held to the limit on ops, so that what a cache
    /// happens to hold cannot decide whether a graph is refused.
    ///
    /// It also tells the workload which colours are constant, which a schedule with cached planes could not see,
    /// and which maps are opaque.
    pub fn whole(workload: &mut Workload, max_ops: usize) -> Result<Self, BakeError> {
        let mut schedule = Self::build(workload, Goal::Maps, None, Some(max_ops))?;
        work_limit::check(workload, &schedule.stages, max_ops)?;
        if !schedule.constant_lanes.is_empty() {
            workload.constant_lanes = schedule.constant_lanes;
            schedule = Self::build(workload, Goal::Maps, None, Some(max_ops))?;
        }
        for (map, &is_opaque) in workload.layout.maps.iter_mut().zip(&schedule.last_pass.opaque) {
            map.is_opaque = is_opaque;
        }
        Ok(schedule)
    }

    pub fn ops(&self) -> usize {
        self.stages.iter().map(Stage::ops).sum()
    }

    /// The schedule that can be run.
    pub fn finished(self) -> Result<Schedule, BakeError> {
        let Self { stages, computed, last_pass, port_ops, constant_lanes } = self;
        let stages = stages.into_iter().map(Stage::finished).collect::<Result<_, _>>()?;
        Ok(Schedule { stages, computed, last_pass, port_ops, constant_lanes })
    }

    fn build(
        workload: &Workload,
        goal: Goal<'_>,
        mut cached: Option<IsCached<'_>>,
        max_ops: Option<usize>,
    ) -> Result<Self, BakeError> {
        let (wanted, kept) = if let Goal::Planes(kept) = goal { (kept, kept) } else { (&workload.reads[..], &[][..]) };
        let mut schedule = Self::default();
        let mut at_hand = Vec::new();
        let mut make = workload.plane_graph.closure(wanted, |position| {
            let is_found = cached.as_mut().is_some_and(|is_cached| is_cached(position));
            at_hand.extend(is_found.then_some(position));
            is_found
        });
        at_hand.into_iter().for_each(|position| make[position] = false);
        let order = order::order(&workload.plane_graph, wanted, &make);
        schedule.computed = order.len();

        let groups = group(workload, &order, cached.is_some(), !matches!(goal, Goal::Planes(_)));
        let mut budget = Budget { limit: max_ops.unwrap_or(usize::MAX), spent: 0 };
        schedule.stages = schedule.write(workload, &groups, kept, (goal, max_ops.is_some()), &mut budget)?;
        Ok(schedule)
    }

    /// A stage for each group, after which the host holds the planes that are `kept`. It also notes the facts of the last
    /// pass, and if it is of the whole bake, those of the ports.
    fn write(
        &mut self,
        workload: &Workload,
        groups: &[Group],
        kept: &[usize],
        (goal, is_whole): (Goal<'_>, bool),
        budget: &mut Budget,
    ) -> Result<Vec<Stage<DraftWork>>, BakeError> {
        let plane_graph = &workload.plane_graph;
        let inputs: Vec<Vec<usize>> = groups.iter().map(|group| group.inputs(workload)).collect();
        let mut last_reader: FxHashMap<usize, usize> = FxHashMap::default();
        for (stage, inputs) in inputs.iter().enumerate() {
            last_reader.extend(inputs.iter().map(|&position| (position, stage)));
        }
        last_reader.extend(kept.iter().map(|&position| (position, usize::MAX)));

        let mut stages = Vec::new();
        for (number, (group, inputs)) in groups.iter().zip(inputs).enumerate() {
            let results: Vec<usize> = group.planes.iter().copied().filter(|at| last_reader.contains_key(at)).collect();
            let releases = inputs.iter().copied().filter(|position| last_reader[position] == number).collect();
            let first = group.planes.first().map(|&position| &plane_graph[position]);
            let work = if let Some(Rounds { body, next, .. }) = first.and_then(PlaneDefinition::rounds) {
                let mut make = vec![false; plane_graph.all().len()];
                body.iter().for_each(|&position| make[position] = true);
                let groups = self::group(workload, &order::order(plane_graph, &[*next], &make), false, false);
                DraftWork::Iteration(self.write(workload, &groups, &[*next], (goal, is_whole), budget)?)
            } else if first.is_some_and(PlaneDefinition::is_made_on_host) {
                DraftWork::Host
            } else {
                let mut writer = Writer::new(workload, &inputs, *budget);
                group.planes.iter().try_for_each(|&position| writer.plane(position))?;
                results.iter().enumerate().for_each(|(result, &position)| writer.export(position, result));
                if group.has_last_pass {
                    self.last_pass = writer.last_pass()?;
                }
                let filtered = std::mem::take(&mut writer.filtered);
                let (program, outputs) = writer.finish();
                budget.spent += program.ops();
                if group.has_last_pass && is_whole {
                    self.count_port_ops(&program, &outputs);
                    self.constant_lanes = constants::find(workload, &self.last_pass, &program, &outputs, &filtered)?;
                }
                DraftWork::Program(self.draft(program, outputs, goal))
            };
            stages.push(Stage { inputs, work, results, releases, numbered: None });
        }
        Ok(stages)
    }

    fn count_port_ops(&mut self, program: &Program, outputs: &FxHashMap<String, Output>) {
        for (number, Port { name, .. }) in self.last_pass.ports.iter().enumerate() {
            let is_port = |name: &str| matches!(outputs[name], Output::Port { port, .. } if port == number);
            self.port_ops.insert(name.clone(), program.ops_for(is_port));
        }
    }

    /// Drops the outputs that `goal` has no use for.
    fn draft(&self, program: Program, outputs: FxHashMap<String, Output>, goal: Goal<'_>) -> Draft {
        let is_wanted = |name: &str| match outputs[name] {
            Output::Plane { .. } => true,
            Output::Port { port, .. } => goal.has_ports() || self.last_pass.ports[port].is_measured,
            Output::Signature | Output::Check(_) => true,
            Output::Part(_) => matches!(goal, Goal::Maps | Goal::MapsAndPorts),
            Output::Unwanted => false,
        };
        Draft { program: keeping(program, is_wanted), outputs }
    }
}

pub(crate) fn verified(program: Program) -> Result<Verified, BakeError> {
    program.verify().map_err(internal)
}

pub(crate) fn internal(error: VerifyError) -> BakeError {
    BakeError::Internal(error.to_string())
}

fn keeping(mut program: Program, is_wanted: impl Fn(&str) -> bool) -> Program {
    drop_outputs(&mut program, is_wanted);
    program.prune();
    program
}

fn drop_outputs(program: &mut Program, is_wanted: impl Fn(&str) -> bool) {
    for pass in &mut program.passes {
        pass.stores.retain(|store| !matches!(&store.target, Target::Output(name) if !is_wanted(name)));
    }
    program.passes.retain(|pass| !pass.stores.is_empty());
}

fn group(workload: &Workload, order: &[usize], each_alone: bool, with_last_pass: bool) -> Vec<Group> {
    let shares_a_program = |position: usize| !each_alone && !workload.plane_graph[position].is_made_on_host();
    let is_loaded = |position: usize| workload.plane_graph[position].texels().is_some();
    let together = |&a: &usize, &b: &usize| {
        (shares_a_program(a) && shares_a_program(b))
            || (is_loaded(a) && is_loaded(b))
            || workload.plane_graph[a].is_drawn_with(&workload.plane_graph[b])
    };
    let mut groups: Vec<Group> =
        order.chunk_by(together).map(|planes| Group { planes: planes.to_vec(), has_last_pass: false }).collect();
    if with_last_pass {
        let last = groups.pop_if(|last| shares_a_program(last.planes[0]));
        groups.push(Group { has_last_pass: true, ..last.unwrap_or_default() });
    }
    groups
}

impl Group {
    /// The planes that it reads and does not make, each once.
    fn inputs(&self, workload: &Workload) -> Vec<usize> {
        let mut seen: FxHashSet<usize> = self.planes.iter().copied().collect();
        let reads = self.planes.iter().flat_map(|&position| &workload.plane_graph[position].reads);
        reads
            .chain(workload.reads.iter().filter(|_| self.has_last_pass))
            .copied()
            .filter(|&read| seen.insert(read))
            .collect()
    }
}
