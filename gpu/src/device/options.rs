//! What a caller can ask of [`Gpu::open`](super::Gpu::open).

use crate::Limits;

/// Which adapter to open.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuOptions {
    /// An index from [`devices`](super::devices), or else part of a name in any case. With `None`,
    /// the best adapter.
    pub adapter: Option<String>,
    /// Whether a driver that runs on the processor will do. It is true by default.
    pub allow_software: bool,
    /// For tests: limits to plan within, as far as the adapter allows them.
    #[doc(hidden)]
    pub limits: Option<Limits>,
    /// For tests: what is to go wrong.
    #[doc(hidden)]
    pub faults: Faults,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self { adapter: None, allow_software: true, limits: None, faults: Faults::default() }
    }
}

/// Failures that tests can cause.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Faults {
    /// Destroys the device once it has taken this many submissions after the self-test.
    pub lose_device_after: Option<u64>,
    /// After the self-test, the device has only this many bytes for buffers.
    pub memory_bytes: Option<u64>,
    /// Leaves the barriers out of the shaders.
    pub no_barriers: bool,
    /// Moves the device's estimates of reciprocals and inverse roots.
    pub estimate_error_ulps: i32,
}
