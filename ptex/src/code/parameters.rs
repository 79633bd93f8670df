//! What a parameter stands for in a template.

use matbake_graph::{GraphError, printable};
use matbake_ir::domain;
use serde_json::Value;

use super::template::{Expander, Replacement};
use super::text::{self, Origin, Text};
use super::{Code, External};
use crate::read::{Field, Template, json};
use crate::values::{Curve, Gradient, Pixels};

/// A literal that is read back as the same float, and that no operator before it can join with.
pub(super) fn float(value: f32) -> String {
    let value = domain::admit(value) + 0.0;
    if value < 0.0 { format!("({value:?})") } else { format!("{value:?}") }
}

impl Expander<'_, '_> {
    /// What a word stands for, if it is a parameter of the node or the size of one.
    pub fn parameter(&mut self, word: &str, uv: &Text, origin: Origin) -> Result<Option<Replacement>, GraphError> {
        let Some(model) = self.model else { return Ok(None) };
        let position = |name: &str| model.parameters.iter().position(|declared| declared.name == name);
        let has_size = |&at: &usize| matches!(model.parameters[at].kind(), "lattice" | "pixels");
        let sized = || position(word.strip_suffix("_size")?).filter(has_size);
        let Some(at) = position(word).or_else(sized) else { return Ok(None) };

        let (declared, known) = (&model.parameters[at], self.code.parameters.get(&(self.node, at)).copied());
        if let Some(external) = known.filter(|_| declared.name == word) {
            return Ok(Some(Replacement::Expanded(origin.text(&Code::name_of_external(external)))));
        }
        let value = self.code.network.nodes[self.node].setting(&declared.name).unwrap_or(Value::from(0));
        let text = match declared.kind() {
            "float" => {
                let floats_before = model.parameters[..at].iter().filter(|declared| declared.kind() == "float").count();
                let field = (Field::Parameter(at as u32), floats_before);
                return Ok(Some(Replacement::Expanded(self.number(word, &value, field, uv, origin)?)));
            }
            "enum" => {
                let choices = json::list(&declared.json, "values");
                let chosen = json::as_index(&value).and_then(|at| choices.get(at)).or(choices.first());
                let text = chosen.map(|choice| json::text(choice, "value")).unwrap_or_default();
                let text = text::read(&Template { text, field: origin.field });
                return Ok(Some(Replacement::Template(
                    text.into_iter().map(|cell| text::Cell { origin, ..cell }).collect(),
                )));
            }
            "size" => json::as_number(&value).map(|exponent| float(libm::exp2(exponent) as f32)),
            "boolean" => Some(json::as_number(&value).is_some_and(|number| number != 0.0).to_string()),
            "color" => json::color(&value).map(|lanes| format!("vec4({})", lanes.map(float).join(", "))),
            kind if declared.name != word => size_of(kind, &value).map(|[x, y]| format!("ivec2({x}, {y})")),
            kind => external(kind, &value).map(|external| {
                let external = self.code.add_external(external);
                self.code.parameters.insert((self.node, at), external);
                Code::name_of_external(external)
            }),
        };
        let text = text.ok_or_else(|| self.malformed(&declared.name, declared.kind()))?;
        Ok(Some(Replacement::Expanded(origin.text(&text))))
    }

    fn malformed(&self, name: &str, kind: &str) -> GraphError {
        let reason = format!("its parameter `{}` does not hold a valid `{}`", printable(name), printable(kind));
        self.code.network.error(self.node, reason)
    }

    /// A number, or an expression. `field` is where that is written, and how many float parameters come before it.
    pub fn number(
        &mut self,
        name: &str,
        value: &Value,
        (field, floats_before): (Field, usize),
        uv: &Text,
        origin: Origin,
    ) -> Result<Text, GraphError> {
        let Value::String(expression) = value else {
            let number = json::as_number(value).ok_or_else(|| self.malformed(name, "float"))?;
            return Ok(origin.text(&float(number as f32)));
        };
        let spacing = 17.0 * floats_before as f64;
        let text = self.draw(expression.clone(), "rnd", origin, |at| libm::sin(at + spacing) / 2.0 + 0.5)?;
        let text = self.draw(text, "rndi", origin, |at| libm::sin(at) + spacing)?;
        let (inner, own) = (self.expand_inner(&Template { text, field }, uv, origin)?, Origin::start_of(field));
        Ok([origin.text("("), inner, own.text(")")].concat())
    }

    /// Gives each call of a random function a seed, from the offset at which it is written.
    fn draw(
        &mut self,
        mut text: String,
        name: &str,
        origin: Origin,
        seed: impl Fn(f64) -> f64,
    ) -> Result<String, GraphError> {
        let opening = format!("${name}(");
        while let Some(start) = text.find(&opening) {
            let (inside, mut depth) = (start + opening.len(), 1);
            let length = text[inside..].bytes().position(|byte| {
                depth += i64::from(byte == b'(') - i64::from(byte == b')');
                depth == 0
            });
            let end = inside
                + length.ok_or_else(|| self.error(origin, &format!("the bracket of `${name}` is not closed")))?;
            let seed = seed(text[..start].chars().count() as f64);
            text = text.replace(&text[start..=end], &format!("param_{name}({}, $seed+{seed:.6})", &text[inside..end]));
            self.charge(origin, text.len())?;
        }
        Ok(text)
    }
}

fn size_of(kind: &str, value: &Value) -> Option<[i32; 2]> {
    let size = if kind == "lattice" {
        json::point(value.get("size")?)?
    } else {
        [json::number(value, "w")? as f32, json::number(value, "h")? as f32]
    };
    Some(size.map(|side| side as i32))
}

fn external(kind: &str, value: &Value) -> Option<External> {
    // GLSL has no empty array.
    let array = |lanes: usize, mut floats: Vec<f32>| {
        floats.resize(floats.len().max(1).next_multiple_of(lanes), 0.0);
        Some(External::Array(lanes, floats))
    };
    match kind {
        "gradient" => Gradient::read(value).map(External::Gradient),
        "curve" => Curve::read(value).map(External::Curve),
        "pixels" => Pixels::read(value).map(External::Pixels),
        "polygon" | "polyline" | "lattice" => {
            let points: Option<Vec<[f32; 2]>> = value.get("points")?.as_array()?.iter().map(json::point).collect();
            array(2, points?.concat())
        }
        "splines" => {
            let floats = json::list(value, "values").iter().map(|one| Some(json::as_number(one)? as f32));
            array(4, floats.collect::<Option<_>>()?)
        }
        _ => None,
    }
}
