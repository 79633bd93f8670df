//! PNG's row filters.

use std::io;

use super::deflate::Writer;

const SUB: u8 = 1;
const UP: u8 = 2;

/// Writes each row as its differences from the row above. The first has none above it within the
/// band, and uses the texel to the left.
pub(super) fn rows(texels: &[u32], width: usize, write: Writer<'_>) -> io::Result<()> {
    let mut line = vec![0; 1 + 4 * width];
    let mut above: Option<&[u32]> = None;
    for row in texels.chunks_exact(width) {
        if let Some(above) = above {
            line[0] = UP;
            subtract(row, above, &mut line[1..]);
        } else {
            line[0] = SUB;
            subtract(&row[..1], &[0], &mut line[1..]);
            subtract(&row[1..], row, &mut line[5..]);
        }
        write(&line)?;
        above = Some(row);
    }
    Ok(())
}

/// Byte by byte, with no borrow from one to the next.
fn subtract(texels: &[u32], predicted: &[u32], out: &mut [u8]) {
    const TOPS: u32 = 0x8080_8080;
    for ((out, &a), &b) in out.as_chunks_mut::<4>().0.iter_mut().zip(texels).zip(predicted) {
        *out = (((a | TOPS) - (b & !TOPS)) ^ ((a ^ !b) & TOPS)).to_le_bytes();
    }
}
