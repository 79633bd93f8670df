//! A prefix code for deflate's literals and lengths, fitted to how often each is used.

/// The 256 literals, the end of a block, and 29 lengths.
pub(super) const SYMBOLS: usize = 286;
/// Four codes this long, and the bits left over from the last byte, fit in 64 bits.
pub(super) const LONGEST: u32 = 14;

pub(super) struct Code {
    /// Each symbol's bits, the first one lowest.
    pub bits: [u32; SYMBOLS],
    pub lengths: [u8; SYMBOLS],
}

impl Code {
    /// Every symbol gets a code, since the counts are only of a sample.
    pub fn fitting(counts: &[u32; SYMBOLS]) -> Self {
        const SPACE: u32 = 1 << LONGEST;
        let least = counts.iter().sum::<u32>() / (SPACE - SYMBOLS as u32) + 1;
        let weights = counts.map(|count| count + least);
        let total: u32 = weights.iter().sum();
        let mut lengths = weights.map(|weight| total.div_ceil(weight).next_power_of_two().ilog2() as u8);

        // Rounding up left some of the code space unused, which a decoder refuses. It goes first to
        // the symbols that gain most by it. The longest code can always take what is left.
        let mut unused = SPACE - lengths.iter().map(|&length| SPACE >> length).sum::<u32>();
        let mut order: [usize; SYMBOLS] = std::array::from_fn(|symbol| symbol);
        order.sort_by_key(|&symbol| std::cmp::Reverse(u64::from(weights[symbol]) << lengths[symbol]));
        while unused > 0 {
            for &symbol in &order {
                if let (2.., Some(left)) = (lengths[symbol], unused.checked_sub(SPACE >> lengths[symbol])) {
                    (lengths[symbol], unused) = (lengths[symbol] - 1, left);
                }
            }
        }
        Self::canonical(lengths)
    }

    /// The code that a decoder makes of these lengths: shorter codes first, and then by symbol.
    fn canonical(lengths: [u8; SYMBOLS]) -> Self {
        let mut counts = [0; LONGEST as usize + 1];
        lengths.iter().for_each(|&length| counts[usize::from(length)] += 1);
        let mut next = [0u32; LONGEST as usize + 1];
        for length in 1..next.len() {
            next[length] = (next[length - 1] + counts[length - 1]) << 1;
        }
        let bits = lengths.map(|length| {
            next[usize::from(length)] += 1;
            (next[usize::from(length)] - 1).reverse_bits() >> (32 - length)
        });
        Self { bits, lengths }
    }
}
