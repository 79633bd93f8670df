//! What the range analysis sees beyond intervals.

use matbake_ir::build::PassBuilder;
use matbake_ir::{Alu, PlaneId, Size, domain};

#[test]
fn a_remainder_stays_within_its_bounds_and_near_its_modulus() {
    let eval = |alu: Alu, a: f32, b: f32| f32::from_bits(alu.eval(alu.guards(), [a.to_bits(), b.to_bits(), 0]));
    for (modulus, reach) in [(3.0, 1e3), (24.0, 100.0), (std::f32::consts::PI, 5e4), (1.7, 1e5), (16.0, 1e18)] {
        let pass = PassBuilder::new(Size::new(1, 1));
        let x = pass.load(PlaneId(0), [pass.x(), pass.y()]).clamp(-reach, reach);
        let (lo, hi) = (x - (x / modulus).floor() * modulus).bounds();
        assert!(lo > -0.1 && hi < modulus + 0.1, "{modulus}: {lo} to {hi}");
        let multiples = (-2000..=2000).map(|at| (at as f32 / 2000.0 * reach / modulus).round() * modulus);
        let near = multiples.flat_map(|x| [x.next_down(), x, x.next_up()]).chain([-1e-30, -f32::from_bits(17 << 23)]);
        for x in near.filter(|&x| x.abs() <= reach && domain::contains(x)) {
            let rest = eval(Alu::Sub, x, eval(Alu::Mul, eval(Alu::Div, x, modulus).floor(), modulus));
            assert!((lo..=hi).contains(&rest), "{x} mod {modulus} is {rest}");
        }
    }
}
