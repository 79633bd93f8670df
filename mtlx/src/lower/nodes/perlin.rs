//! Perlin noise in two and three dimensions, and sums of its octaves.
//!
//! A corner's value is linear in the offset from it. So the corners are blended along z and x first, as coefficients, and y
//! comes in last. At an unwarped coordinate the JIT then computes all but seven ops once for each row of cells.

use matbake_ir::build::{Float, Int, Scalar};

use super::hash::{Hasher, cell_of};

/// No Perlin noise passes this, either way.
pub const GREATEST: f32 = 1.05;

/// Up to so many octaves are written out, so that each can be hoisted. More are a loop.
const MOST_UNROLLED: u32 = 16;
/// Any more are left out.
const MOST_OCTAVES: u32 = 256;

/// The gradient that the low bits of a hash choose.
fn gradient(bits: usize, dimensions: usize) -> [f32; 3] {
    let (first, second, weight) = match (dimensions, bits) {
        (2, 0..4) => (0, 1, 2.0),
        (2, _) => (1, 0, 2.0),
        (_, 0..4) => (0, 1, 1.0),
        (_, 4..8) => (0, 2, 1.0),
        (_, 12 | 14) => (1, 0, 1.0),
        _ => (1, 2, 1.0),
    };
    let mut gradient = [0.0; 3];
    gradient[first] = if bits & 1 == 0 { 1.0 } else { -1.0 };
    gradient[second] = if bits & 2 == 0 { weight } else { -weight };
    gradient
}

/// From one to three noises at a point, which take their gradients from different bytes of one hash.
pub fn perlin<'b>(hasher: Hasher, point: &[Float<'b>], lanes: usize) -> Vec<Float<'b>> {
    let (pass, cell, dimensions) = (point[0].builder(), cell_of(point), point.len());
    let (count, scale) = if dimensions == 2 { (8, 0.6616) } else { (16, 0.982) };
    let tables = [0, 1, 2].map(|axis| Vec::from_iter((0..count).map(|bits| gradient(bits, dimensions)[axis] * scale)));
    let within = Vec::from_iter(point.iter().map(|&at| at - at.floor()));
    let fades = Vec::from_iter(within.iter().map(|&t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0)));
    let hash = |corner: [u32; 3]| hasher.hash(&Vec::from_iter(cell.iter().zip(corner).map(|(&at, step)| at + step)));
    // The far face has no weight where z is a whole number, as it is on the baked square.
    let is_flat = dimensions == 2 || fades[2].constant() == Some(0.0);
    let hashes = [0, 1].map(|y| [0, 1].map(|x| (hash([x, y, 0]), (!is_flat).then(|| hash([x, y, 1])))));

    let lane = |lane: u32| {
        // A corner's slopes along x and y, and its value on its own column and row.
        let linear = |hash: Int<'b>, z: f32| {
            let slope = |axis: usize| pass.lookup(&tables[axis], (hash >> (8 * lane)) & (count as u32 - 1));
            [slope(0), slope(1), if is_flat { pass.float(0.0) } else { slope(2) * (within[2] - z) }]
        };
        let edge = |(near, far): (Int<'b>, Option<Int<'b>>)| match (linear(near, 0.0), far.map(|far| linear(far, 1.0)))
        {
            (near, Some(far)) => [0, 1, 2].map(|term| near[term].mix(far[term], fades[2])),
            (near, None) => near,
        };
        let [lower, upper] = hashes.map(|row| {
            let [left, right] = row.map(edge);
            let values = [left[0] * within[0] + left[2], right[0] * (within[0] - 1.0) + right[2]];
            (values[0].mix(values[1], fades[0]), left[1].mix(right[1], fades[0]))
        });
        let (y, rise) = (within[1], fades[1]);
        lower.0 + (upper.0 - lower.0) * rise + lower.1 * (y * (1.0 - rise)) + upper.1 * ((y - 1.0) * rise)
    };
    (0..lanes as u32).map(lane).collect()
}

/// The settings of a fractal noise.
#[derive(Clone, Copy)]
pub struct Octaves<'b> {
    pub count: Float<'b>,
    pub lacunarity: Float<'b>,
    pub diminish: Float<'b>,
}

impl<'b> Octaves<'b> {
    /// The sum, which is not normalised.
    pub fn sum(self, hasher: Hasher, point: &[Float<'b>], lanes: usize) -> Vec<Float<'b>> {
        let pass = self.count.builder();
        // The state is the sums, a bound on them, the octave's weight, and its point.
        let step = |state: &[Float<'b>], number: Float<'b>| {
            let (&[bound, weight], point) = (&[state[lanes], state[lanes + 1]], &state[lanes + 2..]);
            let share = number.lt(self.count).select(weight, 0.0);
            let sums = perlin(hasher, point, lanes).into_iter().zip(state).map(|(noise, &sum)| sum + noise * share);
            let rest = [bound + share.abs() * GREATEST, weight * self.diminish];
            Vec::from_iter(sums.chain(rest).chain(point.iter().map(|&at| at * self.lacunarity)))
        };
        let first = [&vec![pass.float(0.0); lanes + 1][..], &[pass.float(1.0)], point].concat();
        let rounds = (self.count.bounds().1.ceil() as u32).min(MOST_OCTAVES);
        let last = if rounds <= MOST_UNROLLED {
            (0..rounds).fold(first, |state, number| step(&state, pass.float(number as f32)))
        } else {
            let scalars = |floats: Vec<Float<'b>>| Vec::from_iter(floats.into_iter().map(Scalar::Float));
            let floats = |scalars: Vec<Scalar<'b>>| {
                let float = |scalar| if let Scalar::Float(float) = scalar { Some(float) } else { None };
                Vec::from_iter(scalars.into_iter().filter_map(float))
            };
            let open = pass.open_loop(rounds, Some(!self.count.le(0.0)), &scalars(first));
            let number = open.counter().to_float();
            let next = step(&floats(open.carries()), number);
            floats(open.close((number + 1.0).lt(self.count), &scalars(next)).0)
        };
        // This changes no value, but gives far tighter bounds than interval arithmetic finds.
        last[..lanes].iter().map(|sum| sum.clamp(-last[lanes], last[lanes])).collect()
    }
}
