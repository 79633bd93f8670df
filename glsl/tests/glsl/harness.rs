//! Compiles a function `f`, and runs it in each of the ways that must agree.

use matbake_glsl::{Compiler, Error, Options, Parser, Unit, Value};
use matbake_interp::Interpreter;
use matbake_ir::build::PassBuilder;
use matbake_ir::{Backend, Input, Parallelism, PlaneId, Program, Size, Target, Type, Verified};

/// The type of `f`'s arguments and results.
pub trait Number: Copy + std::fmt::Debug + PartialEq {
    const TYPE: Type;
    fn bits(self) -> u32;
    fn of(bits: u32) -> Self;
}

impl Number for f32 {
    const TYPE: Type = Type::F32;
    fn bits(self) -> u32 {
        self.to_bits()
    }
    fn of(bits: u32) -> Self {
        Self::from_bits(bits)
    }
}

impl Number for i32 {
    const TYPE: Type = Type::U32;
    fn bits(self) -> u32 {
        self as u32
    }
    fn of(bits: u32) -> Self {
        bits as i32
    }
}

pub fn never_unrolling() -> Options {
    Options { unrolled_ops: 0, unrolled_ops_with_exits: 0, ..Options::default() }
}

pub fn unit(source: &str) -> Result<Unit, Error> {
    let mut unit = Unit::default();
    unit.add(&mut Parser::default(), "test", source)?;
    Ok(unit)
}

pub fn lanes(value: &Value<'_>) -> Vec<matbake_ir::Value> {
    match value {
        Value::Ints(ints) => ints.iter().map(|int| int.value()).collect(),
        other => other.floats().iter().map(|float| float.value()).collect(),
    }
}

/// A program that stores these values, and whose inputs have the pass's size.
pub fn finish(pass: PassBuilder, lanes: &[matbake_ir::Value], inputs: &[Type]) -> Verified {
    lanes.iter().enumerate().for_each(|(at, &lane)| pass.store(Target::Output(at.to_string()), lane));
    let mut program = Program::default();
    program.inputs = inputs.iter().map(|&ty| Input { size: pass.size(), ty }).collect();
    pass.allow_branches();
    pass.finish(&mut program);
    program.verify().expect("the program is valid")
}

pub fn evaluate(program: &Verified, inputs: &[Vec<u32>]) -> Vec<Vec<u32>> {
    let inputs = Vec::from_iter(inputs.iter().map(Vec::as_slice));
    Interpreter.evaluate_on(program, &inputs, Parallelism::Inline).expect("it runs")
}

/// `f` of `N` arguments of which nothing is known. If a loop has no proved bound, the last output says where it was cut short.
pub fn compile<T: Number, const N: usize>(
    unit: &Unit,
    width: usize,
    options: Options,
) -> Result<(Verified, bool), Error> {
    let pass = PassBuilder::new(Size::new(width as u32, 1));
    let argument = |at: usize| match T::TYPE {
        Type::F32 => Value::Floats(vec![pass.tap(PlaneId(at as u32), [0, 0])]),
        _ => Value::Ints(vec![pass.tap_int(PlaneId(at as u32), [0, 0])]),
    };
    let mut compiler = Compiler::new(unit, &pass, &(), options);
    let mut results = lanes(&compiler.call("f", &Vec::from_iter((0..N).map(argument)))?);
    let unfinished = compiler.unfinished().map(|unfinished| unfinished.which.value());
    results.extend(unfinished);
    drop(compiler);
    Ok((finish(pass, &results, &[T::TYPE; N]), unfinished.is_some()))
}

/// The results for each case, from the interpreter.
pub fn interpreted<T: Number, const N: usize>(unit: &Unit, cases: &[[T; N]], options: Options) -> Vec<Vec<T>> {
    let (program, may_be_cut) = compile::<T, N>(unit, cases.len(), options).unwrap_or_else(|error| panic!("{error}"));
    let inputs = Vec::from_iter((0..N).map(|at| cases.iter().map(|case| case[at].bits()).collect()));
    let mut outputs = evaluate(&program, &inputs);
    if may_be_cut {
        assert!(outputs.pop().expect("there is an output").iter().all(|&which| which == 0), "a loop was cut short");
    }
    (0..cases.len()).map(|at| outputs.iter().map(|output| T::of(output[at])).collect()).collect()
}

/// The results for one case, from the compiler alone.
pub fn folded<T: Number, const N: usize>(unit: &Unit, case: [T; N]) -> Vec<T> {
    let pass = PassBuilder::new(Size::new(1, 1));
    let arguments = case.map(|number| match T::TYPE {
        Type::F32 => Value::Floats(vec![pass.float(f32::from_bits(number.bits()))]),
        _ => Value::Ints(vec![pass.int(number.bits())]),
    });
    let result = Compiler::new(unit, &pass, &(), Options::default()).call("f", &arguments);
    let constant = |lane| match pass.definition(lane).op() {
        matbake_ir::Op::Const(_, bits) => T::of(bits),
        op => panic!("{op:?} was not folded"),
    };
    lanes(&result.unwrap_or_else(|error| panic!("{error}"))).into_iter().map(constant).collect()
}

/// The results for each case, which must be the same folded, unrolled and with real loops.
pub fn results<T: Number, const N: usize>(source: &str, cases: &[[T; N]]) -> Vec<Vec<T>> {
    let unit = unit(source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let expected = Vec::from_iter(cases.iter().map(|&case| folded(&unit, case)));
    let has_loops = ["for", "while"].iter().any(|word| source.contains(word));
    for options in [Options::default()].into_iter().chain(has_loops.then(never_unrolling)) {
        for ((found, expected), case) in interpreted(&unit, cases, options).iter().zip(&expected).zip(cases) {
            assert_eq!(found, expected, "run and folded differ at {case:?} with {options:?}\n{source}");
        }
    }
    expected
}

pub fn check<T: Number, const N: usize, const M: usize>(
    source: &str,
    cases: &[[T; N]],
    formula: impl Fn([T; N]) -> [T; M],
) {
    for (found, &case) in results(source, cases).iter().zip(cases) {
        assert_eq!(found[..], formula(case), "at {case:?}\n{source}");
    }
}

/// The error from compiling `f(float)`.
pub fn error(source: &str) -> Error {
    let result = unit(source).and_then(|unit| compile::<f32, 1>(&unit, 1, Options::default()));
    result.err().unwrap_or_else(|| panic!("this compiles:\n{source}"))
}

pub fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b])).collect()
}

pub fn on_a_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(work)
        .expect("a thread starts")
        .join()
        .expect("the work ends");
}
