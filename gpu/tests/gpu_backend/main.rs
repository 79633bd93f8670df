//! The emitter's text, and the backend against the interpreter with no tolerance.

#[cfg(feature = "wgpu")]
mod arithmetic;
#[cfg(feature = "wgpu")]
mod control_flow;
mod device;
#[cfg(feature = "wgpu")]
mod failures;
#[cfg(feature = "wgpu")]
mod loops;
#[cfg(feature = "wgpu")]
mod memory;
#[cfg_attr(not(feature = "wgpu"), allow(dead_code, reason = "most of it serves the tests that need a device"))]
mod raw_builder;
#[cfg(feature = "wgpu")]
mod self_test;
#[cfg(feature = "wgpu")]
mod sinks;
mod text;
