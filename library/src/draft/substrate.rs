//! The inputs that weathering graphs share.

use super::{Draft, Wire};

/// The surface that is wired in to be weathered.
pub(crate) struct Substrate {
    pub height: Wire,
    pub base_color: Wire,
    pub roughness: Wire,
}

impl Draft {
    pub fn substrate(&self) -> Substrate {
        Substrate {
            height: self.input("height", 0.5),
            base_color: self.color_input("base_color", [0.5; 3]),
            roughness: self.input("roughness", 0.8),
        }
    }
}
