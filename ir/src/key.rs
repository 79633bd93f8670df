//! Stable 64-bit keys.

use std::fmt::{self, Write};
use std::hash::Hasher;

use twox_hash::XxHash64;

use crate::Program;
use crate::expr::Expr;

impl Program {
    /// A hash of the program that is the same on every platform and with every compiler.
    pub fn key(&self) -> u64 {
        key_of(self)
    }
}

impl Expr {
    /// A hash of the expression that is the same on every platform and with every compiler.
    pub fn key(&self) -> u64 {
        key_of(self)
    }
}

/// XXH64 of the alternate text form, which gives floats as bits and so owes nothing to how Rust
/// prints them or lays out its enums.
fn key_of(item: &impl fmt::Display) -> u64 {
    struct Digest(XxHash64);

    impl Write for Digest {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            self.0.write(text.as_bytes());
            Ok(())
        }
    }

    let mut digest = Digest(XxHash64::with_seed(0));
    // A digest accepts every write.
    let _ = write!(digest, "{item:#}");
    digest.0.finish()
}
