//! PNG's row filters.

use super::deflate::Piece;

const SUB: u8 = 1;
const UP: u8 = 2;

/// Writes each row as its differences from the row above. The first has none above it within the
/// band, and uses the texel to the left.
pub(super) fn rows<const N: usize>(
    words: &[u32],
    width: usize,
    texel_words: usize,
    bytes: impl Fn(u32) -> [u8; N] + Copy,
    piece: &mut Piece<'_>,
) {
    let mut above: Option<&[u32]> = None;
    for row in words.chunks_exact(width * texel_words) {
        let line = piece.next_row(1 + N * row.len());
        if let Some(above) = above {
            line[0] = UP;
            subtract(row, above, bytes, &mut line[1..]);
        } else {
            line[0] = SUB;
            subtract(&row[..texel_words], &[0; 2], bytes, &mut line[1..]);
            subtract(&row[texel_words..], row, bytes, &mut line[1 + N * texel_words..]);
        }
        above = Some(row);
    }
}

/// Byte by byte, with no borrow from one to the next.
fn subtract<const N: usize>(texels: &[u32], predicted: &[u32], bytes: impl Fn(u32) -> [u8; N], out: &mut [u8]) {
    const TOPS: u32 = 0x8080_8080;
    pulp::Arch::new().dispatch(|| {
        for ((out, &a), &b) in out.as_chunks_mut::<N>().0.iter_mut().zip(texels).zip(predicted) {
            *out = bytes(((a | TOPS) - (b & !TOPS)) ^ ((a ^ !b) & TOPS));
        }
    });
}
