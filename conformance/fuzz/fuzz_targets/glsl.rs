//! The GLSL compiler, and the backends on whatever it compiles. The entry is `f`, with a `float` or a `vec2`.

#![no_main]

use matbake_fuzz::run_if_small;
use matbake_glsl::{Compiler, Options, Parser, Unit, Value};
use matbake_ir::build::PassBuilder;
use matbake_ir::{Program, Size, Target};

/// Small limits make real loops of short texts, and keep each run quick.
const OPTIONS: Options =
    Options { max_ops: 20_000, unrolled_ops: 100, unrolled_ops_with_exits: 50, default_rounds: 16 };

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut unit = Unit::default();
    if unit.add(&mut Parser::default(), "fuzz", text).is_ok() {
        (1..=2).for_each(|lanes| compile(&unit, lanes));
    }
});

fn compile(unit: &Unit, lanes: usize) {
    let pass = PassBuilder::new(Size::new(5, 3));
    let mut compiler = Compiler::new(unit, &pass, &(), OPTIONS);
    let Ok(result) = compiler.call("f", &[Value::Floats(pass.uv()[..lanes].to_vec())]) else { return };
    let unfinished = compiler.unfinished().map(|unfinished| unfinished.which);
    for (number, lane) in result.floats().iter().chain(&unfinished).enumerate() {
        pass.store(Target::Output(format!("out{number}")), lane.value());
    }
    drop(compiler);
    let mut program = Program::default();
    pass.allow_branches();
    pass.finish(&mut program);
    run_if_small(&program.verify().expect("what compiles is well formed"));
}
