//! Why building failed, at either level.

/// Why an expression or a routine could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// It takes more ops than the limit allows.
    #[error("it expands to more than {limit} ops")]
    TooManyOps {
        /// The limit.
        limit: usize,
    },
    /// An op was given operands or settings that it cannot take.
    #[error("{0}")]
    IllFormed(String),
}
