//! Facts about integers.

/// An unsigned interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ints {
    pub lo: u32,
    pub hi: u32,
}

impl Ints {
    pub const ANY: Self = Self { lo: 0, hi: u32::MAX };

    /// The low words of an interval of wide integers: an interval still, unless it wraps midway.
    fn wrapped(lo: i128, hi: i128) -> Self {
        if lo >> 32 == hi >> 32 { Self { lo: lo as u32, hi: hi as u32 } } else { Self::ANY }
    }

    fn wide(self) -> (i128, i128) {
        (self.lo.into(), self.hi.into())
    }

    pub fn signed(lo: i32, hi: i32) -> Self {
        Self::wrapped(lo.into(), hi.into())
    }

    pub fn as_signed(self) -> (i32, i32) {
        let (lo, hi) = (self.lo as i32, self.hi as i32);
        if (lo < 0) == (hi < 0) { (lo, hi) } else { (i32::MIN, i32::MAX) }
    }

    /// Ones in every bit that a value can have set.
    pub fn bits_used(self) -> u32 {
        u32::MAX.checked_shr(self.hi.leading_zeros()).unwrap_or(0)
    }

    pub fn union(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    pub fn add(self, other: Self) -> Self {
        let (a, b) = (self.wide(), other.wide());
        Self::wrapped(a.0 + b.0, a.1 + b.1)
    }

    pub fn sub(self, other: Self) -> Self {
        let (a, b) = (self.wide(), other.wide());
        Self::wrapped(a.0 - b.1, a.1 - b.0)
    }

    pub fn mul(self, other: Self) -> Self {
        let (a, b) = (self.wide(), other.wide());
        Self::wrapped(a.0 * b.0, a.1 * b.1)
    }

    pub fn shl(self, by: u32) -> Self {
        let (lo, hi) = self.wide();
        Self::wrapped(lo << (by % 32), hi << (by % 32))
    }

    pub fn shr(self, by: u32) -> Self {
        Self { lo: self.lo.wrapping_shr(by), hi: self.hi.wrapping_shr(by) }
    }
}
