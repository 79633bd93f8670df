//! Finds the body of an iteration: the planes that are computed again in each round.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::plane_graph::{Method, PlaneGraph};

/// How a plane is made by rounds. Planes are named by their position in the plane graph.
///
/// Its definition reads only what is computed outside it, and first of all the picture before the first round.
#[derive(Clone, Debug)]
pub(crate) struct Rounds {
    pub numbers: RangeInclusive<u32>,
    pub threshold: Option<f32>,
    /// What stands for the picture before each round.
    pub previous: usize,
    /// What stands for the round's number, if the body reads it.
    pub number: Option<usize>,
    /// The planes that each round computes.
    pub body: Vec<usize>,
    /// The picture after each round.
    pub next: usize,
}

impl Rounds {
    /// The rounds, and the planes from outside that they read.
    pub fn new(
        plane_graph: &PlaneGraph,
        [first, previous, next]: [usize; 3],
        numbers: RangeInclusive<u32>,
        threshold: Option<f32>,
    ) -> (Self, Vec<usize>) {
        let mut rounds = Self { numbers, threshold, previous, number: None, body: Vec::new(), next };
        let (mut outside, mut pending) = (vec![first], BTreeSet::from([next]));
        while let Some(position) = pending.pop_last() {
            let plane = &plane_graph[position];
            match plane.method {
                _ if plane.within & plane_graph[previous].within == 0 => {
                    outside.extend(Some(position).filter(|&position| position != first));
                }
                Method::Previous(_) => {}
                Method::Round => rounds.number = Some(position),
                _ => {
                    rounds.body.push(position);
                    pending.extend(&plane.reads);
                }
            }
        }
        (rounds, outside)
    }

    pub fn count(&self) -> u64 {
        self.numbers.clone().count() as u64
    }
}
