//! The generator of material graphs reaches every node and mode, and its outputs can show a fault.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use matbake_bake::{Backend, Baker, Resources};
use matbake_conformance::{MaterialCase, random_material};
use matbake_graph::Graph;
use matbake_graph::describe::{self, Form, NodeInfo, STRAND_LAYER};
use serde_json::{Value as Json, json};

use crate::wiring::Wiring;

pub static CASES: LazyLock<Vec<MaterialCase>> =
    LazyLock::new(|| (0..2500).map(|case| random_material(3, case)).collect());

/// What no bake takes, and so can only be in a graph unread.
const UNBAKEABLE: [&str; 6] = ["Noise.kind=Simplex", "WorldPos", "WorldNormal", "Triplanar", "WorldMask", "Comment"];

/// All that a node of this kind can be asked for.
fn features_of(kind: &NodeInfo) -> Vec<String> {
    let ports = kind.ports.iter().map(|port| format!("{}.{} wired", kind.name, port.name));
    let fields = kind.fields.iter().flat_map(|field| {
        let variants = if let Form::Choice(variants) = field.form { variants } else { &[] };
        let modes = variants.iter().map(|variant| format!("{}.{}={}", kind.name, field.name, variant.name));
        modes.chain([format!("{}.{} changed", kind.name, field.name)])
    });
    ports.chain(fields).chain([kind.name.to_owned()]).collect()
}

/// What this node asks for.
fn features_in(kind: &str, fields: &Json) -> Vec<String> {
    let defaults = (describe::kinds().chain([&STRAND_LAYER]).find(|known| known.name == kind).unwrap().defaults)();
    let mut features = vec![kind.to_owned()];
    // A node may leave out what it has not changed.
    let mut all = defaults.as_object().cloned().unwrap_or_default();
    all.extend(fields.as_object().cloned().unwrap_or_default());
    for (name, value) in &all {
        let variant = value.as_str().or_else(|| Some(value.as_object()?.keys().next()?));
        features.extend(variant.map(|variant| format!("{kind}.{name}={variant}")));
        features.extend((variant == Some("Node")).then(|| format!("{kind}.{name} wired")));
        // The defaults have been through text, so they are compared as the floats that they stand for.
        let as_floats = |json: &Json| json.as_f64().map_or_else(|| json.clone(), |number| json!(number as f32));
        features.extend((as_floats(value) != as_floats(&defaults[name])).then(|| format!("{kind}.{name} changed")));
    }
    features
}

#[test]
fn every_node_port_field_and_mode_reaches_a_map() {
    let (mut baked, mut present) = (BTreeSet::new(), BTreeSet::new());
    for case in CASES.iter() {
        let wiring = Wiring::of(&case.library);
        let graph = wiring.graph(MaterialCase::KEY);
        let mut channels = graph["output"].clone();
        channels["extra"].take();
        for (kind, fields) in wiring.upstream(MaterialCase::KEY, &channels) {
            baked.extend(features_in(kind, fields));
            let layer = fields["layer"].as_str().and_then(|layer| graph["strands"].get(layer));
            baked.extend(layer.into_iter().flat_map(|layer| features_in(STRAND_LAYER.name, layer)));
        }
        let nodes = graph["nodes"].as_object().unwrap().values().flat_map(|node| node.as_object().unwrap());
        present.extend(nodes.flat_map(|(kind, fields)| features_in(kind, fields)));
    }
    let channels = ["BaseColor", "Roughness", "Metallic", "Occlusion", "Height", "Emissive", "Opacity", "Extra"];
    let wanted = describe::kinds().filter(|kind| !kind.is_an_image()).chain([&STRAND_LAYER]).flat_map(features_of);
    let wanted = wanted.chain(channels.map(|channel| format!("Subgraph.output={channel}")));
    let is_missing = |feature: &String| {
        let bakes = !UNBAKEABLE.iter().any(|unbakeable| feature.starts_with(unbakeable));
        !if bakes { &baked } else { &present }.contains(feature)
    };
    assert_eq!(wanted.filter(is_missing).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_way_of_wiring_comes_often() {
    let texts: Vec<String> = CASES[..1000].iter().map(|case| json!(case.library).to_string()).collect();
    let channels = ["base_color", "roughness", "metallic", "occlusion", "height", "emissive", "opacity", "mask"];
    let wired = channels.map(|channel| format!("\"{channel}\":{{\"Node\""));
    let others =
        ["\"Inline\"", "\"Param\"", "\"Int\"", "\"Bool\"", "\"Live\"", "\"Vec2\"", "\"inputs\":{\"", "\"params\":{\""];
    for needle in wired.iter().map(String::as_str).chain(others) {
        assert!(texts.iter().filter(|text| text.contains(needle)).count() >= 30, "{needle}");
    }
    let nests = |case: &&MaterialCase| json!(case.library.get("part:1")).to_string().contains("\"Subgraph\"");
    assert!(CASES[..1000].iter().filter(nests).count() >= 10);
}

#[test]
fn outputs_of_materials_are_not_mostly_constant_or_saturated() {
    let mut resources = Resources::default();
    resources.backend = Backend::Interp;
    let baker = Baker::new(&resources).unwrap();
    let (mut lively, mut all) = (0, 0);
    for case in &CASES[..300] {
        let material = case.build().unwrap();
        let output = json!(material.graph().output);
        let (planes, _) = baker.prepare(&Graph::from(material), &case.options).unwrap().planes().unwrap();
        for (_, plane) in planes.iter().filter(|(channel, _)| output[channel].get("Node").is_some()) {
            // As a map holds them: all that is beyond 0 or 1 is one value.
            let mut codes: Vec<u8> = plane.lanes()[0].iter().map(|value| (value * 255.0) as u8).collect();
            codes.sort_unstable();
            let commonest = codes.chunk_by(PartialEq::eq).map(<[u8]>::len).max().unwrap();
            lively += usize::from(10 * commonest < 9 * codes.len());
            all += 1;
        }
    }
    println!("{lively} of {all} material outputs are lively");
    assert!(100 * lively >= 70 * all, "{lively} of {all}");
}

/// Pinned, so that a seed and case from one platform are known to repeat on another.
#[test]
fn materials_are_the_same_everywhere() {
    let described =
        |case: &MaterialCase| format!("{}{:?}{}", json!(case.library), case.options.size, case.options.seed);
    let text: String = CASES[..100].iter().map(described).collect();
    assert_eq!(twox_hash::XxHash64::oneshot(0, text.as_bytes()), 16142139796770661902);
}
