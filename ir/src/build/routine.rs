//! Scalar code that an expression of the upper level can call.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::replay::{Loops, Replay};
use super::{BuildError, Float, PassBuilder};
use crate::{Bounds, Input, Inst, Op, PlaneId, Program, Range, Size, Step, Target, Type, Verified, domain};

/// What a builder reads its arguments from, until the routine is finished.
const ARGUMENTS: PlaneId = PlaneId(u32::MAX);

/// A function from floats to floats, in scalar ops.
///
/// It is how an expression gets what the upper level lacks: integers, loops and branches. Write it with a [`PassBuilder`], from
/// [`argument`](PassBuilder::argument)s and reads of planes of floats, and call it with [`Builder::call`](crate::expr::Builder::call).
/// One that uses the texel's column or row, or taps a plane, serves only passes of its builder's size, and
/// [`Term::at`](crate::expr::Term::at) moves only its arguments. Cloning it is cheap.
///
/// ```
/// use matbake_ir::{Size, build::PassBuilder, expr::Builder};
///
/// let pass = PassBuilder::new(Size::new(1, 1));
/// let parity = (pass.argument(0).to_int() & 1).to_float();
/// let routine = pass.routine(&[parity])?;
///
/// let b = Builder::new(1000);
/// let stripes = b.call(&routine, &[b.uv().lane(0) * 8.0])[0];
/// assert_eq!(b.finish(&[stripes])?.routines(), [routine]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Routine {
    /// One pass, whose parameters are the arguments, whose other inputs stand for `planes`, and whose outputs are the results.
    program: Verified,
    planes: Vec<PlaneId>,
}

impl Routine {
    pub(crate) fn new(program: Program, planes: Vec<PlaneId>) -> Result<Self, String> {
        let program = program.verify().map_err(|error| error.to_string())?;
        let Program { inputs, input_bounds, parameters, passes, .. } = program.program();
        let holds_floats = inputs.iter().all(|input| input.ty == Type::F32) && input_bounds.is_empty();
        let gives_floats = program.outputs().iter().all(|output| output.ty == Type::F32);
        let is_one_pass = matches!(&passes[..], [pass] if pass.stores.len() == program.outputs().len());
        let is_unbounded = parameters.iter().all(|bounds| *bounds == any_float());
        let names_its_planes = planes.len() + usize::from(!parameters.is_empty()) == inputs.len();
        if !(holds_floats && gives_floats && is_one_pass && is_unbounded && names_its_planes) {
            return Err("a routine is one pass from any floats to floats, which names each plane that it reads".into());
        }
        Ok(Self { program, planes })
    }

    /// It as a program of one pass. Its parameters are the arguments, its other inputs stand for the [`planes`](Self::planes),
    /// and its outputs are the results.
    pub fn verified(&self) -> &Verified {
        &self.program
    }

    pub(crate) fn program(&self) -> &Program {
        self.program.program()
    }

    /// How many arguments it takes.
    pub fn arguments(&self) -> usize {
        self.program().parameters.len()
    }

    /// How many results it gives.
    pub fn results(&self) -> usize {
        self.program.outputs().len()
    }

    /// The number of its instructions.
    pub fn ops(&self) -> usize {
        self.program().ops()
    }

    /// The planes that it reads.
    pub fn planes(&self) -> &[PlaneId] {
        &self.planes
    }

    /// The same, to be renumbered.
    pub fn planes_mut(&mut self) -> impl Iterator<Item = &mut PlaneId> {
        self.planes.iter_mut()
    }
}

impl PartialEq for Routine {
    fn eq(&self, other: &Self) -> bool {
        self.planes == other.planes && self.program() == other.program()
    }
}

impl Eq for Routine {}

impl Hash for Routine {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.program(), &self.planes).hash(state);
    }
}

fn any_float() -> Bounds {
    Bounds::new(-domain::LARGEST, domain::LARGEST)
}

impl PassBuilder {
    /// The argument with this number, from 0, of the [routine](Self::routine) that is being written.
    pub fn argument(&self, number: u32) -> Float<'_> {
        self.load(ARGUMENTS, [self.int(number), self.int(0)])
    }

    /// The routine that computes `results`, and nothing else. The builder can go on, to write other routines.
    pub fn routine(&self, results: &[Float<'_>]) -> Result<Routine, BuildError> {
        let state = self.0.borrow();
        let mut pass = state.pass.clone();
        let stores = results.iter().enumerate();
        let store = |(number, result): (usize, &Float<'_>)| crate::Store {
            target: Target::Output(number.to_string()),
            value: result.value(),
        };
        pass.stores = stores.map(store).collect();
        pass.drop_dead_code();
        super::invariants::lift(&mut pass);
        let mut program = Program::default();
        pass.move_tables(&state.tables, &mut program.tables, &mut FxHashMap::default());

        let (mut planes, mut places) = (Vec::new(), FxHashMap::default());
        for inst in &pass.insts {
            match (inst.op().plane(), inst.args().first().map(|arg| pass.insts[arg.index()].op())) {
                (Some(ARGUMENTS), Some(Op::Const(_, number))) => {
                    let count = program.parameters.len().max(number.min(Size::MAX_SIDE) as usize + 1);
                    program.parameters.resize(count, any_float());
                }
                (Some(plane), _) if !places.contains_key(&plane) => {
                    places.insert(plane, PlaneId(planes.len() as u32));
                    planes.push(plane);
                }
                _ => {}
            }
        }
        let row = (!program.parameters.is_empty()).then_some(Size::new(program.parameters.len() as u32, 1));
        let sizes = std::iter::repeat_n(pass.size, planes.len()).chain(row);
        program.inputs = sizes.map(|size| Input { size, ty: Type::F32 }).collect();
        program.passes.push(pass);
        program.renumber_planes(|plane| places.get(&plane).copied().unwrap_or(PlaneId(planes.len() as u32)));
        Routine::new(program, planes).map_err(BuildError::IllFormed)
    }

    /// Writes a routine into this pass, and gives its results. An argument that is not given is 0.
    pub(crate) fn call<'b>(&'b self, routine: &Routine, arguments: &[Float<'b>]) -> Result<Vec<Float<'b>>, String> {
        let (program, kernel) = (&routine.program, &routine.program.kernels()[0]);
        if kernel.size != self.size() && kernel.steps.iter().any(|step| matches!(step.op(), Op::X | Op::Y | Op::Tap(_)))
        {
            return Err(format!("a routine for passes of {} is called in one of {}", kernel.size, self.size()));
        }
        self.allow_branches();
        let read = |step: &Step, inst: Inst| match program.parameter_of(kernel, step) {
            Some(number) => arguments.get(number).copied().unwrap_or_else(|| self.float(0.0)).value(),
            None => {
                let inst = inst.with_op(inst.op().map_plane(|place| routine.planes[place.index()]));
                self.0.borrow_mut().read(inst, Range::any(Type::F32))
            }
        };
        let stored = Replay::new(self, program, kernel, &read).stored(Loops::Kept);
        Ok(stored.into_iter().flatten().map(|value| Float::new(self, value)).collect())
    }
}
