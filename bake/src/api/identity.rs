//! What a batch needs of a bake: its identity, and the size of its planes.

use std::sync::LazyLock;

use twox_hash::XxHash64;

use super::prepared_bake::PreparedBake;
use crate::planning::plane_graph::PlaneDefinition;
use crate::planning::plane_key::PlaneKey;
use crate::planning::workload::Workload;

/// Hashes of what every op, node, filter and encoder gives, which a test keeps true.
const OUTPUT_PINS: &str = include_str!("../output-pins.txt");

/// Differs whenever the same workload would give other bytes, since it is made from the pins.
static OUTPUT_VERSION: LazyLock<u64> = LazyLock::new(|| version_of(OUTPUT_PINS));

/// Differs between any two builds of matbake that would bake a graph to other bytes.
pub fn output_version() -> u64 {
    *OUTPUT_VERSION
}

/// A checkout's line endings play no part.
fn version_of(pins: &str) -> u64 {
    XxHash64::oneshot(0, Vec::from_iter(pins.lines()).join("\n").as_bytes())
}

#[doc(hidden)]
impl PreparedBake<'_> {
    /// Bakes for which this is equal give equal maps, on any machine.
    pub fn identity(&self) -> Vec<u8> {
        [&self.workload].into_iter().chain(&self.frames).flat_map(identity).collect()
    }

    /// What all its planes would take in a cache.
    pub fn plane_bytes(&self) -> u64 {
        self.workload.plane_graph.all().iter().filter(|plane| plane.within == 0).map(PlaneDefinition::bytes).sum()
    }
}

pub(super) fn identity(workload: &Workload) -> Vec<u8> {
    let Workload {
        size,
        layout,
        plane_graph,
        expr,
        ports,
        reads,
        relief,
        cut_flag,
        errors: _,
        images: _,
        pictures: _,
        constant_lanes: _,
        warnings: _,
        inspection: _,
    } = workload;
    let version = *OUTPUT_VERSION;
    let text = format!("{version:x} {size} {layout:?} {ports:?} {relief:?} {cut_flag} {:#}", expr.canonical());
    PlaneKey::new(text.into(), reads.iter().map(|&read| plane_graph[read].key.clone()).collect()).to_bytes()
}

#[cfg(test)]
mod tests {
    use matbake_graph::{Graph, MaterialGraph};

    use super::*;
    use crate::api::baker::Baker;
    use crate::options::Options;
    use crate::runtime::resources::Resources;

    #[test]
    fn every_pin_is_in_every_identity() {
        let version = version_of(OUTPUT_PINS);
        assert_eq!(version_of(&Vec::from_iter(OUTPUT_PINS.lines()).join("\r\n")), version);
        for pin in OUTPUT_PINS.lines() {
            assert_ne!(version_of(&OUTPUT_PINS.replace(pin, &format!("0{pin}"))), version);
        }
        let graph = Graph::from(MaterialGraph::builder("test:plain").build().unwrap());
        let identity =
            Baker::new(&Resources::default()).unwrap().prepare(&graph, &Options::default()).unwrap().identity();
        assert!(String::from_utf8_lossy(&identity).contains(&format!("{version:x}")));
    }
}
