//! Writes the program of one stage.

use matbake_graph::plan::{CHECKS, Channel, ColorSpace, Filter, Meaning, NODE, PlanePlan};
use matbake_ir::build::{Float, PassBuilder};
use matbake_ir::expr::{BuildError, Expr};
use matbake_ir::flat::OfFlat;
use matbake_ir::{Input, PlaneId, Program, Store, Target, Type, Value};
use rustc_hash::FxHashMap;

use super::Output;
use crate::error::BakeError;
use crate::filters::{self, Passes};
use crate::maps::encode::{Ports, is_opaque};
use crate::maps::postprocess::{self, PostProcessing};
use crate::planning::plane_graph::Method;
use crate::planning::workload::Workload;

/// The ops that a bake may have, and those of its earlier stages.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub limit: usize,
    pub spent: usize,
}

pub(super) struct Writer<'a> {
    workload: &'a Workload,
    budget: Budget,
    passes: Passes,
    /// The lanes of each plane that the program has so far, by position.
    ids: FxHashMap<usize, Vec<PlaneId>>,
    /// Outputs that are to be stored along with a plane.
    exports: FxHashMap<PlaneId, Vec<Target>>,
    inputs: u32,
    /// What each output is, by name.
    outputs: FxHashMap<String, Output>,
    /// The lanes that are flat if the lane that they filter is.
    pub filtered: FxHashMap<PlaneId, OfFlat>,
}

impl<'a> Writer<'a> {
    /// Starts a program that is given the planes at these positions.
    pub fn new(workload: &'a Workload, inputs: &[usize], budget: Budget) -> Self {
        let (mut program, mut ids) = (Program::default(), FxHashMap::default());
        for &position in inputs {
            let definition = &workload.plane_graph[position];
            ids.insert(position, (program.inputs.len() as u32..).take(definition.lanes).map(PlaneId).collect());
            program
                .inputs
                .extend(std::iter::repeat_n(Input { size: definition.size, ty: Type::F32 }, definition.lanes));
        }
        let inputs = program.inputs.len() as u32;
        let (exports, outputs, filtered) = Default::default();
        Self { workload, budget, passes: Passes::new(program, inputs), ids, exports, inputs, outputs, filtered }
    }

    /// Appends the passes of a plane.
    pub fn plane(&mut self, position: usize) -> Result<(), BakeError> {
        let definition = &self.workload.plane_graph[position];
        let lanes = match &definition.method {
            Method::Expr(expr) => {
                let pass = PassBuilder::new(definition.size);
                let mut lanes = self.expand(expr, &definition.reads, &pass)?.concat();
                if let Some(check) = lanes.pop_if(|_| !definition.errors.is_empty()) {
                    self.store_check(check, Some(position));
                }
                let values: Vec<Value> = lanes.into_iter().map(Float::value).collect();
                self.passes.push(pass, &values)
            }
            Method::Filter(filter) => {
                let guide = definition.reads.get(1).map(|guide| self.ids[guide][0]);
                let input = &self.ids[&definition.reads[0]];
                self.passes.wraps = definition.tiling.axes();
                let lanes = filters::apply(&mut self.passes, filter, definition.size, input, guide);
                for (&lane, &input) in lanes.iter().zip(input).filter(|(lane, input)| lane != input) {
                    self.filtered.extend(of_flat(filter, input).map(|rule| (lane, rule)));
                }
                lanes
            }
            _ => {
                return Err(BakeError::Internal("a plane of the host was put in a program".into()));
            }
        };
        if lanes.len() != definition.lanes {
            return Err(BakeError::Internal(format!(
                "plane {position} has {} lanes, not {}",
                lanes.len(),
                definition.lanes
            )));
        }
        self.ids.insert(position, lanes);
        self.room().map(drop)
    }

    /// Hands a plane to the host, as the stage's result number `result`.
    pub fn export(&mut self, position: usize, result: usize) {
        for (lane, id) in self.ids[&position].clone().into_iter().enumerate() {
            // The name has no position in it, so that another graph can use the compiled kernel. Two dots
            // tell it from a word of any map.
            let target = self.output(format!("plane.{result}.{lane}"), Output::Plane { result, lane });
            if id.0 >= self.inputs {
                self.exports.entry(id).or_default().push(target);
            } else {
                // A filter that changes nothing gives back its input, which no pass stores.
                let copy = PassBuilder::new(self.workload.plane_graph[position].size);
                copy.store(target, copy.tap(id, [0, 0]).value());
                self.passes.push(copy, &[]);
            }
        }
    }

    /// Appends the last pass, which stores every port as floats and every map as words.
    pub fn last_pass(&mut self) -> Result<LastPass, BakeError> {
        let workload = self.workload;
        let pass = PassBuilder::new(workload.size).with_wraps(workload.layout.tiling.axes());
        let mut ports = self.ports(&pass)?;
        if let Some(at) = ports.named.iter().position(|(name, _)| name == CHECKS) {
            self.store_check(ports.named.remove(at).1[0], None);
        }
        let (parts, postprocess) = postprocess::parts(&workload.layout, &ports)?;
        for (name, part, value) in parts {
            pass.store(self.output(name, Output::Part(part)), value);
        }
        if let Some(signature) = workload.inspection.as_ref().and_then(|inspection| inspection.signature(&ports)) {
            // No map's name has a dot.
            pass.store(self.output("seams.signature".into(), Output::Signature), signature.value());
        }
        let opaque = workload.layout.maps.iter().map(|map| is_opaque(map, &ports)).collect();
        let mut last_pass = LastPass { postprocess, opaque, ports: Vec::new() };
        for (port, (name, lanes)) in ports.named.into_iter().enumerate() {
            for (lane, value) in lanes.iter().enumerate() {
                pass.store(self.output(format!("{name}.f32.{lane}"), Output::Port { port, lane }), value.value());
            }
            let is_in_doubt = (workload.inspection.as_ref())
                .is_some_and(|inspection| lanes.iter().any(|lane| inspection.may_be_defect(&name, lane.bounds())));
            let is_height = workload.layout.channel(Meaning::Height).is_some_and(|height| height.name == name);
            let is_measured = is_in_doubt || is_height || (workload.layout.is_of_node && name == NODE);
            last_pass.ports.push(Port { name, lanes: lanes.len(), is_measured });
        }
        self.passes.push(pass, &[]);
        self.room().map(|_| last_pass)
    }

    /// The program, and what each of its outputs is.
    pub fn finish(mut self) -> (Program, FxHashMap<String, Output>) {
        let mut program = self.passes.finish();
        for pass in &mut program.passes {
            for Store { target, value } in pass.stores.clone() {
                if let Target::Plane(id) = target {
                    pass.stores
                        .extend(self.exports.remove(&id).into_iter().flatten().map(|target| Store { target, value }));
                }
            }
        }
        (program, self.outputs)
    }

    fn ports<'b>(&self, pass: &'b PassBuilder) -> Result<Ports<'b>, BakeError>
    where
        'a: 'b,
    {
        let (workload, mut ports) =
            (self.workload, Ports { pass, channels: &self.workload.layout.channels, named: Vec::new() });
        for (name, lanes) in workload.ports.iter().zip(self.expand(&workload.expr, &workload.reads, pass)?) {
            match ports.named.last_mut() {
                Some((last, earlier)) if last == name => earlier.extend(lanes),
                _ => ports.named.push((name.clone(), lanes)),
            }
        }
        for constant in &workload.constant_lanes {
            if let Some((_, lanes)) = ports.named.iter_mut().find(|(port, _)| *port == constant.port) {
                lanes[constant.lane] = pass.float(constant.value);
            }
        }
        if workload.layout.reads_normal() {
            self.derive_normal(&mut ports);
        }
        Ok(ports)
    }

    /// Adds the normal of the relief to any that the plan gives, and the height under it for the report.
    fn derive_normal(&self, ports: &mut Ports<'_>) {
        let (Workload { layout, relief, reads, .. }, pass) = (self.workload, ports.pass);
        let is_derived = |normal: &&Channel| relief.is_some() || ports.get(&normal.name).is_none();
        let Some(channel) = layout.channel(Meaning::Normal).filter(is_derived) else { return };
        let is_encoded = channel.space == ColorSpace::Encoded;
        let normal = match *relief {
            Some((place, strength)) => {
                let plane = self.ids[&reads[place]][0];
                if let Some(height) = layout.channel(Meaning::Height).filter(|height| ports.get(&height.name).is_none())
                {
                    ports.named.push((height.name.clone(), vec![pass.tap(plane, [0, 0])]));
                }
                filters::normal(pass, plane, strength)
            }
            None => [0.0, 0.0, 1.0].map(|lane| pass.float(lane)),
        };
        let given = ports.named.iter().position(|(name, _)| *name == channel.name).map(|at| ports.named.remove(at).1);
        let given = given.map(|lanes| [0, 1, 2].map(|at| if is_encoded { lanes[at] * 2.0 - 1.0 } else { lanes[at] }));
        let normal = given.map_or(normal, |given| with_slopes_of(normal, given));
        let lanes = normal.map(|lane| if is_encoded { lane * 0.5 + 0.5 } else { lane });
        ports.named.push((channel.name.clone(), lanes.to_vec()));
    }

    fn expand<'b>(
        &self,
        expr: &Expr,
        reads: &[usize],
        pass: &'b PassBuilder,
    ) -> Result<Vec<Vec<Float<'b>>>, BakeError> {
        let (mut expr, mut wraps) = (expr.clone(), FxHashMap::default());
        for id in expr.planes_mut() {
            let (place, lane) = PlanePlan::of_lane_id(*id);
            // The verifier reports a lane that the plane lacks.
            *id = self.ids[&reads[place]].get(lane).copied().unwrap_or(PlaneId(u32::MAX));
            wraps.insert(*id, self.workload.plane_graph[reads[place]].tiling.axes());
        }
        expr.expand_with(pass, self.room()?, &|id| wraps[&id]).map_err(|error| match error {
            BuildError::TooManyOps { .. } => self.too_many_ops(),
            _ => matbake_graph::refusal(self.workload.layout.outputs_path, &error).into(),
        })
    }

    fn store_check(&mut self, check: Float<'_>, plane: Option<usize>) {
        if check.constant() != Some(0.0) {
            let target = self.output(format!("plane.check.{}", self.outputs.len()), Output::Check(plane));
            check.builder().store(target, check.value());
        }
    }

    fn output(&mut self, name: String, output: Output) -> Target {
        self.outputs.insert(name.clone(), output);
        Target::Output(name)
    }

    /// The ops that may still be added.
    fn room(&self) -> Result<usize, BakeError> {
        self.budget.limit.checked_sub(self.budget.spent + self.passes.ops()).ok_or_else(|| self.too_many_ops())
    }

    fn too_many_ops(&self) -> BakeError {
        let path = self.workload.layout.outputs_path;
        matbake_graph::refusal(path, &BuildError::TooManyOps { limit: self.budget.limit }).into()
    }
}

/// The normal of the sum of two surfaces, which is what adding their heights would give.
fn with_slopes_of<'b>([x, y, z]: [Float<'b>; 3], [u, v, w]: [Float<'b>; 3]) -> [Float<'b>; 3] {
    let [x, y, z] = [x * w + u * z, y * w + v * z, z * w];
    let length = (x * x + y * y + z * z).sqrt();
    [x, y, z].map(|lane| lane / length)
}

fn of_flat(filter: &Filter, input: PlaneId) -> Option<OfFlat> {
    match filter {
        Filter::Gaussian { .. }
        | Filter::Directional { .. }
        | Filter::Slope { .. }
        | Filter::Erode { .. }
        | Filter::Dilate { .. } => Some(OfFlat::Same(input)),
        Filter::Detail { .. } => Some(OfFlat::Zero(input)),
        _ => None,
    }
}

/// What the last pass can give.
#[derive(Clone, Debug, Default)]
pub(crate) struct LastPass {
    pub postprocess: PostProcessing,
    /// For each map, whether its alpha is known to be 1 everywhere.
    pub opaque: Vec<bool>,
    pub ports: Vec<Port>,
}

#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub name: String,
    pub lanes: usize,
    /// Whether its least and greatest values are wanted. Range analysis spares most that stay in range.
    pub is_measured: bool,
}
