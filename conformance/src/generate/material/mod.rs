//! Random material graphs, drawn from the nodes' descriptions.
//!
//! A new node is drawn as soon as it is declared. It needs a row in `settings.rs` only if most
//! draws of a field would be invalid or blank. Nodes that need a file are left out, since a case must replay from its text.

mod code;
mod graph_writer;
mod settings;
pub(super) mod values;

use matbake_bake::Options;
use matbake_graph::{GraphError, Material, MaterialGraphLibrary};
use matbake_ir::Size;

pub(crate) use self::code::CODE;
use self::graph_writer::GraphWriter;
pub(crate) use self::graph_writer::typed;
pub(crate) use self::settings::settings;
use super::Random;

/// No node has more cells than this, so that a bake can be small.
pub(crate) const MAX_LATTICE: u32 = 32;

/// A generated material, and how to bake it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MaterialCase {
    /// The graph, under [`MaterialCase::KEY`], and its subgraphs.
    pub library: MaterialGraphLibrary,
    /// A small size that holds the graph's lattice, and a seed.
    pub options: Options,
}

impl MaterialCase {
    /// The graph's key in the library.
    pub const KEY: &str = "main";

    /// Builds the graph.
    ///
    /// # Errors
    /// Only if matbake or the generator is at fault.
    pub fn build(&self) -> Result<Material, GraphError> {
        self.library.build(Self::KEY)
    }
}

pub(super) fn generate(random: &mut Random) -> MaterialCase {
    let mut library = MaterialGraphLibrary::new();
    for number in 0..random.weighted(&[(15, 0), (4, 1), (1, 2)]) {
        let (inputs, nodes) = (random.int(0..=2), random.int(1..=3));
        let mut writer = GraphWriter::new(random, &library, &format!("part:{number}"));
        (0..inputs).for_each(|_| writer.add_input());
        writer.grow(nodes);
        library.insert(writer.finish());
    }
    let nodes = random.int(2..=7);
    let mut writer = GraphWriter::new(random, &library, MaterialCase::KEY);
    writer.grow(nodes);
    library.insert(writer.finish());

    let lattice = library.build(MaterialCase::KEY).map_or([MAX_LATTICE; 2], |material| material.finest_lattice());
    let [width, height] = lattice.map(|cells| cells.max(8) + random.int(0..=9));
    let mut options = Options::default();
    options.size = Some(Size::new(width, height));
    options.seed = if random.percent(30) { 0 } else { u64::from(random.bits()) << random.int(0..=32) };
    MaterialCase { library, options }
}
