//! Pieces of one zlib stream that are compressed apart and then joined.
//!
//! Filtered texels are small numbers and runs of zeros, so those are all that is coded, and no other
//! match is sought. The general fast deflaters branch on each zero byte, of which an opaque texel
//! always has one. This one branches once in 32 bytes, and is several times quicker for it.

use super::huffman::{Code, LONGEST, SYMBOLS};

/// A zlib header: deflate, a 32 KiB window, the fastest level.
pub(super) const HEADER: [u8; 2] = [0x78, 0x01];

/// An empty stored block that is marked as the last.
pub(super) const LAST_BLOCK: [u8; 5] = [1, 0, 0, 0xff, 0xff];

/// A block ends with the row that takes it past this many bytes, so it stays in cache.
const BLOCK_BYTES: usize = 250_000;
/// The most that a block's header and end take.
const BLOCK_OVERHEAD: usize = 160;
/// Zeros become a run if they fill chunks of this many bytes.
const CHUNK: usize = 32;
/// The code is fitted to one chunk in this many.
const SAMPLED: usize = 17;
/// How many coded bytes are gathered before they are appended. A power of two.
const STAGE: usize = 8192;

const END_OF_BLOCK: usize = 256;
const LONGEST_MATCH: usize = 258;

/// The most bytes that a piece of this length can be compressed to.
pub(super) fn largest(length: usize) -> usize {
    (length * LONGEST as usize).div_ceil(8) + (length / BLOCK_BYTES + 1) * BLOCK_OVERHEAD + LAST_BLOCK.len()
}

/// Appends deflate blocks that any other block can follow.
pub(super) struct Piece<'a> {
    out: &'a mut Vec<u8>,
    waiting: Vec<u8>,
    pending: Pending,
    checksum: Adler,
}

impl<'a> Piece<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        Self { out, waiting: Vec::new(), pending: Pending::default(), checksum: Adler::EMPTY }
    }

    /// Room for the next bytes, to be filled.
    pub fn next_row(&mut self, length: usize) -> &mut [u8] {
        if self.waiting.len() >= BLOCK_BYTES {
            self.write_block();
        }
        let start = self.waiting.len();
        self.waiting.reserve_exact(BLOCK_BYTES + length - start);
        self.waiting.resize(start + length, 0);
        &mut self.waiting[start..]
    }

    pub fn finish(mut self) -> Adler {
        self.write_block();
        // An empty stored block brings the stream to a byte boundary. Its header is three zero bits.
        self.out.extend(&self.pending.bits.to_le_bytes()[..(self.pending.count as usize + 3).div_ceil(8)]);
        self.out.extend([0, 0, 0xff, 0xff]);
        self.checksum
    }

    fn write_block(&mut self) {
        let (bytes, code) = (&self.waiting[..], Code::fitting(&sample(&self.waiting)));
        self.checksum = self.checksum.followed_by(Adler::of(bytes));
        let block = Block { out: self.out, stage: &mut [0; STAGE + 8], staged: 0, pending: self.pending, code: &code };
        // With the wider instruction sets come shifts that take one instruction.
        self.pending = pulp::Arch::new().dispatch(
            #[inline(always)]
            || block.write(bytes),
        );
        self.waiting.clear();
    }
}

fn sample(bytes: &[u8]) -> [u32; SYMBOLS] {
    let mut counts = [0; SYMBOLS];
    for chunk in bytes.chunks(CHUNK).step_by(SAMPLED) {
        if chunk == [0; CHUNK] {
            counts[length_symbol(LONGEST_MATCH).0] += 1;
        } else {
            chunk.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        }
    }
    counts
}

/// A match's symbol, its extra bits, and how many of those there are.
fn length_symbol(length: usize) -> (usize, u64, u32) {
    let beyond = length - 3;
    let extra = (beyond | 4).ilog2() - 2;
    match length {
        LONGEST_MATCH => (SYMBOLS - 1, 0, 0),
        _ => (END_OF_BLOCK + 1 + 4 * extra as usize + (beyond >> extra), beyond as u64 % (1 << extra), extra),
    }
}

/// Bits that do not yet fill a byte.
#[derive(Clone, Copy, Default)]
struct Pending {
    bits: u64,
    count: u32,
}

struct Block<'a> {
    out: &'a mut Vec<u8>,
    stage: &'a mut [u8; STAGE + 8],
    staged: usize,
    pending: Pending,
    code: &'a Code,
}

impl Block<'_> {
    #[inline(always)]
    fn write(mut self, bytes: &[u8]) -> Pending {
        self.header();
        let ((chunks, rest), mut zeros) = (bytes.as_chunks::<CHUNK>(), 0);
        for chunk in chunks {
            if *chunk == [0; CHUNK] {
                zeros += CHUNK;
                continue;
            }
            self.run(std::mem::take(&mut zeros));
            for four in chunk.as_chunks::<4>().0 {
                let (bits, count) = four.iter().rev().fold((0, 0), |(bits, count), &byte| {
                    let (own, length) = self.symbol(byte.into());
                    (bits << length | own, count + length)
                });
                self.put((bits, count));
            }
            self.make_room();
        }
        self.run(zeros);
        for symbol in rest.iter().map(|&byte| byte.into()).chain([END_OF_BLOCK]) {
            self.put(self.symbol(symbol));
        }
        self.out.extend(&self.stage[..self.staged]);
        self.pending
    }

    /// RFC 1951, 3.2.7. Each length is written plainly, in four bits.
    #[inline(always)]
    fn header(&mut self) {
        const DISTANCES: [u8; 2] = [1, 1];
        // Not the last block; codes of its own; how many there are of each of the three kinds.
        for field in [(0, 1), (2, 2), (SYMBOLS as u64 - 257, 5), (DISTANCES.len() as u64 - 1, 5), (19 - 4, 4)] {
            self.put(field);
        }
        // The three symbols that repeat a length come first, and are not used.
        for symbol in 0..19 {
            self.put((if symbol < 3 { 0 } else { 4 }, 3));
        }
        for length in self.code.lengths.into_iter().chain(DISTANCES) {
            self.put((u64::from(length.reverse_bits() >> 4), 4));
        }
    }

    /// One zero, and matches that repeat it.
    #[inline(always)]
    fn run(&mut self, zeros: usize) {
        let Some(mut left) = zeros.checked_sub(1) else { return };
        self.put(self.symbol(0));
        while left > 0 {
            // No match is shorter than three.
            let length = if left <= LONGEST_MATCH { left } else { LONGEST_MATCH.min(left - 3) };
            let (symbol, extra, count) = length_symbol(length);
            self.put(self.symbol(symbol));
            // The distance of one is a zero bit.
            self.put((extra, count + 1));
            self.make_room();
            left -= length;
        }
    }

    #[inline(always)]
    fn symbol(&self, symbol: usize) -> (u64, u32) {
        (self.code.bits[symbol].into(), self.code.lengths[symbol].into())
    }

    /// Takes up to 56 bits.
    #[inline(always)]
    fn put(&mut self, (bits, count): (u64, u32)) {
        let (bits, count) = (self.pending.bits | bits << self.pending.count, self.pending.count + count);
        self.stage[self.staged % STAGE..][..8].copy_from_slice(&bits.to_le_bytes());
        self.staged += count as usize / 8;
        self.pending = Pending { bits: bits >> (count & !7), count: count % 8 };
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.staged > STAGE - 4 * CHUNK {
            self.out.extend(&self.stage[..std::mem::take(&mut self.staged)]);
        }
    }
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

    fn of(bytes: &[u8]) -> Self {
        let sums = u64::from(simd_adler32::adler32(&bytes));
        Self { low: sums & 0xffff, high: sums >> 16, length: bytes.len() as u64 }
    }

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
