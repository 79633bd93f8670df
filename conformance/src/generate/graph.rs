//! Random molen graphs.

use serde_json::{Map, Value as Json, json};

use super::Dice;
use super::program::random_size;

const SLOTS: [&str; 6] = ["baseColor", "roughness", "metalness", "normal", "emissive", "ao"];

/// Nodes that make a pattern from nothing, with their weights.
const PATTERNS: [(u32, &str); 6] =
    [(5, "noise"), (2, "worley"), (3, "gradient"), (1, "checker"), (2, "bricks"), (2, "uv")];

/// Nodes that work on an input.
const FILTERS: [(u32, &str); 9] = [
    (2, "uv-transform"),
    (2, "noise"),
    (1, "worley"),
    (3, "ramp"),
    (5, "blend"),
    (1, "threshold"),
    (1, "invert"),
    (2, "levels"),
    (2, "height-to-normal"),
];

/// A normal evaluates its input four times, so it may only read one of about this many ops.
const MAX_OPS_UNDER_NORMAL: u32 = 400;

struct Node {
    id: String,
    /// A rough count of its ops and those of its inputs.
    ops: u32,
    is_constant: bool,
}

pub(super) fn generate(dice: &mut Dice) -> Json {
    let (mut nodes, mut listed): (Vec<Node>, Vec<Json>) = (Vec::new(), Vec::new());
    let count = dice.roll(1..=7);
    for number in 0..count {
        let (node, json) = node(dice, &nodes, number + 1 == count);
        nodes.push(node);
        listed.push(json);
    }
    dice.shuffle(&mut listed);

    let mut slots = SLOTS;
    dice.shuffle(&mut slots);
    let shown = nodes.iter().rev().filter(|node| !node.is_constant).take(dice.weighted(&[(5, 1), (4, 2), (1, 6)]));
    let outputs: Map<String, Json> =
        slots.iter().zip(shown).map(|(&slot, node)| (slot.into(), json!(node.id))).collect();
    let size = std::iter::repeat_with(|| random_size(dice)).find(|size| size.texels() <= 1000);
    let seed = any_seed(dice);
    json!({
        "format": "molen/matgraph@1",
        "size": size.map(|size| [size.width, size.height]),
        "seed": seed,
        "nodes": listed,
        "outputs": outputs,
    })
}

fn node(dice: &mut Dice, earlier: &[Node], is_last: bool) -> (Node, Json) {
    let id = format!("{}{}", dice.pick(&["n", "n", "height ", "é", "🧱"]), earlier.len());
    let latest = earlier.iter().rev().find(|node| !node.is_constant).filter(|_| is_last || dice.percent(70));
    let kind = match latest {
        Some(input) => match dice.weighted(&FILTERS) {
            "height-to-normal" if input.ops > MAX_OPS_UNDER_NORMAL => "levels",
            kind => kind,
        },
        None if !is_last && dice.percent(20) => "const",
        None => dice.weighted(&PATTERNS),
    };
    let mut params = params(dice, kind);
    if let Some(params) = params.as_object_mut().filter(|_| !["const", "ramp", "levels"].contains(&kind)) {
        // Leaves some to their defaults. Sorting makes the draws independent of the map's order.
        params.sort_keys();
        params.retain(|name, _| name == "octaves" || dice.percent(85));
    }
    let input_ops = latest.map_or(0, |input| input.ops);
    let mut ops = match kind {
        "noise" => input_ops + 150 * params["octaves"].as_u64().map_or(1, |octaves| octaves as u32),
        "worley" => input_ops + 400,
        "height-to-normal" => 4 * input_ops + 30,
        _ => input_ops + 30,
    };
    let mut json = json!({ "id": id, "type": kind, "params": params });
    match latest {
        Some(input) if kind == "blend" => {
            let other = &earlier[dice.roll(0..=earlier.len() as u32 - 1) as usize];
            let mut pair = [&input.id, &other.id];
            dice.shuffle(&mut pair);
            json["inputs"] = json!({ "a": pair[0], "b": pair[1] });
            ops += other.ops;
        }
        Some(input) if dice.percent(20) => json["inputs"] = json!({ "a": input.id }),
        Some(input) => json["input"] = json!(input.id),
        None => {}
    }
    (Node { id, ops, is_constant: kind == "const" }, json)
}

fn params(dice: &mut Dice, kind: &str) -> Json {
    match kind {
        "const" if dice.percent(50) => json!({ "value": unbounded(dice, -0.2, 1.2) }),
        "const" => json!({ "value": ([(); 4].map(|()| unbounded(dice, -0.2, 1.2))) }),
        "uv-transform" => json!({
            "scale": scale(dice, 2.0),
            "offset": [unbounded(dice, -0.5, 0.5), unbounded(dice, -0.5, 0.5)],
            "rotateDeg": angle(dice),
        }),
        "noise" => json!({
            "kind": dice.pick(&["simplex", "value"]),
            "octaves": dice.weighted(&[(20, 1), (10, 2), (4, 3), (1, 5), (1, 8)]),
            "lacunarity": if dice.percent(10) { between(dice, 0.01, 16.0) } else { between(dice, 1.5, 3.0) },
            "gain": between(dice, 0.0, 1.0),
            "scale": scale(dice, 12.0),
            "seedOffset": any_seed(dice),
        }),
        "worley" => json!({
            "scale": scale(dice, 12.0),
            "jitter": between(dice, 0.0, 1.0),
            "output": dice.pick(&["f1", "f2", "f2-f1"]),
        }),
        "gradient" => json!({ "kind": dice.pick(&["linear", "radial"]), "angleDeg": between(dice, -45.0, 135.0) }),
        "checker" => json!({ "scale": scale(dice, 12.0) }),
        "bricks" => json!({
            "rows": dice.pick(&[1, 2, 3, 5, 8, 4096]),
            "cols": dice.pick(&[1, 2, 3, 5, 8, 4096]),
            "mortarWidth": between(dice, 0.0, 0.5) * between(dice, 0.0, 1.0),
            "offset": between(dice, 0.0, 1.0),
            "output": dice.pick(&["mask", "random", "row"]),
        }),
        "ramp" => {
            let count = dice.weighted(&[(8, 2), (8, 3), (4, 5), (1, 12), (1, 40)]);
            json!({ "stops": (0..count).map(|_| stop(dice)).collect::<Vec<_>>() })
        }
        "blend" => json!({
            "mode": dice.pick(&["mix", "multiply", "add", "screen", "overlay"]),
            "factor": between(dice, 0.0, 1.0),
        }),
        "threshold" => json!({ "edge": unbounded(dice, 0.3, 0.7), "smoothness": between(dice, 0.0, 1.0) }),
        "levels" => json!({
            "inMin": between(dice, -0.3, 0.4),
            "inMax": between(dice, 0.41, 1.3),
            "gamma": if dice.percent(15) { dice.pick(&[0.001, 1.0, 100.0]) } else { between(dice, 0.3, 3.0) },
            "outMin": unbounded(dice, -0.1, 0.6),
            "outMax": unbounded(dice, 0.4, 1.1),
        }),
        "height-to-normal" => json!({ "strength": if dice.percent(10) { 100.0 } else { between(dice, 0.0, 1.0) } }),
        _ => json!({}),
    }
}

fn stop(dice: &mut Dice) -> Json {
    let color = if dice.percent(30) { format!("#{:08x}", dice.bits()) } else { format!("#{:06X}", dice.bits() >> 8) };
    json!({ "t": between(dice, 0.0, 1.0), "color": color })
}

/// A number from `lo` to `hi`, which are themselves likely.
fn between(dice: &mut Dice, lo: f64, hi: f64) -> f64 {
    if dice.percent(12) { dice.pick(&[lo, hi]) } else { lo + (hi - lo) * f64::from(dice.roll(0..=999)) / 1000.0 }
}

/// For a setting that takes any finite number.
fn unbounded(dice: &mut Dice, lo: f64, hi: f64) -> f64 {
    if dice.percent(3) { dice.pick(&[0.0, 1e-40, -1e-30, 1e9, -1e20, 1e300]) } else { between(dice, lo, hi) }
}

fn scale(dice: &mut Dice, hi: f64) -> f64 {
    if dice.percent(6) { dice.pick(&[1e-3, 4096.0, 1e6]) } else { between(dice, hi / 8.0, hi) }
}

fn angle(dice: &mut Dice) -> f64 {
    if dice.percent(40) { dice.pick(&[0.0, 0.0, 90.0, 180.0]) } else { between(dice, -360.0, 360.0) }
}

fn any_seed(dice: &mut Dice) -> i64 {
    const GREATEST: i64 = (1 << 53) - 1;
    if dice.percent(15) { dice.pick(&[0, -1, 1 << 32, GREATEST, -GREATEST]) } else { dice.bits().into() }
}
