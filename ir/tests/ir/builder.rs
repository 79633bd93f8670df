//! What the two builders fold, share and drop.

use glam::{Vec3, vec2, vec3};
use matbake_ir::build::PassBuilder;
use matbake_ir::expr::{BuildError, Builder, Prim, Shape, Term};
use matbake_ir::{Guards, Program, Size, Target, Verified};

fn builder() -> Builder {
    Builder::new(10_000)
}

fn expanded(root: Term<'_>) -> Verified {
    let pass = PassBuilder::new(Size::new(64, 64));
    let lanes = root.builder().finish(&[root]).expect("a valid term").expand(&pass, 10_000).expect("few ops");
    pass.store(Target::Output("out".into()), lanes[0][0].value());
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().expect("a valid program")
}

fn guards(program: &Verified) -> Vec<String> {
    let guarded = program.kernels()[0].steps.iter().filter(|step| step.guards != Guards::NONE);
    guarded.map(|step| format!("{}: {}", step.op().name(), step.guards)).collect()
}

#[test]
fn constants_fold_in_every_shape() {
    let b = builder();
    assert_eq!((b.term(vec3(1.0, 2.0, 3.0)) * 2.0 + vec3(0.5, 0.0, 0.0)).constant(), Some(vec3(2.5, 4.0, 6.0)));
    assert_eq!(b.term(vec2(3.0, 4.0)).normalize().constant(), Some(vec3(0.6, 0.8, 0.0)));
    assert_eq!(b.term(Vec3::ZERO).normalize().constant(), Some(Vec3::ZERO));
    assert_eq!(b.term(vec3(1.0, 2.0, 2.0)).length(), b.term(3.0));
    assert_eq!(b.term(vec2(1.0, 2.0)).lane(2), b.term(0.0));
    assert_eq!(b.term(1.0) / 0.0, b.term(0.0));
    assert_eq!(b.term(f32::INFINITY), b.term(2f32.powi(60)));
    assert_eq!(b.term(0.75).smoothstep(1.0, 0.0), b.term(0.15625));
    assert_eq!(b.term(0.5).smoothstep(0.5, 0.5), b.term(1.0));
    assert_eq!(b.term(0.5).clamp(1.0, 0.0), b.term(0.0));
    assert_eq!(b.term(-1e-20).fract(), b.term(1f32.next_down()));
}

#[test]
fn only_exact_identities_apply() {
    let b = builder();
    let (uv, u) = (b.uv(), b.uv().lane(0));
    assert_eq!(u + 0.0, u);
    assert_eq!(uv * 0.0, b.term(vec2(0.0, 0.0)));
    assert_eq!(u.sin() - u.sin(), b.term(0.0));
    assert_eq!(u.select(uv, uv), uv);
    assert_eq!(b.vec3(1.0, u, 2.0).lane(1), u);
    assert_eq!((u + Vec3::ZERO).shape(), Shape::Vec3);
    assert_ne!(u * 1.0, u);
    assert_ne!((u + 1.0) - 1.0, u);
}

#[test]
fn repeats_are_shared_and_dead_code_is_dropped() {
    let b = builder();
    let _unused = b.uv().lookup(b.table([1.0, 2.0])).sqrt();
    let expr = b.finish(&[b.uv().floor() + b.uv().floor()]).unwrap();
    assert_eq!(expr.to_string(), "matbake-expr 1\nv0 = uv\nv1 = floor v0\nv2 = add v1 v1\nroot v2\n");
}

#[test]
fn re_emitting_copies_only_what_follows_the_coordinate() {
    let b = builder();
    let (fixed, moved) = (b.texel().lane(0).sqrt(), b.uv() * 2.0);
    assert_eq!((b.uv().length() + fixed).at(moved), moved.length() + fixed);
    assert_eq!(fixed.at(moved), fixed);
    assert_eq!(b.uv().length().at(vec2(3.0, 4.0)), b.term(5.0));
}

#[test]
fn a_chain_of_any_length_can_be_re_emitted() {
    let b = Builder::new(1_000_000);
    let chain = (0..100_000).fold(b.uv().lane(0), |term, _| term.sqrt());
    assert_eq!(b.finish(&[chain.at(b.uv() * 0.5)]).unwrap().ops(), 100_004);
}

#[test]
fn mistakes_and_spent_budgets_are_errors() {
    let b = builder();
    let _ = b.uv() + vec3(1.0, 2.0, 3.0);
    assert_eq!(b.check().unwrap_err().to_string(), "`add` cannot take [Vec2, Vec3]");

    let (b, other) = (builder(), builder());
    let _ = b.uv() + other.uv().sin().cos();
    assert_eq!(b.check().unwrap_err().to_string(), "a term belongs to another builder");

    let b = builder();
    let _ = b.apply(Prim::Mix, [b.uv()]);
    assert!(b.check().is_err());

    let b = builder();
    let doubled = (0..60).fold(b.uv().length(), |term, _| term.at(b.uv() * 0.5) + term.at(b.uv() + 0.5));
    assert_eq!(b.finish(&[doubled]), Err(BuildError::TooManyOps { limit: 10_000 }));
}

#[test]
fn idle_guards_are_removed_and_needed_ones_stay() {
    let b = builder();
    let [u, v] = [0, 1].map(|lane| b.uv().lane(lane));
    assert_eq!(guards(&expanded((u * v + 1.0).sqrt() / (v + 2.0))), [""; 0]);
    assert_eq!(guards(&expanded((u * 9.0).sin_turns())), [""; 0]);
    assert_eq!(guards(&expanded((u - v).sqrt())), ["sqrt: operand"]);
    assert_eq!(guards(&expanded(u / (u - v))), ["div: operand"]);
    assert_eq!(guards(&expanded((u * 1e-20) * (v * 1e-20))), [""; 0], "the product is always 0");
    assert_eq!(guards(&expanded((u * 1e-14) * (v * 1e-14))), ["mul: flush"]);
    assert_eq!(guards(&expanded((u * 1e-14) * (v * 1e-14) + (u + 1.0))), [""; 0], "the sum absorbs it");
    assert_eq!(guards(&expanded((u * 1e10) * (v * 1e10))), ["mul: clamp"]);
}

#[test]
fn a_condition_becomes_one_comparison() {
    let b = builder();
    let [u, v] = [0, 1].map(|lane| b.uv().lane(lane));
    let text = expanded(u.at_least(v).select(u, v)).to_string();
    assert_eq!([" le ", " lt ", " select ", " not "].map(|op| text.matches(op).count()), [1, 0, 1, 0], "{text}");
}
