//! What the conformance suite cannot show: the calling conventions, and the edges of one shortcut.
#![allow(unsafe_code)]

use std::arch::asm;
use std::io::Write;

use matbake_ir::build::PassBuilder;
use matbake_ir::domain::FLUSH_BELOW;
use matbake_ir::{Alu, Backend, Input, Op, Parallelism, Pass, PlaneId, Program, Size, Store, Target, Type, Verified};

use super::*;
use crate::code::{Call, Code};

const MARK: u64 = 0x0123_4567_89ab_cdef;
const STACK_WORDS: usize = 2048;

/// The instruction sets that this processor has. It names those that it skips.
fn supported() -> impl Iterator<Item = Isa> {
    [Isa::Avx2, Isa::Avx512].into_iter().filter(|isa| {
        if !isa.is_supported() {
            // The test harness would swallow `eprintln!`.
            writeln!(std::io::stderr(), "skipping {isa:?} tests: this processor cannot run them").ok();
        }
        isa.is_supported()
    })
}

/// One of the program's loops, in which so many carried values are alive at once.
fn crowded(values: usize) -> Verified {
    let pass = PassBuilder::new(Size::new(64, 256));
    let first: Vec<_> = (0..values as u32).map(|at| (pass.x() * pass.y() + at).to_float()).collect();
    let last = pass.repeat(2, &first, |_, carried| carried.iter().rev().map(|value| value.sqrt()).collect());
    let sum = last.into_iter().reduce(|sum, value| sum + value).expect("there are values");
    pass.store(Target::Output("sum".into()), sum.value());
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

/// Calls a function with marks in the registers and on a stack of its own. Returns `rbx`, `rbp`,
/// `r12` to `r15`, `rsi`, `rdi` and the low words of `xmm6` to `xmm15`, and how many bytes of stack it wrote.
fn call_marked(address: *const u8, call: &mut Call, convention: Convention) -> ([u64; 18], usize) {
    let (mut stack, mut after) = (vec![MARK; STACK_WORDS], [0; 18]);
    let argument = std::ptr::from_mut(call) as u64;
    // SAFETY: `address` is a loaded loop and `call` has all that it reads and writes. The stack
    // pointer, `rbx` and `rbp` are restored, and every other register is declared clobbered.
    unsafe {
        asm!(
            "push rbx", "push rbp", "mov [r8], rsp", "mov [r8 + 8], r9", "mov rsp, r8",
            ".irp register, rbx, rbp, r12, r13, r14, r15, rsi", "mov \\register, rdx", ".endr",
            ".irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15", "movq xmm\\number, rdx", ".endr",
            "sub rsp, 32", "call rax", "add rsp, 32",
            "mov rax, [rsp + 8]",
            ".irp register, rbx, rbp, r12, r13, r14, r15, rsi, rdi", "mov [rax], \\register", "add rax, 8", ".endr",
            ".irp number, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15", "movq [rax], xmm\\number", "add rax, 8", ".endr",
            "mov rsp, [rsp]", "pop rbp", "pop rbx",
            in("rax") address, in("rdx") MARK, in("r8") stack.as_mut_ptr().add(STACK_WORDS - 2), in("r9") after.as_mut_ptr(),
            in("rcx") if convention == Convention::Windows { argument } else { MARK },
            in("rdi") if convention == Convention::Windows { MARK } else { argument },
            out("r12") _, out("r13") _, out("r14") _, out("r15") _, clobber_abi("sysv64"),
        );
    }
    (after, 8 * (STACK_WORDS - stack.iter().position(|&word| word != MARK).expect("the call wrote to the stack")))
}

#[test]
fn a_crowded_loop_keeps_the_callers_registers_and_a_small_frame() {
    for wide in supported().flat_map(|isa| [Wide::new(isa), Wide::new(isa).with_foreign_convention()]) {
        let plan = LoopPlan::new(&crowded(300), 0, wide.tuning);
        let body = plan.loops.iter().max_by_key(|body| body.values.len()).unwrap();
        let function = wide.function(&plan, body).unwrap();
        assert!(4 * function.spill_words > 2 * 4096, "it spills more than any guard page holds");

        let mut scratch = vec![0; plan.strips * plan.stride() + function.spill_words];
        let (strips, spills) = scratch.split_at_mut(plan.strips * plan.stride());
        let mut call = Call {
            strips: strips.as_mut_ptr(),
            spills: spills.as_mut_ptr(),
            columns: plan.columns(0).as_ptr(),
            row: plan.row(0).as_ptr(),
            constants: function.constants.as_ptr().cast(),
            sources: std::ptr::null(),
            records: std::ptr::null(),
            left: 0,
            right: plan.tile,
            y: 0,
            rounds: [0; Op::MAX_NESTING],
            has_run: 0,
        };
        let code = Code::load(std::slice::from_ref(&function), wide.convention).unwrap();
        let (registers, stack_bytes) = call_marked(code.address(0), &mut call, wide.convention);
        let kept = if wide.convention == Convention::Windows { 18 } else { 6 };
        assert_eq!(registers[..kept], [MARK; 18][..kept], "{wide:?}");
        assert!(stack_bytes < 512, "{wide:?} wrote {stack_bytes} bytes of stack");
    }
}

#[test]
fn a_product_with_a_constant_is_flushed_from_exactly_the_right_operand() {
    let factors = (0..300).map(|number| (1.0 + number as f32 / 299.0) * 2f32.powi(number % 41 - 20));
    let factors: Vec<f32> = factors.flat_map(|factor| [factor, -factor]).collect();
    let (mut program, size) = (Program::default(), Size::new(16, 2 * factors.len() as u32));
    program.inputs.push(Input { size, ty: Type::F32 });
    let (mut pass, mut operands, mut cases) = (Pass::new(Size::new(16, 1)), Vec::new(), Vec::new());
    let x = pass.push(Op::X, &[]);
    for (row, (factor, alu)) in (0..).zip(factors.iter().flat_map(|&factor| [(factor, Alu::Mul), (factor, Alu::Div)])) {
        let edge = if alu == Alu::Mul { FLUSH_BELOW / factor } else { FLUSH_BELOW * factor };
        // Members of the domain on both sides of the edge.
        let step = (edge.abs().next_up() - edge.abs()).max(2f32.powi(-123));
        operands.extend((-8..8).map(|steps| (((edge / step).round() + steps as f32) * step).to_bits()));
        let [row, constant] = [Op::int(row), Op::float(factor)].map(|op| pass.push(op, &[]));
        let operand = pass.push(Op::Load(PlaneId(0)), &[x, row]);
        let value = pass.push(Op::Alu(alu), &[operand, constant]);
        pass.stores.push(Store { target: Target::Output(value.to_string()), value });
        cases.push((alu, factor));
    }
    program.passes.push(pass);
    let program = program.verify().unwrap();

    for isa in supported() {
        let found = Wide::new(isa).evaluate_on(&program, &[&operands], Parallelism::Inline).unwrap();
        for ((found, operands), (alu, factor)) in found.iter().zip(operands.chunks(16)).zip(&cases) {
            let expected: Vec<u32> =
                operands.iter().map(|&a| alu.eval(alu.guards(), [a, factor.to_bits(), 0])).collect();
            assert!(expected.contains(&0) && expected.iter().any(|&bits| bits != 0));
            assert_eq!(*found, expected, "{isa:?}: {alu:?} {factor}");
        }
    }
}
