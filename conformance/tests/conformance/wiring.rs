//! Follows the wires of a material graph, in its JSON form.

use std::collections::BTreeMap;

use matbake_graph::{MaterialGraphLibrary, SurfaceOutput};
use serde_json::{Value as Json, json};

/// The graphs of a library, with every inline node moved out under an id.
pub struct Wiring(BTreeMap<String, Json>);

impl Wiring {
    pub fn of(library: &MaterialGraphLibrary) -> Self {
        Self(library.build_all().unwrap().into_iter().map(|(key, material)| (key, json!(material))).collect())
    }

    pub fn graph(&self, key: &str) -> &Json {
        &self.0[key]
    }

    /// The kind and the fields of each node that `start`, a part of the graph `key`, depends on.
    pub fn upstream(&self, key: &str, start: &Json) -> Vec<(&str, &Json)> {
        let graph = self.graph(key);
        let Some(id) = start["Node"].as_str() else {
            let parts = start.as_object().into_iter().flat_map(|parts| parts.values());
            return parts.flat_map(|part| self.upstream(key, part)).collect();
        };
        let (kind, fields) = graph["nodes"][id].as_object().unwrap().iter().next().unwrap();
        let mut found = self.upstream(key, fields);
        if let Some(layer) = fields["layer"].as_str() {
            found.extend(self.upstream(key, &graph["strands"][layer]));
        }
        if let Some(inner) = fields["graph"].as_str() {
            let channel: SurfaceOutput = serde_json::from_value(fields["output"].clone()).unwrap();
            let output = &self.graph(inner)["output"];
            found.extend(self.upstream(inner, output.get(channel.port()).unwrap_or(&output["extra"][channel.port()])));
        }
        found.push((kind, fields));
        found
    }
}
