//! Sharing work between passes, and folding flat planes, change no bit.

use matbake_conformance::{random_program, with_inputs};
use matbake_graph::Graph;
use matbake_interp::Interpreter;
use matbake_ir::flat::folded;
use matbake_ir::share::{Limits, shared, shared_before_branching};
use matbake_ir::{Backend, Inst, Op, Parallelism, Pass, PlaneId, Store, Target, Type, Value, Verified};

use crate::materials::CASES;

fn outputs(program: &Verified) -> Vec<(String, Vec<u32>)> {
    let texels = with_inputs(program, |inputs| Interpreter.evaluate_on(program, inputs, Parallelism::Inline));
    program.outputs().iter().map(|output| output.name.clone()).zip(texels.unwrap()).collect()
}

fn most_texels_alive(program: &Verified) -> usize {
    let alive = |pass| program.planes_alive(pass).map(|plane| plane.size.texels()).sum();
    (0..program.kernels().len()).map(alive).max().unwrap_or(0)
}

/// Whether anything was shared, at prices low enough for small programs.
fn check_shared(program: &Verified, case: usize) -> bool {
    let extra_planes = [1, 3, 100][case % 3];
    let limits = Limits { plane_ops: [0, 1, 2, 8][case % 4], least_texels: 0, extra_planes, ..Limits::default() };
    let share = if case.is_multiple_of(5) { shared_before_branching } else { shared };
    let Some(shared) = share(program, limits).unwrap() else { return false };
    assert!(outputs(&shared.with_branches().unwrap()) == outputs(program), "case {case}, with branches:\n{shared}");
    assert!(outputs(&shared) == outputs(program), "case {case}:\n{program}\nbecame\n{shared}");
    assert_eq!(shared.kernels().len(), program.kernels().len(), "case {case}");
    let largest = program.kernels().iter().map(|kernel| kernel.size.texels()).max().unwrap();
    assert!(most_texels_alive(&shared) <= most_texels_alive(program) + extra_planes as usize * largest, "case {case}");
    true
}

#[test]
fn materials_keep_their_bits() {
    let mut changed = 0;
    for (number, case) in CASES[..600].iter().enumerate() {
        let programs = matbake_bake::programs(&Graph::from(case.build().unwrap()), &case.options).unwrap();
        changed += programs.iter().filter(|program| check_shared(program, number)).count();
    }
    assert!(changed >= 60, "{changed}");
}

/// The program, with its last pass run several times over. Each time it stores other values, and a
/// few of its ops give way to reads of the planes that the earlier times stored.
fn echoed(program: &Verified, rng: &mut fastrand::Rng) -> Verified {
    let (kernel, mut echoed) = (program.kernels().last().unwrap(), program.program().clone());
    let (mut planes, first_plane) = (Vec::<Type>::new(), program.planes().len());
    let is_open = |&at: &usize| kernel.loop_at(at).is_none() && kernel.steps[at].ty != Type::Mask;
    let open: Vec<usize> = (0..kernel.steps.len()).filter(is_open).collect();
    for echo in 0..rng.usize(2..5) {
        let mut pass = Pass::new(kernel.size);
        let zero = pass.push(Op::int(0), &[]);
        pass.insts.extend(kernel.steps.iter().map(|step| step.inst.map_args(|arg| Value(arg.0 + 1))));
        for (number, &ty) in planes.iter().enumerate() {
            let at = open[rng.usize(..open.len())];
            if kernel.steps[at].ty == ty && !kernel.steps[at].uniform {
                pass.insts[at + 1] = Inst::new(Op::Tap(PlaneId((first_plane + number) as u32)), &[zero; 2]);
            }
        }
        for number in 0..rng.usize(1..4) {
            let at = open[rng.usize(open.len() / 2..open.len())];
            let plane = Target::Plane(PlaneId((first_plane + planes.len()) as u32));
            let targets = [plane, Target::Output(format!("echo{echo}.{number}"))];
            pass.stores.extend(targets.map(|target| Store { target, value: Value(at as u32 + 1) }));
            planes.push(kernel.steps[at].ty);
        }
        echoed.passes.push(pass);
    }
    echoed.prune();
    echoed.verify().unwrap()
}

#[test]
fn programs_keep_their_bits() {
    let mut rng = fastrand::Rng::with_seed(11);
    let changed = (0..1000).filter(|&case| check_shared(&echoed(&random_program(11, case as u64), &mut rng), case));
    let changed = changed.count();
    assert!(changed >= 200, "{changed}");
}

#[test]
fn programs_with_flat_planes_keep_their_bits() {
    let mut folds = 0;
    for case in 0..1000 {
        let original = random_program(12, case);
        let mut program = original.program().clone();
        let first = &mut program.passes[0];
        for at in 0..first.stores.len() {
            let is_float = original.kernels()[0].step(first.stores[at].value).ty == Type::F32;
            let constant = if is_float { Op::float(case as f32 * 0.003 - 1.0) } else { Op::int(case as u32) };
            first.stores[at].value = first.push(constant, &[]);
        }
        program.prune();
        let program = program.verify().unwrap();
        let folded = folded(program.clone()).unwrap();
        assert!(outputs(&folded) == outputs(&program), "case {case}:\n{program}\nbecame\n{folded}");
        folds += usize::from(folded.planes().len() < program.planes().len());
    }
    assert!(folds >= 100, "{folds}");
}
