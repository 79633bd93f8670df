//! The values that a job gives to parameters.

use std::collections::BTreeMap;

use matbake_graph::color::{linear, parse_srgb, three};
use matbake_graph::{MaterialGraph, Param, ParamValue};

use crate::error::{Message, OptionKey, message};
use crate::spelling;

/// A value for a parameter. A number, a `bool`, a linear `[f32; 3]`, a [`ParamValue`] or a string converts to one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParamSetting {
    /// A value of the parameter's own type.
    Value(ParamValue),
    /// A number, for a parameter that is a float or, if the number is whole, an integer.
    Number(f64),
    /// Text that is read as the parameter's type: `0.5`, `true`, `#ff8800` in sRGB, `1,0.25,0` in linear light, the
    /// name of a choice, or any text.
    Text(String),
}

macro_rules! conversions {
    ($($type:ty => $convert:expr,)+) => {$(
        impl From<$type> for ParamSetting {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )+};
}

conversions! {
    ParamValue => Self::Value,
    bool => |on| Self::Value(ParamValue::Bool(on)),
    [f32; 3] => |color| Self::Value(ParamValue::Color(color)),
    f64 => Self::Number,
    f32 => |number| Self::Number(f64::from(number)),
    i32 => |number| Self::Number(f64::from(number)),
    String => Self::Text,
    &str => |text: &str| Self::Text(text.to_owned()),
}

impl ParamSetting {
    /// As the type of `param`. The error is what was expected.
    fn typed(&self, param: &Param) -> Result<ParamValue, &'static str> {
        let (number, text) = match self {
            Self::Value(value) => return Ok(*value),
            Self::Number(number) => (Some(*number), ""),
            Self::Text(text) => (None, text.trim()),
        };
        match param.value {
            ParamValue::Text(_) => Ok(ParamValue::text(&match self {
                Self::Text(whole) if param.choices.is_empty() => whole.clone(),
                Self::Text(_) => choice(text, &param.choices).to_owned(),
                _ => self.quoted(),
            })),
            ParamValue::Color(_) => color(text).map(ParamValue::Color).ok_or("a colour, as #rrggbb or r,g,b"),
            ParamValue::Bool(_) => spelling::switch(text).map(ParamValue::Bool).ok_or("true or false"),
            ParamValue::Int(_) | ParamValue::Unsigned(_) => {
                let whole = number.or_else(|| text.parse().ok()).filter(|number| number.fract() == 0.0);
                let fitted = ParamValue::whole(whole.ok_or("a whole number")? as i64);
                fitted.ok_or("a whole number of 32 bits")
            }
            // Text is read straight to an `f32`, since rounding it twice could give another.
            _ => number
                .map(|number| number as f32)
                .or_else(|| text.parse().ok())
                .map(ParamValue::Float)
                .ok_or("a number"),
        }
    }

    /// As it would be typed.
    pub(super) fn text(&self) -> String {
        if let Self::Text(text) = self { text.clone() } else { self.quoted() }
    }

    fn quoted(&self) -> String {
        match self {
            Self::Value(value) => format!("{value:?}"),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => format!("{text:?}"),
        }
    }
}

/// Reads each setting as the type of the graph's parameter. One that the graph lacks is kept, so that
/// applying it fails and suggests the nearest name.
pub fn values<'a>(
    graph: &MaterialGraph,
    settings: impl Iterator<Item = &'a (String, ParamSetting)>,
) -> Result<BTreeMap<String, ParamValue>, Message> {
    let read = |(name, setting): &(String, ParamSetting)| {
        let value = match graph.params.iter().find(|param| param.name == *name) {
            Some(param) => setting.typed(param).map_err(|expected| {
                message![OptionKey::Params, format!(" {name:?}: expected {expected}, found {}", setting.quoted())]
            })?,
            None => ParamValue::Float(0.0),
        };
        Ok((name.clone(), value))
    };
    settings.map(read).collect()
}

/// The choice that `text` is, or else one that it is but for case, dashes and quotes. Any other is refused later.
fn choice<'a>(text: &'a str, choices: &'a [String]) -> &'a str {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-', ' ', '"'], "");
    let alike = || choices.iter().find(|choice| plain(choice) == plain(text));
    choices.iter().find(|choice| *choice == text).or_else(alike).map_or(text, String::as_str)
}

/// Hexadecimal and `rgb(200, 120, 40)` are sRGB, as in CSS. Three plain numbers are linear light.
fn color(text: &str) -> Option<[f32; 3]> {
    parse_srgb(text).map(|bytes| bytes.map(linear)).or_else(|| three(text))
}
