//! A BC7 block in which no texel crosses a cut-out's line.
//!
//! Most modes tie a texel's alpha to its colour. Mode 5 has two exact alphas, and indices of their own.

const WEIGHTS: [u32; 4] = [0, 21, 43, 64];

/// Alphas of `least_kept` and up stay so, and the others stay below.
pub(crate) fn encode(texels: &[[u8; 4]; 16], least_kept: u8) -> [u8; 16] {
    let colours = texels.map(|[r, g, b, _]| [r, g, b].map(u32::from));
    let distance = |a: [u32; 3], b: [u32; 3]| (0..3).map(|lane| a[lane].abs_diff(b[lane]).pow(2)).sum::<u32>();
    let pairs = colours.iter().flat_map(|&a| colours.map(|b| [a, b]));
    let furthest = pairs.max_by_key(|&[a, b]| distance(a, b)).unwrap_or_default();
    let mut ends = furthest.map(|end| end.map(|channel| channel >> 1));
    let colour_at = |index| [0, 1, 2].map(|lane| between(ends.map(|end| (end[lane] << 1) | (end[lane] >> 6)), index));
    let indices = colours.map(|colour| best_index(|index| distance(colour_at(index), colour)));
    let colour_indices = anchored(indices, &mut ends);

    let alphas = texels.map(|texel| u32::from(texel[3]));
    let mut alpha_ends = [alphas.into_iter().fold(255, u32::min), alphas.into_iter().fold(0, u32::max)];
    let is_kept = |alpha: u32| alpha >= least_kept.into();
    let fault = |alpha: u32, stored: u32| (is_kept(stored) != is_kept(alpha), stored.abs_diff(alpha));
    let indices = alphas.map(|alpha| best_index(|index| fault(alpha, between(alpha_ends, index))));
    let alpha_indices = anchored(indices, &mut alpha_ends);

    let mode = [(1 << 5, 8)].into_iter();
    let colour_ends = (0..3).flat_map(|lane| ends.map(|end| (end[lane], 7)));
    let fields =
        mode.chain(colour_ends).chain(alpha_ends.map(|end| (end, 8))).chain(colour_indices).chain(alpha_indices);
    let (block, _) = fields.fold((0, 0), |(block, at), (value, bits)| (block | (u128::from(value) << at), at + bits));
    block.to_le_bytes()
}

fn between([first, last]: [u32; 2], index: usize) -> u32 {
    (first * (64 - WEIGHTS[index]) + last * WEIGHTS[index] + 32) >> 6
}

fn best_index<K: Ord>(fault: impl Fn(usize) -> K) -> u32 {
    (0..WEIGHTS.len()).min_by_key(|&index| fault(index)).unwrap_or(0) as u32
}

/// Each index and its bits. The first has only one, so the ends may have to change places.
fn anchored<T>(indices: [u32; 16], ends: &mut [T; 2]) -> [(u32, u32); 16] {
    let flip = if indices[0] > 1 { 3 } else { 0 };
    if flip != 0 {
        ends.swap(0, 1);
    }
    std::array::from_fn(|texel| (indices[texel] ^ flip, if texel == 0 { 1 } else { 2 }))
}

#[cfg(test)]
mod tests {
    use block_compression::decode::decompress_blocks_as_rgba8;
    use block_compression::{BC7Settings, CompressionVariant};

    use crate::Format;

    fn decoded(block: &[u8]) -> [[u8; 4]; 16] {
        let mut texels = [[0; 4]; 16];
        let variant = CompressionVariant::BC7(BC7Settings::alpha_basic());
        decompress_blocks_as_rgba8(variant, 4, 4, block, texels.as_flattened_mut());
        texels
    }

    #[test]
    fn four_even_steps_come_back_as_they_are() {
        for flip in [0, 3] {
            let step = |index: usize| [0, 84, 171, 255][(index % 4) ^ flip];
            let texels = std::array::from_fn(|texel| [step(texel), 64, 255 - step(texel), step(texel / 4)]);
            assert_eq!(decoded(&super::encode(&texels, 128)), texels);
        }
    }

    #[test]
    fn no_texel_of_a_compressed_block_crosses_the_line() {
        for seed in 0..300_u32 {
            let least_kept = [1, 13, 128, 255][seed as usize % 4];
            let opaque = if seed % 3 == 0 { 0xff00_0000 } else { 0 };
            let words: [u32; 16] =
                std::array::from_fn(|at| (seed * 16 + at as u32).pow(2).wrapping_mul(0x9e37_79b9) | opaque);
            let found = decoded(&crate::blocks::compress(Format::Bc7Srgb, &words, 4, Some(least_kept)));
            let expected = words.map(|word| word.to_le_bytes()[3] >= least_kept);
            assert_eq!(found.map(|texel| texel[3] >= least_kept), expected, "{seed}");
        }
    }
}
