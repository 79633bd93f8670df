//! Damaged source gives an error with a place in it, or a program that verifies.

use matbake_glsl::Options;

use crate::harness::{compile, unit};

const SOURCE: &str = include_str!("mutations.glsl");

#[test]
fn no_mutation_panics() {
    let words = Vec::from_iter(SOURCE.split_inclusive(|letter: char| !letter.is_alphanumeric()).flat_map(|part| {
        let (word, end) = part.split_at(part.len() - 1);
        [word, end].into_iter().filter(|text| !text.is_empty())
    }));
    let options = Options { max_ops: 20_000, unrolled_ops: 60, unrolled_ops_with_exits: 60, default_rounds: 64 };
    compile::<f32, 1>(&unit(SOURCE).unwrap(), 1, options).unwrap();
    let is_word = |text: &str| text.starts_with(char::is_alphanumeric);
    let (mut random, mut compiled) = (fastrand::Rng::with_seed(17), 0);
    for _ in 0..1500 {
        let mut mutant = words.clone();
        let at = random.usize(..mutant.len());
        // Words that change places mostly still parse, and so reach the compiler.
        let alike = Vec::from_iter(words.iter().copied().filter(|word| is_word(word) == is_word(words[at])));
        match random.usize(..8) {
            0 => drop(mutant.drain(at..(at + random.usize(1..6)).min(words.len()))),
            1 => mutant.truncate(at),
            _ => mutant[at] = alike[random.usize(..alike.len())],
        }
        let text = mutant.concat();
        match unit(&text).and_then(|unit| compile::<f32, 1>(&unit, 1, options)) {
            Ok(_) => compiled += 1,
            Err(error) => assert!(error.place.line as usize <= text.lines().count(), "{error}"),
        }
    }
    assert!(compiled > 50, "only {compiled} mutants compiled");
}
