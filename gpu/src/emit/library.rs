//! The functions and buffers that shaders refer to.

use std::collections::BTreeSet;

use super::{FIRST_BINDING, Flaws};

/// Something at a module's top level. Its name determines its text, so stages can share a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Declaration {
    /// `source{binding}`.
    Source(u32),
    /// `target{binding}`.
    Target(u32),
    /// `flag`, which is all that a poll binds.
    Flag,
    Function(Function),
    /// `read{first}_to_{last}`, which reads a source whose pages are at these bindings.
    PagedRead {
        first: u32,
        last: u32,
        page_words: u32,
    },
}

/// A fixed function. The barrier and the guards are written in place instead: Mesa takes
/// quadratic time to inline calls, which is seconds for a few thousand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Function {
    Divide,
    SquareRoot,
    FromSigned,
    FromUnsigned,
    StoredBits,
    FromBits,
    Wrapped,
}

impl Function {
    pub fn name(self) -> &'static str {
        match self {
            Self::Divide => "divide",
            Self::SquareRoot => "square_root",
            Self::FromSigned => "from_signed",
            Self::FromUnsigned => "from_unsigned",
            Self::StoredBits => "stored_bits",
            Self::FromBits => "from_bits",
            Self::Wrapped => "wrapped",
        }
    }

    fn text(self) -> &'static str {
        match self {
            Self::Divide => include_str!("wgsl/divide.wgsl"),
            Self::SquareRoot => include_str!("wgsl/square_root.wgsl"),
            Self::FromSigned => include_str!("wgsl/from_signed.wgsl"),
            Self::FromUnsigned => include_str!("wgsl/from_unsigned.wgsl"),
            Self::StoredBits => include_str!("wgsl/stored_bits.wgsl"),
            Self::FromBits => include_str!("wgsl/from_bits.wgsl"),
            Self::Wrapped => include_str!("wgsl/wrapped.wgsl"),
        }
    }

    fn text_with(self, flaws: Flaws) -> String {
        match self {
            Self::Divide => perturb(self.text(), "1.0f / f32(divisor)", flaws.estimate_error_ulps),
            Self::SquareRoot => perturb(self.text(), "inverseSqrt(scaled)", flaws.estimate_error_ulps),
            _ => self.text().into(),
        }
    }
}

/// Moves the value of the expression `estimate` in `text` by `ulps`.
fn perturb(text: &str, estimate: &str, ulps: i32) -> String {
    match ulps {
        0 => text.into(),
        _ => text.replace(estimate, &format!("bitcast<f32>(bitcast<u32>({estimate}) + {}u)", ulps.cast_unsigned())),
    }
}

/// The head of a module: what every shader uses, and then `declarations`.
pub(super) fn print(declarations: &BTreeSet<Declaration>, flaws: Flaws) -> String {
    let mut text = String::from(include_str!("wgsl/head.wgsl"));
    for &declaration in declarations {
        text += &match declaration {
            Declaration::Source(at) => format!("@group(0) @binding({at}) var<storage, read> source{at}: array<u32>;\n"),
            Declaration::Target(at) => {
                format!("@group(0) @binding({at}) var<storage, read_write> target{at}: array<u32>;\n")
            }
            Declaration::Flag => {
                format!("@group(0) @binding({FIRST_BINDING}) var<storage, read_write> flag: atomic<u32>;\n")
            }
            Declaration::Function(function) => format!("\n{}", function.text_with(flaws)),
            Declaration::PagedRead { first, last, page_words } => paged_read(first, last, page_words),
        };
    }
    text + "\n"
}

fn paged_read(first: u32, last: u32, page_words: u32) -> String {
    let mut text = format!("\nfn read{first}_to_{last}(index: u32) -> u32 {{\n");
    text += &format!("    let page = index >> {}u;\n", page_words.ilog2());
    text += &format!("    let word = index & {:#x}u;\n", page_words - 1);
    for binding in first..last {
        text += &format!("    if page == {}u {{ return source{binding}[word]; }}\n", binding - first);
    }
    text + &format!("    return source{last}[word];\n}}\n")
}
