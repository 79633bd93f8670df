//! Tokens, and their places in the text.

use std::ops::Range;

/// A run of a file's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first.
    pub start: u32,
    /// The one after the last.
    pub end: u32,
}

impl Span {
    /// Its part of the text that it came from.
    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }

    /// Its bytes.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From its start to the end of `last`.
    #[must_use]
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// A word, a literal or a sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it is.
    pub span: Span,
    /// Whether it is the first on its line.
    pub starts_line: bool,
}

macro_rules! token_kinds {
    (keywords { $($keyword:ident $word:literal,)+ } signs { $($sign:ident $spelling:literal,)+ }) => {
        /// What a [`Token`] is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// A word that is not reserved. `param`, `out`, `size` and the like are special only where a statement starts.
            Name,
            /// `1`, `.5` or `1e-6`.
            Number,
            /// `#rgb` or `#rrggbb`.
            Color,
            /// `"text"`.
            String,
            /// The GLSL of a `glsl` block, with its braces.
            Code,
            $(#[doc = concat!("`", $word, "`.")] $keyword,)+
            $(#[doc = concat!("`", $spelling, "`.")] $sign,)+
            /// Something that has been reported as a mistake.
            Invalid,
            /// The end of the file.
            End,
        }

        impl TokenKind {
            /// How a reserved word or a sign is written.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$keyword => Some($word),)+
                    $(Self::$sign => Some($spelling),)+
                    _ => None,
                }
            }

            /// Whether it is a reserved word.
            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|+)
            }

            pub(super) fn of_word(word: &str) -> Self {
                match word {
                    $($word => Self::$keyword,)+
                    _ => Self::Name,
                }
            }

            /// The sign that `text` starts with, and its length. Longer signs are listed first.
            pub(super) fn of_sign(text: &str) -> Option<(Self, usize)> {
                $(if text.starts_with($spelling) {
                    return Some((Self::$sign, $spelling.len()));
                })+
                None
            }
        }
    };
}

token_kinds! {
    keywords {
        Let "let", Var "var", For "for", In "in", If "if", Else "else", Fn "fn", True "true", False "false",
    }
    signs {
        OpenParen "(", CloseParen ")", Comma ",", Colon ":", OpenBracket "[", CloseBracket "]", OpenBrace "{",
        CloseBrace "}", Semicolon ";", Question "?", DotDotEqual "..=", DotDot "..", Dot ".", EqualEqual "==",
        BangEqual "!=", LessEqual "<=", GreaterEqual ">=", PlusEqual "+=", MinusEqual "-=", StarEqual "*=",
        SlashEqual "/=", AndAnd "&&", OrOr "||", Equal "=", Bang "!", Less "<", Greater ">", Plus "+", Minus "-",
        Star "*", Slash "/", Percent "%",
    }
}
