//! The values of `--set`.

use std::collections::BTreeMap;

use matbake::{MaterialGraph, ParamValue};

/// Reads each value as the type of the graph's parameter. One that the graph lacks is kept, so that
/// applying it fails and suggests the nearest name.
pub fn values<'a>(
    graph: &MaterialGraph,
    settings: impl Iterator<Item = &'a (String, String)>,
) -> Result<BTreeMap<String, ParamValue>, String> {
    let read = |(name, text): &(String, String)| {
        let value = match graph.params.iter().find(|param| param.name == *name) {
            Some(param) => parse(text.trim(), param.value)
                .map_err(|expected| format!("--set {name:?}: expected {expected}, found {text:?}"))?,
            None => ParamValue::Float(0.0),
        };
        Ok((name.clone(), value))
    };
    settings.map(read).collect()
}

fn parse(text: &str, like: ParamValue) -> Result<ParamValue, &'static str> {
    match like {
        ParamValue::Color(_) => color(text).map(ParamValue::Color).ok_or("a colour, as #rrggbb or r,g,b"),
        ParamValue::Bool(_) => match &*text.to_ascii_lowercase() {
            "true" | "1" => Ok(ParamValue::Bool(true)),
            "false" | "0" => Ok(ParamValue::Bool(false)),
            _ => Err("true or false"),
        },
        ParamValue::Int(_) => {
            let whole = text.parse().ok().filter(|&number: &f64| f64::from(number as i32) == number);
            whole.map(|number| ParamValue::Int(number as i32)).ok_or("a whole number")
        }
        _ => text.parse().map(ParamValue::Float).map_err(|_| "a number"),
    }
}

fn color(text: &str) -> Option<[f32; 3]> {
    let Some(digits) = text.strip_prefix('#') else {
        return text
            .split(',')
            .map(|channel| channel.trim().parse().ok())
            .collect::<Option<Vec<f32>>>()?
            .try_into()
            .ok();
    };
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex)?.to_be_bytes();
    Some([r, g, b].map(|code| match f64::from(code) / 255.0 {
        dark @ ..=0.04045 => (dark / 12.92) as f32,
        encoded => libm::pow((encoded + 0.055) / 1.055, 2.4) as f32,
    }))
}
