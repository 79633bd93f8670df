//! Probes of single ops, and of the short formulas that compilers like to rewrite.

use fastrand::Rng;
use matbake_ir::{Alu, Op, Pass, Size, Table, TableId, Type, Value, domain};

use super::operands::{self, Cases, ROOT_OF_TIE};
use super::{Expectation, Suite, evaluate};

/// Appends instructions on the operands, and gives the values to check.
type Formula<'a> = &'a dyn Fn(&mut Pass, &[Value]) -> Vec<Value>;

pub(super) fn add(suite: &mut Suite) {
    use Alu::*;
    use Type::{F32, U32};

    let rng = &mut Rng::with_seed(0x6d61_7462);
    let mut probes = Probes { suite, pass: Pass::new(Size::new(1, 1)) };
    let sums = [operands::close_sums(), operands::random_floats(rng, 2)].concat();
    probes.ops("rounding of sums", &sums, &[Add, Sub]);
    let products = [operands::close_products(), operands::random_floats(rng, 2)].concat();
    probes.ops("rounding of products", &products, &[Mul]);

    let tie = [ROOT_OF_TIE, ROOT_OF_TIE, ROOT_OF_TIE * ROOT_OF_TIE].map(f32::to_bits).to_vec();
    probes.formula("contraction", F32, &[vec![tie], operands::random_floats(rng, 3)].concat(), &contraction);
    let terms = [operands::mirrored(&[[0.3, 8_388_608.0]]), operands::random_floats(rng, 2)].concat();
    probes.formula("reassociation", F32, &terms, &reassociation);

    let edges = operands::edges();
    probes.ops("subnormals and the domain's edges", &edges, &[Add, Mul, Div, Sqrt, Floor, Min, Max]);
    probes.formula("signed zeros and comparisons", F32, &edges, &comparisons);
    probes.ops("float to integer", &[edges, operands::random_floats(rng, 2)].concat(), &[ToI32]);
    let integers = operands::integers(rng);
    probes.ops("integer to float", &integers, &[FromI32, FromU32, FromBits]);
    probes.formula("integer arithmetic", U32, &integers, &|pass, args| {
        let product = alu(pass, IMul, args);
        vec![alu(pass, UMin, &[product, args[1]])]
    });

    probes.ops("division", &[operands::hard_quotients(rng), operands::random_floats(rng, 2)].concat(), &[Div]);
    probes.ops("square root", &[operands::hard_roots(rng), operands::random_floats(rng, 1)].concat(), &[Sqrt]);
    probes.suite.program.passes.push(probes.pass);
}

fn alu(pass: &mut Pass, alu: Alu, args: &[Value]) -> Value {
    pass.push(Op::Alu(alu), args)
}

/// a·b − c and c + a·b.
fn contraction(pass: &mut Pass, args: &[Value]) -> Vec<Value> {
    let product = alu(pass, Alu::Mul, args);
    vec![alu(pass, Alu::Sub, &[product, args[2]]), alu(pass, Alu::Add, &[args[2], product])]
}

/// (a + b) − b, the same with a literal, two literal factors in a row, and a·b + a·0.3.
fn reassociation(pass: &mut Pass, args: &[Value]) -> Vec<Value> {
    let [large, third, seventh] = [8_388_608.0, 0.3, 0.7].map(|constant| pass.push(Op::float(constant), &[]));
    let mut twice = |[first, second]: [Alu; 2], [b, c]: [Value; 2]| {
        let inner = alu(pass, first, &[args[0], b]);
        alu(pass, second, &[inner, c])
    };
    let mut results = vec![
        twice([Alu::Add, Alu::Sub], [args[1]; 2]),
        twice([Alu::Add, Alu::Sub], [large; 2]),
        twice([Alu::Mul; 2], [third, seventh]),
    ];
    let products = [args[1], third].map(|factor| alu(pass, Alu::Mul, &[args[0], factor]));
    results.push(alu(pass, Alu::Add, &products));
    results
}

/// −a as it is stored and as bits, and the three comparisons as digits of one integer.
fn comparisons(pass: &mut Pass, args: &[Value]) -> Vec<Value> {
    let negated = alu(pass, Alu::Neg, args);
    let mut digits = pass.push(Op::int(0), &[]);
    for (comparison, digit) in [(Alu::Lt, 1), (Alu::Le, 2), (Alu::Eq, 4)] {
        let (holds, digit) = (alu(pass, comparison, args), pass.push(Op::int(digit), &[]));
        let with_digit = alu(pass, Alu::Or, &[digits, digit]);
        digits = alu(pass, Alu::ISelect, &[holds, with_digit, digits]);
    }
    vec![negated, alu(pass, Alu::Bits, &[negated]), digits]
}

/// One pass for all these probes, as each shader takes time to compile. Column n is case n.
struct Probes<'a> {
    suite: &'a mut Suite,
    pass: Pass,
}

impl Probes<'_> {
    fn ops(&mut self, name: &'static str, cases: &Cases, ops: &[Alu]) {
        self.formula(name, ops[0].operands()[0], cases, &|pass, args| {
            ops.iter().map(|&op| alu(pass, op, args)).collect()
        });
    }

    fn formula(&mut self, name: &'static str, ty: Type, cases: &Cases, formula: Formula<'_>) {
        let (pass, tables) = (&mut self.pass, &mut self.suite.program.tables);
        pass.size.width = pass.size.width.max(cases.len() as u32);
        let x = pass.push(Op::X, &[]);
        let operand = |at: usize| {
            tables.push(Table { ty, entries: cases.iter().map(|case| case[at]).collect() });
            pass.push(Op::Lookup(TableId(tables.len() as u32 - 1)), &[x])
        };
        let args: Vec<Value> = (0..cases[0].len()).map(operand).collect();
        let first = pass.insts.len();
        let results = formula(pass, &args);

        let mut values = vec![0; pass.insts.len()];
        let mut expected = vec![Vec::with_capacity(cases.len()); results.len()];
        for (case, column) in cases.iter().zip(0..) {
            values[first - case.len()..first].copy_from_slice(case);
            for (at, inst) in pass.insts.iter().enumerate().skip(first) {
                values[at] = evaluate(inst.op(), inst.args(), &values, column);
            }
            for (texels, result) in expected.iter_mut().zip(&results) {
                let is_float = matches!(pass.insts[result.index()].op(), Op::Alu(alu) if alu.result() == Type::F32);
                let bits = values[result.index()];
                texels.push(if is_float { domain::stored_bits(f32::from_bits(bits)) } else { bits });
            }
        }
        for (result, texels) in results.into_iter().zip(expected) {
            self.suite.expect(pass, result, Expectation { probe: name, texels, operands: cases.clone() });
        }
    }
}
