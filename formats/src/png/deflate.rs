//! Pieces of one zlib stream that are compressed apart and then joined.
//!
//! `fdeflate` is several times faster than a general deflater, but only writes whole streams of one
//! block. Each piece is such a stream, with its ends rewritten. The crate's version is pinned, since
//! this relies on its code table and since file bytes must not change with a dependency.

use std::io;

/// A zlib header: deflate, a 32 KiB window, the fastest level.
pub(super) const HEADER: [u8; 2] = [0x78, 0x01];

/// An empty stored block that is marked as the last.
pub(super) const LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];

pub(super) type Writer<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// Appends deflate blocks that hold what `produce` writes, and that any other block can follow.
pub(super) fn open_ended(out: &mut Vec<u8>, produce: impl FnOnce(Writer<'_>) -> io::Result<()>) -> io::Result<Adler> {
    let start = out.len();
    let mut compressor = fdeflate::Compressor::new(&mut *out)?;
    let mut length = 0;
    produce(&mut |bytes| {
        length += bytes.len() as u64;
        compressor.write_data(bytes)
    })?;
    compressor.finish()?;

    let trailer = out.split_off(out.len() - 4);
    let [low, high] = [2, 0].map(|at| u64::from(u16::from_be_bytes([trailer[at], trailer[at + 1]])));
    out.drain(start..start + HEADER.len());
    // This bit marks the last block.
    out[start] &= !1;
    // An empty stored block brings the stream to a byte boundary. Its header is three zero bits.
    // The end-of-block code ends in a one, so the zeros above that are padding, which can serve.
    if out[out.len() - 1].leading_zeros() < 3 {
        out.push(0);
    }
    out.extend([0, 0, 0xff, 0xff]);
    Ok(Adler { low, high, length })
}

/// The Adler-32 checksum of a piece.
#[derive(Clone, Copy, Debug)]
pub(super) struct Adler {
    low: u64,
    high: u64,
    length: u64,
}

impl Adler {
    pub const EMPTY: Self = Self { low: 1, high: 0, length: 0 };
    const MODULUS: u64 = 65521;

    /// The checksum of two pieces end to end. The second's sums started from 1, not from `self.low`.
    pub fn followed_by(self, next: Self) -> Self {
        let lead = self.low + Self::MODULUS - 1;
        Self {
            low: (next.low + lead) % Self::MODULUS,
            high: (self.high + next.high + lead * next.length) % Self::MODULUS,
            length: self.length + next.length,
        }
    }

    pub fn to_be_bytes(self) -> [u8; 4] {
        (((self.high << 16) | self.low) as u32).to_be_bytes()
    }
}
