//! The hash of a lattice cell, which is Bob Jenkins's lookup3.

use matbake_ir::build::{Float, Int};

/// Each step of the two mixes: which of the three words changes, which it reads, and by how much that is turned.
const STIR: [(usize, usize, u32); 6] = [(0, 2, 4), (1, 0, 6), (2, 1, 8), (0, 2, 16), (1, 0, 19), (2, 1, 4)];
const FINISH: [(usize, usize, u32); 7] =
    [(2, 1, 14), (0, 2, 11), (1, 0, 25), (2, 1, 16), (0, 2, 4), (1, 0, 14), (2, 1, 24)];

/// Hashes with a bake's seed. That of 0 gives MaterialX's own.
#[derive(Clone, Copy)]
pub struct Hasher(pub u32);

impl Hasher {
    /// Of two to four keys.
    pub fn hash<'b>(self, keys: &[Int<'b>]) -> Int<'b> {
        let turned = |word: Int<'b>, by: u32| (word << by) | (word >> (32 - by));
        let start = (0xdead_beef + 4 * keys.len() as u32 + 13).wrapping_add(self.0);
        let mut words =
            [0, 1, 2].map(|at| keys.get(at).map_or_else(|| keys[0].builder().int(start), |&key| key + start));
        if let Some(&fourth) = keys.get(3) {
            for (changed, read, by) in STIR {
                words[changed] = (words[changed] - words[read]) ^ turned(words[read], by);
                words[read] = words[read] + words[3 - changed - read];
            }
            words[0] = words[0] + fourth;
        }
        for (changed, read, by) in FINISH {
            words[changed] = (words[changed] ^ words[read]) - turned(words[read], by);
        }
        words[2]
    }

    /// A number from 0 to 1 for a cell, or one of three if a lane is given.
    pub fn unit<'b>(self, cell: &[Int<'b>], lane: Option<u32>) -> Float<'b> {
        let keys = Vec::from_iter(cell.iter().copied().chain(lane.map(|lane| cell[0].builder().int(lane))));
        self.hash(&keys).to_float() * (1.0 / 4_294_967_296.0)
    }
}

/// The cell that a point is in.
pub fn cell_of<'b>(point: &[Float<'b>]) -> Vec<Int<'b>> {
    point.iter().map(|at| at.floor().to_int()).collect()
}
