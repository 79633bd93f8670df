//! Scattered sets, and their file.

use matbake::nodes::{Blur, Noise};
use matbake::strands::{self, StrandSet};
use matbake::{Backend, BakeError, Options, Size, StrandLayer, StrandProfile};

use crate::baking::Job;
use crate::texels::{meadow, meadow_inputs};
use crate::{lawn, oracle, u};

fn scatter_on(job: &Job, layer: StrandLayer, name: &str, options: &Options) -> Result<StrandSet, BakeError> {
    strands::scatter(&job.baker(), &lawn(layer).build().expect("it builds"), name, options)
}

fn scatter(layer: StrandLayer) -> StrandSet {
    scatter_on(&Job::new(Size::new(1, 1)), layer, "grass", &Options::default()).expect("it scatters")
}

/// A set of a few strands, and another with none.
fn sets() -> [StrandSet; 2] {
    let mut bare = scatter(StrandLayer::new().density(-1.0).profile(StrandProfile::Fibre));
    bare.layer = "bäre".into();
    [scatter(meadow().clump_tips(0.5).roughness(u())), bare]
}

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[test]
fn the_file_holds_the_oracles_strands_column_by_column() {
    let expected = oracle::scatter(&meadow().clump_tips(0.5), meadow_inputs);
    let (file, count) = (strands::write(&sets()).unwrap(), expected.len() as u32);
    assert!((40..90).contains(&count));
    assert_eq!(file[..12], *b"\xABASHSTRD\x0D\x0A\x1A\x0A");
    assert_eq!(words(&file[12..56]), [1, 0, 2, count, 56, 0, 176, 0, 92 * count, 0, 0]);
    let [taper, root_occlusion, midpoint, one] = [0.9f32, 0.6, 0.3, 1.0].map(f32::to_bits);
    assert_eq!(words(&file[56..104]), [152, 5, count, 6, 5, 0, 2, taper, root_occlusion, midpoint, 176, 0]);
    assert_eq!(words(&file[104..152]), [157, 5, 0, 64, 64, 1, 3, one, 0, 0, 176 + 92 * count, 0]);
    assert_eq!(file[152..176], [&b"grass"[..], "bäre".as_bytes(), &[0; 14]].concat());

    let floats: Vec<f32> = words(&file[176..]).into_iter().map(f32::from_bits).collect();
    assert_eq!(floats.len(), 23 * expected.len());
    for (row, strand) in expected.iter().enumerate() {
        for (column, expected) in strand.columns().into_iter().enumerate() {
            let found = floats[column * count as usize + row];
            assert!((found - expected).abs() < 1e-5, "strand {row}, column {column}: {found}, not {expected}");
        }
    }
    assert_eq!(strands::read(&file).unwrap(), sets());
}

#[test]
fn without_clumps_their_three_results_are_zero() {
    let set = scatter(StrandLayer::new().count([4, 4]).clump_tips(1.0));
    assert_eq!(set.strands.len(), 16);
    assert!(set.strands.iter().all(|one| (one.clump_id, one.clump_distance, one.clump_pull) == (0.0, 0.0, [0.0; 2])));
}

#[test]
fn a_set_depends_on_the_seed_and_the_size_of_its_fields_but_not_on_the_machine() {
    let layer = || StrandLayer::new().count([96, 96]).roughness(Blur::new(Noise::value().period(16)).radius(0.01));
    let (one, mut options) = (Job::new(Size::new(1, 1)), Options::default());
    let many = Job { backend: Backend::Cranelift, threads: 3, ..Job::new(one.size) };
    let usual = scatter(layer());
    options.size = Some(Size::new(strands::FIELD_RESOLUTION, strands::FIELD_RESOLUTION));
    assert!(scatter_on(&many, layer(), "grass", &options).unwrap() == usual);
    options.size = Some(Size::new(32, 32));
    let coarse = scatter_on(&one, layer(), "grass", &options).unwrap();
    assert!(coarse != usual && coarse.strands[0].root == usual.strands[0].root);
    options.seed = 1;
    assert_ne!(scatter_on(&one, layer(), "grass", &options).unwrap().strands[0].root, usual.strands[0].root);
}

#[test]
fn an_unknown_layer_and_one_too_large_for_memory_are_refused() {
    let job = Job { max_memory: Some(64 << 20), ..Job::new(Size::new(1, 1)) };
    let refusal =
        |count, name| scatter_on(&job, StrandLayer::new().count(count), name, &Options::default()).unwrap_err();
    assert_eq!(refusal([1, 1], "gras").to_string(), "strands: unknown strand layer `gras`; did you mean `grass`?");
    assert!(matches!(refusal([4096; 2], "grass"), BakeError::Memory { .. }));
}

#[test]
fn a_file_that_is_cut_short_or_lies_is_refused() {
    let file = strands::write(&sets()).unwrap();
    assert!((0..file.len()).step_by(7).all(|length| strands::read(&file[..length]).is_err()));
    let column = |number: usize| 176 + number * (file.len() - 176) / 23;
    let [nan, two, negative] = [f32::NAN, 2.0, -1.0].map(f32::to_bits);
    let lies = [
        (0, 0, "not a strand file"),
        (12, 2, "version"),
        (16, 1, "compression"),
        (20, 65, "1 to 64"),
        (24, u32::MAX, "payload"),
        (32, u32::MAX, "directory"),
        (56, u32::MAX, "name"),
        (60, 257, "1 to 256"),
        (64, u32::MAX, "more strands"),
        (64, 1, "fewer strands"),
        (76, 2, "profile"),
        (84, nan, "setting"),
        (96, 0, "outside the payload"),
        (104, 152, "two layers"),
        (152, u32::MAX, "UTF-8"),
        (column(22), nan, "not finite"),
        (column(2), two, "rank"),
        (column(4), negative, "negative"),
        (column(5), negative, "negative"),
        (column(18), negative, "negative"),
    ];
    for (at, word, part) in lies {
        let mut file = file.clone();
        file[at..at + 4].copy_from_slice(&word.to_le_bytes());
        let error = strands::read(&file).map(drop).expect_err(part).to_string();
        assert!(error.contains(part), "{part}: {error}");
    }
}

#[test]
fn the_writer_refuses_what_the_reader_would() {
    let mut sets = sets();
    sets[0].strands[3].width = -1.0;
    assert!(strands::write(&sets).unwrap_err().to_string().starts_with("layer \"grass\", strand 3"));
    assert!(strands::write(&[]).is_err());
}
