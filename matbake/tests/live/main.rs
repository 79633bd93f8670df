//! Live materials: the partition, its WGSL, and what a device makes of that.

mod anti_tiling;
mod compute;
mod device;
#[allow(dead_code, clippy::unwrap_used, reason = "it is written for the reference page")]
#[path = "../reference/examples.rs"]
mod examples;
mod glsl;
mod library;
mod nodes;
mod partition;
mod render;
mod support;
mod text;

/// `examples` names its pictures by this.
const PICTURES: &str = "";
