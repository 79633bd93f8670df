//! Block compression. Each block's bytes depend on its own texels alone.

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::{compress_rgba8, compress_rgba16};
use block_compression::{BC6HSettings, BC7Settings, CompressionVariant};
use half::f16;

use crate::{Format, cut_block};

/// A BC7 block is good enough once its squared errors sum to this, which is 44 dB in its colours.
const GOOD_ENOUGH: u32 = 124;

/// Compresses whole rows of `width` texels. Blocks past an edge repeat the last column or row.
pub(crate) fn compress(format: Format, words: &[u32], width: usize, least_kept: Option<u8>) -> Vec<u8> {
    let texel_words = format.texel().words();
    let (height, across) = (words.len() / texel_words / width, width.div_ceil(4));
    let mut blocks = vec![0; across * height.div_ceil(4) * format.texel_bytes()];
    let mut previous = None;
    for (at, out) in blocks.chunks_exact_mut(format.texel_bytes()).enumerate() {
        let texels: [[u32; 2]; 16] = std::array::from_fn(|texel| {
            let (x, y) = (at % across * 4 + texel % 4, at / across * 4 + texel / 4);
            let first = (y.min(height - 1) * width + x.min(width - 1)) * texel_words;
            [words[first], words[first + texel_words - 1]]
        });
        // Flat areas are common, and cost a comparison.
        let known = previous.filter(|(same, _)| *same == texels);
        let (_, block) = previous.insert(known.unwrap_or_else(|| (texels, compress_block(format, texels, least_kept))));
        out.copy_from_slice(&block[..out.len()]);
    }
    blocks
}

fn compress_block(format: Format, texels: [[u32; 2]; 16], least_kept: Option<u8>) -> [u8; 16] {
    let bytes = texels.map(|[word, _]| word.to_le_bytes());
    match format {
        Format::Bc4Unorm => of_bytes(CompressionVariant::BC4, &bytes),
        Format::Bc5Unorm => of_bytes(CompressionVariant::BC5, &bytes),
        Format::Bc6hFloat => bc6h(texels),
        _ => bc7(&bytes, least_kept),
    }
}

fn of_bytes(variant: CompressionVariant, texels: &[[u8; 4]; 16]) -> [u8; 16] {
    let mut block = [0; 16];
    compress_rgba8(variant, texels.as_flattened(), &mut block, 4, 4, 16);
    block
}

/// The format has no sign, so what is negative becomes 0.
fn bc6h(texels: [[u32; 2]; 16]) -> [u8; 16] {
    let unsigned = |bits: u32| f16::from_bits((bits as i16).max(0) as u16);
    let halves = texels.map(|[low, high]| [low, low >> 16, high, high >> 16].map(unsigned));
    let mut block = [0; 16];
    compress_rgba16(CompressionVariant::BC6H(BC6HSettings::fast()), halves.as_flattened(), &mut block, 4, 4, 16);
    block
}

/// Searches harder only while the block is poor, since most are served by the quickest mode.
fn bc7(texels: &[[u8; 4]; 16], least_kept: Option<u8>) -> [u8; 16] {
    let efforts = if texels.iter().all(|texel| texel[3] == u8::MAX) {
        [BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast(), BC7Settings::opaque_basic()]
    } else {
        [BC7Settings::alpha_ultrafast(), BC7Settings::alpha_very_fast(), BC7Settings::alpha_basic()]
    };
    let mut best = (u32::MAX, [0; 16]);
    for (variant, bearable) in efforts.map(CompressionVariant::BC7).into_iter().zip([GOOD_ENOUGH, 2 * GOOD_ENOUGH, 0]) {
        let (block, mut decoded) = (of_bytes(variant, texels), [0; 64]);
        decompress_blocks_as_rgba8(variant, 4, 4, &block, &mut decoded);
        let errors = decoded.iter().zip(texels.as_flattened()).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2));
        let mut alphas = decoded.iter().skip(3).step_by(4).zip(texels.map(|texel| texel[3]));
        if least_kept.is_none_or(|least| alphas.all(|(&found, given)| (found >= least) == (given >= least))) {
            best = best.min((errors.sum(), block));
        }
        if best.0 <= bearable {
            break;
        }
    }
    least_kept.filter(|_| best.0 == u32::MAX).map_or(best.1, |least| cut_block::encode(texels, least))
}
