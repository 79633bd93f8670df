//! The hashes and the table search.

use matbake_ir::expr::Prim;

use crate::evaluate;

/// The format's own definition, in `f64`.
fn molen_hash([i, j]: [f32; 2], seed: u32) -> u32 {
    let signed = |x: f32| f64::from(x as i64 as i32);
    let sum = 374_761_393.0 * signed(i) + 668_265_263.0 * signed(j) + 2_147_483_647.0 * f64::from(seed as i32);
    let low = sum as i64 as u32;
    let mixed = (low ^ (low >> 13)).wrapping_mul(1_274_126_177);
    mixed ^ (mixed >> 16)
}

#[test]
fn molen_hash_rounds_as_f64_does() {
    assert_eq!(molen_hash([3.0, -7.0], 3_529_814_602), 1_136_836_258);
    assert_eq!(molen_hash([2e9, -2e9], 123_456_789), 1_519_817_628);

    let mut rng = fastrand::Rng::with_seed(2);
    // Near a power of two, sums fall on both sides of a change in precision.
    let near_powers = (21..32).flat_map(|power| [1u32 << power, (1 << power) + 1, (1u32 << power).wrapping_neg()]);
    for seed in near_powers.chain([0, 3, u32::MAX, 3_529_814_602, 123_456_789]) {
        for reach in [2, 1000, 1 << 22, 1 << 30, 1i64 << 45] {
            let cells: Vec<[f32; 2]> = (0..1024).map(|_| [(); 2].map(|()| rng.i64(-reach..=reach) as f32)).collect();
            let expected: Vec<f32> =
                cells.iter().map(|&cell| (molen_hash(cell, seed) >> 8) as f32 / 16_777_216.0).collect();
            let got = evaluate(&cells, |[i, j]| i.builder().vec2(i, j).apply(Prim::MolenHash(seed)));
            assert!(got == expected, "seed {seed}, cells up to {reach}");
        }
    }
}

#[test]
fn the_lattice_hash_has_its_known_values_and_repeats() {
    let hash = |seed: u32, rows: &[[f32; 3]]| {
        evaluate(rows, |[x, y, period]| x.builder().apply(Prim::Hash(seed), [x.builder().vec2(x, y), period]))
    };
    let unit = |bits: u32| bits as f32 / 4_294_967_296.0;
    let unwrapped = [[0.0, 0.0, 0.0], [1.9, 0.0, 0.0], [7.0, 13.0, 0.0], [-0.5, 1.0, 0.5]];
    assert_eq!(hash(0, &unwrapped), [0, 0x8214_71d6, 0x2e99_7245, 0x5ff8_adb2].map(unit));
    assert_eq!(hash(3, &[[1.0, 2.0, 3.0], [4.5, -1.0, 3.0], [-4094.0, 4097.0, 4095.0]]), [unit(0x672d_589a); 3]);
}

#[test]
fn rank_counts_the_entries_below() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (count, clustering) in [(1, 1), (8, 1), (9, 1), (9, 0), (129, 1), (129, 9), (5000, 3)] {
        let mut entries: Vec<f32> = (0..count).map(|_| (rng.f32() - 0.3).powi(clustering)).collect();
        entries.extend_from_within(..count / 4);
        let entries: Vec<f32> = entries.into_iter().map(matbake_ir::domain::admit).collect();
        let near = entries.iter().flat_map(|&entry| [entry.next_down(), entry, entry.next_up()]);
        let probes: Vec<[f32; 1]> = near.chain([-1e18, 1e18]).map(|x| [matbake_ir::domain::admit(x)]).collect();

        let expected: Vec<f32> =
            probes.iter().map(|[x]| entries.iter().filter(|&entry| entry < x).count() as f32).collect();
        assert!(
            evaluate(&probes, |[x]| x.apply(Prim::Rank(x.builder().table(entries.clone())))) == expected,
            "{count}"
        );
    }
}

#[test]
fn a_lookup_outside_its_table_reads_the_nearer_end() {
    let indices = [-1e12, -1.0, 0.9, 1.0, 3.0, 1e12].map(|index| [index]);
    assert_eq!(
        evaluate(&indices, |[at]| at.lookup(at.builder().table([5.0, 6.0, 7.0]))),
        [5.0, 5.0, 5.0, 6.0, 7.0, 7.0]
    );
}
