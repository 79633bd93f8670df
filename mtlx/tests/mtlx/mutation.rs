//! Damaged documents either lower or are refused at a place.

use matbake_bake::Size;
use matbake_graph::{Graph, GraphError, Request};

use crate::support::{images, on_a_small_stack, read};

const SEED: &str = include_str!("tiles.mtlx");
const ODD_WORDS: [&str; 16] = [
    "",
    "-1",
    "1e30",
    "1e-30",
    "99999999999",
    "matrix44",
    "boolean",
    "color4",
    "string",
    "BSDF",
    "1.37",
    "<UDIM>",
    "é",
    "constant",
    "dot",
    "inherit",
];

fn lower(text: &str) -> Result<(), GraphError> {
    for bake in read(text, &images())?.bakes()? {
        drop((bake.describe(), bake.document().parameters()));
        for graph in [Graph::from(bake.by_input()), Graph::from(bake)] {
            assert_eq!(graph.declaration().check(), Ok(()), "{text}");
            graph.lower(&Request::new(Size::new(6, 4), 0, 100_000).of_channels(&graph.channels()))?;
        }
    }
    Ok(())
}

#[test]
fn no_mutation_panics_or_makes_an_unsound_plan() {
    on_a_small_stack(|| {
        assert_eq!(lower(SEED), Ok(()));
        let (mut random, mut outcomes) = (fastrand::Rng::with_seed(18), [0; 2]);
        for _ in 0..1500 {
            // Every other piece is the value of an attribute.
            let mut pieces = Vec::from_iter(SEED.split('"'));
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..pieces.len());
                let like = (random.usize(..pieces.len() - 1) & !1) | (at & 1);
                match random.u8(..8) {
                    0..3 => pieces[(at | 1).min(like | 1)] = ODD_WORDS[random.usize(..ODD_WORDS.len())],
                    3 => pieces[at] = pieces[at].get(random.usize(..=pieces[at].len())..).unwrap_or_default(),
                    _ => pieces[at] = pieces[like],
                }
            }
            let text = pieces.join("\"");
            let outcome = lower(&text);
            outcomes[usize::from(outcome.is_ok())] += 1;
            assert!(
                outcome.as_ref().err().is_none_or(|error| error.place().is_some() || error.option().is_some()),
                "{outcome:?}: {text}"
            );
        }
        assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
    });
}
