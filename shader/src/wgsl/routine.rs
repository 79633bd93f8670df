//! Prints a [`Routine`] as a WGSL function from an array of floats to another. Its loops stay loops.
//!
//! As in the rest of a live shader, the arithmetic is the device's own. Only the guards that keep a result defined are written.

use std::ops::Range;

use matbake_gpu::hex_float;
use matbake_ir::build::Routine;
use matbake_ir::domain::{GREATEST_I32, LARGEST, LEAST_I32};
use matbake_ir::{Alu, Kernel, LoopSpan, Op, Step, Type, Value};

use crate::partition::of_channel_id;

/// The function of this name, after its tables. The routine's planes are channels of images.
pub(super) fn print(name: &str, routine: &Routine) -> String {
    let (program, mut text) = (routine.verified(), String::new());
    for (number, table) in program.tables().iter().enumerate() {
        let (ty, length) = (type_name(table.ty), table.entries.len());
        let entries = Vec::from_iter(table.entries.iter().map(|&bits| literal(table.ty, bits))).join(", ");
        text += &format!("var<private> {name}_t{number} = array<{ty}, {length}>({entries});\n");
    }
    let kernel = &program.kernels()[0];
    let [takes, gives] = [routine.arguments().max(1), routine.results()].map(|count| format!("array<f32, {count}>"));
    text += &format!("fn {name}(arguments: {takes}) -> {gives} {{\n");
    let mut printer = Printer { name, routine, kernel, text, depth: 1 };
    printer.steps(0..kernel.steps.len(), &kernel.loops);
    let results = Vec::from_iter(kernel.stores.iter().map(|store| store.value.to_string())).join(", ");
    printer.text + &format!("    return {gives}({results});\n}}\n")
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "f32",
        Type::U32 => "u32",
        Type::Mask => "bool",
    }
}

fn literal(ty: Type, bits: u32) -> String {
    match ty {
        Type::F32 => hex_float(bits),
        Type::U32 => format!("{bits}u"),
        Type::Mask => (bits != 0).to_string(),
    }
}

struct Printer<'a> {
    name: &'a str,
    routine: &'a Routine,
    kernel: &'a Kernel,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    fn steps(&mut self, steps: Range<usize>, loops: &[LoopSpan]) {
        let mut done = steps.start;
        for span in loops {
            (done..span.counter.index()).for_each(|at| self.step(at));
            self.repeat(span);
            done = span.nexts.end;
        }
        (done..steps.end).for_each(|at| self.step(at));
    }

    /// Each carry is a variable, which has the name of its next. A round works on copies, so the updates cannot see each other.
    fn repeat(&mut self, span: &LoopSpan) {
        let (kernel, counter) = (self.kernel, span.counter);
        let carries = || span.carries.clone().zip(span.nexts.clone());
        let second_operand = |at: usize| kernel.steps[at].args()[1];
        carries().for_each(|(carry, next)| self.line(&format!("var v{next} = {};", second_operand(carry))));
        self.line(&format!("for (var {counter} = 0u; {counter} < {}u; {counter}++) {{", span.rounds));
        self.depth += 1;
        carries().for_each(|(carry, next)| self.line(&format!("let v{carry} = v{next};")));
        span.active.into_iter().for_each(|active| self.line(&format!("if !{active} {{ break; }}")));
        self.steps(span.body.clone(), &span.inner);
        span.nexts.clone().for_each(|next| self.line(&format!("v{next} = {};", second_operand(next))));
        self.depth -= 1;
        self.line("}");
    }

    fn step(&mut self, at: usize) {
        let (step, program) = (&self.kernel.steps[at], self.routine.verified());
        let value = match (step.op(), step.args()) {
            _ if let Some(number) = program.parameter_of(self.kernel, step) => format!("arguments[{number}]"),
            (Op::Const(ty, bits), _) => literal(ty, bits),
            (Op::Alu(alu), _) => arithmetic(alu, step),
            (Op::Lookup(table), [index]) => {
                format!("{}_{table}[min({index}, {}u)]", self.name, program.tables()[table.index()].entries.len() - 1)
            }
            (Op::Load(plane), [x, y]) => {
                let (image, channel) = of_channel_id(self.routine.planes()[plane.index()]);
                let texture = format!("ashlar_texture_{image}");
                format!("textureLoad({texture}, min(vec2({x}, {y}), textureDimensions({texture}) - 1u), 0)[{channel}]")
            }
            (op, _) => unreachable!("`is_printable` allows no `{}` here", op.name()),
        };
        self.line(&format!("let {} = {value};", Value(at as u32)));
    }
}

/// Whether it does without the texel's column and row, which a fragment lacks.
pub(super) fn is_printable(routine: &Routine) -> bool {
    routine.verified().kernels()[0].steps.iter().all(|step| !matches!(step.op(), Op::X | Op::Y | Op::Tap(_)))
}

fn arithmetic(alu: Alu, step: &Step) -> String {
    let [a, b, c] = [0, 1, 2].map(|at| step.args().get(at).map(Value::to_string).unwrap_or_default());
    let limited = |x: String, least: f32, greatest: f32| {
        format!("clamp({x}, {}, {})", hex_float(least.to_bits()), hex_float(greatest.to_bits()))
    };
    let infix = |operator: &str| format!("{a} {operator} {b}");
    match alu {
        Alu::Add | Alu::IAdd => infix("+"),
        Alu::Sub | Alu::ISub => infix("-"),
        Alu::Mul | Alu::IMul => infix("*"),
        Alu::Div => {
            let quotient = if step.guards.clamp { limited(infix("/"), -LARGEST, LARGEST) } else { infix("/") };
            if step.guards.operand { format!("select({quotient}, 0.0f, {b} == 0.0f)") } else { quotient }
        }
        Alu::Sqrt if step.guards.operand => format!("sqrt(max({a}, 0.0f))"),
        Alu::Sqrt | Alu::Floor | Alu::Abs => format!("{}({a})", alu.name()),
        Alu::Neg => format!("-{a}"),
        Alu::Not => format!("!{a}"),
        Alu::Min | Alu::UMin => format!("min({a}, {b})"),
        Alu::Max => format!("max({a}, {b})"),
        Alu::Lt | Alu::ULt => infix("<"),
        Alu::Le => infix("<="),
        Alu::Eq | Alu::IEq => infix("=="),
        Alu::Select | Alu::ISelect => format!("select({c}, {b}, {a})"),
        Alu::And | Alu::Both => infix("&"),
        Alu::Or | Alu::Either => infix("|"),
        Alu::Xor => infix("^"),
        Alu::Shl => infix("<<"),
        Alu::Shr => infix(">>"),
        Alu::ToI32 if step.guards.operand => format!("bitcast<u32>(i32({}))", limited(a, LEAST_I32, GREATEST_I32)),
        Alu::ToI32 => format!("bitcast<u32>(i32({a}))"),
        Alu::FromI32 => format!("f32(bitcast<i32>({a}))"),
        Alu::FromU32 => format!("f32({a})"),
        Alu::Bits => format!("select(bitcast<u32>({a}), 0u, {a} == 0.0f)"),
        Alu::FromBits if step.guards.operand => {
            format!("bitcast<f32>(min({a} & 0x7fffffffu, {}u) | ({a} & 0x80000000u))", LARGEST.to_bits())
        }
        Alu::FromBits => format!("bitcast<f32>({a})"),
    }
}
