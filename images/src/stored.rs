//! An image's samples as its file has them, and the mip levels that a graphics driver would make of those.

use matbake_ir::{Parallelism, Size, with_widest_vectors};
use rayon::prelude::*;

use crate::pixels::{Pixels, Sample, Samples, with_samples};

/// Writes one stored channel of a row as floats: an integer's code, or the float itself.
pub fn stored_row(pixels: &Pixels, channel: usize, y: usize, out: &mut [f32]) {
    fn copy<T: Sample + Into<f32>>(row: &[T], count: usize, channel: usize, out: &mut [f32]) {
        if count == 1 {
            with_widest_vectors(
                #[inline(always)]
                || out.iter_mut().zip(row).for_each(|(out, &sample)| *out = sample.into()),
            );
        } else {
            out.iter_mut().zip(row.chunks_exact(count)).for_each(|(out, texel)| *out = texel[channel].into());
        }
    }
    let count = pixels.channels().count();
    let length = pixels.size().width as usize * count;
    with_samples!(pixels.samples(), |samples| copy(&samples[y * length..][..length], count, channel, out));
}

/// The next mip level, at the same depth. Each side is halved and rounded down, and each texel is a bilinear read at its
/// centre, which is the mean of four where both sides are even.
pub fn halved(pixels: &Pixels, parallelism: Parallelism) -> Pixels {
    let Size { width, height } = pixels.size();
    let size = Size::new((width / 2).max(1), (height / 2).max(1));
    let samples: Samples = with_samples!(pixels.samples(), |samples| {
        let halve = [halve::<_, 1>, halve::<_, 2>, halve::<_, 3>, halve::<_, 4>][pixels.channels().count() - 1];
        halve(samples, pixels.size(), size, parallelism).into()
    });
    pixels.with_samples(size, samples)
}

fn halve<T: Averaged, const N: usize>(samples: &[T], from: Size, to: Size, parallelism: Parallelism) -> Vec<T> {
    let mut level = vec![T::default(); N * to.texels()];
    let row = |y: usize| samples[N * y * from.width as usize..][..N * from.width as usize].as_chunks::<N>().0;
    let is_even = from.width.is_multiple_of(2) && from.height.is_multiple_of(2);
    let columns = Vec::from_iter((0..to.width as usize).map(|x| taps(x, from.width, to.width)));
    let fill = |(y, out): (usize, &mut [T])| {
        let ([top, bottom], down) = taps(y, from.height, to.height);
        let (out, upper, lower) = (out.as_chunks_mut::<N>().0, row(top), row(bottom));
        if is_even {
            return with_widest_vectors(
                #[inline(always)]
                || {
                    let pairs = upper.as_chunks::<2>().0.iter().zip(lower.as_chunks::<2>().0);
                    for (out, ([a, b], [c, d])) in out.iter_mut().zip(pairs) {
                        *out = std::array::from_fn(|at| T::mean([a[at], b[at], c[at], d[at]]));
                    }
                },
            );
        }
        for (out, &([left, right], across)) in out.iter_mut().zip(&columns) {
            *out = std::array::from_fn(|at| {
                let [a, b] = [upper, lower].map(|row| mix(row[left][at].into(), row[right][at].into(), across));
                T::nearest(mix(a, b, down))
            });
        }
    };
    match parallelism {
        Parallelism::Inline => level.chunks_mut(N * to.width as usize).enumerate().for_each(fill),
        Parallelism::Pool => level.par_chunks_mut(N * to.width as usize).enumerate().with_min_len(16).for_each(fill),
    }
    level
}

/// The two texels of the finer level on either side of a texel's centre, and the share of the second.
fn taps(at: usize, from: u32, to: u32) -> ([usize; 2], f32) {
    let (from, to) = (from as usize, to as usize);
    let (place, unit) = ((2 * at + 1) * from - to, 2 * to);
    ([place / unit, (place / unit + 1).min(from - 1)], (place % unit) as f32 / unit as f32)
}

fn mix(a: f32, b: f32, share: f32) -> f32 {
    a + (b - a) * share
}

/// A sample whose means are stored as it is.
trait Averaged: Sample + Send + Into<f32> {
    fn mean(four: [Self; 4]) -> Self;

    fn nearest(value: f32) -> Self;
}

macro_rules! averaged_codes {
    ($($code:ident in $sum:ident),+) => {$(
        impl Averaged for $code {
            #[inline(always)]
            fn mean([a, b, c, d]: [Self; 4]) -> Self {
                (($sum::from(a) + $sum::from(b) + $sum::from(c) + $sum::from(d) + 2) / 4) as Self
            }

            #[inline(always)]
            fn nearest(value: f32) -> Self {
                (value + 0.5) as Self
            }
        }
    )+};
}

averaged_codes!(u8 in u16, u16 in u32);

impl Averaged for f32 {
    #[inline(always)]
    fn mean([a, b, c, d]: [Self; 4]) -> Self {
        ((a + b) + (c + d)) * 0.25
    }

    #[inline(always)]
    fn nearest(value: f32) -> Self {
        value
    }
}
