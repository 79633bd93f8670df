//! Strand layers: their data and checks, what they lower to, and the texels that they bake to.

mod baking;
mod checks;
mod limits;
mod oracle;
mod plans;
mod sets;
mod texels;

use matbake::nodes::{Channel, Decompose, StrandOutput, StrandRelief, Uv};
use matbake::{Input, MaterialGraph, MaterialGraphBuilder, PbrOutput, StrandLayer};

const OUTPUTS: [StrandOutput; 7] = [
    StrandOutput::Coverage,
    StrandOutput::Height,
    StrandOutput::Id,
    StrandOutput::Along,
    StrandOutput::Color,
    StrandOutput::Mass,
    StrandOutput::Occlusion,
];

fn relief(output: StrandOutput) -> StrandRelief {
    StrandRelief::new("grass").output(output)
}

/// A graph whose base colour is the coverage of its one layer.
fn lawn(layer: StrandLayer) -> MaterialGraphBuilder {
    MaterialGraph::builder("test:lawn")
        .strands("grass", layer)
        .node("cover", relief(StrandOutput::Coverage))
        .output(PbrOutput::new().base_color("cover"))
}

fn u() -> Input {
    Decompose::new(Uv, Channel::R).into()
}

fn v() -> Input {
    Decompose::new(Uv, Channel::G).into()
}
