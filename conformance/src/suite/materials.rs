//! Each material node in each combination of its modes, many to a graph.
//!
//! A graph's height is a mosaic in which every texel is one node's value. A bake's program puts the
//! height out as floats too, so that no bit is lost to an encoding.

use std::collections::BTreeMap;

use matbake_bake::Options;
use matbake_graph::describe::{self, Form, NodeInfo};
use matbake_graph::{Graph, Material, MaterialGraphLibrary, Request, ValueType};
use matbake_ir::Verified;
use serde_json::{Map, Value as Json, json};

use super::graphs::SIZE;
use crate::Fault;
use crate::fault::catching;
use crate::generate::material::{CODE, settings, typed};
use crate::generate::{Random, lower_material};

/// A GPU is slow to make a pipeline, but each node should keep some eighty texels.
const NODES_IN_A_GRAPH: usize = 30;

/// For each combination of modes. Some are seldom valid, and a few never.
const DRAWS: usize = 100;

/// What the ports read, in turn.
const SOURCES: [&str; 3] = ["scalar", "colour", "wave"];

pub(super) fn cases() -> Vec<(String, Result<Verified, Fault>)> {
    let mut options = Options::default();
    (options.size, options.seed) = (Some(SIZE), 1337);
    let mut cases = Vec::new();
    for (family, kinds) in describe::FAMILIES {
        let name = format!("materials/{}", family.to_lowercase().replace(' ', "-"));
        let programs = catching(|| {
            let nodes: Vec<_> = kinds.iter().filter(|kind| !kind.is_an_image()).flat_map(in_each_mode).collect();
            let lowered = nodes.chunks(NODES_IN_A_GRAPH).map(|nodes| lower_material(&mosaic(nodes), &options));
            Ok(lowered.collect::<Result<Vec<_>, Fault>>()?.concat())
        });
        match programs {
            Ok(programs) => {
                cases.extend((0..).zip(programs).map(|(at, program)| (format!("{name}/{at}"), Ok(program))))
            }
            Err(fault) => cases.push((name, Err(fault))),
        }
    }
    cases
}

/// A library whose graph has these nodes and this output, beside what the nodes may refer to.
fn library(mut nodes: Json, output: Json) -> MaterialGraphLibrary {
    nodes["scalar"] = json!({ "Noise": { "period": [3, 2], "seed": 1 } });
    nodes["wave"] = json!({ "Pattern": { "kind": "Sine", "x": 2, "mix": "Average" } });
    nodes["colour"] = json!({ "Combine": { "r": node("wave"), "g": node("scalar"), "b": float(0.3) } });
    let grass = json!({
        "count": [6, 4], "length_metres": 0.3, "width_metres": 0.1,
        "length": node("wave"), "lean": node("scalar"), "direction": node("wave"), "tip_color": node("colour"),
    });
    let signal = json!({ "Inline": { "GraphInput": { "name": "signal" } } });
    let part = json!({ "id": "part", "output": { "base_color": { "Inline": { "Mirror": { "input": signal } } } } });
    let main = json!({ "id": "main", "nodes": nodes, "output": output, "strands": { "grass": grass } });
    typed(json!({ "graphs": { "main": main, "part": part } }))
}

fn node(id: &str) -> Json {
    json!({ "Node": id })
}

fn float(value: f64) -> Json {
    json!({ "Const": { "Float": value } })
}

fn math(op: &str, a: Json, b: Json) -> Json {
    json!({ "Inline": { "Math": { "op": op, "a": a, "b": b } } })
}

/// Nodes of this kind that bake: one for each combination of modes, or two if it has few.
fn in_each_mode(kind: &NodeInfo) -> Vec<(Json, ValueType)> {
    let modes = |form| match form {
        Form::Choice(variants) => variants.len(),
        Form::Flag => 2,
        _ => 1,
    };
    let combinations: usize = kind.fields.iter().map(|field| modes(field.form)).product();
    let each = if combinations <= 2 && !kind.fields.is_empty() && kind.name != "Glsl" { 2 } else { 1 };
    // Seeded by name, so that a new node changes no other.
    let random = &mut Random::new(kind.name.bytes().fold(0u64, |sum, byte| sum.rotate_left(7) ^ u64::from(byte)), 0);
    let defaults = (kind.defaults)();

    let mut found: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for draw in 0..DRAWS * combinations {
        let fields = settings(random, kind);
        let chosen = kind.fields.iter().filter(|field| modes(field.form) > 1).map(|field| {
            let value = fields.get(field.name).unwrap_or(&defaults[field.name]);
            value.as_object().and_then(|variant| variant.keys().next()).map_or(value.to_string(), Clone::clone)
        });
        let code = (kind.name == "Glsl").then(|| (draw % CODE.len()).to_string());
        let alike = found.entry(chosen.chain(code).collect()).or_default();
        if alike.len() < each {
            alike.extend(baked(wired(kind, fields, draw)));
        }
    }
    found.into_values().flatten().collect()
}

fn wired(kind: &NodeInfo, mut fields: Map<String, Json>, draw: usize) -> Json {
    let sources = SOURCES.iter().cycle().skip(draw % 2);
    fields.extend(kind.ports.iter().zip(sources).map(|(port, source)| (port.name.to_owned(), node(source))));
    let references = match kind.name {
        "StrandRelief" => json!({ "layer": "grass" }),
        "GraphInput" => json!({ "name": draw.to_string() }),
        "Subgraph" => json!({ "graph": "part", "inputs": { "signal": node(SOURCES[draw % 3]) } }),
        "Glsl" => json!({ "code": CODE[draw % CODE.len()], "inputs": { "a": node("scalar"), "b": node("colour") } }),
        _ => json!({}),
    };
    fields.extend(typed::<Map<String, Json>>(references));
    json!({ kind.name: fields })
}

/// The node and its type, unless it is invalid or a bake refuses it.
fn baked(candidate: Json) -> Option<(Json, ValueType)> {
    let material: Material = library(json!({ "shown": candidate }), json!({})).build("main").ok()?;
    let signal = material.port("shown").filter(|signal| signal.lattice.iter().all(|&cells| cells <= SIZE.height))?;
    let request = Request::new(SIZE, 0, 10_000).of_node("shown");
    Graph::from(material).lower(&request).ok()?;
    Some((candidate, signal.value_type))
}

/// An input that any channel takes, whatever the type and the period of the node with this id.
fn shown(id: &str, value_type: ValueType) -> Json {
    let mut input = node(id);
    if value_type == ValueType::Vec2 {
        let lane = |channel| json!({ "Inline": { "Decompose": { "input": input, "channel": channel } } });
        input = math("Sub", lane("R"), lane("G"));
    }
    // One tile has a period of 1 whatever it holds, but drops negative values.
    let tile = |input: Json| json!({ "Inline": { "Tile": { "input": input, "count": [1, 1] } } });
    math("Sub", tile(input.clone()), tile(math("Mul", input, float(-1.0))))
}

/// Each texel shows the next node along its row, and each row starts seven further on.
fn mosaic(pieces: &[(Json, ValueType)]) -> MaterialGraphLibrary {
    let count = pieces.len() as f64;
    let along = |channel: &str, scale: u32| {
        let lane = json!({ "Inline": { "Decompose": { "input": { "Inline": { "Uv": {} } }, "channel": channel } } });
        math("Mul", lane, float(f64::from(scale) / count))
    };
    // Texel centres make the sum a whole number of steps, so half a step keeps it off the edges.
    let steps = math("Add", math("Add", along("R", SIZE.width), along("G", 7 * SIZE.height)), float(0.5 / count));
    let mut nodes = json!({ "turn": { "Math": { "op": "Fract", "a": steps } } });
    let mut earlier = float(0.0);
    for (at, (piece, value_type)) in pieces.iter().enumerate() {
        nodes[at.to_string()] = piece.clone();
        let input = shown(&at.to_string(), *value_type);
        let (id, condition) = (format!("up to {at}"), math("Step", node("turn"), float(at as f64 / count)));
        nodes[&id] = json!({ "Switch": { "condition": condition, "on_true": input, "on_false": earlier } });
        earlier = node(&id);
    }
    library(nodes, json!({ "base_color": earlier, "height": earlier, "emissive": earlier, "normal_strength": 0.01 }))
}

#[cfg(test)]
mod tests {
    use matbake_bake::{Baker, Resources};

    use super::*;

    #[test]
    fn every_node_that_bakes_is_there_in_every_mode() {
        let mut missing = Vec::new();
        for kind in describe::kinds().filter(|kind| !kind.is_an_image()) {
            let nodes =
                in_each_mode(kind).into_iter().map(|(node, _)| json!(typed::<matbake_graph::nodes::Node>(node)));
            // Some fields are not written while they have their defaults.
            let whole = |mut node: Json| {
                for field in kind.fields {
                    if node[kind.name].get(field.name).is_none() {
                        node[kind.name][field.name] = (kind.defaults)()[field.name].take();
                    }
                }
                node
            };
            let text = nodes.map(whole).collect::<Json>().to_string();
            if !text.contains(&format!("{{\"{}\":", kind.name)) {
                missing.push(kind.name.to_owned());
                continue;
            }
            for field in kind.fields {
                let Form::Choice(variants) = field.form else { continue };
                let is_there = |name: &str| {
                    ["", "{"].iter().any(|open| text.contains(&format!("\"{}\":{open}\"{name}\"", field.name)))
                };
                missing.extend(
                    variants.iter().map(|variant| variant.name).filter(|name| !is_there(name)).map(String::from),
                );
            }
        }
        assert_eq!(missing, ["Simplex", "WorldPos", "WorldNormal", "Triplanar", "WorldMask", "Comment"]);
    }

    #[test]
    fn a_mosaic_shows_each_node_at_its_share_of_the_texels() {
        let negated = |number| (json!({ "Math": { "op": "Sub", "b": float(number as f64) } }), ValueType::Float);
        let inputs: Vec<_> = (1..=NODES_IN_A_GRAPH).map(negated).collect();
        let graph = Graph::from(mosaic(&inputs).build("main").unwrap());
        let mut options = Options::default();
        options.size = Some(SIZE);
        let baker = Baker::new(&Resources::default()).unwrap();
        let (planes, _) = baker.prepare(&graph, &options).unwrap().planes().unwrap();
        for number in 1..=NODES_IN_A_GRAPH {
            assert!(planes["height"].lanes()[0].iter().filter(|&&height| height == -(number as f32)).count() >= 80);
        }
    }
}
