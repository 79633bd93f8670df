//! What the planner hoists. That the bits stay the same is `matbake-conformance`'s to check.

mod cells;
mod control_flow;
mod tables;

use matbake_ir::build::PassBuilder;
use matbake_ir::{Program, Size, Target, Verified};
use matbake_jit::{Cranelift, Isa, Listing, Rate, Wide, planned_work};

fn program(text: &str) -> Verified {
    format!("matbake-ir 1\npass 300x200\n{text}")
        .parse::<Program>()
        .expect("valid text")
        .verify()
        .expect("a valid program")
}

#[test]
fn each_value_gets_the_slowest_rate_that_its_operands_allow() {
    use Rate::*;
    let steps = [
        ("x = x", Column),
        ("y = y", Row),
        ("four = const u32 4", Constant),
        ("square = imul four four", Constant),
        ("scaled = imul x square", Column),
        ("course = shr y four", Row),
        ("brick = xor scaled course", Band),
        ("mixed = imul brick brick", Band),
        ("grain = iadd mixed y", Texel),
        ("late = iadd brick x", Band),
    ];
    let program = program(&steps.map(|step| step.0).join("\n"));
    assert_eq!(Cranelift::default().rates(&program), [steps.map(|step| step.1)]);
    // Every sixteenth row, which takes in the first of each band of 32.
    assert!(Cranelift::default().explain(&program, Listing::Plan).unwrap().contains("stage 0, on 13 of 200 rows"));
}

#[test]
fn what_does_not_depend_on_a_loop_leaves_it() {
    let program = program(
        "x = x\nround = loop 9\nsum = carry round x\nfixed = imul x x\nmore = iadd sum fixed\ntotal = next sum more",
    );
    assert_eq!(Cranelift::default().rates(&program)[0][3], Rate::Column);
}

/// A long hash of the cell of a turned lattice.
fn turned_cells(side: u32, cells: f32) -> Verified {
    let pass = PassBuilder::new(Size::new(side, side));
    let [u, v] = pass.uv();
    let [column, row] = [u + v, u - v].map(|along| (along * cells).floor().to_int());
    let hash = (0..40).fold(column + row * 57, |hash, _| (hash ^ (hash >> 13)) * 0x9e37_79b9);
    pass.store(Target::Output("out".into()), hash.value());
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

#[test]
fn what_follows_from_a_turned_cell_is_read_from_a_table_if_the_cells_are_few() {
    let multiplies =
        |program: &Verified| Wide::new(Isa::Avx512).explain(program, Listing::Asm).unwrap().matches("vpmulld").count();
    let (coarse, fine) = (turned_cells(512, 8.0), turned_cells(512, 400.0));
    assert!(multiplies(&coarse) == 0 && multiplies(&fine) > 40);
    assert!(planned_work(&coarse)[0] * 4.0 < planned_work(&fine)[0]);
}

fn long_kernel(ops: u32) -> Verified {
    let pass = PassBuilder::new(Size::new(64, 64));
    let mixed = (0..ops / 2).fold(pass.x() + pass.y(), |value, _| value * value + 1);
    pass.store(Target::Output("out".into()), mixed.value());
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

#[test]
fn a_long_kernel_is_split_and_its_loops_reuse_strips() {
    let plan = Cranelift::default().explain(&long_kernel(4000), Listing::Plan).unwrap();
    assert!((13..=22).contains(&plan.matches("    loop ").count()) && plan.contains("with 3 strips"), "{plan}");
}

#[test]
fn the_plan_of_a_wall_of_bricks() {
    let wall = program(
        "x = x
         y = y
         three = const u32 3
         five = const u32 5
         odd = const u32 0x9e3779b1
         course = shr y three
         shift = imul course five
         shifted = iadd x shift
         brick = shr shifted five
         number = xor brick course
         tone = imul number odd
         storey = shr y five
         column = imul x odd
         stain = xor column storey
         grain = imul column y
         weathered = iadd tone stain
         colour = iadd weathered grain
         output colour = colour",
    );
    let listing = format!("{wall}\n{}", Cranelift::default().explain(&wall, Listing::Plan).unwrap());
    insta::assert_snapshot!(listing);
}

#[test]
fn a_parameter_is_read_once_and_slows_only_what_depends_on_it() {
    use Rate::*;
    let steps = [
        ("zero = const u32 0", Constant),
        ("gain = load p0 zero zero", Constant),
        ("x = x", Column),
        ("y = y", Row),
        ("column = from_i32 x", Column),
        ("row = from_i32 y", Row),
        ("across = mul column gain", Band),
        ("down = mul row gain", Texel),
    ];
    let code = steps.map(|step| step.0).join("\n");
    let text = format!("matbake-ir 1\ninput p0 f32 1x1\nparameter 0 within 0.0 1.0 0.0\npass 300x200\n{code}");
    let program = text.parse::<Program>().unwrap().verify().unwrap();
    assert_eq!(Cranelift::default().rates(&program), [steps.map(|step| step.1)]);
}
