//! The channels that weathering graphs take in and hand on.

use super::{Draft, Layer, PbrOutput, Subgraph, Wire};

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

impl Layer {
    /// The weathering graph `key`, with this layer's colour, roughness, metalness and height wired in.
    pub fn wired_into(&self, key: &str) -> Subgraph {
        Subgraph::new(key)
            .input("base_color", self.base_color())
            .input("roughness", self.roughness())
            .input("metallic", self.metallic())
            .input("height", self.height())
    }

    /// An output of those four channels.
    pub fn surface(&self) -> PbrOutput {
        PbrOutput::new()
            .base_color(self.base_color())
            .roughness(self.roughness())
            .metallic(self.metallic())
            .height(self.height())
    }
}
