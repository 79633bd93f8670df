//! One module for each command.

pub mod bake;
pub mod check;
pub mod explain;

use std::path::Path;

use matbake::Alpha;
use serde_json::{Value, json};

/// A path as reports give it: with `/` on every system.
fn report_path(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn report_alpha(alpha: Alpha) -> Value {
    match alpha {
        Alpha::Mask { cutoff } => json!({"mode": "mask", "cutoff": cutoff}),
        Alpha::Blend => json!({"mode": "blend"}),
        _ => json!({"mode": "opaque"}),
    }
}
