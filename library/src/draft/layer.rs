//! Reads several channels of one subgraph.

use matbake_graph::SurfaceOutput;
use matbake_graph::nodes::Subgraph;

use super::{Draft, Wire};

/// One use of a subgraph. A channel gets its node, `<name>.<channel>`, when it is first read.
pub(crate) struct Layer {
    draft: Draft,
    subgraph: Subgraph,
}

impl Draft {
    pub fn layer(&self, name: &'static str, subgraph: Subgraph) -> Layer {
        Layer { draft: self.scoped(name), subgraph }
    }
}

macro_rules! channels {
    ($($name:ident $output:ident),+) => {$(
        pub fn $name(&self) -> Wire {
            self.read(stringify!($name), SurfaceOutput::$output)
        }
    )+};
}

impl Layer {
    channels!(base_color BaseColor, roughness Roughness, metallic Metallic, occlusion Occlusion, height Height);

    pub fn extra(&self, name: &'static str) -> Wire {
        self.read(name, SurfaceOutput::Extra(name.to_owned()))
    }

    fn read(&self, name: &'static str, output: SurfaceOutput) -> Wire {
        self.draft.node(name, self.subgraph.clone().output(output))
    }
}
