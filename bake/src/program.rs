//! Turns a graph into the program that makes its finished texels.

use matbake_graph::Graph;
use matbake_ir::build::{Float, Int, PassBuilder};
use matbake_ir::{Program, Size, Target, Verified};

use crate::BakeError;

/// What to bake. With the graph, this decides every byte of the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The size of the maps. The default is the graph's own.
    pub size: Option<Size>,
    /// The maps to bake. The default, an empty list, means all that the graph has.
    pub only: Vec<String>,
    /// A graph that expands to more ops than this is refused. The default is two million.
    pub max_ops: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { size: None, only: Vec::new(), max_ops: 2_000_000 }
    }
}

impl Options {
    /// The maps that a bake of `graph` makes, in order.
    pub fn maps<'g>(&self, graph: &'g Graph) -> Result<Vec<&'g str>, BakeError> {
        self.only.iter().try_for_each(|name| matbake_graph::check_map(graph, name))?;
        let wanted = |map: &&str| self.only.is_empty() || self.only.iter().any(|name| name == map);
        Ok(graph.maps().into_iter().filter(wanted).collect())
    }
}

/// The program that bakes `graph`. Each map is an output of RGBA8 texels, red in the low byte.
pub fn lower(graph: &Graph, options: &Options) -> Result<Verified, BakeError> {
    let (maps, size) = (options.maps(graph)?, options.size.unwrap_or(graph.size()));
    let expr = matbake_graph::lower(
        graph,
        &matbake_graph::Request { maps: &maps, node: None, size, seed: 0, max_ops: options.max_ops },
    )?
    .expr;

    let pass = PassBuilder::new(size);
    let roots = expr.expand(&pass, options.max_ops).map_err(|error| matbake_graph::refusal("outputs", &error))?;
    for (map, channels) in maps.iter().zip(roots.chunks(4)) {
        pass.store(Target::Output((*map).to_owned()), pack_rgba8(&pass, &channels.concat()).value());
    }
    let mut program = Program::default();
    pass.finish(&mut program);
    program.verify().map_err(|error| BakeError::Internal(error.to_string()))
}

fn pack_rgba8<'b>(pass: &'b PassBuilder, channels: &[Float<'b>]) -> Int<'b> {
    // Alpha goes first: it is usually constant, and then joins any other constant channels.
    let codes = channels.iter().zip([0, 8, 16, 24]).rev().map(|(channel, shift)| channel.to_unorm8() << shift);
    codes.fold(pass.int(0), |texel, code| texel | code)
}
