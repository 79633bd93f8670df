//! Why a bake can fail.

use matbake_graph::GraphError;

/// Why a bake gave no textures.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// The graph cannot be baked with these options.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// The bake would take more memory than [`Resources::max_memory`](crate::Resources::max_memory).
    #[error("the bake needs {:.1} MiB of memory, and the limit is {:.1} MiB (--max-memory)", mebibytes(*needed), mebibytes(*limit))]
    #[non_exhaustive]
    Memory {
        /// The bytes that it needs.
        needed: u64,
        /// The bytes that it may use.
        limit: u64,
    },
    /// The backend could not compile or run the graph.
    #[error("the {backend} backend failed: {cause}")]
    #[non_exhaustive]
    Backend {
        /// The backend's name.
        backend: String,
        /// What it said.
        cause: String,
    },
    /// The system would not start the threads.
    #[error("cannot start threads: {0}")]
    Threads(String),
    /// A map's writer failed.
    #[error("cannot write {map}: {source}")]
    #[non_exhaustive]
    Write {
        /// The map's name.
        map: String,
        /// The writer's error.
        source: std::io::Error,
    },
    /// The progress callback asked to stop.
    #[error("the bake was cancelled")]
    Cancelled,
    /// matbake made a program that its own verifier refuses. This is a bug.
    #[error("internal error: {0}")]
    Internal(String),
}

fn mebibytes(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}
