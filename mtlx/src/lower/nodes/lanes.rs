//! Nodes that only move lanes: choosing among inputs, and putting values together or taking them apart.

use crate::lower::call::Call;
use crate::lower::number::{Number, choose};
use crate::standard::Type;

const CHOICES: [&str; 10] = ["in1", "in2", "in3", "in4", "in5", "in6", "in7", "in8", "in9", "in10"];

pub fn compute<'b>(call: Call<'_, 'b>) -> Option<Vec<Number<'b>>> {
    let width = call.ty().lanes();
    Some(match call.kind() {
        kind @ ("ifgreater" | "ifgreatereq" | "ifequal") => {
            let (a, b) = (call.number("value1"), call.number("value2"));
            let holds = match kind {
                "ifgreater" => a.gt(b),
                "ifgreatereq" => a.ge(b),
                _ => a.equals(b),
            };
            match holds.constant() {
                _ if !call.has("in1") => vec![holds.into()],
                Some(holds) => call.lanes(if holds { "in1" } else { "in2" }),
                None => {
                    call.lanes("in1").into_iter().zip(call.lanes("in2")).map(|(a, b)| choose(holds, a, b)).collect()
                }
            }
        }
        "switch" => switch(call.number("which"), CHOICES.len(), width, |choice| call.lanes(CHOICES[choice])),
        "extract" => {
            let lanes = call.lanes("in");
            let count = lanes.len() / width;
            let index = call.number("index").clamp(0.0, (count - 1) as f32);
            switch(index, count, width, |part| lanes[part * width..][..width].to_vec())
        }
        "separate2" | "separate3" | "separate4" => call.lanes("in"),
        "combine2" | "combine3" | "combine4" => {
            CHOICES[..call.instance.inputs.len()].iter().flat_map(|input| call.lanes(input)).collect()
        }
        "convert" => match call.vector("in") {
            value if call.ty() == Type::Boolean => vec![(!value[0].equals(0.0)).into()],
            value if value.lanes().len() == 1 => vec![value[0]; width],
            value => value.padded(width).lanes().to_vec(),
        },
        _ => return None,
    })
}

/// The first of `count` choices whose number from 1 is above `which`, or else zeros. One that cannot be taken is not computed.
pub fn switch<'b>(
    which: Number<'b>,
    count: usize,
    width: usize,
    choice: impl Fn(usize) -> Vec<Number<'b>>,
) -> Vec<Number<'b>> {
    let tests = Vec::from_iter((0..count).map(|at| which.lt((at + 1) as f32)));
    let certain = tests.iter().position(|test| test.constant() == Some(true));
    let otherwise = certain.map_or_else(|| vec![which.pass().float(0.0).into(); width], &choice);
    let possible = (0..certain.unwrap_or(count)).rev().filter(|&at| tests[at].constant().is_none());
    possible
        .fold(otherwise, |later, at| choice(at).into_iter().zip(later).map(|(a, b)| choose(tests[at], a, b)).collect())
}
